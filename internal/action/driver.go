package action

import (
	"context"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
)

// Driver is all that actions need of a browser. Package browser documents each method.
type Driver struct {
	Reader    Reader
	Selectors Selectors
	Input     Input
	Widgets   Widgets
	Lists     Lists
}

// DriverOf returns the driver of a session's current tab.
func DriverOf(session *browser.Session) Driver {
	return Driver{Reader: session.DOM, Selectors: session.DOM, Input: session, Widgets: session.DOM, Lists: session.Lists()}
}

// Reader reads the live page.
type Reader interface {
	Search(ctx context.Context, query match.Query) ([]match.Candidate, error)
	Describe(ctx context.Context, element dom.Handle) (match.Candidate, error)
	Snapshot(ctx context.Context, controls bool) (*dom.Page, error)
	PierceClosedRoots(ctx context.Context) (found bool, err error)
	IsInert(ctx context.Context) bool
	Origin(ctx context.Context, frame string) (string, error)
}

// Selectors converts between selectors and elements.
type Selectors interface {
	Resolve(ctx context.Context, selector string) ([]dom.Handle, error)
	Selector(ctx context.Context, element match.Candidate) (string, error)
	ControlAround(ctx context.Context, element dom.Handle) (dom.Handle, error)
	Inside(ctx context.Context, pool []match.Candidate, outers []dom.Handle) (map[dom.Handle]bool, error)
}

// Widgets reads an element's attributes, and follows the dropdowns that a page draws itself.
type Widgets interface {
	Attribute(ctx context.Context, element match.Candidate, name string) (*string, error)
	Dropdown(ctx context.Context, element match.Candidate, label string) (browser.Dropdown, error)
	InOptions(ctx context.Context, dropdown, element match.Candidate) (bool, error)
	ScrollOptions(ctx context.Context, element match.Candidate, toStart bool) (moved bool, err error)
}

// Lists measures and scrolls a list, and gets to the controls of its pager and to the data behind it.
type Lists interface {
	Measure(ctx context.Context, elements []dom.Spot, begins bool) (browser.Layout, error)
	Scroll(ctx context.Context, scroll browser.ListScroll) (browser.Scrolled, error)
	HandleOf(ctx context.Context, element dom.Spot) (dom.Handle, error)
	Back(ctx context.Context) error
	Replies(ctx context.Context) []string
}

// Input operates elements, and gives the page time between two looks at it.
type Input interface {
	Do(ctx context.Context, element match.Candidate, op browser.Operation, wait browser.Wait) (browser.Effect, error)
	Pause(ctx context.Context, duration time.Duration) error
}
