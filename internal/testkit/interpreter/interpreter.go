// Package interpreter gives tests a real, jailed Python.
package interpreter

import (
	"os"
	"sync"
	"testing"

	"github.com/rote/rote/internal/sandbox"
)

var shared struct {
	once   sync.Once
	python *sandbox.Python
	err    error
}

// Python returns the interpreter that all tests of a package share. It ends with their process.
func Python(t testing.TB) *sandbox.Python {
	t.Helper()
	shared.once.Do(func() {
		shared.python, shared.err = sandbox.Find(t.Context(), os.Getenv("ROTE_PYTHON"))
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.python
}
