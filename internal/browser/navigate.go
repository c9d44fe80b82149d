package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
)

// Address checks that a URL is one that Rote may open, and gives it a scheme if it has none.
func Address(raw string) (string, error) {
	raw = strings.TrimSpace(raw)
	address, err := url.Parse(raw)
	if !strings.Contains(raw, "://") {
		address, err = url.Parse("https://" + raw)
		if err == nil && (address.Hostname() == "localhost" || strings.HasPrefix(address.Hostname(), "127.")) {
			address.Scheme = "http"
		}
	}
	if err != nil || address.Host == "" || !isWebScheme(address.Scheme) {
		return "", fmt.Errorf("%q is not an http or https address", raw)
	}
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	return address.String(), nil
}

func isWebScheme(scheme string) bool { return scheme == "http" || scheme == "https" }

// Goto opens an address in the current tab. A page that the site sent with an error status is an error.
func (s *Session) Goto(ctx context.Context, raw string, wait Wait) (Effect, error) {
	address, err := Address(raw)
	if err != nil {
		return Effect{}, err
	}
	t, err := s.Tabs.usable()
	if err != nil {
		return Effect{}, err
	}
	if address, err = s.Network.takeLogin(ctx, address); err != nil {
		return Effect{}, err
	}
	wait.replacesDocument = !strings.Contains(address, "#")
	effect, err := s.runStep(ctx, "", wait, func() error { return s.navigate(ctx, t, address, wait.Referrer) })
	if err == nil {
		err = s.checkLandingPage(effect)
	}
	if err != nil {
		return effect, fmt.Errorf("open %s: %w", address, err)
	}
	return effect, nil
}

// navigate returns once the tab has the document at an address.
func (s *Session) navigate(ctx context.Context, t *tab, address, referrer string) error {
	defer t.steer()()
	result, err := ask(ctx, t.endpoint, page.Navigate, page.NavigateParams{URL: address, Referrer: referrer})
	if ctx.Err() != nil {
		// The page must not come later, in the middle of another step.
		stopped := send(t.endpoint, page.StopLoading, cdp.Empty{})
		go func() { _ = stopped.wait(context.Background()) }()
		return &Failure{Cause: context.Cause(ctx)}
	}
	if err != nil {
		return err
	}
	var refusal error
	s.monitor.locked(func() { refusal = s.steps.current.refusal })
	if refusal != nil {
		return refusal
	}
	navigated := func() bool { return s.steps.current.effect.Navigates }
	if failure := navigationError(result); failure != nil {
		// The browser's error page must not come in the middle of the next step.
		if !errors.Is(failure, errAborted) {
			_ = s.monitor.awaitAtMost(ctx, time.Second, navigated)
		}
		// The address that failed may be one that this one redirects to.
		s.monitor.locked(func() { address = cmp.Or(t.lastSent, address) })
		return s.browser.unreachable(address, failure)
	}
	if result.LoaderID == "" { // Only the fragment has changed.
		return nil
	}
	return s.monitor.await(ctx, navigated)
}

// checkLandingPage fails if a step has led to an error page, the site's or the browser's.
func (s *Session) checkLandingPage(effect Effect) (err error) {
	s.monitor.locked(func() {
		t := s.Tabs.current
		if t == nil || !effect.Navigates {
			return
		}
		if t.status >= http.StatusBadRequest {
			err = &Unsettled{Cause: t.statusFailure(), Received: true}
		} else if t.showsError {
			err = &Unsettled{Cause: s.browser.unreachable(t.url, errors.New(t.url+" could not be loaded")), Received: true}
		} else if t.cutOff {
			err = &Unsettled{Cause: &Failure{Cause: errors.New("the page was cut off before it had come whole")}, Received: true}
		}
	})
	return err
}

// statusFailure explains the error status of the tab's document. The caller holds the lock.
func (t *tab) statusFailure() *Failure {
	failure := StatusFailure(t.status)
	switch {
	case t.challenged:
		failure.Cause = fmt.Errorf("%w; %w", failure.Cause, ErrBlocked)
	case t.asksPassword:
		failure.Cause = fmt.Errorf("%w; %w", failure.Cause, t.session.Network.passwordTrouble(t.url))
	}
	return failure
}

// URL returns the current tab's address, or "" if there is no tab.
func (s *Session) URL() string {
	urls, current := s.Tabs.List()
	if current < 0 {
		return ""
	}
	return urls[current]
}

// Status returns the HTTP status of the current tab's document.
func (s *Session) Status() (status int) {
	s.monitor.locked(func() {
		if t := s.Tabs.current; t != nil {
			status = t.status
		}
	})
	return status
}

// Loaded reports whether the last step brought the current tab a document from a site, with whatever status.
func (s *Session) Loaded() (loaded bool) {
	s.monitor.locked(func() {
		t := s.Tabs.current
		if t != nil && s.steps.current.effect.Navigates {
			// The browser also shows its own page for an error status that has no body.
			loaded = !t.showsError || t.status >= http.StatusBadRequest
		}
	})
	return loaded
}

// Back returns to the previous page of the current tab.
func (s *Session) Back(ctx context.Context, wait Wait) (Effect, error) {
	t, err := s.Tabs.usable()
	if err != nil {
		return Effect{}, err
	}
	return s.runStep(ctx, "", wait, func() error {
		history, err := ask(ctx, t.endpoint, page.GetNavigationHistory, cdp.Empty{})
		if err != nil {
			return err
		}
		previous := history.CurrentIndex - 1
		if previous < 0 || history.Entries[previous].URL == "about:blank" {
			return errors.New("there is no page to go back to")
		}
		defer t.steer()()
		entry := page.NavigateToHistoryEntryParams{EntryID: history.Entries[previous].ID}
		if err := send(t.endpoint, page.NavigateToHistoryEntry, entry).wait(ctx); err != nil {
			return err
		}
		return s.monitor.await(ctx, func() bool {
			effect := s.steps.current.effect
			return effect.Navigates || effect.Routes
		})
	})
}

// ErrReloadSends refuses to reload a page that is the answer to a form.
var ErrReloadSends = errors.New("the page is the answer to a form, which a reload would send again; open an address instead")

// Reload loads the current tab's page again. It turns on Network.Intercept, by which it holds back a form's request.
func (s *Session) Reload(ctx context.Context, wait Wait) (Effect, error) {
	t, err := s.Tabs.usable()
	if err != nil {
		return Effect{}, err
	}
	if err := s.Network.Intercept(ctx); err != nil {
		return Effect{}, err
	}
	wait.replacesDocument = true
	effect, err := s.runStep(ctx, "", wait, func() error {
		defer t.steer()()
		s.monitor.locked(func() { t.reloading = true })
		if err := send(t.endpoint, page.Reload, page.ReloadParams{}).wait(ctx); err != nil {
			return err
		}
		return s.monitor.await(ctx, func() bool { return s.steps.current.effect.Navigates || s.steps.current.refusal != nil })
	})
	if err == nil {
		err = s.checkLandingPage(effect)
	}
	return effect, err
}

// scrollByDirection has the ways in which the page can be scrolled. Down and up go by about a window's height.
var scrollByDirection = map[string]scrollRequest{
	"down":  {Pages: 0.9},
	"up":    {Pages: -0.9},
	"end":   {Share: new(1.0)},
	"start": {Share: new(0.0)},
}

// CheckDirection refuses a direction that Scroll does not take.
func CheckDirection(direction string) error {
	if _, ok := scrollByDirection[direction]; !ok {
		return fmt.Errorf(`the direction is %q; it must be "down", "up", "end" or "start"`, direction)
	}
	return nil
}

// Scroll moves the page in a direction that has passed CheckDirection.
func (s *Session) Scroll(ctx context.Context, direction string, wait Wait) (Effect, error) {
	request := scrollByDirection[direction]
	return s.runStep(ctx, "", wait, func() error {
		return s.Tabs.withDocuments(ctx, func(docs []document) error { return docs[0].call("scrollPane", request).wait(ctx) })
	})
}

// HandOver opens an address for a person, who from then on answers the page's dialogs and sizes its window.
func (s *Session) HandOver(ctx context.Context, raw string) error {
	address, err := Address(raw)
	if err != nil {
		return err
	}
	t, err := s.Tabs.usable()
	if err != nil {
		return err
	}
	s.monitor.locked(func() { s.handedOver = true })
	if err := send(t.endpoint, emulation.ClearDeviceMetricsOverride, cdp.Empty{}).wait(ctx); err != nil {
		return err
	}
	result, err := ask(ctx, t.endpoint, page.Navigate, page.NavigateParams{URL: address})
	if err != nil {
		return err
	}
	if failure := navigationError(result); failure != nil {
		return fmt.Errorf("open %s: %w", address, s.browser.unreachable(address, failure))
	}
	return nil
}
