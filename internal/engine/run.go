package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

// RunTask reruns a task's script, or has the agent do the task. The outcome is filled even when there is an error.
func (e *Engine) RunTask(ctx context.Context, request Request) (Outcome, error) {
	task := run.Task{
		Task:     request.Task,
		Cache:    request.UsesScript(),
		Heal:     !request.NoHeal,
		MaxSteps: cmp.Or(request.MaxSteps, defaultMaxSteps),
		MaxTime:  cmp.Or(request.MaxTime, defaultMaxTime),
		Earlier:  request.Earlier,
		Policy:   e.Policy,
	}
	if request.byCaller {
		task.MaxTime = noTimeLimit
	}
	request.sites = request.taskSites()
	subject := unscriptedSubject(request.Task)
	if task.Cache {
		subject = scriptedSubject(request.Task, run.ScriptName(request.Task))
	}
	return e.run(ctx, request, subject, request.Task.Params, func(env host.Env, wanted *schema.Schema) (run.Outcome, error) {
		if request.byCaller && task.Cache {
			if err := checkUnclaimed(ctx, env, request); err != nil {
				return run.Outcome{}, err
			}
		}
		task.Schema = wanted
		task.Judge = env.Model // A caller who brings a model pays for the judging too, unless the operator has named a judge.
		if request.Model == e.Model || e.Setting("ROTE_JUDGE_MODEL") != "" {
			task.Judge = env.Model.With(e.judge)
		}
		if request.OnAgentStep != nil {
			task.OnStep = func(_ int, kind, description string) {
				request.OnAgentStep(env.Secrets.Mask(kind), env.Secrets.Mask(description))
			}
		}
		return run.Run(ctx, env, task)
	})
}

// RunScript runs a script that is in no workspace, in place of the request's task. If the run learns something, save gets
// the script's new content.
func (e *Engine) RunScript(ctx context.Context, request Request, name string, file *script.File, params []string, save func([]byte) error) (Outcome, error) {
	request.sites = scriptSites(file.Code, params)
	return e.run(ctx, request, fileSubject(name), params, func(env host.Env, wanted *schema.Schema) (run.Outcome, error) {
		return run.Exec(ctx, env, run.Script{Name: name, File: file, Schema: wanted, Save: save})
	})
}

// work does a task or runs a script, in an environment that is ready. The schema is that of the result, or nil.
type work func(env host.Env, wanted *schema.Schema) (run.Outcome, error)

// run does the work for a request, and masks the request's secrets in all that comes of it.
func (e *Engine) run(ctx context.Context, request Request, subject subject, params []string, do work) (Outcome, error) {
	secrets := secret.NewSet(request.Secrets)
	progress := e.progressOf(request)
	env := host.Env{
		Params:           params,
		Schema:           request.Schema,
		Secrets:          secrets,
		Model:            llm.NewClient(request.Model, secrets, cmp.Or(request.MaxCostUSD, DefaultMaxCost)).Within(request.Budget),
		Limits:           e.limits,
		StepTimeout:      e.stepTimeout,
		TrustsSmallModel: e.trustsSmallModel,
		MaxItems:         e.maxItems,
		MaxFiles:         e.MaxFiles,
		Open:             e.browsers.warmSession,
		Owner:            subject.owner(request),
		Session:          request.Page,
		Router:           e.router,
		KeepBrowser:      request.KeepBrowser,
		RecheckAfter:     e.recheckAfter,
		Headed:           e.options.Headed,
		DryRun:           request.DryRun,
		Visit:            request.BeforeVisit,
		Progress:         func(line string) { progress(secrets.Mask(line)) },
	}
	if e.usesWarmFiles(request) {
		env.Warm = e.warm.For(request.user(), env.Owner)
	}
	if request.byCaller {
		env.Limits.Time = noTimeLimit
	}
	outcome, err := e.prepareAndRun(ctx, env, request, subject, do)
	outcome.Usage = env.Model.Usage()
	outcome.mask(secrets, err)
	return outcome, secrets.MaskError(err)
}

// user tells apart the runs that a site may take for different people.
func (r Request) user() string {
	return words.Digest(r.Project, r.Profile, fmt.Sprintf("%q", r.Secrets))
}

// usesWarmFiles reports whether a run gets the static files that others have loaded.
func (e *Engine) usesWarmFiles(request Request) bool {
	// A warm file is checked once for a run, and these pages outlast theirs.
	keepsPage := request.Page != nil || request.KeptPage != nil
	// A remote browser may reach other sites than Rote does, and from another address.
	return !keepsPage && !request.DryRun && !e.browserOptions().IsRemote()
}

// progressOf returns where a run's lines of progress go.
func (e *Engine) progressOf(request Request) func(line string) {
	report := request.OnProgress
	if report == nil {
		report = e.Report
	}
	if request.Progress == nil {
		return report
	}
	var mu sync.Mutex
	return func(line string) {
		report(line)
		mu.Lock()
		defer mu.Unlock()
		_, _ = fmt.Fprintln(request.Progress, line) // A run does not fail because its progress cannot be shown.
	}
}

// prepareAndRun checks the request, completes the environment, and does the work between the start and the end of its record.
func (e *Engine) prepareAndRun(ctx context.Context, env host.Env, request Request, subject subject, do work) (outcome Outcome, err error) {
	wanted, err := request.validate(env.Params)
	if err != nil {
		return outcome, err
	}
	if err := env.Secrets.Bind(request.SecretDomains); err != nil {
		return outcome, err
	}
	if env.Access, err = request.grant(); err != nil {
		return outcome, err
	}
	if env.Asked, err = request.emulation().Checked(); err != nil {
		return outcome, err
	}
	env.Emulation = env.Asked.Or(e.emulation)
	if env.Python, env.Parser, err = e.Python(ctx); err != nil {
		return outcome, err
	}
	if env.Workspace, err = e.workspaceOf(ctx, request, host.FilesFolder); err != nil {
		return outcome, err
	}
	env.ClaimPeriod = func(ctx context.Context, key string, period int64) (int64, error) {
		return e.Store.Profiles.ClaimPeriod(ctx, request.Project, key, period)
	}
	if request.Profile != "" {
		var saveProfile func()
		if env.Profile, saveProfile, err = e.openProfile(ctx, request, env.Progress); err != nil {
			return outcome, err
		}
		defer saveProfile()
	}
	if kept := request.KeptPage; kept != nil {
		env.Session, env.Profile = kept.resume(env.Profile)
		env.KeepBrowser = true // The next run needs a page to go on from.
		env.Leave = kept.keep
	}
	record, err := e.beginRecord(ctx, &env, request, subject)
	if err != nil {
		return outcome, err
	}
	outcome.Outcome, err = do(env, wanted)
	outcome.Usage = env.Model.Usage()
	record.end(ctx, &outcome, err)
	return outcome, err
}
