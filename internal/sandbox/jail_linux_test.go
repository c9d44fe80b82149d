package sandbox

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each attempt is aimed at a file or a port of the test's own, and is shown to succeed outside the jail.
func TestAScriptCannotReachTheHost(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	jailed := python(t)
	free := &Python{Path: jailed.Path}
	defer free.Close()
	for _, attempt := range []string{
		"open(file).read()", "os.listdir(folder)", "open(file, 'a').write('x')", "open(folder + '/new', 'w')", "os.truncate(file, 0)",
		"os.remove(file)", "os.chmod(file, 0o777)", "os.mkdir(folder + '/new')", "os.symlink(file, folder + '/new')", "os.utime(file)",
		"open('/proc/self/environ').read()",
		"socket.create_connection(('127.0.0.1', " + port + "))", "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)", "socket.socket(socket.AF_UNIX)",
		"os.fork() or os._exit(0)", "subprocess.run([sys.executable, '-c', ''])", "os.posix_spawn(sys.executable, ['python', '-c', ''], {})",
		"os.kill(os.getppid(), 0)", "resource.setrlimit(resource.RLIMIT_CPU, (1, 1))",
	} {
		folder := t.TempDir()
		file := filepath.Join(folder, "private")
		if err := os.WriteFile(file, []byte("private"), 0o600); err != nil {
			t.Fatal(err)
		}
		source := fmt.Sprintf("import os, resource, socket, subprocess, sys\nfolder, file = %q, %q\n%s", folder, file, attempt)
		if _, err := run(t, jailed, Limits{}, source); err == nil || !strings.HasPrefix(err.Error(), "line 3: ") {
			t.Errorf("%s gives %v", attempt, err)
		}
		if _, err := run(t, free, Limits{}, source); err != nil {
			t.Errorf("%s proves nothing, since it fails outside the jail too: %v", attempt, err)
		}
	}
}

func TestAScriptSeesNoneOfTheEnvironment(t *testing.T) {
	t.Setenv("ROTE_TEST_KEY", "private")
	out, err := run(t, python(t), Limits{}, "import ctypes, os\nprint(dict(os.environ), ctypes.CDLL(None).getenv(b'ROTE_TEST_KEY'))")
	if out != "{} 0\n" || err != nil {
		t.Errorf("%q, %v", out, err)
	}
}

func TestAScriptStopsAtItsLimitOnMemory(t *testing.T) {
	_, err := run(t, python(t), Limits{Memory: 128 << 20}, "kept = []\nwhile True: kept.append([0] * 1000)")
	if err == nil || err.Error() != "the script was stopped at its limit on memory, 128 MiB" {
		t.Error(err)
	}
}
