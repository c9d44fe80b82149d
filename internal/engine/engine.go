// Package engine owns what runs and pages share: the settings, the store, the model, the browser and Python. The Go API
// and the server are two fronts of it.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rote/rote/internal/action/cache"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/guard"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/llm/provider"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/store"
)

// Options are those of the Go API, where they are described.
type Options struct {
	Data, Model, Browser, Python string
	Headed, AllowUnjailed        bool
	Progress                     io.Writer
	Getenv                       func(name string) string
}

// Engine is safe for concurrent use. It starts Chromium, Python and a local model only when they are needed.
type Engine struct {
	Store    *store.Store
	Model    *llm.Model // nil for none
	Policy   run.Policy
	MaxFiles int64   // of a workspace, in bytes
	Watcher  Watcher // or nil; it must be set before the engine is used

	options     Options
	limits      sandbox.Limits
	stepTimeout time.Duration
	cache       cache.Settings
	judge       *llm.Model // of results; nil for none
	ffmpeg      string
	runsAge     time.Duration
	runsMost    int
	pruned      atomic.Int64 // when, in Unix seconds
	proxy       *guard.Proxy // nil unless the engine is guarded

	mu      sync.Mutex
	browser *browser.Browser
	python  *sandbox.Python
	lent    map[*browser.Browser]bool // the browsers that pages have to themselves
	closed  bool

	reporting sync.Mutex
}

// Watcher is told what an engine does, in the place of the Options' Progress.
type Watcher interface {
	Report(line string)
	// Began is told of each run that has got a record, and Ended of what that record then says.
	Began(id string, run Run, script string)
	Ended(id string, run Run, outcome store.Outcome, took time.Duration)
}

// Open opens the data folder, and creates it if need be. The caller must Close the engine.
func Open(ctx context.Context, options Options) (*Engine, error) {
	e := &Engine{lent: map[*browser.Browser]bool{}}
	err := e.configure(options)
	if err == nil {
		e.Model, err = provider.Open(e.modelConfig())
	}
	if e.judge = e.Model; err == nil && e.modelConfig().Judge().Choose() != e.modelConfig().Choose() {
		e.judge, err = provider.Open(e.modelConfig().Judge())
	}
	if err == nil {
		e.Store, err = store.Open(ctx, e.place())
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (e *Engine) modelConfig() provider.Config {
	o := e.options
	return provider.Config{Name: o.Model, Getenv: o.Getenv, Folder: filepath.Join(o.Data, "models"), Progress: o.Progress}
}

// Close ends every program that the engine started. Runs that are under way fail.
func (e *Engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed = true; e.browser != nil {
		e.browser.Close()
	}
	for own := range e.lent {
		own.Close()
	}
	if e.python != nil {
		e.python.Close()
	}
	if e.proxy != nil {
		e.proxy.Close()
	}
	var err error
	for _, model := range slices.Compact([]*llm.Model{e.Model, e.judge}) {
		if model == nil {
			continue
		}
		if closer, ok := model.Provider.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return errors.Join(err, e.Store.Close())
}

// Report tells the operator of a step or a warning.
func (e *Engine) Report(line string) {
	if e.Watcher != nil {
		e.Watcher.Report(line)
		return
	}
	e.reporting.Lock()
	defer e.reporting.Unlock()
	_, _ = fmt.Fprintln(e.options.Progress, line) // A run does not fail for want of its progress.
}

func (e *Engine) browserOptions() browser.Options {
	options := browser.Options{Program: e.options.Browser, Headed: e.options.Headed}
	if e.proxy != nil {
		options.Proxy = e.proxy
	}
	return options
}

// Guard sends all that browsers and scripts ask of the network through a guard. It must come before their first use.
func (e *Engine) Guard(g guard.Guard) (err error) {
	if e.browserOptions().IsRemote() {
		return errors.New("ROTE_BROWSER is a CDP URL, and the addresses that such a browser reaches cannot be guarded; set it to a program")
	}
	e.proxy, err = guard.Listen(g)
	return err
}

// Setting returns a setting from the environment.
func (e *Engine) Setting(name string) string { return e.options.Getenv(name) }

var errClosed = errors.New("the engine is closed")

// session opens one in the shared browser. A browser that turns out to have ended is replaced first.
func (e *Engine) session(ctx context.Context, window browser.Window, open opener) (session *browser.Session, err error) {
	for range 2 {
		var b *browser.Browser
		if b, err = e.runningBrowser(ctx); err != nil {
			break
		}
		if session, err = open(b, ctx, window); !errors.Is(err, browser.ErrGone) {
			break
		}
		b.Close()
	}
	return session, err
}

type opener func(*browser.Browser, context.Context, browser.Window) (*browser.Session, error)

func (e *Engine) warmSession(ctx context.Context, window browser.Window) (*browser.Session, error) {
	return e.session(ctx, window, (*browser.Browser).WarmSession)
}

// runningBrowser starts the browser on first use, and again if it has died.
func (e *Engine) runningBrowser(ctx context.Context) (*browser.Browser, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.closed:
		return nil, errClosed
	case e.browser != nil && e.browser.Alive():
		return e.browser, nil
	case e.browser != nil:
		e.browser.Close()
	case e.browserOptions().Unsandboxed():
		e.Report("note: Chromium runs without its own sandbox, since Rote runs as root")
	}
	var err error
	e.browser, err = browser.Launch(ctx, e.browserOptions())
	return e.browser, err
}

// Python finds Python on first use.
func (e *Engine) Python(ctx context.Context) (*sandbox.Python, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errClosed
	} else if e.python != nil {
		return e.python, nil
	}
	python, err := sandbox.Find(ctx, e.options.Python)
	if err == nil {
		err = e.admit(python)
	}
	if err != nil {
		return nil, err
	}
	e.python = python
	return python, nil
}

// admit refuses an interpreter that cannot be jailed, or else warns of it.
func (e *Engine) admit(python *sandbox.Python) error {
	switch {
	case python.Unjailed == nil:
	case !e.options.AllowUnjailed:
		return fmt.Errorf("scripts cannot be jailed here, and neither --allow-unjailed nor AllowUnjailed is set: %w", python.Unjailed)
	default:
		e.Report("warning: scripts run in an isolated interpreter, but can reach your files and network: " + python.Unjailed.Error())
	}
	return nil
}
