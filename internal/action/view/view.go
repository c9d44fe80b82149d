// Package view writes a page as text for a model, and finds the element that the model names. It does no I/O.
package view

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// How much of a page a model is shown, in bytes.
const (
	SmallBudget = 1500
	LargeBudget = 24000
)

// View is a page as a model sees it: a line for each block or row, with its controls written as [role: label].
type View struct {
	Page    *dom.Page
	Partial bool // lines are left out

	lines    []*line
	controls []*control // those shown
	mask     func(string) string
}

// Options say what a View keeps of a page that is too long, and what it hides.
type Options struct {
	Topic  string // Lines that share words with it are kept first.
	Sought string // Lines that have these words are kept before all others.
	Budget int    // The most bytes to show.
	// Mask replaces the secrets in a text.
	Mask func(string) string
}

// New describes a snapshot that was taken with its controls.
func New(page *dom.Page, options Options) *View {
	topic, sought, budget, mask := options.Topic, options.Sought, options.Budget, options.Mask
	asked := words.Set(topic)
	writer := &lineWriter{mask: mask, longest: budget / 6, links: asked["link"] || asked["links"] || asked["href"] || asked["urls"] || asked["uri"]}
	v := &View{Page: page, lines: writer.linesOf(page), mask: mask}
	v.trim(words.Telling(topic), words.Set(sought), budget)
	for _, l := range v.lines {
		if l.shown {
			v.controls = append(v.controls, l.controls...)
		}
	}
	return v
}

// trim decides which lines are shown.
func (v *View) trim(topic, sought map[string]bool, budget int) {
	// A word that stands in many lines says little of any.
	spread := map[string]int{}
	for _, l := range v.lines {
		for word := range words.Set(l.String()) {
			spread[word]++
		}
	}
	rows := map[*dom.Node]int{}
	for _, l := range v.lines {
		for word := range words.Set(l.String()) {
			if topic[word] {
				l.worth += 6 / float64(spread[word])
			}
			if sought[word] {
				l.worth += 20
			}
		}
		l.worth += l.ownWorth()
		if l.list != nil {
			const examples = 3 // rows are enough to show how a list is built
			if rows[l.list]++; rows[l.list] > examples {
				l.worth--
			}
		}
	}
	// A value is of no use without the label above it, nor a row without its table's header.
	for i, l := range v.lines {
		if i > 0 && l.list == nil && v.lines[i-1].list == nil && !l.peripheral {
			l.bonus = v.lines[i-1].worth / 4
		}
		if l.header != nil {
			l.header.bonus = max(l.header.bonus, l.worth-l.header.worth)
		}
	}
	ranked := slices.Clone(v.lines)
	slices.SortStableFunc(ranked, func(a, b *line) int { return cmp.Compare(b.worth+b.bonus, a.worth+a.bonus) })
	for _, l := range ranked {
		if budget -= len(l.String()) + 1; budget < 0 {
			v.Partial = true
			return
		}
		l.shown = true
	}
}

var pageTags = strings.NewReplacer("<page>", "(page)", "</page>", "(/page)")

// String is the text for the model. The fields' contents come last, so that the beginning stays the same while a
// form is filled in, and a provider can reuse its work on it.
func (v *View) String() string {
	out := []string{"URL: " + v.mask(v.Page.URL), "Title: " + v.mask(v.Page.Title)}
	for _, l := range v.lines {
		if l.shown {
			out = append(out, l.String())
		} else if out[len(out)-1] != "…" {
			out = append(out, "…")
		}
	}
	for _, c := range v.controls {
		switch state := c.node.Control; {
		case state.Checked:
			out = append(out, fmt.Sprintf("(%s is checked)", c.label))
		case state.Value != "":
			out = append(out, fmt.Sprintf("(%s holds: %s)", c.label, words.Shorten(v.mask(words.Clean(state.Value)), 200)))
		}
	}
	return "<page>\n" + pageTags.Replace(strings.Join(out, "\n")) + "\n</page>\n"
}

// Closest returns the few shown lines that share most with a text and hold the values, a row with its table's header, or "".
func (v *View) Closest(text string, values []string) string {
	const most = 3
	wanted := words.Telling(text)
	shared := func(l *line) int {
		count := words.Shared(l.String(), wanted)
		if l.holds(values) {
			count += 2
		}
		return count
	}
	lines := slices.DeleteFunc(slices.Clone(v.lines), func(l *line) bool { return !l.shown || shared(l) == 0 })
	slices.SortStableFunc(lines, func(a, b *line) int { return shared(b) - shared(a) })
	var out []string
	for _, l := range lines[:min(len(lines), most)] {
		for _, each := range []*line{l.header, l} {
			if each != nil && !slices.Contains(out, each.String()) {
				out = append(out, each.String())
			}
		}
	}
	if len(out) == 0 {
		return ""
	}
	return "<page>\n" + pageTags.Replace(strings.Join(out, "\n")) + "\n</page>\n"
}

// Labels returns the labels of the enabled controls that are shown and have one of the roles, or with no roles any.
func (v *View) Labels(roles ...string) []string {
	var labels []string
	for _, c := range v.controls {
		if !c.node.Control.Disabled && (len(roles) == 0 || slices.Contains(roles, c.node.Control.Role)) {
			labels = append(labels, c.label)
		}
	}
	return labels
}

// Element returns the control with this label, else the one element with this text, else nil.
func (v *View) Element(label string) *dom.Node {
	var texts []*dom.Node
	for _, exact := range []bool{true, false} {
		for _, l := range v.lines {
			for _, c := range l.controls {
				if c.label == label || !exact && (words.Fold(c.label) == words.Fold(label) || strings.Trim(c.String(), "[]") == strings.Trim(label, "[]")) {
					return c.node
				}
			}
		}
	}
	for _, text := range v.Page.Root.Texts() {
		if own := text.Parent.Text(); len(own) < 4*len(label)+100 && words.Fold(v.mask(own)) == words.Fold(label) && !slices.Contains(texts, text.Parent) {
			texts = append(texts, text.Parent)
		}
	}
	if len(texts) != 1 {
		return nil
	}
	return texts[0]
}

// figures matches the numbers, amounts and codes within a text.
var figures = regexp.MustCompile(`[\p{Sc}\pL]*\d([\pL\d.,/:-]*[\pL\d])?%?`)

// Texts returns the distinct values in the shown lines, as the model sees them. It keeps to the rows of lists if
// listed, and to the rows of tables that hold one of the texts about, provided that there are such rows.
func (v *View) Texts(listed bool, about []string) []string {
	lines := slices.DeleteFunc(slices.Clone(v.lines), func(l *line) bool { return !l.shown })
	texts := []string{v.mask(v.Page.URL), v.mask(v.Page.Title)}
	if rows := slices.DeleteFunc(slices.Clone(lines), func(l *line) bool {
		isItem := l.list != nil && !l.peripheral && (l.header != nil || l.list.Tag != "table")
		return !isItem || !listed && (l.header == nil || !l.holds(about))
	}); len(rows) > 0 {
		lines, texts = rows, nil
	}
	for _, l := range lines {
		for _, text := range l.values {
			texts = append(append(texts, text), figures.FindAllString(text, 4)...)
		}
	}
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
}

// Whole returns the page's own text for one that the view has shortened or masked.
func (v *View) Whole(text string) string {
	start, cut := strings.CutSuffix(strings.TrimSuffix(text, "..."), "…")
	cut = cut || strings.HasSuffix(text, "...")
	candidates := []string{v.Page.URL, v.Page.Title}
	for _, l := range v.lines {
		candidates = append(candidates, l.wholes...)
	}
	for _, whole := range candidates {
		if masked := v.mask(whole); masked == text || cut && start != "" && strings.HasPrefix(masked, start) {
			return whole
		}
	}
	return text
}

// Text returns all the text of a page, a line for each block or row.
func Text(page *dom.Page) string {
	var out []string
	for _, l := range (&lineWriter{mask: func(text string) string { return text }, longest: math.MaxInt32}).linesOf(page) {
		out = append(out, l.String())
	}
	return strings.Join(out, "\n")
}

// Mask hides in a text what the view hides in the page.
func (v *View) Mask(text string) string { return v.mask(text) }
