// Package server is `rote serve`: it listens, checks keys, and guards what its callers can reach.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/guard"
	"github.com/rote/rote/internal/server/browseruse"
	"github.com/rote/rote/internal/server/dashboard"
	"github.com/rote/rote/internal/server/httpapi"
	"github.com/rote/rote/internal/server/stagehand"
	"github.com/rote/rote/internal/server/telemetry"
)

// Serve answers on a listener until the context ends. The guard's Allow and the engine's Observer are set here.
func Serve(ctx context.Context, e *engine.Engine, listener net.Listener, g guard.Guard, w *telemetry.Watch) (err error) {
	defer listener.Close()
	e.Observer = w
	settings := engine.Settings{Getenv: e.Setting}
	shared := httpapi.Server{
		Engine: e, Watch: w, Slots: make(chan struct{}, max(settings.Count("ROTE_MAX_SESSIONS", 20), 0)), Queue: settings.Count("ROTE_MAX_QUEUE", 200),
		Idle: settings.Duration("ROTE_SESSION_IDLE", 5*time.Minute),
	}
	shutdownTime := settings.Duration("ROTE_SHUTDOWN_TIME", 30*time.Second)
	address, _ := listener.Addr().(*net.TCPAddr)
	g.Allow, err = guard.ParseAllow(cmp.Or(e.Setting("ROTE_ALLOW_PRIVATE"), fmt.Sprint(address != nil && address.IP.IsLoopback())))
	if err := errors.Join(settings.Err, err); err != nil {
		return err
	}
	if shared.Address, err = nodeAddress(e, address); err != nil {
		return err
	}
	if err := e.Guard(g); err != nil {
		return err
	}
	if shared.Sealer, err = e.Store.Cipher(ctx, e.Setting("ROTE_CLUSTER_KEY")); err != nil {
		return err
	}
	keys, err := openKeys(ctx, e, w.Aside)
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { sendStatus(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", readiness(ctx, shared))
	mux.Handle("GET /metrics", w)
	w.Gauge("rote_slots", "Sessions and browsers that this node has room for.", func() float64 { return float64(cap(shared.Slots)) })
	w.Gauge("rote_slots_used", "Sessions and browsers that this node has.", func() float64 { return float64(len(shared.Slots)) })
	shared.ProjectOf = keys.project
	sessions := stagehand.New(shared)
	defer sessions.Close()
	mux.Handle("/v1/", sessions)
	tasks, err := browseruse.New(ctx, shared)
	if err != nil {
		return err
	}
	defer tasks.Close()
	mux.Handle(browseruse.Prefix+"/", tasks)
	mux.Handle("/", dashboard.New(shared, tasks))

	server := &http.Server{
		Handler: shared.OnlyOwn(mux), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(w.Log.Handler(), slog.LevelError),
	}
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
	tasks.Drain(grace) // Their callers are still asking how they went.
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
