package batch

import (
	"context"
	"sync"
)

// hosts lets only so many rows be at each host. A row is at one host at most, so none waits while it holds a slot.
type hosts struct {
	most int

	mu   sync.Mutex
	busy map[string]*host
}

type host struct {
	slots chan struct{}
	rows  int // that have a slot or wait for one
}

// count changes the number of a host's rows, and returns its slots.
func (h *hosts) count(name string, change int) chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	at := h.busy[name]
	if at == nil {
		at = &host{slots: make(chan struct{}, h.most)}
		h.busy[name] = at
	}
	at.rows += change
	if at.rows == 0 {
		delete(h.busy, name)
	}
	return at.slots
}

// visitor returns the BeforeVisit hook for one row. When the row has ended, call it with "" to free the last slot.
func (h *hosts) visitor() func(ctx context.Context, name string) error {
	current := ""
	return func(ctx context.Context, name string) error {
		if name == current {
			return nil
		}
		if current != "" {
			<-h.count(current, -1)
		}
		current = ""
		if name == "" {
			return nil
		}
		select {
		case h.count(name, 1) <- struct{}{}:
			current = name
			return nil
		case <-ctx.Done():
			h.count(name, -1)
			return context.Cause(ctx)
		}
	}
}
