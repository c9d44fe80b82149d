package match

import (
	"cmp"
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
	query := Query{Roles: t.roles(), Shape: t.Shape, Owners: t.ownerIDs()}
	query.Part = t.NameRule == partName || t.NameRule == labelOnly || t.NameRule == unaddressed
	query.SetBack = t.Pick != ByPosition && len(words.Slots(t.Name)) > 0
	switch t.NameRule {
	case anyName, unlabelled, anyValue, rowsOwn:
	case hinted:
		query.Name = new("")
	default:
		query.Name = new(vars.Fill(t.Name))
	}
	// The word after a count may have another ending.
	if terms := words.Terms(t.Name); t.NameRule == uncounted && len(terms) > 1 && len(words.Slots(t.Name)) == 0 {
		query.Name, query.Part = new(terms[0]), true
	}
	for _, each := range t.Unbound {
		query.Sought = append(query.Sought, vars.Fill(each.Text))
	}
	for _, anchor := range t.Anchors {
		switch {
		case anchor.Kind == Row && t.Pick == ByName:
			query.Nearby = append(query.Nearby, Label(vars.Fill(anchor.Text)))
		case anchor.Kind == Mention:
			query.Said += vars.Fill(anchor.Text) + "\n"
		}
	}
	return query
}

// NeedsItsList reports whether Find looks at more of a List than a Query that is Brief gives.
func (t *Target) NeedsItsList() bool {
	return t.Pick != ByName || t.NameRule == rowsOwn
}

// roles returns those that the target may have now.
func (t *Target) roles() []string {
	if t.NameRule == hinted || t.isDrawn() {
		return iconRoles
	}
	return family(t.Role)
}

// Find returns the candidate that is the target, or a *Miss. The pool is the page's answer to Query.
func (t *Target) Find(pool []Candidate, vars words.Vars) (Candidate, error) {
	if t.valuesDigest(vars) != t.Values {
		return Candidate{}, &Miss{Reason: fmt.Sprintf("the %s was chosen for another value of %%%s%%",
			t.describe(vars, 1), strings.Join(t.Depends, "%, %"))}
	}
	named := t.named(pool, vars)
	var found []Candidate
	switch {
	case t.Pick == ByPosition:
		found = t.atPosition(t.anchored(named, vars), vars)
	case t.Pick != ByJudgement, t.Tie != "" && t.Tie != words.Digest(vars.Fill(t.Name)):
		found = t.single(t.withTwins(t.anchored(named, vars), named, vars), vars)
	case len(named) == 0:
	case judged(named) != t.Digest, t.Indirect != "" && indirectDigest(named) != t.Indirect, t.Index < 0 || t.Index >= len(named):
		return Candidate{}, &Miss{Reason: fmt.Sprintf("the %s was chosen by comparing items, and they have changed", t.describe(vars, 1))}
	default:
		found = t.anchored(named[t.Index:t.Index+1], vars)
	}
	switch {
	case len(found) > 1:
		return Candidate{}, &Miss{Reason: fmt.Sprintf("%d %s", len(found), t.describe(vars, len(found))), Twins: len(t.used(vars)) > 0}
	case len(found) == 0:
		return Candidate{}, &Miss{Reason: "no " + t.describe(vars, 1), Absent: true}
	}
	if doubt := t.doubt(found[0], named, vars); doubt != "" {
		return Candidate{}, &Miss{Reason: "the " + t.describe(vars, 1) + " " + doubt}
	}
	return found[0], nil
}

// doubt says why the one element that has the target's identity is still not to be operated, or is "".
func (t *Target) doubt(c Candidate, pool []Candidate, vars words.Vars) string {
	switch kind := t.foreignOwner(c); kind {
	case "":
	case Section, Heading:
		return "is under another heading than the one learned"
	case Opener:
		return "is not in the menu that it was learned in"
	default:
		return "is in another " + kind + " than the one learned"
	}
	if t.Pick == ByPosition {
		return cmp.Or(t.positionDoubt(c, pool), t.conditionDoubt(c, pool, vars), t.stateDoubt(c))
	}
	return cmp.Or(t.unboundDoubt(c, vars), t.setBackDoubt(c), t.stateDoubt(c))
}

// outsideMonth is the SetBack of a day that a calendar shows before or after its month.
const outsideMonth = "outside"

// setBackDoubt says why an element that has a variable's value for its name may still be another thing, or is "".
func (t *Target) setBackDoubt(c Candidate) string {
	switch c.SetBack {
	case "", t.SetBack:
		return ""
	case outsideMonth:
		return "is a day of another month"
	}
	return "is greyed or struck out, unlike the one learned and most of its list"
}

// named keeps the candidates that have the target's role and name, wherever they are.
func (t *Target) named(pool []Candidate, vars words.Vars) []Candidate {
	used := t.used(vars)
	return keep(pool, func(c Candidate) bool {
		inList := t.Shape == "" || c.List != nil && c.List.Shape == t.Shape
		atHome := c.home(nil) == t.Home || c.home(used) == t.Home
		return slices.Contains(t.roles(), c.Role) && inList && atHome && t.hasName(c, vars)
	})
}

// anchored keeps the candidates that stand where the target's meaning came from.
func (t *Target) anchored(pool []Candidate, vars words.Vars) []Candidate {
	inDialog := t.hasAnchor(Dialog)
	return keep(pool, func(c Candidate) bool {
		return inDialog == (len(c.Texts(Dialog)) > 0) &&
			all(t.Anchors, func(a Anchor) bool { return a.holds(c, vars) }) &&
			all(t.Exact, func(trait string) bool { return c.trait(trait) == t.trait(trait) })
	})
}

// PickingValues returns the variables that pick the element by its name or its row. An option is no record, and has none.
func (t *Target) PickingValues(vars words.Vars) words.Vars {
	if t.Pick != ByName || t.Role == "option" || t.Role == "menuitem" {
		return nil
	}
	return t.used(vars)
}
