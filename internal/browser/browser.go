// Package browser drives Chromium: it reads pages, sends trusted input that only the intended element can receive,
// knows when a page has finished reacting, and holds every request that could change a site until it is let through.
package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/internal/proc"
)

// Browser is one Chromium. It is safe for concurrent use; each of its sessions is for one goroutine.
type Browser struct {
	Version string

	options Options
	conn    *conn
	process *proc.Process // nil for a browser that someone else started
	scratch string

	// mu guards all state that events change, in the sessions and tabs too.
	mu       sync.Mutex
	sessions map[string]*Session    // by browser context
	targets  map[string]*attachment // by DevTools session
	lent     int                    // to so many clients
	spare    *spare
	warmed   bool // WarmSession has been called
}

// attachment is a DevTools session: a tab's own, or that of a frame from another site.
type attachment struct {
	tab    *tab
	frames map[int]*frame // by execution context
}

// Alive reports whether the browser still answers.
func (b *Browser) Alive() bool {
	select {
	case <-b.conn.done:
		return false
	default:
		return true
	}
}

// Close ends a browser that Launch started, and disconnects from any other.
func (b *Browser) Close() {
	if b.process != nil {
		b.process.Stop()
	}
	_ = b.conn.transport.Close()
	<-b.conn.done
}

// hungAfter is how long a browser may say nothing at all when it has been asked something.
const hungAfter = 15 * time.Second

// watch ends a browser that hangs, so that what waits for it fails, and it can be replaced.
func (b *Browser) watch() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	// Ticks are counted, since time also passes while Rote itself is suspended.
	for silent, heard := time.Duration(0), int64(0); silent < hungAfter; {
		select {
		case <-b.conn.done:
			return
		case <-ticker.C:
		}
		if now := b.conn.heard.Load(); now != heard || silent == 0 && !b.conn.waiting() {
			silent, heard = 0, now
		} else if silent += time.Second; silent == time.Second { // What is awaited may be slow by right, and this is not.
			go func() { _ = b.conn.send("", "Browser.getVersion", nil).wait(context.Background(), nil) }()
		}
	}
	b.Close()
}

// explain adds to a failure to reach an address what the proxy knows of it.
func (b *Browser) explain(failure, address string) error {
	if b.options.Proxy != nil {
		if cause := b.options.Proxy.Why(address); cause != nil {
			return &Failure{Cause: fmt.Errorf("%s: %w", strings.Replace(failure, "net::ERR_SOCKS_CONNECTION_FAILED", "no connection", 1), cause)}
		}
	}
	return &Failure{Cause: errors.New(failure)}
}

// autoAttach has no filter, because a worker that a filter leaves out still waits to be let run.
var autoAttach = params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}

// event has the fields of every event that Rote reads.
type event struct {
	SessionID  string
	TargetInfo struct{ TargetID, Type, BrowserContextID string }

	FrameID, ParentFrameID, Reason, Disposition string
	Frame                                       struct{ ID, ParentID, URL, URLFragment, UnreachableURL string }
	URL, Type, Message, DefaultPrompt           string

	Context struct {
		ID      int
		Name    string
		AuxData struct {
			FrameID   string
			IsDefault bool
		}
	}
	ExecutionContextID int
	Name, Payload      string

	RequestID, NetworkID, LoaderID, ResourceType string
	Request                                      struct {
		URL, Method, PostData string
		HasPostData           bool
		Headers               map[string]string
	}
	Response, RedirectResponse struct{ Status int }

	Data      any
	ErrorText string
	Canceled  bool

	GUID, SuggestedFilename, State string
	ReceivedBytes                  float64
}

func (b *Browser) handle(session, method string, data []byte) {
	if method == "Page.screencastFrame" {
		b.passFrame(session, data)
		return
	}
	apply, known := handlers[method]
	if !known && method != "Target.attachedToTarget" && method != "Target.detachedFromTarget" &&
		method != "Browser.downloadWillBegin" && method != "Browser.downloadProgress" {
		return
	}
	var e event
	_ = json.Unmarshal(data, &e) // A field of another type in an event that does not use it stays empty.
	b.mu.Lock()
	defer b.mu.Unlock()
	switch method {
	case "Target.attachedToTarget":
		b.attach(session, &e)
	case "Target.detachedFromTarget":
		b.detach(e.SessionID)
	case "Browser.downloadWillBegin", "Browser.downloadProgress":
		for _, s := range b.sessions {
			s.noteDownload(&e)
		}
	default:
		if from := b.targets[session]; from != nil {
			apply(from.tab, session, &e)
			from.tab.session.notify()
		}
	}
}

func (b *Browser) attach(parent string, e *event) {
	if e.TargetInfo.Type == "browser" { // Lend has asked for it.
		return
	}
	var t *tab
	if from := b.targets[parent]; from != nil && e.TargetInfo.Type == "iframe" {
		t = from.tab
	} else if s := cmp.Or(b.sessions[e.TargetInfo.BrowserContextID], b.sessions[""]); s != nil && e.TargetInfo.Type == "page" {
		t = s.addTab(e.TargetInfo.TargetID, e.SessionID)
	} else {
		// A worker, or a tab of someone else who shares this browser.
		go func() {
			_ = b.conn.send(e.SessionID, "Runtime.runIfWaitingForDebugger", nil).wait(context.Background(), nil)
			_ = b.conn.send(parent, "Target.detachFromTarget", params{"sessionId": e.SessionID}).wait(context.Background(), nil)
		}()
		return
	}
	b.targets[e.SessionID] = &attachment{tab: t, frames: map[int]*frame{}}
	go t.prepare(e.SessionID)
}

func (b *Browser) detach(session string) {
	from := b.targets[session]
	if from == nil {
		return
	}
	from.tab.dropContexts(session)
	delete(b.targets, session)
	b.conn.abandon(session, "the tab or frame has closed")
	if session == from.tab.cdp {
		from.tab.session.dropTab(from.tab)
	}
	from.tab.session.notify()
}
