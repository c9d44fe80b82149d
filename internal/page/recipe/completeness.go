package recipe

import (
	"cmp"
	"fmt"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/lists"
)

// ListEvidence is what was true of a list when it was learned, beyond the rules that read it. Lists within a list's items
// have none.
type ListEvidence struct {
	// Around is what stood beside the list. It is nil until a recipe that was stored without it has had a good run.
	Around *lists.Evidence `json:"around,omitempty"`
	// Nothing is how the page says that the list is empty. Only a recipe with Empty has it.
	Nothing *lists.Nothing `json:"nothing,omitempty"`
	// Traits has marks of how the items were built, and Others those of the elements beside them or like them that were none.
	Traits string `json:"traits,omitempty"`
	Others string `json:"others,omitempty"`
	// Totals has marks of the rows that summed up the others and were no items, and Odd those of the items that looked like none.
	Totals string `json:"totals,omitempty"`
	Odd    string `json:"odd,omitempty"`
	// Sections has marks of how the sections under its sub-headings were built.
	Sections string `json:"sections,omitempty"`
	// Alone has those texts of Every that each item had with no other word.
	Alone []string `json:"alone,omitempty"`
	// LimitBy is the slot of the variable that says how many items are asked for.
	LimitBy string   `json:"limitBy,omitempty"`
	Bounds  []Bound  `json:"bounds,omitempty"`
	Unshown *Unshown `json:"unshown,omitempty"`
}

// checkComplete says why the items that the rules found may be others than those that were asked for, or is nil.
func (l *List) checkComplete() *Miss {
	r, s := l.recipe, l.scope
	if notice := nothingFound(s); notice != "" && !r.Notice {
		return &Miss{Reason: fmt.Sprintf("the page says %s, so its items are not what was asked for", show(notice)), weak: true}
	}
	if r.Around != nil {
		if notice := r.Around.Notice(l.Around()); notice != "" {
			return &Miss{Reason: fmt.Sprintf("the page now says %s beside %s, so its items may not be what was asked for", notice, r.subject()), weak: true}
		}
	}
	asked := l.Items
	if l.Limit > 0 {
		asked = asked[:min(len(asked), l.Limit)]
	}
	return firstMiss(
		func() *Miss { return r.checkSections(s, l.Items) },
		func() *Miss { return r.checkConditions(s, asked) },
		func() *Miss { return r.checkUnshown(asked) },
		func() *Miss { return r.checkStrangers(asked) },
		func() *Miss { return r.checkOddItems(s, asked) },
		func() *Miss { return r.checkSiblings(l.Items) },
		func() *Miss { return r.checkLookalikes(s, l.Items) },
	)
}

// firstMiss runs some checks until one fails.
func firstMiss(checks ...func() *Miss) *Miss {
	for _, check := range checks {
		if miss := check(); miss != nil {
			return miss
		}
	}
	return nil
}

// learnCompleteness notes what held for an example's items, of which it gave so many.
func (l learner) learnCompleteness(r *Recipe, s scope, items []*dom.Node, given int) error {
	r.learnSections(s, items)
	r.Others = ""
	if len(items) == 0 {
		return nil
	}
	l.learnSiblings(r, s, items)
	if s.isPage() {
		r.Traits = traitMarks(items)
		r.Odd = oddMarks(items)
		l.learnLookalikes(r, s, items)
	}
	return l.learnConditions(r, s, items, given)
}

// inheritSurroundings makes the lists of a recipe that was learned on a changed page as wary of further pages as the old ones.
func (r *Recipe) inheritSurroundings(old *Recipe) {
	for i, field := range r.Fields {
		if i < len(old.Fields) {
			field.inheritSurroundings(old.Fields[i])
		}
	}
	switch {
	case r.Around == nil:
	case old.Around != nil:
		r.Around.Inherit(old.Around)
	case old.OnePage:
		r.Around, r.OnePage = nil, true
	}
	if r.Item != nil && old.Item != nil {
		r.Limit, r.LimitBy = cmp.Or(old.Limit, r.Limit), cmp.Or(old.LimitBy, r.LimitBy)
	}
}
