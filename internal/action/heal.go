package action

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/heal.txt
var healPrompt string

// needless is what a model answers for a step that only closed a notice which is not there.
const needless = "(skip)"

// Heal is what is known of a step that has missed.
type Heal struct {
	Task   string
	Miss   *Miss
	Others []match.Target // of the script's other steps
}

// Remedy is a model's cure for an act. Nothing has been done to the page.
type Remedy struct {
	Moves []Move // the act's own from now on, or nil if they stay
	// OverlayInstruction, unless "", words a move that closes a notice which is in the act's way.
	OverlayInstruction string
	OverlayMove        Move
	Skip               bool // the act only closed a notice
	Summary            string
}

// maxVariants bounds the ways in which one step is known. The first stays, and then the oldest goes.
const maxVariants = 8

func withVariant[T any](known []T, variant T) []T {
	if len(known) >= maxVariants {
		known = slices.Delete(slices.Clone(known), 1, 2)
	}
	return append(slices.Clone(known), variant)
}

// Healable reports whether another element can be all that an act needs. A choice by comparing must be made again with the
// whole task in view.
func (a Act) Healable() bool {
	return len(a.Moves) > 0 && a.Moves[0].Then == nil && a.Moves[0].Onto == nil &&
		(a.Moves[0].Target.Pick != match.ByJudgement || words.Compares(a.Instruction))
}

// These match what closes a notice. They read English only; other notices are left to the agent.
var (
	closing = regexp.MustCompile(`(?i)\b(accept|agree|allow|reject|decline|refuse|close|dismiss|got it|ok(ay)?|no,? thanks|not now|later|` +
		`understand|understood|cookies?|consent|necessary|essential|skip)\b`)
	cross = regexp.MustCompile(`(?i)^[x×✕✖]$`)
)

func closes(name, hint string) bool {
	return closing.MatchString(name+" "+hint) || cross.MatchString(name)
}

// mayBeAside reports whether the act can be one that only closes a notice.
func (a Act) mayBeAside() bool {
	return a.Moves[0].Method == browser.Click && len(a.Vars) == 0 && closes(a.Moves[0].Target.Name, a.Moves[0].Target.Marks["icon"])
}

// HealAct asks the model, once, what a Healable act now needs. It fails with a *Miss if there is no sure answer.
func (p *Page) HealAct(ctx context.Context, act Act, heal Heal) (Remedy, error) {
	view, err := p.viewFor(ctx, act.Call, "")
	if err != nil {
		return Remedy{}, err
	}
	labels, skippable := view.Labels(rolesFor(act.Moves[0].Method)...), act.mayBeAside() && heal.Miss.Absent
	if heal.Miss.Covered {
		labels = view.Labels(rolesFor(browser.Click)...)
	} else if skippable {
		labels = append(labels, needless)
	}
	members := []schema.Member{schema.Prop("element", p.Model.Choices(append(labels, nothing)))}
	if !p.Model.Small() { // A small model says yes at random.
		members = append(members, schema.Prop("closes", schema.Of("boolean")))
	}
	var reply struct {
		Element string
		Closes  bool
	}
	question := fmt.Sprintf("%s\nThe whole task: %s\n%s\nWhat went wrong: %s", view, heal.Task, act.question(), heal.Miss.Reason)
	if err := p.Model.AskInto(ctx, llm.Request{Name: "heal", System: healPrompt, Turns: []string{question}, Schema: schema.Record(members...)}, &reply); err != nil {
		return Remedy{}, err
	}
	if reply.Element == needless && skippable {
		return Remedy{Skip: true, Summary: "it closes a notice that does not always come, and is now optional"}, nil
	}
	element, err := p.labelled(ctx, view, reply.Element)
	if err == nil {
		err = p.notAnothers(ctx, act, heal.Others, element)
	}
	switch {
	case err != nil:
		return Remedy{}, err
	case reply.Closes || heal.Miss.Covered && p.Model.Small():
		return p.aside(ctx, element, heal.Miss)
	case heal.Miss.Covered:
		return Remedy{}, &Miss{Reason: fmt.Sprintf("the model would click the %s, and says that it does more than close a notice", element)}
	}
	return p.variant(ctx, act, element)
}

// rolesFor returns the roles that a method suits, or nil for any.
func rolesFor(method string) []string {
	switch method {
	case browser.Fill, browser.Type:
		return []string{"textbox", "searchbox", "combobox", "spinbutton", "slider"}
	case browser.Check, browser.Uncheck:
		return []string{"checkbox", "radio", "switch"}
	case browser.Upload:
		return []string{"file"}
	case browser.Click:
		return []string{"button", "link", "menuitem", "tab", "option", "clickable", "text", "checkbox", "radio", "switch"}
	}
	return nil
}

// notAnothers refuses an element that another step of the script is for: a neighbour must not stand in.
func (p *Page) notAnothers(ctx context.Context, act Act, others []match.Target, element match.Candidate) error {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	for _, other := range others {
		found, _, err := p.find(ctx, act.Call, &other)
		if _, gone := errors.AsType[*match.Miss](err); err != nil && !gone {
			return err
		} else if err == nil && found.Same(element) {
			return &Miss{Reason: fmt.Sprintf("the model chose the %s, which another step is for", element)}
		}
	}
	return nil
}

func (p *Page) aside(ctx context.Context, element match.Candidate, miss *Miss) (Remedy, error) {
	if !closes(element.Name, element.Hint) {
		return Remedy{}, &Miss{Reason: fmt.Sprintf("the model would click the %s, which may do more than close a notice", element)}
	}
	instruction := "click the " + match.Candidate{Role: element.Role, Name: element.Name, Hint: element.Hint}.String()
	move, err := p.LearnMove(ctx, match.Choice{Element: element, Instruction: instruction, Pick: match.ByName}, browser.Click)
	if err != nil {
		return Remedy{}, &Miss{Reason: err.Error()}
	}
	return Remedy{OverlayInstruction: instruction, OverlayMove: move, Summary: fmt.Sprintf("%s, so the optional step %s is added", miss.Reason, instruction)}, nil
}

// variant makes a move like the act's first for another element. It must be known again for the same reasons.
func (p *Page) variant(ctx context.Context, act Act, element match.Candidate) (Remedy, error) {
	old, moves := act.Moves[0], slices.Clone(act.Moves)
	refuse := func(why string) (Remedy, error) {
		return Remedy{}, &Miss{Reason: fmt.Sprintf("the model chose the %s, which %s", element, why)}
	}
	if roles := rolesFor(old.Method); roles != nil && !slices.Contains(roles, element.Role) && element.Role != old.Target.Role {
		return refuse("is another kind of control")
	}
	agrees, err := p.compare(ctx, act, decision{element: element}, old)
	if err != nil {
		return Remedy{}, err
	}
	known := false
	for i, agreed := range agrees {
		moves[i].Yields, known = !agreed, known || agreed
	}
	if known && len(agrees) > 1 {
		return Remedy{Moves: moves, Summary: "of the controls that it knows, the " + element.String() + " comes first"}, nil
	} else if known {
		return refuse("cannot be used")
	}
	// The instruction has the old name, and the new one is to count as named in its place.
	call := act.Call
	if name := old.Target.Name; old.Target.Pick == match.ByName && len(words.Slots(name)) == 0 {
		call.Instruction = strings.Replace(call.Instruction, `"`+name+`"`, "", 1) + ` "` + match.Label(element.Name) + `"`
	}
	move, err := p.moveOf(ctx, call, decision{element: element, method: old.Method, argument: old.Argument, answer: old.Answer, pick: old.Target.Pick}, act.Optional)
	switch {
	case err != nil:
		return Remedy{}, cmp.Or(context.Cause(ctx), error(&Miss{Reason: err.Error()}))
	case move.Target.Pick != old.Target.Pick || old.Target.Pick == match.ByPosition && move.Target.Index != old.Target.Index:
		return refuse("nothing in the step tells from others like it")
	case len(move.Target.Depends) > len(old.Target.Depends):
		return refuse("does not stand with %" + strings.Join(move.Target.Depends, "%, %") + "%")
	case move.Target.State != old.Target.State || move.Target.Advert != old.Target.Advert:
		return refuse("is in another state than the step is for")
	case old.Password && !move.Password:
		return refuse("would show the password")
	}
	move.OneTime, move.ClosesForm = move.OneTime || old.OneTime, old.ClosesForm
	return Remedy{Moves: withVariant(moves, move), Summary: "it now also knows the " + move.Target.Describe(nil)}, nil
}

// WithTarget returns an act's moves with the target that healing has given another step for the same element.
func (a Act) WithTarget(target match.Target) []Move {
	move := a.Moves[0]
	move.Target, move.Effect, move.Opening, move.Questions, move.Look = target, nil, nil, nil, ""
	return withVariant(a.Moves, move)
}
