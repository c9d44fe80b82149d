package shortcut

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// This file asks a target which of a served page's links it means. It counts as a rival all that the browser might.

var clickableRoles = words.Set("link button menuitem tab option")

func mayBeClicked(n *dom.Node) bool {
	return n.Tag == "a" || n.Tag == "button" || clickableRoles[n.Attrs["role"]] || n.Attrs["onclick"] != ""
}

// namesOf returns all that an element may be called, the likeliest first.
func namesOf(n *dom.Node) []string {
	names := []string{words.Clean(n.Attrs["aria-label"]), n.Text()}
	for part := range n.All() {
		names = append(names, words.Clean(part.Attrs["alt"]), words.Clean(part.Attrs["title"]))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func nameOf(n *dom.Node) string {
	return cmp.Or(namesOf(n)...)
}

func candidateOf(n *dom.Node, name string) match.Candidate {
	candidate := match.Candidate{Role: "link", Name: name, Marks: map[string]string{}}
	if texts := n.Texts(); len(texts) > 1 {
		for _, text := range texts {
			candidate.Pieces = append(candidate.Pieces, text.Text())
		}
	}
	if strings.Contains(n.Attrs["rel"], "sponsored") {
		candidate.Marks["sponsored"] = "true"
	}
	return candidate
}

func (f *linkFinder) hasName(n *dom.Node) bool {
	return f.target.IsCalled(candidateOf(n, nameOf(n)), f.reply.Vars)
}

func (f *linkFinder) mayHaveName(n *dom.Node) bool {
	return slices.ContainsFunc(namesOf(n), func(name string) bool { return f.target.IsCalled(candidateOf(n, name), f.reply.Vars) })
}

// leadsByName returns the elements that have the target's name and anchors. They must all lead to one address.
func (f *linkFinder) leadsByName(page *dom.Page) ([]lead, error) {
	var named []*dom.Node
	for node := range page.Root.All() {
		if mayBeClicked(node) && f.mayHaveName(node) {
			named = append(named, node)
		}
	}
	var leads, best []lead
	for _, node := range named {
		anchors, held := f.anchorsOf(node, named)
		if !held {
			continue
		}
		leads = append(leads, f.leadOf(node, anchors...))
		if f.target.Outranks(candidateOf(node, nameOf(node)), f.reply.Vars) {
			best = append(best, leads[len(leads)-1])
		}
	}
	if len(best) > 0 {
		leads = best
	}
	if differ(leads) {
		return nil, errSeveralLinks
	}
	return leads, nil
}

// anchorsOf reports whether a link has the target's anchors, and marks where each stands. Named has the link's look-alikes.
func (f *linkFinder) anchorsOf(link *dom.Node, named []*dom.Node) (places []string, held bool) {
	for _, anchor := range f.target.Anchors {
		holders := headingsAbove(link)
		if anchor.Kind == match.Row {
			holders = slices.Collect(rowOf(link, named).All())
		}
		found := len(places)
		for _, holder := range holders {
			if holder.Text() != "" && anchor.IsText(holder.Text(), followsWords(holder), f.reply.Vars) {
				places = append(places, f.textPlace(holder, link))
			}
		}
		if len(places) == found {
			return nil, false
		}
	}
	return places, true
}

// followsWords reports whether words lead up to a text in its line, as in "Replaces <span>A-7</span>".
func followsWords(part *dom.Node) bool {
	for at := part; at.Parent != nil && !at.Block && at.Text() == part.Text(); at = at.Parent {
		i := slices.Index(at.Parent.Kids, at)
		if i > 0 && at.Parent.Kids[i-1].Tag == "" && strings.ContainsFunc(at.Parent.Kids[i-1].Data, unicode.IsLetter) {
			return true
		}
	}
	return false
}

// rowOf returns a link's row or list item. Where it has none, that is the largest part around it with no look-alike that leads
// elsewhere.
func rowOf(link *dom.Node, named []*dom.Node) *dom.Node {
	if row := link.Closest("tr", "li"); row != nil && row.Text() != link.Text() && (row.Tag == "tr" || link.Closest("tr") == nil) {
		return row
	}
	row := link
	for row.Parent != nil && !slices.ContainsFunc(named, func(other *dom.Node) bool {
		return other.Attrs["href"] != link.Attrs["href"] && other.Inside(row.Parent)
	}) {
		row = row.Parent
	}
	return row
}

// leadOf returns a link's address and place. More has further marks on which its choice rests.
func (f *linkFinder) leadOf(link *dom.Node, more ...string) lead {
	parts := append([]string{f.reply.Site, f.scripts, f.target.Describe(nil), f.linkPlace(link)}, more...)
	address, err := destination(f.reply.URL, link.Attrs["href"])
	if err != nil || link.Tag != "a" || !f.hasName(link) {
		return lead{place: mark(parts...)}
	}
	route := routeMark(address, append(f.reply.values(), f.dataIn(link)))
	staysHere := strconv.FormatBool(SameAddress(link.Attrs["href"], f.reply.URL))
	place := mark(append(parts, route, staysHere)...)
	return lead{address: link.Attrs["href"], place: place, node: link, byPosition: f.target.Pick == match.ByPosition}
}

// dataIn returns a link's name if that is its item's. A fixed name, such as "View", is a part of what its address means.
func (f *linkFinder) dataIn(link *dom.Node) string {
	if f.target.Name != "" && len(words.Slots(f.target.Name)) == 0 {
		return ""
	}
	return nameOf(link)
}

// leadsByPosition returns the links of the item at the target's place, in each list that has the target's shape.
func (f *linkFinder) leadsByPosition(page *dom.Page) (leads []lead) {
	links := map[*dom.Node][]*dom.Node{} // by their items
	var containers []*dom.Node
	for node := range page.Root.All() {
		if node.Tag != "a" || !f.hasName(node) {
			continue
		}
		item := itemOf(node, f.target.Shape)
		if item == nil {
			continue
		}
		links[item] = append(links[item], node)
		if !slices.Contains(containers, item.Parent) {
			containers = append(containers, item.Parent)
		}
	}

	for _, container := range containers {
		items := slices.DeleteFunc(container.Elements(), func(item *dom.Node) bool { return links[item] == nil })
		if f.target.Index >= len(items) {
			continue
		}
		var pool []match.Candidate
		for i, item := range items {
			pool = append(pool, f.itemCandidate(links[item][0], item, i, len(items)))
		}
		if f.target.ItemDoubt(pool[f.target.Index], pool) != "" {
			continue
		}
		item := items[f.target.Index]
		for i, link := range links[item] {
			leads = append(leads, f.leadOf(link, strconv.Itoa(i), f.choices, f.itemPlace(item)))
		}
	}
	return leads
}

// itemOf returns the nearest part around a link that is an item of a list with some match.List.Shape, or nil.
func itemOf(link *dom.Node, shape string) *dom.Node {
	var within []string
	for item := link; item.Parent != nil; item = item.Parent {
		fits := strings.Join(append([]string{item.Parent.Tag, item.Tag}, within...), ">") == shape
		isPeer := func(other *dom.Node) bool { return other != item && hasLinkLike(other, link) }
		if fits && (item.Tag == "li" || item.Tag == "tr" || slices.ContainsFunc(item.Parent.Kids, isPeer)) {
			return item
		}
		if item.Tag != "div" && item.Tag != "span" {
			within = slices.Insert(within, 0, item.Tag)
		}
	}
	return nil
}

// itemCandidate describes a link with the texts of its item.
func (f *linkFinder) itemCandidate(link, item *dom.Node, index, count int) match.Candidate {
	candidate := candidateOf(link, nameOf(link))
	candidate.List = &match.List{Shape: f.target.Shape, Index: index, Count: count, Item: index, Rows: true}
	for _, text := range item.Texts() {
		fact := match.Fact{Kind: match.Row, Text: text.Text(), Link: text.Closest("a") != nil}
		if text.Closest(headingTags...) != nil {
			fact.Key = "heading"
		}
		candidate.Facts = append(candidate.Facts, fact)
	}
	return candidate
}
