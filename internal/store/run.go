package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
)

// Run is the record of one run.
type Run struct {
	store *Store
	id    string
}

// Outcome is how a run ended.
type Outcome struct {
	OK                        bool
	Cache                     string
	InputTokens, OutputTokens int
	Cost                      *float64
}

// BeginRun records the start of a run of the script with this name, which may be "".
func (w *Workspace) BeginRun(ctx context.Context, script string) (*Run, error) {
	run := &Run{store: w.store, id: uuid.NewString()}
	if _, err := w.store.db.ExecContext(ctx, queries["begin_run"], run.id, w.id, script, time.Now().UnixMilli()); err != nil {
		return nil, fmt.Errorf("record the run: %w", err)
	}
	return run, nil
}

// Journal records that a write is about to be sent, and returns once that is on disk.
func (r *Run) Journal(ctx context.Context, step string) error {
	if _, err := r.store.db.ExecContext(ctx, queries["journal"], r.id, step, time.Now().UnixMilli()); err != nil {
		return fmt.Errorf("journal the write: %w", err)
	}
	return nil
}

// End records the run's outcome.
func (r *Run) End(ctx context.Context, outcome Outcome) error {
	status := "failed"
	if outcome.OK {
		status = "ok"
	}
	if _, err := r.store.db.ExecContext(ctx, queries["end_run"], status, outcome.Cache, outcome.InputTokens,
		outcome.OutputTokens, outcome.Cost, time.Now().UnixMilli(), r.id); err != nil {
		return fmt.Errorf("record the run's end: %w", err)
	}
	return nil
}

// Hits counts the successful reruns of each of the workspace's scripts, by name.
func (w *Workspace) Hits(ctx context.Context) (map[string]int, error) {
	rows, err := w.store.db.QueryContext(ctx, queries["hits_by_script"], w.id)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	hits := map[string]int{}
	for rows.Next() {
		var script string
		var count int
		if err := rows.Scan(&script, &count); err != nil {
			return nil, err
		}
		hits[script] = count
	}
	return hits, rows.Err()
}
