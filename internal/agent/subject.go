package agent

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/match"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// subject is what an instruction must say of an element.
type subject struct {
	element match.Candidate
	pick    string
	last    bool     // of its list, and asked for as such
	inName  []source // values that stand in its name
	nearby  []source // values that stand in its row or around it
	phrases []string // the task's own words that do
}

var (
	askedPlace = regexp.MustCompile(`(?i)\b(first|second|third|fourth|fifth|last|top|latest|newest|\d+(st|nd|rd|th))\b`)
	askedLast  = regexp.MustCompile(`(?i)\blast\b`)
)

// subjectOf works out why the model chose this element among its look-alikes, from the task and the variables.
// The model's own word for it counts only where those do not say.
func (a *agent) subjectOf(element match.Candidate, others []match.Candidate, op operation) subject {
	s := subject{element: element, pick: match.ByName}
	own, name := a.Task.OwnText(), match.Label(element.Name)
	inRows := element.List != nil && element.List.Rows
	isField := op.argument != nil || op.method == browser.Press
	for _, value := range a.values() {
		text := value.text()
		has := func(c match.Candidate) bool {
			return slices.ContainsFunc(c.Facts, func(f match.Fact) bool { return words.Has(f.Text, text) })
		}
		whole := func(f match.Fact) bool { return words.Fold(match.Label(f.Text)) == words.Fold(text) }
		quoted := func(f match.Fact) bool {
			return (f.Kind == match.Dialog || f.Kind == match.Legend) && words.Has(f.Text, text)
		}
		taken := slices.ContainsFunc(slices.Concat(s.inName, s.nearby), func(other source) bool { return words.Has(other.text(), text) })
		isParam, fresh := value.param >= 0, value.param >= 0 && a.used[value.param] == 0
		switch {
		case taken || len(op.argument) == 1 && op.argument[0].code == value.asText():
		case words.Has(name, text) && (isParam || words.Fold(name) == words.Fold(text)) && (inRows && !isField ||
			!isField && (fresh && len(text) > 2 || fresh && name == text || element.Varies() && element.Role != "button" || isParam && len(text) > 2 && len(name) > len(text))):
			s.inName = append(s.inName, value)
		case has(element) && (isParam || slices.ContainsFunc(element.Facts, whole)) && slices.ContainsFunc(others, func(c match.Candidate) bool { return !has(c) }),
			len(text) > 2 && slices.ContainsFunc(element.Facts, quoted),
			len(text) > 2 && (isParam || inRows) && slices.ContainsFunc(element.Facts, whole),
			len(text) > 2 && fresh && inRows && slices.ContainsFunc(element.Texts(match.Row), func(t string) bool { return words.Has(t, text) }):
			s.nearby = append(s.nearby, value)
		}
	}
	said := words.Telling(own)
	for word := range words.Set(name) {
		delete(said, word)
	}
	for _, fact := range element.Facts {
		text := match.Label(fact.Text)
		tells := slices.ContainsFunc(others, func(c match.Candidate) bool { return !slices.Contains(c.Facts, fact) })
		holdsValue := slices.ContainsFunc(a.params(), func(p source) bool { return words.Has(text, p.text()) })
		if words.Shared(text, said) > 0 && !holdsValue && !slices.Contains(s.phrases, text) &&
			(words.Has(own, text) && (tells || fact.Kind == match.Row && inRows) || tells && fact.Kind != match.Row) {
			s.phrases = append(s.phrases, text)
		}
	}

	named := len(s.inName) > 0 || name != "" && words.Has(own, name) && len(others) == 0
	switch {
	case op.optional || element.List == nil:
	case op.pick == match.ByPosition && (askedPlace.MatchString(own) || !named && len(s.nearby)+len(s.phrases) == 0 && inRows):
		s.pick, s.inName, s.phrases = match.ByPosition, nil, nil
		s.nearby = slices.DeleteFunc(s.nearby, func(value source) bool {
			return slices.ContainsFunc(element.Texts(match.Row), func(text string) bool { return words.Has(text, value.text()) })
		})
		s.last = askedLast.MatchString(own) && element.List.Index == element.List.Count-1
	case named || len(s.nearby)+len(s.phrases) > 0 || isField:
	case op.pick == match.ByJudgement && (inRows || element.Varies() || len(others) > 0),
		inRows && element.Varies() && element.Region == "" && element.Role != "button" && words.Shared(name, words.Set(own)) == 0:
		s.pick = match.ByJudgement
	}
	return s
}

var nouns = map[string]string{
	"textbox": "field", "searchbox": "field", "spinbutton": "field", "combobox": "field", "select": "dropdown",
	"file": "file input", "clickable": "control", "menuitem": "menu item", "radio": "option",
}

// describe words the subject, and binds the variables that it needs.
func (s subject) describe(bound bindings) string {
	for _, value := range s.inName {
		bound.bind("item", traced{termOf(value, template.Raw)})
	}
	noun := cmp.Or(nouns[s.element.Role], s.element.Role)
	name := bound.vars().Slot(cmp.Or(match.Unpriced(match.Label(s.element.Name)), match.Label(s.element.Name)))
	text := fmt.Sprintf("the %q %s", words.Shorten(name, 80), noun)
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
		text += fmt.Sprintf(" by %q", phrase)
	}
	return text
}
