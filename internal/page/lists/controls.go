package lists

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
)

// isControl reports whether an element can be clicked. One that only looks so yields to a real control inside it.
func isControl(n *dom.Node) bool {
	if isMarkedAsControl(n) {
		return true
	}
	if !n.Clickable {
		return false
	}
	for inner := range n.All() {
		if isMarkedAsControl(inner) {
			return false
		}
	}
	return true
}

func isMarkedAsControl(n *dom.Node) bool {
	switch n.Tag {
	case "a":
		return len(n.Kids) > 0 || n.Attrs["href"] != ""
	case "button", "select":
		return true
	case "input":
		return slices.Contains([]string{"button", "submit", "image"}, n.Attrs["type"])
	}
	return n.Attrs["role"] == "button" || n.Attrs["role"] == "link"
}

// withWrapper returns a control, and its parent if that holds nothing else. Either may carry the control's state.
func withWrapper(n *dom.Node) []*dom.Node {
	if n.Parent != nil && len(n.Parent.Elements()) == 1 && n.Parent.Text() == n.Text() {
		return []*dom.Node{n, n.Parent}
	}
	return []*dom.Node{n}
}

// isDisabled also goes by a class, since a link has no such attribute.
func (p *part) isDisabled() bool {
	return slices.ContainsFunc(withWrapper(p.node), func(n *dom.Node) bool {
		_, byAttribute := n.Attrs["disabled"]
		return byAttribute || n.Attrs["aria-disabled"] == "true" || slices.ContainsFunc(n.Classes(), cues.DisabledClass.In)
	})
}

func (p *part) isEnabled() bool { return p.control && !p.isDisabled() }

// isPlaceholder reports whether a link has no address, no name and no sign that it can be clicked. A pager keeps one such where it
// has no page to lead to.
func (p *part) isPlaceholder() bool {
	return p.node.Tag == "a" && p.node.Attrs["href"] == "" && p.name() == "" && (!p.node.Clickable || p.node.Inert)
}

// isCurrent reports whether a control's markup says that it stands for the page which is shown.
func (p *part) isCurrent() bool {
	return slices.ContainsFunc(withWrapper(p.node), func(n *dom.Node) bool {
		current := n.Attrs["aria-current"]
		return current != "" && current != "false" || n.Attrs["aria-selected"] == "true" || n.Attrs["aria-pressed"] == "true" ||
			slices.ContainsFunc(n.Classes(), cues.CurrentClass.In)
	})
}

// name returns a text, or what a control is called. It is "" for an icon that has no label.
func (p *part) name() string {
	if !p.control || p.text != "" {
		return p.text
	}
	if p.node.Tag == "input" && p.node.Control != nil {
		return p.node.Control.Name
	}
	for _, n := range slices.AppendSeq(withWrapper(p.node), p.node.All()) {
		if label := cmp.Or(n.Attrs["aria-label"], n.Attrs["title"], n.Attrs["alt"]); label != "" {
			return label
		}
	}
	return ""
}

// showsWords reports whether a reader sees any letters in the part.
func (p *part) showsWords() bool {
	return strings.ContainsFunc(p.text, unicode.IsLetter) || p.node.Tag == "input"
}

// kindOf names an element by its tag and by the classes that say what it is.
func kindOf(n *dom.Node) string {
	if n == nil {
		return ""
	}
	classes := slices.DeleteFunc(n.Classes(), cues.ControlStateClass.In)
	slices.Sort(classes)
	return n.Tag + "." + digits.ReplaceAllString(strings.Join(classes, "."), "0")
}

// iconOf tells one icon from another by its markup.
func iconOf(control *dom.Node) string {
	marks := []string{control.Attrs["id"]}
	for n := range control.All() {
		marks = append(marks, kindOf(n), n.Attrs["data-icon"], n.Attrs["data-testid"])
	}
	return strings.Join(marks, " ")
}
