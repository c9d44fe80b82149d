package main

import (
	"fmt"
	"slices"
	"time"
)

// trial does some work once, checks it, and returns how long the work alone took.
type trial struct {
	name string
	do   func() (time.Duration, error)
}

// race gives each trial some turns of so many samples, so that a busy spell of the machine meets them all. Each turn
// begins with a sample that does not count. It returns their medians.
func (b *bench) race(work string, turns, samples int, trials ...trial) (medians []float64, err error) {
	times := make([][]time.Duration, len(trials))
	for range turns {
		for i, each := range trials {
			for n := range samples + 1 {
				took, err := each.do()
				if err != nil {
					return nil, fmt.Errorf("%s, %s: %w", work, each.name, err)
				} else if n > 0 {
					times[i] = append(times[i], took)
				}
			}
		}
	}
	for i, each := range trials {
		medians = append(medians, report(work, each.name, times[i]))
	}
	return medians, nil
}

// sample times a trial once.
func (b *bench) sample(work string, t trial) (float64, error) {
	took, err := t.do()
	if err != nil {
		return 0, fmt.Errorf("%s, %s: %w", work, t.name, err)
	}
	return report(work, t.name, []time.Duration{took}), nil
}

// report prints a line of figures, and returns the median in milliseconds.
func report(work, name string, times []time.Duration) float64 {
	slices.Sort(times)
	at := func(percent int) float64 { return times[(len(times)*percent+99)/100-1].Seconds() * 1000 }
	fmt.Printf("%-28s %-17s median %9.1f ms   p95 %9.1f ms   of %d\n", work, name, at(50), at(95), len(times))
	return at(50)
}
