package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// lineWriter turns a page into lines.
type lineWriter struct {
	mask      func(string) string
	maxText   int  // A longer text is shortened.
	showLinks bool // A link is followed by its address.
	// details is nil unless the view is detailed.
	details *details

	lines        []*line
	current      *line           // The line under way, or nil.
	text         strings.Builder // The running text since the last control or cell.
	row          *dom.Node       // The row under way, or nil.
	controlNames map[string]bool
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
	w.controlNames = map[string]bool{}
	for node := range page.Root.All() {
		if node.Control != nil {
			w.controlNames[node.Control.Name] = true
		}
	}
	w.write(page.Root)
	w.endLine()
	labelControls(w.lines, w.mask, w.details != nil)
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
		w.text.WriteString(node.Data)
		if node.Text() != "" {
			w.begin(node)
		}
		return
	case node.Control != nil && !hasControl(node) && !w.details.showsInside(node):
		w.writeControl(node)
		if node.Tag == "tr" || node.Tag == "li" && w.row == nil {
			w.endLine()
		}
		return
	case node.Tag == "label" && w.controlNames[node.Text()]: // The field's own line says it.
		for inner := range node.All() {
			if inner.Control != nil {
				w.writeControl(inner)
			}
		}
		return
	}
	startsRow := w.row == nil && (isRow(node) || w.details.isRow(node))
	boundary := func() {
		switch {
		case startsRow || node.Block && w.row == nil:
			w.endLine()
		case node.Block:
			w.endText(isCell(node))
		}
	}
	boundary()
	if startsRow {
		w.row = node
	}
	if w.details != nil && w.row != nil && isBlankCell(node) {
		w.writeBlankCell(node)
	}
	if node.Control != nil {
		w.writeControl(node)
	} else if w.details != nil {
		w.writeFeature(node)
	}
	for _, kid := range w.details.kidsOf(node) {
		w.write(kid)
	}
	if w.details != nil && node.Control == nil {
		w.writeTooltip(node)
	}
	if startsRow {
		w.row = nil
	}
	boundary()
}

// writeBlankCell keeps the cells after a blank one under their own headers.
func (w *lineWriter) writeBlankCell(cell *dom.Node) {
	w.begin(cell)
	w.current.parts = append(w.current.parts, separator)
}

// hasControl reports whether an element has a true control inside it.
func hasControl(node *dom.Node) bool {
	for inner := range node.All() {
		if inner != node && inner.Control != nil && inner.Control.Role != "clickable" {
			return true
		}
	}
	return false
}

// begin starts a line at a node, unless one is under way.
func (w *lineWriter) begin(node *dom.Node) {
	if w.current != nil {
		return
	}
	w.current = &line{peripheral: node.Peripheral()}
	if heading := node.Closest("h1", "h2", "h3", "h4", "h5", "h6"); heading != nil && w.row == nil {
		w.current.heading, _ = strconv.Atoi(heading.Tag[1:])
	}
	if row := node.Closest("tr", "li", "article"); row != nil && w.row != nil && row.Inside(w.row) {
		w.current.list = cmp.Or(row.Closest("table"), row.Parent)
		if last := len(w.lines) - 1; last >= 0 && row.Tag == "tr" && w.lines[last].list == w.current.list {
			w.current.header = cmp.Or(w.lines[last].header, w.lines[last])
		}
	} else if w.row != nil && w.details != nil {
		w.current.list = w.row.Parent
		w.current.unmarked = !isMarkedAsItem(w.row)
	}
	for at := range node.Up() {
		if role := at.Attrs["role"]; at.Tag == "dialog" || role == "dialog" || role == "alertdialog" {
			w.current.inDialog = true
		}
	}
}

// How many of a dropdown's options a short and a detailed view show.
const (
	shownOptions    = 12
	detailedOptions = 40
)

func (w *lineWriter) writeControl(node *dom.Node) {
	w.endText(false)
	w.begin(node)
	state := node.Control
	c := &control{node: node, role: state.Role, name: cmp.Or(match.Bare(state.Name), state.Hint)}
	mostOptions := shownOptions
	if w.details != nil {
		c.name = w.details.nameOf(node)
		mostOptions = detailedOptions
	}
	if options := state.Options; len(options) > 0 {
		c.extra = " (" + strings.Join(options[:min(len(options), mostOptions)], ", ")
		if len(options) > mostOptions {
			c.extra += ", …"
		}
		c.extra += ")"
	}
	if href := node.Attrs["href"]; w.showLinks && href != "" && !w.current.peripheral {
		c.extra = "(" + w.details.shorten(href) + ")"
		w.current.shownTexts = append(w.current.shownTexts, w.mask(href))
	}
	if state.Disabled {
		c.extra += " (disabled)"
	}
	c.extra = w.mask(c.extra + w.details.notesOn(node))
	text := node.Text()
	if state.Role == "checkbox" || state.Role == "radio" { // Its label is shown only here, and may be an item's text.
		text = state.Name
	}
	if w.details.showsInside(node) {
		text = "" // Each of its texts is noted as it is written.
	}
	for _, value := range []string{text, state.Value} {
		if value != "" && !holdsShortSecret(node) {
			w.note(value)
		}
	}
	w.add(c)
}

// writeFeature writes an element that is no control, if a model may want to name it.
func (w *lineWriter) writeFeature(node *dom.Node) {
	c := w.details.featureOf(node)
	if c == nil {
		return
	}
	w.endText(false)
	w.begin(node)
	c.extra = w.mask(w.details.notesOn(node))
	w.add(c)
}

// writeTooltip follows an element's text with what its attributes add to that.
func (w *lineWriter) writeTooltip(node *dom.Node) {
	tooltip := tooltipOf(node)
	if tooltip == "" || node.Feature != nil {
		return
	}
	w.endText(false)
	w.begin(node)
	w.current.parts = append(w.current.parts, plain("(title: "+w.note(tooltip)+")"))
}

func (w *lineWriter) add(c *control) {
	w.current.parts = append(w.current.parts, c)
	w.current.controls = append(w.current.controls, c)
}

// note records a text of the current line, and returns it as it is shown.
func (w *lineWriter) note(whole string) string {
	shown := words.Shorten(w.mask(whole), w.maxText)
	w.current.shownTexts = append(w.current.shownTexts, shown)
	w.current.wholeTexts = append(w.current.wholeTexts, whole)
	return shown
}

// endText closes the running text. Texts of one row are set apart, so that each can be told from the next.
func (w *lineWriter) endText(cell bool) {
	text := words.Clean(w.text.String())
	w.text.Reset()
	if w.current == nil {
		return
	}
	last := w.current.lastPart()
	_, afterText := last.(plain)
	emptyCell := cell && text == ""
	if w.row != nil && last != nil && last != separator && (afterText && text != "" || emptyCell) {
		w.current.parts = append(w.current.parts, separator)
	}
	if text != "" {
		w.current.parts = append(w.current.parts, plain(w.note(text)))
	}
}

func (w *lineWriter) endLine() {
	w.endText(false)
	if l := w.current; l != nil {
		for l.lastPart() == separator {
			l.parts = l.parts[:len(l.parts)-1]
		}
		if len(l.parts) > 0 {
			w.lines = append(w.lines, l)
		}
	}
	w.current = nil
}
