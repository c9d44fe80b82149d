package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
)

// Request is a request of a page's, or a WebSocket message.
type Request struct {
	Method  string // "WS" for a message
	URL     string
	Body    string
	Partial bool // Body lacks a part, such as a file or a message's data

	id string
}

func requestOf(e *event, id string) Request {
	return Request{e.Request.Method, e.Request.URL, e.Request.PostData, e.Request.HasPostData && e.Request.PostData == "", id}
}

// Gate is called while a Request is held, from any goroutine. An error keeps the request from being sent.
type Gate func(Request) error

// SetGates has the session call screen before each request for a page or for data, and then gate before each that could
// change a site: anything but GET, HEAD and OPTIONS. Nil lets them all through. The session must Hold its requests.
func (part *Network) SetGates(screen, gate Gate) {
	s := part.session
	s.locked(func() { s.screen, s.gate = screen, gate })
}

// heldKinds are the requests for pages and for data.
var heldKinds = []string{"Document", "XHR", "Fetch", "Other"}

func (c *conn) hold(cdp string) *call {
	var patterns []params
	for _, kind := range heldKinds {
		patterns = append(patterns, params{"resourceType": kind})
	}
	return c.send(cdp, "Fetch.enable", params{"patterns": patterns})
}

// Intercept has each request for a page or for data wait for the gates from now on. That costs each some milliseconds, so a
// session that has no gates only watches them.
func (part *Network) Intercept(ctx context.Context) error {
	s := part.session
	var targets []string
	s.locked(func() {
		for cdp, attached := range s.browser.targets {
			if attached.tab.session == s && !s.holds {
				targets = append(targets, cdp)
			}
		}
		s.holds = true
	})
	var sent []*call
	for _, cdp := range targets {
		sent = append(sent, s.browser.conn.hold(cdp))
	}
	for _, each := range sent {
		if err := each.wait(ctx, nil); err != nil && !movedOn(err) { // What has gone sends nothing.
			s.locked(func() { s.holds = false })
			return err
		}
	}
	return nil
}

func isHarmless(e *event, kind string) bool {
	return Reads(e.Request.Method) || kind != "Document" && isAnalytics(e.Request.URL)
}

// noteUnheld is called under the lock.
func (s *Session) noteUnheld(e *event) {
	if !s.holds && slices.Contains(heldKinds, e.Type) && !isHarmless(e, e.Type) && len(s.step.sent) < maxSent {
		s.step.sent = append(s.step.sent, requestOf(e, e.RequestID))
	}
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

// pass asks the gates about a request, and notes one that could change the site for the step in which it was made.
func (s *Session) pass(during *step, request Request, harmless bool) bool {
	var screen, gate Gate
	var err error
	if s.locked(func() { screen, gate = s.screen, s.gate }); screen != nil {
		err = screen(request)
	}
	if err == nil && gate != nil && !harmless {
		err = gate(request)
	}
	s.locked(func() {
		during.held--
		if err != nil && during.refusal == nil {
			during.refusal = err
		}
		if err == nil && !harmless && len(during.sent) < maxSent {
			if during.sent = append(during.sent, request); gate != nil && request.id != "" {
				s.answers[request.id] = 0
			}
		}
		s.notify()
	})
	return err == nil
}

func (t *tab) holdRequest(cdp string, e *event) {
	id := params{"requestId": e.RequestID}
	harmless := isHarmless(e, e.ResourceType)
	switch {
	case t.blank:
		id["responseCode"], id["responseHeaders"], id["body"] = http.StatusOK, []params{{"name": "Content-Type", "value": "text/html"}}, []byte("<p>")
		t.tell(cdp, "Fetch.fulfillRequest", id)
		return
	case harmless && t.session.screen == nil:
		t.tell(cdp, "Fetch.continueRequest", id)
		return
	}
	during := t.session.step
	during.held++
	go func() {
		if t.session.pass(during, requestOf(e, e.NetworkID), harmless) {
			t.tell(cdp, "Fetch.continueRequest", id)
			return
		}
		// An aborted navigation leaves the tab on its page.
		id["errorReason"] = "Aborted"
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
		allowed := t.session.pass(during, Request{Method: "WS", URL: e.Payload, Partial: true}, false)
		release := fmt.Sprintf(`window[Symbol.for("rote.sockets")].release(%t)`, allowed)
		_ = t.session.browser.conn.send(cdp, "Runtime.evaluate", params{"expression": release, "contextId": e.ExecutionContextID}).
			wait(context.Background(), nil) // It fails only if the page, and so the socket, has gone.
	}()
}

// Sent returns the requests that the gate let through since the last step began.
func (part *Network) Sent() (sent []Request) {
	s := part.session
	s.locked(func() { sent = slices.Clone(s.step.sent) })
	return sent
}

// StatusOf returns the status with which the site answered a request that passed the gate, or 0 if none has come.
func (part *Network) StatusOf(request Request) (status int) {
	s := part.session
	s.locked(func() { status = s.answers[request.id] })
	return status
}

// LastEffect returns what has followed the last step.
func (s *Session) LastEffect() (effect Effect) {
	s.locked(func() {
		effect = s.step.effect
		effect.Sends = len(s.step.sent) > 0
	})
	return effect
}

// AvoidResends has each request use a connection of its own. Chromium sends a request again by itself, a POST too, if a
// connection that it has used before breaks with no answer. HTTP/2 has no such header, so there it can still happen.
func (part *Network) AvoidResends(ctx context.Context) error {
	s := part.session
	s.locked(func() { s.unpooled = true })
	t, err := s.tab()
	if err != nil {
		return err
	}
	return s.browser.conn.send(t.cdp, "Network.setExtraHTTPHeaders", closeAfterUse).wait(ctx, nil)
}

var closeAfterUse = params{"headers": params{"Connection": "close"}}

// Network watches a session's requests, and holds them for its gates.
type Network struct{ session *Session }
