package script

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/shortcut"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// maxWays bounds the kinds of reply that one step knows. The oldest goes first.
const maxWays = 8

func (h *Host) seeksShortcut() bool {
	return h.lesson != nil && !h.env.KeepBrowser || h.proof != nil && h.proof.watches
}

// replyFor pairs a reply to a request for an address with the extraction that it is to serve.
func (h *Host) replyFor(call *Call, asked, url string, body []byte) (shortcut.Reply, error) {
	parsed, err := schema.Parse(call.Schema)
	// What the browser did with one site, or from one page, says nothing of another.
	site := []string{originOf(url)}
	for _, param := range h.env.Params {
		if isAddress(param) && param != asked {
			site = append(site, param)
		}
	}
	return shortcut.Reply{Site: words.Digest(site...)[:8], URL: url, Body: body, Vars: call.Vars, Read: func(page *dom.Page) (any, error) {
		return action.Extract{Call: action.Call{Vars: call.Vars}, Schema: parsed, Recipes: call.step.Recipes}.Read(page)
	}}, err
}

// read serves a reply's extract. What it cannot read is kept, to be compared with the page's extraction of the same step.
func (h *Host) read(call *Call) (any, error) {
	if call.values = call.Vars; h.env.KeepBrowser {
		return nil, errors.New("the run is to use the browser")
	}
	body, asked := call.Body, call.URL
	if !json.Valid(body) {
		decoded, err := charset.NewReader(bytes.NewReader(body), call.Kind)
		if err == nil {
			body, err = io.ReadAll(decoded)
		}
		if err != nil {
			return nil, fmt.Errorf("read the reply: %w", err)
		}
	}
	if last := h.lastCall(func(call *Call) bool { return call.Name == "fetch" }); last != nil {
		asked = last.URL
	}
	reply, err := h.replyFor(call, asked, call.URL, body)
	if call.Body = nil; err != nil {
		return nil, err
	}
	if h.distrusts {
		call.step.Ways, h.changed = nil, true
	}
	value, err := shortcut.Read(call.step.Ways, reply)
	if err != nil {
		h.unread[call.step.ID] = reply
	}
	return value, err
}

// learnWay compares what the page has given with the reply that its step could not read.
func (h *Host) learnWay(call *Call, page *dom.Page, value any) {
	reply, ok := h.unread[call.step.ID]
	if delete(h.unread, call.step.ID); !ok {
		return
	}
	if again, err := h.replyFor(call, "", reply.URL, reply.Body); err == nil {
		reply.Read = again.Read // The step may have had no recipe until now.
	}
	if way, err := h.wayFor(reply, page, value); err == nil {
		call.step.Ways = append(call.step.Ways[max(0, len(call.step.Ways)-maxWays+1):], way)
		h.keep(call.step)
	}
}

func (h *Host) wayFor(reply shortcut.Reply, page *dom.Page, value any) (*shortcut.Way, error) {
	way, err := shortcut.Learn(reply, page, value)
	if err == nil && way.JSON != nil && slices.ContainsFunc(way.JSON.Paths(), h.env.values().Within) {
		err = errors.New("the reply has the task's values as keys")
	}
	return way, err
}

// TookShortcut reports whether the run has read a reply in the page's place, and can be done again with the browser.
func (r *Rerun) TookShortcut() bool {
	return r.lastCall(func(call *Call) bool { return call.Name == "read" && call.Err == nil }) != nil && len(r.Writes()) == 0
}

// Distrust has the script's next run take the browser's way, and forget what its shortcuts knew.
func (r *Rerun) Distrust() { r.distrusts = true }

var (
	readPiece = regexp.MustCompile(`^\w+ = page\.extract\(`)
	pagePiece = regexp.MustCompile(`^page\.(goto|act)\(`)
)

// withShortcut returns the proved file with a fetch before its steps, which become the fallback, or says why not.
func (l *Lesson) withShortcut(ctx context.Context, task template.Task, browsed *proved, learned json.RawMessage) (*File, error) {
	steps, reads, rest, err := l.parts()
	if err != nil {
		return nil, err
	}
	first := reads[0].calls[0]
	again := browsed.host.lastCall(func(call *Call) bool { return call.step.ID == first.step.ID })
	if again == nil {
		return nil, errors.New("its proof has read no page")
	}
	err = errors.New("the page shows values that none of its replies has")
	for i, exchange := range first.exchanges {
		ways, ok := l.waysFor(reads, exchange)
		if !ok {
			continue
		}
		var fetch string
		if fetch, err = l.request(task, exchange, first.exchanges[:i], again.exchanges, codeOf(steps)); err != nil {
			continue
		}
		file, _ := Parse(browsed.file.Bytes())
		file.Code = header(task, fmt.Sprintf("try:\n    response = %s\n%sexcept Error:  # The reply is not as it was learned, so the browser is used.\n%s%s", fetch,
			indented(strings.ReplaceAll(codeOf(reads), " = page.extract(", " = response.extract("), "    "), indented(codeOf(steps)+codeOf(reads), "    "), codeOf(rest)))
		for id, way := range ways {
			file.step(id).Ways = []*shortcut.Way{way}
		}
		if err = l.proveShortcut(ctx, file, browsed, learned); err == nil {
			return file, nil
		}
	}
	return nil, err
}

// parts cuts the trace into the steps that lead to a page, the extractions from it, and code that needs no page.
func (l *Lesson) parts() (steps, reads, rest []*Piece, err error) {
	for _, piece := range l.pieces() {
		switch {
		case len(rest) == 0 && readPiece.MatchString(piece.Code) && len(piece.calls) == 1:
			reads = append(reads, piece)
		case len(reads) == 0 && pagePiece.MatchString(piece.Code) && len(piece.calls) == 1:
			steps = append(steps, piece)
			// Where a link leads, and what an item of a list stands for, is the site's data.
			call := piece.calls[0]
			if element := call.element; call.Write || uses(piece.Code, "secret") || call.Operation == browser.Upload ||
				element.Role == "link" || element.List != nil && element.List.Rows && element.Role == "button" || element.Role == "clickable" || element.Role == "option" {
				return nil, nil, nil, fmt.Errorf("one request cannot stand for the step %s", call.step.Do)
			}
		case len(reads) > 0 && !uses(piece.Code, "page") && !uses(piece.Code, "response"):
			rest = append(rest, piece)
		default:
			return nil, nil, nil, errors.New("the task is more than one page that is read")
		}
	}
	if len(reads) == 0 {
		err = errors.New("the task reads no page")
	}
	return steps, reads, rest, err
}

// waysFor returns, by step, how each extraction is read from an exchange's reply.
func (l *Lesson) waysFor(reads []*Piece, exchange browser.Exchange) (map[string]*shortcut.Way, bool) {
	ways := map[string]*shortcut.Way{}
	for _, piece := range reads {
		call, url := piece.calls[0], exchange.URL
		if exchange.Document {
			url = call.page.URL
		}
		reply, err := l.host.replyFor(call, exchange.URL, url, []byte(exchange.Reply))
		if err == nil && exchange.Latest {
			ways[call.step.ID], err = l.host.wayFor(reply, call.page, call.Result)
		}
		if err != nil || !exchange.Latest {
			return nil, false
		}
	}
	return ways, true
}

// proveShortcut reruns a file with no browser to be had.
func (l *Lesson) proveShortcut(ctx context.Context, file *File, browsed *proved, learned json.RawMessage) error {
	if code := string(file.Bytes()); l.host.env.Secrets.Mask(code) != code {
		return errors.New("the request holds a secret")
	}
	fetched, err := l.host.rerun(ctx, file.Bytes(), proof{browserless: true})
	if err != nil {
		return errors.New("the request does not give the same with no browser")
	}
	for _, d := range l.host.differences(learned, fetched.output) {
		if !d.sameKind || !slices.Contains(browsed.volatile, d.path) {
			return d.error()
		}
	}
	return nil
}
