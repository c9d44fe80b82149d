package agent

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/template"
)

// urlArguments holds a small model, which miscopies addresses, to those that the task names.
func (a *agent) urlArguments() ([]schema.Member, bool) {
	var urls []string
	for _, pieces := range a.Task.URLs() {
		urls = append(urls, pieces.String())
	}
	return []schema.Member{schema.Prop("url", a.env.Model.Choices(urls))}, true
}

// address traces a URL that the model wants to open.
func (a *agent) address(raw string) (traced, error) {
	t, err := a.traceOrWarn(raw, a.traceURL)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(t, func(each term) bool { return each.secret }) && !a.namesHost(t.text()) {
		return nil, errors.New("a secret may go only to a site that the task names")
	}
	return t, nil
}

// namesHost reports whether the task names the host of an address.
func (a *agent) namesHost(address string) bool {
	hostOf := func(raw string) string {
		raw, _ = browser.Address(strings.NewReplacer("<", "", ">", "").Replace(raw))
		parsed, err := url.Parse(raw)
		if err != nil {
			return ""
		}
		return strings.TrimPrefix(parsed.Host, "www.")
	}
	host := hostOf(address)
	return host != "" && (slices.ContainsFunc(a.Task.URLs(), func(named template.Pieces) bool { return hostOf(named.String()) == host }) ||
		slices.ContainsFunc(strings.Fields(a.Task.Text()), func(word string) bool { return hostOf(strings.Trim(word, ".,;()")) == host }))
}

func (a *agent) open(ctx context.Context, s step) error {
	t, err := a.address(s.URL)
	if err != nil {
		return err
	}
	calls, err := a.run(ctx, script.Piece{Code: "page.goto(" + t.code() + ")"})
	if err != nil {
		return err
	}
	a.use(t)
	a.opened = append(a.opened, t.code())
	a.markWrite(calls)
	return nil
}

func (a *agent) fetch(ctx context.Context, s step) error {
	t, err := a.address(s.URL)
	if err != nil {
		return err
	}
	response := a.newVariable("response", "")
	calls, err := a.run(ctx, script.Piece{Code: fmt.Sprintf("%s = fetch(%s)", response, t.code())})
	if err != nil {
		return err
	}
	a.use(t)
	a.opened = append(a.opened, t.code())
	reply, _ := calls[0].Result.(*script.Reply)
	if reply.Status >= 400 { // The model sees the status, and decides what it means for the task.
		return nil
	}
	a.lesson.Last().Code += "\n" + response + ".raise_for_status()"
	if _, notJSON := schema.Decode(reply.Body); notJSON == nil {
		data := a.newVariable("data", "")
		_, err = a.run(ctx, script.Piece{Code: fmt.Sprintf("%s = %s.json()", data, response), Defines: data})
	}
	return err
}

func (a *agent) move(ctx context.Context, s step) error {
	code := map[string]string{
		"back":   "page.back()",
		"scroll": "page.scroll(" + script.Quote(s.Direction) + ")",
		"tab":    fmt.Sprintf("page.switch_tab(%d)", s.Number),
	}[s.Do]
	_, err := a.run(ctx, script.Piece{Code: code})
	return err
}

// markWrite marks the last piece, which is one call, if that has turned out to be a write.
func (a *agent) markWrite(calls []*script.Call) {
	if piece := a.lesson.Last(); len(calls) == 1 && calls[0].Write {
		piece.Code = strings.TrimSuffix(piece.Code, ")") + ", write=True)"
	}
}
