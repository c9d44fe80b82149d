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
	wanted []string // the names of the things that it asks to have returned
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
	"choose select pick":             "select check click",
	"set":                            "type select check",
	"tick":                           "check",
	"untick uncheck":                 "uncheck",
	"upload attach":                  "upload",
	"download":                       "download",
	"return get give report extract read list tell": "read read_list finish",
}

const otherVerbs = `check|complete|confirm|copy|delete|fill|find|log|mark|place|remove|save|send|show|sign|sort|switch`

// clauseEnd matches between clauses. Its group is the beginning of the next.
var clauseEnd = func() *regexp.Regexp {
	verbs := otherVerbs
	for group := range stepsFor {
		verbs += "|" + strings.ReplaceAll(group, " ", "|")
	}
	return regexp.MustCompile(`(?i)(?:[.;!]\s+|\n\s*|(?:,|,?\s+and)\s+then\s+)(?:then\s+)?(\S)|(?:,\s+(?:and\s+)?|\s+(?:and|then)\s+)((?:` + verbs + `)\b)`)
}()

// clausesOf cuts a task at its own punctuation, never inside a value.
func clausesOf(task template.Task) []clause {
	var clauses []clause
	var current clause
	var own string // the clause without its values
	end := func() {
		if current.text = strings.Trim(current.text, " .\n"); current.text != "" {
			if current.steps = kindsOf(current.text); slices.Contains(current.steps, "finish") && !strings.Contains(own, "://") {
				current.wanted = wantedIn(own)
			}
			clauses = append(clauses, current)
		}
		current, own = clause{}, ""
	}
	for _, piece := range task.Pieces() {
		from := 0
		if piece.Param >= 0 && piece.Text != "" {
			current.params = append(current.params, piece.Param)
		}
		for _, at := range clauseEnd.FindAllStringSubmatchIndex(piece.Text, -1) {
			if piece.Param < 0 {
				current.text, own = current.text+piece.Text[from:at[0]], own+piece.Text[from:at[0]]
				end()
				from = max(at[2], at[4])
			}
		}
		if current.text += piece.Text[from:]; piece.Param < 0 {
			own += piece.Text[from:]
		}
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

var (
	preamble  = regexp.MustCompile(`(?i)^\W*\w+\s+(me\s+)?((an?\s+)?json\s+(object\s+)?with\s+|all\s[^,]*?\swith\s+)?`)
	separator = regexp.MustCompile(`(?i),\s+(and\s+)?|\s+and\s+`)
	qualifier = regexp.MustCompile(`(?i)\s(of|that|which|for|from|on|in|as)(\s.*)?$`)
	article   = regexp.MustCompile(`(?i)\b(the|a|an|its|their|all|every|each)\s|['’]s\b`)
)

// wantedIn lists the things that a clause asks for: price and seller in "return the price and the seller of it".
func wantedIn(text string) (names []string) {
	for _, phrase := range separator.Split(preamble.ReplaceAllString(text, ""), -1) {
		name := strings.Join(words.Split(article.ReplaceAllString(qualifier.ReplaceAllString(phrase, ""), " ")), "_")
		if name == "" || name == "json" || name == "it" || slices.Contains(names, name) {
			return nil
		}
		names = append(names, name)
	}
	return names
}
