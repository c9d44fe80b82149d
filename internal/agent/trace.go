package agent

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// term is a stretch of a text: a literal, or with code a traced value.
type term struct {
	text   string
	code   string
	param  int // the parameter's index, plus one
	secret bool
}

// traced is a text as the Python expression that gives it for any values.
type traced []term

func (t traced) code() string {
	var parts []string
	for _, each := range t {
		if each.code != "" {
			parts = append(parts, each.code)
		} else if each.text != "" {
			parts = append(parts, script.Quote(each.text))
		}
	}
	if len(parts) == 0 {
		return `""`
	}
	return strings.Join(parts, " + ")
}

func (t traced) text() (text string) {
	for _, each := range t {
		text += each.text
	}
	return text
}

// literal returns what is not traced to a value.
func (t traced) literal() (text string) {
	for _, each := range t {
		if each.code == "" {
			text += each.text + " "
		}
	}
	return text
}

// use counts the parameters in a text that has reached the script.
func (a *agent) use(t traced) {
	for _, each := range t {
		if each.param > 0 {
			a.used[each.param-1]++
		}
	}
}

func termOf(s source, escape template.Escape) term {
	code := map[template.Escape]string{
		template.Raw: s.asText(), template.Quoted: "quote(" + s.code + ")", template.Slashed: "quote(" + s.code + `, safe="/")`,
	}[escape]
	return term{text: escape.Apply(s.text()), code: code, param: s.param + 1}
}

func (a *agent) fromPieces(pieces template.Pieces) (t traced) {
	for _, piece := range pieces {
		if piece.Param < 0 {
			t = append(t, term{text: piece.Text})
			continue
		}
		code := fmt.Sprintf("params[%d]", piece.Param)
		t = append(t, termOf(source{code: code, value: a.Task.Params[piece.Param], param: piece.Param}, piece.Escape))
	}
	return t
}

var reference = regexp.MustCompile(`<secret>([^<>]+)</secret>|%([\pL_][\pL\pN_.\[\]-]*)%`)

// references cuts a text at the secrets and variables that the model has named in it.
func (a *agent) references(text string, isURL bool) (t traced) {
	from := 0
	for _, at := range reference.FindAllStringSubmatchIndex(text, -1) {
		var s source
		var known bool
		if at[2] >= 0 {
			name := text[at[2]:at[3]]
			_, known = a.env.Secrets.Value(name)
			s = source{code: "secret(" + script.Quote(name) + ")", value: text[at[0]:at[1]], param: -1}
		} else {
			s, known = a.named(text[at[4]:at[5]])
		}
		if !known {
			continue
		}
		escape := template.Raw
		if isURL {
			escape = template.EscapeAfter(text[:at[0]], strings.TrimSuffix(s.text(), "</secret>"))
		}
		found := termOf(s, escape)
		found.secret = at[2] >= 0
		t, from = append(t, term{text: text[from:at[0]]}, found), at[1]
	}
	return append(t, term{text: text[from:]})
}

// values returns the sources that may stand inside a longer text, the longest first.
func (a *agent) values() []source {
	variables := slices.DeleteFunc(a.sources(), func(s source) bool { return !s.scalar() || s.listed || len(s.text()) < shortest })
	all := slices.Concat(a.params(), variables)
	slices.SortStableFunc(all, func(x, y source) int { return len(y.text()) - len(x.text()) })
	return all
}

// substitute replaces a value wherever it stands as whole words in the literal parts of a text.
func substitute(t traced, s source, isURL bool) (out traced) {
	forms := []string{s.text()}
	if isURL {
		forms = []string{template.Quoted.Apply(s.text()), url.QueryEscape(s.text()), s.text()}
	}
	for _, each := range t {
		for _, form := range forms {
			from := 0
			for _, span := range words.Find(each.text, form) {
				before, escape := out.text()+each.text[from:span[0]], template.Raw
				if isURL {
					escape = template.EscapeAfter(before, s.text())
				}
				inHost := isURL && escape == template.Raw && !strings.ContainsAny(form, ".:")
				if found := each.text[span[0]:span[1]]; each.code == "" && !inHost && (found == form || isURL && strings.Contains(form, "%")) {
					out, from = append(out, term{text: each.text[from:span[0]]}, termOf(s, escape)), span[1]
				}
			}
			each.text = each.text[from:]
		}
		out = append(out, each)
	}
	return out
}

// trace finds where a text that is typed or chosen comes from. If part of it comes from nowhere, it says so.
func (a *agent) trace(text string) (t traced, flaw string) {
	equal := slices.DeleteFunc(a.params(), func(s source) bool { return words.Fold(s.text()) != words.Fold(text) })
	if exact := slices.DeleteFunc(slices.Clone(equal), func(s source) bool { return s.text() != text }); len(exact) > 0 {
		equal = exact
	}
	own := a.Task.OwnText()
	switch {
	case len(equal) > 1:
		flaw = fmt.Sprintf("%q is the value of both %s and %s, so it is unknown which was meant", text, equal[0].label, equal[1].label)
		return traced{termOf(equal[0], template.Raw)}, flaw
	case len(equal) == 1 && a.used[equal[0].param] > 0 && words.Has(own, text):
		flaw = fmt.Sprintf("%q is both %s and one of the task's own words, so it is unknown which was meant", text, equal[0].label)
		fallthrough
	case len(equal) == 1: // A model's change of letter case is a slip: the value is entered as it was given.
		return traced{termOf(equal[0], template.Raw)}, flaw
	}
	t = a.references(text, false)
	for _, s := range a.sources() {
		if s.scalar() && !s.listed && s.text() == text && !words.Has(own, text) {
			return traced{termOf(s, template.Raw)}, ""
		}
	}
	for _, s := range a.values() {
		if s.param >= 0 || !words.Has(own, s.text()) {
			t = substitute(t, s, false)
		}
	}
	if literal := words.Set(t.literal()); words.Shared(strings.Join(a.Task.Parts, " "), literal) < len(literal) {
		flaw = fmt.Sprintf("%q comes neither from the task nor from a variable", text)
	}
	return t, flaw
}

// slugs returns the forms that sites give a value in their addresses.
func (s source) slugs() (forms []source) {
	lower, code := strings.ToLower(s.text()), s.asText()+".lower()"
	forms = append(forms, source{code: code, value: lower, param: s.param})
	for _, mark := range []string{"-", "_"} {
		forms = append(forms,
			source{code: fmt.Sprintf(`%s.replace(" ", %q)`, code, mark), value: strings.ReplaceAll(lower, " ", mark), param: s.param},
			source{code: fmt.Sprintf(`%s.replace(" ", %q)`, s.asText(), mark), value: strings.ReplaceAll(s.text(), " ", mark), param: s.param})
	}
	return forms
}

// valueIn returns a parameter that stands in a text in any form, and that the template's own words do not explain.
func (a *agent) valueIn(text string) (source, bool) {
	for _, s := range a.params() {
		if value := (words.Vars{"v": s.text()}); len(s.text()) >= shortest && value.Within(text) && !value.Within(strings.Join(a.Task.Parts, " ")) {
			return s, true
		}
	}
	return source{}, false
}

var version = regexp.MustCompile(`^v\d+$`)

// traceURL is trace for an address.
func (a *agent) traceURL(address string) (t traced, flaw string) {
	plain := func(text string) string {
		if unescaped, err := url.QueryUnescape(text); err == nil {
			text = unescaped
		}
		return strings.TrimSuffix(text, "/")
	}
	for _, pieces := range a.Task.URLs() {
		if plain(pieces.String()) == plain(address) {
			return a.fromPieces(pieces), ""
		}
	}
	t = a.references(address, true)
	for _, s := range a.values() {
		if len(s.text()) < shortest && slices.ContainsFunc(t, func(each term) bool { return s.param >= 0 && each.param == s.param+1 }) {
			continue // The model has said where it stands.
		}
		before := len(t)
		if t = substitute(t, s, true); s.param >= 0 && len(s.text()) < shortest && len(t) > before && (len(t) > before+2 || a.used[s.param] > 0) {
			return t, fmt.Sprintf("it is unknown which %q in %s is %s", s.text(), address, s.label)
		}
	}
	for _, s := range a.values() {
		for _, form := range s.slugs() {
			if form.text() != s.text() && len(s.text()) >= shortest {
				t = substitute(t, form, true)
			}
		}
	}
	if value, ok := a.valueIn(plain(t.literal())); ok {
		return t, fmt.Sprintf("the address %s has %s in a form that a script cannot make", address, value.label)
	}
	// Before anything has been seen, an address can only be the model's own knowledge of the site.
	if len(a.opened) == 0 || slices.Contains(a.opened, t.code()) {
		return t, ""
	}
	known := words.Set(strings.Join(a.Task.Parts, " ") + " " + strings.Join(a.opened, " ") + " http https www")
	patterned := slices.ContainsFunc(t, func(each term) bool { return each.code != "" })
	for _, word := range words.Split(t.literal()) {
		if !known[word] && (!patterned || strings.ContainsAny(word, "0123456789") && !version.MatchString(word)) {
			return t, fmt.Sprintf("the address %s comes neither from the task nor from a variable", address)
		}
	}
	return t, ""
}

const traceAdvice = "Read or compute the value first, and refer to it as %name%"

// traceOrWarn traces a text, and applies spoils to a flaw.
func (a *agent) traceOrWarn(text string, trace func(string) (traced, string)) (traced, error) {
	t, flaw := trace(text)
	if flaw == "" {
		return t, nil
	}
	return t, a.spoils(flaw, traceAdvice)
}
