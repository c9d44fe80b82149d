package store

import (
	"strings"
	"testing"

	"github.com/rote/rote/internal/testkit/backends"
)

var kinds = map[string]func(*testing.T) Place{"folder": inFolder, "shared": shared}

func inFolder(t *testing.T) Place { return Place{Folder: t.TempDir() + "/a b?c#d"} }

func shared(t *testing.T) Place { return placeOf(t, backends.Settings(t)) }

func placeOf(t *testing.T, env map[string]string) Place {
	return Place{t.TempDir(), env["ROTE_DATABASE_URL"], env["ROTE_FILES_URL"], func(name string) string { return env[name] }}
}

// both runs a test on each kind of store.
func both(t *testing.T, test func(t *testing.T, place Place)) {
	t.Parallel()
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) { test(t, kind(t)) })
	}
}

// open stands for another process.
func open(t *testing.T, place Place) *Store {
	t.Helper()
	s, err := Open(t.Context(), place)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for calls that give a value. A panic names the line.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func workspace(t *testing.T, s *Store) *Workspace {
	return must(s.Workspace(t.Context(), DefaultProject, "default"))
}

const script = "scripts/0123456789abcdef.py"

func save(t *testing.T, w *Workspace, content, reason string) {
	t.Helper()
	check(t, w.Save(t.Context(), script, func([]byte) Version { return Version{Content: []byte(content), Reason: reason} }))
}

func write(t *testing.T, tree Tree, names ...string) {
	t.Helper()
	for _, name := range names {
		check(t, tree.Write(name, strings.NewReader("of "+name)))
	}
}

func names(tree Tree, prefix string) string {
	var all []string
	for _, file := range must(tree.Files(prefix)) {
		all = append(all, file.Name)
	}
	return strings.Join(all, "|")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}
