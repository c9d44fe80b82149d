package browser

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

// eventHandler decodes one kind of event and applies it. Handlers run in the order of the events, with the browser's
// lock held, so none may wait for a reply.
type eventHandler func(b *Browser, event *cdproto.Message)

// eventHandlers has every event that Rote reads.
var eventHandlers = map[cdproto.MethodType]eventHandler{
	cdproto.EventTargetAttachedToTarget:   browserEvent((*Browser).onAttached),
	cdproto.EventTargetDetachedFromTarget: browserEvent((*Browser).onDetached),
	cdproto.EventBrowserDownloadWillBegin: browserEvent((*Browser).onDownloadWillBegin),
	cdproto.EventBrowserDownloadProgress:  browserEvent((*Browser).onDownloadProgress),
	cdproto.EventPageScreencastFrame:      browserEvent((*Browser).onScreencastFrame),

	cdproto.EventRuntimeExecutionContextCreated:   tabEvent((*attachment).onContextCreated),
	cdproto.EventRuntimeExecutionContextDestroyed: tabEvent(func(a *attachment, e *eventContextDestroyed) { a.dropContext(e.ID) }),
	cdproto.EventRuntimeExecutionContextsCleared:  tabEvent(func(a *attachment, _ *cdp.Empty) { a.dropContexts() }),
	cdproto.EventRuntimeBindingCalled:             tabEvent((*attachment).onBindingCalled),

	cdproto.EventPageFrameAttached:            tabEvent((*attachment).onFrameAttached),
	cdproto.EventPageFrameDetached:            tabEvent((*attachment).onFrameDetached),
	cdproto.EventPageFrameRequestedNavigation: tabEvent((*attachment).onNavigationRequested),
	cdproto.EventPageWindowOpen:               tabEvent(func(a *attachment, _ *cdp.Empty) { a.step().expectTab() }),
	cdproto.EventPageFrameStartedLoading:      tabEvent((*attachment).onStartedLoading),
	cdproto.EventPageFrameStoppedLoading:      tabEvent((*attachment).onStoppedLoading),
	cdproto.EventPageFrameNavigated:           tabEvent((*attachment).onNavigated),
	cdproto.EventPageNavigatedWithinDocument:  tabEvent((*attachment).onNavigatedWithinDocument),
	cdproto.EventPageDomContentEventFired:     tabEvent((*attachment).onDOMContentLoaded),
	cdproto.EventPageJavascriptDialogOpening:  tabEvent((*attachment).onDialog),
	cdproto.EventPageFileChooserOpened:        tabEvent((*attachment).onFileChooser),
	cdproto.EventInputDragIntercepted:         tabEvent(func(a *attachment, e *input.EventDragIntercepted) { a.tab.dragged = e.Data }),
	cdproto.EventInspectorTargetCrashed:       tabEvent((*attachment).onCrashed),

	cdproto.EventNetworkRequestWillBeSent:          tabEvent((*attachment).onRequest),
	cdproto.EventNetworkResponseReceived:           tabEvent((*attachment).onResponse),
	cdproto.EventNetworkLoadingFinished:            tabEvent(func(a *attachment, e *network.EventLoadingFinished) { a.endRequest(e.RequestID) }),
	cdproto.EventNetworkLoadingFailed:              tabEvent((*attachment).onRequestFailed),
	cdproto.EventNetworkWebSocketCreated:           tabEvent((*attachment).onSocketCreated),
	cdproto.EventNetworkWebSocketFrameReceived:     tabEvent(func(a *attachment, _ *cdp.Empty) { a.step().noteReply() }),
	cdproto.EventNetworkEventSourceMessageReceived: tabEvent(func(a *attachment, _ *cdp.Empty) { a.step().noteReply() }),
	cdproto.EventFetchRequestPaused:                tabEvent(func(a *attachment, e *eventRequestPaused) { a.tab.session.Network.holdRequest(a, e) }),
	cdproto.EventFetchAuthRequired:                 tabEvent(func(a *attachment, e *fetch.EventAuthRequired) { a.tab.session.Network.answerChallenge(a, e) }),
}

func (b *Browser) handleEvent(event *cdproto.Message) {
	if handle := eventHandlers[event.Method]; handle != nil {
		handle(b, event)
	}
}

// browserEvent makes the handler of an event that may come from any DevTools session, or from none.
func browserEvent[E any](apply func(b *Browser, from target.SessionID, e *E)) eventHandler {
	return func(b *Browser, event *cdproto.Message) {
		var e E
		// Another version of Chromium may give a field another type. That field stays empty, and the rest is decoded.
		_ = json.Unmarshal(event.Params, &e)
		b.mu.Lock()
		defer b.mu.Unlock()
		apply(b, event.SessionID, &e)
	}
}

// tabEvent makes the handler of an event of a tab or one of its frames. It wakes all who wait on the tab's session.
func tabEvent[E any](apply func(from *attachment, e *E)) eventHandler {
	return browserEvent(func(b *Browser, from target.SessionID, e *E) {
		if a := b.attachments[from]; a != nil {
			apply(a, e)
			a.tab.session.monitor.notify()
		}
	})
}

// step returns the step that the attachment's events count for.
func (a *attachment) step() *step { return a.tab.session.steps.current }

func (a *attachment) onBindingCalled(e *runtime.EventBindingCalled) {
	s := a.tab.session
	if e.Name == socketBinding {
		s.Network.holdMessage(a, e)
		return
	}
	token, report, _ := strings.Cut(e.Payload, " ")
	s.guardReports[token] = guardReport(report)
}

func (a *attachment) onCrashed(*cdp.Empty) {
	if a.isMain() {
		a.tab.crashed = true
	}
	a.conn.abandon(a.session, "the tab crashed")
}

func (a *attachment) onRequest(e *eventRequestWillBeSent) {
	if e.Type == network.ResourceTypeEventSource {
		a.step().noteOpened()
	}
	if e.Type == network.ResourceTypeDocument && e.FrameID == a.tab.id {
		a.tab.lastSent = e.Request.URL
	}
	a.step().beginRequest(a.tab, e)
	a.tab.session.Network.noteRequest(a, e)
}

func (a *attachment) onSocketCreated(e *network.EventWebSocketCreated) {
	a.step().noteOpened()
	a.tab.session.Network.open[e.RequestID] = true
	a.tab.session.Network.notePassword(e.URL)
}

func (a *attachment) onResponse(e *network.EventResponseReceived) {
	delete(a.tab.session.Network.unanswered, e.RequestID)
	status := statusOf(e.Response)
	if e.Type == network.ResourceTypeDocument && e.FrameID == a.tab.id {
		a.tab.status = status
		a.tab.challenged = e.Response != nil && IsChallenge(e.Response.Headers)
		a.tab.asksPassword = status == http.StatusUnauthorized && asksForPassword(e.Response.Headers)
		a.tab.documentRequest, a.tab.cutOff = e.RequestID, false
	}
	// The event does not name the method, and the empty reply to a report must not pass for an empty list.
	if asksForData(e.Type) && e.Response != nil && siteOf(e.Response.URL) == siteOf(a.tab.url) && !isAnalytics(http.MethodPost, e.Response.URL, a.tab.url) {
		a.step().noteData(Request{URL: e.Response.URL, id: e.RequestID, endpoint: a.endpoint}, status)
	}
	a.tab.session.Network.noteAnswer(e.RequestID, e.Response, e.Type)
	a.tab.session.Network.noteResource(e)
	a.step().noteStatus(e.RequestID, status)
	if e.Type == network.ResourceTypeFetch || e.Type == network.ResourceTypePing {
		a.step().noteFetchAnswered(e.RequestID)
	}
}

func (a *attachment) onRequestFailed(e *network.EventLoadingFailed) {
	delete(a.tab.session.Network.unanswered, e.RequestID)
	if !e.Canceled {
		a.step().failRequest(e.RequestID, 0, e.ErrorText)
		a.tab.cutOff = a.tab.cutOff || e.RequestID == a.tab.documentRequest
	}
	a.endRequest(e.RequestID)
}

func (a *attachment) endRequest(id network.RequestID) {
	delete(a.tab.session.Network.open, id)
	a.step().endRequest(id)
}

// statusOf returns 0 for no response.
func statusOf(response *network.Response) int {
	if response == nil {
		return 0
	}
	return int(response.Status)
}
