package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// The names of the files that a run may leave.
const (
	Screenshot = "failure.png"
	Recording  = "recording.mp4"
)

// Files returns the files that a run, or a browser for CDP clients, has left.
func (r Runs) Files(id string) Tree { return r.store.files.under("runs/" + id) }

// LocalPath returns where on this machine to create one of a run's files. Call KeepFile once it is written.
func (r Runs) LocalPath(id, name string) string {
	if r.store.Shared() {
		return filepath.Join(r.store.copies(), id, name)
	}
	return filepath.Join(r.store.folder, "runs", id, name)
}

// KeepFile adds the file at LocalPath to the run's Files. In a shared store that uploads it to the bucket.
func (r Runs) KeepFile(id, name string) error {
	if !r.store.Shared() {
		return nil
	}
	return copyFile(Folder(r.store.copies()), id+"/"+name, r.Files(id), name)
}

// Prune deletes, with their files, the runs and sessions that are older than maxAge or not among the newest maxCount.
func (r Runs) Prune(ctx context.Context, maxAge time.Duration, maxCount int) error {
	for _, query := range []string{"prune_runs", "prune_sessions"} {
		owners, err := collect(ctx, r.store.db, fileOwnerFields, query, time.Now().Add(-maxAge).UnixMilli(), maxCount)
		if err = errors.Join(err, r.removeFiles(owners)); err != nil {
			return fmt.Errorf("prune old runs: %w", err)
		}
	}
	return errors.Join(r.store.IdempotencyKeys.prune(ctx), r.store.pruneCopies(), r.store.pruneBatches(ctx, maxAge))
}

// fileOwner is a run or a session that may have left files.
type fileOwner struct {
	id       string
	hasFiles bool
}

func fileOwnerFields(o *fileOwner) []any { return []any{&o.id, &o.hasFiles} }

func (r Runs) removeFiles(owners []fileOwner) (err error) {
	for _, owner := range owners {
		// A run that was killed may have left pictures without recording that. A folder is cheap to look in, and a bucket is not.
		if owner.hasFiles || !r.store.Shared() {
			err = cmp.Or(err, r.Files(owner.id).removeAll())
		}
	}
	return err
}

// pruneCopies deletes the local copies of the bucket's files that are more than a day old.
func (s *Store) pruneCopies() (err error) {
	all, _ := os.ReadDir(s.copies()) // There may be none.
	for _, each := range all {
		if info, gone := each.Info(); gone == nil && time.Since(info.ModTime()) > 24*time.Hour {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(s.copies(), each.Name())))
		}
	}
	return err
}
