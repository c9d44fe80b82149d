package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// Call is what every action has.
type Call struct {
	Instruction string // It has a slot, such as %name%, for each variable.
	Vars        words.Vars
	// Earlier holds the variables of the calls before this one. A page may repeat their values.
	Earlier words.Vars
	// ValuesSoFar, if not nil, returns the run's other values, which a heading or a dialog may repeat. It must do no I/O.
	ValuesSoFar func() []string
	Scope       Scope
	// Ask lets a model decide when nothing is known of the action, or what is known does not hold.
	Ask bool
	// HideValues shows that model slots in place of the variables' values, in the page too.
	HideValues bool
	// Advice is the caller's own addition to the model's prompt.
	Advice string
	// Patience is how long to wait for what is known to hold. With 0 it is the page's Timeout.
	Patience time.Duration
	// OnMiss, if not nil, is called after each look at the page that misses. It may clear the way, as by closing an
	// overlay. Its error ends the wait.
	OnMiss func(ctx context.Context, miss *Miss) error
}

// Scope confines an action to a part of the page. The zero value is the whole page.
type Scope struct {
	Selector string   // Only the elements that it names, and those inside them, count.
	Ignore   []string // The elements that these selectors name, and those inside them, do not.
}

// Check refuses a call that has no instruction, or an unset variable, before anything is done.
func (c Call) Check() error {
	if strings.TrimSpace(c.Instruction) == "" {
		return &BadCall{errors.New("the instruction is empty")}
	}
	if err := c.Vars.Check(c.Instruction); err != nil {
		return &BadCall{err}
	}
	return nil
}

// allVars returns the call's variables, and the earlier ones that they do not replace.
func (c Call) allVars() words.Vars {
	all := words.Vars{}
	maps.Copy(all, c.Earlier)
	maps.Copy(all, c.Vars)
	return all
}

// reportMiss passes the outcome of one look at the page to OnMiss, if it is a miss. It returns OnMiss's error, if
// there is one, and otherwise that outcome.
func (c Call) reportMiss(ctx context.Context, outcome error) error {
	if miss, ok := errors.AsType[*Miss](outcome); ok && c.OnMiss != nil {
		return cmp.Or(c.OnMiss(ctx, miss), outcome)
	}
	return outcome
}

// Miss says that an action was not done, and why. The page received nothing.
type Miss struct {
	Reason string
	// Absent says that nothing like the target is there, as opposed to several such elements, or a changed list.
	Absent bool
	// DataProblem says that the page looks as it always has, but has no row for the variables, or several.
	DataProblem bool
	// Covered says that something else lies over the element.
	Covered bool
	// Unusable says that the element is there, and is disabled or cannot take the input for a like reason.
	Unusable bool
	// OfRecord is the doubt about the row or card that the step has found, or nil.
	OfRecord error
	// Partial is the list that may go on beyond what was read, or nil.
	Partial *ReadList

	// item is the one of a list's that could not be read, and notice the text that stands in the place of them all.
	item   *dom.Node
	notice string
	// fleeting says that another look at the page may well fare better.
	fleeting bool
}

func (m *Miss) Error() string { return m.Reason }

// missf returns a miss that has only a reason.
func missf(format string, arguments ...any) *Miss {
	return &Miss{Reason: fmt.Sprintf(format, arguments...)}
}

// is reports whether an error is, or wraps, one of the type E.
func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// BadCall says that a call cannot be done on any page.
type BadCall struct{ Cause error }

func (b *BadCall) Error() string { return b.Cause.Error() }
func (b *BadCall) Unwrap() error { return b.Cause }

// ranking has a rank for each of the known ways to do an action. Of the ways that hold on a page, those of the lowest
// rank decide, and they must agree. A way with a negative rank is never used.
type ranking []int

// order returns the indexes of the ways that may be used: by rank, and within a rank the later first, as it is newer.
func (r ranking) order() (indexes []int) {
	for i, rank := range slices.Backward(r) {
		if rank >= 0 {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(i, j int) int { return r[i] - r[j] })
	return indexes
}

// rankOf returns the rank of a move or a recipe that does or does not yield to the others.
func rankOf(yields bool) int {
	if yields {
		return 1
	}
	return 0
}
