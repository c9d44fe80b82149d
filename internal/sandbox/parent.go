package sandbox

import (
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rote/rote/internal/proc"
)

//go:embed boot.py
var boot string

// parentTimeout is how long a parent may take to answer before it counts as hung.
const parentTimeout = time.Minute

// parent is an interpreter that has started, and only forks sessions and ends them. They all end with it.
type parent struct {
	process *proc.Process
	output  proc.Tail

	mu      sync.Mutex
	control *net.UnixConn
	answers *json.Decoder
	modules []string // that it has compiled
	broken  error
}

// answer has the fields of all that a parent says.
type answer struct {
	PID     int
	Refusal string
	Status  syscall.WaitStatus
	CPU     float64 // seconds
}

func startParent(program string, filter []byte) (*parent, error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	if syscall.ForkLock.RUnlock(); err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	p := &parent{control: conn.(*net.UnixConn), answers: json.NewDecoder(conn)}
	cmd := exec.Command(program, "-I", "-S", "-B", "-X", "utf8", "-c", boot, hex.EncodeToString(filter))
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = "/", &p.output, &p.output, []*os.File{theirs}
	cmd.Env = []string{"MALLOC_ARENA_MAX=1"} // Each thread's own arena would take 64 MiB of the address space.
	if p.process, err = proc.Start(cmd, ""); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return p, nil
}

// ask is called under the lock. A parent that does not answer is ended.
func (p *parent) ask(request map[string]any, files ...*os.File) (a answer, err error) {
	if p.broken != nil {
		return a, p.broken
	}
	var rights []byte
	if len(files) > 0 {
		descriptors := make([]int, len(files))
		for i, file := range files {
			descriptors[i] = int(file.Fd())
		}
		rights = syscall.UnixRights(descriptors...)
	}
	line, _ := json.Marshal(request) // Texts and numbers always encode.
	line = append(line, '\n')
	_ = p.control.SetDeadline(time.Now().Add(parentTimeout))
	sent, _, err := p.control.WriteMsgUnix(line, rights, nil)
	if err == nil && sent < len(line) {
		_, err = p.control.Write(line[sent:])
	}
	if err == nil {
		err = p.answers.Decode(&a)
	}
	if err != nil {
		p.stop()
		p.broken = fmt.Errorf("the interpreter ended (%s): %s", p.process.State(), strings.TrimSpace(p.output.String()))
	}
	return a, p.broken
}

// fork starts a session with its ends of the pipes for orders, messages, output and errors. It returns the process's id.
func (p *parent) fork(module string, pipes []*os.File) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.modules, module) {
		_, _ = p.ask(map[string]any{"compile": module}) // Its failure is the next one's too.
		p.modules = append(p.modules, module)
	}
	a, err := p.ask(map[string]any{"fork": slices.Index(p.modules, module)}, pipes...)
	if a.Refusal != "" {
		err = errors.New(a.Refusal)
	}
	return a.PID, err
}

// end kills a session if it still runs, and says how it ended. It must be called once for each.
func (p *parent) end(pid int) (answer, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ask(map[string]any{"end": pid})
}

func (p *parent) alive() bool {
	select {
	case <-p.process.Done():
		return false
	default:
		return true
	}
}

func (p *parent) stop() {
	p.process.Stop()
	_ = p.control.Close()
}
