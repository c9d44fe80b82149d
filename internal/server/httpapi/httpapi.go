// Package httpapi has what the server's APIs share: limits, the statuses of errors, forwarding to other nodes, and the relay
// between a WebSocket and a browser.
package httpapi

import (
	"context"
	"crypto/cipher"
	"crypto/subtle"
	"net/http"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/server/telemetry"
)

// Limits on a request's body.
const (
	MaxBody  = 10 << 20
	BodyTime = time.Minute
)

// Server is what each API and the dashboard are given.
type Server struct {
	Engine      *engine.Engine
	Queue       *queue.Queue
	Slots       queue.Slots
	Telemetry   *telemetry.Telemetry
	Address     string        // at which other nodes reach this one
	Sealer      cipher.AEAD   // encrypts with the cluster key
	IdleTimeout time.Duration // after which a session with no call ends
	// ProjectOf returns the project of a key, or "" for a key that is unknown.
	ProjectOf func(ctx context.Context, key string) (string, error)
}

// Origin returns the server's address as the caller of a request knows it. The scheme is "http" or "ws", and gets its "s" for TLS.
func Origin(r *http.Request, scheme string) string {
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme += "s"
	}
	return (&url.URL{Scheme: scheme, Host: r.Host}).String()
}

// HasToken reports whether a request for a WebSocket has a session's token. Clients send no header there.
func HasToken(r *http.Request, token string) bool {
	return subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(token)) == 1
}

// maxCommand bounds a message of a CDP client. It may carry a file to upload.
const maxCommand = 100 << 20

// Relay joins a WebSocket to a browser until either or the context ends. It calls active for each command.
func Relay(ctx context.Context, w http.ResponseWriter, r *http.Request, client *browser.Client, active func()) {
	defer client.Close()
	// The token is no cookie, so another site's page gains nothing by its origin going unchecked.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer socket.CloseNow() //nolint:errcheck // It may be closed already.
	socket.SetReadLimit(maxCommand)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for {
			_, command, err := socket.Read(ctx)
			active()
			if err != nil || client.Send(command) != nil {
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
