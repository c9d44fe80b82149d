package recipe

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// Evidence is how an example's value stood where a rule read it. The rule reads only what stands so again. What differs
// between two examples is left out from then on.
type Evidence struct {
	// Format is "struck" for an amount with a line through it. For a picture, it names the attributes with other addresses.
	Format string `json:"manner,omitempty"`
	// Plain says that the value was one text with no markup in it; see withoutNote.
	Plain string `json:"plain,omitempty"`
	// Full says that the value was no shortened text, and Titled that a shortened one had its rest in a title attribute.
	Full   bool `json:"full,omitempty"`
	Titled bool `json:"titled,omitempty"`
	// Inline says that the value stood on its label's line, and Ends that nothing followed it there.
	Inline bool `json:"inline,omitempty"`
	Ends   bool `json:"ends,omitempty"`
	// Alone says that the value was a paragraph, and that no other like it followed.
	Alone bool `json:"alone,omitempty"`
	// Given says that the value was nothing that stands in for a missing one; see standIn.
	Given bool `json:"given,omitempty"`
	// Chosen says that the value was the selected one of several options.
	Chosen bool `json:"chosen,omitempty"`
	// Tail is the build of what followed the comma that ended the value; see tailOf.
	Tail string `json:"tail,omitempty"`

	Form         *Form        `json:"form,omitempty"`
	Surroundings Surroundings `json:"around,omitzero"`
	Vacancy      Vacancy      `json:"vacancy,omitzero"`
}

// digest is short enough for a person to read past, and is only ever compared with a few others.
func digest(texts ...string) string {
	const length = 6
	return words.Digest(texts...)[:length]
}

// evidenceAt returns the evidence of a source, if the rule can cut the sample's value from it.
func (l learner) evidenceAt(r Rule, from source, at sample, kind string) (Evidence, bool) {
	e := Evidence{Format: r.formatOf(from, at.scope)}
	if full := fullText(from.node, from.text); full != "" && same(full, at.value) {
		from.text, e.Titled = full, true
	}
	part, _ := r.cut(from.text, at.vars)
	if isNumeric(kind) {
		e.Form = r.learnForm(from, part, at)
		if e.Form == nil {
			return e, false
		}
	} else if part == "" || !same(part, at.value) {
		return e, false
	}
	e.Tail = r.tailOf(from.text, at.vars)
	if from.node == nil {
		return e, true
	}
	// What a field or an attribute holds is as it was written, and an address may well have three dots.
	isShown := r.From != fromValue && !strings.HasPrefix(r.From, "@")
	e.Full = isShown && !looksShortened(part) && fullText(from.node, from.text) == ""
	e.Given = r.standIn(from, at.scope) == ""
	e.Chosen = at.isPage() && isInChosen(from.node)
	if r.From == "" && r.isWhole() {
		e.Plain = plainness(from.node)
	}
	if r.By == byLabel && !r.Box && !isField(from.node) {
		e.Inline = continuesLine(from.node)
		e.Ends = readsText(r.From) && endsLine(from.node)
		e.Alone = r.From == "" && isLoneParagraph(from.node)
		e.Vacancy = vacancyOf(from.node)
	}
	e.Surroundings = l.surroundingsToKeep(r, from, at.scope)
	return e, true
}

// withEvidence returns the rule with the evidence that holds for all of the samples, or false if it does not find one.
func (l learner) withEvidence(r Rule, samples []sample, kind string) (Rule, bool) {
	isFirst := true
	for _, each := range samples {
		if blank(each.value) {
			continue
		}
		e, found := l.evidenceIn(r, each, kind)
		if !found {
			return r, false
		}
		if !isFirst {
			e = r.widened(e)
		}
		r.Evidence, isFirst = e, false
	}
	for _, each := range samples {
		if blank(each.value) && isNumeric(kind) && !r.isFrail() {
			r.Form = r.Form.withBlanks(r, each.scope)
		}
	}
	return r, true
}

func (l learner) evidenceIn(r Rule, at sample, kind string) (Evidence, bool) {
	for _, in := range r.scopes(at.scope) {
		for _, from := range r.sources(in) {
			if e, ok := l.evidenceAt(r, from, sample{in, at.value}, kind); ok {
				return e, true
			}
		}
	}
	return Evidence{}, false
}

// RecordEvidence gives a script's recipe from the first release the evidence of a page that it has just read. It reports
// whether the recipe has changed.
func (r *Recipe) RecordEvidence(example Example) bool {
	if r.Origin != nil || r.Empty != "" || r.Anywhere() {
		return false
	}
	s := pageScope(example.Page, example.Vars)
	learner{example}.record(r, s)
	learner{example}.learnOwners(r, s)
	r.Origin = r.originOn(s)
	return true
}

func (l learner) record(r *Recipe, s scope) {
	for _, field := range r.Fields {
		l.record(field, s)
	}
	for i, rule := range r.Rules {
		value := rule.read(s, r.Type)
		if value == nil || rule.By == byStandard || rule.Row != nil {
			continue
		}
		if e, found := l.evidenceIn(rule, sample{s, value}, r.Type); found {
			r.Rules[i].Evidence = e
		}
	}
}

// doubt compares a source with the evidence. Plain and Form are left to those who cut the value from it.
func (e Evidence) doubt(r Rule, from source, s scope) finding {
	switch {
	case r.formatOf(from, s) != e.Format && !r.hasOldForm():
		return finding{doubt: "is written in another manner than it was", aside: true}
	case e.Chosen && from.node != nil && !isInChosen(from.node):
		return finding{doubt: "was the selected option, and " + show(from.text) + " is not selected", moved: true}
	case e.Tail != "" && r.tailOf(from.text, s.vars) != e.Tail:
		return finding{doubt: "may not end at the comma in " + show(from.text)}
	case e.Inline && !continuesLine(from.node):
		return finding{doubt: "no longer stands beside its label", moved: true}
	case e.Vacancy.isShownBy(from.node):
		return finding{doubt: "seems to be missing, as its label is followed by " + show(from.text), moved: true}
	case e.Given && r.standIn(from, s) != "":
		return finding{doubt: "seems to be missing, as its place has " + r.standIn(from, s)}
	case e.Ends && !endsLine(from.node), e.Alone && goesOnInParagraph(from.node):
		return finding{doubt: fmt.Sprintf("may go on after %s", show(from.text))}
	}
	if change := e.Surroundings.change(r, from, s); change != "" {
		return finding{doubt: "was found by its position, and " + change, moved: true}
	}
	return finding{}
}

// widened returns the evidence that holds for two examples.
func (e Evidence) widened(other Evidence) Evidence {
	plain := common(e.Plain, other.Plain)
	if plain == "" && e.Plain != "" && other.Plain != "" {
		plain = plainText
	}
	return Evidence{
		Format:       e.Format,
		Plain:        plain,
		Full:         common(e.Full, other.Full),
		Titled:       e.Titled || other.Titled,
		Inline:       common(e.Inline, other.Inline),
		Ends:         common(e.Ends, other.Ends),
		Alone:        common(e.Alone, other.Alone),
		Given:        common(e.Given, other.Given),
		Chosen:       common(e.Chosen, other.Chosen),
		Tail:         common(e.Tail, other.Tail),
		Form:         e.Form.widened(other.Form),
		Surroundings: e.Surroundings.widened(other.Surroundings),
		Vacancy:      e.Vacancy.widened(other.Vacancy),
	}
}

// common returns a fact that is the same twice, or else the zero that stands for no fact.
func common[T comparable](a, b T) (fact T) {
	if a == b {
		return a
	}
	return fact
}

// widenedBy returns a recipe for a further example, less the evidence that an earlier recipe has seen to be otherwise.
func (r *Recipe) widenedBy(old *Recipe) *Recipe {
	widened := *r
	widened.Rules, widened.Fields = slices.Clone(r.Rules), slices.Clone(r.Fields)
	for _, way := range slices.Concat([]*Recipe{old}, old.Also) {
		for i, rule := range widened.Rules {
			if twin := slices.IndexFunc(way.Rules, rule.readsSamePlace); twin >= 0 {
				widened.Rules[i].Evidence = rule.widened(way.Rules[twin].Evidence)
			}
		}
		for i, field := range widened.Fields {
			if earlier := way.field(field.Name); earlier != nil {
				widened.Fields[i] = field.widenedBy(earlier)
			}
		}
		if widened.Item != nil && way.Item != nil {
			widened.Item = widened.Item.widenedBy(way.Item)
		}
	}
	return &widened
}

func (r *Recipe) field(name string) *Recipe {
	if i := slices.IndexFunc(r.Fields, func(field *Recipe) bool { return field.Name == name }); i >= 0 {
		return r.Fields[i]
	}
	return nil
}

func (r Rule) readsSamePlace(other Rule) bool {
	other.Evidence, other.Witness, other.Needed = r.Evidence, r.Witness, r.Needed
	return reflect.DeepEqual(r, other)
}

var currency = regexp.MustCompile(`\p{Sc}`)

// formatOf returns the Format of a source.
func (r Rule) formatOf(from source, s scope) string {
	if from.node != nil && currency.MatchString(from.text) && hasDigit(from.text) && r.struck(from.node) {
		return "struck"
	}
	return pendingAddresses(from.node, r.From, s.page)
}

// struck reports whether what the rule reads of an element is struck out, wholly or in part.
func (r Rule) struck(n *dom.Node) bool {
	nodes := slices.Collect(n.Up())
	if r.From == "" && r.isWhole() {
		nodes = slices.AppendSeq(nodes, n.All())
	}
	return slices.ContainsFunc(nodes, func(node *dom.Node) bool { return node.Struck })
}
