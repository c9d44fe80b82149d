// Package store keeps Rote's data folder: its SQLite databases and the workspaces' files. Several processes can share one.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"github.com/rote/rote/internal/proc"
)

var (
	//go:embed migrations
	migrations embed.FS
	//go:embed queries.sql
	queryFile string
	queries   = splitQueries(queryFile)
)

func splitQueries(file string) map[string]string {
	named := map[string]string{}
	for _, part := range strings.Split(file, "-- name: ")[1:] {
		name, query, _ := strings.Cut(part, "\n")
		named[name] = strings.TrimSpace(query)
	}
	return named
}

// DefaultProject owns what is done with no other project's key.
const DefaultProject = "default"

// Store is an open data folder. It is safe for concurrent use.
type Store struct {
	Entries *Entries

	folder string
	db     *database
}

// Open creates the folder if need be, and brings its database up to date. The caller must Close it.
func Open(ctx context.Context, folder string) (*Store, error) {
	s, err := open(ctx, folder)
	if err != nil {
		return nil, fmt.Errorf("open the data folder %s: %w", folder, err)
	}
	return s, nil
}

func open(ctx context.Context, folder string) (*Store, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// Full synchronisation, because the journal must survive a power cut that the site's order survives.
	db, err := openDatabase(ctx, folder, "rote", 1, "busy_timeout(30000)", "synchronous(FULL)", "foreign_keys(ON)")
	if err != nil {
		return nil, err
	}
	return &Store{Entries: &Entries{folder: folder}, folder: folder, db: db}, nil
}

// openDatabase opens NAME.db, with the migrations in the folder of that name.
func openDatabase(ctx context.Context, folder, name string, connections int, pragmas ...string) (*database, error) {
	// Neither the switch to WAL nor a migration may run in two processes at once.
	unlock, err := proc.Lock(ctx, filepath.Join(folder, name+".lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	source := url.URL{Scheme: "file", Path: filepath.Join(folder, name+".db"), RawQuery: url.Values{
		"_pragma": append(pragmas, "journal_mode(WAL)"),
		"_txlock": {"immediate"},
	}.Encode()}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	if err := migrate(ctx, db, name); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &database{DB: db}, nil
}

func migrate(ctx context.Context, db *sql.DB, name string) error {
	files, err := fs.Sub(migrations, "migrations/"+name)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	switch {
	case err != nil || current == latest:
		return err
	case current > latest:
		return fmt.Errorf("its database has format %d, and this Rote knows only up to %d; use a newer Rote", current, latest)
	}
	_, err = provider.Up(ctx)
	return err
}

// database compiles each named query once, which for most takes longer than running it.
type database struct {
	*sql.DB
	statements sync.Map
}

func (db *database) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := db.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := db.PrepareContext(ctx, queries[query])
	if err == nil {
		db.statements.Store(query, statement) // Closing the database closes them all.
	}
	return statement, err
}

// jot makes a change without waiting for the disk. It survives the process, and may not survive a power cut until a
// later change has waited.
func (db *database) jot(ctx context.Context, query string, arguments ...any) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx = context.WithoutCancel(ctx)
	if _, err = conn.ExecContext(ctx, "PRAGMA synchronous = NORMAL"); err == nil {
		_, err = conn.ExecContext(ctx, queries[query], arguments...)
	}
	if _, failed := conn.ExecContext(ctx, "PRAGMA synchronous = FULL"); failed != nil {
		return errors.Join(failed, conn.Raw(func(any) error { return driver.ErrBadConn })) // That discards it.
	}
	return err
}

// collect reads each row of a query into the fields that into names.
func collect[T any](ctx context.Context, db *database, into func(*T) []any, query string, arguments ...any) ([]T, error) {
	statement, err := db.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, arguments...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var one T
		if err := rows.Scan(into(&one)...); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// ErrNotFound means that a project has nothing with some ID.
var ErrNotFound = errors.New("not found")

func only[T any](found []T, err error) (one T, _ error) {
	if err == nil && len(found) == 0 {
		err = ErrNotFound
	}
	return append(found, one)[0], err
}

func idField(id *string) []any { return []any{id} }

// Close closes the databases.
func (s *Store) Close() error {
	return errors.Join(s.Entries.close(), s.db.Close())
}
