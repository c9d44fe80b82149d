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
	done      chan struct{}
	result    engine.Result
	began     bool // the row was run by this process
	postponed bool // it has no result, and runs again when the batch is resumed

	mu    sync.Mutex
	wrote bool // it has sent a write, or may have
}

// do gives a job its result. A row that has written in an earlier run of the batch is not run again.
func (b *batch) do(ctx context.Context, j *job, request engine.Request) {
	fail := func(err error) { j.result = engine.Outcome{}.Result(b.secrets.MaskError(err), 0) }
	var err error
	request.Task, err = b.taskOf(j.row)
	mark, marked := b.kept.Marks[j.number]
	j.wrote = marked
	switch {
	case marked && json.Unmarshal(mark.Result, &j.result) == nil:
	case marked:
		fail(fmt.Errorf("the batch was interrupted while this row was writing (%s); it is unknown whether the write arrived, and it is not sent again", mark.Step))
	case err != nil:
		fail(fmt.Errorf("line %d: %w", j.Line, err))
	default:
		b.run(ctx, j, request)
	}
}

// taskOf puts a row's values in the place of its columns' names. They are never read as a task's text.
func (b *batch) taskOf(r row) (template.Task, error) {
	task := b.Request.Task
	task.Params = make([]string, len(b.Request.Task.Params))
	for i, param := range b.Request.Task.Params {
		if place := placeOf(b.in.columns, param); place >= 0 {
			task.Params[i] = r.Values[place]
		}
	}
	if r.Fault == nil && len(strings.Join(task.Params, ""))+len(strings.Join(task.Parts, "")) > template.MaxBytes {
		return task, fmt.Errorf("its values take the task past the limit of %d KiB", template.MaxBytes>>10)
	}
	return task, r.Fault
}

// run runs a row. An interruption cancels it only until its first write, which is marked on disk before it is sent.
func (b *batch) run(interruptible context.Context, j *job, request engine.Request) {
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
	request.BeforeWrite = func(step string) error {
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.wrote || ctx.Err() != nil { // A page may still send when its run is over.
			return context.Cause(ctx)
		}
		mark.Step = step
		err := b.kept.Mark(j.number, mark)
		j.wrote = err == nil
		if err != nil {
			cancel(b.stop(err))
		}
		return err
	}
	request.OnProgress = func(text string) { b.Meter.say("row %d: %s", j.number, text) }
	request.BeforeVisit = b.hosts.visitor()
	start := time.Now()
	outcome, err := b.engine.RunTask(ctx, request)
	_ = request.BeforeVisit(ctx, "")

	j.mu.Lock()
	defer j.mu.Unlock()
	j.result = outcome.Result(err, time.Since(start))
	j.began = outcome.ID != ""
	reason := b.reasonToStop(outcome, err)
	_ = b.stop(reason)
	j.postponed = err != nil && !j.wrote && (reason != nil || ctx.Err() != nil)
	cancel(nil)
	if j.wrote {
		mark.Result = schema.Encode(j.result)
		_ = b.stop(b.kept.Mark(j.number, mark))
	}
}

// reasonToStop returns why no further row would fare better than this one, or nil.
func (b *batch) reasonToStop(outcome engine.Outcome, err error) error {
	_, unanswered := errors.AsType[*llm.Error](err)
	switch {
	case outcome.ID == "":
		return err
	case err != nil && b.Request.Budget.Check() != nil && (errors.Is(err, llm.ErrCostLimit) || outcome.Usage.Calls > 0):
		return b.Request.Budget.Check()
	case outcome.Cache != run.Miss:
	case outcome.NotSaved != nil:
		return fmt.Errorf("no script can be saved: %w", outcome.NotSaved)
	case err != nil && (unanswered || b.Request.Model == nil):
		return fmt.Errorf("no script can be saved: %w", err)
	}
	return nil
}

// write gives out a job's result.
func (b *batch) write(j *job) (err error) {
	l := line{Row: j.number, Input: schema.Object{}, Result: j.result}
	for i, column := range b.in.columns {
		value := b.secrets.MaskValue(j.Values[i])
		l.Input = l.Input.With(column, value)
		if warning := b.secrets.MaskWarning("the input "+column, value); warning != "" {
			l.Warning = strings.TrimPrefix(l.Warning+"; "+warning, "; ")
		}
	}
	b.Meter.count(j.result)
	if j.result.Error != nil {
		b.Meter.say("row %d: failed: %s", j.number, *j.result.Error)
	}
	b.Meter.withoutLine(func() { err = b.out.write(j.row, l, j.wrote) })
	return err
}
