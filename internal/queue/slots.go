package queue

import "context"

// Slots is a semaphore that limits how many sessions and browsers a node has at once, over all APIs and projects.
type Slots chan struct{}

// NewSlots returns so many free slots.
func NewSlots(total int) Slots { return make(Slots, total) }

// TryTake takes a slot if one is free.
func (s Slots) TryTake() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

// Take waits for a slot. It reports false if the context ends first.
func (s Slots) Take(ctx context.Context) bool {
	select {
	case s <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// Release frees a slot that was taken.
func (s Slots) Release() { <-s }

// Total counts all slots.
func (s Slots) Total() int { return cap(s) }

// Used counts the slots that are taken.
func (s Slots) Used() int { return len(s) }
