package records

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/lists"
	"github.com/rote/rote/internal/words"
)

// GoesOn reports whether a page offers a further page of a list, or states more items than it shows.
func GoesOn(page *dom.Page, list []*dom.Node) bool {
	around := lists.Around(grid.Arrange(page), list, nil, nil)
	return around.OffersNext() || around.Record().Paged
}

// ErrMoreMatches is the doubt that CheckMatches has.
var ErrMoreMatches = errors.New("a further page may have a namesake")

// LearnMatches returns what stands beside the list in which some values have picked the record around a node. It returns nil if
// the list goes on even now, so that one page is what the step looks at.
func LearnMatches(page *dom.Page, at *dom.Node, values words.Vars) *lists.Evidence {
	if at == nil {
		return nil
	}
	_, list := Of(at)
	if list == nil { // A lone card cannot be told from the rest of its page.
		list = []*dom.Node{at}
	}
	if GoesOn(page, list) {
		return nil
	}
	return lists.Around(grid.Arrange(page), list, nil, values).Record()
}

// CheckMatches doubts the record around a node if others have its values too, as the results of a search do, and their list
// may now go on. The evidence may be nil.
func CheckMatches(known *lists.Evidence, page *dom.Page, at *dom.Node, values words.Vars) error {
	if known == nil || len(values) == 0 {
		return nil
	}
	_, list := Of(at)
	matches := slices.DeleteFunc(slices.Clone(list), func(record *dom.Node) bool { return !hasAll(record, values) })
	if len(matches) < 2 {
		return nil
	}
	if more := known.More(lists.Around(grid.Arrange(page), list, nil, values), len(list)); more != nil {
		return fmt.Errorf("%w: several rows have the value, and %s", ErrMoreMatches, more.Reason)
	}
	return nil
}

func hasAll(record *dom.Node, values words.Vars) bool {
	text := words.Fold(record.Text())
	for _, value := range values {
		if !strings.Contains(text, words.Fold(value)) {
			return false
		}
	}
	return true
}
