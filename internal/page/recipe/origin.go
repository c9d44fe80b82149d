package recipe

import (
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
)

// Origin is what a script's recipe remembers of the page that it was learned on. Only a heal looks at it. Its texts are
// digests.
type Origin struct {
	Route   string `json:"route"`             // the address's path, without its ids and variables
	Depth   int    `json:"depth,omitempty"`   // of that path, which the pages beside it share, such as a shop's other products
	Heading string `json:"heading,omitempty"` // the main one
	// Rivals are the columns and labels that were there, and meant something else. Landmarks are headings and buttons.
	Rivals    string `json:"rivals,omitempty"`
	Landmarks string `json:"landmarks,omitempty"`
	// Texts are all those beside the heading, on a page that is itself as short as a notice.
	Texts string `json:"texts,omitempty"`
}

// Bounds on the size of an Origin.
const (
	maxRivals    = 24
	maxLandmarks = 8
	markLength   = 4
)

func markOf(text string, s scope) string {
	return digest(bareLabel(s.vars.Slot(text)))[:markLength]
}

// originOn returns the origin of a recipe that has been learned on a page.
func (r *Recipe) originOn(s scope) *Origin {
	origin := placeOfPage(s)
	var own, names, landmarks []string
	for _, name := range slices.Concat(r.names(), r.namesAround(s)) {
		own = append(own, markOf(name, s))
	}
	for _, name := range namesOn(s.root) {
		names = append(names, markOf(name, s))
	}
	// Of many names, those nearest to the recipe's own are the likeliest to be taken for them.
	first := max(slices.IndexFunc(names, func(name string) bool { return slices.Contains(own, name) })-maxRivals/2, 0)
	origin.Rivals = someMarks(names[first:], own, maxRivals)
	for node := range s.root.All() {
		isLandmark := isHeading(node) && node.Tag != "h1" || node.Tag == "button"
		if isLandmark && isName(node.Text()) && !hasDigit(node.Text()) && !node.Peripheral() && (node.Tag == "button" || !hasPeers(node)) {
			landmarks = append(landmarks, markOf(node.Text(), s))
		}
	}
	origin.Landmarks = someMarks(landmarks, slices.Concat(own, names), maxLandmarks)
	if texts := contentTexts(s.root); origin.Heading != "" && len(texts) <= maxNoticeTexts {
		texts = slices.DeleteFunc(texts, func(text *dom.Node) bool { return text.Closest("h1") != nil })
		origin.Texts = someMarks(textMarks(texts, s), nil, maxNoticeTexts)
	}
	return origin
}

// maxNoticeTexts is how many texts a page may have that is no more than a notice.
const maxNoticeTexts = 4

func contentTexts(root *dom.Node) []*dom.Node {
	return slices.DeleteFunc(root.Texts(), (*dom.Node).Peripheral)
}

// textMarks returns the marks that some texts would have as a page's heading.
func textMarks(texts []*dom.Node, s scope) (marks []string) {
	for _, text := range texts {
		marks = append(marks, markOf(pattern(text.Text()), s))
	}
	return marks
}

// someMarks joins so many of the marks that are not among some others.
func someMarks(marks, others []string, most int) string {
	var kept []string
	for _, mark := range marks {
		if len(kept) < most && !slices.Contains(others, mark) && !slices.Contains(kept, mark) {
			kept = append(kept, mark)
		}
	}
	return strings.Join(kept, " ")
}

// placeOfPage returns an origin with only the page's route, depth and heading.
func placeOfPage(s scope) *Origin {
	segments := strings.Split(strings.Trim(addressPath(s.page), "/"), "/")
	for i, segment := range segments {
		if hasDigit(segment) || s.vars.Within(segment) {
			segments[i] = "*"
		}
	}
	origin := &Origin{Route: digest(segments...)[:markLength], Depth: len(segments)}
	for _, heading := range standardNode(s.root, "h1") {
		origin.Heading = markOf(pattern(heading.Text()), s)
	}
	return origin
}

func isName(text string) bool { return hasLetter(text) && len(text) <= maxLabel }

// namesOn returns the headers and the labels in a page's content, in its order.
func namesOn(root *dom.Node) (names []string) {
	for node := range root.All() {
		if table := grid.Of(node); table != nil && table.Head != nil && table.Head.SeemsReal() {
			for _, column := range table.Head.Columns {
				names = append(names, column.Name)
			}
		}
		if node.Tag == "" && isName(node.Text()) && (hasColon(node) || node.Closest("dt", "th", "label") != nil) && !node.Peripheral() {
			names = append(names, node.Text())
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// names returns the headers and labels that a recipe's rules go by.
func (r *Recipe) names() (names []string) {
	for _, rule := range r.Rules {
		names = append(names, rule.names()...)
	}
	for _, inner := range r.parts() {
		names = append(names, inner.names()...)
	}
	return names
}

func (r *Recipe) parts() []*Recipe {
	parts := slices.Concat(r.Fields, r.Also)
	if r.Item != nil {
		parts = append(parts, r.Item)
	}
	return parts
}

func (r Rule) names() (names []string) {
	switch {
	case r.By == byColumn || r.By == byLabel:
		names = append(names, r.Key)
	case strings.Contains(r.Before, ":"):
		names = append(names, r.Before)
	}
	if r.Column != "" {
		names = append(names, r.Column)
	}
	if r.Row != nil {
		names = append(append(names, r.Row.Cell.names()...), r.Row.Text)
	}
	return names
}

// namesAround returns the headers and labels of the values that a recipe reads from a page, whatever its rules go by.
func (r *Recipe) namesAround(s scope) (names []string) {
	for _, field := range r.Fields {
		names = append(names, field.namesAround(s)...)
	}
	for _, rule := range r.Rules {
		for _, in := range rule.scopes(s) {
			for _, node := range rule.nodes(in) {
				if label := labelOf(node, in.root); label != nil && headerOver(node) == "" {
					names = append(names, label.Text())
				}
				names = append(names, headerOver(node))
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
