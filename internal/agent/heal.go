package agent

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/resumed.txt
var resumedPrompt string

// Heal says why the agent does a task that has a script.
type Heal struct {
	Fault string
	Form  string          // of the script's good results, or ""
	Empty json.RawMessage // the script's result, if its fault is that it was empty
}

// briefing tells the model of the script that has failed.
func (a *agent) briefing() (text string) {
	if a.Heal == nil || a.env.Model.Small() {
		return ""
	}
	text = "A saved script for this task has failed: " + words.Shorten(a.Heal.Fault, 400) + "\n"
	if a.lesson.Resumed != nil {
		text += resumedPrompt
	}
	if a.Heal.Form != "" && a.Schema == nil {
		text += "Programs read the result, so keep to its form if the site still allows: " + a.Heal.Form + "\n"
	}
	if a.Heal.Empty != nil {
		text += `If the site really has nothing for this task, take the step {"do": "nothing"}.` + "\n"
	}
	return text
}

// kinds maps a script's methods to the kinds of step that do them.
var kinds = map[string]string{
	browser.Click: "click", browser.Fill: "type", browser.Type: "type", browser.Select: "select", browser.Check: "check",
	browser.Uncheck: "uncheck", browser.Upload: "upload", browser.Press: "press",
}

// takeOver reminds the model of what the script has done, as if it had done that itself.
func (a *agent) takeOver(ctx context.Context, calls []*script.Call) (err error) {
	if a.variables, err = a.lesson.Variables(ctx); err != nil {
		return err
	}
	for _, call := range calls {
		switch {
		case call.Name == "url" || call.Name == "read" || call.Result == false && call.Err == nil:
		case call.Err != nil:
			a.history = append(a.history, entry{call.Do(), "failed: " + words.Shorten(call.Err.Error(), 300), true})
		case call.Write:
			a.history = append(a.history, entry{step: call.Do(), outcome: "done; this has changed the site, and must never be done again"})
			a.countDone(call)
		default:
			a.history = append(a.history, entry{step: call.Do(), outcome: done})
			a.countDone(call)
		}
	}
	return nil
}

// countDone notes the values that a script's call has used, and the clause of the task that it has served.
func (a *agent) countDone(call *script.Call) {
	given := call.URL + "\n" + string(call.Body) + "\n" + string(schema.Encode(call.Vars))
	for _, param := range a.params() {
		if (words.Vars{"v": param.text()}).Within(given) {
			a.used[param.param]++
		}
	}
	kind := call.Name
	switch call.Name {
	case "goto", "fetch":
		t, _ := a.traceURL(call.URL)
		a.use(t)
		a.opened = append(a.opened, t.code())
	case "act":
		kind = kinds[call.Operation]
	case "extract":
		kind = "read"
	}
	// Enter after typing is a part of that step, and what the last clause asks for is still to be read.
	if g := a.guide; g != nil && (kind != "press" && !g.last() || kind != "read" && slices.Contains(g.clause().steps, kind)) {
		a.noteOutcome(step{Do: kind}, nil)
	}
}

func (a *agent) nothingArguments() ([]schema.Member, bool) {
	return nil, a.Heal != nil && a.Heal.Empty != nil && len(a.opened) > 0
}

// nothing ends the task with the model's word that the script's empty result was right.
func (a *agent) nothing(context.Context, step) error {
	for _, param := range a.params() {
		if a.used[param.param] == 0 && a.view != nil && words.Has(a.view.Page.Root.Text(), param.text()) {
			if err := a.warn(fmt.Sprintf("the page has %q", param.text()), "Look for it, or repeat the step"); err != nil {
				return err
			}
		}
	}
	if last := a.history[len(a.history)-1]; last.failed {
		if err := a.warn("the last step has failed, which does not show that there is nothing", "Repeat this step if you are sure"); err != nil {
			return err
		}
	}
	a.output = a.Heal.Empty
	return nil
}
