package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/numeral"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/words"
)

// extraction is a step that reads the page, with the recipe that was learned from the model's example.
type extraction struct {
	instruction string
	schema      schema.Object
	recipe      *recipe.Recipe
	// bound has the variables that the recipe needs.
	bound bindings
	// value is what the recipe reads on the current page.
	value any
}

// lesson is what the model has shown of the values that a step is to read.
type lesson struct {
	instruction string
	schema      schema.Object
	example     any
	// first is the number of a list's items to read, or nil for all.
	first traced
	// withoutTotals says that the rows which sum up others are no items of the list.
	withoutTotals bool
}

// read takes the step that reads single values.
func (a *actor) read(ctx context.Context, s step) error {
	example, properties := a.example(s.Fields, false)
	var names []string
	for _, property := range properties {
		names = append(names, spaced(property.Key))
	}
	learned, err := a.learnExtraction(lesson{
		instruction: "the " + strings.Join(names, ", "),
		schema:      schema.Of("object").With("properties", properties),
		example:     example,
	})
	if err != nil {
		return err
	}
	if _, err := a.run(ctx, reading(a.tracer.newVariable("found", ""), a.extractCall(learned))); err != nil {
		return err
	}
	a.tracer.noteBound(learned.bound)
	a.remarkOn(learned)
	if places := learned.recipe.ChosenPlaces(a.progress.View.Page, learned.bound.vars()); len(places) > 0 && learned.recipe.PicksRow() {
		a.remarkOnFurtherPages(places[0])
	}
	return nil
}

// remarkOn tells the model how a rerun will read what it has just read.
func (a *actor) remarkOn(e extraction) {
	if a.job.Saving {
		a.addRemark("a rerun will read " + a.recorder.TagSecrets(e.recipe.Describe()) + e.bound.explain())
	}
}

// example turns the model's fields into an example value and the schemas of its properties.
func (a *actor) example(fields []field, nullable bool) (value, properties schema.Object) {
	view := a.progress.View
	for _, field := range fields {
		general := a.tracer.withoutValues(field.Name)
		name := unique(general, func(name string) bool { return properties.Get(name) != nil })
		if general != field.Name {
			a.addRemark(fmt.Sprintf("the field %q is called %q, since a name cannot hold a parameter's value", field.Name, name))
		}
		text := view.Whole(field.Value)
		if standard, ok := recipe.Standard(view.Page, name); ok && !nullable {
			text = standard
		}

		var example any = text
		kind := "string"
		if number, err := numeral.Parse(text, numeral.Unknown); err == nil && a.job.Schema != nil && wantsNumber(a.job.Schema.Shape, name) {
			example = number
			kind = "number"
		}
		property := schema.Of(kind)
		if nullable {
			property = schema.Object{}.With("type", []any{kind, "null"})
		}
		value = value.With(name, example)
		properties = properties.With(name, property)
	}
	return value, properties
}

// learnExtraction learns a recipe from the model's example.
func (a *actor) learnExtraction(shown lesson) (extraction, error) {
	values := a.tracer.rowPickers()
	learned, err := a.learnExtractionWith(values, shown)
	if err != nil || learned.bound["item"] != nil {
		return learned, err
	}
	// The values are called item, item2 and so on. The script should not have an item2 without an item, so the first that
	// the recipe needs goes to the front. Its name may be in the recipe's digests, which is why that is learned again.
	for i, value := range values {
		if learned.bound["item"+strconv.Itoa(i+1)] != nil {
			values[i], values[0] = values[0], value
			return a.learnExtractionWith(values, shown)
		}
	}
	return learned, nil
}

// learnExtractionWith is learnExtraction with the values that may pick a row, in the order in which they are to be named.
func (a *actor) learnExtractionWith(values []source, shown lesson) (extraction, error) {
	instruction, first := shown.instruction, shown.first
	parsed, err := schema.Parse(schema.Encode(shown.schema))
	if err != nil {
		return extraction{}, err
	}
	bound := bindings{}
	for _, value := range values {
		bound.bind("item", tracedOf(value))
	}
	var count string
	if first != nil {
		count = first.text()
		if first.hasValue() {
			count = bound.bind("count", first)
		}
		instruction = "the first " + count + " " + instruction
	}
	page := a.progress.View.Page
	learned, err := recipe.Learn(recipe.Example{
		Page:          page,
		Instruction:   instruction + ". " + a.job.Task.OwnText(),
		Vars:          bound.vars(),
		Shape:         parsed.Shape,
		Value:         shown.example,
		Sample:        true,
		WithoutTotals: shown.withoutTotals,
		Sifted:        true,
		AfterWrite:    a.recorder.HasWritten(),
		First:         count,
	})
	unexplained, _ := errors.AsType[*recipe.Unexplained](err)
	switch {
	case unexplained != nil && unexplained.Blank:
		return extraction{}, fmt.Errorf("%w; leave it out, or learn the task with values for which the page has it", err)
	case unexplained != nil && unexplained.Absent:
		return extraction{}, fmt.Errorf("%w; copy each value exactly as the page has it", err)
	case err != nil:
		return extraction{}, err
	}

	needed := words.Slots(string(schema.Encode(learned)))
	maps.DeleteFunc(bound, func(name string, _ traced) bool { return !slices.Contains(needed, name) })
	value, _ := learned.Read(page, bound.vars()) // If it cannot be read, the step says why when it runs.
	for _, name := range bound.names() {
		if slot := "%" + name + "%"; slot != count {
			instruction += " for " + slot
		}
	}
	return extraction{instruction: instruction, schema: shown.schema, recipe: learned, bound: bound, value: value}, nil
}

// extractCall writes the call of a step that reads the page, and teaches the recorder its recipe.
func (a *actor) extractCall(e extraction) pycode.Call {
	ordinal := a.recorder.TeachExtract(e.instruction, schema.Encode(e.schema), e.recipe)
	return pycode.Method(script.Page, "extract", pycode.String(e.instruction), pycode.Value(e.schema)).With(e.bound.keywords(ordinal)...)
}

func spaced(name string) string {
	return strings.ReplaceAll(name, "_", " ")
}

// wantsNumber reports whether a result's schema wants a number under this name, at any depth.
func wantsNumber(shape *schema.Shape, name string) bool {
	if shape.Name == name && (shape.Type == "number" || shape.Type == "integer") {
		return true
	}
	if shape.Item != nil && wantsNumber(shape.Item, name) {
		return true
	}
	return slices.ContainsFunc(shape.Fields, func(field *schema.Shape) bool { return wantsNumber(field, name) })
}

// fieldNamed returns the shape of an object's field, or nil. The object's shape may be nil.
func fieldNamed(shape *schema.Shape, name string) *schema.Shape {
	if shape == nil {
		return nil
	}
	for _, field := range shape.Fields {
		if field.Name == name {
			return field
		}
	}
	return nil
}
