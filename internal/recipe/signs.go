package recipe

import (
	"regexp"
	"slices"

	"github.com/rote/rote/internal/dom"
)

// These signs read English only. They can turn a hit into a miss, and never give a value.
var (
	nextPage  = regexp.MustCompile(`(?i)^\W*(next( page)?|(load|show) more( results)?|older posts)\W*$`)
	noResults = regexp.MustCompile(`(?i)^\W*(sorry\W+)?((no|0) (\w+ )?(results?|match(es)?|products|items|records)\b|nothing (was )?(found|match)|` +
		`we (could ?n.t|did ?n.t|could not) find|your search .* (did not match|found nothing))`)
)

// HasNextPage reports whether a page offers a way to more of a list.
func HasNextPage(page *dom.Page) bool {
	for node := range page.Root.All() {
		off := node.Parent != nil && slices.Contains(slices.Concat(node.Classes(), node.Parent.Classes()), "disabled")
		if _, disabled := node.Attrs["disabled"]; (node.Tag == "a" || node.Tag == "button") && !off && !disabled &&
			(node.Attrs["rel"] == "next" || nextPage.MatchString(node.Text())) {
			return true
		}
	}
	return false
}

// nothingFound returns the page's notice that a search found nothing, under which shops show other products.
func nothingFound(s scope) string {
	if !s.whole() {
		return ""
	}
	for _, text := range s.root.Texts() {
		if noResults.MatchString(text.Text()) && !text.Peripheral() && text.Closest("tr", "li", "article") == nil {
			return text.Text()
		}
	}
	return ""
}
