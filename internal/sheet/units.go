package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/cues"
)

// rowsForUnits is how many of the rows below one show what its columns hold.
const rowsForUnits = 20

// unitShape matches what is in brackets, or has a currency's or a percent sign and no number.
var unitShape = regexp.MustCompile(`^([(\[].*[)\]]|\D*[\p{Sc}%°]\D*)$`)

func looksLikeUnit(cell string) bool {
	return unitShape.MatchString(plain(cell)) || cues.Unit.In(cell)
}

// unitsRow says why a row seems to give the columns' units, or their names in another language, or returns "". Such a row
// stands first, and has words wherever the rows below have numbers.
func (s *Screen) unitsRow(row Row, below Below) string {
	if s.units != nil && slices.Equal(row.Cells, s.units) {
		return "it repeats the one below the header"
	}
	isFigure := func(cell string) bool { return kindOf(cell) == figureKind && !looksLikeUnit(cell) }
	if s.rows > 0 || slices.ContainsFunc(row.Cells, isFigure) {
		return ""
	}
	rest := slices.DeleteFunc(below(rowsForUnits), func(other Row) bool { return other.Fault != nil || slices.Equal(other.Cells, row.Cells) })
	var misfits []string
	// One word among numbers may be a value, such as "unknown" in a column that the task does not use.
	supported, hasOwnCode := false, false
	for place := range row.Names {
		cell := cellAt(row, place)
		var others column
		for _, other := range rest {
			others.add(cellAt(other, place))
		}
		figures, words := others.kinds[figureKind], others.kinds[textKind]+others.kinds[codeKind]
		isUnit := looksLikeUnit(cell)
		switch {
		case isBlank(cell):
			supported = supported || others.kinds[blankKind] == 0
		case figures > 0 && words*4 <= figures && (isUnit || kindOf(cell) == textKind || strings.Contains(cell, " ")):
			misfits = append(misfits, fmt.Sprintf("its %s is %q where the rows below have numbers", columnName(row, place), cell))
			supported = supported || isUnit || figures > 1 && slices.Contains(row.Places, place)
		case kindOf(cell) == codeKind && !isUnit:
			hasOwnCode = true
		}
	}
	if len(misfits) == 0 || hasOwnCode || len(misfits) == 1 && !supported {
		return ""
	}
	return describe(misfits[:min(len(misfits), 2)])
}
