package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/sandbox"
)

// A run goes on from its page with other code by running that code from its start, and answering the calls that have been
// made already from their record.

// maxBranches bounds those of a script. Beyond it, a heal replaces code.
const maxBranches = 4

var errDiverged = errors.New("the script does not make the same calls again, so it cannot go on after its write")

// recall answers a call from the record, if that has not run out.
func (h *Host) recall(call *Call) (seen *Call, err error) {
	if len(h.recorded) == 0 {
		if h.recalling {
			return nil, errDiverged
		}
		return nil, nil
	}
	seen = h.recorded[0]
	vars := maps.Clone(call.Vars)
	for name, value := range vars {
		vars[name] = h.reveal(value, nil)
	}
	// In an address or a body, a secret may stand in any form.
	same := func(now, then string) bool { return now == then || h.env.Secrets.Mask(then) != then }
	if seen.step.ID != call.step.ID || seen.lost || !maps.Equal(vars, seen.Vars) || !same(call.URL, seen.URL) ||
		!same(call.Text, seen.Text) || seen.Body != nil && !same(string(call.Body), string(seen.Body)) {
		h.recorded, h.recalling = nil, true
		return nil, errDiverged
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	seen.step, seen.Line = call.step, call.Line
	h.recorded, h.calls = h.recorded[1:], append(h.calls, seen)
	return seen, nil
}

// Again runs another version of the script in place of this one. After a write it goes on from the current page.
func (r *Rerun) Again(ctx context.Context, file *File) error {
	var recorded []*Call
	if len(r.Writes()) > 0 {
		// The step that has missed is tried anew.
		if recorded = r.calls; r.Err != nil && len(recorded) > 0 && missOf(recorded[len(recorded)-1].Err) != nil {
			recorded = recorded[:len(recorded)-1]
		}
	} else {
		r.leave()
		r.reset()
	}
	r.file, r.changed, r.cures = file, false, nil
	if err := r.restart(ctx, recorded); err != nil {
		return err
	}
	r.Output, r.Err = r.runAll(ctx)
	return nil
}

// Resumed is what a lesson that takes over from a script knows of that.
type Resumed struct {
	Calls []*Call // that the script has made; the last may have failed

	code    string
	outline outline
	forked  *Call // that has missed, if the lesson is a branch for its page
	mark    Fork
}

// Resume returns a lesson that goes on from the current page, or nil if the task is better learned from its start. A
// step that has missed gets a branch for this page. Otherwise, after a write, the rest of the code is replaced.
func (r *Rerun) Resume(ctx context.Context) (*Lesson, error) {
	writes, last := r.Writes(), r.lastCall(func(*Call) bool { return true })
	touched := r.lastCall(func(call *Call) bool { return call.Touched || r.wrote(call) })
	if touched == nil && len(writes) > 0 {
		return nil, errDiverged
	} else if touched == nil {
		return nil, nil
	}
	from := &Resumed{code: r.file.Code}
	var err error
	if exception, ok := errors.AsType[*sandbox.Exception](r.Err); ok {
		if from.outline, err = r.outline(ctx, exception.Line); err != nil {
			return nil, err
		}
	}
	judged := slices.ContainsFunc(last.step.Moves, func(move action.Move) bool { return move.Target.Pick == match.ByJudgement })
	branches := missOf(r.Err) != nil && missOf(last.Err) != nil && !from.outline.Repeats && !judged &&
		strings.Count(from.code, "except branch(") < maxBranches && !multiline.MatchString(from.code)
	switch {
	case len(writes) == 0 && (!branches || len(r.cures) > 0): // A healed step may have led astray.
		return nil, nil
	case from.outline.Repeats:
		return nil, errors.New("it has failed in a loop or a function after a write, so it is unknown what is left to do")
	case branches:
		from.forked = last
		from.mark, err = r.pageMark(ctx)
	default:
		if from.outline, err = r.outline(ctx, touched.Line); from.outline.Defines {
			err = errors.New("its write is in a function, so it is unknown what is left to do")
		}
	}
	if err != nil {
		return nil, err
	}
	return r.takeOver(ctx, from, touched, writes)
}

// takeOver brings a new interpreter to where the script stopped, with stand-ins for its secrets.
func (r *Rerun) takeOver(ctx context.Context, from *Resumed, touched *Call, writes []*Call) (*Lesson, error) {
	code, recorded, flaw := from.code, r.calls, error(nil)
	if from.forked == nil {
		code = from.replaced("pass\n")
		recorded = slices.Clone(recorded[:slices.Index(recorded, touched)+1])
		for _, call := range r.calls[len(recorded):] {
			if call.Line <= from.outline.End && call.Line >= from.outline.Start {
				recorded = append(recorded, call)
			}
		}
		flaw = r.acceptEffect(touched)
	}
	lesson := newLesson(r.Host)
	lesson.reserve(r.file)
	lesson.Spoil(flaw)
	if err := r.restart(ctx, recorded); err != nil {
		return nil, err
	}
	r.recalling = true
	err := r.python.Run(ctx, "script.py", code)
	if r.recalling = false; len(r.recorded) > 0 || (err == nil) != (from.forked == nil) {
		return nil, cmp.Or(err, errDiverged)
	}
	if len(writes) > 0 {
		owed := r.owed(from.outline.Later, writes)
		r.mu.Lock()
		r.debt = &debt{done: writes, owed: owed}
		for _, step := range r.file.Steps {
			r.debt.safe = append(r.debt.safe, step.Safe...)
		}
		r.mu.Unlock()
	}
	from.Calls, lesson.Resumed = slices.Clone(r.calls), from
	return lesson, r.python.Run(ctx, "script.py", preamble)
}

// acceptEffect takes an act that the page has received as done, though its effect was another than the one learned.
func (r *Rerun) acceptEffect(call *Call) error {
	if call.Err == nil {
		return nil
	}
	unsettled, _ := errors.AsType[*browser.Unsettled](call.Err)
	fault := call.Err
	if call.Err, call.Result = nil, true; unsettled == nil || !unsettled.Received || call.Name != "act" {
		return fmt.Errorf("a step was left half done: %w", fault)
	}
	for i, move := range call.step.Moves {
		if move.Effect != nil {
			call.step.Moves[i].Effect = move.Effect.Shared(r.session.LastEffect())
		}
	}
	return nil
}

// owed returns what the write steps that have these instructions have yet to send.
func (h *Host) owed(instructions []string, writes []*Call) (signatures []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, step := range h.file.Steps {
		sent := slices.ContainsFunc(writes, func(call *Call) bool { return call.step.ID == step.ID && (len(call.sent) > 0 || len(call.reads) > 0) })
		if !sent && slices.Contains(instructions, step.Do) {
			signatures = append(signatures, step.Sends...)
		}
	}
	return signatures
}

// Branches reports whether the lesson adds a branch to a script.
func (l *Lesson) Branches() bool { return l.Resumed != nil && l.Resumed.forked != nil }

// Owes reports whether the script that the lesson has taken over from has a write left to do.
func (l *Lesson) Owes() bool {
	return l.Resumed != nil && !slices.ContainsFunc(l.host.calls[len(l.Resumed.Calls):], l.host.wrote) &&
		len(l.host.owed(l.Resumed.outline.Later, l.host.Writes())) > 0
}
