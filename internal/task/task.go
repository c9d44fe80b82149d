// Package task is one run: it looks up the task's script and reruns it, or has the agent learn the task and saves
// the script once that is proved.
package task

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/rote/rote/internal/agent"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/template"
)

// What the cache did for a run.
const (
	Hit      = "HIT"
	Miss     = "MISS"
	Disabled = "DISABLED"
)

// Task is a task to run.
type Task struct {
	template.Task
	Cache    bool
	Schema   *schema.Schema // of the result, or nil
	MaxSteps int
	MaxTime  time.Duration // for the agent
}

// Outcome is how a run went. It is filled as far as the run got, also when that failed.
type Outcome struct {
	Output   json.RawMessage
	Cache    string
	Script   string // its name in the workspace, if the task has one
	NotSaved error  // why a task that was learned has no script
}

// Run does a task.
func Run(ctx context.Context, env script.Env, task Task) (Outcome, error) {
	if !task.Cache {
		return learn(ctx, env, task)
	}
	name := ScriptName(task.Task)
	content, err := env.Workspace.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return learn(ctx, env, task)
	}
	outcome := Outcome{Cache: Hit, Script: name}
	var file *script.File
	if err == nil {
		file, err = script.Parse(content)
	}
	if err != nil {
		return outcome, fmt.Errorf("%s: %w", name, err)
	}
	if !file.Serves(task.Params) {
		env.Progress("the script was learned with an empty value where this task has one, so the task is learned again")
		return learn(ctx, env, task)
	}
	ran, err := script.Run(ctx, env, file)
	outcome.Output = ran.Output
	if ran.Changed {
		// What the run learned is dropped if someone has changed the script meanwhile.
		saveErr := env.Workspace.Update(context.WithoutCancel(ctx), name, func(now []byte) []byte {
			if !bytes.Equal(now, content) {
				return nil
			}
			return Saveable(env, file)
		})
		if saveErr != nil {
			env.Progress("what this run learned could not be saved: " + saveErr.Error())
		}
	}
	if err != nil {
		return outcome, fmt.Errorf("%s: %w", name, err)
	}
	return outcome, CheckResult(task.Schema, outcome.Output)
}

// Saveable returns the content of a file that has learned something, or nil if its block would hold a secret.
func Saveable(env script.Env, file *script.File) []byte {
	if steps := string(schema.Encode(file.Steps)); env.Secrets.Mask(steps) != steps {
		env.Progress("what this run learned is not saved, since it holds a secret")
		return nil
	}
	return file.Bytes()
}

// CheckResult checks a script's output against the schema, if there is one.
func CheckResult(wanted *schema.Schema, output json.RawMessage) error {
	if wanted == nil {
		return nil
	}
	if err := wanted.Check(output); err != nil {
		return fmt.Errorf("the result does not fit the schema: %w", err)
	}
	return nil
}

func learn(ctx context.Context, env script.Env, task Task) (outcome Outcome, err error) {
	if outcome.Cache = Disabled; task.Cache {
		outcome.Cache = Miss
	}
	if !env.Model.Available() {
		return outcome, errors.New("this task has no script to rerun, and ROTE_MODEL is none")
	}
	lesson, err := script.Begin(ctx, env)
	if err != nil {
		return outcome, err
	}
	defer lesson.Close()
	limited, cancel := context.WithTimeoutCause(ctx, task.MaxTime, fmt.Errorf("the agent stopped at its limit on time, %s", task.MaxTime))
	defer cancel()
	outcome.Output, err = agent.Run(limited, env, lesson, agent.Job{Task: task.Task, Schema: task.Schema, MaxSteps: task.MaxSteps, Saving: task.Cache})
	if err != nil || !task.Cache {
		return outcome, err
	}
	lesson.Close()

	env.Progress("proving the script")
	file, err := lesson.Prove(ctx, task.Task, outcome.Output)
	if err == nil {
		err = env.Workspace.Update(ctx, ScriptName(task.Task), func([]byte) []byte { return file.Bytes() })
	}
	if outcome.NotSaved = err; err == nil {
		outcome.Script = ScriptName(task.Task)
	}
	return outcome, nil
}

// ScriptsFolder is where a workspace keeps its scripts.
const ScriptsFolder = "scripts"

// ScriptName returns the name of a task's script in its workspace.
func ScriptName(task template.Task) string {
	return ScriptsFolder + "/" + task.Name() + ".py"
}
