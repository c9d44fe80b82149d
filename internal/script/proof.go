package script

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// Prove compiles the lesson, and reruns the file with no model in a new browser session. It returns the file only if
// that gives the lesson's result. Where one request gives it too, the file makes that first.
func (l *Lesson) Prove(ctx context.Context, task template.Task, learned json.RawMessage) (*File, error) {
	if l.flaw != nil {
		return nil, l.flaw
	}
	browsed, err := l.host.prove(ctx, l.compile(task).Bytes(), learned, l.gap)
	if err != nil {
		return nil, err
	}
	// A task that names the browser wants one.
	if !l.host.seeksShortcut() || l.Resumed != nil || l.beside != nil || !uses(browsed.file.Code, "page") || words.Has(task.OwnText(), "browser") {
		return browsed.file, nil
	}
	file, obstacle := l.withShortcut(ctx, task, browsed, learned)
	if file == nil {
		l.host.env.Progress(fmt.Sprint("the script keeps the browser: ", obstacle))
		return browsed.file, nil
	}
	l.host.env.Progress("the script needs no browser: one request gives the same result")
	return file, nil
}

// proved is a file that has been rerun for its proof.
type proved struct {
	file     *File
	host     *Host // closed
	output   json.RawMessage
	volatile []string // the paths of values that change by themselves
}

// prove reruns a file that is to do what the host has done, from the state in which that began. From the first write on,
// the rerun is served by what the host has seen. With a gap, the host has done more than the file says.
func (h *Host) prove(ctx context.Context, content []byte, want json.RawMessage, gap bool) (*proved, error) {
	if h.env.Secrets.Mask(string(content)) != string(content) {
		return nil, errors.New("the script would hold a secret")
	}
	first, err := h.rerun(ctx, content, proof{watches: h.seeksShortcut()})
	if err != nil {
		return nil, err
	}
	differences := h.differences(want, first.output)
	if len(differences) == 0 {
		return first, nil
	}
	// A rerun that waits just as the lesson did, and has all of its steps, can differ only where the site does.
	again, err := h.rerun(ctx, content, proof{careful: true})
	if err != nil {
		return nil, err
	}
	for _, d := range h.differences(want, again.output) {
		first.volatile = append(first.volatile, d.path)
	}
	for _, d := range differences {
		if gap || !d.sameKind || !slices.Contains(first.volatile, d.path) {
			return nil, d.error()
		}
	}
	return first, nil
}

func (h *Host) differences(want, got json.RawMessage) []difference {
	wanted, _ := schema.Decode(h.env.Secrets.MaskJSON(want))
	gotten, _ := schema.Decode(h.env.Secrets.MaskJSON(got))
	return differ(wanted, gotten, nil)
}

func (h *Host) rerun(ctx context.Context, content []byte, p proof) (*proved, error) {
	file, err := Parse(content)
	if err != nil {
		return nil, err
	}
	env := h.env
	env.Model, env.Progress, env.Heal, env.Film, env.Note, env.Leave = llm.NewClient(nil, nil, 0), func(string) {}, nil, nil, nil, nil
	if env.Profile, env.KeepBrowser = nil, !p.browserless; p.browserless {
		env.Open = func(context.Context, browser.Window) (*browser.Session, error) {
			return nil, errors.New("it needs the browser")
		}
	}
	again, err := start(ctx, env, file)
	if err != nil {
		return nil, err
	}
	defer again.Close()
	p.calls, again.proof, again.jar.State = slices.Clone(h.calls), &p, h.began
	output, err := again.runAll(ctx)
	again.mu.Lock()
	defer again.mu.Unlock()
	if err = cmp.Or(again.blocked, err); err != nil {
		return nil, fmt.Errorf("its rerun failed: %w", err)
	}
	return &proved{file: file, host: again, output: output}, nil
}

// proof serves the calls that a rerun may not really make.
type proof struct {
	calls                         []*Call // that were made for real, and are not yet passed
	careful, watches, browserless bool
	saved                         bool // a write has been reached, and all that follows is checked against saved pages
}

func (p *proof) takesOver(call *Call) bool {
	seen := slices.IndexFunc(p.calls, func(seen *Call) bool { return seen.step.ID == call.step.ID })
	p.saved = p.saved || call.isWrite() || call.step.oneTime() || seen >= 0 && p.calls[seen].Write
	if p.saved || call.Name == "llm" {
		return true
	}
	if call.Name != "download" {
		p.next(call)
	}
	return false
}

// next returns the real call that this one repeats, or nil.
func (p *proof) next(call *Call) *Call {
	i := slices.IndexFunc(p.calls, func(seen *Call) bool { return seen.step.ID == call.step.ID })
	if i < 0 {
		return nil
	}
	seen := p.calls[i]
	p.calls = slices.Delete(p.calls, i, i+1)
	return seen
}

func (p *proof) replay(call *Call) (any, error) {
	seen := p.next(call)
	if seen == nil {
		return nil, fmt.Errorf("%s: this step was not reached so often while learning", call.step.Do)
	}
	call.step.Unproved = call.step.Unproved || p.saved
	switch {
	case seen.Err != nil || seen.lost:
		return nil, cmp.Or(seen.Err, errors.New("the replies after the write were too large to keep"))
	case call.Name == "extract":
		parsed, err := schema.Parse(call.Schema)
		if err != nil {
			return nil, err
		}
		return action.Extract{Call: action.Call{Vars: seen.values}, Schema: parsed, Recipes: call.step.Recipes}.Read(seen.page)
	case seen.pool != nil && seen.Touched:
		if !slices.ContainsFunc(call.step.Moves, func(move action.Move) bool {
			_, err := move.Target.Find(seen.pool, seen.values)
			return err == nil
		}) {
			return nil, fmt.Errorf("%s: its target is not on the page that was saved while learning", call.step.Do)
		}
	}
	return seen.Result, nil
}

type difference struct {
	path, want, got string
	sameKind        bool
}

func (d difference) error() error {
	return fmt.Errorf("its rerun gave %s for %s, not %s", d.got, cmp.Or(d.path, "the result"), d.want)
}

// differ lists the places at which two results differ. A list counts as one value unless its length is the same.
func differ(want, got any, path []any) (differences []difference) {
	wanted, gotten := schema.Encode(want), schema.Encode(got)
	if string(wanted) == string(gotten) {
		return nil
	}
	// A value that has become empty has not merely changed.
	sameKind := fmt.Sprintf("%T", want) == fmt.Sprintf("%T", got) && (len(gotten) > 2 || !slices.Contains([]byte(`"[{`), gotten[0]))
	switch want := want.(type) {
	case schema.Object:
		if got, ok := got.(schema.Object); ok && len(got) == len(want) {
			for _, member := range want {
				differences = append(differences, differ(member.Value, got.Get(member.Key), append(path, member.Key))...)
			}
			return differences
		}
		sameKind = false
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				differences = append(differences, differ(want[i], got[i], append(path, i))...)
			}
			return differences
		}
	}
	return []difference{{schema.Path(path), words.Shorten(string(wanted), 80), words.Shorten(string(gotten), 80), sameKind}}
}
