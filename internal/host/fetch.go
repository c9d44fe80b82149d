package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/outbound"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/writes"
)

// Bounds on a fetch.
const (
	maxReply     = 32 << 20 // bytes
	maxRedirects = 10
)

// Reply is what a fetch returns to Python.
type Reply struct {
	Status int    `json:"status"`
	URL    string `json:"url"`
	// Headers has its names in lower case.
	Headers map[string]string `json:"headers"`
	Charset string            `json:"charset"`
	Body    []byte            `json:"body"`
}

// fetchBesideChecks serves the script's fetch. A shortcut's checks of its pages' code go on meanwhile.
func (l *live) fetchBesideChecks(ctx context.Context, call *invocation, given Fetch) (*Reply, error) {
	reply, err := l.fetch(ctx, call, given)
	if err = cmp.Or(err, l.replies.awaitLead(ctx)); err != nil {
		return nil, err
	}
	return reply, nil
}

func (l *live) fetch(ctx context.Context, call *invocation, given Fetch) (*Reply, error) {
	if err := cmp.Or(l.checkAsPage(given), l.replies.checkKeepsBrowser(ctx, call), l.checkLeftToBrowser(call, given)); err != nil {
		return nil, err
	}
	if err := l.site.visit(ctx, given.URL); err != nil {
		return nil, err
	}
	bounded, cancel := l.env.WithStepTimeout(ctx)
	defer cancel()
	request, err := l.httpRequest(bounded, given)
	if err != nil {
		return nil, err
	}
	held := browser.Request{Method: given.Method, URL: request.URL.String(), Body: string(given.Body)}
	if err := l.passGate(ctx, call, request, held); err != nil {
		return nil, err
	}
	l.replies.askForCallers(call)

	reply, status, err := l.site.send(request, call.isWrite(), func(next string) error { return l.checkAsPage(given.redirectedTo(next)) })
	call.fetchStatus = status
	call.Received = status != writes.NotSent && (!browser.Reads(given.Method) || call.isWrite() || l.gate.ledger.Wrote(call.attempt))
	l.noteCodes(call)
	call.Write = call.Received && (call.isWrite() || err != nil)
	if err != nil {
		return nil, fmt.Errorf("fetch %s: %w", given.URL, err)
	}
	if given.AsPage && reply.Headers["refresh"] != "" {
		return nil, fmt.Errorf("fetch %s: %w", given.URL, errRefreshes)
	}
	if call.options.learn {
		call.Result = reply
		if err := l.classify(ctx, call); err != nil {
			return nil, err
		}
	}
	// A POST that no model has seen counts as a write.
	if call.isWrite() || l.gate.ledger.Wrote(call.attempt) && !l.suspects.has(call.attempt) {
		l.checkReply(call, held, reply)
	}
	return reply, nil
}

func (f Fetch) redirectedTo(address string) Fetch {
	f.URL = address
	return f
}

// checkAsPage refuses a fetch in the place of a page if the browser is to open that page. A fetch that does not serve is made
// again by the browser, so it must not be one that may change the site.
func (l *live) checkAsPage(given Fetch) error {
	switch {
	case !given.AsPage:
		return nil
	case l.env.KeepBrowser:
		return errKeepsBrowser
	case given.Method != http.MethodGet || l.env.namer().MayChange(given.URL):
		return errMayChange
	}
	return nil
}

// passGate takes a fetch through the checks that a page's request goes through.
func (l *live) passGate(ctx context.Context, call *invocation, request *http.Request, held browser.Request) error {
	if err := l.site.permit(request); err != nil {
		return err
	}
	if err := l.beforeInput(ctx, call, writes.Input{Learning: call.options.learn}); err != nil {
		return err
	}
	if err := l.gate.screen(ctx, held); err != nil || browser.Reads(held.Method) {
		return err
	}
	return l.gate.send(ctx, held)
}

func (l *live) httpRequest(ctx context.Context, given Fetch) (*http.Request, error) {
	address, err := browser.Address(l.standIns.revealEscaped(given.URL, template.Quoted.Apply))
	if err != nil {
		return nil, &action.BadCall{Cause: err}
	}
	body := l.standIns.revealEscaped(string(given.Body), func(value string) string { return escapeFor(given.ContentType, value) })
	request, err := http.NewRequestWithContext(ctx, given.Method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	l.env.introduce(request)
	if given.AsPage {
		request.Header.Set("Accept", acceptsPage)
	}
	if referrer := l.replies.referrerOf(given.URL); referrer != "" {
		request.Header.Set("Referer", referrer)
	}
	if given.ContentType != "" {
		request.Header.Set("Content-Type", given.ContentType)
	}
	for name, value := range given.Headers {
		request.Header.Set(name, l.standIns.reveal(value))
	}
	return request, nil
}

// acceptsPage is the Accept header of a request that stands for the opening of a page.
const acceptsPage = "text/html,application/xhtml+xml,*/*;q=0.8"

// introduce gives a request the headers that say who is asking.
func (e Env) introduce(request *http.Request) {
	request.Header.Set("User-Agent", cmp.Or(e.Emulation.UserAgent, "Rote"))
	if languages := e.Emulation.AcceptLanguage(); languages != "" {
		request.Header.Set("Accept-Language", languages)
	}
}

// escapeFor writes a value as it must stand within a body of this type.
func escapeFor(contentType, value string) string {
	switch contentType {
	case "application/x-www-form-urlencoded":
		return template.Quoted.Apply(value)
	case "application/json":
		quoted := schema.Encode(value)
		return string(quoted[1 : len(quoted)-1])
	}
	return value
}

// send makes a request with the run's cookies. The status is that of the first answer, before any redirect. A redirect is
// followed only if checkRedirect has no error for its address.
func (s *site) send(request *http.Request, write bool, checkRedirect func(string) error) (reply *Reply, status int, err error) {
	ctx := request.Context()
	client := *s.httpClient()
	if write || !browser.Reads(request.Method) {
		// A write that is sent only once would fail on a connection which the site is just closing.
		client.CloseIdleConnections()
		client.Transport = sendOnce{client.Transport}
	}
	client.CheckRedirect = func(next *http.Request, before []*http.Request) error {
		status = cmp.Or(status, next.Response.StatusCode)
		if len(before) >= maxRedirects {
			return fmt.Errorf("stopped after %d redirects", maxRedirects)
		}
		// Go names the address that has redirected, which no browser does.
		if request.Referer() == "" || script.OriginOf(next.URL.String()) != script.OriginOf(request.URL.String()) {
			next.Header.Del("Referer")
		}
		return cmp.Or(s.permit(next), checkRedirect(next.URL.String()))
	}
	s.jar.Set = nil
	if s.page != nil {
		if s.jar.State.Cookies, err = s.page.Cookies(ctx); err != nil {
			return nil, writes.NotSent, err
		}
	}

	connected := false
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected = true }}
	response, err := client.Do(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err == nil {
		status = cmp.Or(status, response.StatusCode)
		reply, err = readReply(response)
	} else if _, refused := errors.AsType[*outbound.ProxyError](err); !connected || refused && status == 0 {
		status = writes.NotSent
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		return nil, status, &browser.Failure{Cause: err}
	}
	if s.page != nil {
		err = s.page.SetCookies(ctx, s.jar.Set)
	}
	return reply, status, err
}

func (s *site) httpClient() *http.Client {
	if s.client == nil {
		s.client = &http.Client{Jar: &s.jar, Transport: s.keyring.Wrap(s.env.Router.NewTransport())}
	}
	return s.client
}

func readReply(response *http.Response) (*Reply, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil {
		return nil, err
	}
	if len(body) > maxReply {
		return nil, fmt.Errorf("the reply is larger than the limit of %d MiB", maxReply>>20)
	}
	reply := &Reply{Status: response.StatusCode, URL: response.Request.URL.String(), Headers: map[string]string{}, Body: body}
	for name, values := range response.Header {
		reply.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	_, reply.Charset = encodingOf(body, response.Header.Get("Content-Type"))
	return reply, nil
}
