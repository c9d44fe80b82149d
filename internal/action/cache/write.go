package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

// expiry returns when an entry that is written or renewed now expires, in Unix milliseconds, or 0 for never.
func (j *job) expiry() int64 {
	if j.page.TTL == 0 {
		return 0
	}
	return time.Now().Add(j.page.TTL).UnixMilli()
}

// newEntry returns an entry for what the job has learned.
func (j *job) newEntry(learned body) entry {
	usage := j.actions.Model.Usage()
	return entry{body: learned, Entry: store.Entry{
		ID:           strings.ToLower(rand.Text()[:10]),
		Project:      j.page.Project,
		Key:          j.key(),
		Family:       j.family(),
		Method:       j.method,
		Instruction:  j.Instruction,
		Route:        j.route.String(),
		Taught:       j.taught,
		Agreed:       1,
		InputTokens:  usage.InputTokens,
		OutputTokens: usage.OutputTokens,
	}}
}

// storeAnswer stores a new answer to an act or an observation, unless it is unexplained, and drops the entries that it
// overrules. The map has, for each entry that held on this page, whether that gave the same answer.
func (j *job) storeAnswer(ctx context.Context, learned body, agrees map[int]bool, unexplained error) {
	put := j.newEntry(learned)
	var drop []string
	for i, e := range j.entries {
		agreed, held := agrees[i]
		switch {
		case agreed && e.exact && !j.taught: // The model has confirmed this entry, which is stored in place of a new one.
			e.Agreed = max(put.Agreed, e.agreedOnceMore())
			put = e
			unexplained = nil
		case agreed: // The new entry takes over this one's count.
			put.Agreed = max(put.Agreed, e.agreedOnceMore())
			if e.exact {
				drop = append(drop, e.ID)
			}
		case j.taught && (!e.Taught || held && e.exact):
			// A model's wrong choice may be just what is missing from the page now, so all of its choices go.
			drop = append(drop, e.ID)
			put.Agreed = alwaysServed
		case held && e.exact && !e.Taught: // The model has changed its mind, so the count starts again.
			drop = append(drop, e.ID)
		}
	}
	j.write(ctx, put, drop, unexplained)
}

// write drops some entries, and stores one unless there is a refusal. It notes the outcome in the job's report.
func (j *job) write(ctx context.Context, e entry, drop []string, refusal error) {
	if j.Bypass {
		return
	}
	now := time.Now().UnixMilli()
	e.Written, e.Used = now, now
	e.Expires = j.expiry()
	e.Format = format
	e.Body = string(schema.Encode(e.body))
	if refusal == nil {
		refusal = j.checkNoLeak(e)
	}
	var put []store.Entry
	if refusal == nil {
		put = append(put, e.Entry)
	}
	if len(put)+len(drop) > 0 {
		// The action is done, so a caller who has gone is no reason to lose it.
		if err := j.page.Entries.Write(context.WithoutCancel(ctx), put, drop, j.page.Most); err != nil {
			refusal = fmt.Errorf("the cache cannot be written: %w", err)
			j.page.Warn("warning: " + refusal.Error())
		}
	}
	if refusal != nil {
		j.report.NotSaved = refusal.Error()
	} else {
		j.report.Key = e.Key
	}
}

// checkNoLeak refuses an entry that has a secret or a variable's value in it.
func (j *job) checkNoLeak(e entry) error {
	memory := &j.page.memory
	if memory.masks.Mask(e.Instruction) != e.Instruction || memory.leaks([]byte(e.Body), j.Instruction+" "+j.schema, j.Vars) {
		return errors.New("the entry would hold a secret or a variable's value")
	}
	if len(secretsIn(e.Instruction)) > 0 {
		return errors.New("the instruction spells out a password or a card number; use a variable")
	}
	return nil
}
