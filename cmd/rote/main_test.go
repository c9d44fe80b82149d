package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mccutchen/go-httpbin/v2/httpbin"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rote/rote/internal/testkit/python"
	"github.com/rote/rote/internal/testkit/scripted"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rote": main, "llama-server": llamaServer})
}

// llamaServer stands in for llama.cpp's. It demands its key, and passes questions on to the scripted model.
func llamaServer() {
	flag := func(name string) string { return os.Args[slices.Index(os.Args, name)+1] }
	model, _ := url.Parse(os.Getenv("OPENAI_BASE_URL"))
	err := http.ListenAndServe(flag("--host")+":"+flag("--port"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/health":
		case r.Header.Get("Authorization") != "Bearer "+os.Getenv("LLAMA_API_KEY"):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			httputil.NewSingleHostReverseProxy(model).ServeHTTP(w, r)
		}
	}))
	fmt.Fprintln(os.Stderr, err)
}

func TestSessions(t *testing.T) {
	site := httptest.NewServer(httpbin.New())
	t.Cleanup(site.Close)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			model := scripted.New(t)
			env.Values["model"] = model
			for name, value := range model.Settings() {
				env.Setenv(name, value)
			}
			env.Setenv("SITE", site.URL)
			env.Setenv("ROTE_DATA", filepath.Join(env.WorkDir, "data"))
			env.Setenv("ROTE_BROWSER", os.Getenv("ROTE_BROWSER"))
			env.Setenv("ROTE_PYTHON", python.Path(t))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"say": func(ts *testscript.TestScript, _ bool, replies []string) {
				ts.Value("model").(*scripted.Model).Say(replies...)
			},
		},
	})
}

// processes maps each live process to its parent and its command line.
func processes(t testing.TB) (parents map[int]int, commands map[int]string) {
	out, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,ppid=,stat=,args=").Output()
	if err != nil {
		t.Fatal(err)
	}
	parents, commands = map[int]int{}, map[int]string{}
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) > 3 && fields[2][0] != 'Z' {
			pid, _ := strconv.Atoi(fields[0])
			parents[pid], _ = strconv.Atoi(fields[1])
			commands[pid] = strings.Join(fields[3:], " ")
		}
	}
	return parents, commands
}

func TestNoProcessOrScratchFolderOutlivesRote(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			site := httptest.NewServer(httpbin.New())
			defer site.Close()
			model, folder, scratch := scripted.New(t), t.TempDir(), t.TempDir()
			model.Say("ready")
			file := filepath.Join(folder, "spin.py")
			code := "from rote import *\npage.goto(params[0])\nllm('Ready?')\nfetch(params[1])\nwhile True: pass"
			if err := os.WriteFile(file, []byte(code), 0o600); err != nil {
				t.Fatal(err)
			}
			started := make(chan struct{})
			marker := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { close(started) }))
			defer marker.Close()
			cmd := exec.Command("rote", "exec", file, site.URL+"/html", marker.URL)
			cmd.Env = append(os.Environ(), "ROTE_DATA="+folder, "TMPDIR="+scratch, "ROTE_MODEL=local", "ROTE_LOCAL_MODEL="+file,
				"ROTE_LLAMA_SERVER=llama-server", "OPENAI_BASE_URL="+model.URL)
			cmd.Stderr = t.Output()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error, 1)
			go func() { ended <- cmd.Wait() }()
			select {
			case <-started:
			case err := <-ended:
				t.Fatal(err)
			}

			parents, commands := processes(t)
			var family []int
			var all string
			for pid := range parents {
				for at := parents[pid]; at > 1; at = parents[at] {
					if at == cmd.Process.Pid {
						family, all = append(family, pid), all+commands[pid]
					}
				}
			}
			for _, program := range []string{"--type=renderer", "-I -S", "llama-server"} {
				if !strings.Contains(all, program) {
					t.Errorf("no process with %q was running", program)
				}
			}
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if <-ended == nil {
				t.Error("an interrupted run exited with 0")
			}
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
				parents, _ = processes(t)
				family = slices.DeleteFunc(family, func(pid int) bool { return parents[pid] == 0 })
				left, _ := filepath.Glob(filepath.Join(scratch, "rote-*"))
				if len(family)+len(left) == 0 {
					break
				}
				if time.Now().After(deadline) {
					t.Fatalf("processes %v and folders %v are left", family, left)
				}
			}
		})
	}
}
