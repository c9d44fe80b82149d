package queue

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

// enqueue stores a new session with no holder, for whichever node of the cluster has room. It is called under the
// session's lock.
func (q *Queue) enqueue(ctx context.Context, s *liveSession) error {
	if q.isDraining() {
		return errDraining
	}
	count, err := q.store.Sessions.CountWaiting(ctx)
	if err != nil {
		return err
	}
	if count >= q.config.MaxWaiting {
		return refuse(Full, "the queue is full, with %d tasks waiting; wait, or raise ROTE_MAX_QUEUE", count)
	}
	row := s.row(true)
	row.Holder = store.Holder{Project: s.project, Kind: store.AgentSession}
	row.Turn = ""
	if err := q.insert(ctx, row); err != nil {
		return err
	}
	q.dispatch(ctx, s.id, false)
	return nil
}

// dispatch finds a node for a session that has no holder. If that fails, a later sweep does it.
func (q *Queue) dispatch(ctx context.Context, id string, requeued bool) {
	if q.cluster == nil {
		q.Adopt(ctx, id)
		return
	}
	if err := q.cluster.Add(ctx, id, requeued); err != nil {
		q.config.Log.Warn("queue the task", "session", id, "error", err)
	}
}

// Adopt makes this node the holder of a session, if it has none. Its task runs here once a slot is free.
func (q *Queue) Adopt(ctx context.Context, id string) { q.adopt(ctx, id, false) }

// adoptInSlot is the cluster.Handler.
func (q *Queue) adoptInSlot(ctx context.Context, id string) <-chan struct{} {
	done := q.adopt(ctx, id, true)
	if done == nil {
		q.config.Slots.Release()
	}
	return done
}

// adopt takes a session that has no holder, and launches its task. It returns a channel that is closed when the task has
// ended, or nil if it has not launched it.
func (q *Queue) adopt(ctx context.Context, id string, hasSlot bool) <-chan struct{} {
	if q.isClosed() {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	stored, err := q.store.Sessions.Take(ctx, id, q.config.Address)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	var done <-chan struct{}
	if err == nil {
		done, err = q.launchStored(ctx, stored, hasSlot)
	}
	if err != nil { // If the row names this node, a sweep finds that it does not hold the session, and gives it back.
		q.config.Log.Warn("take the task", "session", id, "error", err)
	}
	return done
}

// launchStored launches the task of a session that this node has just taken. A task that cannot be run any more, as when
// its workspace was deleted, is launched too, and fails with that reason.
func (q *Queue) launchStored(ctx context.Context, stored store.Session, hasSlot bool) (done <-chan struct{}, err error) {
	s := &liveSession{queue: q, id: stored.ID, project: stored.Project, turn: stored.Turn, sealed: stored.Sealed, hasSlot: hasSlot}
	if s.contents, err = contentsOf(stored); err != nil {
		return nil, err
	}
	j, failure := q.unseal(ctx, stored)
	if store.Failed(failure) {
		return nil, failure
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := q.admit(s, true); err != nil {
		return nil, err
	}
	s.launch(j, failure)
	return s.task.done, nil
}

// seal encrypts a session's requests up to and including its first task, since they have its secrets.
func (q *Queue) seal(id string, requests ...RunRequest) []byte {
	return q.config.Sealer.Seal(nil, nil, schema.Encode(requests), []byte(id))
}

// unseal makes the job of a stored session anew, from the requests that seal encrypted.
func (q *Queue) unseal(ctx context.Context, stored store.Session) (j job, err error) {
	var requests []RunRequest
	plain, err := q.config.Sealer.Open(nil, nil, stored.Sealed, []byte(stored.ID))
	if err != nil || json.Unmarshal(plain, &requests) != nil {
		return job{}, errors.New("the task cannot be read, since the server's cluster key has changed; it has not written")
	}
	for _, request := range requests {
		j, err = newJob(ctx, q.config.Engine, stored.Project, request, j.Request)
		if errors.Is(err, store.ErrNotFound) {
			return job{}, errors.New("the task's workspace or profile was deleted while it waited")
		}
		if err != nil {
			return job{}, err
		}
	}
	return j, nil
}
