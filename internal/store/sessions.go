package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"
)

// The kinds of Session.
const (
	AgentSession   = "agent"
	BrowserSession = "browser"
	PageSession    = "page" // one of Stagehand's, of which a shared store knows only the holder
)

// Holder says whose a session is, and where.
type Holder struct {
	Project, Kind string
	Node          string // "" while its task waits for one
	Address       string // at which other nodes reach that one
}

// Session is what an API shows of a session, in that API's own JSON.
type Session struct {
	ID string
	Holder
	Live           bool
	Body, Messages string
	// Turn is new for each holder. A node that has been taken for dead can so change nothing, and send no write.
	Turn   string
	Wrote  string // what Writes says of its task
	Sealed []byte // the request, for as long as another node could run it from its start
}

func sessionFields(s *Session) []any {
	return []any{&s.ID, &s.Project, &s.Kind, &s.Live, &s.Body, &s.Node, &s.Address, &s.Turn, &s.Wrote, &s.Sealed, &s.Messages}
}

// ErrTaken means that a session is not this holder's any more, or has been removed.
var ErrTaken = errors.New("this node has been taken for dead, and the session is no longer its own")

// AddSession records a live one. Its Node is this one, or none.
func (s *Store) AddSession(ctx context.Context, one Session) error {
	if err := s.join(ctx); err != nil {
		return err
	}
	return change(ctx, s.db, "add_session", one.ID, one.Project, one.Kind, one.Body, one.Messages, one.Node, one.Address, one.Turn, one.Sealed, time.Now().UnixMilli())
}

// SaveSession updates one in its Turn, or returns ErrTaken. Empty Messages stay as they were.
func (s *Store) SaveSession(ctx context.Context, one Session) error {
	count, err := s.db.exec(ctx, "save_session", one.ID, one.Turn, one.Live, one.Body, one.Messages, one.Wrote, one.Sealed, time.Now().UnixMilli())
	if err == nil && count == 0 {
		return ErrTaken
	}
	return err
}

// TakeSession makes this node the holder of a session that waits, or returns ErrNotFound.
func (s *Store) TakeSession(ctx context.Context, id, address string) (Session, error) {
	if err := s.join(ctx); err != nil {
		return Session{}, err
	}
	return only(collect(ctx, s.db, sessionFields, "take_session", id, s.node.id, address, rand.Text(), time.Now().UnixMilli()))
}

// ReleaseSession takes a session from its holder: to wait for another if next is Live, else to end. It reports false, and
// changes nothing, if the holder has begun a write or changed the session since it was seen.
func (s *Store) ReleaseSession(ctx context.Context, seen, next Session) (bool, error) {
	count, err := s.db.exec(ctx, "release_session", seen.ID, seen.Turn, seen.Wrote, next.Live, next.Body, next.Messages, time.Now().UnixMilli(), seen.Body)
	return count > 0, err
}

// Session returns the one with this ID, of whichever project, or ErrNotFound.
func (s *Store) Session(ctx context.Context, id string) (Session, error) {
	return only(collect(ctx, s.db, sessionFields, "session", id))
}

// Holder returns that of a live session, or ErrNotFound. If ended, it also returns the last of one that is not live.
func (s *Store) Holder(ctx context.Context, id string, ended bool) (Holder, error) {
	return only(collect(ctx, s.db, func(h *Holder) []any { return []any{&h.Project, &h.Kind, &h.Node, &h.Address} }, "holder", id, ended))
}

// SessionsOf returns the IDs of a node's live sessions and browsers, oldest first. With "" they are those that wait.
func (s *Store) SessionsOf(ctx context.Context, node string) ([]string, error) {
	return collect(ctx, s.db, column[string], "sessions_of_node", node)
}

// CountWaiting counts the sessions that wait for a node.
func (s *Store) CountWaiting(ctx context.Context) (int, error) {
	return value[int](ctx, s.db, "count_waiting")
}

// CountLive counts a project's live sessions and browsers.
func (s *Store) CountLive(ctx context.Context, project string) (int, error) {
	return value[int](ctx, s.db, "count_live", project)
}

// Sessions returns some of a project's, newest first and with only their bodies and nodes, and how many there are.
func (s *Store) Sessions(ctx context.Context, project, kind string, most, skip int) (some []Session, total int, err error) {
	if total, err = value[int](ctx, s.db, "count_sessions", project, kind); err != nil {
		return nil, 0, err
	}
	some, err = collect(ctx, s.db, func(one *Session) []any { return []any{&one.ID, &one.Live, &one.Body, &one.Node} }, "sessions", project, kind, most, skip)
	return some, total, err
}

// RemoveSession deletes one with its messages.
func (s *Store) RemoveSession(ctx context.Context, id string) error {
	return change(ctx, s.db, "remove_session", id)
}

// SigningKey returns the store's key for signing addresses, and makes it on first use.
func (s *Store) SigningKey(ctx context.Context) (string, error) {
	return value[string](ctx, s.db, "signing_key", rand.Text()+rand.Text())
}
