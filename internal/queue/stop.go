package queue

import (
	"context"
	"errors"

	"github.com/rote/rote/internal/store"
)

// Scope says how much to stop.
type Scope int

// The scopes of Stop.
const (
	WholeSession Scope = iota
	TaskOnly           // the session is idle afterwards
)

// Stop stops a project's session or its task, and returns once that is stored. It returns ErrUnreachable for a live
// session that this node does not hold.
func (q *Queue) Stop(ctx context.Context, project, id string, scope Scope) error {
	s, stored, err := q.find(ctx, project, id)
	if s == nil && stored.Live {
		return ErrUnreachable
	}
	if s == nil {
		return err
	}
	select {
	case <-s.stop(errStopped, scope):
	case <-ctx.Done():
		return ctx.Err()
	}
	// Until the stop is stored, another node could still run the task.
	s.locked(func() {
		if s.saveErr != nil || s.disowned {
			err = s.save(true)
		}
	})
	s.cleanUp()
	if errors.Is(err, store.ErrTaken) {
		return ErrUnreachable
	}
	return err
}

// Delete stops a project's session, and deletes it with its messages.
func (q *Queue) Delete(ctx context.Context, project, id string) error {
	if err := q.Stop(ctx, project, id, WholeSession); err != nil {
		return err
	}
	return q.store.Sessions.Remove(ctx, id)
}

// stop cancels the task that is under way, if any, and ends the session if the scope says so. It returns a channel that is
// closed when that is done.
func (s *liveSession) stop(cause error, scope Scope) <-chan struct{} {
	s.mu.Lock()
	if s.busy() {
		defer s.mu.Unlock()
		t := s.task
		t.stopped = true
		t.endsSession = t.endsSession || scope == WholeSession
		t.keepAlive = !t.endsSession
		t.cancel(cause)
		return t.done
	}
	ends := scope == WholeSession && !s.ended
	if ends {
		s.end(statusStopped)
		s.saveOrRetry(true)
	}
	s.mu.Unlock()
	if ends {
		s.cleanUp()
	}
	done := make(chan struct{})
	close(done)
	return done
}

// shutDown ends the session because its server is stopping. If its task can be run again the stored row is left as it is,
// for another node or the next start to take up.
func (s *liveSession) shutDown() {
	s.locked(func() {
		if s.busy() && s.sealed != nil && !s.task.stopped {
			s.task.cancel(errClosed)
			s.disown()
		}
	})
	<-s.stop(errClosed, WholeSession)
	s.resave(false)
}
