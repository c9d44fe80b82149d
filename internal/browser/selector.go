package browser

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
)

// BadSelector is a selector that cannot be read.
type BadSelector struct{ Selector, Fault string }

func (b *BadSelector) Error() string { return fmt.Sprintf("the selector %q: %s", b.Selector, b.Fault) }

// Resolve returns the elements that a CSS selector or an XPath names: the visible ones, if any are. See selector.js.
// One that names nothing in the main document is tried in each frame.
func (part *DOM) Resolve(ctx context.Context, selector string) (found []dom.Handle, err error) {
	s := part.session
	err = s.onPage(ctx, func(places []place) error {
		if found, err = places[0].resolve(ctx, selector, places); err != nil || len(found) > 0 || absolute.MatchString(selector) {
			return err
		}
		for _, p := range places[1:] {
			some, err := p.resolve(ctx, selector, places)
			if found = append(found, some...); err != nil {
				return err
			}
		}
		return nil
	})
	return found, err
}

var absolute = regexp.MustCompile(`^\s*(xpath=)?/[^/]`)

func (p place) resolve(ctx context.Context, selector string, places []place) (found []dom.Handle, err error) {
	var resolved struct {
		Refs        []int
		Rest, Fault string
	}
	if err := p.call("resolve", selector).into(ctx, &resolved); err != nil {
		return nil, err
	}
	if resolved.Fault != "" {
		return nil, &BadSelector{selector, resolved.Fault}
	}
	if resolved.Rest == "" {
		for _, ref := range resolved.Refs {
			found = append(found, dom.Handle{Frame: p.id, Ref: ref})
		}
		return found, nil
	}
	for _, inner := range places {
		if inner.parent != p.id {
			continue
		}
		_, ref, err := inner.owner(ctx)
		var some []dom.Handle
		if err == nil && slices.Contains(resolved.Refs, ref) {
			some, err = inner.resolve(ctx, resolved.Rest, places)
		}
		if found = append(found, some...); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// ControlAround returns the element that a person means by pointing at this one, such as the button around an icon.
func (part *DOM) ControlAround(ctx context.Context, element dom.Handle) (dom.Handle, error) {
	s := part.session
	p, err := s.place(element.Frame)
	if err == nil {
		err = p.call("meant", element.Ref).into(ctx, &element.Ref)
	}
	return element, stale(err)
}

// Selector returns the XPath at which an element stands that has just been found.
func (part *DOM) Selector(ctx context.Context, element match.Candidate) (string, error) {
	s := part.session
	path, unknown := element.Path, element.Frames
	if path == "" {
		unknown = append([]dom.Handle{element.Handle}, unknown...)
	}
	for _, handle := range unknown {
		p, err := s.place(handle.Frame)
		var own struct{ Path string }
		if err == nil {
			err = p.call("xpathOf", handle.Ref).into(ctx, &own)
		}
		if path = own.Path + path; err != nil {
			return "", stale(err)
		}
	}
	return "xpath=" + path, nil
}

// Inside returns the elements of the pool that are, or are inside, one of the outer elements.
func (part *DOM) Inside(ctx context.Context, pool []match.Candidate, outers []dom.Handle) (map[dom.Handle]bool, error) {
	s := part.session
	inside := map[dom.Handle]bool{}
	for _, outer := range outers {
		// In the outer element's document, an element of a frame is represented by that frame's <iframe>.
		represented := map[int][]dom.Handle{}
		for _, c := range pool {
			for _, handle := range append([]dom.Handle{c.Handle}, c.Frames...) {
				if handle.Frame == outer.Frame {
					represented[handle.Ref] = append(represented[handle.Ref], c.Handle)
				}
			}
		}
		p, err := s.place(outer.Frame)
		var refs []int
		if err == nil && len(represented) > 0 {
			err = p.call("containing", params{"outer": outer.Ref, "inner": slices.Collect(maps.Keys(represented))}).into(ctx, &refs)
		}
		if err != nil {
			return nil, stale(err)
		}
		for _, ref := range refs {
			for _, handle := range represented[ref] {
				inside[handle] = true
			}
		}
	}
	return inside, nil
}

// stale turns the browser's word that the page has moved on into ErrStale.
func stale(err error) error {
	if movedOn(err) {
		return ErrStale
	}
	return err
}
