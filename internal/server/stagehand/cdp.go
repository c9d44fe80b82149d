package stagehand

import (
	"context"
	"crypto/subtle"
	"net/http"
	"net/url"

	"github.com/coder/websocket"

	"github.com/rote/rote/internal/browser"
)

// maxCommand bounds a message of a CDP client. It may carry a file to upload.
const maxCommand = 100 << 20

// cdpURL returns where a session's browser is, for a caller who reached the server by this request.
func (s *session) cdpURL(r *http.Request) string {
	address := url.URL{Scheme: "ws", Host: r.Host, Path: "/v1/sessions/" + s.id + "/cdp", RawQuery: "token=" + s.token}
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		address.Scheme = "wss"
	}
	return address.String()
}

// cdp lends a session's browser to a WebSocket. Clients send no header here, so the session's token stands for the key.
func (a *API) cdp(w http.ResponseWriter, r *http.Request) error {
	a.mu.Lock()
	s := a.sessions[r.PathValue("id")]
	a.mu.Unlock()
	if s == nil || subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(s.token)) != 1 {
		return refuse(http.StatusUnauthorized, "no session has this id and token")
	}
	var client *browser.Client
	if err := s.use(r.Context(), a, true, func(ctx context.Context) (err error) {
		client, err = s.page.Own.Lend(ctx)
		return err
	}); err != nil {
		return err
	}
	defer client.Close()
	// The token is no cookie, so another site's page gains nothing by its origin going unchecked.
	if socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
		socket.SetReadLimit(maxCommand)
		relay(s.ctx, socket, client, func() { s.work(0, a.limits.Idle) })
	}
	return nil
}

func relay(ctx context.Context, socket *websocket.Conn, client *browser.Client, active func()) {
	defer socket.CloseNow() //nolint:errcheck // It may be closed already.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for {
			_, command, err := socket.Read(ctx)
			if active(); err != nil || client.Send(command) != nil {
				return
			}
		}
	}()
	for {
		message, err := client.Receive(ctx)
		if err != nil || socket.Write(ctx, websocket.MessageText, message) != nil {
			return
		}
	}
}
