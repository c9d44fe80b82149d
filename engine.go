// Package rote has a model do a web task once, and after that reruns the task with new values and no model.
//
// Open an Engine, and Run a task whose changing values stand in @{{brackets}}. The first run of each template learns
// a Python script, and later runs execute it.
package rote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/llm/provider"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/store"
)

// Options configure an Engine. An empty field takes its setting from the environment, and then its default.
type Options struct {
	Data    string // ROTE_DATA: the data folder
	Model   string // ROTE_MODEL: openai/NAME, anthropic/NAME, google/NAME, ollama/NAME, local or none
	Browser string // ROTE_BROWSER: a program or a CDP URL
	Python  string // ROTE_PYTHON: a program

	// Headed shows the browser's window.
	Headed bool
	// AllowUnjailed runs scripts on a system that cannot jail them. Without it, such a run fails.
	AllowUnjailed bool
	// Progress gets a line for each step and each warning, with secrets masked. Nil discards them.
	Progress io.Writer
	// Getenv looks up the settings that have no field here, such as API keys. Nil means os.Getenv.
	Getenv func(name string) string
}

// Engine runs tasks. It is safe for concurrent use, and starts Chromium, Python and a local model only when needed.
type Engine struct {
	options     Options
	store       *store.Store
	model       *llm.Model // nil for none
	limits      sandbox.Limits
	stepTimeout time.Duration

	mu      sync.Mutex
	browser *browser.Browser
	python  *sandbox.Python
	closed  bool

	reporting sync.Mutex
}

// Open opens the data folder, and creates it if need be. The caller must Close the engine.
func Open(ctx context.Context, options Options) (*Engine, error) {
	e := &Engine{}
	err := e.configure(options)
	if err == nil {
		e.model, err = provider.Open(e.modelConfig())
	}
	if err == nil {
		e.store, err = store.Open(ctx, e.options.Data)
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
	var err error
	if e.model != nil {
		if closer, ok := e.model.Provider.(io.Closer); ok {
			err = closer.Close()
		}
	}
	return errors.Join(err, e.store.Close())
}

func (e *Engine) report(line string) {
	e.reporting.Lock()
	defer e.reporting.Unlock()
	_, _ = fmt.Fprintln(e.options.Progress, line) // A run does not fail for want of its progress.
}

func (e *Engine) browserOptions() browser.Options {
	return browser.Options{Program: e.options.Browser, Headed: e.options.Headed}
}

// runningBrowser starts the browser on first use, and again if it has died.
func (e *Engine) runningBrowser(ctx context.Context) (*browser.Browser, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.closed:
		return nil, errors.New("the engine is closed")
	case e.browser != nil && e.browser.Alive():
		return e.browser, nil
	case e.browser != nil:
		e.browser.Close()
	case e.browserOptions().Unsandboxed():
		e.report("note: Chromium runs without its own sandbox, since Rote runs as root")
	}
	var err error
	e.browser, err = browser.Launch(ctx, e.browserOptions())
	return e.browser, err
}

// interpreter finds Python on first use.
func (e *Engine) interpreter(ctx context.Context) (*sandbox.Python, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.python != nil {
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
		return fmt.Errorf("scripts cannot be jailed here, and AllowUnjailed is not set: %w", python.Unjailed)
	default:
		e.report("warning: scripts run in an isolated interpreter, but can reach your files and network: " + python.Unjailed.Error())
	}
	return nil
}
