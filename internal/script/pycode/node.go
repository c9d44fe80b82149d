package pycode

import (
	"encoding/json"
	"iter"
	"slices"
)

// Position is a place in a source. Lines count from 1, and columns from 0 in bytes.
type Position struct{ Line, Column int }

// Node is a node of Python's syntax tree. It must not be changed. The methods that ask a question accept a nil node, so
// that they can be chained.
type Node struct {
	// Kind is the name of its class in Python's ast module, such as "Call" or "Try".
	Kind string
	// Field is the field of the parent that holds it, such as "args" or "body".
	Field string
	// Name is that of a variable, an attribute, a keyword, a module or a definition. Alias is the one after "as".
	Name, Alias string
	// Value is a constant as JSON. It is nil for None, for bytes, and for other nodes.
	Value json.RawMessage
	// Start and End are zero for the few kinds to which Python gives no position.
	Start, End Position

	Parent   *Node   `json:"-"`
	Children []*Node `json:"-"`
}

// Is reports whether the node is of one of these kinds.
func (n *Node) Is(kinds ...string) bool {
	return n != nil && slices.Contains(kinds, n.Kind)
}

// All returns the node and all that it holds, each before its own children.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.visit(yield) }
}

func (n *Node) visit(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.visit(yield) {
			return false
		}
	}
	return true
}

// Find returns the nodes, among All, that pass a test.
func (n *Node) Find(test func(*Node) bool) []*Node {
	var found []*Node
	for node := range n.All() {
		if test(node) {
			found = append(found, node)
		}
	}
	return found
}

// List returns the children in one field.
func (n *Node) List(field string) []*Node {
	if n == nil {
		return nil
	}
	var children []*Node
	for _, child := range n.Children {
		if child.Field == field {
			children = append(children, child)
		}
	}
	return children
}

// Child returns the first child in one field, or nil.
func (n *Node) Child(field string) *Node {
	if children := n.List(field); len(children) > 0 {
		return children[0]
	}
	return nil
}

// Holds reports whether the node covers a line.
func (n *Node) Holds(line int) bool {
	return n.Start.Line > 0 && n.Start.Line <= line && line <= n.End.Line
}

// IsName reports whether the node is the variable with this name.
func (n *Node) IsName(name string) bool {
	return n.Is("Name") && n.Name == name
}

// IsConstant reports whether the node is a constant that JSON writes as this text, such as "true" or "2".
func (n *Node) IsConstant(asJSON string) bool {
	return n.Is("Constant") && string(n.Value) == asJSON
}

// Text returns the content of a string literal, and whether the node is one.
func (n *Node) Text() (string, bool) {
	if !n.Is("Constant") {
		return "", false
	}
	var text string
	err := json.Unmarshal(n.Value, &text)
	return text, err == nil
}

// Strings returns the content of every string literal in the node, however it is quoted.
func (n *Node) Strings() []string {
	var texts []string
	for node := range n.All() {
		if text, ok := node.Text(); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Uses reports whether the node holds the variable with this name.
func (n *Node) Uses(name string) bool {
	return len(n.Find(func(node *Node) bool { return node.IsName(name) })) > 0
}

// Called returns the name of the function or method that the node calls: "act" for page.act(). It returns "" for a node
// that is no call.
func (n *Node) Called() string {
	if function := n.Child("func"); function.Is("Name", "Attribute") {
		return function.Name
	}
	return ""
}

// Receiver returns the value whose method the node calls, or nil.
func (n *Node) Receiver() *Node {
	if function := n.Child("func"); function.Is("Attribute") {
		return function.Child("value")
	}
	return nil
}

// Keyword returns the value of a call's keyword argument, or nil. The name "" stands for **arguments.
func (n *Node) Keyword(name string) *Node {
	for _, keyword := range n.List("keywords") {
		if keyword.Name == name {
			return keyword.Child("value")
		}
	}
	return nil
}
