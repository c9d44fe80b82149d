package action

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
)

// These are the two things about a list that structure cannot always tell, and that a model is asked once.
var (
	//go:embed prompts/paging.txt
	pagingPrompt string
	//go:embed prompts/empty.txt
	emptyPrompt string
)

// HealPaging asks the model which of the new controls beside a list leads to more of it, and keeps the answer in the list's
// recipe. It returns what it has learned, for people.
func (p *Page) HealPaging(ctx context.Context, extract Extract, partial ReadList) (string, error) {
	suspects := partial.More.Suspects
	// A small model's "none" would cut the list short for good.
	if partial.More.Next != nil || len(suspects) == 0 || p.Model.Small() {
		return "", missf("reading this page again would not bring the rest of the list")
	}
	asker := p.asker(extract.Call)
	shown, err := asker.view(ctx, "")
	if err != nil {
		return "", err
	}
	const none = "none"
	var choices []string
	for i, suspect := range suspects {
		name := p.Secrets.Mask(suspect.Name)
		if name == "" || name == none || slices.Contains(choices, name) {
			name = fmt.Sprintf("%s (new control %d)", name, i+1)
		}
		choices = append(choices, name)
	}
	var reply struct{ Control string }
	err = p.Model.AskInto(ctx, llm.Request{
		Name:   "paging",
		System: pagingPrompt,
		Turns:  []string{fmt.Sprintf("%s\n%s\nThe new controls: %s", shown, asker.question(), schema.Encode(choices))},
		Schema: schema.Record(schema.Prop("control", schema.OneOf(append(slices.Clone(choices), none)...))),
	}, &reply)
	if err != nil {
		return "", missf("no model has said where its new controls lead: %v", err)
	}
	evidence := partial.List.Evidence()
	if i := slices.Index(choices, reply.Control); i >= 0 {
		partial.List.Keep(evidence.Settle(suspects, &suspects[i]))
		return fmt.Sprintf("it now follows %q", reply.Control), nil
	}
	partial.List.Keep(evidence.Settle(suspects, nil))
	return "those controls lead to no more of the list", nil
}

// confirmEmpty is for an example in which a model has found a list empty. Asked for a list, a model has no other way to say that
// the page has failed. So where the page has a new alert, it is asked which that is.
func (a *asker) confirmEmpty(ctx context.Context, example *recipe.Example, known []*recipe.Recipe) error {
	if items, isList := example.Value.([]any); !isList || len(items) > 0 {
		return nil
	}
	var old *recipe.Recipe
	if len(known) > 0 {
		old = known[0]
	}
	alarm := old.Alarm(example.Page, a.call.Vars)
	if alarm == "" {
		return nil
	}
	shown, err := a.view(ctx, alarm)
	if err != nil {
		return err
	}
	verdict, err := a.model.Judge(ctx, emptyPrompt, shown.String()+"\n"+a.question())
	if verdict.IsWrong {
		return missf("the list has no items, and the page says %s", alarm)
	}
	return err
}
