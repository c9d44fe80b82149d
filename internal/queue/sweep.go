package queue

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rote/rote/internal/store"
)

const (
	sweepInterval = time.Second
	// thoroughEvery says how many sweeps there are to one that also looks for sessions that no node is running.
	thoroughEvery = 4
)

// sweeper makes sure that every session ends, whatever becomes of its node or the database. Each node has one. If several
// try to change the same row, the first succeeds.
type sweeper struct {
	queue     *Queue
	sweeps    int
	strays    []string // sessions that the store gave to this node at the last thorough sweep, and that it did not hold
	lastError string   // so that an error which lasts is logged once
}

// startSweeper sweeps once now, and then in the background until stop is called.
func startSweeper(ctx context.Context, q *Queue) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &sweeper{queue: q}
	s.sweepAndLog(ctx)
	var sweeping sync.WaitGroup
	sweeping.Go(func() {
		for {
			select {
			case <-time.After(sweepInterval):
				s.sweepAndLog(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		sweeping.Wait()
	}
}

func (s *sweeper) sweepAndLog(ctx context.Context) {
	err := s.sweep(ctx, s.sweeps%thoroughEvery == 0)
	s.sweeps++
	if err == nil {
		s.lastError = ""
	} else if ctx.Err() == nil && err.Error() != s.lastError {
		s.lastError = err.Error()
		s.queue.config.Log.Error("look for the runs of dead nodes", "error", err)
	}
}

func (s *sweeper) sweep(ctx context.Context, thorough bool) error {
	q := s.queue
	if err := q.removeOrphans(ctx); err != nil {
		return err
	}
	dead, err := q.store.Sweep(ctx)
	for _, node := range dead {
		err = errors.Join(err, q.recoverNode(ctx, node))
	}
	if err != nil {
		return err
	}
	recorded, err := s.reconcile(ctx)
	if err != nil || !thorough {
		return err
	}
	if err := s.recoverStrays(ctx, recorded); err != nil {
		return err
	}
	return errors.Join(s.dispatchStranded(ctx), s.removeStrayFiles(ctx))
}

// removeStrayFiles deletes the files of sessions that have ended without doing so, as when their server was killed.
func (s *sweeper) removeStrayFiles(ctx context.Context) error {
	sessions := s.queue.store.Sessions
	for _, id := range slices.DeleteFunc(sessions.WithFiles(), s.queue.Holds) {
		_, err := sessions.Holder(ctx, id, false)
		if errors.Is(err, store.ErrNotFound) {
			err = sessions.RemoveFiles(id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reconcile makes what this node holds agree with the store, after the database was away or the node was taken for dead.
// It returns the IDs of the sessions that the store gives to this node.
func (s *sweeper) reconcile(ctx context.Context) (recorded []string, err error) {
	q := s.queue
	// These are listed before the store is asked, so that one which starts meanwhile does not seem to be missing there.
	sessions := q.liveSessions()
	browsers := q.Browsers.all()
	if recorded, err = q.store.Sessions.HeldBy(ctx, q.store.Node()); err != nil {
		return nil, err
	}
	for _, session := range sessions {
		session.resave(!slices.Contains(recorded, session.id))
	}
	for _, b := range browsers {
		if !slices.Contains(recorded, b.view.ID) {
			go b.stop()
		}
	}
	return recorded, nil
}

// recoverStrays gives back the sessions that the store gives to this node, and that it does not hold. One that is just
// being taken looks the same, so a stray must be found twice in a row.
func (s *sweeper) recoverStrays(ctx context.Context, recorded []string) (err error) {
	q := s.queue
	before := s.strays
	s.strays = slices.DeleteFunc(recorded, q.Holds)
	for _, id := range s.strays {
		if slices.Contains(before, id) {
			err = errors.Join(err, q.recoverSession(ctx, id, q.store.Node()))
		}
	}
	return err
}

// dispatchStranded finds nodes for the waiting sessions that would otherwise never get one.
func (s *sweeper) dispatchStranded(ctx context.Context) error {
	q := s.queue
	if q.cluster != nil {
		return q.cluster.RequeueStranded(ctx)
	}
	waiting, err := q.store.Sessions.HeldBy(ctx, "")
	for _, id := range waiting {
		q.Adopt(ctx, id)
	}
	return err
}

// removeOrphans deletes the sessions that may have been stored although their callers got an error.
func (q *Queue) removeOrphans(ctx context.Context) error {
	q.mu.Lock()
	orphans := slices.Clone(q.orphans)
	q.mu.Unlock()
	for _, id := range orphans {
		if err := q.store.Sessions.Remove(ctx, id); err != nil {
			return err
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.orphans = q.orphans[len(orphans):]
	return nil
}
