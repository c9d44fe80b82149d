package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
)

// screencastQuality is that of a screencast's JPEG frames, out of 100.
const screencastQuality int64 = 70

// Screen takes pictures of a session's current tab.
type Screen struct {
	monitor *monitor
	tabs    *Tabs
	onFrame func(picture []byte) // It is nil unless there is a screencast. The monitor guards it.
}

// Screenshot returns what the current tab shows, in the format png or jpeg.
func (s *Screen) Screenshot(ctx context.Context, format string) ([]byte, error) {
	t, err := s.tabs.usable()
	if err != nil {
		return nil, err
	}
	picture, err := ask(ctx, t.endpoint, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormat(format)})
	return picture.Data, err
}

// Screencast calls onFrame with a JPEG picture whenever the current tab changes, from any goroutine. Nil ends that.
func (s *Screen) Screencast(onFrame func(picture []byte)) {
	s.monitor.locked(func() {
		s.onFrame = onFrame
		for _, t := range s.tabs.all {
			s.updateScreencast(t)
		}
	})
}

// updateScreencast starts or stops a tab's screencast, as the session wants it. The caller holds the lock.
func (s *Screen) updateScreencast(t *tab) {
	wanted := s.onFrame != nil
	switch {
	case wanted && !t.screencasting:
		post(t.endpoint, page.StartScreencast, page.StartScreencastParams{Format: page.StartScreencastFormatJpeg, Quality: new(screencastQuality)})
	case !wanted && t.screencasting:
		post(t.endpoint, page.StopScreencast, cdp.Empty{})
	}
	t.screencasting = wanted
}

// onScreencastFrame passes on a picture of a current tab that shows a page. The caller holds the lock.
func (b *Browser) onScreencastFrame(from target.SessionID, e *page.EventScreencastFrame) {
	var onFrame func([]byte)
	if a := b.attachments[from]; a != nil {
		t := a.tab
		if t == t.session.Tabs.current && !t.stubbed && t.url != "" {
			onFrame = t.session.Screen.onFrame
		}
	}
	go func() {
		if onFrame != nil {
			onFrame(e.Data)
		}
		// The browser sends the next picture only after this acknowledgement.
		post(endpoint{b.conn, from}, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: e.SessionID})
	}()
}
