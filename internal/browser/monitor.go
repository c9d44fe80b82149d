package browser

import (
	"context"
	"errors"
	"sync"
	"time"
)

// monitor guards the state of one session, which events change, and lets a caller wait for that state to change.
type monitor struct {
	mu      *sync.Mutex     // It is the browser's, and so the same for all of its sessions.
	changed chan struct{}   // It is closed and replaced whenever an event changes something.
	gone    <-chan struct{} // It is closed when the browser has ended.
}

func (m *monitor) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

// notify wakes all who wait. The caller holds the lock.
func (m *monitor) notify() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// await returns once done is true. It calls done with the lock held.
func (m *monitor) await(ctx context.Context, done func() bool) error {
	for {
		var changed chan struct{}
		m.locked(func() {
			if !done() {
				changed = m.changed
			}
		})
		if changed == nil {
			return nil
		}
		select {
		case <-changed:
		case <-m.gone:
			return ErrGone
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// awaitAtMost is like await, but also returns, with no error, when the limit has passed.
func (m *monitor) awaitAtMost(ctx context.Context, limit time.Duration, done func() bool) error {
	timeUp := errors.New("time is up")
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeUp)
	defer cancel()
	if err := m.await(ctx, done); !errors.Is(err, timeUp) {
		return err
	}
	return nil
}

// pause sleeps. It fails at once if the browser or the context ends.
func (m *monitor) pause(ctx context.Context, duration time.Duration) error {
	return m.awaitAtMost(ctx, duration, func() bool { return false })
}
