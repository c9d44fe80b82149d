// Package engine owns what runs and pages share: the settings, the store, the model, the browser and Python.
//
// Every task goes through Engine.RunTask, whether it comes from the command, the Go API, a batch, MCP or the server.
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
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/llm/provider"
	"github.com/rote/rote/internal/outbound"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/trust"
	"github.com/rote/rote/internal/warm"
)

// Engine is safe for concurrent use. It starts Chromium, Python and a local model only when they are needed.
type Engine struct {
	Store     *store.Store
	Model     *llm.Model // nil for none
	Policy    run.Policy
	MaxFiles  int64         // the most bytes that a workspace may hold
	LearnIdle time.Duration // how long a run waits for its caller's answer
	Observer  Observer      // may be nil; set it before the engine is used

	options          Options
	limits           sandbox.Limits
	stepTimeout      time.Duration
	recheckAfter     time.Duration
	trustsSmallModel bool
	maxItems         int
	cache            cache.Settings
	judge            *llm.Model // checks results; nil for none
	ffmpeg           string
	runsTTL          time.Duration
	runsMax          int
	lastPruned       atomic.Int64 // in Unix seconds
	browsers         *browserPool
	warm             *warm.Store

	router      outbound.Router
	relay       *outbound.Relay // nil unless there is a guard or a proxy
	authorities func() (trust.Authorities, error)
	emulation   browser.Emulation // the defaults for runs and pages

	pythonMu sync.Mutex
	python   *sandbox.Python // nil until it is first needed
	parser   *pycode.Parser
	closed   bool

	progressMu sync.Mutex // keeps the lines on Options.Progress whole
}

// Observer is told what an engine does. An engine that has one does not report to Options.Progress.
type Observer interface {
	Info(line string)
	Warn(line string)
	// RunBegan is called once a run has a record, and RunEnded once that record has its outcome.
	RunBegan(id string, request Request, script string)
	RunEnded(id string, request Request, outcome store.Outcome, took time.Duration)
}

var errClosed = errors.New("the engine is closed")

// Open opens the data folder, and creates it if need be. The caller must Close the engine.
func Open(ctx context.Context, options Options) (*Engine, error) {
	e := &Engine{}
	if err := e.configure(options); err != nil {
		return nil, err
	}
	if err := e.openModels(); err != nil {
		return nil, err
	}
	var err error
	if e.Store, err = store.Open(ctx, e.place()); err != nil {
		return nil, err
	}
	if err := e.openRelay(); err != nil {
		return nil, errors.Join(err, e.Store.Close())
	}
	e.browsers = newBrowserPool(e.browserOptions, e.Report)
	e.warm = warm.NewStore(e.router.NewTransport())
	return e, nil
}

func (e *Engine) openModels() (err error) {
	config := e.modelConfig()
	if e.Model, err = provider.Open(config); err != nil {
		return err
	}
	e.judge = e.Model
	if config.Judge().Choose() != config.Choose() {
		e.judge, err = provider.Open(config.Judge())
	}
	return err
}

func (e *Engine) modelConfig() provider.Config {
	o := e.options
	return provider.Config{Name: o.Model, Getenv: o.Getenv, Folder: filepath.Join(o.Data, "models"), Progress: o.Progress}
}

// Close ends every program that the engine started. Runs that are under way fail.
func (e *Engine) Close() error {
	e.pythonMu.Lock()
	defer e.pythonMu.Unlock()
	e.closed = true
	e.browsers.close()
	e.warm.Close()
	if e.python != nil {
		e.python.Close()
	}
	e.closeRelay()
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

// Report gives the operator a line of progress.
func (e *Engine) Report(line string) {
	if e.Observer != nil {
		e.Observer.Info(line)
		return
	}
	e.progressMu.Lock()
	defer e.progressMu.Unlock()
	_, _ = fmt.Fprintln(e.options.Progress, line) // A run does not fail because its progress cannot be shown.
}

// Warn gives the operator a warning.
func (e *Engine) Warn(line string) {
	if e.Observer != nil {
		e.Observer.Warn(line)
		return
	}
	e.Report("warning: " + line)
}

func (e *Engine) browserOptions() browser.Options {
	options := browser.Options{Program: e.options.Browser, Headed: e.options.Headed, Authorities: e.authorities}
	if e.relay != nil {
		options.Relay = e.relay
	}
	return options
}

// Setting returns a setting from the environment.
func (e *Engine) Setting(name string) string { return e.options.Getenv(name) }

// Python returns the interpreter that runs scripts, and the parser that reads them. They are looked for on first use.
func (e *Engine) Python(ctx context.Context) (*sandbox.Python, *pycode.Parser, error) {
	e.pythonMu.Lock()
	defer e.pythonMu.Unlock()
	if e.closed {
		return nil, nil, errClosed
	}
	if e.python != nil {
		return e.python, e.parser, nil
	}
	python, err := sandbox.Find(ctx, e.options.Python)
	if err != nil {
		return nil, nil, err
	}
	if err := e.admit(python); err != nil {
		return nil, nil, err
	}
	e.python = python
	e.parser = pycode.NewParser(python)
	return e.python, e.parser, nil
}

// admit refuses an interpreter that cannot be jailed. With AllowUnjailed it only warns.
func (e *Engine) admit(python *sandbox.Python) error {
	if python.Unjailed == nil {
		return nil
	}
	if !e.options.AllowUnjailed {
		return fmt.Errorf("scripts cannot be jailed here, and neither --allow-unjailed nor AllowUnjailed is set: %w", python.Unjailed)
	}
	e.Warn("scripts run in an isolated interpreter, but can reach your files and network: " + python.Unjailed.Error())
	return nil
}
