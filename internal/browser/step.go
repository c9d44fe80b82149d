package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/rote/rote/internal/words"
)

// Effect is what followed a step when it was learned, and so what a rerun of it waits for.
type Effect struct {
	Navigates bool     `json:"navigates,omitempty"` // to a new document
	Tab       bool     `json:"tab,omitempty"`       // opens one
	Routes    bool     `json:"routes,omitempty"`    // changes the address within the document
	Requests  bool     `json:"requests,omitempty"`  // makes a script's request
	Changes   bool     `json:"changes,omitempty"`   // the document
	Rewrites  bool     `json:"rewrites,omitempty"`  // its text or elements, and not only attributes
	Failing   []string `json:"failing,omitempty"`   // requests that failed even then
	Sends     bool     `json:"sends,omitempty"`     // a request that could change the site
	Spare     []string `json:"spare,omitempty"`     // slow timers that did nothing worth waiting for
	Endless   []string `json:"endless,omitempty"`   // timers and requests that never ended: polling, a clock
}

// Shared returns what a step may still expect after it has also had the other effect.
func (e Effect) Shared(other Effect) *Effect {
	e.Navigates, e.Tab, e.Routes = e.Navigates && other.Navigates, e.Tab && other.Tab, e.Routes && other.Routes
	e.Requests, e.Changes, e.Rewrites = e.Requests && other.Requests, e.Changes && other.Changes, e.Rewrites && other.Rewrites
	e.Sends = e.Sends && other.Sends
	return &e
}

// step is what has happened since an action. It is guarded by the browser's lock.
type step struct {
	effect   Effect
	activity int // counts events after which the page has to be looked at again
	requests map[string]pendingRequest
	opening  time.Time // when the page asked for a tab that has not appeared
	held     int       // requests waiting at the gate
	sent     []Request
	refusal  error
	failures []failure
	running  bool
	reply    func(question string) (accept bool, text string, err error)
}

type pendingRequest struct {
	id    string // the same for the same call on another day
	frame string
	url   string
	needs bool // the page's own data or code, not a third party's
	// A fetch whose body the page never reads is never reported as finished. So one that has its answer is only
	// awaited further once the page is seen to be reading.
	answered, read bool
	own, writes    bool // it goes to the page's site; it is no GET, and the input sent it, not the next page
}

// failure is a request of the page's own that the site failed or refused.
type failure struct {
	pendingRequest
	status int // 0 if no answer came
	how    string
}

func newStep() *step {
	return &step{requests: map[string]pendingRequest{}}
}

func (s *step) expectTab() {
	if s.activity++; !s.effect.Tab {
		s.opening = time.Now()
	}
}

var digits = regexp.MustCompile(`[0-9a-f-]*\d[0-9a-f-]*`)

func (s *step) begin(t *tab, e *event) {
	address, err := url.Parse(e.Request.URL)
	data := e.Type == "XHR" || e.Type == "Fetch"
	// A worker's script has no loader, and its end is reported to the worker.
	if err != nil || address.Host == "" || e.LoaderID == "" || !data && e.Type != "Script" && e.Type != "Stylesheet" || isAnalytics(e.Request.URL) {
		return
	}
	s.activity++
	s.effect.Requests = s.effect.Requests || data
	s.requests[e.RequestID] = pendingRequest{
		id:    words.Digest(address.Hostname(), digits.ReplaceAllString(address.Path, "0")),
		frame: e.FrameID, url: address.Host + address.Path, needs: data && e.FrameID == t.id,
		own: data && siteOf(e.Request.URL) == siteOf(t.url), writes: !Reads(e.Request.Method) && !s.effect.Navigates,
	}
}

func siteOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	site, _ := publicsuffix.EffectiveTLDPlusOne(parsed.Hostname())
	return cmp.Or(site, parsed.Hostname())
}

// noteStatus records a reply that leaves the page with old data or none. For a GET, 401 and 404 are often answers.
func (s *step) noteStatus(request string, status int) {
	refused := status >= http.StatusBadRequest && s.requests[request].writes
	if refused || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		s.fail(request, status, fmt.Sprintf("%d %s", status, http.StatusText(status)))
	}
}

func (s *step) fail(request string, status int, how string) {
	if pending := s.requests[request]; pending.own {
		s.failures = append(s.failures, failure{pending, status, how})
	}
}

// verdict fails a step one of whose requests has failed, unless that one failed while it was learned too.
func (s *Session) verdict(current *step, learning bool) error {
	for _, failed := range current.failures {
		if learning && !failed.writes {
			current.effect.Failing = union(current.effect.Failing, []string{failed.id})
		} else if !slices.Contains(s.failing, failed.id) {
			return &Failure{failed.status, fmt.Errorf("the page's request to %s failed: %s", failed.url, failed.how)}
		}
	}
	s.failing = union(s.failing, current.effect.Failing)
	return nil
}

func (s *step) end(request string) {
	if _, ok := s.requests[request]; ok {
		delete(s.requests, request)
		s.activity++
	}
}

func (s *step) answer(request string) {
	if pending, ok := s.requests[request]; ok {
		pending.answered = true
		s.requests[request] = pending
		s.activity++
	}
}

func (r pendingRequest) open() bool { return !r.answered || r.read }

// forget drops the requests of a document that has gone, whose end is not always reported.
func (s *step) forget(frame string) {
	for id, request := range s.requests {
		if request.frame == frame {
			delete(s.requests, id)
		}
	}
}

// Wait says how a step waits for its effect.
type Wait struct {
	Learned *Effect // nil while the step is being learned
	Assumed bool    // Learned is only assumed, so nothing is known of which requests fail by habit
	Careful bool    // wait as while learning, too
	Typing  bool    // the step only enters a value
	// Lenient gives up on a navigation or a tab that was learned and does not start, as on any other change.
	Lenient bool
	// Brief is for a page that nothing is known of: timers that repeat are not awaited, and others not for long.
	Brief bool
	// Answer decides on a confirm or prompt dialog. Its error dismisses the dialog, and fails the step. Nil accepts.
	Answer func(question string) (accept bool, text string, err error)

	leaves bool // the action replaces the document, so this one need not be watched
}

// run does an action and waits until its effect has come. The frame, if not "", is watched beside the main one.
// If the action fails, run returns at once.
func (s *Session) run(ctx context.Context, frame string, wait Wait, action func() error) (Effect, error) {
	places, err := s.places()
	if err != nil {
		return Effect{}, err
	}
	current := newStep()
	current.running, current.reply = true, wait.Answer
	defer s.locked(func() { current.running = false })
	s.locked(func() {
		s.step = current
		if wait.Learned != nil {
			s.endless, s.failing = union(s.endless, wait.Learned.Endless), union(s.failing, wait.Learned.Failing)
		}
	})
	var begun []*call
	for _, p := range watched(places, frame) {
		if wait.leaves {
			break
		}
		// Input does not queue behind scripts, so the watch must be known to have begun. An operation starts with a
		// script in its element's frame, whose answer says so.
		if sent := p.watch("begin", nil).sent; p.id != frame {
			begun = append(begun, sent)
		}
	}
	if err := waitAll(ctx, begun...); err != nil && !movedOn(err) {
		return Effect{}, err
	}
	if err := action(); err != nil {
		return Effect{}, err
	}
	settler := &settler{Session: s, step: current, wait: wait, frame: frame, start: time.Now()}
	err = settler.settle(ctx)
	var effect Effect
	s.locked(func() {
		err = cmp.Or(current.refusal, s.verdict(current, wait.Learned == nil || wait.Assumed), err)
		effect = current.effect
		effect.Sends = len(current.sent) > 0
		s.endless = union(s.endless, effect.Endless)
	})
	if err != nil {
		err = &Unsettled{Cause: err, Received: !errors.Is(err, ErrQuestion)}
	}
	return effect, err
}

// Unsettled means that an action failed after the page may have received some of it.
type Unsettled struct {
	Cause    error
	Received bool // the element took all of the input, and only what should follow did not
}

func (u *Unsettled) Error() string { return u.Cause.Error() }
func (u *Unsettled) Unwrap() error { return u.Cause }

func watched(places []place, frame string) []place {
	return slices.DeleteFunc(places, func(p place) bool { return p.main == 0 || p.parent != "" && p.id != frame })
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
