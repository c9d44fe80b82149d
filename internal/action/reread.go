package action

import (
	"context"
	_ "embed"
	"slices"

	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/reread.txt
var rereadPrompt string

// HealExtract asks the model, once, for the values that an extraction has missed. It returns the recipes that give them
// from now on, or fails with a *Miss.
func (p *Page) HealExtract(ctx context.Context, extract Extract, heal Heal) ([]*recipe.Recipe, error) {
	old := extract.Recipes[0]
	example := &recipe.Example{Instruction: extract.Instruction, Vars: extract.Vars, Shape: extract.Schema.Shape}
	extract.Advice = rereadPrompt + "They are for this task: " + heal.Task
	if err := p.askValue(ctx, extract, example); err != nil {
		return nil, err
	}
	list, isList := example.Value.([]any)
	// A small model leaves items out. An empty list is the site's answer, however much of the page was shown.
	if example.Sample = example.Sample || p.Model.Small(); isList && len(list) == 0 {
		example.Single, example.Sample = true, false
	}
	recipes, known := slices.Clone(extract.Recipes), false
	for i, each := range recipes {
		if _, err := each.Read(example.Page, extract.Vars); err == nil {
			recipes[i] = new(*each)
			recipes[i].Yields = !each.Gives(*example)
			known = known || !recipes[i].Yields
		}
	}
	if !known {
		learned, err := recipe.Learn(*example)
		if err == nil {
			err = learned.Succeeds(old, example.Page, extract.Vars)
		}
		if err != nil {
			return nil, &Miss{Reason: "of what the model read, " + words.Shorten(err.Error(), 200)}
		}
		recipes = withVariant(recipes, learned)
	}
	extract.Recipes = recipes
	if value, err := extract.Read(example.Page); err != nil {
		return nil, err
	} else if err := extract.Schema.Check(schema.Encode(value)); err != nil {
		return nil, &Miss{Reason: err.Error()}
	}
	return recipes, nil
}
