package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/shortcut"
	"github.com/rote/rote/internal/words"
)

var (
	errKeepsBrowser = errors.New("the run is to use the browser")
	errDistrusted   = errors.New("the reply is to be compared with the page again")
	errRefreshes    = errors.New("the page goes on to another by itself")
	errMayChange    = errors.New("opening the address may change the site, so that is left to the browser")
)

// replyReader serves the calls that read a reply in the page's place. A reply that it cannot read is compared with the page
// when the script falls back on the browser, so that such a reply can be read next time. See replylead.go for links and forms.
type replyReader struct {
	env   Env
	steps *steps
	site  *site
	// distrusted has every reply refused, and all steps forget what they knew of replies. Forgotten says that they have.
	distrusted, forgotten bool
	// unread has the last reply that each step could not read, by the step's ID.
	unread map[string]unreadReply
	// visited has the pages from which a shortcut has been learned, as they were served, by their addresses. The proof of that
	// shortcut has them as firstVisits, and so sees what differs between two visits.
	visited, firstVisits map[string][]byte
	// readings has what the steps have found in the pages that were fetched since the script began.
	readings []reading
	// referrer is the page whose link or form has last given an address.
	referrer struct{ page, leadsTo string }
	// lead is the check of the page whose link or form is about to be fetched, or nil.
	lead func(context.Context) error
}

// unreadReply is a reply that a step could not read.
type unreadReply struct {
	shortcut.Reply
	step *script.Step
	// isLater says that the step has read other pages of the shortcut before, which the browser will show first.
	isLater bool
	// isForm says that a form was sought. Turns says that a link was, which turns the pages of the list.
	isForm, turns bool
	list          *listPage
	// guess finds in any reply what the step would, with none of the checks, or nil. It is nil for a form or a pager.
	guess func(shortcut.Reply) any
	// otherVisit is the same page as the browser has then got it, or nil.
	otherVisit []byte
	// fetchID is that of the step which has made the reply's Request.
	fetchID string
	// callersVisit is the page that has made that request in the browser, as it was served there.
	callersVisit []byte
}

// isOf reports whether the browser is at the call and the page that the reply has stood for.
func (u unreadReply) isOf(vars words.Vars, pageURL string) bool {
	return !u.isLater || maps.Equal(u.Vars, vars) && shortcut.SameAddress(u.URL, pageURL)
}

func (r *replyReader) forgetUnread() {
	r.unread = map[string]unreadReply{}
	r.readings = nil
	r.referrer.leadsTo = ""
	r.lead = nil
}

// serve gives a call what a function reads from its reply. If that fails, it keeps the reply for a comparison.
func (r *replyReader) serve(
	ctx context.Context, call *invocation, given Served, unread unreadReply, read func(shortcut.Reply) (any, error),
) (any, error) {
	if r.env.KeepBrowser {
		return nil, errKeepsBrowser
	}
	body, err := toUTF8(given.Body, given.ContentType)
	if err != nil {
		return nil, fmt.Errorf("read the reply: %w", err)
	}
	// A redirect gives the reply another address than the one that was asked for.
	asked := []string{given.URL}
	var request shortcut.Request
	if fetch, ok := call.earlier.Last(isFetch); ok && IsShortcut(fetch.Call) {
		asked = addressesIn(call.earlier.Entries())
		unread.isLater = call.earlier.Has(func(entry Entry) bool { return entry.StepID == call.StepID && ReadsReply(entry.Call) })
	} else if ok {
		if reply := fetch.Reply(); reply != nil && reply.Headers["refresh"] != "" {
			return nil, errRefreshes
		}
		asked = addressesIn([]Entry{fetch})
		sent, _ := fetch.Call.(Fetch)
		request.URL, _ = browser.Address(sent.URL) // It has been fetched.
		request.Body = string(sent.Body)
		unread.fetchID = fetch.StepID
	}
	call.vars = call.Instruction().Vars
	form, _ := call.Call.(FormAddress)
	unread.step = call.step
	unread.Reply = r.replyOf(asked, given.URL, body, call.vars)
	unread.Built = form.Built
	unread.Request = request
	_, encodingName := encodingOf(given.Body, given.ContentType)
	unread.Legacy = encodingName != "utf-8"
	_, isExtraction := call.Call.(ExtractReply)
	needsCaller := isExtraction && request.URL != ""
	if r.firstVisits != nil {
		r.noteSecondVisit(ctx, unread)
	}

	awaitCode := r.checkCode(unread, needsCaller)
	settle := func(ctx context.Context, err error) error {
		if err == nil {
			err = awaitCode(ctx)
		}
		if err != nil {
			r.unread[call.StepID] = unread
		}
		return err
	}
	var value any
	if r.distrusted {
		r.forgetAll()
		err = errDistrusted
	} else if err = call.step.Code.Check(unread.Reply); err == nil {
		value, err = read(unread.Reply)
	}
	if unread.guess != nil {
		found := value
		if err != nil {
			found = unread.guess(unread.Reply)
		}
		r.noteReading(call, unread.Reply, found, unread.guess)
	}
	if address, ok := value.(string); ok && !isExtraction {
		r.referrer.page, r.referrer.leadsTo = given.URL, address
	}
	if err == nil && given.Fetches && value != "" {
		r.lead = func(ctx context.Context) error { return settle(ctx, nil) }
		return value, nil
	}
	if err = settle(ctx, err); err != nil {
		return nil, err
	}
	return value, nil
}

// awaitLead ends the fetch to which a link or a form has led. It fails if a file of their page has turned out to be new.
func (r *replyReader) awaitLead(ctx context.Context) error {
	lead := r.lead
	if lead == nil {
		return nil
	}
	r.lead = nil
	return lead(ctx)
}

func (r *replyReader) forgetAll() {
	if r.forgotten {
		return
	}
	r.forgotten = true
	r.steps.changed = true
	for _, step := range r.steps.file.Steps {
		step.Ways, step.Link, step.Code, step.Caller = nil, nil, nil, nil
		if step.Form != nil {
			step.Form = &shortcut.Form{Steps: step.Form.Steps}
		}
	}
}

// addressesIn returns those that some calls have opened or fetched.
func addressesIn(calls []Entry) (addresses []string) {
	for _, call := range calls {
		if address, _ := call.Request(); address != "" {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// replyOf describes a reply from an address, at which the script has arrived by asking for some others.
func (r *replyReader) replyOf(asked []string, url string, body []byte, vars words.Vars) shortcut.Reply {
	return shortcut.Reply{Site: r.digestSite(asked, url), URL: url, Body: body, Vars: vars, Params: r.env.Values()}
}

// read serves a reply's extract.
func (r *replyReader) read(ctx context.Context, call *invocation, given ExtractReply) (any, error) {
	reader := &pageReader{step: call.step, schema: given.Schema, vars: given.Vars, collects: given.Collects}
	// A heal may change the step, and two guesses can be compared only if they are made alike.
	unhealed := *reader
	unhealed.step = new(*call.step)
	guess := func(reply shortcut.Reply) any {
		reply.Read = unhealed.read
		return shortcut.Guess(unhealed.step.Ways, reply)
	}
	value, err := r.serve(ctx, call, given.Served, unreadReply{guess: guess}, func(reply shortcut.Reply) (any, error) {
		reply.Read = reader.read
		return shortcut.Read(call.step.Ways, reply)
	})
	if err == nil {
		call.list = reader.list
	}
	return value, err
}

func isFetch(entry Entry) bool {
	_, ok := entry.Call.(Fetch)
	return ok
}

// encodingOf returns the encoding in which a browser would read a body, and its name. Where nothing names one, text that is
// valid UTF-8 is that, however late its first letter beyond ASCII comes.
func encodingOf(body []byte, contentType string) (encoding.Encoding, string) {
	found, name, certain := charset.DetermineEncoding(body, contentType)
	if !certain && name == "windows-1252" && utf8.Valid(body) {
		return encoding.Nop, "utf-8"
	}
	return found, name
}

func toUTF8(body []byte, contentType string) ([]byte, error) {
	found, _ := encodingOf(body, contentType)
	decoded, err := found.NewDecoder().Bytes(body)
	return bytes.TrimPrefix(decoded, []byte("\ufeff")), err
}

// digestSite names where a reply came from. What the browser did with one site, or from one page, says nothing of another.
func (r *replyReader) digestSite(asked []string, url string) string {
	parts := []string{script.OriginOf(url)}
	for _, param := range r.env.Params {
		if script.IsAddress(param) && !slices.Contains(asked, param) {
			parts = append(parts, param)
		}
	}
	return words.Digest(parts...)[:8]
}

// pageReader applies a step's recipes to a served page.
type pageReader struct {
	step   *script.Step
	schema []byte
	vars   words.Vars
	// collects says that the script turns the list's pages.
	collects bool
	// list describes the first list of the first page that has been read, or is nil.
	list *listPage
}

func readerOf(step *script.Step, given Extract) *pageReader {
	return &pageReader{step: step, schema: given.Schema, vars: given.Vars, collects: given.Collects}
}

func (p *pageReader) read(page *dom.Page) (any, error) {
	extract, err := savedExtract(p.step, p.schema, p.vars)
	if err != nil {
		return nil, err
	}
	value, lists, err := extract.ReadServed(page)
	if err != nil {
		return nil, err
	}
	for _, list := range lists {
		if list.More != nil && (!p.collects || list.More.Next == nil) {
			return nil, list.Miss(nil)
		}
	}
	if p.list == nil && len(lists) > 0 {
		p.list = describePage(lists[0], page.URL)
	}
	return value, nil
}

// compare learns a way to read the reply that a step could not, now that the page has given the values.
func (r *replyReader) compare(ctx context.Context, call *invocation, given Extract, extracted action.Extracted, exchanges []browser.Exchange) {
	unread, ok := r.unread[call.StepID]
	if !ok || !unread.isOf(given.Vars, extracted.Page.URL) {
		return
	}
	delete(r.unread, call.StepID)
	reply := unread.Reply
	isSent := func(each browser.Exchange) bool { return reply.Request.StandsFor(requestIn(each)) }
	if reply.Request.URL != "" && !slices.ContainsFunc(exchanges, isSent) {
		return
	}
	reply = withExchanges(reply, exchanges, call.earlier)
	reply.Read = readerOf(call.step, given).read
	way, err := r.learn(call.step.Ways, reply, extracted.Page, extracted.Value)
	if err != nil {
		if shortcut.NoteDifference(call.step.Ways, reply, extracted.Value) {
			r.steps.keep(call.step)
		}
		return
	}
	callerIsNew := false
	if reply.Request.URL != "" {
		caller, err := r.callerOf(reply.Request, exchanges, call.earlier)
		if err != nil {
			return
		}
		if callerIsNew, err = r.confirmCaller(ctx, unread, caller); err != nil {
			return
		}
	}
	if r.steps.file.Compared.IsZero() { // The shortcut was written by hand, and this is its first comparison.
		r.steps.file.MarkCompared()
	}
	call.step.Ways = shortcut.WithWay(call.step.Ways, way)
	if callerIsNew {
		call.step.Ways = shortcut.WithLatestOnly(call.step.Ways)
	}
	r.confirm(ctx, unread)
}

func (r *replyReader) learn(earlier []*shortcut.Way, reply shortcut.Reply, page *dom.Page, value any) (*shortcut.Way, error) {
	way, err := shortcut.Learn(earlier, reply, page, value)
	if err != nil {
		return nil, err
	}
	if way.JSON != nil && slices.ContainsFunc(way.JSON.Paths(), r.env.Values().Within) {
		return nil, errors.New("the reply has the task's values as keys")
	}
	return way, nil
}

// WayToRead returns how the values of a recorded extraction can be read from the reply to one of its page's requests. It returns
// a step that has only this evidence.
func (r *Recorder) WayToRead(entry Entry, exchange browser.Exchange) (*script.Step, error) {
	given, ok := entry.Call.(Extract)
	if !ok {
		return nil, errors.New("the step reads no page")
	}
	url := exchange.URL
	if exchange.Navigation {
		url = entry.page.URL
	}
	replies := r.live.replies
	reply := replies.replyOf([]string{exchange.URL}, url, []byte(exchange.Reply), given.Vars)
	reply.Read = readerOf(r.StepOf(entry), given).read
	reply.Request = requestIn(exchange)
	way, err := replies.learn(nil, withExchanges(reply, entry.Exchanges, r.log), entry.page, entry.Result)
	if err != nil {
		return nil, err
	}
	caller, err := replies.callerOf(reply.Request, entry.Exchanges, r.log)
	if err != nil {
		return nil, err
	}
	evidence := &script.Step{Ways: []*shortcut.Way{way}, Caller: caller}
	replies.noteFirstVisit(evidence, reply)
	if caller.Page != "" {
		replies.visited[caller.Page] = []byte(entry.Exchanges[0].Reply)
	}
	return evidence, nil
}
