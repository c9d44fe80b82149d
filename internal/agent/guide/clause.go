package guide

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// Clause is a part of a task that begins with a verb of its own.
type Clause struct {
	Text string
	// Params has the indexes of the parameters in it.
	Params []int
	// Steps are the kinds of step that its verb calls for. With nil it may take any kinds, and any number of steps.
	Steps []string
	// Wanted names the things that it asks to have returned.
	Wanted []string
}

// CallsFor reports whether the clause's verb calls for a kind of step.
func (c Clause) CallsFor(kind string) bool {
	return slices.Contains(c.Steps, kind)
}

// AsksForResult reports whether the clause says what to return.
func (c Clause) AsksForResult() bool {
	return c.CallsFor("finish")
}

func (c Clause) asksForList() bool {
	said := words.Set(c.Text)
	return said["all"] || said["every"] || said["each"] || said["list"]
}

func (c Clause) hasAddress() bool {
	return strings.Contains(c.Text, "://")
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

// otherVerbs begin a clause too, but name no single step.
const otherVerbs = `check|complete|confirm|copy|delete|fill|find|log|mark|place|remove|save|send|show|sign|sort|switch`

// clauseEnd matches between clauses. One of its two groups is the beginning of the next.
var clauseEnd = func() *regexp.Regexp {
	verbs := otherVerbs
	for group := range stepsFor {
		verbs += "|" + strings.ReplaceAll(group, " ", "|")
	}
	newSentence := `(?:[.;!]\s+|\n\s*|(?:,|,?\s+and)\s+then\s+)(?:then\s+)?(\S)`
	newVerb := `(?:,\s+(?:and\s+)?|\s+(?:and|then)\s+)((?:` + verbs + `)\b)`
	return regexp.MustCompile(`(?i)` + newSentence + `|` + newVerb)
}()

// Clauses cuts a task at its own punctuation, and never inside a value.
func Clauses(task template.Task) []Clause {
	var cutter clauseCutter
	for _, piece := range task.Pieces() {
		if piece.Param >= 0 {
			cutter.addValue(piece)
			continue
		}
		from := 0
		for _, at := range clauseEnd.FindAllStringSubmatchIndex(piece.Text, -1) {
			cutter.addWords(piece.Text[from:at[0]])
			cutter.endClause()
			from = max(at[2], at[4])
		}
		cutter.addWords(piece.Text[from:])
	}
	cutter.endClause()
	if len(cutter.clauses) == 0 {
		return []Clause{{Text: task.Text()}}
	}
	return cutter.clauses
}

type clauseCutter struct {
	clauses []Clause
	current Clause
	// ownWords is the current clause without its values.
	ownWords string
}

func (c *clauseCutter) addWords(text string) {
	c.current.Text += text
	c.ownWords += text
}

func (c *clauseCutter) addValue(piece template.Piece) {
	c.current.Text += piece.Text
	if piece.Text != "" {
		c.current.Params = append(c.current.Params, piece.Param)
	}
}

func (c *clauseCutter) endClause() {
	clause := c.current
	clause.Text = strings.Trim(clause.Text, " .\n")
	clause.Steps = kindsOf(clause.Text)
	if clause.AsksForResult() && !strings.Contains(c.ownWords, "://") {
		clause.Wanted = wantedIn(c.ownWords)
	}
	if clause.Text != "" {
		c.clauses = append(c.clauses, clause)
	}
	c.current = Clause{}
	c.ownWords = ""
}

func kindsOf(text string) []string {
	said := words.Split(text)
	if len(said) == 0 {
		return nil
	}
	verb := said[0]
	if verb != "return" && slices.Contains(said, "each") { // A loop needs code.
		return nil
	}
	for group, kinds := range stepsFor {
		if slices.Contains(strings.Fields(group), verb) {
			return strings.Fields(kinds)
		}
	}
	return nil
}

// These match the parts of a clause that are not the names of what it asks for.
var (
	preamble  = regexp.MustCompile(`(?i)^\W*\w+\s+(me\s+)?((an?\s+)?json\s+(object\s+)?with\s+|all\s[^,]*?\swith\s+)?`)
	separator = regexp.MustCompile(`(?i),\s+(and\s+)?|\s+and\s+`)
	qualifier = regexp.MustCompile(`(?i)\s(of|that|which|for|from|on|in|as)(\s.*)?$`)
	article   = regexp.MustCompile(`(?i)\b(the|a|an|its|their|all|every|each)\s|['’]s\b`)
)

// wantedIn lists the things that a clause asks for: price and seller in "return the price and the seller of it".
func wantedIn(text string) []string {
	var names []string
	for _, phrase := range separator.Split(preamble.ReplaceAllString(text, ""), -1) {
		phrase = qualifier.ReplaceAllString(phrase, "")
		phrase = article.ReplaceAllString(phrase, " ")
		name := strings.Join(words.Split(phrase), "_")
		if name == "" || name == "json" || name == "it" || slices.Contains(names, name) {
			return nil
		}
		names = append(names, name)
	}
	return names
}
