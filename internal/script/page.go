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
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/check"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// callOf says what the action layer needs to know. A model is asked for a step that knows nothing yet, and while an
// agent's own code runs.
func (h *Host) callOf(call *Call, known int) action.Call {
	call.values = words.Vars{}
	for name, value := range call.Vars {
		call.values[name] = h.reveal(value, nil)
	}
	ask := h.env.Model.Available() && (known == 0 || h.lesson != nil && !slices.Contains(h.lesson.taught, call.step))
	return action.Call{Instruction: call.Instruction, Vars: call.values, Ask: ask, OnMiss: h.stuck(call)}
}

// careful reports whether steps watch for late effects even when they know what to expect.
func (h *Host) careful() bool {
	return h.lesson != nil || h.proof != nil && h.proof.careful
}

func (h *Host) act(ctx context.Context, call *Call) (done bool, err error) {
	err = h.mending(ctx, call, func(patience time.Duration) (err error) {
		if !call.step.Aside {
			done, err = h.tryAct(ctx, call, patience)
		} else if done, err = h.tryAct(ctx, call, atOnce); missOf(err) != nil {
			err = nil
		}
		return err
	}, func(heal action.Heal) (string, error) { return h.cureAct(ctx, call, heal) })
	if !done && err == nil && call.outcome == "" {
		call.outcome, call.reason = Skipped, "the step is optional, and its element is not there"
	}
	return done, err
}

func (h *Host) tryAct(ctx context.Context, call *Call, patience time.Duration) (bool, error) {
	step := call.step
	act := action.Act{
		Call: h.callOf(call, len(step.Moves)), Moves: step.Moves, Optional: call.Optional, Careful: h.careful(),
		Before: func(move action.Move, write bool) error { return h.before(ctx, call, move, write) },
		File:   h.upload,
	}
	act.Patience = patience
	acted, err := h.page.Act(ctx, act)
	h.mu.Lock()
	if call.Touched, call.pool, call.Operation = acted.Done, acted.Pool, acted.Move.Method; acted.Move.Method != browser.Press {
		call.Entered = acted.Move.Argument
	}
	h.mu.Unlock()
	if !acted.Done {
		return false, err
	}
	if h.notePassword(acted.Move); len(acted.Interactions) > 0 {
		call.element = acted.Interactions[0].Element
	}
	if acted.Missed != nil {
		call.outcome, call.reason = Missed, "the step had no target yet"
	} else if acted.Repaired && call.outcome == "" {
		call.outcome, call.reason = Repaired, "its element is built otherwise than it was"
	}
	sent := h.session.Network.Sent()
	call.Write = call.isWrite() && !errors.Is(err, ErrRepeat) || err != nil && len(sent) > 0
	// A healed move has no effect on record, and must still do what the step's first one did.
	expected := acted.Move.Effect
	if call.mended {
		expected = step.Moves[0].Effect
	}
	switch {
	case err != nil:
		return true, err
	case (call.isWrite() || call.mended) && expected != nil && expected.Sends && len(sent) == 0:
		return true, &browser.Unsettled{Cause: errors.New("the page took the input but sent nothing to the site; it may have refused a value"), Received: true}
	case acted.Learned:
		step.Moves = slices.Replace(step.Moves, acted.Index, min(acted.Index+1, len(step.Moves)), acted.Move)
		h.keep(step)
	}
	if acted.Learned && !step.Aside || h.lesson != nil {
		err = h.classify(ctx, call, sent)
	}
	return true, err
}

func (h *Host) download(ctx context.Context, call *Call) (any, error) {
	session := h.session
	session.Downloads.Forget()
	if _, err := h.act(ctx, call); err != nil {
		return nil, err
	}
	begin, cancel := h.page.WithTimeout(ctx)
	defer cancel()
	download, err := session.Downloads.Next(begin, ctx)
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
	var out action.Extracted
	extract := func() action.Extract {
		return action.Extract{Call: h.callOf(call, len(step.Recipes)), Schema: parsed, Recipes: step.Recipes}
	}
	err = h.mending(ctx, call, func(patience time.Duration) (err error) {
		patient := extract()
		patient.Patience = patience
		out, err = h.page.Extract(ctx, patient)
		return err
	}, func(heal action.Heal) (string, error) { return h.cureExtract(ctx, call, extract(), heal) })
	if call.page = out.Page; err == nil {
		defer h.noteExtracted(ctx, call, out)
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

func (h *Host) noteExtracted(ctx context.Context, call *Call, out action.Extracted) {
	call.vouched = out.Served != nil && out.Served.Empty != ""
	if out.Page != nil && (check.Result{Value: out.Value}).Empty() {
		call.basis = buildOf(out.Page)
	}
	if out.Missed != nil {
		call.outcome, call.reason = Missed, "the step had no recipe yet"
	} else if call.outcome == "" && out.Served != nil && out.Served.Strained(out.Page, call.values) {
		call.outcome, call.reason = Repaired, "the page is built otherwise than it was, and the rules that are left agree"
	}
	if h.learnWay(call, out.Page, out.Value); h.seeksShortcut() {
		ctx, cancel := h.page.WithTimeout(ctx)
		defer cancel()
		if call.exchanges = h.session.Network.Exchanges(ctx, h.lesson != nil); h.lesson != nil {
			h.lesson.noteHandedOut(ctx)
		}
	}
}

// move does a step that has no element.
func (h *Host) move(ctx context.Context, call *Call) error {
	address := h.reveal(call.URL, template.Quoted.Apply)
	if call.Name == "goto" {
		whole, err := browser.Address(address)
		if err != nil {
			return &action.BadCall{Cause: err}
		}
		if err := h.env.Secrets.Permit(whole, address); err != nil {
			return err
		}
	}
	if err := h.before(ctx, call, action.Move{}, false); err != nil {
		return err
	}
	if h.password == passwordSent {
		h.password = passwordPast
	}
	bounded, cancel := h.page.WithTimeout(ctx)
	defer cancel()
	// What these steps lead to depends on the address, which may be any value, so they expect nothing in particular.
	wait := browser.Wait{Learned: &browser.Effect{}, Assumed: true, Careful: h.careful()}
	if h.lesson != nil {
		wait.Learned = nil
	} else if known := call.step.Effect; known != nil {
		wait.Learned, wait.Assumed = known, false
	}
	var effect browser.Effect
	var err error
	switch session := h.session; {
	case call.Name == "goto":
		effect, err = session.Goto(bounded, address, wait)
	case call.Name == "back":
		effect, err = session.Back(bounded, wait)
	case call.Direction == "down" || call.Direction == "up":
		wait.Careful = true // A page reacts to scrolling a frame or two later.
		effect, err = session.Scroll(bounded, call.Direction == "down", wait)
	default:
		return fmt.Errorf(`the direction is %q; it must be "down" or "up"`, call.Direction)
	}
	h.mu.Lock()
	call.Touched, call.Write = true, call.isWrite()
	h.mu.Unlock()
	if err != nil || h.lesson == nil {
		return err
	}
	call.step.Effect = &browser.Effect{Spare: effect.Spare, Endless: effect.Endless, Failing: effect.Failing}
	h.keep(call.step)
	return h.classify(ctx, call, h.session.Network.Sent())
}

func (h *Host) text(ctx context.Context) (string, error) {
	ctx, cancel := h.page.WithTimeout(ctx)
	defer cancel()
	page, err := h.session.DOM.Snapshot(ctx, false)
	if err != nil {
		return "", err
	}
	return page.Root.Text(), nil
}
