package browseruse

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/server/httpapi"
	"github.com/rote/rote/internal/store"
)

func (a *API) browserRoutes() {
	route(a, "POST /browsers", http.StatusCreated, "Start a browser for a CDP client", a.createBrowser)
	route(a, "GET /browsers", http.StatusOK, "List browsers, newest first", a.listBrowsers)
	route(a, "GET /browsers/{id}", http.StatusOK, "Get a browser", a.getBrowser)
	route(a, "PATCH /browsers/{id}", http.StatusOK, "Stop a browser, and save its profile", a.stopBrowser)
	route(a, "GET /browsers/{id}/downloads", http.StatusOK, "List what a browser has downloaded", a.listDownloads)
}

const active = "active"

// Browser is one that is lent to CDP clients.
type Browser struct {
	ID           string            `json:"id" format:"uuid"`
	Status       string            `json:"status" enum:"active,stopped"`
	CDPURL       *string           `json:"cdpUrl" doc:"While it is active. Its token stands for the key"`
	LiveURL      *string           `json:"liveUrl" doc:"Always null"`
	RecordingURL *string           `json:"recordingUrl"`
	Recorded     bool              `json:"recordingAvailable"`
	Metadata     map[string]string `json:"metadata"`
	StartedAt    time.Time         `json:"startedAt"`
	TimeoutAt    time.Time         `json:"timeoutAt"`
	FinishedAt   *time.Time        `json:"finishedAt"`
	ProxyUsedMB  string            `json:"proxyUsedMb"`
	ProxyCost    string            `json:"proxyCost"`
	BrowserCost  string            `json:"browserCost"`
	Warnings     []string          `json:"warnings,omitempty" doc:"Rote's own: the options that are not honoured, and what could not be saved"`
}

// BrowserRequest describes one.
type BrowserRequest struct {
	_               struct{}          `additionalProperties:"true"`
	ProfileID       *string           `json:"profileId,omitempty" nullable:"true" format:"uuid"`
	Timeout         int               `json:"timeout,omitempty" minimum:"1" maximum:"240" doc:"In minutes; by default 60"`
	EnableRecording bool              `json:"enableRecording,omitempty"`
	AllowResizing   bool              `json:"allowResizing,omitempty" doc:"A client can always resize it"`
	Metadata        map[string]string `json:"metadata,omitempty" maxProperties:"10"`
	Screen
}

// loan is a browser that is active.
type loan struct {
	*engine.CDPBrowser
	view          Browser // as it began
	project, turn string
	ctx           context.Context // It ends with the loan.
	cancel        context.CancelFunc
	ending        sync.Once
}

func (a *API) createBrowser(c caller, in *struct {
	Body    BrowserRequest `required:"false"`
	RawBody []byte
}) (*reply[Browser], error) {
	terms := engine.CDPBrowserOptions{ID: uuid.NewString(), Project: c.project, Record: in.Body.EnableRecording}
	var err error
	if terms.Window, err = in.Body.window(); err != nil {
		return nil, err
	} else if len(schema.Encode(in.Body.Metadata)) > 4<<10 {
		return nil, invalid("metadata is larger than the limit of 4 KiB")
	}
	if terms.Profile, err = a.useProfile(c, in.Body.ProfileID); err != nil {
		return nil, err
	}
	if !a.TakeSlot() {
		return nil, a.errNoSlot()
	}
	l := &loan{project: c.project, turn: rand.Text(), view: Browser{
		ID: terms.ID, Status: active, Metadata: merged(nil, in.Body.Metadata), StartedAt: now(), ProxyUsedMB: "0", ProxyCost: "0", BrowserCost: "0",
		TimeoutAt: now().Add(time.Duration(cmp.Or(in.Body.Timeout, 60)) * time.Minute), Warnings: unhonoured[BrowserRequest](in.RawBody),
	}}
	if l.CDPBrowser, err = a.Engine.StartCDPBrowser(c, terms); err == nil {
		if err = a.addLoan(c, l); err != nil {
			l.Close()
		}
	}
	if err != nil {
		<-a.Slots
		return nil, err
	}
	return answer(a.shownBrowser(c, l.view), nil)
}

func (a *API) addLoan(c caller, l *loan) error {
	l.ctx, l.cancel = context.WithDeadline(context.Background(), l.view.TimeoutAt)
	err := a.add(c, store.Session{ID: l.view.ID, Holder: a.Holder(c.project, store.BrowserSession), Turn: l.turn, Body: string(schema.Encode(l.view))})
	a.mu.Lock()
	defer a.mu.Unlock()
	if err == nil && a.draining {
		err, a.refused = errDraining, append(a.refused, l.view.ID)
	}
	if err != nil {
		l.cancel()
		return err
	}
	a.loans[l.view.ID] = l
	a.working.Add(1)
	go func() {
		_ = l.Session.AwaitEnd(l.ctx) // It returns when the browser dies, or its time is up.
		a.endLoan(l)
	}()
	return nil
}

// endLoan returns when the browser has ended, and all that it leaves is saved.
func (a *API) endLoan(l *loan) {
	l.ending.Do(func() {
		defer a.working.Done()
		l.cancel()
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
		defer cancel()
		view := l.view
		recorded, err := l.Stop(ctx)
		if view.Status, view.FinishedAt, view.Recorded = stopped, new(now()), recorded; err != nil {
			view.Warnings = append(slices.Clip(view.Warnings), err.Error())
		}
		if err := a.store.Sessions.Save(context.WithoutCancel(ctx), store.Session{ID: view.ID, Turn: l.turn, Body: string(schema.Encode(view))}); err != nil {
			a.Watch.Log.Error("save the browser", "session", view.ID, "error", err)
		}
		<-a.Slots
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.loans, view.ID)
	})
}

func (a *API) loan(id string) *loan {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.loans[id]
}

// token stands for the key in a browser's address. Every node can tell it.
func (a *API) token(id string) string { return a.signature("browser " + id) }

func (a *API) shownBrowser(c caller, view Browser) Browser {
	if view.Status == active {
		view.CDPURL = new(httpapi.Origin(c.request, "ws") + Prefix + "/browsers/" + view.ID + "/cdp?token=" + a.token(view.ID))
	} else if view.Recorded {
		view.RecordingURL = new(a.sign(c, grant{Run: view.ID, Name: store.Recording}, mediaTime))
	}
	return view
}

func (a *API) getBrowser(c caller, in *ByID) (*reply[Browser], error) {
	stored, err := a.stored(c, store.BrowserSession, in.ID)
	if err != nil {
		return nil, fmt.Errorf("the browser: %w", err)
	}
	var view Browser
	err = json.Unmarshal([]byte(stored.Body), &view)
	return answer(a.shownBrowser(c, view), err)
}

func (a *API) listBrowsers(c caller, in *struct {
	Paging
	FilterBy string   `query:"filterBy" enum:"active,stopped"`
	Metadata []string `query:"metadata,explode" doc:"key or key=value; all must hold"`
	Agent    string   `query:"agentSessionId" doc:"A task's browser is not lent, so this finds none"`
}) (*reply[Page[Browser]], error) {
	stored, _, err := a.store.Sessions.List(c, c.project, store.BrowserSession, math.MaxInt32, 0)
	var all []Browser
	for _, each := range stored {
		var view Browser
		err = cmp.Or(err, json.Unmarshal([]byte(each.Body), &view))
		view = a.shownBrowser(c, view)
		lacks := slices.ContainsFunc(in.Metadata, func(term string) bool {
			key, wanted, paired := strings.Cut(term, "=")
			value, ok := view.Metadata[key]
			return !ok || paired && value != wanted
		})
		if !lacks && in.Agent == "" && cmp.Or(in.FilterBy, view.Status) == view.Status {
			all = append(all, view)
		}
	}
	return answer(pageOf(all, in.Paging), err)
}

func (a *API) stopBrowser(c caller, in *struct {
	ByID
	Body struct {
		_      struct{} `additionalProperties:"true"`
		Action string   `json:"action" enum:"stop"`
	}
}) (*reply[Browser], error) {
	if l := a.loan(in.ID); l != nil && l.project == c.project {
		a.endLoan(l)
	}
	return a.getBrowser(c, &in.ByID)
}

func (a *API) listDownloads(c caller, in *Listing) (*reply[FileList], error) {
	if _, err := a.getBrowser(c, &in.ByID); err != nil {
		return nil, err
	}
	if l := a.loan(in.ID); l != nil {
		if err := l.SaveDownloads(); err != nil && l.ctx.Err() == nil {
			return nil, err
		}
	}
	files, err := a.store.Runs.Files(in.ID).Files(engine.DownloadsFolder)
	return answer(a.listOf(c, *in, files, grant{Run: in.ID}), err)
}

// cdp lends a browser to a WebSocket.
func (a *API) cdp(w http.ResponseWriter, r *http.Request) error {
	id, errUnknown := r.PathValue("id"), refuse(http.StatusUnauthorized, "no active browser has this id and token")
	if !httpapi.HasToken(r, a.token(id)) {
		return errUnknown
	}
	l := a.loan(id)
	if l == nil {
		holder, err := a.store.Sessions.Holder(r.Context(), id, false)
		if errors.Is(err, store.ErrNotFound) || httpapi.Forwarded(r) {
			return errUnknown
		} else if err == nil && a.Forward(w, r, id, holder) != nil {
			return errOutOfReach
		}
		return err
	}
	client, err := l.Dedicated.Lend(r.Context())
	if err != nil {
		return refuse(http.StatusGone, "the browser has ended")
	}
	httpapi.Relay(l.ctx, w, r, client, func() {})
	return nil
}
