package match

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

// How much of a fact an Anchor's text must be.
const (
	whole  = ""
	phrase = "phrase" // a stretch between punctuation: "Bob Stone" in "Bob Stone (admin)"
	within = "within" // any whole words of it
)

// Anchor is a fact that the target must still have. Its text may hold slots.
type Anchor struct {
	Fact
	Extent string `json:"extent,omitempty"`
	Side   string `json:"side,omitempty"` // see words.Side
}

func (a Anchor) holds(c Candidate, vars words.Vars) bool {
	wanted := words.Fold(vars.Fill(a.Text))
	facts := c.Facts
	// A box's title is a text of the element's row in one layout, and the heading of its section in another.
	if c.Title != "" && (a.Kind == Section || a.Kind == Row && a.Key == "heading") {
		facts = append(slices.Clip(facts), a.withText(c.Title))
	}
	return wanted != "" && slices.ContainsFunc(facts, func(fact Fact) bool {
		if a.Kind == Section && fact.Own && strings.HasPrefix(fact.Key, "heading") {
			fact.Kind = Section // Once a section has a twin, it is a row.
		}
		samePlace := isTitle(fact.Kind) && isTitle(a.Kind) || fact.Kind == a.Kind && fact.Key == a.Key
		if !samePlace || a.Own && !fact.Own || !words.AtSide(fact.Text, wanted, a.Side) {
			return false
		}
		switch text := words.Fold(fact.Text); a.Extent {
		case phrase:
			return isPhrase(text, wanted)
		case within:
			return words.Has(text, wanted)
		default:
			// "Inbox (3)" is still the page "Inbox", but "Address (2)" may be a second section beside "Address".
			mayHaveCount := isTitle(a.Kind) && len(words.Slots(a.Text)) == 0 && slices.Contains(c.Texts(Heading), fact.Text)
			return is(text, wanted, mayHaveCount)
		}
	})
}

// holdsWithin reports whether the anchor holds for a candidate at any place in its row that is the candidate's own.
func (a Anchor) holdsWithin(c Candidate, vars words.Vars) bool {
	return a.holds(c, vars) || a.Kind == Row && slices.ContainsFunc(c.Facts, func(fact Fact) bool {
		a.Key = fact.Key
		return fact.Kind == Row && fact.Own && a.holds(Candidate{Facts: []Fact{fact}}, vars)
	})
}

// withText returns a fact that stands where this one does, with another text.
func (f Fact) withText(text string) Fact {
	f.Text = text
	return f
}

// isTitle reports whether facts of a kind name a part of the page. A redesign turns one such kind into another.
func isTitle(kind string) bool {
	return kind == Legend || kind == Section || kind == Heading
}

var (
	breakBefore = regexp.MustCompile(`(^|[(\[|·•—–:,;#"]|\s-)\s*$`)
	breakAfter  = regexp.MustCompile(`^\s*($|[()\[\]|·•—–:,;"<]|-\s|[.?!]$)`)
	breaks      = regexp.MustCompile(`[()\[\]|·•—–:,;]|\s-\s`)
)

func isPhrase(text, part string) bool {
	return slices.ContainsFunc(words.Find(text, part), func(span [2]int) bool {
		return breakBefore.MatchString(text[:span[0]]) && breakAfter.MatchString(text[span[1]:])
	})
}

// longPhrase is the number of words above which a text is prose, which changes more readily than a name.
const longPhrase = 8

// anchorsOf returns the facts of the chosen element that its identity depends on.
func anchorsOf(choice Choice, others []Candidate) []Anchor {
	said := words.Telling(words.Unslotted(choice.Instruction))
	for word := range words.Set(choice.Element.Name) {
		delete(said, word)
	}
	var anchors []Anchor
	var rest []Fact
	for _, fact := range choice.Element.Facts {
		slotted := fact
		slotted.Text = choice.picking().Slot(fact.Text)
		picking := choice.picking().Only(slotted.Text)
		switch {
		case fact.Kind == Row && slices.Contains(choice.Element.Texts(Legend), fact.Text):
			// The legend says it, whether or not its fieldset looks like a row.
		case fact.Kind == Dialog:
			// A dialog repeats what was entered or chosen before it. What the instruction itself says stays as it is.
			echoed := maps.Clone(choice.Vars)
			maps.DeleteFunc(echoed, func(_, value string) bool { return words.Has(words.Unslotted(choice.Instruction), value) })
			slotted.Text = echoed.Slot(fact.Text)
			anchors = append(anchors, Anchor{Fact: slotted})
		case len(picking) > 0:
			anchors = append(anchors, valueAnchors(fact, slotted.Text, choice, said, others)...)
		case isCountedHeading(fact) && !words.Has(choice.Instruction, Bare(fact.Text)):
			slotted.Text = Label(slotted.Text)
			rest = append(rest, slotted)
		case fact.Kind == Legend, words.Shared(fact.Text, said) > 0 && words.Has(choice.Instruction, Bare(fact.Text)):
			anchors = append(anchors, Anchor{Fact: slotted})
		default:
			rest = append(rest, slotted)
		}
	}
	// A word that a whole fact explains needs no second, looser anchor.
	for _, anchor := range anchors {
		for word := range words.Set(words.Unslotted(anchor.Text)) {
			delete(said, word)
		}
	}
	for _, fact := range rest {
		anchors = append(anchors, wordAnchors(fact, said)...)
	}
	return anchors
}

// isCountedHeading reports whether a fact is a heading that ends in a count, as "Inbox (3)" does.
func isCountedHeading(fact Fact) bool {
	return (fact.Kind == Section || fact.Kind == Heading) && Label(fact.Text) != Bare(fact.Text)
}

// valueAnchors anchors a fact in which variables' values stand, as tightly as other values allow.
func valueAnchors(fact Fact, slotted string, choice Choice, said map[string]bool, others []Candidate) []Anchor {
	around := words.Set(words.Unslotted(slotted))
	recurs := func(other Candidate) bool {
		return slices.ContainsFunc(other.Facts, func(f Fact) bool {
			return f.Kind == fact.Kind && f.Key == fact.Key && words.Shared(f.Text, around) == len(around)
		})
	}
	// The words around the value belong to the pattern if the instruction has them, or every other row does.
	if words.Shared(words.Unslotted(slotted), said) == len(around) ||
		fact.Kind == Row && len(others) > 0 && all(others, recurs) {
		return []Anchor{{Fact: fact.withText(slotted)}}
	}
	var anchors []Anchor
	for _, name := range words.Slots(slotted) {
		if value, ok := choice.picking()[name]; ok {
			pinned := words.Pinned(fact.Text, name, value, words.Unslotted(choice.Instruction))
			value = choice.Vars.Fill(pinned)
			anchor := Anchor{Fact: fact.withText(pinned), Extent: within, Side: words.Side(fact.Text, value)}
			if isPhrase(words.Fold(fact.Text), words.Fold(value)) {
				anchor.Extent = phrase
			}
			anchors = append(anchors, anchor)
		}
	}
	return anchors
}

// wordAnchors anchors the phrases of a fact that have a word of the instruction.
func wordAnchors(fact Fact, said map[string]bool) []Anchor {
	var anchors []Anchor
	for _, part := range breaks.Split(fact.Text, -1) {
		split := words.Split(words.Unslotted(part))
		switch {
		case words.Shared(words.Unslotted(part), said) == 0:
		case len(split) <= longPhrase:
			anchors = append(anchors, Anchor{Fact: fact.withText(strings.TrimSpace(part)), Extent: phrase, Side: words.Side(fact.Text, part)})
		default:
			for _, word := range split {
				if anchor := (Anchor{Fact: fact.withText(word), Extent: within}); said[word] && !slices.Contains(anchors, anchor) {
					anchors = append(anchors, anchor)
				}
			}
		}
	}
	return anchors
}
