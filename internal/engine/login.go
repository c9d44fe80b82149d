package engine

import (
	"context"
	"errors"
	"time"

	"github.com/rote/rote/internal/browser"
)

// Login opens a window with a profile at an address, for a person to sign in. It saves the profile when they close the
// window, or when done is closed. If the context ends first, nothing is saved.
func (e *Engine) Login(ctx context.Context, project, name, address string, done <-chan struct{}) error {
	before, _, err := e.Store.Profiles.State(project, name)
	if _, bad := browser.Address(address); err != nil || bad != nil {
		return errors.Join(err, bad)
	}
	options := e.browserOptions()
	options.Headed = true
	b, err := browser.Launch(ctx, options)
	if err != nil {
		return err
	}
	defer b.Close()
	session, err := b.NewSession(ctx, browser.Window{})
	if err != nil {
		return err
	}
	defer session.Close()
	if err := session.Storage.Restore(ctx, before); err != nil {
		return err
	}
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := session.HandOver(waiting, address); err != nil {
		return err
	}
	go func() {
		select {
		case <-done:
			cancel()
		case <-waiting.Done():
		}
	}()
	if err := session.Tabs.AwaitClosed(waiting); ctx.Err() != nil || errors.Is(err, browser.ErrGone) {
		return errors.Join(errors.New("the profile is as it was"), err)
	}
	saving, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	after, err := session.Storage.State(saving, before)
	if err != nil {
		return err
	}
	return e.Store.Profiles.Update(ctx, project, name, false, before, after)
}
