// Package agent has a model do a task. Each step that the model chooses becomes a piece of Python, in which every
// value is traced to where it came from, and runs in a script.Lesson.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/action/view"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// Limits on getting nowhere.
const (
	maxRepeats  = 3 // of steps already tried in the same state
	maxFailures = 5 // in a row
)

// Job is a task for the agent.
type Job struct {
	Task     template.Task
	Schema   *schema.Schema // of the result, or nil
	MaxSteps int
	Saving   bool   // a script is wanted, so the model is warned before it spoils one
	Heal     *Heal  // or nil
	Earlier  string // tasks and results that this one follows on
	// OnStep, if not nil, is called before each step that the model has chosen. The kind is a verb, such as "click".
	OnStep func(number int, kind, description string)
}

type agent struct {
	Job
	env    script.Env
	lesson *script.Lesson
	guide  *guide // nil unless the model is small

	view      *view.View // nil until a page is open
	focus     string     // what the model asked to look at
	variables []script.Variable
	history   []entry
	seen      map[string]bool // steps, with the state that they were tried in
	warned    map[string]bool
	used      map[int]int      // how often each parameter has been used
	opened    []string         // addresses that have been traced
	computed  map[string]bool  // variables that code or a model made
	literals  []script.Literal // of the model's code
	output    json.RawMessage
}

// entry is one step as the model is reminded of it.
type entry struct {
	step, outcome string
	failed        bool
}

// Run does the job in the lesson, and returns its result.
func Run(ctx context.Context, env script.Env, lesson *script.Lesson, job Job) (json.RawMessage, error) {
	a := &agent{
		Job: job, env: env, lesson: lesson,
		seen: map[string]bool{}, warned: map[string]bool{}, computed: map[string]bool{}, used: map[int]int{},
	}
	if env.Model.Small() {
		a.guide = &guide{clauses: clausesOf(job.Task)}
	}
	if lesson.Resumed != nil {
		if err := a.takeOver(ctx, lesson.Resumed.Calls); err != nil {
			return nil, err
		}
	}
	repeats, failures := 0, 0
	for count := 1; count <= job.MaxSteps; count++ {
		next, err := a.choose(ctx)
		if err != nil {
			return nil, err
		}
		env.Progress(fmt.Sprintf("step %d: %s", count, next))
		if job.OnStep != nil {
			job.OnStep(count, next.Do, next.String())
		}
		err = a.take(ctx, next)
		switch {
		case a.output != nil:
			return a.output, nil
		case ctx.Err() != nil && !errors.Is(err, script.ErrUnknownWrite):
			return nil, context.Cause(ctx)
		case fatal(err):
			return nil, err
		case err == nil:
			failures = 0
			continue
		}
		env.Progress("  " + err.Error())
		if errors.Is(err, errRepeated) {
			repeats++
		}
		if failures++; repeats >= maxRepeats {
			return nil, fmt.Errorf("the agent was going round in circles; its last step was: %s", next)
		} else if failures >= maxFailures {
			return nil, fmt.Errorf("the agent failed %d steps in a row; the last was %s: %w", failures, next, err)
		}
	}
	return nil, fmt.Errorf("the agent stopped at its limit of %d steps", job.MaxSteps)
}

// gaveUp is the model's own word that the task cannot be done.
type gaveUp struct{ reason string }

func (g *gaveUp) Error() string { return "the agent gave up: " + g.reason }

// fatal reports whether no other step could do better.
func fatal(err error) bool {
	_, model := errors.AsType[*llm.Error](err)
	_, limit := errors.AsType[*sandbox.LimitError](err)
	_, quit := errors.AsType[*gaveUp](err)
	_, absent := errors.AsType[*script.Unavailable](err)
	return model || limit || quit || absent || errors.Is(err, browser.ErrGone) || errors.Is(err, script.ErrUnknownWrite)
}

var errRepeated = errors.New("this step was tried already, and nothing has changed since; do something else")

// take does one step, and notes its outcome for the model.
func (a *agent) take(ctx context.Context, next step) error {
	state := string(schema.Encode(a.variables))
	if a.view != nil && next.Do != "read" && next.Do != "read_list" {
		state += a.view.String()
	} else if a.view != nil {
		state = a.view.String()
	}
	key := words.Digest(next.String(), state)
	again := len(a.history) > 0 && a.history[len(a.history)-1] == entry{step: next.String(), outcome: done} &&
		slices.Contains([]string{"goto", "fetch", "type", "select", "check", "uncheck"}, next.Do)
	err := errRepeated
	if !again && (!a.seen[key] || next.Do == "scroll" || next.Do == "next_part") {
		err = verbs[next.Do].take(a, ctx, next)
	}
	_, warning := errors.AsType[*warning](err)
	a.seen[key] = !warning
	a.noteOutcome(next, err)

	outcome := done
	if exception, ok := errors.AsType[*sandbox.Exception](err); ok && next.Do != "python" {
		exception.Line = 0 // The model did not write these lines.
	}
	if err != nil {
		outcome = "failed: " + words.Shorten(a.lesson.Untangle(err.Error()), 300)
	}
	if page := a.lesson.Page(); page != nil {
		for _, message := range a.lesson.Session().Dialogs() {
			outcome += fmt.Sprintf("; the page's dialog %q was accepted", words.Shorten(message, 120))
		}
	}
	a.history = append(a.history, entry{next.String(), outcome, err != nil})
	return err
}

const done = "done"

// warning asks the model to think again. If it insists, the step is taken.
type warning struct{ text string }

func (w *warning) Error() string { return w.text }

// warn returns a warning the first time that it is given a reason.
func (a *agent) warn(reason, advice string) error {
	if a.warned[reason] {
		return nil
	}
	a.warned[reason] = true
	return &warning{reason + ". " + advice}
}

// spoils is called before a step that keeps the script from being saved. The first time, it returns a warning.
func (a *agent) spoils(reason, advice string) error {
	if err := a.warn(reason, advice+", or repeat the step to go on without a script"); err != nil && a.Saving {
		return err
	}
	a.lesson.Spoil(errors.New(reason))
	return nil
}

// run runs a piece, and reads the variables that it leaves.
func (a *agent) run(ctx context.Context, piece script.Piece) ([]*script.Call, error) {
	calls, err := a.lesson.Run(ctx, piece)
	if err != nil {
		return calls, err
	}
	a.variables, err = a.lesson.Variables(ctx)
	return calls, err
}
