// Package httpapi has what the server's APIs share: keys, limits, the way to other nodes, and the lending of a browser to a WebSocket.
package httpapi

import (
	"context"
	"crypto/cipher"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/server/telemetry"
	"github.com/rote/rote/internal/store"
)

// Limits on a request's body.
const (
	MaxBody  = 10 << 20
	BodyTime = time.Minute
)

// Server is what an API is given.
type Server struct {
	Engine  *engine.Engine
	Watch   *telemetry.Watch
	Address string      // at which other nodes reach this one
	Sealer  cipher.AEAD // with the cluster key
	// ProjectOf returns the project of a key, or "" for one that is unknown.
	ProjectOf func(ctx context.Context, key string) (string, error)
	// Slots has an item for each session that may use a browser, of all APIs and projects together.
	Slots chan struct{}
	Queue int           // of tasks that may wait for a slot
	Idle  time.Duration // after which a session ends by itself
}

// TakeSlot takes one if one is free.
func (s Server) TakeSlot() bool {
	select {
	case s.Slots <- struct{}{}:
		return true
	default:
		return false
	}
}

// Fault returns the status and the words for an error of the store's, or 0. What else it says is only for the log.
func Fault(err error) (int, string) {
	switch {
	case errors.Is(err, store.ErrDiskIsFull):
		return http.StatusInsufficientStorage, "the server's disk is full"
	case errors.Is(err, store.ErrLost):
		return http.StatusServiceUnavailable, "the server cannot reach its database"
	case errors.Is(err, store.ErrBucket):
		return http.StatusServiceUnavailable, "the server's bucket has failed; its log says why"
	}
	return 0, ""
}

// Origin returns the server's address for a caller who reached it by this request: by http, or by ws.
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
