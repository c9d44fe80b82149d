package match

import (
	"slices"

	"github.com/rote/rote/internal/words"
)

// traits are what can tell an element from its look-alikes, other than their data, the most lasting first.
var traits = []string{"role", "region", "menu", "name", "stamp", "leads"}

// trait returns one of the candidate's traits.
func (c Candidate) trait(name string) string {
	switch name {
	case "role":
		return c.Role
	case "region":
		return c.Region
	case "leads":
		return c.leads()
	case "menu":
		if slices.ContainsFunc(c.Containers, func(each Container) bool { return each.Kind == Opener }) {
			return "open"
		}
		return ""
	}
	return c.Marks[name]
}

// trait returns the trait that the element had.
func (t *Target) trait(name string) string {
	switch name {
	case "role":
		return t.Role
	case "region":
		return t.Region
	case "leads":
		return t.Leads
	}
	return t.Marks[name]
}

// forgetSharedClass keeps an icon's class from standing for its picture under the pointer, if other icons have it too.
func (t *Target) forgetSharedClass(element Candidate, pool []Candidate) {
	isAnotherIcon := func(c Candidate) bool {
		return c.Marks["class"] == t.Marks["class"] && c.Marks["icon"] != "" && c.Marks["icon"] != element.Marks["icon"]
	}
	if t.isDrawn() && slices.ContainsFunc(pool, isAnotherIcon) {
		delete(t.Marks, "class")
	}
}

// tellApart finds the traits that tell the element from the look-alikes that share its anchors, and reports whether
// they do.
func (t *Target) tellApart(choice Choice, pool []Candidate) bool {
	element := choice.Element
	pool = t.anchored(t.named(pool, choice.Vars), choice.Vars)
	rivals := keep(pool, func(c Candidate) bool { return !t.areOne(c, element) })
	for _, trait := range traits {
		left := keep(rivals, func(c Candidate) bool { return c.trait(trait) == element.trait(trait) })
		if len(left) == len(rivals) || !tells(trait, choice, rivals) {
			continue
		}
		rivals = left
		t.Exact = append(t.Exact, trait)
		if t.trait(trait) != element.trait(trait) {
			if t.Marks == nil {
				t.Marks = map[string]string{}
			}
			t.Marks[trait] = element.trait(trait)
		}
	}
	if twins := t.anchored(pool, choice.Vars); len(twins) > 1 {
		t.Index = slices.IndexFunc(twins, func(c Candidate) bool { return c.Handle == element.Handle })
	}
	if !choice.Settled {
		t.Twins = len(t.anchored(pool, choice.Vars))
	}
	return len(rivals) == 0
}

// tells reports whether a trait says what the element is for, and not only which item it is in.
func tells(trait string, choice Choice, rivals []Candidate) bool {
	element := choice.Element
	switch trait {
	case "name": // In rows, a field's name attribute is only its position.
		return !slices.ContainsFunc(rivals, element.IsRowLike) && stableMarks(element, choice.Vars)["name"] == element.Marks["name"]
	case "leads":
		isFixed := len(choice.picking()) == 0 && !choice.Vars.Within(element.destination())
		isAlternative := func(c Candidate) bool {
			return c.hasPlainRowText() && element.hasPlainRowText() && c.Marks["place"] == element.Marks["place"]
		}
		return element.destination() != "" && isFixed && !slices.ContainsFunc(rivals, isAlternative) &&
			!slices.ContainsFunc(rivals, func(c Candidate) bool { return element.IsRowLike(c) && c.hasPlainRowText() })
	case "stamp":
		return !slices.ContainsFunc(rivals, func(c Candidate) bool { return element.IsRowLike(c) })
	}
	return true
}

// IsRowLike reports whether another element stands in another row as this one does in its own.
func (c Candidate) IsRowLike(other Candidate) bool {
	return c.isInRow() && other.isInRow() && c.List.Shape == other.List.Shape && c.List.Item != other.List.Item
}

// areOne reports whether it makes no difference which of two candidates is operated. Links in two rows may have one
// destination and still act on their own rows, unless they are themselves what a variable names.
func (t *Target) areOne(a, b Candidate) bool {
	// A pager above a list and its copy below look like two rows that say the same.
	rowsDiffer := a.hasPlainRowText() && !slices.Equal(a.Texts(Row), b.Texts(Row))
	forRows := a.IsRowLike(b) && (slices.ContainsFunc(t.Anchors, Anchor.isOfRow) || len(words.Slots(t.Name)) == 0 && rowsDiffer)
	return a.Handle == b.Handle || a.Same(b) && !forRows
}

// withTwins adds to what was found the candidates that share its row and have the anchors too. Such a row is a whole
// list, in which a text's key is only its place.
func (t *Target) withTwins(found, pool []Candidate, vars words.Vars) []Candidate {
	if len(found) != 1 {
		return found
	}
	one := found[0]
	return keep(pool, func(c Candidate) bool {
		return c.Handle == one.Handle || slices.Equal(c.Texts(Row), one.Texts(Row)) &&
			!all(t.Anchors, func(a Anchor) bool { return a.holds(c, vars) }) &&
			all(t.Anchors, func(a Anchor) bool { return a.holdsWithin(c, vars) })
	})
}

// single removes what is surely not the target from candidates that all have its name and anchors.
func (t *Target) single(pool []Candidate, vars words.Vars) []Candidate {
	// One change is a redesign. Another kind of element in another part of the page is another element.
	pool = keep(pool, func(c Candidate) bool { return c.Role == t.Role || c.Region == t.Region })
	if t.SetBack != outsideMonth {
		pool = prefer(pool, func(c Candidate) bool { return c.SetBack != outsideMonth })
	}
	twins := pool
	pool = prefer(pool, func(c Candidate) bool { return c.Region == t.Region })
	if t.NameRule == partName {
		pool = prefer(pool, func(c Candidate) bool { return is(c.Name, vars.Fill(t.Name), false) })
	}
	if isSlot(t.Name) { // Of "No" and "no", the one that is written like the value is meant.
		pool = prefer(pool, func(c Candidate) bool { return words.Clean(c.Name) == words.Clean(vars.Fill(t.Name)) })
	}
	for _, anchor := range t.Anchors { // So it is with the text that names a row.
		if anchor.Kind == Row && isSlot(anchor.Text) {
			pool = prefer(pool, func(c Candidate) bool { return anchor.isSpelledIn(c, vars) })
		}
	}
	// A wrapper is one with the link that it holds, and only through that with the link's twins.
	standsForAll := func(one Candidate) bool { return all(pool, func(c Candidate) bool { return t.areOne(c, one) }) }
	if len(pool) < 2 || !slices.ContainsFunc(pool, standsForAll) {
		return pool
	}
	// These all do the same. The one that was chosen is still clicked, since a page may count its clicks.
	pool = prefer(pool, func(c Candidate) bool { return c.Role == t.Role })
	pool = prefer(pool, func(c Candidate) bool { return c.Marks["place"] == t.Place })
	switch {
	case len(pool) == 1 || t.Twins == 0:
		return pool[:1]
	case len(twins) == t.Twins && t.Index >= 0 && t.Index < len(twins):
		return twins[t.Index : t.Index+1]
	}
	return pool
}

// prefer keeps the candidates that pass a test, unless none does.
func prefer(pool []Candidate, test func(Candidate) bool) []Candidate {
	if passed := keep(pool, test); len(passed) > 0 {
		return passed
	}
	return pool
}
