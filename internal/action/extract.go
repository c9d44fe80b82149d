package action

import (
	"context"
	_ "embed"
	"errors"
	"slices"

	"github.com/rote/rote/internal/dom"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/schema"
)

//go:embed prompts/extract.txt
var extractPrompt string

// Extract is an instruction to read values from the page.
type Extract struct {
	Call
	Schema  *schema.Schema
	Recipes []*recipe.Recipe
}

// Extracted is the outcome of an extraction.
type Extracted struct {
	Value   any
	Page    *dom.Page
	Learned *recipe.Recipe // new, or nil
	// Unexplained says why a model's value gave no recipe, so that the next call must ask again.
	Unexplained error
}

// Extract reads values that are valid against the schema. If no recipe holds and it may not ask, it fails with a *Miss.
func (p *Page) Extract(ctx context.Context, extract Extract) (out Extracted, err error) {
	if err := extract.check(); err != nil {
		return out, err
	}
	err = &Miss{"the step has no recipe yet, and there is no model to make one"}
	if len(extract.Recipes) > 0 {
		err = p.retry(ctx, p.patience(extract.Call), func() error {
			ctx, cancel := p.Bound(ctx)
			defer cancel()
			if out.Page, err = p.Session.Snapshot(ctx, false); err == nil {
				out.Value, err = extract.Read(out.Page)
			}
			return err
		})
	}
	if _, missed := errors.AsType[*Miss](err); !missed || !extract.Ask {
		return out, err
	}
	return p.extractByModel(ctx, extract)
}

// Read applies the recipes to a page. All that hold there must agree.
func (e Extract) Read(page *dom.Page) (value any, err error) {
	var answer []byte
	err = &Miss{"the step has no recipe"}
	for _, known := range slices.Backward(e.Recipes) {
		read, fault := known.Read(page, e.Vars)
		if fault == nil {
			read = e.Schema.Shape.Tidy(read)
			fault = e.Schema.Check(schema.Encode(read))
		}
		switch {
		case fault != nil && answer == nil:
			err = &Miss{fault.Error()}
		case fault != nil:
		case answer != nil && string(answer) != string(schema.Encode(read)):
			return nil, &Miss{"the ways in which this step was learned read different values"}
		default:
			value, answer, err = read, schema.Encode(read), nil
		}
	}
	return value, err
}

func (p *Page) extractByModel(ctx context.Context, extract Extract) (Extracted, error) {
	view, err := p.View(ctx, extract.Vars.Fill(extract.Instruction), "")
	if err != nil {
		return Extracted{}, err
	}
	shape := extract.Schema.Shape
	question := view.String() + "\n" + extract.question()
	value, err := p.Model.AskValue(ctx, llm.Request{Name: "extract", System: extractPrompt, Turns: []string{question}, Long: true}, shape)
	if err != nil {
		return Extracted{}, err
	}
	out := Extracted{Value: value, Page: view.Page}
	// A model that saw part of a page can have given only part of a list.
	out.Learned, out.Unexplained = recipe.Learn(recipe.Example{
		Page: view.Page, Instruction: extract.Instruction, Vars: extract.Vars, Shape: shape, Value: out.Value, Sample: view.Partial,
	})
	if out.Learned != nil {
		extract.Recipes = []*recipe.Recipe{out.Learned}
		out.Value, err = extract.Read(view.Page)
		return out, err
	}
	if view.Partial && shape.Type == "array" {
		return out, errors.New("the page is too long for the model to read whole, and " + out.Unexplained.Error())
	}
	return out, extract.Schema.Check(schema.Encode(out.Value))
}
