package agent

import (
	"slices"
	"strings"

	"github.com/rote/rote/internal/agent/guide"
	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// subject is what an instruction must say of an element, so that a rerun chooses for the same reason.
type subject struct {
	element    match.Candidate
	lookAlikes []match.Candidate
	// ownText is the task without its values, and name the element's name without its data.
	ownText, name string
	// isValue says that it is known by its column or its label, and that its text is data.
	isValue bool

	// pick is one of match.Picks, and eitherEnd and unplaced are as in a match.Choice.
	pick                string
	eitherEnd, unplaced bool
	// inName has the values that stand in the element's name, and nearby those in its row or around it.
	inName, nearby []source
	// because has the values for whose sake it was chosen, though the page does not show them there.
	because []source
	// phrases are fixed texts that stand around it.
	phrases []string
}

// newSubject works out what an element was chosen for, from the task, the variables and the model's word.
func newSubject(tracer *tracer, element match.Candidate, lookAlikes []match.Candidate, op operation) *subject {
	s := &subject{element: element, lookAlikes: lookAlikes, ownText: tracer.task.OwnText(), pick: match.ByName}
	said := tracer.said()
	if s.isCellNamedByParam(tracer) {
		said = tracer.valuesSaid()
	}
	s.name = element.NameIn(said, lookAlikes)
	if element.IsIcon() && slices.ContainsFunc(tracer.values(), func(value source) bool { return words.Fold(value.text()) == words.Fold(element.Hint) }) {
		s.name = element.Hint
	}
	s.findValues(tracer, op)
	s.findPhrases(tracer.params())
	s.findCause(tracer.params(), op.pick)
	hasNamesake := slices.ContainsFunc(lookAlikes, func(other match.Candidate) bool { return other.Name == element.Name })
	if op.optional && !hasNamesake {
		// The only pager of a page is not for the values that its list happens to have.
		s.nearby, s.because = nil, nil
	}
	if !op.optional && len(s.because) == 0 {
		s.decidePick(tracer, op)
	}
	s.addOwner()
	s.addValueLabels(said)
	if op.optional {
		// On later pages, a heading such as "Products 1 to 20" has other numbers.
		s.phrases = slices.DeleteFunc(s.phrases, func(text string) bool { return strings.ContainsAny(text, "0123456789") })
	}
	return s
}

// said returns the task's own words and all values, one to a line.
func (t *tracer) said() string {
	return t.task.OwnText() + t.valuesSaid()
}

func (t *tracer) valuesSaid() (said string) {
	for _, value := range t.values() {
		said += "\n" + value.text()
	}
	return said
}

// isCellNamedByParam reports whether the element could go by its column, and yet a parameter stands in its name and nowhere else in
// its row, as in "4. Wet floor". Then it is by chance that the task has words of its column and its row.
func (s *subject) isCellNamedByParam(tracer *tracer) bool {
	isRowText := func(value source) bool {
		return slices.ContainsFunc(s.element.Texts(match.Row), func(text string) bool { return words.Fold(text) == words.Fold(value.text()) })
	}
	isRowPicked := slices.ContainsFunc(tracer.values(), isRowText)
	isNamed := slices.ContainsFunc(tracer.params(), func(param source) bool {
		mayBeChance := isRowPicked && len(param.text()) < minValue
		return words.Has(s.element.Name, param.text()) && !hasInRow(s.element, param.text()) && !mayBeChance
	})
	return isNamed && s.element.ValueLabels(tracer.said()) != nil
}

func (s *subject) isInRows() bool {
	return s.element.List != nil && s.element.List.Rows
}

// hasReason reports whether some value or phrase tells the element from others.
func (s *subject) hasReason() bool {
	return len(s.inName)+len(s.nearby)+len(s.because)+len(s.phrases) > 0
}

func (s *subject) taskHasWordOfName() bool {
	return words.Has(s.ownText, s.name) || match.Repeats(s.ownText, s.name)
}

// isUntraced reports whether the element is one of several values, and nothing says why it is this one.
func (s *subject) isUntraced() bool {
	isValue := (s.element.Role == "radio" || s.element.Role == "option") && s.name != ""
	return isValue && !s.isByPosition() && len(s.inName)+len(s.nearby)+len(s.because) == 0 && !s.taskHasWordOfName()
}

func (s *subject) isByPosition() bool {
	return s.pick == match.ByPosition || s.pick == match.FromEnd
}

// tellsApart reports whether some look-alike lacks a fact.
func (s *subject) tellsApart(fact match.Fact) bool {
	return slices.ContainsFunc(s.lookAlikes, func(other match.Candidate) bool { return !slices.Contains(other.Facts, fact) })
}

// tellsFromItsKind is tellsApart for the look-alikes that neither their role nor their part of the page tells apart.
func (s *subject) tellsFromItsKind(fact match.Fact) bool {
	return slices.ContainsFunc(s.lookAlikes, func(other match.Candidate) bool {
		return other.Role == s.element.Role && other.Region == s.element.Region && !slices.Contains(other.Facts, fact)
	})
}

// findCause notes a value that the element stands for without showing it, as "Deutsch" does for Germany. The model may
// say so, or the element's address alone among its neighbours' may have the value.
func (s *subject) findCause(params []source, stated string) {
	list, href := s.element.List, s.element.Marks["href"]
	for _, param := range params {
		isShown := slices.ContainsFunc(slices.Concat(s.inName, s.nearby), func(other source) bool { return other.param == param.param })
		leadsThere := func(address string) bool { return holds(unescaped(address), param.text()) }
		byAddress := list != nil && len(list.Links) > 0 && leadsThere(href) && !slices.ContainsFunc(list.Links, leadsThere) &&
			stated == match.ByName && len(s.inName)+len(s.nearby) == 0 && !s.taskHasWordOfName() && !strings.Contains(param.text(), "://")
		if !isShown && (stated == param.label || byAddress) {
			s.because = append(s.because, param)
		}
	}
}

// addOwner has look-alikes that nothing else tells apart go by their captions, columns, panels or headings: the Next of each
// of two tables, or the fields of a form that is a table.
func (s *subject) addOwner() {
	if s.pick != match.ByName || cues.Comparison.In(s.ownText) {
		return
	}
	kinds := []string{match.Column}
	switch {
	case s.hasReason():
	case !s.isInRows():
		kinds = append(kinds, match.Panel, match.Tab, match.Section)
	case s.element.TakesText() || s.element.Role == "select":
		kinds = append(kinds, match.Row)
	}
	for _, kind := range kinds {
		i := slices.IndexFunc(s.element.Facts, func(fact match.Fact) bool { return fact.Kind == kind })
		if i < 0 || !s.tellsFromItsKind(s.element.Facts[i]) || slices.Contains(s.phrases, s.element.Facts[i].Text) {
			continue
		}
		s.phrases = append(s.phrases, s.element.Facts[i].Text)
		if kind != match.Column {
			return
		}
	}
}

// addValueLabels has an element whose text is all data go by its column's header or its label.
func (s *subject) addValueLabels(said string) {
	for _, label := range s.element.ValueLabels(said) {
		s.isValue = true
		if text := match.Bare(label.Text); !slices.Contains(s.phrases, text) {
			s.phrases = append(s.phrases, text)
		}
	}
}

// decidePick says why the element was chosen. Only for a click has the model stated that.
func (s *subject) decidePick(tracer *tracer, op operation) {
	grounds := match.Grounds{
		Element: s.element, LookAlikes: s.lookAlikes, Stated: op.pick, Unsure: true,
		Said: choosingText(tracer.task), WholeTask: true, Bound: s.hasReason(),
		Valued: len(s.phrases) > 0 || slices.ContainsFunc(slices.Concat(s.inName, s.nearby), func(value source) bool {
			return tracer.isUnused(value) || !value.isParam()
		}),
	}
	if !slices.Contains(match.Picks, op.pick) {
		grounds.Stated = ""
	}
	s.pick = grounds.Reason()
	if s.pick == match.ByJudgement && op.argument != nil {
		s.pick = match.ByName // A field's look-alikes make it a judgement, if it has any.
	}
	if !s.isByPosition() {
		return
	}

	// Nothing may tie the step to this item's own text, but for a condition such as "unpaid".
	s.inName = nil
	own := s.element.StatedTexts(s.ownText) // A clause has the task's values too, which must not become constants.
	s.phrases = slices.DeleteFunc(s.element.StatedTexts(placingText(tracer.task)), func(text string) bool { return !slices.Contains(own, text) })
	s.nearby = slices.DeleteFunc(s.nearby, func(value source) bool { return hasInRow(s.element, value.text()) })
	fromEnd, known := grounds.CountsFromEnd()
	s.eitherEnd = !known
	s.unplaced = !grounds.IsAtSaidPlace()
	if fromEnd {
		s.pick = match.FromEnd
	}
}

// placingText returns the task's words that may describe the item at a place. In "open the first product and say whether it
// is in stock", "in stock" does not.
func placingText(task template.Task) string {
	var placing []string
	for _, clause := range guide.Clauses(task) {
		if cues.Place.In(clause.Text) || cues.FromStart.In(clause.Text) || cues.FromEnd.In(clause.Text) {
			placing = append(placing, clause.Text)
		}
	}
	if len(placing) == 0 {
		return task.OwnText()
	}
	return strings.Join(placing, "\n")
}

// choosingText returns the task's words that may say how to choose. In "select the cheapest and return the first heading",
// "first" says nothing of that.
func choosingText(task template.Task) string {
	text := task.OwnText()
	if !cues.Comparison.In(text) {
		return text
	}
	placeIsAsked := slices.ContainsFunc(guide.Clauses(task), func(clause guide.Clause) bool {
		return cues.Place.In(clause.Text) && !cues.Comparison.In(clause.Text) && !clause.AsksForResult()
	})
	for place := cues.Place.Find(text); place != "" && !placeIsAsked; place = cues.Place.Find(text) {
		text = strings.Replace(text, place, " ", 1)
	}
	return text
}
