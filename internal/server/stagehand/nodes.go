package stagehand

import (
	"context"
	"errors"
	"net/http"

	"github.com/rote/rote/internal/server/httpapi"
	"github.com/rote/rote/internal/store"
)

// announce tells other nodes that this one holds a session.
func (a *API) announce(ctx context.Context, s *session) error {
	if !a.Engine.Store.Shared() {
		return nil
	}
	return a.Engine.Store.Sessions.Add(ctx, store.Session{ID: s.id, Holder: a.Holder(s.project, store.PageSession)})
}

func (a *API) withdraw(s *session) {
	if !a.Engine.Store.Shared() {
		return
	}
	if err := a.Engine.Store.Sessions.Remove(context.Background(), s.id); err != nil {
		a.Telemetry.Log.Warn("remove the session", "session", s.id, "error", err)
	}
}

// forward passes a call on if another node holds its session, and reports whether that is so. With no project, the
// session may be of any.
func (a *API) forward(w http.ResponseWriter, r *http.Request, id, project string) (bool, error) {
	a.mu.Lock()
	here := a.sessions[id] != nil
	a.mu.Unlock()
	if here || !a.Engine.Store.Shared() || httpapi.Forwarded(r) {
		return false, nil
	}
	holder, err := a.Engine.Store.Sessions.Holder(r.Context(), id, true)
	switch {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return false, err
	case holder.Kind != store.PageSession || project != "" && holder.Project != project || holder.Node == a.Engine.Store.Node():
		return false, nil
	case holder.Node == "":
		return true, refuse(http.StatusGone, "the node that held the session has ended; start another session")
	}
	if err = a.Forward(w, r, id, holder); errors.Is(err, httpapi.ErrUnsent) {
		err = refusal{http.StatusServiceUnavailable, err}
	} else if err != nil {
		err = refuse(http.StatusServiceUnavailable, "the node that holds the session has not answered, and the page may have received the call")
	}
	return true, err
}
