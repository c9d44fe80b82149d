// Package records finds the row or card that a node stands in, and says whether its list goes on. It does no I/O.
package records

import (
	"slices"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
)

// MaxBytes bounds a record's text. More is a part of the page's layout.
const MaxBytes = 600

// Of returns the row around a node, or else the nearest card, with all those of its list. The node may be nil, and so
// may the results.
func Of(n *dom.Node) (record *dom.Node, list []*dom.Node) {
	for ; n != nil && len(n.Text()) <= MaxBytes; n = n.Parent {
		found := listOf(n)
		if len(found) > 0 && grid.RowOf(n) != nil {
			return n, found
		}
		if len(found) > 0 && record == nil {
			record, list = n, found
		}
	}
	return record, list
}

// listOf returns the records of which a node is one, or nil. They are the rows under a table's header, or siblings of one
// kind that each have several texts.
func listOf(n *dom.Node) []*dom.Node {
	if n.Parent == nil || n.Tag == "" {
		return nil
	}
	if row := grid.RowOf(n); row != nil {
		if row.Kind != grid.Data || row.Head == nil || !row.Head.SeemsReal() {
			return nil
		}
		return dom.Memo(row.Grid.Node, func(*dom.Node) dataRows { return dataRowsOf(row.Grid) })
	}
	if list := dom.Memo(n.Parent, cardsIn)[kindOf(n)]; len(list) > 1 && slices.Contains(list, n) {
		return list
	}
	return nil
}

type dataRows []*dom.Node

func dataRowsOf(table *grid.Grid) (rows dataRows) {
	for _, row := range table.Rows {
		if row.Kind == grid.Data {
			rows = append(rows, row.Node)
		}
	}
	return rows
}

// cards has the children of an element that could be records, by their kinds.
type cards map[string][]*dom.Node

func cardsIn(parent *dom.Node) cards {
	found := cards{}
	for _, kid := range parent.Elements() {
		if kind := kindOf(kid); kind != "" && !grid.IsCell(kid) && len(kid.Texts()) > 1 {
			found[kind] = append(found[kind], kid)
		}
	}
	return found
}

// kindOf returns what like records have in common, or "" for an element that nothing marks as one.
func kindOf(n *dom.Node) string {
	if n.Tag == "li" || n.Tag == "article" {
		return n.Tag
	}
	if classes := n.Classes(); len(classes) > 0 {
		return n.Tag + "." + classes[0]
	}
	return ""
}
