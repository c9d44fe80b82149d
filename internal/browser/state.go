package browser

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/rote/rote/internal/profile"
)

// Cookies returns all of the session's.
func (part *Storage) Cookies(ctx context.Context) ([]profile.Cookie, error) {
	s := part.session
	var reply struct{ Cookies []profile.Cookie }
	err := s.browser.conn.send("", "Storage.getCookies", s.in(params{})).wait(ctx, &reply)
	for i, cookie := range reply.Cookies {
		reply.Cookies[i].Expires = max(cookie.Expires, 0)
	}
	return reply.Cookies, err
}

// SetCookies sets those that the browser accepts, as it would from a site.
func (part *Storage) SetCookies(ctx context.Context, cookies []profile.Cookie) error {
	s := part.session
	var sent []*call
	for _, cookie := range cookies {
		sent = append(sent, s.browser.conn.send("", "Storage.setCookies", s.in(params{"cookies": []profile.Cookie{cookie}})))
	}
	if err := waitAll(ctx, sent...); !movedOn(err) {
		return err
	}
	return nil
}

// Restore gives a session that has opened no page yet a state to start from.
func (part *Storage) Restore(ctx context.Context, state profile.State) error {
	s := part.session
	err := s.Storage.SetCookies(ctx, state.Cookies)
	if err == nil {
		err = s.atOrigins(ctx, slices.Sorted(maps.Keys(state.Storage)), func(origin string, p place) error {
			return p.call("setStorage", state.Storage[origin]).into(ctx, nil)
		})
	}
	s.locked(func() { clear(s.origins) })
	if err != nil {
		return fmt.Errorf("restore the profile: %w", err)
	}
	return nil
}

// State returns the session's cookies, and the storage of the sites that its tabs have shown. For other sites it
// keeps that of the state which it started from.
func (part *Storage) State(ctx context.Context, start profile.State) (state profile.State, err error) {
	s := part.session
	if state.Cookies, err = s.Storage.Cookies(ctx); err != nil {
		return start, err
	}
	var origins []string
	s.locked(func() { origins = slices.Sorted(maps.Keys(s.origins)) })
	state.Storage = map[string]map[string]string{}
	maps.Copy(state.Storage, start.Storage)
	return state, s.atOrigins(ctx, origins, func(origin string, p place) error {
		var items map[string]string
		err := p.call("getStorage", nil).into(ctx, &items)
		if err == nil {
			state.Storage[origin] = items
		}
		return err
	})
}

// noteOrigin notes a site whose storage may change. It is called under the lock.
func (s *Session) noteOrigin(address string) {
	const most = 100
	if u, err := url.Parse(address); err == nil && (u.Scheme == "http" || u.Scheme == "https") && len(s.origins) < most {
		s.origins[u.Scheme+"://"+u.Host] = true
	}
}

// atOrigins opens an empty page of each origin, in a tab of its own. The sites receive nothing.
func (s *Session) atOrigins(ctx context.Context, origins []string, do func(origin string, p place) error) error {
	if len(origins) == 0 {
		return nil
	}
	if err := s.Network.Intercept(ctx); err != nil {
		return err
	}
	conn := s.browser.conn
	var created struct{ TargetID string }
	if err := conn.send("", "Target.createTarget", s.in(params{"url": "about:blank", "background": true})).wait(ctx, &created); err != nil {
		return err
	}
	var t *tab
	err := s.await(ctx, func() bool {
		i := slices.IndexFunc(s.tabs, func(t *tab) bool { return t.id == created.TargetID && t.ready })
		if i >= 0 {
			t = s.tabs[i]
			t.blank = true
		}
		return i >= 0
	})
	for i := 0; i < len(origins) && err == nil; i++ {
		var p place
		if err = conn.send(t.cdp, "Page.navigate", params{"url": origins[i] + "/"}).wait(ctx, nil); err == nil {
			err = s.await(ctx, func() bool {
				p = place{*t.frames[t.id], t}
				return t.url == origins[i]+"/" && p.world != 0 && !t.parsing
			})
		}
		if err == nil {
			err = do(origins[i], p)
		}
	}
	if closing := conn.send("", "Target.closeTarget", params{"targetId": created.TargetID}).wait(ctx, nil); err == nil && closing == nil {
		err = s.await(ctx, func() bool { return !slices.Contains(s.tabs, t) })
	}
	return err
}

// AwaitClosed returns when a person has closed the session's last tab.
func (part *Tabs) AwaitClosed(ctx context.Context) error {
	s := part.session
	return s.await(ctx, func() bool { return len(s.tabs) == 0 })
}

// AwaitEnd returns when the browser or the context has ended.
func (s *Session) AwaitEnd(ctx context.Context) error {
	select {
	case <-s.browser.conn.done:
		return ErrGone
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Origin returns the origin of one of the current tab's frames.
func (part *DOM) Origin(ctx context.Context, frame string) (origin string, err error) {
	s := part.session
	p, err := s.place(frame)
	if err == nil {
		err = p.call("getOrigin", nil).into(ctx, &origin)
	}
	return origin, stale(err)
}

// HandOver opens an address for a person, who from then on answers the page's dialogs and sizes its window.
func (s *Session) HandOver(ctx context.Context, raw string) error {
	address, err := Address(raw)
	if err != nil {
		return err
	}
	t, err := s.tab()
	if err != nil {
		return err
	}
	s.locked(func() { s.manual = true })
	conn := s.browser.conn
	var reply struct{ ErrorText string }
	if err := conn.send(t.cdp, "Emulation.clearDeviceMetricsOverride", nil).wait(ctx, nil); err != nil {
		return err
	}
	err = conn.send(t.cdp, "Page.navigate", params{"url": address}).wait(ctx, &reply)
	if err == nil && reply.ErrorText != "" && reply.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" {
		err = fmt.Errorf("open %s: %s", address, reply.ErrorText)
	}
	return err
}

// Storage is a session's cookies and local storage.
type Storage struct{ session *Session }
