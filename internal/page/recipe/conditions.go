package recipe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/numeral"
	"github.com/rote/rote/internal/words"
)

// An instruction may ask for only some of a list's items: "the open orders", "the products under $10", "the first 20". No
// rule understands that. But what all of the example's items had in common with the instruction is kept, and an item that
// lacks it is doubt.

// Bound is a number in the instruction, and the side of it on which a number of every item was.
type Bound struct {
	// Number is as the instruction has it, or its slot.
	Number string `json:"number"`
	// At is the path of an element in the item, and Nth the place of the number in its text, from 1. With 0, the bound is on
	// how many items there are.
	At  string `json:"at,omitempty"`
	Nth int    `json:"nth,omitempty"`
	// Sides has "<" or ">", "=", or one of the two with "=".
	Sides string `json:"sides"`
}

// learnConditions notes what the items have in common with the instruction. The example gave so many of them.
func (l learner) learnConditions(r *Recipe, s scope, items []*dom.Node, given int) error {
	r.Limit, r.LimitBy, r.Bounds = 0, "", nil
	var numbers []stated
	if s.isPage() && (!l.Sifted || cues.Bound.In(l.Vars.Fill(l.Instruction))) {
		numbers = statedIn(l.Instruction, l.Vars)
	}
	if s.isPage() && l.First != "" {
		r.setLimit(l.First)
	}
	for i, number := range numbers {
		if l.isLimit(number, items, given) {
			r.setLimit(number.text)
			numbers = slices.Delete(numbers, i, i+1)
			break
		}
	}
	if limit, _ := r.limit(s.vars); limit > 0 {
		items = items[:min(len(items), limit)]
	}
	r.Every = l.commonTexts(s, items)
	r.Unshown = l.learnUnshown(r, s, items)
	r.Alone = slices.DeleteFunc(slices.Clone(r.Every), func(text string) bool {
		// That the one result of a search is just what was searched for does not show that every result must be.
		filled := s.vars.Fill(text)
		return filled != text && len(items) == 1 || slices.ContainsFunc(items, func(item *dom.Node) bool { return !saysAlone(item, filled) })
	})

	for _, number := range numbers {
		if number.isWord || number.text == l.First || l.Sifted && !number.followsBound {
			continue
		}
		bounds, anyNumbers := boundsBy(number, items)
		applied := words.Has(s.page.Title+" "+s.page.URL+" "+s.root.Text(), l.Vars.Fill(number.text))
		if !applied && !l.Sifted && (number.isPart || !anyNumbers && (number.followsBound || hasDigit(items[0].Text()))) {
			return &Unexplained{Field: r.Name, Reason: "the instruction sets a bound on the items, and no rule compares such values"}
		}
		r.Bounds = append(r.Bounds, bounds...)
		if !applied && !number.followsBound && number.counts() >= len(items) {
			r.Bounds = append(r.Bounds, Bound{Number: number.text, Sides: "<="})
		}
	}
	return nil
}

// commonTexts returns the texts of the instruction's that every item has.
func (l learner) commonTexts(s scope, items []*dom.Node) (common []string) {
	said := words.Set(words.Unslotted(l.Instruction))
	for word := range words.Set(l.Shape.Topic()) { // A field's label is no condition.
		delete(said, word)
	}
	for _, node := range items[0].Texts() {
		text := s.vars.Only(l.Instruction).Slot(node.Text())
		inInstruction := words.Shared(text, said) > 0 && words.Has(l.Instruction, text)
		isValue := text != node.Text() && strings.TrimSpace(words.Unslotted(text)) == ""
		if (inInstruction || isValue) && !slices.ContainsFunc(items, func(item *dom.Node) bool { return !says(item, node.Text()) }) {
			common = append(common, text)
		}
	}
	return common
}

func says(item *dom.Node, text string) bool {
	return words.Has(item.Text(), text) || slices.ContainsFunc(item.Texts(), func(node *dom.Node) bool { return words.Has(node.Text(), text) })
}

// saysAlone reports whether an item has a text with no word beside it that could negate or qualify it. A label is no such word.
func saysAlone(item *dom.Node, text string) bool {
	wanted := words.Split(text)
	return slices.ContainsFunc(item.Texts(), func(node *dom.Node) bool {
		if !slices.Equal(words.Split(node.Text()), wanted) {
			return false
		}
		for node != item && node.Parent.Text() == node.Text() {
			node = node.Parent
		}
		if node == item || node.Block || node.Parent == item {
			return true
		}
		return !slices.ContainsFunc(node.Parent.Kids, func(kid *dom.Node) bool {
			isWord := kid != node && (kid.Tag == "" || node.Tag == "" && !kid.Block) && hasLetter(kid.Text())
			return isWord && !strings.HasSuffix(kid.Text(), ":")
		})
	})
}

// boundsBy returns the bounds that all items keep to. It also reports whether they have any number at one place. Texts that
// are little more than a number go before those, such as names, that merely have one.
func boundsBy(number stated, items []*dom.Node) (bounds []Bound, anyNumbers bool) {
	const unitLetters = 4
	if number.isPart {
		return nil, false
	}
	for _, mostLetters := range []int{unitLetters, len(items[0].Text())} {
		for _, text := range items[0].Texts() {
			letters := len([]rune(strings.Join(strings.FieldsFunc(text.Parent.Text(), func(r rune) bool { return !unicode.IsLetter(r) }), "")))
			if !hasDigit(text.Data) || letters > mostLetters {
				continue
			}
			for nth := range numeral.Find(text.Parent.Text()) {
				bound := Bound{Number: number.text, At: pathOf(text.Parent, items[0]), Nth: nth + 1}
				var inAll bool
				bound.Sides, inAll = bound.sidesOf(items, number.value)
				anyNumbers = anyNumbers || inAll
				onBothSides := strings.Contains(bound.Sides, "<") && strings.Contains(bound.Sides, ">")
				if inAll && !onBothSides && !slices.Contains(bounds, bound) {
					bounds = append(bounds, bound)
				}
			}
		}
		if anyNumbers {
			break
		}
	}
	return bounds, anyNumbers
}

// sidesOf returns the sides of a number on which some items are, and whether each has a number at the bound's place.
func (b Bound) sidesOf(items []*dom.Node, number float64) (sides string, inAll bool) {
	for _, item := range items {
		found := atPath(item, b.At)
		if len(found) != 1 {
			return "", false
		}
		text := found[0].Text()
		spans := numeral.Find(text)
		if b.Nth < 1 || b.Nth > len(spans) {
			return "", false
		}
		if len(spans) > 1 {
			text = text[spans[b.Nth-1].Start:spans[b.Nth-1].End]
		}
		amount, ok := amountOf(text)
		if !ok {
			return "", false
		}
		if side := "<=>"[cmp.Compare(amount, number)+1:][:1]; !strings.Contains(sides, side) {
			sides += side
		}
	}
	return sides, true
}

func (b Bound) holds(item *dom.Node, number float64) bool {
	side, ok := b.sidesOf([]*dom.Node{item}, number)
	return ok && strings.Contains(b.Sides, side)
}

// checkConditions says which item lacks what all had in common with the instruction, or is nil.
func (r *Recipe) checkConditions(s scope, items []*dom.Node) *Miss {
	for _, text := range r.Every {
		text = s.vars.Fill(text)
		if i := slices.IndexFunc(items, func(item *dom.Node) bool { return !says(item, text) }); i >= 0 {
			return &Miss{Reason: fmt.Sprintf("every item of %s said %q when it was learned, and item %d does not", r.subject(), text, i+1)}
		}
	}
	for _, text := range r.Alone {
		text = s.vars.Fill(text)
		if i := slices.IndexFunc(items, func(item *dom.Node) bool { return !saysAlone(item, text) }); i >= 0 {
			return &Miss{Reason: fmt.Sprintf("every item of %s said just %q when it was learned, and item %d adds to that", r.subject(), text, i+1)}
		}
	}
	for _, bound := range r.Bounds {
		number, ok := amountOf(s.vars.Fill(bound.Number))
		i := slices.IndexFunc(items, func(item *dom.Node) bool { return bound.Nth > 0 && (!ok || !bound.holds(item, number)) })
		if i >= 0 {
			const reason = "the instruction has the number %s, and %s is on another side of it than every item of %s was"
			return &Miss{Reason: fmt.Sprintf(reason, s.vars.Fill(bound.Number), show(items[i].Text()), r.subject()), weak: true}
		}
	}
	return r.checkCount(s.vars, len(items))
}

// checkCount doubts more items than a number in the instruction, if there were no more than that when the list was learned.
func (r *Recipe) checkCount(vars words.Vars, count int) *Miss {
	for _, bound := range r.Bounds {
		if number, _ := amountOf(vars.Fill(bound.Number)); bound.Nth == 0 && float64(count) > number {
			const reason = "the instruction has the number %s, which may be how many it asks for, and %s has %d items"
			return &Miss{Reason: fmt.Sprintf(reason, vars.Fill(bound.Number), r.subject(), count), weak: true}
		}
	}
	return nil
}
