package dashboard

import (
	"net/http"
	"strings"

	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/template"
)

// taskForm is what a visitor has said of a task. A secret's value is never shown again.
type taskForm struct {
	Task, Workspace, Profile string
	Heal, Record             bool
	Values                   []string // of a script's parameters
	Secrets                  []string // the names to ask for
	Error                    string
	cached                   bool // even if the task has no brackets

	Workspaces []store.WorkspaceInfo
	Profiles   []store.ProfileInfo
}

func formOf(v visit) taskForm {
	given := v.PostForm
	return taskForm{
		Task: strings.ReplaceAll(given.Get("task"), "\r\n", "\n"), Workspace: given.Get("workspace"), Profile: given.Get("profile"),
		Heal: given.Has("heal"), Record: given.Has("record"), Values: given["value"], Secrets: given["secret"],
	}
}

// complete adds what there is to choose from.
func (d *dashboard) complete(v visit, form *taskForm) (err error) {
	if form.Workspaces, err = d.workspaces(v); err == nil {
		form.Profiles, err = d.store.Profiles.List(v.Context(), v.project)
	}
	return err
}

func (d *dashboard) workspaces(v visit) ([]store.WorkspaceInfo, error) {
	newest, _, err := d.store.Workspaces(v.Context(), v.project, 200, 0)
	return newest, err
}

// secretsOf pairs the names of a form's secrets with their values. It reports false if a value has no name.
func secretsOf(names, values []string) (secrets map[string]string, ok bool) {
	secrets = map[string]string{}
	for i, value := range values {
		if value == "" {
			continue
		}
		if i >= len(names) || strings.TrimSpace(names[i]) == "" {
			return nil, false
		}
		secrets[strings.TrimSpace(names[i])] = value
	}
	return secrets, true
}

// submit queues a task and sends the visitor to its page. If the task is refused, showAgain shows the form with the reason.
func (d *dashboard) submit(v visit, form taskForm, showAgain func(status int, form taskForm) error) error {
	secrets, ok := secretsOf(form.Secrets, v.PostForm["secretValue"])
	if !ok {
		form.Error = "the secret needs a name"
		return showAgain(http.StatusUnprocessableEntity, form)
	}
	request := queue.RunRequest{
		Task:            &form.Task,
		WorkspaceID:     &form.Workspace,
		AutoHeal:        &form.Heal,
		SensitiveData:   secrets,
		EnableRecording: form.Record,
		KeepBrowser:     form.Record, // A run that skips the browser has nothing to record.
	}
	if form.Profile != "" {
		request.ProfileID = &form.Profile
	}
	if form.cached {
		request.CacheScript = new(true)
	}
	session, err := d.Queue.Submit(v.Context(), v.project, request, nil)
	if err != nil {
		status, why := d.Explain(err)
		form.Error = why
		return showAgain(status, form)
	}
	return v.redirect("/tasks/" + session.ID)
}

func (d *dashboard) startTask(v visit) error {
	form := formOf(v)
	if _, err := template.Parse(form.Task); err != nil { // The queue would give the agent a task with an open bracket as it is.
		form.Error = err.Error()
		return d.overviewWith(v, http.StatusUnprocessableEntity, form)
	}
	if form.Workspace == "" {
		w, err := d.Engine.Workspace(v.Context(), v.project, "")
		if err != nil {
			return err
		}
		form.Workspace = w.ID()
	}
	return d.submit(v, form, func(status int, form taskForm) error { return d.overviewWith(v, status, form) })
}
