package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/testkit/python"
)

const apiKey = "a-key"

// node is a `rote serve`, which can be killed and started again.
type node struct {
	t   testing.TB
	env map[string]string
	key string // The API key that its calls carry.

	mu    sync.Mutex
	cmd   *exec.Cmd
	url   string
	ended chan error
	log   []map[string]any
}

func newNode(t testing.TB, settings ...map[string]string) *node {
	n := &node{t: t, key: apiKey, env: map[string]string{"ROTE_DATA": t.TempDir(), "ROTE_API_KEY": apiKey, "ROTE_MODEL": "none", "ROTE_PYTHON": python.Path(t)}}
	for _, some := range settings {
		maps.Copy(n.env, some)
	}
	n.start()
	t.Cleanup(func() {
		if n.cmd != nil {
			if err := n.signal(syscall.SIGTERM); err != nil {
				t.Errorf("the server ended with %v", err)
			}
		}
		if t.Failed() {
			for _, line := range slices.DeleteFunc(n.log, func(line map[string]any) bool { return line["level"] == "INFO" }) {
				t.Log(line)
			}
		}
	})
	return n
}

func (n *node) command(arguments ...string) *exec.Cmd {
	cmd := exec.Command("rote", arguments...)
	cmd.Env = os.Environ()
	for name, value := range n.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// start requires that all which the server then says is JSON. So it fails at a panic or a data race too.
func (n *node) start() {
	n.t.Helper()
	cmd, listens, ended := n.command("serve", "--addr", "127.0.0.1:0", "--allow-unjailed"), make(chan string, 1), make(chan error, 1)
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	check(n.t, err)
	go func() {
		for lines := bufio.NewScanner(log); lines.Scan(); {
			var line map[string]any
			if json.Unmarshal(lines.Bytes(), &line) != nil {
				n.t.Errorf("the server said: %s", lines.Text())
				continue
			}
			if address, ok := strings.CutPrefix(fmt.Sprint(line["msg"]), "listening on "); ok {
				listens <- address
			}
			n.mu.Lock()
			n.log = append(n.log, line)
			n.mu.Unlock()
		}
		ended <- cmd.Wait()
	}()
	select {
	case address := <-listens:
		n.mu.Lock()
		defer n.mu.Unlock()
		n.cmd, n.url, n.ended = cmd, address, ended
	case err := <-ended:
		n.t.Fatalf("the server did not start: %v", err)
	}
}

// signal waits for the server to end.
func (n *node) signal(signal syscall.Signal) error {
	_ = n.cmd.Process.Signal(signal)
	n.cmd = nil
	return <-n.ended
}

func (n *node) kill() { _ = n.signal(syscall.SIGKILL) }

// said returns the lines of the log that have these pairs of names and values.
func (n *node) said(pairs ...string) (lines []map[string]any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, line := range n.log {
		has := true
		for pair := range slices.Chunk(pairs, 2) {
			has = has && line[pair[0]] == pair[1]
		}
		if has {
			lines = append(lines, line)
		}
	}
	return lines
}

// store opens the node's, as another process would.
func (n *node) store() *store.Store {
	s, err := store.Open(n.t.Context(), store.Place{
		Folder: n.env["ROTE_DATA"], DatabaseURL: n.env["ROTE_DATABASE_URL"], FilesURL: n.env["ROTE_FILES_URL"], Getenv: func(name string) string { return n.env[name] },
	})
	check(n.t, err)
	n.t.Cleanup(func() { _ = s.Close() })
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// answer is a server's. Its status is 0 if none came.
type answer struct {
	t      testing.TB
	status int
	body   string
}

var client = &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

// call takes a route such as "GET /api/v3/sessions". It may have another server's address before its path.
func (n *node) call(route, body string, arguments ...any) answer {
	method, path, _ := strings.Cut(route, " ")
	target, _ := url.Parse(path)
	if len(arguments) > 0 {
		body = fmt.Sprintf(body, arguments...)
	}
	n.mu.Lock()
	request, _ := http.NewRequest(method, n.url+target.RequestURI(), strings.NewReader(body))
	n.mu.Unlock()
	request.Header.Set("Authorization", "Bearer "+n.key)
	reply, err := client.Do(request)
	var text []byte
	if err == nil {
		defer reply.Body.Close()
		text, err = io.ReadAll(reply.Body)
	}
	if err != nil {
		return answer{n.t, 0, err.Error()}
	}
	return answer{n.t, reply.StatusCode, string(text)}
}

func (a answer) has(parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(a.body, part) })
}

func (a answer) want(status int, parts ...string) answer {
	a.t.Helper()
	if a.status != status || !a.has(parts...) {
		a.t.Fatalf("want %d with %q; got %d %s", status, parts, a.status, a.body)
	}
	return a
}

// field returns the first text of this name in the body, or "".
func (a answer) field(name string) (text string) {
	if _, rest, found := strings.Cut(a.body, `"`+name+`":`); found {
		_ = json.NewDecoder(strings.NewReader(strings.TrimPrefix(rest, "["))).Decode(&text)
	}
	return text
}

// until asks until the answer has some texts.
func (n *node) until(path string, parts ...string) answer {
	n.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if got := n.call("GET "+path, ""); got.has(parts...) || time.Now().After(deadline) {
			return got.want(max(got.status, 200), parts...)
		}
	}
}

const sessions = "/api/v3/sessions"

// begin starts a session, and returns its path.
func (n *node) begin(workspace, task, more string) string {
	n.t.Helper()
	return sessions + "/" + n.call("POST "+sessions, `{"workspaceId":%q,"task":%q%s}`, workspace, task, more).want(200).field("id")
}

func (n *node) workspace() string { return n.call("POST /api/v3/workspaces", "").want(201).field("id") }

func scriptOf(task string) string {
	parsed, _ := template.Parse(task)
	return "scripts/" + parsed.Name() + ".py"
}

func (n *node) upload(workspace, name, content string) answer {
	granted := n.call("POST /api/v3/workspaces/"+workspace+"/files/upload", `{"files":[{"name":%q}]}`, name)
	if granted.status != 200 {
		return granted
	}
	return n.call("PUT "+granted.field("uploadUrl"), content)
}

// balanced returns the address of a load balancer that takes the nodes in turn.
func balanced(t testing.TB, nodes ...*node) string {
	var calls atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		target, _ := url.Parse(nodes[int(calls.Add(1))%len(nodes)].url)
		r.SetURL(target)
		r.Out.Host = r.In.Host
	}})
	t.Cleanup(balancer.Close)
	return balancer.URL
}
