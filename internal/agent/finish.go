package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/words"
)

func (a *agent) finishArguments() ([]schema.Member, bool) {
	var labels []string
	for _, s := range a.offered() {
		labels = append(labels, s.label)
	}
	result := a.entries("key", "from", 0, func(name string) []string { return likeliest(labels, name) })
	if a.guide.leading() && len(labels) > 0 && slices.Contains(a.guide.done, "read_list") && (a.Schema == nil || a.Schema.Shape.Item != nil) {
		// What was asked for is the list, and not one of its items.
		whole := schema.Record(schema.Prop("key", schema.OneOf("")), schema.Prop("from", schema.OneOf(a.variables[len(a.variables)-1].Name)))
		result = schema.ListOf(whole).With("minItems", 1).With("maxItems", 1)
	}
	return []schema.Member{schema.Prop("result", result)}, len(a.history) > 0
}

// result returns the Python expression of the model's result.
func (a *agent) result(outputs []output) (string, error) {
	if len(outputs) == 0 {
		return script.Quote(done), nil
	}
	result := schema.Object{}
	for _, each := range outputs {
		s, ok := a.named(each.From)
		if !ok {
			return "", fmt.Errorf("there is no variable %q; read or compute it first", each.From)
		}
		var shape *schema.Shape
		if a.Schema != nil {
			shape = a.Schema.Shape
		}
		if len(outputs) == 1 && (each.Key == "" || shape != nil && shape.Type != "object") {
			return conformed(s, shape), nil
		}
		if shape != nil {
			i := slices.IndexFunc(shape.Fields, func(field *schema.Shape) bool { return field.Name == each.Key })
			if shape = nil; i >= 0 {
				shape = a.Schema.Shape.Fields[i]
			}
		}
		result = result.With(a.key(each.Key), script.Expression(conformed(s, shape)))
	}
	return script.Source(result, ""), nil
}

// key keeps this run's values out of a result's key, where they would stay for every run.
func (a *agent) key(key string) string {
	for _, s := range a.params() {
		if spaced := strings.ReplaceAll(key, "_", " "); words.Has(spaced, s.text()) && !words.Has(a.Task.OwnText(), s.text()) {
			key = identifier(words.Vars{"v": s.text()}.Slot(spaced), "value")
		}
	}
	return key
}

// conformed returns a source's code, converted to the type that the result's schema wants.
func conformed(s source, shape *schema.Shape) string {
	if list, ok := s.value.([]any); ok && len(list) == 1 && shape != nil && shape.Type != "array" && shape.Type != "" {
		s.code, s.value = s.code+"[0]", list[0]
	}
	_, isText := s.value.(string)
	switch {
	case shape == nil || !s.scalar():
	case isText && (shape.Type == "number" || shape.Type == "integer"):
		return "number(" + s.code + ")"
	case shape.Type == "string":
		return s.asText()
	}
	return s.code
}

func (a *agent) finish(ctx context.Context, s step) error {
	if !slices.ContainsFunc(a.history, func(each entry) bool { return !each.failed }) {
		return errors.New("no step has succeeded yet")
	}
	if a.lesson.Owes() {
		if err := a.warn("the script had a write left to do, and that is not done", "Do it, or fail; repeat this step only if the page shows that it is needless"); err != nil {
			return err
		}
	}
	code, err := a.result(s.Result)
	if err != nil {
		return err
	}
	for _, param := range a.params() {
		if a.used[param.param] == 0 {
			reason := fmt.Sprintf("no step uses the task's value %q", param.text())
			if err := a.spoils(reason, "Do the part of the task that has it"); err != nil {
				return err
			}
		}
	}
	if _, err := a.run(ctx, script.Piece{Code: "result = " + code}); err != nil {
		return err
	}
	if err := a.checkResult(); err != nil {
		a.lesson.Retract()
		return err
	}
	if _, err := a.lesson.Run(ctx, script.Piece{Code: "print(json.dumps(result, ensure_ascii=False))"}); err != nil {
		return err
	}
	a.output, err = a.lesson.Finish(ctx)
	return err
}

func (a *agent) checkResult() error {
	result, ok := a.named("result")
	if !ok {
		return errors.New("the result cannot be written as JSON")
	}
	if a.Schema != nil {
		if err := a.Schema.Check(schema.Encode(result.value)); err != nil {
			return fmt.Errorf("the result does not fit the schema: %w", err)
		}
	}
	var flaw string
	schema.Leaves(result.value, func(_ []any, leaf any) {
		if text := schema.Text(leaf); a.baked(text, true) {
			flaw = fmt.Sprintf("the result's %q is written out in the code", text)
		}
	})
	if flaw != "" {
		return a.spoils(flaw, "Read it from the page")
	}
	return nil
}

// answer ends the task with the model's own words.
func (a *agent) answer(_ context.Context, s step) error {
	output := script.Output([]byte(s.Text))
	if a.Schema != nil {
		if err := a.Schema.Check(output); err != nil {
			return fmt.Errorf("the answer must be JSON that fits the schema: %w", err)
		}
	}
	if err := a.spoils("the answer is the model's own, and not read from a page", "Read the values and finish"); err != nil {
		return err
	}
	a.output = output
	return nil
}
