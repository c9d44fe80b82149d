package warm

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
)

const (
	// maxChecksAhead bounds the files that are checked before a page has asked for them.
	maxChecksAhead = 32
	// maxChecksInVain is how often in a row a file is checked ahead for a task that then does not ask for it.
	maxChecksInVain = 8
)

// Files is one run's use of a Store. It is safe for concurrent use.
type Files struct {
	store *Store
	user  string
	task  string

	// checks has what the site has said of each file, or is about to. The store's lock guards it.
	checks map[question]func() http.Header
}

// question is what the site's answer about a file may depend on.
type question struct {
	file            *file
	cookies, origin string
}

// Reply is a stored file, with the headers that the site has just given for it. Neither may be changed.
type Reply struct {
	Header http.Header
	Body   []byte
}

// For returns the files of a user for one run. The user is any text that differs for each project, and for each account that
// a run may sign in to. The runs of one task are expected to need the same files.
func (s *Store) For(user, task string) *Files {
	return &Files{store: s, user: user, task: task, checks: map[question]func() http.Header{}}
}

// NoteReply notes the headers of a reply that a page has had from the site itself.
func (f *Files) NoteReply(address string, header http.Header) {
	s := f.store
	s.mu.Lock()
	defer s.mu.Unlock()
	k := key{f.user, address}
	if s.entries[k] == nil && isStatic(header) {
		s.add(k).seenBy = f
	}
}

// Get returns the reply to a page's request with these headers, or nil if the page must ask the site.
func (f *Files) Get(address string, header http.Header) *Reply {
	stored, check := f.lookUp(address, header)
	if stored == nil {
		return nil
	}
	current := check()
	if current == nil {
		return nil
	}
	return &Reply{Header: current, Body: stored.body}
}

func (f *Files) lookUp(address string, header http.Header) (stored *file, check func() http.Header) {
	s := f.store
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := s.entries[key{f.user, address}]
	if wanted == nil || wanted.seenBy == f {
		return nil, nil
	}
	s.byUse.MoveToFront(wanted.place)
	wanted.tasks[f.task] = maxChecksInVain
	wanted.seenBy = nil
	if wanted.file == nil {
		f.startDownload(wanted, header)
		return nil, nil
	}
	isFirst := !f.hasAsked(wanted, header)
	check = f.startCheck(wanted, header)
	if isFirst {
		f.checkAhead(address, header)
	}
	return wanted.file, check
}

// startDownload tries once to store a file. An address that fails keeps its empty entry, and so is not tried again.
func (f *Files) startDownload(e *entry, header http.Header) {
	s := f.store
	if e.downloading || s.closed.Err() != nil {
		return
	}
	e.downloading = true
	s.downloads.Go(func() {
		if downloaded, err := s.download(e.key.url, header); err == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.fill(e, downloaded)
		}
	})
}

func questionOf(e *entry, header http.Header) question {
	return question{file: e.file, cookies: header.Get("Cookie"), origin: header.Get("Origin")}
}

func (f *Files) hasAsked(e *entry, header http.Header) bool {
	return f.checks[questionOf(e, header)] != nil
}

// startCheck asks the site about a file, unless this run has done so. A file that has changed is forgotten.
func (f *Files) startCheck(e *entry, header http.Header) func() http.Header {
	asked := questionOf(e, header)
	if !f.hasAsked(e, header) {
		s := f.store
		check := sync.OnceValue(func() http.Header {
			current := s.currentHeader(e.key.url, asked.file, header)
			if current == nil {
				s.mu.Lock()
				defer s.mu.Unlock()
				s.remove(e)
			}
			return current
		})
		f.checks[asked] = check
		go check()
	}
	return f.checks[asked]
}

// checkAhead asks about the other files that the task has had from the same origin. A script that loads another script
// then waits for the site once, and not twice.
func (f *Files) checkAhead(address string, header http.Header) {
	parsed, err := url.Parse(address)
	if err != nil {
		return
	}
	origin := parsed.Scheme + "://" + parsed.Host + "/"
	started := 0
	for place := f.store.byUse.Front(); place != nil && started < maxChecksAhead; place = place.Next() {
		e, _ := place.Value.(*entry)
		isExpected := e.key.user == f.user && e.tasks[f.task] > 0 && strings.HasPrefix(e.key.url, origin)
		if isExpected && e.file != nil && !f.hasAsked(e, header) {
			f.startCheck(e, header)
			e.tasks[f.task]--
			started++
		}
	}
}
