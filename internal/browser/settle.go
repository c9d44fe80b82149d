package browser

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
)

// Bounds on waiting. None is spent in full unless the page is slow or has changed its ways.
const (
	// quietPeriod is how long a step that is being learned watches a page with nothing under way, to see late effects.
	quietPeriod = 150 * time.Millisecond
	// longQuietPeriod replaces it while the step has changed no content, since its effect may come by unwatched ways.
	longQuietPeriod = time.Second
	// patience is how long timers, pictures and an expected change are awaited. Then the step goes on without them.
	patience = 6 * time.Second
	// briefPatience replaces patience for a Brief step.
	briefPatience = 2 * time.Second
	// typingPatience replaces patience for a change that typing made when it was learned. Another value may not make it.
	typingPatience = 400 * time.Millisecond
	// startTimeout is how long a requested navigation or tab may take to start. Some, like mailto:, never do.
	startTimeout = 2 * time.Second
	// longPollAfter is how long a request may be open, while a step is learned, before it counts as endless.
	longPollAfter = 15 * time.Second

	// recheckInterval is the longest time between two looks at the browser's state, or at the page's timers.
	recheckInterval = 100 * time.Millisecond
	// idleInterval is the pause between two looks at a page where nothing is under way.
	idleInterval = 15 * time.Millisecond
)

// settler waits until one step is over. It waits in turn for the browser (navigations and requests; see awaited.go)
// and for the page's own timers, until both are idle and all that was learned of the step has happened.
type settler struct {
	monitor *monitor
	tabs    *Tabs
	history *stepHistory
	step    *step
	wait    Wait
	frame   cdp.FrameID   // It is watched beside the main frame.
	passing *passingWatch // It is nil unless the step is being learned.

	data *awaited // What the last look at the page has found it to lack, or nil.

	start      time.Time // When the action ended.
	loadedAt   time.Time // When the last thing ended that the step cannot do without. Patience runs from then.
	quietSince time.Time // Since when nothing has been under way, if the step waits for a quiet page.
}

// settle returns when the step is over, or has been refused.
func (s *settler) settle(ctx context.Context) error {
	for {
		var activity int
		var pending *awaited
		var refused bool
		s.monitor.locked(func() {
			activity = s.step.activity
			pending = s.awaited()
			refused = s.step.refusal != nil
		})
		if refused {
			return nil
		}
		if pending != nil {
			if err := s.awaitBrowser(ctx, pending); err != nil {
				return err
			}
			continue
		}
		if over, err := s.checkPage(ctx, activity); over || err != nil {
			return err
		}
	}
}

// awaitBrowser waits a moment for the browser to finish what it is doing for the step.
func (s *settler) awaitBrowser(ctx context.Context, pending *awaited) error {
	s.quietSince = time.Time{}
	if s.isInVain(ctx, pending) {
		return pending.failure(errInert)
	}
	err := s.monitor.awaitAtMost(ctx, recheckInterval, func() bool { return s.awaited() == nil || s.step.refusal != nil })
	return pending.failure(err)
}

// checkPage looks once at a page for which the browser was idle at the given count of activity. It reports whether the
// step is over. If not, it has waited for as long as it should before the next look.
func (s *settler) checkPage(ctx context.Context, activity int) (over bool, err error) {
	timers, err := s.pollTimers(ctx)
	var data *awaited
	if err == nil {
		data, err = s.awaitedData(ctx)
	}
	if movedOn(err) {
		s.quietSince = time.Time{}
		return false, s.monitor.pause(ctx, idleInterval)
	}
	if err != nil && ctx.Err() != nil && s.data != nil {
		return false, s.data.failure(err)
	}
	s.data = data
	if err != nil {
		return false, fmt.Errorf("waiting for the page's scripts: %w", err)
	}
	if s.wait.Brief && time.Since(s.loadedAt) > briefPatience {
		return true, nil
	}

	overdue := time.Since(s.loadedAt) > patience
	var busy, complete, lull bool
	var effect Effect
	s.monitor.locked(func() {
		busy = s.step.activity != activity || s.awaited() != nil || len(timers) > 0
		complete = s.isComplete()
		effect = s.step.effect
		lull = len(timers) > 0 && s.awaited() == nil && len(s.step.sent) > 0
	})
	if lull && s.wait.OnLull != nil {
		s.wait.OnLull(ctx)
	}
	if data != nil {
		s.quietSince = time.Time{}
		return false, data.failure(s.monitor.pause(ctx, idleInterval))
	}
	// Timers that outlast the patience are taken to be endless. The browser's own activity gets twice as long.
	extended := len(timers) == 0 && time.Since(s.loadedAt) < 2*patience
	switch {
	case busy && (!overdue || extended):
		s.quietSince = time.Time{}
		return false, nil
	case overdue:
		return true, s.giveUp(timers, complete)
	case s.quietSince.IsZero() && (s.wait.Learned == nil || s.wait.Careful):
		s.quietSince = time.Now()
	case complete && (s.quietSince.IsZero() || time.Since(s.quietSince) >= s.quietNeeded(effect)):
		return true, nil
	}
	return false, s.monitor.pause(ctx, idleInterval)
}

// quietNeeded returns how long the page must have been quiet, after the effect so far.
func (s *settler) quietNeeded(effect Effect) time.Duration {
	if s.wait.Learned == nil && !s.wait.Typing && !effect.Rewrites && !effect.Navigates {
		return longQuietPeriod
	}
	return quietPeriod
}

// giveUp ends a step whose patience has run out. That is an error only if the page once reacted, and now has not at all.
func (s *settler) giveUp(timers []string, complete bool) (err error) {
	s.monitor.locked(func() {
		effect := &s.step.effect
		effect.Endless = union(effect.Endless, timers)
		if !complete && !s.wait.Typing && s.wait.Learned.Changes && !effect.reactedInPlace() {
			err = ErrNoReaction
		}
	})
	return err
}

// isComplete reports whether all that the step did when it was learned has happened, or need not be awaited any
// longer. The caller holds the lock.
func (s *settler) isComplete() bool {
	learned, effect := s.wait.Learned, s.step.effectSoFar()
	switch {
	case learned == nil, effect.Navigates, len(s.step.failures) > 0:
		return true
	case s.wait.Typing && !learned.Requests && time.Since(s.start) > typingPatience:
		return true
	}
	return effect.covers(*learned)
}

// pollRequest and pollReport are the argument and the result of poll in js/watch.js.
type pollRequest struct {
	Ignore        []string `json:"ignore"` // The ids of timers.
	Hurry         []string `json:"hurry"`
	WaitMillis    int64    `json:"wait"`
	SkipRepeating bool     `json:"once"`
	SkipSlow      bool     `json:"prompt"`
}

type pollReport struct {
	Pending   []string `json:"pending"`
	Spare     []string `json:"spare"`
	Early     []string `json:"early"`
	Hurried   bool     `json:"hurried"`
	Changed   bool     `json:"changed"`
	Rewritten bool     `json:"rewritten"`
	Reading   bool     `json:"reading"` // The page is reading the body of a fetch.
}

// pollTimers lets the page work through the step's timers for a moment, and returns those that are left. It adds to
// the step's effect what the page has done meanwhile.
func (s *settler) pollTimers(ctx context.Context) (timers []string, err error) {
	docs, err := s.tabs.documents()
	if err != nil {
		return nil, err
	}
	request := pollRequest{WaitMillis: recheckInterval.Milliseconds(), SkipRepeating: s.wait.Brief}
	if list := s.wait.list; list != nil {
		request.SkipRepeating, request.SkipSlow = list.lingers, !list.lingers
	}
	var hurries bool
	s.monitor.locked(func() {
		request.Ignore = s.history.endless
		hurries = s.history.hurries && s.step.isLocal()
	})
	if learned := s.wait.Learned; learned != nil && !s.wait.Careful {
		request.Ignore = slices.Concat(request.Ignore, learned.Spare)
		if hurries && learned.Conversation == nil {
			request.Hurry = learned.Early
		}
	}
	var spare []string
	for _, doc := range watchedDocuments(docs, s.frame) {
		var report pollReport
		if err := doc.callWatcher("poll", request).decode(ctx, &report); err != nil {
			return nil, err
		}
		timers = append(timers, report.Pending...)
		spare = append(spare, report.Spare...)
		s.monitor.locked(func() {
			s.step.notePoll(report)
			s.history.corners.Hurried = s.history.corners.Hurried || report.Hurried
		})
	}
	s.monitor.locked(func() { s.step.effect.Spare = spare })
	return timers, nil
}

// isLocal reports whether all that has happened in the step so far has happened within its document.
func (s *step) isLocal() bool {
	return !s.effect.Navigates && !s.effect.Tab && !s.effect.Requests && len(s.sent) == 0
}

func (s *step) notePoll(report pollReport) {
	s.effect.Early = union(s.effect.Early, report.Early)
	s.effect.Changes = s.effect.Changes || report.Changed
	s.effect.Rewrites = s.effect.Rewrites || report.Rewritten
	for _, request := range s.requests {
		if request.answered && report.Reading {
			request.beingRead = true
		}
	}
}
