package queue

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

// maxEarlier is how many earlier tasks the agent of a follow-up is told of.
const maxEarlier = 5

// task is a job that a session has launched. Its fields are guarded by the session's lock.
type task struct {
	cancel      context.CancelCauseFunc
	keepAlive   bool          // the session is idle afterwards
	stopped     bool          // it has been told to stop
	endsSession bool          // and so has its session
	done        chan struct{} // closed when it has ended, and its outcome is in the session's state
	seen        chan struct{} // closed when a caller has asked for that outcome
}

// accept puts a new task in the session's state and messages. It is called under the lock.
func (s *liveSession) accept(j job) {
	text := j.maskedText()
	s.state.clearTask(j.Schema)
	s.writes = nil
	if s.state.Title == nil {
		s.state.Title = new(words.Shorten(words.Clean(text), 100))
	}
	s.addMessage(TaskMessage, text)
	s.addNotes(j.notes)
	if j.UsesScript() {
		if _, err := j.OpenWorkspace.Stat(run.ScriptName(j.Task)); err == nil {
			s.state.HoldUntil = time.Now().Add(holdTime)
		}
	}
}

// followUp gives an idle session its next task. It is called under the lock.
func (s *liveSession) followUp(j job, request RunRequest) error {
	if s.ended || s.busy() {
		return errNotIdle(s.state.Status)
	}
	before := s.contents
	s.accept(j)
	s.state.WorkspaceID = cmp.Or(request.WorkspaceID, s.state.WorkspaceID)
	if s.opening != nil { // The session has no page to lose yet, so another node could run this task.
		s.sealed = s.queue.seal(s.id, *s.opening, request)
	}
	if err := s.save(true); err != nil {
		s.contents = before
		s.sealed = nil
		return err
	}
	s.idleTimer.Stop()
	s.opening = nil
	j.KeptPage = s.request.KeptPage
	s.launch(j, nil)
	return nil
}

// launch starts a task that has been accepted. If failure is not nil, the task fails with it and is not run. It is called
// under the lock.
func (s *liveSession) launch(j job, failure error) {
	if j.keepAlive && j.KeptPage == nil {
		j.KeptPage = &engine.KeptPage{}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	if failure != nil {
		cancel(failure)
	}
	s.request = j.Request
	s.task = &task{cancel: cancel, keepAlive: j.keepAlive, done: make(chan struct{}), seen: make(chan struct{})}
	j.SessionID = s.id
	if j.OpenWorkspace == nil {
		j.PrivateFiles = s.queue.store.Sessions.Files(s.id)
	}
	j.Earlier = strings.Join(s.earlier, "\n")
	j.Hooks = s.hooks()
	go s.run(ctx, j, s.hasSlot)
}

// hooks keep the session up to date while the engine runs its task.
func (s *liveSession) hooks() engine.Hooks {
	return engine.Hooks{
		OnBegin:     func(id string) { s.locked(func() { s.state.RunID = id }) },
		OnProgress:  func(line string) { s.locked(func() { s.addMessage(progressMessage, line) }) },
		OnStep:      func(step store.Step) { s.locked(func() { s.addStep(step) }) },
		BeforeWrite: s.recordWrite,
	}
}

// run waits for a slot, unless the session has one, and gives the task to the engine.
func (s *liveSession) run(ctx context.Context, j job, hasSlot bool) {
	q := s.queue
	if !hasSlot {
		q.waiting.Add(1)
		hasSlot = q.config.Slots.Take(ctx)
		q.waiting.Add(-1)
	}
	s.locked(func() {
		s.hasSlot = hasSlot
		s.state.Status = statusRunning
		if s.state.Interrupted && ctx.Err() == nil {
			s.state.Reruns++
			s.saveOrRetry(false)
		}
	})

	var outcome engine.Outcome
	err := context.Cause(ctx)
	if err == nil {
		outcome, err = q.config.Engine.RunTask(ctx, j.Request)
	}

	summary := words.Shorten(j.maskedText(), 500) + "\nResult: " + words.Shorten(string(outcome.Output), 1000)
	s.locked(func() {
		s.state.setOutcome(outcome, err)
		s.earlier = append(s.earlier, summary)
		s.earlier = s.earlier[max(0, len(s.earlier)-maxEarlier):]
		s.finish(errors.Is(context.Cause(ctx), errStopped))
	})
	s.cleanUp()
}

// finish ends the task, and with it the session unless that is kept alive. It is called under the lock.
func (s *liveSession) finish(stoppedByCaller bool) {
	s.addCompletion() // This comes first, since an SDK that sees the final status asks for no more messages.
	switch {
	case s.task.keepAlive && !s.disowned:
		s.becomeIdle()
	case s.state.Error != nil && !stoppedByCaller:
		s.end(statusFailed)
	default:
		s.end(statusStopped)
	}
	s.sealed = nil
	s.saveOrRetry(true)
	s.task.cancel(nil)
	close(s.task.done)

	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	s.queue.lastTaskEnd = time.Now()
}
