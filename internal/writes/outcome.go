package writes

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/rote/rote/internal/browser"
)

// These stand for an HTTP status where there is none.
const (
	NoAnswer = 0
	// NotSent is the status of a request for which no connection could be made.
	NotSent = -1
)

// Ending is how a call has ended.
type Ending struct {
	// Received says that the page or the site got the step's input.
	Received bool
	// Failed says that the step failed, other than by missing its element.
	Failed bool
	// Status counts only with HasStatus. It is that of a fetch, or of the page that failed to load.
	Status    int
	HasStatus bool
	// Withheld says that the step's write has surely not left the browser.
	Withheld bool
	// SentNothing says that the page has made no request at all, though it took the input.
	SentNothing bool
	// Refused says that the site's answer is a refusal, whatever its status. Doubted says that it is not the learned one.
	Refused, Doubted bool
	// Said quotes the reply to a fetch that has failed.
	Said string
}

// StatusOf returns the status with which the site has answered a page's request so far.
type StatusOf func(browser.Request) int

// ErrUnknown matches the error of a run that has sent a write, and has had no sure word of whether the site took it.
var ErrUnknown = errors.New("it is unknown whether the write arrived, and it is not sent again")

// InDoubt returns the error of a run whose write has had an answer that is neither the learned one nor a clear refusal. It
// matches ErrUnknown.
func InDoubt(fault error) error {
	return inDoubt{fault}
}

type inDoubt struct{ fault error }

func (d inDoubt) Error() string {
	return d.fault.Error() + "; it is unknown whether the site took the write, and that is not sent again"
}

func (d inDoubt) Unwrap() []error { return []error{d.fault, ErrUnknown} }

// status returns the worst status with which the site has answered a write. NoAnswer is the worst of all.
func (a *Attempt) status(statusOf StatusOf) int {
	switch {
	case a.step.FetchURL != "":
		return a.ending.Status
	case !a.ending.Failed:
		return http.StatusOK
	case len(a.sent) == 0 && a.ending.HasStatus:
		return a.ending.Status
	case len(a.sent) == 0 && len(a.reads) > 0 && !a.ending.Received:
		return NoAnswer
	}
	worst := http.StatusOK
	for _, request := range a.sent {
		status := statusOf(request)
		if status == NoAnswer {
			return NoAnswer
		}
		worst = max(worst, status)
	}
	return worst
}

func (a *Attempt) saying() string {
	if a.ending.Said == "" {
		return ""
	}
	return ", saying " + a.ending.Said
}

// snapshot returns copies of the writes, so that the browser can be asked about them without the ledger's lock.
func (l *Ledger) snapshot() []Attempt {
	l.mu.Lock()
	defer l.mu.Unlock()
	var copies []Attempt
	for _, attempt := range l.writes() {
		copied := *attempt
		copied.sent = slices.Clone(attempt.sent)
		copies = append(copies, copied)
	}
	return copies
}

// Explain returns the error to report for a failed run if a write has had no answer or was refused, and otherwise nil.
// While a password has just been sent, a refusal is that of the login, and not of a write.
func (l *Ledger) Explain(fault error, statusOf StatusOf, signingIn bool) error {
	for _, write := range l.snapshot() {
		status := write.status(statusOf)
		switch {
		case status == NoAnswer || status >= http.StatusInternalServerError:
			return fmt.Errorf("%w: %w", ErrUnknown, fault)
		case signingIn:
		case status >= http.StatusBadRequest:
			return fmt.Errorf("%w; the site has refused the write (%d%s), and it is not sent again", fault, status, write.saying())
		case write.ending.Refused && write.ending.Failed:
			return fault
		case write.ending.Doubted && write.ending.Failed:
			return InDoubt(fault)
		}
	}
	return nil
}

// IgnoredFailure returns an error if a fetch's write has failed and the script has gone on, unless it got through later.
func (l *Ledger) IgnoredFailure() error {
	writes := l.snapshot()
	for i, write := range writes {
		status := write.ending.Status
		isRetry := func(later Attempt) bool { return later.step.FetchURL == write.step.FetchURL }
		switch {
		case write.step.FetchURL == "":
		case status == NoAnswer:
			return errors.New("the script has gone on, though a write had no answer")
		case status == http.StatusTooManyRequests && slices.ContainsFunc(writes[i+1:], isRetry):
			// A site that limits the rate has not taken the write, so a script may well try it again.
		case status >= http.StatusBadRequest:
			return fmt.Errorf("the script has gone on, though a write was answered with %d%s", status, write.saying())
		}
	}
	return nil
}
