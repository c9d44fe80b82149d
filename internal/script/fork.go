package script

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/words"
)

// Fork is a page on which a step cannot be done, and for which the code has a branch. The page is known by digests of
// what is not data on it; one that is "" has turned out to be.
type Fork struct {
	Branch   int    `json:"branch"`
	Route    string `json:"route,omitempty"`
	Heading  string `json:"heading,omitempty"`
	Controls string `json:"controls,omitempty"` // the names of its buttons and fields
	Links    string `json:"links,omitempty"`
	Text     string `json:"text,omitempty"`
	Code     string `json:"code"` // of the branch
}

func (f Fork) covers(page Fork) bool {
	fits := func(known, seen string) bool { return known == "" || known == seen }
	return fits(f.Route, page.Route) && fits(f.Heading, page.Heading) && fits(f.Controls, page.Controls) &&
		fits(f.Links, page.Links) && fits(f.Text, page.Text)
}

// widened drops what differs between two pages that needed the same branch.
func (f Fork) widened(other Fork) Fork {
	for own, theirs := range map[*string]string{
		&f.Route: other.Route, &f.Heading: other.Heading, &f.Controls: other.Controls, &f.Links: other.Links, &f.Text: other.Text,
	} {
		if *own != theirs {
			*own = ""
		}
	}
	return f
}

// fork is the error that takes a script into a branch.
type fork struct {
	Branch int `json:"branch"`
	miss   *action.Miss
}

func (f *fork) Error() string { return fmt.Sprintf("%v, on the page of branch %d", f.miss, f.Branch) }

// forkOf returns a *fork if the page is one for which a call has a branch.
func (h *Host) forkOf(ctx context.Context, call *Call, miss *action.Miss) error {
	if len(call.step.Forks) == 0 {
		return nil
	}
	page, err := h.pageMark(ctx)
	for _, known := range slices.Backward(call.step.Forks) {
		if err == nil && known.covers(page) && strings.Contains(h.file.Code, fmt.Sprintf("branch(%d)", known.Branch)) {
			return &fork{known.Branch, miss}
		}
	}
	return err
}

func (h *Host) pageMark(ctx context.Context) (Fork, error) {
	page, err := h.page.Snapshot(ctx, action.Scope{}, true)
	if err != nil {
		return Fork{}, err
	}
	values := h.env.values()
	bare := func(text string) string {
		return words.Fold(varying.ReplaceAllString(words.Unslotted(values.Slot(h.env.Secrets.Mask(text))), ""))
	}
	var heading string
	var controls, links, texts []string
	for node := range page.Root.All() {
		switch {
		case node.Peripheral():
		case node.Tag == "":
			texts = append(texts, bare(node.Text()))
		case node.Control != nil && node.Control.Role == "link":
			links = append(links, bare(node.Control.Name))
		case node.Control != nil:
			controls = append(controls, bare(node.Control.Name))
		}
		if heading == "" && (node.Tag == "h1" || node.Tag == "h2") && !node.Peripheral() {
			heading = bare(node.Text())
		}
	}
	route := h.signature(browser.Request{URL: page.URL})
	if address, err := url.Parse(page.URL); err == nil {
		route += address.Hostname()
	}
	return Fork{Route: markOf(route), Heading: markOf(heading), Controls: markOf(controls...), Links: markOf(links...), Text: markOf(texts...)}, nil
}

// markOf digests a set of texts.
func markOf(texts ...string) string {
	return words.Digest(slices.Compact(slices.Sorted(slices.Values(texts)))...)[:8]
}
