package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/evidence"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/writes"
)

// An agent can take over from a script on the script's own page. The code then runs again in a new interpreter, up to
// where the agent goes on, and its calls are replayed. So the agent gets the script's variables, but not its secrets.
// The Recorder shares the Rerun's page, and the Rerun cannot be run again.

// RecordFromMiss returns a recorder that goes on where the script's last call, at this location, has missed.
func (r *Rerun) RecordFromMiss(ctx context.Context, code *script.Code, location script.Location) (*Recorder, error) {
	return r.recordFrom(ctx, resumePoint{
		source:     code.File.Code,
		calls:      r.log.Entries(),
		endsInMiss: true,
		later:      code.LaterSteps(location),
	})
}

// RecordAfter returns a recorder that goes on after the statement at a location, which has made this call.
func (r *Rerun) RecordAfter(ctx context.Context, code *script.Code, location script.Location, call Entry) (*Recorder, error) {
	calls := slices.DeleteFunc(r.log.Entries(), func(entry Entry) bool {
		inStatement := location.First <= entry.Line && entry.Line <= location.Last
		return entry.Index > call.Index && !inStatement
	})
	var flaw error
	if call.Err != nil {
		calls[call.Index], flaw = r.acceptAsDone(call)
	}
	recorder, err := r.recordFrom(ctx, resumePoint{source: code.Until(location), calls: calls, later: code.LaterSteps(location)})
	if err != nil {
		return nil, err
	}
	recorder.MarkUnsaveable(flaw)
	return recorder, nil
}

// acceptAsDone returns a failed call as one that has succeeded. That is true only of an act whose element took all of its
// input, and whose effect was merely another than the learned one. For any other call it also returns an error.
func (r *Rerun) acceptAsDone(call Entry) (Entry, error) {
	fault := call.Err
	call.Err = nil
	call.Result = true
	r.live.gate.ledger.Succeeded(call.attempt)

	_, isAct := call.Call.(Act)
	unsettled, ok := errors.AsType[*browser.Unsettled](fault)
	if !isAct || !ok || !unsettled.Received {
		return call, fmt.Errorf("a step was left half done: %w", fault)
	}
	step := r.StepOf(call)
	if step.Evidence != nil {
		// What now follows the step is recorded on the next good run.
		step.Evidence = &evidence.Write{Requests: step.Evidence.Requests, Shown: step.Evidence.Shown}
	}
	moves := step.Moves
	for i, move := range moves {
		if move.Effect != nil {
			moves[i].Effect = move.Effect.Shared(r.live.site.page.LastEffect())
		}
	}
	return call, nil
}

// resumePoint is the place in a script at which an agent goes on.
type resumePoint struct {
	// source is the code that leads there, and calls are those that it must make.
	source string
	calls  []Entry
	// endsInMiss says that the last call fails, and ends the code.
	endsInMiss bool
	// later are the steps that the script had yet to do.
	later []*script.Step
}

func (r *Rerun) recordFrom(ctx context.Context, point resumePoint) (*Recorder, error) {
	old := r.live.steps.file
	// The recorder's new steps are not to show in the old file.
	r.live.steps.file = &script.File{Code: old.Code, Steps: slices.Clone(old.Steps)}
	recorder := newRecorder(r.Host)
	recorder.Reserve(old)
	if err := r.restartPython(ctx); err != nil {
		return nil, err
	}

	replay := &replay{live: r.live, unused: point.calls, exact: true}
	r.executor = replay
	err := r.python.Run(ctx, programName, point.source)
	if failed := err != nil; !replay.caughtUp() || failed != point.endsInMiss {
		return nil, cmp.Or(err, ErrDiverged)
	}

	recorder.inherited = r.log
	for _, step := range point.later {
		recorder.later = append(recorder.later, ledgerStep(step))
	}
	safe := r.live.steps.collect(func(step *script.Step) []string { return step.Safe })
	r.live.gate.ledger.HandOver(recorder.later, safe)
	return recorder, recorder.begin(ctx)
}

// takeover is what a recorder knows of the script that it has taken over from. It is zero if there was none.
type takeover struct {
	inherited Log
	later     []writes.Step
}

// Inherited returns the calls of the script that the recorder has taken over from. The last may have failed.
func (r *Recorder) Inherited() Log {
	return r.inherited
}

// HasWriteLeft reports whether that script had a write left to do, and the agent has done none.
func (r *Recorder) HasWriteLeft() bool {
	agentWrote := r.log.Has(func(entry Entry) bool { return entry.Index >= r.inherited.Len() && r.Wrote(entry) })
	return !agentWrote && len(r.live.gate.ledger.Remaining(r.later)) > 0
}

// NoteBranch says that the miss which the recorder has gone on from now leads into this branch, as it must in a proof.
func (r *Recorder) NoteBranch(number int) {
	entries := r.log.Entries()
	missed := &entries[r.inherited.Len()-1]
	missed.Err = &branchTaken{Number: number, miss: MissOf(missed.Err)}
	r.log = logOf(entries)
}
