package browseruse

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

// Bounds on what a session keeps.
const (
	maxMessages = 2000 // beyond these, a task's steps are only counted
	maxMessage  = 4000 // characters
	maxEarlier  = 5    // tasks that a follow-up is told of
)

const (
	// holdTime is how long, from a rerun's start, a question about it waits for its end. The SDKs would sleep for 2 s.
	holdTime = 10 * time.Second
	// pollTime is how long an SDK may take to ask again.
	pollTime = 3 * time.Second
)

// session is one that has not ended.
type session struct {
	api         *API
	id, project string
	turn        string

	mu        sync.Mutex
	kept      kept
	messages  []Message
	run       engine.Request // as the next task inherits it, with the secrets
	earlier   []string
	task      *attempt // the last, or nil
	idle      *time.Timer
	slot      bool
	ended     bool
	sealed    []byte      // nil once its task cannot be run again
	writes    []string    // that its task has begun
	unsaved   error       // why its last save has failed
	opening   *RunRequest // that began it, until it has a task
	lost      bool        // its record is no longer this node's
	settled   bool
	forgotten bool
}

// attempt is a session's task. Its fields are guarded by the session's lock.
type attempt struct {
	stopped, last bool // it has been told to stop, and its session too
	cancel        context.CancelCauseFunc
	keepAlive     bool
	done          chan struct{} // closed when its outcome can be seen
	seen          chan struct{} // closed when a caller has seen that
}

func closed(channel chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

func (s *session) busy() bool { return s.task != nil && !closed(s.task.done) }

// say adds a message. It is called under the lock.
func (s *session) say(kind, text string) {
	message := Message{
		ID: uuid.Must(uuid.NewV7()).String(), SessionID: s.id, Role: map[bool]string{true: "human", false: "ai"}[kind == "user_message"], Type: kind,
		Data: words.Shorten(text, maxMessage), Summary: words.Shorten(words.Clean(text), 200), CreatedAt: now(),
	}
	if s.kept.UpdatedAt = message.CreatedAt; len(s.messages) < maxMessages || kind == "user_message" || kind == "completion" {
		s.messages = append(s.messages, message)
	}
}

func (s *session) note(notes []string) {
	for _, note := range notes {
		s.say("assistant_message", note)
	}
}

// accept notes a new task. It is called under the lock.
func (s *session) accept(j job) {
	text := secret.NewSet(j.run.Secrets).Mask(j.run.Task.Text())
	k := &s.kept
	k.Status, k.Output, k.IsTaskSuccessful, k.Outcome, k.Screenshot, k.OutputSchema = created, Value{}, nil, Outcome{}, "", Document(j.run.Schema)
	if k.Title == nil {
		k.Title = new(words.Shorten(words.Clean(text), 100))
	}
	s.say("user_message", text)
	s.note(j.notes)
	if k.Hold, k.Interrupted, s.writes = (time.Time{}), false, nil; j.run.UsesScript() {
		if _, err := j.run.OpenWorkspace.Stat(run.ScriptName(j.run.Task)); err == nil {
			k.Hold = time.Now().Add(holdTime)
		}
	}
}

// follow gives an idle session its next task. It is called under the lock.
func (s *session) follow(j job, request RunRequest) error {
	if s.ended || s.busy() {
		return notIdle(s.kept.Status)
	}
	before, said := s.kept, len(s.messages)
	s.accept(j)
	s.kept.WorkspaceID = cmp.Or(request.WorkspaceID, s.kept.WorkspaceID)
	if s.opening != nil { // It has no page to lose yet.
		s.sealed = s.api.seal(s.id, *s.opening, request)
	}
	if err := s.save(true); err != nil {
		s.kept, s.messages, s.sealed = before, s.messages[:said], nil
		return err
	}
	s.idle.Stop()
	s.opening = nil
	j.run.KeptPage = s.run.KeptPage
	s.launch(j, nil)
	return nil
}

func notIdle(status string) error {
	return refuse(http.StatusConflict, "the session is %s, and takes a task only when it is idle; start one with keepAlive", status)
}

// launch starts a task that has been accepted, or fails it with an error. It is called under the lock.
func (s *session) launch(j job, failure error) {
	if j.keepAlive && j.run.KeptPage == nil {
		j.run.KeptPage = &engine.KeptPage{}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	if failure != nil {
		cancel(failure)
	}
	s.run, s.task = j.run, &attempt{cancel: cancel, keepAlive: j.keepAlive, done: make(chan struct{}), seen: make(chan struct{})}
	j.run.Earlier = strings.Join(s.earlier, "\n")
	go s.do(ctx, j, s.slot)
}

// do runs a task once there is a slot for it.
func (s *session) do(ctx context.Context, j job, slot bool) {
	if !slot {
		s.api.waiting.Add(1)
		select {
		case s.api.Slots <- struct{}{}:
			slot = true
		case <-ctx.Done():
		}
		s.api.waiting.Add(-1)
	}
	s.change(func() {
		if s.kept.Status, s.slot = running, slot; s.kept.Interrupted && ctx.Err() == nil {
			s.kept.Reruns++
			_ = s.save(false) // The next sweep tries again.
		}
	})
	j.run.SessionID, j.run.BeforeWrite = s.id, s.writing
	j.run.OnBegin = func(id string) { s.change(func() { s.kept.RunID = id }) }
	j.run.OnProgress = func(line string) { s.change(func() { s.say("planning", line) }) }
	j.run.OnStep = func(step store.Step) { s.change(func() { s.noteStep(step) }) }
	var ran engine.Outcome
	err := context.Cause(ctx)
	if err == nil {
		ran, err = s.api.Engine.RunTask(ctx, j.run)
	}
	text := secret.NewSet(j.run.Secrets).Mask(j.run.Task.Text())
	s.change(func() {
		s.kept.take(ran, err)
		s.earlier = append(s.earlier[max(0, len(s.earlier)-maxEarlier+1):], words.Shorten(text, 500)+"\nResult: "+words.Shorten(string(ran.Output), 1000))
		s.finish(errors.Is(context.Cause(ctx), errStopped))
	})
	s.settle()
}

func (s *session) change(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *session) noteStep(step store.Step) {
	line := step.Do + ": " + strings.TrimSuffix(step.Outcome+", "+step.Reason, ", ")
	s.kept.StepCount, s.kept.LastStepSummary = s.kept.StepCount+1, new(words.Shorten(words.Clean(line), 500))
	s.say(map[bool]string{true: "browser_action_error", false: "browser_action"}[step.Outcome == script.Failed], line)
}

// finish ends the task. Its messages come first, since an SDK that sees the status asks for no more.
func (s *session) finish(asked bool) {
	k := &s.kept
	for _, note := range [][2]string{{"healed: ", k.Healed}, {"no script was saved: ", k.NotSaved}, {"warning: ", k.Warning}} {
		if note[1] != "" {
			s.say("assistant_message", note[0]+note[1])
		}
	}
	s.say("completion", *k.LastStepSummary)
	switch {
	case s.task.keepAlive && !s.lost:
		s.rest()
	case k.Error != nil && !asked:
		s.end(failed)
	default:
		s.end(stopped)
	}
	s.sealed = nil
	_ = s.save(true) // The next sweep tries again.
	s.task.cancel(nil)
	close(s.task.done)
	s.api.mu.Lock()
	defer s.api.mu.Unlock()
	s.api.lastEnd = time.Now()
}

// rest makes the session idle, until its time is up. It is called under the lock.
func (s *session) rest() {
	s.kept.Status = idle
	var timer *time.Timer
	timer = time.AfterFunc(s.api.Idle, func() {
		due := false
		if s.change(func() {
			if due = s.idle == timer && !s.ended && !s.busy(); due {
				s.end(timedOut)
				_ = s.save(true) // The next sweep tries again.
			}
		}); due {
			s.settle()
		}
	})
	s.idle = timer
}

// end gives the session its last status and forgets its secrets. It is called under the lock; save and settle must follow.
func (s *session) end(status string) {
	if s.kept.Status, s.kept.UpdatedAt, s.ended = status, now(), true; s.idle != nil {
		s.idle.Stop()
	}
	if s.run.Secrets, s.opening = nil, nil; s.slot && s.run.KeptPage == nil {
		s.slot = false
		<-s.api.Slots
	}
	s.api.mu.Lock()
	defer s.api.mu.Unlock()
	s.api.open--
}

var errStopped = errors.New("the task was stopped")

// stop ends the task that is under way, and if whole the session too. It returns a channel that is closed when that is done.
func (s *session) stop(cause error, whole bool) <-chan struct{} {
	done, ends := make(chan struct{}), false
	s.change(func() {
		if s.busy() {
			s.task.stopped, s.task.last = true, s.task.last || whole
			s.task.keepAlive, done = !s.task.last, s.task.done
			s.task.cancel(cause)
			return
		}
		if close(done); whole && !s.ended {
			ends = true
			s.end(stopped)
			_ = s.save(true) // The next sweep tries again.
		}
	})
	if ends {
		s.settle()
	}
	return done
}

// view returns the session as it is, after a short wait if it is rerunning a script or the server is stopping. With
// store.ErrTaken, only its record can say.
func (s *session) view(ctx context.Context, wait bool) (k kept, err error) {
	var last *attempt
	var until time.Time
	s.change(func() { last, until = s.task, s.kept.Hold })
	if last != nil && wait {
		if s.api.isDraining() {
			until = time.Now().Add(holdTime)
		}
		ctx, cancel := context.WithDeadline(ctx, until)
		defer cancel()
		select {
		case <-last.done:
		case <-ctx.Done():
		}
	}
	s.change(func() {
		if k = s.kept; wait && last != nil && closed(last.done) && !closed(last.seen) {
			close(last.seen)
		}
		k.Recordings, err = slices.Clone(k.Recordings), s.unshown()
	})
	return k, err
}

// awaitSeen waits for the session's task to end, and then for its caller to ask.
func (s *session) awaitSeen(ctx context.Context) {
	var last *attempt
	if s.change(func() { last = s.task }); last == nil || closed(last.done) {
		return
	}
	select {
	case <-last.done:
	case <-ctx.Done():
	}
	select {
	case <-last.seen:
	case <-time.After(pollTime):
	case <-ctx.Done():
	}
}
