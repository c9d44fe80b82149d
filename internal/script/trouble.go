package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

// These signs read English only. They keep a model from being asked, and never give a result.
var (
	outage = regexp.MustCompile(`(?i)\b(maintenance|temporarily unavailable|service unavailable|too many requests|rate limit|try again later|` +
		`went wrong|server error|bad gateway|be back (soon|shortly)|verify (that )?you are (a )?human|checking your browser)`)
	pending      = regexp.MustCompile(`(?i)^\W*(loading|please wait)\b`)
	loginRefused = regexp.MustCompile(`(?i)\b(invalid|incorrect|wrong|bad)\b.{0,30}\b(password|credentials|login)\b|\bpassword\b.{0,20}\b(incorrect|invalid|wrong)\b|` +
		`\b(login|sign.?in|authentication) failed|account (is|has been) locked`)
	loginAddress = regexp.MustCompile(`(?i)\b(log.?[io]n|sign.?in|auth(enticate)?|sso)\b`)
)

// shortPage is the length in bytes below which a page is no more than its notice.
const shortPage = 400

// How far a run has come with a password.
const (
	passwordTyped = iota + 1
	passwordSent
	passwordPast // a later step has been done
)

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// Hopeless returns the error to report if no heal can mend the fault of a run, and otherwise nil.
func (r *Rerun) Hopeless(ctx context.Context, fault error) error {
	if err := r.WriteTrouble(fault); err != nil {
		return err
	}
	if len(r.Writes()) > 0 && (r.recalling || len(r.recorded) > 0) {
		return fmt.Errorf("%w; %w", fault, errDiverged)
	}
	exception, _ := errors.AsType[*sandbox.Exception](fault)
	// A script that asserts or exits has given its verdict, and a slip in an edit is for the editor to mend.
	deliberate := exception != nil && slices.Contains([]string{"AssertionError", "SystemExit", "SyntaxError", "IndentationError", "TabError"}, exception.Type)
	if miss := missOf(fault); ctx.Err() != nil || deliberate || miss != nil && miss.DataProblem || errors.Is(fault, browser.ErrGone) || errors.Is(fault, browser.ErrCrashed) ||
		is[*action.BadCall](fault) || is[*Unavailable](fault) || is[*llm.Error](fault) || is[*sandbox.LimitError](fault) || is[*secret.Stray](fault) {
		return fault
	}
	cause := r.siteTrouble(fault)
	if cause == nil {
		cause = r.pageTrouble(ctx)
	}
	if cause != nil {
		return fmt.Errorf("%w; %w, so the script is kept as it is", fault, cause)
	}
	return nil
}

var (
	errOutage    = errors.New("the site is failing")
	errRefused   = errors.New("the site has refused the login")
	errSignedOut = errors.New("the site asks for a login, which `rote profiles login` can renew")
)

// siteTrouble says whether the site has failed or refused the run's last request.
func (h *Host) siteTrouble(fault error) error {
	status := http.StatusOK
	if failure, ok := errors.AsType[*browser.Failure](fault); ok {
		status = failure.Status
	} else if last := h.lastCall(func(call *Call) bool {
		return call.Name != "llm" && call.Name != "read" && !strings.Contains(call.Name, "file")
	}); last != nil {
		if failure, ok := errors.AsType[*browser.Failure](last.Err); ok {
			status = failure.Status
		} else if reply, ok := last.Result.(*Reply); ok && reply != nil {
			if status = reply.Status; isLogin(reply.URL) && !isLogin(last.URL) {
				return errSignedOut
			}
		}
	}
	switch {
	case status == 0 || status == http.StatusRequestTimeout:
		return errors.New("the site cannot be reached")
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("%w (%d)", errOutage, status)
	case status == http.StatusTooManyRequests:
		return errors.New("the site limits the rate of requests (429)")
	case h.password == passwordSent && (status >= http.StatusBadRequest && status != http.StatusNotFound || errors.Is(fault, action.ErrFormAgain)):
		return errRefused
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusProxyAuthRequired:
		return fmt.Errorf("the site refuses access (%d)", status)
	}
	return nil
}

func isLogin(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && loginAddress.MatchString(strings.ReplaceAll(parsed.Hostname()+parsed.Path+" "+parsed.Fragment, "_", " "))
}

func (h *Host) lastCall(wanted func(*Call) bool) *Call {
	for _, call := range slices.Backward(h.calls) {
		if wanted(call) {
			return call
		}
	}
	return nil
}

func (h *Host) snapshot(ctx context.Context) *dom.Page {
	if h.page == nil {
		return nil
	}
	page, _ := h.page.Snapshot(ctx, action.Scope{}, false)
	return page
}

// loading reports whether the page is blank, or says that it is not ready.
func (h *Host) loading(ctx context.Context) bool {
	page := h.snapshot(ctx)
	return page == nil || isLoading(page)
}

func isLoading(page *dom.Page) bool {
	blank := page.Root.Text() == ""
	for node := range page.Root.All() {
		if node.Attrs["aria-busy"] == "true" || node.Tag == "" && pending.MatchString(node.Text()) && !node.Peripheral() {
			return true
		}
		blank = blank && node.Control == nil && node.Tag != "button" && node.Tag != "a" && node.Tag != "ul" && node.Tag != "table"
	}
	return blank
}

// pageTrouble says whether the page hangs, is a notice of an outage, or is a login that the script has not got past.
func (h *Host) pageTrouble(ctx context.Context) error {
	if h.page == nil {
		return nil
	}
	bounded, cancel := h.page.WithTimeout(ctx)
	defer cancel()
	page, err := h.page.Snapshot(bounded, action.Scope{}, false)
	switch {
	case errors.Is(err, browser.ErrGone) || errors.Is(err, browser.ErrCrashed):
		return err
	case err != nil && bounded.Err() != nil:
		return errors.New("the tab does not answer")
	case page == nil:
		return nil
	}
	text, asksPassword := page.Root.Text(), false
	for node := range page.Root.All() {
		asksPassword = asksPassword || node.Tag == "input" && node.Attrs["type"] == "password" && !node.Peripheral()
	}
	logsIn := slices.ContainsFunc(h.file.Steps, func(step *Step) bool {
		return slices.ContainsFunc(step.Moves, func(move action.Move) bool { return move.Password })
	})
	switch notice := outage.FindString(text); {
	case h.password == passwordSent && (asksPassword || loginRefused.MatchString(text)):
		return errRefused
	case asksPassword && logsIn && h.password == passwordPast && isLogin(page.URL):
		return errRefused
	case asksPassword && !logsIn && (isLogin(page.URL) || h.env.Profile != nil && loginAddress.MatchString(text)):
		return errSignedOut
	case len(text) < shortPage && notice != "" && !h.env.values().Within(notice):
		return fmt.Errorf("%w, and says %q", errOutage, words.Shorten(text, 80))
	case len(text) < shortPage && isLoading(page) && strings.HasPrefix(page.URL, "http"):
		return errors.New("the page has not finished loading")
	}
	return nil
}

// notePassword follows a login through an act that has reached the page.
func (h *Host) notePassword(move action.Move) {
	effect := cmp.Or(move.Effect, &browser.Effect{})
	switch {
	case move.Password:
		h.password = passwordTyped
	case h.password == passwordSent:
		h.password = passwordPast
	case h.password == passwordTyped && (move.Method == browser.Click || move.Method == browser.Press) &&
		(move.Effect == nil || effect.Sends || effect.Navigates || effect.Requests || effect.Rewrites):
		h.password = passwordSent
	}
}
