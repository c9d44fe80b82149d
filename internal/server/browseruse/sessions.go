package browseruse

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/store"
)

func (a *API) sessionRoutes() {
	route(a, "POST /sessions", http.StatusOK, "Run a task, or start an idle session", a.createSession)
	route(a, "GET /sessions", http.StatusOK, "List sessions, newest first", a.listSessions)
	route(a, "GET /sessions/{id}", http.StatusOK, "Get a session; while it reruns a script, this waits up to 10 s for the result", a.getSession)
	route(a, "POST /sessions/{id}/stop", http.StatusOK, "Stop a session, or only its task", a.stopSession)
	route(a, "DELETE /sessions/{id}", http.StatusNoContent, "Stop and delete a session", a.deleteSession)
	route(a, "GET /sessions/{id}/messages", http.StatusOK, "List a session's messages, oldest first", a.listMessages)
}

var errDraining = refuse(http.StatusServiceUnavailable, "the server is stopping")

func (a *API) errNoSlot() error {
	return refuse(http.StatusTooManyRequests, "the server has its limit of %d sessions; stop one, or raise ROTE_MAX_SESSIONS", cap(a.Slots))
}

func (a *API) isDraining() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.draining
}

func (a *API) isClosed() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.closed
}

func (a *API) live() []*session {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Collect(maps.Values(a.sessions))
}

// find returns a session that this server has, or else its record.
func (a *API) find(c caller, id string) (*session, store.Session, error) {
	a.mu.Lock()
	s := a.sessions[id]
	a.mu.Unlock()
	if s != nil && s.project == c.project {
		return s, store.Session{}, nil
	}
	stored, err := a.stored(c, store.AgentSession, id)
	if err != nil {
		err = fmt.Errorf("the session: %w", err)
	}
	return nil, stored, err
}

// stored returns the record of one of the caller's sessions or browsers.
func (a *API) stored(c caller, kind, id string) (store.Session, error) {
	stored, err := a.store.Sessions.Get(c, id)
	if err == nil && (stored.Project != c.project || stored.Kind != kind) {
		return store.Session{}, store.ErrNotFound
	}
	return stored, err
}

type runInput struct {
	Body    RunRequest `required:"false"`
	RawBody []byte
}

func (a *API) createSession(c caller, in *runInput) (*reply[Session], error) {
	if in.Body.SessionID != nil {
		return a.followUp(c, in.Body, unhonoured[RunRequest](in.RawBody))
	}
	j, err := a.jobOf(c, in.Body, engine.Request{})
	if err != nil {
		return nil, err
	}
	j.notes = append(unhonoured[RunRequest](in.RawBody), j.notes...)
	s := a.newSession(c, in.Body, j)
	// No one may stop the session before it is on record and has its task.
	s.mu.Lock()
	err = a.begin(c, s, in.Body, j)
	view := s.kept
	s.mu.Unlock()
	s.settle()
	return answer(a.shown(c, view), err)
}

// begin is called under the session's lock.
func (a *API) begin(c caller, s *session, request RunRequest, j job) error {
	if request.Task == nil {
		s.note(j.notes)
		s.kept.Status, s.opening = idle, &request
	} else {
		s.accept(j)
		if s.sealed = a.seal(s.id, request); a.queue != nil {
			return a.enqueue(c, s)
		}
	}
	if err := a.admit(s, false); err != nil {
		return err
	}
	var err error
	if a.queue != nil { // Its tasks will not wait for a place on a full node, while others have some.
		if s.slot = a.TakeSlot(); !s.slot {
			err = a.errNoSlot()
		}
	}
	if err == nil {
		err = a.add(c, s.record(true))
	}
	switch {
	case err != nil:
		s.lose()
	case request.Task == nil:
		s.rest()
	default:
		s.launch(j, nil)
	}
	return err
}

func (a *API) newSession(c caller, request RunRequest, j job) *session {
	s := &session{api: a, id: uuid.NewString(), project: c.project, turn: rand.Text(), run: j.run, messages: []Message{}}
	s.kept.Session = Session{
		ID: s.id, Status: created, Model: anyModel, RoteModel: "none", CreatedAt: now(), UpdatedAt: now(), IntegrationsUsed: []string{},
		WorkspaceID: request.WorkspaceID, ProfileID: request.ProfileID, Screen: request.Screen,
		LLMCostUSD: "0", TotalCostUSD: "0", ProxyCostUSD: "0", BrowserCostUSD: "0", ProxyUsedMB: "0",
	}
	if j.run.Model != nil {
		s.kept.RoteModel = j.run.Model.Name
	}
	if j.run.MaxCostUSD > 0 {
		s.kept.MaxCostUSD = new(decimal(j.run.MaxCostUSD))
	}
	return s
}

// admit counts a session, if it has been accepted already or there is room for it among those that run, wait or are idle.
func (a *API) admit(s *session, accepted bool) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.closed || a.draining && !accepted:
		return errDraining
	case !accepted && a.open >= cap(a.Slots)+a.Queue:
		return refuse(http.StatusTooManyRequests, "the queue is full, with %d sessions open; wait, or raise ROTE_MAX_QUEUE", a.open)
	}
	if old := a.sessions[s.id]; old != nil { // This node was taken for dead, and has been given the task again.
		go old.catchUp(true)
	}
	a.sessions[s.id], a.open = s, a.open+1
	a.working.Add(2) // until it has let go of what it holds, and until it is saved
	return nil
}

func (a *API) followUp(c caller, request RunRequest, notes []string) (*reply[Session], error) {
	s, stored, err := a.find(c, *request.SessionID)
	switch {
	case err != nil:
		return nil, err
	case request.Task == nil:
		return nil, invalid("with a sessionId, give the next task")
	case s == nil && stored.Live:
		return nil, notIdle(created)
	case s == nil:
		return nil, refuse(http.StatusConflict, "the session has ended; only one that was started with keepAlive takes another task")
	case a.isDraining():
		return nil, errDraining
	}
	var run engine.Request
	s.change(func() { run = s.run })
	j, err := a.jobOf(c, request, run)
	if err != nil {
		return nil, err
	}
	j.notes = append(notes, j.notes...)
	var view kept
	s.change(func() {
		err = s.follow(j, request)
		view = s.kept
	})
	if s.settle(); errors.Is(err, store.ErrTaken) {
		err = notIdle(stopped)
	}
	return answer(a.shown(c, view), err)
}

func (a *API) getSession(c caller, in *ByID) (*reply[Session], error) {
	s, stored, err := a.find(c, in.ID)
	if s != nil {
		if k, err := s.view(c, true); !errors.Is(err, store.ErrTaken) {
			return answer(a.shown(c, k), err)
		}
		stored, err = a.stored(c, store.AgentSession, in.ID)
	}
	if err != nil {
		return nil, err
	}
	k, err := keptOf(stored)
	return answer(a.shown(c, k), err)
}

// SessionList is a part of a project's sessions.
type SessionList struct {
	Sessions []Session `json:"sessions" nullable:"false"`
	Total    int       `json:"total"`
	Page     int       `json:"page"`
	PageSize int       `json:"pageSize"`
}

func (a *API) listSessions(c caller, in *Paging) (*reply[SessionList], error) {
	in.Size = cmp.Or(in.Size, 20)
	live := map[string]*session{}
	for _, s := range a.live() {
		live[s.id] = s
	}
	stored, total, err := a.store.Sessions.List(c, c.project, store.AgentSession, in.size(), in.skip())
	list := SessionList{Sessions: []Session{}, Total: total, Page: in.Number, PageSize: in.size()}
	for _, each := range stored {
		k, failure := keptOf(each)
		if s := live[each.ID]; s != nil {
			if now, err := s.view(c, false); err == nil {
				k = now
			}
		}
		k.RecordingURLs = []string{}
		list.Sessions, err = append(list.Sessions, k.Session), cmp.Or(err, failure)
	}
	return answer(list, err)
}

type stopInput struct {
	ByID
	Body struct {
		_        struct{} `additionalProperties:"true"`
		Strategy string   `json:"strategy,omitempty" enum:"session,task" doc:"With task, the session is idle afterwards"`
	} `required:"false"`
}

func (a *API) stopSession(c caller, in *stopInput) (*reply[Session], error) {
	if err := a.halt(c, in.ID, in.Body.Strategy != "task"); err != nil {
		return nil, err
	}
	return a.getSession(c, &in.ByID)
}

func (a *API) halt(c caller, id string, whole bool) error {
	s, stored, err := a.find(c, id)
	if s == nil && stored.Live {
		return errOutOfReach
	} else if s == nil {
		return err
	}
	select {
	case <-s.stop(errStopped, whole):
	case <-c.Done():
		return c.Err()
	}
	// Unless the stop is on record, the task may yet be run by another node.
	s.change(func() {
		if s.unsaved != nil || s.lost {
			err = s.save(true)
		}
	})
	if s.settle(); errors.Is(err, store.ErrTaken) {
		return errOutOfReach
	}
	return err
}

func (a *API) deleteSession(c caller, in *ByID) (*struct{}, error) {
	if err := a.halt(c, in.ID, true); err != nil {
		return nil, err
	}
	return nil, a.store.Sessions.Remove(c, in.ID)
}
