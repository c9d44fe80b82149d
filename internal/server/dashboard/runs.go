package dashboard

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

type runRow struct {
	store.RunView
	Template string // of its script, or ""
}

// DurationMS is so far, for one that is under way.
func (r runRow) DurationMS() int64 {
	if r.Status == "running" {
		return time.Now().UnixMilli() - r.Started
	}
	return r.Ended - r.Started
}

// Result is one word for its status and its use of the cache.
func (r runRow) Result() string {
	switch {
	case r.Status != "ok":
		return r.Status
	case r.Cache == run.Disabled:
		return "uncached"
	}
	return strings.ToLower(r.Cache)
}

// Spent is what it cost.
func (r runRow) Spent() string {
	if r.Cost == nil {
		return "unknown"
	}
	return dollars(*r.Cost)
}

// rowsOf adds to runs the templates of the scripts that are still there.
func (d *dashboard) rowsOf(v visit, runs []store.RunView) (rows []runRow) {
	templates := map[string]string{}
	for _, run := range runs {
		key := run.WorkspaceID + run.Script
		if _, known := templates[key]; !known && run.Script != "" {
			templates[key] = ""
			if w, _, err := d.store.WorkspaceByID(v.Context(), v.project, run.WorkspaceID); err == nil {
				content, _ := w.Read(run.Script)
				if file, err := script.Parse(content); err == nil {
					templates[key] = file.Template
				}
			}
		}
		rows = append(rows, runRow{run, templates[key]})
	}
	return rows
}

type runList struct {
	Rows       []runRow
	Paging     paging
	Workspaces []store.WorkspaceInfo
	Filtered   bool
}

func (d *dashboard) listRuns(v visit) (err error) {
	filter := store.RunFilter{WorkspaceID: v.Form.Get("workspace"), Text: strings.TrimSpace(v.Form.Get("q"))}
	switch result := v.Form.Get("result"); result {
	case "":
	case "failed", "running":
		filter.Status = result
	case "uncached":
		filter.Status, filter.Cache = "ok", run.Disabled
	default:
		filter.Status, filter.Cache = "ok", strings.ToUpper(result)
	}
	if name := v.Form.Get("script"); name != "" {
		filter.Script = store.ScriptsFolder + "/" + name + ".py"
	}
	filter.Before, _ = strconv.ParseInt(v.Form.Get("before"), 10, 64)
	list := runList{Filtered: filter != store.RunFilter{}}
	runs, err := d.store.Runs.Find(v.Context(), v.project, filter, pageSize+1)
	if err != nil {
		return err
	}
	if filter.Before != 0 {
		list.Paging.First = v.with("before", "")
	}
	if len(runs) > pageSize {
		runs = runs[:pageSize]
		list.Paging.Next = v.with("before", strconv.FormatInt(runs[pageSize-1].Place, 10))
	}
	if list.Workspaces, err = d.workspaces(v); err != nil {
		return err
	}
	list.Rows = d.rowsOf(v, runs)
	return render(v, http.StatusOK, "runs", "Runs", list)
}

// maxOutput bounds what a page shows of a run's output, in characters.
const maxOutput = 100_000

type runPage struct {
	runRow
	Timeline              []stepRow
	Task, Output          string
	Told                  *queue.Outcome // what its session says of it, or nil
	Live                  bool           // its session has the steps so far
	Change                int            // the version of its script that it made, or 0
	Screenshot, Recording bool
}

// stepRow has a step's place in its run, in hundredths.
type stepRow struct {
	store.Step
	From, Length float64
}

func (d *dashboard) showRun(v visit) error {
	run, err := d.store.Runs.Get(v.Context(), v.project, v.PathValue("id"))
	if err != nil {
		return err
	}
	page := runPage{runRow: d.rowsOf(v, []store.RunView{run})[0]}
	whole := float64(max(page.DurationMS(), 1))
	for _, step := range run.Steps {
		page.Timeline = append(page.Timeline, stepRow{step, min(100*float64(step.AtMS)/whole, 99), max(100*float64(step.DurationMS)/whole, 1)})
	}
	if run.HasFiles {
		files, err := d.store.Runs.Files(run.ID).Files("")
		if err != nil {
			return err
		}
		for _, file := range files {
			switch file.Name {
			case store.Screenshot:
				page.Screenshot = true
			case store.Recording:
				page.Recording = true
			}
		}
	}
	if err := errors.Join(d.addSession(v, &page), d.addChange(v, &page)); err != nil {
		return err
	}
	return render(v, http.StatusOK, "run", "Run "+run.ID[:8], page)
}

// addSession adds the task's text and output. A run's record has neither, and a session has them only for its last run.
func (d *dashboard) addSession(v visit, page *runPage) error {
	stored, err := d.store.Sessions.Get(v.Context(), page.Session)
	if errors.Is(err, store.ErrNotFound) || err == nil && stored.Kind != store.AgentSession {
		return nil
	}
	var session queue.Session
	var messages []queue.Message
	if err == nil {
		err = errors.Join(json.Unmarshal([]byte(stored.Body), &session), json.Unmarshal([]byte(stored.Messages), &messages))
	}
	page.Live = page.Status == "running" && stored.Live
	if session.RunID == page.ID {
		asked, _ := lastTask(messages)
		page.Task = asked.Data
		page.Output = words.Shorten(indented(session.Output.RawMessage), maxOutput)
		page.Told = &session.Outcome
	}
	return err
}

// addChange finds the version that a heal has made. No other run can have healed the script meanwhile.
func (d *dashboard) addChange(v visit, page *runPage) error {
	if page.Cache != run.Healed || page.Template == "" {
		return nil
	}
	w, _, err := d.store.WorkspaceByID(v.Context(), v.project, page.WorkspaceID)
	if err != nil {
		return err
	}
	versions, err := w.Versions(v.Context(), page.Script)
	for _, version := range slices.Backward(versions) {
		if version.Created >= page.Started && version.Created <= page.Ended && version.Healed() {
			page.Change = version.Number
			break
		}
	}
	return err
}

func (d *dashboard) runFile(v visit) error {
	name := v.PathValue("file")
	kind, known := map[string]string{store.Screenshot: "image/png", store.Recording: "video/mp4"}[name]
	if !known {
		return fs.ErrNotExist
	}
	run, err := d.store.Runs.Get(v.Context(), v.project, v.PathValue("id"))
	if err != nil {
		return err
	}
	file, err := d.store.Runs.Files(run.ID).Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	v.w.Header().Set("Content-Type", kind)
	http.ServeContent(v.w, v.Request, "", time.Time{}, file)
	return nil
}
