package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/server/browseruse"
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

// call asks Browser Use's API with the visitor's key.
func (d *dashboard) call(v visit, method, path string, body, into any) error {
	request, err := http.NewRequestWithContext(v.Context(), method, browseruse.Prefix+path, bytes.NewReader(schema.Encode(body)))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+v.key)
	reply := httptest.NewRecorder()
	if d.tasks.ServeHTTP(reply, request); reply.Code == http.StatusOK {
		return json.Unmarshal(reply.Body.Bytes(), into)
	}
	var problem browseruse.Problem
	_ = json.Unmarshal(reply.Body.Bytes(), &problem) // The status says enough.
	return refusal{reply.Code, cmp.Or(problem.Detail, http.StatusText(reply.Code))}
}

// submit has a task accepted and sends the visitor to it, or shows the form again with what is wrong.
func (d *dashboard) submit(v visit, form taskForm, again func(status int, form taskForm) error) error {
	request := browseruse.RunRequest{Task: &form.Task, WorkspaceID: &form.Workspace, AutoHeal: &form.Heal, EnableRecording: form.Record, SensitiveData: map[string]string{}}
	if form.Profile != "" {
		request.ProfileID = &form.Profile
	}
	if form.cached {
		request.CacheScript = &form.cached
	}
	// A recording is of the browser.
	request.KeepBrowser = form.Record
	var err error
	for i, value := range v.PostForm["secretValue"] {
		if name := strings.TrimSpace(append(form.Secrets, "")[min(i, len(form.Secrets))]); value != "" && name == "" {
			err = refuse(http.StatusUnprocessableEntity, "the secret needs a name")
		} else if value != "" {
			request.SensitiveData[name] = value
		}
	}
	var session browseruse.Session
	if err == nil {
		err = d.call(v, http.MethodPost, "/sessions", request, &session)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		form.Error = refused.Why
		return again(refused.Status, form)
	} else if err != nil {
		return err
	}
	return v.redirect("/tasks/" + session.ID)
}

func (d *dashboard) startTask(v visit) error {
	form := formOf(v)
	if _, err := template.Parse(form.Task); err != nil { // The API would give the agent a task with an open bracket as it is.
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

func (v visit) sessionPath() (string, error) {
	if uuid.Validate(v.PathValue("id")) != nil {
		return "", store.ErrNotFound
	}
	return "/sessions/" + v.PathValue("id"), nil
}

type taskPage struct {
	ID, Task string
	Lines    []taskLine
	Ended    bool
}

type taskLine struct {
	browseruse.Message
	AtMS int64
}

// watchTask shows a session's last task while that is under way, and then leads to its run.
func (d *dashboard) watchTask(v visit) error {
	path, err := v.sessionPath()
	if err != nil {
		return err
	}
	var all []browseruse.Message
	for after, more := "", true; more; {
		var some browseruse.MessageList
		if err := d.call(v, http.MethodGet, path+"/messages?limit=100"+after, nil, &some); err != nil {
			return err
		}
		if all, more = append(all, some.Messages...), some.HasMore; more {
			after = "&after=" + all[len(all)-1].ID
		}
	}
	asked, lines := lastTask(all)
	page := taskPage{ID: v.PathValue("id"), Task: asked.Data, Ended: asked.ID == ""}
	for _, message := range lines {
		page.Lines, page.Ended = append(page.Lines, taskLine{message, message.CreatedAt.Sub(asked.CreatedAt).Milliseconds()}), message.Type == "completion"
	}
	if page.Ended {
		var session browseruse.Session
		if err := d.call(v, http.MethodGet, path, nil, &session); err != nil {
			return err
		} else if session.RunID != "" {
			return v.redirect("/runs/" + session.RunID)
		}
	}
	return render(v, http.StatusOK, "task", "Task", page)
}

// lastTask returns the message that gave a session its last task, and those after it.
func lastTask(all []browseruse.Message) (browseruse.Message, []browseruse.Message) {
	for i, message := range slices.Backward(all) {
		if message.Type == "user_message" {
			return message, all[i+1:]
		}
	}
	return browseruse.Message{}, nil
}

func (d *dashboard) stopTask(v visit) error {
	path, err := v.sessionPath()
	if err == nil {
		err = d.call(v, http.MethodPost, path+"/stop", nil, new(browseruse.Session))
	}
	if err != nil {
		return err
	}
	return v.redirect("/tasks/" + v.PathValue("id"))
}
