package action

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// dialogs answers the confirm and prompt dialogs that one move opens.
type dialogs struct {
	call    Call
	move    Move
	element match.Candidate
	reply   *Answer
	asked   []string // The ids of the questions that it has answered.
}

func (a *actor) dialogsOf(found located) *dialogs {
	reply := cmp.Or(a.act.Answer, found.move.Answer, &Answer{})
	return &dialogs{call: a.act.Call, move: found.move, element: found.element, reply: reply}
}

// answer serves as a browser.Wait's. A move that has been done before accepts only the questions that it met then.
func (d *dialogs) answer(question string) (accept bool, text string, err error) {
	id := questionID(question, d.element, d.call.allVars())
	unexpected := d.move.Effect != nil && !slices.Contains(d.move.Questions, id)
	if unexpected && !d.reply.Dismiss {
		return false, "", fmt.Errorf("the page asked %q; %w", words.Shorten(question, 200), browser.ErrQuestion)
	}
	d.asked = append(d.asked, id)
	return !d.reply.Dismiss, d.call.Vars.Fill(d.reply.Text), nil
}

var wordWithDigit = regexp.MustCompile(`\S*\d\S*`)

// questionID names a dialog's question by its own words. It leaves out numbers, and what the question repeats of the
// variables and of the element's row and headings.
func questionID(question string, element match.Candidate, vars words.Vars) string {
	data := words.Vars{}
	for name, value := range vars {
		data["variable_"+name] = value
	}
	for i, fact := range element.Facts {
		if fact.Kind == match.Row || fact.Kind == match.Heading || fact.Kind == match.Section {
			data[fmt.Sprint("fact_", i)] = fact.Text
		}
	}
	ownWords := wordWithDigit.ReplaceAllString(words.Unslotted(data.Slot(question)), " ")
	return words.Digest(strings.Join(words.Split(ownWords), " "))
}
