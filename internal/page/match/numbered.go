package match

import (
	"regexp"
	"strings"

	"github.com/rote/rote/internal/words"
)

// A link may be a record's title with its number and other data, such as "#10: task: Wet floor (new)", and lead to /tickets/10.
// Only the value counts in such a name. But the rest must keep its layout, or else "Re: Wet floor" would do too.

var (
	lastNumber = regexp.MustCompile(`([^/]*/[^/]*?)(\d+)(\D*)$`)
	bracketed  = regexp.MustCompile(`\([^()]*\)|\[[^\[\]]*\]`)
)

// numberedLayout digests how such a link is built around a value, and what kind of address it has. It is "" for any other element,
// and if no punctuation sets the value apart.
func (c Candidate) numberedLayout(value string) string {
	name := words.Fold(c.Name)
	spans := words.Find(name, words.Fold(value))
	address := lastNumber.FindStringSubmatch(c.destination())
	if address == nil || !isPhrase(name, words.Fold(value)) {
		return ""
	}
	before, after := name[:spans[0][0]], name[spans[0][1]:]
	kind, id, tail := address[1], address[2], address[3]
	if !words.Has(strings.Join(number.FindAllString(before+" "+after, -1), " "), id) {
		return ""
	}
	return shortDigest(breaksIn(before), breaksIn(after), kind, strings.Repeat("/", strings.Count(tail, "/")))
}

// breaksIn returns the marks that part a text's phrases. What stands in brackets counts as one.
func breaksIn(text string) string {
	return strings.Join(breaks.FindAllString(bracketed.ReplaceAllString(text, "()"), -1), "")
}
