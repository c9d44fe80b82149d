package browser

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/rote/rote/internal/words"
)

// Effect is what followed a step when it was learned, and so what a rerun of it waits for.
type Effect struct {
	Navigates bool     `json:"navigates,omitempty"` // to a new document
	Tab       bool     `json:"tab,omitempty"`       // opens one
	Routes    bool     `json:"routes,omitempty"`    // changes the address within the document
	Requests  bool     `json:"requests,omitempty"`  // makes a script's request
	Changes   bool     `json:"changes,omitempty"`   // the document
	Sends     bool     `json:"sends,omitempty"`     // a request that could change the site
	Spare     []string `json:"spare,omitempty"`     // slow timers that did nothing worth waiting for
	Endless   []string `json:"endless,omitempty"`   // timers and requests that never ended: polling, a clock
}

// Bounds on waiting. None is spent in full unless the page is slow or has changed its ways.
const (
	// quiet is how long a step that is being learned watches a page with nothing under way, to see late effects.
	quiet = 150 * time.Millisecond
	// patience is how long timers, pictures and an expected change are awaited. Then the step goes on without them.
	patience = 6 * time.Second
	// briefly replaces patience for a change that a learned step made and that other values may well not make.
	briefly = 400 * time.Millisecond
	// startup is how long a requested navigation or tab may take to start. Some, like mailto:, never do.
	startup = 2 * time.Second
	// longPoll is how long a request may be open, while a step is learned, before it counts as endless.
	longPoll = 15 * time.Second
)

// step is what has happened since an action. It is guarded by the browser's lock.
type step struct {
	effect   Effect
	activity int // counts events after which the page has to be looked at again
	requests map[string]pendingRequest
	opening  time.Time // when the page asked for a tab that has not appeared
	held     int       // requests waiting at the gate
	sent     []Request
	refusal  error
}

type pendingRequest struct {
	id    string // the same for the same call on another day
	frame string
	url   string
	needs bool // the page's own data or code, not a third party's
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
	if err != nil || address.Host == "" || !data && e.Type != "Script" && e.Type != "Stylesheet" || isAnalytics(e.Request.URL) {
		return
	}
	s.activity++
	s.effect.Requests = s.effect.Requests || data
	s.requests[e.RequestID] = pendingRequest{
		id:    words.Digest(address.Hostname(), digits.ReplaceAllString(address.Path, "0")),
		frame: e.FrameID, url: address.Host + address.Path, needs: data && e.FrameID == t.id,
	}
}

func (s *step) end(request string) {
	if _, ok := s.requests[request]; ok {
		delete(s.requests, request)
		s.activity++
	}
}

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
	Careful bool    // wait as while learning, too
	Typing  bool    // the step only enters a value
}

// run does an action and waits until its effect has come. The frame, if not "", is watched beside the main one.
// If the action fails, run returns at once.
func (s *Session) run(ctx context.Context, frame string, wait Wait, action func() error) (Effect, error) {
	places, err := s.places()
	if err != nil {
		return Effect{}, err
	}
	current := newStep()
	s.locked(func() {
		s.step = current
		if wait.Learned != nil {
			s.endless = union(s.endless, wait.Learned.Endless)
		}
	})
	var begun []*call
	for _, p := range watched(places, frame) {
		begun = append(begun, p.watch("begin", nil).sent)
	}
	// Input does not queue behind scripts, so the watch must be known to have begun.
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
		effect = current.effect
		effect.Sends = len(current.sent) > 0
		s.endless = union(s.endless, effect.Endless)
		if current.refusal != nil {
			err = current.refusal
		}
	})
	if err != nil {
		err = &Unsettled{err}
	}
	return effect, err
}

// Unsettled means that an action was done, but what should follow it did not.
type Unsettled struct{ Cause error }

func (u *Unsettled) Error() string { return u.Cause.Error() }
func (u *Unsettled) Unwrap() error { return u.Cause }

func watched(places []place, frame string) []place {
	return slices.DeleteFunc(places, func(p place) bool { return p.main == 0 || p.parent != "" && p.id != frame })
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// settler waits for one step's effect.
type settler struct {
	*Session
	step   *step
	wait   Wait
	frame  string
	start  time.Time
	loaded time.Time // when the last thing that must end, such as a navigation, ended
}

func (w *settler) settle(ctx context.Context) error {
	var calm time.Time // since when nothing has been under way
	for {
		var activity int
		var awaited string
		var refused bool
		w.locked(func() { activity, awaited, refused = w.step.activity, w.awaited(), w.step.refusal != nil })
		if refused {
			return nil
		}
		if awaited != "" {
			calm = time.Time{}
			err := w.awaitUntil(ctx, time.Now().Add(100*time.Millisecond), func() bool { return w.awaited() == "" || w.step.refusal != nil })
			if err != nil {
				return fmt.Errorf("waiting for %s: %w", awaited, err)
			}
			continue
		}
		timers, err := w.poll(ctx)
		if err != nil && !movedOn(err) {
			return fmt.Errorf("waiting for the page's scripts: %w", err)
		}
		overdue := time.Since(w.loaded) > patience
		var busy, complete bool
		w.locked(func() {
			busy = err != nil || w.step.activity != activity || w.awaited() != "" || len(timers) > 0
			complete = w.complete()
		})
		switch {
		case busy && (!overdue || err != nil || len(timers) == 0 && time.Since(w.loaded) < 2*patience):
			calm = time.Time{}
			if err == nil {
				continue
			}
		case overdue:
			w.locked(func() { w.step.effect.Endless = union(w.step.effect.Endless, timers) })
			return nil
		case calm.IsZero() && (w.wait.Learned == nil || w.wait.Careful):
			calm = time.Now()
		case complete && (calm.IsZero() || time.Since(calm) >= quiet):
			return nil
		}
		if err := w.Pause(ctx, 15*time.Millisecond); err != nil {
			return err
		}
	}
}

// awaited names something that the browser is still doing for the step, or is "". It is called under the lock.
func (w *settler) awaited() string {
	if must := w.mustEnd(); must != "" || w.loaded.IsZero() {
		if w.loaded = time.Now(); must != "" {
			return must
		}
	}
	if w.current == nil || time.Since(w.loaded) > patience {
		return ""
	}
	for _, f := range w.current.frames {
		if f.loading {
			return "the page to load"
		}
	}
	for _, request := range w.step.requests {
		if !slices.Contains(w.endless, request.id) {
			return request.url
		}
	}
	return ""
}

// mustEnd names something without which the step is not over, however long it takes.
func (w *settler) mustEnd() string {
	t, learned, effect := w.current, w.wait.Learned, &w.step.effect
	if t == nil || t.crashed {
		return ""
	}
	if !t.ready || time.Since(w.step.opening) < startup || t.fresh && time.Since(w.start) < startup {
		return "the new tab"
	}
	for _, id := range []string{t.id, w.frame} {
		if f := t.frames[id]; f != nil && (f.navigating || t.parsing || time.Since(f.requested) < startup) {
			return "the next page"
		}
	}
	if w.step.held > 0 {
		return "the journal"
	}
	for _, request := range w.step.requests {
		switch {
		case !request.needs || slices.Contains(w.endless, request.id) || slices.Contains(effect.Endless, request.id):
		case (learned == nil || effect.Navigates) && time.Since(w.start) > longPoll:
			effect.Endless = append(effect.Endless, request.id)
		default:
			return "an answer from " + request.url
		}
	}
	switch {
	case learned == nil:
	case learned.Tab && !effect.Tab:
		return "the tab that this step opened when it was learned"
	case learned.Navigates && !effect.Navigates:
		return "the page that this step led to when it was learned"
	}
	return ""
}

// complete reports whether all that the step did when it was learned has happened, or has been awaited long enough.
func (w *settler) complete() bool {
	learned, effect := w.wait.Learned, w.step.effect
	if learned == nil || effect.Navigates || w.wait.Typing && !learned.Requests && time.Since(w.start) > briefly {
		return true
	}
	return (effect.Routes || !learned.Routes) && (effect.Requests || !learned.Requests) &&
		(effect.Changes || !learned.Changes) && (len(w.step.sent) > 0 || !learned.Sends)
}

// poll lets the page work through the step's timers for a moment, and returns those that are left.
func (w *settler) poll(ctx context.Context) (timers []string, err error) {
	places, err := w.places()
	if err != nil {
		return nil, err
	}
	var ignore []string
	w.locked(func() { ignore = w.endless })
	if w.wait.Learned != nil && !w.wait.Careful {
		ignore = slices.Concat(ignore, w.wait.Learned.Spare)
	}
	var spare []string
	for _, p := range watched(places, w.frame) {
		var state struct {
			Pending, Spare []string
			Changed        bool
		}
		if err := p.watch("poll", params{"ignore": ignore, "wait": 100}).into(ctx, &state); err != nil {
			return nil, err
		}
		timers, spare = append(timers, state.Pending...), append(spare, state.Spare...)
		w.locked(func() { w.step.effect.Changes = w.step.effect.Changes || state.Changed })
	}
	w.locked(func() { w.step.effect.Spare = spare })
	return timers, nil
}
