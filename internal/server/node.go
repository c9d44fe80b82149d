package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/server/httpapi"
)

// nodeAddress returns where other nodes reach a server that listens on an address.
func nodeAddress(e *engine.Engine, listening *net.TCPAddr) (string, error) {
	if given := e.Setting("ROTE_NODE_URL"); given != "" {
		parsed, err := url.Parse(given)
		if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || len(parsed.Path) > 1 {
			return "", fmt.Errorf("ROTE_NODE_URL is %q; it must be such as http://10.0.0.7:7683", given)
		}
		return given, nil
	}
	address := *listening
	if address.IP.IsUnspecified() {
		address.IP = e.Store.LocalIP()
	}
	return "http://" + address.String(), nil
}

func sendStatus(w http.ResponseWriter, code int, status string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(schema.Encode(map[string]string{"status": status})) // A caller who has gone needs no answer.
}

// readiness says whether a load balancer should send calls to a server that stops when a context ends.
func readiness(serving context.Context, server httpapi.Server) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if serving.Err() != nil {
			sendStatus(w, http.StatusServiceUnavailable, "the server is stopping")
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
		defer cancel()
		if err := server.Engine.Store.Check(ctx); err != nil {
			server.Telemetry.Log.Warn("not ready", "error", err)
			_, why := httpapi.StoreFault(err)
			sendStatus(w, http.StatusServiceUnavailable, why)
			return
		}
		sendStatus(w, http.StatusOK, "ok")
	}
}
