package recipe

import (
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
)

// A rule that goes by a label reads what comes after it. If the value is missing, that is something else, such as the next
// label or a link to edit. This file tells the two apart.

// Vacancy has the signs by which a rule would know that its label's value is missing. An empty one is not compared.
type Vacancy struct {
	// Holders has the kinds of the elements that held the value and not its label. Gaps is the number of such elements that
	// stood empty between the two, as spacers do.
	Holders string `json:"holders,omitempty"`
	Gaps    int    `json:"gaps,omitempty"`
	// Next is a digest of the words that followed the value.
	Next string `json:"next,omitempty"`
}

// vacancyOf returns the signs for a value that stands after its label.
func vacancyOf(value *dom.Node) Vacancy {
	label := textBefore(value)
	if label == nil {
		return Vacancy{}
	}
	var holders []string
	for at := elementOf(value); !label.Inside(at); at = at.Parent {
		holders = append(holders, holderKind(at))
	}
	vacancy := Vacancy{Holders: strings.Join(holders, " "), Next: wordsAfter(value)}
	vacancy.Gaps = vacancy.gapsBefore(value)
	if vacancy.Next == firstWordsOf(value) {
		vacancy.Next = ""
	}
	return vacancy
}

// isShownBy reports whether what now follows a label is what stood beyond the value's place.
func (v Vacancy) isShownBy(found *dom.Node) bool {
	if found == nil {
		return false
	}
	hasMovedUp := v.Next != "" && v.Next == firstWordsOf(found) && v.Next != wordsAfter(found)
	return hasMovedUp || v.gapsBefore(found) > v.Gaps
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

func (v Vacancy) widened(other Vacancy) Vacancy {
	return Vacancy{Holders: common(v.Holders, other.Holders), Gaps: max(v.Gaps, other.Gaps), Next: common(v.Next, other.Next)}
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
