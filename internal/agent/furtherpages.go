package agent

import (
	"slices"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/records"
	"github.com/rote/rote/internal/words"
)

// remarkOnFurtherPages tells the model if one of the task's values has picked a row of a list that has further pages.
// The node is one of the view's page as package grid arranges it.
func (a *actor) remarkOnFurtherPages(at *dom.Node) {
	record, list := records.Of(at)
	if record == nil || !a.job.Saving || a.recorder.HasWritten() {
		return
	}
	isInRecord := func(value string) bool { return words.Has(record.Text(), value) }
	if slices.ContainsFunc(a.job.Task.Params, isInRecord) && records.GoesOn(a.progress.View.Page, list) {
		a.addRemark("the list has further pages, and a rerun looks for the row on this one alone. It would not see another value's " +
			"row there, nor a namesake. If that matters, search for the value first, or read the whole list and pick from it")
	}
}
