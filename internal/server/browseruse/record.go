package browseruse

import (
	"context"
	"errors"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

// record is called under the lock.
func (s *session) record(withMessages bool) store.Session {
	stored := store.Session{
		ID: s.id, Holder: s.api.Holder(s.project, store.AgentSession), Turn: s.turn, Live: !s.ended, Body: string(schema.Encode(s.kept)),
		Wrote: store.DescribeWrites(s.writes), Sealed: s.sealed,
	}
	if withMessages {
		stored.Messages = string(schema.Encode(s.messages))
	}
	return stored
}

// save is called under the lock, so that no caller sees what is not on record.
func (s *session) save(withMessages bool) error {
	if s.lost {
		return store.ErrTaken
	}
	err := s.api.store.Sessions.Save(context.Background(), s.record(withMessages || s.unsaved != nil))
	if errors.Is(err, store.ErrTaken) {
		s.lose()
	} else if err != nil && s.unsaved == nil {
		s.api.Watch.Log.Error("save the session", "session", s.id, "run", s.kept.RunID, "error", err)
	}
	s.unsaved = err
	return err
}

// unshown returns why a task's end cannot be shown yet, or nil. Until that is on record another node may run the task, or
// end it otherwise, and a caller who had seen it fail might send it again. It is called under the lock.
func (s *session) unshown() error {
	if s.lost {
		return store.ErrTaken
	} else if s.busy() {
		return nil
	}
	return s.unsaved
}

// writing comes before each write. Once it has returned, no other node runs the task; and if one does, it fails.
func (s *session) writing(step string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sealed, s.writes = nil, append(s.writes, step)
	err := s.save(len(s.writes) == 1)
	if err != nil {
		s.writes = s.writes[:len(s.writes)-1]
	}
	return err
}

// lose ends the session on this node alone. It is called under the lock, and settle must follow.
func (s *session) lose() {
	if s.lost = true; s.busy() {
		s.task.cancel(store.ErrTaken)
	} else if !s.ended {
		s.end(stopped)
	}
	s.api.drop(s)
}

func (a *API) drop(s *session) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sessions[s.id] == s {
		delete(a.sessions, s.id)
	}
}

// catchUp saves a session that could not be saved before, or of which it is in doubt whether it is still this node's.
func (s *session) catchUp(doubt bool) {
	s.change(func() {
		if s.unsaved != nil || doubt && !s.ended {
			_ = s.save(true) // The next sweep tries again.
		}
	})
	s.settle()
}

var errClosed = errors.New("the server has stopped")

// close ends the session as its server stops. If its task can be run again, its record stays as it is.
func (s *session) close() {
	s.change(func() {
		if s.busy() && s.sealed != nil && !s.task.stopped {
			s.task.cancel(errClosed)
			s.lose()
		}
	})
	<-s.stop(errClosed, true)
	s.catchUp(false)
}

// settle lets go of all that an ended session holds. One that is not yet saved stays, for the next sweep.
func (s *session) settle() {
	var free, forget bool
	s.change(func() {
		free, s.settled = s.ended && !s.settled, s.ended
		forget = s.ended && !s.forgotten && (s.unsaved == nil || s.lost || s.api.isClosed())
		s.forgotten = s.forgotten || forget
	})
	if forget {
		s.api.drop(s)
		defer s.api.working.Done()
	}
	if !free {
		return
	}
	defer s.api.working.Done()
	if s.run.KeptPage != nil {
		s.run.KeptPage.Close()
	}
	if s.slot {
		<-s.api.Slots
	}
}
