package host

import (
	"context"
	"fmt"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/check"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
)

func (l *live) actionExtract(call *invocation, given Extract) (action.Extract, error) {
	parsed, err := schema.Parse(given.Schema)
	if err != nil {
		return action.Extract{}, err
	}
	recipes := call.step.Recipes
	return action.Extract{
		Call:     l.actionCall(call, len(recipes)),
		Schema:   parsed,
		Recipes:  recipes,
		Learning: call.options.learn,
		Added:    l.addedRecord(call),
	}, nil
}

// extract serves page.extract.
func (l *live) extract(ctx context.Context, call *invocation, given Extract) (any, error) {
	extract, err := l.actionExtract(call, given)
	if err != nil {
		return nil, err
	}
	extracted, err := l.site.page.Extract(ctx, extract)
	call.page = extracted.Page
	if err != nil {
		return nil, err
	}

	switch {
	case extracted.Learned != nil:
		call.step.Recipes = append(call.step.Recipes, extracted.Learned)
		l.steps.keep(call.step)
	case extracted.Unexplained != nil && call.options.learn:
		return nil, extracted.Unexplained
	case extracted.Unexplained != nil:
		l.env.Progress(fmt.Sprintf("%s: this step will need a model again, since %v", given.Text, extracted.Unexplained))
	}
	if err := l.checkValuesAgain(ctx, call, extracted); err != nil {
		return nil, err
	}
	noteExtracted(call, extracted)
	l.noteAddedValues(call, extracted)
	// A feed may ask for more by a POST.
	if call.options.learn || extracted.Learned != nil {
		if err := l.classifyScrolling(ctx, call); err != nil {
			return nil, err
		}
	}
	example := recipe.Example{Page: extracted.Page, Instruction: given.Text, Vars: call.vars, Shape: extract.Schema.Shape, Value: extracted.Value}
	if extracted.Served != nil && extracted.Served.RecordEvidence(example) {
		l.steps.keep(call.step)
	}
	for _, read := range extracted.Lists {
		if read.List.LacksEvidence() && read.More == nil {
			read.List.Keep(read.List.Evidence())
			l.steps.keep(call.step)
		}
	}
	if extracted.Value, err = l.readPages(ctx, call, extract, extracted); err != nil {
		return nil, err
	}
	l.noteTurn(call)
	l.replies.compare(ctx, call, given, extracted, l.observe(ctx))
	return extracted.Value, nil
}

func (l *live) classifyScrolling(ctx context.Context, call *invocation) error {
	if sent, _ := l.gate.ledger.Requests(call.attempt); len(sent) == 0 {
		return nil
	}
	return l.classify(ctx, call)
}

func noteExtracted(call *invocation, extracted action.Extracted) {
	served := extracted.Served
	call.source.Sure = served != nil && (served.Empty != "" || served.AllowsBlanks()) || extracted.SurelyEmpty
	if extracted.Page != nil && (check.Result{Value: extracted.Value}).Empty() {
		call.source.Digest = digestLayout(extracted.Page)
	}
	switch {
	case extracted.Missed != nil:
		call.outcome = Missed
		call.reason = "the step had no recipe yet"
	case call.outcome == "" && served != nil && served.Strained(extracted.Page, call.vars):
		call.outcome = Repaired
		call.reason = "the page is built otherwise than it was, and the rules that are left agree"
	}
}

// digestLayout digests the kinds of element that hold a page's text. Items that have moved out of a recipe's sight change it.
func digestLayout(page *dom.Page) string {
	var kinds []string
	for _, text := range page.Root.Texts() {
		if holder := text.Parent; holder != nil && !holder.Peripheral() {
			kinds = append(kinds, holder.Tag+"."+holder.Attrs["class"])
		}
	}
	return script.DigestSet(kinds...)
}

// savedExtract returns a step's extraction for a page that is not in the browser.
func savedExtract(step *script.Step, document []byte, vars map[string]string) (action.Extract, error) {
	parsed, err := schema.Parse(document)
	return action.Extract{Call: action.Call{Vars: vars}, Schema: parsed, Recipes: step.Recipes}, err
}
