package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

const (
	// patience is how long a call that has no timeout and no model waits for an entry to hold.
	patience = 5 * time.Second
	// leastEffectTime is what a short timeout leaves an action that has begun, since it cannot be taken back.
	// One step on a large page can take several seconds on a busy machine.
	leastEffectTime = 20 * time.Second
)

// job is one call on its way through the cache.
type job struct {
	Call
	owner  *Page
	page   *action.Page
	method string
	schema string // of an extraction, in canonical form
	route  route
	taught bool

	entries []entry // oldest first
	broken  error   // why they could not be read
	report  Report
	caveat  string // follows the reason for a miss
}

func (p *Page) begin(method string, call Call) *job {
	call.Instruction, call.Threshold = words.Clean(call.Instruction), max(1, cmp.Or(call.Threshold, p.Threshold))
	p.memory.add(call.Instruction, call.Vars)
	model, timeout := call.Model, p.Timeout
	if call.Timeout > 0 {
		timeout = max(call.Timeout, leastEffectTime)
		if model != nil {
			model = new(*model)
			model.Provider = hurried{model.Provider, call.Timeout, time.Now().Add(call.Timeout)}
		}
	}
	j := &job{Call: call, owner: p, method: method, page: &action.Page{
		Driver: p.driver, Model: llm.NewClient(model, nil, math.Inf(1)), Secrets: p.memory.masks, Timeout: timeout,
	}}
	j.route = routeOf(p.tab.URL(), func(part string) bool { return p.memory.holds(part, "", call.Vars) })
	return j
}

// hurried is a model that must answer by a call's timeout.
type hurried struct {
	llm.Provider
	timeout  time.Duration
	deadline time.Time
}

func (h hurried) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	ctx, cancel := context.WithDeadlineCause(ctx, h.deadline, fmt.Errorf("no answer within the call's timeout of %s", h.timeout))
	defer cancel()
	reply, err := h.Provider.Complete(ctx, request)
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return reply, err
}

// call is the job as package action takes it.
func (j *job) call() action.Call {
	wait := min(patience, j.owner.Timeout)
	if j.Timeout > 0 { // The answer needs a moment too.
		wait = max(time.Millisecond, j.Timeout-min(j.Timeout/4, 200*time.Millisecond))
	}
	return action.Call{
		Instruction: j.Instruction, Vars: j.Vars, Earlier: j.owner.memory.earlier, Scope: j.Scope,
		Ask: j.Model != nil && !j.Only, HideValues: true, Advice: j.Advice, Patience: wait,
	}
}

// hash names the job at some place.
func (j *job) hash(place ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(schema.Encode([]any{
		j.owner.Project, j.method, j.Instruction, slices.Sorted(maps.Keys(j.Vars)), j.Scope.Selector,
		slices.Sorted(slices.Values(j.Scope.Ignore)), j.schema, j.Advice, place,
	})))
}

func (j *job) key() string    { return j.hash(j.route.String(), j.route.rest) }
func (j *job) family() string { return j.hash(j.route.origin, len(j.route.path), len(j.route.hash)) }

// outcome completes the report. The miss says why no entry served, if none did.
func (j *job) outcome(miss *action.Miss, err error) (Outcome, error) {
	if failed, ok := errors.AsType[*action.Miss](err); ok && miss == nil {
		miss = failed
	}
	r, masks, cause := &j.report, j.owner.memory.masks, ""
	switch r.Key = cmp.Or(r.Key, j.key()); {
	case r.Status != "":
	case j.Bypass:
		r.Status, r.Reason = Disabled, "the call bypassed the cache"
	default:
		cause, r.Reason = j.whyMissed(miss, err)
		r.Status, r.Reason = Miss, r.Reason+j.caveat
	}
	if _, missed := errors.AsType[*action.Miss](err); missed && !j.taught && !j.call().Ask && r.Status == Miss {
		if err = (&action.Miss{Reason: r.Reason}); !j.Only {
			err = &action.Miss{Reason: r.Reason + "; and there is no model to ask"}
		}
	}
	r.Reason, r.NotSaved = masks.Mask(r.Reason), masks.Mask(r.NotSaved)
	return Outcome{Cache: *r, Cause: cause, Usage: j.page.Model.Usage()}, masks.MaskError(err)
}

func (j *job) whyMissed(miss *action.Miss, err error) (cause, reason string) {
	agreed := 0
	for _, e := range j.entries {
		agreed = max(agreed, e.Agreed)
	}
	switch {
	case j.taught:
		return "taught", "the call taught the answer"
	case j.broken != nil:
		return "cache_unreadable", "the cache cannot be read: " + j.broken.Error()
	case len(j.entries) == 0:
		return "no_entry", "there is no entry for this instruction at " + j.route.String()
	case agreed < j.Threshold:
		return "below_threshold", fmt.Sprintf("the entry has %d of the %d agreeing results that the threshold asks for", agreed, j.Threshold)
	case miss == nil:
		return "call_failed", fmt.Sprint(err)
	}
	j.noteMiss(miss)
	return "page_changed", miss.Reason
}

// noteMiss records with the key's entries why none served.
func (j *job) noteMiss(miss *action.Miss) {
	memory := &j.owner.memory
	reason := memory.earlier.Slot(j.Vars.Slot(miss.Reason))
	if memory.holds(reason, j.Instruction, j.Vars) {
		reason = "(the reason held a variable's value)"
	}
	for _, e := range j.entries {
		if e.exact && e.Agreed >= j.Threshold {
			j.owner.Entries.Note(e.ID, store.Use{Miss: reason})
		}
	}
}

// hit reports that an entry has served.
func (j *job) hit(e entry, reason string) {
	use := store.Use{Hits: 1}
	if e.Taught { // What a person has pinned lasts as long as it is in use.
		use.Expires = j.expiry()
	}
	j.owner.Entries.Note(e.ID, use)
	j.report = Report{Status: Hit, Reason: reason, Key: e.Key, TokensSaved: e.InputTokens + e.OutputTokens}
}
