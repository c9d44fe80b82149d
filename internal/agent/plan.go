package agent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// clause is a part of a task that begins with a verb of its own.
type clause struct {
	text   string
	params []int
	steps  []string // the kinds of step that its verb calls for; nil if it may take any, and any number
}

// stepsFor maps the verbs that name one step to the kinds that it can be. It reads English only: any other clause
// is left to the model whole.
var stepsFor = map[string]string{
	"go visit navigate":              "goto click",
	"fetch":                          "fetch read read_list finish",
	"open click submit follow close": "click goto",
	"press":                          "press click",
	"type enter write":               "type",
	"search look add":                "type click",
	"choose select pick set tick check uncheck": "select check uncheck click",
	"upload attach": "upload",
	"download":      "download",
	"return get give report extract read list tell": "read read_list finish",
}

const otherVerbs = `complete|confirm|copy|delete|fill|find|log|mark|place|remove|save|send|show|sign|sort|switch`

// clauseEnd matches between clauses. Its group is the beginning of the next.
var clauseEnd = func() *regexp.Regexp {
	verbs := otherVerbs
	for group := range stepsFor {
		verbs += "|" + strings.ReplaceAll(group, " ", "|")
	}
	return regexp.MustCompile(`(?i)(?:[.;!]\s+|\n\s*|,?\s+(?:and\s+)?then\s+)(?:then\s+)?(\S)|(?:,\s+(?:and\s+)?|\s+and\s+)((?:` + verbs + `)\b)`)
}()

// clausesOf cuts a task at its own punctuation, never inside a value.
func clausesOf(task template.Task) []clause {
	var clauses []clause
	var current clause
	end := func() {
		if current.text = strings.Trim(current.text, " .\n"); current.text != "" {
			current.steps = kindsOf(current.text)
			clauses = append(clauses, current)
		}
		current = clause{}
	}
	for _, piece := range task.Pieces() {
		from := 0
		if piece.Param >= 0 && piece.Text != "" {
			current.params = append(current.params, piece.Param)
		}
		for _, at := range clauseEnd.FindAllStringSubmatchIndex(piece.Text, -1) {
			if piece.Param < 0 {
				current.text += piece.Text[from:at[0]]
				end()
				from = max(at[2], at[4])
			}
		}
		current.text += piece.Text[from:]
	}
	if end(); len(clauses) == 0 {
		return []clause{{text: task.Text()}}
	}
	return clauses
}

func kindsOf(text string) []string {
	said := words.Split(text)
	if slices.Contains(said, "each") && !slices.Contains(said[:1], "return") { // A loop needs code.
		return nil
	}
	for group, kinds := range stepsFor {
		if len(said) > 0 && slices.Contains(strings.Fields(group), said[0]) {
			return strings.Fields(kinds)
		}
	}
	return nil
}
