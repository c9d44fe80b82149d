package action

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rote/rote/internal/browser"
)

const (
	// shortPatience bounds a wait after which there is something better to do, such as asking the model.
	shortPatience = 2 * time.Second
	// The pause between two looks at the page doubles from the first to the longest, since a settled page rarely changes.
	firstPause   = 10 * time.Millisecond
	longestPause = 250 * time.Millisecond
	// pierceInterval is the least time between two searches for closed shadow roots, which are slow.
	pierceInterval = time.Second
	// pierceCost is the time that such a search is taken to need, in looks at the page.
	pierceCost = 4
)

// patience returns how long the call waits for what it knows to hold. One that can ask a model does so sooner.
func (f *finder) patience() time.Duration {
	if f.call.Ask {
		return f.shortPatience()
	}
	return cmp.Or(f.call.Patience, f.timeout)
}

func (f *finder) shortPatience() time.Duration {
	return min(cmp.Or(f.call.Patience, f.timeout), shortPatience)
}

// retry calls look until it returns anything but a *Miss, or the patience has run out. What is missed may be in a
// closed shadow root, so retry searches for those after the first miss, and then now and again.
//
// On a busy machine one look can use up the patience. A first look whose miss is fleeting is always followed by a second,
// with no such search between them. A look at an inert page is the last.
func (f *finder) retry(ctx context.Context, patience time.Duration, look func() error) error {
	start := time.Now()
	deadline := start.Add(patience)
	var piercedAt time.Time
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		isLast := time.Since(start) > browser.InertAfter && f.driver.Reader.IsInert(ctx)
		began := time.Now()
		err := look()
		lookTime := time.Since(began)
		spare := time.Until(deadline) - lookTime // Another look must also end by the deadline.
		miss, missed := errors.AsType[*Miss](err)
		looksAgainAtOnce := missed && miss.fleeting && pause == firstPause && patience > 0
		if looksAgainAtOnce {
			spare = max(spare, firstPause)
		}
		if !missed || spare <= 0 || isLast && !miss.fleeting {
			return err
		}
		if !looksAgainAtOnce && time.Since(piercedAt) > pierceInterval && spare > pierceCost*lookTime {
			if _, err := f.pierce(ctx); err != nil {
				return err
			}
			piercedAt = time.Now()
		}
		if err := f.driver.Input.Pause(ctx, min(pause, spare)); err != nil {
			return err
		}
	}
}
