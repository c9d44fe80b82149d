package browser

import (
	"context"
	"errors"
	"time"
)

// A page is inert if nothing is under way that could change it: no request, socket, worker, timer or animation. What such a
// page lacks will not come, so a step need not wait for it until its time is over.

// InertAfter is how long a step waits in any case, for the work that cannot be seen, such as that of a database in the page.
const InertAfter = 2 * time.Second

var errInert = errors.New("the page has stayed as it is")

// IsInert reports whether the current tab will stay as it is until it gets some input.
func (d *DOM) IsInert(ctx context.Context) bool { return d.tabs.isInert(ctx) }

func (ts *Tabs) isInert(ctx context.Context) bool {
	t, err := ts.usable()
	if err != nil {
		return false
	}
	s := t.session
	if options := s.browser.options; options.Headed || options.Lent || s.id == "" {
		return false // Someone else may use the page.
	}
	docs, err := ts.documents()
	if err != nil {
		return false
	}
	for _, doc := range docs {
		var inert bool
		if err := doc.callWatcher("isInert", nil).decode(ctx, &inert); err != nil || !inert {
			return false
		}
	}
	// A timer that has just run may have begun a request, so those are looked at last.
	var inert bool
	s.monitor.locked(func() {
		inert = len(s.Network.open) == 0 && len(s.Tabs.all) == 1 && len(s.sharedWorkers) == 0 && !s.hasServiceWorker
	})
	return inert
}

// isInVain reports whether the step waits for a page or a tab that has not been asked for, and never will be.
func (s *settler) isInVain(ctx context.Context, pending *awaited) bool {
	if !pending.notBegun || time.Since(s.start) < InertAfter || !s.tabs.isInert(ctx) {
		return false
	}
	s.monitor.locked(func() { pending = s.awaited() })
	return pending != nil && pending.notBegun
}
