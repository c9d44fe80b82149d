package recipe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// maxLabel is the length in bytes above which a text is content, not a label.
const maxLabel = 48

const colons = ":："

func bareLabel(text string) string {
	return strings.TrimRight(words.Fold(text), colons+" ")
}

func isBlankOrColon(n *dom.Node) bool {
	return n.Tag != "" || strings.Trim(n.Text(), colons+" ") == ""
}

// direction says which way to go through a page.
type direction int

const (
	backward direction = -1
	forward  direction = 1
)

// nearestText returns the first text before or after a node that is more than a colon, or nil. With sameLine it does not
// leave the node's line.
func nearestText(n *dom.Node, way direction, sameLine bool) *dom.Node {
	for at := n; at.Parent != nil && (!sameLine || !at.Block); at = at.Parent {
		kids := at.Parent.Kids
		for i := slices.Index(kids, at) + int(way); i >= 0 && i < len(kids); i += int(way) {
			if text, stopped := edgeText(kids[i], way, sameLine); text != nil || stopped {
				return text
			}
		}
	}
	return nil
}

// edgeText returns the first text that one meets in a node, or says that a line ends before it.
func edgeText(n *dom.Node, way direction, sameLine bool) (text *dom.Node, stopped bool) {
	if !isBlankOrColon(n) {
		return n, false
	}
	if sameLine && n.Block {
		return nil, true
	}
	for i := range n.Kids {
		if way == backward {
			i = len(n.Kids) - 1 - i
		}
		if text, stopped := edgeText(n.Kids[i], way, sameLine); text != nil || stopped {
			return text, stopped
		}
	}
	return nil, false
}

func textBefore(n *dom.Node) *dom.Node                { return nearestText(n, backward, false) }
func textOnLine(n *dom.Node, way direction) *dom.Node { return nearestText(n, way, true) }

func continuesLine(n *dom.Node) bool { return n != nil && textOnLine(n, backward) != nil }

// endsLine reports whether nothing follows a value that might be more of it.
func endsLine(n *dom.Node) bool {
	if n == nil {
		return false
	}
	if n.Tag == "dd" {
		next := nearestText(n, forward, false)
		return next == nil || next.Closest("dd") == nil || next.Closest("dd").Parent != n.Parent
	}
	return textOnLine(n, forward) == nil
}

func isLoneParagraph(n *dom.Node) bool { return n.Tag == "p" && !goesOnInParagraph(n) }

// goesOnInParagraph reports whether a node is a paragraph that another of its kind follows.
func goesOnInParagraph(n *dom.Node) bool {
	if n == nil || n.Tag != "p" {
		return false
	}
	siblings := n.Parent.Elements()
	next := slices.Index(siblings, n) + 1
	return next < len(siblings) && holderKind(siblings[next]) == holderKind(n) && siblings[next].Text() != ""
}

// labelOf returns the text just before a node, or the label after a box, if that is within root and short enough for a label.
func labelOf(n, root *dom.Node) *dom.Node {
	if label := cmp.Or(labelAfterBox(n), textBefore(n)); label != nil && label.Inside(root) && len(label.Text()) <= maxLabel {
		return wholeLabel(label)
	}
	return nil
}

// wholeLabel returns the element around a text that is only its last mark, as the bracket is in "Rating (<a>UK</a>)".
// It returns any other text itself.
func wholeLabel(text *dom.Node) *dom.Node {
	if hasLetter(text.Data) || hasDigit(text.Data) {
		return text
	}
	for at := text.Parent; at != nil && len(at.Text()) <= maxLabel; at = at.Parent {
		if texts := at.Texts(); texts[len(texts)-1] != text {
			break
		}
		if hasLetter(at.Text()) {
			return at
		}
	}
	return text
}

// hasColon reports whether a text ends with a colon, which may stand outside of its element.
func hasColon(text *dom.Node) bool {
	if strings.TrimRight(text.Text(), colons) != text.Text() {
		return true
	}
	if text.Parent == nil || text.Parent.Parent == nil || text.Parent.Text() != text.Text() {
		return false
	}
	siblings := text.Parent.Parent.Kids
	next := slices.Index(siblings, text.Parent) + 1
	return next < len(siblings) && strings.IndexAny(siblings[next].Text(), colons) == 0
}

// isSureLabel reports whether a text before a value is its label, and not its neighbour's data: it is marked as one, or
// has a word of the value's name. A number that stands apart in it is data, unless the name has that too.
func isSureLabel(text *dom.Node, name map[string]bool, s scope) bool {
	const mostWords = 4
	label := words.Unslotted(s.vars.Slot(text.Text()))
	for field := range strings.FieldsSeq(label) {
		if hasDigit(field) && !hasLetter(field) && words.Shared(field, name) == 0 {
			return false
		}
	}
	holder := text.Closest("dt", "label", "legend", "th")
	isMarked := hasColon(text) || holder != nil && (holder.Tag != "th" || s.isPage())
	return isMarked || words.Shared(label, name) > 0 && len(words.Split(label)) <= mostWords && text.Closest("h1") == nil
}

// labelled returns what follows each text that equals the label: the largest node that starts there, with fromPiece the
// next text alone, and otherwise the first element that has what is to be read.
func labelled(root *dom.Node, label, from string) []*dom.Node {
	var found []*dom.Node
	var after *dom.Node
	label = bareLabel(label)
	for node := range root.All() {
		isText := !isBlankOrColon(node)
		if after != nil && (isText || hasSource(node, from)) {
			if value := valueAt(after, node, from); value != nil {
				found = append(found, value)
			}
			after = nil
		}
		if isText && (bareLabel(node.Data) == label || !hasLetter(node.Data) && bareLabel(wholeLabel(node).Text()) == label) {
			after = node
		}
	}
	return found
}

func readsText(from string) bool { return from == "" || from == fromPiece }

// hasSource reports whether a node has the attribute or the state that is to be read. A field that is blank is still its
// label's, so that the next one is not.
func hasSource(n *dom.Node, from string) bool {
	return !readsText(from) && readFrom(n, from) != "" || (from == fromValue || from == "@value") && isField(n)
}

func isField(n *dom.Node) bool {
	return slices.Contains([]string{"input", "select", "textarea"}, n.Tag)
}

// valueAt returns a label's value, given the first text or source after it. It returns nil if the label has none.
func valueAt(label, next *dom.Node, from string) *dom.Node {
	largest := next
	for !label.Inside(largest.Parent) {
		largest = largest.Parent
	}
	switch {
	case isField(next):
		return next
	case !belongsTo(label, largest):
		return nil
	case !readsText(from) && !hasSource(next, from):
		return nil
	case !readsText(from):
		return next
	case hasColon(next) && (from == fromPiece || largest.Text() == next.Text()):
		return nil
	case from == fromPiece:
		return next
	}
	return largest
}

// belongsTo reports whether a value belongs to the label before it. When a label's own value is missing, what follows
// is the next row, or the next label.
func belongsTo(label, value *dom.Node) bool {
	if row := label.Closest("tr", "li"); row != nil && row.Parent == value.Parent && value.Tag == row.Tag {
		return false
	}
	return !strings.HasSuffix(value.Text(), ":") && value.Tag != "dt"
}

// lastHeading returns the last heading before a node, or nil.
func lastHeading(n, root *dom.Node) (heading *dom.Node) {
	for node := range root.All() {
		if node == n {
			break
		}
		if isHeading(node) && !n.Inside(node) {
			heading = node
		}
	}
	return heading
}
