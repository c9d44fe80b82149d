package agent

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/rote/rote/internal/llm"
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
	totals := learned.recipe.TotalsAmongItems(a.progress.View.Page, learned.bound.vars())
	if len(totals) == 0 {
		return learned, nil
	}
	rows := a.recorder.TagSecrets(string(schema.Encode(totals)))
	if wanted, err := a.wantsTotals(ctx, shown.instruction, rows); wanted || err != nil {
		return learned, err
	}
	a.addRemark("these rows sum up others, and are left out: " + rows)
	shown.withoutTotals = true
	return a.learnExtraction(shown)
}

func (a *actor) wantsTotals(ctx context.Context, list, rows string) (bool, error) {
	if a.env.Model.Small() { // It would answer at random, and such a row is seldom an item.
		return false, nil
	}
	var reply struct{ Reason, Verdict string }
	err := a.env.Model.AskInto(ctx, llm.Request{
		Name:   "judge",
		System: totalsPrompt,
		Turns:  []string{fmt.Sprintf("Task: %s\nThe list: %s\nThe rows to leave out: %s", a.job.Task.Text(), list, rows)},
		Schema: schema.Record(schema.Prop("reason", schema.Of("string")), schema.Prop("verdict", schema.OneOf("right", "wrong"))),
	}, &reply)
	return reply.Verdict == "wrong", err
}
