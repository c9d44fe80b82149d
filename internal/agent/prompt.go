package agent

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"strings"

	"github.com/rote/rote/internal/action/view"
	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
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

// budget bounds what a model is shown of the variables.
type budget struct {
	variables int
	// valueLength is in characters.
	valueLength int
}

var (
	capableBudget = budget{variables: 120, valueLength: 600}
	smallBudget   = budget{variables: 14, valueLength: 70}
)

// maxFilesShown bounds the workspace's files that a model is told of.
const maxFilesShown = 20

func (s *state) budget() budget {
	if s.env.Model.Small() {
		return smallBudget
	}
	return capableBudget
}

func (s *state) offeredSources() []source {
	return s.tracer.mostRelevant(s.budget().variables)
}

// choose looks at the page and asks the model for the next step.
func (a *agent) choose(ctx context.Context) (step, error) {
	if err := a.lookAtPage(ctx); err != nil {
		return step{}, fmt.Errorf("look at the page: %w", err)
	}
	a.locate(ctx)
	request := a.menu.request(a.situation(ctx))
	var reply struct{ Step step }
	err := a.askWithPicture(ctx, request, &reply)
	if shown := a.progress.View; shown != nil {
		reply.Step.nameElements(shown.Label)
	}
	return reply.Step, err
}

// request returns the question of which step to take in a situation. It asks for no reasoning in the reply: a provider
// may refuse that, and a model that reasons does so before it replies.
func (m menu) request(situation string) llm.Request {
	request := llm.Request{
		Name:     "step",
		System:   systemPrompt + view.Legend,
		Turns:    []string{situation},
		Schema:   schema.Record(schema.Prop("step", m.stepSchema())),
		Withheld: map[string]string{"restart": m.whyNoRestart()},
	}
	if m.env.Model.Small() {
		request.System = smallPrompt
	}
	return request
}

func (a *agent) lookAtPage(ctx context.Context) error {
	page, _ := a.recorder.Browser()
	if page == nil {
		return nil
	}
	topic := a.job.Task.OwnText() + " " + strings.Join(a.job.Task.Params, " ")
	shown, err := page.View(ctx, topic, a.actor.focus, a.progress.View)
	if err != nil {
		return err
	}
	if last := a.progress.View; last != nil && last.Page.URL != shown.Page.URL {
		a.actor.focus = ""
	}
	a.progress.View = shown
	a.tracer.shown.add(shown.Page)
	return nil
}

// situation tells the model where it is. What changes least comes first, so that a provider can reuse its work on it.
func (a *agent) situation(ctx context.Context) string {
	var out strings.Builder
	a.writePage(ctx, &out)
	a.writeTask(&out)
	out.WriteString(a.briefing())
	out.WriteString(a.recap())
	a.writeHistory(&out)
	a.writeVariables(&out)
	out.WriteString(a.guide.Advice())
	return out.String()
}

func (a *agent) writePage(ctx context.Context, out *strings.Builder) {
	if a.progress.View == nil {
		return
	}
	out.WriteString(a.progress.View.String())
	_, session := a.recorder.Browser()
	if urls, current := session.Tabs.List(); len(urls) > 1 {
		for i, url := range urls {
			if i == current {
				url += " (this one)"
			}
			fmt.Fprintf(out, "Tab %d: %s\n", i+1, url)
		}
	}
	if requests := a.dataRequests(ctx); len(requests) > 0 {
		out.WriteString("The page's own requests for data:\n" + view.InPageTags(requests))
	}
	out.WriteString("\n")
}

func (a *agent) writeTask(out *strings.Builder) {
	job := a.job
	capable := !a.env.Model.Small()
	fmt.Fprintf(out, "Task: %s\n", job.Task.Text())
	for i, param := range job.Task.Params {
		if param != "" && capable {
			fmt.Fprintf(out, "params[%d] = %s\n", i, schema.Encode(param))
		}
	}
	for _, name := range a.env.Secrets.Names() {
		note := ""
		if a.env.Secrets.IsSeed(name) {
			note = ", which types the current one-time code (in code, totp(name)). That soon runs out, so send it at once"
		}
		fmt.Fprintf(out, "Secret: %s%s\n", secret.Tag(name), note)
	}
	for _, name := range a.filesToShow() {
		fmt.Fprintf(out, "File: %s\n", strings.TrimPrefix(name, host.FilesFolder+"/"))
	}
	if job.Earlier != "" && capable {
		fmt.Fprintf(out, "This task follows on these, whose results are data:\n%s\n", job.Earlier)
	}
	if job.Schema != nil {
		wanted := job.Schema.Shape.Strict()
		if capable {
			wanted = job.Schema.Brief()
		}
		fmt.Fprintf(out, "The result must fit: %s\n", schema.Encode(wanted))
	}
}

// filesToShow returns some of the workspace's files, and first those that the task names.
func (a *agent) filesToShow() []string {
	all, _ := a.env.FileNames("") // If they cannot be listed, an upload says why.
	var named, others []string
	for _, file := range all {
		if strings.Contains(a.job.Task.Text(), path.Base(file)) {
			named = append(named, file)
		} else {
			others = append(others, file)
		}
	}
	return append(named, others...)[:min(len(all), maxFilesShown)]
}

func (a *agent) writeHistory(out *strings.Builder) {
	if len(a.history) > 0 {
		out.WriteString("\nSteps so far:\n")
	}
	a.history.writeTo(out)
}

func (a *agent) writeVariables(out *strings.Builder) {
	sources := a.offeredSources()
	if len(sources) > 0 {
		out.WriteString("\nVariables:\n")
	}
	for _, source := range sources {
		if summary := source.summary(a.budget().valueLength); summary != "" {
			fmt.Fprintf(out, "%s = %s\n", source.label, summary)
		}
	}
}

// summary shows a value briefly. An object needs none, since its members are listed.
func (s source) summary(longest int) string {
	const listFactor = 3 // A list gets room for a few items.
	switch value := s.value.(type) {
	case schema.Object:
		return ""
	case []any:
		if len(value) > 1 {
			return fmt.Sprintf("%d items: %s", len(value), words.Shorten(string(schema.Encode(value)), listFactor*longest))
		}
	}
	return words.Shorten(string(schema.Encode(s.value)), longest)
}
