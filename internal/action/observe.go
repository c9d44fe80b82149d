package action

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"regexp"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/schema"
)

//go:embed prompts/observe.txt
var observePrompt string

// Observation is one known answer to an observation: one element by its target, or several as a set.
type Observation struct {
	Moves  []Move     `json:"moves"` // those of a Set have no targets
	Set    *match.Set `json:"set,omitempty"`
	Closed bool       `json:"closed,omitempty"` // a member of the Set is in a closed shadow root
}

// Sound reports whether a sighting that was read from a store can be applied.
func (s *Observation) Sound() bool {
	return s != nil && len(s.Moves) > 0 && (s.Set == nil || len(s.Set.Indexes) == len(s.Moves))
}

// Observe is an instruction to find elements.
type Observe struct {
	Call
	Observations []Observation
	Ranks        []int      // as in Act
	Teach        []Teaching // gives the answer in the model's place, whatever is known
}

// Observed is the outcome of an observation.
type Observed struct {
	Interactions []Interaction
	Index        int          // of the sighting that served
	Learned      *Observation // new, or nil
	Missed       *Miss        // these three as in Acted
	Agrees       map[int]bool
	Unexplained  error
}

// Observe finds elements and does nothing to them. If no sighting holds and it may not ask, it fails with a *Miss.
func (p *Page) Observe(ctx context.Context, observe Observe) (out Observed, err error) {
	if err := observe.Check(); err != nil {
		return out, err
	}
	err = &Miss{Reason: "nothing is known of this observation"}
	ranked := Act{Moves: make([]Move, len(observe.Observations)), Ranks: observe.Ranks}
	if order := ranked.order(); observe.Teach == nil && len(order) > 0 {
		err = p.retry(ctx, p.patience(observe.Call), func() (first error) {
			out = Observed{}
			for _, i := range order {
				steps, err := p.sight(ctx, observe.Call, observe.Observations[i])
				switch {
				case missed(err):
					first = cmp.Or(first, err)
				case err != nil:
					return err
				case out.Interactions == nil:
					out.Interactions, out.Index = steps, i
				case ranked.rank(i) == ranked.rank(out.Index) && !sameSteps(steps, out.Interactions):
					return &Miss{Reason: "the ways in which this was learned point at different elements"}
				}
			}
			if out.Interactions != nil {
				return nil
			}
			return first
		})
	}
	miss, ok := errors.AsType[*Miss](err)
	if !ok || !observe.Ask && observe.Teach == nil {
		return out, err
	}
	out, err = p.learnSighting(ctx, observe)
	out.Missed = miss
	return out, err
}

func sameSteps(a, b []Interaction) bool {
	return slices.EqualFunc(a, b, func(a, b Interaction) bool {
		return a.Element.Same(b.Element) && a.Method == b.Method && a.Argument == b.Argument
	})
}

// sight returns the steps that a sighting stands for on the page, or a *Miss.
func (p *Page) sight(ctx context.Context, call Call, sighting Observation) (steps []Interaction, err error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	if sighting.Closed {
		_, err = p.Driver.Reader.PierceClosedRoots(ctx)
	}
	elements := make([]match.Candidate, 1)
	var onto match.Candidate
	switch {
	case err != nil:
	case sighting.Set != nil:
		if elements, err = p.search(ctx, call.Scope, match.Query{Roles: sighting.Set.Roles}); err == nil {
			elements, err = sighting.Set.Find(elements, call.Vars.Only(call.Instruction))
		}
	default:
		if elements[0], _, err = p.find(ctx, call, &sighting.Moves[0].Target); err == nil && sighting.Moves[0].Onto != nil {
			onto, _, err = p.find(ctx, call, sighting.Moves[0].Onto)
		}
	}
	for i := 0; i < len(elements) && err == nil; i++ {
		steps = append(steps, Interaction{})
		steps[i], err = p.stepOf(ctx, true, elements[i], onto, sighting.Moves[i])
	}
	if _, isMiss := errors.AsType[*match.Miss](err); isMiss || errors.Is(err, browser.ErrStale) {
		err = &Miss{Reason: err.Error()}
	}
	return steps, err
}

// every matches an instruction that asks for all of a kind, though the page may have just one.
var every = regexp.MustCompile(`(?i)\b(all|every|each|any|(butt?on|link|field|input|row|item|element|option|result|tab)s|checkboxes)\b`)

func (p *Page) learnSighting(ctx context.Context, observe Observe) (out Observed, err error) {
	decisions, all, partial, err := p.decideAll(ctx, observe)
	if err != nil {
		return out, err
	}
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	sighting := &Observation{}
	var elements []match.Candidate
	for _, d := range decisions {
		move := Move{Method: d.method, Argument: d.argument}
		step, err := p.stepOf(ctx, true, d.element, d.onto, move)
		if err != nil {
			return out, err
		}
		out.Interactions, elements, sighting.Moves = append(out.Interactions, step), append(elements, d.element), append(sighting.Moves, move)
		sighting.Closed = sighting.Closed || d.element.Closed
	}
	switch {
	case len(decisions) == 0:
		out.Unexplained = errors.New("nothing was found")
	case len(decisions) == 1 && !all && !every.MatchString(observe.Instruction):
		if sighting.Moves[0], out.Unexplained = p.moveOf(ctx, observe.Call, decisions[0], false); missed(out.Unexplained) {
			return Observed{}, out.Unexplained
		}
	case partial:
		out.Unexplained = errors.New("the model saw only a part of the page, so there may be more such elements")
	default:
		pool, err := p.search(ctx, observe.Scope, match.SetQuery(elements))
		set, ok := match.LearnSet(elements, pool, observe.Vars.Only(observe.Instruction))
		if sighting.Set, out.Unexplained = &set, err; err == nil && (!ok || slices.ContainsFunc(decisions, func(d decision) bool { return d.method == browser.Drag })) {
			out.Unexplained = errors.New("the elements cannot be found again")
		}
	}
	if out.Unexplained == nil {
		out.Learned = sighting
	}
	out.Agrees = map[int]bool{}
	for i, known := range observe.Observations {
		if steps, err := p.sight(ctx, observe.Call, known); err == nil {
			out.Agrees[i] = sameSteps(steps, out.Interactions)
		}
	}
	return out, nil
}

// decideAll returns the elements that were taught, or else the model's. It reports whether the instruction asks for all
// of a kind, and whether the model saw only a part of the page.
func (p *Page) decideAll(ctx context.Context, observe Observe) (decisions []decision, all, partial bool, err error) {
	for _, teaching := range observe.Teach {
		d, err := p.taught(ctx, observe.Call, teaching)
		if decisions = append(decisions, d); err != nil {
			return nil, false, false, err
		}
	}
	if observe.Teach != nil {
		return decisions, false, false, nil
	}
	view, err := p.viewFor(ctx, observe.Call, "")
	if err != nil {
		return nil, false, false, err
	}
	var reply struct {
		Elements []proposal
		All      bool
	}
	if err := p.Model.AskInto(ctx, llm.Request{
		Name: "observe", System: observe.prompt(observePrompt), Turns: []string{view.String() + "\n" + observe.question()}, Long: true,
		Schema: schema.Record(schema.Prop("elements", schema.ListOf(schema.Record(p.proposalSchema(view)...))), schema.Prop("all", schema.Of("boolean"))),
	}, &reply); err != nil {
		return nil, false, false, err
	}
	for _, proposed := range reply.Elements {
		switch d, err := p.accept(ctx, observe.Call, view, proposed); {
		case missed(err):
			partial = true
		case err != nil:
			return nil, false, false, err
		case !slices.ContainsFunc(decisions, func(other decision) bool { return other.element.Handle == d.element.Handle }):
			decisions = append(decisions, d)
		}
	}
	return decisions, reply.All, partial || view.Partial, nil
}

// Controls lists all that a person could operate in a scope, each with its usual method. It needs no model.
func (p *Page) Controls(ctx context.Context, scope Scope) (steps []Interaction, err error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	if _, err := p.Driver.Reader.PierceClosedRoots(ctx); err != nil {
		return nil, err
	}
	pool, err := p.search(ctx, scope, match.Query{Roles: match.ControlRoles()})
	for i := 0; i < len(pool) && err == nil; i++ {
		method := map[string]string{"select": browser.Select, "file": browser.Upload}[pool[i].Role]
		if pool[i].TakesText() {
			method = browser.Fill
		}
		steps = append(steps, Interaction{})
		steps[i], err = p.stepOf(ctx, true, pool[i], match.Candidate{}, Move{Method: cmp.Or(method, browser.Click)})
	}
	return steps, err
}
