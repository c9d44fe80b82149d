package store

import (
	"context"
	"crypto/rand"
	"time"
)

// The kinds of Session.
const (
	AgentSession   = "agent"
	BrowserSession = "browser"
)

// Session is what an API shows of a session, in that API's own JSON.
type Session struct {
	ID, Project, Kind string
	Live              bool
	Body, Messages    string
}

// AddSession records a new one.
func (s *Store) AddSession(ctx context.Context, one Session) error {
	_, err := s.db.ExecContext(ctx, queries["add_session"], one.ID, one.Project, one.Kind, one.Live, one.Body, one.Messages, time.Now().UnixMilli())
	return err
}

// SaveSession updates one, unless it has been removed.
func (s *Store) SaveSession(ctx context.Context, one Session) error {
	_, err := s.db.ExecContext(ctx, queries["save_session"], one.ID, one.Live, one.Body, one.Messages, time.Now().UnixMilli())
	return err
}

// Session returns one of a project's, or ErrNotFound.
func (s *Store) Session(ctx context.Context, project, kind, id string) (Session, error) {
	return only(collect(ctx, s.db, func(one *Session) []any { return []any{&one.ID, &one.Live, &one.Body, &one.Messages} }, "session", id, project, kind))
}

// Sessions returns some of a project's, newest first and without their messages, and how many there are.
func (s *Store) Sessions(ctx context.Context, project, kind string, most, skip int) (some []Session, total int, err error) {
	if err := s.db.QueryRowContext(ctx, queries["count_sessions"], project, kind).Scan(&total); err != nil {
		return nil, 0, err
	}
	some, err = collect(ctx, s.db, func(one *Session) []any { return []any{&one.ID, &one.Live, &one.Body} }, "sessions", project, kind, most, skip)
	return some, total, err
}

// RemoveSession deletes one with its messages.
func (s *Store) RemoveSession(ctx context.Context, id string) error {
	_, err := s.db.ExecContext(ctx, queries["remove_session"], id)
	return err
}

// SigningKey returns the data folder's key for signing addresses, and makes it on first use.
func (s *Store) SigningKey(ctx context.Context) (key string, err error) {
	err = s.db.QueryRowContext(ctx, queries["signing_key"], rand.Text()+rand.Text()).Scan(&key)
	return key, err
}
