package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

const maxName = 100

// Workspace is a named set of files, with the versions and the runs of its scripts.
type Workspace struct {
	Folder
	store *Store
	id    string
}

// WorkspaceInfo describes a workspace. Its name may be "", or another's too.
type WorkspaceInfo struct {
	ID, Name         string
	Created, Updated int64
}

func (s *Store) workspace(id string) (*Workspace, error) {
	w := &Workspace{Folder(filepath.Join(s.folder, "workspaces", id)), s, id}
	return w, os.MkdirAll(string(w.Folder), 0o700)
}

// Workspace returns a project's oldest workspace with this name, and creates it if there is none.
func (s *Store) Workspace(ctx context.Context, project, name string) (w *Workspace, err error) {
	if strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > maxName {
		return nil, fmt.Errorf("a workspace's name must have 1 to %d characters", maxName)
	}
	var id string
	find := func() (err error) {
		id, err = only(collect(ctx, s.db, idField, "workspace_by_name", project, name))
		return err
	}
	if err = find(); errors.Is(err, ErrNotFound) {
		if _, err = s.db.ExecContext(ctx, queries["add_workspace"], uuid.NewString(), project, name, time.Now().UnixMilli()); err == nil {
			err = find()
		}
	}
	if err == nil {
		w, err = s.workspace(id)
	}
	if err != nil {
		return nil, fmt.Errorf("open the workspace %q: %w", name, err)
	}
	return w, nil
}

// AddWorkspace creates one, whatever others there are.
func (s *Store) AddWorkspace(ctx context.Context, project, name string) (WorkspaceInfo, error) {
	now := time.Now().UnixMilli()
	info := WorkspaceInfo{uuid.NewString(), name, now, now}
	_, err := s.db.ExecContext(ctx, queries["new_workspace"], info.ID, project, name, now)
	return info, err
}

func workspaceFields(w *WorkspaceInfo) []any { return []any{&w.ID, &w.Name, &w.Created, &w.Updated} }

// WorkspaceByID returns one of a project's, or ErrNotFound.
func (s *Store) WorkspaceByID(ctx context.Context, project, id string) (*Workspace, WorkspaceInfo, error) {
	info, err := only(collect(ctx, s.db, workspaceFields, "workspaces", project, cmp.Or(id, "none"), 1, 0))
	if err != nil {
		return nil, info, err
	}
	w, err := s.workspace(id)
	return w, info, err
}

// Workspaces returns some of a project's, newest first, and how many there are.
func (s *Store) Workspaces(ctx context.Context, project string, most, skip int) (some []WorkspaceInfo, total int, err error) {
	if err := s.db.QueryRowContext(ctx, queries["count_workspaces"], project).Scan(&total); err != nil {
		return nil, 0, err
	}
	some, err = collect(ctx, s.db, workspaceFields, "workspaces", project, "", most, skip)
	return some, total, err
}

// Rename gives the workspace another name.
func (w *Workspace) Rename(ctx context.Context, name string) error {
	_, err := w.store.db.ExecContext(ctx, queries["rename_workspace"], name, time.Now().UnixMilli(), w.id)
	return err
}

// Delete removes the workspace with its files, versions and runs.
func (w *Workspace) Delete(ctx context.Context) error {
	runs, err := collect(ctx, w.store.db, idField, "workspace_runs", w.id)
	if err == nil {
		_, err = w.store.db.ExecContext(ctx, queries["remove_workspace"], w.id)
	}
	if err != nil {
		return err
	}
	locks, _ := filepath.Glob(filepath.Join(w.store.folder, "locks", w.id+"-*"))
	batches, _ := filepath.Glob(filepath.Join(w.store.folder, "batches", w.id+"-*"))
	for _, path := range append(append(locks, batches...), string(w.Folder), string(w.Folder)+".lock") {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return errors.Join(err, w.store.removeRunFiles(runs))
}
