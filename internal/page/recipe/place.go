package recipe

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// place is an element at which a value stands.
type place struct {
	node *dom.Node
	from string
	cuts []Rule // the ways to cut the value from what is read there
	// piece is the text in the element that has the value, if the element has others too.
	piece *place
	// entire says that the value is all of what is read there, or of the piece, apart from a label and marks.
	entire bool
}

// markupAttributes hold no value, whatever they say.
var markupAttributes = words.Set("class id role type colspan rowspan style width height tabindex")

// placesOf returns the innermost elements of the scope that hold a value.
func placesOf(s scope, value any) []place {
	var places []place
	add := func(p place) bool {
		if len(p.cuts) > 0 || p.piece != nil {
			places = append(places, p)
			return true
		}
		return false
	}
	tryWhole := func(node *dom.Node, from string) {
		add(place{node: node, from: from, cuts: cutsFor(source{text: readFrom(node, from)}, value, s, false), entire: true})
	}
	address, _ := value.(string)
	var visit func(node *dom.Node) bool
	visit = func(node *dom.Node) bool {
		inKid := false
		for _, kid := range node.Elements() {
			inKid = visit(kid) || inKid
		}
		tryWhole(node, fromValue)
		tryWhole(node, fromChecked)
		for _, name := range slices.Sorted(maps.Keys(node.Attrs)) {
			// Too many elements say "true" of their state for that to explain a value.
			isState := strings.HasPrefix(name, "aria-") && name != "aria-label"
			if isState || markupAttributes[name] {
				continue
			}
			if strings.HasPrefix(name, "data-") && strings.HasPrefix(address, "http") && resolve(s.page, node.Attrs[name]) == address {
				add(place{node: node, from: "@" + name, cuts: []Rule{{Link: true}}, entire: true})
			} else {
				tryWhole(node, "@"+name)
			}
		}
		return inKid || add(placeInText(node, value, s))
	}
	visit(s.root)
	for _, cell := range carriedInto(s.root) {
		visit(cell)
	}
	return places
}

// placeInText returns the place of a value in an element's text. It has no cuts if the value is not there.
func placeInText(node *dom.Node, value any, s scope) place {
	p := place{node: node, cuts: cutsFor(source{node.Text(), node}, value, s, true)}
	p.entire = isEntire(node.Text(), value, p.cuts)
	if len(node.Elements()) == 0 || same(node.Text(), value) {
		return p
	}
	for _, text := range kidsWithTag(node, "") {
		cuts := cutsFor(source{text.Text(), text}, value, s, true)
		if entire := isEntire(text.Text(), value, cuts); len(cuts) > 0 && (p.piece == nil || entire && !p.piece.entire) {
			p.piece = &place{node: text, cuts: cuts, entire: entire}
		}
	}
	if p.piece != nil && p.piece.node.Text() == node.Text() {
		p.piece = nil
	}
	p.entire = p.entire || p.piece != nil && p.piece.entire
	lines := lineCuts(node, value, s)
	switch {
	case same(readFrom(node, fromOwn), value):
		p.from, p.cuts, p.entire = fromOwn, []Rule{{}}, true
	case len(lines) > 0:
		p.cuts, p.entire = lines, true
	case p.piece != nil && p.piece.entire && len(node.Lines()) > 1:
		p.cuts = nil // What stands on the other lines says nothing of where the value is.
	}
	return p
}

// isEntire reports whether some cut leaves nothing of a text but a label and marks, or the few words beside a number.
func isEntire(text string, value any, cuts []Rule) bool {
	const longestSetting = 4 // words
	return slices.ContainsFunc(cuts, func(cut Rule) bool {
		if cut.isWhole() {
			return same(text, value) || len(words.Split(pattern(text))) <= longestSetting
		}
		return cut.Of == 0 && cut.After == "" && (cut.Starts || !hasLetter(cut.Before) && strings.HasPrefix(text, cut.Before))
	})
}

// text returns the node that begins with the value's text.
func (p place) text() *dom.Node {
	return cmp.Or(p.piece, &p).node
}

// label returns the words that the page shows as the value's name, if any: its column's header, and its label.
func (p place) label(name map[string]bool, s scope) string {
	label := headerOver(p.node)
	if before := labelOf(p.text(), s.root); before != nil && isSureLabel(before, name, s) {
		label += " " + before.Text()
	}
	for _, cut := range p.cuts {
		if strings.Contains(cut.Before, ":") {
			label += " " + cut.Before
		}
	}
	return label
}

// context returns the words around a place that could name its value.
func (p place) context(value any, name map[string]bool, s scope) string {
	near := []string{p.label(name, s), p.from}
	if text := p.text().Text(); len(text) <= len(schema.Text(value))+maxLabel {
		near = append(near, strings.Replace(text, schema.Text(value), " ", 1))
	}
	for _, node := range []*dom.Node{p.node, p.node.Parent} {
		if node != nil {
			near = append(near, node.Attrs["id"], node.Attrs["class"], node.Attrs["itemprop"], node.Attrs["data-testid"])
		}
	}
	return wordStart.ReplaceAllString(strings.Join(near, " "), "$1 $2")
}
