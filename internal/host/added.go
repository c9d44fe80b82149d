package host

import (
	"cmp"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/page/added"
	"github.com/rote/rote/internal/page/dom"
)

// A step that used the record which a write had just added must do so again. This file learns and checks that.

// learnsAdded reports whether a call follows a write, and is to record whether it uses that write's record.
func (l *live) learnsAdded(call *invocation) bool {
	return l.beforeWrite != nil && (call.options.learn || !l.steps.hadGoodRun && call.step.Added == "")
}

// addedRecord returns what a call's record is compared with.
func (l *live) addedRecord(call *invocation) action.AddedRecord {
	known := call.step.Added
	if l.beforeWrite == nil || known == "" || call.options.learn {
		return action.AddedRecord{}
	}
	return action.AddedRecord{Before: added.Take(l.beforeWrite), Known: known}
}

// addedEvidence returns the evidence that a step is to have after a good call, which has used some nodes of a page.
func (l *live) addedEvidence(call *invocation, page *dom.Page, used ...*dom.Node) added.Evidence {
	learns := l.learnsAdded(call)
	known := l.addedRecord(call).Known
	for _, at := range used {
		if learns {
			known = cmp.Or(known, added.Take(l.beforeWrite).Learn(page, at))
		} else {
			known = known.Widen(at)
		}
	}
	return cmp.Or(known, call.step.Added)
}

// noteAddedValues records or widens the evidence of an extraction that has been served.
func (l *live) noteAddedValues(call *invocation, extracted action.Extracted) {
	served := cmp.Or(extracted.Served, extracted.Learned)
	if served != nil && l.beforeWrite != nil && (call.step.Added != "" || l.learnsAdded(call)) {
		evidence := recordEvidenceOf(call.step)
		evidence.added = l.addedEvidence(call, extracted.Page, served.ChosenPlaces(extracted.Page, call.vars)...)
		l.keepRecordEvidence(call, evidence)
	}
}
