package run

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/agent"
	"github.com/rote/rote/internal/script"
)

// heal has the agent do the task, or what is left of it. If that fails, the script and its output stay as they are.
func (r *runner) heal(ctx context.Context, rerun *script.Rerun, fault error) error {
	r.env.Progress("the agent takes over, since " + fault.Error())
	r.note("hand over to the agent", time.Now(), script.Missed, rerun.Redact(fault.Error()), nil)
	ended := rerun.Err == nil && CheckResult(r.Schema, rerun.Output) == nil
	basis, _ := rerun.Basis()
	// The lesson may change the file, and if it bears the script out, that is to stay as it has run.
	unhealed := r.content
	if ended && len(rerun.Cures()) == 0 {
		rerun.Passed()
		unhealed = r.file.Bytes()
	}
	good := r.file.Good
	lesson, output, err := r.takeOver(ctx, rerun, fault)
	if err == nil {
		err = r.checkAgent(ctx, output, good)
	}
	if err != nil {
		return fmt.Errorf("%w; the agent could not heal it: %w", fault, err)
	}
	r.Judged = true
	if theirs, ours := r.resultOf(output), r.resultOf(rerun.Output); ended && (theirs.Empty() && ours.Empty() || bytes.Equal(output, rerun.Output)) {
		r.env.Progress("the agent has found the same, so the script is kept")
		r.file, _ = script.Parse(unhealed)
		r.file.Good, r.claim.fruitful = accept(good, ours, basis), true
		r.amend(ctx, true)
		return nil
	}
	r.Output, r.Outcome.Cache = output, Healed
	// Code that was learned from nothing could not read something.
	if replaces := !lesson.Joins() && !lesson.Branches(); replaces && r.resultOf(output).Empty() && good.Shape != nil && !slices.Contains(good.Shape.Kinds, "null") {
		r.NotSaved, r.claim.fruitful = errors.New("the agent has found nothing, so the script is kept as it is"), true
		return nil
	}
	how := "the agent has learned the task again"
	switch {
	case lesson.Joins() && r.alternates(rerun, basis):
		how = "the agent has added code for this kind of reply"
	case lesson.Joins():
		how = "the agent has added code for this schema"
	case lesson.Branches():
		how = "the agent has added a branch for this page"
	case lesson.Resumed != nil:
		how, good = "the agent has replaced what follows the write", script.Good{}
	default:
		good = script.Good{Taught: good.Taught}
	}
	r.Healed = fmt.Sprintf("%v; %s", errors.Unwrap(fault), how)
	file, err := r.prove(ctx, lesson, output, good)
	if err == nil {
		err = r.saveHealed(ctx, file, rerun.Redact(r.Healed), false)
	}
	r.NotSaved = err
	return nil
}

// takeOver runs the agent from the script's page where it must or can, and otherwise from the start.
func (r *runner) takeOver(ctx context.Context, rerun *script.Rerun, fault error) (*script.Lesson, json.RawMessage, error) {
	heal := &agent.Heal{Fault: errors.Unwrap(fault).Error(), Form: r.file.Good.Shape.Form()}
	if errors.Is(fault, errEmpty) {
		heal.Empty = rerun.Output
	}
	basis, _ := rerun.Basis()
	lesson, err := rerun.Resume(ctx)
	if lesson == nil && err == nil {
		rerun.Close()
		lesson, err = script.Begin(ctx, r.env)
		// A script whose result is as ever has not broken. It is only asked for another form.
		shape := r.file.Good.Shape
		otherForm := rerun.Err == nil && CheckResult(r.Schema, rerun.Output) != nil && shape != nil && shape.Departure(r.resultOf(rerun.Output)) == ""
		if err == nil && (otherForm || r.env.HasOwnCode(r.file)) {
			lesson.Beside(r.file)
		} else if err == nil && r.alternates(rerun, basis) {
			lesson.Ahead(r.file)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	output, err := r.teach(ctx, lesson, heal)
	return lesson, output, err
}

// alternates reports whether a script has crashed on a kind of reply that one before it could read. The site has then
// not changed: it has several kinds.
func (r *runner) alternates(rerun *script.Rerun, basis string) bool {
	taught := r.file.Good.Taught
	return rerun.Err != nil && slices.Contains(taught, basis) && taught[len(taught)-1] != basis
}

// checkAgent holds the agent's result to the checks that a script's must pass, and has the judge settle any doubt.
func (r *runner) checkAgent(ctx context.Context, output json.RawMessage, good script.Good) error {
	result := r.resultOf(output)
	if sign := result.Sign(); sign != nil && !slices.Contains(good.Signs, sign.ID) {
		if wrong, err := r.judge(ctx, output, sign.Reason, ""); wrong != nil || err != nil {
			return fmt.Errorf("in its own run too, %s", sign.Reason)
		}
		return nil
	}
	// The agent's word settles a result that the judge has doubted already.
	if departure := good.Shape.Departure(result); departure != "" && r.Schema == nil && !result.Empty() && !bytes.Equal(output, r.Output) {
		wrong, _ := r.judge(ctx, output, departure, "")
		return wrong
	}
	return nil
}
