package queue

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/store"
)

// Submit starts a session for a request, or gives an idle session its next task. It returns as soon as the task is
// stored. The notes, about options that the caller gave and Rote ignores, are added to the session's messages.
//
// A follow-up must be submitted on the node that holds its session.
func (q *Queue) Submit(ctx context.Context, project string, request RunRequest, notes []string) (State, error) {
	if request.SessionID != nil {
		return q.followUp(ctx, project, request, notes)
	}
	j, err := newJob(ctx, q.config.Engine, project, request, engine.Request{})
	if err != nil {
		return State{}, err
	}
	j.notes = append(notes, j.notes...)
	s := &liveSession{queue: q, id: uuid.NewString(), project: project, turn: rand.Text(), request: j.Request}
	s.contents = contents{state: newState(s.id, request, j), messages: []Message{}}

	// The lock keeps anyone from stopping the session before it is stored and has its task.
	s.mu.Lock()
	err = q.begin(ctx, s, request, j)
	state := s.state
	s.mu.Unlock()
	s.cleanUp()
	return state, err
}

// begin stores a new session. In a cluster its task then waits for any node; otherwise this node holds the session. It
// is called under the session's lock.
func (q *Queue) begin(ctx context.Context, s *liveSession, request RunRequest, j job) error {
	hasTask := request.Task != nil
	if hasTask {
		s.accept(j)
		s.sealed = q.seal(s.id, request)
		if q.cluster != nil {
			return q.enqueue(ctx, s)
		}
	} else {
		s.addNotes(j.notes)
		s.state.Status = statusIdle
		s.opening = &request
	}
	if err := q.admit(s, false); err != nil {
		return err
	}
	// In a cluster an idle session takes its slot now. Otherwise its tasks could wait on a full node while others have room.
	if q.cluster != nil {
		s.hasSlot = q.config.Slots.TryTake()
		if !s.hasSlot {
			s.disown()
			return errNoSlot(q.config.Slots)
		}
	}
	if err := q.insert(ctx, s.row(true)); err != nil {
		s.disown()
		return err
	}
	if hasTask {
		s.launch(j, nil)
	} else {
		s.becomeIdle()
	}
	return nil
}

func (q *Queue) followUp(ctx context.Context, project string, request RunRequest, notes []string) (State, error) {
	s, stored, err := q.find(ctx, project, *request.SessionID)
	switch {
	case err != nil:
		return State{}, err
	case request.Task == nil:
		return State{}, refuse(Invalid, "with a sessionId, give the next task")
	case s == nil && stored.Live:
		return State{}, errNotIdle(statusCreated)
	case s == nil:
		return State{}, refuse(Conflict, "the session has ended; only one that was started with keepAlive takes another task")
	case q.isDraining():
		return State{}, errDraining
	}
	var previous engine.Request
	s.locked(func() { previous = s.request })
	j, err := newJob(ctx, q.config.Engine, project, request, previous)
	if err != nil {
		return State{}, err
	}
	j.notes = append(notes, j.notes...)

	s.mu.Lock()
	err = s.followUp(j, request)
	state := s.state
	s.mu.Unlock()
	s.cleanUp()
	if errors.Is(err, store.ErrTaken) {
		err = errNotIdle(statusStopped)
	}
	return state, err
}

// insert stores a new session. If the database's answer is lost the row may exist all the same, and its task must not be
// run, since the caller gets an error. So the next sweep removes it.
func (q *Queue) insert(ctx context.Context, row store.Session) error {
	err := q.store.Sessions.Add(context.WithoutCancel(ctx), row)
	if errors.Is(err, store.ErrLost) {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.orphans = append(q.orphans, row.ID)
	}
	return err
}
