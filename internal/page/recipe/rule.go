package recipe

import (
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// The ways in which a rule finds its source, the most trusted first.
const (
	byStandard = "standard" // Key is url, path, title, h1 or paragraph
	byColumn   = "column"   // Key is a table's column header
	byJSON     = "json"     // Key is a path into JSON-LD or a JSON document
	byMeta     = "meta"     // Key is the name of a <meta> element
	bySelector = "selector" // Key is a chain of ids, classes and attributes
	byLabel    = "label"    // Key is the text just before
	byPath     = "path"     // Key is the position below the page's body or the list's item
)

var trust = []string{byStandard, byColumn, byJSON, byMeta, bySelector, byLabel, byPath}

// What a rule reads from an element, other than its text and "@attribute".
const (
	fromOwn     = "own"   // the text without that of child elements
	fromLine    = "line"  // the line of its text that begins with Before
	fromPiece   = "piece" // one of the texts between its tags
	fromValue   = "value"
	fromChecked = "checked"
)

// Rule is one explanation of where a value stands. Its texts hold slots in place of variables' values.
type Rule struct {
	By     string `json:"by"`
	Key    string `json:"key,omitempty"`
	Within string `json:"within,omitempty"` // a path or a label is sought in the element with this selector
	Row    *Row   `json:"row,omitempty"`    // the rule applies in this row only
	Column string `json:"column,omitempty"` // and in the row's cell of this column only; see cellsUnder
	First  bool   `json:"first,omitempty"`  // of several sources on the page or in the row, which otherwise have to agree
	From   string `json:"from,omitempty"`
	Like   string `json:"like,omitempty"` // with fromPiece, a digest of the text's pattern
	Link   bool   `json:"link,omitempty"` // the attribute is an address, relative to the page's
	// Box says that the rule reads a checkbox or a radio button that its label follows.
	Box bool `json:"box,omitempty"`
	Cut
	Evidence
	// Witness numbers the place that the rule reads, if the example stood in several. The likeliest is 0.
	Witness int `json:"witness,omitempty"`
	// Needed marks a label or a header that gives the value its meaning. Without it, the place does not count.
	Needed bool `json:"needed,omitempty"`
}

// scope is where rules look: a whole page, or one item of a list.
type scope struct {
	page *dom.Page
	root *dom.Node
	vars words.Vars
}

func pageScope(page *dom.Page, vars words.Vars) scope {
	page = grid.Arrange(page)
	return scope{page, page.Root, vars}
}

func (s scope) in(root *dom.Node) scope { return scope{s.page, root, s.vars} }
func (s scope) isPage() bool            { return s.root == s.page.Root }

// source is a text that a rule reads, with its element if it has one.
type source struct {
	text string
	node *dom.Node
}

func (r Rule) sources(s scope) (sources []source) {
	add := func(node *dom.Node, texts ...string) {
		for _, text := range texts {
			sources = append(sources, source{text, node})
		}
	}
	switch {
	case r.By == byStandard && r.Key == "url":
		add(nil, s.page.URL)
	case r.By == byStandard && r.Key == "path":
		add(nil, addressPath(s.page))
	case r.By == byStandard && r.Key == "title":
		add(nil, s.page.Title)
	case r.By == byMeta:
		add(nil, s.page.Meta[r.Key])
	case r.By == byJSON:
		add(nil, jsonLeaves(s.page)[s.vars.Fill(r.Key)]...)
	case r.From == fromLine:
		for _, node := range r.nodes(s) {
			for _, line := range wholeLines(node) {
				if strings.HasPrefix(line, s.vars.Fill(r.Before)) {
					add(node, line)
				}
			}
		}
	case r.Like != "":
		for _, node := range r.nodes(s) {
			for _, piece := range node.Texts() {
				if digest(pattern(piece.Text())) == r.Like {
					add(piece, piece.Text())
				}
			}
		}
	case r.Link:
		for _, node := range r.nodes(s) {
			add(node, resolve(s.page, readFrom(node, r.From)))
		}
	default:
		for _, node := range r.nodes(s) {
			add(node, readFrom(node, r.From))
		}
	}
	return sources
}

func (r Rule) nodes(s scope) []*dom.Node {
	if column := r.Column; column != "" {
		r.Column = ""
		var nodes []*dom.Node
		for _, cell := range cellsUnder(s.root, s.vars.Fill(column)) {
			nodes = append(nodes, r.nodes(s.in(cell))...)
		}
		return nodes
	}
	if within := r.Within; within != "" {
		r.Within = ""
		var nodes []*dom.Node
		for _, start := range selectAll(s.root, within) {
			nodes = append(nodes, r.nodes(s.in(start))...)
		}
		return nodes
	}
	switch r.By {
	case byStandard:
		return standardNode(s.root, r.Key)
	case byColumn:
		return cellsUnder(s.root, s.vars.Fill(r.Key))
	case bySelector:
		return selectAll(s.root, r.Key)
	case byLabel:
		if r.Box {
			return boxesBefore(s.root, s.vars.Fill(r.Key))
		}
		return labelled(s.root, s.vars.Fill(r.Key), r.From)
	case byPath:
		// Below a cell that reaches down into a row, the row's own cells have moved up.
		if r.Key == "" || len(carriedInto(s.root)) == 0 {
			return atPath(s.root, r.Key)
		}
	}
	return nil
}

// headingOver returns the text of the last heading before a node.
func headingOver(n, root *dom.Node) (text string) {
	for node := range root.All() {
		if node == n {
			break
		}
		if isHeading(node) {
			text = node.Text()
		}
	}
	return text
}

func isHeading(n *dom.Node) bool {
	return len(n.Tag) == 2 && n.Tag[0] == 'h' && hasDigit(n.Tag) || n.Tag == "caption"
}

func readFrom(node *dom.Node, from string) string {
	switch {
	case from == "" || from == fromPiece:
		return node.Text()
	case from == fromOwn:
		var own []string
		for _, kid := range node.Kids {
			own = append(own, kid.Data)
		}
		return words.Clean(strings.Join(own, " "))
	case strings.HasPrefix(from, "@"):
		return words.Clean(node.Attrs[from[1:]])
	case node.Control == nil:
		return ""
	case from == fromValue:
		return node.Control.Value
	case node.Control.Role == "checkbox" || node.Control.Role == "radio" || node.Control.Role == "switch":
		return strconv.FormatBool(node.Control.Checked)
	}
	return ""
}

// jsonLeaves returns the values of the page's JSON, by path.
func jsonLeaves(page *dom.Page) map[string][]string {
	leaves := map[string][]string{}
	for _, block := range page.Data {
		if value, err := schema.Decode([]byte(block)); err == nil {
			schema.Leaves(value, func(path []any, leaf any) {
				if key := schema.Path(path); leaf != nil {
					leaves[key] = append(leaves[key], schema.Text(leaf))
				}
			})
		}
	}
	return leaves
}
