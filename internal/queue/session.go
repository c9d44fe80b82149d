package queue

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/store"
)

const (
	// holdTime is how long, from when a rerun is accepted, a caller who asks for its session is kept waiting for the result.
	// An SDK that got no result would sleep for 2 s before it asked again.
	holdTime = 10 * time.Second
	// pollInterval is how long an SDK may take to ask again.
	pollInterval = 3 * time.Second
)

// liveSession is a session that this node holds.
type liveSession struct {
	queue       *Queue
	id, project string
	turn        string // see store.Session

	mu sync.Mutex
	contents
	task      *task          // the last one, or nil
	request   engine.Request // of the last task, with its secrets, for a follow-up to inherit
	earlier   []string       // the last few tasks with their results, for the agent of a follow-up
	opening   *RunRequest    // the request that started the session with no task; nil once it has had one
	sealed    []byte         // the encrypted requests from which the task can be run again; nil once it must not be
	writes    []string       // the steps of the writes that the task has begun
	idleTimer *time.Timer
	hasSlot   bool
	saveErr   error // why the last save failed, or nil

	ended     bool
	disowned  bool // the stored row is no longer this node's to change
	released  bool // cleanUp has freed its page and slot
	forgotten bool // cleanUp has removed it from the queue
}

func (s *liveSession) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// busy reports whether a task is waiting or running. It is called under the lock.
func (s *liveSession) busy() bool { return s.task != nil && !isClosed(s.task.done) }

// becomeIdle makes the session wait for its next task, and end if none comes in time. It is called under the lock.
func (s *liveSession) becomeIdle() {
	s.state.Status = statusIdle
	var timer *time.Timer
	timer = time.AfterFunc(s.queue.config.IdleTimeout, func() {
		s.mu.Lock()
		due := s.idleTimer == timer && !s.ended && !s.busy() // A task may have come while this waited for the lock.
		if due {
			s.end(statusTimedOut)
			s.saveOrRetry(true)
		}
		s.mu.Unlock()
		if due {
			s.cleanUp()
		}
	})
	s.idleTimer = timer
}

// end gives the session its last status, and forgets its secrets. It is called under the lock. The caller must then save
// the session, and call cleanUp once it has let go of the lock.
func (s *liveSession) end(status string) {
	s.ended = true
	s.state.Status = status
	s.state.UpdatedAt = now()
	s.request.Secrets = nil
	s.opening = nil
	if s.idleTimer != nil {
		s.idleTimer.Stop()
	}
	// With no page to close, the slot is free before any caller can see that the session has ended.
	if s.hasSlot && s.request.KeptPage == nil {
		s.hasSlot = false
		s.queue.config.Slots.Release()
	}
	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	s.queue.open--
}

// cleanUp does nothing until the session has ended, and can be called any number of times. It frees the session's page,
// files and slot. It also removes the session from the queue, unless its end is not saved yet: then a sweep must try again.
// Queue.Close waits for both.
func (s *liveSession) cleanUp() {
	s.mu.Lock()
	release := s.ended && !s.released
	forget := s.ended && !s.forgotten && (s.saveErr == nil || s.disowned || s.queue.isClosed())
	ownsFiles := !s.disowned // Otherwise this node may be running the task anew.
	s.released = s.released || release
	s.forgotten = s.forgotten || forget
	s.mu.Unlock()

	if forget {
		s.queue.forget(s)
		defer s.queue.working.Done()
	}
	if release {
		defer s.queue.working.Done()
		if s.request.KeptPage != nil {
			s.request.KeptPage.Close()
		}
		if ownsFiles {
			_ = s.queue.store.Sessions.RemoveFiles(s.id) // If this fails, a sweep tries again and logs why.
		}
		if s.hasSlot {
			s.queue.config.Slots.Release()
		}
	}
}

// currentState returns a copy of the session's state, or the error of checkShowable.
func (s *liveSession) currentState() (State, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.copyState()
}

// copyState is currentState for a caller who holds the lock.
func (s *liveSession) copyState() (State, error) {
	state := s.state
	state.Recordings = slices.Clone(state.Recordings)
	return state, s.checkShowable()
}

// awaitState is like currentState, but first waits a while for the task to end if it is a rerun, or if the server is stopping.
func (s *liveSession) awaitState(ctx context.Context) (State, error) {
	s.mu.Lock()
	t := s.task
	until := s.state.HoldUntil
	s.mu.Unlock()
	if t == nil {
		return s.currentState()
	}
	if s.queue.isDraining() {
		until = time.Now().Add(holdTime)
	}
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	select {
	case <-t.done:
	case <-ctx.Done():
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if isClosed(t.done) && !isClosed(t.seen) {
		close(t.seen)
	}
	return s.copyState()
}

// checkShowable returns an error if the session must not be shown as this node has it. With store.ErrTaken, only the stored
// row can say how the session is. Any other error means that the task's end is not stored yet. Until it is, another node
// may run the task again, and a caller who had seen it fail might send it a second time. It is called under the lock.
func (s *liveSession) checkShowable() error {
	switch {
	case s.disowned:
		return store.ErrTaken
	case s.busy():
		return nil
	}
	return s.saveErr
}

// awaitSeen waits for the session's task to end, and then for its caller to ask for the result.
func (s *liveSession) awaitSeen(ctx context.Context) {
	s.mu.Lock()
	t := s.task
	s.mu.Unlock()
	if t == nil || isClosed(t.done) {
		return
	}
	select {
	case <-t.done:
	case <-ctx.Done():
	}
	select {
	case <-t.seen:
	case <-time.After(pollInterval):
	case <-ctx.Done():
	}
}

func isClosed(channel chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
