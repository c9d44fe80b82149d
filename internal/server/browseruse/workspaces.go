package browseruse

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/store"
)

type workspaceRoutes struct {
	engine *engine.Engine
}

func (ws workspaceRoutes) register(r router) {
	route(r, "POST /workspaces", http.StatusCreated, "Create a workspace", ws.create)
	route(r, "GET /workspaces", http.StatusOK, "List workspaces, newest first", ws.list)
	route(r, "GET /workspaces/{id}", http.StatusOK, "Get a workspace", ws.get)
	route(r, "PATCH /workspaces/{id}", http.StatusOK, "Rename a workspace", ws.rename)
	route(r, "DELETE /workspaces/{id}", http.StatusNoContent, "Delete a workspace with its files, scripts and run records", ws.delete)
	route(r, "GET /workspaces/{id}/size", http.StatusOK, "Get the size of a workspace's files", ws.size)
}

// Workspace is a set of files, which holds scripts too.
type Workspace struct {
	ID        string    `json:"id" format:"uuid"`
	Name      *string   `json:"name"`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

func workspaceOf(info store.WorkspaceInfo) Workspace {
	return Workspace{info.ID, optional(info.Name), timeOf(info.Created), timeOf(info.Updated)}
}

// WorkspaceRequest names a workspace.
type WorkspaceRequest struct {
	_    struct{} `additionalProperties:"true"`
	Name *string  `json:"name,omitempty" nullable:"true" maxLength:"100"`
}

func findWorkspace(ctx context.Context, e *engine.Engine, project, id string) (*store.Workspace, store.WorkspaceInfo, error) {
	w, info, err := e.Store.WorkspaceByID(ctx, project, id)
	if err != nil {
		err = fmt.Errorf("the workspace: %w", err)
	}
	return w, info, err
}

func (ws workspaceRoutes) create(c caller, in *struct {
	Body WorkspaceRequest `required:"false"`
}) (*reply[Workspace], error) {
	info, err := ws.engine.Store.AddWorkspace(c, c.project, valueOf(in.Body.Name))
	return answer(workspaceOf(info), err)
}

func (ws workspaceRoutes) list(c caller, in *Paging) (*reply[Page[Workspace]], error) {
	infos, total, err := ws.engine.Store.Workspaces(c, c.project, in.size(), in.skip())
	page := Page[Workspace]{[]Workspace{}, total, in.Number, in.size()}
	for _, info := range infos {
		page.Items = append(page.Items, workspaceOf(info))
	}
	return answer(page, err)
}

func (ws workspaceRoutes) get(c caller, in *ByID) (*reply[Workspace], error) {
	_, info, err := findWorkspace(c, ws.engine, c.project, in.ID)
	return answer(workspaceOf(info), err)
}

func (ws workspaceRoutes) rename(c caller, in *struct {
	ByID
	Body WorkspaceRequest `required:"false"`
}) (*reply[Workspace], error) {
	w, _, err := findWorkspace(c, ws.engine, c.project, in.ID)
	if err == nil && in.Body.Name != nil {
		err = w.Rename(c, *in.Body.Name)
	}
	if err != nil {
		return nil, err
	}
	return ws.get(c, &in.ByID)
}

func (ws workspaceRoutes) delete(c caller, in *ByID) (*struct{}, error) {
	w, _, err := findWorkspace(c, ws.engine, c.project, in.ID)
	if err != nil {
		return nil, err
	}
	return nil, w.Delete(c)
}

// Size is how much a workspace holds, and its limit.
type Size struct {
	UsedBytes int64 `json:"usedBytes"`
	MaxBytes  int64 `json:"maxBytes"`
}

func (ws workspaceRoutes) size(c caller, in *ByID) (*reply[Size], error) {
	w, _, err := findWorkspace(c, ws.engine, c.project, in.ID)
	if err != nil {
		return nil, err
	}
	used, err := w.Size()
	return answer(Size{used, ws.engine.MaxFiles}, err)
}
