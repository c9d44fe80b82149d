package python

import (
	"sync"
	"testing"

	"github.com/rote/rote/internal/sandbox"
)

var shared struct {
	once   sync.Once
	python *sandbox.Python
	err    error
}

// Jailed returns the interpreter that all tests of a package share. It ends with their process.
func Jailed(t testing.TB) *sandbox.Python {
	t.Helper()
	shared.once.Do(func() {
		shared.python, shared.err = sandbox.Find(t.Context(), Path(t))
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.python
}
