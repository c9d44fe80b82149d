package main

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/mccutchen/go-httpbin/v2/httpbin"
)

// sites serves three sites that others wrote, each on a loopback origin of its own.
type sites struct {
	servers   []*httptest.Server
	addresses *strings.Replacer // fills in HTTPBIN, TODOMVC and ADMINLTE
	changes   atomic.Pointer[[]string]
}

// redesign rewrites the pages from now on, by pairs of old and new texts.
func (s *sites) redesign(pairs []string) { s.changes.Store(&pairs) }

var pluginCopy = regexp.MustCompile(`from: 'node_modules/([^']+)',\s*to: '([^']+)'`)

func serveSites(modules string) (*sites, error) {
	// AdminLTE's package has no plugins folder. Its build copies one together from its dependencies, by this list.
	list, err := os.ReadFile(filepath.Join(modules, "admin-lte/build/npm/Plugins.js"))
	if err != nil {
		return nil, fmt.Errorf("%w; run make setup", err)
	}
	admin := func(path string) string {
		for _, copied := range pluginCopy.FindAllStringSubmatch(string(list), -1) {
			if rest, ok := strings.CutPrefix(path, "/"+copied[2]+"/"); ok && exists(filepath.Join(modules, copied[1], rest)) {
				return filepath.Join(modules, copied[1], rest)
			}
		}
		return filepath.Join(modules, "admin-lte", path)
	}
	todo := func(path string) string { return filepath.Join(modules, "todomvc/examples/vanillajs", path) }

	s := &sites{}
	s.redesign(nil)
	var pairs []string
	for name, handler := range map[string]http.Handler{"HTTPBIN": httpbin.New(), "TODOMVC": files(todo), "ADMINLTE": files(admin)} {
		server := httptest.NewServer(s.onLoopback(handler))
		s.servers, pairs = append(s.servers, server), append(pairs, name, server.URL)
	}
	s.addresses = strings.NewReplacer(pairs...)
	return s, nil
}

var outsideLink = regexp.MustCompile(`href="(https?:)?//`)

// onLoopback keeps the browser off the internet. The pages load fonts and pictures from there, and link to it.
func (s *sites) onLoopback(site http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recorder := httptest.NewRecorder()
		site.ServeHTTP(recorder, r)
		body := recorder.Body.Bytes()
		if strings.HasPrefix(recorder.Header().Get("Content-Type"), "text/html") {
			body = outsideLink.ReplaceAll([]byte(strings.NewReplacer(*s.changes.Load()...).Replace(string(body))), []byte(`href="/outside/`))
		}
		maps.Copy(w.Header(), recorder.Header())
		w.Header().Del("Content-Length")
		w.Header().Set("Content-Security-Policy", "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:")
		w.WriteHeader(recorder.Code)
		_, _ = w.Write(body) // It fails only if the browser has left.
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func files(locate func(path string) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, locate(filepath.Clean("/"+r.URL.Path)))
	})
}

func (s *sites) close() {
	for _, server := range s.servers {
		server.Close()
	}
}
