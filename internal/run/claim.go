package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
)

// claim is a run's sole right to have a model learn or heal its script. Other runs wait for it, and then use its work.
type claim struct {
	release  func() // nil unless it is held
	refusal  error
	rounds   int  // in which the script was found changed
	counts   bool // as a setback, unless it is fruitful
	fruitful bool
}

// maxRounds bounds how often a run starts again with a script that another has changed.
const maxRounds = 3

// Paused returns until when a script with these setbacks is not healed. That may be past.
func (p Policy) Paused(setbacks store.Setbacks) time.Time {
	if setbacks.Count < p.Tries {
		return time.Time{}
	}
	return setbacks.Last.Add(p.Pause)
}

// State returns that of a script with these setbacks: ready, unproved, paused, or for no file damaged.
func (p Policy) State(file *script.File, setbacks store.Setbacks) string {
	switch {
	case file == nil:
		return "damaged"
	case time.Now().Before(p.Paused(setbacks)):
		return "paused"
	case file.Unproved():
		return "unproved"
	}
	return "ready"
}

// take waits for the claim. It fails with script.ErrSuperseded if the script has changed since it was read.
func (r *runner) take(ctx context.Context) (paused time.Time, err error) {
	if r.env.Visit != nil { // The run that has the claim may need this one's turn at the host.
		_ = r.env.Visit(ctx, "")
	}
	if r.claim.release, err = r.env.Workspace.Claim(ctx, r.name); err != nil {
		return paused, err
	}
	setbacks, err := r.env.Workspace.Setbacks(ctx, r.name)
	now, unread := r.env.Workspace.Read(r.name)
	if !errors.Is(unread, fs.ErrNotExist) {
		err = cmp.Or(err, unread)
	}
	if err == nil && !bytes.Equal(now, r.content) && r.claim.rounds < maxRounds {
		r.claim.rounds, err = r.claim.rounds+1, script.ErrSuperseded
	}
	if paused = r.Policy.Paused(setbacks); err != nil || time.Now().Before(paused) {
		r.claim.release()
		r.claim.release = nil
	}
	return paused, err
}

// claimToLearn does not keep runs waiting for each other where learning has given no script time and again.
func (r *runner) claimToLearn(ctx context.Context) error {
	_, err := r.take(ctx)
	r.claim.counts = err == nil && r.file == nil && r.env.Model.Available()
	return err
}

func (r *runner) claimToHeal(ctx context.Context) error {
	if r.claim.release != nil || r.claim.refusal != nil {
		return r.claim.refusal
	}
	paused, err := r.take(ctx)
	if err == nil && r.claim.release == nil {
		err = r.pauseError(paused)
	}
	r.claim.refusal, r.claim.counts = err, err == nil
	return err
}

func (r *runner) pauseError(until time.Time) error {
	return fmt.Errorf("healing is paused until %s, after %d failed heals in a row; `rote scripts resume %s` ends the pause",
		until.Format(time.DateTime), r.Policy.Tries, r.Name())
}

// release counts a claim that was in vain, and gives it up. It returns the run's error, which then may tell of a pause.
func (r *runner) release(ctx context.Context, failure error) error {
	if r.claim.release != nil {
		defer r.claim.release()
	}
	if !r.claim.counts || ctx.Err() != nil {
		return failure
	}
	count := r.env.Workspace.AddSetback
	if r.claim.fruitful {
		count = r.env.Workspace.ClearSetbacks
	}
	err := count(ctx, r.name)
	setbacks, _ := r.env.Workspace.Setbacks(ctx, r.name)
	switch until := r.Policy.Paused(setbacks); {
	case err != nil:
		r.env.Progress("warning: count the failed heal: " + err.Error())
	case r.file == nil || until.IsZero():
	case failure != nil:
		return fmt.Errorf("%w; %w", failure, r.pauseError(until))
	default:
		r.Warning = r.pauseError(until).Error()
	}
	return failure
}
