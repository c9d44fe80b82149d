package host

import (
	"errors"

	"github.com/rote/rote/internal/evidence"
)

// Doubt is the error of a step that differs from its evidence.
type Doubt struct {
	evidence.Doubt
	// Sent says that the doubt is about the site's answer to a write. Otherwise the write was withheld.
	Sent bool
	// Step words the step with its values, and Found is what it met: the request, the question or the reply.
	Step, Found string

	// accept adds the difference to the step's evidence.
	accept func()
}

func (d *Doubt) Error() string {
	if d.Sent {
		return d.Reason
	}
	return d.Reason + "; the write was not sent"
}

// Accept notes that a judge has found the difference harmless, so that it is no doubt from now on. It is not for a doubt that
// is Certain.
func (d *Doubt) Accept() {
	d.accept()
}

// DoubtOf returns the doubt that a step has ended in, or nil.
func DoubtOf(err error) *Doubt {
	doubt, _ := errors.AsType[*Doubt](err)
	return doubt
}

// FetchDoubts returns the doubts about the replies to a script's own writes. The script has got those replies as they were.
func (r *Rerun) FetchDoubts() []*Doubt {
	var doubts []*Doubt
	for _, entry := range r.log.Entries() {
		if entry.fetchDoubt != nil && r.live.gate.ledger.InDoubt(entry.attempt) {
			doubts = append(doubts, entry.fetchDoubt)
		}
	}
	return doubts
}
