// Package queue takes the tasks that a server's callers submit, and gives each to the engine once a slot is free.
//
// Each task belongs to a session, whose state is stored. So in a cluster any node can answer for a session, and a task
// whose node dies is run again if it had not begun a write. Browsers for CDP clients take the same slots, and are cleaned
// up in the same way.
//
// Requests and states are stored as JSON, under the names of Browser Use's API, which serves these types as they are.
// Their other tags describe them in its OpenAPI document.
package queue

import (
	"context"
	"crypto/cipher"
	"errors"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/queue/cluster"
	"github.com/rote/rote/internal/store"
)

// Config describes a node's Queue. Every field is required.
type Config struct {
	Engine      *engine.Engine
	Slots       Slots
	MaxWaiting  int           // the most tasks that may wait for a slot
	IdleTimeout time.Duration // after which a session with no task ends
	Address     string        // at which other nodes reach this one
	Sealer      cipher.AEAD   // encrypts stored requests, which have secrets
	Log         *slog.Logger
	LibraryLog  *slog.Logger // for River
	// OnInterrupted is told what has become of each task of a dead node: "rerun" or "error".
	OnInterrupted func(outcome string)
}

// Queue is one node's part of the queue. It is safe for concurrent use.
type Queue struct {
	Browsers *Browsers

	config       Config
	store        *store.Store
	cluster      *cluster.Dispatcher // nil unless the store is shared
	waiting      atomic.Int64        // counts the tasks that this node holds and has no slot for
	stopSweeping func()
	working      sync.WaitGroup // counts the sessions and browsers that Close must wait for

	// mu may be taken while a session's lock is held, but not the other way round.
	mu          sync.Mutex
	sessions    map[string]*liveSession // those that have not ended, or whose end is not saved yet
	open        int                     // counts those that have not ended
	draining    bool                    // no new task is accepted
	closed      bool                    // and no waiting task is taken either
	orphans     []string                // sessions that may have been stored although their callers got an error
	lastTaskEnd time.Time
}

// Open starts a queue. It takes up the tasks that are waiting or were left by a dead node, and goes on doing so. The
// caller must Close it.
func Open(ctx context.Context, config Config) (q *Queue, err error) {
	q = &Queue{config: config, store: config.Engine.Store, sessions: map[string]*liveSession{}}
	q.Browsers = &Browsers{queue: q, active: map[string]*activeBrowser{}}
	if q.store.Shared() {
		if q.cluster, err = cluster.Open(ctx, q.store, config.Slots, q.adoptInSlot, config.LibraryLog); err != nil {
			return nil, err
		}
		if err := q.cluster.Start(ctx); err != nil {
			return nil, err
		}
	}
	q.stopSweeping = startSweeper(ctx, q)
	return q, nil
}

// Drain accepts no more tasks. It returns when those that it has accepted have ended and their callers have had time to
// ask for the results, or when the context ends.
func (q *Queue) Drain(ctx context.Context) {
	q.mu.Lock()
	q.draining = true
	q.mu.Unlock()
	if q.cluster != nil {
		q.cluster.Stop()
	}
	for _, s := range q.liveSessions() {
		s.awaitSeen(ctx)
	}
	// The caller of a task that has just ended may be between two polls, or still reading its messages.
	q.mu.Lock()
	left := pollInterval - time.Since(q.lastTaskEnd)
	q.mu.Unlock()
	select {
	case <-time.After(left):
	case <-ctx.Done():
	}
}

// Close ends all sessions and browsers. A task that can be run again is left for another node, or for the next start.
func (q *Queue) Close() {
	q.stopSweeping()
	if q.cluster != nil {
		q.cluster.Stop()
	}
	q.mu.Lock()
	q.draining = true
	q.closed = true
	q.mu.Unlock()
	for _, b := range q.Browsers.all() {
		go b.stop()
	}
	for _, s := range q.liveSessions() {
		go s.shutDown()
	}
	q.working.Wait()

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if err := errors.Join(q.removeOrphans(ctx), q.recoverNode(ctx, q.store.Node())); err != nil {
		q.config.Log.Warn("give back this node's tasks, which another node or the next start will then take", "error", err)
	}
}

// Depth counts the tasks that wait for a slot, here or for any node of a cluster. It is NaN if the store cannot say.
func (q *Queue) Depth() float64 {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	count, err := q.store.Sessions.CountWaiting(ctx)
	if err != nil {
		return math.NaN()
	}
	return float64(int64(count) + q.waiting.Load())
}

// Holds reports whether this node holds the session or the browser with this ID.
func (q *Queue) Holds(id string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.sessions[id] != nil || q.Browsers.active[id] != nil
}

func (q *Queue) isDraining() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.draining
}

func (q *Queue) isClosed() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.closed
}

func (q *Queue) liveSessions() []*liveSession {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Collect(maps.Values(q.sessions))
}

// admit makes this node hold a session. A new one is refused if there is no room among the sessions that run, wait or
// are idle. One that was accepted earlier, here or by another node, is refused only after Close.
func (q *Queue) admit(s *liveSession, acceptedEarlier bool) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return errDraining
	case acceptedEarlier:
	case q.draining:
		return errDraining
	case q.open >= q.config.Slots.Total()+q.config.MaxWaiting:
		return refuse(Full, "the queue is full, with %d sessions open; wait, or raise ROTE_MAX_QUEUE", q.open)
	}
	if old := q.sessions[s.id]; old != nil { // This node was taken for dead, and has been given the same task again.
		go old.resave(true)
	}
	q.sessions[s.id] = s
	q.open++
	q.working.Add(2) // See liveSession.cleanUp.
	return nil
}

// forget removes a session from those that this node holds.
func (q *Queue) forget(s *liveSession) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.sessions[s.id] == s {
		delete(q.sessions, s.id)
	}
}

// holder describes this node as the holder of a session.
func (q *Queue) holder(project, kind string) store.Holder {
	return store.Holder{Project: project, Kind: kind, Node: q.store.Node(), Address: q.config.Address}
}
