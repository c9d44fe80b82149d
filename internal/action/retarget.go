package action

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// retarget returns the remedy of doing the act's first move to another element. That element must be recognisable for
// the same reasons as the old one was.
func (h *healer) retarget(ctx context.Context, element match.Candidate) (Remedy, error) {
	old := h.act.Moves[0]
	refuse := func(why string) (Remedy, error) {
		return Remedy{}, missf("the model chose the %s, which %s", element, why)
	}
	roles := rolesFor(old.Method)
	if roles != nil && !slices.Contains(roles, element.Role) && element.Role != old.Target.Role {
		return refuse("is another kind of control")
	}

	// The known moves that find another element on this page yield to the model's choice from now on.
	d := decision{element: element, method: old.Method, argument: old.Argument, answer: old.Answer, pick: old.Target.Reason()}
	agrees, err := d.agreement(ctx, h.finder, h.act.Moves)
	if err != nil {
		return Remedy{}, err
	}
	moves := slices.Clone(h.act.Moves)
	alreadyKnown := false
	for i, agreed := range agrees {
		moves[i].Yields = !agreed
		alreadyKnown = alreadyKnown || agreed
	}
	if alreadyKnown && h.heal.Miss.concernsFurtherPage() && !h.heal.NeedsEvidence {
		return Remedy{Moves: moves, Summary: "the " + element.String() + " is the one, whatever the list's further pages have"}, nil
	}
	if alreadyKnown && len(agrees) == 1 { // It is the very element that has just missed.
		return refuse("cannot be used")
	}
	if alreadyKnown {
		return Remedy{Moves: moves, Summary: "of the controls that it knows, the " + element.String() + " comes first"}, nil
	}

	move, err := d.toMove(ctx, h.page.finder(h.renamedCall(element)), h.act.Optional)
	if err != nil {
		return Remedy{}, cmp.Or(context.Cause(ctx), error(&Miss{Reason: err.Error()}))
	}
	if why := whyNoSuccessor(move, old); why != "" {
		return refuse(why)
	}
	if why, err := h.whyAnotherControl(ctx, element); err != nil {
		return Remedy{}, err
	} else if why != "" {
		return refuse(why)
	}
	move.Target.Relax(&old.Target)
	move.OneTime = move.OneTime || old.OneTime
	move.ClosesForm = old.ClosesForm
	return Remedy{Moves: withVariant(moves, move), Summary: "it now also knows the " + move.Target.Describe(nil)}, nil
}

// whyAnotherControl compares an element with the evidence of the act's moves. It says why the element cannot be what their
// target has become, or returns "". One move whose page this is will do, and one that knew the element as another is enough.
func (h *healer) whyAnotherControl(ctx context.Context, element match.Candidate) (why string, err error) {
	ctx, cancel := h.finder.withTimeout(ctx)
	defer cancel()
	if slices.ContainsFunc(h.act.Moves, func(move Move) bool { return move.Target.WasRival(element) }) {
		return "was there as another control when the step was learned", nil
	}
	for _, move := range h.act.Moves {
		why, err = move.Target.WhyNotReplacedBy(element, h.finder.searcher(ctx))
		if why == "" && err == nil && h.heal.NeedsEvidence {
			why, err = move.Target.WhyNotSurelyReplacedBy(element, h.finder.searcher(ctx))
		}
		if why == "" || err != nil {
			break
		}
	}
	return why, err
}

// renamedCall returns the act's call with the element's name in place of the old one, so that the instruction counts as
// naming the element.
func (h *healer) renamedCall(element match.Candidate) Call {
	call, old := h.act.Call, h.act.Moves[0].Target
	if old.Pick == match.ByName && len(words.Slots(old.Name)) == 0 {
		name := element.NameIn(call.Instruction, nil)
		call.Instruction = strings.Replace(call.Instruction, `"`+old.Name+`"`, "", 1) + ` "` + name + `"`
	}
	return call
}

// whyNoSuccessor says why a move cannot take an old one's place, or returns "". The text follows "the element, which".
func whyNoSuccessor(move, old Move) string {
	now, then := move.Target, old.Target
	switch {
	case now.Pick != then.Pick || then.Pick == match.ByPosition && now.Index != then.Index:
		return "nothing in the step tells from others like it"
	case len(now.Depends) > len(then.Depends):
		return "does not stand with %" + strings.Join(now.Depends, "%, %") + "%"
	case then.State != "" && now.State != then.State && now.State != "" || now.Advert != then.Advert:
		return "is in another state than the step is for"
	case now.HasLost(&then):
		return "does not stand with what the step names"
	case old.Password && !move.Password:
		return "would show the password"
	}
	return ""
}
