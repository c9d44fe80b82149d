package action

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
)

// finder reads the page for one call: within the call's scope, and with its variables. It changes nothing on the page.
type finder struct {
	driver  Driver
	timeout time.Duration
	call    Call
}

func (f *finder) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return withTimeout(ctx, f.timeout)
}

// pierce lets later reads see into closed shadow roots, and reports whether the page has any.
func (f *finder) pierce(ctx context.Context) (bool, error) {
	ctx, cancel := f.withTimeout(ctx)
	defer cancel()
	return f.driver.Reader.PierceClosedRoots(ctx)
}

// find returns the element that is a target, or a *match.Miss. It also returns the candidates among which it decided.
func (f *finder) find(ctx context.Context, target *match.Target) (element match.Candidate, pool []match.Candidate, err error) {
	if target.Closed {
		if _, err := f.driver.Reader.PierceClosedRoots(ctx); err != nil {
			return match.Candidate{}, nil, err
		}
	}
	vars := f.call.allVars()
	query := target.Query(vars)
	query.Brief = !target.NeedsItsList()
	pool, err = f.search(ctx, query)
	if err != nil {
		return match.Candidate{}, nil, err
	}
	element, err = target.Find(pool, vars)
	return element, pool, err
}

// findOnto returns the element on which a drag ends, or a *match.Miss. For any other move it returns no element.
func (f *finder) findOnto(ctx context.Context, move Move) (match.Candidate, error) {
	if move.Onto == nil {
		return match.Candidate{}, nil
	}
	onto, _, err := f.find(ctx, move.Onto)
	return onto, err
}

// search returns the candidates for a query that are in the scope.
func (f *finder) search(ctx context.Context, query match.Query) ([]match.Candidate, error) {
	within, ignored, err := f.resolveScope(ctx)
	if err != nil {
		return nil, err
	}
	pool, err := f.driver.Reader.Search(ctx, query)
	if err != nil || len(within)+len(ignored) == 0 {
		return pool, err
	}
	isWithin, withinErr := f.driver.Selectors.Inside(ctx, pool, within)
	isIgnored, ignoredErr := f.driver.Selectors.Inside(ctx, pool, ignored)
	err = errors.Join(withinErr, ignoredErr)
	if errors.Is(err, browser.ErrStale) {
		return nil, missf("the page changed while it was read")
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(pool, func(c match.Candidate) bool {
		return within != nil && !isWithin[c.Handle] || isIgnored[c.Handle]
	}), nil
}

// searcher returns search as package match takes it.
func (f *finder) searcher(ctx context.Context) match.Search {
	return func(query match.Query) ([]match.Candidate, error) { return f.search(ctx, query) }
}

// resolveScope returns the elements that the scope keeps to, or nil for the whole page, and those that it ignores.
func (f *finder) resolveScope(ctx context.Context) (within, ignored []dom.Handle, err error) {
	scope := f.call.Scope
	if scope.Selector != "" {
		within, err = f.resolve(ctx, scope.Selector)
		if err != nil {
			return nil, nil, err
		}
		if len(within) == 0 {
			return nil, nil, missf("nothing on the page has the selector %q", scope.Selector)
		}
	}
	for _, selector := range scope.Ignore {
		found, err := f.resolve(ctx, selector)
		if err != nil {
			return nil, nil, err
		}
		ignored = append(ignored, found...)
	}
	return within, ignored, nil
}

func (f *finder) resolve(ctx context.Context, selector string) ([]dom.Handle, error) {
	found, err := f.driver.Selectors.Resolve(ctx, selector)
	if is[*browser.BadSelector](err) {
		return nil, &BadCall{err}
	}
	return found, err
}

// snapshot copies the part of the page that is in the scope.
func (f *finder) snapshot(ctx context.Context, controls bool) (*dom.Page, error) {
	ctx, cancel := f.withTimeout(ctx)
	defer cancel()
	within, ignored, err := f.resolveScope(ctx)
	if err != nil {
		return nil, err
	}
	page, err := f.driver.Reader.Snapshot(ctx, controls)
	if err == nil {
		page.Confine(within, ignored)
	}
	return page, err
}

// fullSnapshot is a snapshot to learn from. It looks into closed shadow roots, and waits for the scope to appear.
func (f *finder) fullSnapshot(ctx context.Context, controls bool) (page *dom.Page, err error) {
	err = f.retry(ctx, min(f.timeout, shortPatience), func() error {
		hasClosedRoots, err := f.pierce(ctx)
		if err != nil {
			return err
		}
		page, err = f.snapshot(ctx, controls)
		if err != nil {
			return err
		}
		page.Closed = hasClosedRoots
		return nil
	})
	return page, err
}

// bySelector returns the one element that a selector names. Unless exact, it returns the control that this element is
// a part of.
func (f *finder) bySelector(ctx context.Context, selector string, exact bool) (element match.Candidate, err error) {
	ctx, cancel := f.withTimeout(ctx)
	defer cancel()
	found, err := f.resolve(ctx, selector)
	if err != nil {
		return match.Candidate{}, err
	}
	if len(found) != 1 {
		return match.Candidate{}, missf("%d elements have the selector %q", len(found), selector)
	}
	handle := found[0]
	if !exact {
		handle, err = f.driver.Selectors.ControlAround(ctx, handle)
	}
	if err == nil {
		element, err = f.driver.Reader.Describe(ctx, handle)
	}
	if errors.Is(err, browser.ErrStale) {
		return match.Candidate{}, missf("the element with the selector %q is not visible", selector)
	}
	return element, err
}

// addSelectors gives an interaction the selector of its element and, for a drag, that of the element where it ends.
func (f *finder) addSelectors(ctx context.Context, interaction *Interaction, onto match.Candidate) (err error) {
	interaction.Selector, err = f.driver.Selectors.Selector(ctx, interaction.Element)
	if err == nil && interaction.Method == browser.Drag {
		interaction.Argument, err = f.driver.Selectors.Selector(ctx, onto)
	}
	return err
}
