package rote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/task"
	"github.com/rote/rote/internal/template"
)

// The defaults of RunOptions.
const (
	defaultWorkspace = "default"
	defaultMaxSteps  = 40
	defaultMaxTime   = 15 * time.Minute
	defaultMaxCost   = 2.0
)

// RunOptions adjust one run. The zero value is usable.
type RunOptions struct {
	// Workspace holds the run's script and files. The default is "default".
	Workspace string
	// Cache forces the use of scripts on or off. Nil uses them if the task has brackets.
	Cache *bool
	// Schema is a JSON schema that the result must fit.
	Schema json.RawMessage
	// Secrets are values by name. No model sees them, and they are masked in all that the run returns.
	Secrets map[string]string
	// Files are copied into the workspace, and can then be uploaded by their base names.
	Files []string

	// MaxSteps and MaxTime bound the agent: by default at 40 steps and 15 minutes.
	MaxSteps int
	MaxTime  time.Duration
	// MaxCostUSD stops the run from asking its model again, by default at $2. It needs a model with a known price.
	MaxCostUSD float64
}

// Result is the outcome of a run.
type Result struct {
	OK bool `json:"ok"`
	// Output is a JSON value: what the script printed if that parses, and else that text as a string.
	Output json.RawMessage `json:"output"`
	// Error says why the run failed, and is nil if it did not.
	Error *string `json:"error"`
	// Cache is HIT if a script ran, MISS if the agent learned the task, and DISABLED if scripts were not in use.
	Cache string `json:"cache"`
	// Script is the name of the task's script in the workspace, and nil if it has none.
	Script *string `json:"script"`
	// NotSaved says why a task that was learned has no script.
	NotSaved string `json:"notSaved,omitempty"`

	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	// LLMCostUSD is nil if the model's price is unknown.
	LLMCostUSD *float64 `json:"llmCostUsd"`
	DurationMS int64    `json:"durationMs"`
}

// Run reruns the task's script, or learns the task if it has none. The result is filled even when there is an error.
func (e *Engine) Run(ctx context.Context, text string, options RunOptions) (Result, error) {
	job := task.Task{MaxSteps: cmp.Or(options.MaxSteps, defaultMaxSteps), MaxTime: cmp.Or(options.MaxTime, defaultMaxTime)}
	var err error
	job.Task, err = template.Parse(text)
	if job.Cache = len(job.Params) > 0; options.Cache != nil {
		job.Cache = *options.Cache
		if _, brackets := errors.AsType[*template.SyntaxError](err); brackets && !job.Cache {
			job.Task, err = template.Plain(text), nil
		}
	}
	name := ""
	if job.Cache {
		name = task.ScriptName(job.Task)
	}
	return e.run(ctx, options, name, job.Params, err, func(env script.Env, wanted *schema.Schema) (task.Outcome, error) {
		job.Schema = wanted
		return task.Run(ctx, env, job)
	})
}

// Exec runs a script file with these values as its parameters. What a step written by hand learns is saved in the file.
func (e *Engine) Exec(ctx context.Context, file string, values []string, options RunOptions) (Result, error) {
	parsed, content, err := readScript(file)
	if err == nil && parsed.Template != "" {
		if wanted := strings.Count(parsed.Template, "@{{}}"); len(values) > wanted || len(values) < wanted-len(parsed.Blank) {
			err = fmt.Errorf("%s takes a value for each @{{}} in %q, and was given %d", file, parsed.Template, len(values))
		}
	}
	return e.run(ctx, options, "", values, err, func(env script.Env, wanted *schema.Schema) (task.Outcome, error) {
		ran, err := script.Run(ctx, env, parsed)
		if now, _ := os.ReadFile(file); ran.Changed && bytes.Equal(now, content) {
			if learned := task.Saveable(env, parsed); learned != nil {
				if err := store.Replace(file, learned); err != nil {
					env.Progress("what this run learned could not be saved: " + err.Error())
				}
			}
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", file, err)
		}
		return task.Outcome{Output: ran.Output, Cache: task.Hit, Script: file}, cmp.Or(err, task.CheckResult(wanted, ran.Output))
	})
}

// work is a task or a script, once all that it needs is at hand.
type work func(env script.Env, wanted *schema.Schema) (task.Outcome, error)

// run does the work, unless the request was refused, and reports on it with secrets masked.
func (e *Engine) run(ctx context.Context, options RunOptions, name string, params []string, refusal error, do work) (Result, error) {
	start, secrets := time.Now(), secret.NewSet(options.Secrets)
	env := script.Env{
		Params: params, Secrets: secrets, Model: llm.NewClient(e.model, secrets, cmp.Or(options.MaxCostUSD, defaultMaxCost)),
		Limits: e.limits, StepTimeout: e.stepTimeout, Browser: e.runningBrowser,
		Progress: func(line string) { e.report(secrets.Mask(line)) },
	}
	outcome, err := task.Outcome{}, refusal
	if err == nil {
		outcome, err = e.record(ctx, env, options, name, do)
	}
	usage := env.Model.Usage()
	result := Result{
		OK: err == nil, Output: json.RawMessage("null"), Cache: cmp.Or(outcome.Cache, task.Disabled),
		InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens, LLMCostUSD: usage.Cost, DurationMS: time.Since(start).Milliseconds(),
	}
	if outcome.Output != nil {
		result.Output = secrets.MaskJSON(outcome.Output)
	}
	if outcome.Script != "" {
		result.Script = &outcome.Script
	}
	if outcome.NotSaved != nil {
		result.NotSaved = secrets.Mask(outcome.NotSaved.Error())
	}
	if err = secrets.MaskError(err); err != nil {
		result.Error = new(err.Error())
	}
	return result, err
}

// record checks the options, and does the work between the two entries of its record.
func (e *Engine) record(ctx context.Context, env script.Env, options RunOptions, name string, do work) (outcome task.Outcome, err error) {
	wanted, err := e.check(options, env.Params)
	if err != nil {
		return outcome, err
	}
	if env.Python, err = e.interpreter(ctx); err != nil {
		return outcome, err
	}
	if env.Workspace, err = e.workspace(ctx, options.Workspace); err != nil {
		return outcome, err
	}
	for _, file := range options.Files {
		if err := addFile(env.Workspace, file); err != nil {
			return outcome, err
		}
	}
	record, err := env.Workspace.BeginRun(ctx, name)
	if err != nil {
		return outcome, err
	}
	env.Journal = record.Journal
	outcome, err = do(env, wanted)
	usage := env.Model.Usage()
	// The work is done, so a record that cannot be ended must not make it look undone.
	if err := record.End(context.WithoutCancel(ctx), store.Outcome{
		OK: err == nil, Cache: outcome.Cache, InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens, Cost: usage.Cost,
	}); err != nil {
		env.Progress("warning: " + err.Error())
	}
	return outcome, err
}

func (e *Engine) check(options RunOptions, params []string) (*schema.Schema, error) {
	switch {
	case options.MaxSteps < 0 || options.MaxTime < 0 || !(options.MaxCostUSD >= 0):
		return nil, errors.New("a limit on steps, time or cost cannot be negative")
	case options.MaxCostUSD > 0 && e.model != nil && e.model.Price == nil:
		return nil, fmt.Errorf("the price of %s is unknown, so a limit on cost cannot be kept; set ROTE_MODEL_PRICE", e.model.Name)
	case !utf8.ValidString(strings.Join(params, " ")):
		return nil, errors.New("a value is not valid UTF-8")
	case options.Schema == nil:
		return nil, nil
	}
	return schema.Parse(options.Schema)
}

func (e *Engine) workspace(ctx context.Context, name string) (*store.Workspace, error) {
	return e.store.Workspace(ctx, cmp.Or(name, defaultWorkspace))
}

func addFile(workspace *store.Workspace, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return workspace.Write(path.Join(script.FilesFolder, filepath.Base(name)), file)
}
