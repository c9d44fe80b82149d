package action

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/match"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/act.txt
var actPrompt string

// nothing is the model's answer when no element fits.
const nothing = "(none)"

// PickSchema is the schema of a model's statement of how it picked an element.
var PickSchema = schema.OneOf(match.ByName, match.ByPosition, match.ByJudgement)

// decide asks the model how to do an act, and whether that is a write.
func (p *Page) decide(ctx context.Context, call Call, optional bool) (Move, bool, error) {
	view, err := p.View(ctx, call.Vars.Fill(call.Instruction), "")
	if err != nil {
		return Move{}, false, err
	}
	var reply struct {
		Element, Method, Argument, Pick string
		Write                           bool
	}
	if err := p.Model.AskInto(ctx, llm.Request{
		Name: "act", System: actPrompt, Turns: []string{view.String() + "\n" + call.question()},
		Schema: schema.Record(
			schema.Prop("element", p.Model.Choices(append(view.Labels(), nothing))),
			schema.Prop("method", schema.OneOf(browser.Methods...)),
			schema.Prop("argument", schema.Of("string")),
			schema.Prop("pick", PickSchema),
			schema.Prop("write", schema.Of("boolean")),
		),
	}, &reply); err != nil {
		return Move{}, false, err
	}
	node := view.Element(reply.Element)
	if node == nil {
		return Move{}, false, &Miss{"the model found no element for the instruction"}
	}
	element, err := p.Session.Describe(ctx, node.Handle)
	if err != nil {
		return Move{}, false, err
	}
	choice := match.Choice{Element: element, Instruction: call.Instruction, Vars: call.Vars, Pick: reply.Pick, Optional: optional}
	if browser.TakesArgument(reply.Method) {
		argument, err := p.slotted(reply.Argument, call)
		if err != nil {
			return Move{}, false, err
		}
		choice.Arguments = []string{argument}
	}
	move, err := p.Aim(ctx, choice, reply.Method)
	return move, reply.Write, err
}

// slotted returns a model's argument with slots in place of values, which it may have copied or seen masked.
func (p *Page) slotted(argument string, call Call) (string, error) {
	if len(call.Vars.Only(argument)) == 0 {
		masked := words.Vars{}
		for name, value := range call.Vars {
			masked[name] = p.Secrets.Mask(value)
		}
		argument = masked.Slot(argument)
	}
	// An argument that is neither a variable nor the instruction's own text would be typed again for every value.
	if len(call.Vars) > 0 && len(call.Vars.Only(argument)) == 0 && argument != "" && !words.Has(call.Instruction, argument) {
		return "", fmt.Errorf("the model would enter %q, which is neither a variable nor in the instruction", argument)
	}
	return argument, nil
}

// question states the call to a model.
func (c Call) question() string {
	lines := []string{"Instruction: " + c.Instruction}
	for _, name := range slices.Sorted(maps.Keys(c.Vars)) {
		lines = append(lines, fmt.Sprintf("%%%s%% is: %s", name, c.Vars[name]))
	}
	return strings.Join(lines, "\n")
}
