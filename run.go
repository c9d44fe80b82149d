package rote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/task"
	"github.com/rote/rote/internal/template"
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
	start := time.Now()
	parsed, err := template.Parse(text)
	job := task.Task{Task: parsed, Cache: len(parsed.Params) > 0}
	if options.Cache != nil {
		job.Cache = *options.Cache
		if _, brackets := errors.AsType[*template.SyntaxError](err); brackets && !job.Cache {
			job.Task, err = template.Plain(text), nil
		}
	}
	if err != nil {
		return refused(options, err)
	}
	ran, err := e.core.RunTask(ctx, e.run(options), job)
	return resultOf(ran, err, time.Since(start))
}

// Exec runs a script file with these values as its parameters. What a step written by hand learns is saved in the file.
func (e *Engine) Exec(ctx context.Context, file string, values []string, options RunOptions) (Result, error) {
	start := time.Now()
	parsed, content, err := readScript(file)
	if err == nil && parsed.Template != "" {
		if wanted := strings.Count(parsed.Template, "@{{}}"); len(values) > wanted || len(values) < wanted-len(parsed.Blank) {
			err = fmt.Errorf("%s takes a value for each @{{}} in %q, and was given %d", file, parsed.Template, len(values))
		}
	}
	if err != nil {
		return refused(options, err)
	}
	ran, err := e.core.RunScript(ctx, e.run(options), file, parsed, values, func(learned []byte) error {
		if now, _ := os.ReadFile(file); !bytes.Equal(now, content) {
			return errors.New("the file has changed meanwhile")
		}
		return store.Replace(file, learned)
	})
	return resultOf(ran, err, time.Since(start))
}

func (e *Engine) run(o RunOptions) engine.Run {
	return engine.Run{
		Project: store.DefaultProject, Workspace: o.Workspace, Model: e.core.Model, Schema: o.Schema, Secrets: o.Secrets, Files: o.Files,
		MaxSteps: o.MaxSteps, MaxTime: o.MaxTime, MaxCost: o.MaxCostUSD,
	}
}

// refused reports a run that did not begin.
func refused(options RunOptions, err error) (Result, error) {
	return resultOf(engine.Ran{Usage: llm.Usage{Cost: new(0.0)}}, secret.NewSet(options.Secrets).MaskError(err), 0)
}

func resultOf(ran engine.Ran, err error, took time.Duration) (Result, error) {
	result := Result{
		OK: err == nil, Output: json.RawMessage(cmp.Or(string(ran.Output), "null")), Cache: cmp.Or(ran.Cache, task.Disabled),
		InputTokens: ran.Usage.InputTokens, OutputTokens: ran.Usage.OutputTokens, LLMCostUSD: ran.Usage.Cost, DurationMS: took.Milliseconds(),
	}
	if ran.Script != "" {
		result.Script = &ran.Script
	}
	if ran.NotSaved != nil {
		result.NotSaved = ran.NotSaved.Error()
	}
	if err != nil {
		result.Error = new(err.Error())
	}
	return result, err
}
