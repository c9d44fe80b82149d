package action

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/match"
	"github.com/rote/rote/internal/words"
)

// Move is one known way to do an act. It holds no variable's value.
type Move struct {
	Method   string          `json:"method"`
	Argument string          `json:"argument,omitempty"` // with slots
	Target   match.Target    `json:"target"`
	OneTime  bool            `json:"oneTime,omitempty"` // it enters a code that works only once
	Leaves   bool            `json:"leaves,omitempty"`  // it sends a form, which is then gone
	Effect   *browser.Effect `json:"effect,omitempty"`  // nil until it has been done
}

// Act is an instruction to operate one element.
type Act struct {
	Call
	Moves    []Move
	Optional bool // an element that is absent or disabled is no failure
	Careful  bool // wait as long for the effect as while learning
	// Before is called just before the page can receive anything, with whether a model called the act a write.
	// It may be called again if the element was not ready. Its error stops the act.
	Before func(move Move, write bool) error
	// File returns the path of a file to upload.
	File func(name string) (string, error)
}

// Acted is the outcome of an act that reached the page, or that was optional.
type Acted struct {
	Done    bool
	Move    Move // with its Effect
	Index   int  // of the Move among the act's; their number if it is new
	Learned bool // the Move or its Effect is new
	Pool    []match.Candidate
}

// Act does an act. A *Miss means that the page received nothing. With Done, an error concerns only the effect.
func (p *Page) Act(ctx context.Context, act Act) (acted Acted, err error) {
	if err := act.check(); err != nil {
		return acted, err
	}
	var absent bool
	attempt := func(moves []Move, write bool) error {
		patience := p.patience(act.Call)
		return p.retry(ctx, patience, func() error {
			acted, absent, err = p.tryMoves(ctx, act, moves, write)
			if absent && act.Optional {
				return nil
			}
			return err
		})
	}
	err = &Miss{"the step has no target yet, and there is no model to find one"}
	if len(act.Moves) > 0 {
		err = attempt(act.Moves, false)
	}
	if _, missed := errors.AsType[*Miss](err); !missed || !act.Ask {
		return acted, err
	}
	move, write, err := p.decide(ctx, act.Call, act.Optional)
	if _, missed := errors.AsType[*Miss](err); missed && act.Optional {
		return Acted{}, nil
	} else if err != nil {
		return Acted{}, err
	}
	err = attempt([]Move{move}, write)
	acted.Index = len(act.Moves)
	return acted, err
}

// tryMoves looks at the page once, and does the move whose target is there. It reports whether none is usable there.
func (p *Page) tryMoves(ctx context.Context, act Act, moves []Move, write bool) (acted Acted, absent bool, err error) {
	ctx, cancel := p.Bound(ctx)
	defer cancel()
	var element match.Candidate
	var miss *match.Miss
	found := false
	// Later moves are the newer ones.
	for i, move := range slices.Backward(moves) {
		pool, err := p.Session.Search(ctx, move.Target.Query(act.Vars))
		if err != nil {
			return acted, false, err
		}
		candidate, err := move.Target.Find(pool, act.Vars)
		if reason, missed := errors.AsType[*match.Miss](err); missed {
			if miss == nil || miss.Absent && !reason.Absent {
				miss = reason
			}
			continue
		}
		if found && candidate.Handle != element.Handle {
			return Acted{}, false, &Miss{"the ways in which this step was learned point at different elements"}
		}
		if !found {
			acted, element, found = Acted{Move: move, Index: i, Pool: pool}, candidate, true
		}
	}
	if !found && miss.Absent && act.Optional {
		return p.confirmAbsent(ctx, act, moves)
	}
	if !found {
		return acted, miss.Absent, &Miss{miss.Reason}
	}
	err = p.perform(ctx, act, element, write, &acted)
	if obstacle, ok := errors.AsType[*browser.Obstacle](err); ok && !acted.Done {
		reason := fmt.Sprintf("the %s is %s", acted.Move.Target.Describe(act.Vars), obstacle.What)
		return Acted{}, obstacle.What == "disabled", &Miss{reason}
	}
	return acted, false, err
}

func (p *Page) confirmAbsent(ctx context.Context, act Act, moves []Move) (Acted, bool, error) {
	for _, move := range moves {
		pool, err := p.Session.Search(ctx, move.Target.KinQuery(act.Vars))
		if err != nil {
			return Acted{}, false, err
		}
		if doubt := move.Target.ConfirmAbsent(pool, act.Vars); doubt != nil {
			return Acted{}, false, &Miss{doubt.Error()}
		}
	}
	return Acted{}, true, nil
}

func (p *Page) perform(ctx context.Context, act Act, element match.Candidate, write bool, acted *Acted) (err error) {
	move := acted.Move
	argument := act.Vars.Fill(move.Argument)
	if move.Method == browser.Upload {
		if argument, err = act.File(argument); err != nil {
			return err
		}
	}
	if err := act.Before(move, write); err != nil {
		return err
	}
	effect, err := p.Session.Do(ctx, element, move.Method, argument, browser.Wait{Learned: move.Effect, Careful: act.Careful})
	_, unsettled := errors.AsType[*browser.Unsettled](err)
	acted.Done = err == nil || unsettled
	if act.Optional && errors.Is(err, browser.ErrNoReaction) { // A Next that does nothing is a disabled one.
		acted.Done = false
		return nil
	}
	if err != nil {
		return err
	}
	if acted.Learned = move.Effect == nil; acted.Learned {
		acted.Move.Effect = &effect
	}
	if act.Optional || !effect.Sends || !acted.Learned && !move.Leaves {
		return nil
	}
	// A site that refuses a login or a form mostly answers 200, and shows the form again.
	pool, err := p.Session.Search(ctx, move.Target.Query(act.Vars))
	_, gone := move.Target.Find(pool, act.Vars)
	if acted.Move.Leaves = gone != nil; err == nil && gone == nil && move.Leaves {
		return errors.New("the site shows the same form again, so it has refused what was sent")
	}
	return err
}

var oneTime = regexp.MustCompile(`(?i)one.?time|\b(t?otp|2fa|mfa)\b|(verification|security|authentication|authenticator|sms|login|confirmation|digit) code`)

// Aim turns a chosen element into a Move.
func (p *Page) Aim(ctx context.Context, choice match.Choice, method string) (Move, error) {
	ctx, cancel := p.Bound(ctx)
	defer cancel()
	target, err := match.Learn(choice, func(query match.Query) ([]match.Candidate, error) { return p.Session.Search(ctx, query) })
	move := Move{Method: method, Target: target}
	if len(choice.Arguments) > 0 {
		move.Argument = choice.Arguments[0]
	}
	element := choice.Element
	about := element.Name + " " + element.Marks["autocomplete"] + " " + element.Marks["name"] + " " + words.Unslotted(choice.Instruction)
	move.OneTime = method == browser.Fill && oneTime.MatchString(about)
	return move, err
}
