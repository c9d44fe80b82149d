package records

import (
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/lists"
	"github.com/rote/rote/internal/words"
)

// GoesOn reports whether a page offers a further page of a list.
func GoesOn(page *dom.Page, list []*dom.Node) bool {
	return lists.Around(grid.Arrange(page), list, nil, nil).OffersNext()
}

// ErrMoreMatches is the doubt about a record for which MatchesGoOn holds.
var ErrMoreMatches = errors.New("the rows with that value go on at a further page, which may have a namesake")

// MatchesGoOn reports whether the record around a node may have a namesake on a further page of its list. That is so if most
// of the list has those of the run's values that the record has, as the results of a search do.
func MatchesGoOn(page *dom.Page, at *dom.Node, vars words.Vars) bool {
	record, list := Of(at)
	if record == nil {
		return false
	}
	var sought []string
	for _, value := range vars {
		if folded := words.Fold(value); folded != "" && strings.Contains(words.Fold(record.Text()), folded) {
			sought = append(sought, folded)
		}
	}
	matches := 0
	for _, other := range list {
		text := words.Fold(other.Text())
		if !slices.ContainsFunc(sought, func(value string) bool { return !strings.Contains(text, value) }) {
			matches++
		}
	}
	return len(sought) > 0 && matches > 1 && 2*matches > len(list) && GoesOn(page, list)
}
