package browser

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
)

var absoluteXPath = regexp.MustCompile(`^\s*(xpath=)?/[^/]`)

// Resolve returns the elements that a CSS selector or an XPath names: the visible ones, if any are. See js/selector.js.
// One that names nothing in the main document is tried in each frame, unless it is an absolute XPath.
func (d *DOM) Resolve(ctx context.Context, selector string) (found []dom.Handle, err error) {
	err = d.tabs.withDocuments(ctx, func(docs []document) (err error) {
		found, err = docs[0].resolve(ctx, selector, docs)
		if err != nil || len(found) > 0 || absoluteXPath.MatchString(selector) {
			return err
		}
		for _, doc := range docs[1:] {
			inFrame, err := doc.resolve(ctx, selector, docs)
			if err != nil {
				return err
			}
			found = append(found, inFrame...)
		}
		return nil
	})
	return found, err
}

// resolve applies a selector to one document. If the selector leads into an <iframe>, it follows it there.
func (d document) resolve(ctx context.Context, selector string, docs []document) (found []dom.Handle, err error) {
	var resolved struct {
		Refs  []int
		Rest  string // If it is not "", Refs are <iframe> elements, and this is to be applied inside them.
		Fault string
	}
	if err := d.call("resolve", selector).decode(ctx, &resolved); err != nil {
		return nil, err
	}
	if resolved.Fault != "" {
		return nil, &BadSelector{Selector: selector, Fault: resolved.Fault}
	}
	if resolved.Rest == "" {
		for _, ref := range resolved.Refs {
			found = append(found, d.handle(ref))
		}
		return found, nil
	}
	for _, inner := range docs {
		if inner.parent != d.id {
			continue
		}
		_, iframe, err := inner.owner(ctx)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(resolved.Refs, iframe) {
			continue
		}
		inFrame, err := inner.resolve(ctx, resolved.Rest, docs)
		if err != nil {
			return nil, err
		}
		found = append(found, inFrame...)
	}
	return found, nil
}

// ControlAround returns the element that a person means by pointing at this one, such as the button around an icon.
func (d *DOM) ControlAround(ctx context.Context, element dom.Handle) (dom.Handle, error) {
	err := d.callInFrame(ctx, element.Frame, "meant", element.Ref, &element.Ref)
	return element, err
}

// Selector returns the XPath of an element that has just been found, through any frames around it.
func (d *DOM) Selector(ctx context.Context, element match.Candidate) (string, error) {
	path := element.Path
	outward := element.Frames
	if path == "" {
		outward = slices.Concat([]dom.Handle{element.Handle}, element.Frames)
	}
	for _, handle := range outward {
		var part struct{ Path string }
		if err := d.callInFrame(ctx, handle.Frame, "xpathOf", handle.Ref, &part); err != nil {
			return "", err
		}
		path = part.Path + path
	}
	return "xpath=" + path, nil
}

// Inside returns the elements of the pool that are, or are inside, one of the outer elements.
func (d *DOM) Inside(ctx context.Context, pool []match.Candidate, outers []dom.Handle) (map[dom.Handle]bool, error) {
	inside := map[dom.Handle]bool{}
	for _, outer := range outers {
		doc, err := d.tabs.document(outer.Frame)
		if err != nil {
			return nil, staleIfMovedOn(err)
		}
		elements := byRefInFrame(pool, outer.Frame)
		if len(elements) == 0 {
			continue
		}
		request := struct {
			Outer int   `json:"outer"`
			Inner []int `json:"inner"`
		}{outer.Ref, slices.Collect(maps.Keys(elements))}
		var refs []int
		if err := doc.call("containing", request).decode(ctx, &refs); err != nil {
			return nil, staleIfMovedOn(err)
		}
		for _, ref := range refs {
			for _, element := range elements[ref] {
				inside[element] = true
			}
		}
	}
	return inside, nil
}

// byRefInFrame groups the elements of a pool by what stands for them in one frame: themselves, or the <iframe> that
// they are in.
func byRefInFrame(pool []match.Candidate, frame string) map[int][]dom.Handle {
	elements := map[int][]dom.Handle{}
	for _, element := range pool {
		for _, handle := range slices.Concat([]dom.Handle{element.Handle}, element.Frames) {
			if handle.Frame == frame {
				elements[handle.Ref] = append(elements[handle.Ref], element.Handle)
			}
		}
	}
	return elements
}
