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
var Exports = []string{"Error", "collect", "fetch", "llm", "mentions", "number", "page", "params", "quote", "secret"}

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

// compile joins the trace into a script.
func (l *Lesson) compile(task template.Task) *File {
	body := ""
	for _, piece := range slices.Backward(l.trace) {
		if piece.Defines == "" || uses(body, piece.Defines) {
			body = strings.TrimRight(piece.Code, "\n") + "\n" + body
		}
	}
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
	file := &File{Code: code.String() + "\n" + body, About: About{Template: task.Blanked()}}
	for i, param := range task.Params {
		if param == "" {
			file.Blank = append(file.Blank, i)
		}
	}
	for _, step := range l.host.file.Steps {
		if slices.ContainsFunc(l.calls, func(call *Call) bool { return call.step == step }) {
			file.Steps = append(file.Steps, step)
		}
	}
	return file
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
