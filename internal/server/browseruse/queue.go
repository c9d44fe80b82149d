package browseruse

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"time"

	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

// start takes up what is waiting or was left by a dead node, and goes on doing so.
func (a *API) start(ctx context.Context) (err error) {
	a.Watch.Gauge("rote_queue_depth", "Tasks that wait for a slot: of a cluster, all that no node has yet.", a.queueDepth)
	if a.store.Shared() {
		take := func(ctx context.Context, id string) <-chan struct{} { return a.adopt(ctx, id, true) }
		if a.queue, err = queue.Open(ctx, a.store, a.Slots, take, a.Watch.Quiet); err == nil {
			err = a.queue.Start(ctx)
		}
	}
	if err == nil {
		a.startSweeping(ctx)
	}
	return err
}

func (a *API) queueDepth() float64 {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	count, err := a.store.Sessions.CountWaiting(ctx)
	if err != nil {
		return math.NaN()
	}
	return float64(int64(count) + a.waiting.Load())
}

// seal encrypts a session's requests up to its first task. They have its secrets.
func (a *API) seal(id string, requests ...RunRequest) []byte {
	return a.Sealer.Seal(nil, nil, schema.Encode(requests), []byte(id))
}

// add records a new session. If that fails it may be on record all the same, and must not then be run.
func (a *API) add(ctx context.Context, stored store.Session) error {
	err := a.store.Sessions.Add(context.WithoutCancel(ctx), stored)
	if errors.Is(err, store.ErrLost) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.refused = append(a.refused, stored.ID)
	}
	return err
}

// enqueue records a new session for whichever node has room.
func (a *API) enqueue(c caller, s *session) error {
	if a.isDraining() {
		return errDraining
	}
	if count, err := a.store.Sessions.CountWaiting(c); err != nil {
		return err
	} else if count >= a.Queue {
		return refuse(http.StatusTooManyRequests, "the queue is full, with %d tasks waiting; wait, or raise ROTE_MAX_QUEUE", count)
	}
	stored := s.record(true)
	stored.Node, stored.Address, stored.Turn = "", "", ""
	if err := a.add(c, stored); err != nil {
		return err
	}
	a.offer(c, s.id, false)
	return nil
}

// offer finds a waiting session a node. If it cannot now, a sweep does.
func (a *API) offer(ctx context.Context, id string, again bool) {
	if a.queue == nil {
		a.adopt(ctx, id, false)
	} else if err := a.queue.Add(ctx, id, again); err != nil {
		a.Watch.Log.Warn("queue the task", "session", id, "error", err)
	}
}

// adopt runs a waiting session, in a slot that has been taken for it or once there is one. It returns a channel that is
// closed when the task has ended, or nil if it does not run it.
func (a *API) adopt(ctx context.Context, id string, slot bool) (done <-chan struct{}) {
	defer func() {
		if done == nil && slot {
			<-a.Slots
		}
	}()
	if a.isClosed() {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	stored, err := a.store.Sessions.Take(ctx, id, a.Address)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	s := &session{api: a, id: id, project: stored.Project, turn: stored.Turn, sealed: stored.Sealed, slot: slot}
	var j job
	var unfit error // The task fails with it.
	if err == nil {
		err = errors.Join(json.Unmarshal([]byte(stored.Body), &s.kept), json.Unmarshal([]byte(stored.Messages), &s.messages))
	}
	if err == nil {
		if j, unfit = a.unseal(ctx, stored); store.Failed(unfit) {
			err = unfit
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		err = a.admit(s, true)
	}
	if err != nil { // If the record names this node, a sweep gives it back.
		a.Watch.Log.Warn("take the task", "session", id, "error", err)
		return nil
	}
	s.launch(j, unfit)
	return s.task.done
}

func (a *API) unseal(ctx context.Context, stored store.Session) (j job, err error) {
	var requests []RunRequest
	plain, err := a.Sealer.Open(nil, nil, stored.Sealed, []byte(stored.ID))
	if err != nil || json.Unmarshal(plain, &requests) != nil {
		return job{}, errors.New("the task cannot be read, since the server's cluster key has changed; it has not written")
	}
	for _, request := range requests {
		if j, err = a.jobOf(caller{Context: ctx, project: stored.Project}, request, j.run); errors.Is(err, store.ErrNotFound) {
			return job{}, errors.New("the task's workspace or profile was deleted while it waited")
		} else if err != nil {
			return job{}, err
		}
	}
	return j, nil
}
