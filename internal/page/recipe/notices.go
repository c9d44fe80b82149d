package recipe

import (
	"regexp"
	"slices"

	"github.com/rote/rote/internal/page/dom"
)

// These patterns read English only. They can turn a hit into a miss, and never give a value.
var (
	nextPage  = regexp.MustCompile(`(?i)^\W*(next( page)?|(load|show) more( results)?|older posts)\W*$`)
	noResults = regexp.MustCompile(`(?i)^\W*(sorry\W+)?((no|0) (\w+ )?(results?|match(es)?|products|items|records)\b|nothing (was )?(found|match)|` +
		`we (could ?n.t|did ?n.t|could not) find|your search .* (did not match|found nothing))`)
	unready     = regexp.MustCompile(`(?i)^\W*(loading|please wait|error)\b|\b((could ?n.t|could not|failed to|unable to) (be )?(load|fetch|connect)|went wrong|try again later)`)
	asksChoice  = regexp.MustCompile(`(?i)\b(chosen|selected|checked|ticked|picked)\b`)
	asksCurrent = regexp.MustCompile(`(?i)\b(active|current)\b`)
)

// HasNextPage reports whether a page offers a way to more of a list.
func HasNextPage(page *dom.Page) bool {
	for node := range page.Root.All() {
		isControl := node.Tag == "a" || node.Tag == "button"
		if isControl && !isDisabled(node) && (node.Attrs["rel"] == "next" || nextPage.MatchString(node.Text())) {
			return true
		}
	}
	return false
}

// isDisabled also goes by a class on the element or its parent, since a link has no such attribute.
func isDisabled(n *dom.Node) bool {
	_, byAttribute := n.Attrs["disabled"]
	return byAttribute || n.Parent != nil && slices.Contains(slices.Concat(n.Classes(), n.Parent.Classes()), "disabled")
}

// nothingFound returns the page's notice that a search found nothing, under which shops show other products.
func nothingFound(s scope) string {
	if !s.isPage() {
		return ""
	}
	for _, text := range s.root.Texts() {
		if noResults.MatchString(text.Text()) && !text.Peripheral() && text.Closest("tr", "li", "article") == nil {
			return text.Text()
		}
	}
	return ""
}

// unreadyNotice returns the page's notice that it is loading or has failed, beside which an empty list says nothing.
func unreadyNotice(s scope) string {
	for node := range s.root.All() {
		if node.Attrs["aria-busy"] == "true" {
			return "that it is busy"
		}
		if node.Tag == "" && unready.MatchString(node.Text()) && !node.Peripheral() {
			return show(node.Text())
		}
	}
	return ""
}

// labelsBox reports whether an element is the text of a radio button or a checkbox.
func labelsBox(n *dom.Node) bool {
	label := n.Closest("label")
	if label == nil {
		return false
	}
	near := slices.Concat(label.Kids, label.Parent.Kids)
	return slices.ContainsFunc(near, func(other *dom.Node) bool { return other.Attrs["type"] == "radio" || other.Attrs["type"] == "checkbox" })
}
