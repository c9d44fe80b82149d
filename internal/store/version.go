package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/rote/rote/internal/proc"
)

// maxVersions is how many are kept of each script.
const maxVersions = 100

// Version is a script as it once was.
type Version struct {
	Number   int
	Content  []byte
	Reason   string
	Restores int // the version that a rollback brought back, or 0
	Created  int64
}

// Save replaces a script by what change makes of it. No other Save of the workspace runs meanwhile, in any process. The
// old content is nil if there is no such script. With no content nothing is written, and with no reason the latest
// version is amended. A file that was changed by hand is kept as a version first.
func (w *Workspace) Save(ctx context.Context, name string, change func(old []byte) Version) error {
	unlock, err := proc.Lock(ctx, string(w.Folder)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	old, err := w.Read(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	next := change(old)
	tx, err := w.store.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // After a commit it does nothing.
	if err := w.keepEdit(ctx, tx, name, old); err != nil {
		return err
	}
	switch {
	case next.Content == nil:
		return tx.Commit()
	case next.Reason == "":
		_, err = tx.ExecContext(ctx, queries["amend_version"], w.id, name, next.Content)
	default:
		err = w.addVersion(ctx, tx, name, next)
	}
	if err == nil {
		err = w.Write(name, bytes.NewReader(next.Content))
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

func (w *Workspace) keepEdit(ctx context.Context, tx *sql.Tx, name string, content []byte) error {
	var latest []byte
	err := tx.QueryRowContext(ctx, queries["latest_version"], w.id, name).Scan(&latest)
	switch {
	case err != nil && !errors.Is(err, sql.ErrNoRows):
		return err
	case content == nil || bytes.Equal(content, latest):
		return nil
	case err != nil:
		return w.addVersion(ctx, tx, name, Version{Content: content, Reason: "found in the workspace"})
	}
	return w.addVersion(ctx, tx, name, Version{Content: content, Reason: "edited by hand"})
}

func (w *Workspace) addVersion(ctx context.Context, tx *sql.Tx, name string, v Version) error {
	_, err := tx.ExecContext(ctx, queries["add_version"], w.id, name, v.Content, v.Reason, v.Restores, time.Now().UnixMilli())
	if err == nil {
		_, err = tx.ExecContext(ctx, queries["bound_versions"], w.id, name, maxVersions)
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, queries["clear_setbacks"], w.id, name)
	}
	return err
}

// Versions returns those of a script, oldest first. The last is the file as it is now.
func (w *Workspace) Versions(ctx context.Context, name string) ([]Version, error) {
	if err := w.Save(ctx, name, func([]byte) Version { return Version{} }); err != nil {
		return nil, err
	}
	return collect(ctx, w.store.db, func(v *Version) []any { return []any{&v.Number, &v.Content, &v.Reason, &v.Restores, &v.Created} },
		"versions", w.id, name)
}

// RemoveScript deletes a script and its versions.
func (w *Workspace) RemoveScript(ctx context.Context, name string) error {
	if err := w.Remove(name); err != nil {
		return err
	}
	_, err := w.store.db.ExecContext(ctx, queries["remove_versions"], w.id, name)
	return errors.Join(err, w.ClearSetbacks(ctx, name))
}

// Claim waits until no other run, in any process, is learning or healing a script, and keeps them waiting until release.
func (w *Workspace) Claim(ctx context.Context, name string) (release func(), err error) {
	folder := filepath.Join(w.store.folder, "locks")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	return proc.Lock(ctx, filepath.Join(folder, w.id+"-"+path.Base(name)))
}

// Setbacks counts the tries in a row that gave a script no new version.
type Setbacks struct {
	Count int
	Last  time.Time
}

// Setbacks returns those of a script.
func (w *Workspace) Setbacks(ctx context.Context, name string) (found Setbacks, err error) {
	var last int64
	err = w.store.db.QueryRowContext(ctx, queries["setbacks"], w.id, name).Scan(&found.Count, &last)
	if found.Last = time.UnixMilli(last); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return found, fmt.Errorf("count the failed heals: %w", err)
	}
	return found, nil
}

// AddSetback counts one more.
func (w *Workspace) AddSetback(ctx context.Context, name string) error {
	_, err := w.store.db.ExecContext(ctx, queries["add_setback"], w.id, name, time.Now().UnixMilli())
	return err
}

// ClearSetbacks forgets them.
func (w *Workspace) ClearSetbacks(ctx context.Context, name string) error {
	_, err := w.store.db.ExecContext(ctx, queries["clear_setbacks"], w.id, name)
	return err
}
