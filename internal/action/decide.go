package action

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action/view"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/act.txt
var actPrompt string

// What a model answers when no element fits, and when it means the page as a whole.
const (
	nothing   = "(none)"
	wholePage = "(page)"
)

// PickSchema is the schema of a model's statement of how it picked an element.
var PickSchema = schema.OneOf(match.ByName, match.ByPosition, match.ByJudgement)

// proposal is a model's word on one element.
type proposal struct{ Element, Method, Argument, Pick string }

func (p *Page) proposalSchema(view *view.View, others ...string) []schema.Member {
	return []schema.Member{
		schema.Prop("element", p.Model.Choices(append(view.Labels(), others...))),
		schema.Prop("method", schema.OneOf(browser.Methods...)),
		schema.Prop("argument", schema.Of("string")),
		schema.Prop("pick", PickSchema),
	}
}

// decide asks the model how to do an act.
func (p *Page) decide(ctx context.Context, act Act) (decision, error) {
	view, err := p.viewFor(ctx, act.Call, "")
	if err != nil {
		return decision{}, err
	}
	question := view.String() + "\n" + act.question()
	if len(act.Files) > 0 {
		question += "\nFiles: " + view.Mask(strings.Join(act.Files, ", "))
	}
	for _, step := range act.after {
		question += fmt.Sprintf("\nDone already: %s the %s", step.Method, view.Mask(step.Element.String()))
	}
	var reply struct {
		proposal
		Write, More, Dismiss bool
	}
	members := append(p.proposalSchema(view, wholePage, nothing), schema.Prop("write", schema.Of("boolean")))
	if !p.Model.Small() { // A small model says yes to these at random.
		members = append(members, schema.Prop("more", schema.Of("boolean")), schema.Prop("dismiss", schema.Of("boolean")))
	}
	request := llm.Request{Name: "act", System: act.prompt(actPrompt), Turns: []string{question}, Schema: schema.Record(members...)}
	if err := p.Model.AskInto(ctx, request, &reply); err != nil {
		return decision{}, err
	}
	d, err := p.accept(ctx, act.Call, view, reply.proposal)
	d.write, d.more = reply.Write, reply.More
	// With a click, an argument is the answer to a prompt.
	if text := reply.Argument; d.method == browser.Click && (len(act.Vars.Only(text)) > 0 || words.Has(act.Instruction, text)) && !p.Model.Small() {
		d.answer = &Answer{Text: text}
	}
	if reply.Dismiss {
		d.answer = &Answer{Dismiss: true}
	}
	return d, err
}

// accept checks a model's proposal against the page.
func (p *Page) accept(ctx context.Context, call Call, view *view.View, proposed proposal) (d decision, err error) {
	d = decision{method: proposed.Method, pick: proposed.Pick, guessed: call.HideValues}
	d.element, err = p.labelled(ctx, view, proposed.Element)
	switch {
	case err != nil:
	case d.method == browser.Drag:
		d.onto, err = p.labelled(ctx, view, proposed.Argument)
	case d.method == browser.Fill || d.method == browser.Type || d.method == browser.Select:
		d.argument, err = p.slotted(proposed.Argument, call)
	case browser.TakesArgument(d.method):
		d.argument = proposed.Argument
	}
	if err == nil && call.Vars.Check(d.argument) != nil {
		err = &Miss{Reason: fmt.Sprintf("the model would enter %s, which is no variable", d.argument)}
	}
	return d, err
}

func (p *Page) labelled(ctx context.Context, view *view.View, label string) (match.Candidate, error) {
	if label == wholePage {
		return p.pointedAt(ctx, "xpath=/html", true)
	}
	node := view.Element(label)
	if node == nil {
		return match.Candidate{}, &Miss{Reason: "the model found no element for the instruction"}
	}
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	element, err := p.Driver.Reader.Describe(ctx, node.Handle)
	if errors.Is(err, browser.ErrStale) {
		err = &Miss{Reason: "the element that the model chose is no longer there"}
	}
	return element, err
}

// slotted returns a model's argument with slots in place of values, which it may have copied or seen masked.
func (p *Page) slotted(argument string, call Call) (string, error) {
	if len(call.Vars.Only(argument)) == 0 && !call.HideValues {
		masked := words.Vars{}
		for name, value := range call.Vars {
			masked[name] = p.Secrets.Mask(value)
		}
		argument = masked.Slot(argument)
	}
	// An argument that is neither a variable nor the instruction's own text would be typed again for every value.
	if len(call.Vars.Only(call.Instruction)) > 0 && len(call.Vars.Only(argument)) == 0 && argument != "" && !words.Has(call.Instruction, argument) {
		return "", &Miss{Reason: fmt.Sprintf("the model would enter %q, which is neither a variable nor in the instruction", argument)}
	}
	return argument, nil
}

// prompt adds the caller's advice to a prompt.
func (c Call) prompt(text string) string {
	return strings.TrimSpace(text + "\n" + c.Advice)
}

// question states the call to a model.
func (c Call) question() string {
	lines := []string{"Instruction: " + c.Instruction}
	for _, name := range slices.Sorted(maps.Keys(c.Vars)) {
		if c.HideValues {
			lines = append(lines, fmt.Sprintf("%%%s%% is a variable. Where the page has its value, it shows %%%[1]s%%.", name))
		} else {
			lines = append(lines, fmt.Sprintf("%%%s%% is: %s", name, c.Vars[name]))
		}
	}
	return strings.Join(lines, "\n")
}
