package agent

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/words"
)

// readList takes the step that reads a list, perhaps over several pages, and perhaps only the items with some words.
func (a *actor) readList(ctx context.Context, s step) (err error) {
	var keep traced
	if s.Keep != "" {
		if keep, err = a.traceOrWarn(s.Keep, a.tracer.trace); err != nil {
			return err
		}
	}
	name := a.tracer.newVariable(a.tracer.withoutValues(s.Name), "items")
	learned, err := a.learnList(ctx, string(name), s, nil)
	if err != nil {
		return err
	}

	extract := a.extractCall(learned)
	piece := reading(name, extract)
	if s.Next != "" {
		if piece, err = a.collecting(ctx, name, extract, s.Next); err != nil {
			return err
		}
	}
	if keep != nil {
		const each pycode.Name = "each"
		kept := pycode.Filter{Item: each, List: name, Condition: pycode.Function("mentions", each, keep.code())}
		piece.Code = append(piece.Code, pycode.Assign{Name: name, Value: kept})
	}
	if _, err := a.run(ctx, piece); err != nil {
		return err
	}
	a.remarkOn(learned)
	a.tracer.noteUsed(keep)
	return nil
}

// readFirst takes the step that reads only the start of a list, which may have no end.
func (a *actor) readFirst(ctx context.Context, s step) error {
	count, err := a.traceCount(s.Count)
	if err != nil {
		return err
	}
	name := a.tracer.newVariable(a.tracer.withoutValues(s.Name), "items")
	limit := count
	if s.Next != "" {
		limit = nil // Each page is read whole.
	}
	learned, err := a.learnList(ctx, string(name), s, limit)
	if err != nil {
		return err
	}
	extract := a.extractCall(learned)
	piece := reading(name, extract)
	if s.Next != "" {
		if piece, err = a.collecting(ctx, name, extract, s.Next, pycode.Keyword{Name: "first", Value: count.code()}); err != nil {
			return err
		}
	}
	if _, err := a.run(ctx, piece); err != nil {
		return err
	}
	a.remarkOn(learned)
	a.tracer.noteUsed(count)
	return nil
}

// traceCount finds where a number of items comes from. One that is no value of the task's is code, as for "the top five".
func (a *actor) traceCount(text string) (traced, error) {
	count, _ := a.tracer.trace(strings.TrimSpace(text))
	if number, err := strconv.Atoi(count.text()); err != nil || number < 1 {
		return nil, fmt.Errorf("count is %q, and must be a number of items in digits", text)
	}
	return count, nil
}

// collecting writes the code that reads a list over its pages, which a control with some label turns.
func (a *actor) collecting(ctx context.Context, name pycode.Name, extract pycode.Call, label string, more ...pycode.Expr) (host.Piece, error) {
	next, err := a.nextPageCall(ctx, label)
	if err != nil {
		return host.Piece{}, err
	}
	collect := pycode.Function("collect", pycode.Lambda{Body: extract}, pycode.Lambda{Body: next}).With(more...)
	collect.OnePerLine = true
	return pieceOf(pycode.Assign{Name: name, Value: collect}), nil
}

func (a *actor) learnList(ctx context.Context, name string, s step, first traced) (extraction, error) {
	fields, properties := a.example(s.FirstItem, len(s.FirstItem) > 1)
	var firstItem any = fields
	itemSchema := schema.Of("object").With("properties", properties)
	// Items with one field are plain values, unless the result's schema has that field.
	if len(fields) == 1 && (a.job.Schema == nil || !itemsHaveField(a.job.Schema.Shape, fields[0].Key)) {
		firstItem = fields[0].Value
		itemSchema = properties[0].Value.(schema.Object)
	}
	instruction := spaced(name)
	if first == nil {
		instruction = "all " + instruction
	}
	learned, err := a.learnItems(ctx, lesson{instruction: instruction, schema: schema.ListOf(itemSchema), example: []any{firstItem}, first: first})
	if err != nil {
		return extraction{}, err
	}

	page := a.progress.View.Page
	if s.Keep != "" && words.Has(page.Root.Text(), s.Keep) && !words.Has(schema.Text(learned.value), s.Keep) {
		reason := fmt.Sprintf("the page has %q, but none of these fields does, and keep looks only at them", s.Keep)
		return learned, a.warn(reason, "Read the field that has it too, or repeat the step")
	}
	return learned, nil
}

func (a *actor) nextPageCall(ctx context.Context, label string) (pycode.Call, error) {
	// A pager may stand above and below its list.
	element, err := a.element(a.progress.View.TwinLink(label))
	if err != nil {
		const advice = `If this list has no further page, give "" as next: a rerun follows a pager that other values bring, or else fails`
		return pycode.Call{}, fmt.Errorf("%w. %s", err, advice)
	}
	call, _, err := a.actCall(ctx, operation{element: element, method: browser.Click, optional: true})
	return call, err
}

// itemsHaveField reports whether a result's schema has a list whose items have a field with this name.
func itemsHaveField(shape *schema.Shape, name string) bool {
	if shape.Item != nil && fieldNamed(shape.Item, name) != nil {
		return true
	}
	return slices.ContainsFunc(shape.Fields, func(field *schema.Shape) bool { return itemsHaveField(field, name) })
}
