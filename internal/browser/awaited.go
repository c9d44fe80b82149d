package browser

import (
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
)

// awaited is something that the browser is still doing for a step.
type awaited struct {
	what     string // For people. It completes the words "waiting for".
	fromSite bool   // It is the site that is slow, so running out of time is a *Failure.
	notBegun bool   // It was learned to follow the step, and nothing of it has been seen.
}

// failure returns the error of a wait that has ended in one, or nil.
func (a *awaited) failure(err error) error {
	if err == nil {
		return nil
	}
	if a.fromSite {
		err = &Failure{Cause: err}
	}
	return fmt.Errorf("waiting for %s: %w", a.what, err)
}

// awaited returns what the step is waiting for in the browser, or nil. The caller holds the lock.
func (s *settler) awaited() *awaited {
	if required := s.required(); required != nil {
		s.loadedAt = time.Now()
		return required
	}
	if s.loadedAt.IsZero() {
		s.loadedAt = time.Now()
	}
	return s.optional()
}

// required returns something without which the step is not over, however long it takes, or nil.
func (s *settler) required() *awaited {
	t := s.tabs.current
	if t == nil || t.crashed {
		return nil
	}
	tabRequested := time.Since(s.step.tabRequestedAt) < startTimeout
	tabEmpty := t.justOpened && time.Since(s.start) < startTimeout
	if !t.ready || tabRequested || tabEmpty {
		return &awaited{what: "the new tab"}
	}
	for _, id := range []cdp.FrameID{t.id, s.frame} {
		f := t.frames[id]
		if f != nil && (f.navigating || t.parsing || time.Since(f.requestedAt) < startTimeout) {
			return &awaited{what: "the next page", fromSite: true}
		}
	}
	if s.step.held > 0 {
		return &awaited{what: "the journal"}
	}
	if request := s.essentialRequest(); request != nil {
		return &awaited{what: "an answer from " + request.url, fromSite: true}
	}
	learned, effect := s.wait.Learned, s.step.effect
	writeFailed := slices.ContainsFunc(s.step.failures, func(failed failedRequest) bool { return failed.isWrite })
	switch {
	case learned == nil || s.wait.Lenient || writeFailed:
		return nil
	case learned.Tab && !effect.Tab:
		return &awaited{what: "the tab that this step opened when it was learned", notBegun: true}
	case learned.Navigates && !effect.Navigates:
		return &awaited{what: "the page that this step led to when it was learned", notBegun: true}
	}
	return nil
}

// essentialRequest returns an open request for the page's data, or nil. Where the step cannot know the page's
// requests, it notes one that has been open for very long as endless, and no longer waits for it.
func (s *settler) essentialRequest() *pendingRequest {
	effect := &s.step.effect
	pageIsNew := s.wait.Learned == nil || effect.Navigates
	for _, request := range s.step.requests {
		endless := slices.Contains(s.history.endless, request.id) || slices.Contains(effect.Endless, request.id)
		if !request.essential || !request.isOpen() || endless {
			continue
		}
		if !pageIsNew || time.Since(s.start) <= longPollAfter {
			return request
		}
		effect.Endless = append(effect.Endless, request.id)
	}
	return nil
}

// optional returns something that the step waits for only while its patience lasts, or nil.
func (s *settler) optional() *awaited {
	limit := patience
	if s.wait.Brief {
		limit = briefPatience
	}
	t := s.tabs.current
	if t == nil || time.Since(s.loadedAt) > limit {
		return nil
	}
	for _, f := range t.frames {
		if f.loading {
			return &awaited{what: "the page to load"}
		}
	}
	for _, request := range s.step.requests {
		if request.isOpen() && !slices.Contains(s.history.endless, request.id) {
			return &awaited{what: request.url}
		}
	}
	return nil
}
