package host

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/shortcut"
)

// When a shortcut falls back, the browser opens pages that have been fetched already. A visit may change a site, as it marks
// a message as read. This file notices that, since the browser then finds something else than the run was to read.

// ErrVisitChanges fails a run whose second visit to a page has found other values or links than its first.
var ErrVisitChanges = errors.New("the page has changed since this run first opened it, so opening pages may change this site; " +
	"from now on only the browser opens them, and once")

var errLeftToBrowser = errors.New("opening this script's pages has once changed them, so that is left to the browser")

// reading is what a step has found in a reply: its values, or where its link leads.
type reading struct {
	stepID string
	// fetch has brought the reply, and fetchID is that of its step.
	fetch   Fetch
	fetchID string
	// reply is kept without its body.
	reply shortcut.Reply
	// read finds the same thing in another reply. Both it and found are nil where there is none.
	read  func(shortcut.Reply) any
	found any
}

// noteReading keeps a reading of the reply that the script has just fetched.
func (r *replyReader) noteReading(call *invocation, reply shortcut.Reply, found any, read func(shortcut.Reply) any) {
	entry, _ := call.earlier.Last(isFetch)
	if fetch, ok := entry.Call.(Fetch); ok && fetch.Method == http.MethodGet {
		reply.Body = nil
		r.readings = append(r.readings, reading{stepID: call.StepID, fetch: fetch, fetchID: entry.StepID, reply: reply, read: read, found: found})
	}
}

// takeReading removes and returns the latest reading by a call's step that passes a test.
func (r *replyReader) takeReading(call *invocation, fits func(reading) bool) (reading, bool) {
	for i, each := range slices.Backward(r.readings) {
		if each.stepID == call.StepID && maps.Equal(each.reply.Vars, call.Instruction().Vars) && fits(each) {
			r.readings = slices.Delete(r.readings, i, i+1)
			return each, true
		}
	}
	return reading{}, false
}

// checkValuesAgain compares what the browser has read with what a shortcut has found in the place of that page.
func (l *live) checkValuesAgain(ctx context.Context, call *invocation, extracted action.Extracted) error {
	first, ok := l.replies.takeReading(call, func(each reading) bool {
		return !each.fetch.AsPage || shortcut.SameAddress(each.reply.URL, extracted.Page.URL)
	})
	if !ok {
		return nil
	}
	isShown := func(found any) bool {
		return found != nil && bytes.Equal(schema.Encode(found), schema.Encode(extracted.Value))
	}
	if isShown(first.found) || !isShown(l.readAgain(ctx, first)) {
		return nil
	}
	return l.leaveToBrowser(first)
}

// checkLinkAgain compares where the browser's click has led with where a shortcut's link has.
func (l *live) checkLinkAgain(ctx context.Context, call *invocation) error {
	leadsThere := func(found any) bool {
		address, _ := found.(string)
		return shortcut.SameAddress(address, call.ledTo)
	}
	if call.ledTo == "" {
		return nil
	}
	// A step in a loop has several readings, of which this may be any.
	if _, isSame := l.replies.takeReading(call, func(each reading) bool { return leadsThere(each.found) }); isSame {
		return nil
	}
	first, ok := l.replies.takeReading(call, func(each reading) bool { return each.found != nil })
	if !ok {
		return nil
	}
	// The browser's own visit may have changed the link once more.
	if now := l.readAgain(ctx, first); now == nil || now == first.found {
		return nil
	}
	return l.leaveToBrowser(first)
}

// leaveToBrowser has the script do without a reading's fetch from now on, and returns the error of this run.
func (l *live) leaveToBrowser(first reading) error {
	step := l.steps.byID(first.fetchID, "fetch")
	step.LeftToBrowser = true
	l.steps.keep(step)
	return ErrVisitChanges
}

// readAgain repeats a reading on the reply as it is served now, or returns nil. Where the browser has found something else,
// this tells a change from the work of the page's scripts, and from a site that treats a browser otherwise.
func (l *live) readAgain(ctx context.Context, first reading) any {
	given := first.fetch
	ctx, cancel := l.env.WithStepTimeout(ctx)
	defer cancel()
	request, err := l.httpRequest(ctx, given)
	if err != nil || l.site.permit(request) != nil {
		return nil
	}
	reply, _, err := l.site.send(request, false, func(next string) error { return l.checkAsPage(given.redirectedTo(next)) })
	if err != nil {
		return nil
	}
	now := first.reply
	if now.Body, err = toUTF8(reply.Body, reply.Headers["content-type"]); err != nil {
		return nil
	}
	return first.read(now)
}

// checkLeftToBrowser refuses a fetch that has changed its site before. The steps of a shortcut over several pages are known by
// their addresses, which vary, so one such step stands for them all.
func (l *live) checkLeftToBrowser(call *invocation, given Fetch) error {
	isLeft := func(step *script.Step) bool { return step.LeftToBrowser }
	if isLeft(call.step) || given.AsPage && slices.ContainsFunc(l.steps.file.Steps, isLeft) {
		return errLeftToBrowser
	}
	return nil
}
