package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
)

// maxMoves bounds the moves of one act: enough for an item in a menu's submenu.
const maxMoves = 3

// Move is one known way to do an act. It holds no variable's value.
type Move struct {
	Method     string        `json:"method"`
	Argument   string        `json:"argument,omitempty"` // with slots
	Target     match.Target  `json:"target"`
	Onto       *match.Target `json:"onto,omitempty"`     // where a drag ends
	Answer     *Answer       `json:"answer,omitempty"`   // to the dialogs that it opens
	OneTime    bool          `json:"oneTime,omitempty"`  // it enters a code that works only once
	ClosesForm bool          `json:"leaves,omitempty"`   // it sends a form, which is then gone
	Password   bool          `json:"password,omitempty"` // it enters one
	Yields     bool          `json:"yields,omitempty"`   // among a step's moves, it is done only where no other can be
	Look       string        `json:"look,omitempty"`     // of the element, when it was learned

	Effect    *browser.Effect `json:"effect,omitempty"`  // nil until it has been done
	Opening   *browser.Effect `json:"opening,omitempty"` // of the dropdown that it opens first
	Questions []string        `json:"asks,omitempty"`    // digests of what its dialogs asked
	Then      *Move           `json:"then,omitempty"`    // the move that this one makes possible
}

// Describe says what it does, with slots for values.
func (m Move) Describe() string {
	text := m.Method + " the " + m.Target.Describe(nil)
	if m.Argument != "" {
		text += ": " + m.Argument
	}
	if m.Then != nil {
		text += ", then " + m.Then.Describe()
	}
	return text
}

// Answer says how to answer a confirm or prompt dialog. Without one, it is accepted as it is.
type Answer struct {
	Dismiss bool   `json:"dismiss,omitempty"`
	Text    string `json:"text,omitempty"` // for a prompt, with slots
}

// Act is an instruction to operate one element.
type Act struct {
	Call
	Moves []Move
	// Ranks, if not nil, has a number for each move. Of those that find their target, the lowest decides, and a negative
	// one is never done.
	Ranks    []int
	Teach    *Teaching // gives the decision in the model's place, whatever is known
	Answer   *Answer   // overrides the move's
	Files    []string  // the names that can be uploaded, for the model
	Optional bool      // an element that is absent or disabled is no failure
	Careful  bool      // wait as long for the effect as while learning
	// Standalone is an act that is no step of a script. It is done even if it cannot be learned, it notes its selectors, and
	// it does not wait long for a page that it once led to.
	Standalone bool
	// Before, if not nil, is called just before the page can receive anything, with whether a model called the act a
	// write. It may be called again if the element was not ready. Its error stops the act.
	Before func(move Move, write bool) error
	// File returns the path of a file to upload.
	File func(name string) (string, error)

	after []Interaction // the moves of this act that are done
}

// Interaction is one operation of one element, as it is reported.
type Interaction struct {
	Element  match.Candidate
	Selector string // only of a Standalone act and of an observation
	Method   string
	Argument string // with slots; for a drag, the other element's selector
}

// Acted is the outcome of an act that reached the page, or that was optional.
type Acted struct {
	Done         bool
	Move         Move // with its Effect
	Index        int  // of the Move among the act's; their number if it is new
	Learned      bool // the Move or its Effect is new
	Repaired     bool // the element is built otherwise than when it was learned
	Pool         []match.Candidate
	Interactions []Interaction

	// Missed says why no known move served, if one had to be decided on.
	Missed *Miss
	// Agrees has, for each known move that had its target on the page, whether it would have done what was decided.
	Agrees map[int]bool
	// Unexplained says why what was done is no Move that would do the same again.
	Unexplained error

	more bool // the model said that another move follows
}

// Act does an act. A *Miss means that the page received nothing. With Done, an error concerns what came after that.
func (p *Page) Act(ctx context.Context, act Act) (Acted, error) {
	if err := act.Check(); err != nil {
		return Acted{}, err
	}
	var acted Acted
	var err error = &Miss{Reason: "the step has no target yet, and there is no model to find one"}
	if act.Teach == nil && len(act.order()) > 0 {
		acted, err = p.replay(ctx, act, false)
	}
	if miss, ok := errors.AsType[*Miss](err); ok && (act.Ask || act.Teach != nil) {
		acted, err = p.learn(ctx, act)
		acted.Missed, acted.Index = miss, len(act.Moves)
	}
	if err != nil || !acted.Done || acted.Move.Then == nil && !acted.more {
		return acted, err
	}
	return p.goOn(ctx, act, acted)
}

// goOn does the moves that follow the first of an act.
func (p *Page) goOn(ctx context.Context, act Act, first Acted) (Acted, error) {
	act.Moves, act.Ranks, act.Teach, act.Optional, act.OnMiss = nil, nil, nil, false, nil
	act.after = slices.Concat(act.after, first.Interactions)
	if first.Move.Then != nil {
		act.Moves = []Move{*first.Move.Then}
	}
	rest, err := p.Act(ctx, act)
	first.Interactions = append(first.Interactions, rest.Interactions...)
	if missed(err) {
		return first, &browser.Unsettled{Cause: fmt.Errorf("after the %s: %s", first.Interactions[0].Element, err.Error())}
	}
	if rest.Learned {
		// A variable that one of the moves accounts for says nothing of the others.
		for later := &rest.Move; later != nil; later = later.Then {
			first.Move.Target.Release(&later.Target, act.known(), later.Argument)
			later.Target.Release(&first.Move.Target, act.known(), first.Move.Argument)
		}
		first.Move.Then, first.Learned = &rest.Move, true
		first.Missed, first.Unexplained = cmp.Or(first.Missed, rest.Missed), cmp.Or(first.Unexplained, rest.Unexplained)
	}
	return first, err
}

func (a Act) rank(i int) int {
	switch {
	case a.Ranks != nil:
		return a.Ranks[i]
	case a.Moves[i].Yields:
		return 1
	}
	return 0
}

// order returns the indexes of the moves that may be done: by rank, and then the later, which are the newer ones.
func (a Act) order() (indexes []int) {
	for i := range slices.Backward(a.Moves) {
		if a.rank(i) >= 0 {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(i, j int) int { return a.rank(i) - a.rank(j) })
	return indexes
}

// replay waits for the target of one of the moves, and does that move.
func (p *Page) replay(ctx context.Context, act Act, write bool) (acted Acted, err error) {
	err = p.retry(ctx, p.patience(act.Call), act.watched(ctx, func() (err error) {
		var absent bool
		if acted, absent, err = p.tryMoves(ctx, act, write); absent && act.Optional {
			return nil
		}
		return err
	}))
	return acted, err
}

// find returns the element that is a target, or a *match.Miss, and the candidates among which it decided.
func (p *Page) find(ctx context.Context, call Call, target *match.Target) (match.Candidate, []match.Candidate, error) {
	if target.Closed {
		if _, err := p.Driver.Reader.PierceClosedRoots(ctx); err != nil {
			return match.Candidate{}, nil, err
		}
	}
	vars := call.known()
	query := target.Query(vars)
	query.Brief = target.Pick == match.ByName
	pool, err := p.search(ctx, call.Scope, query)
	if err != nil {
		return match.Candidate{}, nil, err
	}
	element, err := target.Find(pool, vars)
	return element, pool, err
}

// choose returns the move whose target is on the page, with that element, or a *match.Miss.
func (p *Page) choose(ctx context.Context, act Act) (acted Acted, element match.Candidate, err error) {
	var miss *match.Miss
	found := false
	for _, i := range act.order() {
		if found && act.rank(i) > act.rank(acted.Index) {
			break
		}
		move := act.Moves[i]
		candidate, pool, err := p.find(ctx, act.Call, &move.Target)
		reason, isMiss := errors.AsType[*match.Miss](err)
		switch {
		case isMiss && (miss == nil || miss.Absent && !reason.Absent):
			miss = reason
		case isMiss:
		case err != nil:
			return acted, element, err
		case !found:
			acted, element, found = Acted{Move: move, Index: i, Pool: pool, Repaired: move.Look != "" && move.Look != candidate.Look()}, candidate, true
		case !candidate.Same(element):
			return acted, element, &match.Miss{Reason: fmt.Sprintf("the ways in which this was learned point at the %s and at the %s", element, candidate)}
		}
	}
	if !found {
		return acted, element, miss
	}
	return acted, element, nil
}

// tryMoves looks at the page once, and does the move whose target is there. It reports whether none is usable there.
func (p *Page) tryMoves(ctx context.Context, act Act, write bool) (acted Acted, absent bool, err error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	acted, element, err := p.choose(ctx, act)
	var onto match.Candidate
	if err == nil && acted.Move.Onto != nil {
		onto, _, err = p.find(ctx, act.Call, acted.Move.Onto)
	}
	if miss, ok := errors.AsType[*match.Miss](err); ok && miss.Absent && act.Optional {
		err = p.confirmAbsent(ctx, act)
		return Acted{}, err == nil, err
	} else if ok {
		return Acted{}, miss.Absent, &Miss{Reason: miss.Reason, Absent: miss.Absent, DataProblem: miss.Twins}
	} else if err != nil {
		return Acted{}, false, err
	}
	err = p.perform(ctx, act, element, onto, write, &acted)
	if obstacle, ok := errors.AsType[*browser.Obstacle](err); ok && !acted.Done {
		reason := fmt.Sprintf("the %s is %s", acted.Move.Target.Describe(act.known()), obstacle.What)
		covered := obstacle.Kind == browser.Covered
		return Acted{}, obstacle.Kind == browser.Disabled, &Miss{Reason: reason, Covered: covered, Unusable: !covered}
	}
	return acted, false, err
}

func (p *Page) confirmAbsent(ctx context.Context, act Act) error {
	for _, move := range act.Moves {
		pool, err := p.search(ctx, act.Scope, move.Target.KinQuery(act.Vars))
		if err != nil {
			return err
		}
		if doubt := move.Target.ConfirmAbsent(pool, act.Vars); doubt != nil {
			return &Miss{Reason: doubt.Error()}
		}
	}
	return nil
}
