package host

import (
	"cmp"
	"context"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/added"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/script"
)

// A step that used the record which a write had just added must do so again. This file learns and checks that.

// comparesRecords reports whether a step of this run may learn or check which record a write has added.
func (l *live) comparesRecords(call *invocation) bool {
	return call.options.learn || slices.ContainsFunc(l.steps.file.Steps, func(step *script.Step) bool {
		return step.Added != "" || step.Write && !l.steps.hadGoodRun
	})
}

// rememberPage notes the records of a page that a call is about to leave, since a write's own page need not show its list.
func (l *live) rememberPage(ctx context.Context, call *invocation) {
	if !l.comparesRecords(call) {
		return
	}
	if page := l.look(ctx); page != nil {
		l.pagesSeen = l.pagesSeen.With(page)
	}
}

// rememberWrite notes what the run had seen when an act wrote on a page, which is nil if it could not be read.
func (l *live) rememberWrite(call *invocation, page *dom.Page) {
	l.beforeWrite = nil
	if page != nil && l.comparesRecords(call) {
		l.pagesSeen = l.pagesSeen.With(page)
		l.beforeWrite = l.pagesSeen
	}
}

// mayLeavePage reports whether a move may put something else in the place of what the page shows.
func mayLeavePage(move action.Move) bool {
	effect := move.Effect
	if effect == nil {
		return move.Method != browser.Fill
	}
	return effect.Navigates || effect.Tab || effect.Routes || effect.Rewrites && move.Method != browser.Fill
}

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
	return action.AddedRecord{Before: l.beforeWrite, Known: known}
}

// addedEvidence returns the evidence that a step is to have after a good call, which has used some nodes of a page.
func (l *live) addedEvidence(call *invocation, page *dom.Page, used ...*dom.Node) added.Evidence {
	learns := l.learnsAdded(call)
	known := l.addedRecord(call).Known
	for _, at := range used {
		if learns {
			known = cmp.Or(known, l.beforeWrite.Learn(page, at))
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
