package rote

import (
	"context"
	"time"

	"github.com/rote/rote/internal/store"
)

// ScriptVersion is a script as it once was. Learning, healing, adding, rolling back and an edit by hand each make one.
type ScriptVersion struct {
	Number  int       `json:"number"`
	Reason  string    `json:"reason"`
	Created time.Time `json:"created"`
	Source  string    `json:"source"`
}

func versionOf(v store.Version) ScriptVersion {
	return ScriptVersion{Number: v.Number, Reason: v.Reason, Created: time.UnixMilli(v.Created), Source: string(v.Content)}
}

// ScriptVersions returns the latest 100 versions of a script, oldest first. The last is the script as it is now.
func (e *Engine) ScriptVersions(ctx context.Context, workspace, nameOrTask string) ([]ScriptVersion, error) {
	w, name, _, err := e.findScript(ctx, workspace, nameOrTask)
	if err != nil {
		return nil, err
	}
	stored, err := w.Versions(ctx, name)
	var versions []ScriptVersion
	for _, each := range stored {
		versions = append(versions, versionOf(each))
	}
	return versions, err
}

// RollBackScript makes an earlier version of a script its newest, and returns that earlier one. With 0 it takes the one
// before the present one, and so goes further back each time. No version is lost.
func (e *Engine) RollBackScript(ctx context.Context, workspace, nameOrTask string, number int) (ScriptVersion, error) {
	w, name, _, err := e.findScript(ctx, workspace, nameOrTask)
	if err != nil {
		return ScriptVersion{}, err
	}
	old, err := w.RollBack(ctx, name, number)
	return versionOf(old), err
}

// ResumeHealing forgets a script's failed heals, and so ends a pause.
func (e *Engine) ResumeHealing(ctx context.Context, workspace, nameOrTask string) error {
	w, name, _, err := e.findScript(ctx, workspace, nameOrTask)
	if err != nil {
		return err
	}
	return w.ClearSetbacks(ctx, name)
}
