package rote

import (
	"context"

	"github.com/rote/rote/internal/store"
)

// Login opens a browser window at an address, for a person to sign in, and keeps its cookies and local storage in a
// profile. It returns when they close the window, or when done is closed, which may be nil. If the context ends first,
// the profile stays as it was.
func (e *Engine) Login(ctx context.Context, profile, url string, done <-chan struct{}) error {
	return e.core.Login(ctx, store.DefaultProject, profile, url, done)
}

// Profiles returns the profiles' names, in lower case.
func (e *Engine) Profiles(context.Context) ([]string, error) {
	return e.core.Store.Profiles.Names(store.DefaultProject)
}

// RemoveProfile deletes a profile. The sites are not told, so their sessions last until they expire.
func (e *Engine) RemoveProfile(ctx context.Context, profile string) error {
	return e.core.Store.Profiles.Remove(ctx, store.DefaultProject, profile)
}
