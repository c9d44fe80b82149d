package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

// guide leads a small model through a task one clause at a time. Such a model cannot keep its place in a task, or
// choose among twenty kinds of step, but it can say which field "the customer name" is. So it is offered only the
// steps and texts that the current clause calls for, until those have failed.
type guide struct {
	clauses  []clause
	at       int
	done     []string // the kinds of step that have succeeded in the current clause
	spurned  []string // controls that have failed in it
	failures int      // in the current clause
}

// patientFailures is how often the offered steps may fail before all are offered.
const patientFailures = 2

func (g *guide) clause() clause { return g.clauses[g.at] }
func (g *guide) last() bool     { return g.at == len(g.clauses)-1 }

func (g *guide) hasRead() bool {
	return slices.Contains(g.done, "read") || slices.Contains(g.done, "read_list")
}

// leading reports whether there is a guide, and its offers have not yet failed the model.
func (g *guide) leading() bool { return g != nil && g.failures < patientFailures }

func (g *guide) advance() {
	if !g.last() {
		*g = guide{clauses: g.clauses, at: g.at + 1}
	}
}

func (a *agent) nextClause(context.Context, step) error {
	a.guide.advance()
	return nil
}

// noteOutcome moves on when a clause that names one step has had it, and has used its values.
func (a *agent) noteOutcome(s step, err error) {
	g := a.guide
	switch {
	case g == nil || s.Do == "next_part" || s.Do == "look":
	case err != nil:
		g.failures, g.spurned = g.failures+1, append(g.spurned, s.Element)
	default:
		g.done = append(g.done, s.Do)
		if slices.Contains(g.clause().steps, s.Do) && len(a.unusedInClause()) == 0 {
			g.advance()
		}
	}
}

func (a *agent) unusedInClause() (values []string) {
	for _, i := range a.guide.clause().params {
		if a.used[i] == 0 {
			values = append(values, a.Task.Params[i])
		}
	}
	return values
}

// offers reports whether the model may take a kind of step now.
func (a *agent) offers(kind string) bool {
	g := a.guide
	if g == nil {
		return kind != "next_part"
	}
	c := g.clause()
	wanted, reads := c.steps, slices.Contains(c.steps, "finish")
	switch {
	case len(a.opened) == 0 && len(a.Task.URLs()) > 0 && g.leading():
		return kind == "fetch" && (reads || wanted == nil) || kind == "goto" && !words.Has(c.text, "fetch")
	case kind == "next_part":
		return !g.last() && (wanted == nil && len(g.done) > 0 || !g.leading())
	case kind == "nothing":
		return g.last()
	case kind == "finish" && !g.last():
		return false
	case wanted == nil || !g.leading() || len(a.opened) == 0:
		return true
	case reads:
		return a.offersInReading(kind)
	case len(g.done) > 0 && len(a.unusedInClause()) == 0: // The task's last clause is done.
		return kind == "finish"
	case kind == "goto":
		return slices.Contains(wanted, kind) && strings.Contains(c.text, "://")
	case strings.Contains(c.text, "://") && slices.Contains(wanted, "goto"):
		return false
	}
	return slices.Contains(wanted, kind) || len(g.done) > 0 && kind != "answer"
}

// offersInReading decides for a clause that asks for a result: read once, then finish.
func (a *agent) offersInReading(kind string) bool {
	c := a.guide.clause()
	switch {
	case kind == "fetch":
		return slices.Contains(c.steps, kind) && len(a.guide.done) == 0
	case a.view == nil || a.guide.hasRead():
		return kind == "finish" || !a.guide.last() || words.Compares(c.text) && kind == "python"
	case slices.ContainsFunc(a.unusedInClause(), func(value string) bool { return !words.Has(a.view.Page.Root.Text(), value) }) && !asksForList(c.text):
		return kind != "finish" && kind != "answer" // What it asks about is on another page.
	case asksForList(c.text) || words.Compares(c.text):
		return kind == "read_list"
	}
	return kind == "read"
}

func asksForList(text string) bool {
	said := words.Set(text)
	return said["all"] || said["every"] || said["each"] || said["list"]
}

// texts returns what the current clause may have the model enter, or nil for any text.
func (a *agent) texts() []string {
	if !a.guide.leading() {
		return nil
	}
	texts := a.unusedInClause()
	for _, name := range a.env.Secrets.Names() {
		if words.Has(a.guide.clause().text, strings.ReplaceAll(name, "_", " ")) || words.Has(a.guide.clause().text, name) {
			texts = append(texts, secret.Tag(name))
		}
	}
	return texts
}

// mayPressEnter keeps a small model from sending a form by Enter when the clause only says to fill it in.
func (a *agent) mayPressEnter() bool {
	return a.guide == nil || !slices.Equal(a.guide.clause().steps, []string{"type"})
}

// labels returns the controls with these roles that the model may operate. If the clause has a value that is some
// control's name, a click on any other would leave the value unused.
func (a *agent) labels(roles []string, takesText bool) []string {
	labels := a.view.Labels(roles...)
	if a.guide == nil {
		return labels
	}
	labels = slices.DeleteFunc(labels, func(label string) bool { return slices.Contains(a.guide.spurned, label) })
	if !a.guide.leading() || takesText {
		return labels
	}
	named := func(label string) bool {
		return slices.ContainsFunc(a.unusedInClause(), func(value string) bool { return words.Has(label, value) })
	}
	if !slices.ContainsFunc(a.view.Labels(), named) {
		return labels
	}
	return slices.DeleteFunc(labels, func(label string) bool { return !named(label) })
}

// entries returns the schema of a list of objects with two properties, a name and what goes with it. Where the clause
// names what it wants, the list has one entry for each name, and the model has only to fill in the second property.
func (a *agent) entries(first, second string, least int, choices func(name string) []string) schema.Object {
	entry := func(name schema.Object, options []string) schema.Object {
		return schema.Record(schema.Prop(first, name), schema.Prop(second, a.env.Model.Choices(options)))
	}
	list := schema.ListOf(entry(schema.Of("string"), choices(""))).With("minItems", least)
	if a.guide == nil {
		return list
	}
	names := a.wantedNames()
	if !a.guide.leading() || len(names) == 0 || len(choices("")) == 0 {
		const most = 12 // A small model would go on for ever.
		return list.With("maxItems", most)
	}
	fixed := make([]any, len(names))
	for i, name := range names {
		fixed[i] = entry(schema.OneOf(name), choices(name))
	}
	return schema.Of("array").With("prefixItems", fixed).With("minItems", len(fixed)).With("maxItems", len(fixed))
}

func (a *agent) wantedNames() (names []string) {
	if a.Schema == nil {
		return a.guide.clause().wanted
	}
	shape := a.Schema.Shape
	if shape.Item != nil {
		shape = shape.Item
	}
	for _, field := range shape.Fields {
		if field.Fields != nil || field.Item != nil {
			return nil
		}
		names = append(names, field.Name)
	}
	return names
}

// likeliest returns the sources whose labels have most of a name's words, or all if none has any.
func likeliest(labels []string, name string) []string {
	wanted, best := words.Set(name), 0
	for _, label := range labels {
		best = max(best, words.Shared(label, wanted))
	}
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return words.Shared(label, wanted) < best })
}
