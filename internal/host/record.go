package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/page/added"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/lists"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/page/records"
	"github.com/rote/rote/internal/script"
)

// A target finds its row on the page that is shown. This file checks that row against what a target cannot see: the page
// before the last write, and the list's further pages.

// recordEvidence is what a step knows of the row or card in which it acts.
type recordEvidence struct {
	added   added.Evidence
	matches *lists.Evidence
}

func recordEvidenceOf(step *script.Step) recordEvidence {
	return recordEvidence{added: step.Added, matches: step.Matches}
}

func (l *live) keepRecordEvidence(call *invocation, evidence recordEvidence) {
	if evidence != recordEvidenceOf(call.step) {
		call.step.Added = evidence.added
		call.step.Matches = evidence.matches
		l.steps.keep(call.step)
	}
}

// checkRecord misses an element that may be in the wrong record. Otherwise it returns the evidence that the step is to have
// once it is done.
func (l *live) checkRecord(ctx context.Context, call *invocation, move action.Move, element match.Candidate) (recordEvidence, error) {
	evidence := recordEvidenceOf(call.step)
	record := l.addedRecord(call)
	picking := move.Target.PickingValues(call.vars)
	learnsMatches := len(picking) > 0 && call.options.learn
	// The record that a write has added is known without its values.
	checksMatches := evidence.matches != nil && evidence.added == "" && element.List != nil && !call.options.learn
	if record.Known == "" && !l.learnsAdded(call) && !learnsMatches && !checksMatches {
		return evidence, nil
	}

	ctx, cancel := l.env.WithStepTimeout(ctx)
	defer cancel()
	page, err := l.site.page.Snapshot(ctx, action.Scope{}, false)
	if err != nil {
		return evidence, err
	}
	node := grid.NodeOf(page, element.Handle)
	doubt := record.Before.Check(record.Known, page, node)
	if doubt == nil && checksMatches {
		doubt = records.CheckMatches(evidence.matches, page, node, picking)
	}
	if doubt != nil {
		return evidence, action.MissOfRecord(fmt.Sprintf("the %s was left alone", element), doubt)
	}
	evidence.added = l.addedEvidence(call, page, node)
	if learnsMatches {
		evidence.matches = records.LearnMatches(page, node, picking)
	}
	return evidence, nil
}

// settleRecord drops the evidence that a doubt rested on. A model has seen the list with its further pages, and has chosen the record.
func settleRecord(step *script.Step, doubt error) {
	switch {
	case errors.Is(doubt, added.ErrFurtherPage):
		step.Added = added.Anywhere
	case errors.Is(doubt, records.ErrMoreMatches):
		step.Matches = nil
	}
}
