package lists

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
)

// More says why a list that was whole when it was learned may now go on.
type More struct {
	// Reason completes the words "the list may go on, since".
	Reason string
	// Total is the number of items that the page states, or 0.
	Total int
	// Next is the control that surely leads on, or nil.
	Next *dom.Node
	// Suspects are the controls that have appeared or become enabled.
	Suspects []Suspect

	next *part
}

// Suspect is a control beside a list of which it is unknown where it leads.
type Suspect struct {
	// Name is "" for an icon that has no label.
	Name string
	Node *dom.Node
	mark mark
}

// More returns the signs that a list goes on beyond the number of items that have been read, or nil.
func (e *Evidence) More(s *Surroundings, read int) *More {
	if e.Paged {
		return nil
	}
	more := &More{}
	woken := s.woken(e)
	suspects := slices.Clone(woken)
	for _, changed := range s.changes(s.offers(), e.Enabled) {
		if !changed.reworded && !slices.Contains(suspects, changed.part) {
			suspects = append(suspects, changed.part)
		}
	}
	for _, p := range s.brightened(e) {
		if !slices.Contains(suspects, p) {
			suspects = append(suspects, p)
		}
	}
	for _, p := range suspects {
		more.Suspects = append(more.Suspects, Suspect{Name: p.name(), Node: p.node, mark: s.markOf(p)})
	}

	statement, total := e.statedTotal(s, read)
	more.Total = total
	more.next = e.wayOn(s, woken, suspects)
	pageCount := e.furtherPages(s, read)
	switch {
	case more.next != nil:
		more.Next = more.next.node
		more.Reason = quote(more.next) + " leads to a further page"
	case statement != nil:
		more.Reason = fmt.Sprintf("the page says %s, and %d items were read", quote(statement), read)
	case pageCount != nil && pageCount.control:
		more.Reason = "a choice of pages stands beside it"
	case pageCount != nil:
		more.Reason = "the page says " + quote(pageCount)
	case len(suspects) > 0 && total != read:
		more.Reason = quote(suspects[0]) + " is new beside it"
	default:
		return nil
	}
	return more
}

// woken returns the controls that were disabled when the list was learned, and are enabled now.
func (s *Surroundings) woken(e *Evidence) []*part {
	return only(s.near(), func(p *part) bool {
		return p.isEnabled() && hasWording(e.Disabled, s.markOf(p)) && !hasWording(e.Enabled, s.markOf(p))
	})
}

// wayOn returns the control that leads to the list's second page, or nil if none surely does.
func (e *Evidence) wayOn(s *Surroundings, woken, suspects []*part) *part {
	for _, p := range only(s.near(), (*part).isEnabled) {
		if e.Next != "" && s.markOf(p).wording == e.Next {
			return p
		}
	}
	if next := s.sureNext(); next != nil {
		return next
	}
	if numbers := s.pageNumbers(); numbers.controls[1] != nil && slices.Contains(suspects, numbers.controls[2]) {
		return numbers.controls[2]
	}
	// On a first page the way back stays disabled, beside the way on.
	for _, p := range woken {
		besideDisabled := func(other *part) bool { return other.control && other.isDisabled() && sharesGroup(other.node, p.node) }
		if !p.showsWords() || slices.ContainsFunc(s.near(), besideDisabled) {
			return p
		}
	}
	if len(suspects) == 1 && s.addsCursor(suspects[0].node.Attrs["href"]) {
		return suspects[0]
	}
	return nil
}

// statedTotal returns the number of items that the page states, or 0. If a text speaks of more items than were read, it
// returns that text too.
func (e *Evidence) statedTotal(s *Surroundings, read int) (statement *part, total int) {
	for _, counter := range e.Counters {
		// A control that has the number may as well be a choice of how many to show.
		if p, number := s.read(counter); p != nil && !p.control && number > total {
			statement, total = p, number
		}
	}
	if total > read {
		return statement, total
	}
	justAfter := atMost(textsAfter, only(s.after, isText))
	for _, changed := range s.changes(s.textsBeside(), e.Texts) {
		numbers := countsIn(s.sought.blank(changed.text))
		switch {
		case slices.Contains(justAfter, changed.part) && cues.Loading.In(changed.text):
			return changed.part, 0
		case len(numbers) == 0 || changed.node.Peripheral() && changed.node.Closest("nav") == nil:
		case s.statesMore(changed.part):
			if stated := slices.Max(numbers); stated > read {
				return changed.part, stated
			}
		case len(numbers) == 1 && numbers[0] == read && e.saysCapped(s, changed, read):
			return changed.part, 0
		case changed.reworded || s.isInOtherList(changed.part) || total == read || changed.number() == 1:
		case len(numbers) == 1 && numbers[0] == read && read >= leastCap:
			return changed.part, 0
		case slices.Contains(justAfter, changed.part) && len(numbers) == 1 && numbers[0] != read && changed.showsWords():
			return changed.part, 0
		}
	}
	return nil, total
}

// A site that shows only the first so many items mostly shows at least leastCap, and a multiple of capStep.
const leastCap, capStep = 10, 5

// saysCapped reports whether a text with the number of items may say that only so many are shown. That is a sentence which has
// appeared, or a counter that has gained words at a round number.
func (e *Evidence) saysCapped(s *Surroundings, changed change, read int) bool {
	if !changed.reworded {
		return read > 1 && IsSentence(changed.text) && s.isClose(changed.part) && !s.isInOtherList(changed.part)
	}
	return read >= max(leastCap, e.Count) && read%capStep == 0 && slices.ContainsFunc(e.Counters, func(counter Counter) bool {
		return strings.HasSuffix(counter.Mark, s.markOf(changed.part).build) && counter.Words > 0 && s.wordsIn(changed.part) > counter.Words
	})
}

// statesMore reports whether a text has the number of items that are shown and a larger one, as "1–10 of 41" has.
func (s *Surroundings) statesMore(p *part) bool {
	const mostNumbers = 5
	numbers := countsIn(s.sought.blank(p.text))
	shown := slices.Index(numbers, len(s.items))
	if p.control || shown < 0 || len(s.items) < 2 || len(numbers) > mostNumbers || slices.Max(numbers) == len(s.items) {
		return false
	}
	isRange := shown > 0 && numbers[shown-1] == 1
	return !dateOrTime.MatchString(p.text) && (isRange || len(numbers) == 2)
}

// Strangers returns the enabled controls after the list that have a wording which none had when it was learned.
func (e *Evidence) Strangers(s *Surroundings) (names []string) {
	for _, changed := range s.changes(s.offers(), e.Enabled) {
		if changed.number() == 0 && !changed.isPlaceholder() {
			names = append(names, quote(changed.part))
		}
	}
	return names
}

// Settle returns the evidence with what a model has said of the suspects: which one leads to more of the list, or with nil
// that none does.
func (e Evidence) Settle(suspects []Suspect, next *Suspect) *Evidence {
	if next != nil {
		e.Next = next.mark.wording
		return &e
	}
	for _, suspect := range suspects {
		e.Enabled = strings.TrimSpace(e.Enabled + " " + suspect.mark.String())
		isSuspect := func(kept string) bool { return strings.HasPrefix(kept, suspect.mark.wording) }
		e.Faint = strings.Join(slices.DeleteFunc(strings.Fields(e.Faint), isSuspect), " ")
	}
	return &e
}
