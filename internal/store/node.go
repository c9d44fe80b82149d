package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/internal/words"
)

// Backup is the node ID that a backup gives to the runs and sessions that were under way when it was made.
const Backup = "backup"

// graceTime is how long a node's lock in PostgreSQL must be free before the node counts as dead. A restart of the
// database frees every lock, and living nodes need a moment to take theirs again.
const graceTime = 4 * time.Second

// node is this process. Others take it to be alive for as long as it holds the lock that is named for its ID.
type node struct {
	id string

	mu        sync.Mutex
	unlock    func()               // nil until it has the lock
	unsaved   map[string]ending    // the ends of runs that could not be recorded yet, by run ID
	freeSince map[string]time.Time // when each other node's lock was first seen free
	lastCheck time.Time            // of those locks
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

// join takes this node's lock. It must come before anything is recorded as this node's.
func (s *Store) join(ctx context.Context) (err error) {
	s.node.mu.Lock()
	defer s.node.mu.Unlock()
	if s.node.unlock == nil {
		s.node.unlock, err = s.locks.lock(ctx, nodeLock+s.node.id)
	}
	return err
}

// leave releases the lock that join took.
func (s *Store) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.Runs.retryEndings(ctx) // If it cannot, another node ends those runs.
	s.node.mu.Lock()
	defer s.node.mu.Unlock()
	if s.node.unlock != nil {
		s.node.unlock()
	}
}

// Sweep ends the runs of the nodes that have died, and returns those nodes. The caller must release their sessions.
// In a shared store it finds a node dead only if it is called every second or two.
func (s *Store) Sweep(ctx context.Context) (dead []string, err error) {
	if dead, err = s.deadNodes(ctx); err != nil {
		return nil, err
	}
	for _, node := range dead {
		runs, failure := collect(ctx, s.db, column[string], "runs_of_node", node)
		for _, id := range runs {
			failure = errors.Join(failure, s.Runs.endLost(ctx, node, id))
		}
		err = errors.Join(err, failure, change(ctx, s.db, "end_pages", node))
	}
	return dead, errors.Join(err, s.Runs.retryEndings(ctx))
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
	n := s.node
	now := time.Now()
	n.mu.Lock()
	defer n.mu.Unlock()
	before := n.freeSince
	n.freeSince = map[string]time.Time{}
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		since, seen := before[name]
		if !seen || now.Sub(n.lastCheck) > graceTime { // The database may have been away in between.
			since = now
		}
		n.freeSince[name] = since
		if !s.Shared() || now.Sub(since) >= graceTime {
			dead = append(dead, strings.TrimPrefix(name, nodeLock))
		}
	}
	n.lastCheck = now
	return dead, nil
}

// DescribeWrites says how many writes a run has begun, and names the steps of the last few. It returns "" for none.
func DescribeWrites(steps []string) string {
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

// DescribeInterruption returns the error message for a run whose node has ended. It takes the result of DescribeWrites.
func DescribeInterruption(node, writes string) string {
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
