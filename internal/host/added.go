package host

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/page/added"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/match"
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

func (l *live) keepAdded(call *invocation, evidence added.Evidence) {
	if evidence != call.step.Added {
		call.step.Added = evidence
		l.steps.keep(call.step)
	}
}

// checkAddedElement misses an element of an older record. Otherwise it returns the evidence that the step is to have once
// it is done.
func (l *live) checkAddedElement(ctx context.Context, call *invocation, element match.Candidate) (added.Evidence, error) {
	record := l.addedRecord(call)
	if record.Known == "" && !l.learnsAdded(call) {
		return call.step.Added, nil
	}
	ctx, cancel := l.env.WithStepTimeout(ctx)
	defer cancel()
	page, err := l.site.page.Snapshot(ctx, action.Scope{}, false)
	if err != nil {
		return "", err
	}
	for node := range grid.Arrange(page).Root.All() {
		if node.Handle != element.Handle {
			continue
		}
		if err := record.Before.Check(record.Known, page, node); err != nil {
			return "", action.MissOfAdded(fmt.Sprintf("the %s was left alone", element), err)
		}
		return l.addedEvidence(call, page, node), nil
	}
	return call.step.Added, nil
}

// noteAddedValues records or widens the evidence of an extraction that has been served.
func (l *live) noteAddedValues(call *invocation, extracted action.Extracted) {
	served := cmp.Or(extracted.Served, extracted.Learned)
	if served != nil && l.beforeWrite != nil && (call.step.Added != "" || l.learnsAdded(call)) {
		l.keepAdded(call, l.addedEvidence(call, extracted.Page, served.ChosenPlaces(extracted.Page, call.vars)...))
	}
}
