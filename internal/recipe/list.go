package recipe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/dom"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Items is one explanation of which elements are a list's items: the children with a tag of the containers.
type Items struct {
	By    string `json:"by"` // selector, path, or column: a table with these headers
	Key   string `json:"key"`
	Tag   string `json:"tag"`
	Class string `json:"class,omitempty"`
}

// find returns the items, and whether the list is there at all.
func (r Items) find(s scope) (items []*dom.Node, present bool) {
	var containers []*dom.Node
	switch r.By {
	case bySelector:
		containers = selectAll(s.root, r.Key)
	case byPath:
		containers = atPath(s.root, r.Key)
	case byColumn:
		for node := range s.root.All() {
			if rows := kidsLike(node, "tr"); len(rows) > 0 && node.Tag != "thead" && node.Tag != "tfoot" && headerLine(rows[0]) == r.Key {
				containers = append(containers, node)
			}
		}
	}
	for _, container := range containers {
		for _, kid := range kidsLike(container, r.Tag) {
			if (r.Class == "" || slices.Contains(kid.Classes(), r.Class)) && !isHeaderRow(kid) {
				items = append(items, kid)
			}
		}
	}
	// A container that has other content has been rebuilt. It has not become empty.
	empty := len(containers) > 0 && !slices.ContainsFunc(containers, func(c *dom.Node) bool {
		return slices.ContainsFunc(c.Kids, func(kid *dom.Node) bool { return kid.Text() != "" && !isHeaderRow(kid) })
	})
	return items, len(items) > 0 || empty && r.By != byPath
}

// headerLine names a table by a digest of its headers.
func headerLine(row *dom.Node) string {
	var texts []string
	for _, header := range headersOf(row) {
		if header != nil {
			texts = append(texts, words.Fold(header.Text()))
		}
	}
	if len(texts) == 0 {
		return ""
	}
	slices.Sort(texts)
	return words.Digest(texts...)
}

func (r *Recipe) items(s scope) ([]*dom.Node, *Miss) {
	var answers [][]*dom.Node
	for _, rule := range r.Items {
		if items, present := rule.find(s); present {
			answers = append(answers, slices.DeleteFunc(items, func(item *dom.Node) bool { return r.skips(s.in(item)) }))
		}
	}
	if len(answers) == 0 {
		return nil, &Miss{Reason: r.subject() + " is not on the page", absent: true}
	}
	if other := slices.IndexFunc(answers, func(items []*dom.Node) bool { return !slices.Equal(items, answers[0]) }); other >= 0 {
		return nil, &Miss{Reason: fmt.Sprintf("the rules for %s disagree: %d items or %d", r.subject(), len(answers[0]), len(answers[other]))}
	}
	if 2*len(answers) < len(r.Items) {
		return nil, &Miss{Reason: fmt.Sprintf("only %d of the %d rules for %s find it", len(answers), len(r.Items), r.subject())}
	}
	return answers[0], nil
}

// skips reports whether an element among the items is a separator, or something else that was no item when learned.
func (r *Recipe) skips(s scope) bool {
	return (s.root.Text() == "" || slices.Contains(r.Skip, signature(s.root))) && !r.Item.answers(s)
}

func signature(n *dom.Node) string {
	parts := kindOf(n)
	for _, kid := range n.Elements() {
		parts = append(parts, kid.Tag)
	}
	return words.Digest(parts...)
}

// answers reports whether any of the recipe's rules finds something.
func (r *Recipe) answers(s scope) bool {
	return slices.ContainsFunc(r.Rules, func(rule Rule) bool { return rule.read(s, r.Type) != nil }) ||
		slices.ContainsFunc(r.Fields, func(field *Recipe) bool { return field.answers(s) })
}

func (r *Recipe) readList(s scope) (any, *Miss) {
	items, miss := r.items(s)
	if miss != nil && miss.absent && r.Optional {
		return []any{}, nil
	}
	if miss != nil {
		return nil, miss
	}
	if r.Limit > 0 {
		items = items[:min(len(items), r.Limit)]
	}
	list := make([]any, len(items))
	for i, item := range items {
		// One cell across a table is a notice, such as "No matching records", and no row of data.
		if cells := cellsOf(item); item.Tag == "tr" && len(cells) > 1 && len(item.Elements()) == 1 {
			return nil, &Miss{Reason: fmt.Sprintf("%s has the notice %s in place of a row", r.subject(), show(item.Text()))}
		}
		if list[i], miss = r.Item.read(s.in(item)); miss != nil {
			return nil, &Miss{Reason: fmt.Sprintf("item %d of %d in %s: %s", i+1, len(items), r.subject(), miss.Reason)}
		}
	}
	return list, nil
}

func (l learner) learnList(r *Recipe, shape *schema.Shape, samples []sample) error {
	length := func(s sample) int { list, _ := s.value.([]any); return len(list) }
	first := slices.MaxFunc(samples, func(a, b sample) int { return length(a) - length(b) })
	values, _ := first.value.([]any)
	if len(values) == 0 {
		return &Unexplained{Field: r.Name, Reason: r.subject() + " is empty, so it shows no rule"}
	}
	r.Optional = slices.ContainsFunc(samples, func(s sample) bool { return length(s) == 0 })
	cores, err := holdersOf(first.scope, values[0])
	if err != nil {
		return err
	}
	err = &Unexplained{Field: r.Name, Reason: "no list on the page has these items, and no others, in this order"}
	for _, item := range itemsAround(cores, first.root) {
		tried := l.tryItem(r, shape, first, item)
		if tried == nil && !slices.ContainsFunc(samples, func(s sample) bool { return !l.explains(r, s) }) {
			return nil
		}
		if tried != nil {
			err = tried
		}
	}
	return err
}

// holdersOf returns the smallest elements that hold all of one item's values.
func holdersOf(s scope, item any) ([]*dom.Node, error) {
	var leaves []any
	schema.Leaves(item, func(_ []any, leaf any) {
		if !blank(leaf) {
			leaves = append(leaves, leaf)
		}
	})
	holds := map[*dom.Node]int{}
	for i, leaf := range leaves {
		places := placesOf(s, leaf)
		if len(places) == 0 {
			return nil, &Unexplained{Absent: true, Reason: show(leaf) + " is not on the page"}
		}
		for _, p := range places {
			for node := range p.node.Up() {
				if holds[node] == i {
					holds[node]++
				}
			}
		}
	}
	var cores []*dom.Node
	for node := range s.root.All() {
		full := func(n *dom.Node) bool { return holds[n] == len(leaves) && len(leaves) > 0 }
		if full(node) && !slices.ContainsFunc(node.Kids, full) && len(cores) < maxPlaces {
			cores = append(cores, node)
		}
	}
	return cores, nil
}

// itemsAround returns the elements that could be the list's item, the likeliest first.
func itemsAround(cores []*dom.Node, root *dom.Node) []*dom.Node {
	var items []*dom.Node
	rank := map[*dom.Node]int{}
	for _, core := range cores {
		for node := range core.Up() {
			if node == root {
				break
			}
			if _, seen := rank[node]; seen || node.Tag == "td" || node.Tag == "th" || isHeaderRow(node) {
				continue
			}
			semantic := node.Tag == "tr" || node.Tag == "li" || node.Tag == "article"
			items, rank[node] = append(items, node), 3
			switch repeated := len(peersOf(core, node)) > 0; {
			case semantic:
				rank[node] = 0
			case repeated && node != core:
				rank[node] = 1
			case repeated:
				rank[node] = 2
			}
			// An example is a list's first item. Where it is not, it may be a like item of another list.
			if first := kidsLike(node.Parent, node.Tag)[0]; first != node && !isHeaderRow(first) {
				rank[node] = 2*rank[node] + 1
			} else {
				rank[node] *= 2
			}
			if node.Peripheral() {
				rank[node] += 8
			}
			if semantic {
				break
			}
		}
	}
	slices.SortStableFunc(items, func(a, b *dom.Node) int { return rank[a] - rank[b] })
	return items[:min(len(items), maxPlaces)]
}

// itemRulesFor returns the rules that might make this element one of a list.
func itemRulesFor(item *dom.Node, s scope) []Items {
	var rules []Items
	if headers := headerLine(item); headers != "" {
		rules = append(rules, Items{By: byColumn, Key: headers, Tag: item.Tag})
	}
	if item.Parent != s.root {
		for _, selector := range selectorsFor(item.Parent, s) {
			rules = append(rules, Items{By: bySelector, Key: selector, Tag: item.Tag})
		}
	}
	for _, class := range kindOf(item) {
		if item.Parent != s.root && !s.vars.Within(class) && !hasDigit(class) {
			rules = append(rules, Items{By: bySelector, Key: item.Parent.Tag, Tag: item.Tag, Class: class})
		}
	}
	return append(rules, Items{By: byPath, Key: pathOf(item.Parent, s.root), Tag: item.Tag})
}

// tryItem learns the list on the assumption that this element is its first example.
func (l learner) tryItem(r *Recipe, shape *schema.Shape, first sample, item *dom.Node) (err error) {
	values, _ := first.value.([]any)
	rules := itemRulesFor(item, first.scope)
	err = &Unexplained{Field: r.Name, Reason: "the items are not all in one list"}
	// The items are the container's children, or else those of several like containers, as in a grid of rows.
	for _, basis := range bases(rules, item, first.scope) {
		found, _ := basis.find(first.scope)
		examples := pair(first.scope, found[slices.Index(found, item):], values)
		if len(examples) < len(values) {
			continue
		}
		if r.Item, err = l.learn(shape.Item, examples); err != nil {
			continue
		}
		r.Item.settle(shape.Item, first.scope, found, l.Sample)
		r.Skip, r.Items, r.Limit = nil, nil, 0
		for _, other := range found {
			if sign := signature(other); sign != signature(item) && !r.Item.answers(first.in(other)) && !slices.Contains(r.Skip, sign) {
				r.Skip = append(r.Skip, sign)
			}
		}
		realItems := func(rule Items) []*dom.Node {
			nodes, _ := rule.find(first.scope)
			return slices.DeleteFunc(nodes, func(n *dom.Node) bool { return r.skips(first.in(n)) })
		}
		for _, rule := range rules {
			// Position counts only where no container is named: any banner shifts it.
			named := slices.ContainsFunc(r.Items, func(kept Items) bool { return kept.Class == "" })
			if slices.Equal(realItems(rule), realItems(basis)) && (rule.By != byPath || !named) {
				r.Items = append(r.Items, rule)
			}
		}
		if !l.Sample && len(realItems(basis)) > len(values) && l.asksFor(len(values)) {
			r.Limit = len(values)
		}
		if l.explains(r, first) {
			return nil
		}
	}
	return err
}

// bases returns the rules to try as the definition of the list. One that adds the like items of like containers
// beside the item's own goes first, since a sample cannot show that the list goes on.
func bases(rules []Items, item *dom.Node, s scope) []Items {
	own := rules[len(rules)-1]
	siblings, _ := own.find(s)
	var grids, narrower []Items
	for _, rule := range rules {
		found, _ := rule.find(s)
		isGrid := !slices.ContainsFunc(found, func(n *dom.Node) bool { return n.Parent.Parent != item.Parent.Parent })
		switch {
		case !slices.Contains(found, item):
		case len(found) > len(siblings) && isGrid && item.Tag != "li":
			grids = append(grids, rule)
		case len(found) != len(siblings):
			narrower = append(narrower, rule)
		}
	}
	return slices.Concat(grids, []Items{own}, narrower)
}

// pair gives each value the next element that holds it.
func pair(s scope, items []*dom.Node, values []any) []sample {
	var samples []sample
	for _, item := range items {
		if len(samples) == len(values) {
			break
		}
		if cores, _ := holdersOf(s.in(item), values[len(samples)]); len(cores) > 0 {
			samples = append(samples, sample{s.in(item), values[len(samples)]})
		}
	}
	return samples
}

// settle tries an item's rules on the whole list, and keeps those that go with the most trusted one throughout.
func (r *Recipe) settle(shape *schema.Shape, s scope, items []*dom.Node, sample bool) {
	for i, field := range r.Fields {
		field.settle(shape.Fields[i], s, items, sample)
	}
	if len(r.Rules) == 0 {
		return
	}
	answers := make([][]any, len(r.Rules))
	counts := make([]int, len(r.Rules))
	for i, rule := range r.Rules {
		for _, item := range items {
			answer := rule.read(s.in(item), r.Type)
			if answers[i] = append(answers[i], answer); answer != nil {
				counts[i]++
			}
		}
	}
	lead := slices.IndexFunc(counts, func(count int) bool { return 2*count > slices.Max(counts) })
	if lead < 0 {
		return
	}
	// A rule that says the same wherever the lead answers, and answers more often, has understood more.
	for i := range r.Rules {
		if counts[i] > counts[lead] && r.Rules[i].By != byPath && slices.EqualFunc(answers[lead], answers[i], func(a, b any) bool { return a == nil || a == b }) {
			lead = i
		}
	}
	var kept []Rule
	for i, rule := range r.Rules {
		if slices.Equal(answers[i], answers[lead]) {
			kept = append(kept, rule)
		}
	}
	r.Rules = kept
	r.Optional = r.Optional || counts[lead] < len(items) && (sample || shape.Nullable || shape.Optional)
}

// explains reports whether the recipe gives the sample's list.
func (l learner) explains(r *Recipe, s sample) bool {
	got, miss := r.read(s.scope)
	if miss != nil {
		return false
	}
	read, _ := got.([]any)
	wanted, _ := s.value.([]any)
	if !l.Sample {
		return slices.EqualFunc(read, wanted, sameValue)
	}
	return !slices.ContainsFunc(wanted, func(value any) bool {
		return !slices.ContainsFunc(read, func(item any) bool { return sameValue(item, value) })
	})
}

func sameValue(answer, value any) bool {
	switch answer := answer.(type) {
	case schema.Object:
		object, _ := value.(schema.Object)
		return !slices.ContainsFunc(answer, func(m schema.Member) bool { return !sameValue(m.Value, object.Get(m.Key)) })
	case []any:
		list, _ := value.([]any)
		return slices.EqualFunc(answer, list, sameValue)
	}
	return same(answer, value)
}

var countWords = strings.Fields("zero one two three four five six seven eight nine ten")

// asksFor reports whether the instruction asks for the first so many items.
func (l learner) asksFor(count int) bool {
	said := words.Set(words.Unslotted(l.Instruction))
	return (said["first"] || said["top"]) && (said[strconv.Itoa(count)] || count < len(countWords) && said[countWords[count]])
}
