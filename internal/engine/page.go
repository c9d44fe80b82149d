package engine

import (
	"context"

	"github.com/rote/rote/internal/action/cache"
	"github.com/rote/rote/internal/browser"
)

// Page is a private browser session with a project's cache.
type Page struct {
	cache.Page
	Session *browser.Session
	// Own is the browser that the page has to itself and can lend, or nil.
	Own *browser.Browser

	engine *Engine
}

// NewPage opens a page, in a browser of its own if that is to be lent. The caller must Close it.
func (e *Engine) NewPage(ctx context.Context, project string, window browser.Window, lent bool) (*Page, error) {
	p := &Page{engine: e, Page: cache.Page{Settings: e.cache, Entries: e.Store.Entries, Project: project, Timeout: e.stepTimeout, Warn: e.Report}}
	var err error
	if !lent {
		p.Session, err = e.session(ctx, window, (*browser.Browser).NewSession)
	} else if p.Own, err = e.ownBrowser(ctx); err == nil {
		p.Session, err = p.Own.NewSession(ctx, window)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	p.Attach(p.Session)
	return p, nil
}

func (e *Engine) ownBrowser(ctx context.Context) (*browser.Browser, error) {
	options := e.browserOptions()
	options.Lent = true
	b, err := browser.Launch(ctx, options)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		b.Close()
		return nil, errClosed
	}
	e.lent[b] = true
	return b, nil
}

// Close discards the page with its cookies.
func (p *Page) Close() {
	if p.Session != nil {
		p.Session.Close()
	}
	if p.Own != nil {
		p.Own.Close()
		p.engine.mu.Lock()
		defer p.engine.mu.Unlock()
		delete(p.engine.lent, p.Own)
	}
}
