package grid

import (
	"cmp"
	"slices"

	"github.com/rote/rote/internal/page/dom"
)

// arranged is the root of a page whose rows are whole and in order.
type arranged struct{ root *dom.Node }

// Arrange returns the page with each row of its grids in one element, and in the order of aria-rowindex. A virtual grid
// reuses its rows in any order, and one with pinned columns splits each row over several containers. A grid of
// plain elements gets the roles that it lacks.
//
// The page is not changed. If it needs no arranging, it is returned itself, and otherwise a copy whose elements keep their
// handles. The work is done once for each page.
func Arrange(page *dom.Page) *dom.Page {
	root := dom.Memo(page.Root, arrange).root
	if root == page.Root {
		return page
	}
	copied := *page
	copied.Root = root
	return &copied
}

func arrange(root *dom.Node) arranged {
	if len(disordered(root)) == 0 && len(impliedGrids(root)) == 0 {
		return arranged{root}
	}
	root = root.Clone()
	for _, g := range impliedGrids(root) {
		g.markUp()
	}
	for _, g := range disordered(root) {
		joinParts(g)
		sortRows(g)
	}
	return dom.Memo(root, func(root *dom.Node) arranged { return arranged{root} })
}

func indexOf(row *dom.Node) int {
	return number(row, 0, "aria-rowindex")
}

func indexedRows(g *dom.Node) []*dom.Node {
	return slices.DeleteFunc(outermost(g, isRow), func(row *dom.Node) bool { return indexOf(row) <= 0 })
}

// disordered returns the grids whose rows' indexes do not rise from each to the next.
func disordered(root *dom.Node) []*dom.Node {
	var grids []*dom.Node
	for node := range root.All() {
		if !isGrid(node) {
			continue
		}
		rows := indexedRows(node)
		for i := 1; i < len(rows); i++ {
			if indexOf(rows[i]) <= indexOf(rows[i-1]) {
				grids = append(grids, node)
				break
			}
		}
	}
	return grids
}

// joinParts moves the cells of each split row into its largest part, and removes the others.
func joinParts(g *dom.Node) {
	// Some grids count their headers and their other rows apart.
	type identity struct {
		index    int
		isHeader bool
	}
	parts := map[identity][]*dom.Node{}
	widest := map[*dom.Node]int{} // The most cells in any row of a container.
	for _, row := range indexedRows(g) {
		cells := cellsIn(row)
		isHeader := row.Parent.Tag == "thead" || slices.ContainsFunc(cells, func(cell *dom.Node) bool { return cell.Attrs["role"] == "columnheader" })
		id := identity{indexOf(row), isHeader}
		parts[id] = append(parts[id], row)
		widest[row.Parent] = max(widest[row.Parent], len(cells))
	}
	moved := map[*dom.Node]bool{}
	for _, row := range parts {
		if !complement(row) {
			continue
		}
		whole := slices.MaxFunc(row, func(a, b *dom.Node) int { return cmp.Compare(widest[a.Parent], widest[b.Parent]) })
		for _, part := range row {
			if part == whole {
				continue
			}
			for _, cell := range cellsIn(part) {
				cell.Parent = whole
				whole.Kids = append(whole.Kids, cell)
			}
			moved[part] = true
		}
	}
	for container := range widest {
		container.Kids = slices.DeleteFunc(container.Kids, func(kid *dom.Node) bool { return moved[kid] })
	}
}

// complement reports whether rows with one index are the parts of one row: they stand in different containers, and each
// cell says which column it is in, which no other is. Groups of rows that each count from 1 are not.
func complement(parts []*dom.Node) bool {
	containers, columns := map[*dom.Node]bool{}, map[int]bool{}
	for _, part := range parts {
		if containers[part.Parent] {
			return false
		}
		containers[part.Parent] = true
		for _, cell := range cellsIn(part) {
			column := number(cell, 0, "aria-colindex")
			if column <= 0 || columns[column] {
				return false
			}
			columns[column] = true
		}
	}
	return true
}

// sortRows orders the rows of each container. Whatever else is in it keeps its place.
func sortRows(g *dom.Node) {
	containers := map[*dom.Node][]*dom.Node{}
	for _, row := range indexedRows(g) {
		containers[row.Parent] = append(containers[row.Parent], row)
	}
	for container, rows := range containers {
		slices.SortStableFunc(rows, func(a, b *dom.Node) int { return cmp.Compare(indexOf(a), indexOf(b)) })
		for i, kid := range container.Kids {
			if isRow(kid) && indexOf(kid) > 0 {
				container.Kids[i] = rows[0]
				rows = rows[1:]
			}
		}
	}
}

// NodeOf returns the node of an element on the arranged page, or nil.
func NodeOf(page *dom.Page, element dom.Handle) *dom.Node {
	for node := range Arrange(page).Root.All() {
		if node.Handle == element {
			return node
		}
	}
	return nil
}
