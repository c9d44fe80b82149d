package view

import (
	"slices"

	"github.com/rote/rote/internal/page/dom"
)

// This file says which elements read best as one line.

// longestRow is in bytes. A longer item is a part of the page's layout.
const longestRow = 400

// isRow reports whether an element is marked up as an item, and holds no others.
func isRow(node *dom.Node) bool {
	if !isMarkedAsItem(node) || len(node.Text()) > longestRow {
		return false
	}
	for inner := range node.All() {
		isItsKind := inner.Tag == node.Tag && isMarkedAsItem(inner)
		if inner != node && isItsKind && inner.Text() != "" {
			return false
		}
	}
	return true
}

func isMarkedAsItem(node *dom.Node) bool {
	return node.Tag == "tr" || node.Tag == "li" || node.Tag == "article" || node.Attrs["role"] == "row"
}

func isCell(node *dom.Node) bool {
	return node.Tag == "td" || node.Tag == "th" || slices.Contains([]string{"cell", "gridcell", "columnheader"}, node.Attrs["role"])
}

// isBlankCell reports whether an element is a cell that shows nothing at all.
func isBlankCell(node *dom.Node) bool {
	if !isCell(node) || node.Text() != "" {
		return false
	}
	for inner := range node.All() {
		if inner.Control != nil || inner.Feature != nil || tooltipOf(inner) != "" {
			return false
		}
	}
	return true
}

// isRow reports whether an element is an item though nothing marks it as one: it has several lines, and it is built like a
// neighbour.
func (d *details) isRow(node *dom.Node) bool {
	if d == nil || !isRepeated(node) {
		return false
	}
	for inner := range node.All() {
		if inner != node && (isMarkedAsItem(inner) || len(inner.Lines()) > 2 && isRepeated(inner)) {
			return false
		}
	}
	return true
}

func isRepeated(node *dom.Node) bool {
	if !node.Block || node.Parent == nil || len(node.Text()) > longestRow || len(node.Lines()) < 2 {
		return false
	}
	// The nearest siblings are enough, and a long list would take too long.
	const reach = 4
	siblings := node.Parent.Kids
	at := slices.Index(siblings, node)
	return slices.ContainsFunc(siblings[max(at-reach, 0):min(at+reach+1, len(siblings))], func(other *dom.Node) bool {
		return other != node && kindOf(other) == kindOf(node) && len(other.Elements()) == len(node.Elements()) && len(other.Lines()) > 1
	})
}

// kindOf names an element by its tag and its first class.
func kindOf(node *dom.Node) string {
	if classes := node.Classes(); len(classes) > 0 {
		return node.Tag + "." + classes[0]
	}
	return node.Tag
}

// kidsOf returns an element's children as a person sees them: the cells of a CSS grid are grouped into rows.
func (d *details) kidsOf(node *dom.Node) []*dom.Node {
	if d == nil {
		return node.Kids
	}
	elements := node.Elements()
	if !isGridOfCells(node, elements) {
		return node.Kids
	}
	var rows []*dom.Node
	for cells := range slices.Chunk(elements, node.Columns) {
		rows = append(rows, &dom.Node{Tag: "div", Attrs: map[string]string{"role": "row"}, Block: true, Kids: cells, Parent: node})
	}
	return rows
}

// isGridOfCells reports whether a CSS grid is a table. One whose children have several lines holds cards.
func isGridOfCells(node *dom.Node, elements []*dom.Node) bool {
	if node.Columns < 2 || len(elements) < 2*node.Columns || len(elements)%node.Columns != 0 {
		return false
	}
	hasLooseText := slices.ContainsFunc(node.Kids, func(kid *dom.Node) bool { return kid.Tag == "" && kid.Text() != "" })
	return !hasLooseText && !slices.ContainsFunc(elements, func(cell *dom.Node) bool { return len(cell.Lines()) > 1 })
}
