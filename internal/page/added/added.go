// Package added tells the record that a write has added from the older ones in a list. It does no I/O.
//
// A step after a write often reads or clicks the new record. If that comes late, or is on another page of the list, an
// older one may have its values or its position.
package added

import (
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/records"
)

// Evidence says that a step's record was new since the write before it, and where it stood. It is "" for any other step.
type Evidence string

const (
	// Last is a record that has ended its list in every good run. It may be on a later page, once the list has one.
	Last Evidence = "last"
	// LastBeforePager is one that has done so although the list seemed to have a further page.
	LastBeforePager Evidence = "lastBeforePager"
	// Anywhere is one that has been seen in another place.
	Anywhere Evidence = "anywhere"
)

var (
	// ErrOld is returned for a record that the page had before the write.
	ErrOld = errors.New("its row was there before the write, so it is not the one that the write has added")
	// ErrFurtherPage is returned for a record that may be an older one with the same values.
	ErrFurtherPage = errors.New("the write used to add its row at the list's end, and that may now be on a further page")
)

// Census counts a page's elements by their texts.
type Census struct {
	address             string
	root                *dom.Node
	byText, byFirstText map[key]int
}

type key struct{ tag, text string }

// Take returns the census of a page.
func Take(page *dom.Page) *Census {
	return dom.Memo(grid.Arrange(page).Root, func(root *dom.Node) *Census { return count(root, page.URL) })
}

func count(root *dom.Node, address string) *Census {
	c := &Census{address: address, root: root, byText: map[key]int{}, byFirstText: map[key]int{}}
	for node := range root.All() {
		if node.Tag != "" && node.Text() != "" && len(node.Text()) <= records.MaxBytes {
			c.byText[textKey(node)]++
			c.byFirstText[firstTextKey(node)]++
		}
	}
	return c
}

func textKey(n *dom.Node) key { return key{n.Tag, n.Text()} }

func firstTextKey(n *dom.Node) key {
	if texts := n.Texts(); len(texts) > 0 {
		return key{n.Tag, texts[0].Text()}
	}
	return key{}
}

// Before has the censuses of the latest pages that a run has seen before a write, oldest first. The last is of the page on
// which it has written, and that need not show the list. The methods take nodes of a later page as package grid arranges it.
type Before []*Census

// maxPages bounds a Before.
const maxPages = 16

// With returns the censuses with that of a further page.
func (b Before) With(page *dom.Page) Before {
	kept := b[max(0, len(b)-maxPages+1):]
	return append(slices.Clip(kept), Take(page))
}

func (b Before) last() *Census { return b[len(b)-1] }

// about returns the censuses that may be of a later page's list. Another record's page may have a row just like the new one, as
// when a loop adds one comment to each ticket.
func (b Before) about(page *dom.Page, list []*dom.Node) Before {
	const enough = 3 // The number of records in common that show two lists at different addresses to be one.
	return slices.DeleteFunc(slices.Clone(b), func(census *Census) bool {
		return census != b.last() && !isSamePlace(census.address, page.URL) && census.countOf(list) < enough
	})
}

// isSamePlace reports whether two addresses are equal, apart from a query that only one has, such as "?saved=1".
func isSamePlace(a, b string) bool {
	return a == b || strings.HasPrefix(a, b+"?") || strings.HasPrefix(b, a+"?")
}

// showing returns the census of the latest page that has shown a list, or else the last.
func (b Before) showing(list []*dom.Node) *Census {
	for _, census := range slices.Backward(b) {
		if census.countOf(list) > 0 {
			return census
		}
	}
	return b.last()
}

// Learn returns the evidence of a step that uses a node of a later page.
func (b Before) Learn(page *dom.Page, at *dom.Node) Evidence {
	record, list := records.Of(at)
	if record == nil {
		return ""
	}
	now := Take(page)
	b = b.about(page, list)
	// A record that has been edited has a new text too, and mostly still begins as it did.
	isAdded := !b.had(record, now) && now.byFirstText[firstTextKey(record)] > b.showing(list).byFirstText[firstTextKey(record)]
	switch {
	case !isAdded || b.hadLike(record, list):
		return ""
	case record != list[len(list)-1]:
		return Anywhere
	case records.GoesOn(page, list):
		return LastBeforePager
	}
	return Last
}

// Check says why a node of a later page may not be in the record that the write has added, or returns nil.
func (b Before) Check(known Evidence, page *dom.Page, at *dom.Node) error {
	record, list := records.Of(at)
	if known == "" || record == nil {
		return nil
	}
	b = b.about(page, list)
	if b.had(record, Take(page)) || b.hadLike(record, list) {
		return ErrOld
	}
	isAsLearned := known == Anywhere || known == LastBeforePager && record == list[len(list)-1]
	if !isAsLearned && b.last().countOf(list) == 0 && records.GoesOn(page, list) {
		return ErrFurtherPage
	}
	return nil
}

// Widen returns the evidence after a good run that has used a node.
func (known Evidence) Widen(at *dom.Node) Evidence {
	if record, list := records.Of(at); known != "" && record != nil && record != list[len(list)-1] {
		return Anywhere
	}
	return known
}

// WithoutOld returns a copy of a later page that lacks the records which were there before the write.
func (b Before) WithoutOld(page *dom.Page) *dom.Page {
	now := Take(page)
	byList := map[*dom.Node]Before{} // The key is a list's first record.
	return grid.Arrange(page).Without(func(n *dom.Node) bool {
		if !b.had(n, now) {
			return false
		}
		record, list := records.Of(n)
		if record != n {
			return false
		}
		if byList[list[0]] == nil {
			byList[list[0]] = b.about(page, list)
		}
		return byList[list[0]].had(n, now)
	})
}

// CheckLeft returns ErrOld for a node that WithoutOld has left of a page, if it is in an older record whose text has changed.
func (b Before) CheckLeft(page *dom.Page, at *dom.Node) error {
	if at == nil {
		return nil
	}
	around := map[key]bool{}
	for node := range at.Up() {
		around[textKey(node)] = true
	}
	for node := range grid.Arrange(page).Root.All() {
		if !around[textKey(node)] {
			continue
		}
		if record, list := records.Of(node); record == node && b.about(page, list).hadLike(record, list) {
			return ErrOld
		}
	}
	return nil
}

// had reports whether some page had a record before the write. One more with the same text may be the new one.
func (b Before) had(record *dom.Node, now *Census) bool {
	return slices.ContainsFunc(b, func(census *Census) bool {
		before := census.byText[textKey(record)]
		return before > 0 && now.byText[textKey(record)] <= before
	})
}

// countOf returns how many of a list's records the page had.
func (c *Census) countOf(list []*dom.Node) (count int) {
	for _, record := range list {
		if c.byText[textKey(record)] > 0 {
			count++
		}
	}
	return count
}
