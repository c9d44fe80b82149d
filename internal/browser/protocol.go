package browser

import (
	"github.com/chromedp/cdproto/cdp"
	cdpdom "github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/storage"

	"github.com/rote/rote/internal/profile"
)

// The few commands and events for which cdproto's own types do not serve, each with the reason.

// requestData is a request with its body as text. cdproto leaves that field out as deprecated.
type requestData struct {
	network.Request
	PostData string `json:"postData"`
}

type eventRequestWillBeSent struct {
	network.EventRequestWillBeSent
	Request requestData `json:"request"`
}

type eventRequestPaused struct {
	fetch.EventRequestPaused
	Request requestData `json:"request"`
}

// eventContextDestroyed has the context's number, which cdproto leaves out as deprecated.
type eventContextDestroyed struct {
	ID runtime.ExecutionContextID `json:"executionContextId"`
}

// contextAuxData is what Chromium says of an execution context, in a field that the protocol gives no type.
type contextAuxData struct {
	FrameID   cdp.FrameID `json:"frameId"`
	IsDefault bool        `json:"isDefault"`
}

// wheelParams has both distances even if one is 0. Chromium requires them, and cdproto would omit it.
type wheelParams struct {
	input.DispatchMouseEventParams
	DeltaX float64 `json:"deltaX"`
	DeltaY float64 `json:"deltaY"`
}

var dispatchWheelEvent = cdp.Command[wheelParams, cdp.Empty]{Method: input.CommandDispatchMouseEvent}

// responseBody takes any text. cdproto's type refuses a body that has half of a surrogate pair.
type responseBody struct {
	Body          string `json:"body"`
	Base64Encoded bool   `json:"base64Encoded"`
}

var getResponseBody = cdp.Command[network.GetResponseBodyParams, responseBody]{Method: network.CommandGetResponseBody}

// cookieList has cookies in the form that profiles store, so that a partition key goes back just as it came.
type cookieList struct {
	Cookies          []profile.Cookie     `json:"cookies"`
	BrowserContextID cdp.BrowserContextID `json:"browserContextId,omitempty"`
}

var (
	getCookies = cdp.Command[storage.GetCookiesParams, cookieList]{Method: storage.CommandGetCookies}
	setCookies = cdp.Command[cookieList, cdp.Empty]{Method: storage.CommandSetCookies}
)

// treeNode has only the fields of a cdp.Node that lead to shadow roots, since a page can have very many nodes.
type treeNode struct {
	BackendNodeID  cdp.BackendNodeID  `json:"backendNodeId"`
	ShadowRootType cdp.ShadowRootType `json:"shadowRootType"`
	Children       []*treeNode        `json:"children"`
	ShadowRoots    []*treeNode        `json:"shadowRoots"`
}

var describeTree = cdp.Command[cdpdom.DescribeNodeParams, struct{ Node treeNode }]{Method: cdpdom.CommandDescribeNode}
