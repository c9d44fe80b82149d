package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/template"
)

// job is one row's run. Its outcome may be read once done is closed.
type job struct {
	row
	done   chan struct{}
	result engine.Result
	began  bool // in this process
	left   bool // for a later run of the batch

	mu    sync.Mutex
	wrote bool // or may have
}

func (b *batch) do(ctx context.Context, j *job, run engine.Run) {
	fail := func(err error) { j.result = engine.Ran{}.Result(b.secrets.MaskError(err), 0) }
	wanted, err := b.taskOf(j.row)
	mark, marked := b.kept.Marks[j.number]
	switch j.wrote = marked; {
	case marked && json.Unmarshal(mark.Result, &j.result) == nil:
	case marked:
		fail(fmt.Errorf("the batch was interrupted while this row was writing (%s); it is unknown whether the write arrived, and it is not sent again", mark.Step))
	case err != nil:
		fail(fmt.Errorf("line %d: %w", j.Line, err))
	default:
		b.run(ctx, j, run, wanted)
	}
}

// taskOf puts a row's values in the place of its columns' names. They are never read as a task's text.
func (b *batch) taskOf(r row) (run.Task, error) {
	wanted := b.Task
	wanted.Params = make([]string, len(b.Task.Params))
	for i, param := range b.Task.Params {
		if place := placeOf(b.in.columns, param); place >= 0 {
			wanted.Params[i] = r.Values[place]
		}
	}
	if r.Fault == nil && len(strings.Join(wanted.Params, ""))+len(strings.Join(wanted.Parts, "")) > template.MaxBytes {
		return wanted, fmt.Errorf("its values take the task past the limit of %d KiB", template.MaxBytes>>10)
	}
	return wanted, r.Fault
}

func (b *batch) run(interruptible context.Context, j *job, run engine.Run, wanted run.Task) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(interruptible))
	defer cancel(nil)
	defer context.AfterFunc(interruptible, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		if !j.wrote {
			cancel(errInterrupted)
		}
	})()
	mark := store.Mark{Digest: j.digest}
	run.Writing = func(step string) error {
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.wrote || ctx.Err() != nil { // A page may still send when its run is over.
			return context.Cause(ctx)
		}
		mark.Step = step
		err := b.kept.Mark(j.number, mark)
		if j.wrote = err == nil; err != nil {
			cancel(b.stop(err))
		}
		return err
	}
	run.Progress, run.Visit = func(text string) { b.Meter.say("row %d: %s", j.number, text) }, b.hosts.visitor()
	start := time.Now()
	ran, err := b.engine.RunTask(ctx, run, wanted)
	_ = run.Visit(ctx, "")

	j.mu.Lock()
	defer j.mu.Unlock()
	j.result, j.began = ran.Result(err, time.Since(start)), ran.ID != ""
	reason := b.hopeless(ran, err)
	_ = b.stop(reason)
	j.left = err != nil && !j.wrote && (reason != nil || ctx.Err() != nil)
	if cancel(nil); j.wrote {
		mark.Result = schema.Encode(j.result)
		_ = b.stop(b.kept.Mark(j.number, mark))
	}
}

// hopeless returns why no further row would fare better than this one, or nil.
func (b *batch) hopeless(ran engine.Ran, err error) error {
	_, unanswered := errors.AsType[*llm.Error](err)
	switch {
	case ran.ID == "":
		return err
	case err != nil && b.Run.Budget.Check() != nil && (errors.Is(err, llm.ErrCostLimit) || ran.Usage.Calls > 0):
		return b.Run.Budget.Check()
	case ran.Cache != run.Miss:
	case ran.NotSaved != nil:
		return fmt.Errorf("no script can be saved: %w", ran.NotSaved)
	case err != nil && (unanswered || b.Run.Model == nil):
		return fmt.Errorf("no script can be saved: %w", err)
	}
	return nil
}

// write gives out a job's result.
func (b *batch) write(j *job) (err error) {
	l := line{Row: j.number, Input: schema.Object{}, Result: j.result}
	for i, column := range b.in.columns {
		l.Input = l.Input.With(column, b.secrets.Mask(j.Values[i]))
	}
	b.Meter.count(j.result)
	if j.result.Error != nil {
		b.Meter.say("row %d: failed: %s", j.number, *j.result.Error)
	}
	b.Meter.aside(func() { err = b.out.write(j.row, l, j.wrote) })
	return err
}
