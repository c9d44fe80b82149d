package recipe

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/numeral"
)

// This file doubts an element that reads like an item and may stand for others: a total, "+3", "View all 16" or a collapsed row.

// oddItem is such an element.
type oddItem struct {
	node *dom.Node
	// mark is shared by those of its kind, and doubt says what it may be.
	mark, doubt string
}

func oddItems(items []*dom.Node) (odd []oddItem) {
	for _, total := range totalsAmong(items, isNamedTotal) {
		odd = append(odd, oddItem{total, totalMark(total), "may sum up the others"})
	}
	if last := len(items) - 1; last > 0 && (countsTheRest(items[last], items[:last]) || linksToTheRest(items[last], items[:last])) {
		odd = append(odd, oddItem{items[last], totalMark(items[last]), "may stand for further items"})
	}
	if i := slices.IndexFunc(items, isCollapsed); i >= 0 {
		odd = append(odd, oddItem{items[i], shortMark("collapsed"), "is collapsed, and may hide further items"})
	}
	return odd
}

func oddMarks(items []*dom.Node) string {
	var marks []string
	for _, odd := range oddItems(items) {
		marks = append(marks, odd.mark)
	}
	return joinMarks(marks)
}

// checkOddItems doubts one of a kind that was no item when the list was learned.
func (r *Recipe) checkOddItems(s scope, items []*dom.Node) *Miss {
	if !s.isPage() || r.Traits == "" {
		return nil
	}
	// The totals that are left out may show that an item belongs to their summary.
	for _, odd := range slices.Concat(oddItems(items), oddItems(r.withTotals(items))) {
		if !hasMark(r.Odd, odd.mark) && slices.Contains(items, odd.node) {
			return &Miss{Reason: fmt.Sprintf("%s has %s among its items, which %s", r.subject(), show(odd.node.Text()), odd.doubt), weak: true}
		}
	}
	return nil
}

// withTotals returns the items that stand beside the last one, with the rows among them that are left out as totals. It returns
// nil if the recipe leaves none out.
func (r *Recipe) withTotals(items []*dom.Node) (rows []*dom.Node) {
	if r.Totals == "" || len(items) == 0 || items[len(items)-1].Parent == nil {
		return nil
	}
	isRead := map[*dom.Node]bool{}
	for _, item := range items {
		isRead[item] = true
	}
	for _, row := range items[len(items)-1].Parent.Elements() {
		if isRead[row] || hasMark(r.Totals, totalMark(row)) {
			rows = append(rows, row)
		}
	}
	return rows
}

// restCount matches "+3", "+3 more", "3+" and a mere ellipsis.
var restCount = regexp.MustCompile(`^\(?([+＋] ?\d{1,4}( ?\pL+){0,2}|\d{1,4}\+|…|⋯|\.{3})\)?$`)

// countsTheRest reports whether the last item is such a count, after items that are no numbers.
func countsTheRest(last *dom.Node, others []*dom.Node) bool {
	return restCount.MatchString(last.Text()) && !slices.ContainsFunc(others, func(other *dom.Node) bool {
		return restCount.MatchString(other.Text()) || hasDigit(other.Text()) && !hasLetter(other.Text())
	})
}

// linksToTheRest reports whether the last item is a mere link that differs from all others in two of three ways: they show
// more, they lead elsewhere, and it alone has a number that could count them.
func linksToTheRest(last *dom.Node, others []*dom.Node) bool {
	isLink := func(n *dom.Node) bool { return n.Tag == "a" || n.Tag == "button" || n.Attrs["role"] == "button" }
	if !slices.ContainsFunc(wrappersIn(last), isLink) || len(last.Lines()) != 1 {
		return false
	}
	showsLess, leadsElsewhere, counts := true, true, len(numeral.Find(last.Text())) == 1
	own, common := linkFolder(last), linkFolder(others[0])
	for _, other := range others {
		texts := other.Texts()
		showsLess = showsLess && len(texts) > len(last.Texts())
		leadsElsewhere = leadsElsewhere && own != common && linkFolder(other) == common
		counts = counts && len(texts) > 0 && !hasDigit(texts[0].Text())
	}
	return leadsElsewhere && (showsLess || counts) || showsLess && counts && own != common
}

// linkFolder returns the address of an item's first link without its last step, or "".
func linkFolder(item *dom.Node) string {
	for node := range item.All() {
		if address, err := url.Parse(node.Attrs["href"]); err == nil && node.Attrs["href"] != "" {
			return address.Host + path.Dir(path.Clean("/"+address.Path))
		}
	}
	return ""
}

// isCollapsed reports whether a row says that it is, or begins with a switch that does. One further on opens a menu.
func isCollapsed(item *dom.Node) bool {
	if grid.RowOf(item) == nil && item.Attrs["role"] != "treeitem" {
		return false
	}
	for node := range item.All() {
		if node.Attrs["aria-expanded"] == "false" {
			return true
		}
		if node.Tag == "" && node.Text() != "" {
			break
		}
	}
	return false
}
