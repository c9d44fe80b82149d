package browseruse

import (
	"errors"
	"net/http"
	"strings"

	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/server/httpapi"
	"github.com/rote/rote/internal/store"
)

type browserRoutes struct {
	server httpapi.Server
	signer signer
}

func (b browserRoutes) register(r router) {
	route(r, "POST /browsers", http.StatusCreated, "Start a browser for a CDP client", b.create)
	route(r, "GET /browsers", http.StatusOK, "List browsers, newest first", b.list)
	route(r, "GET /browsers/{id}", http.StatusOK, "Get a browser", b.get)
	route(r, "PATCH /browsers/{id}", http.StatusOK, "Stop a browser, and save its profile", b.stop)
	route(r, "GET /browsers/{id}/downloads", http.StatusOK, "List what a browser has downloaded", b.downloads)
}

// token stands for the key in a browser's CDP URL. Every node can check it.
func (b browserRoutes) token(id string) string { return b.signer.signature("browser " + id) }

// view returns a browser with URLs that are signed for the caller.
func (b browserRoutes) view(c caller, view queue.Browser) queue.Browser {
	if view.Status == queue.BrowserActive {
		view.CDPURL = new(httpapi.Origin(c.request, "ws") + Prefix + "/browsers/" + view.ID + "/cdp?token=" + b.token(view.ID))
	} else if view.Recorded {
		view.RecordingURL = new(b.signer.url(c, grant{Run: view.ID, Name: store.Recording}, mediaTime))
	}
	return view
}

func (b browserRoutes) create(c caller, in *struct {
	Body    queue.BrowserRequest `required:"false"`
	RawBody []byte
}) (*reply[queue.Browser], error) {
	started, err := b.server.Queue.Browsers.Start(c, c.project, in.Body, unsupportedOptions[queue.BrowserRequest](in.RawBody))
	return answer(b.view(c, started), err)
}

func (b browserRoutes) get(c caller, in *ByID) (*reply[queue.Browser], error) {
	found, err := b.server.Queue.Browsers.Get(c, c.project, in.ID)
	return answer(b.view(c, found), err)
}

func (b browserRoutes) list(c caller, in *struct {
	Paging
	FilterBy string   `query:"filterBy" enum:"active,stopped"`
	Metadata []string `query:"metadata,explode" doc:"key or key=value; all must hold"`
	Agent    string   `query:"agentSessionId" doc:"A task's browser is not lent, so this finds none"`
}) (*reply[Page[queue.Browser]], error) {
	all, err := b.server.Queue.Browsers.List(c, c.project)
	var matching []queue.Browser
	for _, each := range all {
		hasStatus := in.FilterBy == "" || in.FilterBy == each.Status
		if hasStatus && in.Agent == "" && hasMetadata(each, in.Metadata) {
			matching = append(matching, b.view(c, each))
		}
	}
	return answer(pageOf(matching, in.Paging), err)
}

// hasMetadata reports whether a browser fits every term, which is a key or key=value.
func hasMetadata(browser queue.Browser, terms []string) bool {
	for _, term := range terms {
		key, wanted, hasValue := strings.Cut(term, "=")
		value, ok := browser.Metadata[key]
		if !ok || hasValue && value != wanted {
			return false
		}
	}
	return true
}

func (b browserRoutes) stop(c caller, in *struct {
	ByID
	Body struct {
		_      struct{} `additionalProperties:"true"`
		Action string   `json:"action" enum:"stop"`
	}
}) (*reply[queue.Browser], error) {
	b.server.Queue.Browsers.Stop(c.project, in.ID)
	return b.get(c, &in.ByID)
}

func (b browserRoutes) downloads(c caller, in *Listing) (*reply[FileList], error) {
	files, err := b.server.Queue.Browsers.Downloads(c, c.project, in.ID)
	return answer(in.page(c, files, b.signer, grant{Run: in.ID}), err)
}

var errUnknownBrowser = refuse(http.StatusUnauthorized, "no active browser has this id and token")

// cdp connects a WebSocket to a browser.
func (b browserRoutes) cdp(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if !httpapi.HasToken(r, b.token(id)) {
		return errUnknownBrowser
	}
	client, lifetime, err := b.server.Queue.Browsers.Connect(r.Context(), id)
	if errors.Is(err, store.ErrNotFound) {
		return b.forwardCDP(w, r, id)
	}
	if err != nil {
		return err
	}
	httpapi.Relay(lifetime, w, r, client, func() {})
	return nil
}

// forwardCDP passes a WebSocket on to the node that holds its browser.
func (b browserRoutes) forwardCDP(w http.ResponseWriter, r *http.Request, id string) error {
	holder, err := b.server.Engine.Store.Sessions.Holder(r.Context(), id, false)
	if errors.Is(err, store.ErrNotFound) || httpapi.Forwarded(r) {
		return errUnknownBrowser
	}
	if err != nil {
		return err
	}
	if b.server.Forward(w, r, id, holder) != nil {
		return queue.ErrUnreachable
	}
	return nil
}
