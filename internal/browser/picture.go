package browser

import (
	"context"
	"encoding/json"
)

// Screenshot returns what the current tab shows, in the format png or jpeg.
func (part *Screen) Screenshot(ctx context.Context, format string) ([]byte, error) {
	s := part.session
	t, err := s.tab()
	if err != nil {
		return nil, err
	}
	var reply struct{ Data []byte }
	err = s.browser.conn.send(t.cdp, "Page.captureScreenshot", params{"format": format}).wait(ctx, &reply)
	return reply.Data, err
}

// Screencast has the session pass on a JPEG picture whenever its current tab changes, from any goroutine. Nil ends that.
func (part *Screen) Screencast(add func(picture []byte)) {
	s := part.session
	s.locked(func() {
		s.film = add
		for _, t := range s.tabs {
			t.followFilm()
		}
	})
}

// followFilm is called under the lock.
func (t *tab) followFilm() {
	if filmed := t.session.film != nil; filmed && !t.filmed {
		t.tell(t.cdp, "Page.startScreencast", params{"format": "jpeg", "quality": 70})
	} else if !filmed && t.filmed {
		t.tell(t.cdp, "Page.stopScreencast", nil)
	}
	t.filmed = t.session.film != nil
}

// passFrame serves an event whose fields have other types than their namesakes in the rest.
func (b *Browser) passFrame(cdp string, data []byte) {
	var frame struct {
		Data      []byte
		SessionID int
	}
	if json.Unmarshal(data, &frame) != nil {
		return
	}
	var add func([]byte)
	b.mu.Lock()
	if from := b.targets[cdp]; from != nil && from.tab == from.tab.session.current && !from.tab.blank && from.tab.url != "" {
		add = from.tab.session.film
	}
	b.mu.Unlock()
	go func() {
		if add != nil {
			add(frame.Data)
		}
		// The next picture comes after this answer, which fails only if the tab has gone.
		_ = b.conn.send(cdp, "Page.screencastFrameAck", params{"sessionId": frame.SessionID}).wait(context.Background(), nil)
	}()
}

// Screen takes pictures of a session's current tab.
type Screen struct{ session *Session }
