package evidence

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/words"
)

// These stand in a route for a segment that is data.
const (
	// anySegment is an id, or is made of the run's values.
	anySegment = "*"
	// pageSegment stands in the page's own address too.
	pageSegment = "~"
)

// route returns an address's path without its data.
func (c Context) route(address string) string {
	data := words.Set(strings.Join(c.data(), " "))
	ofPage := segmentsOf(c.PageURL)
	segments := segmentsOf(address)
	for i, segment := range segments {
		switch {
		case looksLikeID(segment):
			segments[i] = anySegment
		case slices.Contains(ofPage, segment):
			segments[i] = pageSegment
		case words.Shared(segment, data) == len(words.Set(segment)):
			segments[i] = anySegment
		}
	}
	return "/" + strings.Join(segments, "/")
}

func segmentsOf(address string) []string {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	return strings.FieldsFunc(parsed.Path, func(r rune) bool { return r == '/' })
}

// looksLikeID reports whether a text has a digit, or changes its letter case more often than words do.
func looksLikeID(text string) bool {
	const maxHumps = 3
	humps := 0
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			humps++
		}
		previous = r
	}
	return humps > maxHumps || strings.ContainsFunc(text, unicode.IsDigit)
}

// fitsRoute reports whether an address has a learned route. A word of the route may happen to be one of this run's values,
// so it is compared with the segment as it is.
func (c Context) fitsRoute(address, learned string) bool {
	wanted := strings.FieldsFunc(learned, func(r rune) bool { return r == '/' })
	found := strings.FieldsFunc(c.route(address), func(r rune) bool { return r == '/' })
	segments := segmentsOf(address)
	if len(segments) != len(wanted) {
		return false
	}
	for i, segment := range wanted {
		isData := found[i] == anySegment || found[i] == pageSegment
		if segment != segments[i] && segment != anySegment && (segment != pageSegment || !isData) {
			return false
		}
	}
	return true
}

func pathOf(address string) string {
	return "/" + strings.Join(segmentsOf(address), "/")
}
