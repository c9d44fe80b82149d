// Package sandbox runs Python in a jail: no files of the host, no environment, no sockets and no processes, and
// limits on memory, CPU, time and output. A program reaches the world only by calls that its owner serves.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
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

// Python is an interpreter that can be started.
type Python struct {
	Path string
	// Unjailed says why this system has no jail, or is nil. Without one, scripts run in an isolated interpreter
	// with the limits, but can reach all that Rote's user can.
	Unjailed error

	filter []byte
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
