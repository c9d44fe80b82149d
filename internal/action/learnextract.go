package action

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
)

// learn takes an example from the teacher or the model, and explains it by a recipe if it can.
func (e *extractor) learn(ctx context.Context) (Extracted, error) {
	example, err := e.example(ctx)
	if err != nil {
		return Extracted{}, err
	}
	extracted := Extracted{Value: example.Value, Page: example.Page, Example: example}
	extracted.Learned, extracted.Unexplained = e.explain(*example)
	if extracted.Learned != nil {
		// The value is read just as a rerun will read it.
		rerun := e.extract
		rerun.Recipes = []*recipe.Recipe{extracted.Learned}
		value, err := rerun.Read(example.Page)
		if err == nil {
			extracted.Value = value
			return extracted, e.readLearned(ctx, &extracted)
		}
		if !e.extract.Standalone {
			return extracted, err
		}
		extracted.Learned, extracted.Unexplained = nil, err
	}
	if whole, err := e.learnFromStart(ctx, extracted); whole.Learned != nil || err != nil {
		return whole, err
	}
	// A model that saw part of a page can have given only part of a list.
	if example.Sample && example.Shape.HasList() {
		why := extracted.Unexplained.Error()
		return extracted, errors.New("the page is too long for the model to read whole, and " + why + "; a selector can narrow it")
	}
	return extracted, e.extract.checkSchema(extracted.Value)
}

// explain returns a recipe that gives the example. Only a known one can have the place of a value that is blank.
func (e *extractor) explain(example recipe.Example) (*recipe.Recipe, error) {
	learned, err := recipe.Learn(example)
	if err == nil {
		return learned, nil
	}
	for i, widened := range allowingBlanks(e.extract.Recipes, example) {
		if widened != e.extract.Recipes[i] {
			return widened, nil
		}
	}
	return nil, err
}

// learnFromStart is for a list that no rule explains on the page as it is. It learns from the first item, and scrolls. If that
// gives the example, it returns the recipe. If it gives other items than the page showed, the example cannot be whole, and that
// is an error. Otherwise it returns neither.
func (e *extractor) learnFromStart(ctx context.Context, unexplained Extracted) (Extracted, error) {
	start := *unexplained.Example
	items, _ := start.Value.([]any)
	if len(items) == 0 {
		return Extracted{}, nil
	}
	start.Value, start.Sample = items[:1], true
	learned, err := recipe.Learn(start)
	whole := unexplained
	if err == nil {
		whole.Value, err = e.extract.readBy(learned, start.Page)
	}
	if err != nil {
		return Extracted{}, ctx.Err()
	}
	whole.Learned, whole.Unexplained = learned, nil
	if err := e.readLists(ctx, &whole, learned, true); err != nil && !is[*Miss](err) {
		return Extracted{}, err
	}
	if !slices.ContainsFunc(whole.Lists, func(read ReadList) bool { return read.Gathered }) {
		return Extracted{}, nil
	}
	if bytes.Equal(schema.Encode(whole.Value), schema.Encode(e.extract.Schema.Shape.Tidy(items))) {
		return whole, nil
	}
	if shown := learned.Lists(start.Page, start.Vars); len(shown) == 1 && len(whole.Lists[0].Rows) <= len(shown[0].Items) {
		return Extracted{}, nil
	}
	return Extracted{}, fmt.Errorf("the page shows only a part of the list at a time, and %w", unexplained.Unexplained)
}

// readLearned reads the lists of a recipe that has just been learned to their ends.
func (e *extractor) readLearned(ctx context.Context, extracted *Extracted) error {
	if !extracted.Example.Shape.HasList() {
		return nil
	}
	// The page may have changed while the model thought. What it shows now is as good.
	err := e.readLists(ctx, extracted, extracted.Learned, true)
	if miss, ok := errors.AsType[*Miss](err); ok && miss.fleeting {
		again := *e
		again.extract.Recipes, again.extract.Otherwise, again.extract.Learning = []*recipe.Recipe{extracted.Learned}, nil, true
		read, err := again.replay(ctx)
		extracted.Value, extracted.Lists = read.Value, read.Lists
		return err
	}
	return cmp.Or(err, e.checkStandalone(*extracted))
}

// example returns the value that the teacher or the model gives, with the page that has it.
func (e *extractor) example(ctx context.Context) (example *recipe.Example, err error) {
	if err := e.awaitCounters(ctx); err != nil {
		return nil, err
	}
	example = e.extract.newExample()
	example.Single = e.extract.Standalone
	if e.extract.Teach == nil {
		if err := e.asker.readValue(ctx, example, e.extract.Schema); err != nil {
			return example, err
		}
		return example, e.asker.confirmEmpty(ctx, example, e.extract.Recipes)
	}
	example.Value = *e.extract.Teach
	if err := e.extract.checkSchema(example.Value); err != nil {
		return nil, &BadCall{fmt.Errorf("the value to teach does not fit the schema: %w", err)}
	}
	example.Page, err = e.finder.fullSnapshot(ctx, false)
	return example, err
}
