package agent

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/rote/rote/internal/schema"
)

// The model shows only a list's first item. So where a later row sums up others, it is asked whether that is an item too.

//go:embed prompts/totals.txt
var totalsPrompt string

// learnItems learns a list's recipe, which leaves out the totals unless the task wants them.
func (a *actor) learnItems(ctx context.Context, shown lesson) (extraction, error) {
	learned, err := a.learnExtraction(shown)
	if err != nil {
		return extraction{}, err
	}
	totals, isSure := learned.recipe.TotalsAmongItems(a.progress.View.Page, learned.bound.vars())
	if len(totals) == 0 {
		return learned, nil
	}
	rows := a.recorder.TagSecrets(string(schema.Encode(totals)))
	// A small model would answer at random, so only the page can settle it.
	if !a.env.Model.Small() {
		question := fmt.Sprintf("Task: %s\nThe list: %s\nThe rows to leave out: %s", a.job.Task.Text(), shown.instruction, rows)
		if verdict, err := a.env.Model.Judge(ctx, totalsPrompt, question); verdict.IsWrong || err != nil {
			return learned, err
		}
	} else if !isSure {
		return extraction{}, fmt.Errorf("these rows may be items or totals, which a small model cannot tell: %s", rows)
	}
	a.addRemark("these rows sum up others, and are left out: " + rows)
	shown.withoutTotals = true
	return a.learnExtraction(shown)
}
