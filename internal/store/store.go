// Package store keeps Rote's data: in a folder with SQLite, or in PostgreSQL and an S3 bucket. Several processes can share either.
package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"
)

// DefaultProject owns what is done with no other project's key.
const DefaultProject = "default"

// A store's errors may wrap these.
var (
	ErrNotFound   = errors.New("not found") // a project has nothing with some ID
	ErrLost       = errors.New("the database cannot be reached")
	ErrBucket     = errors.New("the bucket has failed")
	ErrDiskIsFull = errors.New("the disk is full")
)

// Failed reports whether an error is the fault of the database, the bucket or the disk, and not of what was asked.
func Failed(err error) bool {
	return errors.Is(err, ErrLost) || errors.Is(err, ErrBucket) || errors.Is(err, ErrDiskIsFull)
}

// Place says where a store is.
type Place struct {
	// Folder holds everything, unless the URLs are set. Then it holds only what belongs to this machine, such as batches.
	Folder                string
	DatabaseURL, FilesURL string
	Getenv                func(name string) string // for the bucket's keys
}

// Store is an open Place. It is safe for concurrent use.
type Store struct {
	Entries         *Entries
	IdempotencyKeys IdempotencyKeys
	Keys            Keys
	Profiles        Profiles
	Runs            Runs
	Sessions        Sessions

	folder string
	db     *database
	reader *database // for long queries, so that they do not keep runs waiting
	files  Tree
	locks  locks
	node   *node
}

// newStore returns a store that has no database yet.
func newStore(folder string) *Store {
	s := &Store{folder: folder, node: newNode()}
	s.IdempotencyKeys = IdempotencyKeys{s}
	s.Keys = Keys{s}
	s.Profiles = Profiles{s}
	s.Runs = Runs{s}
	s.Sessions = Sessions{s}
	return s
}

// Open creates the store if need be, and brings its database up to date. The caller must Close it.
func Open(ctx context.Context, place Place) (*Store, error) {
	if (place.DatabaseURL == "") != (place.FilesURL == "") {
		return nil, errors.New("set both ROTE_DATABASE_URL and ROTE_FILES_URL, or neither")
	}
	folder, err := filepath.Abs(place.Folder)
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	s := newStore(folder)
	if err == nil && place.DatabaseURL != "" {
		return s, s.openShared(ctx, place)
	}
	if err == nil {
		err = checkFinished(s.folder)
	}
	if err == nil {
		err = s.openFolder(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("open the data folder %s: %w", place.Folder, err)
	}
	return s, nil
}

func (s *Store) openFolder(ctx context.Context) (err error) {
	s.Entries = &Entries{folder: s.folder}
	s.files = Folder(s.folder)
	s.locks = fileLocks(filepath.Join(s.folder, "locks"))
	// Full synchronisation, because the journal must survive a power cut that the site's order survives.
	s.db, err = openSQLite(ctx, s.folder, "rote", 1, "busy_timeout(30000)", "synchronous(FULL)", "foreign_keys(ON)", "secure_delete(FAST)")
	if err == nil { // It connects on first use.
		s.reader, err = connectSQLite(filepath.Join(s.folder, "rote.db"), url.Values{"_pragma": {"busy_timeout(30000)", "query_only(ON)"}})
	}
	return err
}

func (s *Store) openShared(ctx context.Context, place Place) error {
	files, err := newBucket(place.FilesURL, place.Getenv, Folder(s.copies()))
	if err != nil {
		return fmt.Errorf("ROTE_FILES_URL: %w", err)
	}
	if s.db, s.locks, err = openPostgres(ctx, place.DatabaseURL); err != nil {
		return fmt.Errorf("ROTE_DATABASE_URL: %w", err)
	}
	s.Entries = &Entries{shared: s.db}
	s.files = files
	s.reader = s.db
	if err := files.create(ctx); err != nil {
		return errors.Join(fmt.Errorf("ROTE_FILES_URL: %w", err), s.Close())
	}
	return nil
}

// copies is the folder in which this machine keeps copies of the bucket's files, for a day.
func (s *Store) copies() string { return filepath.Join(s.folder, "copies") }

// Shared reports whether the store is one that several machines can use.
func (s *Store) Shared() bool { return s.db.pool != nil }

// Pool returns the connections of a shared store.
func (s *Store) Pool() *pgxpool.Pool { return s.db.pool }

// Check reports whether the database and the files can be reached now.
func (s *Store) Check(ctx context.Context) error {
	if err := s.db.PingContext(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrLost, err)
	}
	if files, ok := s.files.(bucket); ok {
		return files.check(ctx)
	}
	return nil
}

// Close closes the databases.
func (s *Store) Close() error {
	err := s.Entries.close()
	s.leave()
	s.locks.close()
	return errors.Join(err, s.reader.Close(), s.db.close())
}
