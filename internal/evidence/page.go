package evidence

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// Page is what a page says at one moment, line by line.
type Page struct {
	url    string
	lines  []line
	fields []formField
}

// lineKind says how much a line tells of how a write went.
type lineKind int

const (
	// plainLine is a text of the page's main content.
	plainLine lineKind = iota
	// noticeLine is a message to the visitor.
	noticeLine
	// itemLine is in a row, a card or another item of a list, and so is data.
	itemLine
	// controlLine is only the name of a link or a button.
	controlLine
	// edgeLine is in the navigation, a side bar, the header or the footer.
	edgeLine
)

type line struct {
	kind lineKind
	// place digests where the line stands: its element, or for an item its list.
	place string
	// text is all of the line, and parts the text nodes in that. message leaves out links, buttons and times.
	text, message string
	parts         []string
	// isAlert and isError say how a notice is marked: by its role, and by its style.
	isAlert, isError bool
}

type formField struct {
	name, label, value string
	isText, invalid    bool
	// problem is the browser's own message for an invalid field.
	problem string
}

// maxNotice is the length above which an element is a part of the page, and no notice, in characters.
const maxNotice = 600

// ReadPage sorts the texts of a snapshot.
func ReadPage(page *dom.Page) *Page {
	reader := &pageReader{page: &Page{url: page.URL}}
	reader.readBlock(page.Root, line{})
	return reader.page
}

// FieldNames returns those of the page's visible fields.
func (p *Page) FieldNames() []string {
	var names []string
	for _, field := range p.fields {
		names = append(names, field.name)
	}
	return names
}

// WithAlerts returns the page with the messages of alert dialogs as notices.
func (p *Page) WithAlerts(messages []string) *Page {
	more := &Page{}
	for _, message := range messages {
		more.lines = append(more.lines, line{kind: noticeLine, place: digest("alert"), text: message, message: message})
	}
	return p.WithNoticesOf(more)
}

// WithNoticesOf returns the page with the notices of an earlier moment too, which may have gone since.
func (p *Page) WithNoticesOf(earlier *Page) *Page {
	joined := *p
	joined.lines = slices.Clone(p.lines)
	for _, notice := range earlier.linesOf(noticeLine) {
		if !slices.ContainsFunc(joined.linesOf(noticeLine), func(other line) bool { return other.text == notice.text }) {
			joined.lines = append(joined.lines, notice)
		}
	}
	return &joined
}

func (p *Page) linesOf(kinds ...lineKind) []line {
	return slices.DeleteFunc(slices.Clone(p.lines), func(each line) bool { return !slices.Contains(kinds, each.kind) })
}

type pageReader struct {
	page *Page
	// current is the line that is being put together.
	current line
}

// readBlock reads an element that starts a line. The outer line has the kind and the marks of what is around it.
func (r *pageReader) readBlock(node *dom.Node, outer line) {
	r.endLine()
	inner := classify(node, outer)
	r.current = inner
	r.readInside(node, inner, isControl(node))
	r.endLine()
	r.current = outer
}

// readInside reads an element's content. Within a control or a time, that is no part of a message.
func (r *pageReader) readInside(node *dom.Node, style line, silent bool) {
	if node.Control != nil && node.Attrs["type"] != "submit" && slices.Contains([]string{"input", "select", "textarea"}, node.Tag) {
		r.page.fields = append(r.page.fields, fieldOf(node))
	}
	for _, kid := range node.Kids {
		switch {
		case kid.Tag == "":
			r.addText(kid.Data, silent)
		case silent && kid.Block:
			r.addText(" ", true)
			r.readInside(kid, style, true)
			r.addText(" ", true)
		case !silent && (kid.Block || isNotice(kid, style)):
			r.readBlock(kid, style)
		default:
			isTime := kid.Tag == "time" || kid.Attrs["datetime"] != ""
			r.readInside(kid, style, silent || isTime || isControl(kid))
		}
	}
}

func (r *pageReader) addText(text string, silent bool) {
	r.current.text += text
	if silent {
		r.current.message += " "
	} else {
		r.current.message += text
	}
	if part := words.Clean(text); part != "" {
		r.current.parts = append(r.current.parts, part)
	}
}

func (r *pageReader) endLine() {
	ended := r.current
	r.current.text = ""
	r.current.message = ""
	r.current.parts = nil

	ended.text = words.Clean(ended.text)
	ended.message = words.Clean(ended.message)
	if ended.text == "" {
		return
	}
	if len(words.Split(ended.message)) == 0 && (ended.kind == plainLine || ended.kind == noticeLine) {
		ended.kind = controlLine
		ended.message = ended.text
	}
	r.page.lines = append(r.page.lines, ended)
}

// classify returns the kind, the place and the marks of the lines in an element.
func classify(node *dom.Node, outer line) line {
	inner := line{kind: outer.kind, place: outer.place, isAlert: outer.isAlert, isError: outer.isError}
	switch {
	case outer.kind == noticeLine || isNotice(node, outer):
		inner.kind = noticeLine
		inner.isAlert = inner.isAlert || node.Attrs["role"] == "alert" || node.Attrs["aria-live"] == "assertive"
		inner.isError = inner.isError || !isControl(node) && cues.ErrorStyle.In(styleOf(node))
		if outer.kind != noticeLine {
			inner.place = placeOf(node)
		}
	case outer.kind == itemLine:
	case node.Peripheral():
		inner.kind = edgeLine
	case isItem(node):
		inner.kind = itemLine
		inner.place = placeOf(node.Parent)
	default:
		inner.kind = plainLine
		inner.place = placeOf(node)
	}
	return inner
}

func isControl(node *dom.Node) bool {
	return node.Tag == "a" || node.Tag == "button" || node.Attrs["role"] == "button"
}

// isNotice reports whether an element is a message. Within an item only its role counts, since a row's badges have the
// same styles.
func isNotice(node *dom.Node, outer line) bool {
	live := node.Attrs["aria-live"] == "polite" || node.Attrs["aria-live"] == "assertive"
	byRole := live || node.Tag == "output" || slices.Contains([]string{"alert", "status", "alertdialog"}, node.Attrs["role"])
	if !byRole {
		style := styleOf(node)
		if outer.kind == itemLine || isControl(node) || !cues.NoticeStyle.In(style) && !cues.ErrorStyle.In(style) {
			return false
		}
	}
	return node.Tag != "body" && utf8.RuneCountInString(node.Text()) <= maxNotice && !hasField(node)
}

var hump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// styleOf returns the words of an element's id and classes.
func styleOf(node *dom.Node) string {
	names := node.Attrs["id"] + " " + node.Attrs["class"]
	return strings.Join(words.Split(hump.ReplaceAllString(names, "$1 $2")), " ")
}

// isItem reports whether an element is one of a list's. The parts of a form or of a page's layout are alike too, so an
// element with a field or a main heading in it is none.
func isItem(node *dom.Node) bool {
	const minAlike = 3
	role := node.Attrs["role"]
	listed := node.Tag == "li" || node.Tag == "tr" || role == "row" || role == "listitem"
	if class := node.Attrs["class"]; !listed && class != "" && node.Parent != nil {
		alike := slices.DeleteFunc(node.Parent.Elements(), func(other *dom.Node) bool { return other.Tag != node.Tag || other.Attrs["class"] != class })
		listed = len(alike) >= minAlike
	}
	return listed && node.Parent != nil && !hasInside(node, func(inner *dom.Node) bool { return inner.Tag == "h1" || isTextField(inner) })
}

func hasField(node *dom.Node) bool {
	return hasInside(node, isTextField)
}

func isTextField(node *dom.Node) bool {
	return node.Control != nil && slices.Contains([]string{"textbox", "spinbutton", "combobox", "select"}, node.Control.Role)
}

func hasInside(node *dom.Node, test func(*dom.Node) bool) bool {
	for inner := range node.All() {
		if test(inner) {
			return true
		}
	}
	return false
}

// placeOf digests an element and its parent by their tags, roles and the words of their classes and ids.
func placeOf(node *dom.Node) string {
	describe := func(node *dom.Node) string {
		if node == nil {
			return ""
		}
		return node.Tag + " " + node.Attrs["role"] + " " + figure.ReplaceAllString(styleOf(node), "")
	}
	return digest(describe(node), describe(node.Parent))
}

func fieldOf(node *dom.Node) formField {
	control := node.Control
	field := formField{name: node.Attrs["name"], label: control.Name, value: control.Value, problem: control.Problem}
	field.isText = control.Role == "textbox"
	field.invalid = node.Attrs["aria-invalid"] == "true" || control.Problem != ""
	// A style marks the field itself, or the element that wraps it.
	for _, marked := range []*dom.Node{node, node.Parent} {
		field.invalid = field.invalid || marked != nil && cues.ErrorStyle.In(styleOf(marked))
	}
	return field
}
