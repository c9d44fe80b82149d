package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/page/match"
)

// Session is a private window with its own cookies, storage and tabs. Its methods act on the current tab, and its
// fields do the other jobs.
type Session struct {
	Tabs      *Tabs
	DOM       *DOM
	Network   *Network
	Storage   *Storage
	Downloads *Downloads
	Screen    *Screen

	browser  *Browser
	id       cdp.BrowserContextID // It is "" in a lent browser, whose one session is the default context.
	settings Emulation
	purpose  Purpose // It is empty unless WarmSession has given the session.
	uses     int     // The number of sessions that have had its tab before it.
	monitor  *monitor
	closing  sync.Once

	// The monitor guards these.
	steps        *stepHistory
	handedOver   bool                   // A person is using the window.
	guardReports map[string]guardReport // What the page said of each input, by the input's token.
	lastFill     *filledField           // The field that the last action has filled, or nil.
	// typingIn is the field into which the last action has typed keys, if it has.
	typingIn *match.Candidate
	dialogs  []string // The messages of the last few dialogs.

	hasServiceWorker bool
	sharedWorkers    []target.ID
}

// NewSession opens a private window. The caller must Close it. In a browser that was launched to be Lent, there can
// be one session only, and it has every tab.
func (b *Browser) NewSession(ctx context.Context, settings Emulation) (*Session, error) {
	return b.openSession(ctx, settings, interceptNone)
}

// openSession is NewSession. The session holds requests at this level from the start, which saves a command.
func (b *Browser) openSession(ctx context.Context, settings Emulation, level interception) (*Session, error) {
	var id cdp.BrowserContextID
	if !b.options.Lent {
		created, err := ask(ctx, b.root(), target.CreateBrowserContext, target.CreateBrowserContextParams{DisposeOnDetach: new(true)})
		if err != nil {
			return nil, fmt.Errorf("open a browser session: %w", err)
		}
		id = created.BrowserContextID
	}
	s := newSession(b, id, settings)
	s.Network.interception = level
	s.monitor.locked(func() { b.sessions[id] = s })
	err := s.takeFirstTab(ctx, func() *call {
		return send(b.root(), target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: id})
	})
	if err != nil {
		s.dispose()
		return nil, fmt.Errorf("open a browser session: %w", err)
	}
	return s, nil
}

func newSession(b *Browser, id cdp.BrowserContextID, settings Emulation) *Session {
	m := &monitor{mu: &b.mu, changed: make(chan struct{}), gone: b.conn.done}
	s := &Session{
		browser:      b,
		id:           id,
		settings:     settings.Or(Emulation{Window: defaultWindow}),
		monitor:      m,
		steps:        &stepHistory{current: newStep()},
		guardReports: map[string]guardReport{},
	}
	s.Tabs = &Tabs{monitor: m}
	s.DOM = &DOM{tabs: s.Tabs}
	s.Screen = &Screen{monitor: m, tabs: s.Tabs}
	s.Downloads = &Downloads{monitor: m, browser: b.root(), context: id}
	s.Network = &Network{
		monitor:     m,
		tabs:        s.Tabs,
		steps:       s.steps,
		endpoints:   func() []endpoint { return b.endpointsOf(s) },
		statuses:    map[network.RequestID]int{},
		open:        map[network.RequestID]bool{},
		unanswered:  map[network.RequestID]bool{},
		connections: connectionLog{},
		keyring:     &access.Keyring{},
		answered:    map[fetch.RequestID]bool{},
	}
	s.Storage = &Storage{monitor: m, browser: b.root(), context: id, tabs: s.Tabs, network: s.Network, origins: map[string]bool{}}
	return s
}

// takeFirstTab asks the browser for a tab, and waits until that is set up.
func (s *Session) takeFirstTab(ctx context.Context, askForTab func() *call) error {
	downloadsEnabled, err := s.Downloads.enable(s.browser.scratch)
	if err != nil {
		return err
	}
	if err := waitAll(ctx, downloadsEnabled, askForTab()); err != nil {
		return err
	}
	var refused error
	err = s.monitor.await(ctx, func() bool {
		t := s.Tabs.current
		if t != nil {
			refused = t.emulationErr
		}
		return t != nil && t.ready
	})
	return cmp.Or(err, refused)
}

// addTab records a tab that the browser has opened. The caller holds the lock.
func (s *Session) addTab(id cdp.FrameID, attached endpoint) *tab {
	t := &tab{session: s, id: id, endpoint: attached, frames: map[cdp.FrameID]*frame{id: {id: id, endpoint: attached}}}
	step := s.steps.current
	if len(s.Tabs.all) > 0 {
		// A tab that a client of a lent browser has opened may stay empty, so no page is awaited in it.
		t.justOpened = step.running || s.browser.clients == 0
		step.tabRequestedAt = time.Time{}
		step.effect.Tab = true
	}
	if s.Tabs.current != nil {
		t.openedFrom = s.Tabs.current
		t.opener = s.Tabs.current.url
	}
	s.Tabs.add(t)
	step.activity++
	return t
}

// Close discards the window with its cookies and downloads. It does not wait for the browser, and no request that is
// held meanwhile is sent.
func (s *Session) Close() {
	s.Network.SetGates(func(Request) error { return errors.New("the session is closed") }, nil)
	s.Screen.Screencast(nil)
	s.closing.Do(func() {
		var wipes bool
		s.monitor.locked(func() { wipes = s.canBeWiped() })
		if wipes {
			s.browser.keepWiped(s)
			return
		}
		s.dispose()
	})
}

// dispose has the browser end the session's processes, and does not wait.
func (s *Session) dispose() {
	var disposed *call
	if s.id != "" {
		disposed = send(s.browser.root(), target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: s.id})
	}
	go func() {
		if disposed != nil {
			_ = disposed.wait(context.Background()) // This ends, since a browser that never answers is closed.
		}
		s.monitor.locked(func() { delete(s.browser.sessions, s.id) })
		if folder := s.Folder(); folder != "" {
			_ = os.RemoveAll(folder) // The browser's scratch folder goes with the browser in any case.
		}
	}()
}

// Alive reports whether the session's browser still answers.
func (s *Session) Alive() bool { return s.browser.Alive() }

// AwaitEnd blocks until the browser or the context has ended, and returns the reason.
func (s *Session) AwaitEnd(ctx context.Context) error {
	select {
	case <-s.monitor.gone:
		return ErrGone
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Pause gives the page some time before it is looked at again. It fails at once if the browser ends.
func (s *Session) Pause(ctx context.Context, duration time.Duration) error {
	return s.monitor.pause(ctx, duration)
}

// Folder returns a folder that the browser can read and that is removed with the session, or "" in a remote browser.
func (s *Session) Folder() string { return s.Downloads.folder }
