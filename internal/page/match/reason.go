package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/words"
)

// The reasons that a model or a teacher can state for a choice.
const (
	ByName      = "name"      // Delete on Bob's row
	ByPosition  = "position"  // the first result
	FromEnd     = "from-end"  // the last result; a Target has ByPosition for it, and a negative Index
	ByJudgement = "judgement" // the cheapest flight
)

// Picks lists those reasons.
var Picks = []string{ByName, ByPosition, FromEnd, ByJudgement}

// Reason returns the one of Picks for which the target was chosen.
func (t *Target) Reason() string {
	if t.Pick == ByPosition && t.Index < 0 {
		return FromEnd
	}
	return t.Pick
}

// Grounds are all that is known of why an element was chosen.
type Grounds struct {
	Element    Candidate
	LookAlikes []Candidate
	Stated     string // one of Picks, or "" if no one has said
	// Unsure says that the statement is a model's which could not see the values, or which had the whole task in mind.
	Unsure bool
	// Said is the instruction without its values. With WholeTask it is the task, which is mostly about other steps.
	Said      string
	WholeTask bool
	// Bound says that some value or phrase ties the choice to this element, and Valued that a value is all of its name or
	// of a text around it.
	Bound, Valued bool
}

// Reason returns one of Picks. The statement stands unless the page speaks against it, and doubt gives ByJudgement,
// which holds only while nothing has changed.
func (g Grounds) Reason() string {
	compares, hasPlace := cues.Comparison.In(g.Said), g.IsAtSaidPlace()
	inList := g.Element.List != nil
	named := g.Element.Name != "" && words.Has(g.Said, Label(g.Element.Name)) && len(g.LookAlikes) == 0
	switch g.Stated {
	case "":
		// "The first name" does not ask for a form's first field.
		isLabelledField := g.WholeTask && g.Element.TakesText() && g.Element.Name != "" && len(g.LookAlikes) == 0
		if hasPlace && !named && !isLabelledField && (!g.WholeTask || !g.Bound) {
			return ByPosition
		}
	case ByPosition, FromEnd:
		isPlaceInRows := hasPlace && g.Element.isInRow()
		explained := g.Unsure && (g.Valued || g.WholeTask && named) && !isPlaceInRows
		switch {
		case explained, !inList && g.WholeTask:
		case !inList, compares && !hasPlace:
			return ByJudgement
		default:
			return g.Stated
		}
	case ByJudgement:
		// Where the values leave only one element, there was nothing to compare. A task may have computed them by comparing.
		alone := !g.Element.isInRow() && !g.Element.Varies() && len(g.LookAlikes) == 0
		if g.WholeTask && !g.Bound && !named && !alone || !g.WholeTask && (!g.Unsure || !g.Valued || compares) {
			return ByJudgement
		}
	}
	if !g.Bound && (g.isUnnamedItem(compares) || g.standsForRow(compares)) {
		return ByJudgement
	}
	return ByName
}

// listItem matches the Shape of a list whose markup says that it is one.
var listItem = regexp.MustCompile(`^[^>]*>(li|tr|article)>`)

// isUnnamedItem reports whether the element is one of a list of differently named items, and nothing that was said
// tells it from the others.
func (g Grounds) isUnnamedItem(compares bool) bool {
	element, list := g.Element, g.Element.List
	if list == nil || element.Region != "" || !slices.Contains(clickRoles, element.Role) || words.Has(g.Said, Label(element.Name)) {
		return false
	}
	shared := termsOf(g.Said).naming().in(element.Name)
	isResult := list.Rows && list.Titles && listItem.MatchString(list.Shape) && element.Role == "link"
	switch {
	case !element.Varies():
		return isResult && !g.WholeTask && list.Count == 1 && len(shared) == 0
	case isSign(element.Name) && !list.Rows && !compares && !all(list.Peers, isSign):
		return false // An arrow among a pager's numbers is a control, as an icon is.
	case element.Role == "button" && !list.Rows:
		// A bar of buttons, such as OK and Cancel, is no list of items.
		if !compares && !generated.MatchString(element.Name+strings.Join(list.Peers, " ")) {
			return false
		}
	case g.WholeTask && (element.Role == "button" || !list.Rows && !compares):
		return false // A task does not name each menu on its way.
	}
	return len(shared) == 0 || !g.WholeTask && slices.ContainsFunc(list.Peers, func(peer string) bool {
		return len(shared.without(peer)) == 0 && !sameName(peer, element.Name)
	})
}

// isSign reports whether a name is only a symbol.
func isSign(name string) bool {
	return name != "" && !hasLetter(name) && !hasDigit(name)
}

// standsForRow reports whether the element was chosen for the sake of its row, in a way that no words of that row show:
// Delete for "delete the expired card". With other such rows, the look-alikes in those say so.
func (g Grounds) standsForRow(compares bool) bool {
	element, list := g.Element, g.Element.List
	inRow := element.isInRow() && !list.Form && !list.Titles && listItem.MatchString(list.Shape) && element.hasPlainRowText()
	if !inRow || element.Region != "" || !slices.Contains(clickRoles, element.Role) || element.Varies() {
		return false
	}
	if g.WholeTask {
		return compares
	}
	onlyRow := list.Count+list.GapsBefore+list.GapsAfter == 1
	forAnyRow := element.destination() == "" || hasDigit(element.destination())
	return onlyRow && forAnyRow || compares || cues.Destroy.In(element.Name)
}
