package engine

import (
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

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/store"
)

// The defaults of a Run.
const (
	defaultWorkspace = "default"
	defaultMaxSteps  = 40
	defaultMaxTime   = 15 * time.Minute
	DefaultMaxCost   = 2.0
)

// Run says how a task or a script is run. The Go API's RunOptions describe most of it.
type Run struct {
	Project, Workspace  string
	In                  *store.Workspace // if not nil, it stands for the Workspace
	Carry               *Carry           // or nil
	Window              browser.Window
	Model               *llm.Model       // or nil
	Session             *browser.Session // if not nil, the run goes on from its page
	Schema              json.RawMessage
	Secrets             map[string]string
	SecretDomains       map[string][]string
	Profile             string
	Record, KeepBrowser bool
	Files               []string
	MaxSteps            int
	MaxTime             time.Duration
	MaxCost             float64
	// Progress, if not nil, gets the run's lines in the operator's place.
	Progress func(line string)
	// Step, if not nil, gets each step as it is recorded.
	Step func(store.Step)
	// Began, if not nil, gets the ID of the run's record.
	Began func(id string)
	// Origin is the ID of the API's session that the run is for, if any.
	Origin string

	// These are for a run that is one of many, and may be nil.
	Budget  *llm.Budget
	Visit   func(ctx context.Context, host string) error // see script.Env
	Writing func(step string) error                      // comes before each write is journalled. Its error keeps that back
}

// Ran is the outcome of a run, with secrets masked.
type Ran struct {
	run.Outcome
	ID                    string // of its record; "" if it did not begin
	Usage                 llm.Usage
	Repairs               int
	Recording, Screenshot string // the paths of those that it has
}

// RunTask reruns a task's script, or has the agent do the task. The outcome is filled even when there is an error.
func (e *Engine) RunTask(ctx context.Context, options Run, job run.Task) (Ran, error) {
	job.MaxSteps, job.MaxTime = cmp.Or(options.MaxSteps, defaultMaxSteps), cmp.Or(options.MaxTime, defaultMaxTime)
	name := ""
	if job.Cache {
		name = run.ScriptName(job.Task)
	}
	return e.run(ctx, options, name, job.Params, func(env script.Env, wanted *schema.Schema) (run.Outcome, error) {
		job.Schema, job.Policy, job.Judge = wanted, e.Policy, env.Model
		if options.Model == e.Model || e.Setting("ROTE_JUDGE_MODEL") != "" { // A caller who brings a model pays for its judging too.
			job.Judge = env.Model.With(e.judge)
		}
		return run.Run(ctx, env, job)
	})
}

// RunScript runs a script that is in no workspace. If that learns something, save gets its new content.
func (e *Engine) RunScript(ctx context.Context, options Run, name string, file *script.File, params []string, save func([]byte) error) (Ran, error) {
	return e.run(ctx, options, "", params, func(env script.Env, wanted *schema.Schema) (run.Outcome, error) {
		outcome := run.Outcome{Cache: run.Hit, Script: name}
		rerun, err := script.Run(ctx, env, file)
		if err != nil {
			return outcome, err
		}
		defer rerun.Close()
		if outcome.Output, err = rerun.Output, rerun.Err; err == nil {
			rerun.Passed()
		} else {
			err = fmt.Errorf("%s: %w", name, err)
			outcome.Picture, err = rerun.Picture(), cmp.Or(rerun.WriteTrouble(err), err)
		}
		if rerun.Changed() {
			if learned := run.Saveable(env, file); learned != nil {
				if err := save(learned); err != nil {
					env.Progress("what this run learned could not be saved: " + err.Error())
				}
			}
		}
		return outcome, cmp.Or(err, run.CheckResult(wanted, rerun.Output))
	})
}

// work is a task or a script, once all that it needs is at hand.
type work func(env script.Env, wanted *schema.Schema) (run.Outcome, error)

func (e *Engine) run(ctx context.Context, options Run, name string, params []string, do work) (Ran, error) {
	secrets, progress := secret.NewSet(options.Secrets), options.Progress
	if progress == nil {
		progress = e.Report
	}
	env := script.Env{
		Params: params, Schema: options.Schema, Secrets: secrets, Model: llm.NewClient(options.Model, secrets, cmp.Or(options.MaxCost, DefaultMaxCost)).Within(options.Budget),
		Limits: e.limits, StepTimeout: e.stepTimeout, Open: e.warmSession, Session: options.Session, KeepBrowser: options.KeepBrowser,
		Window: options.Window, MaxFiles: e.MaxFiles, Visit: options.Visit,
		Progress: func(line string) { progress(secrets.Mask(line)) },
	}
	if e.proxy != nil {
		env.Dial = e.proxy.DialContext
	}
	ran, err := e.prepared(ctx, env, options, name, do)
	ran.Usage, ran.Output, ran.NotSaved = env.Model.Usage(), secrets.MaskJSON(ran.Output), secrets.MaskError(ran.NotSaved)
	ran.Healed, ran.Warning = secrets.Mask(ran.Healed), secrets.Mask(ran.Warning)
	return ran, secrets.MaskError(err)
}

// prepared checks the run, and does the work between the two entries of its record.
func (e *Engine) prepared(ctx context.Context, env script.Env, options Run, name string, do work) (ran Ran, err error) {
	wanted, err := options.check(env.Params)
	if err = cmp.Or(err, env.Secrets.Bind(options.SecretDomains)); err != nil {
		return ran, err
	}
	if env.Python, err = e.Python(ctx); err != nil {
		return ran, err
	}
	if env.Workspace = options.In; options.In == nil {
		if env.Workspace, err = e.Workspace(ctx, options.Project, options.Workspace); err != nil {
			return ran, err
		}
	}
	for _, file := range options.Files {
		if err := addFile(env.Workspace, file); err != nil {
			return ran, err
		}
	}
	if options.Profile != "" {
		before, exists, err := e.Store.Profiles.State(options.Project, options.Profile)
		if err != nil {
			return ran, err
		} else if !exists {
			env.Progress(fmt.Sprintf("note: the profile %q is new", options.Profile))
		}
		if env.Profile = new(before); options.Carry != nil && options.Carry.state != nil {
			before = *options.Carry.state
		}
		defer func() {
			if err := e.Store.Profiles.Update(context.WithoutCancel(ctx), options.Project, options.Profile, exists || options.Carry != nil, before, *env.Profile); err != nil {
				env.Progress("warning: the profile could not be saved: " + err.Error())
			}
		}()
	}
	if options.Carry != nil {
		options.Carry.join(&env)
	}
	record, err := e.beginRecord(ctx, &env, name, options)
	if err != nil {
		return ran, err
	}
	ran.Outcome, err = do(env, wanted)
	ran.Usage = env.Model.Usage()
	e.endRecord(ctx, record, &ran, err)
	return ran, err
}

func (r Run) check(params []string) (*schema.Schema, error) {
	switch {
	case r.MaxSteps < 0 || r.MaxTime < 0 || !(r.MaxCost >= 0):
		return nil, errors.New("a limit on steps, time or cost cannot be negative")
	case r.MaxCost > 0 && r.Model != nil && r.Model.Price == nil:
		return nil, fmt.Errorf("the price of %s is unknown, so a limit on cost cannot be kept; set ROTE_MODEL_PRICE", r.Model.Name)
	case !utf8.ValidString(strings.Join(params, " ")):
		return nil, errors.New("a value is not valid UTF-8")
	case r.Schema == nil:
		return nil, nil
	}
	return schema.Parse(r.Schema)
}

// Workspace opens a project's workspace; "" is the default one.
func (e *Engine) Workspace(ctx context.Context, project, name string) (*store.Workspace, error) {
	return e.Store.Workspace(ctx, project, cmp.Or(name, defaultWorkspace))
}

// FindWorkspace is as Workspace, but creates none: it returns store.ErrNotFound.
func (e *Engine) FindWorkspace(ctx context.Context, project, name string) (*store.Workspace, error) {
	return e.Store.FindWorkspace(ctx, project, cmp.Or(name, defaultWorkspace))
}

func addFile(workspace *store.Workspace, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return workspace.Write(path.Join(script.FilesFolder, filepath.Base(name)), file)
}
