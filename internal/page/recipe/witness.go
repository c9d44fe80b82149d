package recipe

import (
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// This file chooses the witnesses of a value. One example cannot say which of the places that show it is meant, and
// which show it by chance, so all are kept that the page itself does not rule out.

// subject is a value that is being learned.
type subject struct {
	sample
	shape *schema.Shape
	name  map[string]bool // the words that name it
}

// mayCoincide reports whether a value is a number, or as short as one. Such a value often stands on a page twice by chance.
func mayCoincide(value any) bool {
	return isFigure(schema.Text(value))
}

// witnessesOf returns, for each witness of a value, the rules that might read it. The likeliest witness goes first.
func (l learner) witnessesOf(first sample, places []place, shape *schema.Shape) [][]Rule {
	v := subject{first, shape, words.Telling(l.nameOf(shape) + " " + shape.About)}
	chosen, isSettled := l.likeliest(places, v)
	var witnesses [][]Rule
	for _, p := range chosen {
		witnesses = append(witnesses, l.rulesAt(p, v))
	}
	isPicked := slices.ContainsFunc(chosen, func(p place) bool { return l.pickedRow(p, v) != nil })
	if !first.isPage() {
		return witnesses
	}
	var more []Rule
	if !isPicked {
		more = l.dataRules(v, len(places) == 0)
	}
	if len(more) > 0 {
		witnesses = append(witnesses, more)
	}
	if inAddress := addressRules(first); len(inAddress) > 0 && !isSettled {
		witnesses = append(witnesses, inAddress)
	}
	return witnesses
}

// likeliest returns the places that may be the one which is meant. The choice is settled if the page shows which that is:
// by the row that a variable picks, or by a label with the value's name.
func (l learner) likeliest(all []place, v subject) (places []place, isSettled bool) {
	places = all
	prefer := func(likely func(place) bool) bool {
		some := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !likely(p) })
		if len(some) > 0 {
			places = some
		}
		return len(some) > 0
	}
	isNamed := func(p place) bool { return words.Shared(p.context(v.value, v.name, v.scope), v.name) > 0 }
	isShown := func(p place) bool { return p.from == "" || p.from == fromOwn || p.from == fromValue }
	isChancy := v.isPage() && mayCoincide(v.value)

	isPicked := prefer(func(p place) bool {
		row := l.pickedRow(p, v)
		return row != nil && len(v.vars.Only(row.Text)) > 0
	})
	isSettled = isPicked
	prefer(func(p place) bool { return l.pickedRow(p, v) != nil })
	prefer(isShown)
	prefer(func(p place) bool { return p.entire || isChancy && isShort(p) })
	if !isChancy {
		prefer(func(p place) bool { return p.entire || standsApart(p, v.value) })
	}
	if prefer(func(p place) bool { return words.Shared(p.label(v.name, v.scope), v.name) > 0 }) {
		isSettled = true
		// "Price" says more surely what is meant than "List price" does.
		prefer(func(p place) bool { return maps.Equal(words.Telling(p.label(v.name, v.scope)), v.name) })
	} else {
		prefer(isNamed)
	}
	if !isChancy {
		prefer(func(p place) bool { return !p.node.Peripheral() })
	}
	// A menu's count may be what is meant. The site's footer has only its own figures, such as a version or a time.
	prefer(func(p place) bool { return !inSiteFooter(p.node) })
	// A heading says what the page is about, whatever the names of other elements suggest. A notice says what a write has made.
	for _, p := range all {
		isNew := !slices.ContainsFunc(places, func(other place) bool { return other.node == p.node })
		isHeading := !isSettled && inMainHeading(p.node) && (isChancy || p.entire)
		// A list may show an older record with the same values, and not the new one.
		isReport := l.AfterWrite && isPicked && inNotice(p.node) && isShort(p)
		if isNew && v.isPage() && isShown(p) && (isHeading || isReport) {
			places = append(places, p)
		}
	}
	places = slices.Clone(places)
	slices.SortStableFunc(places, func(a, b place) int { return a.rank() - b.rank() })
	return places[:min(len(places), maxPlaces)], isSettled
}

// rank is lower for a place that is likelier to be the one which is meant.
func (p place) rank() (rank int) {
	for _, isUnlikely := range []bool{p.node.Peripheral(), hasPeers(p.node), !inMainHeading(p.node), !p.entire} {
		rank *= 2
		if isUnlikely {
			rank++
		}
	}
	return rank
}

func inMainHeading(n *dom.Node) bool { return n.Closest("h1", "h2") != nil }

func inSiteFooter(n *dom.Node) bool {
	for at := range n.Up() {
		if at.Tag == "footer" || at.Attrs["role"] == "contentinfo" {
			return at.Peripheral() && at.Closest("aside", "dialog", "form", "li") == nil
		}
	}
	return false
}

// standsApart reports whether a text has a value as it is written, and not within an address or a code.
func standsApart(p place, value any) bool {
	before, _, found := strings.Cut(p.text().Text(), schema.Text(value))
	return found && !strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "/")
}

// isShort reports whether a value stands in a phrase, and not in prose.
func isShort(p place) bool { return len(p.text().Text()) <= 2*maxLabel }

// pickedRow returns the row around a place on a page that the instruction picks, or nil. A cell with the value's own
// name picks no row: it is a label.
func (l learner) pickedRow(p place, v subject) *anchoredRow {
	if !v.isPage() {
		return nil
	}
	if row := l.spannedRow(p, v); row != nil {
		return row
	}
	row := l.rowOf(p.node, v.shape, v.scope)
	if row == nil || len(v.vars.Only(row.Text)) > 0 || headerOver(p.node) != "" {
		return row
	}
	label := labelOf(p.text(), v.root)
	isLabel := label != nil && bareLabel(label.Text()) == bareLabel(row.Text) && len(labelled(row.node, row.Text, fromPiece)) > 0
	if isLabel && v.shape.Name != "" && words.Shared(row.Text, v.name) > 0 {
		return nil
	}
	return row
}

// spannedRow returns the row that a variable picks among those into which a place's cell reaches down, or nil.
func (l learner) spannedRow(p place, v subject) *anchoredRow {
	cell := grid.CellOf(p.node)
	if cell == nil || len(v.vars) == 0 {
		return nil
	}
	for _, below := range cell.Row.Grid.Rows {
		if below == cell.Row || !slices.Contains(below.Cells, cell) || len(below.Node.Elements()) == 0 {
			continue
		}
		if row := l.rowOf(below.Node.Elements()[0], v.shape, v.scope); row != nil && len(v.vars.Only(row.Text)) > 0 {
			return row
		}
	}
	return nil
}

// dataRules explains a value by what the page says of itself: its JSON, and failing all else its title and address.
func (l learner) dataRules(v subject, lastResort bool) []Rule {
	var rules, named []Rule
	add := func(by, key, text string, partly bool) {
		for _, rule := range cutsFor(source{text: text}, v.value, v.scope, partly) {
			rule.By, rule.Key = by, key
			rules = append(rules, rule)
			if words.Shared(key, words.Telling(l.nameOf(v.shape))) > 0 {
				named = append(named, rule)
			}
		}
	}
	leaves := jsonLeaves(v.page)
	for _, path := range slices.Sorted(maps.Keys(leaves)) {
		add(byJSON, v.vars.Slot(path), leaves[path][0], false)
	}
	for _, name := range slices.Sorted(maps.Keys(v.page.Meta)) {
		// A page's titles are written for search engines, and equal the title of its subject only by chance.
		if lastResort || !strings.HasSuffix(name, "title") {
			add(byMeta, name, v.page.Meta[name], false)
		}
	}
	if len(named) > 0 || !lastResort {
		return named
	}
	if len(rules) == 0 {
		add(byStandard, "title", v.page.Title, true)
		add(byStandard, "url", v.page.URL, true)
	}
	return rules
}
