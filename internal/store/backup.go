package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// unfinished is a file that a backup has until it is whole.
const unfinished = "unfinished-backup"

func checkFinished(folder string) error {
	if _, err := Folder(folder).Stat(unfinished); err == nil {
		return errors.New("it is a backup that was not finished; delete it, and make another")
	}
	return nil
}

// BackUp copies the store, which may be in use, into a new or empty folder. That is then a data folder.
func (s *Store) BackUp(ctx context.Context, folder string) (copied Copied, err error) {
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	if found, err := os.ReadDir(folder); len(found) > 0 {
		return nil, fmt.Errorf("%s is not empty; a backup needs a folder of its own", folder)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := Folder(folder).Write(unfinished, strings.NewReader("")); err != nil {
		return nil, err
	}
	_ = os.Chmod(folder, 0o700) // Not every disk has permissions.
	to := newStore(folder)
	if err := to.openFolder(ctx); err != nil {
		return nil, err
	}
	// Rows come first, so that the files of all runs and workspaces in them are there to be copied.
	copied = Copied{}
	err = copyRows(ctx, s.db, to.db, tables, copied)
	if err == nil {
		err = copyEntries(ctx, s, to, copied)
	}
	if err == nil {
		err = copyFiles(ctx, s, to, copied)
	}
	if err == nil && s.Shared() {
		err = to.writeScripts(ctx)
	}
	batches, _ := os.ReadDir(to.batches()) // There may be none.
	for _, batch := range batches {
		err = cmp.Or(err, Folder(to.batches()).Write(batch.Name()+"/"+staleFile, strings.NewReader("")))
	}
	// So it can be read from a disk that cannot be written.
	if err == nil {
		err = errors.Join(change(ctx, to.db, "leave_wal"), to.Entries.with(ctx, func(ctx context.Context, db *database) error { return change(ctx, db, "leave_wal") }))
	}
	if err = errors.Join(err, to.Close()); err != nil {
		return nil, fmt.Errorf("the backup in %s is not whole: %w", folder, err)
	}
	return copied, Folder(folder).Remove(unfinished)
}

// Restore copies a backup or another data folder into a store that is not yet in use. It changes no data there.
// If it fails it can be tried again.
func (s *Store) Restore(ctx context.Context, folder string) (Copied, error) {
	scratch, err := os.MkdirTemp(s.folder, "restore-")
	if err != nil {
		return nil, markDiskFull(err)
	}
	defer os.RemoveAll(scratch)
	from, err := openSnapshot(ctx, folder, scratch)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", folder, err)
	}
	defer from.Close()
	if used, err := value[bool](ctx, s.db, "in_use"); err != nil || used {
		return nil, cmp.Or(err, errors.New("there are scripts, runs or profiles here already; restore into a new data folder or database"))
	}
	if s.Shared() {
		err = from.readScripts(ctx)
	}
	// Rows come last and all at once, so that a server sees no workspace without its files.
	copied := Copied{}
	if err == nil {
		err = copyFiles(ctx, from, s, copied)
	}
	if err == nil {
		err = copyEntries(ctx, from, s, copied)
	}
	if err == nil {
		err = copyRows(ctx, from.db, s.db, tables, copied)
	}
	return copied, err
}

// openSnapshot returns a store with a folder's files, and with copies of its databases, which can be migrated.
func openSnapshot(ctx context.Context, folder, scratch string) (*Store, error) {
	folder, err := filepath.Abs(folder)
	if err = cmp.Or(err, checkFinished(folder)); err != nil {
		return nil, err
	}
	for _, name := range []string{"rote.db", "cache.db"} {
		if _, err := Folder(folder).Stat(name); errors.Is(err, fs.ErrNotExist) && name == "cache.db" {
			continue
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil, errors.New("it has no rote.db, so it is no backup or data folder")
		}
		db, err := connectSQLite(filepath.Join(folder, name), url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(30000)"}})
		if err == nil {
			err = errors.Join(change(ctx, db, "snapshot", filepath.Join(scratch, name)), db.Close())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	s := newStore(scratch)
	if err := s.openFolder(ctx); err != nil {
		return nil, err
	}
	if _, err := s.Entries.List(ctx, "", "", 1); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.folder, s.files = folder, Folder(folder)
	return s, nil
}
