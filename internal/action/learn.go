package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// decision is how a model or a person says that an instruction is to be carried out.
type decision struct {
	element, onto    match.Candidate
	method, argument string
	pick             string
	answer           *Answer
	write, more      bool
	guessed          bool // by a model that did not see the variables' values
}

// learn has the act decided, does it, and makes a Move of it.
func (p *Page) learn(ctx context.Context, act Act) (Acted, error) {
	var d decision
	var err error
	if act.Teach != nil {
		d, err = p.taught(ctx, act.Call, *act.Teach)
	} else {
		d, err = p.decide(ctx, act)
	}
	if missed(err) && act.Optional {
		return Acted{}, nil
	} else if err != nil {
		return Acted{}, err
	}
	d.answer = cmp.Or(act.Answer, d.answer)
	move, unexplained := p.moveOf(ctx, act.Call, d, act.Optional)
	switch {
	case unexplained == nil:
	case !act.Standalone || ctx.Err() != nil || missed(unexplained):
		return Acted{}, unexplained
	}
	agrees, err := p.compare(ctx, act, d, move)
	if err != nil {
		return Acted{}, err
	}
	var acted Acted
	if act.Moves, act.Ranks = []Move{move}, nil; unexplained == nil {
		acted, err = p.replay(ctx, act, d.write)
	} else {
		acted, err = p.operate(ctx, act, d)
	}
	acted.Agrees, acted.Unexplained, acted.more = agrees, unexplained, d.more && len(act.after)+1 < maxMoves
	return acted, err
}

// operate does what was decided to the very elements that it was decided for.
func (p *Page) operate(ctx context.Context, act Act, d decision) (acted Acted, err error) {
	err = p.retry(ctx, p.patience(act.Call), func() error {
		ctx, cancel := p.WithTimeout(ctx)
		defer cancel()
		acted = Acted{Move: Move{Method: d.method, Argument: d.argument, Answer: d.answer}}
		err := p.perform(ctx, act, d.element, d.onto, d.write, &acted)
		if obstacle, ok := errors.AsType[*browser.Obstacle](err); ok && !acted.Done {
			return &Miss{Reason: fmt.Sprintf("the %s is %s", d.element, obstacle.What)}
		}
		return err
	})
	return acted, err
}

// compare reports, for each known move whose target is on the page, whether it does what was decided.
func (p *Page) compare(ctx context.Context, act Act, d decision, decided Move) (map[int]bool, error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	agrees := map[int]bool{}
	for i, move := range act.Moves {
		element, _, err := p.find(ctx, act.Call, &move.Target)
		if _, isMiss := errors.AsType[*match.Miss](err); isMiss {
			continue
		} else if err != nil {
			return nil, err
		}
		agrees[i] = element.Same(d.element) && move.Method == decided.Method && move.Argument == decided.Argument && (move.Then != nil) == d.more
		if agrees[i] && move.Onto != nil {
			onto, _, err := p.find(ctx, act.Call, move.Onto)
			agrees[i] = err == nil && onto.Same(d.onto)
		}
	}
	return agrees, nil
}

// moveOf turns a decision into a Move. A *Miss means that the decision cannot be right.
func (p *Page) moveOf(ctx context.Context, call Call, d decision, optional bool) (Move, error) {
	choice := match.Choice{Element: d.element, Instruction: call.Instruction, Vars: call.known(), Pick: d.pick, Guessed: d.guessed, Optional: optional}
	if d.argument != "" {
		choice.Arguments = []string{d.argument}
	}
	if d.answer != nil {
		choice.Arguments = append(choice.Arguments, d.answer.Text)
	}
	mentioned := words.Slots(call.Instruction + " " + strings.Join(choice.Arguments, " "))
	choice.Given = slices.DeleteFunc(slices.Sorted(maps.Keys(call.Vars)), func(name string) bool { return slices.Contains(mentioned, name) })
	move, err := p.aim(ctx, call.Scope, choice, d.method)
	move.Argument, move.Answer = d.argument, d.answer
	if err == nil && d.method == browser.Drag {
		var onto Move
		choice.Element = d.onto
		onto, err = p.aim(ctx, call.Scope, choice, d.method)
		move.Target.Release(&onto.Target, choice.Vars)
		onto.Target.Release(&move.Target, choice.Vars)
		move.Onto = &onto.Target
	}
	// A model that was not shown a value can only have guessed which of several elements that value means.
	if blind := call.Vars.Only(call.Instruction); err == nil && d.guessed && !d.more && (move.Target.Pick != match.ByName || d.element.Varies() && d.element.Region == "") {
		for _, name := range move.Target.Depends {
			if _, ok := blind[name]; ok {
				return move, &Miss{Reason: fmt.Sprintf("the model chose the %s, and the value of %%%s%% stands nowhere near it", d.element, name)}
			}
		}
	}
	return move, err
}

var oneTime = regexp.MustCompile(`(?i)one.?time|\b(t?otp|2fa|mfa)\b|(verification|security|authentication|authenticator|sms|login|confirmation|digit) code`)

// LearnMove turns a chosen element into a Move.
func (p *Page) LearnMove(ctx context.Context, choice match.Choice, method string) (Move, error) {
	return p.aim(ctx, Scope{}, choice, method)
}

func (p *Page) aim(ctx context.Context, scope Scope, choice match.Choice, method string) (Move, error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	target, err := match.Learn(choice, func(query match.Query) ([]match.Candidate, error) { return p.search(ctx, scope, query) })
	if method == browser.Click {
		target.HoldState(choice)
	}
	move := Move{Method: method, Target: target}
	if len(choice.Arguments) > 0 {
		move.Argument = choice.Arguments[0]
	}
	element := choice.Element
	move.Look, move.Password = element.Look(), element.Marks["type"] == "password" && (method == browser.Fill || method == browser.Type)
	about := element.Name + " " + element.Marks["autocomplete"] + " " + element.Marks["name"] + " " + words.Unslotted(choice.Instruction)
	move.OneTime = (method == browser.Fill || method == browser.Type) && oneTime.MatchString(about)
	return move, err
}
