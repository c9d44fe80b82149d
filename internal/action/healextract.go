package action

import (
	"context"
	_ "embed"
	"slices"

	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/reread.txt
var rereadPrompt string

// HealExtract asks the model, once, for the values that an extraction has missed. It returns the recipes that give them
// from now on, or fails with a *Miss.
func (p *Page) HealExtract(ctx context.Context, extract Extract, heal Heal) ([]*recipe.Recipe, error) {
	extract.Advice = rereadPrompt + "They are for this task: " + heal.Task
	example := extract.newExample()
	if err := p.asker(extract.Call).readValue(ctx, example, extract.Schema); err != nil {
		return nil, err
	}
	if err := p.asker(extract.Call).confirmEmpty(ctx, example, extract.Recipes); err != nil {
		return nil, err
	}
	example.Sample = example.Sample || p.Model.Small() // A small model leaves items out.
	if list, ok := example.Value.([]any); ok && len(list) == 0 {
		// An empty list is the site's answer, however much of the page was shown.
		example.Single, example.Sample = true, false
	}

	recipes, alreadyKnown := rerank(allowingBlanks(extract.Recipes, *example), *example)
	if !alreadyKnown {
		learned, err := recipe.Learn(*example)
		if err == nil {
			err = learned.Succeeds(extract.Recipes[0], example.Page, extract.Vars)
		}
		if err == nil {
			learned, err = learned.Healing(extract.Recipes, *example)
		}
		if err != nil {
			return nil, missf("of what the model read, %s", words.Shorten(err.Error(), 200))
		}
		recipes = withVariant(recipes, learned)
	}

	// Together, the recipes must now serve this page.
	extract.Recipes = recipes
	if _, err := extract.Read(example.Page); err != nil {
		return nil, err
	}
	return recipes, nil
}

// allowingBlanks returns the recipes, of which each that then gives the example accepts its blank values.
func allowingBlanks(recipes []*recipe.Recipe, example recipe.Example) []*recipe.Recipe {
	recipes = slices.Clone(recipes)
	for i, known := range recipes {
		if widened := known.AllowingBlanks(example); !known.Gives(example) && widened.Gives(example) {
			recipes[i] = widened
		}
	}
	return recipes
}

// rerank returns the recipes, in which those that hold on the example's page and give another value now yield. It
// reports whether any gives the example's value.
func rerank(recipes []*recipe.Recipe, example recipe.Example) (ranked []*recipe.Recipe, anyGives bool) {
	ranked = slices.Clone(recipes)
	for i, each := range recipes {
		if _, err := each.Read(example.Page, example.Vars); err != nil {
			continue
		}
		gives := each.Gives(example)
		ranked[i] = new(*each)
		ranked[i].Yields = !gives
		anyGives = anyGives || gives
	}
	return ranked, anyGives
}
