package browser

import (
	"context"
	"time"
)

// spareTimeout is how long a spare session has to show that its tab still answers.
const spareTimeout = 2 * time.Second

// spare is a session that is opened before it is asked for. No one has used it.
type spare struct {
	window  Window
	ready   chan struct{}
	session *Session // nil if it could not be opened
}

// WarmSession returns a new session that Holds its requests. From its second call on, it opens the next one in the
// background.
func (b *Browser) WarmSession(ctx context.Context, window Window) (*Session, error) {
	b.mu.Lock()
	taken, wanted := b.spare, b.warmed && b.process != nil && !b.options.Headed
	b.spare, b.warmed = nil, true
	b.mu.Unlock()
	if wanted {
		defer b.openSpare(window)
	}
	if taken == nil {
		return b.newSession(ctx, window, true)
	}
	select {
	case <-taken.ready:
		if taken.session != nil && taken.window == window && taken.session.answersNow(ctx) {
			return taken.session, nil
		}
	case <-ctx.Done():
	}
	go func() {
		if <-taken.ready; taken.session != nil {
			taken.session.Close()
		}
	}()
	return b.newSession(ctx, window, true)
}

func (b *Browser) openSpare(window Window) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spare != nil {
		return
	}
	next := &spare{window: window, ready: make(chan struct{})}
	b.spare = next
	go func() {
		defer close(next.ready)
		ctx, cancel := context.WithTimeout(context.Background(), launchTimeout)
		defer cancel()
		next.session, _ = b.newSession(ctx, window, true) // Whoever takes it opens another, and has the error.
	}()
}

func (s *Session) answersNow(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, spareTimeout)
	defer cancel()
	t, err := s.tab()
	return err == nil && s.browser.conn.send(t.cdp, "Runtime.evaluate", params{"expression": "0"}).wait(ctx, nil) == nil
}
