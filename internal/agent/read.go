package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

func (a *agent) fieldsSchema(listed bool) schema.Object {
	var about []string // A clause that names a row asks for what is in it.
	if a.guide.leading() {
		about = a.unusedInClause()
	}
	texts := a.view.Texts(listed && a.guide.leading(), about)
	return a.entries("name", "value", 1, func(string) []string { return texts })
}

func (a *agent) readArguments() ([]schema.Member, bool) {
	if a.view == nil {
		return nil, false
	}
	return []schema.Member{schema.Prop("fields", a.fieldsSchema(false))}, true
}

var onward = regexp.MustCompile(`(?i)\b(next|more|older)\b|[›»→]`)

func (a *agent) listArguments() ([]schema.Member, bool) {
	if a.view == nil {
		return nil, false
	}
	pagers := a.view.Labels("link", "button", "clickable")
	if a.guide.leading() {
		pagers = slices.DeleteFunc(pagers, func(label string) bool { return !onward.MatchString(label) })
	}
	return []schema.Member{
		schema.Prop("name", schema.Of("string")), schema.Prop("first_item", a.fieldsSchema(true)), schema.Prop("keep", a.keepSchema()),
		schema.Prop("next", a.env.Model.Choices(append([]string{""}, pagers...))),
	}, true
}

func (a *agent) keepSchema() schema.Object {
	if !a.guide.leading() {
		return schema.Of("string")
	}
	if unused := a.unusedInClause(); len(unused) > 0 {
		return schema.OneOf(unused...)
	}
	return schema.OneOf("")
}

// record turns the model's fields into an example value and the schemas of its properties.
func (a *agent) record(fields []field, nullable bool) (value, properties schema.Object) {
	for _, each := range fields {
		name := unique(a.key(each.Name), func(name string) bool { return properties.Get(name) != nil })
		text, kind := a.view.Whole(each.Value), "string"
		if standard, ok := recipe.Standard(a.view.Page, name); ok && !nullable {
			text = standard
		}
		var example any = text
		if a.Schema != nil {
			if number, ok := recipe.Number(text, false); ok && numeric(a.Schema.Shape, name) {
				example, kind = number, "number"
			}
		}
		of := schema.Of(kind)
		if nullable {
			of = schema.Object{}.With("type", []any{kind, "null"})
		}
		value, properties = value.With(name, example), properties.With(name, of)
	}
	return value, properties
}

// numeric reports whether the result's schema wants a number under this name.
func numeric(shape *schema.Shape, name string) bool {
	return shape.Name == name && (shape.Type == "number" || shape.Type == "integer") || shape.Item != nil && numeric(shape.Item, name) ||
		slices.ContainsFunc(shape.Fields, func(field *schema.Shape) bool { return numeric(field, name) })
}

// extraction learns a recipe from the model's example, teaches it to the lesson, and returns the call.
func (a *agent) extraction(instruction string, document schema.Object, value any, indent string, check func(*recipe.Recipe, any) error) (string, bindings, error) {
	parsed, err := schema.Parse(schema.Encode(document))
	if err != nil {
		return "", nil, err
	}
	bound := bindings{}
	for _, s := range a.values() {
		// A variable picks a row only if it was computed. One that was read stands in the row that it was read from.
		if s.param >= 0 && !strings.Contains(s.text(), "://") || a.computed[strings.FieldsFunc(s.label, func(r rune) bool { return r == '.' || r == '[' })[0]] {
			bound.bind("item", traced{termOf(s, template.Raw)})
		}
	}
	learned, err := recipe.Learn(recipe.Example{
		Page: a.view.Page, Instruction: instruction + ". " + a.Task.OwnText(), Vars: bound.vars(), Shape: parsed.Shape, Value: value, Sample: true,
	})
	if unexplained, ok := errors.AsType[*recipe.Unexplained](err); ok && unexplained.Absent {
		return "", nil, fmt.Errorf("%w; copy each value exactly as the page has it", err)
	} else if err != nil {
		return "", nil, err
	}
	if read, _ := learned.Read(a.view.Page, bound.vars()); check != nil {
		if err := check(learned, read); err != nil {
			return "", nil, err
		}
	}
	needed := bound.vars().Only(string(schema.Encode(learned)))
	maps.DeleteFunc(bound, func(name string, _ traced) bool { _, ok := needed[name]; return !ok })
	for _, name := range slices.Sorted(maps.Keys(bound)) {
		instruction += " for %" + name + "%"
	}
	ordinal := a.lesson.TeachExtract(instruction, schema.Encode(document), learned)
	return fmt.Sprintf("page.extract(%s, %s%s)", script.Quote(instruction), script.Source(document, indent), bound.arguments(ordinal)), bound, nil
}

func (a *agent) read(ctx context.Context, s step) error {
	value, properties := a.record(s.Fields, false)
	var names []string
	for _, property := range properties {
		names = append(names, strings.ReplaceAll(property.Key, "_", " "))
	}
	call, bound, err := a.extraction("the "+strings.Join(names, ", "), schema.Of("object").With("properties", properties), value, "", nil)
	if err != nil {
		return err
	}
	name := a.newVariable("found", "")
	if _, err := a.run(ctx, script.Piece{Code: name + " = " + call, Defines: name}); err != nil {
		return err
	}
	for _, t := range bound {
		a.use(t)
	}
	return nil
}

func (a *agent) readList(ctx context.Context, s step) error {
	var keep traced
	if s.Keep != "" {
		var err error
		if keep, err = a.traceOrWarn(s.Keep, a.trace); err != nil {
			return err
		}
	}
	name := a.newVariable(a.key(s.Name), "items")
	value, properties := a.record(s.FirstItem, len(s.FirstItem) > 1)
	var example any = value
	item := schema.Of("object").With("properties", properties)
	if len(value) == 1 && (a.Schema == nil || !hasField(a.Schema.Shape, value[0].Key)) {
		example, item = value[0].Value, properties[0].Value.(schema.Object)
	}
	indent := map[bool]string{true: "    "}[s.Next != ""]
	call, _, err := a.extraction("all "+strings.ReplaceAll(name, "_", " "), schema.ListOf(item), []any{example}, indent,
		func(learned *recipe.Recipe, read any) error {
			learned.OnePage = s.Next == "" && !recipe.HasNextPage(a.view.Page)
			if s.Keep != "" && words.Has(a.view.Page.Root.Text(), s.Keep) && !words.Has(schema.Text(read), s.Keep) {
				return a.warn(fmt.Sprintf("the page has %q, but none of these fields does, and keep looks only at them", s.Keep),
					"Read the field that has it too, or repeat the step")
			}
			return nil
		})
	if err != nil {
		return err
	}
	piece := script.Piece{Code: name + " = " + call, Defines: name}
	if s.Next != "" {
		next, err := a.nextPage(ctx, s.Next)
		if err != nil {
			return err
		}
		piece = script.Piece{Code: fmt.Sprintf("%s = collect(\n    lambda: %s,\n    lambda: %s,\n)", name, call, next)}
	}
	if keep != nil {
		piece.Code += fmt.Sprintf("\n%[1]s = [each for each in %[1]s if mentions(each, %[2]s)]", name, keep.code())
	}
	if _, err := a.run(ctx, piece); err != nil {
		return err
	}
	a.use(keep)
	return nil
}

func (a *agent) nextPage(ctx context.Context, label string) (string, error) {
	element, err := a.element(label)
	if err != nil {
		return "", err
	}
	call, _, err := a.prepare(ctx, operation{element: element, call: "act", method: browser.Click, optional: true})
	return call, err
}

func hasField(shape *schema.Shape, name string) bool {
	return shape.Item != nil && slices.ContainsFunc(shape.Item.Fields, func(field *schema.Shape) bool { return field.Name == name }) ||
		slices.ContainsFunc(shape.Fields, func(field *schema.Shape) bool { return hasField(field, name) })
}
