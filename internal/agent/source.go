package agent

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/words"
)

// source is something that a value can be traced to: a parameter, a variable, or a part of one.
type source struct {
	label  string // as the model names it: found.price
	code   string // as Python does: found["price"]
	value  any
	param  int  // its index, or -1
	listed bool // it is one item of several, so that nothing but its place explains choosing it
	depth  int
}

func (s source) text() string { return schema.Text(s.value) }

func (s source) scalar() bool {
	switch s.value.(type) {
	case schema.Object, []any, nil:
		return false
	}
	return true
}

// asText is the source's code as a Python string.
func (s source) asText() string {
	if _, ok := s.value.(string); ok {
		return s.code
	}
	return "str(" + s.code + ")"
}

func (a *agent) params() []source {
	var sources []source
	for i, param := range a.Task.Params {
		if code := fmt.Sprintf("params[%d]", i); param != "" {
			sources = append(sources, source{label: code, code: code, value: param, param: i})
		}
	}
	return sources
}

// sources returns the variables and their parts, the newest variable first. Of a list only the first item counts.
func (a *agent) sources() []source {
	var sources []source
	var walk func(s source, attributes bool)
	walk = func(s source, attributes bool) {
		if !attributes {
			sources = append(sources, s)
		}
		inner := s
		inner.depth++
		switch value := s.value.(type) {
		case schema.Object:
			for _, member := range value {
				inner.label, inner.code, inner.value = s.label+"."+member.Key, s.code+"["+script.Quote(member.Key)+"]", member.Value
				if attributes {
					inner.code = inner.label
				}
				walk(inner, false)
			}
		case []any:
			if len(value) > 0 {
				inner.label, inner.code, inner.value, inner.listed = s.label+"[0]", s.code+"[0]", value[0], s.listed || len(value) > 1
				walk(inner, false)
			}
		}
	}
	for _, variable := range slices.Backward(a.variables) {
		walk(source{label: variable.Name, code: variable.Name, value: variable.Value, param: -1}, variable.Reply)
	}
	return sources
}

// offered returns the sources that the model is shown: those that the task speaks of, and then the shallow ones.
func (a *agent) offered() []source {
	most := map[bool]int{true: 14, false: 120}[a.env.Model.Small()]
	said := words.Set(a.Task.OwnText())
	sources := a.sources()
	rank := func(s source) int {
		if words.Shared(s.label[strings.LastIndexByte(s.label, '.')+1:], said) > 0 {
			return 0
		}
		return s.depth
	}
	ranked := slices.Clone(sources)
	slices.SortStableFunc(ranked, func(x, y source) int { return rank(x) - rank(y) })
	ranked = ranked[:min(len(ranked), most)]
	return slices.DeleteFunc(sources, func(s source) bool {
		return !slices.ContainsFunc(ranked, func(kept source) bool { return kept.label == s.label })
	})
}

var subscript = regexp.MustCompile(`\[["']([^"']*)["']\]`)

// named returns the source that the model calls so.
func (a *agent) named(label string) (source, bool) {
	label = subscript.ReplaceAllString(strings.Trim(label, "% "), ".$1")
	sources := slices.Concat(a.params(), a.sources())
	for _, matches := range []func(source) bool{
		func(s source) bool { return s.label == label },
		func(s source) bool {
			return strings.HasSuffix(strings.ToLower(s.label), "."+strings.ToLower(label)) && !s.listed
		},
	} {
		if i := slices.IndexFunc(sources, matches); i >= 0 {
			return sources[i], true
		}
	}
	return source{}, false
}

var reserved = words.Set(`and as assert async await break class continue def del elif else except finally for from global if
	import in is lambda nonlocal not or pass raise return try while with yield json write optional step schema result
	all any dict float int len list max min print range set sorted str sum type`)

// identifier makes a Python name of some words.
func identifier(text, fallback string) string {
	parts := slices.DeleteFunc(words.Split(words.Unslotted(text)), func(word string) bool {
		return strings.ContainsFunc(word, func(r rune) bool { return r > 'z' })
	})
	name := strings.Join(parts, "_")
	if name == "" || len(parts) > 3 || name[0] <= '9' || reserved[name] || slices.Contains(script.Exports, name) {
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

// newVariable returns a name that no variable has yet.
func (a *agent) newVariable(wish, fallback string) string {
	return unique(identifier(wish, fallback), func(name string) bool {
		return slices.ContainsFunc(a.variables, func(v script.Variable) bool { return v.Name == name })
	})
}
