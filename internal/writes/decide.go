package writes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/browser"
)

// Verdict is the ledger's answer.
type Verdict int

// The zero Verdict refuses.
const (
	Refuse Verdict = iota
	// Journal lets a write go once it is in the journal. If it cannot be put there, the caller must Withdraw it.
	Journal
	Allow
)

// Decision is a verdict with its details. The ledger counts what it has not refused as sent.
type Decision struct {
	Verdict Verdict
	// Reason says why something is refused.
	Reason error
	// Entry is the text to journal.
	Entry string

	attempt *Attempt
}

// ErrRepeat refuses a write that the run has done already.
var ErrRepeat = errors.New("this write is done already, and is not sent again")

var errNotRemaining = errors.New("a write has been sent already, and the script had no such write left to do, so this one is not sent")

var allow = Decision{Verdict: Allow}

func refuse(reason error) Decision {
	return Decision{Verdict: Refuse, Reason: reason}
}

// Input is what the current step is about to give to the page or the site.
type Input struct {
	// Control is zero for a step that has no element.
	Control Control
	// Fingerprint names the call by all that it was given. It is "" unless an agent has made the call.
	Fingerprint string
}

// DecideInput decides on the current step, before the page or the site gets anything from it.
func (l *Ledger) DecideInput(input Input) Decision {
	l.mu.Lock()
	defer l.mu.Unlock()
	attempt := l.current

	if l.done[input.Fingerprint] || l.remaining.wroteUnseenWith(input.Control) {
		return refuse(ErrRepeat)
	}
	attempt.noteFingerprint(input.Fingerprint)
	if !attempt.step.Write {
		return allow
	}
	return l.journal(attempt, attempt.step.Do)
}

// DecideRead decides on a GET or the like. That can be a write too, if a step that is marked as one sends nothing else.
func (l *Ledger) DecideRead(request browser.Request) Decision {
	l.mu.Lock()
	defer l.mu.Unlock()
	attempt := l.current

	if len(attempt.sent) > 0 {
		return allow
	}
	healing := l.remaining != nil || attempt.step.Healed
	if healing && l.repeats(attempt, request) {
		return refuse(ErrRepeat)
	}
	if attempt.journalled && attempt.step.Write && len(attempt.reads) < maxRequests {
		attempt.reads = append(attempt.reads, request)
	}
	return allow
}

// DecideSend decides on a request that could change the site. It is a write unless it is known to be safe to repeat.
func (l *Ledger) DecideSend(request browser.Request) Decision {
	l.mu.Lock()
	defer l.mu.Unlock()
	attempt := l.current

	if slices.Contains(l.ambient, l.names.AmbientID(request)) {
		return allow
	}
	signature := l.names.Signature(request)
	safe := l.isSafe(attempt.step, request, signature)
	if reason := l.limitHealing(attempt, request, signature, safe); reason != nil {
		return refuse(reason)
	}
	// An agent may send one form in two ways, such as by Enter and then by the button.
	fingerprint := fingerprintOf(request)
	if l.done[fingerprint] {
		return refuse(ErrRepeat)
	}
	attempt.noteFingerprint(fingerprint)
	if safe {
		return allow
	}

	decision := l.journal(attempt, attempt.step.Do+" sends "+signature)
	if decision.Verdict != Refuse && len(attempt.sent) < maxRequests {
		attempt.sent = append(attempt.sent, request)
	}
	return decision
}

func (l *Ledger) isSafe(step Step, request browser.Request, signature string) bool {
	switch {
	case step.Repeatable, slices.Contains(step.Safe, signature):
		return true
	case l.remaining != nil && slices.Contains(l.remaining.safe, signature):
		return true
	}
	return step.ClosesNotice && answersNotice(request, signature)
}

// limitHealing returns why a model's heal must not send a request, or nil. A step that no model has touched is not limited.
func (l *Ledger) limitHealing(attempt *Attempt, request browser.Request, signature string, safe bool) error {
	step := attempt.step
	switch {
	case l.remaining == nil && !step.Healed && !step.ClosesNotice:
		return nil
	case l.repeats(attempt, request):
		return ErrRepeat
	case safe:
		return nil
	case l.remaining != nil:
		if !l.remaining.take(signature) {
			return errNotRemaining
		}
	case !step.Write:
		return fmt.Errorf("the step would now send %s, and it was no write, so that is not sent", signature)
	case len(step.Sends) > 0 && !slices.Contains(step.Sends, signature):
		return fmt.Errorf("the step would now send %s, which is not its own write, so that is not sent", signature)
	}
	return nil
}

// repeats reports whether a request does what an earlier write has done. A script's own step may repeat itself, as it
// does in a loop, but an agent that has taken over may repeat nothing.
func (l *Ledger) repeats(attempt *Attempt, request browser.Request) bool {
	if l.remaining != nil {
		return slices.ContainsFunc(l.remaining.done, func(earlier *Attempt) bool { return l.names.repeats(earlier, request) })
	}
	return slices.ContainsFunc(l.journalled, func(earlier *Attempt) bool {
		return earlier.step.ID != attempt.step.ID && l.names.repeats(earlier, request)
	})
}

// journal admits a write. Each call has one entry in the journal, however many requests it sends.
func (l *Ledger) journal(attempt *Attempt, entry string) Decision {
	if l.proving {
		l.keptBack = fmt.Errorf("it would have sent a write that was not seen while learning: %s", entry)
		return refuse(l.keptBack)
	}
	if attempt.journalled {
		return allow
	}
	attempt.journalled = true
	l.journalled = append(l.journalled, attempt)
	return Decision{Verdict: Journal, Entry: entry, attempt: attempt}
}

// Withdraw takes back a write that could not be journalled, and so was not sent.
func (l *Ledger) Withdraw(decision Decision) {
	l.mu.Lock()
	defer l.mu.Unlock()
	decision.attempt.journalled = false
	decision.attempt.sent = nil
	l.journalled = slices.DeleteFunc(l.journalled, func(attempt *Attempt) bool { return attempt == decision.attempt })
}

func (a *Attempt) noteFingerprint(fingerprint string) {
	if fingerprint != "" && !slices.Contains(a.fingerprints, fingerprint) && len(a.fingerprints) < maxFingerprints {
		a.fingerprints = append(a.fingerprints, fingerprint)
	}
}

// maxFingerprints bounds those of one call. It is higher than maxRequests, since safe requests have them too.
const maxFingerprints = 1000
