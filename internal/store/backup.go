package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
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

// tables are those of rote.db, each after the ones that it refers to.
var tables = []string{"workspaces", "runs", "writes", "versions", "setbacks", "learnings", "keys", "sessions", "profiles", "signing_key"}

// Copied counts rows by their tables' names, and "files".
type Copied map[string]int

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
	to := &Store{folder: folder, node: newNode()}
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
		return nil, named(err)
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
	s := &Store{folder: scratch, node: newNode()}
	if err := s.openFolder(ctx); err != nil {
		return nil, err
	}
	if _, err := s.Entries.List(ctx, "", "", 1); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.folder, s.files = folder, Folder(folder)
	return s, nil
}

func copyEntries(ctx context.Context, from, to *Store, copied Copied) error {
	return from.Entries.with(ctx, func(_ context.Context, source *database) error {
		return to.Entries.with(ctx, func(_ context.Context, target *database) error {
			return copyRows(ctx, source, target, []string{"entries"}, copied) // It may take longer than an action can wait.
		})
	})
}

// copyRows copies tables as they are at one moment, all or none.
func copyRows(ctx context.Context, from, to *database, tables []string, copied Copied) error {
	options := &sql.TxOptions{ReadOnly: true}
	if from.pool != nil {
		options.Isolation = sql.LevelRepeatableRead
	}
	snapshot, err := from.BeginTx(ctx, options)
	if err != nil {
		return explained(err)
	}
	defer func() { _ = snapshot.Rollback() }() // It has changed nothing.
	source := transaction{snapshot, from}
	if from.pool != nil {
		err = change(ctx, source, "wait_for_copy")
	}
	return named(cmp.Or(err, to.transactOnce(ctx, "restore", func(ctx context.Context, target transaction) error {
		for _, table := range tables {
			err := source.rows(ctx, func(rows *sql.Rows) (err error) {
				copied[table], err = insertAll(ctx, target, table, rows)
				return err
			}, "copy_"+table)
			if err != nil {
				return fmt.Errorf("copy the %s: %w", table, err)
			}
		}
		return nil
	})))
}

func insertAll(ctx context.Context, tx transaction, table string, rows *sql.Rows) (count int, err error) {
	columns, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	query := fmt.Sprintf(tx.db.queries["insert_row"], table, strings.Join(columns, ", "), strings.Repeat(", ?", len(columns))[2:])
	if tx.db.pool != nil {
		query = numbered(query)
	}
	insert, err := tx.PrepareContext(ctx, query)
	if err != nil {
		return 0, err
	}
	defer insert.Close()
	values, into := make([]any, len(columns)), make([]any, len(columns))
	for i := range into {
		into[i] = &values[i]
	}
	for ; err == nil && rows.Next(); count++ {
		if err = rows.Scan(into...); err == nil {
			_, err = insert.ExecContext(ctx, tx.db.values(values)...)
		}
	}
	return count, err
}

// copyFiles copies all but the scripts of a shared store. How far batches have come stays on the machine that runs them.
func copyFiles(ctx context.Context, from, to *Store, copied Copied) error {
	for _, part := range []string{"workspaces", "runs", "profiles", "batches"} {
		source, target := from.files.under(part), to.files.under(part)
		if part == "batches" {
			source, target = Folder(from.batches()), Folder(to.batches())
		}
		files, err := source.Files("")
		if err != nil {
			return err
		}
		for _, file := range files {
			_, name, _ := strings.Cut(file.Name, "/")
			if name == "" || part == "workspaces" && IsScript(name) && to.Shared() || part == "runs" && strings.HasPrefix(name, "pictures/") {
				continue
			}
			switch err := cmp.Or(ctx.Err(), copyFile(source, file.Name, target, file.Name)); {
			case err == nil:
				copied["files"]++
			case !errors.Is(err, fs.ErrNotExist): // It may have been removed since it was listed.
				return err
			}
		}
	}
	return nil
}

// eachWorkspace calls do with each, and with the latest versions of its scripts.
func (s *Store) eachWorkspace(ctx context.Context, do func(context.Context, transaction, *Workspace, []File) error) error {
	return s.db.transact(ctx, "", func(ctx context.Context, tx transaction) error {
		ids, err := collect(ctx, tx, column[string], "all_workspaces")
		for _, id := range ids {
			var scripts []File
			if scripts, err = versioned(ctx, tx, id); err == nil {
				err = do(ctx, tx, s.workspace(id), scripts)
			}
			if err != nil {
				break
			}
		}
		return err
	})
}

// writeScripts gives a folder that has come from a shared store the files of its scripts.
func (s *Store) writeScripts(ctx context.Context) error {
	return s.eachWorkspace(ctx, func(ctx context.Context, tx transaction, w *Workspace, scripts []File) error {
		for _, script := range scripts {
			latest, err := latestVersion(ctx, tx, w.id, script.Name)
			if err == nil {
				err = w.Write(script.Name, bytes.NewReader(latest.Content))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// readScripts makes a folder's versions say what its files do, which may have been added, edited or deleted by hand.
func (s *Store) readScripts(ctx context.Context) error {
	return s.eachWorkspace(ctx, func(ctx context.Context, tx transaction, w *Workspace, scripts []File) error {
		files, err := w.Files(ScriptsFolder + "/")
		for _, file := range slices.Concat(files, scripts) {
			if err != nil || !IsScript(file.Name) {
				continue
			}
			var content []byte
			if content, err = w.current(ctx, tx, file.Name); err == nil && content == nil {
				err = change(ctx, tx, "remove_versions", w.id, file.Name)
			}
		}
		return err
	})
}
