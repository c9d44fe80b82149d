package browseruse

import (
	"fmt"
	"net/http"
	"time"

	"github.com/rote/rote/internal/store"
)

func (a *API) workspaceRoutes() {
	route(a, "POST /workspaces", http.StatusCreated, "Create a workspace", a.createWorkspace)
	route(a, "GET /workspaces", http.StatusOK, "List workspaces, newest first", a.listWorkspaces)
	route(a, "GET /workspaces/{id}", http.StatusOK, "Get a workspace", a.getWorkspace)
	route(a, "PATCH /workspaces/{id}", http.StatusOK, "Rename a workspace", a.renameWorkspace)
	route(a, "DELETE /workspaces/{id}", http.StatusNoContent, "Delete a workspace with its files, scripts and run records", a.deleteWorkspace)
	route(a, "GET /workspaces/{id}/size", http.StatusOK, "Get the size of a workspace's files", a.workspaceSize)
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

func (a *API) workspace(c caller, id string) (*store.Workspace, store.WorkspaceInfo, error) {
	w, info, err := a.store.WorkspaceByID(c, c.project, id)
	if err != nil {
		err = fmt.Errorf("the workspace: %w", err)
	}
	return w, info, err
}

func (a *API) createWorkspace(c caller, in *struct {
	Body WorkspaceRequest `required:"false"`
}) (*reply[Workspace], error) {
	info, err := a.store.AddWorkspace(c, c.project, valueOf(in.Body.Name))
	return answer(workspaceOf(info), err)
}

func (a *API) listWorkspaces(c caller, in *Paging) (*reply[Page[Workspace]], error) {
	infos, total, err := a.store.Workspaces(c, c.project, in.size(), in.skip())
	page := Page[Workspace]{[]Workspace{}, total, in.Number, in.size()}
	for _, info := range infos {
		page.Items = append(page.Items, workspaceOf(info))
	}
	return answer(page, err)
}

func (a *API) getWorkspace(c caller, in *ByID) (*reply[Workspace], error) {
	_, info, err := a.workspace(c, in.ID)
	return answer(workspaceOf(info), err)
}

func (a *API) renameWorkspace(c caller, in *struct {
	ByID
	Body WorkspaceRequest `required:"false"`
}) (*reply[Workspace], error) {
	w, _, err := a.workspace(c, in.ID)
	if err == nil && in.Body.Name != nil {
		err = w.Rename(c, *in.Body.Name)
	}
	if err != nil {
		return nil, err
	}
	return a.getWorkspace(c, &in.ByID)
}

func (a *API) deleteWorkspace(c caller, in *ByID) (*struct{}, error) {
	w, _, err := a.workspace(c, in.ID)
	if err != nil {
		return nil, err
	}
	return nil, w.Delete(c)
}

// Size is how much a workspace holds, and may.
type Size struct {
	UsedBytes int64 `json:"usedBytes"`
	MaxBytes  int64 `json:"maxBytes"`
}

func (a *API) workspaceSize(c caller, in *ByID) (*reply[Size], error) {
	w, _, err := a.workspace(c, in.ID)
	if err != nil {
		return nil, err
	}
	used, err := w.Size()
	return answer(Size{used, a.Engine.MaxFiles}, err)
}
