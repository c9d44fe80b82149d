package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/chromedp/kb"

	"github.com/rote/rote/internal/words"
)

var modifierBits = map[string]int{"alt": 1, "control": 2, "ctrl": 2, "meta": 4, "shift": 8}

// keyEvents returns the press and the release of a key such as "Enter", "a" or "Control+a".
func keyEvents(chord string) (down, up params, err error) {
	name, modifiers := chord, 0
	for {
		prefix, rest, found := strings.Cut(name, "+")
		if bit := modifierBits[strings.ToLower(prefix)]; found && bit != 0 {
			name, modifiers = rest, modifiers|bit
			continue
		}
		break
	}
	key := keyNamed(name)
	if key == nil {
		return nil, nil, fmt.Errorf("%q is not a key; keys are named as in Enter, ArrowDown and Control+a", chord)
	}
	event := func(kind string) params {
		return params{"type": kind, "key": key.Key, "code": key.Code, "windowsVirtualKeyCode": key.Windows, "modifiers": modifiers}
	}
	down = event("keyDown")
	if key.Print && modifiers&^modifierBits["shift"] == 0 {
		down["text"] = key.Text
	}
	return down, event("keyUp"), nil
}

func keyNamed(name string) *kb.Key {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && size > 0 {
		if key := kb.Keys[r]; key != nil {
			return key
		}
		return &kb.Key{Key: name, Text: name, Print: true}
	}
	for _, key := range kb.Keys {
		if len(key.Key) > 1 && strings.EqualFold(key.Key, name) || key.Key == " " && strings.EqualFold(name, "Space") {
			return key
		}
	}
	return nil
}

// key presses one key in the element. The focus says where its cursor goes first.
func (in input) key(ctx context.Context, chord string, focus params) error {
	down, up, err := keyEvents(chord)
	if err != nil {
		return err
	}
	token := rand.Text()
	focus["ref"], focus["until"], focus["token"] = in.element.Ref, "keydown", token
	if _, err := in.aimed(ctx, "focusOn", focus); err != nil {
		return err
	}
	return in.confirm(ctx, token, []*call{in.send("Input.dispatchKeyEvent", down), in.send("Input.dispatchKeyEvent", up)})
}

// enter puts a text into a field, or a code into the row of one-character boxes that the field begins.
func (in input) enter(ctx context.Context, method, text string) error {
	const longestCode = 16
	code := []rune(strings.NewReplacer(" ", "", "-", "").Replace(text))
	var boxes []int
	if len(code) > 1 && len(code) <= longestCode && in.element.Marks["small"] != "" {
		if err := in.call("boxesOf", params{"ref": in.element.Ref, "count": len(code)}).into(ctx, &boxes); err != nil {
			return stale(err)
		}
	}
	if len(boxes) == 0 && method == Fill {
		return in.fill(ctx, text)
	}
	if _, err := in.aim(ctx, in.unaimed); err != nil {
		return err
	}
	if in.unaimed = nil; len(boxes) > 0 {
		return inTurn(len(code), func(i int) error {
			in.element.Ref = boxes[i]
			return in.key(ctx, string(code[i]), params{"selectAll": true})
		})
	}
	keys := []rune(strings.ReplaceAll(text, "\n", "\r"))
	return inTurn(len(keys), func(i int) error { return in.key(ctx, string(keys[i]), params{"toEnd": true}) })
}

// inTurn sends inputs one after another. Once one has arrived, it is no longer safe to start again.
func inTurn(count int, send func(i int) error) error {
	for i := range count {
		if err := send(i); err != nil && i > 0 {
			return &Unsettled{Cause: fmt.Errorf("after %d of %d characters, %s", i, count, err.Error())}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// fill replaces a field's text, and asks for it back.
func (in input) fill(ctx context.Context, text string) error {
	token := rand.Text()
	focus := params{"ref": in.element.Ref, "until": "beforeinput", "token": token, "selectAll": true}
	if text == "" {
		focus["until"] = "keydown"
	}
	if _, err := in.aimed(ctx, "focusOn", focus); err != nil {
		return err
	}
	// Some pages react to keys and not to input, so a key that does nothing is released after the text.
	down, up, _ := keyEvents("Backspace")
	var sent []*call
	if text == "" {
		sent = append(sent, in.send("Input.dispatchKeyEvent", down))
	} else {
		sent = append(sent, in.send("Input.insertText", params{"text": text}))
		up = params{"type": "keyUp", "key": "Unidentified"}
	}
	if err := in.confirm(ctx, token, append(sent, in.send("Input.dispatchKeyEvent", up))); err != nil {
		return err
	}
	in.after.filled = new(in.askState())
	return nil
}

func checkFilled(ctx context.Context, asked evaluation, text string) error {
	state, err := asked.state(ctx)
	if errors.Is(err, ErrStale) { // The field took the text and left.
		return nil
	}
	// A field may format what it is given, as phone and card fields do, but must not lose any of it.
	if err == nil && !strings.Contains(strings.Join(words.Split(state.Value), ""), strings.Join(words.Split(text), "")) {
		err = fmt.Errorf("the field kept %d of the %d characters", utf8.RuneCountInString(state.Value), utf8.RuneCountInString(text))
	}
	if err != nil {
		return &Unsettled{Cause: err}
	}
	return nil
}
