package agent

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/words"
)

var paramUse = regexp.MustCompile(`\bparams\b(?:\[(\d+)\]|\s*=[^=])?`)

// python runs code that the model has written.
func (a *agent) python(ctx context.Context, s step) error {
	review, err := a.lesson.Review(ctx, s.Code)
	if err != nil {
		return err
	}
	if review.Objection != "" {
		return errors.New(review.Objection)
	}
	if flaw := a.writtenOut(review); flaw != "" {
		if err := a.spoils(flaw, "Use params"); err != nil {
			return err
		}
	}
	before := string(schema.Encode(a.variables))
	a.literals = append(a.literals, review.Literals...)
	calls, err := a.run(ctx, script.Piece{Code: strings.TrimSpace(s.Code)})
	if err != nil {
		return err
	}
	for _, variable := range a.variables {
		a.computed[variable.Name] = a.computed[variable.Name] || !strings.Contains(before, string(schema.Encode(variable)))
	}
	for _, found := range paramUse.FindAllStringSubmatch(s.Code, -1) {
		for i := range a.Task.Params {
			if found[1] == strconv.Itoa(i) || found[0] == "params" {
				a.used[i]++
			}
		}
	}
	for _, call := range calls {
		a.traceCall(call)
	}
	return nil
}

// writtenOut finds a value of the task's, or an item of a comma-separated one, in a model's code.
func (a *agent) writtenOut(review script.Review) string {
	for _, param := range a.params() {
		for _, value := range append(strings.Split(param.text(), ","), param.text()) {
			value = strings.TrimSpace(value)
			holds := func(text string) bool {
				return text == value || len(value) >= shortest && words.Vars{"v": value}.Within(text)
			}
			if value != "" && !words.Has(strings.Join(a.Task.Parts, " "), value) && slices.ContainsFunc(review.Keys, holds) {
				return fmt.Sprintf("the code writes out %q, which is from %s", value, param.label)
			}
		}
	}
	return ""
}

// baked reports whether a value is a constant of a model's code that the template's own text does not explain.
// A constant that a branch chooses, such as "sold out", may stand in a result.
func (a *agent) baked(value string, inResult bool) bool {
	if len(words.Split(value)) == 0 || words.Has(strings.Join(a.Task.Parts, " "), value) ||
		slices.ContainsFunc(a.Task.Params, func(param string) bool { return words.Has(param, value) }) {
		return false
	}
	return slices.ContainsFunc(a.literals, func(literal script.Literal) bool {
		constant, _ := schema.Decode(literal.Value)
		_, isText := constant.(string)
		// Counting starts from 0 and 1, and may well end there.
		return schema.Text(constant) == value && (isText || value != "0" && value != "1") && (!inResult || !literal.Conditional)
	})
}

// traceCall checks what a call of the model's code has typed or opened. That is done, so it can only spoil the script.
func (a *agent) traceCall(call *script.Call) {
	spoil := func(value string) {
		a.lesson.Spoil(fmt.Errorf("the code uses %q, which comes neither from the task nor from a page", value))
	}
	for _, value := range call.Vars {
		if a.baked(value, false) {
			spoil(value)
		}
	}
	if typed := strings.TrimSpace(words.Unslotted(call.Entered)); typed != "" {
		if _, flaw := a.trace(typed); flaw != "" {
			spoil(typed)
		}
	}
	body, _ := schema.Decode(call.Body)
	schema.Leaves(body, func(_ []any, leaf any) {
		if text, ok := leaf.(string); ok && a.baked(text, false) {
			spoil(text)
		}
	})
	if call.URL == "" {
		return
	}
	if t, flaw := a.traceURL(call.URL); flaw != "" && a.baked(call.URL, false) {
		spoil(call.URL)
	} else {
		a.opened = append(a.opened, t.code())
	}
}

// ask has the script put a question to the model on every run.
func (a *agent) ask(ctx context.Context, s step) error {
	question := a.references(s.Question, false)
	for _, param := range a.params() {
		question = substitute(question, param, false)
	}
	arguments := question.code()
	if about, ok := a.named(s.About); ok {
		arguments += ", " + about.code
		question = append(question, term{param: about.param + 1})
	} else if s.About == "page" && a.view != nil {
		arguments += ", page.text()"
	} else if s.About != "" {
		return fmt.Errorf(`there is no variable %q; about must be a variable, "page" or ""`, s.About)
	}
	name := a.newVariable(s.Name, "answer")
	if _, err := a.run(ctx, script.Piece{Code: fmt.Sprintf("%s = llm(%s)", name, arguments), Defines: name}); err != nil {
		return err
	}
	a.computed[name] = true
	a.use(question)
	return nil
}
