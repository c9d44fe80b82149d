package agent

import (
	"net/url"
	"slices"
	"strings"

	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// traced is a text in which each value is traced to its source, so that it can be written as code that holds for any values.
type traced []term

// term is a stretch of a text. It is a value if it has code, and else a literal.
type term struct {
	text string
	code pycode.Expr
	// param is as in a source. It counts only with code.
	param  int
	secret bool
}

func (t term) isParam() bool {
	return t.code != nil && t.param != noParam
}

func termOf(s source, escape template.Escape) term {
	var code pycode.Expr
	switch escape {
	case template.Quoted:
		code = pycode.Function("quote", s.code)
	case template.Slashed:
		code = pycode.Function("quote", s.code, pycode.Keyword{Name: "safe", Value: pycode.String("/")})
	default:
		code = s.asText()
	}
	return term{text: escape.Apply(s.text()), code: code, param: s.param}
}

// tracedOf returns the text that is just one source.
func tracedOf(s source) traced {
	return traced{termOf(s, template.Raw)}
}

func (t traced) code() pycode.Expr {
	var parts pycode.Concat
	for _, term := range t {
		if term.code != nil {
			parts = append(parts, term.code)
		} else if term.text != "" {
			parts = append(parts, pycode.String(term.text))
		}
	}
	return parts
}

// String returns the code as Python.
func (t traced) String() string {
	return pycode.Format(t.code())
}

// text returns the text with this run's values.
func (t traced) text() string {
	var out strings.Builder
	for _, term := range t {
		out.WriteString(term.text)
	}
	return out.String()
}

// literals returns the stretches that are traced to no value, each with a space after it.
func (t traced) literals() string {
	var out strings.Builder
	for _, term := range t {
		if term.code == nil {
			out.WriteString(term.text + " ")
		}
	}
	return out.String()
}

func (t traced) hasSecret() bool {
	return slices.ContainsFunc(t, func(term term) bool { return term.secret })
}

func (t traced) hasValue() bool {
	return slices.ContainsFunc(t, func(term term) bool { return term.code != nil })
}

func (t traced) hasParam(index int) bool {
	return slices.ContainsFunc(t, func(term term) bool { return term.isParam() && term.param == index })
}

// textKind says whether values must be escaped in a text.
type textKind int

const (
	asText textKind = iota
	asURL
)

// escapeAfter returns how a value is escaped after this beginning of a text.
func (k textKind) escapeAfter(beginning, value string) template.Escape {
	if k == asURL {
		return template.EscapeAfter(beginning, value)
	}
	return template.Raw
}

// substitute traces a value wherever it stands as whole words in the literals of a text.
func substitute(text traced, s source, kind textKind) traced {
	forms := []string{s.text()}
	if kind == asURL {
		forms = []string{template.Quoted.Apply(s.text()), url.QueryEscape(s.text()), s.text()}
	}
	var out traced
	for _, rest := range text {
		if rest.code != nil {
			out = append(out, rest)
			continue
		}
		for _, form := range forms {
			from := 0
			for _, span := range words.Find(rest.text, form) {
				before := rest.text[from:span[0]]
				escape := kind.escapeAfter(out.text()+before, s.text())
				// Letter case counts, but not in the escapes of an address.
				same := rest.text[span[0]:span[1]] == form || kind == asURL && strings.Contains(form, "%")
				// A plain word in a host's name is there by chance.
				inHost := kind == asURL && escape == template.Raw && !strings.ContainsAny(form, ".:")
				if same && !inHost {
					out = append(out, term{text: before}, termOf(s, escape))
					from = span[1]
				}
			}
			rest.text = rest.text[from:]
		}
		out = append(out, rest)
	}
	return out
}
