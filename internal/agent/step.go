package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

// step is the model's choice. Which fields are set depends on Do.
type step struct {
	Do                      string
	URL                     string
	Element, Pick           string
	Write, Enter            bool
	Dismiss, Gone, Optional bool
	Onto, By                string
	Options                 []string
	Text, Option, Key, File string
	How, Direction, Words   string
	Number, Seconds         int
	Fields                  []field
	FirstItem               []field `json:"first_item"`
	Name, Keep, Next, Count string
	Question, About         string
	Code, Reason            string
	Result                  []output
}

// nameElements puts each element's label in place of its reference, which would mean nothing in the history of a later page.
func (s *step) nameElements(labelOf func(reference string) string) {
	s.Element = labelOf(s.Element)
	s.Onto = labelOf(s.Onto)
	for i := range s.Fields {
		s.Fields[i].Element = labelOf(s.Fields[i].Element)
	}
}

// field is a value that the model has read on the page, under a Name, or that it enters in an Element.
type field struct{ Name, Element, Value string }

// output is one key of the result, and the variable that it comes from.
type output struct{ Key, From string }

// maxFieldShown is how much of a field's value a step's description has, in characters.
const maxFieldShown = 60

// String describes the step for the model and for people.
func (s step) String() string {
	if s.Code != "" {
		return s.Do + "\n    " + strings.ReplaceAll(strings.TrimSpace(s.Code), "\n", "\n    ")
	}
	parts := []string{s.Do, s.How, s.Direction, s.URL, s.Key, s.Count, s.Name}
	quoted := func(prefix, text string) {
		if text != "" {
			parts = append(parts, prefix+`"`+text+`"`)
		}
	}
	for _, text := range append([]string{s.Text, s.Option, s.File, s.Words, s.Question, s.Reason}, s.Options...) {
		quoted("", text)
	}
	if slices.Contains([]string{"type", "keys", "select", "select_many", "upload"}, s.Do) {
		quoted("in ", s.Element)
	} else {
		quoted("", s.Element)
	}
	for _, each := range append(s.Fields, s.FirstItem...) {
		parts = append(parts, each.Name+each.Element+`="`+words.Shorten(each.Value, maxFieldShown)+`"`)
	}
	for _, each := range s.Result {
		parts = append(parts, strings.TrimPrefix(each.Key+"="+each.From, "="))
	}
	quoted("keep ", s.Keep)
	quoted("next ", s.Next)
	quoted("onto ", s.Onto)
	quoted("by ", s.By)
	if s.Gone {
		parts = append(parts, "to go")
	}
	if s.Seconds != 0 {
		parts = append(parts, fmt.Sprintf("for up to %d seconds", s.Seconds))
	}
	if s.Dismiss {
		parts = append(parts, "and dismiss it")
	}
	if s.Enter {
		parts = append(parts, "and press Enter")
	}
	if s.Number > 0 {
		parts = append(parts, fmt.Sprint(s.Number))
	}
	return words.Clean(strings.Join(parts, " "))
}
