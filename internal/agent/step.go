package agent

import (
	"context"
	"fmt"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// step is the model's choice. Which fields are set depends on Do.
type step struct {
	Do                      string
	URL                     string
	Element, Pick           string
	Write, Enter            bool
	Text, Option, Key, File string
	How, Direction, Words   string
	Number                  int
	Fields                  []field
	FirstItem               []field `json:"first_item"`
	Name, Keep, Next        string
	Question, About         string
	Code, Reason            string
	Result                  []output
}

type field struct{ Name, Value string }

type output struct{ Key, From string }

// String describes the step for the model and for people.
func (s step) String() string {
	parts := []string{s.Do, s.How, s.Direction, s.URL, s.Key, s.Name}
	quoted := func(prefix, text string) {
		if text != "" {
			parts = append(parts, prefix+`"`+text+`"`)
		}
	}
	for _, text := range []string{s.Text, s.Option, s.File, s.Words, s.Question, s.Reason} {
		quoted("", text)
	}
	if s.Do == "type" || s.Do == "select" || s.Do == "upload" {
		quoted("in ", s.Element)
	} else {
		quoted("", s.Element)
	}
	for _, each := range append(s.Fields, s.FirstItem...) {
		quoted(each.Name+"=", words.Shorten(each.Value, 60))
	}
	for _, each := range s.Result {
		parts = append(parts, strings.TrimPrefix(each.Key+"="+each.From, "="))
	}
	quoted("keep ", s.Keep)
	quoted("next ", s.Next)
	if s.Enter {
		parts = append(parts, "and press Enter")
	}
	if s.Number > 0 {
		parts = append(parts, fmt.Sprint(s.Number))
	}
	if text := words.Clean(strings.Join(parts, " ")); s.Code == "" {
		return text
	}
	return s.Do + "\n    " + strings.ReplaceAll(strings.TrimSpace(s.Code), "\n", "\n    ")
}

// verb is one kind of step.
type verb struct {
	// arguments returns the schema of its arguments, and whether it can be taken now.
	arguments func(a *agent) ([]schema.Member, bool)
	take      func(a *agent, ctx context.Context, s step) error
}

var (
	verbs     map[string]verb
	verbOrder []string
)

func init() {
	text := func(name string) schema.Member { return schema.Prop(name, schema.Of("string")) }
	flag := func(name string) schema.Member { return schema.Prop(name, schema.Of("boolean")) }
	add := func(name string, take func(*agent, context.Context, step) error, arguments func(a *agent) ([]schema.Member, bool)) {
		verbs[name], verbOrder = verb{arguments, take}, append(verbOrder, name)
	}
	always := func(members ...schema.Member) func(*agent) ([]schema.Member, bool) {
		return func(*agent) ([]schema.Member, bool) { return members, true }
	}
	onPage := func(members ...schema.Member) func(*agent) ([]schema.Member, bool) {
		return func(a *agent) ([]schema.Member, bool) { return members, a.view != nil }
	}
	// The argument named entered, unless "", is a text that goes into the page.
	onElement := func(roles, entered string, members ...schema.Member) func(*agent) ([]schema.Member, bool) {
		return func(a *agent) ([]schema.Member, bool) {
			if a.view == nil {
				return nil, false
			}
			labels := a.labels(strings.Fields(roles), entered != "")
			all := []schema.Member{schema.Prop("element", a.env.Model.Choices(labels))}
			if entered != "" {
				all = append(all, schema.Prop(entered, a.env.Model.Choices(a.texts())))
			}
			if entered == "text" && a.mayPressEnter() {
				all = append(all, flag("enter"))
			}
			return append(all, members...), len(labels) > 0 || !a.env.Model.Small()
		}
	}
	verbs = map[string]verb{}
	add("goto", (*agent).open, (*agent).urlArguments)
	add("fetch", (*agent).fetch, (*agent).urlArguments)
	add("click", (*agent).operate, onElement("", "", schema.Prop("pick", action.PickSchema), flag("write")))
	add("type", (*agent).operate, onElement("textbox searchbox combobox spinbutton slider", "text"))
	add("select", (*agent).operate, onElement("select", "option"))
	add("check", (*agent).operate, onElement("checkbox radio switch", ""))
	add("uncheck", (*agent).operate, onElement("checkbox switch", ""))
	add("upload", (*agent).operate, onElement("file", "file"))
	add("download", (*agent).operate, onElement("link button menuitem clickable", ""))
	add("press", (*agent).press, onPage(text("key")))
	add("point", (*agent).operate, onPage(schema.Prop("how", schema.OneOf("hover", "click", "doubleClick", "rightClick")), text("text")))
	add("back", (*agent).move, onPage())
	add("scroll", (*agent).move, onPage(schema.Prop("direction", schema.OneOf("down", "up"))))
	add("tab", (*agent).move, onPage(schema.Prop("number", schema.Of("integer"))))
	add("look", (*agent).look, onPage(text("words")))
	add("read", (*agent).read, (*agent).readArguments)
	add("read_list", (*agent).readList, (*agent).listArguments)
	add("ask", (*agent).ask, always(text("name"), text("question"), text("about")))
	add("python", (*agent).python, always(text("code")))
	add("next_part", (*agent).nextClause, always())
	add("finish", (*agent).finish, (*agent).finishArguments)
	add("nothing", (*agent).nothing, (*agent).nothingArguments)
	add("answer", (*agent).answer, always(text("text")))
	add("fail", func(_ *agent, _ context.Context, s step) error { return &gaveUp{s.Reason} }, always(text("reason")))
}

// stepSchema returns the schema of the steps that can be taken now.
func (a *agent) stepSchema() schema.Object {
	var possible, offered []schema.Object
	for _, name := range verbOrder {
		arguments, ok := verbs[name].arguments(a)
		option := schema.Record(append([]schema.Member{schema.Prop("do", schema.OneOf(name))}, arguments...)...)
		if ok && a.offers(name) {
			offered = append(offered, option)
		} else if ok {
			possible = append(possible, option)
		}
	}
	if len(offered) == 0 { // The page has nothing that the clause calls for.
		return schema.Either(possible...)
	}
	return schema.Either(offered...)
}
