package recipe

import (
	"cmp"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/numeral"
)

// rules returns every rule that might lead from the scope's root to the place. Unless positional, they leave out
// those that count elements.
func (p place) rules(s scope, positional bool) []Rule {
	if row := grid.RowOf(s.root); row != nil && row.CellWith(p.node) != nil {
		return p.rulesInRow(s, row)
	}
	return p.rulesBelow(s, positional)
}

func (p place) rulesBelow(s scope, positional bool) []Rule {
	var finders []Rule
	// A wrapper that adds no text is as much the value's element as the innermost one.
	node := p.node
	for {
		if node != s.root {
			for _, selector := range selectorsFor(node, s) {
				finders = append(finders, Rule{By: bySelector, Key: selector})
				if positional {
					finders = append(finders, Rule{By: bySelector, Key: selector, First: true})
				}
			}
		}
		if positional {
			finders = append(finders, pathsTo(node, s)...)
		}
		if node == s.root || p.from != "" || node.Parent.Text() != node.Text() || node.Parent == s.page.Root {
			break
		}
		node = node.Parent
	}
	if label := labelOf(p.node, s.root); label != nil && p.from != fromOwn {
		finders = append(finders, p.labelRules(label, "", s)...)
		if p.from == "" && continuesLine(p.node) {
			// The label's next text need not be all of an element, as in "<b>By</b> <span><a>Ann</a> (editor)</span>".
			finders = append(finders, p.labelRules(label, fromPiece, s)...)
		}
	}
	rules := p.combined(finders)
	if p.piece != nil {
		rules = append(rules, p.piece.rulesForPiece(s, positional)...)
	}
	if positional && s.isPage() && p.from != fromValue && !strings.HasPrefix(p.from, "@") {
		rules = append(rules, cmp.Or(p.piece, &p).rulesByPattern(s)...)
	}
	return rules
}

// combined gives each rule that finds the place each of the cuts.
func (p place) combined(finders []Rule) []Rule {
	var rules []Rule
	for _, rule := range finders {
		for _, cut := range p.cuts {
			each := rule
			each.Cut, each.Link = cut.Cut, cut.Link
			each.From = cmp.Or(rule.From, cut.From, p.from)
			if cut.From != fromLine || rule.By != byLabel {
				rules = append(rules, each)
			}
		}
	}
	return rules
}

// rulesForPiece returns the rules for a text among others, as the price is in "<b>Price:</b> $5".
func (p place) rulesForPiece(s scope, positional bool) []Rule {
	var finders []Rule
	if label := labelOf(p.node, s.root); label != nil {
		finders = p.labelRules(label, fromPiece, s)
	}
	if positional {
		finders = append(finders, pathsTo(p.node, s)...)
	}
	return p.combined(finders)
}

// rulesByPattern returns the rules for a text that its numbers and words tell from its neighbours, as they do a phone
// number in an address. One bare number is too common for that.
func (p place) rulesByPattern(s scope) []Rule {
	text := p.node.Text()
	if numbers := len(numeral.Find(text)); numbers == 0 || numbers == 1 && isFigure(text) || len(p.node.Texts()) != 1 {
		return nil
	}
	var finders []Rule
	for _, anchor := range anchorsOf(p.node, s) {
		finders = append(finders, Rule{By: bySelector, Key: anchor.selector, From: fromPiece, Like: digest(pattern(text))})
	}
	return p.combined(finders)
}

// labelRules returns the rules that go by a label: anywhere, or within a named element in case that it stands twice.
func (p place) labelRules(label *dom.Node, from string, s scope) []Rule {
	rule := Rule{By: byLabel, Key: s.vars.Slot(label.Text()), From: from, Box: labelAfterBox(p.node) != nil}
	rules := []Rule{rule}
	if s.isPage() {
		for _, anchor := range anchorsOf(elementOf(label), s) {
			rule.Within = anchor.selector
			rules = append(rules, rule)
		}
	}
	return rules
}

// anchor is an element with a name, from which rules may count.
type anchor struct {
	node     *dom.Node
	selector string
}

// anchorsOf returns the nearest named elements around a node.
func anchorsOf(n *dom.Node, s scope) (anchors []anchor) {
	const most = 8
	for at := n.Parent; at != nil && at != s.root && len(anchors) < most; at = at.Parent {
		steps := ownSteps(at, s.vars)
		for _, step := range steps[:min(len(steps), 2)] {
			anchors = append(anchors, anchor{at, step})
		}
	}
	return anchors
}

// pathsTo returns the rules that count their way to a node. On a whole page the shortest go first, since any banner
// shifts a path from the top.
func pathsTo(n *dom.Node, s scope) (rules []Rule) {
	if s.isPage() {
		for _, anchor := range anchorsOf(n, s) {
			rules = append(rules, Rule{By: byPath, Within: anchor.selector, Key: pathOf(n, anchor.node)})
		}
	}
	return append(rules, Rule{By: byPath, Key: pathOf(n, s.root)})
}
