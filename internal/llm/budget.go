package llm

import (
	"fmt"
	"sync"
)

// Budget is a limit on cost. Several runs can share one.
type Budget struct {
	Most float64 // in dollars

	mu   sync.Mutex
	cost float64 // in millionths
}

// Spent returns the dollars so far.
func (b *Budget) Spent() float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.cost / 1e6
}

// Check returns an ErrCostLimit if nothing is left. A nil budget has no limit.
func (b *Budget) Check() error {
	if b != nil && b.Spent() >= b.Most {
		return fmt.Errorf("%w, $%g", ErrCostLimit, b.Most)
	}
	return nil
}

func (b *Budget) add(cost float64) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.cost += cost
	}
}
