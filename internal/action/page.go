// Package action does one act, observe or extract: by what is known of it if that still holds, else by asking a model,
// and then it returns what it learned. A script keeps that in its file, and package cache in entries.
package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

// Page is a browser session and the means to act on it.
type Page struct {
	Driver  Driver
	Model   *llm.Client
	Secrets *secret.Set
	// Timeout bounds the wait for an element or a value, and then the wait for the action's effect.
	Timeout time.Duration
}

// Call is what every action has.
type Call struct {
	Instruction string // with a slot for each variable
	Vars        words.Vars
	// Earlier holds the variables of the calls before this one. A page may repeat their values.
	Earlier words.Vars
	Scope   Scope
	// Ask lets a model decide when nothing is known of the action, or what is known does not hold.
	Ask bool
	// HideValues shows that model slots in place of the variables' values, in the page too.
	HideValues bool
	// Advice is the caller's own addition to the model's prompt.
	Advice string
	// Patience, if not 0, is how long to wait for what is known to hold.
	Patience time.Duration
	// OnMiss, if not nil, is called after each look at the page that misses. It may clear the way. Its error ends the wait.
	OnMiss func(ctx context.Context, miss *Miss) error
}

// watched returns try with the call's OnMiss after each miss.
func (c Call) watched(ctx context.Context, try func() error) func() error {
	return func() error {
		err := try()
		if miss, ok := errors.AsType[*Miss](err); ok && c.OnMiss != nil {
			return cmp.Or(c.OnMiss(ctx, miss), err)
		}
		return err
	}
}

// Miss says that an action was not done, and why. The page received nothing.
type Miss struct {
	Reason      string
	Absent      bool // as in a match.Miss
	DataProblem bool // the page is as ever, and has no row for the variables, or several
	Covered     bool // something else lies over the element
	Unusable    bool // the element is there, and is disabled or the like
}

func (m *Miss) Error() string { return m.Reason }

func missed(err error) bool {
	_, ok := errors.AsType[*Miss](err)
	return ok
}

// BadCall says that a call cannot be done on any page.
type BadCall struct{ Cause error }

func (b *BadCall) Error() string { return b.Cause.Error() }
func (b *BadCall) Unwrap() error { return b.Cause }

// Check refuses a call with an unset variable before anything is done.
func (c Call) Check() error {
	err := c.Vars.Check(c.Instruction)
	if strings.TrimSpace(c.Instruction) == "" {
		err = errors.New("the instruction is empty")
	}
	if err != nil {
		return &BadCall{err}
	}
	return nil
}

// known returns the call's variables, and the earlier ones that they do not replace.
func (c Call) known() words.Vars {
	all := words.Vars{}
	maps.Copy(all, c.Earlier)
	maps.Copy(all, c.Vars)
	return all
}

// WithTimeout limits a wait on the page to the Timeout.
func (p *Page) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, p.Timeout, fmt.Errorf("timed out after %s", p.Timeout))
}

// retry calls try until it returns anything but a *Miss, or the time is up. A settled page rarely changes, so the
// pauses grow. What is missed may be in a closed shadow root, so those are looked for after the first miss, and then
// now and again.
func (p *Page) retry(ctx context.Context, patience time.Duration, try func() error) error {
	deadline := time.Now().Add(patience)
	var pierced time.Time
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		began := time.Now()
		err := try()
		// There is no time for a try that would end after the deadline.
		left := time.Until(deadline) - time.Since(began)
		if !missed(err) || left <= 0 {
			return err
		}
		if time.Since(pierced) > time.Second && left > 4*time.Since(began) {
			if _, err := p.pierce(ctx); err != nil {
				return err
			}
			pierced = time.Now()
		}
		if err := p.Driver.Input.Pause(ctx, min(pause, left)); err != nil {
			return err
		}
	}
}

func (p *Page) pierce(ctx context.Context) (bool, error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	return p.Driver.Reader.PierceClosedRoots(ctx)
}

// patience is how long a call waits for what it knows to hold. One that can ask a model does so sooner.
func (p *Page) patience(call Call) time.Duration {
	patience := cmp.Or(call.Patience, p.Timeout)
	if call.Ask {
		return min(patience, 2*time.Second)
	}
	return patience
}
