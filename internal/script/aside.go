package script

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/rote/rote/internal/action"
)

// An aside is an optional step that closes a notice, such as a consent banner. A notice may come at any time, so an
// aside is done whenever another step's element is covered. If that element is absent, a control of the aside's name may
// be for something else, so it is done only for the step that it was added for.

// aboutNotice matches the address of a request that closing a notice may send.
var aboutNotice = regexp.MustCompile(`(?i)consent|cookie|privacy|gdpr|notice|banner|dismiss|analytics|telemetry|beacon|/(collect|track|events?)\b`)

// atOnce is the patience of a step that looks at the page one time.
const atOnce = time.Nanosecond

func (h *Host) asides() []*Step {
	return slices.DeleteFunc(slices.Clone(h.file.Steps), func(step *Step) bool { return !step.Aside })
}

func (h *Host) addAside(remedy action.Remedy, hindered *Step) {
	for ordinal := 1; ; ordinal++ {
		if id := stepID("aside", remedy.OverlayInstruction, ordinal); h.file.step(id) == nil {
			h.keep(&Step{ID: id, Do: remedy.OverlayInstruction, Aside: true, For: hindered.ID, Moves: []action.Move{remedy.OverlayMove}})
			return
		}
	}
}

// stuck returns what a call does each time that it misses: close a notice, or take a branch.
func (h *Host) stuck(call *Call) func(context.Context, *action.Miss) error {
	var since time.Time
	closed := map[*Step]bool{}
	return func(ctx context.Context, miss *action.Miss) error {
		if since.IsZero() {
			since = time.Now()
		}
		if call.step.Aside || h.lesson != nil || !miss.Covered && time.Since(since) < glance {
			return nil
		}
		for _, step := range h.asides() {
			if closed[step] || !miss.Covered && step.For != call.step.ID {
				continue
			}
			if done, err := h.doAside(ctx, step, call); done || err != nil {
				closed[step], call.cleared = true, true
				return err
			}
		}
		if miss.Covered {
			return nil
		}
		return h.forkOf(ctx, call, miss)
	}
}

// doAside does an aside in the middle of another call, if its notice is there.
func (h *Host) doAside(ctx context.Context, step *Step, during *Call) (bool, error) {
	call, start := &Call{Name: "act", Arguments: Arguments{Instruction: step.Do}, step: step}, time.Now()
	h.setCall(call)
	defer h.setCall(during)
	done, err := h.tryAct(ctx, call, atOnce)
	if _, missed := errors.AsType[*action.Miss](err); missed {
		return false, nil
	}
	if call.Err = err; done || err != nil {
		h.note(call, start)
	}
	return done, err
}

// afterNotice returns try with a second wait if the first has gone into closing a notice.
func (c *Call) afterNotice(try func(patience time.Duration) error) func(time.Duration) error {
	return func(patience time.Duration) error {
		c.cleared = false
		if err := try(patience); missOf(err) == nil || !c.cleared {
			return err
		}
		return try(patience)
	}
}
