package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/writes"
)

// job is one row's run. Its outcome may be read once done is closed.
type job struct {
	row
	// mark is that of a row which has written in an earlier run of the batch, and has no line in the output yet. leftOut is
	// the record of a row which needs neither a run nor a line. Either may be nil.
	mark    *store.Mark
	leftOut *store.RowRecord

	done      chan struct{}
	result    engine.Result
	began     bool // the row was run by this process
	postponed bool // it has no result, and runs again when the batch is resumed

	mu    sync.Mutex
	wrote bool // it has sent a write, or may have
	held  bool // it was in doubt, and so was stopped before it could write
}

// nextJob reads a row, and looks up what has become of it before.
func (b *batch) nextJob() (*job, error) {
	r, err := b.in.next()
	if err != nil {
		return nil, err
	}
	j := &job{row: r, done: make(chan struct{})}
	if mark, marked := b.kept.Marks[r.number]; marked {
		j.mark = &mark
	} else if record, found := b.in.known.recordOf(r); found && b.leavesOut(record) {
		j.leftOut = &record
	}
	if b.retry != nil {
		j.doubt = cmp.Or(j.doubt, b.retry.doubtOf(r, b.in.known))
	}
	if b.retry != nil && j.leftOut != nil {
		if mark, found := b.retry.takeUnreported(r); found {
			j.mark = &mark
			j.leftOut = nil
		}
	}
	if slices.Contains(b.ForceRows, r.number) {
		j.doubt = ""
	}
	return j, b.refuseCopiedRow(r)
}

// leavesOut reports whether a row that has this record is not run.
func (b *batch) leavesOut(record store.RowRecord) bool {
	return mayHaveWritten(record) || b.RetryFailed && isSettled(record)
}

// do gives a job its result. A row that has written in an earlier run of the batch is not run again.
func (b *batch) do(ctx context.Context, j *job, request engine.Request) {
	var err error
	request.Task, err = b.taskOf(j.row)
	j.wrote = j.mark != nil
	switch {
	case j.leftOut != nil:
	case j.mark != nil && json.Unmarshal(j.mark.Result, &j.result) == nil:
		j.result.Write = cmp.Or(j.result.Write, writes.Fate(j.mark.Record.Write)) // Format 1 has results without it.
	case j.mark != nil:
		b.fail(j, fmt.Errorf("the batch was interrupted while this row was writing (%s); it is unknown whether the write arrived, and it is not sent again", j.mark.Step))
		j.result.Write = writes.Unknown
	case err != nil:
		b.fail(j, fmt.Errorf("line %d: %w", j.Line, err))
	case j.doubt != "" && !b.seemsOnlyToRead():
		b.fail(j, j.heldError())
	default:
		b.run(ctx, j, request)
	}
}

func (b *batch) fail(j *job, err error) {
	j.result = engine.Outcome{}.Result(b.secrets.MaskError(err), 0)
}

func (j *job) heldError() error {
	return fmt.Errorf("line %d was not run, since %s; if it is meant to run, add --retry-failed --force-row %d", j.Line, j.doubt, j.number)
}

// seemsOnlyToRead reports whether the task has a script, and no write is known of it.
func (b *batch) seemsOnlyToRead() bool {
	return b.readScript() && !b.writes.Load()
}

// readScript reports whether the task has a script that can be read, and notes if one of its steps writes.
func (b *batch) readScript() bool {
	content, err := b.workspace.Read(run.ScriptName(b.Request.Task))
	if err != nil {
		return false
	}
	file, err := script.Parse(content)
	if err != nil {
		return false
	}
	if slices.ContainsFunc(file.Steps, func(step *script.Step) bool { return step.Write }) {
		b.writes.Store(true)
	}
	return true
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

// run runs a row. An interruption cancels it only until its first write.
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
	turns := &visitor{visits: b.visits, writes: b.writers}
	mark := store.Mark{Digest: j.digest, Record: j.record(false, writes.Unknown)}
	request.BeforeWrite = func(step string) error {
		b.writes.Store(true)
		if j.doubt == "" {
			if err := turns.write(ctx); err != nil {
				return err
			}
		}
		if err := b.markWrite(ctx, j, &mark, step); err != nil {
			cancel(err)
			return err
		}
		return nil
	}
	request.BeforeVisit = func(ctx context.Context, host string) error {
		return turns.visit(ctx, host, b.writes.Load() && !request.DryRun)
	}
	request.OnProgress = func(text string) { b.Meter.say("row %d: %s", j.number, text) }
	start := time.Now()
	outcome, err := b.engine.RunTask(ctx, request)
	interrupted := ctx.Err() != nil
	cancel(nil)
	_ = turns.visit(ctx, "", false) // Leaving cannot fail.

	j.mu.Lock()
	defer j.mu.Unlock()
	j.began = outcome.ID != ""
	if outcome.DryRun != nil {
		b.writes.Store(true)
	}
	if j.held || j.doubt != "" && outcome.DryRun != nil {
		b.fail(j, j.heldError())
		return
	}
	if j.doubt != "" {
		outcome.Warning = strings.TrimPrefix(outcome.Warning+"; "+b.secrets.Mask(j.doubt), "; ")
	}
	if j.wrote {
		outcome.Write = cmp.Or(outcome.Write, writes.Unknown)
	}
	j.result = outcome.Result(err, time.Since(start))
	reason := b.reasonToStop(outcome, err)
	_ = b.stop(reason)
	j.postponed = err != nil && !j.wrote && (reason != nil || interrupted)
	if j.wrote {
		mark.Result = schema.Encode(j.result)
		mark.Record = j.record(j.result.OK, j.result.Write)
		_ = b.stop(b.kept.Mark(j.number, mark))
	}
}

// markWrite puts a row's mark on disk before its first write is sent. If it returns an error, the write must not be sent.
func (b *batch) markWrite(ctx context.Context, j *job, mark *store.Mark, step string) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.wrote || ctx.Err() != nil: // A page may still send when its run is over.
		return context.Cause(ctx)
	case j.doubt != "":
		j.held = true
		return j.heldError()
	}
	mark.Step = step
	if err := b.kept.Mark(j.number, *mark); err != nil {
		_ = b.stop(err)
		return err
	}
	j.wrote = true
	return nil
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
	if j.leftOut != nil {
		return b.leaveOut(j)
	}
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
	// A retry has the record of a marked row already. A row that was held back gets none, so that it stays new to a retry.
	hasRecord := b.retry != nil && j.mark != nil
	if !hasRecord && (j.doubt == "" || j.result.OK) {
		if err := b.kept.AddRecord(j.record(j.result.OK, j.result.Write), j.wrote); err != nil {
			return err
		}
	}
	b.Meter.withoutLine(func() { err = b.out.write(j.row, l, j.wrote) })
	return err
}

// leaveOut passes a row that has run before. If it has failed after a write, it still counts as failed.
func (b *batch) leaveOut(j *job) error {
	b.leftOut++
	failed := !j.leftOut.OK && !b.Request.DryRun
	b.Meter.skip(failed)
	if failed {
		b.Meter.say("row %d: not run again, since its write is %s; look at the site", j.number, j.leftOut.Write)
	}
	return b.out.pass(j.row, failed, mayHaveWritten(*j.leftOut))
}
