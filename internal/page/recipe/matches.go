package recipe

import (
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/records"
	"github.com/rote/rote/internal/words"
)

// A row is told from the others on its page. This file doubts one that may have a namesake on a further page.

// pickedPlace returns a place in the row that variables pick, and those variables. It returns nil if the recipe has no such
// row, or is content with the first of several.
func (r *Recipe) pickedPlace(s scope) (at *dom.Node, picking words.Vars) {
	for _, rule := range r.Rules {
		if rule.Row == nil || rule.Row.First || len(rule.Row.variables()) == 0 {
			continue
		}
		if rows := rule.Row.find(s); len(rows) > 0 {
			return rows[0], s.vars.Only(strings.Join(rule.Row.texts(), " "))
		}
	}
	for _, part := range slices.Concat(r.Fields, r.Also) {
		if at, picking := part.pickedPlace(s); at != nil {
			return at, picking
		}
	}
	return nil, nil
}

func (l learner) learnMatches(r *Recipe, s scope) {
	// The record that a write has just added is known by that.
	if !l.AfterWrite {
		at, picking := r.pickedPlace(s)
		r.Matches = records.LearnMatches(s.page, at, picking)
	}
}

func (r *Recipe) checkMatches(s scope) *Miss {
	if r.Matches == nil {
		return nil
	}
	at, picking := r.pickedPlace(s)
	if err := records.CheckMatches(r.Matches, s.page, at, picking); err != nil {
		return &Miss{Reason: "the row was not read, since " + err.Error(), weak: true}
	}
	return nil
}
