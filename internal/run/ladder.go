package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/llm"
)

// This file chooses the cure for each fault. The cheapest that can work is tried first.
//
// While the script runs, for a step that misses (healStep):
//  1. Wait longer, if the page is still loading.
//  2. Give up, if the fault is the site's or the data's.
//  3. Have a model find the step's element or values again.
//
// When it has ended, for a crash or a result that fails its checks (cure):
//  4. Run it again the long way, if it took a shortcut or was streamlined.
//  5. Run it again if it withheld a write, and the judge accepts what was different (settle.go).
//  6. Give up, if no heal can help (diagnose.go), or if the model is too small to be trusted with one.
//  7. Run it again as another run has healed it meanwhile.
//  8. Have the agent do the task, or what is left of it (plan.go chooses which).
//
// Before all of these comes repair, which needs no choice: package match finds an element that has only moved.

// waitAfterHeal replaces the policy's Wait once a step has been healed, since the site is then known to have changed.
const waitAfterHeal = 2 * time.Second

// missedStep is a *host.MissedStep, or a fake in tests.
type missedStep interface {
	Entry() host.Entry
	Retry(ctx context.Context, patience time.Duration)
	SetError(err error)
	Wait() time.Duration
	ShortenWait(wait time.Duration)
	LastChance()
	MissingValue(ctx context.Context) string
	Heal(ctx context.Context, task string) (host.Cure, error)
}

func missOf(step missedStep) *action.Miss {
	return host.MissOf(step.Entry().Err)
}

// healStep deals with a step that has missed, while its script waits.
func (r *runner) healStep(ctx context.Context, site siteView, step missedStep) {
	// A step that is healed is spared a part of the step timeout. One that is not gets the rest of it.
	waitLeft := r.env.StepTimeout - step.Wait()
	if waitLeft > 0 && site.isLoading(ctx) {
		step.Retry(ctx, waitLeft)
		waitLeft = 0
	}

	miss := missOf(step)
	if miss == nil || miss.DataProblem || site.pageTrouble(ctx) != nil {
		return
	}
	if value := step.MissingValue(ctx); value != "" {
		reason := fmt.Sprintf("%s; the list is there, and the page does not have %q", miss.Reason, value)
		step.SetError(&action.Miss{Reason: reason, DataProblem: true})
		return
	}

	step.LastChance()
	switch err := r.claimStep(ctx, step); {
	case err == nil:
		r.healStepWithModel(ctx, step)
	case errors.Is(err, errSuperseded):
		// The script fails now, and cure runs the new version.
	case waitLeft > 0:
		step.Retry(ctx, waitLeft)
	}
}

// claimStep gets the right to heal a step, or says why it is not healed.
func (r *runner) claimStep(ctx context.Context, step missedStep) error {
	if code, err := r.code(ctx); err == nil && code.Locate(step.Entry().Line).Caught {
		return errors.New("the script expects that the step may fail")
	}
	return r.claim.takeToHeal(ctx, r.content)
}

// healStepWithModel has a model heal a step, and does it again.
func (r *runner) healStepWithModel(ctx context.Context, step missedStep) {
	instruction := step.Entry().Instruction().Text
	for first := true; missOf(step) != nil; first = false {
		fault := step.Entry().Err
		cure, err := step.Heal(ctx, r.task.Text())
		if is[*llm.Error](err) {
			step.SetError(fmt.Errorf("%s; no model could heal it: %w", fault.Error(), err))
			return
		}
		if err != nil {
			r.env.Progress(fmt.Sprintf("%s: %v; this step cannot be healed alone: %v", instruction, fault, err))
			return
		}

		r.cures = append(r.cures, instruction+": "+cure.Reason)
		step.ShortenWait(waitAfterHeal)
		step.Retry(ctx, step.Wait())
		if step.Entry().Err == nil {
			r.env.Progress("healed: " + instruction + ": " + cure.Reason)
		}
		// A notice may have hidden a control that has changed too. Only then does a step get a second question.
		if !first || !cure.AddsNotice {
			return
		}
	}
}

// cure deals with the fault of a script that has ended. It reports whether the script, as it is now, is to be run again.
func (r *runner) cure(ctx context.Context, rerun *host.Rerun, fault error) (again bool, err error) {
	if ctx.Err() == nil && r.goTheLongWay(rerun, fault) {
		return true, nil
	}

	if doubt := host.DoubtOf(fault); doubt != nil && !doubt.Sent {
		if fault = r.settle(ctx, rerun, fault); fault == nil {
			return true, nil
		}
	}

	r.outcome.Picture = rerun.Screenshot()
	named := fmt.Errorf("%s: %w", r.name, fault)
	if err := r.unhealable(ctx, rerun, named); err != nil || !r.mayHeal() {
		return false, r.giveUp(ctx, rerun, named, err)
	}

	if r.env.HealsNeedEvidence() && !r.claim.wasSuperseded() {
		return false, r.giveUp(ctx, rerun, named, fmt.Errorf("%w; %w", named, host.ErrSmallModel))
	}

	switch err := r.claim.takeToHeal(ctx, r.content); {
	case errors.Is(err, errSuperseded):
		r.env.Progress("another run has changed the script, so this one uses that")
		if err := r.load(); err != nil || r.file == nil {
			return false, cmp.Or(err, named)
		}
		r.claim.forgetRefusal()
		return true, nil
	case err != nil:
		return false, fmt.Errorf("%w; %w", named, err)
	}

	if err := r.healWithAgent(ctx, rerun, fault); err != nil {
		return false, fmt.Errorf("%w; the agent could not heal it: %w", named, err)
	}
	return false, nil
}

// goTheLongWay has the next try do all that a run with a fault has left out. It reports whether there was any such thing.
func (r *runner) goTheLongWay(rerun *host.Rerun, fault error) bool {
	mayBeForCorners := rerun.CutCorners() && !is[*browser.Failure](fault)
	var event, progress string
	switch {
	case errors.Is(fault, host.ErrVisitChanges): // No further visit would show what the first has.
		return false
	case rerun.TookShortcut() && (r.task.Heal || rerun.Log().SkippedSteps()):
		rerun.DistrustShortcuts()
		event, progress = "run again with the browser", "the browser is used"
	case mayBeForCorners:
		event, progress = "run again with all pictures and waits", "the script runs once more, without leaving out pictures or cutting waits short"
	default:
		return false
	}
	rerun.GoTheLongWay()
	r.neededLongWay = r.neededLongWay || mayBeForCorners
	r.env.Progress(progress + ", since " + fault.Error())
	note(r.env, host.Event{Do: event, Outcome: host.Missed, Reason: rerun.Redact(fault.Error()), Start: time.Now()}, nil)
	return true
}

// giveUp returns the error of a run that is not healed. The diagnosis is nil if a heal might have helped.
func (r *runner) giveUp(ctx context.Context, rerun *host.Rerun, fault, diagnosis error) error {
	// Steps that were written by hand may have learned something even so. What a judge has accepted needs a good run.
	if len(r.cures) == 0 && r.settled == 0 && rerun.Changed() {
		r.saveInPlace(ctx)
	}
	switch {
	case diagnosis != nil:
		return diagnosis
	case r.task.Heal && rerun.Err == nil && host.DoubtOf(fault) == nil:
		remedy := `to have a model look into it, run the task with one or by "rote learn start"`
		if checkSchema(r.task.Schema, rerun.Output) == nil {
			remedy += "; to get such results unchecked, add --no-heal"
		}
		return fmt.Errorf("%w; %s", fault, remedy)
	}
	return fault
}
