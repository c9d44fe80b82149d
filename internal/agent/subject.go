package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// shortest is the length below which a value stands in a page's text by chance.
const shortest = 3

// subject is what an instruction must say of an element, so that a rerun chooses for the same reason.
type subject struct {
	element match.Candidate
	others  []match.Candidate // its look-alikes
	said    string            // the task and the variables
	pick    string
	last    bool     // of its list, and asked for as such
	inName  []source // values that stand in its name
	nearby  []source // values that stand in its row or around it
	phrases []string // fixed texts that do
}

// subjectOf works out why the model chose this element, from the task and the variables. The model's own word for it
// counts only where those do not say.
func (a *agent) subjectOf(element match.Candidate, others []match.Candidate, op operation) *subject {
	s := &subject{element: element, others: others, pick: match.ByName, said: a.Task.OwnText()}
	for _, value := range a.values() {
		s.said += "\n" + value.text()
	}
	isField := op.argument != nil || op.method == browser.Press
	for _, value := range a.values() {
		unused := value.param >= 0 && a.used[value.param] == 0
		covered := slices.ContainsFunc(slices.Concat(s.inName, s.nearby), func(other source) bool { return words.Has(other.text(), value.text()) })
		switch {
		case covered || len(op.argument) == 1 && op.argument[0].code == value.asText():
		case !isField && s.namedBy(value, unused):
			s.inName = append(s.inName, value)
		case s.placedBy(value, unused):
			s.nearby = append(s.nearby, value)
		}
	}
	own := a.Task.OwnText()
	s.findPhrases(own, a.params())
	if !op.optional && element.List != nil {
		// "The first" counts only in a clause that acts, and not in "select the cheapest and return the first heading".
		placed := slices.ContainsFunc(clausesOf(a.Task), func(c clause) bool {
			return words.AsksPlace(c.text) && (!words.Compares(own) || !words.Compares(c.text) && !slices.Contains(c.steps, "finish"))
		})
		s.decidePick(own, op.pick, placed, isField)
	}
	// Look-alikes in different parts of a page, such as the Next of each of two tables, go by their headings.
	if sections := element.Texts(match.Section); s.pick == match.ByName && len(s.inName)+len(s.nearby)+len(s.phrases) == 0 &&
		!s.inRows() && !words.Compares(own) && len(sections) > 0 && s.tells(match.Fact{Kind: match.Section, Text: sections[0]}) {
		s.phrases = sections[:1]
	}
	if op.optional { // On later pages, a heading such as "Products 1 to 20" has other numbers.
		s.phrases = slices.DeleteFunc(s.phrases, func(text string) bool { return strings.ContainsAny(text, "0123456789") })
	}
	return s
}

func (s *subject) name() string { return s.element.NameIn(s.said) }
func (s *subject) inRows() bool { return s.element.List != nil && s.element.List.Rows }

// untraced reports whether the element is one of several values, and nothing says why it is this one.
func (s *subject) untraced(own string) bool {
	return (s.element.Role == "radio" || s.element.Role == "option") && s.pick != match.ByPosition && s.name() != "" &&
		len(s.inName)+len(s.nearby) == 0 && words.Shared(s.name(), words.Set(own)) == 0
}

// tells reports whether some look-alike lacks a fact.
func (s *subject) tells(fact match.Fact) bool {
	return slices.ContainsFunc(s.others, func(c match.Candidate) bool { return !slices.Contains(c.Facts, fact) })
}

// namedBy reports whether the element's name depends on a value. A "Search" button does not, even after a search
// for "search".
func (s *subject) namedBy(value source, unused bool) bool {
	name, text := s.name(), value.text()
	whole := words.Fold(name) == words.Fold(text)
	switch {
	case !whole && (value.param < 0 || !words.Has(name, text)):
		return false
	case s.inRows() || s.element.Varies() && s.element.Role != "button":
		return true
	case whole:
		return unused
	}
	return len(text) >= shortest
}

// placedBy reports whether a value says which row, section or dialog the element is in.
func (s *subject) placedBy(value source, unused bool) bool {
	text, isParam := value.text(), value.param >= 0
	for _, fact := range s.element.Facts {
		whole := words.Fold(match.Bare(fact.Text)) == words.Fold(text)
		if !whole && !words.Has(fact.Text, text) {
			continue
		}
		lacking := slices.ContainsFunc(s.others, func(c match.Candidate) bool {
			return !slices.ContainsFunc(c.Facts, func(f match.Fact) bool { return words.Has(f.Text, text) })
		})
		switch {
		case (whole || isParam) && lacking, whole && isParam && unused && s.tells(fact):
			return true
		case len(text) < shortest:
		case fact.Kind == match.Dialog, fact.Kind == match.Legend, whole && (isParam || s.inRows()), unused && fact.Kind == match.Row:
			return true
		}
	}
	return false
}

// findPhrases collects the texts around the element that the task's own words point to.
func (s *subject) findPhrases(own string, params []source) {
	said := words.Telling(own)
	for word := range words.Set(s.name()) {
		delete(said, word)
	}
	for _, fact := range s.element.Facts {
		text := match.Label(fact.Text)
		if words.Has(own, match.Bare(fact.Text)) {
			text = match.Bare(fact.Text)
		}
		holdsValue := slices.ContainsFunc(params, func(p source) bool { return words.Has(text, p.text()) })
		if words.Shared(text, said) == 0 || holdsValue || slices.Contains(s.phrases, text) {
			continue
		}
		if inRow := fact.Kind == match.Row; inRow && s.inRows() && words.Has(own, text) || s.tells(fact) && (!inRow || words.Has(own, text)) {
			s.phrases = append(s.phrases, text)
		}
	}
}

// decidePick says how an item of a list was picked.
func (s *subject) decidePick(own, stated string, placed, isField bool) {
	element := s.element
	explained := len(s.inName)+len(s.nearby)+len(s.phrases) > 0 || words.Has(own, s.name()) && len(s.others) == 0
	if stated == "" { // Only a click states its pick.
		if stated = match.ByName; placed && !explained {
			stated = match.ByPosition
		}
	}
	switch {
	case stated == match.ByPosition && (placed && (len(s.inName) == 0 || s.inRows()) || !explained && s.inRows() && !words.Compares(own)):
		s.pick, s.inName, s.phrases = match.ByPosition, nil, nil
		s.nearby = slices.DeleteFunc(s.nearby, func(value source) bool {
			return slices.ContainsFunc(element.Texts(match.Row), func(text string) bool { return words.Has(text, value.text()) })
		})
		s.last = words.AsksLast(own) && element.List.Index == element.List.Count-1
	case explained || isField:
	case stated != match.ByName && (s.inRows() || element.Varies() || len(s.others) > 0),
		// A result that nothing in the task names was chosen by comparing, whatever the model says.
		(s.inRows() || words.Compares(own)) && element.Varies() && element.Region == "" && element.Role != "button" &&
			words.Shared(s.name(), words.Set(own)) == 0:
		s.pick = match.ByJudgement
	}
}

var nouns = map[string]string{
	"textbox": "field", "searchbox": "field", "spinbutton": "field", "combobox": "field", "select": "dropdown",
	"file": "file input", "clickable": "control", "menuitem": "menu item", "radio": "option",
}

// describe words the subject, and binds the variables that it needs.
func (s *subject) describe(bound bindings) string {
	for _, value := range s.inName {
		bound.bind("item", traced{termOf(value, template.Raw)})
	}
	noun := cmp.Or(nouns[s.element.Role], s.element.Role)
	name := bound.vars().Slot(cmp.Or(match.Unpriced(s.name()), s.name()))
	text := fmt.Sprintf(`the "%s" %s`, words.Shorten(name, 80), noun)
	switch slots := words.Slots(name); {
	case s.pick == match.ByPosition && s.last:
		text = "the " + noun + " of the last item"
	case s.pick == match.ByPosition:
		text = fmt.Sprintf("the %s of item %d", noun, s.element.List.Index+1)
	case name == "":
		text = words.Clean("the " + s.element.Hint + " " + noun)
	case len(slots) > 0 && s.element.List != nil: // The rest of its name may be this item's own.
		text = "the %" + strings.Join(slots, "% %") + "% " + noun
	}
	for _, value := range s.nearby {
		text += " for " + bound.bind("item", traced{termOf(value, template.Raw)})
	}
	for _, phrase := range s.phrases {
		text += ` by "` + phrase + `"`
	}
	return text
}
