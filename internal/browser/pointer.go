package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/rote/rote/internal/page/match"
)

func (in input) mouse(kind string, at outcome, with params) *call {
	with["type"], with["x"], with["y"] = kind, at.X, at.Y
	return in.send("Input.dispatchMouseEvent", with)
}

// steady scrolls to an element in a frame, and waits for that to be drawn. A scroll reaches the frames of other sites a
// moment later, and the browser routes input by what it last drew.
func (in input) steady(ctx context.Context) error {
	if in.parent == "" {
		return nil
	}
	places, err := in.tab.session.places()
	if err == nil {
		_, err = in.aim(ctx, params{})
	}
	if err == nil {
		err = in.call("painted", nil).into(ctx, nil)
	}
	if err == nil {
		err = places[0].call("painted", nil).into(ctx, nil)
	}
	return stale(err)
}

func (in input) click(ctx context.Context, button, until string, times int) error {
	if err := in.steady(ctx); err != nil {
		return err
	}
	token := rand.Text()
	at, err := in.aim(ctx, params{"until": until, "token": token})
	if err != nil {
		return err
	}
	// Awaiting the move would cost a frame. The guard in the page checks where the press lands.
	sent := []*call{in.mouse("mouseMoved", at, params{})}
	for count := 1; count <= times; count++ {
		sent = append(sent,
			in.mouse("mousePressed", at, params{"button": button, "clickCount": count}),
			in.mouse("mouseReleased", at, params{"button": button, "clickCount": count}))
	}
	return in.confirm(ctx, token, sent)
}

func (in input) tap(ctx context.Context) error {
	token := rand.Text()
	at, err := in.aim(ctx, params{"until": "pointerup", "token": token})
	if err != nil {
		return err
	}
	if err := in.send("Input.dispatchTouchEvent", params{"type": "touchStart", "touchPoints": []params{{"x": at.X, "y": at.Y}}}).wait(ctx, nil); err != nil {
		return &Unsettled{Cause: err}
	}
	return in.confirm(ctx, token, []*call{in.send("Input.dispatchTouchEvent", params{"type": "touchEnd", "touchPoints": []params{}})})
}

// drag presses on the element, and lets go over another. If that is not free by then, it lets go where it began.
func (in input) drag(ctx context.Context, onto match.Candidate) error {
	s := in.tab.session
	p, err := s.place(onto.Frame)
	if err != nil {
		return stale(err)
	}
	goal := input{place: p, element: onto}
	if _, err := goal.aim(ctx, params{}); err != nil {
		return err
	}
	token := rand.Text()
	from, err := in.aim(ctx, params{"until": "pointerdown", "token": token})
	if err != nil {
		return err
	}
	// Where the page uses the browser's own drag and drop, the browser hands the drag to Rote, and not to the system.
	s.locked(func() { in.tab.dragged = nil })
	defer in.tab.tell(in.tab.cdp, "Input.setInterceptDrags", params{"enabled": false})
	held := func() params { return params{"button": "left", "buttons": 1, "clickCount": 1} }
	release := func(at outcome) error {
		return in.mouse("mouseReleased", at, params{"button": "left", "clickCount": 1}).wait(ctx, nil)
	}
	if err := in.confirm(ctx, token, []*call{
		in.send("Input.setInterceptDrags", params{"enabled": true}), in.mouse("mouseMoved", from, params{}), in.mouse("mousePressed", from, held()),
	}); err != nil {
		return errors.Join(err, release(from))
	}
	to, err := goal.aim(ctx, params{})
	if err != nil {
		return errors.Join(err, release(from))
	}
	const moves = 4
	for i := 1.0; i <= moves && err == nil; i++ {
		err = in.mouse("mouseMoved", outcome{X: from.X + (to.X-from.X)*i/moves, Y: from.Y + (to.Y-from.Y)*i/moves}, held()).wait(ctx, nil)
	}
	var dragged any
	if err == nil {
		err = s.awaitUntil(ctx, time.Now().Add(50*time.Millisecond), func() bool { dragged = in.tab.dragged; return dragged != nil })
	}
	for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
		if err == nil && dragged != nil {
			err = in.send("Input.dispatchDragEvent", params{"type": kind, "x": to.X, "y": to.Y, "data": dragged}).wait(ctx, nil)
		}
	}
	if err = errors.Join(err, release(to)); err != nil {
		return &Unsettled{Cause: err}
	}
	return nil
}

func (in input) scroll(ctx context.Context, op Operation) error {
	distance, err := op.distance()
	if err != nil {
		return err
	}
	if op.Method != Wheel {
		distance["ref"] = in.element.Ref
		_, err = in.attempt(ctx, "scrollPane", distance)
		return err
	}
	at, err := in.aim(ctx, params{})
	if err != nil {
		return err
	}
	return in.mouse("mouseWheel", at, params{"deltaX": distance["x"], "deltaY": distance["y"]}).wait(ctx, nil)
}
