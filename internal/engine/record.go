package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/video"
	"github.com/rote/rote/internal/words"
)

// Bounds on a run's record.
const (
	maxSteps  = 1000 // the first half of them, and the latest
	maxReason = 1000
)

// pruneEvery is how often an engine deletes old runs.
const pruneEvery = time.Minute

// record is what is kept of a run.
type record struct {
	*store.Run
	env     script.Env
	start   time.Time
	steps   []store.Step
	repairs int
	options Run
	vars    words.Vars // of the last step that failed
}

func (e *Engine) beginRecord(ctx context.Context, env *script.Env, name string, options Run) (*record, error) {
	run, err := env.Workspace.BeginRun(ctx, name, options.Origin)
	if err != nil {
		return nil, err
	}
	if options.Record {
		env.Film = &video.Recorder{Folder: e.Store.Runs.LocalPath(run.ID, "pictures")}
	}
	r := &record{Run: run, env: *env, start: time.Now(), options: options}
	if options.Began != nil {
		options.Began(run.ID)
	}
	if e.Watcher != nil {
		e.Watcher.Began(run.ID, options, name)
	}
	env.Note, env.Journal = r.note, func(ctx context.Context, step string) error {
		if options.Writing != nil {
			if err := options.Writing(step); err != nil {
				return err
			}
		}
		return run.Journal(ctx, step)
	}
	return r, nil
}

func (r *record) note(event script.Event) {
	if event.Outcome == script.Repaired {
		r.repairs++
	}
	if len(r.steps) == maxSteps {
		r.steps = append(r.steps[:maxSteps/2], r.steps[maxSteps/2+1:]...)
	}
	r.steps = append(r.steps, store.Step{
		Do: r.kept(event.Do, nil), Outcome: event.Outcome, Reason: r.kept(event.Reason, event.Vars), Write: event.Write,
		AtMS: event.Start.Sub(r.start).Milliseconds(), DurationMS: time.Since(event.Start).Milliseconds(),
	})
	if r.options.Step != nil {
		r.options.Step(r.steps[len(r.steps)-1])
	}
	if event.Outcome == script.Failed {
		r.vars = event.Vars
	}
}

func (r *record) kept(text string, vars words.Vars) string {
	return words.Shorten(r.env.Redact(text, vars), maxReason)
}

// keepFilm makes the recording of a run or a loan, and reports whether there is one.
func (e *Engine) keepFilm(ctx context.Context, id string, pictures *video.Recorder) (made bool, err error) {
	if made, err = pictures.End(ctx, e.ffmpeg, e.Store.Runs.LocalPath(id, store.Recording)); made {
		err = e.Store.Runs.KeepFile(id, store.Recording)
	}
	return made && err == nil, err
}

// endRecord saves a run's files and outcome. The work is done, so what fails here must not make it look undone.
func (e *Engine) endRecord(ctx context.Context, r *record, ran *Ran, failure error) {
	warn := func(what string, err error) {
		if err != nil {
			r.env.Progress("warning: " + what + err.Error())
		}
	}
	ran.ID, ran.Repairs = r.ID, r.repairs
	if r.env.Film != nil {
		if made, err := e.keepFilm(ctx, r.ID, r.env.Film); made {
			ran.Recording = e.Store.Runs.LocalPath(r.ID, store.Recording)
		} else if err != nil {
			ran.Warning = strings.TrimPrefix(ran.Warning+"; the run has no recording: "+err.Error(), "; ")
		}
	}
	if file := e.Store.Runs.LocalPath(r.ID, store.Screenshot); ran.Picture != nil {
		err := os.MkdirAll(filepath.Dir(file), 0o700)
		if err == nil {
			err = os.WriteFile(file, ran.Picture, 0o600)
		}
		if err == nil {
			err = e.Store.Runs.KeepFile(r.ID, store.Screenshot)
		}
		if warn("save the screenshot: ", err); err == nil {
			ran.Screenshot = file
		}
	}
	outcome := store.Outcome{
		Status: "ok", Cache: ran.Cache, Steps: r.steps, InputTokens: ran.Usage.InputTokens, OutputTokens: ran.Usage.OutputTokens, Cost: ran.Usage.Cost,
		HasFiles: ran.Recording+ran.Screenshot != "",
	}
	if failure != nil {
		outcome.Status, outcome.Error = "failed", r.kept(failure.Error(), r.vars)
		outcome.Stopped = errors.Is(ctx.Err(), context.Canceled)
	}
	ctx = context.WithoutCancel(ctx)
	if warn("", r.End(ctx, outcome)); e.Watcher != nil {
		e.Watcher.Ended(r.ID, r.options, outcome, time.Since(r.start))
	}
	if last := e.pruned.Load(); time.Since(time.Unix(last, 0)) > pruneEvery && e.pruned.CompareAndSwap(last, time.Now().Unix()) {
		warn("", e.Store.Runs.Prune(ctx, e.runsAge, e.runsMost))
	}
}
