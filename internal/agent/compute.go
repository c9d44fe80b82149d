package agent

import (
	"context"
	"fmt"
	"strings"

	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/script/pycode"
)

// python runs code that the model has written.
func (a *actor) python(ctx context.Context, s step) error {
	module, err := a.env.Parser.Parse(ctx, strings.TrimSpace(s.Code))
	if err != nil {
		return err
	}
	if err := objectionTo(module); err != nil {
		return err
	}
	constants, flaw := a.tracer.review(module)
	if flaw != "" {
		if err := a.warnUnsaveable(flaw, "Use params, or what a step has read"); err != nil {
			return err
		}
	}

	before := a.tracer.variables
	a.tracer.literals = append(a.tracer.literals, constants.literals...)
	calls, err := a.run(ctx, pieceOf(module))
	if err != nil {
		return err
	}
	a.tracer.noteComputedSince(before)
	a.tracer.flags = append(a.tracer.flags, fixedFlags(module)...)
	a.tracer.noteFolded(constants.folded)
	if unreached := a.unreachedSteps(module, calls); unreached != "" {
		a.addRemark(unreached)
	}
	for _, index := range paramsUsed(module, len(a.job.Task.Params)) {
		a.tracer.lookedUp[index] = len(calls) == 0 && (a.progress.Uses[index] == 0 || a.tracer.lookedUp[index])
		a.progress.Uses[index]++
	}
	// These calls have been made, so an untraced value can only keep the script from being saved.
	for _, call := range calls {
		for _, value := range a.tracer.traceCall(call) {
			a.recorder.MarkUnsaveable(fmt.Errorf("the code uses %q, which comes neither from the task nor from a step that has read it", value))
		}
	}
	return nil
}

// ask has the script put a question to the model on every run.
func (a *actor) ask(ctx context.Context, s step) error {
	question := a.tracer.references(s.Question, asText)
	for _, param := range a.tracer.params() {
		question = substitute(question, param, asText)
	}
	call := pycode.Function("llm", question.code())

	about, isVariable := a.tracer.named(s.About)
	switch {
	case isVariable:
		call = call.With(about.code)
	case s.About == "page" && a.progress.View != nil:
		call = call.With(pycode.Method(script.Page, "text"))
	case s.About != "":
		return fmt.Errorf(`there is no variable %q; about must be a variable, "page" or ""`, s.About)
	}

	name := a.tracer.newVariable(s.Name, "answer")
	if _, err := a.run(ctx, reading(name, call)); err != nil {
		return err
	}
	a.tracer.computed[string(name)] = true
	a.tracer.noteUsed(question)
	if isVariable {
		a.tracer.noteUsed(tracedOf(about))
	}
	return nil
}
