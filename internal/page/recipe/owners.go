package recipe

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Rules lead to a place. Owners see to it that the place is still about what the instruction says: the overdue tasks and
// not the upcoming ones, or the balance of this customer and not of the last.

// The kinds of Owner, the most telling first.
const (
	inTitle   = "title"   // a heading or a box's title above the value
	inChoice  = "choice"  // the selected tab or filter
	inLabel   = "label"   // the value of the label in Key, such as "Name:"
	onPage    = "page"    // any text or field of the page, or its address
	notShown  = "unshown" // a variable that the page does not show; ID digests its value
	unsaidTab = "tab"     // a tab that the instruction does not speak of; ID digests its title
)

// Owner is something that a value belonged to, and that a rerun must find again. Its Text has a variable's slot, or words
// of the instruction.
type Owner struct {
	Kind string `json:"kind"`
	Text string `json:"text,omitempty"`
	Key  string `json:"key,omitempty"`
	ID   string `json:"id,omitempty"`
	// Whole says that Text was all of what the page said there.
	Whole bool `json:"whole,omitempty"`
}

// learnOwners gives each value and list of a recipe its owners. The variables that some rule has a slot for need none.
func (l learner) learnOwners(top *Recipe, s scope) {
	slots := words.Slots(string(schema.Encode(top)))
	var visit func(r *Recipe)
	visit = func(r *Recipe) {
		for _, field := range r.Fields {
			visit(field)
		}
		if r.Type == "object" || r.Empty != "" || r.Anywhere() {
			return
		}
		at := r.placeOn(s)
		for _, name := range slices.Sorted(maps.Keys(s.vars)) {
			if owner, ok := l.ownerFor(name, at, s); ok && !slices.Contains(slots, name) {
				r.Owners = append(r.Owners, owner)
			}
		}
		if at != nil {
			r.Owners = append(r.Owners, l.saidOwners(r, at, s)...)
		}
	}
	visit(top)
}

// ChosenPlaces returns the nodes that the recipe chooses on a page: those of its single values, and the first item of a list
// that it reads only the start of.
func (r *Recipe) ChosenPlaces(page *dom.Page, vars words.Vars) (places []*dom.Node) {
	for _, field := range r.Fields {
		places = append(places, field.ChosenPlaces(page, vars)...)
	}
	if r.Item != nil && r.Limit == 0 && r.LimitBy == "" {
		return nil
	}
	if at := r.placeOn(pageScope(page, vars)); at != nil {
		places = append(places, at)
	}
	return places
}

// placeOn returns the node from which a value is read, or a list's first item. It is nil for what the page does not show.
func (r *Recipe) placeOn(s scope) *dom.Node {
	if r.Item != nil {
		if items, _ := r.items(s); len(items) > 0 {
			return items[0]
		}
	}
	for _, rule := range r.Rules {
		if at := rule.look(s, r.Type).at; at != nil {
			return at
		}
	}
	return nil
}

// ownerFor returns the most telling place in which the page shows a variable's value.
func (l learner) ownerFor(name string, at *dom.Node, s scope) (Owner, bool) {
	slot := "%" + name + "%"
	if l.Sifted {
		// The task's values are only on offer. One counts if it is the name of a part of the page.
		for _, owner := range []Owner{{Kind: inChoice, Text: slot, Whole: true}, {Kind: inTitle, Text: slot, Whole: true}} {
			isPart := func(n *dom.Node) bool { return owner.isIn(n.Text(), s) && !l.isData(n, s) }
			if at != nil && slices.ContainsFunc(owner.places(at, s), isPart) {
				return owner, true
			}
		}
		return Owner{}, false
	}
	if !slices.Contains(words.Slots(l.Instruction), name) || words.Clean(s.vars[name]) == "" {
		return Owner{}, false
	}
	candidates := []Owner{{Kind: inTitle, Whole: true}, {Kind: inChoice, Whole: true}}
	for _, text := range s.root.Texts() {
		if label := labelOf(text, s.root); same(text.Text(), s.vars[name]) && label != nil && isSureLabel(label, nil, s) {
			candidates = append(candidates, Owner{Kind: inLabel, Key: label.Text(), Whole: true})
		}
	}
	for _, owner := range append(candidates, Owner{Kind: inTitle}, Owner{Kind: onPage}) {
		if owner.Text = slot; (at != nil || owner.Kind == inLabel || owner.Kind == onPage) && owner.holds(at, s) {
			return owner, true
		}
	}
	// A script's earlier steps may have seen to the value. A single action has nothing but the page.
	return Owner{Kind: notShown, Text: slot, ID: digest(words.Fold(s.vars[name]))}, l.Single
}

// saidOwners returns the titles and choices above a value that the instruction's own words speak of.
func (l learner) saidOwners(r *Recipe, at *dom.Node, s scope) (owners []Owner) {
	said := words.Unslotted(l.Instruction)
	add := func(kind string, places []*dom.Node, mustBeWhole bool) {
		for _, place := range places {
			title := withoutCount(place.Text())
			shared := sharedTerms(title, said)
			isWhole := words.Has(said, title) || len(shared) == len(words.Terms(title))
			// A title that only has the value's name is its label, and the rules see to that.
			isLabel := r.Item == nil && r.Name != "" && len(sharedTerms(strings.Join(shared, " "), l.nameOf(&schema.Shape{Name: r.Name}))) == len(shared)
			switch {
			case !isName(title) || at.Inside(place) || l.isData(place, s) || s.vars.Within(title):
			case isWhole && (!isLabel || len(shared) == 0):
				owners = append(owners, Owner{Kind: kind, Text: title})
				return
			case len(shared) > 0 && !isLabel && !mustBeWhole:
				owners = append(owners, Owner{Kind: kind, Text: strings.Join(shared, " ")})
				return
			}
		}
	}
	if add(inTitle, headingsOver(at, s.root), false); owners == nil {
		add(inTitle, boxTitlesOver(at, s.root), true)
	}
	choices := choicesBefore(at, s.root)
	add(inChoice, choices, false)

	// In a script, an earlier step may choose the tab by a value.
	isBound := func(owner Owner) bool { return owner.Kind == inChoice }
	if l.Single && len(choices) > 0 && isTabOf(choices[0], at) && !slices.ContainsFunc(slices.Concat(r.Owners, owners), isBound) {
		owners = append(owners, Owner{Kind: unsaidTab, ID: tabID(choices[0])})
	}
	return owners
}

// sharedTerms returns the telling words of a title that a text has too.
func sharedTerms(title, text string) []string {
	const shortest = 3
	hasTerm := words.HasTermOf(text)
	return slices.DeleteFunc(words.Terms(title), func(term string) bool {
		isTelling := len(term) >= shortest && len(words.Telling(term)) > 0
		return !isTelling || !hasTerm(term)
	})
}

func tabID(tab *dom.Node) string { return digest(words.Fold(withoutCount(tab.Text()))) }

// places returns the nodes whose texts can be the owner.
func (o Owner) places(at *dom.Node, s scope) []*dom.Node {
	switch o.Kind {
	case inTitle:
		return slices.Concat(headingsOver(at, s.root), boxTitlesOver(at, s.root))
	case inChoice, unsaidTab:
		return choicesBefore(at, s.root)
	case inLabel:
		return labelled(s.root, o.Key, fromPiece)
	}
	return nil
}

// isIn reports whether a text says what the owner did.
func (o Owner) isIn(text string, s scope) bool {
	wanted := s.vars.Fill(o.Text)
	switch {
	case o.Whole:
		return same(text, wanted) || same(withoutCount(text), wanted)
	case len(words.Slots(o.Text)) > 0:
		return words.Has(text, wanted)
	}
	hasTerm := words.HasTermOf(text)
	return !slices.ContainsFunc(words.Terms(wanted), func(term string) bool { return !hasTerm(term) })
}

// holds reports whether what is read at a node belongs to the owner. Where there is no node, only the whole page counts.
func (o Owner) holds(at *dom.Node, s scope) bool {
	wanted := s.vars.Fill(o.Text)
	switch {
	case o.Kind == notShown:
		return o.ID == digest(words.Fold(wanted))
	case o.Kind == onPage || at == nil && o.Kind != inLabel && len(words.Slots(o.Text)) > 0:
		return words.Clean(wanted) == "" || showsAnywhere(s, wanted)
	case at == nil && o.Kind != inLabel:
		return true
	case o.Kind == unsaidTab:
		tabs := o.places(at, s)
		return len(tabs) == 0 || !isTabOf(tabs[0], at) || tabID(tabs[0]) == o.ID
	}
	return slices.ContainsFunc(o.places(at, s), func(place *dom.Node) bool { return o.isIn(place.Text(), s) })
}

func showsAnywhere(s scope, value string) bool {
	address, _ := url.QueryUnescape(s.page.URL) // One that cannot be unescaped shows nothing.
	shown := []string{address, s.page.Title, s.root.Text()}
	for node := range s.root.All() {
		if node.Control != nil {
			shown = append(shown, node.Control.Value)
		}
	}
	return words.Vars{"value": value}.Within(strings.Join(shown, "\n"))
}

// checkOwners says which owner the node that a value is read from has lost, or is nil.
func (r *Recipe) checkOwners(at *dom.Node, s scope) *Miss {
	for _, owner := range r.Owners {
		if !owner.holds(at, s) {
			return &Miss{Reason: r.subject() + " " + owner.doubt(s), weak: true}
		}
	}
	return nil
}

func (o Owner) doubt(s scope) string {
	wanted := s.vars.Fill(o.Text)
	switch o.Kind {
	case inTitle:
		return fmt.Sprintf("does not stand under %q", wanted)
	case inChoice:
		return fmt.Sprintf("was read while %q was selected, and that is not selected now", wanted)
	case inLabel:
		return fmt.Sprintf("is on a page whose %q is not %q", o.Key, wanted)
	case notShown:
		return fmt.Sprintf("was learned for another value of %s, which the page does not show", o.Text)
	case unsaidTab:
		return "is in another tab than the one learned"
	}
	return fmt.Sprintf("is on a page that does not show %q", wanted)
}
