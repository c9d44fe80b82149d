package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script/pycode"
)

// operation is an act that the agent is putting together.
type operation struct {
	element dom.Handle
	method  string
	// argument is the text to enter, and key the one to press or the fixed distance to go. Most methods have neither.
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
	"keys":     browser.Type,
	"select":   browser.Select,
	"check":    browser.Check,
	"uncheck":  browser.Uncheck,
	"upload":   browser.Upload,
}

// These are the roles of the controls that can take some kinds of step.
var (
	typedRoles = []string{"textbox", "searchbox", "combobox", "spinbutton", "slider"}
	boxRoles   = []string{"checkbox", "radio", "switch"}
	fieldRoles = slices.Concat(typedRoles, boxRoles, []string{"select", "file"})

	rolesOfKind = map[string][]string{
		"type":    typedRoles,
		"keys":    typedRoles,
		"select":  {"select", "combobox"},
		"check":   boxRoles,
		"uncheck": boxRoles,
		"upload":  {"file"},
	}
)

// maxNamesakesShown bounds the controls that a refusal offers.
const maxNamesakesShown = 6

// element returns the element that the model has named. Roles, if any are given, decide between controls of one name.
func (a *actor) element(label string, roles ...string) (dom.Handle, error) {
	if node := a.progress.View.ElementFor(label, roles); node != nil {
		return node.Handle, nil
	}
	if namesakes := a.progress.View.Namesakes(label); len(namesakes) > 1 {
		shown := strings.Join(namesakes[:min(len(namesakes), maxNamesakesShown)], " ")
		return dom.Handle{}, fmt.Errorf("%d controls are called %q, so name one as the page shows it, such as: %s", len(namesakes), label, shown)
	}
	return dom.Handle{}, fmt.Errorf("the page has no control, and no single text, %q", label)
}

// operate takes a step that operates one element.
func (a *actor) operate(ctx context.Context, s step) error {
	label := s.Element
	if s.Do == "point" {
		label = s.Text
	}
	element, err := a.element(label, rolesOfKind[s.Do]...)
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
		if op.argument, err = a.traceEntered(cmp.Or(s.Text, s.Option, s.File)); err != nil {
			return err
		}
	}
	if err := a.perform(ctx, op); err != nil {
		return err
	}
	if op.method == browser.Fill && s.Enter {
		return a.pressEnterIn(ctx, element)
	}
	return nil
}

// pressEnterIn ends the typing in a field. A page that searches by itself may have replaced the field by then.
func (a *actor) pressEnterIn(ctx context.Context, field dom.Handle) error {
	err := a.perform(ctx, operation{element: field, method: browser.Press, key: "Enter"})
	if errors.Is(err, browser.ErrStale) {
		a.addRemark("Enter was not pressed, since the page has reacted to the text and replaced the field. Go on if that is all that Enter was for")
		return nil
	}
	return err
}

// traceEntered traces a text that goes into a field. Spaces at its ends stay, though they are no part of any value.
func (a *actor) traceEntered(text string) (traced, error) {
	t, err := a.traceOrWarn(text, a.tracer.trace)
	if err != nil || t.text() == text || t.text() != strings.TrimSpace(t.text()) {
		return t, err
	}
	rest := strings.TrimLeftFunc(text, unicode.IsSpace)
	before, after := text[:len(text)-len(rest)], rest[len(strings.TrimRightFunc(rest, unicode.IsSpace)):]
	if before+after == "" {
		return t, nil
	}
	return slices.Concat(traced{{text: before}}, t, traced{{text: after}}), nil
}

func (a *actor) press(ctx context.Context, s step) error {
	_, session := a.recorder.Browser()
	focused, err := session.DOM.Focused(ctx)
	if err != nil {
		return err
	}
	return a.perform(ctx, operation{element: focused, method: browser.Press, key: s.Key})
}

// perform writes and runs the line of an operation, with any further arguments.
func (a *actor) perform(ctx context.Context, op operation, keywords ...pycode.Expr) error {
	call, bound, err := a.actCall(ctx, op)
	if err != nil {
		return err
	}
	var variable pycode.Name
	if op.download {
		variable = a.tracer.newVariable("file", "")
	}
	if err := a.runStep(ctx, variable, call.With(keywords...)); err != nil {
		return err
	}
	a.tracer.noteBound(bound)
	if op.method == browser.Click && op.pick == match.ByName && len(bound) > 0 {
		a.remarkOnFurtherPages(grid.NodeOf(a.progress.View.Page, op.element))
	}
	return nil
}

// finishWithDownloads takes the step finish. A task that has downloaded files, and asks for nothing else, returns those.
func (a *actor) finishWithDownloads(ctx context.Context, s step) error {
	if len(s.Result) > 0 || a.job.Schema != nil {
		return a.finish(ctx, s)
	}
	for _, variable := range a.tracer.variables {
		file, _ := variable.Value.(schema.Object)
		if len(file) == 3 && file.Get("name") != nil && file.Get("path") != nil && file.Get("size") != nil {
			s.Result = append(s.Result, output{Key: variable.Name, From: variable.Name})
		}
	}
	if len(s.Result) == 1 {
		s.Result[0].Key = ""
	}
	return a.finish(ctx, s)
}
