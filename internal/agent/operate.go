package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/words"
)

// operation is an act that the agent is putting together.
type operation struct {
	element  dom.Handle
	call     string // act or download
	method   string
	argument traced // nil for none, and for a key
	key      string
	pick     string
	write    bool
	optional bool
}

// bindings are the variables of one call, by name.
type bindings map[string]traced

// bind adds a variable and returns its slot.
func (b bindings) bind(wish string, t traced) string {
	name := unique(wish, func(name string) bool { return b[name] != nil })
	b[name] = t
	return "%" + name + "%"
}

func (b bindings) vars() words.Vars {
	vars := words.Vars{}
	for name, t := range b {
		vars[name] = t.text()
	}
	return vars
}

// arguments writes the variables and the ordinal as the end of a Python call.
func (b bindings) arguments(ordinal int) (code string) {
	for _, name := range slices.Sorted(maps.Keys(b)) {
		code += ", " + name + "=" + b[name].code()
	}
	if ordinal > 1 {
		code += fmt.Sprintf(", step=%d", ordinal)
	}
	return code
}

var methods = map[string]string{
	"click": browser.Click, "download": browser.Click, "type": browser.Fill, "select": browser.Select,
	"check": browser.Check, "uncheck": browser.Uncheck, "upload": browser.Upload,
}

func (a *agent) element(label string) (dom.Handle, error) {
	if node := a.view.Element(label); node != nil {
		return node.Handle, nil
	}
	return dom.Handle{}, fmt.Errorf("the page has no control, and no single text, %q", label)
}

// operate takes a step that operates one element.
func (a *agent) operate(ctx context.Context, s step) (err error) {
	op := operation{call: "act", method: cmp.Or(s.How, methods[s.Do]), pick: s.Pick, write: s.Write}
	label := s.Element
	switch s.Do {
	case "point":
		label = s.Text
	case "download":
		op.call = s.Do
	}
	if op.element, err = a.element(label); err != nil {
		return err
	}
	if browser.TakesArgument(op.method) {
		if op.argument, err = a.traceOrWarn(s.Text+s.Option+s.File, a.trace); err != nil {
			return err
		}
	}
	if err := a.perform(ctx, op); err != nil {
		return err
	}
	if op.method == browser.Fill && s.Enter {
		return a.perform(ctx, operation{element: op.element, call: "act", method: browser.Press, key: "Enter"})
	}
	return nil
}

func (a *agent) press(ctx context.Context, s step) error {
	focused, err := a.lesson.Session().DOM.Focused(ctx)
	if err != nil {
		return err
	}
	if focused.Ref == 0 {
		return errors.New("no control has the keyboard; click or type in one first")
	}
	return a.perform(ctx, operation{element: focused, call: "act", method: browser.Press, key: s.Key})
}

func (a *agent) perform(ctx context.Context, op operation) error {
	code, bound, err := a.prepare(ctx, op)
	if err != nil {
		return err
	}
	if op.call == "download" {
		code = a.newVariable("file", "") + " = " + code
	}
	calls, err := a.run(ctx, script.Piece{Code: code})
	if err != nil {
		return err
	}
	for _, t := range bound {
		a.use(t)
	}
	a.markWrite(calls)
	return nil
}

var phrasings = map[string]string{
	browser.Click: "click %[1]s", browser.DoubleClick: "double-click %[1]s", browser.RightClick: "right-click %[1]s",
	browser.Hover: "hover over %[1]s", browser.Check: "check %[1]s", browser.Uncheck: "uncheck %[1]s",
	browser.Fill: "type %[2]s into %[1]s", browser.Press: "press %[2]s in %[1]s", browser.Select: "select %[2]s in %[1]s",
	browser.Upload: "upload %[2]s to %[1]s",
}

// prepare words an instruction for the operation, teaches the lesson its target, and returns the call.
func (a *agent) prepare(ctx context.Context, op operation) (code string, bound bindings, err error) {
	page := a.lesson.Page()
	element, err := a.lesson.Session().DOM.Describe(ctx, op.element)
	if err != nil {
		return "", nil, err
	}
	alikes, err := a.lesson.Session().DOM.Search(ctx, element.LookAlikes())
	if err != nil {
		return "", nil, err
	}
	bound = bindings{}
	subject := a.subjectOf(element, slices.DeleteFunc(alikes, func(c match.Candidate) bool { return element.Same(c) }), op)
	if subject.untraced(a.Task.OwnText()) {
		reason := fmt.Sprintf("the choice of %q comes neither from the task nor from a variable", element.Name)
		if err := a.spoils(reason, "Compute its name first"); err != nil {
			return "", nil, err
		}
	}
	choice := match.Choice{Element: element, Pick: subject.pick, Optional: op.optional}
	description := subject.describe(bound)
	choice.Vars = bound.vars()
	argument := op.key
	if op.argument != nil {
		argument = bound.bind(identifier(choice.Vars.Slot(element.Name), "text"), op.argument)
	}
	if browser.TakesArgument(op.method) {
		choice.Arguments = []string{argument}
	}
	choice.Instruction = fmt.Sprintf(phrasings[op.method], description, argument)
	move, err := page.LearnMove(ctx, choice, op.method)
	if err != nil {
		return "", nil, err
	}
	values := words.Vars{}
	for _, s := range a.params() {
		values[s.label] = s.text()
	}
	maps.DeleteFunc(move.Target.Marks, func(key, mark string) bool { return key != "icon" && values.Within(mark) })

	ordinal := a.lesson.TeachAct(op.call, choice.Instruction, move, op.write)
	code = fmt.Sprintf("page.%s(%s%s", op.call, script.Quote(choice.Instruction), bound.arguments(ordinal))
	if op.optional {
		code += ", optional=True"
	}
	return code + ")", bound, nil
}
