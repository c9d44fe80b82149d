// Package sandbox runs Python in a jail: no files of the host, no environment, no sockets and no processes, and
// limits on memory, CPU, time and output. A program reaches the world only by calls that its owner serves.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// Limits bound one interpreter. A zero field means its default.
type Limits struct {
	Memory int64         // bytes of address space
	CPU    time.Duration // rounded up to seconds
	Time   time.Duration // on the clock, for one program with the calls that it makes
	Output int64         // bytes of standard output
}

func (l Limits) withDefaults() Limits {
	return Limits{cmp.Or(l.Memory, 1<<30), cmp.Or(l.CPU, time.Minute), cmp.Or(l.Time, 10*time.Minute), cmp.Or(l.Output, 16<<20)}
}

// Python starts sessions. It is safe for concurrent use. One that has started any must be Closed.
type Python struct {
	Path string
	// Unjailed says why this system has no jail, or is nil. Without one, scripts run in an isolated interpreter
	// with the limits, but can reach all that Rote's user can.
	Unjailed error

	filter []byte

	mu     sync.Mutex
	parent *parent
	closed bool
}

// runningParent starts the parent on first use, and again if it has died.
func (p *Python) runningParent() (_ *parent, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
		return nil, errors.New("it is closed")
	case p.parent != nil && p.parent.alive():
		return p.parent, nil
	case p.parent != nil:
		p.parent.stop()
	}
	p.parent, err = startParent(p.Path, p.filter)
	return p.parent, err
}

// Close ends all sessions.
func (p *Python) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.parent != nil {
		p.parent.stop()
	}
}

// Find locates a program, or python3 on PATH.
func Find(ctx context.Context, program string) (*Python, error) {
	path, err := exec.LookPath(cmp.Or(program, "python3"))
	if err != nil {
		return nil, fmt.Errorf("%w; install Python 3.9 or later, or set ROTE_PYTHON to it", err)
	}
	// A version manager's wrapper needs the environment, which a script must not get, so it is looked behind.
	if isWrapper(path) {
		behind, err := exec.CommandContext(ctx, path, "-I", "-S", "-c", "import sys; print(sys.executable)").Output()
		if err != nil {
			return nil, fmt.Errorf("run %s: %w", path, err)
		}
		path = strings.TrimSpace(string(behind))
	}
	python := &Python{Path: path}
	python.filter, python.Unjailed = jailFilter()
	return python, nil
}

func isWrapper(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return bytes.Equal(start, []byte("#!"))
}
