package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/match"
)

// Obstacle says why an element could not be operated just now. The page received nothing, so trying again is safe.
type Obstacle struct {
	What  string `json:"obstacle"`
	Stale bool   `json:"stale"`
}

func (o *Obstacle) Error() string { return "the element is " + o.What }

// outcome is what the functions of input.js return.
type outcome struct {
	Obstacle
	X, Y   float64
	Undone bool // the page at once put a dropdown back
}

// attempt runs a function of input.js that either succeeds or names an obstacle.
func (p place) attempt(ctx context.Context, function string, argument params) (outcome, error) {
	var result outcome
	err := p.call(function, argument).into(ctx, &result)
	switch {
	case movedOn(err):
		return result, ErrStale
	case err == nil && result.What != "":
		return result, &result.Obstacle
	}
	return result, err
}

// Do operates an element and waits for the effect. It fails with an *Obstacle if the page received nothing, and
// with an *Unsettled if it may have.
func (s *Session) Do(ctx context.Context, element match.Candidate, op Operation, wait Wait) (Effect, error) {
	p, err := s.place(element.Frame)
	if err = cmp.Or(op.Check(), stale(err)); err != nil {
		return Effect{}, err
	}
	in, method := input{place: p, element: element, undone: new(bool)}, op.Method
	if method == Check || method == Uncheck {
		if checked, err := in.checked(ctx); err != nil || checked == (method == Check) {
			return Effect{}, err
		}
	}
	wait.Typing = method == Fill || method == Type || method == Select || method == Hover || Scrolls(method)
	wait.Careful = wait.Careful || Scrolls(method) // A page reacts to scrolling a frame or two later.
	effect, err := s.run(ctx, element.Frame, wait, func() error { return in.do(ctx, op) })
	if err == nil {
		err = s.arrived(effect)
	}
	// A dropdown of commands goes back too, but then the page does something.
	if err == nil && *in.undone && !effect.Navigates && !effect.Tab && !effect.Routes && !effect.Requests && !effect.Changes {
		err = &Unsettled{Cause: errors.New("the page put the dropdown back")}
	}
	if err == nil && (method == Check || method == Uncheck) {
		// An element that has gone, as a finished item does from a list of open ones, took the click.
		if checked, gone := in.checked(ctx); gone == nil && checked != (method == Check) {
			err = &Unsettled{Cause: fmt.Errorf("the click did not %s the box", method)}
		}
	}
	return effect, err
}

// input is one operation of one element.
type input struct {
	place
	element match.Candidate
	undone  *bool // is set if the page puts a dropdown back
}

func (in input) do(ctx context.Context, op Operation) error {
	method, argument := op.Method, op.Argument
	switch method {
	case Click, Check, Uncheck:
		return in.click(ctx, "left", "click", 1)
	case DoubleClick:
		return in.click(ctx, "left", "dblclick", 2)
	case RightClick:
		return in.click(ctx, "right", "contextmenu", 1)
	case MiddleClick:
		return in.click(ctx, "middle", "auxclick", 1)
	case Tap:
		return in.tap(ctx)
	case Drag:
		return in.drag(ctx, op.Onto)
	case Upload:
		return in.upload(ctx, argument)
	}
	if Scrolls(method) {
		return in.scroll(ctx, op)
	}
	direct := slices.Contains([]string{"date", "time", "datetime-local", "month", "week", "color", "range"}, in.element.Marks["type"])
	enters := method == Fill || method == Type
	at, err := in.aim(ctx, params{"editable": enters && !direct})
	if err != nil {
		return err
	}
	switch {
	case method == Hover:
		return in.mouse("mouseMoved", at, params{}).wait(ctx, nil)
	case method == Select:
		at, err = in.attempt(ctx, "choose", params{"ref": in.element.Ref, "text": argument})
		*in.undone = at.Undone
	case enters && direct:
		_, err = in.attempt(ctx, "fillDirectly", params{"ref": in.element.Ref, "text": argument})
	case enters:
		err = in.enter(ctx, method, argument)
	case method == Press:
		err = in.key(ctx, argument, params{})
	default:
		err = fmt.Errorf("%q is not a method", method)
	}
	return err
}

// aim checks the element and returns its point in the tab's window.
func (in input) aim(ctx context.Context, request params) (outcome, error) {
	request["ref"], request["print"] = in.element.Ref, in.element.Print
	at, err := in.attempt(ctx, "aim", request)
	for p := in.place; err == nil && p.parent != ""; {
		var ref int
		if p, ref, err = p.owner(ctx); movedOn(err) {
			err = ErrStale
		} else if err == nil {
			at, err = p.attempt(ctx, "throughFrame", params{"ref": ref, "x": at.X, "y": at.Y})
		}
	}
	return at, err
}

func (in input) send(method string, with params) *call {
	return in.tab.session.browser.conn.send(in.tab.cdp, method, with)
}

// confirm waits for the page's guard to say that the input reached the element.
func (in input) confirm(ctx context.Context, token string, sent []*call) error {
	s := in.tab.session
	if err := waitAll(ctx, sent...); err != nil && !movedOn(err) {
		return &Unsettled{Cause: err}
	}
	var verdict string
	arrived := func() bool {
		verdict = s.arrivals[token]
		return verdict != ""
	}
	// The guard's report and the browser's acknowledgement travel apart, so the report may be a moment behind.
	if err := s.awaitUntil(ctx, time.Now().Add(50*time.Millisecond), arrived); err != nil {
		return &Unsettled{Cause: err}
	}
	if verdict != "ok" {
		var state struct{ Begun, Astray bool }
		err := in.call("disarm", nil).into(ctx, &state)
		s.locked(func() { arrived() })
		switch {
		case verdict == "" && err == nil && !state.Begun, verdict == "refused":
			err = &Obstacle{What: "not where it was when the input came", Stale: true}
		case verdict == "half", verdict == "" && state.Astray:
			err = &Unsettled{Cause: errors.New("the element moved in the middle of the click")}
		case verdict == "ok" || err == nil: // It took the start of the input and left, as a menu item may.
			err = nil
		default:
			err = &Unsettled{Cause: errors.New("the page changed, and it is unknown whether the input reached the element")}
		}
		s.locked(func() { delete(s.arrivals, token) })
		return err
	}
	s.locked(func() { delete(s.arrivals, token) })
	return nil
}

type fieldState struct {
	Checked bool
	Value   string
}

func (in input) state(ctx context.Context) (fieldState, error) {
	var state *fieldState
	err := in.call("stateOf", in.element.Ref).into(ctx, &state)
	if err == nil && state != nil {
		return *state, nil
	}
	if err == nil || movedOn(err) {
		err = ErrStale
	}
	return fieldState{}, err
}

func (in input) checked(ctx context.Context) (bool, error) {
	state, err := in.state(ctx)
	return state.Checked, err
}

func (in input) upload(ctx context.Context, path string) error {
	conn := in.tab.session.browser.conn
	var found struct{ Result struct{ ObjectID string } }
	err := conn.send(in.cdp, "Runtime.callFunctionOn", params{
		"functionDeclaration": "(ref) => rote.elementOf(ref)", "executionContextId": in.world,
		"arguments": []params{{"value": in.element.Ref}},
	}).wait(ctx, &found)
	switch {
	case movedOn(err) || err == nil && found.Result.ObjectID == "":
		return ErrStale
	case err != nil:
		return err
	case in.element.Role != "file":
		return errors.New("the element is not a file input")
	}
	return conn.send(in.cdp, "DOM.setFileInputFiles", params{"files": []string{path}, "objectId": found.Result.ObjectID}).wait(ctx, nil)
}
