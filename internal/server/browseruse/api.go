// Package browseruse serves Browser Use's v3 API: sessions that run tasks, workspaces, profiles and browsers.
package browseruse

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/server/httpapi"
	"github.com/rote/rote/internal/store"
)

// Prefix begins the path of every route.
const Prefix = "/api/v3"

const keyHeader = "X-Browser-Use-API-Key"

// API is the handler of all routes under Prefix.
type API struct {
	*http.ServeMux
	httpapi.Server
	store        *store.Store
	routes       huma.API
	signingKey   []byte
	queue        *queue.Queue // nil unless the store is shared
	waiting      atomic.Int64 // tasks that this node has, and has no slot for
	stopSweeping func()

	mu               sync.Mutex
	sessions         map[string]*session // that have not ended, or whose end is not yet saved
	loans            map[string]*loan
	open             int // sessions that have not ended
	draining, closed bool
	refused          []string       // sessions that may be on record, although their callers got an error
	lastEnd          time.Time      // of a task
	working          sync.WaitGroup // for each of sessions and loans
}

// New returns the API. The caller must Close it.
func New(ctx context.Context, server httpapi.Server) (*API, error) {
	key, err := server.Engine.Store.SigningKey(ctx)
	if err != nil {
		return nil, err
	}
	a := &API{
		ServeMux: http.NewServeMux(), Server: server, store: server.Engine.Store, signingKey: []byte(key),
		sessions: map[string]*session{}, loans: map[string]*loan{},
	}
	config := huma.DefaultConfig("Rote", "3")
	config.Info.Description = "Browser Use's v3 API, as Rote serves it. Request fields may also be written in snake_case."
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = Prefix+"/openapi", "", "", nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "apiKey", In: "header", Name: keyHeader}}
	config.Security = []map[string][]string{{"key": {}}}
	keyed := http.NewServeMux()
	a.routes = humago.New(keyed, config)
	a.sessionRoutes()
	a.workspaceRoutes()
	a.fileRoutes()
	a.profileRoutes()
	a.browserRoutes()
	route(a, "GET /billing/account", http.StatusOK, "Describe the account, which is never billed", a.account)

	a.Handle(Prefix+"/", a.withKey(keyed))
	// These need no key: the document is public, and the others have a signature or a token.
	a.Handle("GET "+Prefix+"/openapi.json", keyed)
	a.HandleFunc("GET "+Prefix+"/transfers/{grant}/{name}", a.answering(a.download))
	a.HandleFunc("PUT "+Prefix+"/transfers/{grant}/{name}", a.answering(a.upload))
	a.HandleFunc("GET "+Prefix+"/browsers/{id}/cdp", a.answering(a.cdp))
	return a, a.start(ctx)
}

// caller is who has made a request, and by which address.
type caller struct {
	context.Context // It is the request's own.
	project         string
	request         *http.Request
}

type callerKey struct{}

// reply is an answer with a body.
type reply[T any] struct{ Body T }

func answer[T any](body T, err error) (*reply[T], error) {
	if err != nil {
		return nil, err
	}
	return &reply[T]{body}, nil
}

// route registers a handler for a pattern such as "GET /sessions", with its status on success.
func route[I, O any](a *API, pattern string, status int, summary string, handle func(caller, *I) (*O, error)) {
	method, path := cutPattern(pattern)
	huma.Register(a.routes, huma.Operation{
		OperationID: huma.GenerateOperationID(method, path, new(O)), Method: method, Path: Prefix + path, Summary: summary, DefaultStatus: status,
		MaxBodyBytes: httpapi.MaxBody + 1, BodyReadTimeout: -1,
	}, func(ctx context.Context, in *I) (*O, error) {
		c, _ := ctx.Value(callerKey{}).(caller)
		c.Context = ctx
		out, err := handle(c, in)
		if err != nil {
			return nil, a.problemOf(err)
		}
		return out, nil
	})
}

// Drain lets the tasks that have been accepted end, until the context does, and accepts no more.
func (a *API) Drain(ctx context.Context) {
	a.mu.Lock()
	a.draining = true
	a.mu.Unlock()
	if a.queue != nil {
		a.queue.Stop()
	}
	for _, s := range a.live() {
		s.awaitSeen(ctx)
	}
	// The caller of a task that has just ended may be between two questions, or still reading its messages.
	a.mu.Lock()
	left := pollTime - time.Since(a.lastEnd)
	a.mu.Unlock()
	select {
	case <-time.After(left):
	case <-ctx.Done():
	}
}

// Close ends all sessions and browsers. A task that can be run again is left to another node, or to the next start.
func (a *API) Close() {
	if a.stopSweeping(); a.queue != nil {
		a.queue.Stop()
	}
	a.mu.Lock()
	a.draining, a.closed = true, true
	for _, l := range a.loans {
		go a.endLoan(l)
	}
	a.mu.Unlock()
	for _, s := range a.live() {
		go s.close()
	}
	a.working.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if err := errors.Join(a.removeRefused(ctx), a.releaseAll(ctx, a.store.Node())); err != nil {
		a.Watch.Log.Warn("give back this node's tasks, which another node or the next start will then take", "error", err)
	}
}
