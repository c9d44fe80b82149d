package match

import (
	"slices"

	"github.com/rote/rote/internal/words"
)

// A variable may pick a row whose link has other words, as a ticket's number stands beside its title. Those words are the row's
// data, so the link is known by its place in the row and by the kind of its address.

// IsRowsOwnLink reports whether the element is a link that has other words in each row, as a title has. Commands such as "Start"
// and "Stop" differ too, but they recur, and lead to different kinds of address.
func (c Candidate) IsRowsOwnLink() bool {
	const leastRows = 3
	if c.Role != "link" || c.Region != "" || !c.isInRow() || c.List.Form {
		return false
	}
	names := map[string]bool{}
	for _, name := range append([]string{c.Name}, c.List.Peers...) {
		name = words.Fold(unnumbered(name))
		if name == "" || names[name] {
			return false
		}
		names[name] = true
	}
	leadsAsOthers := c.sharedAddressKind() != ""
	if c.isInTable() {
		return len(names) >= leastRows && leadsAsOthers && (c.List.Titles || len(c.Texts(Column)) > 0)
	}
	return len(names) >= leastRows && c.List.Titles
}

// addressKind digests an address without its numbers.
func addressKind(address string) string {
	return shortDigest(number.ReplaceAllString(address, "0"))
}

// sharedAddressKind returns the kind of address that a link and its peers all lead to, or "".
func (c Candidate) sharedAddressKind() string {
	kind := addressKind(c.destination())
	isOfKind := func(address string) bool { return addressKind(address) == kind }
	if !hasDigit(c.destination()) || !all(c.List.Links, isOfKind) {
		return ""
	}
	return kind
}

// learnRowsOwnLink drops the name of such a link, if a variable picks its row and the instruction has no word of that name.
func (t *Target) learnRowsOwnLink(choice Choice) {
	element := choice.Element
	picksRow := func(a Anchor) bool { return a.Kind == Row && a.Own && len(words.Slots(a.Text)) > 0 }
	isSaid := repeats(choice.picking().Fill(choice.Instruction), element.Name)
	if t.Pick != ByName || !slices.ContainsFunc(t.Anchors, picksRow) || len(words.Slots(t.Name)) > 0 || isSaid || !element.IsRowsOwnLink() {
		return
	}
	t.Name, t.NameRule, t.Counted = "", rowsOwn, false
	t.Shape = element.List.Shape
	t.Neighbours = element.List.Neighbours
	t.Layout = element.sharedAddressKind()
	for _, fact := range element.Facts {
		column := Anchor{Fact: fact.withText(choice.picking().Slot(fact.Text))}
		if fact.Kind == Column && !slices.Contains(t.Anchors, column) {
			t.Anchors = append(t.Anchors, column)
		}
	}
}

// standsAsRowsOwn reports whether a link stands in its row as the learned one did. An anchor sees to its column, if it has one.
func (t *Target) standsAsRowsOwn(c Candidate) bool {
	// In "Parent › Child" and in "Child (a copy of Other)", the link may be another record's.
	isInPlace := c.List != nil && c.List.Neighbours == t.Neighbours && (c.List.Titles || t.hasAnchor(Column))
	leadsAlike := t.Layout == "" || addressKind(c.destination()) == t.Layout
	return c.Role == "link" && c.Name != "" && isInPlace && leadsAlike
}
