package browseruse

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/server/httpapi"
	"github.com/rote/rote/internal/store"
)

// reachTime is how long a call that changes a session waits for its node to answer, or to be found dead.
const reachTime = 30 * time.Second

// holds reports whether this node has a session or a browser.
func (a *API) holds(id string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sessions[id] != nil || a.loans[id] != nil
}

// subject returns the ID of the session or browser that a request is about, or "".
func subject(r *http.Request, body []byte) (id string, followUp bool) {
	kind, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Prefix+"/"), "/")
	id, _, _ = strings.Cut(rest, "/")
	if followUp = kind == "sessions" && rest == "" && r.Method == http.MethodPost; followUp {
		var request struct{ SessionID string }
		_ = json.Unmarshal(body, &request) // The route says what is wrong with it.
		id = request.SessionID
	}
	if kind != "sessions" && kind != "browsers" || uuid.Validate(id) != nil {
		return "", false
	}
	return id, followUp
}

// passOn has the node that holds a request's session answer it, and reports whether that has. If not, this node holds
// the session, or the record has the answer.
func (a *API) passOn(w http.ResponseWriter, r *http.Request, project string, body []byte) (bool, error) {
	id, followUp := subject(r, body)
	asks, start := r.Method == http.MethodGet, time.Now()
	var hold *time.Time
	for pause := 5 * time.Millisecond; id != "" && !a.holds(id); pause = min(pause*3/2, 250*time.Millisecond) {
		holder, err := a.store.Sessions.Holder(r.Context(), id, false)
		if errors.Is(err, store.ErrNotFound) || err == nil && holder.Project != project {
			return false, nil
		} else if err != nil {
			return false, err
		}
		switch {
		case holder.Node == "" && asks:
			if hold == nil {
				hold = a.holdOf(r, id)
			}
			if time.Now().After(*hold) {
				return false, nil
			}
		case holder.Node == "" && !stops(r, id, body):
			return false, nil
		case holder.Node == "": // To stop a task is for its holder.
			a.adopt(r.Context(), id, false)
		case holder.Node != a.store.Node() && !httpapi.Forwarded(r):
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			if err := a.Forward(w, r, id, holder); err == nil || asks {
				return err == nil, nil
			} else if followUp && !errors.Is(err, httpapi.ErrUnsent) {
				return false, refuse(http.StatusServiceUnavailable, "the session's node has not answered, and may have begun the task; ask for the session")
			}
		case asks && (holder.Node != a.store.Node() || time.Since(start) > time.Second): // This node may be about to have it.
			return false, nil
		case holder.Node != a.store.Node():
			w.WriteHeader(http.StatusMisdirectedRequest)
			return true, nil
		}
		if time.Since(start) > reachTime {
			return false, errOutOfReach
		}
		select {
		case <-time.After(pause):
		case <-r.Context().Done():
			return false, r.Context().Err()
		}
	}
	return false, nil
}

// stops reports whether a request is a good one to stop or delete a session.
func stops(r *http.Request, id string, body []byte) bool {
	var asked struct{ Strategy string }
	route := r.Method + strings.TrimPrefix(r.URL.Path, Prefix+"/sessions/"+id)
	return route == http.MethodDelete || route == "POST/stop" && json.Unmarshal(body, &asked) == nil && slices.Contains([]string{"", "session", "task"}, asked.Strategy)
}

var errOutOfReach = refuse(http.StatusServiceUnavailable, "%v; try again", httpapi.ErrUnsent)

// holdOf returns until when a request about a waiting session waits for its task.
func (a *API) holdOf(r *http.Request, id string) *time.Time {
	var k kept
	if strings.HasSuffix(r.URL.Path, id) {
		if stored, err := a.store.Sessions.Get(r.Context(), id); err == nil {
			k, _ = keptOf(stored) // The route meets the same errors.
		}
	}
	return &k.Hold
}
