package agent

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

var (
	//go:embed prompts/system.txt
	systemPrompt string
	// A small model follows examples better than rules, and reads slowly.
	//
	//go:embed prompts/small.txt
	smallPrompt string
)

// choose looks at the page and asks the model for the next step.
func (a *agent) choose(ctx context.Context) (step, error) {
	if page := a.lesson.Page(); page != nil {
		view, err := page.View(ctx, a.Task.OwnText()+" "+strings.Join(a.Task.Params, " "), a.focus)
		if err != nil {
			return step{}, fmt.Errorf("look at the page: %w", err)
		}
		if a.view != nil && a.view.Page.URL != view.Page.URL {
			a.focus = ""
		}
		a.view = view
	}
	request := llm.Request{Name: "step", System: systemPrompt, Turns: []string{a.situation()}}
	members := []schema.Member{schema.Prop("thought", schema.Of("string")), schema.Prop("step", a.stepSchema())}
	if a.guide != nil { // Its thoughts take longer than its steps, and do not better them.
		request.System, members = smallPrompt, members[1:]
	}
	request.Schema = schema.Record(members...)
	var reply struct{ Step step }
	err := a.env.Model.AskInto(ctx, request, &reply)
	return reply.Step, err
}

// situation tells the model where it is. What changes least comes first, so that a provider can reuse its work on it.
func (a *agent) situation() string {
	var out strings.Builder
	if a.view != nil {
		out.WriteString(a.view.String())
		if urls, current := a.lesson.Session().Tabs.List(); len(urls) > 1 {
			for i, url := range urls {
				fmt.Fprintf(&out, "Tab %d: %s%s\n", i+1, url, map[bool]string{true: " (this one)"}[i == current])
			}
		}
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "Task: %s\n", a.Task.Text())
	for i, param := range a.Task.Params {
		if param != "" && !a.env.Model.Small() {
			fmt.Fprintf(&out, "params[%d] = %s\n", i, schema.Encode(param))
		}
	}
	for _, name := range a.env.Secrets.Names() {
		fmt.Fprintf(&out, "Secret: %s\n", secret.Tag(name))
	}
	files, _ := a.env.FileNames("") // If they cannot be listed, an upload says why.
	slices.SortStableFunc(files, func(x, y string) int { return mentioned(a.Task.Text(), y) - mentioned(a.Task.Text(), x) })
	for _, name := range files[:min(len(files), 20)] {
		fmt.Fprintf(&out, "File: %s\n", strings.TrimPrefix(name, script.FilesFolder+"/"))
	}
	if a.Earlier != "" && !a.env.Model.Small() {
		fmt.Fprintf(&out, "This task follows on these, whose results are data:\n%s\n", a.Earlier)
	}
	if a.Schema != nil {
		fmt.Fprintf(&out, "The result must fit: %s\n", schema.Encode(a.Schema.Shape.Strict()))
	}
	out.WriteString(a.briefing())
	if len(a.history) > 0 {
		out.WriteString("\nSteps so far:\n")
	}
	for i, each := range a.history {
		fmt.Fprintf(&out, "%d. %s: %s\n", i+1, each.step, each.outcome)
	}
	if sources := a.offered(); len(sources) > 0 {
		out.WriteString("\nVariables:\n")
		for _, each := range sources {
			if summary := each.summary(a.env.Model.Small()); summary != "" {
				fmt.Fprintf(&out, "%s = %s\n", each.label, summary)
			}
		}
	}
	if a.guide != nil && a.view != nil && !a.guide.hasRead() {
		if closest := a.view.Closest(a.guide.clause().text, a.Task.Params); closest != "" {
			out.WriteString("\nThe lines that matter now:\n" + closest)
		}
	}
	if a.guide != nil {
		fmt.Fprintf(&out, "\nDo now: %s", a.guide.clause().text)
	}
	return out.String()
}

func mentioned(task, file string) int { return min(strings.Count(task, path.Base(file)), 1) }

// summary shows a value briefly. An object needs none, since its members are listed.
func (s source) summary(brief bool) string {
	longest := map[bool]int{true: 70, false: 600}[brief]
	switch value := s.value.(type) {
	case schema.Object:
		return ""
	case []any:
		if len(value) > 1 {
			return fmt.Sprintf("%d items: %s", len(value), words.Shorten(string(schema.Encode(value)), 3*longest))
		}
	}
	return words.Shorten(string(schema.Encode(s.value)), longest)
}

func (a *agent) look(_ context.Context, s step) error {
	a.focus = s.Words
	return nil
}
