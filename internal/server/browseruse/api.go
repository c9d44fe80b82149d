// Package browseruse serves Browser Use's v3 API: sessions that run tasks, workspaces, profiles and browsers. It has the
// routes and their inputs and views. Package queue does the work of sessions and browsers.
package browseruse

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rote/rote/internal/server/httpapi"
)

// Prefix begins the path of every route.
const Prefix = "/api/v3"

const keyHeader = "X-Browser-Use-API-Key"

// router registers routes, checks their callers' keys, and turns their errors into replies.
type router struct {
	server httpapi.Server
	api    huma.API
}

// New returns the handler of all routes under Prefix.
func New(ctx context.Context, server httpapi.Server) (http.Handler, error) {
	store := server.Engine.Store
	key, err := store.SigningKey(ctx)
	if err != nil {
		return nil, err
	}
	signer := signer{[]byte(key)}
	browsers := browserRoutes{server, signer}
	transfers := transferRoutes{server.Engine, signer}

	keyed := http.NewServeMux()
	r := router{server, humago.New(keyed, openAPIConfig())}
	sessionRoutes{server.Queue, signer}.register(r)
	workspaceRoutes{server.Engine}.register(r)
	fileRoutes{server.Engine, signer}.register(r)
	profileRoutes{store.Profiles}.register(r)
	browsers.register(r)
	billingRoutes{store.Sessions, server.Slots}.register(r)

	mux := http.NewServeMux()
	mux.Handle(Prefix+"/", r.withKey(keyed))
	// These need no key: the document is public, and the others have a signature or a token.
	mux.Handle("GET "+Prefix+"/openapi.json", keyed)
	mux.Handle("GET "+Prefix+"/transfers/{grant}/{name}", r.plain(transfers.download))
	mux.Handle("PUT "+Prefix+"/transfers/{grant}/{name}", r.plain(transfers.upload))
	mux.Handle("GET "+Prefix+"/browsers/{id}/cdp", r.plain(browsers.cdp))
	return mux, nil
}

// caller is who has made a request.
type caller struct {
	context.Context // the request's
	project         string
	request         *http.Request // tells by which address the caller reaches the server
}

type callerKey struct{}

// reply is a response with a body.
type reply[T any] struct{ Body T }

func answer[T any](body T, err error) (*reply[T], error) {
	if err != nil {
		return nil, err
	}
	return &reply[T]{body}, nil
}

// route registers a handler for a pattern such as "GET /sessions", with its status on success.
func route[I, O any](r router, pattern string, status int, summary string, handle func(caller, *I) (*O, error)) {
	method, path, _ := strings.Cut(pattern, " ")
	huma.Register(r.api, huma.Operation{
		OperationID: huma.GenerateOperationID(method, path, new(O)), Method: method, Path: Prefix + path, Summary: summary, DefaultStatus: status,
		MaxBodyBytes: httpapi.MaxBody + 1, BodyReadTimeout: -1, // readBody has seen to both.
	}, func(ctx context.Context, in *I) (*O, error) {
		c, _ := ctx.Value(callerKey{}).(caller)
		c.Context = ctx
		out, err := handle(c, in)
		if err != nil {
			return nil, r.problemOf(err)
		}
		return out, nil
	})
}

// plain serves a handler that is not in the OpenAPI document. If that returns an error, it must have written nothing.
func (r router) plain(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if err := handle(w, request); err != nil {
			r.problemOf(err).write(w)
		}
	}
}

// withKey lets a caller who has a project's key through to the routes, here or on the node that holds the session.
func (r router) withKey(routes http.Handler) http.HandlerFunc {
	return r.plain(func(w http.ResponseWriter, request *http.Request) error {
		key := cmp.Or(request.Header.Get(keyHeader), strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
		project, err := r.server.ProjectOf(request.Context(), key)
		if err != nil {
			return err
		}
		if project == "" {
			return refuse(http.StatusUnauthorized, "the header %s must hold a key of this server", keyHeader)
		}
		body, err := normalise(w, request)
		if err != nil {
			return err
		}
		if call, ok := sessionCallOf(request, project, body); ok {
			if answered, err := r.server.ForwardToHolder(w, request, call); answered || err != nil {
				return err
			}
		}
		httpapi.SetBody(request, body)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		ctx := context.WithValue(request.Context(), callerKey{}, caller{project: project, request: request})
		routes.ServeHTTP(w, request.WithContext(ctx))
		return nil
	})
}
