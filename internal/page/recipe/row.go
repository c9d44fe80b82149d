package recipe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Row picks one of a list's rows by a text in it.
type Row struct {
	Tag   string `json:"tag,omitempty"`
	Cell  Rule   `json:"cell"`
	Text  string `json:"text"`
	Part  bool   `json:"part,omitempty"`  // Text is only some words of the cell
	Side  string `json:"side,omitempty"`  // see words.Side
	Under string `json:"under,omitempty"` // the heading of its list, where another list has such a row too
	// With has the row's other cells that held a variable's value. A row that lacks one of them is another record.
	With []Row `json:"with,omitempty"`
	// First says that the instruction asks for the first of several such rows. Otherwise they have to agree.
	First bool `json:"first,omitempty"`
}

// texts returns all that picks the row.
func (r *Row) texts() []string {
	texts := []string{r.Text}
	for _, other := range r.With {
		texts = append(texts, other.Text)
	}
	return texts
}

// variables names those that pick the row.
func (r *Row) variables() []string { return words.Slots(strings.Join(r.texts(), " ")) }

// describe quotes all that picks the row, with the values of those variables that it is given.
func (r *Row) describe(vars words.Vars) string {
	var quoted []string
	for _, text := range r.texts() {
		quoted = append(quoted, strconv.Quote(vars.Fill(text)))
	}
	return strings.Join(quoted, " and ")
}

// compare reports whether the cell of a row is the text, or has it as the part that it was.
func (r *Row) compare(row *dom.Node, s scope) (isExact, isPart bool) {
	wanted := words.Fold(s.vars.Fill(r.Text))
	cell, _ := r.Cell.read(s.in(row), "string").(string)
	return words.Fold(cell) == wanted, r.Part && words.Has(cell, wanted) && words.AtSide(cell, wanted, r.Side)
}

func (r *Row) hasOtherCells(row *dom.Node, s scope) bool {
	return !slices.ContainsFunc(r.With, func(other Row) bool {
		isExact, isPart := other.compare(row, s)
		return !isExact && !isPart
	})
}

func (r *Row) find(s scope) []*dom.Node {
	wanted := words.Fold(s.vars.Fill(r.Text))
	var exact, partial []*dom.Node
	hasWanted := func(n *dom.Node) bool { return words.Has(n.Text(), wanted) }
	for node := range s.root.All() {
		// A cell that spans rows names each of them.
		if node.Tag != r.Tag || !hasWanted(node) && !slices.ContainsFunc(carriedInto(node), hasWanted) {
			continue
		}
		if r.Under != "" && headingOver(node, s.root) != s.vars.Fill(r.Under) {
			continue
		}
		switch isExact, isPart := r.compare(node, s); {
		case !r.hasOtherCells(node, s):
		case isExact:
			exact = append(exact, node)
		case isPart:
			partial = append(partial, node)
		}
	}
	if len(exact) == 0 {
		exact = partial
	}
	// An element around the row may read as the row too.
	rows := slices.DeleteFunc(slices.Clone(exact), func(outer *dom.Node) bool {
		return slices.ContainsFunc(exact, func(inner *dom.Node) bool { return inner != outer && inner.Inside(outer) })
	})
	if r.First {
		return rows[:min(len(rows), 1)]
	}
	return r.preferSpelling(rows, s)
}

// preferSpelling keeps the rows whose cell is written just like the value, unless none is. Of "bob" and "Bob", that one is meant.
func (r *Row) preferSpelling(rows []*dom.Node, s scope) []*dom.Node {
	if len(rows) < 2 || len(r.variables()) == 0 {
		return rows
	}
	spelled := slices.DeleteFunc(slices.Clone(rows), func(row *dom.Node) bool {
		cell, _ := r.Cell.read(s.in(row), "string").(string)
		return words.Clean(cell) != words.Clean(s.vars.Fill(r.Text))
	})
	if len(spelled) == 0 {
		return rows
	}
	return spelled
}

// isOnlyPartOfCell reports whether the text has to be a whole cell and is none, though some row's cell has it within.
func (r *Row) isOnlyPartOfCell(s scope) bool {
	wanted := words.Fold(s.vars.Fill(r.Text))
	if r.Part || wanted == "" {
		return false
	}
	isPart := false
	for node := range s.root.All() {
		if node.Tag != r.Tag || !strings.Contains(words.Fold(node.Text()), wanted) {
			continue
		}
		cell, _ := r.Cell.read(s.in(node), "string").(string)
		if words.Fold(cell) == wanted {
			return false
		}
		isPart = isPart || strings.Contains(words.Fold(cell), wanted)
	}
	return isPart
}

type anchoredRow struct {
	Row
	node *dom.Node
}

// rowOf returns the row around a node if the instruction picks that row, by a variable or by its own words.
func (l learner) rowOf(n *dom.Node, shape *schema.Shape, s scope) *anchoredRow {
	for item := range n.Up() {
		if item == s.root {
			break
		}
		if !isItem(item, n) {
			continue
		}
		if picks := l.picksOf(item, n, shape, s); len(picks) > 0 {
			return &anchoredRow{l.joined(picks, item, s), item}
		}
	}
	return nil
}

// pick is a cell by which a row can be found.
type pick struct {
	Row
	hasValue bool // The value that is read stands in the cell.
}

// picksOf returns the cells that pick the item around the node n. Whole cells come before parts.
func (l learner) picksOf(item, n *dom.Node, shape *schema.Shape, s scope) []pick {
	var whole, parts []pick
	for _, text := range item.Texts() {
		cell := text.Parent
		if cell == item || inOtherRow(cell, n, item) || inHeader(cell) {
			continue
		}
		row, picked := l.rowPickedBy(cell, n, shape, s)
		if !picked {
			continue
		}
		row.Tag = item.Tag
		findsRow := func(rule Rule) bool {
			row.Cell = rule
			return rule.By != byLabel && slices.Contains(row.find(s), item)
		}
		rules := fitting(place{node: cell, cuts: []Rule{{}}}.rules(s.in(item), true), findsRow)
		if len(rules) == 0 {
			continue
		}
		row.Cell = rules[0]
		if row.Part {
			parts = append(parts, pick{row, n.Inside(cell)})
		} else {
			whole = append(whole, pick{row, n.Inside(cell)})
		}
	}
	return slices.Concat(whole, parts)
}

// joined returns the row of the first pick, with those of the others that it must have too.
func (l learner) joined(picks []pick, item *dom.Node, s scope) Row {
	row := picks[0].Row
	// A task's values are only on offer, and one may be a part of a longer text by chance. That is unlikely in the record
	// that the task has just written.
	mayBeChance := l.Sifted && !l.AfterWrite
	for _, other := range picks[1:] {
		isNew := func(name string) bool { return !slices.Contains(row.variables(), name) }
		if other.hasValue || !slices.ContainsFunc(other.variables(), isNew) {
			continue
		}
		other.Tag = ""
		narrowed := row
		narrowed.With = append(slices.Clone(row.With), other.Row)
		found := narrowed.find(s)
		if slices.Contains(found, item) && (!mayBeChance || !other.Part || len(found) < len(row.find(s))) {
			row = narrowed
		}
	}
	return row
}

// rowPickedBy returns the text by which a cell picks the row of the node n, if the cell has a variable's value or words
// of the instruction.
func (l learner) rowPickedBy(cell, n *dom.Node, shape *schema.Shape, s scope) (row Row, picked bool) {
	const shortestPart = 3 // A shorter value stands in many cells by chance, so it must be the whole cell.
	text, instruction := cell.Text(), words.Unslotted(l.Instruction)
	slots := slices.DeleteFunc(words.Slots(s.vars.Slot(text)), func(name string) bool {
		_, isVariable := s.vars[name]
		return !isVariable
	})
	if len(slots) > 0 && (len(s.vars[slots[0]]) >= shortestPart || same(text, s.vars[slots[0]])) {
		name, value := slots[0], s.vars[slots[0]]
		if words.Fold(text) == words.Fold(value) {
			return Row{Text: "%" + name + "%"}, true
		}
		pinned := words.Pinned(text, name, value, instruction)
		return Row{Text: pinned, Part: true, Side: words.Side(text, s.vars.Fill(pinned))}, true
	}
	isTelling := words.Shared(text, words.Telling(instruction)) > 0 || shape.Name != "" && same(text, l.nameOf(shape))
	said := isTelling && words.Has(l.Instruction, text)
	return Row{Text: text}, said && !n.Inside(cell) && !l.namesOther(cell, shape) && hasPeers(n)
}

// namesOther reports whether a cell is only the name of another field. The instruction has that word for its sake.
func (l learner) namesOther(cell *dom.Node, shape *schema.Shape) bool {
	return slices.ContainsFunc(l.Shape.Fields, func(field *schema.Shape) bool {
		return field != shape && slices.Contains(l.Shape.Fields, shape) && slices.Equal(words.Split(cell.Text()), words.Split(l.nameOf(field)))
	})
}

func inHeader(cell *dom.Node) bool {
	in := grid.CellOf(cell)
	return in != nil && in.Row.Kind == grid.Header
}

// inOtherRow reports whether a cell stands in another row of a list that holds n and lies within outer. In a table of
// labels and values the rows belong together: there the cell stands at n's own place.
func inOtherRow(cell, n, outer *dom.Node) bool {
	for row := range n.Up() {
		if row == outer {
			break
		}
		if !isItem(row, n) || cell.Inside(row) || !cell.Inside(row.Parent) {
			continue
		}
		atOwnPlace := slices.ContainsFunc(peersOf(n, row), cell.Inside)
		if !atOwnPlace && slices.ContainsFunc(kidsWithTag(row.Parent, row.Tag), cell.Inside) {
			return true
		}
	}
	return false
}

// isItem reports whether an element is a row or card of a list. The node inner shows where its neighbours must be alike.
func isItem(item, inner *dom.Node) bool {
	const longestCard = 600 // bytes of text; more is a part of the page's layout
	if grid.IsCell(item) || item.Parent == nil || len(item.Text()) > longestCard {
		return false
	}
	return hasItemTag(item) || item != inner && len(peersOf(inner, item)) > 0
}

// peersOf returns what stands at the node's place in the item's like siblings.
func peersOf(n, item *dom.Node) []*dom.Node {
	path := pathOf(n, item)
	var peers []*dom.Node
	for _, other := range kidsWithTag(item.Parent, item.Tag) {
		if other == item || !alike(item, other) {
			continue
		}
		if found := atPath(other, path); len(found) == 1 && alike(n, found[0]) && found[0].Text() != "" {
			peers = append(peers, found[0])
		}
	}
	return peers
}

func hasPeers(n *dom.Node) bool {
	for item := range n.Up() {
		if isItem(item, n) && len(peersOf(n, item)) > 0 {
			return true
		}
	}
	return false
}

// alike reports whether two elements with one tag seem to be of one kind.
func alike(a, b *dom.Node) bool {
	ours, theirs := kindOf(a), kindOf(b)
	return len(ours)+len(theirs) == 0 || slices.ContainsFunc(ours, func(class string) bool { return slices.Contains(theirs, class) })
}

func kindOf(n *dom.Node) []string {
	return slices.DeleteFunc(n.Classes(), cues.StateClass.In)
}
