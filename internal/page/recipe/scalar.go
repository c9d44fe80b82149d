package recipe

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// manyNumbers is the count above which a number's place among a text's others is as weak a rule as any position.
const manyNumbers = 4

// Bounds on the work of learning one value, and on the size of its recipe.
const (
	maxPlaces    = 12
	maxRules     = 12 // for a field of a list's items
	maxWitnesses = 5
	maxSelectors = 4 // for one witness
)

func (l learner) learnScalar(r *Recipe, shape *schema.Shape, samples []sample) error {
	at := slices.IndexFunc(samples, func(s sample) bool { return !blank(s.value) })
	if at < 0 {
		return &Unexplained{Field: r.Name, Absent: true, Blank: true, Reason: r.subject() + " is blank, which does not show where it stands"}
	}
	first := samples[at]
	r.Optional = slices.ContainsFunc(samples, func(s sample) bool { return blank(s.value) })
	if rule, ok := l.standard(shape); ok && first.isPage() && same(rule.read(first.scope, r.Type), first.value) {
		r.Rules = []Rule{rule}
		r.Named = rule.Key == "url" || cues.Unmistakable.In(spacedWords(l.said(shape)))
		return nil
	}
	places := placesOf(first.scope, first.value)
	witnesses := l.witnessesOf(first, places, shape)
	if len(places)+len(witnesses) == 0 {
		return &Unexplained{Field: r.Name, Absent: true, Reason: fmt.Sprintf("%s is not on the page", show(first.value))}
	}
	if first.isPage() {
		r.Rules = l.rulesOnPage(witnesses, first, shape)
	} else {
		r.Rules = l.rulesInItems(witnesses, samples, shape)
	}
	if len(r.Rules) == 0 {
		reason := "no rule reads %s where it stands"
		hasTwins := func(rule Rule) bool { return rule.Row != nil && len(rule.Row.find(first.scope)) > 1 }
		if l.compares(shape) {
			reason = "%s was chosen by comparing items; read the whole list and compute it"
		} else if slices.ContainsFunc(slices.Concat(witnesses...), hasTwins) {
			reason = "%s stands in one of several rows that have the task's values; open its own page, or read the whole list and compute it"
		}
		return &Unexplained{Field: r.Name, Reason: fmt.Sprintf(reason, show(first.value))}
	}
	return nil
}

// rulesOnPage keeps the best rules of each witness, and numbers the witnesses that have any.
func (l learner) rulesOnPage(witnesses [][]Rule, first sample, shape *schema.Shape) []Rule {
	var firm, frail [][]Rule
	var known []Rule
	for _, rules := range witnesses {
		rules = slices.DeleteFunc(rules, func(rule Rule) bool { return slices.ContainsFunc(known, rule.readsSamePlace) })
		rules = bestOnPage(keepGeneral(l.borneOut(rules, []sample{first}, shape), shape.Type, first.scope))
		known = append(known, rules...)
		switch {
		case len(rules) == 0:
		case slices.ContainsFunc(rules, func(rule Rule) bool { return !rule.isFrail() && rule.By != byStandard }):
			firm = append(firm, rules)
		default:
			frail = append(frail, rules)
		}
	}
	// Much on a page repeats a long text, and a place that can only be counted to adds little to one that has a name.
	if len(firm) > 0 && !mayCoincide(first.value) {
		frail = nil
	}
	var kept []Rule
	for witness, rules := range slices.Concat(firm, frail)[:min(len(firm)+len(frail), maxWitnesses)] {
		for _, rule := range rules {
			rule.Witness = witness
			kept = append(kept, rule)
		}
	}
	return kept
}

// rulesInItems keeps the rules for a field of a list's items. Their siblings will show which of them are coincidences.
func (l learner) rulesInItems(witnesses [][]Rule, samples []sample, shape *schema.Shape) []Rule {
	all := slices.Concat(witnesses...)
	rules := l.borneOut(all, samples, shape)
	if len(rules) == 0 { // Another example may have a badge beside the text that is all of the first one.
		for i, rule := range all {
			if rule.From == "" && rule.By != byLabel {
				all[i].From = fromOwn
			}
		}
		rules = l.borneOut(all, samples, shape)
	}
	return rules[:min(len(rules), maxRules)]
}

// borneOut returns the rules that give each sample's value, with their evidence, and the most trusted first.
func (l learner) borneOut(rules []Rule, samples []sample, shape *schema.Shape) []Rule {
	var learned []Rule
	for _, rule := range distinct(rules) {
		if rule, found := l.withEvidence(rule, samples, shape.Type); found {
			learned = append(learned, rule)
		}
	}
	return fitting(learned, func(rule Rule) bool {
		return !slices.ContainsFunc(samples, func(s sample) bool {
			got := rule.look(s.scope, shape.Type)
			return got.doubt != "" || !same(got.value, s.value)
		})
	})
}

func distinct(rules []Rule) []Rule {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool {
		id := string(schema.Encode(rule))
		isRepeat := seen[id]
		seen[id] = true
		return isRepeat
	})
}

// fitting keeps the rules that fit, the most trusted first. Some kinds count only where no other fits.
func fitting(rules []Rule, fits func(Rule) bool) []Rule {
	kept := slices.DeleteFunc(distinct(rules), func(rule Rule) bool { return !fits(rule) })
	slices.SortStableFunc(kept, func(a, b Rule) int { return slices.Index(trust, a.By) - slices.Index(trust, b.By) })
	kept = unlessAlone(kept, func(r Rule) bool { return r.Row != nil && r.Row.First })
	kept = unlessAlone(kept, func(r Rule) bool { return r.Row != nil && r.Row.Under != "" })
	kept = unlessAlone(kept, func(r Rule) bool { return r.Of > manyNumbers })
	if slices.ContainsFunc(kept, func(r Rule) bool { return !r.First && (r.By == bySelector || r.By == byColumn || r.Needed) }) {
		kept = slices.DeleteFunc(kept, func(r Rule) bool { return r.First })
	}
	if slices.ContainsFunc(kept, func(r Rule) bool { return r.By == byLabel && r.Within == "" }) {
		kept = slices.DeleteFunc(kept, func(r Rule) bool { return r.By == byLabel && r.Within != "" })
	}
	// Where both read the value, an element is surer of its end than a text is.
	return slices.DeleteFunc(slices.Clone(kept), func(r Rule) bool {
		return r.By == byLabel && r.From == fromPiece && slices.ContainsFunc(kept, func(other Rule) bool { return other.By == byLabel && other.From == "" })
	})
}

// unlessAlone removes the rules of a weak kind, unless there are no others.
func unlessAlone(rules []Rule, isWeak func(Rule) bool) []Rule {
	if rest := slices.DeleteFunc(slices.Clone(rules), isWeak); len(rest) > 0 {
		return rest
	}
	return rules
}

// bestOnPage keeps a few of one witness's rules. Position counts only where nothing names the place.
func bestOnPage(rules []Rule) []Rule {
	isNamed := slices.ContainsFunc(rules, func(rule Rule) bool { return !rule.isFrail() })
	counts := map[string]int{}
	return slices.DeleteFunc(rules, func(rule Rule) bool {
		kind, most := rule.By, maxSelectors
		switch {
		case rule.isPositional() && rule.Row == nil:
			kind, most = "position", 1
		case rule.Like != "":
			kind, most = "pattern", 1
		case rule.By != bySelector:
			most = 2
		}
		counts[kind]++
		return counts[kind] > most || isNamed && most == 1 && !rule.Needed
	})
}

func blank(value any) bool {
	return value == nil || value == ""
}

// same reports whether a rule's answer is the example's value. A model may change letter case and a number's form.
func same(answer, value any) bool {
	if blank(answer) || blank(value) {
		return blank(answer) == blank(value)
	}
	if number, ok := value.(json.Number); ok {
		wanted, _ := number.Float64()
		got, err := strconv.ParseFloat(schema.Text(answer), 64)
		return err == nil && got == wanted
	}
	return words.Fold(schema.Text(answer)) == words.Fold(schema.Text(value))
}

var wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// nameOf returns the words by which the example names a value.
func (l learner) nameOf(shape *schema.Shape) string {
	if shape.Name == "" {
		return words.Unslotted(l.Instruction)
	}
	return wordStart.ReplaceAllString(shape.Name, "$1 $2")
}

func (l learner) said(shape *schema.Shape) string {
	return words.Unslotted(l.Instruction) + " " + l.nameOf(shape)
}

func (l learner) compares(shape *schema.Shape) bool {
	return cues.Comparison.In(l.said(shape))
}
