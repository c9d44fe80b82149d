package stagehand

import (
	"context"
	"net/http"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/server/httpapi"
)

// cdpURL returns where a session's browser is, for a caller who reached the server by this request.
func (s *session) cdpURL(r *http.Request) string {
	return httpapi.Origin(r, "ws") + "/v1/sessions/" + s.id + "/cdp?token=" + s.token
}

// cdp lends a session's browser to a WebSocket. The session's token stands for the key.
func (a *API) cdp(w http.ResponseWriter, r *http.Request) error {
	if elsewhere, err := a.forward(w, r, r.PathValue("id"), ""); elsewhere || err != nil {
		return err
	}
	a.mu.Lock()
	s := a.sessions[r.PathValue("id")]
	a.mu.Unlock()
	if s == nil || !httpapi.HasToken(r, s.token) {
		return refuse(http.StatusUnauthorized, "no session has this id and token")
	}
	var client *browser.Client
	err := s.use(r.Context(), a, true, func(ctx context.Context) (err error) {
		client, err = s.page.Dedicated.Lend(ctx)
		return err
	})
	if err == nil {
		httpapi.Relay(s.ctx, w, r, client, func() { s.work(0, a.IdleTimeout) })
	}
	return err
}
