// Package store keeps Rote's data folder: an SQLite database and the workspaces' files. Several processes can share one.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"github.com/rote/rote/internal/proc"
)

var (
	//go:embed migrations/*.sql
	migrations embed.FS
	//go:embed queries.sql
	queryFile string
	queries   = splitQueries(queryFile)
)

func splitQueries(file string) map[string]string {
	named := map[string]string{}
	for _, part := range strings.Split(file, "-- name: ")[1:] {
		name, query, _ := strings.Cut(part, "\n")
		named[name] = query
	}
	return named
}

// Store is an open data folder. It is safe for concurrent use.
type Store struct {
	folder string
	db     *sql.DB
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
	// Neither the switch to WAL nor a migration may run in two processes at once.
	unlock, err := proc.Lock(ctx, filepath.Join(folder, "rote.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Full synchronisation, because the journal must survive a power cut that the site's order survives.
	source := url.URL{Scheme: "file", Path: filepath.Join(folder, "rote.db"), RawQuery: url.Values{
		"_pragma": {"busy_timeout(30000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)"},
		"_txlock": {"immediate"},
	}.Encode()}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{folder: folder, db: db}, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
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

// Close closes the database.
func (s *Store) Close() error {
	return s.db.Close()
}
