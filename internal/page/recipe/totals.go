package recipe

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/words"
)

// This file finds the rows that sum up others, and stand among them.

// rowTest says something of a row that has a text.
type rowTest func(row *dom.Node) bool

func isNamedTotal(row *dom.Node) bool { return cues.Total.In(row.Texts()[0].Text()) }

func noRow(*dom.Node) bool { return false }

// totalsAmong returns those rows. The numbers may add up by chance, so small and round ones need a second sign, such as
// the row's name.
func totalsAmong(rows []*dom.Node, isNamed rowTest) (totals []*dom.Node) {
	if len(rows) > 2 && leadsWithTotal(rows) {
		totals = append(totals, rows[0])
		rows = rows[1:]
	}
	if start := subtotalAmong(rows, isNamed); start > 0 {
		return slices.Concat(totals, totalsAmong(rows[:start], isNamed), rows[start:])
	}
	// Group has the rows since the last total, and all has every row that is none.
	var group, all sums
	for i, row := range rows {
		if i > 0 && len(row.Texts()) > 1 {
			isLast := i == len(rows)-1
			agrees := group.agreementOf(row)
			if agrees.addends == 0 && isLast {
				agrees = all.agreementOf(row)
			}
			if isTotal(row, rows[:i], agrees, isLast, isNamed(row)) {
				totals = append(totals, row)
				group = nil
				continue
			}
		}
		group, all = group.with(row), all.with(row)
	}
	return totals
}

// subtotalAmong returns the place of the row with which a bill's summary begins, or 0. That row sums up those above it, and the
// last row adds to it those between, such as a tax.
func subtotalAmong(rows []*dom.Node, isNamed rowTest) int {
	const longestSummary = 6
	last := len(rows) - 1
	var above sums
	for i, row := range rows[:max(last, 0)] {
		if i > 0 && last-i < longestSummary && len(row.Texts()) > 1 {
			var summary sums
			for _, each := range rows[i:last] {
				summary = summary.with(each)
			}
			first, second := above.agreementOf(row), summary.agreementOf(rows[last])
			isRare := first.addends > 1 && first.odds*second.odds >= oddsOfSummary || isNamed(row)
			if first.addends > 0 && second.addends > 0 && second.whole && isRare {
				return i
			}
		}
		above = above.with(row)
	}
	return 0
}

// manyAddends is the number of amounts that seldom add up to the next by chance.
const manyAddends = 3

// The odds against chance that make a total of a row with nothing else to set it off.
const (
	oddsAtEnd     = 20
	oddsOfMany    = 5 // at the end, of many addends
	oddsElsewhere = 5000
	oddsOfSummary = 100 // of a subtotal and the total after it together
)

// isTotal weighs a row's agreement with the sums of those above it together with how it is built.
func isTotal(row *dom.Node, above []*dom.Node, agrees agreement, isLast, isNamed bool) bool {
	const largeSum = 100
	first, previous := above[0], above[len(above)-1]
	inBold := isAllBold(row) && !isAllBold(first)
	hasOtherCells := firstCellTag(row) == "th" && firstCellTag(first) == "td"
	isSum := agrees.whole && agrees.addends > 1
	if !isLast && !inBold && !hasOtherCells && alike(row, first) {
		return isSum && agrees.odds >= oddsElsewhere
	}
	isSetOff := inBold || hasOtherCells || !slices.Equal(kindOf(row), kindOf(first)) && !slices.Equal(kindOf(row), kindOf(previous))
	switch {
	case isNamed && (isSetOff || agrees.addends > 0),
		(inBold || hasOtherCells) && agrees.addends > 1,
		agrees.addends >= manyAddends && math.Abs(agrees.sum) >= largeSum,
		isSum && agrees.odds >= oddsElsewhere:
		return true
	case !isLast:
		return false
	case hasOtherCells, inBold && agrees.addends > 0, isSetOff && agrees.addends > 1:
		return true
	}
	return isSum && (agrees.odds >= oddsAtEnd || agrees.addends >= manyAddends && agrees.odds >= oddsOfMany || lacksParts(row, above))
}

// leadsWithTotal reports whether the first row sums up all the others.
func leadsWithTotal(rows []*dom.Node) bool {
	var rest sums
	for _, row := range rows[1:] {
		rest = rest.with(row)
	}
	agrees := rest.agreementOf(rows[0])
	isSure := agrees.odds >= oddsElsewhere || agrees.odds >= oddsAtEnd && agrees.addends >= manyAddends
	return len(rows[0].Texts()) > 1 && agrees.whole && agrees.addends > 1 && isSure
}

// lacksParts reports whether a row has fewer texts than each of the others, or lacks the link or control that each has.
func lacksParts(row *dom.Node, others []*dom.Node) bool {
	hasNoMore := func(other *dom.Node) bool { return len(other.Texts()) <= len(row.Texts()) }
	hasNoControl := func(n *dom.Node) bool {
		return !slices.ContainsFunc(slices.Collect(n.All()), func(part *dom.Node) bool { return part.Tag == "a" || part.Tag == "button" || part.Tag == "input" })
	}
	return !slices.ContainsFunc(others, hasNoMore) || hasNoControl(row) && !slices.ContainsFunc(others, hasNoControl)
}

// firstCellTag tells a row that begins with a header from one that does not. It is "" for an item that is no row.
func firstCellTag(item *dom.Node) string {
	if row := grid.RowOf(item); row != nil && row.Kind != grid.Banner && len(row.Cells) > 0 && row.Cells[0] != nil {
		return row.Cells[0].Node.Tag
	}
	return ""
}

func isAllBold(n *dom.Node) bool {
	return isBold(n) || n.Tag == "th" || n.Text() == "" || n.Tag != "" && !slices.ContainsFunc(n.Kids, func(kid *dom.Node) bool { return !isAllBold(kid) })
}

// totalMark names a row by its build and by the letters of its first text.
func totalMark(row *dom.Node) string {
	_, lead := identityOf(row)
	label := strings.Join(strings.FieldsFunc(lead, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	return shortMark(signature(row), label) + shortMark(label)
}

// TotalsAmongItems returns the texts of the items that the recipe reads on a page, and that seem to sum up others. The first
// item is none of them, since a sample shows that one. It is sure of them if it need not go by their names.
func (r *Recipe) TotalsAmongItems(page *dom.Page, vars words.Vars) (texts []string, isSure bool) {
	isSure = true
	for _, list := range r.Lists(page, vars) {
		sure := totalsAmong(list.Items, noRow)
		for _, total := range totalsAmong(list.Items, isNamedTotal) {
			if total != list.Items[0] {
				texts = append(texts, total.Text())
				isSure = isSure && slices.Contains(sure, total)
			}
		}
	}
	return texts, isSure
}

// learnTotals notes the totals that an example has left out, and returns the other rows.
func (l learner) learnTotals(r *Recipe, s scope, found []*dom.Node, examples []sample) []*dom.Node {
	r.Totals = ""
	if l.Sample && !l.WithoutTotals || !s.isPage() {
		return found
	}
	var marks []string
	for _, total := range totalsAmong(found, isNamedTotal) {
		mark := totalMark(total)
		if !slices.ContainsFunc(examples, func(example sample) bool { return totalMark(example.root) == mark }) {
			marks = append(marks, mark)
		}
	}
	r.Totals = joinMarks(marks)
	return slices.DeleteFunc(found, func(row *dom.Node) bool { return len(marks) > 0 && hasMark(r.Totals, totalMark(row)) })
}
