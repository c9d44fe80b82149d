package store

import (
	"cmp"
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
	HasFiles                  bool // it may have left some
	Stopped                   bool // it failed because its caller gave it up
}

// Record is a run as it is kept.
type Record struct {
	ID, Workspace, Script string
	Outcome
	Started, Ended int64
}

// BeginRun records the start of a run of the script with this name, for an API's session. Either may be "".
func (w *Workspace) BeginRun(ctx context.Context, script, session string) (*Run, error) {
	s := w.store
	run := &Run{store: s, ID: uuid.NewString()}
	err := s.join(ctx)
	if err == nil {
		err = s.db.jot(ctx, "begin_run", run.ID, w.id, script, time.Now().UnixMilli(), s.node.id, session)
	}
	if err != nil {
		if s.Shared() { // It may have been recorded, with the answer lost.
			s.noteEnding(run.ID, ending{Outcome{Status: "failed", Error: "the run did not begin"}, time.Now()}, err)
		}
		return nil, fmt.Errorf("record the run: %w", err)
	}
	return run, nil
}

// Journal records that a write is about to be sent, and returns once that, and so the run's start, is on disk.
func (r *Run) Journal(ctx context.Context, step string) error {
	if err := change(ctx, r.store.db, "journal", r.ID, step, time.Now().UnixMilli()); err != nil {
		return fmt.Errorf("journal the write: %w", err)
	}
	return nil
}

// End records the run's outcome. If that fails, Sweep and Close try again.
func (r *Run) End(ctx context.Context, outcome Outcome) error {
	return r.store.endRun(ctx, r.ID, ending{outcome, time.Now()})
}

type ending struct {
	Outcome
	at time.Time
}

func (s *Store) endRun(ctx context.Context, id string, end ending) error {
	steps, _ := json.Marshal(append([]Step{}, end.Steps...)) // Texts and numbers always encode.
	err := s.db.jot(ctx, "end_run", end.Status, end.Cache, end.Error, string(steps), end.InputTokens, end.OutputTokens, end.Cost,
		end.HasFiles, end.Stopped, end.at.UnixMilli(), id)
	if err == nil && end.Status == "ok" && end.Cache == "MISS" {
		err = s.db.jot(ctx, "note_learning", id)
	}
	if s.noteEnding(id, end, err); err != nil {
		return fmt.Errorf("record the run's end: %w", err)
	}
	return nil
}

// noteEnding keeps one for another try, unless it has been saved.
func (s *Store) noteEnding(id string, end ending, failure error) {
	s.node.mu.Lock()
	defer s.node.mu.Unlock()
	if delete(s.node.unsaved, id); failure != nil {
		s.node.unsaved[id] = end
	}
}

// RunFiles returns those that a run or a lent browser has left.
func (s *Store) RunFiles(id string) Tree { return s.files.under("runs/" + id) }

// RunFile returns where on this machine one of them is made. KeepRunFile must follow.
func (s *Store) RunFile(id, name string) string {
	if s.Shared() {
		return filepath.Join(s.copies(), id, name)
	}
	return filepath.Join(s.folder, "runs", id, name)
}

// KeepRunFile adds to a run's files the one that has been made at RunFile.
func (s *Store) KeepRunFile(id, name string) error {
	if !s.Shared() {
		return nil
	}
	return copyFile(Folder(s.copies()), id+"/"+name, s.RunFiles(id), name)
}

// Runs returns a project's latest runs, newest first. A workspace's name or the start of an ID, unless "", narrows them.
func (s *Store) Runs(ctx context.Context, project, workspace, id string, most int) ([]Record, error) {
	if !s.Shared() { // There may be no server to do it.
		_, _ = s.Sweep(ctx) // A full disk is not to keep the records from being read.
	}
	return collect(ctx, s.db, func(r *Record) []any {
		return []any{&r.ID, &r.Workspace, &r.Script, &r.Status, &r.Cache, &r.Error, (*steps)(&r.Steps), &r.InputTokens, &r.OutputTokens, &r.Cost, &r.HasFiles, &r.Started, &r.Ended}
	}, "runs", project, workspace, id, most)
}

type steps []Step

func (s *steps) Scan(column any) error { return json.Unmarshal(fmt.Append(nil, column), s) }

// PruneRuns deletes, with their files, the runs and the sessions that are older than an age, and those beyond the most.
func (s *Store) PruneRuns(ctx context.Context, age time.Duration, most int) error {
	for _, query := range []string{"prune_runs", "prune_sessions"} {
		owners, err := collect(ctx, s.db, ownerFields, query, time.Now().Add(-age).UnixMilli(), most)
		if err = errors.Join(err, s.removeRunFiles(owners)); err != nil {
			return fmt.Errorf("prune old runs: %w", err)
		}
	}
	return errors.Join(s.pruneCopies(), s.pruneBatches(ctx, age))
}

// owner is a run or a session.
type owner struct {
	id       string
	hasFiles bool
}

func ownerFields(o *owner) []any { return []any{&o.id, &o.hasFiles} }

func (s *Store) removeRunFiles(owners []owner) (err error) {
	for _, each := range owners {
		if each.hasFiles || !s.Shared() { // A killed run may have left pictures in a folder, and asking a bucket takes long.
			err = cmp.Or(err, s.RunFiles(each.id).removeAll())
		}
	}
	return err
}

func (s *Store) pruneCopies() (err error) {
	all, _ := os.ReadDir(s.copies()) // There may be none.
	for _, each := range all {
		if info, gone := each.Info(); gone == nil && time.Since(info.ModTime()) > 24*time.Hour {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(s.copies(), each.Name())))
		}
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
