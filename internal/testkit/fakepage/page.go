// Package fakepage stands in for a browser tab and a model, so that the decisions of package action and its cache can
// be tested with neither. It waits by the clock, so a test should run in testing/synctest.
package fakepage

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/lists"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// Page is a tab that has some elements and some static content. It serves as every part of an action.Driver. It has one
// frame, and an element's only selector is "#" and its name.
type Page struct {
	Address  string
	Elements []match.Candidate
	HTML     string   // The content before the elements.
	Data     []string // What the site has sent the page since the last step.

	// OnDo, if not nil, gives the outcome of each operation. Otherwise each succeeds with no effect.
	OnDo func(element match.Candidate, op browser.Operation, wait browser.Wait) (browser.Effect, error)
	// OnPause, if not nil, is called between two looks at the page. It may change the page.
	OnPause func()
	// OnPierce, if not nil, is called for each search for closed shadow roots.
	OnPierce func()

	// Received has a line for each operation that reached the page, such as "fill Email ada@example.com".
	Received []string

	lastRef int
}

// Add puts an element on the page. If row is not "", the element is in a row that has that text.
func (p *Page) Add(role, name, row string) *match.Candidate {
	p.lastRef++
	element := match.Candidate{Handle: dom.Handle{Ref: p.lastRef}, Role: role, Name: name, Marks: map[string]string{}}
	if row != "" {
		element.Facts = []match.Fact{{Kind: match.Row, Key: "name", Text: row, Own: true}}
	}
	p.Elements = append(p.Elements, element)
	return &p.Elements[len(p.Elements)-1]
}

// Remove takes the elements with a name off the page.
func (p *Page) Remove(name string) {
	p.Elements = slices.DeleteFunc(p.Elements, func(c match.Candidate) bool { return c.Name == name })
}

// Search returns the elements that have one of the query's roles, and its name within theirs.
func (p *Page) Search(_ context.Context, query match.Query) ([]match.Candidate, error) {
	return slices.DeleteFunc(slices.Clone(p.Elements), func(c match.Candidate) bool {
		named := query.Name == nil || words.Fold(c.Name) == words.Fold(*query.Name) || query.Part && words.Has(c.Name, *query.Name)
		return !named || !slices.Contains(query.Roles, c.Role)
	}), nil
}

// Describe fails with browser.ErrStale for an element that has been removed.
func (p *Page) Describe(_ context.Context, element dom.Handle) (match.Candidate, error) {
	for _, c := range p.Elements {
		if c.Handle == element {
			return c, nil
		}
	}
	return match.Candidate{}, browser.ErrStale
}

// Snapshot returns the HTML, followed by a line for each element.
func (p *Page) Snapshot(context.Context, bool) (*dom.Page, error) {
	page, err := dom.Parse(strings.NewReader(p.HTML), p.Address)
	if err != nil {
		return nil, err
	}
	for _, c := range p.Elements {
		control := &dom.Node{Handle: c.Handle, Tag: "span", Control: &dom.Control{Role: c.Role, Name: c.Name}}
		row := &dom.Node{Data: strings.Join(c.Texts(match.Row), " ")}
		page.Root.Kids = append(page.Root.Kids, &dom.Node{Tag: "li", Block: true, Kids: []*dom.Node{row, control}})
	}
	page.Root.Link()
	return page, nil
}

// IsInert says no, since a test may change the page at any time.
func (p *Page) IsInert(context.Context) bool { return false }

// PierceClosedRoots calls OnPierce, and reports that there are none.
func (p *Page) PierceClosedRoots(context.Context) (bool, error) {
	if p.OnPierce != nil {
		p.OnPierce()
	}
	return false, nil
}

// Origin returns the Address.
func (p *Page) Origin(context.Context, string) (string, error) { return p.Address, nil }

// Resolve refuses any selector that does not begin with "#".
func (p *Page) Resolve(_ context.Context, selector string) (found []dom.Handle, err error) {
	name, ok := strings.CutPrefix(selector, "#")
	if !ok {
		return nil, &browser.BadSelector{Selector: selector, Fault: "it is no id"}
	}
	for _, c := range p.Elements {
		if c.Name == name {
			found = append(found, c.Handle)
		}
	}
	return found, nil
}

// Selector returns what Resolve takes.
func (p *Page) Selector(_ context.Context, element match.Candidate) (string, error) {
	return "#" + element.Name, nil
}

// ControlAround returns the element itself, since none is inside another.
func (p *Page) ControlAround(_ context.Context, element dom.Handle) (dom.Handle, error) {
	return element, nil
}

// Inside returns the outer elements themselves.
func (p *Page) Inside(_ context.Context, _ []match.Candidate, outers []dom.Handle) (map[dom.Handle]bool, error) {
	inside := map[dom.Handle]bool{}
	for _, outer := range outers {
		inside[outer] = true
	}
	return inside, nil
}

// Do notes the operation as received, unless OnDo names an obstacle.
func (p *Page) Do(_ context.Context, element match.Candidate, op browser.Operation, wait browser.Wait) (effect browser.Effect, err error) {
	if p.OnDo != nil {
		effect, err = p.OnDo(element, op, wait)
	}
	if _, hindered := errors.AsType[*browser.Obstacle](err); !hindered {
		parts := slices.Concat([]string{op.Method, element.Name}, element.Texts(match.Row), []string{op.Argument})
		p.Received = append(p.Received, strings.TrimSpace(strings.Join(parts, " ")))
	}
	return effect, err
}

// Pause sleeps, and then calls OnPause.
func (p *Page) Pause(ctx context.Context, duration time.Duration) error {
	time.Sleep(duration)
	if p.OnPause != nil {
		p.OnPause()
	}
	return context.Cause(ctx)
}

// Measure says that nothing scrolls.
func (p *Page) Measure(_ context.Context, elements []dom.Spot, _ bool) (browser.Layout, error) {
	return browser.Layout{Boxes: make([]lists.Box, len(elements))}, nil
}

// Scroll moves nothing.
func (p *Page) Scroll(context.Context, browser.ListScroll) (browser.Scrolled, error) {
	return browser.Scrolled{}, nil
}

// HandleOf fails, since the static content has no controls.
func (p *Page) HandleOf(context.Context, dom.Spot) (dom.Handle, error) {
	return dom.Handle{}, browser.ErrStale
}

// Replies returns the Data.
func (p *Page) Replies(context.Context) []string { return p.Data }

// Back fails, since the page has no history.
func (p *Page) Back(context.Context) error { return errors.New("there is no page to go back to") }

// URL returns the Address.
func (p *Page) URL() string { return p.Address }

// Goto changes the Address and nothing else.
func (p *Page) Goto(_ context.Context, address string, _ browser.Wait) (browser.Effect, error) {
	p.Address = address
	return browser.Effect{Navigates: true}, nil
}

// Dialogs returns none.
func (p *Page) Dialogs() []string { return nil }
