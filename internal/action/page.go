// Package action does one act or extract: by what is known of it if that still holds, else by asking a model, and
// then it returns what it learned. It keeps nothing itself.
package action

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

// Page is a browser session and the means to act on it.
type Page struct {
	Session *browser.Session
	Model   *llm.Client
	Secrets *secret.Set
	// Timeout bounds the wait for an element or a value, and then the wait for the action's effect.
	Timeout time.Duration
}

// Call is what an act and an extract have in common.
type Call struct {
	Instruction string // with a slot for each variable
	Vars        words.Vars
	// Ask lets a model decide when nothing is known of the action, or what is known does not hold.
	Ask bool
}

// Miss says that an action was not done, and why. The page received nothing.
type Miss struct{ Reason string }

func (m *Miss) Error() string { return m.Reason }

// check refuses a call with an unset variable before anything is done.
func (c Call) check() error {
	for _, name := range words.Slots(c.Instruction) {
		if _, ok := c.Vars[name]; !ok {
			return fmt.Errorf("the variable %%%s%% has no value", name)
		}
	}
	if strings.TrimSpace(c.Instruction) == "" {
		return errors.New("the instruction is empty")
	}
	return nil
}

// Bound limits a wait on the page to the Timeout.
func (p *Page) Bound(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, p.Timeout, fmt.Errorf("timed out after %s", p.Timeout))
}

// retry calls try until it returns anything but a *Miss, or the time is up. A settled page rarely changes, so the
// pauses grow.
func (p *Page) retry(ctx context.Context, patience time.Duration, try func() error) error {
	deadline := time.Now().Add(patience)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		err := try()
		if _, missed := errors.AsType[*Miss](err); !missed || time.Now().After(deadline) {
			return err
		}
		if err := p.Session.Pause(ctx, min(pause, time.Until(deadline))); err != nil {
			return err
		}
	}
}

// patience is how long a call waits for what it knows to hold. One that can ask a model does so sooner.
func (p *Page) patience(call Call) time.Duration {
	if call.Ask {
		return min(p.Timeout, 2*time.Second)
	}
	return p.Timeout
}
