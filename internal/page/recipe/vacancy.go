package recipe

import (
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// A rule that goes by a label reads what comes after it. If the value is missing, that is something else, such as the next
// label or a link to edit. This file tells the two apart.

// Vacancy has the signs by which a rule would know that its label's value is missing. An empty one is not compared.
type Vacancy struct {
	// Holders has the kinds of the elements that held the value and not its label, innermost first. Gaps is the number of such
	// elements that stood empty between the two, as spacers do.
	Holders string `json:"holders,omitempty"`
	Gaps    int    `json:"gaps,omitempty"`
	// Label has the kinds of the elements around the label, up to the one that held the value too.
	Label string `json:"label,omitempty"`
	// Next is a digest of the words that followed the value.
	Next string `json:"next,omitempty"`
}

// vacancyOf returns the signs for a value that stands after its label.
func vacancyOf(value *dom.Node) Vacancy {
	holders, aroundLabel := kindsBetween(value)
	vacancy := Vacancy{Holders: strings.Join(holders, " "), Label: strings.Join(aroundLabel, " "), Next: wordsAfter(value)}
	vacancy.Gaps = vacancy.gapsBefore(value)
	if vacancy.Next == firstWordsOf(value) {
		vacancy.Next = ""
	}
	return vacancy
}

// kindsBetween returns what a Vacancy has as Holders and as Label, for a node and the text before it.
func kindsBetween(n *dom.Node) (holders, aroundLabel []string) {
	label := textBefore(n)
	if label == nil {
		return nil, nil
	}
	shared := elementOf(n)
	for ; !label.Inside(shared); shared = shared.Parent {
		holders = append(holders, holderKind(shared))
	}
	for at := label.Parent; at != shared.Parent; at = at.Parent {
		aroundLabel = append(aroundLabel, holderKind(at))
	}
	return holders, aroundLabel
}

// isShownBy reports whether what now follows a label is what stood beyond the value's place.
func (v Vacancy) isShownBy(found *dom.Node) bool {
	if found == nil {
		return false
	}
	hasMovedUp := v.Next != "" && v.Next == firstWordsOf(found) && v.Next != wordsAfter(found)
	return hasMovedUp || v.gapsBefore(found) > v.Gaps || v.isBuiltAsOther(found)
}

// isBuiltAsOther reports whether a label is built as it was, and what follows it is built as something other than its value.
// After a redesign the label is another too, and nothing can be told from this.
func (v Vacancy) isBuiltAsOther(found *dom.Node) bool {
	holders, aroundLabel := kindsBetween(found)
	known, knownLabel := strings.Fields(v.Holders), strings.Fields(v.Label)
	switch {
	case v.Label == "" || len(aroundLabel) < len(knownLabel) || !slices.Equal(aroundLabel[:len(knownLabel)], knownLabel):
		return false
	case len(aroundLabel) > len(knownLabel): // It stands outside of the part that held both.
		return true
	case len(holders) == 0 || len(known) == 0:
		return false
	}
	outer, knownOuter := holders[len(holders)-1], known[len(known)-1]
	isNextLabel := len(knownLabel) > 1 && outer == knownLabel[len(knownLabel)-2] && outer != knownOuter
	return isNextLabel || isOtherKind(outer, knownOuter, found) || found.Tag == "img" && isOtherKind(holders[0], known[0], found)
}

// isOtherKind reports whether an element has another class than the value's had, while the page still has the value's kind. A class
// that only differs in its ending, or that repeats the text, is the value's own style.
func isOtherKind(kind, known string, found *dom.Node) bool {
	_, class, _ := strings.Cut(kind, ".")
	_, knownClass, _ := strings.Cut(known, ".")
	if classStem(class) == classStem(knownClass) || words.Shared(class, words.Set(found.Text())) > 0 {
		return false
	}
	ancestors := slices.Collect(found.Up())
	return dom.Memo(ancestors[len(ancestors)-1], holderKindsIn)[known]
}

// holderKinds is the set of those on a page.
type holderKinds map[string]bool

func holderKindsIn(root *dom.Node) holderKinds {
	kinds := holderKinds{}
	for node := range root.All() {
		kinds[holderKind(node)] = true
	}
	return kinds
}

func classStem(class string) string {
	stem, _, _ := strings.Cut(strings.ReplaceAll(class, "_", "-"), "-")
	return stem
}

// standIn names what a page has put where a value is missing, or returns "" if the source is none of those things.
func (r Rule) standIn(from source, s scope) string {
	allTextsAre := func(test func(text *dom.Node) bool) bool {
		texts := from.node.Texts()
		return readsText(r.From) && len(texts) > 0 && !slices.ContainsFunc(texts, func(text *dom.Node) bool { return !test(text) })
	}
	switch {
	case from.node == nil:
		return ""
	case (r.From == "@href" || r.From == "@src") && strings.TrimSuffix(from.text, "#") == withoutFragment(s.page.URL):
		return "an address that leads nowhere"
	case allTextsAre(func(text *dom.Node) bool { return text.Closest("button") != nil }):
		return "a button"
	case allTextsAre(func(text *dom.Node) bool { return text.Parent.Attrs["aria-hidden"] == "true" }):
		return "an icon"
	}
	return ""
}

func withoutFragment(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return address
}

// gapsBefore counts the elements between a node and its label that could hold the value, and have no text.
func (v Vacancy) gapsBefore(n *dom.Node) (gaps int) {
	if v.Holders == "" {
		return 0
	}
	label := textBefore(n)
	if label == nil {
		return 0
	}
	shared := n
	for !label.Inside(shared) {
		shared = shared.Parent
	}
	holders := strings.Fields(v.Holders)
	isPastLabel := false
	for node := range shared.All() {
		if node == n {
			break
		}
		if isPastLabel && !n.Inside(node) && slices.Contains(holders, holderKind(node)) {
			gaps++
		}
		isPastLabel = isPastLabel || node == label
	}
	return gaps
}

// besideSibling returns the signs, changed in what another item of the example's list has shown to vary. An item whose value
// is plainly missing shows nothing.
func (v Vacancy) besideSibling(found *dom.Node) Vacancy {
	plain := v
	plain.Label = ""
	if v == (Vacancy{}) || plain.isShownBy(found) {
		return v
	}
	v.Next = wordsAfter(found)
	if v.isBuiltAsOther(found) {
		v.Label = ""
	}
	return v
}

func (v Vacancy) widened(other Vacancy) Vacancy {
	return Vacancy{
		Holders: common(v.Holders, other.Holders),
		Gaps:    max(v.Gaps, other.Gaps),
		Label:   common(v.Label, other.Label),
		Next:    common(v.Next, other.Next),
	}
}

// holderKind returns an element's tag with its first class. A later one often says that the element is empty.
func holderKind(n *dom.Node) string {
	if classes := n.Classes(); len(classes) > 0 {
		return n.Tag + "." + classes[0]
	}
	return n.Tag
}

func wordsAfter(n *dom.Node) string { return digestOfWords(nearestText(n, forward, false)) }

func firstWordsOf(n *dom.Node) string {
	text, _ := edgeText(n, forward, false)
	return digestOfWords(text)
}

// digestOfWords returns "" for a text that has no letters, since one figure often equals another by chance.
func digestOfWords(text *dom.Node) string {
	if text == nil || !hasLetter(text.Text()) {
		return ""
	}
	return digest(bareLabel(text.Text()))
}
