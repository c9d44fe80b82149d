package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"github.com/rote/rote/internal/words"
)

// focusRequest is the argument of focusOn in js/input.js, which also arms the guard.
type focusRequest struct {
	guard
	Ref       int  `json:"ref"`
	SelectAll bool `json:"selectAll,omitempty"` // The input replaces the field's text.
	ToEnd     bool `json:"toEnd,omitempty"`     // If the field does not have the focus yet, the cursor goes to its end.
}

// press presses one key in the element.
func (o *operator) press(ctx context.Context, chord string) error {
	stroke, err := parseKeystroke(chord)
	if err != nil {
		return err
	}
	focus := focusRequest{guard: guardUntil("keydown"), Ref: o.element.Ref}
	if _, err := o.aimAndAttempt(ctx, aimRequest{}, "focusOn", focus); err != nil {
		return err
	}
	return o.sendKeystroke(ctx, focus.guard, stroke)
}

func (o *operator) sendKeystroke(ctx context.Context, armed guard, stroke keystroke) error {
	down := send(o.tab(), input.DispatchKeyEvent, stroke.down)
	up := send(o.tab(), input.DispatchKeyEvent, stroke.up)
	return o.confirm(ctx, armed, down, up)
}

// pickerTypes are the types of <input> that take no typed text, so that their value is set directly.
var pickerTypes = []string{"date", "time", "datetime-local", "month", "week", "color", "range"}

// enterText puts a text into a field by Fill or Type, or a code into the row of one-character boxes that it begins.
func (o *operator) enterText(ctx context.Context, method, text string) error {
	if slices.Contains(pickerTypes, o.element.Marks["type"]) {
		_, err := o.aimAndAttempt(ctx, aimRequest{}, "fillDirectly", valueRequest{Ref: o.element.Ref, Text: text})
		return err
	}
	code := []rune(strings.NewReplacer(" ", "", "-", "").Replace(text))
	boxes, err := o.codeBoxes(ctx, len(code))
	if err != nil {
		return err
	}
	if len(boxes) == 0 && method == Fill {
		return o.fill(ctx, text)
	}
	if _, err := o.aim(ctx, aimRequest{Editable: true}); err != nil {
		return err
	}
	if len(boxes) > 0 {
		return o.typeEach(ctx, code, func(i int) focusRequest { return focusRequest{Ref: boxes[i], SelectAll: true} })
	}
	characters := []rune(strings.ReplaceAll(text, "\n", "\r")) // The Enter key is known by \r.
	return o.typeEach(ctx, characters, func(int) focusRequest { return focusRequest{Ref: o.element.Ref, ToEnd: true} })
}

// longestCode is the most characters that are taken for a code with a box for each.
const longestCode = 16

// codeBoxes returns the references of the row of one-character boxes that starts with the element, if that row has
// just this length. Otherwise it returns none.
func (o *operator) codeBoxes(ctx context.Context, length int) (boxes []int, err error) {
	if length <= 1 || length > longestCode || o.element.Marks["small"] == "" {
		return nil, nil
	}
	request := struct {
		Ref   int `json:"ref"`
		Count int `json:"count"`
	}{o.element.Ref, length}
	err = o.doc.call("boxesOf", request).decode(ctx, &boxes)
	return boxes, staleIfMovedOn(err)
}

// typeEach presses a key for each character, in the field that focusFor gives for its index.
func (o *operator) typeEach(ctx context.Context, characters []rune, focusFor func(i int) focusRequest) error {
	for i, character := range characters {
		err := o.typeCharacter(ctx, character, focusFor(i))
		if err != nil && i > 0 {
			// Once a key has arrived it is not safe to start again, so the error must not wrap an *Obstacle.
			return &Unsettled{Cause: fmt.Errorf("after %d of %d characters, %s", i, len(characters), err.Error())}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *operator) typeCharacter(ctx context.Context, character rune, focus focusRequest) error {
	stroke, err := parseKeystroke(string(character))
	if err != nil {
		return err
	}
	focus.guard = guardUntil("keydown")
	if _, err := o.doc.attempt(ctx, "focusOn", focus); err != nil {
		return err
	}
	return o.sendKeystroke(ctx, focus.guard, stroke)
}

// fill replaces a field's text at once, and asks for the field's state without waiting for it.
func (o *operator) fill(ctx context.Context, text string) error {
	focus := focusRequest{guard: guardUntil("beforeinput"), Ref: o.element.Ref, SelectAll: true}
	if text == "" {
		focus.Until = "keydown"
	}
	if _, err := o.aimAndAttempt(ctx, aimRequest{Editable: true}, "focusOn", focus); err != nil {
		return err
	}
	if err := o.replaceSelection(ctx, focus.guard, text); err != nil {
		return err
	}
	o.filledState = new(o.askState())
	return nil
}

func (o *operator) replaceSelection(ctx context.Context, armed guard, text string) error {
	if text == "" {
		backspace, _ := parseKeystroke("Backspace")
		return o.sendKeystroke(ctx, armed, backspace)
	}
	inserted := send(o.tab(), input.InsertText, input.InsertTextParams{Text: text})
	// Some pages react to keys and not to input, so a key that does nothing is released after the text.
	released := send(o.tab(), input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyUp, Key: "Unidentified"})
	return o.confirm(ctx, armed, inserted, released)
}

// checkFilled fails if a field, whose state has been asked for, has lost some of the text that it was given.
func checkFilled(ctx context.Context, asked evaluation, text string) error {
	state, err := awaitState(ctx, asked)
	if errors.Is(err, ErrStale) { // The field took the text and left.
		return nil
	}
	if err != nil {
		return &Unsettled{Cause: err}
	}
	if !keepsText(state.Value, text) {
		kept, given := utf8.RuneCountInString(state.Value), utf8.RuneCountInString(text)
		return &Unsettled{Cause: fmt.Errorf("the field kept %d of the %d characters", kept, given)}
	}
	return nil
}

// keepsText reports whether a field's value has all the letters and digits of a text. A field may format what it is
// given, as phone and card fields do.
func keepsText(value, text string) bool {
	return strings.Contains(strings.Join(words.Split(value), ""), strings.Join(words.Split(text), ""))
}
