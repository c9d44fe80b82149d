package script

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/template"
)

// Exports lists the names in the rote module.
var Exports = []string{"Error", "branch", "collect", "fetch", "files", "llm", "mentions", "number", "origin", "page", "params", "quote", "schema_is", "secret"}

var stringLiteral = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`)

// uses reports whether code refers to a name. Plain strings do not count; f-strings do.
func uses(code, name string) bool {
	code = stringLiteral.ReplaceAllStringFunc(code, func(literal string) string {
		if strings.Contains(literal, "{") {
			return literal
		}
		return `""`
	})
	return regexp.MustCompile(`(^|[^.\w])` + regexp.QuoteMeta(name) + `\b`).MatchString(code)
}

// pieces returns the trace without the reads that nothing uses.
func (l *Lesson) pieces() (kept []*Piece) {
	for _, piece := range slices.Backward(l.trace) {
		if piece.Defines == "" || uses(codeOf(kept), piece.Defines) {
			kept = slices.Insert(kept, 0, piece)
		}
	}
	return kept
}

func codeOf(pieces []*Piece) (code string) {
	for _, piece := range pieces {
		code += strings.TrimRight(piece.Code, "\n") + "\n"
	}
	return code
}

// header returns a script's body with the template and the imports above it.
func header(task template.Task, body string) string {
	var code strings.Builder
	for line := range strings.Lines(wrap(task.Blanked(), 110)) {
		code.WriteString("# " + line)
	}
	if uses(body, "json") {
		code.WriteString("import json\n")
	}
	imports := slices.DeleteFunc(slices.Clone(Exports), func(name string) bool { return !uses(body, name) })
	if len(imports) > 0 {
		fmt.Fprintf(&code, "\nfrom rote import %s\n", strings.Join(imports, ", "))
	}
	return code.String() + "\n" + body
}

// compile joins the trace into a script.
func (l *Lesson) compile(task template.Task) *File {
	if l.Resumed != nil {
		return l.splice(codeOf(l.pieces()))
	}
	if l.beside != nil {
		return l.joined(codeOf(l.pieces()))
	}
	file := &File{Code: header(task, codeOf(l.pieces())), About: About{Template: task.Blanked()}}
	for i, param := range task.Params {
		if param == "" {
			file.Blank = append(file.Blank, i)
		}
	}
	file.Steps = slices.DeleteFunc(slices.Clone(l.host.file.Steps), func(step *Step) bool { return !l.called(step) })
	return file
}

func (l *Lesson) called(step *Step) bool {
	return slices.ContainsFunc(l.host.calls, func(call *Call) bool { return call.step == step })
}

func wrap(text string, width int) string {
	var out, line string
	for _, word := range strings.Fields(text) {
		if line != "" && len(line)+len(word) >= width {
			out, line = out+line+"\n", ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	return out + line + "\n"
}

// Quote writes a text as a Python string.
func Quote(text string) string {
	// Go's escapes are all Python's too.
	quoted := strconv.Quote(strings.ToValidUTF8(text, "\uFFFD"))
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") {
		return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) + "'"
	}
	return quoted
}

// Source writes a JSON value as Python. What does not fit on a line is spread over several, below this indent.
func Source(value any, indent string) string {
	var parts []string
	open, closing := "[", "]"
	switch value := value.(type) {
	case schema.Object:
		open, closing = "{", "}"
		for _, member := range value {
			parts = append(parts, Quote(member.Key)+": "+Source(member.Value, indent+"    "))
		}
	case []any:
		for _, item := range value {
			parts = append(parts, Source(item, indent+"    "))
		}
	case Expression:
		return string(value)
	case string:
		return Quote(value)
	case json.Number:
		return string(value)
	case bool:
		return map[bool]string{true: "True", false: "False"}[value]
	default:
		return "None"
	}
	if line := strings.Join(parts, ", "); len(line)+len(indent) <= 80 && !strings.Contains(line, "\n") {
		return open + line + closing
	}
	inner := "\n" + indent + "    "
	return open + inner + strings.Join(parts, ","+inner) + ",\n" + indent + closing
}

// Expression is Python that Source writes as it is.
type Expression string
