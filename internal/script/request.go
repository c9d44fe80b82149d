package script

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

var (
	addressLike = regexp.MustCompile(`^\s*(https?://|([\w-]+\.)+[a-z]{2,}(:\d+)?/)`)
	tokenName   = regexp.MustCompile(`(?i)token|secret|key$|sig(nature)?$|auth|sess|^sid$|csrf|xsrf|nonce|hash|passw|credential|bearer`)
	countName   = regexp.MustCompile(`(?i)^(p|page(.?(size|no|num(ber)?))?|per.?page|limit|offset|start|skip|size|count|rows|first|max|v|version)$`)
	formName    = regexp.MustCompile(`(?i)^(format|fmt|output|sort(.?by)?|order(.?by)?|dir(ection)?|fields?|include|action|operationName|lang(uage)?|locale)$`)
	smallCount  = regexp.MustCompile(`^v?\d{1,3}$`)
)

func isAddress(text string) bool { return addressLike.MatchString(text) }

func originOf(address string) string {
	whole, _ := browser.Address(address)
	parsed, err := url.Parse(whole)
	if err != nil {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

// tracer writes a page's request as Python, in which each part is a parameter or a plain constant.
type tracer struct {
	task    template.Task
	steps   string   // the code that has led to the page
	foreign []string // values that the site has handed out
	used    map[int]int
	err     error
}

// request returns the fetch that stands for an exchange, or says which part of it a script must not hold. The earlier
// exchanges are those before it, and again has those of another session.
func (l *Lesson) request(task template.Task, exchange browser.Exchange, earlier, again []browser.Exchange, steps string) (string, error) {
	t := &tracer{task: task, steps: steps, foreign: l.handedOut, used: map[int]int{}}
	for _, each := range earlier {
		value, _ := schema.Decode([]byte(each.Reply))
		schema.Leaves(value, func(_ []any, leaf any) { t.foreign = append(t.foreign, schema.Text(leaf)) })
	}
	bare := func(address string) string { address, _, _ = strings.Cut(address, "?"); return address }
	other := slices.IndexFunc(again, func(each browser.Exchange) bool {
		return each.Latest && each.Method == exchange.Method && each.Body == exchange.Body && bare(each.URL) == bare(exchange.URL)
	})
	if other < 0 || exchange.Partial {
		return "", errors.New("the page's request differs from one visit to the next")
	}
	arguments := t.address(exchange.URL, again[other].URL, exchange.Document)
	switch value, notJSON := schema.Decode([]byte(exchange.Body)); {
	case exchange.Method == http.MethodGet:
	case exchange.Method != http.MethodPost || slices.ContainsFunc(task.Params, isAddress):
		return "", errors.New("the page's request is no GET")
	case notJSON == nil:
		arguments += ", json=" + Source(t.value("", value), "    ") + ", write=False"
	default:
		arguments += ", data=" + Source(t.form(exchange.Body), "    ") + ", write=False"
	}
	if headers := plainHeaders(exchange); len(headers) > 0 {
		arguments += ", headers=" + Source(headers, "    ")
	}
	for i, param := range task.Params {
		if code := fmt.Sprintf("params[%d]", i); t.used[i] > 1 || t.used[i] == 0 && strings.Contains(steps, code) && !isAddress(param) {
			t.fail("it is unknown where the page's request has %s", code)
		}
	}
	return "fetch(" + arguments + ")", t.err
}

// plainHeaders returns those of a page's request that say what kind of reply it wants. No other is kept.
func plainHeaders(exchange browser.Exchange) (headers schema.Object) {
	for _, wanted := range [][2]string{{"Accept", "application/json"}, {"X-Requested-With", "XMLHttpRequest"}} {
		for name, value := range exchange.Headers {
			if strings.EqualFold(name, wanted[0]) && strings.HasPrefix(value, wanted[1]) {
				headers = headers.With(wanted[0], wanted[1])
			}
		}
	}
	return headers
}

func (t *tracer) fail(format string, arguments ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, arguments...)
	}
}

// address writes a URL. It leaves out the fields that another session has sent otherwise, such as a time or a token.
func (t *tracer) address(raw, again string, document bool) string {
	var parts []string
	literal := ""
	add := func(code string) {
		if literal != "" {
			parts, literal = append(parts, Quote(literal)), ""
		}
		parts = append(parts, code)
	}
	piece := func(name, escaped string, unescape func(string) (string, error)) {
		text, _ := unescape(escaped)
		if code := t.text(name, text); code != "" {
			add("quote(" + code + ")")
		} else {
			literal += escaped
		}
	}
	address, query, _ := strings.Cut(raw, "?")
	origin := originOf(address)
	path, literal := strings.TrimPrefix(address, origin), origin
	for i, param := range t.task.Params {
		whole, _ := browser.Address(param)
		switch code := fmt.Sprintf("params[%d]", i); {
		case !isAddress(param) || len(parts) > 0 || originOf(param) != origin:
		case document && strings.TrimSuffix(whole, "/") == strings.TrimSuffix(raw, "/"):
			return code
		case whole == address:
			parts, literal, path = []string{code}, "", ""
		default:
			parts, literal = []string{"origin(" + code + ")"}, ""
		}
	}
	if t.holdsValue(literal) {
		t.fail("the host of the page's request is one of the task's values")
	}
	for _, segment := range strings.Split(path, "/")[1:] {
		literal += "/"
		piece("", segment, url.PathUnescape)
	}
	_, theirs, _ := strings.Cut(again, "?")
	mark := "?"
	for _, field := range strings.FieldsFunc(query, func(r rune) bool { return r == '&' }) {
		if name, value, paired := strings.Cut(field, "="); slices.Contains(strings.Split(theirs, "&"), field) {
			if literal, mark = literal+mark, "&"; paired {
				literal += name + "="
				piece(name, value, url.QueryUnescape)
			} else {
				piece("", name, url.QueryUnescape)
			}
		}
	}
	add("")
	return strings.Join(parts[:len(parts)-1], " + ")
}

func (t *tracer) form(body string) (fields schema.Object) {
	for field := range strings.SplitSeq(body, "&") {
		escaped, value, paired := strings.Cut(field, "=")
		name, _ := url.QueryUnescape(escaped)
		text, err := url.QueryUnescape(value)
		if !paired || err != nil || fields.Get(name) != nil {
			t.fail("the page's request is neither JSON nor a plain form")
		}
		fields = fields.With(name, t.value(name, text))
	}
	return fields
}

// value returns a JSON value with expressions in the place of parameters.
func (t *tracer) value(name string, value any) any {
	switch value := value.(type) {
	case schema.Object:
		traced := slices.Clone(value)
		for i, member := range value {
			traced[i].Value = t.value(member.Key, member.Value)
		}
		return traced
	case []any:
		traced := slices.Clone(value)
		for i, item := range value {
			traced[i] = t.value(name, item)
		}
		return traced
	case nil, bool:
		return value
	}
	code := t.text(name, schema.Text(value))
	if _, isText := value.(string); code != "" && !isText {
		return Expression("number(" + code + ")")
	} else if code != "" {
		return Expression(code)
	}
	return value
}

// text returns the code for a value of the task's, or "" for a constant. One that may be a token or an id is a failure.
func (t *tracer) text(name, text string) string {
	for i, param := range t.task.Params {
		if text != "" && (text == param || text == strings.ToLower(param)) {
			if t.used[i]++; slices.Index(t.task.Params[i+1:], param) >= 0 {
				t.fail("two of the task's values are the same")
			}
			return fmt.Sprintf("params[%d]", i) + map[bool]string{false: ".lower()"}[text == param]
		}
	}
	query := name == "query" && strings.Contains(text, "{") // GraphQL
	switch {
	case t.holdsValue(text):
		t.fail("the page's request has one of the task's values in a form that a script cannot make")
	case text == "" || words.Has(strings.Join(t.task.Parts, " "), text):
	case smallCount.MatchString(text) && (countName.MatchString(name) || text[0] == 'v'):
	case tokenName.MatchString(name) || slices.Contains(t.foreign, text) || !query && (len(text) > 24 || strings.ContainsAny(text, "0123456789")):
		t.fail("the page's request has a token or an id, which a script must not keep")
	case name != "" && !query && !formName.MatchString(name) && !words.Has(t.steps, text):
		t.fail("the page's request has a value of the site's own as %q, which may change", name)
	}
	return ""
}

// holdsValue reports whether a constant has a value of the task's, or a part of it if that is an address.
func (t *tracer) holdsValue(text string) bool {
	values := words.Vars{}
	for _, param := range t.task.Params {
		all := []string{param}
		if whole, _ := browser.Address(param); isAddress(param) {
			rest, _ := url.QueryUnescape(strings.TrimPrefix(whole, originOf(param)))
			all = append(strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune("/?&=#", r) }), originOf(param))
		}
		for _, value := range all {
			if len(value) >= 3 && !words.Has(strings.Join(t.task.Parts, " "), value) {
				values[value] = value
			}
		}
	}
	return values.Within(text)
}

// noteHandedOut keeps the values of the lesson's cookies, so that none is taken for a constant.
func (l *Lesson) noteHandedOut(ctx context.Context) {
	cookies, _ := l.host.session.Storage.Cookies(ctx) // Without them, a token is still known by its look and by its changing.
	for _, cookie := range cookies {
		l.handedOut = append(l.handedOut, cookie.Value)
	}
}
