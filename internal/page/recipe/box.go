package recipe

import (
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// The label of a checkbox or a radio button mostly follows it, so that the text before a box is the label of another.

// labelAfterBox returns the text that follows a box and is its name. It returns nil for any other node.
func labelAfterBox(n *dom.Node) *dom.Node {
	if readFrom(n, fromChecked) == "" {
		return nil
	}
	if next := nearestText(n, forward, false); next != nil && strings.HasPrefix(words.Fold(n.Control.Name), words.Fold(next.Text())) {
		return next
	}
	return nil
}

// boxesBefore returns the boxes that are followed by a label of their own with some text.
func boxesBefore(root *dom.Node, label string) (boxes []*dom.Node) {
	for node := range root.All() {
		if own := labelAfterBox(node); own != nil && bareLabel(own.Data) == bareLabel(label) {
			boxes = append(boxes, node)
		}
	}
	return boxes
}

// labelsBox reports whether an element is the text of a radio button or a checkbox.
func labelsBox(n *dom.Node) bool {
	label := n.Closest("label")
	if label == nil {
		return false
	}
	near := slices.Concat(label.Kids, label.Parent.Kids)
	return slices.ContainsFunc(near, func(other *dom.Node) bool { return other.Attrs["type"] == "radio" || other.Attrs["type"] == "checkbox" })
}
