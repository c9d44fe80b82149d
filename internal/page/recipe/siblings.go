package recipe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
)

// This file tries the rules for one row on the other rows of the learned page. One that does not read them is a
// coincidence.

// keepGeneral keeps those of a picked row's rules that answer in most rows of their list. A class such as "badge-paid"
// is this row's own, and the text before a cell is its neighbour's data.
func keepGeneral(rules []Rule, kind string, s scope) []Rule {
	if len(rules) == 0 || rules[0].Row == nil {
		return rules
	}
	picked := rules[0].Row
	row := picked.find(s)[0]
	siblings := slices.DeleteFunc(kidsWithTag(row.Parent, row.Tag), func(other *dom.Node) bool {
		return other != row && (isHeaderRow(other) || picked.Cell.read(s.in(other), "string") == nil)
	})
	siblings = append(siblings[:min(len(siblings), maxSiblings)], row)
	isByVariable := len(s.vars.Only(picked.Text)) > 0
	counts := make([]int, len(rules))
	for i, rule := range rules {
		rule.Row = nil
		if isByVariable {
			rule = rule.widenedBySiblings(s, siblings)
			rules[i].Evidence = rule.Evidence
		}
		for _, other := range siblings {
			if other != row && rule.look(s.in(other), kind).isThere() {
				counts[i]++
			}
		}
	}
	hasOthers := slices.ContainsFunc(siblings, func(other *dom.Node) bool { return other != row })
	var kept []Rule
	for i, rule := range rules {
		isCoincidence := isByVariable && hasOthers && counts[i] == 0 && rule.isFrail()
		if 2*(counts[i]+1) > slices.Max(counts)+1 && !isCoincidence {
			kept = append(kept, rule)
		}
	}
	return kept
}

// maxSiblings bounds the rows on which a picked row's rules are tried.
const maxSiblings = 12

// widenedBySiblings returns the rule without the evidence that differs between the items of one list. It widens nothing
// that changes a number's meaning, and a position only if the same kind of element stands there.
func (r Rule) widenedBySiblings(s scope, items []*dom.Node) Rule {
	var example *dom.Node
	for _, item := range items {
		for _, from := range r.sources(s.in(item)) {
			if example == nil && from.node != nil && r.Surroundings.change(r, from, s.in(item)) == "" {
				example = from.node
			}
		}
	}
	for _, item := range items {
		for _, from := range r.sources(s.in(item)) {
			if part, _ := r.cut(from.text, s.vars); part != "" && from.node != nil && example != nil {
				r.Evidence = r.widened(r.siblingEvidence(from, part, example, s.in(item)))
			}
		}
	}
	return r
}

// siblingEvidence returns the rule's evidence, changed in what a sibling has shown to vary.
func (r Rule) siblingEvidence(from source, part string, example *dom.Node, s scope) Evidence {
	e, n := r.Evidence, from.node
	e.Inline, e.Ends = continuesLine(n), endsLine(n)
	e.Given = r.standIn(from, s) == ""
	e.Vacancy = e.Vacancy.besideSibling(n)
	e.Tail = r.tailOf(from.text, s.vars)
	e.Titled = fullText(n, from.text) != ""
	e.Full = e.Titled || !looksShortened(part)
	if e.Plain == plainText && !isOneText(n) {
		e.Plain = ""
	}
	if r.isPositional() {
		isSameKind := alike(n, example) && (len(kindOf(n)) > 0 || n.Parent != nil && kidsWithTag(n.Parent, n.Tag)[0] == n)
		if counts := r.countsAt(n, r.startOf(n, s)); isSameKind || counts == e.Surroundings.Counts {
			e.Surroundings.Counts = counts
			e.Surroundings.Has = kindOfText(part)
		}
	}
	if n, ok := r.numeralIn(from, part); ok && e.Form != nil {
		// The word before a number is often its item's name.
		set := settingOf(n, s.vars)
		e.Form = &Form{Settings: map[string]int64{}}
		for key, factor := range r.Form.Settings {
			if known := parseSetting(key); factor == 1 && known.word != "" && set.word != "" && n.Doubt() == nil {
				known.word = set.word
				e.Form.Settings[known.String()] = 1
			}
		}
	}
	return e
}

// pruneRules tries an item's rules on the whole list, and keeps those that go with the most trusted one throughout.
func (r *Recipe) pruneRules(shape *schema.Shape, s scope, items []*dom.Node, sample bool) error {
	for i, field := range r.Fields {
		if err := field.pruneRules(shape.Fields[i], s, items, sample); err != nil {
			return err
		}
	}
	answers := make([][]any, len(r.Rules))
	counts := make([]int, len(r.Rules))
	for i, rule := range r.Rules {
		if sample {
			rule = rule.widenedBySiblings(s, items)
			r.Rules[i] = rule
		}
		for _, item := range items {
			answer := rule.read(s.in(item), r.Type)
			answers[i] = append(answers[i], answer)
			if answer != nil {
				counts[i]++
			}
		}
	}
	lead := r.leadingRule(answers, counts)
	if lead < 0 {
		return nil
	}
	if err := r.checkUnexplained(r.Rules[lead], s, items); err != nil {
		return err
	}
	isColumn := r.Rules[lead].By == byColumn && r.Rules[lead].From == "" && r.Rules[lead].isWhole()
	var kept []Rule
	for i, rule := range r.Rules {
		if slices.Equal(answers[i], answers[lead]) && (counts[i] == len(items) || !doubtsMore(rule, r.Rules[lead], s, items, r.Type)) {
			kept = append(kept, rule)
			continue
		}
		asGood := rule.By == r.Rules[lead].By && rule.From == r.Rules[lead].From && !rule.First && counts[i] >= counts[lead]
		if asGood && !slices.Equal(answers[i], answers[lead]) && !slices.Equal(rule.nodes(s.in(items[0])), r.Rules[lead].nodes(s.in(items[0]))) {
			return &Unexplained{Field: r.Name, Reason: "the example's " + r.subject() + " stands in two places that differ in other items; give another item"}
		}
	}
	r.Rules = kept
	// Where the caller's schema allows null, an empty cell is that. In a card, only an item that lacks the value shows what
	// its absence looks like. A sample's schema allows null for all, and its empty cells may have yet to be filled.
	mayLack := shape.Nullable || shape.Optional
	r.Optional = r.Optional || counts[lead] < len(items) && (sample || mayLack) || mayLack && isColumn && !sample
	return nil
}

// leadingRule returns the most trusted rule that answers in many items, or -1.
func (r *Recipe) leadingRule(answers [][]any, counts []int) int {
	lead := slices.IndexFunc(counts, func(count int) bool { return 2*count > slices.Max(counts) })
	if lead < 0 {
		return lead
	}
	// A rule that says the same wherever the lead answers, and answers more often, has understood more.
	silentOrSame := func(leads, other any) bool { return leads == nil || leads == other }
	for i := range r.Rules {
		if counts[i] > counts[lead] && r.Rules[i].By != byPath && slices.EqualFunc(answers[lead], answers[i], silentOrSame) {
			lead = i
		}
	}
	return lead
}

// doubtsMore reports whether a rule finds something unreadable in an item where the leading rule finds nothing.
func doubtsMore(rule, lead Rule, s scope, items []*dom.Node, kind string) bool {
	return slices.ContainsFunc(items, func(item *dom.Node) bool {
		return lead.look(s.in(item), kind) == finding{} && rule.look(s.in(item), kind).doubt != ""
	})
}

// checkUnexplained fails if an item like the first has a value that the examples do not explain.
func (r *Recipe) checkUnexplained(lead Rule, s scope, items []*dom.Node) error {
	var kind string
	addresses := map[any]string{}
	for i, item := range items {
		got := lead.look(s.in(item), r.Type)
		if got.value != nil && kind == "" {
			kind = signature(item)
		}
		if got.doubt != "" && signature(item) == kind {
			return &Unexplained{Field: r.Name, Reason: fmt.Sprintf("in item %d, %s %s; give that item as an example too", i+1, r.subject(), got.doubt)}
		}
		if got.value == nil || lead.From != "@src" || lead.Format == "" {
			continue
		}
		pending := lead.nodes(s.in(item))[0].Attrs[strings.Fields(lead.Format)[0]]
		if other, seen := addresses[got.value]; seen && other != pending {
			return &Unexplained{Field: r.Name, Reason: show(got.value) + " is a placeholder for pictures that have not been loaded"}
		}
		addresses[got.value] = pending
	}
	return nil
}
