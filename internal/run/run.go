// Package run is one run. It looks up the task's script, reruns and checks it, and heals it if need be; or it has the
// agent learn the task, and saves the script once that is proved.
package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/template"
)

// What the cache did for a run.
const (
	Hit      = "HIT"
	Miss     = "MISS"
	Healed   = "HEALED"
	Disabled = "DISABLED"
)

// Task is a task to run.
type Task struct {
	template.Task
	Cache    bool
	Schema   *schema.Schema // of the result, or nil
	MaxSteps int
	MaxTime  time.Duration // for the agent
	Earlier  string        // tasks and results that this one follows on
	Heal     bool
	Policy   Policy
	Judge    *llm.Client
	// OnStep, if not nil, is called before each of the agent's steps. See agent.Job.
	OnStep func(number int, kind, description string)
}

// Policy says how scripts are checked and healed.
type Policy struct {
	JudgeAlways bool
	Wait        time.Duration // see script.Healing
	// After so many failed Tries in a row, a script is not healed for the length of a Pause.
	Tries int
	Pause time.Duration
}

// Outcome is how a run went. It is filled as far as the run got, also when that failed.
type Outcome struct {
	Output   json.RawMessage
	Cache    string
	Script   string // its name in the workspace, if the task has one
	NotSaved error  // why a task that was learned or healed has no new script
	Healed   string // what was wrong, and how it was mended
	Warning  string // a doubt about the result that no judge could settle
	Judged   bool   // a model has seen the result
	Picture  []byte // of the page on which the run failed
}

// runner is a Task under way.
type runner struct {
	Task
	Outcome
	env     script.Env
	name    string
	content []byte       // of the script when it was read, or nil
	file    *script.File // or nil
	widened bool         // the file knows of a new kind of good result
	claim   claim
}

// Run does a task.
func Run(ctx context.Context, env script.Env, task Task) (Outcome, error) {
	r := &runner{Task: task, env: env, name: ScriptName(task.Task)}
	err := r.do(ctx)
	if err = r.release(ctx, err); err == nil {
		r.Picture = nil
	}
	return r.Outcome, err
}

func (r *runner) do(ctx context.Context) error {
	if !r.Task.Cache {
		r.Outcome.Cache = Disabled
		return r.learn(ctx)
	}
	for {
		if err := r.load(); err != nil {
			return err
		}
		if r.file != nil && r.file.Serves(r.Params) {
			r.Outcome.Cache, r.Script = Hit, r.name
			return r.rerun(ctx)
		}
		r.Outcome.Cache, r.Script = Miss, ""
		if err := r.claimToLearn(ctx); errors.Is(err, script.ErrSuperseded) {
			continue
		} else if err != nil {
			return err
		}
		if r.file != nil {
			r.env.Progress("the script was learned with an empty value where this task has one, so the task is learned again")
		}
		return r.learn(ctx)
	}
}

// load reads the task's script, if it has one.
func (r *runner) load() (err error) {
	if r.content, err = r.env.Workspace.Read(r.name); errors.Is(err, fs.ErrNotExist) {
		r.content, r.file = nil, nil
		return nil
	} else if err == nil {
		r.file, err = script.Parse(r.content)
	}
	if err != nil {
		r.Outcome.Cache, r.Script = Hit, r.name
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return nil
}

// note adds to the run's record something that it has done beside a script's steps.
func (r *runner) note(do string, start time.Time, outcome, reason string, err error) {
	if err != nil {
		outcome, reason = script.Failed, err.Error()
	}
	if r.env.Note != nil {
		r.env.Note(script.Event{Do: do, Outcome: outcome, Reason: reason, Start: start})
	}
}

// ScriptName returns the name of a task's script in its workspace.
func ScriptName(task template.Task) string {
	return store.ScriptsFolder + "/" + task.Name() + ".py"
}

// Parse reads a task's text. With no word on caching, a task with brackets is cached. One that is not to be may have any text.
func Parse(text string, cache *bool) (Task, error) {
	parsed, err := template.Parse(text)
	task := Task{Task: parsed, Cache: len(parsed.Params) > 0}
	if cache != nil {
		task.Cache = *cache
		if _, brackets := errors.AsType[*template.SyntaxError](err); brackets && !task.Cache {
			task.Task, err = template.Plain(text), nil
		}
	}
	return task, err
}
