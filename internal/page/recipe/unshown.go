package recipe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// An instruction may ask for the items in some state, such as "the products in stock", on a page that marks only the others.
// If the example had none of those, their mark is unknown. So any part that no learned item had is doubt, and so is the
// lack of one that all had.

// Unshown is a state that the instruction asks for and the page did not show.
type Unshown struct {
	State string `json:"state"`
	// Parts has marks of all that the items were built of, and Common those of the parts and the wordings that each had.
	Parts  string `json:"parts"`
	Common string `json:"common,omitempty"`
}

// learnUnshown returns nil unless the instruction asks for a state that neither the items nor what stands over them speak of.
func (l learner) learnUnshown(r *Recipe, s scope, items []*dom.Node) *Unshown {
	if !s.isPage() {
		return nil
	}
	// A state that is read as a field is for the caller to judge.
	shown := slices.Concat(r.Every, []string{s.page.Title, s.page.URL, l.Shape.Topic()})
	for _, owner := range slices.Concat(headingsOver(items[0], s.root), choicesBefore(items[0], s.root)) {
		shown = append(shown, owner.Text())
	}
	shownWords := words.Set(strings.Join(shown, " "))
	for _, state := range cues.State.Pattern().FindAllString(words.Unslotted(l.Instruction), -1) {
		// The last word is the telling one, as in "in stock" and "the open".
		if said := words.Split(state); !shownWords[said[len(said)-1]] {
			return &Unshown{State: state, Parts: joinMarks(partMarks(items...)), Common: joinMarks(commonMarks(items))}
		}
	}
	return nil
}

func partMarks(items ...*dom.Node) (marks []string) {
	for _, item := range items {
		if item.Faint {
			marks = append(marks, shortMark("faint"))
		}
		for part := range item.All() {
			marks = append(marks, partMark(part))
		}
	}
	return marks
}

// wordingMarks returns the marks of the words of an item's texts.
func wordingMarks(item *dom.Node) (marks []string) {
	for _, text := range item.Texts() {
		marks = append(marks, shortMark(strings.FieldsFunc(words.Fold(text.Text()), func(r rune) bool { return !unicode.IsLetter(r) })...))
	}
	return marks
}

// commonMarks returns those that each item has. One item does not show which of its texts are data.
func commonMarks(items []*dom.Node) []string {
	if len(items) == 1 {
		return partMarks(items...)
	}
	ownMarks := func(item *dom.Node) []string { return append(partMarks(item), wordingMarks(item)...) }
	common := ownMarks(items[0])
	for _, item := range items[1:] {
		own := ownMarks(item)
		common = slices.DeleteFunc(common, func(mark string) bool { return !slices.Contains(own, mark) })
	}
	return common
}

var loneZero = regexp.MustCompile(`(^|\s)0(\s|$)`)

// partMark marks an element by its kind and state, and a button by its words too. It marks a text by the element that it stands
// in, and by whether it has a zero.
func partMark(part *dom.Node) string {
	if part.Tag == "" {
		return shortMark("text", partMark(part.Parent), fmt.Sprint(loneZero.MatchString(part.Data)))
	}
	_, isDisabled := part.Attrs["disabled"]
	traits := append(slices.DeleteFunc(part.Classes(), hasDigit), part.Tag, fmt.Sprint(isDisabled, part.Struck))
	if part.Tag == "button" {
		traits = append(traits, part.Text())
	}
	slices.Sort(traits)
	return shortMark(traits...)
}

// checkUnshown doubts an item with a part that may say that it is not in the state which is asked for.
func (r *Recipe) checkUnshown(items []*dom.Node) *Miss {
	if r.Unshown == nil {
		return nil
	}
	isNew := func(mark string) bool { return !hasMark(r.Unshown.Parts, mark) }
	for _, item := range items {
		parts, wordings := partMarks(item), wordingMarks(item)
		isLacking := func(mark string) bool { return !slices.Contains(parts, mark) && !slices.Contains(wordings, mark) }
		if slices.ContainsFunc(parts, isNew) || slices.ContainsFunc(strings.Fields(r.Unshown.Common), isLacking) {
			const reason = "the instruction says %q, and %s is marked unlike every item of %s when it was learned"
			return &Miss{Reason: fmt.Sprintf(reason, r.Unshown.State, show(item.Text()), r.subject()), weak: true}
		}
	}
	return nil
}
