package main

import (
	"context"
	"fmt"
	"time"

	"github.com/rote/rote"
)

// cached is Rote's page, with every check on. Each action is taught once, and must be a hit from then on.
type cached struct {
	ctx    context.Context
	page   *rote.Page
	taught map[string]bool
}

// engine opens Rote on a data folder of this name. Its settings are the defaults, apart from those given.
func (b *bench) engine(name string, settings map[string]string) (*rote.Engine, error) {
	options := rote.Options{Data: b.folder(name), Browser: b.chromium, Python: b.python, AllowUnjailed: true, Getenv: func(key string) string { return settings[key] }}
	if settings["ROTE_MODEL"] == "" {
		options.Model = "none"
	}
	engine, err := rote.Open(b.ctx, options)
	if err == nil {
		b.Cleanup(func() { _ = engine.Close() })
	}
	return engine, err
}

func (b *bench) newCached(name string, settings map[string]string) (*cached, error) {
	engine, err := b.engine(name, settings)
	if err != nil {
		return nil, err
	}
	page, err := engine.NewPage(b.ctx, rote.PageOptions{})
	return &cached{b.ctx, page, map[string]bool{}}, err
}

func (c *cached) act(instruction, value string, lesson rote.Action) error {
	options := rote.ActionOptions{CacheOnly: c.taught[instruction]}
	if value != "" {
		options.Variables = map[string]string{"value": value}
	}
	if !options.CacheOnly {
		options.Teach, c.taught[instruction] = []rote.Action{lesson}, true
	}
	result, err := c.page.Act(c.ctx, instruction, options)
	if err == nil && (result.Warning != "" || options.CacheOnly && result.Cache.Status != "HIT") {
		err = fmt.Errorf("%s: %+v", instruction, result)
	}
	return err
}

func (c *cached) open(url string) error { return c.page.Goto(c.ctx, url, nil) }

func (c *cached) form(url string, a applicant) (time.Duration, error) {
	start := time.Now()
	err := c.open(url)
	for _, step := range []struct{ instruction, selector, method, value string }{
		{"type %value% into First name", "#first", "fill", a.First},
		{"type %value% into Last name", "#last", "fill", a.Last},
		{"type %value% into Email", "#email", "fill", a.Email},
		{"choose %value% as the Country", "#country", "selectOptionFromDropdown", a.Country},
		{"accept the terms", "#terms", "click", ""},
		{"click Send", "#send", "click", ""},
	} {
		lesson := rote.Action{Selector: step.selector, Method: step.method}
		if step.value != "" {
			lesson.Arguments = []string{"%value%"}
		}
		if err == nil {
			err = c.act(step.instruction, step.value, lesson)
		}
	}
	return time.Since(start), err
}

func (c *cached) remove(row int) (time.Duration, error) {
	start := time.Now()
	err := c.act("click Delete in the row of %value%", orderName(row), rote.Action{Selector: rowButton(row)})
	return time.Since(start), err
}
