package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/evidence"
	"github.com/rote/rote/internal/words"
	"github.com/rote/rote/internal/writes"
)

// glimpseInterval is how often a step looks for notices while it waits for the page's timers.
const glimpseInterval = 400 * time.Millisecond

// glimpse notes the page's notices, since a toast may be gone when the step is over.
func (w *writeWatch) glimpse(ctx context.Context) {
	if w.before != nil && time.Since(w.lastGlimpse) >= glimpseInterval {
		w.glimpsed = w.glimpsed.WithNoticesOf(w.look(ctx))
		w.lastGlimpse = time.Now()
	}
}

// observe returns what the step has led to so far.
func (w *writeWatch) observe(ctx context.Context) evidence.Observation {
	ctx, cancel := w.live.env.WithStepTimeout(ctx)
	defer cancel()
	page := w.live.site.page
	after := w.look(ctx).WithNoticesOf(w.glimpsed).WithAlerts(page.Alerts())
	w.glimpsed = w.glimpsed.WithNoticesOf(after)
	observation := evidence.Observation{Before: w.before, After: after}

	// The reply that counts is that of the last write, or of one that the site has refused.
	sent, _ := w.live.gate.ledger.Requests(w.call.attempt)
	sent = slices.DeleteFunc(sent, func(request browser.Request) bool {
		return request.Cause != browser.ByInput || request.Navigation || writes.IsQuery(request)
	})
	if len(sent) > 0 {
		refused := slices.IndexFunc(sent, func(request browser.Request) bool { return page.StatusOf(request) >= http.StatusBadRequest })
		if refused < 0 {
			refused = len(sent) - 1
		}
		observation.Reply = page.ReplyTo(ctx, sent[refused])
		observation.Sent = evidence.FieldsOf(sent[refused])
	}
	return observation
}

// checkOutcome compares what a write has led to with the step's evidence, or records that if the step has none.
func (w *writeWatch) checkOutcome(ctx context.Context) error {
	call := w.call
	context := w.context()
	var observation evidence.Observation
	var verdict evidence.Verdict
	var branches bool
	w.await(ctx, func() bool {
		observation = w.observe(ctx)
		verdict = w.known.CheckOutcome(observation, context)
		branches = !call.options.learn && w.live.isOnBranchPage(ctx, call.step)
		return branches || !verdict.Awaited
	})

	accepted := w.evidenceSoFar().WithOutcome(observation, context)
	switch {
	case call.options.learn:
		// It is for the agent to decide what an error means for its task.
		call.Complaint = evidence.Complaint(observation, context)
		call.ending.Doubted = call.Complaint != ""
	case branches:
		// The script has code of its own for this answer, whose result says what has happened.
		call.ending.Refused = evidence.Complaint(observation, context) != ""
		call.ending.Doubted = !call.ending.Refused
		return nil
	case verdict.Doubt != nil:
		call.ending.Refused = verdict.Doubt.Certain
		call.ending.Doubted = !verdict.Doubt.Certain
		return w.live.outcomeDoubt(call, *verdict.Doubt, observation.Reply, accepted)
	}
	if len(w.known.Outcomes) == 0 {
		w.live.steps.propose(call.step, accepted)
	}
	return nil
}

// evidenceSoFar returns the step's evidence, or if it has none, what this call has shown before its outcome.
func (w *writeWatch) evidenceSoFar() evidence.Write {
	if w.hasEvidence {
		return w.known
	}
	sent, reads := w.live.gate.ledger.Requests(w.call.attempt)
	if len(sent) == 0 {
		sent = reads
	}
	sent = slices.DeleteFunc(sent, func(request browser.Request) bool { return request.Cause == browser.ByLoad || writes.IsQuery(request) })
	recorded := evidence.Write{}.WithRequests(sent, w.context())
	if w.call.isWrite() && w.before != nil {
		recorded = recorded.WithShown(w.before, w.context())
	}
	return recorded
}

// outcomeDoubt returns the error of a write that has been sent. If a judge accepts it, the write counts as taken.
func (l *live) outcomeDoubt(call *invocation, found evidence.Doubt, reply string, accepted evidence.Write) *Doubt {
	doubt := l.doubt(call, found, reply, accepted)
	doubt.Sent = true
	call.noteDoubt(found)
	remember := doubt.accept
	doubt.accept = func() {
		remember()
		call.ending.Doubted = false
		l.gate.ledger.Succeeded(call.attempt)
	}
	return doubt
}

// explain adds the site's own words to the error of a step that was to write.
func (w *writeWatch) explain(ctx context.Context, err error) error {
	if w.before == nil || ctx.Err() != nil || !is[*browser.Unsettled](err) {
		return err
	}
	// A page that has not answered in time is not asked again.
	if failure, ok := errors.AsType[*browser.Failure](err); ok && failure.Status == writes.NoAnswer {
		return err
	}
	call := w.call
	observation := w.observe(ctx)
	context := w.context()
	said := evidence.Said(observation, context)
	complaint := evidence.Complaint(observation, context)

	sent, reads := w.live.gate.ledger.Requests(call.attempt)
	// A form that the browser finds invalid is not sent, and the step then waits in vain for the next page.
	staysInvalid := complaint != "" && len(sent) == 0 && len(reads) == 0 && mustSend(call, call.Move)
	switch {
	case errors.Is(err, errNothingSent), staysInvalid:
		call.ending.SentNothing = len(reads) == 0
		if complaint != "" && call.ending.SentNothing {
			contrast := evidence.Contrast{Learned: "the page sends the form", Found: "it sends nothing, and says " + complaint}
			return &Doubt{Doubt: evidence.Doubt{Reason: "the page has refused the input: " + complaint, Certain: true, Contrast: contrast}}
		}
	case errors.Is(err, action.ErrFormAgain):
		// A site may also show an empty form after it has taken the write.
		verdict := w.known.CheckOutcome(observation, context)
		refused := complaint != "" || verdict.Doubt != nil && verdict.Doubt.Certain || observation.After.KeepsInput(context)
		call.ending.Refused = refused
		call.ending.Doubted = !refused
		if refused && said != "" {
			return &rewordedError{text: "the site has refused the write: " + said, cause: err}
		}
		if !refused {
			err = &rewordedError{text: "the site shows the same form again, which it did not when the step was learned", cause: err}
		}
	}
	if said == "" {
		return err
	}
	return fmt.Errorf("%w; the site says %s", err, said)
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// rewordedError has a better text than its cause.
type rewordedError struct {
	text  string
	cause error
}

func (e *rewordedError) Error() string { return e.text }
func (e *rewordedError) Unwrap() error { return e.cause }

// maxReplyQuoted is how much of a reply an error has, in characters.
const maxReplyQuoted = 200

// checkReply does for a fetch that has written what checkOutcome does for an act. A doubt does not fail the call, since the
// script may want to look at the reply itself. It fails the run when that has ended.
func (l *live) checkReply(call *invocation, request browser.Request, reply *Reply) {
	// A reply often repeats what was sent.
	context := l.env.contextOf(call.Entry, call.earlier, "")
	for _, texts := range evidence.FieldsOf(request) {
		context.Around = append(context.Around, texts[:min(len(texts), maxValuesRead)]...)
	}
	observation := evidence.Observation{Reply: string(reply.Body)}
	if reply.Status >= http.StatusBadRequest {
		call.ending.Said = words.Shorten(cmp.Or(evidence.Said(observation, context), words.Clean(observation.Reply)), maxReplyQuoted)
		return
	}

	var known evidence.Write
	if call.step.Evidence != nil && !call.options.learn {
		known = *call.step.Evidence
	}
	verdict := known.CheckOutcome(observation, context)
	switch {
	case call.options.learn:
		call.Complaint = evidence.Complaint(observation, context)
		call.ending.Doubted = call.Complaint != ""
	case verdict.Doubt != nil:
		call.ending.Refused = verdict.Doubt.Certain
		call.ending.Doubted = !verdict.Doubt.Certain
		call.fetchDoubt = l.outcomeDoubt(call, *verdict.Doubt, observation.Reply, known.WithOutcome(observation, context))
		return
	}
	if len(known.Outcomes) == 0 {
		l.steps.propose(call.step, known.WithOutcome(observation, context))
	}
}
