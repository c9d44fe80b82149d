package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/script"
)

// healing is the executor that gives a learned step a short wait, and hands it to the caller if it misses. The script
// waits meanwhile. Whether to heal the step is for the caller to decide, in package run.
type healing struct {
	live *live
	// wait is how long a step waits for its element or value before it is handed over.
	wait time.Duration
	// handOver reports whether the caller wants further steps.
	handOver func(context.Context, *MissedStep) bool
	stopped  bool
	// givenUp has the IDs of the steps that are not handed over again.
	givenUp map[string]bool
	// moved has the targets that heals have found, by the descriptions and places of the old ones.
	moved map[string]match.Target
}

func (h *healing) execute(ctx context.Context, call *invocation) {
	step := &MissedStep{healing: h, call: call}
	healable := !ReadsReply(call.Call) && call.step.Learned() && !h.givenUp[call.StepID]
	if healable {
		step.Retry(ctx, h.wait)
	} else {
		h.live.execute(ctx, call)
	}
	// A page that a shortcut has opened may lack something for that reason. The steps are done before anything is healed.
	missed := healable && MissOf(call.Err) != nil && (h.live.gate.ledger.HasWritten() || !call.earlier.SkippedSteps())
	doubt := DoubtOf(call.Err)
	if !h.stopped && (missed || doubt != nil && doubt.Sent) {
		h.stopped = !h.handOver(ctx, step)
	}
}

// MissedStep is a step that has not found its element or its values, or whose write is in doubt. When the caller is done with it, the script gets
// the outcome of its last try.
type MissedStep struct {
	healing *healing
	call    *invocation
}

// Entry returns the call with the outcome of its last try.
func (s *MissedStep) Entry() Entry {
	return s.call.Entry
}

// Retry does the step again, and waits so long for it to hold.
func (s *MissedStep) Retry(ctx context.Context, patience time.Duration) {
	call := s.call
	call.options.patience = patience
	call.closedNotice = false
	s.healing.live.execute(ctx, call)
	// The wait may have gone into closing a notice.
	if call.closedNotice && MissOf(call.Err) != nil {
		s.healing.live.execute(ctx, call)
	}
}

// SetError replaces the error that the script gets. Nil is only for a step whose doubt has been accepted.
func (s *MissedStep) SetError(err error) {
	s.call.Err = err
}

// Wait returns how long steps wait before they are handed over.
func (s *MissedStep) Wait() time.Duration {
	return s.healing.wait
}

// ShortenWait lowers that time for the rest of the script.
func (s *MissedStep) ShortenWait(wait time.Duration) {
	s.healing.wait = min(s.healing.wait, wait)
}

// LastChance has the step run as in a plain rerun if the script comes to it again.
func (s *MissedStep) LastChance() {
	s.healing.givenUp[s.call.StepID] = true
}

// MissingValue returns the value for which the step has missed, if the page has the step's list and that value nowhere.
func (s *MissedStep) MissingValue(ctx context.Context) string {
	return s.healing.live.site.page.MissingValue(ctx, s.call.vars, s.call.step.Moves, s.call.step.Recipes)
}

// Cure is what a heal has changed.
type Cure struct {
	// Reason says what was wrong, and how it was mended.
	Reason string
	// AddsNotice says that the step itself is as it was, and that a new step closes a notice that was in its way.
	AddsNotice bool
}

// Heal asks the model, once, what the step now needs, and changes it so. It does nothing to the page.
func (s *MissedStep) Heal(ctx context.Context, task string) (Cure, error) {
	call := s.call
	live := s.healing.live
	heal := action.Heal{Task: task, Miss: MissOf(call.Err), Others: otherTargets(live.steps.file, call.step)}
	heal.NeedsEvidence = live.env.HealsNeedEvidence()
	contrast := call.contrastOfError() // The heal changes what the step has learned.
	var cure Cure
	var err error
	if given, ok := call.Call.(Extract); ok {
		cure, err = s.healExtract(ctx, given, heal)
	} else {
		cure, err = s.healAct(ctx, heal)
	}
	if err != nil {
		return Cure{}, err
	}

	if !cure.AddsNotice {
		settleRecord(call.step, heal.Miss.OfRecord)
	}
	cure.Reason = fmt.Sprintf("%v; %s", call.Err, cure.Reason)
	call.Healed = true
	call.outcome = Healed
	call.reason = cure.Reason
	call.contrast = contrast
	live.steps.keep(call.step)
	return cure, nil
}

func (s *MissedStep) healExtract(ctx context.Context, given Extract, heal action.Heal) (Cure, error) {
	live := s.healing.live
	extract, err := live.actionExtract(s.call, given)
	if err != nil {
		return Cure{}, err
	}
	if partial := heal.Miss.Partial; partial != nil {
		reason, err := live.site.page.HealPaging(ctx, extract, *partial)
		return Cure{Reason: reason}, err
	}
	if heal.NeedsEvidence { // Nothing shows which of several renamed columns is the old one.
		return Cure{}, errors.New("a small model may not choose its values")
	}
	recipes, err := live.site.page.HealExtract(ctx, extract, heal)
	if err != nil {
		return Cure{}, err
	}
	s.call.step.Recipes = recipes
	return Cure{Reason: "it now also reads this kind of page"}, nil
}

func (s *MissedStep) healAct(ctx context.Context, heal action.Heal) (Cure, error) {
	live := s.healing.live
	step := s.call.step
	act := live.actionAct(s.call)
	act.ValuesSoFar = func() []string { return textsIn(live.watch(s.call).context()) }
	if !act.Healable() || heal.Miss.Unusable {
		return Cure{}, errors.New("another element is not all that it needs")
	}
	// Two steps are often for one element, such as typing in a field and pressing Enter there.
	oldTarget := step.Moves[0].Target.Describe(nil) + step.Moves[0].Target.Place
	if target, ok := s.healing.moved[oldTarget]; ok && heal.Miss.Absent {
		step.Moves = act.WithTarget(target)
		return Cure{Reason: "it now also knows the " + target.Describe(nil)}, nil
	}

	remedy, err := live.site.page.HealAct(ctx, act, heal)
	if err != nil {
		return Cure{}, err
	}
	cure := Cure{Reason: remedy.Summary}
	switch {
	case remedy.Skip && s.call.isWrite(), cues.Change.In(remedy.OverlayInstruction):
		return Cure{}, errors.New("the model would take a write for the closing of a notice")
	case remedy.Skip:
		step.ClosesNotice = true
	case remedy.OverlayInstruction != "":
		live.steps.addNoticeCloser(remedy, step)
		cure.AddsNotice = true
	default:
		step.Moves = remedy.Moves
		s.healing.moved[oldTarget] = step.Moves[len(step.Moves)-1].Target
	}
	return cure, nil
}

// otherTargets returns the targets of the steps that are for other elements than this one's.
func otherTargets(file *script.File, own *script.Step) []match.Target {
	isOwn := func(theirs action.Move) bool {
		return slices.ContainsFunc(own.Moves, func(ours action.Move) bool { return ours.Target.Name == theirs.Target.Name })
	}
	var targets []match.Target
	for _, step := range file.Steps {
		if step.ClosesNotice || slices.ContainsFunc(step.Moves, isOwn) {
			continue
		}
		for _, move := range step.Moves {
			targets = append(targets, move.Target)
		}
	}
	return targets
}
