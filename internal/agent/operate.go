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
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/words"
)

// operation is an act that the agent is putting together.
type operation struct {
	element dom.Handle
	method  string
	// argument is the text to enter, and key the one to press. Most methods have neither.
	argument traced
	key      string
	// pick is the model's word for how it has chosen the element.
	pick                      string
	download, write, optional bool
}

// methodOfKind maps the kinds of step to the methods of an act.
var methodOfKind = map[string]string{
	"click":    browser.Click,
	"download": browser.Click,
	"type":     browser.Fill,
	"select":   browser.Select,
	"check":    browser.Check,
	"uncheck":  browser.Uncheck,
	"upload":   browser.Upload,
}

// phrasings word an instruction for each method, from the element and the argument.
var phrasings = map[string]string{
	browser.Click:       "click %[1]s",
	browser.DoubleClick: "double-click %[1]s",
	browser.RightClick:  "right-click %[1]s",
	browser.Hover:       "hover over %[1]s",
	browser.Check:       "check %[1]s",
	browser.Uncheck:     "uncheck %[1]s",
	browser.Fill:        "type %[2]s into %[1]s",
	browser.Press:       "press %[2]s in %[1]s",
	browser.Select:      "select %[2]s in %[1]s",
	browser.Upload:      "upload %[2]s to %[1]s",
}

func (a *actor) element(label string) (dom.Handle, error) {
	if node := a.progress.View.Element(label); node != nil {
		return node.Handle, nil
	}
	return dom.Handle{}, fmt.Errorf("the page has no control, and no single text, %q", label)
}

// operate takes a step that operates one element.
func (a *actor) operate(ctx context.Context, s step) error {
	label := s.Element
	if s.Do == "point" {
		label = s.Text
	}
	element, err := a.element(label)
	if err != nil {
		return err
	}
	op := operation{
		element:  element,
		method:   cmp.Or(s.How, methodOfKind[s.Do]),
		pick:     s.Pick,
		download: s.Do == "download",
		write:    s.Write,
	}
	if browser.TakesArgument(op.method) {
		if op.argument, err = a.traceOrWarn(cmp.Or(s.Text, s.Option, s.File), a.tracer.trace); err != nil {
			return err
		}
	}
	if err := a.perform(ctx, op); err != nil {
		return err
	}
	if op.method == browser.Fill && s.Enter {
		return a.perform(ctx, operation{element: element, method: browser.Press, key: "Enter"})
	}
	return nil
}

func (a *actor) press(ctx context.Context, s step) error {
	_, session := a.recorder.Browser()
	focused, err := session.DOM.Focused(ctx)
	if err != nil {
		return err
	}
	if focused.Ref == 0 {
		return errors.New("no control has the keyboard; click or type in one first")
	}
	return a.perform(ctx, operation{element: focused, method: browser.Press, key: s.Key})
}

func (a *actor) perform(ctx context.Context, op operation) error {
	call, bound, err := a.actCall(ctx, op)
	if err != nil {
		return err
	}
	var variable pycode.Name
	if op.download {
		variable = a.tracer.newVariable("file", "")
	}
	if err := a.runStep(ctx, variable, call); err != nil {
		return err
	}
	a.tracer.noteBound(bound)
	return nil
}

// actCall writes the line of a step that operates an element, such as page.act('click the "Save" button'). It words the
// instruction, and teaches the recorder the step's target.
func (a *actor) actCall(ctx context.Context, op operation) (pycode.Call, bindings, error) {
	subject, err := a.subjectOf(ctx, op)
	if err != nil {
		return pycode.Call{}, nil, err
	}
	choice, bound := choiceOf(subject, op)
	page, _ := a.recorder.Browser()
	move, err := page.LearnMove(ctx, choice, op.method)
	if err != nil {
		return pycode.Call{}, nil, err
	}
	if op.method == browser.Click {
		// The instruction says "click" whatever was meant, so the task's words decide whether a box must be in this state.
		move.Target.HoldState(match.Choice{Element: subject.element, Instruction: subject.ownText})
	}
	// An attribute that has one of this run's values would not hold for the next.
	maps.DeleteFunc(move.Target.Marks, func(key, mark string) bool {
		return key != "icon" && slices.ContainsFunc(a.tracer.params(), func(param source) bool { return holds(mark, param.text()) })
	})
	ordinal := a.recorder.TeachAct(choice.Instruction, move, op.download, op.write)

	method := "act"
	if op.download {
		method = "download"
	}
	call := pycode.Method(script.Page, method, pycode.String(choice.Instruction)).With(bound.keywords(ordinal)...)
	if op.optional {
		call = call.With(pycode.Keyword{Name: "optional", Value: pycode.True})
	}
	return call, bound, nil
}

// subjectOf looks at the element and those like it, and works out why the model chose it.
func (a *actor) subjectOf(ctx context.Context, op operation) (*subject, error) {
	_, session := a.recorder.Browser()
	element, err := session.DOM.Describe(ctx, op.element)
	if err != nil {
		return nil, err
	}
	lookAlikes, err := session.DOM.Search(ctx, element.LookAlikes())
	if err != nil {
		return nil, err
	}
	subject := newSubject(a.tracer, element, slices.DeleteFunc(lookAlikes, element.Same), op)
	if !subject.isUntraced() {
		return subject, nil
	}
	reason := fmt.Sprintf("the choice of %q comes neither from the task nor from a variable", element.Name)
	return subject, a.warnUnsaveable(reason, "Compute its name first")
}

// choiceOf words the instruction for an operation, and binds the variables that it needs.
func choiceOf(subject *subject, op operation) (match.Choice, bindings) {
	bound := bindings{}
	description := subject.describe(bound)
	choice := match.Choice{Element: subject.element, Pick: subject.pick, Optional: op.optional, Vars: bound.vars()}
	argument := op.key
	if op.argument != nil {
		argument = bound.bind(identifier(choice.Vars.Slot(subject.element.Name), "text"), op.argument)
	}
	if browser.TakesArgument(op.method) {
		choice.Arguments = []string{argument}
	}
	choice.Instruction = fmt.Sprintf(phrasings[op.method], description, argument)
	return choice, bound
}

// holds reports whether a text has a value, as it is or with other marks between its words.
func holds(text, value string) bool {
	return words.Vars{"value": value}.Within(text)
}
