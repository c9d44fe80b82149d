package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"
	"time"
)

// RunFilter narrows a project's runs. A zero field matches every run.
type RunFilter struct {
	Status, Cache, WorkspaceID, Script string
	Text                               string // the start of the ID, or a part of the error
	Before                             int64  // only runs that are older than the RunView with this Place
}

// RunView is a run's record, with the IDs that the dashboard links to.
type RunView struct {
	Record
	WorkspaceID, Session string
	Place                int64 // in the order of all runs, for paging
}

func runViewFields(r *RunView) []any {
	return []any{&r.ID, &r.Workspace, &r.Script, &r.Status, &r.Cache, &r.Error, &r.InputTokens, &r.OutputTokens, &r.Cost, &r.Started, &r.Ended, &r.WorkspaceID, &r.Place}
}

// Find returns a project's newest runs that pass a filter, without their steps.
func (r Runs) Find(ctx context.Context, project string, f RunFilter, most int) ([]RunView, error) {
	return collect(ctx, r.store.reader, runViewFields, "view_runs", project, cmp.Or(f.Before, math.MaxInt64), f.Status, f.Cache, f.WorkspaceID, f.Script, f.Text, most)
}

// Get returns one of a project's runs, or ErrNotFound.
func (r Runs) Get(ctx context.Context, project, id string) (RunView, error) {
	fields := func(r *RunView) []any { return append(runViewFields(r), (*steps)(&r.Steps), &r.HasFiles, &r.Session) }
	return only(collect(ctx, r.store.reader, fields, "view_run", project, id))
}

// Tally adds up the runs of one period that ended alike. A run's savings are the time, tokens and dollars by which it stayed
// below the last run in which the agent learned the same template.
type Tally struct {
	Period                     int
	Status, Cache              string
	Stopped                    bool
	Runs, SavedMS, SavedTokens int64
	SavedUSD                   float64
}

// Tallies adds up a project's runs since a time, in periods of the given length.
func (r Runs) Tallies(ctx context.Context, project string, since time.Time, period time.Duration) ([]Tally, error) {
	return collect(ctx, r.store.reader, func(t *Tally) []any {
		return []any{&t.Period, &t.Status, &t.Cache, &t.Stopped, &t.Runs, &t.SavedMS, &t.SavedTokens, &t.SavedUSD}
	}, "view_tallies", project, since.UnixMilli(), period.Milliseconds())
}

// ScriptView is a script's latest version, and how its runs have gone.
type ScriptView struct {
	WorkspaceID, Workspace, Name string
	Version
	Setbacks             Setbacks
	Hits                 int
	LastGood, LastFailed int64 // when those runs began, or 0
}

// Scripts returns the scripts of all of a project's workspaces, the last changed first.
func (s *Store) Scripts(ctx context.Context, project string) ([]ScriptView, error) {
	scripts, err := collect(ctx, s.reader, func(v *ScriptView) []any {
		return []any{&v.WorkspaceID, &v.Workspace, &v.Name, &v.Number, &v.Content, &v.Reason, &v.Created, &v.Setbacks.Count, (*milliseconds)(&v.Setbacks.Last)}
	}, "view_scripts", project)
	if err != nil {
		return nil, err
	}
	if !s.Shared() {
		scripts = s.asOnDisk(scripts)
	}
	named := map[[2]string]*ScriptView{}
	for i, script := range scripts {
		named[[2]string{script.WorkspaceID, script.Name}] = &scripts[i]
	}
	type sum struct {
		of            [2]string
		status, cache string
		runs          int
		last          int64
	}
	sums, err := collect(ctx, s.reader, func(x *sum) []any { return []any{&x.of[0], &x.of[1], &x.status, &x.cache, &x.runs, &x.last} }, "view_script_runs", project)
	for _, each := range sums {
		switch script := named[each.of]; {
		case script == nil:
		case each.status == "failed":
			script.LastFailed = max(script.LastFailed, each.last)
		case each.status == "ok":
			script.LastGood = max(script.LastGood, each.last)
			if each.cache == "HIT" {
				script.Hits = each.runs
			}
		}
	}
	return scripts, err
}

// asOnDisk takes account of files that have been edited or deleted by hand since their last version.
func (s *Store) asOnDisk(scripts []ScriptView) (present []ScriptView) {
	for _, each := range scripts {
		content, err := s.workspace(each.WorkspaceID).Read(each.Name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if !bytes.Equal(content, each.Content) {
			each.Content = content
			each.Reason = editedByHand
			each.Setbacks = Setbacks{}
		}
		present = append(present, each)
	}
	return present
}

// Search returns some of a project's entries, the last used first. A method, and a text in the instruction or the
// route, narrow them unless they are "".
func (e *Entries) Search(ctx context.Context, project, method, text string, most, skip int) (found []Entry, err error) {
	e.flush()
	err = e.with(ctx, func(ctx context.Context, db *database) error {
		found, err = collect(ctx, db, (*Entry).columns, "view_entries", project, time.Now().UnixMilli(), method, text, most, skip)
		return err
	})
	return found, err
}

// EntrySums are totals over all of a project's entries.
type EntrySums struct{ Entries, Hits, SavedTokens int64 }

// Sums adds up a project's entries.
func (e *Entries) Sums(ctx context.Context, project string) (sums EntrySums, err error) {
	e.flush()
	err = e.with(ctx, func(ctx context.Context, db *database) error {
		sums, err = only(collect(ctx, db, func(s *EntrySums) []any { return []any{&s.Entries, &s.Hits, &s.SavedTokens} }, "view_entry_sums", project, time.Now().UnixMilli()))
		return err
	})
	return sums, err
}
