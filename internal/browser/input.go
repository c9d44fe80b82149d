package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/page/match"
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
	in, method := input{place: p, element: element, after: new(aftermath)}, op.Method
	if method == Check || method == Uncheck {
		if checked, err := in.checked(ctx); err != nil || checked == (method == Check) {
			return Effect{}, err
		}
	}
	wait.Typing = method == Fill || method == Type || method == Select || method == Hover || Scrolls(method)
	wait.Careful = wait.Careful || Scrolls(method) // A page reacts to scrolling a frame or two later.
	effect, err := s.run(ctx, element.Frame, wait, func() error { return in.do(ctx, op) })
	if in.after.filled != nil {
		err = cmp.Or(checkFilled(ctx, *in.after.filled, op.Argument), err)
	}
	if err == nil {
		err = s.arrived(effect)
	}
	// A dropdown of commands goes back too, but then the page does something.
	if err == nil && in.after.undone && !effect.Navigates && !effect.Tab && !effect.Routes && !effect.Requests && !effect.Changes {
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
	after   *aftermath
	unaimed params // if not nil, the next of its functions must first aim with these
}

// aftermath is what is checked of an operation once the page has settled.
type aftermath struct {
	undone bool        // the page has put a dropdown back
	filled *evaluation // a field's state just after it took its text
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
	in.unaimed = params{"editable": enters && !direct}
	switch {
	case method == Hover:
		at, err := in.aim(ctx, params{})
		if err != nil {
			return err
		}
		return in.mouse("mouseMoved", at, params{}).wait(ctx, nil)
	case method == Select:
		at, err := in.aimed(ctx, "choose", params{"ref": in.element.Ref, "text": argument})
		in.after.undone = at.Undone
		return err
	case enters && direct:
		_, err := in.aimed(ctx, "fillDirectly", params{"ref": in.element.Ref, "text": argument})
		return err
	case enters:
		return in.enter(ctx, method, argument)
	case method == Press:
		return in.key(ctx, argument, params{})
	}
	return fmt.Errorf("%q is not a method", method)
}

// aim checks the element and returns its point in the tab's window.
func (in input) aim(ctx context.Context, request params) (outcome, error) {
	at, err := in.attempt(ctx, "aim", in.naming(request))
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

func (in input) naming(request params) params {
	request["ref"], request["print"] = in.element.Ref, in.element.Print
	return request
}

// aimed attempts a function once the element has been checked. Outside frames, one call does both.
func (in input) aimed(ctx context.Context, function string, argument params) (outcome, error) {
	if in.unaimed != nil && in.parent == "" {
		return in.attempt(ctx, "aimAnd", params{"aim": in.naming(in.unaimed), "next": function, "argument": argument})
	}
	if in.unaimed != nil {
		if at, err := in.aim(ctx, in.unaimed); err != nil {
			return at, err
		}
	}
	return in.attempt(ctx, function, argument)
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

func (in input) askState() evaluation { return in.call("stateOf", in.element.Ref) }

func (e evaluation) state(ctx context.Context) (fieldState, error) {
	var state *fieldState
	err := e.into(ctx, &state)
	if err == nil && state != nil {
		return *state, nil
	}
	if err == nil || movedOn(err) {
		err = ErrStale
	}
	return fieldState{}, err
}

func (in input) checked(ctx context.Context) (bool, error) {
	state, err := in.askState().state(ctx)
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
