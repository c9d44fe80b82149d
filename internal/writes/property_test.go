package writes

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/rote/rote/internal/browser"
)

// simulatedRun is a script whose steps each write once, and a site that counts what arrives.
type simulatedRun struct {
	ledger *Ledger
	steps  []Step
	// next is the step that the script has come to. Once an agent has taken over, the script does not go on.
	next      int
	takenOver bool
	token     int
	arrived   map[int]int
}

// formOf returns a step's request, which has a new token each time.
func (r *simulatedRun) formOf(step int) browser.Request {
	r.token++
	return post(fmt.Sprintf("/%c/%d", 'a'+step, r.token), fmt.Sprintf("item=desk&token=%d", r.token))
}

// try does one call that makes the page send a step's form, and reports whether the site got it. The journal may be full.
func (r *simulatedRun) try(t *rapid.T, ledger *Ledger, call Step, form int) bool {
	attempt := ledger.Begin(call)
	journalled := false
	passes := func(decision Decision) bool {
		if decision.Verdict == Journal && rapid.IntRange(0, 4).Draw(t, "journal") == 0 {
			ledger.Withdraw(decision)
			return false
		}
		journalled = journalled || decision.Verdict == Journal
		return decision.Verdict == Allow || decision.Verdict == Journal
	}
	sent := passes(ledger.DecideInput(Input{})) && passes(ledger.DecideSend(r.formOf(form)))
	if sent && !journalled {
		t.Fatalf("write %d was sent before it was journalled", form)
	}
	if sent {
		r.arrived[form]++
	}
	// A write whose answer was lost or was a refusal has been sent all the same.
	ledger.End(attempt, Ending{Received: sent, Withheld: !sent, Failed: !sent || rapid.Bool().Draw(t, "failed")})
	return sent
}

func TestNoSequenceOfProofsHealsRetriesAndResumesSendsAWriteAgain(t *testing.T) {
	completed := 0
	rapid.Check(t, func(t *rapid.T) {
		r := &simulatedRun{ledger: New(names), arrived: map[int]int{}}
		for i := range rapid.IntRange(1, 4).Draw(t, "steps") {
			step := Step{ID: fmt.Sprint("step ", i), Write: rapid.Bool().Draw(t, "marked")}
			step.Sends = []string{names.Signature(r.formOf(i))}
			r.steps = append(r.steps, step)
		}
		anyForm := rapid.IntRange(0, len(r.steps)-1)
		// A step that has sent nothing is tried again.
		goOn := func(t *rapid.T, healed bool, form int) {
			if r.takenOver || r.next == len(r.steps) {
				return
			}
			call := r.steps[r.next]
			call.Healed = healed
			if r.try(t, r.ledger, call, form) {
				r.next++
			}
		}

		t.Repeat(map[string]func(*rapid.T){
			"the next step": func(t *rapid.T) { goOn(t, false, r.next) },
			"a heal":        func(t *rapid.T) { goOn(t, true, anyForm.Draw(t, "form")) },
			"a proof": func(t *rapid.T) {
				form := anyForm.Draw(t, "form")
				r.try(t, NewForProof(names), r.steps[form], form)
			},
			"a dry run": func(t *rapid.T) {
				form := anyForm.Draw(t, "form")
				r.try(t, NewForDryRun(names), r.steps[form], form)
			},
			"resuming": func(*rapid.T) { r.ledger.Start(nil) },
			"the agent": func(t *rapid.T) {
				if !r.ledger.HasWritten() {
					return
				}
				if !r.takenOver {
					r.takenOver = true
					r.ledger.HandOver(r.steps, nil)
				}
				r.try(t, r.ledger, Step{Write: rapid.Bool().Draw(t, "marked")}, anyForm.Draw(t, "form"))
			},
			"": func(t *rapid.T) {
				for form, count := range r.arrived {
					if count > 1 {
						t.Fatalf("write %d has arrived %d times", form, count)
					}
				}
				if written := r.ledger.HasWritten(); written != (len(r.arrived) > 0) {
					t.Fatalf("the site has got %v, and HasWritten is %t", r.arrived, written)
				}
			},
		})
		if len(r.arrived) == len(r.steps) {
			completed++
		}
	})
	if completed == 0 {
		t.Error("no run has sent all of its writes")
	}
}
