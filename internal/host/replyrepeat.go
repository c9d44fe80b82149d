package host

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/shortcut"
	"github.com/rote/rote/internal/words"
)

// When a shortcut falls back, the browser opens pages that have been fetched already. A visit may change a page, as it marks
// a message as read. This file notices that, since the browser's values are then not those that the run was to read.

// ErrVisitChanges fails a run whose second visit to a page has found other values than its first.
var ErrVisitChanges = errors.New("the page's values have changed since this run first opened it, so opening it may change it; " +
	"from now on only the browser opens it, and once")

var errLeftToBrowser = errors.New("opening a page of this script's has once changed it, so that is left to the browser")

// reading is what a step has found in a page that a shortcut has fetched.
type reading struct {
	stepID, address string
	vars            words.Vars
	fetchID         string
	// found is a digest of the step's value.
	found string
}

// noteReading keeps what a step has found in a reply. The value is nil if the reply was in doubt.
func (r *replyReader) noteReading(call *invocation, given ExtractReply, reader *pageReader, value any) {
	if value == nil {
		value = reader.readUnchecked(given.Served)
	}
	if fetch, ok := call.earlier.Last(isFetch); ok && value != nil {
		visit := reading{stepID: call.StepID, address: given.URL, vars: given.Vars, fetchID: fetch.StepID, found: digestValue(value)}
		r.readings = append(r.readings, visit)
	}
}

func digestValue(value any) string {
	return words.Digest(string(schema.Encode(value)))
}

// checkSecondVisit compares what the browser has read with the same page as a shortcut has fetched it earlier in the run.
func (l *live) checkSecondVisit(ctx context.Context, call *invocation, given Extract, extracted action.Extracted) error {
	i := slices.IndexFunc(l.replies.readings, func(visit reading) bool {
		return visit.stepID == call.StepID && maps.Equal(visit.vars, given.Vars) && shortcut.SameAddress(visit.address, extracted.Page.URL)
	})
	if i < 0 {
		return nil
	}
	first, shown := l.replies.readings[i], digestValue(extracted.Value)
	if first.found == shown {
		return nil
	}
	// The page's scripts may have made the difference, or the site may treat a browser otherwise. A third visit tells.
	third := readerOf(call.step, given).readUnchecked(l.fetchAgain(ctx, first.address))
	if third == nil || digestValue(third) != shown {
		return nil
	}
	step := l.steps.byID(first.fetchID, "fetch")
	step.LeftToBrowser = true
	l.steps.keep(step)
	return ErrVisitChanges
}

// fetchAgain returns a page as it is served now. It has no body if that fails.
func (l *live) fetchAgain(ctx context.Context, address string) Served {
	ctx, cancel := l.env.WithStepTimeout(ctx)
	defer cancel()
	given := Fetch{Method: http.MethodGet, URL: address, AsPage: true}
	request, err := l.httpRequest(ctx, given)
	if err != nil || l.site.permit(request) != nil {
		return Served{}
	}
	reply, _, err := l.site.send(request, false, func(next string) error { return l.checkAsPage(given.redirectedTo(next)) })
	if err != nil {
		return Served{}
	}
	return Served{URL: reply.URL, ContentType: reply.Headers["content-type"], Body: reply.Body}
}

// readUnchecked returns what the recipes read in a served page, whatever its styles and scripts may do, or else nil.
func (p *pageReader) readUnchecked(served Served) any {
	body, err := toUTF8(served.Body, served.ContentType)
	if err != nil {
		return nil
	}
	page, err := dom.Parse(bytes.NewReader(body), served.URL)
	if err != nil {
		return nil
	}
	value, err := p.read(page)
	if err != nil {
		return nil
	}
	return value
}

// checkLeftToBrowser refuses a fetch that has changed its page before. The steps of a shortcut over several pages are known by
// their addresses, which vary, so one such step stands for them all.
func (l *live) checkLeftToBrowser(call *invocation, given Fetch) error {
	isLeft := func(step *script.Step) bool { return step.LeftToBrowser }
	if isLeft(call.step) || given.AsPage && slices.ContainsFunc(l.steps.file.Steps, isLeft) {
		return errLeftToBrowser
	}
	return nil
}
