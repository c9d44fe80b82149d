package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// perKey bounds the entries of one key, and so how many a call has to try. The query entries_of_family has the same limit.
const perKey = 16

// Entry is a cached target or recipe. Its times are Unix milliseconds.
type Entry struct {
	ID, Project, Key, Family   string
	Method, Instruction, Route string
	Body                       string // JSON
	Taught                     bool
	Agreed                     int // how many results have agreed with it, its own included
	InputTokens, OutputTokens  int // that learning it cost
	Hits                       int
	LastMiss                   string
	Written, Used, Expires     int64 // an Expires of 0 means never
}

// columns are in the table's order.
func (e *Entry) columns() []any {
	return []any{
		&e.ID, &e.Project, &e.Key, &e.Family, &e.Method, &e.Instruction, &e.Route, &e.Body, &e.Taught, &e.Agreed,
		&e.InputTokens, &e.OutputTokens, &e.Hits, &e.LastMiss, &e.Written, &e.Used, &e.Expires,
	}
}

// Entries is the action cache's database. In a data folder it is a file of its own and is opened on first use, so that
// nothing else depends on it. No call waits long for it.
type Entries struct {
	folder string
	shared *database // or nil

	mu     sync.Mutex
	db     *database
	closed bool
	uses   map[string]Use // not yet written
	timer  *time.Timer
}

// Use is what became of an entry that a call tried.
type Use struct {
	Hits    int
	Miss    string // the reason
	Expires int64  // a later expiry, or 0
	at      int64
}

// lockTime is how long another process's write is awaited.
const lockTime = 2 * time.Second

// with calls do with the database.
func (e *Entries) with(ctx context.Context, do func(context.Context, *database) error) (err error) {
	if e.shared != nil {
		ctx, cancel := context.WithTimeout(ctx, 2*lockTime)
		defer cancel()
		return do(ctx, e.shared)
	}
	e.mu.Lock()
	if e.db == nil && !e.closed {
		opening, cancel := context.WithTimeout(ctx, 2*lockTime)
		e.db, err = openSQLite(opening, e.folder, "cache", 4, fmt.Sprintf("busy_timeout(%d)", lockTime.Milliseconds()), "synchronous(NORMAL)")
		cancel()
	} else if e.db == nil {
		err = errors.New("it is closed")
	}
	db := e.db
	e.mu.Unlock()
	if err == nil {
		err = do(ctx, db)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(e.folder, "cache.db"), err)
	}
	return nil
}

func jsonArray(texts []string) string {
	encoded, _ := json.Marshal(append([]string{}, texts...)) // Strings always encode.
	return string(encoded)
}

// Find returns the entries of some keys and the newest of some families, oldest first.
func (e *Entries) Find(ctx context.Context, keys, families []string) (found []Entry, err error) {
	err = e.with(context.WithoutCancel(ctx), func(ctx context.Context, db *database) error { // Watching a context would take longer than this.
		for query, names := range map[string][]string{"entries_of_key": keys, "entries_of_family": families} {
			for _, name := range names {
				some, err := collect(ctx, db, (*Entry).columns, query, name, time.Now().UnixMilli())
				found = append(found, some...)
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
	slices.SortFunc(found, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Written, b.Written), cmp.Compare(a.ID, b.ID)) })
	return slices.CompactFunc(found, func(a, b Entry) bool { return a.ID == b.ID }), err
}

// Write drops some entries and puts others, all at once. A project that then has more than most loses those that
// were used longest ago, and its taught ones last.
func (e *Entries) Write(ctx context.Context, put []Entry, drop []string, most int) error {
	uses := e.takeUses()
	write := func(ctx context.Context, tx transaction) (err error) {
		do := func(query string, arguments ...any) {
			if err == nil {
				err = change(ctx, tx, query, arguments...)
			}
		}
		for id, use := range uses {
			do("note_use", id, use.Hits, use.at, use.Miss, use.Expires)
		}
		do("drop_entries", jsonArray(drop), time.Now().UnixMilli())
		for _, entry := range put {
			do("put_entry", entry.columns()...)
			do("bound_key", entry.Key, entry.ID, perKey)
			do("bound_project", entry.Project, entry.ID, most)
		}
		return err
	}
	return e.with(ctx, func(ctx context.Context, db *database) error { return db.transact(ctx, "entries", write) })
}

// Note records a use within a second, so that a hit need not wait for the disk.
func (e *Entries) Note(id string, use Use) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return
	}
	if e.uses == nil {
		e.uses = map[string]Use{}
		e.timer = time.AfterFunc(time.Second, e.flush)
	}
	sum := e.uses[id]
	sum.Hits += use.Hits
	if use.Hits > 0 {
		sum.at, sum.Expires = time.Now().UnixMilli(), use.Expires
	} else {
		sum.Miss = use.Miss
	}
	e.uses[id] = sum
}

func (e *Entries) takeUses() (uses map[string]Use) {
	e.mu.Lock()
	defer e.mu.Unlock()
	uses = e.uses
	e.uses = nil
	if uses != nil {
		e.timer.Stop()
	}
	return uses
}

// flush writes the uses that are noted. They are only statistics, so they are given up if that fails.
func (e *Entries) flush() {
	e.mu.Lock()
	waiting := e.uses != nil
	e.mu.Unlock()
	if waiting {
		_ = e.Write(context.Background(), nil, nil, 0)
	}
}

// List returns a project's entries, the last used first. With a name, those are the ones that have it as their ID, or
// whose key begins with it; it then has 12 digits at least.
func (e *Entries) List(ctx context.Context, project, name string, most int) (found []Entry, err error) {
	e.flush()
	err = e.with(ctx, func(ctx context.Context, db *database) error {
		found, err = collect(ctx, db, (*Entry).columns, "list_entries", project, name, time.Now().UnixMilli(), most)
		return err
	})
	return found, err
}

// Clear deletes what List would return, and counts it.
func (e *Entries) Clear(ctx context.Context, project, name string) (count int64, err error) {
	err = e.with(ctx, func(ctx context.Context, db *database) error {
		count, err = db.exec(ctx, "clear_entries", project, name)
		return err
	})
	return count, err
}

func (e *Entries) close() error {
	e.flush()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	if e.db == nil {
		return nil
	}
	return e.db.Close()
}
