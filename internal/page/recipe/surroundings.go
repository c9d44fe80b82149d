package recipe

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/numeral"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Surroundings are what stood around a value that a rule finds by counting. Anything may come to stand at that position,
// so the rule holds only while they are unchanged. An empty one is not compared.
type Surroundings struct {
	Counts  string `json:"counts,omitempty"`  // how many there were to count, at each step
	Frame   string `json:"frame,omitempty"`   // a digest of the elements around it
	Lead    string `json:"lead,omitempty"`    // a digest of the text before it
	Heading string `json:"heading,omitempty"` // a digest of the heading above it
	Pattern string `json:"pattern,omitempty"` // a digest of its text without the numbers
	Has     string `json:"has,omitempty"`     // hasDigits or hasLetters
}

const (
	hasDigits  = "digits"
	hasLetters = "letters"
)

// isPositional reports whether the rule counts elements or columns.
func (r Rule) isPositional() bool {
	return r.First || r.By == byPath && (r.Key != "" || strings.HasPrefix(r.Column, "#"))
}

// isFrail reports whether nothing that names the value leads the rule there.
func (r Rule) isFrail() bool {
	return (r.isPositional() || r.Like != "" || r.By == byLabel) && !r.Needed
}

// surroundingsToKeep returns those of a source's surroundings that are not known to be data.
func (l learner) surroundingsToKeep(r Rule, from source, s scope) Surroundings {
	if !r.isPositional() {
		return Surroundings{}
	}
	n, root := from.node, r.startOf(from.node, s)
	kept := Surroundings{Counts: r.countsAt(n, root), Has: hasLetters}
	if part, _ := r.cut(from.text, s.vars); isMostlyDigits(part) || s.isPage() && hasDigit(part) {
		kept.Has = hasDigits
	} else if !hasLetter(part) {
		kept.Has = ""
	}
	if !s.isPage() {
		return kept
	}
	kept.Frame = frameOf(n)
	if hasPeers(elementOf(n)) && cues.Place.In(words.Unslotted(l.Instruction+" "+l.Shape.Topic())) {
		// The instruction asks for a place in a list, however long that is and whatever its items say.
		kept.Counts, kept.Has = "", common(kept.Has, kindOfText(from.text))
		return kept
	}
	if lead := textBefore(n); lead != nil && len(lead.Text()) <= maxLabel && !l.isData(lead, s) {
		kept.Lead = leadOf(n, s)
	}
	if heading := lastHeading(n, s.root); heading == nil || !l.isData(heading, s) {
		kept.Heading = headingOf(n, s)
	}
	if hasDigit(from.text) && (hasPeers(elementOf(n)) || hasLikeSibling(elementOf(n))) {
		kept.Pattern = digest(pattern(from.text))
	}
	return kept
}

// hasLikeSibling reports whether an element is one of several with the same classes, as a chip is.
func hasLikeSibling(n *dom.Node) bool {
	isLike := func(other *dom.Node) bool { return other != n && other.Attrs["class"] == n.Attrs["class"] }
	return n.Parent != nil && len(n.Classes()) > 0 && slices.ContainsFunc(kidsWithTag(n.Parent, n.Tag), isLike)
}

// change says what is no longer as it was, or returns "".
func (kept Surroundings) change(r Rule, from source, s scope) string {
	n := from.node
	switch {
	case n == nil:
		return ""
	case kept.Has == hasDigits && !hasDigit(from.text), kept.Has == hasLetters && !hasLetter(from.text) && !isInColumnOfWords(n, s),
		kept.Pattern != "" && kept.Pattern != digest(pattern(from.text)):
		return "another kind of text stands there: " + show(from.text)
	case kept.Counts != "" && kept.Counts != r.countsAt(n, r.startOf(n, s)), kept.Frame != "" && kept.Frame != frameOf(n):
		return "the elements around it have changed"
	case kept.Lead != "" && kept.Lead != leadOf(n, s):
		return "the text before it has changed"
	case kept.Heading != "" && kept.Heading != headingOf(n, s):
		return "the heading above it has changed"
	}
	return ""
}

// isInColumnOfWords reports whether a node of a list's row is in a column most of whose cells have letters. One figure among
// those, such as a year in a table of facts, does not show that the columns have moved.
func isInColumnOfWords(n *dom.Node, s scope) bool {
	row := grid.RowOf(s.root)
	if row == nil || row.CellWith(n) == nil {
		return false
	}
	worded := dom.Memo(row.Grid.Node, func(*dom.Node) wordedCells { return countWorded(row.Grid) })
	return 2*worded[row.CellWith(n).Column] > len(row.Grid.Rows)
}

// wordedCells has, by column, the number of a grid's data cells that have letters.
type wordedCells map[int]int

func countWorded(table *grid.Grid) wordedCells {
	worded := wordedCells{}
	for _, row := range table.Rows {
		for column, cell := range row.Cells {
			if row.Kind == grid.Data && cell != nil && hasLetter(cell.Node.Text()) {
				worded[column]++
			}
		}
	}
	return worded
}

func (kept Surroundings) widened(other Surroundings) Surroundings {
	return Surroundings{
		Counts:  common(kept.Counts, other.Counts),
		Frame:   common(kept.Frame, other.Frame),
		Lead:    common(kept.Lead, other.Lead),
		Heading: common(kept.Heading, other.Heading),
		Pattern: common(kept.Pattern, other.Pattern),
		Has:     common(kept.Has, other.Has),
	}
}

// startOf returns the element from which the rule has counted to a node.
func (r Rule) startOf(n *dom.Node, s scope) *dom.Node {
	if r.By != byPath {
		return s.root
	}
	for range strings.FieldsFuncSeq(r.Key, func(r rune) bool { return r == '/' }) {
		n = n.Parent
	}
	return n
}

func (r Rule) countsAt(n, start *dom.Node) string {
	if r.By == bySelector {
		// Those that share a line are the parts of one value, such as its authors.
		later := func(node *dom.Node) bool { return node != n && lineOf(node) == lineOf(n) }
		return strconv.Itoa(len(slices.DeleteFunc(selectAll(start, r.Key), later)))
	}
	var counts []string
	for ; r.By == byPath && n != start; n = n.Parent {
		counts = append(counts, strconv.Itoa(len(kidsWithTag(n.Parent, n.Tag))))
	}
	slices.Reverse(counts)
	return strings.Join(counts, "/")
}

// lineOf returns the nearest node around one that starts a line.
func lineOf(n *dom.Node) *dom.Node {
	for !n.Block && n.Parent != nil {
		n = n.Parent
	}
	return n
}

// frameOf digests the tags of a node's nearest ancestors, and which of its kind each item or named element is.
func frameOf(n *dom.Node) string {
	const depth = 5
	var steps []string
	for at := range n.Up() {
		if len(steps) == depth || at.Parent == nil {
			break
		}
		rank := 0
		if hasItemTag(at) || len(kindOf(at)) > 0 {
			like := slices.DeleteFunc(kidsWithTag(at.Parent, at.Tag), func(other *dom.Node) bool { return !alike(at, other) })
			rank = slices.Index(like, at)
		}
		steps = append(steps, at.Tag+strconv.Itoa(rank))
	}
	return digest(steps...)
}

func leadOf(n *dom.Node, s scope) string { return digestOfText(textBefore(n), s) }

func headingOf(n *dom.Node, s scope) string { return digestOfText(lastHeading(n, s.root), s) }

func digestOfText(n *dom.Node, s scope) string {
	if n == nil {
		return digest()
	}
	return digest(pattern(s.vars.Slot(n.Text())))
}

// pluralUnit matches the ending by which "# days" differs from "# day".
var pluralUnit = regexp.MustCompile(`(# \pL{3,})s\b`)

// pattern returns a text with "#" for each of its numbers.
func pattern(text string) string {
	var out strings.Builder
	at := 0
	for _, n := range numeral.Find(text) {
		out.WriteString(text[at:n.Start] + "#")
		at = n.End
	}
	return pluralUnit.ReplaceAllString(words.Fold(out.String()+text[at:]), "$1")
}

func isMostlyDigits(text string) bool {
	parts := words.Split(text)
	return len(parts) > 0 && (!hasLetter(parts[0]) || isFigure(text) && len(parts) <= 3 && currency.MatchString(text))
}

func kindOfText(text string) string {
	if isMostlyDigits(text) {
		return hasDigits
	}
	return hasLetters
}

// isData reports whether a text is known to be this page's own: it is its main heading or a part of its title, or one
// of the example's values.
func (l learner) isData(n *dom.Node, s scope) bool {
	text := strings.Trim(n.Text(), " :")
	isData := n.Closest("h1") != nil || text != strings.ToLower(text) && words.Has(s.page.Title, text)
	schema.Leaves(l.Value, func(_ []any, leaf any) { isData = isData || same(text, leaf) })
	return isData
}

// elementOf returns a node if it is an element, or else the one that it is in.
func elementOf(n *dom.Node) *dom.Node {
	if n.Tag == "" {
		return n.Parent
	}
	return n
}
