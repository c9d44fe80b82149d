package warm

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var lastWeek = time.Now().Add(-7 * 24 * time.Hour)

// code is a file that is checked by its headers alone.
var code = strings.Repeat("0;", SmallFileBytes)

// site serves each path by one handler.
type site struct {
	*httptest.Server
	store *Store
	heads atomic.Int64
}

func newSite(t *testing.T, handler http.HandlerFunc) *site {
	s := &site{store: NewStore(&http.Transport{})}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			s.heads.Add(1)
		}
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	t.Cleanup(s.store.Close)
	return s
}

// warmUp has two runs of a project load a path as a page would, and waits until the store has done all that it will.
func (s *site) warmUp(t *testing.T, project, path string, header http.Header) {
	t.Helper()
	for range 2 {
		run := s.store.For(project, "task")
		run.Get(s.URL+path, header)
		request := httptest.NewRequest(http.MethodGet, s.URL+path, nil)
		request.RequestURI, request.Header = "", header
		response, err := s.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		run.NoteReply(s.URL+path, response.Header)
	}
	s.store.downloads.Wait()
}

// get returns the body that a new run gets, or "" if it must ask the site.
func (s *site) get(project, path string, header http.Header) string {
	if reply := s.store.For(project, "task").Get(s.URL+path, header); reply != nil {
		return string(reply.Body)
	}
	return ""
}

func serve(w http.ResponseWriter, r *http.Request, modified time.Time, body string) {
	http.ServeContent(w, r, "app.js", modified, strings.NewReader(body))
}

func TestAFileServesItsOwnProjectUntilItChanges(t *testing.T) {
	var modified atomic.Pointer[time.Time]
	modified.Store(&lastWeek)
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
		serve(w, r, *modified.Load(), code)
	})
	s.warmUp(t, "ours", "/app.js", http.Header{})
	if got := s.get("ours", "/app.js", nil); got != code {
		t.Errorf("the project got %.20q", got)
	}
	if got := s.get("theirs", "/app.js", nil); got != "" {
		t.Errorf("another project got %.20q", got)
	}
	// A release that is rolled back has an older date.
	modified.Store(new(lastWeek.Add(-time.Hour)))
	if got := s.get("ours", "/app.js", nil); got != "" {
		t.Errorf("after a change the project got %.20q", got)
	}
}

func TestNoRunGetsWhatTheSiteWouldNotSendIt(t *testing.T) {
	// The site wrongly calls this file public.
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		user := r.Header.Get("Cookie")
		w.Header().Set("Cache-Control", "public, max-age=3600")
		w.Header().Set("ETag", fmt.Sprintf("%q", user))
		serve(w, r, lastWeek, fmt.Sprintf("%s%4s", code, user))
	})
	s.warmUp(t, "project", "/me.js", http.Header{})
	if got := s.get("project", "/me.js", nil); got != code+"    " {
		t.Errorf("a visitor got %.20q", got)
	}
	if got := s.get("project", "/me.js", http.Header{"Cookie": {"id=2"}}); got != "" {
		t.Errorf("another user got %.20q", got)
	}
}

func TestAFileIsNotKeptThoughItsHeadersHideThatItVaries(t *testing.T) {
	for name, c := range map[string]struct {
		padding string
		first   http.Header
	}{
		"a small one that a visitor had first": {"", http.Header{}},
		"a large one that a user had first":    {code, http.Header{"Cookie": {"id=1"}}},
		"a large one that a visitor had first": {code, http.Header{}},
	} {
		s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
			serve(w, r, lastWeek, fmt.Sprintf("%s%4s", c.padding, r.Header.Get("Cookie")))
		})
		s.warmUp(t, "project", "/me.js", c.first)
		if s.get("project", "/me.js", http.Header{"Cookie": {"id=2"}}) != "" {
			t.Errorf("%s: another user got it", name)
		}
	}
}

func TestANewTokenCostsNoDownload(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) { serve(w, r, lastWeek, code) })
	s.warmUp(t, "project", "/app.js", http.Header{"Cookie": {"lang=de; visit=0123456789abcdef"}})
	s.heads.Store(0)
	got := s.get("project", "/app.js", http.Header{"Cookie": {"visit=fedcba9876543210; lang=de"}})
	if got != code || s.heads.Load() != 1 {
		t.Errorf("the run got %.20q after %d HEAD requests", got, s.heads.Load())
	}
}

func TestOnlyStaticFilesAreKept(t *testing.T) {
	cases := map[string]func(w http.ResponseWriter, r *http.Request) (modified time.Time){
		"private":     headed("Cache-Control", "max-age=60, private"),
		"no-store":    headed("Cache-Control", "no-store"),
		"by cookie":   headed("Vary", "Accept-Encoding, Cookie"),
		"by language": headed("Vary", "Accept-Language"),
		"sets cookie": headed("Set-Cookie", "id=1"),
		"just edited": dated(time.Now().Add(time.Minute)),
		"no version":  func(http.ResponseWriter, *http.Request) time.Time { return time.Time{} },
		"computed":    dated(time.Time{}),
		"no HEAD": func(w http.ResponseWriter, r *http.Request) time.Time {
			if r.Method == http.MethodHead {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
			return lastWeek
		},
	}
	for name, prepare := range cases {
		s := newSite(t, func(w http.ResponseWriter, r *http.Request) { serve(w, r, prepare(w, r), code) })
		s.warmUp(t, "project", "/app.js", http.Header{})
		if got := s.get("project", "/app.js", nil); got != "" {
			t.Errorf("%s: the file was kept", name)
		}
	}
}

// dated gives a file an ETag and a date.
func dated(modified time.Time) func(http.ResponseWriter, *http.Request) time.Time {
	return func(w http.ResponseWriter, _ *http.Request) time.Time {
		w.Header().Set("ETag", `"1"`)
		return modified
	}
}

func headed(name, value string) func(http.ResponseWriter, *http.Request) time.Time {
	return func(w http.ResponseWriter, _ *http.Request) time.Time {
		w.Header().Set(name, value)
		return lastWeek
	}
}

func TestARunAsksAboutEachFileOnce(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) { serve(w, r, lastWeek, code) })
	paths := []string{"/first.js", "/second.js"}
	for _, path := range paths {
		s.warmUp(t, "project", path, http.Header{})
	}
	s.heads.Store(0)
	run := s.store.For("project", "task")
	for _, path := range append(paths, paths...) {
		if run.Get(s.URL+path, nil) == nil {
			t.Errorf("%s is not warm", path)
		}
	}
	if asked := s.heads.Load(); asked != 2 {
		t.Errorf("the site was asked %d times", asked)
	}
}

func TestTheStoreKeepsToItsBounds(t *testing.T) {
	body := strings.Repeat("x", maxFileBytes+1)
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/huge.js" {
			serve(w, r, lastWeek, body)
			return
		}
		serve(w, r, lastWeek, body[:maxFileBytes])
	})
	const count = MaxBytes / maxFileBytes
	for i := range count {
		s.warmUp(t, "project", fmt.Sprint("/", i), http.Header{})
	}
	s.warmUp(t, "project", "/huge.js", http.Header{})
	for path, kept := range map[string]bool{"/0": false, "/1": true, fmt.Sprint("/", count-1): true, "/huge.js": false} {
		if got := s.get("project", path, nil) != ""; got != kept {
			t.Errorf("%s: kept is %t", path, got)
		}
	}
}
