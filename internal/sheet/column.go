package sheet

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// column is what the ordinary rows so far have had in one column.
type column struct {
	kinds [kindCount]int
	last  string
	// width is the length that all its cells have, or -1 if they differ.
	width int
	// figures has one reading for each of the decimalMarks.
	figures [len(decimalMarks)]figures
}

// figures sums up a column's numbers.
type figures struct {
	all, sinceTotal, sinceBlankLine sum
	// withDoubted has the rows that were taken for totals too, in case one was not.
	withDoubted   sum
	last, largest float64
	// skips says that they do not simply count up by one, as the numbers of rows do.
	skips bool
}

type sum struct {
	value float64
	terms int // that are not zero
}

func (s *sum) add(value float64) {
	s.value += value
	if value != 0 {
		s.terms++
	}
}

// equals allows for a sheet that shows rounded terms, and the sum of the exact ones.
func (s sum) equals(f figure) bool {
	tolerance := 1e-9 * math.Abs(f.value)
	if f.decimals >= 2 {
		tolerance += math.Sqrt(float64(s.terms)) * math.Pow10(-f.decimals)
	}
	return f.value != 0 && math.Abs(s.value-f.value) <= tolerance
}

func (c *column) add(cell string) {
	if width := utf8.RuneCountInString(cell); c.kinds == [kindCount]int{} {
		c.width = width
	} else if width != c.width {
		c.width = -1
	}
	c.kinds[kindOf(cell)]++
	c.last = cell
	for i, mark := range decimalMarks {
		if f, ok := readFigure(cell, mark); ok {
			c.figures[i].add(f.value)
		}
	}
}

// addTotal notes a cell of a row that was taken for a total.
func (c *column) addTotal(cell string) {
	for i, mark := range decimalMarks {
		c.figures[i].sinceTotal = sum{}
		if f, ok := readFigure(cell, mark); ok {
			c.figures[i].withDoubted.add(f.value)
		}
	}
}

func (c *column) addBlankLine() {
	for i := range decimalMarks {
		c.figures[i].sinceBlankLine = sum{}
	}
}

func (f *figures) add(value float64) {
	f.skips = f.skips || f.all.terms > 0 && value != f.last+1
	f.last = value
	f.largest = max(f.largest, math.Abs(value))
	f.all.add(value)
	f.withDoubted.add(value)
	f.sinceTotal.add(value)
	f.sinceBlankLine.add(value)
}

// termsOf returns how many of the numbers above add up to a cell, or 0 if it is not their sum.
func (c *column) termsOf(cell string) (terms int) {
	for i, mark := range decimalMarks {
		above := c.figures[i]
		f, ok := readFigure(cell, mark)
		if !ok || !above.skips && above.all.terms > 1 && f.value == above.last+1 { // Row 3 is no total of rows 1 and 2.
			continue
		}
		for _, s := range []sum{above.all, above.sinceTotal, above.sinceBlankLine, above.withDoubted} {
			if s.equals(f) {
				terms = max(terms, s.terms)
			}
		}
	}
	return terms
}

// compare reports whether a cell is a number, and if so whether it is larger than all those above.
func (c *column) compare(cell string) (isNumber, larger bool) {
	best := -1
	for i, mark := range decimalMarks {
		if f, ok := readFigure(cell, mark); ok && c.figures[i].all.terms > best {
			best = c.figures[i].all.terms
			larger = math.Abs(f.value) > c.figures[i].largest
		}
	}
	return best > 0, larger
}

// isPrecise reports whether a cell has so many digits that it would hardly be a sum by chance.
func isPrecise(cell string) bool {
	const preciseDigits = 4
	digits := strings.Trim(strings.Map(keepDigit, plain(cell)), "0")
	return len(digits) >= preciseDigits
}

// cellAt returns "" for a column that a row ends before.
func cellAt(row Row, place int) string {
	if place < len(row.Cells) {
		return row.Cells[place]
	}
	return ""
}

// columnName returns a column's name in quotes, or its number if it has none.
func columnName(row Row, place int) string {
	if place < len(row.Names) && !isBlank(row.Names[place]) {
		return strconv.Quote(row.Names[place])
	}
	return "column " + strconv.Itoa(place+1)
}
