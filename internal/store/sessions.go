package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"
)

// The kinds of Session.
const (
	AgentSession   = "agent"   // runs tasks
	BrowserSession = "browser" // a browser for CDP clients
	PageSession    = "page"    // one of Stagehand's; only a shared store records these, and only their holders
)

// Holder says which project a session belongs to, and which node has it.
type Holder struct {
	Project, Kind string
	Node          string // "" while the session's task waits for a node
	Address       string // at which other nodes reach that node
}

// Session is the stored row of a server's session.
type Session struct {
	ID string
	Holder
	Live           bool   // it has not ended
	Body, Messages string // JSON, which the store does not read
	// Turn is a fencing token, which is new for each holder. Every update must name it, so a node that was wrongly taken
	// for dead can neither change the session nor record a write.
	Turn   string
	Wrote  string // the writes that its task has begun, as DescribeWrites gives them
	Sealed []byte // the encrypted request, kept for as long as another node could run the task from its start
}

func sessionFields(s *Session) []any {
	return []any{&s.ID, &s.Project, &s.Kind, &s.Live, &s.Body, &s.Node, &s.Address, &s.Turn, &s.Wrote, &s.Sealed, &s.Messages}
}

// ErrTaken means that a session has been removed, or given to another holder.
var ErrTaken = errors.New("this node has been taken for dead, and the session is no longer its own")

// Sessions is the table of a server's sessions.
type Sessions struct{ store *Store }

// Add records a live session. Its Node must be this node, or "".
func (s Sessions) Add(ctx context.Context, one Session) error {
	if err := s.store.join(ctx); err != nil {
		return err
	}
	return change(ctx, s.store.db, "add_session",
		one.ID, one.Project, one.Kind, one.Body, one.Messages, one.Node, one.Address, one.Turn, one.Sealed, time.Now().UnixMilli())
}

// Save updates a session, or returns ErrTaken if its Turn is over. If Messages is "", the stored messages stay.
func (s Sessions) Save(ctx context.Context, one Session) error {
	count, err := s.store.db.exec(ctx, "save_session",
		one.ID, one.Turn, one.Live, one.Body, one.Messages, one.Wrote, one.Sealed, time.Now().UnixMilli())
	if err == nil && count == 0 {
		return ErrTaken
	}
	return err
}

// Take makes this node the holder of a waiting session. It returns ErrNotFound if the session is not waiting.
func (s Sessions) Take(ctx context.Context, id, address string) (Session, error) {
	if err := s.store.join(ctx); err != nil {
		return Session{}, err
	}
	return only(collect(ctx, s.store.db, sessionFields, "take_session", id, s.store.node.id, address, rand.Text(), time.Now().UnixMilli()))
}

// Release takes a session from its holder. If next is Live the session waits for another node, and otherwise it ends.
// Release reports false, and changes nothing, if the holder has begun a write or changed the session since it was seen.
func (s Sessions) Release(ctx context.Context, seen, next Session) (bool, error) {
	count, err := s.store.db.exec(ctx, "release_session",
		seen.ID, seen.Turn, seen.Wrote, next.Live, next.Body, next.Messages, time.Now().UnixMilli(), seen.Body)
	return count > 0, err
}

// Get returns the session with this ID, whichever project it belongs to, or ErrNotFound.
func (s Sessions) Get(ctx context.Context, id string) (Session, error) {
	return only(collect(ctx, s.store.db, sessionFields, "session", id))
}

// Holder returns the holder of a live session, or ErrNotFound. With orEnded it finds a session that has ended too.
func (s Sessions) Holder(ctx context.Context, id string, orEnded bool) (Holder, error) {
	fields := func(h *Holder) []any { return []any{&h.Project, &h.Kind, &h.Node, &h.Address} }
	return only(collect(ctx, s.store.db, fields, "holder", id, orEnded))
}

// HeldBy returns the IDs of a node's live sessions and browsers, oldest first. With "" it returns those that are waiting.
func (s Sessions) HeldBy(ctx context.Context, node string) ([]string, error) {
	return collect(ctx, s.store.db, column[string], "sessions_of_node", node)
}

// CountWaiting counts the sessions that are waiting for a node.
func (s Sessions) CountWaiting(ctx context.Context) (int, error) {
	return value[int](ctx, s.store.db, "count_waiting")
}

// CountLive counts a project's live sessions and browsers.
func (s Sessions) CountLive(ctx context.Context, project string) (int, error) {
	return value[int](ctx, s.store.db, "count_live", project)
}

// List returns a page of a project's sessions of one kind, newest first, and their total number. It fills only their ID,
// Live, Body and Node.
func (s Sessions) List(ctx context.Context, project, kind string, limit, offset int) (page []Session, total int, err error) {
	if total, err = value[int](ctx, s.store.db, "count_sessions", project, kind); err != nil {
		return nil, 0, err
	}
	fields := func(one *Session) []any { return []any{&one.ID, &one.Live, &one.Body, &one.Node} }
	page, err = collect(ctx, s.store.db, fields, "sessions", project, kind, limit, offset)
	return page, total, err
}

// Remove deletes a session with its messages.
func (s Sessions) Remove(ctx context.Context, id string) error {
	return change(ctx, s.store.db, "remove_session", id)
}
