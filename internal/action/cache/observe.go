package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/page/match"
)

// maxObserved bounds the observed elements that a page remembers.
const maxObserved = 5000

// observedElement is an element whose selector a caller has been given.
type observedElement struct {
	url     string
	element match.Candidate
}

// Observed is the outcome of an observation.
type Observed struct {
	Outcome
	Actions []Action
}

// Observe finds the elements that an instruction asks for, or with none all controls. It does nothing to them.
func (p *Page) Observe(ctx context.Context, call Call, teach []Action) (Observed, error) {
	request := action.Observe{}
	err := call.check(len(teach) > 0)
	for _, each := range teach {
		request.Teach = append(request.Teach, each.teaching())
		err = cmp.Or(err, each.teaching().Check(call.Vars))
	}
	if err != nil {
		return Observed{}, err
	}
	j := p.begin("observe", call)
	var observed action.Observed
	j.taught = len(teach) > 0
	if j.Instruction == "" && !j.taught {
		j.report = Report{Status: Disabled, Reason: "listing all controls needs no entry"}
		observed.Interactions, err = j.actions.Controls(ctx, j.Scope)
	} else {
		observed, err = j.observe(ctx, request)
	}
	if p.observed == nil || len(p.observed) > maxObserved {
		p.observed = map[string]observedElement{}
	}
	for _, interaction := range observed.Interactions {
		p.observed[interaction.Selector] = observedElement{p.tab.URL(), interaction.Element}
	}
	out := Observed{Actions: j.describe(observed.Interactions)}
	out.Outcome, err = j.outcome(observed.Missed, err)
	return out, err
}

func (j *job) observe(ctx context.Context, request action.Observe) (action.Observed, error) {
	j.lookUp(ctx)
	request.Call = j.actionCall()
	request.Ranks = j.ranks()
	for _, e := range j.entries {
		request.Observations = append(request.Observations, *e.Observation)
	}
	observed, err := j.actions.Observe(ctx, request)
	switch {
	case err != nil:
		observed.Interactions = nil
	case observed.Missed == nil && len(observed.Interactions) == 1:
		j.hit(j.entries[observed.Index], "found the "+observed.Interactions[0].Element.String())
	case observed.Missed == nil:
		j.hit(j.entries[observed.Index], fmt.Sprintf("found the same %d elements", len(observed.Interactions)))
	default:
		for _, interaction := range observed.Interactions {
			if entersSecret(interaction) && hasLiteral(interaction.Argument) {
				observed.Unexplained = errors.New("it names a literal for a field for a secret; use a variable")
			}
		}
		j.storeAnswer(ctx, body{Observation: observed.Learned}, observed.Agrees, observed.Unexplained)
	}
	return observed, err
}
