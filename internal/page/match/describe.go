package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

// Describe names the target for a person.
func (t *Target) Describe(vars words.Vars) string {
	return t.describe(vars, 1)
}

// DescribeFound names a target that has been found. It leaves out the panel and the tab, which matter only while the element is sought.
func (t *Target) DescribeFound(vars words.Vars) string {
	found := *t
	found.Anchors = slices.DeleteFunc(slices.Clone(t.Anchors), func(anchor Anchor) bool { return anchor.Kind == Panel || anchor.Kind == Tab })
	return found.Describe(vars)
}

// describe names some number of elements like the target, as in `"Delete" buttons in rows with "Bob Stone"`.
func (t *Target) describe(vars words.Vars, count int) string {
	noun, row := noun(t.Role), "a row"
	if count > 1 {
		noun, row = noun+"s", "rows"
		if strings.HasSuffix(noun, "xs") || strings.HasSuffix(noun, "chs") {
			noun = strings.TrimSuffix(noun, "s") + "es"
		}
	}
	text := noun
	switch {
	case t.NameRule == partName:
		text = fmt.Sprintf("%s with %q in its name", noun, vars.Fill(t.Name))
	case t.NameRule == anyValue:
		text = strings.Replace(noun, "element", "value", 1)
	case t.Name != "":
		text = fmt.Sprintf("%q %s", vars.Fill(t.Name), noun)
	case t.NameRule != anyName && t.NameRule != rowsOwn && t.Role != "page":
		text = "unlabelled " + noun + " like the one learned"
	}
	switch {
	case t.IndexFrom != "":
		text += " at place " + vars.Fill("%"+t.IndexFrom+"%") + " of the list"
	case t.Pick == ByPosition && t.Index == -1:
		text += " at the end of the list"
	case t.Pick == ByPosition && t.Index < 0:
		text += fmt.Sprintf(" at place %d from the end of the list", -t.Index)
	case t.Pick == ByPosition:
		text += fmt.Sprintf(" at place %d of the list", t.Index+1)
	}
	places := map[string]string{
		Row: "in " + row + " with", Dialog: "in the dialog", Column: "in the column", Frame: "in the frame",
		Field: "in " + row + " with", Above: "below " + row + " with",
		Panel: "in the panel", Tab: "in the tab", Opener: "in the menu of", Caption: "labelled", Mention: "for",
	}
	for _, anchor := range t.Anchors {
		place, ok := places[anchor.Kind]
		if !ok {
			place = "under"
		}
		if clause := fmt.Sprintf(" %s %q", place, vars.Fill(anchor.Text)); !strings.Contains(text, clause) {
			text += clause
		}
	}
	return text
}
