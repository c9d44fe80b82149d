package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// line is one block or row of a View.
type line struct {
	parts    []fmt.Stringer
	controls []*control
	values   []string // its texts, as shown
	wholes   []string // and as the page has them

	heading    int       // its level, or 0
	list       *dom.Node // whose row it is
	header     *line     // of its table
	peripheral bool
	inDialog   bool

	worth, bonus float64
	shown        bool
}

type plain string

func (p plain) String() string { return string(p) }

func (l *line) String() string {
	texts := make([]string, len(l.parts))
	for i, part := range l.parts {
		texts[i] = part.String()
	}
	text := strings.Join(texts, " ")
	if l.heading > 0 {
		return strings.Repeat("#", l.heading) + " " + text
	}
	return text
}

func (l *line) holds(values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return words.Has(l.String(), value) })
}

// ownWorth says how much a line matters whatever the task is.
func (l *line) ownWorth() float64 {
	switch {
	case l.inDialog || l.heading == 1:
		return 8
	case l.peripheral:
		return 0
	case slices.ContainsFunc(l.controls, func(c *control) bool { return c.node.Control.Role != "link" && c.node.Control.Name != "" }):
		return 2
	case l.heading > 0:
		return 1.75
	}
	return 1.5
}

// control is an element that the model can name, by a label that no other has.
type control struct {
	node  *dom.Node
	label string
	extra string
}

func (c *control) String() string {
	return "[" + c.node.Control.Role + ": " + c.label + "]" + c.extra
}

// lineWriter turns a page into lines.
type lineWriter struct {
	mask    func(string) string
	longest int // text that is shown whole
	links   bool

	lines   []*line
	current *line
	text    strings.Builder // since the last control or cell
	inRow   bool
	names   map[string]bool // of the fields
}

func (w *lineWriter) linesOf(page *dom.Page) []*line {
	if document, ok := jsonDocument(page); ok {
		schema.Leaves(document, func(path []any, leaf any) {
			w.current = &line{parts: []fmt.Stringer{plain(w.mask(schema.Path(path)) + ":")}}
			w.text.WriteString(schema.Text(leaf))
			w.endLine()
		})
		return w.lines
	}
	w.names = map[string]bool{}
	for node := range page.Root.All() {
		if node.Control != nil {
			w.names[node.Control.Name] = true
		}
	}
	w.write(page.Root)
	w.endLine()
	w.label()
	return w.lines
}

// jsonDocument returns the value of a page that is the browser's display of JSON.
func jsonDocument(page *dom.Page) (any, bool) {
	if len(page.Data) != 1 || !strings.Contains(page.Root.Text(), words.Clean(page.Data[0])) {
		return nil, false
	}
	document, err := schema.Decode([]byte(page.Data[0]))
	return document, err == nil
}

func (w *lineWriter) write(node *dom.Node) {
	switch {
	case node.Tag == "":
		if w.text.WriteString(node.Data); node.Text() != "" {
			w.begin(node)
		}
		return
	case node.Control != nil && !hasControl(node):
		if w.writeControl(node); node.Tag == "tr" || node.Tag == "li" && !w.inRow {
			w.endLine()
		}
		return
	case node.Tag == "label" && w.names[node.Text()]: // The field's own line says it.
		for inner := range node.All() {
			if inner.Control != nil {
				w.writeControl(inner)
			}
		}
		return
	}
	startsRow := !w.inRow && isRow(node)
	boundary := func() {
		switch {
		case startsRow || node.Block && !w.inRow:
			w.endLine()
		case node.Block:
			w.endText(node.Tag == "td" || node.Tag == "th")
		}
	}
	boundary()
	w.inRow = w.inRow || startsRow
	if node.Control != nil {
		w.writeControl(node)
	}
	for _, kid := range node.Kids {
		w.write(kid)
	}
	w.inRow = w.inRow && !startsRow
	boundary()
}

func hasControl(node *dom.Node) bool {
	for inner := range node.All() {
		if inner != node && inner.Control != nil && inner.Control.Role != "clickable" {
			return true
		}
	}
	return false
}

// isRow reports whether an element is an item that reads best as one line.
func isRow(node *dom.Node) bool {
	const longestRow = 400 // bytes; a longer one is a page's layout
	if node.Tag != "tr" && node.Tag != "li" && node.Tag != "article" && node.Attrs["role"] != "row" || len(node.Text()) > longestRow {
		return false
	}
	for inner := range node.All() {
		if inner != node && inner.Tag == node.Tag && inner.Text() != "" {
			return false
		}
	}
	return true
}

// begin starts a line at a node, unless one is under way.
func (w *lineWriter) begin(node *dom.Node) {
	if w.current != nil {
		return
	}
	w.current = &line{peripheral: node.Peripheral()}
	if heading := node.Closest("h1", "h2", "h3", "h4", "h5", "h6"); heading != nil && !w.inRow {
		w.current.heading, _ = strconv.Atoi(heading.Tag[1:])
	}
	if row := node.Closest("tr", "li", "article"); row != nil && w.inRow {
		w.current.list = cmp.Or(row.Closest("table"), row.Parent)
		if last := len(w.lines) - 1; last >= 0 && row.Tag == "tr" && w.lines[last].list == w.current.list {
			w.current.header = cmp.Or(w.lines[last].header, w.lines[last])
		}
	}
	for at := range node.Up() {
		if role := at.Attrs["role"]; at.Tag == "dialog" || role == "dialog" || role == "alertdialog" {
			w.current.inDialog = true
		}
	}
}

func (w *lineWriter) writeControl(node *dom.Node) {
	const shownOptions = 12
	w.endText(false)
	w.begin(node)
	c, state := &control{node: node}, node.Control
	if options := state.Options; len(options) > 0 {
		c.extra = " (" + strings.Join(options[:min(len(options), shownOptions)], ", ")
		if len(options) > shownOptions {
			c.extra += ", …"
		}
		c.extra += ")"
	}
	if href := node.Attrs["href"]; w.links && href != "" && !w.current.peripheral {
		c.extra = "(" + href + ")"
		w.current.values = append(w.current.values, w.mask(href))
	}
	if state.Disabled {
		c.extra += " (disabled)"
	}
	c.extra = w.mask(c.extra)
	text := node.Text()
	if state.Role == "checkbox" || state.Role == "radio" { // Its label is shown only here, and may be an item's text.
		text = state.Name
	}
	for _, value := range []string{text, state.Value} {
		if value != "" {
			w.note(value)
		}
	}
	w.current.parts, w.current.controls = append(w.current.parts, c), append(w.current.controls, c)
}

// note records a text of the current line, and returns it as it is shown.
func (w *lineWriter) note(whole string) string {
	shown := words.Shorten(w.mask(whole), w.longest)
	w.current.values, w.current.wholes = append(w.current.values, shown), append(w.current.wholes, whole)
	return shown
}

// endText closes the running text. Texts of one row are set apart, so that each can be told from the next.
func (w *lineWriter) endText(cell bool) {
	text := words.Clean(w.text.String())
	w.text.Reset()
	if w.current == nil {
		return
	}
	last := len(w.current.parts) - 1
	afterText := last >= 0 && !slices.ContainsFunc(w.current.controls, func(c *control) bool { return w.current.parts[last] == c })
	if last >= 0 && w.inRow && w.current.parts[last] != plain("|") && (text != "" && afterText || cell && text == "") {
		w.current.parts = append(w.current.parts, plain("|"))
	}
	if text != "" {
		w.current.parts = append(w.current.parts, plain(w.note(text)))
	}
}

func (w *lineWriter) endLine() {
	w.endText(false)
	if l := w.current; l != nil && len(l.parts) > 0 {
		if l.parts[len(l.parts)-1] == plain("|") {
			l.parts = l.parts[:len(l.parts)-1]
		}
		w.lines = append(w.lines, l)
	}
	w.current = nil
}

var labelMarks = strings.NewReplacer(`"`, "'", "[", "(", "]", ")", `\`, "/")

// label gives each control its name, and to those that share one the text that tells them apart.
func (w *lineWriter) label() {
	const longestLabel = 60
	tidy := func(text string) string { return labelMarks.Replace(words.Shorten(w.mask(text), longestLabel)) }
	uses := map[string]int{}
	for _, l := range w.lines {
		for _, c := range l.controls {
			c.label = tidy(cmp.Or(match.Bare(c.node.Control.Name), c.node.Control.Hint, c.node.Control.Role))
			uses[c.label]++
		}
	}
	taken := map[string]int{}
	heading := ""
	for _, l := range w.lines {
		if l.heading > 0 && len(l.wholes) > 0 {
			heading = l.wholes[0]
		}
		for _, c := range l.controls {
			if uses[c.label] > 1 {
				about := heading
				if i := slices.IndexFunc(l.wholes, func(text string) bool { return len(text) > 3 && text != c.node.Text() }); i >= 0 && l.list != nil {
					about = l.wholes[i]
				}
				if about != "" && !l.peripheral {
					c.label += " (" + tidy(about) + ")"
				}
			}
			for base := c.label; taken[c.label] > 0; {
				taken[base]++
				c.label = base + " " + strconv.Itoa(taken[base])
			}
			taken[c.label] = 1
		}
	}
}
