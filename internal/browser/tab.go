package browser

import (
	"context"
	"strings"
	"time"
)

// tab is a page and its frames. Its fields are guarded by the browser's lock.
type tab struct {
	session *Session
	id      string // also the id of its main frame
	cdp     string // its DevTools session
	frames  map[string]*frame
	url     string
	status  int // of the last document
	dragged any // what the page is dragging

	ready   bool // its scripts are installed
	fresh   bool // a page opened it, and nothing has been loaded in it yet
	parsing bool // the document has come, but DOMContentLoaded has not
	failed  bool // it shows the browser's error page
	crashed bool
	filmed  bool
	blank   bool // every address gives it an empty page
}

type frame struct {
	id, parent string
	cdp        string
	main       int       // the execution context of the page's own scripts
	world      int       // Rote's isolated one
	requested  time.Time // when it asked for a navigation that has not yet started
	navigating bool      // from the start of a navigation until the new document, or the end of trying
	loading    bool      // until the load event
}

func (t *tab) frame(id string) *frame {
	if t.frames[id] == nil {
		t.frames[id] = &frame{id: id}
	}
	return t.frames[id]
}

// prepare sets up a tab or a cross-site frame that is waiting to run.
func (t *tab) prepare(cdp string) {
	conn := t.session.browser.conn
	calls := []*call{
		conn.send(cdp, "Page.enable", nil),
		conn.send(cdp, "Runtime.enable", nil),
		conn.send(cdp, "Runtime.addBinding", params{"name": arrivedBinding, "executionContextName": worldName}),
		conn.send(cdp, "Runtime.addBinding", params{"name": socketBinding}),
		conn.send(cdp, "Page.addScriptToEvaluateOnNewDocument", params{"source": pageScript, "runImmediately": true}),
		conn.send(cdp, "Page.addScriptToEvaluateOnNewDocument", params{"source": worldScript, "worldName": worldName, "runImmediately": true}),
		conn.send(cdp, "Network.enable", nil),
		conn.send(cdp, "Network.setBypassServiceWorker", params{"bypass": true}), // or its requests would pass unseen
		conn.send(cdp, "Target.setAutoAttach", autoAttach),
		conn.send(cdp, "Emulation.setFocusEmulationEnabled", params{"enabled": true}),
	}
	var manual, unpooled, holds bool
	if t.session.locked(func() { manual, unpooled, holds = t.session.manual, t.session.unpooled, t.session.holds }); holds {
		calls = append(calls, conn.hold(cdp))
	}
	if unpooled {
		calls = append(calls, conn.send(cdp, "Network.setExtraHTTPHeaders", closeAfterUse))
	}
	if cdp == t.cdp && !manual {
		calls = append(calls, conn.send(cdp, "Emulation.setDeviceMetricsOverride",
			params{"width": t.session.window.Width, "height": t.session.window.Height, "deviceScaleFactor": 1, "mobile": false}))
	}
	// These fail only if the target has closed, and then the next use of it says so.
	_ = waitAll(context.Background(), append(calls, conn.send(cdp, "Runtime.runIfWaitingForDebugger", nil))...)
	t.session.locked(func() {
		if t.ready = true; cdp == t.cdp {
			t.followFilm()
		}
		t.session.notify()
	})
}

func (t *tab) dropContexts(cdp string) {
	from := t.session.browser.targets[cdp]
	for id := range from.frames {
		t.dropContext(cdp, id)
	}
}

func (t *tab) dropContext(cdp string, id int) {
	from := t.session.browser.targets[cdp]
	if f := from.frames[id]; f != nil && f.cdp == cdp {
		if f.main == id {
			f.main = 0
		}
		if f.world == id {
			f.world = 0
		}
	}
	delete(from.frames, id)
}

// tell sends a command from an event handler, which cannot wait for the reply.
func (t *tab) tell(cdp, method string, with params) {
	go func() { _ = t.session.browser.conn.send(cdp, method, with).wait(context.Background(), nil) }()
}

// handlers apply the events of a tab and its frames, under the browser's lock.
var handlers = map[string]func(t *tab, cdp string, e *event){
	"Runtime.executionContextCreated": func(t *tab, cdp string, e *event) {
		if !e.Context.AuxData.IsDefault && e.Context.Name != worldName {
			return
		}
		f := t.frame(e.Context.AuxData.FrameID)
		if f.cdp != cdp {
			f.cdp, f.main, f.world = cdp, 0, 0
		}
		t.session.browser.targets[cdp].frames[e.Context.ID] = f
		if e.Context.AuxData.IsDefault {
			f.main = e.Context.ID
		} else {
			f.world = e.Context.ID
		}
	},
	"Runtime.executionContextDestroyed": func(t *tab, cdp string, e *event) { t.dropContext(cdp, e.ExecutionContextID) },
	"Runtime.executionContextsCleared":  func(t *tab, cdp string, _ *event) { t.dropContexts(cdp) },
	"Runtime.bindingCalled": func(t *tab, cdp string, e *event) {
		if e.Name == socketBinding {
			t.holdMessage(cdp, e)
			return
		}
		token, outcome, _ := strings.Cut(e.Payload, " ")
		t.session.arrivals[token] = outcome
	},

	"Page.frameAttached": func(t *tab, _ string, e *event) { t.frame(e.FrameID).parent = e.ParentFrameID },
	"Page.frameDetached": func(t *tab, _ string, e *event) {
		if e.Reason != "swap" && e.FrameID != t.id {
			delete(t.frames, e.FrameID)
			t.session.step.forget(e.FrameID)
		}
	},
	"Page.frameRequestedNavigation": func(t *tab, _ string, e *event) {
		t.session.step.activity++
		switch e.Disposition {
		case "currentTab":
			t.frame(e.FrameID).requested = time.Now()
		case "newTab", "newWindow":
			t.session.step.expectTab()
		}
	},
	"Page.windowOpen": func(t *tab, _ string, _ *event) { t.session.step.expectTab() },
	"Page.frameStartedLoading": func(t *tab, _ string, e *event) {
		f := t.frame(e.FrameID)
		f.requested, f.navigating, f.loading = time.Time{}, true, true
		t.session.step.activity++
	},
	"Page.frameStoppedLoading": func(t *tab, _ string, e *event) {
		f := t.frame(e.FrameID)
		f.navigating, f.loading = false, false
		if e.FrameID == t.id {
			t.parsing = false
		}
	},
	"Page.frameNavigated": func(t *tab, _ string, e *event) {
		f := t.frame(e.Frame.ID)
		f.parent, f.navigating, f.requested = e.Frame.ParentID, false, time.Time{}
		step := t.session.step
		step.activity++
		step.forget(f.id)
		if f.id != t.id {
			return
		}
		for id, other := range t.frames {
			if other != f {
				delete(t.frames, id)
				step.forget(id)
			}
		}
		t.url, t.parsing, t.fresh, t.failed = e.Frame.URL+e.Frame.URLFragment, f.loading, false, e.Frame.UnreachableURL != ""
		if t.failed {
			t.url = e.Frame.UnreachableURL
		} else {
			t.session.noteOrigin(t.url)
		}
		step.effect.Navigates = true
	},
	"Page.navigatedWithinDocument": func(t *tab, _ string, e *event) {
		f := t.frame(e.FrameID)
		f.requested, f.navigating = time.Time{}, false
		if e.FrameID == t.id {
			t.url, t.session.step.effect.Routes = e.URL, true
		}
	},
	"Page.domContentEventFired":    func(t *tab, cdp string, _ *event) { t.parsing = t.parsing && cdp != t.cdp },
	"Page.javascriptDialogOpening": (*tab).answerDialog,
	"Input.dragIntercepted":        func(t *tab, _ string, e *event) { t.dragged = e.Data },
	"Inspector.targetCrashed": func(t *tab, cdp string, _ *event) {
		t.crashed = t.crashed || cdp == t.cdp
		t.session.browser.conn.abandon(cdp, "the tab crashed")
	},

	"Network.requestWillBeSent": func(t *tab, cdp string, e *event) {
		t.session.step.begin(t, e)
		t.session.noteUnheld(e)
		t.session.noteAnswer(e.RequestID, e.RedirectResponse.Status)
		t.noteExchange(cdp, e)
	},
	"Network.responseReceived": func(t *tab, _ string, e *event) {
		if e.Type == "Document" && e.FrameID == t.id {
			t.status = e.Response.Status
		}
		t.session.noteAnswer(e.RequestID, e.Response.Status)
		t.session.step.noteStatus(e.RequestID, e.Response.Status)
		if e.Type == "Fetch" {
			t.session.step.answer(e.RequestID)
		}
	},
	"Network.loadingFinished": func(t *tab, _ string, e *event) { t.session.step.end(e.RequestID) },
	"Network.loadingFailed": func(t *tab, _ string, e *event) {
		if !e.Canceled {
			t.session.step.fail(e.RequestID, 0, e.ErrorText)
		}
		t.session.step.end(e.RequestID)
	},
	"Fetch.requestPaused": (*tab).holdRequest,
}
