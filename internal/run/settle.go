package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/writes"
)

// maxSettled bounds the doubts that a judge accepts in one run.
const maxSettled = 5

// settle puts a fault that is a doubt about a write to the judge. If the judge accepts the difference, the step's evidence
// has it from now on, and settle returns nil. Otherwise it returns the fault, with the judge's reason if there is one.
func (r *runner) settle(ctx context.Context, rerun *host.Rerun, fault error) error {
	doubt := host.DoubtOf(fault)
	// A small model says yes at random, and its word would be remembered.
	if doubt.Certain || !r.task.Heal || r.task.Judge.Small() || r.settled >= maxSettled {
		return fault
	}
	wrong, err := r.judge.write(ctx, doubt, pageText(ctx, rerun))
	switch {
	case errors.Is(err, errNoJudge):
		return fault
	case err != nil:
		return fmt.Errorf("%w; no judge has seen it: %w", fault, err)
	case wrong != nil:
		return fmt.Errorf("%w; %w", fault, wrong)
	}
	r.env.Progress("the judge accepts this from now on: " + doubt.Reason)
	doubt.Accept()
	r.settled++
	return nil
}

// settleFetches settles the doubts about the replies to a script's own writes.
func (r *runner) settleFetches(ctx context.Context, rerun *host.Rerun) error {
	// Each doubt is worked out against the evidence that the run began with, so one verdict serves a step's like replies.
	accepted := map[string]bool{}
	for _, doubt := range rerun.FetchDoubts() {
		if accepted[doubt.Reason] {
			doubt.Accept()
			continue
		}
		accepted[doubt.Reason] = true
		if err := r.settle(ctx, rerun, doubt); err != nil {
			if doubt.Certain {
				return err
			}
			return writes.InDoubt(err)
		}
	}
	return nil
}
