package words

import (
	"regexp"
	"strings"
)

// These read English only. In another language, a model's own statement of how it picked decides.
var (
	superlative = regexp.MustCompile(`\b((cheap|high|low|long|short|larg|small|bigg|fast|slow|near|clos|old|earli|great|few)est|` +
		`best|worst|most|least|max|min|maximum|minimum)\b`)
	ordinal = regexp.MustCompile(`\b(first|second|third|fourth|fifth|last|top|latest|newest|\d+(st|nd|rd|th))\b`)
)

// Compares reports whether a text asks for an item that only a comparison can find, such as the cheapest.
func Compares(text string) bool {
	return superlative.MatchString(strings.Join(Split(text), " "))
}

// AsksPlace reports whether a text asks for an item by its place in a list.
func AsksPlace(text string) bool {
	return ordinal.MatchString(strings.Join(Split(text), " "))
}

// AsksLast reports whether a text asks for the end of a list.
func AsksLast(text string) bool {
	set := Set(text)
	return set["last"] || set["bottom"]
}
