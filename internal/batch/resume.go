package batch

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rote/rote/internal/sheet"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

// openProgress opens what is kept of the batch. One that has written is known again by its first row or by its path alone, so
// that neither moving its input nor editing it repeats a write.
func (b *batch) openProgress(ctx context.Context, workspace *store.Workspace) (*store.Batch, error) {
	task := words.Digest(b.Request.Task.Name(), sheet.Fold(strings.Join(b.Request.Task.Params, "\x00")), strings.ToLower(b.Request.Profile))
	own := store.BatchName{Task: task, First: b.in.first, Path: b.in.path}
	names, err := workspace.Batches(own)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		kept, err := workspace.OpenBatch(ctx, name)
		if err != nil {
			return nil, err
		}
		same := kept.Wrote()
		if same && kept.Finished() && name.First != own.First { // The path may now have the next day's rows.
			same, err = b.in.has(kept.Written)
		}
		switch {
		case err != nil || !same:
		case b.Restart:
			err = kept.Forget()
		default:
			return kept, nil
		}
		kept.Close()
		if err != nil {
			return nil, err
		}
	}
	return workspace.OpenBatch(ctx, own)
}

// resume decides whether the batch goes on from where it was, and if so passes the rows that are done. One that
// has only read starts again wherever that is what gives a whole output.
func (b *batch) resume() (bool, error) {
	if b.kept.Stale && !b.Restart && !b.Resume {
		return false, fmt.Errorf("what is kept of this batch is from a backup, and rows after the first %d may have written since; "+
			"--resume runs those all the same, and --restart every row", b.kept.Rows)
	} else if b.kept.Stale {
		if err := b.kept.Trust(); err != nil {
			return false, err
		}
	}
	wrote, continues := b.kept.Wrote(), b.out.continues()
	if b.Restart || !wrote && (b.kept.Rows == 0 || !b.Resume && !continues) {
		if b.kept.Rows > 0 && !b.Restart {
			b.Meter.say("starting again, since this output lacks the %d rows of the interrupted batch; --resume skips them", b.kept.Rows)
		}
		return false, b.kept.Forget()
	}
	switch err := b.in.skipDone(b.kept); {
	case errors.Is(err, errChanged) && !wrote && !b.Resume && b.in.start >= 0:
		b.Meter.say("starting again, since the input has changed since the batch was interrupted")
		return false, errors.Join(b.kept.Forget(), b.in.rewind())
	case errors.Is(err, errChanged) && b.kept.Finished():
		return false, fmt.Errorf("this batch has run and written before, and %w; keep only the rows that are to run, and add --restart", err)
	case errors.Is(err, errChanged):
		return false, fmt.Errorf("this batch was interrupted, and %w; put those back to resume it, or run every row with --restart", err)
	case err != nil:
		return false, err
	case !continues && b.kept.Rows > 0:
		b.Meter.say("resuming after row %d; the rows up to there are in the earlier output", b.kept.Rows)
	default:
		b.Meter.say("resuming after row %d", b.kept.Rows)
	}
	return true, nil
}

// end closes a batch that has given its last row; again says that it had done so before this run. A batch that has written
// is remembered: whoever runs it again may not know that it has ended, or its input may have been cut short.
func (b *batch) end(again bool) (err error) {
	rows, failed := b.kept.Rows, b.kept.Failed
	switch {
	case again:
		return fmt.Errorf("all %d rows have run and written before; --restart runs them again", rows)
	case b.kept.Written != "":
		b.kept.Ended = true
		err = b.kept.Save(true)
	default:
		err = b.kept.Forget()
	}
	if err == nil && failed > 0 {
		err = fmt.Errorf("%d of %d rows failed", failed, rows)
	}
	return err
}
