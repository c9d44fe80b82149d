package browser

import (
	"context"
	"net/http"
	"slices"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/rote/rote/internal/access"
)

// Network follows the requests of a session's pages. It can hold each one until a Gate has decided on it.
type Network struct {
	monitor   *monitor
	tabs      *Tabs
	steps     *stepHistory
	endpoints func() []endpoint // It returns those of all tabs and frames. Its caller holds the lock.

	// The monitor guards these.
	interception    interception
	avoidsResends   bool
	loading         Loading
	sentPassword    bool
	requestGate     Gate
	writeGate       Gate
	statuses        map[network.RequestID]int  // Of each request that passed the writeGate; 0 until it is answered.
	unanswered      map[network.RequestID]bool // The beacons and fetches on their way, which may outlive their page.
	open            map[network.RequestID]bool // The requests that have not been seen to end. A socket and a worker's script never are.
	lastMessage     chan struct{}              // It is closed once the last held WebSocket message is decided.
	workersPrepared chan struct{}              // It is closed once each worker so far has been sent its set-up.
	exchanges       exchangeLog
	connections     connectionLog
	keyring         *access.Keyring
	answered        map[fetch.RequestID]bool // The requests whose challenge has been given a password.
}

// interception says which requests wait for the gates. Each level includes those before it.
type interception int

const (
	interceptNone interception = iota
	interceptData              // The dataKinds.
	interceptAll
)

// dataKinds are the requests for pages and for data, and beacons. Every other request is for a resource.
var dataKinds = []network.ResourceType{
	network.ResourceTypeDocument, network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeOther,
	network.ResourceTypePing,
}

// Intercept has each request for a page or for data wait for the gates from now on. That costs each some milliseconds,
// so a session that needs no gates only watches its requests.
func (n *Network) Intercept(ctx context.Context) error {
	return n.intercept(ctx, interceptData)
}

// InterceptAll is like Intercept, and also holds the requests for pictures, scripts, styles and every other resource,
// and the opening of a WebSocket to another host. Only the request gate sees those. The gates also get all that the
// workers send which start from now on.
func (n *Network) InterceptAll(ctx context.Context) error {
	return n.intercept(ctx, interceptAll)
}

// intercept raises the session's level of interception. It never lowers it.
func (n *Network) intercept(ctx context.Context, level interception) error {
	var before interception
	n.monitor.locked(func() {
		before = n.interception
		n.interception = max(before, level)
	})
	if level <= before {
		return nil
	}
	err := n.applyInterception(ctx)
	if err != nil {
		n.monitor.locked(func() { n.interception = before })
	}
	return err
}

// applyInterception tells each tab and frame which requests to hold.
func (n *Network) applyInterception(ctx context.Context) error {
	var level interception
	var loading Loading
	var endpoints []endpoint
	n.monitor.locked(func() { level, loading, endpoints = n.interception, n.loading, n.endpoints() })
	var calls []*call
	for _, to := range endpoints {
		calls = append(calls, enableInterception(to, level, loading)...)
	}
	for _, sent := range calls {
		if err := sent.wait(ctx); err != nil && !movedOn(err) { // A frame that has gone sends nothing.
			return err
		}
	}
	return nil
}

// everyRequest matches the requests of all kinds, and their challenges for a password.
var everyRequest = fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "*"}}, HandleAuthRequests: new(true)}

func enableInterception(to endpoint, level interception, loading Loading) []*call {
	if level == interceptAll {
		return []*call{send(to, fetch.Enable, everyRequest), installScript(to, openingsScript, ""), bypassServiceWorkers(to)}
	}
	var params fetch.EnableParams
	for _, kind := range slices.Concat(dataKinds, loading.heldKinds()) {
		params.Patterns = append(params.Patterns, &fetch.RequestPattern{ResourceType: kind})
	}
	return []*call{send(to, fetch.Enable, params)}
}

// Sent returns the requests that could change the site and have gone out since the last step began.
func (n *Network) Sent() (sent []Request) {
	n.monitor.locked(func() { sent = slices.Clone(n.steps.current.sent) })
	return sent
}

// WasUnauthorized reports whether the page's own site has answered a request for data with a 401 since the last step began.
func (n *Network) WasUnauthorized() (was bool) {
	n.monitor.locked(func() {
		was = slices.ContainsFunc(n.steps.current.data, func(reply dataReply) bool { return reply.status == http.StatusUnauthorized })
	})
	return was
}

// StatusOf returns the status with which the site answered a request that passed the gate, or 0 if none has come.
func (n *Network) StatusOf(request Request) (status int) {
	n.monitor.locked(func() { status = n.statuses[request.id] })
	return status
}

// noteRequest records a request that is about to be sent, or redirected. The caller holds the lock.
func (n *Network) noteRequest(from *attachment, e *eventRequestWillBeSent) {
	// While requests are intercepted, it is the gate that records them.
	if n.interception == interceptNone && slices.Contains(dataKinds, e.Type) {
		if request := newRequest(from, e.Request, e.Type, e.RequestID); !request.isHarmless() {
			n.steps.current.noteSent(request)
		}
	}
	n.open[e.RequestID] = true
	n.notePassword(e.Request.URL)
	n.steps.corners.Extras = n.steps.corners.Extras || from.tab.isExtra(e.Request.URL, e.Type)
	n.noteAnswer(e.RequestID, e.RedirectResponse, e.Type)
	n.exchanges.add(from, e)
}

// noteStatus records an answer. Of a redirected write it keeps the first status. The caller holds the lock.
func (n *Network) noteStatus(id network.RequestID, status int) {
	n.exchanges.setStatus(id, status)
	if known, passedGate := n.statuses[id]; passedGate && known == 0 {
		n.statuses[id] = status
	}
}
