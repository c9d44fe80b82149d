package cache

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

// format is the version of an entry's body. An entry of another is passed over.
const format = 1

// corrected is the agreement of an entry that a person put in the place of a wrong one. No threshold holds it back.
const corrected = math.MaxInt32

// body is what an entry remembers: one of these.
type body struct {
	Format      int                 `json:"format"`
	Move        *action.Move        `json:"move,omitempty"`
	Observation *action.Observation `json:"sighting,omitempty"`
	Recipe      *recipe.Recipe      `json:"recipe,omitempty"`
	Value       json.RawMessage     `json:"value,omitempty"` // that no rule explains; the entry's key covers its source
}

type entry struct {
	store.Entry
	body
	exact bool // it has the job's key, and not just its family
}

func (e entry) sound() bool {
	return e.Format == format && map[string]bool{
		"act": e.Move != nil, "observe": e.Observation.Sound(), "extract": e.Recipe.Sound() || e.Value != nil,
	}[e.Method]
}

// Remembers says in words what a stored entry does, or nothing if it has another format.
func Remembers(stored store.Entry) (lines []string) {
	e := entry{Entry: stored}
	switch {
	case json.Unmarshal([]byte(stored.Body), &e.body) != nil || !e.sound():
	case e.Move != nil:
		lines = append(lines, e.Move.Describe())
	case e.Observation != nil && e.Observation.Set != nil:
		lines = append(lines, fmt.Sprintf("%d elements of one kind, while the page has the same ones", len(e.Observation.Moves)))
	case e.Observation != nil:
		for _, move := range e.Observation.Moves {
			lines = append(lines, move.Describe())
		}
	case e.Recipe != nil:
		lines = append(lines, "read "+e.Recipe.Describe()+" from the page")
	default:
		lines = append(lines, "a model's answer, while the text that it came from is unchanged")
	}
	return lines
}

// find returns the entries that have one of the keys or families.
func (j *job) find(ctx context.Context, keys, families []string) (found []entry) {
	if j.Bypass || j.broken != nil {
		return nil
	}
	stored, err := j.owner.Entries.Find(ctx, keys, families)
	if j.broken = err; err != nil && ctx.Err() == nil {
		j.owner.Warn("the cache cannot be read: " + err.Error())
	}
	for _, each := range stored {
		e := entry{Entry: each, exact: slices.Contains(keys, each.Key)}
		if json.Unmarshal([]byte(each.Body), &e.body) == nil && e.sound() && (e.exact || j.route.shares(e.Route)) {
			found = append(found, e)
		}
	}
	return found
}

// lookUp finds the job's entries.
func (j *job) lookUp(ctx context.Context) {
	j.entries = j.find(ctx, []string{j.key()}, []string{j.family()})
}

// ranks orders the entries as action.Act takes it: a person's before a model's, and then this page's before its kin's.
func (j *job) ranks() []int {
	ranks := make([]int, len(j.entries))
	for i, e := range j.entries {
		if !e.Taught {
			ranks[i] += 2
		}
		if !e.exact {
			ranks[i]++
		}
		if e.Agreed < j.Threshold {
			ranks[i] = -1
		}
	}
	return ranks
}

func (j *job) expiry() int64 {
	if j.owner.TTL == 0 {
		return 0
	}
	return time.Now().Add(j.owner.TTL).UnixMilli()
}

// newEntry returns an entry for what the job has learned.
func (j *job) newEntry(learned body) entry {
	usage := j.page.Model.Usage()
	return entry{body: learned, Entry: store.Entry{
		ID: strings.ToLower(rand.Text()[:10]), Project: j.owner.Project, Key: j.key(), Family: j.family(), Method: j.method,
		Instruction: j.Instruction, Route: j.route.String(), Taught: j.taught, Agreed: 1,
		InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens,
	}}
}

// settle stores a new answer. The map has, for each entry that held on this page, whether it gave the same answer.
func (j *job) settle(ctx context.Context, learned body, agrees map[int]bool, unexplained error) {
	put := j.newEntry(learned)
	var drop []string
	for i, e := range j.entries {
		agreed, held := agrees[i]
		switch {
		case agreed && e.exact && !j.taught: // The older one is what has now been confirmed.
			e.Agreed = max(put.Agreed, min(e.Agreed+1, corrected))
			put, unexplained = e, nil
		case agreed:
			if put.Agreed = max(put.Agreed, min(e.Agreed+1, corrected)); e.exact {
				drop = append(drop, e.ID)
			}
		case j.taught && (!e.Taught || held && e.exact):
			// A model's wrong choice may be just what is missing from the page now, so all of its choices go.
			drop, put.Agreed = append(drop, e.ID), corrected
		case held && e.exact && !e.Taught:
			drop = append(drop, e.ID)
		}
	}
	j.write(ctx, put, drop, unexplained)
}

// write drops some entries, and stores one unless there is a reason against that.
func (j *job) write(ctx context.Context, e entry, drop []string, against error) {
	if j.Bypass {
		return
	}
	e.Format, e.Written, e.Used, e.Expires = format, time.Now().UnixMilli(), time.Now().UnixMilli(), j.expiry()
	encoded, memory := schema.Encode(e.body), &j.owner.memory
	if against == nil && (memory.masks.Mask(e.Instruction) != e.Instruction || memory.leaks(encoded, j.Instruction+" "+j.schema, j.Vars)) {
		against = errors.New("the entry would hold a secret or a variable's value")
	}
	if against == nil && len(spelt(e.Instruction)) > 0 {
		against = errors.New("the instruction spells out a password or a card number; use a variable")
	}
	var put []store.Entry
	if e.Body = string(encoded); against == nil {
		put = append(put, e.Entry)
	}
	if len(put)+len(drop) > 0 {
		// The action is done, so a caller who has gone is no reason to lose it.
		if err := j.owner.Entries.Write(context.WithoutCancel(ctx), put, drop, j.owner.Most); err != nil {
			against = fmt.Errorf("the cache cannot be written: %w", err)
			j.owner.Warn(against.Error())
		}
	}
	if against != nil {
		j.report.NotSaved = against.Error()
	} else {
		j.report.Key = e.Key
	}
}
