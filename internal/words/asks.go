package words

import (
	"regexp"
	"strings"
)

// These read English only. In another language, a model's own statement of how it picked decides.
var (
	superlative = regexp.MustCompile(`\b((cheap|high|low|long|short|larg|small|bigg|fast|slow|near|clos|old|earli|great|few)est|` +
		`best|worst|most|least|max|min|maximum|minimum)\b`)
	ordinal = regexp.MustCompile(`\b(first|second|third|fourth|fifth|last|top|latest|newest|\d+(st|nd|rd|th)|penultimate)\b`)
	fromEnd = regexp.MustCompile(`\b((second|third|fourth|fifth|next|\d+(nd|rd|th)) ((\w+ )?(to last|from (the )?(end|bottom)|from the last)|last)|` +
		`penultimate|last but)\b`)
	bound = regexp.MustCompile(`\b(than|under|over|above|below|between|at least|at most|up to|before|after|since) \d`)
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
	return (set["last"] || set["bottom"]) && !set["first"] && !set["top"]
}

// CountsFromEnd reports whether a text asks for an item some places before the last.
func CountsFromEnd(text string) bool {
	return fromEnd.MatchString(strings.Join(Split(text), " "))
}

// SetsBound reports whether a text asks only for the items within some bound, such as those under $10.
func SetsBound(text string) bool {
	return bound.MatchString(strings.Join(Split(text), " "))
}
