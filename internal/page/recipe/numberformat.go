package recipe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

var (
	scale    = regexp.MustCompile(`(?i)^ ?(%|(k|m|mn|b|bn|thousand|million|billion|trillion|lakh|crore)\b)`)
	debit    = regexp.MustCompile(`\(\p{Sc} ?$`)
	currency = regexp.MustCompile(`\p{Sc}`)
	// Where a currency follows its amount, a point mostly sets thousands apart.
	thousands = regexp.MustCompile(`^\d{1,3}\.\d{3} ?\p{Sc}`)
)

// formatOf says what in a source changes the meaning of its value: a scale ("1.2K", "20%"), an accountant's brackets, or a
// line through an amount. A rule reads only values that have the format of its example.
func (r Rule) formatOf(from source, vars words.Vars, kind string) string {
	var marks []string
	part := r.cut(from.text, vars)
	if from.node != nil && currency.MatchString(from.text) && hasDigit(part) && r.struck(from.node) {
		marks = append(marks, "struck")
	}
	if kind == "number" || kind == "integer" {
		span := numberSpans(part)[0] // The part has been read as a number.
		start := strings.Index(from.text, part) + span[0]
		if r.Of > 0 {
			start = numberSpans(from.text)[r.Nth-1][0]
		}
		if unit := scale.FindString(from.text[start+span[1]-span[0]:]); unit != "" {
			marks = append(marks, words.Fold(unit))
		}
		if debit.MatchString(from.text[:start]) {
			marks = append(marks, "bracketed")
		}
		if !r.Comma && thousands.MatchString(from.text[start:]) {
			marks = append(marks, "three decimals")
		}
	}
	return strings.Join(marks, " ")
}

// anyFormat is the format of a rule that reads a value however it is written.
const anyFormat = "*"

// hasOtherFormat reports whether a value that no rule has read is there all the same.
func (r *Recipe) hasOtherFormat(s scope) bool {
	return slices.ContainsFunc(r.Rules, func(rule Rule) bool {
		rule.Format = anyFormat
		return rule.read(s, r.Type) != nil
	})
}

// struck reports whether what the rule reads of an element is struck out, wholly or in part.
func (r Rule) struck(n *dom.Node) bool {
	nodes := slices.Collect(n.Up())
	if r.From == "" && r.Before+r.After == "" && r.Of == 0 {
		nodes = slices.AppendSeq(nodes, n.All())
	}
	return slices.ContainsFunc(nodes, func(node *dom.Node) bool { return node.Struck })
}

// withFormatOf returns the rule with the format in which it finds a sample's value written.
func (r Rule) withFormatOf(first sample, kind string) Rule {
	scopes := []scope{first.scope}
	if r.Row != nil {
		scopes = nil
		for _, row := range r.Row.find(first.scope) {
			scopes = append(scopes, first.in(row))
		}
	}
	for _, s := range scopes {
		for _, from := range r.sources(s) {
			if same(convert(r.cut(from.text, s.vars), kind, r.Comma), first.value) {
				r.Format = r.formatOf(from, s.vars, kind)
				return r
			}
		}
	}
	return r
}
