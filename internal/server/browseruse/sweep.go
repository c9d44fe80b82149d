package browseruse

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

const (
	sweepEvery = time.Second
	// mendEvery counts the sweeps between two looks for sessions that no node has taken up.
	mendEvery = 4
	// maxReruns keeps a task that kills its node from killing all.
	maxReruns = 5
)

// sweeper sees to it that every session ends. Each node has one, and whichever is first to change a record does so.
type sweeper struct {
	*API
	count  int
	strays []string // that the record gave to this node at the last look, and that it did not have
	fault  string   // the last that was logged
}

func (a *API) startSweeping(ctx context.Context) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &sweeper{API: a}
	s.sweep(ctx)
	var sweeping sync.WaitGroup
	a.stopSweeping = func() { cancel(); sweeping.Wait() }
	sweeping.Go(func() {
		for {
			select {
			case <-time.After(sweepEvery):
				s.sweep(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
}

func (s *sweeper) sweep(ctx context.Context) {
	err := s.removeRefused(ctx)
	var dead []string
	if err == nil {
		dead, err = s.store.Sweep(ctx)
	}
	for _, node := range dead {
		err = errors.Join(err, s.releaseAll(ctx, node))
	}
	if err == nil {
		err = s.reconcile(ctx)
	}
	if err == nil && s.count%mendEvery == 0 {
		err = s.mend(ctx)
	}
	if s.count++; err == nil {
		s.fault = ""
	} else if ctx.Err() == nil && err.Error() != s.fault {
		s.fault = err.Error()
		s.Watch.Log.Error("look for the runs of dead nodes", "error", err)
	}
}

func (a *API) removeRefused(ctx context.Context) error {
	a.mu.Lock()
	refused := slices.Clone(a.refused)
	a.mu.Unlock()
	for _, id := range refused {
		if err := a.store.Sessions.Remove(ctx, id); err != nil {
			return err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refused = a.refused[len(refused):]
	return nil
}

// reconcile makes what this node has agree with the record, after the database was away or the node was taken for dead.
func (s *sweeper) reconcile(ctx context.Context) error {
	sessions := s.live()
	s.mu.Lock()
	loans := maps.Clone(s.loans)
	s.mu.Unlock()
	recorded, err := s.store.Sessions.HeldBy(ctx, s.store.Node())
	if err != nil {
		return err
	}
	for _, one := range sessions {
		one.catchUp(!slices.Contains(recorded, one.id))
	}
	for id, l := range loans {
		if !slices.Contains(recorded, id) {
			go s.endLoan(l)
		}
	}
	if s.count%mendEvery != 0 {
		return nil
	}
	before := s.strays
	s.strays = slices.DeleteFunc(recorded, s.holds)
	for _, id := range s.strays {
		if slices.Contains(before, id) {
			err = errors.Join(err, s.release(ctx, id, s.store.Node()))
		}
	}
	return err
}

func (s *sweeper) mend(ctx context.Context) error {
	if s.queue != nil {
		return s.queue.Mend(ctx)
	}
	waiting, err := s.store.Sessions.HeldBy(ctx, "")
	for _, id := range waiting {
		s.offer(ctx, id, true)
	}
	return err
}

func (a *API) releaseAll(ctx context.Context, node string) error {
	ids, err := a.store.Sessions.HeldBy(ctx, node)
	for _, id := range ids {
		err = errors.Join(err, a.release(ctx, id, node))
	}
	return err
}

// release takes a session from a node that no longer has it. Its task is run again if that is safe, and else it ends.
func (a *API) release(ctx context.Context, id, node string) error {
	stored, err := a.store.Sessions.Get(ctx, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && (stored.Node != node || !stored.Live) {
		return nil
	} else if err != nil {
		return err
	}
	if stored.Kind == store.BrowserSession {
		return a.releaseBrowser(ctx, stored)
	}
	s := &session{id: id}
	if err := errors.Join(json.Unmarshal([]byte(stored.Body), &s.kept), json.Unmarshal([]byte(stored.Messages), &s.messages)); err != nil {
		return fmt.Errorf("the session %s: %w", id, err)
	}
	outcome, run := s.interrupt(stored), s.kept.RunID
	next := store.Session{Live: outcome == "rerun", Body: string(schema.Encode(s.kept)), Messages: string(schema.Encode(s.messages))}
	if released, err := a.store.Sessions.Release(ctx, stored, next); !released || outcome == "" {
		return err
	}
	a.Watch.Interrupted.WithLabelValues(outcome).Inc()
	a.Watch.Log.Warn("a task's node has ended", "session", id, "run", run, "holder", node, "outcome", outcome)
	if next.Live {
		a.offer(ctx, id, true)
	}
	return nil
}

// interrupt says in a session that its node has ended. It returns what becomes of its task: rerun, error, or "" if it had none.
func (s *session) interrupt(stored store.Session) (outcome string) {
	k, why := &s.kept, store.DescribeInterruption(stored.Node, stored.Wrote)
	switch {
	case k.Status == idle:
		k.Status, k.UpdatedAt = stopped, now()
		return ""
	case stored.Sealed != nil && k.Reruns < maxReruns:
		if k.Status == running || !k.Interrupted {
			s.say("assistant_message", "the task's server has ended before any write, so the task is run from its start")
		}
		k.Status, k.Interrupted = created, true
		return "rerun"
	case stored.Sealed != nil:
		why = fmt.Sprintf("%s; that has happened %d times, so it is not run again", why, k.Reruns+1)
	case stored.Node != store.Backup && stored.Wrote == "":
		why += "; it is not run again, since its page is lost"
	default:
		why += "; it is not run again"
	}
	k.Status, k.IsTaskSuccessful, k.Error, k.LastStepSummary = failed, new(false), &why, &why
	s.say("completion", why)
	return "error"
}

func (a *API) releaseBrowser(ctx context.Context, stored store.Session) error {
	var view Browser
	if err := json.Unmarshal([]byte(stored.Body), &view); err != nil {
		return fmt.Errorf("the browser %s: %w", stored.ID, err)
	}
	view.Status, view.FinishedAt = stopped, new(now())
	view.Warnings = append(view.Warnings, "its server has ended, so its profile, downloads and recording may not have been saved")
	_, err := a.store.Sessions.Release(ctx, stored, store.Session{Body: string(schema.Encode(view))})
	return err
}
