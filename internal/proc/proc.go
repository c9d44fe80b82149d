// Package proc starts programs that cannot outlive Rote, however Rote ends.
package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// keeper waits until its standard input closes, which the kernel does even when Rote is killed. Then it ends the
// program's process group and removes the program's scratch folder.
const keeper = `read -r _; kill -s KILL -- "-$1" 2>/dev/null; [ -z "$2" ] || rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }`

// Process is a running program and whatever it started.
type Process struct {
	cmd      *exec.Cmd
	keeper   *exec.Cmd
	lifeline io.Closer
	done     chan struct{}
	stop     sync.Once
}

// Start runs cmd in a process group of its own. The folder scratch, unless "", is removed when it ends.
// The caller must call Stop.
func Start(cmd *exec.Cmd, scratch string) (*Process, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, done: make(chan struct{})}
	p.keeper = exec.Command("/bin/sh", "-c", keeper, "rote-keeper", strconv.Itoa(cmd.Process.Pid), scratch)
	p.keeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // A signal to Rote's group must not reach it.
	p.keeper.Env = []string{"PATH=/usr/bin:/bin"}
	lifeline, err := p.keeper.StdinPipe()
	if err == nil {
		err = p.keeper.Start()
	}
	if err != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		return nil, fmt.Errorf("start the keeper of %s: %w", cmd.Path, err)
	}
	p.lifeline = lifeline
	go func() {
		_ = cmd.Wait() // State has the outcome.
		// At once, before the system can give the group's id to another program.
		_ = lifeline.Close()
		close(p.done)
	}()
	return p, nil
}

// Done is closed when the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// State waits for the program to end and says how it did.
func (p *Process) State() *os.ProcessState {
	<-p.done
	return p.cmd.ProcessState
}

// Stop kills the program if it still runs, and waits until it and its scratch folder are gone.
func (p *Process) Stop() {
	p.stop.Do(func() {
		_ = p.lifeline.Close()
		_ = p.keeper.Wait()
		_ = p.cmd.Process.Kill() // In case someone ended the keeper.
		<-p.done
	})
}

// Tail is a writer that keeps the end of a program's output, for error messages.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

const tailBytes = 4 << 10

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-tailBytes):]
	return len(data), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}
