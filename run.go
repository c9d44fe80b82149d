package rote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/store"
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
	// SecretDomains keeps secrets, by name, to some domains and their subdomains. Others may go anywhere.
	SecretDomains map[string][]string
	// Profile names the cookies and storage that the run starts with and leaves. It is created if need be.
	Profile string
	// Files are copied into the workspace, and can then be read and uploaded by their base names.
	Files []string

	// NoHeal returns a script's output as it is: no model checks it, and none mends the script.
	NoHeal bool
	// KeepBrowser uses the browser even where one request would give the same result.
	KeepBrowser bool
	// Record makes a video of a run that uses the browser. It needs ffmpeg.
	Record bool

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
	// Cache is HIT if a script ran, HEALED if a model had to mend it, MISS if the agent learned the task, and DISABLED if
	// scripts were not in use.
	Cache string `json:"cache"`
	// Script is the name of the task's script in the workspace, and nil if it has none.
	Script *string `json:"script"`
	// NotSaved says why a task that was learned or healed has no new script.
	NotSaved string `json:"notSaved,omitempty"`
	// Healed says what was wrong with the script, and how it was mended.
	Healed string `json:"healed,omitempty"`
	// Repairs counts the steps that held, with no model, on a page that is built otherwise than it was.
	Repairs int `json:"repairs,omitempty"`
	// Warning tells of something that did not fail the run, such as a doubt that no judge could settle.
	Warning string `json:"warning,omitempty"`

	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	// LLMCostUSD is nil if the model's price is unknown.
	LLMCostUSD *float64 `json:"llmCostUsd"`
	DurationMS int64    `json:"durationMs"`

	// RunID names the run's record; see Engine.RunRecord. It is "" if the run did not begin.
	RunID string `json:"runId,omitempty"`
	// Recording and Screenshot are the paths of the run's MP4, and of a PNG of the page on which it failed.
	Recording  string `json:"recording,omitempty"`
	Screenshot string `json:"screenshot,omitempty"`
}

// ErrUnknownWrite matches the error of a run that has sent a write, and has had no word of whether it arrived.
var ErrUnknownWrite = script.ErrUnknownWrite

// Run reruns the task's script, or learns the task if it has none. The result is filled even when there is an error.
func (e *Engine) Run(ctx context.Context, text string, options RunOptions) (Result, error) {
	start := time.Now()
	job, err := run.Parse(text, options.Cache)
	if err != nil {
		return refused(options, err)
	}
	job.Heal = !options.NoHeal
	ran, err := e.core.RunTask(ctx, e.run(options), job)
	return resultOf(ran, err, time.Since(start))
}

// Exec runs a script file with these values as its parameters. What a step written by hand learns is saved in the file.
// It is neither checked nor healed.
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
		SecretDomains: o.SecretDomains, Profile: o.Profile, Record: o.Record, KeepBrowser: o.KeepBrowser,
		MaxSteps: o.MaxSteps, MaxTime: o.MaxTime, MaxCost: o.MaxCostUSD,
	}
}

// refused reports a run that did not begin.
func refused(options RunOptions, err error) (Result, error) {
	return resultOf(engine.Ran{}, secret.NewSet(options.Secrets).MaskError(err), 0)
}

func resultOf(ran engine.Ran, err error, took time.Duration) (Result, error) {
	return Result(ran.Result(err, took)), err
}
