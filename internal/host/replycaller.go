package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/shortcut"
)

// This file checks the page that makes the one request of a shortcut, since its code decides what is shown of the reply.

// ErrUnknownCaller says that a request is not enough, since the page that makes it could change unnoticed.
var ErrUnknownCaller = errors.New("the page that makes the request is none that the script opens by its address")

// callerOf returns the page that has made a request, by that page's exchanges and the calls that have led there.
func (r *replyReader) callerOf(request shortcut.Request, exchanges []browser.Exchange, calls Log) (*shortcut.Caller, error) {
	if len(exchanges) == 0 || !exchanges[0].Navigation {
		return nil, ErrUnknownCaller
	}
	page := exchanges[0]
	if request.StandsFor(requestIn(page)) {
		return &shortcut.Caller{}, nil
	}
	opening, ok := calls.Last(func(entry Entry) bool {
		opens, isGoto := entry.Call.(Goto)
		whole, _ := browser.Address(opens.URL)
		return isGoto && shortcut.SameAddress(whole, page.URL)
	})
	address, _ := opening.Request()
	if !ok || opening.Write || page.Method != http.MethodGet || r.env.Secrets.Mask(address) != address {
		return nil, ErrUnknownCaller
	}
	return shortcut.CallerAt(address, r.env.Values())
}

// callersOf returns the pages that would make a fetch.
func (r *replyReader) callersOf(fetch *invocation) (callers []*shortcut.Caller) {
	for _, step := range r.steps.file.Steps {
		if step.Caller != nil && step.Caller.Fetch == fetch.StepID {
			callers = append(callers, step.Caller)
		}
	}
	return callers
}

// isOneRequest reports whether a fetch is the one request of a shortcut.
func (r *replyReader) isOneRequest(fetch *invocation) bool {
	return len(r.callersOf(fetch)) > 0
}

// checkKeepsBrowser refuses the one request of a shortcut in a run that keeps the browser, so that the browser's visit is the first.
func (r *replyReader) checkKeepsBrowser(ctx context.Context, fetch *invocation) error {
	if !r.env.KeepBrowser || !r.isOneRequest(fetch) {
		return nil
	}
	if code, err := script.ParseCode(ctx, r.env.Parser, r.steps.file); err == nil && code.Locate(fetch.Line).InTry {
		return errKeepsBrowser
	}
	return nil
}

// askForCallers begins to get the pages that would make a fetch, so that they come beside its reply.
func (r *replyReader) askForCallers(fetch *invocation) {
	if r.env.KeepBrowser || r.distrusted || r.site.page != nil {
		return
	}
	for _, caller := range r.callersOf(fetch) {
		if caller.Page != "" {
			checker := r.site.checker()
			// The step that reads the reply gets the same answer, and reports an error.
			go func() { _, _ = checker.callersPage(caller, "") }()
		}
	}
}

// callersPage returns the page as it is served now. The site is that of the reply which the page would ask for.
func (c checker) callersPage(caller *shortcut.Caller, site string) (shortcut.Reply, error) {
	values := c.env.Values()
	address, err := browser.Address(caller.Address(values))
	if err != nil {
		return shortcut.Reply{}, err
	}
	page, err := c.pageAt(address)
	switch {
	case err != nil:
		return shortcut.Reply{}, fmt.Errorf("fetch the page that makes the request: %w", err)
	case page.Status != http.StatusOK:
		return shortcut.Reply{}, fmt.Errorf("the page that makes the request has answered %d", page.Status)
	case page.Headers["refresh"] != "":
		return shortcut.Reply{}, errRefreshes
	}
	body, err := toUTF8(page.Body, page.Headers["content-type"])
	return shortcut.Reply{Site: site + caller.Page, URL: page.URL, Body: body, Params: values}, err
}

// checkCaller is checkFiles for the page that makes a request, and checks that page's own code too.
func (c checker) checkCaller(caller *shortcut.Caller, site string) (*shortcut.Caller, error) {
	if caller == nil {
		return nil, errors.New("the page that makes the request has not been compared yet")
	}
	if caller.Page == "" {
		return caller, nil
	}
	page, err := c.callersPage(caller, site)
	if err != nil {
		return nil, err
	}
	code, err := c.checkFiles(caller.Code, page)
	if err = cmp.Or(caller.Code.Check(page), err); err != nil || code == caller.Code {
		return caller, err
	}
	restamped := *caller
	restamped.Code = code
	return &restamped, nil
}

// confirmCaller gives a step the page that has made its reply's request in the browser, and reports whether its code is new.
func (r *replyReader) confirmCaller(ctx context.Context, unread unreadReply, found *shortcut.Caller) (isNew bool, err error) {
	step := unread.step
	if found.Page == "" {
		step.Caller = &shortcut.Caller{Fetch: unread.fetchID}
		return false, nil
	}
	checker := r.site.checker()
	page, err := inBackground(func() (shortcut.Reply, error) { return checker.callersPage(found, unread.Site) })(ctx)
	if err != nil {
		return false, err
	}
	var known *shortcut.Code
	if step.Caller != nil {
		known = step.Caller.Code
	}
	code := known.Confirmed(page, unread.callersVisit)
	inBrowser := page
	inBrowser.Body = unread.callersVisit
	if err := code.Check(inBrowser); err != nil {
		return false, errors.New("the browser gets other code for the page than a request does")
	}
	code, hasNewFile := r.confirmFiles(ctx, code, page)
	step.Caller = &shortcut.Caller{Page: found.Page, Fetch: unread.fetchID, Code: code}
	return hasNewFile || known.Check(page) != nil, nil
}
