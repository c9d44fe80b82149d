package engine

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"

	"github.com/rote/rote/internal/store"
)

// Workspace opens a project's workspace, and creates it if need be. The name "" means the default one.
func (e *Engine) Workspace(ctx context.Context, project, name string) (*store.Workspace, error) {
	return e.Store.Workspace(ctx, project, cmp.Or(name, defaultWorkspace))
}

// FindWorkspace is like Workspace, but returns store.ErrNotFound for one that does not exist.
func (e *Engine) FindWorkspace(ctx context.Context, project, name string) (*store.Workspace, error) {
	return e.Store.FindWorkspace(ctx, project, cmp.Or(name, defaultWorkspace))
}

// workspaceOf returns a request's workspace, once the request's files have been copied into one of its folders.
func (e *Engine) workspaceOf(ctx context.Context, request Request, folder string) (workspace *store.Workspace, err error) {
	workspace = request.OpenWorkspace
	if workspace == nil {
		if workspace, err = e.Workspace(ctx, request.Project, request.Workspace); err != nil {
			return nil, err
		}
	}
	if request.PrivateFiles != nil {
		workspace = workspace.WithFiles(request.PrivateFiles)
	}
	for _, file := range request.Files {
		if err := copyInto(workspace, folder, file); err != nil {
			return nil, err
		}
	}
	return workspace, nil
}

func copyInto(workspace *store.Workspace, folder, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return workspace.Write(path.Join(folder, filepath.Base(name)), file)
}
