// Package writes decides on everything that could change a site, so that no write is ever sent twice. It does no I/O.
//
// A run has one Ledger. The host begins an Attempt for each call of the script, and asks the ledger before the page gets
// any input and before any request leaves. The answer is to allow it, to journal it first, or to refuse it. Every
// refusal is in decide.go.
package writes

import (
	"slices"
	"sync"

	"github.com/rote/rote/internal/browser"
)

// Step is what is known of the step that a call does.
type Step struct {
	ID string
	// Do words the step for the journal.
	Do string
	// Write says that the step is marked as a write, and Repeatable that the code says write=False.
	Write, Repeatable bool
	// Safe has the signatures of requests that it may send again, and Sends those of its own writes.
	Safe, Sends []string
	// ClosesNotice says that it is an optional step which a heal has added for a banner or the like.
	ClosesNotice bool
	// Healed says that a model has changed the step during this call.
	Healed bool
	// Controls are those that it is known to operate.
	Controls []Control
	// FetchURL is the address of a fetch, and "" for any other step.
	FetchURL string
}

// Control is one way to operate an element, such as a click on "Pay".
type Control struct{ Method, Name string }

// Attempt is one call's part of the ledger. The ledger's lock guards it.
type Attempt struct {
	step       Step
	ending     Ending
	journalled bool
	// sent has the requests that could change the site, and that are not known to be safe to repeat.
	sent []browser.Request
	// reads has the GETs of a write that has sent nothing else. Any of them may be that write.
	reads []browser.Request
	// fingerprints name the call and each of its requests by their whole content.
	fingerprints []string
}

// maxRequests bounds what is kept of one call, since a page may go on sending for as long as it is open.
const maxRequests = 100

// wrote reports whether the call has changed the site, or may have.
func (a *Attempt) wrote() bool {
	if a.ending.HasStatus && a.ending.Status == NotSent {
		return false
	}
	reachedSite := a.ending.Received || len(a.reads) > 0
	return len(a.sent) > 0 || a.journalled && a.step.Write && reachedSite
}

// Ledger is the account of one run's writes. It is safe for concurrent use, since a page sends requests at any time.
type Ledger struct {
	names Namer

	mu sync.Mutex
	// current is the attempt that requests count towards. It stays so after its call has ended, until the next begins.
	current    *Attempt
	journalled []*Attempt
	// ambient has the IDs of the requests that the script's pages send by themselves.
	ambient []string
	// done has the fingerprints of the writes that an agent has done.
	done map[string]bool
	// remaining is nil until an agent takes over after a write.
	remaining *remainingWrites
	// proving is set in a proof, and keptBack is then the last write that it would have sent.
	proving  bool
	keptBack error
}

// New returns the ledger of a run that may write.
func New(names Namer) *Ledger {
	ledger := &Ledger{names: names, done: map[string]bool{}}
	ledger.Start(nil)
	return ledger
}

// NewForProof returns a ledger that refuses every write.
func NewForProof(names Namer) *Ledger {
	ledger := New(names)
	ledger.proving = true
	return ledger
}

// Start notes that a script starts, whose pages send these ambient requests. Earlier writes stay on record.
func (l *Ledger) Start(ambient []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ambient = ambient
	l.current = &Attempt{step: Step{Do: "the page"}}
}

// Begin starts the account of a call. From now on, requests count towards it.
func (l *Ledger) Begin(step Step) *Attempt {
	attempt := &Attempt{step: step}
	l.Continue(attempt)
	return attempt
}

// Continue has requests count towards an attempt again, after another was done in the middle of it.
func (l *Ledger) Continue(attempt *Attempt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current = attempt
}

// Revise replaces what is known of an attempt's step. Requests that have turned out to be safe no longer count as writes.
func (l *Ledger) Revise(attempt *Attempt, step Step) {
	l.mu.Lock()
	defer l.mu.Unlock()
	attempt.step = step
	attempt.sent = slices.DeleteFunc(attempt.sent, func(request browser.Request) bool {
		return slices.Contains(step.Safe, l.names.Signature(request))
	})
}

// End notes how an attempt's call has ended.
func (l *Ledger) End(attempt *Attempt, ending Ending) {
	l.mu.Lock()
	defer l.mu.Unlock()
	attempt.ending = ending
}

// Succeeded notes that a call which has failed is taken as done after all.
func (l *Ledger) Succeeded(attempt *Attempt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	attempt.ending.Failed = false
	attempt.ending.FormAgain = false
}

// Remember has the ledger refuse from now on the same call, and any request with the same content as one of its own.
func (l *Ledger) Remember(attempt *Attempt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, fingerprint := range attempt.fingerprints {
		l.done[fingerprint] = true
	}
}

// Wrote reports whether an attempt has changed the site, or may have.
func (l *Ledger) Wrote(attempt *Attempt) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return attempt.wrote()
}

// HasWritten reports whether the run has changed the site, or may have.
func (l *Ledger) HasWritten() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.writes()) > 0
}

func (l *Ledger) writes() []*Attempt {
	return slices.DeleteFunc(slices.Clone(l.journalled), func(attempt *Attempt) bool { return !attempt.wrote() })
}

// Signatures returns those of the requests by which an attempt has written.
func (l *Ledger) Signatures(attempt *Attempt) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var signatures []string
	for _, request := range attempt.sent {
		signatures = append(signatures, l.names.Signature(request))
	}
	return signatures
}

// KeptBack returns the refusal of the last write that a proof would have sent, or nil. The script may have caught it.
func (l *Ledger) KeptBack() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.keptBack
}
