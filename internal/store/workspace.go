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
	Tree
	store *Store
	id    string
}

// WorkspaceInfo describes a workspace. Its name may be "", and need not be unique.
type WorkspaceInfo struct {
	ID, Name         string
	Created, Updated int64
}

func (s *Store) workspace(id string) *Workspace {
	w := &Workspace{s.files.under("workspaces/" + id), s, id}
	if s.Shared() {
		w.Tree = withScripts{w.Tree, s, id}
	}
	return w
}

// Workspace returns a project's oldest workspace with this name, and creates it if there is none.
func (s *Store) Workspace(ctx context.Context, project, name string) (*Workspace, error) {
	if strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > maxName {
		return nil, fmt.Errorf("a workspace's name must have 1 to %d characters", maxName)
	}
	id, err := value[string](ctx, s.db, "workspace_by_name", project, name)
	if errors.Is(err, ErrNotFound) {
		err = s.db.transact(ctx, "workspaces", func(ctx context.Context, tx transaction) (err error) {
			if err = change(ctx, tx, "add_workspace", uuid.NewString(), project, name, time.Now().UnixMilli()); err == nil {
				id, err = value[string](ctx, tx, "workspace_by_name", project, name)
			}
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("open the workspace %q: %w", name, err)
	}
	return s.workspace(id), nil
}

// FindWorkspace is like Workspace, but returns ErrNotFound for one that does not exist.
func (s *Store) FindWorkspace(ctx context.Context, project, name string) (*Workspace, error) {
	id, err := value[string](ctx, s.db, "workspace_by_name", project, name)
	if err != nil {
		return nil, fmt.Errorf("open the workspace %q: %w", name, err)
	}
	return s.workspace(id), nil
}

// AddWorkspace creates a workspace, even if another has the same name.
func (s *Store) AddWorkspace(ctx context.Context, project, name string) (WorkspaceInfo, error) {
	now := time.Now().UnixMilli()
	info := WorkspaceInfo{uuid.NewString(), name, now, now}
	return info, change(ctx, s.db, "new_workspace", info.ID, project, name, now)
}

func workspaceFields(w *WorkspaceInfo) []any { return []any{&w.ID, &w.Name, &w.Created, &w.Updated} }

// WorkspaceByID returns one of a project's workspaces, or ErrNotFound.
func (s *Store) WorkspaceByID(ctx context.Context, project, id string) (*Workspace, WorkspaceInfo, error) {
	info, err := only(collect(ctx, s.db, workspaceFields, "workspaces", project, cmp.Or(id, "none"), 1, 0))
	if err != nil {
		return nil, info, err
	}
	return s.workspace(id), info, nil
}

// Workspaces returns a page of a project's workspaces, newest first, and their total number.
func (s *Store) Workspaces(ctx context.Context, project string, most, skip int) (some []WorkspaceInfo, total int, err error) {
	if total, err = value[int](ctx, s.db, "count_workspaces", project); err != nil {
		return nil, 0, err
	}
	some, err = collect(ctx, s.db, workspaceFields, "workspaces", project, "", most, skip)
	return some, total, err
}

// ID returns the workspace's ID, which WorkspaceByID takes.
func (w *Workspace) ID() string { return w.id }

// WithFiles returns the workspace with other files in place of its own. Runs are still recorded in it.
func (w *Workspace) WithFiles(files Tree) *Workspace { return &Workspace{files, w.store, w.id} }

// Rename gives the workspace another name.
func (w *Workspace) Rename(ctx context.Context, name string) error {
	return change(ctx, w.store.db, "rename_workspace", name, time.Now().UnixMilli(), w.id)
}

// Delete removes the workspace with its files, versions and runs.
func (w *Workspace) Delete(ctx context.Context) error {
	runs, err := collect(ctx, w.store.db, fileOwnerFields, "workspace_runs", w.id)
	if err == nil {
		err = change(ctx, w.store.db, "remove_workspace", w.id)
	}
	if err != nil {
		return err
	}
	batches, _ := filepath.Glob(filepath.Join(w.store.batches(), w.id+"-*"))
	for _, path := range batches {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return errors.Join(err, w.removeAll(), w.store.Runs.removeFiles(runs))
}

// Read returns a file's content.
func (w *Workspace) Read(name string) ([]byte, error) { return read(w.Tree, name) }

// Size returns the bytes of all its files.
func (w *Workspace) Size() (size int64, err error) {
	files, err := w.Files("")
	for _, file := range files {
		size += file.Size
	}
	return size, err
}

// ErrFull means that a workspace has no room for a file.
var ErrFull = errors.New("the workspace would pass its limit")

// CheckRoom returns ErrFull if writing a file of this size would take the workspace past the most bytes.
func (w *Workspace) CheckRoom(name string, size, most int64) error {
	files, err := w.Files("")
	for _, file := range files {
		if file.Name != name {
			size += file.Size
		}
	}
	if err == nil && size > most {
		err = fmt.Errorf("%w of %d MiB; delete files, or raise ROTE_WORKSPACE_MB", ErrFull, most>>20)
	}
	return err
}
