package action

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
)

//go:embed prompts/extract.txt
var extractPrompt string

// Extract is an instruction to read values from the page.
type Extract struct {
	Call
	Schema  *schema.Schema
	Recipes []*recipe.Recipe
	// Otherwise, if not nil, may have the value for a page that no recipe serves.
	Otherwise func(page *dom.Page) (value any, ok bool)
	// Teach, if not nil, gives the value in the model's place, whatever is known.
	Teach *any
	// Standalone is an extraction that is no step of a script. It learns an empty list too, and a value that no rule
	// explains is no error.
	Standalone bool
}

// Extracted is the outcome of an extraction.
type Extracted struct {
	Value  any
	Page   *dom.Page
	Served *recipe.Recipe // the known one that gave the Value, or nil
	// Example is what a model or a person read, or nil if what was known served. Missed then says why that did not.
	Example *recipe.Example
	Missed  *Miss
	Learned *recipe.Recipe // of the Example, or nil
	// Unexplained says why the Example gave no recipe.
	Unexplained error
}

// Extract reads values that are valid against the schema. If no recipe holds and it may not ask, it fails with a *Miss.
func (p *Page) Extract(ctx context.Context, extract Extract) (out Extracted, err error) {
	if err := extract.Check(); err != nil {
		return out, err
	}
	err = &Miss{Reason: "the step has no recipe yet, and there is no model to make one"}
	if extract.Teach == nil && (len(extract.Recipes) > 0 || extract.Otherwise != nil) {
		patience := p.patience(extract.Call)
		if len(extract.Recipes) == 0 {
			patience = 0
		}
		err = p.retry(ctx, patience, extract.watched(ctx, func() error { return p.tryRecipes(ctx, extract, &out) }))
	}
	miss, ok := errors.AsType[*Miss](err)
	if !ok || !extract.Ask && extract.Teach == nil {
		return out, err
	}
	out, err = p.learnRecipe(ctx, extract)
	out.Missed = miss
	return out, err
}

func (p *Page) tryRecipes(ctx context.Context, extract Extract, out *Extracted) (err error) {
	if len(extract.Recipes) == 0 || slices.ContainsFunc(extract.Recipes, func(r *recipe.Recipe) bool { return r.Closed }) {
		if _, err := p.pierce(ctx); err != nil {
			return err
		}
	}
	if out.Page, err = p.Snapshot(ctx, extract.Scope, false); err != nil {
		return err
	}
	if out.Value, out.Served, err = extract.read(out.Page); err != nil && extract.Otherwise != nil {
		if value, ok := extract.Otherwise(out.Page); ok {
			out.Value, err = value, nil
		}
	}
	return err
}

// Read applies the recipes to a page. All that hold there must agree, unless they yield.
func (e Extract) Read(page *dom.Page) (any, error) {
	value, _, err := e.read(page)
	return value, err
}

func (e Extract) read(page *dom.Page) (value any, served *recipe.Recipe, err error) {
	var answer []byte
	err = &Miss{Reason: "the step has no recipe"}
	ordered := slices.Clone(e.Recipes)
	slices.Reverse(ordered)
	slices.SortStableFunc(ordered, func(a, b *recipe.Recipe) int { return rankOf(a) - rankOf(b) })
	for _, known := range ordered {
		if served != nil && rankOf(known) > rankOf(served) {
			break
		}
		read, fault := known.Read(page, e.Vars)
		if fault == nil {
			read = e.Schema.Shape.Tidy(read)
			fault = e.Schema.Check(schema.Encode(read))
		}
		switch {
		case fault != nil && answer == nil:
			err = &Miss{Reason: fault.Error()}
		case fault != nil:
		case answer != nil && string(answer) != string(schema.Encode(read)):
			return nil, nil, &Miss{Reason: "the ways in which this step was learned read different values"}
		default:
			value, served, answer, err = read, known, schema.Encode(read), nil
		}
	}
	return value, served, err
}

func rankOf(r *recipe.Recipe) int {
	if r.Yields {
		return 1
	}
	return 0
}

// learnRecipe takes an example from the caller or the model, and explains it if it can.
func (p *Page) learnRecipe(ctx context.Context, extract Extract) (out Extracted, err error) {
	example := &recipe.Example{Instruction: extract.Instruction, Vars: extract.Vars, Shape: extract.Schema.Shape, Single: extract.Standalone}
	if extract.Teach == nil {
		err = p.askValue(ctx, extract, example)
	} else if err = extract.Schema.Check(schema.Encode(*extract.Teach)); err != nil {
		err = &BadCall{fmt.Errorf("the value to teach does not fit the schema: %w", err)}
	} else {
		example.Value = *extract.Teach
		example.Page, err = p.wholeSnapshot(ctx, extract.Scope, false)
	}
	if err != nil {
		return out, err
	}
	out = Extracted{Value: example.Value, Page: example.Page, Example: example}
	if out.Learned, out.Unexplained = recipe.Learn(*example); out.Learned != nil {
		extract.Recipes = []*recipe.Recipe{out.Learned}
		value, err := extract.Read(example.Page)
		if err == nil || !extract.Standalone {
			out.Value = value
			return out, err
		}
		out.Learned, out.Unexplained = nil, err
	}
	// A model that saw part of a page can have given only part of a list.
	if example.Sample && example.Shape.HasList() {
		return out, errors.New("the page is too long for the model to read whole, and " + out.Unexplained.Error() + "; a selector can narrow it")
	}
	return out, extract.Schema.Check(schema.Encode(out.Value))
}

func (p *Page) askValue(ctx context.Context, extract Extract, example *recipe.Example) error {
	view, err := p.viewFor(ctx, extract.Call, " "+example.Shape.Topic())
	if err != nil {
		return err
	}
	example.Page, example.Sample = view.Page, view.Partial
	request := llm.Request{Name: "extract", System: extract.prompt(extractPrompt), Turns: []string{view.String() + "\n" + extract.question()}, Long: true}
	value, err := p.Model.AskValue(ctx, request, example.Shape)
	example.Value = schema.MapTexts(value, func(text string) string {
		if whole := view.Whole(text); whole != text || !extract.HideValues {
			return whole
		}
		return extract.Vars.Fill(text)
	})
	return err
}
