package recipe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// checkComplete says why the items that the rules found may be more or fewer than those that were asked for, or is nil.
func (r *Recipe) checkComplete(s scope, items []*dom.Node) *Miss {
	if len(items) == 0 && s.isPage() {
		if notice := unreadyNotice(s); notice != "" {
			return &Miss{Reason: fmt.Sprintf("%s is empty, and the page says %s", r.subject(), notice), weak: true}
		}
	}
	if !r.Spread && spread(s, items) {
		return &Miss{Reason: r.subject() + " stood under one heading, and its like now stands under another too"}
	}
	for i, item := range items {
		for _, text := range r.Every {
			text = s.vars.Fill(text)
			if !says(item, text) {
				return &Miss{Reason: fmt.Sprintf("every item of %s said %q when it was learned, and item %d does not", r.subject(), text, i+1)}
			}
		}
		if i > 0 && item.Parent == items[i-1].Parent {
			continue
		}
		for _, other := range item.Parent.Elements() {
			sameKindOtherTag := other.Tag != item.Tag && len(kindOf(item)) > 0 && alike(item, other)
			if sameKindOtherTag && other.Text() != "" && !slices.Contains(r.Skip, signature(other)) {
				return &Miss{Reason: fmt.Sprintf("%s has an item of another build, %s", r.subject(), show(other.Text()))}
			}
		}
	}
	return nil
}

// learnCompleteness notes what held for all of an example's items.
func (l learner) learnCompleteness(r *Recipe, s scope, items []*dom.Node) {
	r.Spread = spread(s, items)
	r.Every = nil
	if len(items) == 0 {
		return
	}
	for _, other := range items[0].Parent.Elements() {
		// That a sample leaves out an element with an item's values does not show that it is none.
		unsure := l.Sample && r.Item.answers(s.in(other))
		if sign := signature(other); other.Tag != items[0].Tag && alike(items[0], other) && !unsure && !slices.Contains(r.Skip, sign) {
			r.Skip = append(r.Skip, sign)
		}
	}
	said := words.Set(words.Unslotted(l.Instruction))
	for word := range words.Set(l.Shape.Topic()) { // A field's label is no condition.
		delete(said, word)
	}
	for _, node := range items[0].Texts() {
		text := s.vars.Only(l.Instruction).Slot(node.Text())
		inInstruction := words.Shared(text, said) > 0 && words.Has(l.Instruction, text)
		isValue := text != node.Text() && strings.TrimSpace(words.Unslotted(text)) == ""
		if (inInstruction || isValue) && !slices.ContainsFunc(items, func(item *dom.Node) bool { return !says(item, node.Text()) }) {
			r.Every = append(r.Every, text)
		}
	}
}

func says(item *dom.Node, text string) bool {
	return words.Has(item.Text(), text) || slices.ContainsFunc(item.Texts(), func(node *dom.Node) bool { return words.Has(node.Text(), text) })
}

// spread reports whether a heading that is in none of the items stands between two of their containers.
func spread(s scope, items []*dom.Node) bool {
	if !slices.ContainsFunc(items, func(item *dom.Node) bool { return item.Parent != items[0].Parent }) {
		return false
	}
	passed := 0
	for node := range s.root.All() {
		switch {
		case passed == len(items):
			return false
		case node == items[passed]:
			passed++
		case passed > 0 && isHeading(node) && !node.Inside(items[passed-1]) && items[passed].Parent != items[passed-1].Parent:
			return true
		}
	}
	return false
}
