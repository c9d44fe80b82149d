// Package backends starts a real PostgreSQL and a real S3 server on loopback, for tests. `tools/setup.sh cluster` installs them.
package backends

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/internal/proc"
)

// Postgres is a server. It ends with the process at the latest.
type Postgres struct {
	folder, port string
	cmd          *exec.Cmd
	process      *proc.Process
	owner        *proc.Process // of the folder
}

var (
	sharedPostgres = sync.OnceValues(newPostgres)
	sharedS3       = sync.OnceValues(startS3)
)

func must[T any](t testing.TB, start func() (T, error)) T {
	t.Helper()
	server, err := start()
	if err != nil {
		t.Fatalf("%v\n`tools/setup.sh cluster` installs PostgreSQL and SeaweedFS", err)
	}
	return server
}

// Settings returns those of a new database and a new place in a bucket, on servers that all tests of the process share.
func Settings(t testing.TB) map[string]string {
	go func() { _, _ = sharedS3() }() // It takes longer to start.
	return must(t, sharedPostgres).Settings(t)
}

// NewPostgres starts a server that one test has to itself.
func NewPostgres(t testing.TB) *Postgres {
	go func() { _, _ = sharedS3() }()
	p := must(t, newPostgres)
	t.Cleanup(func() {
		p.Stop(syscall.SIGQUIT)
		p.owner.Stop()
	})
	return p
}

func newPostgres() (p *Postgres, err error) {
	p = &Postgres{port: freePorts(1)[0]}
	if p.folder, err = os.MkdirTemp("", "backends-postgres-"); err != nil {
		return nil, err
	}
	if p.owner, err = proc.Start(exec.Command("sleep", "86400"), p.folder); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 {
		if err := os.Chown(p.folder, nobody, nobody); err != nil {
			return nil, err
		}
	}
	if out, err := p.command("initdb", "--no-sync", "--auth=trust", "--username=rote", "--encoding=UTF8", "--locale=C").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w: %s", err, out)
	}
	return p, p.Start()
}

// nobody is the user that PostgreSQL runs as in root's place, which it refuses.
const nobody = 65534

func (p *Postgres) command(name string, arguments ...string) *exec.Cmd {
	words := append([]string{program(name, "postgresql", "/usr/lib/postgresql/*/bin"), "-D", p.folder}, arguments...)
	if os.Geteuid() == 0 {
		words = append([]string{"setpriv", "--clear-groups", fmt.Sprint("--reuid=", nobody), fmt.Sprint("--regid=", nobody)}, words...)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = p.folder
	return cmd
}

// program finds one in the project's .tools, in some other folders, or else on PATH.
func program(name, tool string, folders ...string) string {
	for folder, _ := os.Getwd(); len(folder) > 1; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			folders = append([]string{filepath.Join(folder, ".tools", tool, "bin")}, folders...)
			break
		}
	}
	for _, folder := range folders {
		if found, _ := filepath.Glob(filepath.Join(folder, name)); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	return name
}

// Start returns when the server answers.
func (p *Postgres) Start() (err error) {
	var output proc.Tail
	p.cmd = p.command("postgres", "-h", "127.0.0.1", "-p", p.port, "-k", "", "-N", "300")
	p.cmd.Stderr = &output
	if p.process, err = proc.Start(p.cmd, ""); err != nil {
		return err
	}
	return await(p.process, &output, func() error { return p.run("SELECT 1") })
}

// Stop ends the server: in order with SIGINT, or as by a crash with SIGQUIT.
func (p *Postgres) Stop(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // It may have ended.
	<-p.process.Done()
	p.process.Stop()
}

// PID returns that of the server's first process.
func (p *Postgres) PID() int { return p.cmd.Process.Pid }

func (p *Postgres) url(database string) string {
	return fmt.Sprintf("postgres://rote@127.0.0.1:%s/%s?sslmode=disable", p.port, database)
}

func (p *Postgres) run(query string) error {
	conn, err := pgx.Connect(context.Background(), p.url("postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(context.Background(), query)
	return errors.Join(err, conn.Close(context.Background()))
}

// Settings returns those of a new database on this server, and of a new place in a bucket.
func (p *Postgres) Settings(t testing.TB) map[string]string {
	name := "t" + strings.ToLower(rand.Text())
	if err := p.run("CREATE DATABASE " + name); err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"ROTE_DATABASE_URL": p.url(name), "ROTE_FILES_URL": fmt.Sprintf("s3://rote/%s?endpoint=%s", name, must(t, sharedS3)),
		"AWS_ACCESS_KEY_ID": s3Key, "AWS_SECRET_ACCESS_KEY": s3Secret,
	}
}

const s3Key, s3Secret = "tests", "a-secret-for-tests"

// startS3 returns the server's address.
func startS3() (string, error) {
	folder, err := os.MkdirTemp("", "backends-s3-")
	if err != nil {
		return "", err
	}
	cmd := exec.Command(program("weed", "seaweedfs"), "server", "-s3", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.electionTimeout=200ms", "-master.heartbeatInterval=50ms",
		"-master.volumeSizeLimitMB=64", "-volume.max=50", "-volume.minFreeSpace=0", "-s3.port.iceberg=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock")
	ports := freePorts(8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		cmd.Args = append(cmd.Args, fmt.Sprintf("-%s.port=%s", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%s", part, ports[2*i+1]))
	}
	var output proc.Tail
	cmd.Dir, cmd.Stderr, cmd.Env = folder, &output, []string{"HOME=" + folder, "AWS_ACCESS_KEY_ID=" + s3Key, "AWS_SECRET_ACCESS_KEY=" + s3Secret}
	process, err := proc.Start(cmd, folder)
	if err != nil {
		return "", err
	}
	address := "http://127.0.0.1:" + ports[0]
	return address, await(process, &output, func() error {
		reply, err := http.Get(address + "/healthz")
		if err != nil {
			return err
		}
		return reply.Body.Close()
	})
}

// freePorts returns some from below the range that the system hands out, so that no other program gets one meanwhile.
func freePorts(count int) (ports []string) {
	for len(ports) < count {
		var chance [2]byte
		_, _ = rand.Read(chance[:]) // It never fails.
		port := fmt.Sprint(10000 + (int(chance[0])<<8|int(chance[1]))%20000)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			defer listener.Close()
			ports = append(ports, port)
		}
	}
	return ports
}

func await(process *proc.Process, output *proc.Tail, ready func() error) (err error) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		if err = ready(); err == nil {
			return nil
		}
		select {
		case <-process.Done():
			return fmt.Errorf("the server has ended: %s", output)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return fmt.Errorf("the server does not answer: %w: %s", err, output)
}
