package sheet

import (
	"fmt"
	"slices"

	"github.com/rote/rote/internal/page/cues"
)

// A number may be the sum of those above by chance, as 30 is of 10 and 20. So each sign has a weight, and a row with such
// a number is a total if they come to totalWeight.
const (
	totalWeight = 3

	sumOfOne     = -1 // it merely equals the one number above
	sumOfTwo     = 1
	sumOfMany    = 2
	furtherSum   = 1 // another column has the sum of many too
	preciseSum   = 1
	blankText    = 1 // a column of text, which may be optional, is blank for the first time
	blankValue   = 2 // so is a column of codes or of the task
	misfit       = 2 // a column of codes or numbers has words
	blankLine    = 2
	lastRow      = 1
	totalWord    = 4
	ownCode      = -2 // the row has a code of its own, such as an account's number
	otherNumbers = -1 // another column has a number like those above
)

// rowsForTopTotal bounds the rows that are added up to see whether the first is their total.
const rowsForTopTotal = 10_000

// signs is how a row differs from the ordinary rows of its sheet. Each text is a clause for a message, or "".
type signs struct {
	sum, blank, misfit, blankLine, word string
	weight                              int
	largest                             bool // it has a number that is larger than all above it
}

func (s signs) clauses() []string {
	return slices.DeleteFunc([]string{s.sum, s.word, s.blank, s.misfit, s.blankLine}, isBlank)
}

// total says why a row seems to be a total or a note below the table, or returns "".
func (s *Screen) total(row Row, below Below) string {
	if s.rows == 0 {
		return topTotal(row, below)
	}
	found := s.signsOf(row)
	isLast := func() bool {
		next := below(1)
		return len(next) == 0 || next[0].Fault != nil || next[0].AfterBlankLine && !s.spaced || s.signsOf(next[0]).blank != ""
	}
	const likeTotal = "it looks like a total: "
	oddities := filled([]string{found.blank, found.misfit, found.blankLine})
	switch {
	case found.sum != "" && found.weight >= totalWeight:
		return likeTotal + describe(found.clauses())
	case found.sum != "" && found.weight+lastRow >= totalWeight && isLast():
		return likeTotal + describe(append(found.clauses(), "it ends the table"))

	// A total may also be out of date, an average or a formula.
	case found.word != "" && (oddities > 0 || found.largest && isLast()):
		return likeTotal + describe(found.clauses())
	case s.afterTotal && (found.word != "" || found.blank != "" || found.misfit != ""):
		return likeTotal + describe(append(found.clauses(), "it follows one"))
	case s.rows > 1 && oddities > 1 && found.weight >= totalWeight && isLast():
		return "it looks like a total or a note: " + describe(append(found.clauses(), "it ends the table"))
	}
	return ""
}

// topTotal says why a sheet's first row seems to be the total of those below, or returns "".
func topTotal(row Row, below Below) string {
	if filled(row.Cells) >= len(row.Names) && !slices.ContainsFunc(row.Cells, cues.Total.In) {
		return ""
	}
	var rest Screen
	for _, other := range below(rowsForTopTotal) {
		if other.Fault == nil {
			rest.add(other)
		}
	}
	row.AfterBlankLine = false
	if found := rest.signsOf(row); found.sum != "" && found.weight >= totalWeight {
		return "it looks like a total: " + describe(found.clauses())
	}
	return ""
}

func (s *Screen) signsOf(row Row) (found signs) {
	var blankWeight, mostTerms, sumsOfMany, bestPlace int
	var hasOwnCode, hasOtherNumbers bool
	for place := range s.columns {
		above := &s.columns[place]
		cell := cellAt(row, place)
		terms := above.termsOf(cell)
		isNumber, larger := above.compare(cell)
		found.largest = found.largest || isNumber && larger
		hasNoText := above.kinds[textKind] == 0 && above.kinds[figureKind]+above.kinds[codeKind] > 0
		switch cellKind := kindOf(cell); {
		case terms > 0:
			if terms > mostTerms {
				mostTerms, bestPlace = terms, place
			}
			if terms > 2 {
				sumsOfMany++
			}
		case cellKind == blankKind && above.kinds[blankKind] == 0:
			found.blank = fmt.Sprintf("its %s is blank", columnName(row, place))
			blankWeight = max(blankWeight, blankText)
			if hasNoText || slices.Contains(row.Places, place) {
				blankWeight = blankValue
			}
		case cellKind == textKind && hasNoText:
			found.misfit = fmt.Sprintf("its %s is of another kind than the others", columnName(row, place))
		case cellKind == codeKind && hasNoText && cell != above.last:
			hasOwnCode = true
		case isNumber && !larger && cell != above.last:
			hasOtherNumbers = true
		}
		if cues.Total.In(cell) && cell != above.last {
			found.word = fmt.Sprintf("its %s says %q", columnName(row, place), cell)
		}
	}
	if row.AfterBlankLine && !s.spaced {
		found.blankLine = "a blank line stands above it"
	}
	if mostTerms > 0 {
		found.sum = fmt.Sprintf("its %s is the sum of %d other rows", columnName(row, bestPlace), mostTerms)
		found.weight = sumWeight(mostTerms, cellAt(row, bestPlace)) + when(sumsOfMany > 1, furtherSum)
	}
	if mostTerms == 1 {
		found.sum = fmt.Sprintf("its %s is that of the only other row", columnName(row, bestPlace))
	}
	found.weight += blankWeight + when(found.misfit != "", misfit) + when(found.blankLine != "", blankLine) +
		when(found.word != "", totalWord) + when(hasOwnCode, ownCode) + when(hasOtherNumbers, otherNumbers)
	return found
}

func sumWeight(terms int, cell string) int {
	switch terms {
	case 1:
		return sumOfOne
	case 2:
		return sumOfTwo + when(isPrecise(cell), preciseSum)
	}
	return sumOfMany + when(isPrecise(cell), preciseSum)
}

// when returns the weight of a sign if the row has it.
func when(has bool, weight int) int {
	if has {
		return weight
	}
	return 0
}
