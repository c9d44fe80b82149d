package match

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/words"
)

// How much of a fact an Anchor's text must be, if not all of it.
const (
	phrase = "phrase" // a stretch between punctuation: "Bob Stone" in "Bob Stone (admin)"
	within = "within" // any whole words of it
)

// Anchor is a fact that the target must still have, because the instruction speaks of it. Its text may hold slots.
type Anchor struct {
	Fact
	Extent string `json:"extent,omitempty"`
	// Unled says that no words led up to a row's value. With some, as in "Replaces A-7", the row may only mention it.
	Unled bool `json:"unled,omitempty"`
	Setting
}

// Setting says how a value stood in a longer text. It keeps "Slow wifi #12" from becoming "Slow wifi in Oslo #13".
type Setting struct {
	Side string `json:"side,omitempty"` // see words.Side
	// Prior and Next are the edges before and after the value. With "", other words may stand there.
	Prior string `json:"prior,omitempty"`
	Next  string `json:"next,omitempty"`
	// Piece says that the value had an element to itself.
	Piece bool `json:"piece,omitempty"`
}

// An edge is the punctuation that parts a value from the rest of its text, and one of these for that rest.
const (
	wordedRest  = "a"
	numericRest = "0"
)

func settingOf(text, value string) Setting {
	setting := Setting{Side: words.Side(text, value)}
	text = words.Fold(text)
	if spans := words.Find(text, words.Fold(value)); len(spans) > 0 {
		prior, next := edgesAt(text, spans[0])
		if prior != wordedRest {
			setting.Prior = prior
		}
		if next != wordedRest {
			setting.Next = next
		}
	}
	return setting
}

// edgesAt returns the edges around a span. That at an end of the text is "".
func edgesAt(text string, span [2]int) (prior, next string) {
	isPunctuation := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	edge := func(rest, beyond string, sign string) string {
		sign = strings.Join(strings.Fields(sign), "")
		switch {
		case beyond == "":
			return ""
		case hasLetter(rest):
			return sign + wordedRest
		}
		return sign + numericRest
	}
	before, after := text[:span[0]], text[span[1]:]
	left, right := strings.TrimRightFunc(before, isPunctuation), strings.TrimLeftFunc(after, isPunctuation)
	return edge(before, left, before[len(left):]), edge(after, right, after[:len(after)-len(right)])
}

// fits reports whether a value stands in a text as the learned one did, or with less around it.
func (s Setting) fits(text, value string) bool {
	text = words.Fold(text)
	return words.AtSide(text, value, s.Side) && slices.ContainsFunc(words.Find(text, words.Fold(value)), func(span [2]int) bool {
		prior, next := edgesAt(text, span)
		return (s.Prior == "" || prior == "" || prior == s.Prior) && (s.Next == "" || next == "" || next == s.Next)
	})
}

func (a Anchor) holds(c Candidate, vars words.Vars) bool {
	wanted := words.Fold(vars.Fill(a.Text))
	facts := c.Facts
	if a.Kind == Mention {
		facts = c.Mentions
	}
	// A box's title is a text of the element's row in one layout, and the heading of its section in another.
	if c.Title != "" && (a.Kind == Section || a.Kind == Row && a.Key == "heading") {
		facts = append(slices.Clip(facts), a.withText(c.Title))
	}
	return wanted != "" && slices.ContainsFunc(facts, func(fact Fact) bool {
		if a.Kind == Section && fact.Own && strings.HasPrefix(fact.Key, "heading") {
			fact.Kind = Section // Once a section has a twin, it is a row.
		}
		samePlace := isTitle(fact.Kind) && isTitle(a.Kind) || fact.Kind == a.Kind && fact.Key == a.Key
		if !samePlace || a.Own && !fact.Own || a.Unled && fact.Led {
			return false
		}
		switch a.Extent {
		case phrase:
			return a.fits(fact.Text, wanted) && isPhrase(words.Fold(fact.Text), wanted)
		case within:
			return a.fits(fact.Text, wanted)
		}
		// "Inbox (3)" is still the page "Inbox", but "Address (2)" may be a second section beside "Address".
		isPage := isTitle(a.Kind) && slices.Contains(c.Texts(Heading), fact.Text)
		return is(fact.Text, wanted, isPage && len(words.Slots(a.Text)) == 0)
	})
}

// isSpelledIn reports whether a candidate has the anchor's text at its place, whole and in the same letter case.
func (a Anchor) isSpelledIn(c Candidate, vars words.Vars) bool {
	return a.Extent == "" && slices.ContainsFunc(c.Facts, func(fact Fact) bool {
		return fact.Kind == a.Kind && fact.Key == a.Key && words.Clean(fact.Text) == words.Clean(vars.Fill(a.Text))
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
	f.Link, f.Led = false, false
	return f
}

// namesItem reports whether a fact says which of several items the element is for: its row's, or that of its menu's opener.
func (f Fact) namesItem() bool {
	ofOpener, _, _ := strings.Cut(f.Key, " ")
	return f.isOfRow() || f.Kind == Opener && Fact{Kind: ofOpener}.isOfRow()
}

func (f Fact) isOfRow() bool {
	return f.Kind == Row || f.IsIndirect()
}

// IsIndirect reports whether a fact may name the element's row without being one of its texts.
func (f Fact) IsIndirect() bool {
	kind := f.Kind
	if kind == Opener {
		kind, _, _ = strings.Cut(f.Key, " ")
	}
	return kind == Field || kind == Above
}

// isTitle reports whether facts of a kind name a part of the page. A redesign turns one such kind into another.
func isTitle(kind string) bool {
	return kind == Legend || kind == Section || kind == Heading
}

// wideBreaks are the marks that part phrases in Chinese and Japanese.
const wideBreaks = `（）【】「」『』：，、；。・`

var (
	breakBefore = regexp.MustCompile(`(^|[(\[|·•—–:,;#"` + wideBreaks + `]|\s-)\s*$`)
	breakAfter  = regexp.MustCompile(`^\s*($|[()\[\]|·•—–:,;"<#` + wideBreaks + `]|-\s|[.?!]$)`)
	breaks      = regexp.MustCompile(`[()\[\]|·•—–:,;` + wideBreaks + `]|\s-\s`)
)

func isPhrase(text, part string) bool {
	return slices.ContainsFunc(words.Find(text, part), func(span [2]int) bool {
		return breakBefore.MatchString(text[:span[0]]) && breakAfter.MatchString(text[span[1]:])
	})
}

// HasPhrase reports whether a value is all of a text, or a part of it that punctuation or figures set apart.
func HasPhrase(text, value string) bool {
	rest := words.Unslotted(words.Vars{"value": value}.Slot(text))
	return isPhrase(words.Fold(text), words.Fold(value)) || rest != text && !hasLetter(rest)
}

func (t *Target) hasAnchor(kind string) bool {
	return slices.ContainsFunc(t.Anchors, func(a Anchor) bool { return a.Kind == kind })
}
