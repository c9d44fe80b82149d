package shortcut

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rote/rote/internal/page/dom"
)

// Markup reads a served page by the extraction's own recipes. Without style sheets it knows what is hidden only by
// the classes that the browser showed, and did not.
type Markup struct {
	Shown  string `json:"shown"`            // marks of classes
	Hidden string `json:"hidden,omitempty"` // marks of elements, by their tag and all their classes
	States string `json:"states,omitempty"` // see stateMarks
	// Vocabulary has the marks of the page's other classes, attributes and settings. See vocabulary.go.
	Vocabulary string `json:"vocabulary,omitempty"`
	// Scripts marks those of the page, which may change what it shows. It is "" in a script of format 1.
	Scripts string `json:"scripts,omitempty"`
}

var digits = regexp.MustCompile(`\d+`)

func classMark(class string) string { return mark(digits.ReplaceAllString(class, "0")) }

func classMarks(n *dom.Node) (marks []string) {
	for _, class := range n.Classes() {
		marks = append(marks, classMark(class))
	}
	return marks
}

func elementMark(n *dom.Node) string {
	return mark(append(slices.Sorted(slices.Values(classMarks(n))), n.Tag)...)
}

func setOf(marks string) map[string]bool {
	set := map[string]bool{}
	for _, each := range strings.Fields(marks) {
		set[each] = true
	}
	return set
}

func joined(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), " ") }

// unknownTo returns a test for elements with a class that the browser has not been seen to show.
func unknownTo(shown map[string]bool) func(*dom.Node) bool {
	return func(n *dom.Node) bool {
		return slices.ContainsFunc(classMarks(n), func(class string) bool { return !shown[class] })
	}
}

// parse returns a reply's page, and the mark of its scripts.
func parse(reply Reply) (*dom.Page, string, error) {
	document, err := html.Parse(bytes.NewReader(reply.Body))
	if err != nil {
		return nil, "", err
	}
	page, err := dom.FromDocument(document, reply.URL)
	return page, scriptsMark(document), err
}

func learnMarkup(reply Reply, rendered *dom.Page) (*Markup, error) {
	served, scripts, err := parse(reply)
	if err != nil {
		return nil, err
	}
	shown, hidden := map[string]bool{}, map[string]bool{}
	for node := range rendered.Root.All() {
		for _, class := range classMarks(node) {
			shown[class] = true
		}
	}
	// What stands inside a hidden element may well be shown elsewhere, so only the outermost is noted.
	unknown := unknownTo(shown)
	served.Without(func(n *dom.Node) bool {
		if unknown(n) {
			hidden[elementMark(n)] = true
		}
		return unknown(n)
	})
	return &Markup{Shown: joined(shown), Hidden: joined(hidden), States: joined(stateMarks(served)), Scripts: scripts}, nil
}

// stateMarks marks the attributes by which a style sheet or a script may hide an element: the name of each data attribute, and
// its values too if they are words of which one repeats.
func stateMarks(page *dom.Page) map[string]bool {
	marks := map[string]bool{}
	values := map[string][]string{}
	for node := range page.Root.All() {
		for name, value := range node.Attrs {
			if isSwitch(name, value) {
				marks[mark(name, "=", value)] = true
			}
			if isStateName(name) {
				marks[mark(name)] = true
				values[name] = append(values[name], value)
			}
		}
	}
	const longestState = 24
	for name, all := range values {
		distinct := slices.Compact(slices.Sorted(slices.Values(all)))
		if len(distinct) == len(all) || slices.ContainsFunc(distinct, func(value string) bool { return len(value) > 1 && !isCode(value, longestState) }) {
			continue
		}
		marks[mark(name, "has states")] = true
		for _, value := range distinct {
			marks[mark(name, "=", value)] = true
		}
	}
	return marks
}

func isStateName(name string) bool {
	return strings.HasPrefix(name, "data-") || name == "aria-hidden" || name == "style" || name == "inert"
}

// isSwitch reports whether an attribute is a state that is on or off, such as aria-expanded.
func isSwitch(name, value string) bool {
	return isBoolean(value) && (strings.HasPrefix(name, "aria-") || strings.HasPrefix(name, "data-"))
}

// hasNewState returns a test for elements with an attribute or a state that was not there when the page was compared.
func hasNewState(known map[string]bool) func(*dom.Node) bool {
	return func(n *dom.Node) bool {
		for name, value := range n.Attrs {
			if isSwitch(name, value) && !known[mark(name, "=", value)] {
				return true
			}
			if isStateName(name) && (!known[mark(name)] || known[mark(name, "has states")] && !known[mark(name, "=", value)]) {
				return true
			}
		}
		return false
	}
}

// visible returns a served page without what the browser has been seen to hide.
func (m *Markup) visible(reply Reply) (*dom.Page, error) {
	page, scripts, err := parse(reply)
	if err != nil {
		return nil, err
	}
	if m.Scripts != "" && m.Scripts != scripts {
		return nil, errors.New("the page has other scripts than it had, and it is unknown what they do")
	}
	hidden := setOf(m.Hidden)
	return page.Without(func(n *dom.Node) bool { return n.Attrs["class"] != "" && hidden[elementMark(n)] }), nil
}

func (m *Markup) read(reply Reply) (any, error) {
	page, err := m.visible(reply)
	if err != nil {
		return nil, err
	}
	value, err := reply.Read(page)
	if err != nil {
		return nil, err
	}
	hasNewClass, isInNewState := unknownTo(setOf(m.Shown)), hasNewState(setOf(m.States))
	fromKnown, err := reply.Read(page.Without(func(n *dom.Node) bool { return hasNewClass(n) || isInNewState(n) }))
	if err != nil || !same(value, fromKnown) {
		return nil, errors.New("the values depend on an element with a new class or state, which a style sheet may hide")
	}
	return value, nil
}
