package added

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/records"
)

// An older record may have a new text: its "9 minutes ago" has become "10 minutes ago", or its state has moved on. This file
// knows it by aligning the list with an earlier one, as a diff does with lines.

const (
	// maxChanges is the number of its parts in which a record may differ from what it was.
	maxChanges = 2
	// maxAligned bounds the product of the lengths of two lists that are aligned.
	maxAligned = 1 << 20
	// uniqueWeight is that of a part which only one record has.
	uniqueWeight = 1 << 12
)

// hadLike reports whether the latest page that has shown a record's list had that record, perhaps with some other texts.
func (b Before) hadLike(record *dom.Node, list []*dom.Node) bool {
	now := rowsOf(list)
	for _, census := range slices.Backward(b) {
		for _, earlier := range census.listsOf(record.Tag) {
			if len(earlier)*len(list) > maxAligned {
				continue
			}
			before := rowsOf(earlier)
			if aligned := align(before, now); aligned.isSameList() {
				index := slices.Index(list, record)
				return aligned.needs(index) && !isCountedUp(before, now, index)
			}
		}
	}
	return false
}

// isCountedUp reports whether a list is as it was, apart from figures in one of its rows. A write does that where it adds to a
// record that is there already, as in a cart.
func isCountedUp(earlier, later []row, index int) bool {
	if len(earlier) != len(later) {
		return false
	}
	for i := range later {
		if isSame := slices.Equal(earlier[i].parts, later[i].parts); isSame == (i == index) {
			return false
		}
	}
	return slices.Equal(earlier[index].wordedParts(), later[index].wordedParts())
}

// listsOf returns the page's lists whose records have a tag.
func (c *Census) listsOf(tag string) (lists [][]*dom.Node) {
	for node := range c.root.All() {
		if node.Tag != tag {
			continue
		}
		if record, list := records.Of(node); record == node && list[0] == node {
			lists = append(lists, list)
		}
	}
	return lists
}

// row is what an alignment knows of a record.
type row struct {
	// parts has its texts and the addresses of its links. A number that only counts the rows is left out.
	parts []string
	// code is its first text if that is one word with a figure, as "A-17" is. With another code it is another record.
	code string
}

func rowsOf(list []*dom.Node) (rows []row) {
	for i, record := range list {
		rows = append(rows, rowOf(record, i+1))
	}
	return rows
}

func rowOf(record *dom.Node, number int) (found row) {
	for i, text := range record.Texts() {
		part := text.Text()
		if strings.Trim(part, "#.") == strconv.Itoa(number) {
			continue
		}
		if i == 0 && !strings.Contains(part, " ") && strings.ContainsFunc(part, unicode.IsDigit) {
			found.code = part
		}
		found.parts = append(found.parts, part)
	}
	for node := range record.All() {
		if address := node.Attrs["href"]; address != "" {
			found.parts = append(found.parts, address)
		}
	}
	slices.Sort(found.parts)
	found.parts = slices.Compact(found.parts)
	return found
}

// wordedParts returns the parts that have a letter.
func (r row) wordedParts() []string {
	return slices.DeleteFunc(slices.Clone(r.parts), func(part string) bool { return !strings.ContainsFunc(part, unicode.IsLetter) })
}

// mayBe reports whether a row may be an earlier one with which it shares some number of parts.
func (r row) mayBe(earlier row, shared int) bool {
	changes := max(len(r.parts), len(earlier.parts)) - shared
	return changes <= min(maxChanges, shared) && (r.code == "" || r.code == earlier.code)
}

// alignment pairs the records of an earlier list with those of a later one, in their order, so that they share the most.
type alignment struct {
	// weights[i][j] says how much earlier record i shares with later record j. It is 0 if they cannot be one record.
	weights [][]int
	// heads[i][j] is the best total for the first i earlier and the first j later records, and tails[i][j] that for the rest.
	heads, tails [][]int
}

func align(earlier, later []row) alignment {
	rows, columns := len(earlier), len(later)
	a := alignment{weights: weigh(earlier, later), heads: newTable(rows+1, columns+1), tails: newTable(rows+1, columns+1)}
	for i := range rows {
		for j := range columns {
			a.heads[i+1][j+1] = max(a.heads[i][j+1], a.heads[i+1][j], a.heads[i][j]+a.weights[i][j])
		}
	}
	for i := rows - 1; i >= 0; i-- {
		for j := columns - 1; j >= 0; j-- {
			a.tails[i][j] = max(a.tails[i+1][j], a.tails[i][j+1], a.tails[i+1][j+1]+a.weights[i][j])
		}
	}
	return a
}

func newTable(rows, columns int) [][]int {
	table := make([][]int, rows)
	for i := range table {
		table[i] = make([]int, columns)
	}
	return table
}

// weigh returns an alignment's weights. A part counts for less, the more of the earlier records have it.
func weigh(earlier, later []row) [][]int {
	earlierHolders, laterHolders := holdersOf(earlier), holdersOf(later)
	weights := newTable(len(earlier), len(later))
	for i, old := range earlier {
		shared := make([]int, len(later))
		for _, part := range old.parts {
			weight := max(1, uniqueWeight/len(earlierHolders[part]))
			for _, j := range laterHolders[part] {
				shared[j]++
				weights[i][j] += weight
			}
		}
		for j := range later {
			if !later[j].mayBe(old, shared[j]) {
				weights[i][j] = 0
			}
		}
	}
	return weights
}

// holdersOf returns, for each part, the indexes of the records that have it.
func holdersOf(list []row) map[string][]int {
	holders := map[string][]int{}
	for i, each := range list {
		for _, part := range each.parts {
			holders[part] = append(holders[part], i)
		}
	}
	return holders
}

// isSameList reports whether at least half of the earlier records are paired.
func (a alignment) isSameList() bool {
	pairs := 0
	for i, j := 0, 0; a.tails[i][j] > 0; {
		switch a.tails[i][j] {
		case a.tails[i+1][j]:
			i++
		case a.tails[i][j+1]:
			j++
		default:
			pairs++
			i++
			j++
		}
	}
	return 2*pairs >= len(a.weights)
}

// needs reports whether a later record is paired in every best alignment. Of two that fit as well, either may be the new one.
func (a alignment) needs(later int) bool {
	for i := range a.heads {
		if a.heads[i][later]+a.tails[i][later+1] == a.tails[0][0] {
			return false
		}
	}
	return true
}
