package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"

	"github.com/rote/rote/internal/page/match"
)

func (o *operator) moveMouse(to point) *call {
	return o.sendMouse(input.DispatchMouseEventTypeMouseMoved, to, input.DispatchMouseEventParams{})
}

// sendMouse sends a mouse event of some kind at a point. The params say which buttons it concerns.
func (o *operator) sendMouse(kind input.DispatchMouseEventType, at point, params input.DispatchMouseEventParams) *call {
	params.Type = kind
	params.X, params.Y = at.X, at.Y
	return send(o.tab(), input.DispatchMouseEvent, params)
}

func (o *operator) hover(ctx context.Context) error {
	at, err := o.aim(ctx, aimRequest{})
	if err != nil {
		return err
	}
	return o.moveMouse(at).wait(ctx)
}

// click presses and releases a button some times. The DOM event of the type until completes that.
func (o *operator) click(ctx context.Context, button input.MouseButton, until string, times int64) error {
	if o.doc.parent != "" {
		if err := o.revealInFrame(ctx); err != nil {
			return staleIfMovedOn(err)
		}
	}
	armed := guardUntil(until)
	at, err := o.aim(ctx, aimRequest{guard: armed})
	if err != nil {
		return err
	}
	// Awaiting the move would cost a frame. The guard in the page checks where the press lands.
	commands := []*call{o.moveMouse(at)}
	for i := range times {
		params := input.DispatchMouseEventParams{Button: button, ClickCount: i + 1}
		commands = append(commands,
			o.sendMouse(input.DispatchMouseEventTypeMousePressed, at, params),
			o.sendMouse(input.DispatchMouseEventTypeMouseReleased, at, params))
	}
	return o.confirm(ctx, armed, commands...)
}

// revealInFrame scrolls to an element in a frame, and waits for that to be drawn. A scroll reaches the frames of other
// sites a moment later, and the browser routes input by what it last drew.
func (o *operator) revealInFrame(ctx context.Context) error {
	docs, err := o.session.Tabs.documents()
	if err != nil {
		return err
	}
	if _, err := o.aim(ctx, aimRequest{}); err != nil {
		return err
	}
	if err := o.doc.call("painted", nil).wait(ctx); err != nil {
		return err
	}
	return docs[0].call("painted", nil).wait(ctx)
}

func (o *operator) tap(ctx context.Context) error {
	armed := guardUntil("pointerup")
	at, err := o.aim(ctx, aimRequest{guard: armed})
	if err != nil {
		return err
	}
	start := input.DispatchTouchEventParams{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{{X: at.X, Y: at.Y}}}
	if err := send(o.tab(), input.DispatchTouchEvent, start).wait(ctx); err != nil {
		return &Unsettled{Cause: err}
	}
	end := input.DispatchTouchEventParams{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}}
	return o.confirm(ctx, armed, send(o.tab(), input.DispatchTouchEvent, end))
}

// leftButtonHeld describes the mouse during a drag.
var leftButtonHeld = input.DispatchMouseEventParams{Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1}

// drag presses on the element, and lets go over another. If that is not free by then, it lets go where it began.
func (o *operator) drag(ctx context.Context, onto match.Candidate) error {
	goal, err := o.session.operatorOf(onto)
	if err != nil {
		return err
	}
	if _, err := goal.aim(ctx, aimRequest{}); err != nil {
		return err
	}
	armed := guardUntil("pointerdown")
	from, err := o.aim(ctx, aimRequest{guard: armed})
	if err != nil {
		return err
	}
	release := func(at point) error {
		params := input.DispatchMouseEventParams{Button: input.MouseButtonLeft, ClickCount: 1}
		return o.sendMouse(input.DispatchMouseEventTypeMouseReleased, at, params).wait(ctx)
	}

	// Where the page uses the browser's own drag and drop, the browser hands the drag to Rote, and not to the system.
	o.session.monitor.locked(func() { o.doc.tab.dragged = nil })
	defer post(o.tab(), input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: false})
	err = o.confirm(ctx, armed,
		send(o.tab(), input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true}),
		o.moveMouse(from),
		o.sendMouse(input.DispatchMouseEventTypeMousePressed, from, leftButtonHeld))
	if err != nil {
		return errors.Join(err, release(from))
	}
	to, err := goal.aim(ctx, aimRequest{})
	if err != nil {
		return errors.Join(err, release(from))
	}
	if err := errors.Join(o.carry(ctx, from, to), release(to)); err != nil {
		return &Unsettled{Cause: err}
	}
	return nil
}

// carry moves the mouse with its button held. If that starts the browser's own drag and drop, it also drops.
func (o *operator) carry(ctx context.Context, from, to point) error {
	const moves = 4
	for i := 1.0; i <= moves; i++ {
		at := point{X: from.X + (to.X-from.X)*i/moves, Y: from.Y + (to.Y-from.Y)*i/moves}
		if err := o.sendMouse(input.DispatchMouseEventTypeMouseMoved, at, leftButtonHeld).wait(ctx); err != nil {
			return err
		}
	}
	var dragged *input.DragData
	err := o.session.monitor.awaitAtMost(ctx, reportDelay, func() bool {
		dragged = o.doc.tab.dragged
		return dragged != nil
	})
	if err != nil || dragged == nil {
		return err
	}
	for _, kind := range []input.DispatchDragEventType{
		input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop,
	} {
		event := input.DispatchDragEventParams{Type: kind, X: to.X, Y: to.Y, Data: dragged}
		if err := send(o.tab(), input.DispatchDragEvent, event).wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (o *operator) scroll(ctx context.Context, op Operation) error {
	request, err := op.scrollRequest()
	if err != nil {
		return err
	}
	if op.Method != Wheel {
		request.Ref = o.element.Ref
		_, err = o.doc.attempt(ctx, "scrollPane", request)
		return err
	}
	at, err := o.aim(ctx, aimRequest{})
	if err != nil {
		return err
	}
	event := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y}
	return send(o.tab(), dispatchWheelEvent, wheelParams{DispatchMouseEventParams: event, DeltaX: request.X, DeltaY: request.Y}).wait(ctx)
}
