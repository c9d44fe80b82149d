package script

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/schema"
)

// Healing lets a model mend a step that misses, while its script waits.
type Healing struct {
	Task string
	// Wait is how long a step waits for its element or value before it is healed.
	Wait time.Duration
	// Claim is called before a model is asked. With an error, none is.
	Claim func(ctx context.Context) error
}

// ErrSuperseded is Claim's word that another run has changed the script meanwhile.
var ErrSuperseded = errors.New("another run has changed the script")

// Times in which a page may still be settling.
const (
	// changedWait replaces Wait once a step has been healed, since the site is then known to have changed.
	changedWait = 2 * time.Second
	// glance is how long a step misses before it takes the page for another than its own.
	glance = 300 * time.Millisecond
)

// heals reports whether a model may mend a call, which it may do once for each step.
func (h *Host) heals(call *Call) bool {
	return h.env.Heal != nil && h.lesson == nil && len(call.step.Moves)+len(call.step.Recipes) > 0 && !h.tried[call.step]
}

// mending does a step by try, which waits so long for it to hold. If it misses, cure changes the step, and it is done again.
func (h *Host) mending(ctx context.Context, call *Call, try func(patience time.Duration) error, cure func(action.Heal) (string, error)) error {
	if !h.heals(call) {
		return try(0)
	}
	try = call.afterNotice(try)
	wait := min(h.env.Heal.Wait, h.env.StepTimeout)
	if len(h.cures) > 0 {
		wait = min(wait, changedWait)
	}
	err := try(wait)
	if missOf(err) != nil && wait < h.env.StepTimeout && h.loading(ctx) {
		err, wait = try(h.env.StepTimeout-wait), h.env.StepTimeout
	}
	miss := missOf(err)
	if miss == nil || miss.DataProblem || h.pageTrouble(ctx) != nil {
		return err
	}
	if value := h.page.MissingValue(ctx, call.values, call.step.Moves, call.step.Recipes); value != "" {
		return &action.Miss{Reason: fmt.Sprintf("%s; the list is there, and the page does not have %q", miss.Reason, value), DataProblem: true}
	}
	refusal := errors.New("the script catches it")
	if outline, _ := h.outline(ctx, call.Line); !outline.Caught {
		refusal = h.env.Heal.Claim(ctx)
	}
	if h.tried[call.step] = true; errors.Is(refusal, ErrSuperseded) || refusal != nil && wait == h.env.StepTimeout {
		return err
	} else if refusal != nil {
		return try(h.env.StepTimeout - wait)
	}
	// A notice may hide a control that has changed too, so a step that had one closed gets a second question.
	for again := true; again && missOf(err) != nil; {
		asides := h.asides()
		said, failure := cure(action.Heal{Task: h.env.Heal.Task, Miss: missOf(err), Others: h.othersThan(call.step)})
		if _, model := errors.AsType[*llm.Error](failure); model {
			return fmt.Errorf("%s; no model could heal it: %w", err.Error(), failure)
		} else if failure != nil {
			h.env.Progress(fmt.Sprintf("%s: %v; this step cannot be healed alone: %v", call.Instruction, err, failure))
			return err
		}
		again = !call.mended && len(h.asides()) > len(asides) && !call.step.Aside
		h.mu.Lock()
		call.mended, call.outcome, call.reason = true, Healed, fmt.Sprintf("%v; %s", err, said)
		h.mu.Unlock()
		h.cures = append(h.cures, call.Instruction+": "+call.reason)
		h.keep(call.step)
		if err = try(min(wait, changedWait)); err == nil {
			h.env.Progress("healed: " + call.Instruction + ": " + call.reason)
		}
	}
	return err
}

// missOf returns the miss that a step has ended in, or nil. A step that has taken a branch has not ended.
func missOf(err error) *action.Miss {
	_, forked := errors.AsType[*fork](err)
	if miss, ok := errors.AsType[*action.Miss](err); ok && !forked {
		return miss
	}
	return nil
}

// othersThan returns the targets of the steps that are for other elements than this one's.
func (h *Host) othersThan(own *Step) (targets []match.Target) {
	for _, step := range h.file.Steps {
		shares := slices.ContainsFunc(step.Moves, func(theirs action.Move) bool {
			return slices.ContainsFunc(own.Moves, func(ours action.Move) bool { return ours.Target.Name == theirs.Target.Name })
		})
		for _, move := range step.Moves {
			if !shares && !step.Aside {
				targets = append(targets, move.Target)
			}
		}
	}
	return targets
}

var errIncurable = errors.New("another element is not all that it needs")

// cureAct changes an act's step as the model advises, and says how.
func (h *Host) cureAct(ctx context.Context, call *Call, heal action.Heal) (string, error) {
	step := call.step
	act := action.Act{Call: h.callOf(call, len(step.Moves)), Moves: step.Moves, Optional: call.Optional}
	if !act.Healable() || heal.Miss.Unusable {
		return "", errIncurable
	}
	old := string(schema.Encode(step.Moves[0].Target))
	if target, ok := h.moved[old]; ok && heal.Miss.Absent {
		step.Moves = act.WithTarget(target)
		return "it now also knows the " + target.Describe(nil), nil
	}
	remedy, err := h.page.HealAct(ctx, act, heal)
	switch {
	case err != nil:
	case remedy.Skip && call.isWrite(), remedy.OverlayInstruction != "" && commits.MatchString(remedy.OverlayInstruction):
		err = errors.New("the model would take a write for the closing of a notice")
	case remedy.Skip:
		h.mu.Lock()
		step.Aside = true
		h.mu.Unlock()
	case remedy.OverlayInstruction != "":
		h.addAside(remedy, step)
	default:
		step.Moves = remedy.Moves
		h.moved[old] = step.Moves[len(step.Moves)-1].Target
	}
	return remedy.Summary, err
}

func (h *Host) cureExtract(ctx context.Context, call *Call, extract action.Extract, heal action.Heal) (string, error) {
	recipes, err := h.page.HealExtract(ctx, extract, heal)
	if err == nil {
		call.step.Recipes = recipes
	}
	return "it now also reads this kind of page", err
}
