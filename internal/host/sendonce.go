package host

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
)

var errNotResent = errors.New("the site broke off the request before it had answered")

// sendOnce is a transport for writes. Go's own sends some requests again: over HTTP/1 if a connection that it has used
// before breaks, and over HTTP/2 if the site resets the stream. Neither proves that the site has not acted.
type sendOnce struct{ http.RoundTripper }

// RoundTrip sends a request, and fails it where the transport would send it a second time.
func (t sendOnce) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	// The reply is read later, so the context lasts as long as the request's own.
	context.AfterFunc(request.Context(), func() { cancel(nil) })

	var sent atomic.Bool
	trace := &httptrace.ClientTrace{
		WroteHeaders: func() { sent.Store(true) },
		GotConn: func(next httptrace.GotConnInfo) {
			if sent.Load() {
				cancel(errNotResent)
				_ = next.Conn.Close() // The transport may write before it looks at the context.
			}
		},
	}
	response, err := t.RoundTripper.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err != nil && errors.Is(context.Cause(ctx), errNotResent) {
		return nil, errNotResent
	}
	return response, err
}
