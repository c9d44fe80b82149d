package agent

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/words"
)

// source is something that a value can be traced to: a parameter, a variable, or a part of one.
type source struct {
	// label is how the model names it, such as found.price, and code how Python does: found["price"].
	label string
	code  pycode.Expr
	value any
	// param is the index of the parameter that it is, or noParam.
	param int
	// variable is the name of the variable that it is in, and depth how far inside.
	variable string
	depth    int
	// inList says that it is one item of several, so that nothing but its place explains choosing it.
	inList bool
}

const noParam = -1

func paramSource(index int, value string) source {
	code := script.Param(index)
	return source{label: pycode.Format(code), code: code, value: value, param: index}
}

func (s source) isParam() bool { return s.param != noParam }
func (s source) text() string  { return schema.Text(s.value) }

func (s source) isScalar() bool {
	switch s.value.(type) {
	case schema.Object, []any, nil:
		return false
	}
	return true
}

// asText returns the source's code as a Python string.
func (s source) asText() pycode.Expr {
	if _, ok := s.value.(string); ok {
		return s.code
	}
	return pycode.Function("str", s.code)
}

// withParts returns the source and all its parts. Of a list only the first item counts.
func (s source) withParts() []source {
	sources := []source{s}
	switch value := s.value.(type) {
	case schema.Object:
		for _, member := range value {
			sources = append(sources, s.member(member, pycode.Index{Of: s.code, Key: pycode.String(member.Key)}).withParts()...)
		}
	case []any:
		if len(value) > 0 {
			sources = append(sources, s.firstItem(value).withParts()...)
		}
	}
	return sources
}

// attributes returns the parts of a fetch's reply, which is no value itself.
func (s source) attributes() []source {
	var sources []source
	object, _ := s.value.(schema.Object)
	for _, member := range object {
		sources = append(sources, s.member(member, pycode.Attribute{Of: s.code, Name: member.Key}).withParts()...)
	}
	return sources
}

func (s source) member(member schema.Member, code pycode.Expr) source {
	s.label += "." + member.Key
	s.code = code
	s.value = member.Value
	s.depth++
	return s
}

func (s source) firstItem(list []any) source {
	s.label += "[0]"
	s.code = pycode.Index{Of: s.code, Key: pycode.Int(0)}
	s.value = list[0]
	s.depth++
	s.inList = s.inList || len(list) > 1
	return s
}

// slugs returns the forms that sites give a value in their addresses.
func (s source) slugs() []source {
	lower := source{code: pycode.Method(s.asText(), "lower"), value: strings.ToLower(s.text()), param: s.param}
	forms := []source{lower}
	for _, mark := range []string{"-", "_"} {
		for _, form := range []source{lower, s} {
			forms = append(forms, source{
				code:  pycode.Method(form.asText(), "replace", pycode.String(" "), pycode.String(mark)),
				value: strings.ReplaceAll(form.text(), " ", mark),
				param: s.param,
			})
		}
	}
	return forms
}

// reservedNames are Python's keywords, the built-ins that a model may need, and the names that a step's code uses.
var reservedNames = words.Set(`and as assert async await break class continue def del elif else except finally for from global if
	import in is lambda nonlocal not or pass raise return try while with yield json write optional step schema result
	all any dict float int len list max min print range set sorted str sum type`)

// maxNameWords bounds the words in a variable's name.
const maxNameWords = 3

// identifier makes a Python name of the ASCII words in a text. If they make none, it returns the fallback.
func identifier(text, fallback string) string {
	parts := slices.DeleteFunc(words.Split(words.Unslotted(text)), func(word string) bool {
		return strings.ContainsFunc(word, func(r rune) bool { return r > 'z' })
	})
	name := strings.Join(parts, "_")
	if name == "" || len(parts) > maxNameWords {
		return fallback
	}
	startsWithDigit := name[0] <= '9'
	if startsWithDigit || reservedNames[name] || slices.Contains(script.Exports, name) {
		return fallback
	}
	return name
}

// unique returns the name, with a number if it is taken.
func unique(name string, taken func(string) bool) string {
	candidate := name
	for n := 2; taken(candidate); n++ {
		candidate = name + strconv.Itoa(n)
	}
	return candidate
}
