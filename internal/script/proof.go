package script

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// Prove compiles the lesson, and reruns the file with no model in a new browser session. It returns the file only if
// that gives the lesson's result. From the first write on, the rerun is served by what was seen while learning.
func (l *Lesson) Prove(ctx context.Context, task template.Task, learned json.RawMessage) (*File, error) {
	if l.flaw != nil {
		return nil, l.flaw
	}
	content := l.compile(task).Bytes()
	if l.host.env.Secrets.Mask(string(content)) != string(content) {
		return nil, errors.New("the script would hold a secret")
	}
	file, output, err := l.rerun(ctx, content, false)
	if err != nil {
		return nil, err
	}
	mask := l.host.env.Secrets.MaskJSON
	want, _ := schema.Decode(mask(learned))
	got, _ := schema.Decode(mask(output))
	differences := differ(want, got, nil)
	if len(differences) == 0 {
		return file, nil
	}
	// A rerun that waits just as the lesson did, and has all of its steps, can differ only where the site does.
	if _, output, err = l.rerun(ctx, content, true); err != nil {
		return nil, err
	}
	again, _ := schema.Decode(mask(output))
	volatile := differ(want, again, nil)
	for _, d := range differences {
		if l.gap || !d.sameKind || !slices.ContainsFunc(volatile, func(v difference) bool { return v.path == d.path }) {
			return nil, fmt.Errorf("its rerun gave %s for %s, not %s", d.got, cmp.Or(d.path, "the result"), d.want)
		}
	}
	return file, nil
}

func (l *Lesson) rerun(ctx context.Context, content []byte, careful bool) (*File, json.RawMessage, error) {
	file, err := Parse(content)
	if err != nil {
		return nil, nil, err
	}
	env := l.host.env
	env.Model, env.Progress = llm.NewClient(nil, nil, 0), func(string) {}
	h, err := start(ctx, env, file)
	if err != nil {
		return nil, nil, err
	}
	defer h.Close()
	h.proof = &proof{calls: slices.Clone(l.calls), careful: careful}
	output, err := h.runAll(ctx)
	h.mu.Lock()
	defer h.mu.Unlock()
	if err = cmp.Or(h.blocked, err); err != nil {
		return nil, nil, fmt.Errorf("its rerun failed: %w", err)
	}
	return file, output, nil
}

// proof serves the calls that a rerun may not really make.
type proof struct {
	calls   []*Call // of the lesson, and not yet passed
	careful bool
	saved   bool // a write has been reached, and all that follows is checked against saved pages
}

func (p *proof) takesOver(call *Call) bool {
	once := slices.ContainsFunc(call.step.Moves, func(move action.Move) bool { return move.OneTime })
	p.saved = p.saved || call.isWrite() || once
	if p.saved || call.Name == "llm" {
		return true
	}
	if call.Name != "download" {
		p.next(call)
	}
	return false
}

// next returns the lesson's call that this one repeats, or nil.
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
