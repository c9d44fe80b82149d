package writes

import "slices"

// remainingWrites is all that an agent may send once it has taken over after a write: what the script had yet to send.
type remainingWrites struct {
	// done has the script's writes.
	done []*Attempt
	// signatures has one item for each request that may still be sent.
	signatures []string
	// safe has the signatures that any of the script's steps may repeat.
	safe []string
}

// Remaining returns the signatures of the writes that these steps of a script have yet to send.
func (l *Ledger) Remaining(later []Step) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.remainingOf(later)
}

func (l *Ledger) remainingOf(later []Step) []string {
	var signatures []string
	for _, step := range later {
		hasSent := slices.ContainsFunc(l.writes(), func(attempt *Attempt) bool {
			return attempt.step.ID == step.ID && len(attempt.sent)+len(attempt.reads) > 0
		})
		if !hasSent {
			signatures = append(signatures, step.Sends...)
		}
	}
	return signatures
}

// HandOver notes that an agent goes on in a script's place. If the script has written, the agent may from now on send only
// the Remaining writes of its later steps, and requests with the safe signatures.
func (l *Ledger) HandOver(later []Step, safe []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if done := l.writes(); len(done) > 0 {
		l.remaining = &remainingWrites{done: done, signatures: l.remainingOf(later), safe: safe}
	}
}

// take uses up one remaining write with this signature, and reports whether there was one.
func (r *remainingWrites) take(signature string) bool {
	i := slices.Index(r.signatures, signature)
	if i < 0 {
		return false
	}
	r.signatures = slices.Delete(r.signatures, i, i+1)
	return true
}

// wroteUnseenWith reports whether the script has written with this control, in a way that showed as no request of its own.
// Such a write can be known again only by its control.
func (r *remainingWrites) wroteUnseenWith(control Control) bool {
	if r == nil {
		return false
	}
	return slices.ContainsFunc(r.done, func(done *Attempt) bool {
		return len(done.sent) == 0 && slices.Contains(done.step.Controls, control)
	})
}
