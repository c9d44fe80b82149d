package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"
)

// The files that a run may leave.
const (
	Screenshot = "failure.png"
	Recording  = "recording.mp4"
)

// Run is the record of a run that is under way.
type Run struct {
	ID string

	store *Store
}

// Step is one thing that a run did. Names stand in it for values and secrets.
type Step struct {
	Do         string `json:"do"`
	Outcome    string `json:"outcome"`
	Reason     string `json:"reason,omitempty"`
	Write      bool   `json:"write,omitempty"`
	AtMS       int64  `json:"atMs"` // from the run's start
	DurationMS int64  `json:"durationMs"`
}

// Outcome is how a run ended.
type Outcome struct {
	Status                    string // running, ok or failed
	Cache, Error              string
	InputTokens, OutputTokens int
	Cost                      *float64
	Steps                     []Step
}

// Record is a run as it is kept.
type Record struct {
	ID, Workspace, Script string
	Outcome
	Started, Ended int64
}

// BeginRun records the start of a run of the script with this name, which may be "".
func (w *Workspace) BeginRun(ctx context.Context, script string) (*Run, error) {
	run := &Run{store: w.store, ID: uuid.NewString()}
	if err := w.store.db.jot(ctx, "begin_run", run.ID, w.id, script, time.Now().UnixMilli()); err != nil {
		return nil, fmt.Errorf("record the run: %w", err)
	}
	return run, nil
}

// Journal records that a write is about to be sent, and returns once that, and so the run's start, is on disk.
func (r *Run) Journal(ctx context.Context, step string) error {
	if _, err := r.store.db.ExecContext(ctx, queries["journal"], r.ID, step, time.Now().UnixMilli()); err != nil {
		return fmt.Errorf("journal the write: %w", err)
	}
	return nil
}

// End records the run's outcome.
func (r *Run) End(ctx context.Context, outcome Outcome) error {
	steps, _ := json.Marshal(append([]Step{}, outcome.Steps...)) // Texts and numbers always encode.
	if err := r.store.db.jot(ctx, "end_run", outcome.Status, outcome.Cache, outcome.Error, string(steps), outcome.InputTokens,
		outcome.OutputTokens, outcome.Cost, time.Now().UnixMilli(), r.ID); err != nil {
		return fmt.Errorf("record the run's end: %w", err)
	}
	return nil
}

// RunFiles returns those that a run or a lent browser has left. The folder may not exist.
func (s *Store) RunFiles(id string) Folder { return Folder(filepath.Join(s.folder, "runs", id)) }

// RunFile returns where one of them lies, or would.
func (s *Store) RunFile(id, name string) string { return filepath.Join(string(s.RunFiles(id)), name) }

// Runs returns a project's latest runs, newest first. A workspace's name or the start of an ID, unless "", narrows them.
func (s *Store) Runs(ctx context.Context, project, workspace, id string, most int) ([]Record, error) {
	return collect(ctx, s.db, func(r *Record) []any {
		return []any{&r.ID, &r.Workspace, &r.Script, &r.Status, &r.Cache, &r.Error, (*steps)(&r.Steps), &r.InputTokens, &r.OutputTokens, &r.Cost, &r.Started, &r.Ended}
	}, "runs", project, workspace, id, most)
}

type steps []Step

func (s *steps) Scan(column any) error { return json.Unmarshal(fmt.Append(nil, column), s) }

// PruneRuns deletes, with their files, the runs and the sessions that are older than an age, and those beyond the most.
func (s *Store) PruneRuns(ctx context.Context, age time.Duration, most int) error {
	for _, query := range []string{"prune_runs", "prune_sessions"} {
		ids, err := collect(ctx, s.db, idField, query, time.Now().Add(-age).UnixMilli(), most)
		if err = errors.Join(err, s.removeRunFiles(ids)); err != nil {
			return fmt.Errorf("prune old runs: %w", err)
		}
	}
	return s.pruneBatches(ctx, age)
}

func (s *Store) removeRunFiles(ids []string) (err error) {
	for _, id := range ids {
		err = errors.Join(err, os.RemoveAll(string(s.RunFiles(id))))
	}
	return err
}

// Hits counts the successful reruns of each of the workspace's scripts, by name.
func (w *Workspace) Hits(ctx context.Context) (map[string]int, error) {
	type count struct {
		script string
		hits   int
	}
	counts, err := collect(ctx, w.store.db, func(c *count) []any { return []any{&c.script, &c.hits} }, "hits_by_script", w.id)
	hits := map[string]int{}
	for _, each := range counts {
		hits[each.script] = each.hits
	}
	return hits, err
}
