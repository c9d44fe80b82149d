package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

// Miss says why no element is surely the target.
type Miss struct {
	Reason string
	Absent bool // nothing like the target is there, as opposed to several, or a changed list
	// Twins says that several elements have all that the variables say of the target, so that no one could tell which is meant.
	Twins bool
}

func (m *Miss) Error() string { return m.Reason }

// Query asks the page for every element that could be the target or be taken for it.
func (t *Target) Query(vars words.Vars) Query {
	query := Query{Roles: family(t.Role), Shape: t.Shape, Topic: t.Topic, Part: t.NameRule == partName}
	if t.NameRule != anyName {
		query.Name = new(vars.Fill(t.Name))
	}
	for _, anchor := range t.Anchors {
		if anchor.Kind == Row && t.Pick == ByName {
			query.Nearby = append(query.Nearby, Label(vars.Fill(anchor.Text)))
		}
	}
	return query
}

// Find returns the candidate that is the target, or a *Miss. The pool is the page's answer to Query.
func (t *Target) Find(pool []Candidate, vars words.Vars) (Candidate, error) {
	if t.valuesDigest(vars) != t.Values {
		return Candidate{}, &Miss{Reason: fmt.Sprintf("the %s was chosen for another value of %%%s%%",
			t.describe(vars, 1), strings.Join(t.Depends, "%, %"))}
	}
	pool = t.named(pool, vars)
	switch t.Pick {
	case ByPosition:
		pool = t.atPosition(t.anchored(pool, vars))
	case ByJudgement:
		if len(pool) > 0 && (judged(pool) != t.Digest || t.Index < 0 || t.Index >= len(pool)) {
			return Candidate{}, &Miss{Reason: fmt.Sprintf(
				"the %s was chosen by comparing items, and they have changed", t.describe(vars, 1))}
		}
		if len(pool) > 0 {
			pool = t.anchored(pool[t.Index:t.Index+1], vars)
		}
	default:
		pool = t.single(t.withTwins(t.anchored(pool, vars), pool, vars), vars)
	}
	switch {
	case len(pool) > 1:
		return Candidate{}, &Miss{Reason: fmt.Sprintf("%d %s", len(pool), t.describe(vars, len(pool))), Twins: len(t.used(vars)) > 0}
	case len(pool) == 0:
		return Candidate{}, &Miss{Reason: "no " + t.describe(vars, 1), Absent: true}
	case t.strays(pool[0]):
		return Candidate{}, &Miss{Reason: "the only " + t.describe(vars, 1) + " is under another heading than the one learned"}
	case t.doubt(pool[0]) != "":
		return Candidate{}, &Miss{Reason: "the " + t.describe(vars, 1) + " " + t.doubt(pool[0])}
	}
	return pool[0], nil
}

// named keeps the candidates that have the target's role and name, wherever they are.
func (t *Target) named(pool []Candidate, vars words.Vars) []Candidate {
	name := vars.Fill(t.Name)
	return keep(pool, func(c Candidate) bool {
		if !slices.Contains(family(t.Role), c.Role) || t.Shape != "" && (c.List == nil || c.List.Shape != t.Shape) {
			return false
		}
		switch {
		case c.home(nil) != t.Home && c.home(t.used(vars)) != t.Home:
			return false
		case t.NameRule == anyName:
			return c.Role == t.Role
		case t.NameRule == partName:
			return words.Has(c.Name, name) && words.AtSide(c.Name, name, t.Side)
		case t.NameRule == anyNumber:
			return is(unnumbered(c.Name), name, false)
		case t.NameRule == unpriced:
			return sameName(Unpriced(c.Name), name)
		case t.Name == "":
			return c.Name == "" && c.Role == t.Role && t.sameMarks(c)
		}
		return words.Clean(name) != "" && is(c.Name, name, t.Counted)
	})
}

// identifying lists the marks that can stand for a name, the most telling first.
var identifying = []string{"icon", "testid", "name", "href", "id", "class"}

// sameMarks reports whether an element with no name is the target. The most telling mark that was learned decides.
func (t *Target) sameMarks(c Candidate) bool {
	for _, key := range identifying {
		if learned := t.Marks[key]; learned != "" {
			return c.Marks[key] == learned
		}
	}
	return c.Marks["icon"] == ""
}

// anchored keeps the candidates that stand where the target's meaning came from.
func (t *Target) anchored(pool []Candidate, vars words.Vars) []Candidate {
	inDialog := t.hasAnchor(Dialog)
	own := Candidate{Role: t.Role, Region: t.Region, Marks: t.Marks}
	return keep(pool, func(c Candidate) bool {
		return inDialog == (len(c.Texts(Dialog)) > 0) &&
			!slices.ContainsFunc(t.Anchors, func(a Anchor) bool { return !a.holds(c, vars) }) &&
			!slices.ContainsFunc(t.Exact, func(trait string) bool { return c.trait(trait) != own.trait(trait) })
	})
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
			slices.ContainsFunc(t.Anchors, func(a Anchor) bool { return !a.holds(c, vars) }) &&
			!slices.ContainsFunc(t.Anchors, func(a Anchor) bool { return !a.holdsWithin(c, vars) })
	})
}

// single removes what is surely not the target from candidates that all have its name and anchors.
func (t *Target) single(pool []Candidate, vars words.Vars) []Candidate {
	// One change is a redesign. Another kind of element in another part of the page is another element.
	pool = keep(pool, func(c Candidate) bool { return c.Role == t.Role || c.Region == t.Region })
	if here := keep(pool, func(c Candidate) bool { return c.Region == t.Region }); len(here) > 0 {
		pool = here
	}
	if t.NameRule == partName {
		if exact := keep(pool, func(c Candidate) bool { return is(c.Name, vars.Fill(t.Name), false) }); len(exact) > 0 {
			pool = exact
		}
	}
	if len(pool) > 1 && all(pool, func(c Candidate) bool { return c.destination() != "" && c.destination() == pool[0].destination() }) {
		return pool[:1]
	}
	return pool
}

// atPosition keeps the element at the target's place in the target's list.
func (t *Target) atPosition(pool []Candidate) []Candidate {
	marked := func(c Candidate) bool {
		return slices.ContainsFunc(c.List.Marks, func(mark string) bool { return slices.Contains(t.ListIDs, mark) })
	}
	pool = keep(pool, func(c Candidate) bool {
		return c.Region == t.Region && !slices.Contains(t.Rivals, c.listID()) && (marked(c) || c.section() == t.Section)
	})
	if both := keep(pool, func(c Candidate) bool { return marked(c) && c.section() == t.Section }); len(both) > 0 {
		pool = both
	}
	return keep(pool, func(c Candidate) bool {
		if t.Index < 0 {
			return c.List.Index == c.List.Count+t.Index && c.List.GapsAfter == t.Gaps
		}
		return c.List.Index == t.Index && c.List.GapsBefore == t.Gaps
	})
}

// Describe names the target for a person.
func (t *Target) Describe(vars words.Vars) string {
	return t.describe(vars, 1)
}

// describe names some number of elements like the target, as in `"Delete" buttons in rows with "Bob Stone"`.
func (t *Target) describe(vars words.Vars, count int) string {
	noun, row := noun(t.Role), "a row"
	if count > 1 {
		noun, row = noun+"s", "rows"
		if strings.HasSuffix(noun, "xs") || strings.HasSuffix(noun, "chs") {
			noun = strings.TrimSuffix(noun, "s") + "es"
		}
	}
	text := noun
	switch {
	case t.NameRule == partName:
		text = fmt.Sprintf("%s with %q in its name", noun, vars.Fill(t.Name))
	case t.Name != "":
		text = fmt.Sprintf("%q %s", vars.Fill(t.Name), noun)
	case t.NameRule != anyName && t.Role != "page":
		text = "unlabelled " + noun + " like the one learned"
	}
	switch {
	case t.Pick == ByPosition && t.Index == -1:
		text += " at the end of the list"
	case t.Pick == ByPosition && t.Index < 0:
		text += fmt.Sprintf(" at place %d from the end of the list", -t.Index)
	case t.Pick == ByPosition:
		text += fmt.Sprintf(" at place %d of the list", t.Index+1)
	}
	places := map[string]string{Row: "in " + row + " with", Dialog: "in the dialog", Column: "in the column", Frame: "in the frame"}
	for _, anchor := range t.Anchors {
		place, ok := places[anchor.Kind]
		if !ok {
			place = "under"
		}
		if clause := fmt.Sprintf(" %s %q", place, vars.Fill(anchor.Text)); !strings.Contains(text, clause) {
			text += clause
		}
	}
	return text
}
