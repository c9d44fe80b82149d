package recipe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/words"
)

// This file proposes the rules for one witness.

// rulesAt returns the rules that might explain a value at a place. The caller tries them.
func (l learner) rulesAt(p place, v subject) []Rule {
	said := l.said(v.shape)
	asksWhichIsChosen := cues.Chosen.In(said) || v.isPage() && cues.Current.In(said)
	if asksWhichIsChosen && labelsBox(p.node) {
		return nil // A rule would read this label, whichever box is checked.
	}
	if !v.isPage() {
		return l.withNeeds(p.rules(v.scope, true), p, v, v.scope)
	}
	p = p.withSuffix(v)
	// Among like items, a place is right again only if the instruction asks for that place.
	asksPlace := cues.Place.In(said) && (cues.FromStart.In(said) || !cues.FromEnd.In(said))
	if row := l.pickedRow(p, v); row != nil {
		// The record that a write has made may stand anywhere among its likes.
		return l.rulesInPickedRow(p, v, row, asksPlace && !l.AfterWrite)
	}

	isListed := hasPeers(p.node)
	positional := !isListed || asksPlace || !l.compares(v.shape) && !asksWhichIsChosen && isFact(p, v)
	rules := p.rules(v.scope, positional)
	if cell := grid.CellOf(p.node); cell != nil && hasSureHeader(cell, v) {
		// Counting cells goes wrong when columns move.
		rules = slices.DeleteFunc(rules, Rule.isPositional)
		if label := labelOf(p.text(), v.root); cell.Column > 1 && label != nil && !label.Inside(cell.Node) {
			// What stands before the cell is its neighbour's data.
			rules = slices.DeleteFunc(rules, func(rule Rule) bool { return rule.By == byLabel })
		}
		for _, rule := range p.rulesInCell(v.scope, cell, v.vars.Slot(headerOver(p.node)), true) {
			rules = append(rules, rule)
			if rule.First = true; asksPlace {
				rules = append(rules, rule)
			}
		}
	}
	return slices.DeleteFunc(l.withNeeds(rules, p, v, v.scope), func(rule Rule) bool {
		isLabelSaid := rule.By == byLabel && words.Shared(rule.Key, words.Telling(said)) > 0
		return isListed && l.compares(v.shape) && !isLabelSaid
	})
}

// rulesInPickedRow returns the rules for a place in a row, with each way to tell that row from others that have its cells.
func (l learner) rulesInPickedRow(p place, v subject, row *anchoredRow, mayBeFirst bool) (rules []Rule) {
	scoped := row.Row
	scoped.Under = v.vars.Slot(headingOver(row.node, v.root))
	ways := []*Row{&row.Row, &scoped}
	if mayBeFirst {
		first := row.Row
		first.First = true
		ways = append(ways, &first)
	}
	for _, rule := range l.withNeeds(p.rules(v.in(row.node), true), p, v, v.in(row.node)) {
		for _, way := range ways {
			rule.Row = way
			rules = append(rules, rule)
		}
	}
	return rules
}

func hasSureHeader(cell *grid.Cell, v subject) bool {
	header := headerOver(cell.Node)
	return header != "" && cell.Row.Kind == grid.Data && (!cell.Row.Head.Unmarked || words.Shared(header, v.name) > 0)
}

// isFact reports whether a value stands in a list of unlike facts, such as a product's bullets, and not in one of several
// like records, of which it would have been chosen for a reason that no rule knows. A fact with numbers has a pattern
// of its own. One with none has to be the first, and marked no more than the others.
func isFact(p place, v subject) bool {
	text := p.text().Text()
	if v.vars.Within(text) {
		return false
	}
	for item := range p.node.Up() {
		if !isItem(item, p.node) || len(peersOf(p.node, item)) == 0 {
			continue
		}
		peers := peersOf(p.node, item)
		if hasDigit(text) {
			return !slices.ContainsFunc(peers, func(peer *dom.Node) bool { return pattern(peer.Text()) == pattern(p.node.Text()) })
		}
		siblings := kidsWithTag(item.Parent, item.Tag)
		return item.Text() == text && siblings[0] == item && stateOf(item) == stateOf(siblings[1]) && stateOf(p.node) == stateOf(peers[0])
	}
	return false
}

func stateOf(n *dom.Node) string {
	state := slices.DeleteFunc(n.Classes(), func(class string) bool { return class == "first" || class == "last" })
	for _, name := range []string{"aria-current", "aria-selected", "aria-checked", "aria-pressed"} {
		state = append(state, n.Attrs[name])
	}
	return strings.Join(state, " ")
}

// withSuffix changes a cut at a comma into one that drops a short suffix, if the page gives the whole text the value's
// name. Then "Lumo" for "Lumo, Inc" does not make "Oak" of "Oak, Ash and Sons".
func (p place) withSuffix(v subject) place {
	suffix := shortSuffix.FindString(p.node.Text())
	isNamed := words.Shared(p.context(v.value, v.name, v.scope), v.name) > 0
	if suffix != "" && isNamed && p.piece == nil && same(strings.TrimSuffix(p.node.Text(), suffix), v.value) {
		p.cuts = []Rule{{Cut: Cut{Suffix: suffix}}}
	}
	return p
}

// generatedName matches a selector with a class that a tool has made from a digest, such as "css-1yq7a2".
var generatedName = regexp.MustCompile(`\.[\w-]*[-_][a-z0-9]*(\d[a-z]+\d|\d[a-z]{4}|[a-z]\d+[a-z]{2})[a-z0-9]*$`)

// withNeeds marks the rules that go by a sure label or a header as Needed, unless the markup names the value as surely.
// It removes those whose label is known to be data, and beside a sure label those that go by a generated class.
func (l learner) withNeeds(rules []Rule, p place, v subject, s scope) []Rule {
	label := labelOf(p.text(), s.root)
	isSure := label != nil && isSureLabel(label, v.name, s)
	hasOwnName := slices.ContainsFunc(ownSteps(p.node, s.vars), func(step string) bool {
		isUnique := !strings.Contains(step, ".") && s.isPage()
		return (isUnique || headerOver(p.node) != "") && words.Shared(wordStart.ReplaceAllString(step, "$1 $2"), v.name) > 0
	})
	var kept []Rule
	for _, rule := range rules {
		isOwnLabel := label != nil && rule.By == byLabel && rule.Key == s.vars.Slot(label.Text())
		if rule.By == byLabel && (!isOwnLabel || !isSure && (hasLoneNumber(words.Unslotted(rule.Key)) || l.isData(label, s))) {
			continue
		}
		if rule.By == bySelector && isSure && !hasOwnName && generatedName.MatchString(rule.Key) {
			continue // It names a style, which another value may have next time.
		}
		isUnderHeader := rule.By == byColumn || rule.Column != "" && !strings.HasPrefix(rule.Column, "#")
		rule.Needed = !hasOwnName && (isUnderHeader || rule.By == byLabel && isSure)
		kept = append(kept, rule)
	}
	return kept
}
