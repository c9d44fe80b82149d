package queue

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

// browserStopTimeout bounds the saving of a browser's profile, downloads and recording.
const browserStopTimeout = 5 * time.Minute

// activeBrowser is a Browser that runs on this node.
type activeBrowser struct {
	*engine.CDPBrowser
	queue         *Queue
	view          Browser // as it was at the start
	project, turn string
	lifetime      context.Context // ends when the browser stops, or its time is up
	cancel        context.CancelFunc
	stopOnce      sync.Once
}

// start launches the browser and stores it. It stops by itself when it dies or its time is up.
func (b *activeBrowser) start(ctx context.Context, options engine.CDPBrowserOptions) (err error) {
	if b.CDPBrowser, err = b.queue.config.Engine.StartCDPBrowser(ctx, options); err != nil {
		return err
	}
	b.lifetime, b.cancel = context.WithDeadline(context.Background(), b.view.TimeoutAt)
	if err := b.register(ctx); err != nil {
		b.cancel()
		b.Close()
		return err
	}
	go func() {
		_ = b.Session.AwaitEnd(b.lifetime) // Why it has ended makes no difference.
		b.stop()
	}()
	return nil
}

// register makes this node the browser's holder, in the store and in the queue.
func (b *activeBrowser) register(ctx context.Context) error {
	q := b.queue
	row := store.Session{ID: b.view.ID, Holder: q.holder(b.project, store.BrowserSession), Turn: b.turn, Body: string(schema.Encode(b.view))}
	if err := q.insert(ctx, row); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.draining {
		q.orphans = append(q.orphans, b.view.ID)
		return errDraining
	}
	q.Browsers.active[b.view.ID] = b
	q.working.Add(1)
	return nil
}

// stop returns when the browser has ended, and all that it leaves is saved.
func (b *activeBrowser) stop() {
	b.stopOnce.Do(func() {
		q := b.queue
		defer q.working.Done()
		b.cancel()
		ctx, cancel := context.WithTimeout(context.Background(), browserStopTimeout)
		defer cancel()
		recorded, err := b.Stop(ctx)

		view := b.view
		view.Status = statusStopped
		view.FinishedAt = new(now())
		view.Recorded = recorded
		if err != nil {
			view.Warnings = append(slices.Clip(view.Warnings), err.Error())
		}
		row := store.Session{ID: view.ID, Turn: b.turn, Body: string(schema.Encode(view))}
		if err := q.store.Sessions.Save(context.WithoutCancel(ctx), row); err != nil {
			q.config.Log.Error("save the browser", "session", view.ID, "error", err)
		}
		q.config.Slots.Release()
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.Browsers.active, view.ID)
	})
}
