package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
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
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", fmt.Errorf("%q is not an http or https address", raw)
	}
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	return address.String(), nil
}

// Goto opens an address in the current tab. A page that the site sent as an error is an error.
func (s *Session) Goto(ctx context.Context, raw string, wait Wait) (Effect, error) {
	address, err := Address(raw)
	if err != nil {
		return Effect{}, err
	}
	t, err := s.tab()
	if err != nil {
		return Effect{}, err
	}
	wait.leaves = !strings.Contains(address, "#")
	effect, err := s.run(ctx, "", wait, func() error {
		var reply struct{ ErrorText, LoaderID string }
		if err := s.browser.conn.send(t.cdp, "Page.navigate", params{"url": address}).wait(ctx, &reply); ctx.Err() != nil {
			// The page must not come later, in the middle of another step.
			stopped := s.browser.conn.send(t.cdp, "Page.stopLoading", nil)
			go func() { _ = stopped.wait(context.Background(), nil) }()
			return &Failure{Cause: context.Cause(ctx)}
		} else if err != nil {
			return err
		}
		var refusal error
		if s.locked(func() { refusal = s.step.refusal }); refusal != nil {
			return refusal
		}
		if reply.ErrorText != "" && reply.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" {
			// The address that failed may be one that this one redirects to.
			_ = s.awaitUntil(ctx, time.Now().Add(time.Second), func() bool { return s.step.effect.Navigates || reply.ErrorText == "net::ERR_ABORTED" })
			return s.browser.explain(reply.ErrorText, s.URL())
		}
		return s.await(ctx, func() bool { return reply.LoaderID == "" || s.step.effect.Navigates })
	})
	if err == nil {
		err = s.arrived(effect)
	}
	if err != nil {
		return effect, fmt.Errorf("open %s: %w", address, err)
	}
	return effect, nil
}

// Failure is a page or a request that the site failed or refused.
type Failure struct {
	Status int // 0 if no answer came
	Cause  error
}

func (f *Failure) Error() string { return f.Cause.Error() }
func (f *Failure) Unwrap() error { return f.Cause }

// StatusFailure returns the failure that a status stands for.
func StatusFailure(status int) *Failure {
	return &Failure{status, fmt.Errorf("the site answered %d %s", status, http.StatusText(status))}
}

// Status returns the HTTP status of the current tab's document.
func (s *Session) Status() (status int) {
	s.locked(func() {
		if s.current != nil {
			status = s.current.status
		}
	})
	return status
}

// Loaded reports whether the current tab shows a document that a site has sent, with whatever status.
func (s *Session) Loaded() (loaded bool) {
	s.locked(func() {
		t := s.current
		loaded = t != nil && s.step.effect.Navigates && (!t.failed || t.status >= http.StatusBadRequest)
	})
	return loaded
}

// arrived fails if a step led to an error page.
func (s *Session) arrived(effect Effect) (err error) {
	s.locked(func() {
		switch t := s.current; {
		case t == nil || !effect.Navigates:
		case t.status >= http.StatusBadRequest:
			err = &Unsettled{Cause: StatusFailure(t.status), Received: true}
		case t.failed:
			err = &Unsettled{Cause: s.browser.explain(t.url+" could not be loaded", t.url), Received: true}
		}
	})
	return err
}

// Back returns to the previous page of the current tab.
func (s *Session) Back(ctx context.Context, wait Wait) (Effect, error) {
	t, err := s.tab()
	if err != nil {
		return Effect{}, err
	}
	return s.run(ctx, "", wait, func() error {
		var history struct {
			CurrentIndex int
			Entries      []struct {
				ID  int
				URL string
			}
		}
		if err := s.browser.conn.send(t.cdp, "Page.getNavigationHistory", nil).wait(ctx, &history); err != nil {
			return err
		}
		if history.CurrentIndex < 1 || history.Entries[history.CurrentIndex-1].URL == "about:blank" {
			return errors.New("there is no page to go back to")
		}
		entry := params{"entryId": history.Entries[history.CurrentIndex-1].ID}
		if err := s.browser.conn.send(t.cdp, "Page.navigateToHistoryEntry", entry).wait(ctx, nil); err != nil {
			return err
		}
		return s.await(ctx, func() bool { return s.step.effect.Navigates || s.step.effect.Routes })
	})
}

// Scroll moves the page by about a window's height.
func (s *Session) Scroll(ctx context.Context, down bool, wait Wait) (Effect, error) {
	return s.run(ctx, "", wait, func() error {
		return s.onPage(ctx, func(places []place) error {
			return places[0].call("scrollPane", params{"ref": 0, "pages": map[bool]float64{true: 0.9, false: -0.9}[down]}).into(ctx, nil)
		})
	})
}
