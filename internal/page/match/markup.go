package match

import (
	"slices"

	"github.com/rote/rote/internal/words"
)

// A page that no browser has drawn says less of its elements than a Candidate has. This file has the parts of Find that can
// be asked of it. Package shortcut makes up for the rest with evidence of its own.

// IsPlainLink reports whether the target is a link that is picked by no more than its name, the texts of its row, the
// headings, tabs and panels that it is under, and its place from the start of a list.
func (t *Target) IsPlainLink() bool {
	inDocument := t.Home == "" && !t.Closed && !t.Floats
	hasName := slices.Contains([]string{wholeName, partName, uncounted, unpriced, anyNumber}, t.NameRule) && t.Name != ""
	inMenu := slices.ContainsFunc(t.owners(), func(owner Owner) bool { return owner.Kind == Opener || owner.Kind == Dialog })
	if t.Role != "link" || !inDocument || inMenu || t.State != "" || len(t.Depends)+len(t.Unbound) > 0 {
		return false
	}
	if t.Pick == ByPosition {
		isCounted := t.Index >= 0 && t.Length == 0 && t.Ahead == nil
		return isCounted && (hasName || t.NameRule == anyName) && len(t.Anchors)+len(t.Conditions)+len(t.Extremes) == 0
	}
	return t.Pick == ByName && hasName && all(t.Anchors, func(a Anchor) bool { return a.Kind == Row || isTitle(a.Kind) })
}

// IsUnderControl reports whether the target belongs to something other than a heading, such as a tab or a panel's header.
func (t *Target) IsUnderControl() bool {
	return !all(t.owners(), Owner.isHeading)
}

// IsCalled reports whether a candidate has the target's name, wherever it stands.
func (t *Target) IsCalled(c Candidate, vars words.Vars) bool {
	return t.hasName(c, vars)
}

// Outranks reports whether Find takes a candidate before any other of its list that has the name as only a part of its own.
func (t *Target) Outranks(c Candidate, vars words.Vars) bool {
	return t.NameRule == partName && is(c.Name, vars.Fill(t.Name), false)
}

// IsText reports whether a text is the anchor's, if it stands at the anchor's place. Led is as in a Fact.
func (a Anchor) IsText(text string, led bool, vars words.Vars) bool {
	fact := a.withText(text)
	fact.Led = led
	return a.holds(Candidate{Facts: []Fact{fact}}, vars)
}

// ItemDoubt says why the item at the target's place may not be the one that is meant, however its list is sorted. It is ""
// if there is no such reason. The pool has the list's items.
func (t *Target) ItemDoubt(c Candidate, pool []Candidate) string {
	inAnyOrder := *t
	inAnyOrder.Order = ""
	return inAnyOrder.positionDoubt(c, pool)
}
