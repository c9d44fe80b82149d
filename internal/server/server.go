// Package server is `rote serve`: it listens, checks keys, and guards what its callers can reach.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/guard"
	"github.com/rote/rote/internal/server/stagehand"
)

// shutdownTime is how long calls that are under way may take to finish when the server stops.
const shutdownTime = 10 * time.Second

// Serve answers on a listener until the context ends. The guard's Allow is set here.
func Serve(ctx context.Context, e *engine.Engine, listener net.Listener, g guard.Guard) (err error) {
	defer listener.Close()
	settings := engine.Settings{Getenv: e.Setting}
	limits := stagehand.Limits{Sessions: settings.Count("ROTE_MAX_SESSIONS", 20), Idle: settings.Duration("ROTE_SESSION_IDLE", 5*time.Minute)}
	address, _ := listener.Addr().(*net.TCPAddr)
	g.Allow, err = guard.ParseAllow(cmp.Or(e.Setting("ROTE_ALLOW_PRIVATE"), fmt.Sprint(address != nil && address.IP.IsLoopback())))
	if err := errors.Join(settings.Err, err); err != nil {
		return err
	}
	if err := e.Guard(g); err != nil {
		return err
	}
	keys, err := openKeys(ctx, e)
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	for _, path := range []string{"/healthz", "/readyz"} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"status":"ok"}`)
		})
	}
	sessions := stagehand.New(e, keys.project, limits)
	defer sessions.Close()
	mux.Handle("/v1/", sessions)

	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	e.Report("listening on http://" + listener.Addr().String())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
