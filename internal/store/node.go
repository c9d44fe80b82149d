package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/internal/words"
)

// Backup stands for the node of whatever was under way when a backup was made.
const Backup = "backup"

// graceTime is how long a node's lock in PostgreSQL must be free before the node counts as dead. After a restart of the
// database all are free, until their nodes are back.
const graceTime = 4 * time.Second

// node is this process, as others know it. It lives as long as it holds the lock of its ID.
type node struct {
	id string

	mu      sync.Mutex
	leave   func() // nil until it has the lock
	unsaved map[string]ending
	freed   map[string]time.Time // since when the locks of others have been seen free
	looked  time.Time
}

func newNode() *node { return &node{id: rand.Text(), unsaved: map[string]ending{}} }

const nodeLock = "node-"

// Node returns the ID of this process.
func (s *Store) Node() string { return s.node.id }

// LocalIP returns the address from which this machine reaches the database, or else loopback.
func (s *Store) LocalIP() net.IP {
	if held, ok := s.locks.(*advisoryLocks); ok {
		if address, ok := held.local.(*net.TCPAddr); ok {
			return address.IP
		}
	}
	return net.IPv4(127, 0, 0, 1)
}

// join must come before anything is recorded as this node's.
func (s *Store) join(ctx context.Context) (err error) {
	s.node.mu.Lock()
	defer s.node.mu.Unlock()
	if s.node.leave == nil {
		s.node.leave, err = s.locks.lock(ctx, nodeLock+s.node.id)
	}
	return err
}

func (s *Store) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.saveEndings(ctx) // If it cannot, another node ends those runs.
	s.node.mu.Lock()
	defer s.node.mu.Unlock()
	if s.node.leave != nil {
		s.node.leave()
	}
}

// saveEndings records the ends of runs that could not be recorded in their time.
func (s *Store) saveEndings(ctx context.Context) error {
	s.node.mu.Lock()
	unsaved := maps.Clone(s.node.unsaved)
	s.node.mu.Unlock()
	for id, end := range unsaved {
		if err := s.endRun(ctx, id, end); err != nil {
			return err
		}
	}
	return nil
}

// Sweep ends the runs of the nodes that have died, and returns those nodes, whose sessions are the caller's to release.
// In a shared store it finds a node dead only if it is called every second or two.
func (s *Store) Sweep(ctx context.Context) (dead []string, err error) {
	if dead, err = s.deadNodes(ctx); err != nil {
		return nil, err
	}
	for _, node := range dead {
		runs, failure := collect(ctx, s.db, column[string], "runs_of_node", node)
		for _, id := range runs {
			failure = errors.Join(failure, s.endLostRun(ctx, node, id))
		}
		err = errors.Join(err, failure, change(ctx, s.db, "end_pages", node))
	}
	return dead, errors.Join(err, s.saveEndings(ctx))
}

func (s *Store) deadNodes(ctx context.Context) (dead []string, err error) {
	busy, err := collect(ctx, s.db, column[string], "busy_nodes")
	var names []string
	for _, id := range slices.DeleteFunc(busy, func(id string) bool { return id == s.node.id }) {
		names = append(names, nodeLock+id)
	}
	if err == nil && len(names) > 0 {
		names, err = s.locks.free(ctx, names)
	}
	n, now := s.node, time.Now()
	n.mu.Lock()
	defer n.mu.Unlock()
	before := n.freed
	if n.freed = map[string]time.Time{}; err != nil {
		return nil, err
	}
	for _, name := range names {
		since, seen := before[name]
		if !seen || now.Sub(n.looked) > graceTime { // The database may have been away in between.
			since = now
		}
		if n.freed[name] = since; !s.Shared() || now.Sub(since) >= graceTime {
			dead = append(dead, strings.TrimPrefix(name, nodeLock))
		}
	}
	n.looked = now
	return dead, nil
}

func (s *Store) endLostRun(ctx context.Context, node, id string) error {
	writes, err := collect(ctx, s.db, column[string], "writes_of_run", id)
	if err != nil {
		return err
	}
	return change(ctx, s.db, "end_lost_run", Interrupted(node, Writes(writes)), time.Now().UnixMilli(), id)
}

// Writes describes those that a run has begun, by their number and the steps of the last few.
func Writes(steps []string) string {
	const shown = 5
	var some []string
	for _, step := range steps[max(0, len(steps)-shown):] {
		some = append(some, words.Shorten(step, 200))
	}
	switch {
	case len(steps) == 0:
		return ""
	case len(steps) == 1:
		return "1 write, which the site may have received: " + some[0]
	case len(steps) > shown:
		some = slices.Insert(some, 0, "…")
	}
	return fmt.Sprintf("%d writes, which the site may have received: %s", len(steps), strings.Join(some, "; "))
}

// Interrupted says what is known of a run that a node had under way, from what Writes has said of it.
func Interrupted(node, writes string) string {
	switch {
	case node == Backup && writes == "":
		return "the run had not ended when the backup was made, and may have written since"
	case node == Backup:
		return "the run had not ended when the backup was made, and had begun " + writes
	case writes == "":
		return "the process that had the run has ended, before any write"
	}
	return "the process that had the run has ended, after it began " + writes
}
