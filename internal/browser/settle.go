package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Bounds on waiting. None is spent in full unless the page is slow or has changed its ways.
const (
	// quiet is how long a step that is being learned watches a page with nothing under way, to see late effects.
	quiet = 150 * time.Millisecond
	// hush replaces quiet while such a step has changed no content, since its effect may come by ways that are not watched.
	hush = time.Second
	// patience is how long timers, pictures and an expected change are awaited. Then the step goes on without them.
	patience = 6 * time.Second
	// unknownPage replaces patience for a Brief step.
	unknownPage = 2 * time.Second
	// briefly replaces patience for a change that a learned step made and that other values may well not make.
	briefly = 400 * time.Millisecond
	// startup is how long a requested navigation or tab may take to start. Some, like mailto:, never do.
	startup = 2 * time.Second
	// longPoll is how long a request may be open, while a step is learned, before it counts as endless.
	longPoll = 15 * time.Second
)

// What a step awaits of the site, and not of the page.
const (
	nextPage   = "the next page"
	answerFrom = "an answer from "
)

// ErrNoReaction means that a page took an input that once changed it, and did nothing at all.
var ErrNoReaction = errors.New("the page did not react, as it did when the step was learned")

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
			if err != nil && (awaited == nextPage || strings.HasPrefix(awaited, answerFrom)) {
				err = &Failure{Cause: err}
			}
			if err != nil {
				return fmt.Errorf("waiting for %s: %w", awaited, err)
			}
			continue
		}
		timers, err := w.poll(ctx)
		if err != nil && !movedOn(err) {
			return fmt.Errorf("waiting for the page's scripts: %w", err)
		}
		if w.wait.Brief && err == nil && time.Since(w.loaded) > unknownPage {
			return nil
		}
		overdue := time.Since(w.loaded) > patience
		var busy, complete bool
		watch := quiet
		w.locked(func() {
			busy = err != nil || w.step.activity != activity || w.awaited() != "" || len(timers) > 0
			complete = w.complete()
			if effect := w.step.effect; w.wait.Learned == nil && !w.wait.Typing && !effect.Rewrites && !effect.Navigates {
				watch = hush
			}
		})
		switch {
		case busy && (!overdue || err != nil || len(timers) == 0 && time.Since(w.loaded) < 2*patience):
			calm = time.Time{}
			if err == nil {
				continue
			}
		case overdue:
			w.locked(func() {
				w.step.effect.Endless = union(w.step.effect.Endless, timers)
				if e := w.step.effect; !complete && !w.wait.Typing && w.wait.Learned.Changes && !e.Changes && !e.Requests && !e.Routes {
					err = ErrNoReaction
				}
			})
			return err
		case calm.IsZero() && (w.wait.Learned == nil || w.wait.Careful):
			calm = time.Now()
		case complete && (calm.IsZero() || time.Since(calm) >= watch):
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
	if w.current == nil || time.Since(w.loaded) > patience || w.wait.Brief && time.Since(w.loaded) > unknownPage {
		return ""
	}
	for _, f := range w.current.frames {
		if f.loading {
			return "the page to load"
		}
	}
	for _, request := range w.step.requests {
		if request.open() && !slices.Contains(w.endless, request.id) {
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
			return nextPage
		}
	}
	if w.step.held > 0 {
		return "the journal"
	}
	for _, request := range w.step.requests {
		switch {
		case !request.needs || !request.open() || slices.Contains(w.endless, request.id) || slices.Contains(effect.Endless, request.id):
		case (learned == nil || effect.Navigates) && time.Since(w.start) > longPoll:
			effect.Endless = append(effect.Endless, request.id)
		default:
			return answerFrom + request.url
		}
	}
	switch {
	case learned == nil || w.wait.Lenient:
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
	return !learned.Navigates && (effect.Tab || !learned.Tab) && (effect.Routes || !learned.Routes) && (effect.Requests || !learned.Requests) &&
		(effect.Changes || !learned.Changes) && (effect.Rewrites || !learned.Rewrites) && (len(w.step.sent) > 0 || !learned.Sends) || len(w.step.failures) > 0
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
			Pending, Spare              []string
			Changed, Rewritten, Reading bool
		}
		if err := p.watch("poll", params{"ignore": ignore, "wait": 100, "once": w.wait.Brief}).into(ctx, &state); err != nil {
			return nil, err
		}
		timers, spare = append(timers, state.Pending...), append(spare, state.Spare...)
		w.locked(func() {
			w.step.effect.Changes = w.step.effect.Changes || state.Changed
			w.step.effect.Rewrites = w.step.effect.Rewrites || state.Rewritten
			for id, request := range w.step.requests {
				request.read = request.read || request.answered && state.Reading
				w.step.requests[id] = request
			}
		})
	}
	w.locked(func() { w.step.effect.Spare = spare })
	return timers, nil
}
