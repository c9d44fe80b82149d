package browser

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
)

// onPage calls read with the current tab's frames, and again if the page moves on meanwhile.
func (s *Session) onPage(ctx context.Context, read func(places []place) error) error {
	for {
		if err := s.await(ctx, func() bool {
			t := s.current
			return t == nil || t.crashed || t.ready && !t.parsing && t.frames[t.id].world != 0
		}); err != nil {
			return err
		}
		places, err := s.places()
		if err == nil {
			err = read(places)
		}
		if !movedOn(err) {
			return err
		}
		if err := s.Pause(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
}

// Pause gives the page some time before it is looked at again.
func (s *Session) Pause(ctx context.Context, longest time.Duration) error {
	return s.awaitUntil(ctx, time.Now().Add(longest), func() bool { return false })
}

// Search returns the visible elements of every frame that answer a query.
func (part *DOM) Search(ctx context.Context, query match.Query) (found []match.Candidate, err error) {
	s := part.session
	err = s.onPage(ctx, func(places []place) error {
		found = nil
		asked := make([]evaluation, len(places))
		for i, p := range places {
			asked[i] = p.call("search", query)
		}
		for i, p := range places {
			var some []match.Candidate
			err := asked[i].into(ctx, &some)
			if err == nil && len(some) > 0 {
				some, err = p.locate(ctx, some)
			}
			if err != nil {
				return err
			}
			found = append(found, some...)
		}
		return nil
	})
	return found, err
}

// locate adds to candidates what their frame says of them. A hidden frame has none.
func (p place) locate(ctx context.Context, candidates []match.Candidate) ([]match.Candidate, error) {
	for i := range candidates {
		candidates[i].Frame = p.id
	}
	for p.parent != "" {
		parent, ref, err := p.owner(ctx)
		if err != nil {
			return nil, err
		}
		var owner *match.Candidate
		if err := parent.call("describeRef", ref).into(ctx, &owner); err != nil || owner == nil {
			return nil, err
		}
		for i := range candidates {
			candidates[i].Frames = append(candidates[i].Frames, dom.Handle{Frame: parent.id, Ref: ref})
			candidates[i].Home = slices.Concat(candidates[i].Home, []string{"frame " + cmp.Or(owner.Name, owner.Marks["site"])}, owner.Home)
			candidates[i].Closed = candidates[i].Closed || owner.Closed
			if owner.Name != "" {
				candidates[i].Facts = append(candidates[i].Facts, match.Fact{Kind: match.Frame, Text: owner.Name})
			}
			for _, fact := range owner.Facts {
				if fact.Kind != match.Row && fact.Kind != match.Column {
					candidates[i].Facts = append(candidates[i].Facts, fact)
				}
			}
		}
		p = parent
	}
	return candidates, nil
}

// ErrStale means that an element has gone or changed since it was seen, and received nothing.
var ErrStale = &Obstacle{What: "no longer there", Stale: true}

// Describe returns the candidate for an element of a Snapshot.
func (part *DOM) Describe(ctx context.Context, element dom.Handle) (match.Candidate, error) {
	s := part.session
	p, err := s.place(element.Frame)
	var described *match.Candidate
	if err == nil {
		err = p.call("describeRef", element.Ref).into(ctx, &described)
	}
	var located []match.Candidate
	if err == nil && described != nil {
		located, err = p.locate(ctx, []match.Candidate{*described})
	}
	switch {
	case len(located) == 1:
		return located[0], nil
	case err == nil || movedOn(err):
		return match.Candidate{}, ErrStale
	}
	return match.Candidate{}, err
}

// Snapshot copies the current tab. Only with controls does it describe them and give handles, which costs more.
func (part *DOM) Snapshot(ctx context.Context, controls bool) (page *dom.Page, err error) {
	s := part.session
	err = s.onPage(ctx, func(places []place) error {
		pages := make([]*dom.Page, len(places))
		nodes := map[dom.Handle]*dom.Node{}
		for i, p := range places {
			if err := p.call("snapshot", controls).into(ctx, &pages[i]); err != nil {
				return err
			}
			for node := range pages[i].Root.All() {
				if node.Ref != 0 {
					node.Frame = p.id
					nodes[node.Handle] = node
				}
			}
		}
		for i, p := range places[1:] {
			parent, ref, err := p.owner(ctx)
			if err != nil {
				return err
			}
			if owner := nodes[dom.Handle{Frame: parent.id, Ref: ref}]; owner != nil {
				owner.Kids, owner.Block = []*dom.Node{pages[i+1].Root}, true
			}
		}
		page = pages[0]
		page.Root.Link()
		return nil
	})
	return page, err
}

// Focused returns the element that has the keyboard, if any has.
func (part *DOM) Focused(ctx context.Context) (element dom.Handle, err error) {
	s := part.session
	err = s.onPage(ctx, func(places []place) error {
		for _, p := range places {
			if err := p.call("focused", nil).into(ctx, &element.Ref); err != nil || element.Ref != 0 {
				element.Frame = p.id
				return err
			}
		}
		return nil
	})
	return element, err
}

// DOM reads the elements of a session's current tab.
type DOM struct{ session *Session }
