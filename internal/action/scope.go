package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
)

// Scope confines an action to a part of the page. The zero value is the whole page.
type Scope struct {
	Selector string
	Ignore   []string
}

func (p *Page) resolve(ctx context.Context, selector string) ([]dom.Handle, error) {
	found, err := p.Driver.Selectors.Resolve(ctx, selector)
	if _, bad := errors.AsType[*browser.BadSelector](err); bad {
		err = &BadCall{err}
	}
	return found, err
}

// bounds returns the elements that a scope keeps to, or nil for all, and those that it leaves out.
func (p *Page) bounds(ctx context.Context, scope Scope) (within, without []dom.Handle, err error) {
	if scope.Selector != "" {
		if within, err = p.resolve(ctx, scope.Selector); err == nil && len(within) == 0 {
			err = &Miss{Reason: fmt.Sprintf("nothing on the page has the selector %q", scope.Selector)}
		}
	}
	for _, selector := range scope.Ignore {
		if err == nil {
			var some []dom.Handle
			some, err = p.resolve(ctx, selector)
			without = append(without, some...)
		}
	}
	return within, without, err
}

// search returns the candidates for a query that are in the scope.
func (p *Page) search(ctx context.Context, scope Scope, query match.Query) ([]match.Candidate, error) {
	within, without, err := p.bounds(ctx, scope)
	if err != nil {
		return nil, err
	}
	pool, err := p.Driver.Reader.Search(ctx, query)
	if err != nil || len(within)+len(without) == 0 {
		return pool, err
	}
	kept, keptErr := p.Driver.Selectors.Inside(ctx, pool, within)
	left, leftErr := p.Driver.Selectors.Inside(ctx, pool, without)
	if err := errors.Join(keptErr, leftErr); errors.Is(err, browser.ErrStale) {
		return nil, &Miss{Reason: "the page changed while it was read"}
	} else if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(pool, func(c match.Candidate) bool { return within != nil && !kept[c.Handle] || left[c.Handle] }), nil
}

// Snapshot copies the part of the page that is in a scope.
func (p *Page) Snapshot(ctx context.Context, scope Scope, controls bool) (*dom.Page, error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	within, without, err := p.bounds(ctx, scope)
	if err != nil {
		return nil, err
	}
	page, err := p.Driver.Reader.Snapshot(ctx, controls)
	if err == nil {
		page.Confine(within, without)
	}
	return page, err
}

// pointedAt returns the one element that a selector names. Unless exactly, that is the control which it is a part of.
func (p *Page) pointedAt(ctx context.Context, selector string, exactly bool) (match.Candidate, error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	found, err := p.resolve(ctx, selector)
	switch {
	case err != nil:
		return match.Candidate{}, err
	case len(found) != 1:
		return match.Candidate{}, &Miss{Reason: fmt.Sprintf("%d elements have the selector %q", len(found), selector)}
	case !exactly:
		found[0], err = p.Driver.Selectors.ControlAround(ctx, found[0])
	}
	var element match.Candidate
	if err == nil {
		element, err = p.Driver.Reader.Describe(ctx, found[0])
	}
	if errors.Is(err, browser.ErrStale) {
		err = &Miss{Reason: fmt.Sprintf("the element with the selector %q is not visible", selector)}
	}
	return element, err
}
