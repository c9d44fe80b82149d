package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

// Window is the size of a session's tabs, in CSS pixels. The zero value means 1280 by 800.
type Window struct{ Width, Height int }

// Session is a private window: its own cookies, storage and tabs. One tab is the current one.
type Session struct {
	Tabs      *Tabs
	DOM       *DOM
	Network   *Network
	Storage   *Storage
	Downloads *Downloads
	Screen    *Screen

	browser *Browser
	id      string
	folder  string // for downloads; "" in a remote browser
	window  Window

	// Guarded by browser.mu.
	gate      Gate
	screen    Gate
	answers   map[string]int  // the status of each request that passed the gate; 0 until it has one
	origins   map[string]bool // that its tabs have shown
	watching  bool
	holds     bool // see Hold
	unpooled  bool // see AvoidResends
	manual    bool // a person has it
	exchanges []Exchange
	film      func(picture []byte)
	tabs      []*tab
	current   *tab
	changed   chan struct{} // closed and replaced whenever an event changes something
	step      *step
	arrivals  map[string]string // what the page said of each guarded input, by token
	downloads []*Download
	dialogs   []string
	endless   []string      // timers and requests that were seen never to end
	failing   []string      // requests that failed while learning too
	released  chan struct{} // closed when the last held WebSocket message has gone
}

// NewSession opens a private window. The caller must Close it. In a browser that was launched to be Lent, there can
// be one session only, and it has every tab.
func (b *Browser) NewSession(ctx context.Context, window Window) (*Session, error) {
	return b.newSession(ctx, window, false)
}

func (b *Browser) newSession(ctx context.Context, window Window, holds bool) (*Session, error) {
	var created struct{ BrowserContextID string }
	if !b.options.Lent {
		if err := b.conn.send("", "Target.createBrowserContext", params{"disposeOnDetach": true}).wait(ctx, &created); err != nil {
			return nil, fmt.Errorf("open a browser session: %w", err)
		}
	}
	s := &Session{
		browser: b, id: created.BrowserContextID, window: cmp.Or(window, Window{1280, 800}), holds: holds,
		changed: make(chan struct{}), step: newStep(), arrivals: map[string]string{}, answers: map[string]int{}, origins: map[string]bool{},
	}
	s.Tabs, s.DOM, s.Network = &Tabs{s}, &DOM{s}, &Network{s}
	s.Storage, s.Downloads, s.Screen = &Storage{s}, &Downloads{s}, &Screen{s}
	b.mu.Lock()
	b.sessions[s.id] = s
	b.mu.Unlock()
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("open a browser session: %w", err)
	}
	return s, nil
}

// in adds the session's browser context, unless that is the default one, to a command's parameters.
func (s *Session) in(with params) params {
	if s.id != "" {
		with["browserContextId"] = s.id
	}
	return with
}

func (s *Session) open(ctx context.Context) (err error) {
	downloads := s.in(params{"behavior": "deny", "eventsEnabled": true})
	if s.browser.scratch != "" {
		if s.folder, err = os.MkdirTemp(s.browser.scratch, "downloads-"); err != nil {
			return err
		}
		downloads["behavior"], downloads["downloadPath"] = "allowAndName", s.folder
	}
	conn := s.browser.conn
	if err := waitAll(ctx,
		conn.send("", "Browser.setDownloadBehavior", downloads),
		conn.send("", "Target.createTarget", s.in(params{"url": "about:blank"})),
	); err != nil {
		return err
	}
	return s.await(ctx, func() bool { return s.current != nil && s.current.ready })
}

// Close discards the window with its cookies and downloads. It does not wait for the browser, and no request that is
// held meanwhile is sent.
func (s *Session) Close() {
	s.Network.SetGates(func(Request) error { return errors.New("the session is closed") }, nil)
	var disposed *call
	if s.id != "" {
		disposed = s.browser.conn.send("", "Target.disposeBrowserContext", s.in(params{}))
	}
	go func() {
		if disposed != nil { // A browser that never answers is ended.
			_ = disposed.wait(context.Background(), nil)
		}
		s.locked(func() { delete(s.browser.sessions, s.id) })
		if s.folder != "" {
			_ = os.RemoveAll(s.folder) // The browser's scratch folder goes with the browser in any case.
		}
	}()
}

func (s *Session) locked(do func()) {
	s.browser.mu.Lock()
	defer s.browser.mu.Unlock()
	do()
}

func (s *Session) notify() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// await returns once done, which is called under the lock, is true.
func (s *Session) await(ctx context.Context, done func() bool) error {
	for {
		var changed chan struct{}
		s.locked(func() {
			if !done() {
				changed = s.changed
			}
		})
		if changed == nil {
			return nil
		}
		select {
		case <-changed:
		case <-s.browser.conn.done:
			return ErrGone
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// awaitUntil is await that also returns, with no error, at a deadline.
func (s *Session) awaitUntil(ctx context.Context, deadline time.Time, done func() bool) error {
	timeUp := errors.New("time is up")
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, timeUp)
	defer cancel()
	if err := s.await(ctx, done); !errors.Is(err, timeUp) {
		return err
	}
	return nil
}

// addTab makes a new tab the current one, as a person's browser does.
func (s *Session) addTab(id, cdp string) *tab {
	t := &tab{session: s, id: id, cdp: cdp, frames: map[string]*frame{id: {id: id, cdp: cdp}}}
	if len(s.tabs) > 0 {
		t.fresh = s.step.running || s.browser.lent == 0
		s.step.opening, s.step.effect.Tab = time.Time{}, true
	}
	s.tabs, s.current = append(s.tabs, t), t
	s.step.activity++
	return t
}

func (s *Session) dropTab(t *tab) {
	s.tabs = slices.DeleteFunc(s.tabs, func(other *tab) bool { return other == t })
	if s.current == t {
		s.current = nil
		if len(s.tabs) > 0 {
			s.current = s.tabs[len(s.tabs)-1]
		}
	}
	s.step.activity++
}

// tab returns the current tab.
func (s *Session) tab() (t *tab, err error) {
	s.locked(func() {
		switch t = s.current; {
		case t == nil:
			err = errors.New("the page closed its last tab")
		case t.crashed:
			err = ErrCrashed
		}
	})
	return t, err
}

// List returns the address of each tab, oldest first, and the index of the current one.
func (part *Tabs) List() (urls []string, current int) {
	s := part.session
	s.locked(func() {
		for _, t := range s.tabs {
			urls = append(urls, t.url)
		}
		current = slices.Index(s.tabs, s.current)
	})
	return urls, current
}

// URL returns the current tab's address.
func (s *Session) URL() string {
	urls, current := s.Tabs.List()
	if current < 0 {
		return ""
	}
	return urls[current]
}

// Switch makes the tab at an index of Tabs the current one.
func (part *Tabs) Switch(ctx context.Context, index int) (err error) {
	s := part.session
	var t *tab
	s.locked(func() {
		if index < 0 || index >= len(s.tabs) {
			err = fmt.Errorf("there is no tab %d: %d are open", index+1, len(s.tabs))
			return
		}
		t = s.tabs[index]
		s.current = t
	})
	if err != nil {
		return err
	}
	return s.browser.conn.send(t.cdp, "Page.bringToFront", nil).wait(ctx, nil)
}

// SwitchToFrame makes the tab whose main frame has this id the current one.
func (part *Tabs) SwitchToFrame(ctx context.Context, frame string) error {
	s := part.session
	index := -1
	// A tab that a client has just opened may be a moment in coming.
	if err := s.awaitUntil(ctx, time.Now().Add(time.Second), func() bool {
		index = slices.IndexFunc(s.tabs, func(t *tab) bool { return t.frames[frame] != nil && t.ready })
		return index >= 0
	}); err != nil {
		return err
	}
	if index < 0 {
		return fmt.Errorf("no tab has the frame %q", frame)
	}
	return s.Tabs.Switch(ctx, index)
}

// Alive reports whether the session's browser still answers.
func (s *Session) Alive() bool { return s.browser.Alive() }

// Folder returns a folder that the browser can read and that goes with the session, or "" in a remote browser.
func (s *Session) Folder() string { return s.folder }

// Tabs are a session's tabs.
type Tabs struct{ session *Session }
