package action

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
)

// Observation is one known answer to an Observe: one element by its target, or several as a set.
type Observation struct {
	Moves  []Move     `json:"moves"` // With a Set, they have no targets.
	Set    *match.Set `json:"set,omitempty"`
	Closed bool       `json:"closed,omitempty"` // A member of the Set is in a closed shadow root.
}

// Sound reports whether an observation that was read from a store can be applied.
func (o *Observation) Sound() bool {
	return o != nil && len(o.Moves) > 0 && (o.Set == nil || len(o.Set.Indexes) == len(o.Moves))
}

// Observe is an instruction to find elements.
type Observe struct {
	Call
	Observations []Observation
	Ranks        []int      // They are as in Act. With nil, all observations rank alike.
	Teach        []Teaching // It gives the answer in the model's place, whatever is known.
}

func (o Observe) ranking() ranking {
	if o.Ranks != nil {
		return o.Ranks
	}
	return make(ranking, len(o.Observations))
}

// Observed is the outcome of an Observe.
type Observed struct {
	Interactions []Interaction
	Index        int          // Of the observation that served.
	Learned      *Observation // A new one, or nil.

	// These three are as in Acted.
	Missed      *Miss
	Agrees      map[int]bool
	Unexplained error
}

// observer serves one Observe.
type observer struct {
	observe Observe
	finder  *finder
	asker   *asker
}

// Observe finds elements and does nothing to them. If no observation holds and it may not ask, it fails with a *Miss.
func (p *Page) Observe(ctx context.Context, observe Observe) (Observed, error) {
	if err := observe.Check(); err != nil {
		return Observed{}, err
	}
	o := &observer{observe: observe, finder: p.finder(observe.Call), asker: p.asker(observe.Call)}
	var observed Observed
	var err error = missf("nothing is known of this observation")
	if observe.Teach == nil && len(observe.ranking().order()) > 0 {
		err = o.finder.retry(ctx, o.finder.patience(), func() (err error) {
			observed, err = o.replayOnce(ctx)
			return err
		})
	}
	canDecide := observe.Ask || observe.Teach != nil
	if miss, ok := errors.AsType[*Miss](err); ok && canDecide {
		observed, err = o.learn(ctx)
		observed.Missed = miss
	}
	return observed, err
}

// replayOnce returns the best-ranked observation that holds. Others of the same rank that hold must agree with it.
func (o *observer) replayOnce(ctx context.Context) (Observed, error) {
	var best Observed
	var firstMiss error
	ranks := o.observe.ranking()
	for _, i := range ranks.order() {
		found, err := o.apply(ctx, o.observe.Observations[i])
		switch {
		case is[*Miss](err):
			firstMiss = cmp.Or(firstMiss, err)
		case err != nil:
			return Observed{}, err
		case best.Interactions == nil:
			best = Observed{Interactions: found, Index: i}
		case ranks[i] == ranks[best.Index] && !sameInteractions(found, best.Interactions):
			return Observed{}, missf("the ways in which this was learned point at different elements")
		}
	}
	if best.Interactions == nil {
		return Observed{}, firstMiss
	}
	return best, nil
}

func sameInteractions(a, b []Interaction) bool {
	return slices.EqualFunc(a, b, func(a, b Interaction) bool {
		return a.Element.Same(b.Element) && a.Method == b.Method && a.Argument == b.Argument
	})
}

// apply returns the interactions that an observation stands for on the page, or a *Miss.
func (o *observer) apply(ctx context.Context, known Observation) (found []Interaction, err error) {
	ctx, cancel := o.finder.withTimeout(ctx)
	defer cancel()
	elements, onto, err := o.locate(ctx, known)
	for i := 0; i < len(elements) && err == nil; i++ {
		found = append(found, Interaction{Element: elements[i], Method: known.Moves[i].Method, Argument: known.Moves[i].Argument})
		err = o.finder.addSelectors(ctx, &found[i], onto)
	}
	if is[*match.Miss](err) || errors.Is(err, browser.ErrStale) {
		return nil, &Miss{Reason: err.Error()}
	}
	return found, err
}

// locate returns an element for each of an observation's moves and, for a drag, the element where it ends.
func (o *observer) locate(ctx context.Context, known Observation) (elements []match.Candidate, onto match.Candidate, err error) {
	if known.Closed {
		if _, err := o.finder.driver.Reader.PierceClosedRoots(ctx); err != nil {
			return nil, onto, err
		}
	}
	if known.Set != nil {
		pool, err := o.finder.search(ctx, match.Query{Roles: known.Set.Roles})
		if err != nil {
			return nil, onto, err
		}
		elements, err = known.Set.Find(pool, o.observe.Vars.Only(o.observe.Instruction))
		return elements, onto, err
	}
	element, _, err := o.finder.find(ctx, &known.Moves[0].Target)
	if err != nil {
		return nil, onto, err
	}
	onto, err = o.finder.findOnto(ctx, known.Moves[0])
	return []match.Candidate{element}, onto, err
}

// Controls lists all that a person could operate in a scope, each with its usual method. It needs no model.
func (p *Page) Controls(ctx context.Context, scope Scope) (controls []Interaction, err error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	f := p.finder(Call{Scope: scope})
	if _, err := f.pierce(ctx); err != nil {
		return nil, err
	}
	pool, err := f.search(ctx, match.Query{Roles: match.ControlRoles()})
	for i := 0; i < len(pool) && err == nil; i++ {
		controls = append(controls, Interaction{Element: pool[i], Method: usualMethod(pool[i])})
		err = f.addSelectors(ctx, &controls[i], match.Candidate{})
	}
	return controls, err
}

func usualMethod(element match.Candidate) string {
	switch {
	case element.TakesText():
		return browser.Fill
	case element.Role == "select":
		return browser.Select
	case element.Role == "file":
		return browser.Upload
	}
	return browser.Click
}
