package batch

import (
	"context"
	"sync"
)

// turns lets only so many rows be at each host.
type turns struct {
	most int

	mu   sync.Mutex
	busy map[string]*host
}

type host struct {
	slots chan struct{}
	rows  int // that have a slot or wait for one
}

func newTurns(most int) *turns { return &turns{most: most, busy: map[string]*host{}} }

// count changes the number of a host's rows, and returns its slots.
func (t *turns) count(name string, change int) chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	at := t.busy[name]
	if at == nil {
		at = &host{slots: make(chan struct{}, t.most)}
		t.busy[name] = at
	}
	at.rows += change
	if at.rows == 0 {
		delete(t.busy, name)
	}
	return at.slots
}

// take waits for a turn at a host, and returns the function that gives it up.
func (t *turns) take(ctx context.Context, name string) (leave func(), err error) {
	select {
	case t.count(name, 1) <- struct{}{}:
		return func() { <-t.count(name, -1) }, nil
	case <-ctx.Done():
		t.count(name, -1)
		return nil, context.Cause(ctx)
	}
}

// visitor has one row's turns. The row is at one host at most, and takes its turn to visit before its turn to write, so
// no two rows can wait for each other. It is safe for concurrent use.
type visitor struct {
	visits, writes *turns

	mu   sync.Mutex
	host string // the last one that the row has turned to
	// These give up the row's turns at that host. Each is nil if the row does not have that turn.
	leaveVisit, leaveWrite func()
}

// visit waits until the row may be at a host. With "" it only leaves the last one, which a row must do when it ends. A row
// that is expected to write takes that turn now, so that it waits with no page open and no step's time running out.
func (v *visitor) visit(ctx context.Context, name string, toWrite bool) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if name != v.host || name == "" {
		v.leave()
	}
	if name == "" {
		return nil
	}
	v.host = name
	return v.takeTurns(ctx, toWrite)
}

// write waits until the row may write at the host where it is.
func (v *visitor) write(ctx context.Context) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if ctx.Err() != nil { // The row may have ended, and then nothing would give the turns up.
		return context.Cause(ctx)
	}
	return v.takeTurns(ctx, true)
}

func (v *visitor) takeTurns(ctx context.Context, toWrite bool) (err error) {
	if v.leaveVisit == nil {
		v.leaveVisit, err = v.visits.take(ctx, v.host)
	}
	if err == nil && toWrite && v.leaveWrite == nil {
		v.leaveWrite, err = v.writes.take(ctx, v.host)
	}
	return err
}

func (v *visitor) leave() {
	for _, leave := range []func(){v.leaveWrite, v.leaveVisit} {
		if leave != nil {
			leave()
		}
	}
	v.leaveVisit = nil
	v.leaveWrite = nil
}
