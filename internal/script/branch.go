package script

import (
	"cmp"
	"net/url"
	"regexp"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// Branch is a page on which a step cannot be done, and for which the code has "except branch(number)".
type Branch struct {
	Number int `json:"branch"`
	PageDigest
	// Code is a digest of the branch's code. Two pages that needed the same code are of one kind.
	Code string `json:"code"`
}

// PageDigest identifies a kind of page by digests of what is not data on it. A digest is "" if its part has turned out to
// be data, and it then fits any page.
type PageDigest struct {
	Route   string `json:"route,omitempty"`
	Heading string `json:"heading,omitempty"`
	// Controls digests the names of the buttons and fields.
	Controls string `json:"controls,omitempty"`
	Links    string `json:"links,omitempty"`
	Text     string `json:"text,omitempty"`
}

// figure matches a word with a digit in it.
var figure = regexp.MustCompile(`\w*\d[\w-]*`)

// DigestPage returns the digest of a page with this route. The function slotted puts slots in the place of the run's values.
func DigestPage(page *dom.Page, route string, slotted func(text string) string) PageDigest {
	withoutData := func(text string) string {
		return words.Fold(figure.ReplaceAllString(words.Unslotted(slotted(text)), ""))
	}
	var heading string
	var controls, links, texts []string
	for node := range page.Root.All() {
		if node.Peripheral() {
			continue
		}
		switch {
		case node.Tag == "":
			texts = append(texts, withoutData(node.Text()))
		case node.Control != nil && node.Control.Role == "link":
			links = append(links, withoutData(node.Control.Name))
		case node.Control != nil:
			controls = append(controls, withoutData(node.Control.Name))
		}
		if node.Tag == "h1" || node.Tag == "h2" {
			heading = cmp.Or(heading, withoutData(node.Text()))
		}
	}
	if address, err := url.Parse(page.URL); err == nil {
		route += address.Hostname()
	}
	return PageDigest{
		// The space is a part of the digests that scripts have stored.
		Route:    DigestSet(" " + route),
		Heading:  DigestSet(heading),
		Controls: DigestSet(controls...),
		Links:    DigestSet(links...),
		Text:     DigestSet(texts...),
	}
}

// Covers reports whether a page is of this kind.
func (d PageDigest) Covers(page PageDigest) bool {
	return d.shared(page) == d
}

// shared returns what two pages have in common.
func (d PageDigest) shared(other PageDigest) PageDigest {
	common := func(ours, theirs string) string {
		if ours != theirs {
			return ""
		}
		return ours
	}
	return PageDigest{
		Route:    common(d.Route, other.Route),
		Heading:  common(d.Heading, other.Heading),
		Controls: common(d.Controls, other.Controls),
		Links:    common(d.Links, other.Links),
		Text:     common(d.Text, other.Text),
	}
}
