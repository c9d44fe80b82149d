package browseruse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/store"
)

type sessionRoutes struct {
	queue  *queue.Queue
	signer signer
}

func (s sessionRoutes) register(r router) {
	route(r, "POST /sessions", http.StatusOK, "Run a task, or start an idle session", s.create)
	route(r, "GET /sessions", http.StatusOK, "List sessions, newest first", s.list)
	route(r, "GET /sessions/{id}", http.StatusOK, "Get a session; while it reruns a script, this waits up to 10 s for the result", s.get)
	route(r, "POST /sessions/{id}/stop", http.StatusOK, "Stop a session, or only its task", s.stop)
	route(r, "DELETE /sessions/{id}", http.StatusNoContent, "Stop and delete a session", s.delete)
	route(r, "GET /sessions/{id}/messages", http.StatusOK, "List a session's messages, oldest first", s.messages)
}

// view returns a session with URLs that are signed for the caller.
func (s sessionRoutes) view(c caller, state queue.State) queue.Session {
	view := state.Session
	view.RecordingURLs = []string{}
	for _, run := range state.Recordings {
		view.RecordingURLs = append(view.RecordingURLs, s.signer.url(c, grant{Run: run, Name: store.Recording}, mediaTime))
	}
	if state.Screenshot != "" {
		view.ScreenshotURL = new(s.signer.url(c, grant{Run: state.Screenshot, Name: store.Screenshot}, mediaTime))
	}
	return view
}

type runInput struct {
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"255" doc:"Rote's own: a request with the same key and body gets the same session, and starts nothing"`

	Body    queue.RunRequest `required:"false"`
	RawBody []byte
}

func (s sessionRoutes) create(c caller, in *runInput) (*reply[queue.Session], error) {
	notes := unsupportedOptions[queue.RunRequest](in.RawBody)
	if in.IdempotencyKey == "" {
		state, err := s.queue.Submit(c, c.project, in.Body, notes)
		return answer(s.view(c, state), err)
	}
	content, err := withSortedKeys(in.RawBody)
	if err != nil {
		return nil, invalid("the body is not JSON: %v", err)
	}
	state, err := s.queue.SubmitOnce(c, c.project, queue.Idempotency{Key: in.IdempotencyKey, Content: content}, in.Body, notes)
	return answer(s.view(c, state), err)
}

// withSortedKeys writes JSON in one way, however its sender has ordered and spaced it.
func withSortedKeys(body []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

func (s sessionRoutes) get(c caller, in *ByID) (*reply[queue.Session], error) {
	state, err := s.queue.Get(c, c.project, in.ID)
	return answer(s.view(c, state), err)
}

// SessionList is a page of a project's sessions.
type SessionList struct {
	Sessions []queue.Session `json:"sessions" nullable:"false"`
	Total    int             `json:"total"`
	Page     int             `json:"page"`
	PageSize int             `json:"pageSize"`
}

func (s sessionRoutes) list(c caller, in *Paging) (*reply[SessionList], error) {
	in.Size = cmp.Or(in.Size, 20)
	states, total, err := s.queue.List(c, c.project, in.size(), in.skip())
	list := SessionList{Sessions: []queue.Session{}, Total: total, Page: in.Number, PageSize: in.size()}
	for _, state := range states {
		state.RecordingURLs = []string{} // A list has no signed URLs.
		list.Sessions = append(list.Sessions, state.Session)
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

func (s sessionRoutes) stop(c caller, in *stopInput) (*reply[queue.Session], error) {
	scope := queue.WholeSession
	if in.Body.Strategy == "task" {
		scope = queue.TaskOnly
	}
	if err := s.queue.Stop(c, c.project, in.ID, scope); err != nil {
		return nil, err
	}
	return s.get(c, &in.ByID)
}

func (s sessionRoutes) delete(c caller, in *ByID) (*struct{}, error) {
	return nil, s.queue.Delete(c, c.project, in.ID)
}
