package shortcut

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
)

// Markup reads a served page by the extraction's own recipes. Without style sheets it knows what is hidden only by
// the classes that the browser showed, and did not.
type Markup struct {
	Shown  string `json:"shown"`            // marks of classes
	Hidden string `json:"hidden,omitempty"` // marks of elements, by their tag and all their classes
}

var digits = regexp.MustCompile(`\d+`)

func classMarks(n *dom.Node) (marks []string) {
	for _, class := range n.Classes() {
		marks = append(marks, mark(digits.ReplaceAllString(class, "0")))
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

func learnMarkup(reply Reply, rendered *dom.Page) (*Markup, error) {
	served, err := dom.Parse(bytes.NewReader(reply.Body), reply.URL)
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
	return &Markup{joined(shown), joined(hidden)}, nil
}

func (m *Markup) read(reply Reply) (any, error) {
	page, err := dom.Parse(bytes.NewReader(reply.Body), reply.URL)
	if err != nil {
		return nil, err
	}
	hidden := setOf(m.Hidden)
	page = page.Without(func(n *dom.Node) bool { return n.Attrs["class"] != "" && hidden[elementMark(n)] })
	value, err := reply.Read(page)
	if err != nil {
		return nil, err
	}
	fromKnownClasses, err := reply.Read(page.Without(unknownTo(setOf(m.Shown))))
	if err != nil || !same(value, fromKnownClasses) {
		return nil, errors.New("the values depend on an element with a new class, which a style sheet may hide")
	}
	return value, nil
}
