// Package python finds the interpreter for tests.
package python

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

var find = sync.OnceValues(func() ([]byte, error) {
	program := cmp.Or(os.Getenv("ROTE_PYTHON"), "python3")
	return exec.Command(program, "-c", "import sys; print(sys.executable)").Output()
})

// Path returns a value for ROTE_PYTHON: the real interpreter behind any version manager's wrapper. A wrapper is slow to
// start, and does not work in the empty environment that some tests give to Rote.
func Path(t testing.TB) string {
	t.Helper()
	path, err := find()
	if err != nil {
		t.Fatalf("find Python: %v", err)
	}
	return strings.TrimSpace(string(path))
}
