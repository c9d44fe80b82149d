package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// Action is one operation of one element, in Stagehand's terms.
type Action struct {
	Selector    string   `json:"selector"`
	Description string   `json:"description"`
	Method      string   `json:"method"`
	Arguments   []string `json:"arguments"` // with slots
	Pick        string   `json:"pick,omitempty"`
}

func (a Action) teaching() action.Teaching {
	return action.Teaching{Selector: a.Selector, Method: a.Method, Arguments: a.Arguments, Pick: a.Pick}
}

// Act is a call to operate an element.
type Act struct {
	Call
	Teach  *Action
	Answer *action.Answer // to a dialog
	Files  []string       // the paths of all that may be uploaded
}

// Acted is the outcome of an act.
type Acted struct {
	Outcome
	Actions []Action // that reached the page
	Warning string   // what went wrong after the page had received it all
}

// Act does an instruction. With no error, the page has received it. With an *action.Miss, it has received nothing.
func (p *Page) Act(ctx context.Context, act Act) (Acted, error) {
	j, request, err := p.beginAct(act)
	if err != nil {
		return Acted{}, err
	}
	if j.lookUp(ctx); len(j.entries) == 0 {
		j.lookUpLiteral(ctx)
	}
	request.Call, request.Ranks = j.call(), j.ranks()
	for _, e := range j.entries {
		request.Moves = append(request.Moves, *e.Move)
	}
	acted, err := j.page.Act(ctx, request)
	against := j.hideLiteral(&acted)
	known := acted.Index < len(j.entries)
	switch {
	case !acted.Done:
	case known && errors.Is(err, browser.ErrQuestion):
		j.write(ctx, entry{}, []string{j.entries[acted.Index].ID}, errors.New("the entry is dropped, so that the next call learns the new question"))
	case known && !acted.Learned && j.page.Model.Usage().Calls == 0:
		j.hit(j.entries[acted.Index], "found the "+acted.Move.Target.Describe(j.Vars))
	case err != nil:
		j.report.NotSaved = "the action did not end well"
	case known: // Its first move held, and a later one was learned anew.
		e := j.entries[acted.Index]
		e.Move, e.Agreed = &acted.Move, 1
		j.write(ctx, e, nil, cmp.Or(against, acted.Unexplained))
	default:
		j.settle(ctx, body{Move: &acted.Move}, acted.Agrees, cmp.Or(against, acted.Unexplained))
	}
	return j.acted(acted, err)
}

// Perform does an action as it is stated, with no entry and no model. One that this page has observed at this address
// is done to the element that was observed, wherever that now is.
func (p *Page) Perform(ctx context.Context, stated Action, act Act) (Acted, error) {
	if act.Teach != nil {
		return Acted{}, &action.BadCall{Cause: errors.New("to teach, give an instruction in the action's place")}
	}
	act.Instruction, act.Teach, act.Only = "the action", &stated, false
	j, request, err := p.beginAct(act)
	if err != nil {
		return Acted{}, err
	}
	var observed *match.Candidate
	if seen, ok := p.seen[stated.Selector]; ok && seen.url == p.tab.URL() {
		observed = &seen.element
	}
	acted, err := j.page.Perform(ctx, request, stated.teaching(), observed)
	_ = j.hideLiteral(&acted) // Nothing is stored in any case.
	j.report = Report{Status: Disabled, Reason: "an action with a selector needs no entry"}
	return j.acted(acted, err)
}

func (p *Page) beginAct(act Act) (*job, action.Act, error) {
	err := cmp.Or(act.check(act.Teach != nil), action.Call{Instruction: act.Instruction, Vars: act.Vars}.Check())
	request := action.Act{Answer: act.Answer, Standalone: true, File: act.file}
	if act.Teach != nil {
		request.Teach = new(act.Teach.teaching())
		err = cmp.Or(err, request.Teach.Check(act.Vars))
	}
	if act.Answer != nil && err == nil {
		err = action.Call{Instruction: "answer " + act.Answer.Text, Vars: act.Vars}.Check()
	}
	if err != nil {
		return nil, request, err
	}
	for _, path := range act.Files {
		request.Files = append(request.Files, filepath.Base(path))
	}
	j := p.begin("act", act.Call)
	j.taught, request.Call = act.Teach != nil, j.call()
	return j, request, nil
}

// file returns the file that an upload names. If the call has only one and names none, that is the one.
func (a Act) file(name string) (string, error) {
	if i := slices.IndexFunc(a.Files, func(path string) bool { return filepath.Base(path) == name || path == name }); i >= 0 {
		return a.Files[i], nil
	}
	named := name != "" && (strings.Contains(a.Instruction, name) || slices.Contains(slices.Collect(maps.Values(a.Vars)), name))
	if len(a.Files) == 1 && !named {
		return a.Files[0], nil
	}
	return "", &action.BadCall{Cause: fmt.Errorf("the call has %d files, and none is called %q; only those can be uploaded", len(a.Files), name)}
}

func (j *job) acted(acted action.Acted, err error) (out Acted, _ error) {
	if unsettled, ok := errors.AsType[*browser.Unsettled](err); ok && unsettled.Received && acted.Done {
		out.Warning, err = j.owner.memory.masks.Mask(err.Error()), nil
	}
	out.Actions = j.actions(acted.Interactions)
	out.Outcome, err = j.outcome(acted.Missed, err)
	return out, err
}

// actions states steps for the caller.
func (j *job) actions(steps []action.Interaction) []Action {
	actions := []Action{}
	for _, step := range steps {
		if literal, ok := j.Vars[literalSlot]; ok { // The caller has no such variable.
			step.Argument = words.Vars{literalSlot: literal}.Fill(step.Argument)
		}
		t := step.Teaching()
		description := j.owner.memory.masks.Mask(step.Element.String())
		actions = append(actions, Action{Selector: t.Selector, Description: description, Method: t.Method, Arguments: t.Arguments})
	}
	return actions
}
