package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
)

// Request is a request that could change a site: anything but GET, HEAD and OPTIONS, or a WebSocket message.
type Request struct {
	Method  string // "WS" for a message
	URL     string
	Body    string
	Partial bool // Body lacks a part, such as a file or a message's data
}

// Gate is called while a Request is held, from any goroutine. An error keeps the request from being sent.
type Gate func(Request) error

// SetGate has the session call a gate before each request that could change a site. Nil lets them all through.
func (s *Session) SetGate(gate Gate) {
	s.locked(func() { s.gate = gate })
}

// Reads reports whether an HTTP method only reads.
func Reads(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

var (
	analyticsHost = regexp.MustCompile(`(^|\.)(google-analytics\.com|analytics\.google\.com|googletagmanager\.com|doubleclick\.net|` +
		`sentry\.io|segment\.(io|com)|mixpanel\.com|amplitude\.com|hotjar\.(com|io)|clarity\.ms|nr-data\.net|plausible\.io|` +
		`posthog\.com|datadoghq\.(com|eu)|cloudflareinsights\.com|fullstory\.com)$`)
	// Only at the path's end: /analytics/reports/7 may well be a site's own data.
	analyticsPath = regexp.MustCompile(`/((analytics|telemetry|beacon|rum)(/(events?|collect|track|batch))?|g/collect|matomo\.php|csp-report)/?$`)
)

func isAnalytics(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (analyticsHost.MatchString(u.Hostname()) || analyticsPath.MatchString(u.Path))
}

// maxSent bounds what is kept of a page that goes on sending for as long as it is open.
const maxSent = 1000

// pass asks the gate about a request, and notes it for the step in which it was made.
func (s *Session) pass(during *step, request Request) bool {
	var gate Gate
	var err error
	if s.locked(func() { gate = s.gate }); gate != nil {
		err = gate(request)
	}
	s.locked(func() {
		during.held--
		if err != nil && during.refusal == nil {
			during.refusal = err
		}
		if err == nil && len(during.sent) < maxSent {
			during.sent = append(during.sent, request)
		}
		s.notify()
	})
	return err == nil
}

func (t *tab) holdRequest(cdp string, e *event) {
	id := params{"requestId": e.RequestID}
	if Reads(e.Request.Method) || e.ResourceType != "Document" && isAnalytics(e.Request.URL) {
		t.tell(cdp, "Fetch.continueRequest", id)
		return
	}
	during := t.session.step
	during.held++
	go func() {
		if t.session.pass(during, Request{e.Request.Method, e.Request.URL, e.Request.PostData, e.Request.HasPostData && e.Request.PostData == ""}) {
			t.tell(cdp, "Fetch.continueRequest", id)
			return
		}
		id["errorReason"] = "BlockedByClient"
		t.tell(cdp, "Fetch.failRequest", id)
	}()
}

func (t *tab) holdMessage(cdp string, e *event) {
	during := t.session.step
	during.held++
	// Messages leave in the order in which they were sent.
	previous, released := t.session.released, make(chan struct{})
	t.session.released = released
	go func() {
		defer close(released)
		if previous != nil {
			<-previous
		}
		allowed := t.session.pass(during, Request{Method: "WS", URL: e.Payload, Partial: true})
		release := fmt.Sprintf(`window[Symbol.for("rote.sockets")].release(%t)`, allowed)
		_ = t.session.browser.conn.send(cdp, "Runtime.evaluate", params{"expression": release, "contextId": e.ExecutionContextID}).
			wait(context.Background(), nil) // It fails only if the page, and so the socket, has gone.
	}()
}

// Sent returns the requests that the gate let through since the last step began.
func (s *Session) Sent() (sent []Request) {
	s.locked(func() { sent = slices.Clone(s.step.sent) })
	return sent
}
