package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
)

// claim is a run's sole right to have a model learn or heal its script. Other runs wait for it, and then use its work.
type claim struct {
	env  host.Env
	task Task
	name string

	// unlock is nil unless the claim is held.
	unlock func()
	// refusal is why the run may not heal, once that is known.
	refusal error
	// restarts counts how often the script was found changed.
	restarts int
	// counts says that the claim counts as a failed heal, unless it has succeeded.
	counts, succeeded bool
}

func newClaim(env host.Env, task Task) *claim {
	return &claim{env: env, task: task, name: ScriptName(task.Task)}
}

// maxRestarts bounds how often a run starts again with a script that another has changed.
const maxRestarts = 3

var errSuperseded = errors.New("another run has changed the script")

// Paused returns until when a script with these failed heals is not healed. That may be past.
func (p Policy) Paused(setbacks store.Setbacks) time.Time {
	if setbacks.Count < p.Tries {
		return time.Time{}
	}
	return setbacks.Last.Add(p.Pause)
}

// State returns that of a script with these failed heals: ready, unproved, paused, or for no file damaged.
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

// takeToLearn waits for the claim. Where learning has given no script time and again, the run goes on without it, so that
// such runs do not wait for each other.
func (c *claim) takeToLearn(ctx context.Context, content []byte, counts bool) error {
	_, err := c.take(ctx, content)
	c.counts = err == nil && counts
	return err
}

// takeToHeal waits for the claim, or says why the run may not heal.
func (c *claim) takeToHeal(ctx context.Context, content []byte) error {
	if c.unlock != nil || c.refusal != nil {
		return c.refusal
	}
	pausedUntil, err := c.take(ctx, content)
	if err == nil && c.unlock == nil {
		err = c.pauseError(pausedUntil)
	}
	c.refusal = err
	c.counts = err == nil
	return err
}

// wasSuperseded reports whether the run has asked for the claim, and found its script changed.
func (c *claim) wasSuperseded() bool {
	return errors.Is(c.refusal, errSuperseded)
}

// forgetRefusal lets the run ask again, for a script that it has read anew.
func (c *claim) forgetRefusal() {
	c.refusal = nil
}

// take waits for the claim, and holds it unless healing is paused. It fails with errSuperseded if the script no longer has
// the content that the run has read.
func (c *claim) take(ctx context.Context, content []byte) (pausedUntil time.Time, err error) {
	if c.env.Visit != nil {
		// The run that has the claim may need this one's turn at the site.
		_ = c.env.Visit(ctx, "")
	}
	workspace := c.env.Workspace
	unlock, err := workspace.Claim(ctx, c.name)
	if err != nil {
		return time.Time{}, err
	}

	setbacks, err := workspace.Setbacks(ctx, c.name)
	now, readErr := workspace.Read(c.name)
	if !errors.Is(readErr, fs.ErrNotExist) {
		err = cmp.Or(err, readErr)
	}
	if err == nil && !bytes.Equal(now, content) && c.restarts < maxRestarts {
		c.restarts++
		err = errSuperseded
	}
	pausedUntil = c.task.Policy.Paused(setbacks)
	if err != nil || time.Now().Before(pausedUntil) {
		unlock()
		return pausedUntil, err
	}
	c.unlock = unlock
	return pausedUntil, nil
}

// succeed notes that the model's work was not in vain.
func (c *claim) succeed() {
	c.succeeded = true
}

// abandon has the claim count neither for nor against the script.
func (c *claim) abandon() {
	c.counts = false
}

// release counts a claim that was in vain, and gives it up. If healing is paused from now on, it returns an error that says so.
func (c *claim) release(ctx context.Context) (pause error) {
	if c.unlock != nil {
		defer c.unlock()
	}
	if !c.counts || ctx.Err() != nil {
		return nil
	}
	count := c.env.Workspace.AddSetback
	if c.succeeded {
		count = c.env.Workspace.ClearSetbacks
	}
	if err := count(ctx, c.name); err != nil {
		c.env.Progress("warning: count the failed heal: " + err.Error())
		return nil
	}
	setbacks, _ := c.env.Workspace.Setbacks(ctx, c.name) // The next run finds the pause in any case.
	if until := c.task.Policy.Paused(setbacks); !until.IsZero() {
		return c.pauseError(until)
	}
	return nil
}

func (c *claim) pauseError(until time.Time) error {
	return fmt.Errorf("healing is paused until %s, after %d failed heals in a row; `rote scripts resume %s` ends the pause",
		until.Format(time.DateTime), c.task.Policy.Tries, c.task.Name())
}
