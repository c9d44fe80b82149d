package signin

import (
	"maps"
	"strconv"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// Wording is how the texts of a session's page differ from a visitor's, as "Hello, Ann" does from "Hello, guest". It has
// digests of words, or of whole texts if the visitor's page has no word of its own.
type Wording struct {
	Member  []string `json:"member,omitempty"`
	Visitor []string `json:"visitor"`
}

// newWording is NewContrast for texts. It returns nil unless a visitor gets some text that the member does not.
func newWording(member, visitor, again *dom.Page) *Wording {
	for _, read := range []func(*dom.Page) marks{wordsOn, textsOn} {
		ours := read(member)
		if found := contrastOf(ours, read(visitor).inPlacesOf(ours), read(again).inPlacesOf(ours)); len(found.Visitor) > 0 {
			return &Wording{Member: found.Member, Visitor: found.Visitor}
		}
	}
	return nil
}

// showsVisitor reports whether a page has the visitor's wording. The member's may be data, so the lack of it is no sign.
func (w *Wording) showsVisitor(page *dom.Page) bool {
	if w == nil {
		return false
	}
	found := wordsOn(page)
	maps.Copy(found, textsOn(page))
	return found.hasMost(w.Visitor) && !found.hasMost(w.Member)
}

// inPlacesOf returns the marks that stand where another page has some too. What only one page has is a difference in build.
func (m marks) inPlacesOf(others marks) marks {
	places := map[string]bool{}
	for _, other := range others {
		places[other.place] = true
	}
	kept := maps.Clone(m)
	maps.DeleteFunc(kept, func(_ string, each mark) bool { return !places[each.place] })
	return kept
}

func wordsOn(page *dom.Page) marks { return wordingOn(page, "word", words.Split) }

func textsOn(page *dom.Page) marks {
	return wordingOn(page, "text", func(text string) []string { return []string{text} })
}

// wordingOn returns a mark for each piece of each text. Figures are left out, since they change with the task and the time.
func wordingOn(page *dom.Page, unit string, split func(string) []string) marks {
	found := marks{}
	for _, text := range page.Root.Texts() {
		holder := text.Parent
		kind := kindOf(holder)
		position := 0
		if holder.Parent != nil {
			kind += " in " + kindOf(holder.Parent)
			position = positionAmongLikes(holder)
		}
		added := mark{place: kind + strconv.Itoa(position), rank: rankOf(holder), floats: floats(holder)}
		for _, piece := range split(digits.ReplaceAllString(text.Text(), "")) {
			if strings.ContainsFunc(piece, unicode.IsLetter) {
				found[digest(unit, kind, piece)] = added
			}
		}
	}
	return found
}

// positionAmongLikes counts the siblings of its own kind that stand before an element, up to a few.
func positionAmongLikes(element *dom.Node) (position int) {
	const most = 8
	kind := kindOf(element)
	for _, sibling := range element.Parent.Kids {
		if sibling == element || position == most {
			break
		}
		if sibling.Tag == element.Tag && kindOf(sibling) == kind {
			position++
		}
	}
	return position
}
