package queue

import (
	"context"
	"errors"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

// row returns the session as the store takes it. It is called under the lock.
func (s *liveSession) row(withMessages bool) store.Session {
	row := store.Session{
		ID:     s.id,
		Holder: s.queue.holder(s.project, store.AgentSession),
		Turn:   s.turn,
		Live:   !s.ended,
		Body:   string(schema.Encode(s.state)),
		Wrote:  store.DescribeWrites(s.writes),
		Sealed: s.sealed,
	}
	if withMessages {
		row.Messages = string(schema.Encode(s.messages))
	}
	return row
}

// save stores the session. It is called under the lock, so that no caller sees what is not stored.
func (s *liveSession) save(withMessages bool) error {
	if s.disowned {
		return store.ErrTaken
	}
	failedBefore := s.saveErr != nil
	err := s.queue.store.Sessions.Save(context.Background(), s.row(withMessages || failedBefore))
	if errors.Is(err, store.ErrTaken) {
		s.disown()
	} else if err != nil && !failedBefore {
		s.queue.config.Log.Error("save the session", "session", s.id, "run", s.state.RunID, "error", err)
	}
	s.saveErr = err
	return err
}

// saveOrRetry is save for a caller who cannot act on an error. The error stays in saveErr, and the next sweep tries again.
func (s *liveSession) saveOrRetry(withMessages bool) { _ = s.save(withMessages) }

// resave saves a session whose last save failed. With verify it also saves any session that has not ended, which finds out
// whether this node still holds it.
func (s *liveSession) resave(verify bool) {
	s.locked(func() {
		if s.saveErr != nil || verify && !s.ended {
			s.saveOrRetry(true)
		}
	})
	s.cleanUp()
}

// recordWrite is called before each write of the session's task. It erases the sealed request, so that no other node can
// run the task again. If another node has been given the task already, the save fails, and the write is not sent.
func (s *liveSession) recordWrite(step string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sealed = nil
	s.writes = append(s.writes, step)
	first := len(s.writes) == 1
	err := s.save(first)
	if err != nil {
		s.writes = s.writes[:len(s.writes)-1]
	}
	return err
}

// disown ends the session on this node, and leaves its stored row alone. It is called under the lock, and cleanUp must follow.
func (s *liveSession) disown() {
	s.disowned = true
	if s.busy() {
		s.task.cancel(store.ErrTaken)
	} else if !s.ended {
		s.end(statusStopped)
	}
	s.queue.forget(s)
}
