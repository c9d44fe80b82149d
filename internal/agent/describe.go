package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// nouns has the everyday words for some roles.
var nouns = map[string]string{
	"textbox":    "field",
	"searchbox":  "field",
	"spinbutton": "field",
	"combobox":   "field",
	"select":     "dropdown",
	"file":       "file input",
	"clickable":  "control",
	"menuitem":   "menu item",
	"radio":      "option",
}

// maxNameShown is how much of an element's name an instruction has, in characters.
const maxNameShown = 80

// describe words the subject without its phrases, and binds the variables that it needs.
func (s *subject) describe(bound bindings) string {
	for _, value := range s.inName {
		bound.bind("item", tracedOf(value))
	}
	noun := cmp.Or(nouns[s.element.Role], s.element.Role)
	name := bound.vars().Slot(s.name)
	slots := words.Slots(name)
	list := s.element.List

	var text string
	switch {
	case s.pick == match.FromEnd && list.Index == list.Count-1:
		text = "the " + noun + " of the last item"
	case s.pick == match.FromEnd:
		text = fmt.Sprintf("the %s of item %d from the end", noun, list.Count-list.Index)
	case s.pick == match.ByPosition:
		text = fmt.Sprintf("the %s of item %d", noun, list.Index+1)
	case s.isValue:
		text = "the value"
	case len(s.because) > 0, s.isTitleOfPickedRow(), name == "" && slices.ContainsFunc(s.nearby, func(value source) bool { return holds(s.element.Hint, value.text()) }):
		text = "the " + noun
	case name == "":
		text = words.Clean("the " + s.element.Hint + " " + noun)
	case len(slots) > 0 && (list != nil || s.element.Role != "button"): // The rest of its name may be this item's own.
		text = "the %" + strings.Join(slots, "% %") + "% " + noun
	default:
		text = fmt.Sprintf(`the "%s" %s`, words.Shorten(name, maxNameShown), noun)
	}
	for _, value := range slices.Concat(s.nearby, s.because) {
		text += " for " + bound.bind("item", tracedOf(value))
	}
	return text
}

// isTitleOfPickedRow reports whether a value picks the element's row, and its own name is only that row's data.
func (s *subject) isTitleOfPickedRow() bool {
	picksRow := slices.ContainsFunc(s.nearby, func(value source) bool { return hasInRow(s.element, value.text()) })
	return picksRow && len(s.inName) == 0 && !s.taskHasWordOfName() && s.element.IsRowsOwnLink()
}

// byPhrases words the fixed texts that stand around an element.
func byPhrases(phrases []string) string {
	var text string
	for _, phrase := range phrases {
		text += ` by "` + phrase + `"`
	}
	return text
}

// phrasesForReader returns the phrases that the script shows. The target is learned from all of the subject's own.
func (s *subject) phrasesForReader() []string {
	shown := slices.Clone(s.phrases)
	if row := s.rowInTask(); row != "" {
		shown = append(shown, row)
	}
	return shown
}

// rowInTask returns the one word that heads the element's row, if nothing else sets the element apart from its namesakes
// and the task has that word in some form, as "add a loan" has "Loans". Otherwise it returns "", since a row's text is data.
func (s *subject) rowInTask() string {
	hasNamesake := slices.ContainsFunc(s.lookAlikes, func(other match.Candidate) bool { return other.Name == s.element.Name })
	i := slices.IndexFunc(s.element.Facts, func(fact match.Fact) bool { return fact.Kind == match.Row })
	if s.pick != match.ByName || s.hasReason() || !hasNamesake || i < 0 {
		return ""
	}
	row := s.element.Facts[i]
	if len(words.Split(row.Text)) != 1 || !s.tellsApart(row) || !match.Repeats(s.taskWithoutName(), row.Text) {
		return ""
	}
	return row.Text
}
