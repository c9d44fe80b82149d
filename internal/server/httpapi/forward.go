package httpapi

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"

	"github.com/rote/rote/internal/store"
)

// nodeHeader names the node for which a request has been passed on. A new node may have a dead one's address.
const nodeHeader = "Rote-Node"

// ErrUnsent means that a request has not reached the node that it was for.
var ErrUnsent = errors.New("the node that holds the session cannot be reached")

// toNodes keeps no connection alive. One could break just as it is used again, and then no one would know whether the call
// had arrived.
var toNodes = &http.Transport{DialContext: (&net.Dialer{Timeout: 3 * time.Second}).DialContext, DisableKeepAlives: true, DisableCompression: true}

// Holder returns this node as the holder of a session.
func (s Server) Holder(project, kind string) store.Holder {
	return store.Holder{Project: project, Kind: kind, Node: s.Engine.Store.Node(), Address: s.Address}
}

// Forwarded reports whether another node has passed a request on. It then goes no further.
func Forwarded(r *http.Request) bool { return r.Header.Get(nodeHeader) != "" }

// RejectMisdirected turns away requests that were forwarded for another node, which once had this one's address.
func (s Server) RejectMisdirected(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if Forwarded(r) && r.Header.Get(nodeHeader) != s.Engine.Store.Node() {
			w.WriteHeader(http.StatusMisdirectedRequest)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

// Forward has the holder of a session answer a request, a stream or a WebSocket too. That node checks the key again. If
// Forward returns an error, it has written nothing.
func (s Server) Forward(w http.ResponseWriter, r *http.Request, id string, holder store.Holder) (failure error) {
	target, err := url.Parse(holder.Address)
	if err != nil || target.Host == "" {
		return ErrUnsent
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go s.whileHeld(ctx, id, holder, cancel)
	proxy := httputil.ReverseProxy{
		Transport: toNodes, FlushInterval: -1, ErrorLog: slog.NewLogLogger(s.Telemetry.Log.Handler(), slog.LevelWarn),
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(target)
			p.Out.Host = r.Host
			p.Out.Header["X-Forwarded-Proto"] = r.Header["X-Forwarded-Proto"]
			p.Out.Header.Set(nodeHeader, holder.Node)
		},
		ModifyResponse: func(reply *http.Response) error {
			if reply.StatusCode == http.StatusMisdirectedRequest {
				return fmt.Errorf("%w: another has its address", ErrUnsent)
			}
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) { failure = err },
	}
	proxy.ServeHTTP(w, r.WithContext(ctx))
	if failure != nil && r.Context().Err() == nil {
		s.Telemetry.Log.Warn("pass a call on to the session's node", "session", id, "address", holder.Address, "error", failure)
	}
	if dial, ok := errors.AsType[*net.OpError](failure); ok && dial.Op == "dial" || errors.Is(failure, ErrUnsent) {
		return ErrUnsent
	}
	return failure
}

// whileHeld calls lost if a session is taken from its holder, which may hang and so never answer.
func (s Server) whileHeld(ctx context.Context, id string, holder store.Holder, lost func()) {
	for {
		select {
		case <-time.After(3 * time.Second):
		case <-ctx.Done():
			return
		}
		if now, err := s.Engine.Store.Sessions.Holder(ctx, id, true); err == nil && now.Node != holder.Node {
			lost()
		}
	}
}
