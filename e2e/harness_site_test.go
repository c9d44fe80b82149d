package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// site is a local site that logs what it receives. Tests judge by that log.
type site struct {
	*http.ServeMux
	URL string

	changes setting[[]string]
	mu      sync.Mutex
	log     []string
}

func newSite(t *testing.T) *site {
	s := &site{ServeMux: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/favicon.ico" {
			return
		}
		_ = r.ParseForm()
		line := strings.TrimSpace(r.Method + " " + r.URL.Path)
		for _, name := range slices.Sorted(maps.Keys(r.Form)) {
			line += " " + name + "=" + strings.Join(r.Form[name], "|")
		}
		s.note(line)
		w.Header().Set("Cache-Control", "no-store")
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

func (s *site) note(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, line)
}

// page serves fixed HTML.
func (s *site) page(pattern, html string) {
	s.render(pattern, func(*http.Request) string { return html })
}

func (s *site) render(pattern string, html func(*http.Request) string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<!doctype html>", strings.NewReplacer(s.changes.get()...).Replace(html(r)))
	})
}

// redesign rewrites each page from now on, by pairs of old and new texts. With none, the pages are as they were.
func (s *site) redesign(pairs ...string) { s.changes.set(pairs) }

// take returns the lines of the log that start with the prefix, and empties the log.
func (s *site) take(prefix string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := slices.DeleteFunc(s.log, func(line string) bool { return !strings.HasPrefix(line, prefix) })
	s.log = nil
	return lines
}

// setting is a value that a test changes while its site runs.
type setting[T any] struct {
	mu    sync.Mutex
	value T
}

func (s *setting[T]) set(value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.value = value
}

func (s *setting[T]) get() T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.value
}
