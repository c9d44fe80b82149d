package recipe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
)

// This file reads one scalar: first by each rule, and then by the rules' votes.

// finding is what a rule makes of a page. The zero finding says that there is nothing.
type finding struct {
	value any
	// at is where the value stands, or nil if the page does not show it.
	at *dom.Node
	// doubt says why something that is there cannot be read. It ends a sentence that begins with the value's name.
	doubt string
	// aside says that the doubt concerns a text which is plainly no such value, and which another may stand beside.
	aside bool
	// moved says that the doubt is whether this is the value's place at all.
	moved bool
	// twins says that several rows fit, and give different values.
	twins bool
}

// isThere reports whether a value has been found, though perhaps not read.
func (f finding) isThere() bool { return f.value != nil || f.doubt != "" && !f.aside && !f.moved }

func (f finding) saysSame(other finding) bool {
	other.at = f.at
	return f == other
}

// read returns the rule's answer, or nil.
func (r Rule) read(s scope, kind string) any {
	return r.look(s, kind).value
}

// look reads all of the rule's sources, which have to agree.
func (r Rule) look(s scope, kind string) finding {
	var got, aside finding
	for _, in := range r.scopes(s) {
		switch each := r.lookIn(in, kind); {
		case each == finding{}:
		case each.aside || each == lostColumn:
			aside = each
		case got == finding{}:
			got = each
		case !got.saysSame(each):
			return finding{doubt: "differs between several rows that have " + r.Row.describe(s.vars), moved: true, twins: true}
		}
	}
	return cmp.Or(got, aside)
}

var lostColumn = finding{doubt: "has lost its column", moved: true}

// lookIn reads the rule's sources on a page, or in one row.
func (r Rule) lookIn(in scope, kind string) finding {
	var got, aside finding
	if r.lacksColumn(in) {
		aside = lostColumn
	}
	for _, from := range r.sources(in) {
		each := r.readSource(from, in, kind)
		switch {
		case each == finding{}:
		case each.aside && (!r.First || r.formatOf(from, in) != r.Format):
			aside = each
		case r.First:
			return each
		case got != finding{} && !got.saysSame(each):
			return finding{doubt: "stands in several places that differ", moved: true}
		case got == finding{}:
			got = each
		}
	}
	return cmp.Or(got, aside)
}

// confirm looks for a value in each of the rule's rows.
func (r Rule) confirm(value any, s scope, kind string) (finding, bool) {
	for _, in := range r.scopes(s) {
		if got := r.lookIn(in, kind); got.value != nil && agree(got.value, value) {
			return got, true
		}
	}
	return finding{}, false
}

// scopes returns where the rule looks. A page may show its row twice.
func (r Rule) scopes(s scope) []scope {
	if r.Row == nil {
		return []scope{s}
	}
	var scopes []scope
	for _, row := range r.Row.find(s) {
		scopes = append(scopes, s.in(row))
	}
	return scopes
}

func (r Rule) readSource(from source, s scope, kind string) finding {
	if pendingAddresses(from.node, r.From, s.page) != "" && r.formatOf(from, s) != r.Format {
		return finding{doubt: "is a picture that has not been loaded", moved: true}
	}
	if !r.applies(from.text, s.vars) {
		return finding{}
	}
	if doubt := r.doubt(r, from, s); doubt != (finding{}) {
		return doubt
	}
	text, ok := r.withoutNote(from, s)
	if !ok {
		return finding{doubt: "has been joined by other text, in " + show(from.text)}
	}
	from.text = text
	if from.text, ok = r.inFull(from, s); !ok {
		return finding{doubt: "has been shortened by the page, to " + show(from.text)}
	}
	got := r.convert(from, s, kind)
	if got.value != nil {
		got.at = from.node
	}
	return got
}

// convert cuts the value from a source, as a JSON type.
func (r Rule) convert(from source, s scope, kind string) finding {
	part, ok := r.cut(from.text, s.vars)
	if r.From == fromValue && r.isWhole() && part != "" && kind == "string" {
		part = from.text // The spaces at the ends of what a field holds are a part of it.
	}
	switch {
	case !ok:
		return finding{doubt: "cannot be told from the rest of " + show(from.text), moved: r.Of > 0}
	case part == "":
		return finding{}
	case isNumeric(kind):
		return r.readNumber(from, part, s, kind)
	case kind != "boolean":
		return finding{value: part}
	}
	truth, err := strconv.ParseBool(part)
	if err != nil {
		return finding{doubt: "is neither true nor false", aside: true}
	}
	return finding{value: truth}
}

// agree reports whether two rules have read one value. An address or a tag may have it in another letter case.
func agree(a, b any) bool {
	return a == b || strings.EqualFold(schema.Text(a), schema.Text(b))
}

func isNumeric(kind string) bool { return kind == "number" || kind == "integer" }

// readScalar returns the value that the witnesses agree on. The likeliest must answer, and half of all. For a number,
// which may have stood in one of them by chance, that must be more than half.
func (r *Recipe) readScalar(s scope) (any, *Miss) {
	var value any
	var doubt string
	var at *dom.Node
	findings := make([]finding, len(r.Rules))
	for i, rule := range r.Rules {
		got := rule.look(s, r.Type)
		if got.value != nil && value != nil && !agree(got.value, value) {
			return nil, &Miss{Reason: fmt.Sprintf("the rules for %s disagree: %s or %s", r.subject(), show(value), show(got.value))}
		}
		findings[i] = got
		value = cmp.Or(value, got.value)
		doubt = cmp.Or(doubt, got.doubt)
		at = cmp.Or(at, got.at)
	}
	if value == nil && r.MayBeBlank {
		if place := r.blankPlace(s); place != nil {
			return r.blankValue(), r.checkOwners(place, s)
		}
	}
	switch {
	case value == nil && doubt != "":
		return nil, &Miss{Reason: r.subject() + " " + doubt, weak: true}
	case value == nil:
		return nil, &Miss{Reason: r.explainAbsence(s), absent: true}
	case r.Digits && !hasDigit(schema.Text(value)):
		return nil, &Miss{Reason: fmt.Sprintf("%s had digits, and %s stands in its place", r.subject(), show(value))}
	}
	if miss := r.settleTwins(findings, value, s); miss != nil {
		return nil, miss
	}
	if reason := r.lacksWitnesses(findings, value, s); reason != "" {
		return nil, &Miss{Reason: reason, weak: true}
	}
	if miss := r.checkOwners(at, s); miss != nil {
		return nil, miss
	}
	return value, nil
}

// settleTwins replaces the finding of each rule that has several rows by that of the row with the value. It misses unless a
// place outside those rows, such as a notice, has given that value.
func (r *Recipe) settleTwins(findings []finding, value any, s scope) *Miss {
	for i, rule := range r.Rules {
		if !findings[i].twins {
			continue
		}
		var isToldApart bool
		for j, other := range r.Rules {
			isOutside := other.Row == nil || other.Row.Tag != rule.Row.Tag
			isToldApart = isToldApart || isOutside && findings[j].value != nil
		}
		got, isConfirmed := rule.confirm(value, s, r.Type)
		if !isToldApart || !isConfirmed {
			return &Miss{Reason: r.subject() + " " + findings[i].doubt, weak: true}
		}
		findings[i] = got
	}
	return nil
}

// lacksWitnesses says why the rules that have answered are too few, or returns "".
func (r *Recipe) lacksWitnesses(findings []finding, value any, s scope) string {
	var witnesses []int
	for _, rule := range r.Rules {
		witnesses = append(witnesses, rule.Witness)
	}
	witnesses = slices.Compact(slices.Sorted(slices.Values(witnesses)))
	answered := 0
	for i, witness := range witnesses {
		reason := r.silenceOf(witness, findings, s)
		if reason == "" {
			answered++
		} else if i == 0 {
			return reason
		}
	}
	if 2*answered < len(witnesses) || 2*answered == len(witnesses) && mayCoincide(value) {
		return fmt.Sprintf("%s stood in %d places, and stands in only %d of them", r.subject(), len(witnesses), answered)
	}
	return ""
}

// silenceOf says why a witness does not count, or returns "". Half of its rules must answer, with its label or header
// if it had one, and not only frail ones. Where it has only frail rules one is enough, since each of those checks its own evidence.
func (r *Recipe) silenceOf(witness int, findings []finding, s scope) string {
	var asked, answered int
	var lacking, unreadable string
	var hasNeeded, hasFirm, firmAnswers bool
	for i, rule := range r.Rules {
		if rule.Witness != witness {
			continue
		}
		got := findings[i]
		if !got.moved || !rule.isFrail() { // A position that has moved says nothing of the other rules.
			asked++
		}
		hasFirm = hasFirm || !rule.isFrail()
		switch {
		case got.value != nil:
			answered++
			hasNeeded = hasNeeded || rule.Needed
			// On a whole page, a text that stands there once is as good a name as a class.
			firmAnswers = firmAnswers || !rule.isFrail() || rule.By == byLabel && rule.Row == nil && s.isPage()
		case rule.Needed && got.doubt != "":
			unreadable = got.doubt
		case rule.Needed:
			lacking = s.vars.Fill(cmp.Or(rule.Column, rule.Key))
		case !got.moved && !got.aside && !rule.isFrail():
			unreadable = cmp.Or(unreadable, got.doubt)
		}
	}
	switch {
	case unreadable != "" && !hasNeeded:
		return r.subject() + " " + unreadable
	case lacking != "" && !hasNeeded:
		return fmt.Sprintf("%s is no longer labelled %q", r.subject(), lacking)
	case answered > 0 && hasFirm && !firmAnswers:
		return r.subject() + " is no longer marked as it was, and something else may stand in its place"
	case answered == 0 || hasFirm && 2*answered < asked:
		return fmt.Sprintf("only %d of the %d rules for %s find a value", answered, asked, r.subject())
	}
	return ""
}
