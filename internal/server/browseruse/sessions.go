package browseruse

import (
	"cmp"
	"context"
	"encoding/json"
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

func (a *API) isDraining() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.draining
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
	stored, err := a.store.Session(c, c.project, store.AgentSession, id)
	if err != nil {
		err = fmt.Errorf("the session: %w", err)
	}
	return nil, stored, err
}

type runInput struct {
	Body    RunRequest `required:"false"`
	RawBody []byte
}

func (a *API) createSession(c caller, in *runInput) (*reply[Session], error) {
	if in.Body.SessionID != nil {
		return a.followUp(c, in.Body, unhonoured[RunRequest](in.RawBody))
	}
	j, err := a.jobOf(c, in.Body, engine.Run{})
	if err != nil {
		return nil, err
	}
	j.notes = append(unhonoured[RunRequest](in.RawBody), j.notes...)
	s := a.newSession(c, in.Body, j)
	// No one may stop the session before it is on record and has its task.
	s.mu.Lock()
	if err = a.admit(s); err == nil {
		if err = a.store.AddSession(context.WithoutCancel(c), s.record()); err != nil {
			s.end(failed)
			defer s.settle()
		} else if in.Body.Task != nil {
			err = s.begin(j)
		} else {
			s.note(j.notes)
			s.rest()
			defer s.settle()
		}
	}
	view := s.kept
	s.mu.Unlock()
	return answer(a.shown(c, view), err)
}

func (a *API) newSession(c caller, request RunRequest, j job) *session {
	s := &session{api: a, id: uuid.NewString(), project: c.project, run: j.run, messages: []Message{}}
	s.kept.Session = Session{
		ID: s.id, Status: created, Model: anyModel, RoteModel: "none", CreatedAt: now(), UpdatedAt: now(), IntegrationsUsed: []string{},
		WorkspaceID: request.WorkspaceID, ProfileID: request.ProfileID, Screen: request.Screen,
		LLMCostUSD: "0", TotalCostUSD: "0", ProxyCostUSD: "0", BrowserCostUSD: "0", ProxyUsedMB: "0",
	}
	if j.run.Model != nil {
		s.kept.RoteModel = j.run.Model.Name
	}
	if j.run.MaxCost > 0 {
		s.kept.MaxCostUSD = new(decimal(j.run.MaxCost))
	}
	return s
}

// admit counts a new session, if there is room for it among those that run, wait or are idle.
func (a *API) admit(s *session) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.draining:
		return errDraining
	case a.open >= cap(a.Slots)+a.Queue:
		return refuse(http.StatusTooManyRequests, "the queue is full, with %d sessions open; wait, or raise ROTE_MAX_QUEUE", a.open)
	}
	a.sessions[s.id], a.open = s, a.open+1
	a.working.Add(1)
	return nil
}

func (a *API) followUp(c caller, request RunRequest, notes []string) (*reply[Session], error) {
	s, _, err := a.find(c, *request.SessionID)
	switch {
	case err != nil:
		return nil, err
	case request.Task == nil:
		return nil, invalid("with a sessionId, give the next task")
	case s == nil:
		return nil, refuse(http.StatusConflict, "the session has ended; only one that was started with keepAlive takes another task")
	case a.isDraining():
		return nil, errDraining
	}
	var run engine.Run
	s.change(func() { run = s.run })
	j, err := a.jobOf(c, request, run)
	if err != nil {
		return nil, err
	}
	j.notes = append(notes, j.notes...)
	var view kept
	s.change(func() {
		j.run.Carry = s.run.Carry
		if err = s.begin(j); err == nil {
			s.kept.WorkspaceID = cmp.Or(request.WorkspaceID, s.kept.WorkspaceID)
		}
		view = s.kept
	})
	s.settle()
	return answer(a.shown(c, view), err)
}

func (a *API) getSession(c caller, in *ByID) (*reply[Session], error) {
	s, stored, err := a.find(c, in.ID)
	if s != nil {
		return answer(a.shown(c, s.view(c, true)), nil)
	} else if err != nil {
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
	// One that ends between the two looks must not seem lost.
	live := map[string]*session{}
	for _, s := range a.live() {
		live[s.id] = s
	}
	stored, total, err := a.store.Sessions(c, c.project, store.AgentSession, in.size(), in.skip())
	list := SessionList{Sessions: []Session{}, Total: total, Page: in.Number, PageSize: in.size()}
	for _, each := range stored {
		k, failure := keptOf(each)
		s := live[each.ID]
		if s == nil && each.Live { // It may have begun since.
			s, each, failure = a.find(c, each.ID)
			k, _ = keptOf(each)
		}
		if s != nil {
			k = s.view(c, false)
		}
		if k.RecordingURLs = []string{}; !errors.Is(failure, store.ErrNotFound) {
			list.Sessions, err = append(list.Sessions, k.Session), cmp.Or(err, failure)
		}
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
	s, _, err := a.find(c, id)
	if s == nil {
		return err
	}
	select {
	case <-s.stop(errStopped, whole):
		return nil
	case <-c.Done():
		return c.Err()
	}
}

func (a *API) deleteSession(c caller, in *ByID) (*struct{}, error) {
	s, _, _ := a.find(c, in.ID)
	if err := a.halt(c, in.ID, true); err != nil {
		return nil, err
	}
	if s != nil {
		s.settle()
	}
	return nil, a.store.RemoveSession(c, in.ID)
}

type messagesInput struct {
	ByID
	After  string `query:"after" format:"uuid"`
	Before string `query:"before" format:"uuid"`
	Limit  int    `query:"limit" default:"10" minimum:"1" maximum:"100" doc:"With 1 and no cursor, the newest message is given"`
}

// MessageList is a part of a session's messages.
type MessageList struct {
	Messages []Message `json:"messages" nullable:"false"`
	HasMore  bool      `json:"hasMore"`
}

func (a *API) listMessages(c caller, in *messagesInput) (*reply[MessageList], error) {
	s, stored, err := a.find(c, in.ID)
	var all []Message
	if s != nil {
		s.change(func() { all = slices.Clip(s.messages) })
	} else if err == nil {
		err = json.Unmarshal([]byte(stored.Messages), &all)
	}
	if err != nil {
		return nil, err
	}
	at := func(id string) int { return slices.IndexFunc(all, func(m Message) bool { return m.ID == id }) }
	from, to := at(in.After)+1, len(all)
	if in.Before != "" {
		to = at(in.Before)
	}
	if in.After != "" && from == 0 || to < 0 {
		return nil, invalid("after and before must be ids of this session's messages")
	}
	between := all[from:max(from, to)]
	some := between[:min(len(between), in.Limit)]
	// Before a follow-up the SDKs ask for one message, and take it for the newest.
	if in.After == "" && (in.Before != "" || in.Limit == 1) {
		some = between[len(between)-len(some):]
	}
	return answer(MessageList{append([]Message{}, some...), len(between) > len(some)}, nil)
}
