package script

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// The folders of a workspace that scripts use.
const (
	FilesFolder     = "files"
	downloadsFolder = "downloads"
)

func (h *Host) openPage(ctx context.Context) error {
	if h.page != nil {
		return nil
	}
	b, err := h.env.Browser(ctx)
	if err != nil {
		return &Unavailable{err}
	}
	session, err := b.NewSession(ctx, browser.Window{})
	if err == nil {
		h.use(ctx, session)
	}
	return err
}

func (h *Host) use(ctx context.Context, session *browser.Session) {
	// A request may be held after the call that opened the page has ended.
	journalling := context.WithoutCancel(ctx)
	session.SetGate(func(request browser.Request) error { return h.gate(journalling, request) })
	h.page = &action.Page{Session: session, Model: h.env.Model, Secrets: h.env.Secrets, Timeout: h.env.StepTimeout}
}

// callOf says what the action layer needs to know. A model is asked for a step that knows nothing yet, and while an
// agent's own code runs.
func (h *Host) callOf(call *Call, known int) action.Call {
	call.values = words.Vars{}
	for name, value := range call.Vars {
		call.values[name] = h.reveal(value, nil)
	}
	ask := h.env.Model.Available() && (known == 0 || h.lesson != nil && !slices.Contains(h.lesson.taught, call.step))
	return action.Call{Instruction: call.Instruction, Vars: call.values, Ask: ask}
}

// careful reports whether steps watch for late effects even when they know what to expect.
func (h *Host) careful() bool {
	return h.lesson != nil || h.proof != nil && h.proof.careful
}

func (h *Host) act(ctx context.Context, call *Call) (bool, error) {
	step := call.step
	acted, err := h.page.Act(ctx, action.Act{
		Call: h.callOf(call, len(step.Moves)), Moves: step.Moves, Optional: call.Optional, Careful: h.careful(),
		Before: func(_ action.Move, write bool) error { return h.before(ctx, call, write) },
		File:   h.upload,
	})
	if call.Touched, call.pool = acted.Done, acted.Pool; acted.Move.Method != browser.Press {
		call.Entered = acted.Move.Argument
	}
	if !acted.Done {
		return false, err
	}
	sent := h.page.Session.Sent()
	call.Write = call.isWrite() && !errors.Is(err, ErrRepeat) || err != nil && len(sent) > 0
	switch {
	case err != nil:
		return true, err
	case acted.Learned:
		step.Moves = slices.Replace(step.Moves, acted.Index, min(acted.Index+1, len(step.Moves)), acted.Move)
		h.keep(step)
	case call.isWrite() && acted.Move.Effect.Sends && len(sent) == 0:
		return true, errors.New("the page took the input but sent nothing to the site; it may have refused a value")
	}
	if acted.Learned || h.lesson != nil {
		err = h.classify(ctx, call, sent)
	}
	return true, err
}

// upload returns the path of a workspace's file, which may be named without its folder.
func (h *Host) upload(name string) (string, error) {
	for _, candidate := range []string{path.Join(FilesFolder, path.Base(name)), name} {
		if found, err := h.env.Workspace.Path(candidate); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("the workspace has no file %q; give it with --file", name)
}

func (h *Host) download(ctx context.Context, call *Call) (any, error) {
	session := h.page.Session
	session.ForgetDownloads()
	if _, err := h.act(ctx, call); err != nil {
		return nil, err
	}
	begin, cancel := h.page.Bound(ctx)
	defer cancel()
	download, err := session.NextDownload(begin, ctx)
	if err != nil {
		return nil, err
	}
	if h.proof != nil { // A proof leaves no second copy.
		return h.proof.replay(call)
	}
	file, err := os.Open(download.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	base := strings.NewReplacer("/", "_", "<", "", ">", "").Replace(h.env.Secrets.Mask(filepath.Base(download.Name)))
	name, err := h.env.Workspace.Add(path.Join(downloadsFolder, strings.TrimLeft(base, ".")), file)
	if err != nil {
		return nil, err
	}
	saved, err := h.env.Workspace.Path(name)
	return schema.Object{}.With("name", name).With("path", saved).With("size", info.Size()), err
}

func (h *Host) extract(ctx context.Context, call *Call) (any, error) {
	parsed, err := schema.Parse(call.Schema)
	if err != nil {
		return nil, err
	}
	step := call.step
	out, err := h.page.Extract(ctx, action.Extract{Call: h.callOf(call, len(step.Recipes)), Schema: parsed, Recipes: step.Recipes})
	if h.lesson != nil {
		call.page = out.Page
	}
	switch {
	case err != nil:
	case out.Learned != nil:
		step.Recipes = append(step.Recipes, out.Learned)
		h.keep(step)
	case out.Unexplained != nil && h.lesson != nil:
		err = out.Unexplained
	case out.Unexplained != nil:
		h.env.Progress(fmt.Sprintf("%s: this step will need a model again, since %v", call.Instruction, out.Unexplained))
	}
	return out.Value, err
}

// move does a step that has no element.
func (h *Host) move(ctx context.Context, call *Call) error {
	if err := h.before(ctx, call, false); err != nil {
		return err
	}
	bounded, cancel := h.page.Bound(ctx)
	defer cancel()
	// What these steps lead to depends on the address, which may be any value, so they expect nothing in particular.
	wait := browser.Wait{Learned: &browser.Effect{}, Unseen: true, Careful: h.careful()}
	if h.lesson != nil {
		wait.Learned = nil
	} else if known := call.step.Effect; known != nil {
		wait.Learned, wait.Unseen = known, false
	}
	var effect browser.Effect
	var err error
	switch session := h.page.Session; {
	case call.Name == "goto":
		effect, err = session.Goto(bounded, h.reveal(call.URL, template.Quoted.Apply), wait)
	case call.Name == "back":
		effect, err = session.Back(bounded, wait)
	case call.Direction == "down" || call.Direction == "up":
		wait.Careful = true // A page reacts to scrolling a frame or two later.
		effect, err = session.Scroll(bounded, call.Direction == "down", wait)
	default:
		return fmt.Errorf(`the direction is %q; it must be "down" or "up"`, call.Direction)
	}
	call.Touched, call.Write = true, call.isWrite()
	if err != nil || h.lesson == nil {
		return err
	}
	call.step.Effect = &browser.Effect{Spare: effect.Spare, Endless: effect.Endless, Failing: effect.Failing}
	h.keep(call.step)
	return h.classify(ctx, call, h.page.Session.Sent())
}

func (h *Host) text(ctx context.Context) (string, error) {
	ctx, cancel := h.page.Bound(ctx)
	defer cancel()
	page, err := h.page.Session.Snapshot(ctx, false)
	if err != nil {
		return "", err
	}
	return page.Root.Text(), nil
}
