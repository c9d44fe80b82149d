package httpapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/store"
)

// reachTime is how long a call that changes a session waits for the session's node to answer, or to be found dead.
const reachTime = 30 * time.Second

// Intent is what a call wants of a session.
type Intent int

// The intents of a SessionCall.
const (
	Change     Intent = iota // anything that is not named below
	Read                     // if the session's node does not answer, the store will do
	ReadResult               // like Read, but the caller is kept waiting a while for a rerun's result
	Stop                     // stops or deletes the session
	FollowUp                 // gives it a task, and so must not be sent twice
)

// SessionCall describes a request about one of the queue's sessions or browsers.
type SessionCall struct {
	ID, Project string
	Intent      Intent
	Body        []byte // of the request, which has been read already
}

func (c SessionCall) reads() bool { return c.Intent == Read || c.Intent == ReadResult }

var errFollowUpUnanswered = &queue.Refusal{
	Kind: queue.Unavailable, Message: "the session's node has not answered, and may have begun the task; ask for the session",
}

// ForwardToHolder has another node answer a request if that node holds the session, and reports whether the request has been
// answered. If not, the caller must go on to this node's queue, which holds the session or can answer from the store.
//
// A session may be between nodes: waiting for one, or held by one that is dead and not yet known to be. Then
// ForwardToHolder looks again after a pause, for as long as the intent warrants.
func (s Server) ForwardToHolder(w http.ResponseWriter, r *http.Request, call SessionCall) (answered bool, err error) {
	start := time.Now()
	self := s.Engine.Store.Node()
	var holdUntil *time.Time // read when it is first needed
	for pause := 5 * time.Millisecond; !s.Queue.Holds(call.ID); pause = min(pause*3/2, 250*time.Millisecond) {
		holder, err := s.Engine.Store.Sessions.Holder(r.Context(), call.ID, false)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return false, nil
		case err != nil:
			return false, err
		case holder.Project != call.Project:
			return false, nil

		// The session's task is waiting for a node.
		case holder.Node == "" && call.Intent == ReadResult:
			if holdUntil == nil {
				holdUntil = new(s.Queue.HoldUntil(r.Context(), call.ID))
			}
			if time.Now().After(*holdUntil) {
				return false, nil
			}
		case holder.Node == "" && call.Intent == Stop: // Only a session's holder can stop it.
			s.Queue.Adopt(r.Context(), call.ID)
		case holder.Node == "":
			return false, nil

		// This node is about to hold it, or has just let it go.
		case holder.Node == self:
			if call.reads() && time.Since(start) > time.Second {
				return false, nil
			}

		// It has moved on since another node passed the request here. That node will look again.
		case Forwarded(r) && call.reads():
			return false, nil
		case Forwarded(r):
			w.WriteHeader(http.StatusMisdirectedRequest)
			return true, nil

		default:
			SetBody(r, call.Body)
			err := s.Forward(w, r, call.ID, holder)
			if err == nil || call.reads() {
				return err == nil, nil
			}
			if call.Intent == FollowUp && !errors.Is(err, ErrUnsent) {
				return false, errFollowUpUnanswered
			}
		}
		if time.Since(start) > reachTime {
			return false, queue.ErrUnreachable
		}
		select {
		case <-time.After(pause):
		case <-r.Context().Done():
			return false, r.Context().Err()
		}
	}
	return false, nil
}

// SetBody lets a request whose body has been read be served or forwarded again.
func SetBody(r *http.Request, body []byte) {
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.ContentLength = int64(len(body))
}
