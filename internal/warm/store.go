// Package warm keeps sites' scripts, style sheets and fonts in memory, so that a run need not download them again.
//
// A file is stored as the site gives it to someone with no cookies. Before a run gets it,
// the site is asked, with that run's own cookies, whether that is the file which it would send.
//
// A Store is shared by all runs, and each run uses it through its own Files.
package warm

import (
	"container/list"
	"context"
	"net/http"
	"sync"
)

// The bounds of a Store.
const (
	// MaxBytes bounds all files together. Those that have been unused for the longest make room.
	MaxBytes = 64 << 20
	// maxFileBytes bounds one file.
	maxFileBytes = 8 << 20
	// entryBytes is what an address counts for beside its file.
	entryBytes = 2 << 10
)

// Store holds the files of all users, each apart from the others. It is safe for concurrent use.
type Store struct {
	client *http.Client
	// closed ends the requests that are under way.
	closed context.Context
	close  context.CancelFunc

	downloads sync.WaitGroup

	mu      sync.Mutex
	entries map[key]*entry
	byUse   *list.List // It has each *entry, and the one that was used last at its front.
	size    int
}

type key struct{ user, url string }

// entry is an address whose reply has looked like a static file.
type entry struct {
	key   key
	place *list.Element
	// tasks has those that have asked for it lately, each with the number of times that it may yet be checked ahead for them.
	tasks map[string]int
	// seenBy is the run that has loaded it first. A file is stored once a second run has wanted it.
	seenBy *Files
	// file is nil until it has been downloaded.
	file        *file
	downloading bool
}

// NewStore returns an empty store that reaches sites by a transport. The caller must Close it.
func NewStore(transport http.RoundTripper) *Store {
	keepRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	s := &Store{
		client:  &http.Client{Transport: transport, CheckRedirect: keepRedirect},
		entries: map[key]*entry{},
		byUse:   list.New(),
	}
	s.closed, s.close = context.WithCancel(context.Background())
	return s
}

// Close ends the store's requests and connections.
func (s *Store) Close() {
	s.mu.Lock()
	s.close()
	s.mu.Unlock()
	s.downloads.Wait()
	s.client.CloseIdleConnections()
}

// add makes an entry. The caller holds the lock, as for each of the methods below.
func (s *Store) add(k key) *entry {
	added := &entry{key: k, tasks: map[string]int{}}
	added.place = s.byUse.PushFront(added)
	s.entries[k] = added
	s.grow(added.size())
	return added
}

func (e *entry) size() int {
	size := entryBytes + len(e.key.url)
	if e.file != nil {
		size += len(e.file.body)
	}
	return size
}

// fill gives an entry its file, unless the entry has been removed meanwhile.
func (s *Store) fill(e *entry, f *file) {
	if s.entries[e.key] == e {
		e.file = f
		s.grow(len(f.body))
	}
}

func (s *Store) grow(bytes int) {
	s.size += bytes
	for s.size > MaxBytes {
		oldest, _ := s.byUse.Back().Value.(*entry)
		s.remove(oldest)
	}
}

func (s *Store) remove(e *entry) {
	if s.entries[e.key] == e {
		delete(s.entries, e.key)
		s.byUse.Remove(e.place)
		s.size -= e.size()
	}
}
