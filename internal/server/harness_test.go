package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/guard"
	"github.com/rote/rote/internal/server"
	"github.com/rote/rote/internal/server/telemetry"
	"github.com/rote/rote/internal/testkit/python"
	"github.com/rote/rote/internal/testkit/scripted"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

const key = "a-key-for-tests"

// names are all that the stand-in resolver knows. The stand-in dialer takes every address to the test's own site.
var names = map[string]string{"shop.test": "203.0.113.7", "intranet.test": "10.1.2.3", "linklocal.test": "169.254.7.7"}

// lines is a log that several goroutines write.
type lines struct {
	mu  sync.Mutex
	all []string
}

func (l *lines) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = append(l.all, string(line))
	return len(line), nil
}

func (l *lines) take() (all []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	all, l.all = l.all, nil
	return all
}

// fixture is a running server, with a scripted model and a site at http://shop.test.
type fixture struct {
	t       *testing.T
	url     string
	data    string
	engine  *engine.Engine
	model   *scripted.Model
	site    *http.ServeMux
	stop    func()
	stopped chan struct{}

	log, dialled, did lines
}

// beyondLoopback is a listener on loopback that claims not to be.
type beyondLoopback struct{ net.Listener }

func (beyondLoopback) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 7683} }

// serve takes pairs of settings' names and values. With "listen", "all" the server believes that it listens everywhere.
func serve(t *testing.T, settings ...string) *fixture {
	t.Parallel()
	f := &fixture{t: t, data: t.TempDir(), model: scripted.New(t), site: http.NewServeMux(), stopped: make(chan struct{})}
	site := httptest.NewServer(f.site)
	t.Cleanup(site.Close)
	f.site.HandleFunc("/did", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprint(&f.did, r.FormValue("what"))
	})
	env := f.model.Settings()
	env["ROTE_API_KEY"], env["ROTE_BROWSER"], env["ROTE_PYTHON"] = key, os.Getenv("ROTE_BROWSER"), python.Path(t)
	for pair := range slices.Chunk(settings, 2) {
		env[pair[0]] = pair[1]
	}
	var err error
	f.engine, err = engine.Open(t.Context(), engine.Options{Data: f.data, AllowUnjailed: true, Progress: &f.log, Getenv: func(name string) string { return env[name] }})
	f.must(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	if f.url = "http://" + listener.Addr().String(); env["listen"] == "all" {
		listener = beyondLoopback{listener}
	}
	standIn := guard.Guard{
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			address, err := netip.ParseAddr(names[host])
			if err != nil {
				return nil, errors.New("no such host")
			}
			return []netip.Addr{address}, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			fmt.Fprint(&f.dialled, address)
			return net.Dial("tcp", site.Listener.Addr().String())
		},
	}
	watching, err := telemetry.New(&f.log, "json", f.engine.Store.Node())
	f.must(err)
	var ctx context.Context
	ctx, f.stop = context.WithCancel(t.Context())
	var ending error
	go func() {
		defer close(f.stopped)
		ending = server.Serve(ctx, f.engine, listener, standIn, watching)
	}()
	t.Cleanup(func() {
		<-f.stopped
		if err := errors.Join(ending, f.engine.Close()); err != nil {
			t.Error(err)
		}
	})
	f.send("GET /healthz", "").want(200)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

const probe = `<!doctype html><script>
function did(what) { const r = new XMLHttpRequest(); r.open("GET", "/did?what=" + encodeURIComponent(what), false); r.send(); }</script>`

func (f *fixture) page(pattern, markup string) {
	f.site.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, probe, markup) })
}

// received requires that the site's pages have told of exactly these since the last time.
func (f *fixture) received(want ...string) {
	f.t.Helper()
	if got := f.did.take(); !slices.Equal(got, want) {
		f.t.Fatalf("the page received %q, not %q", got, want)
	}
}

// answer is the server's reply.
type answer struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// send makes a request with the default project's key, unless the pairs of headers' names and values give another.
func (f *fixture) send(route, body string, headers ...string) answer {
	f.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.url+path, strings.NewReader(body))
	f.must(err)
	request.Close = true
	for pair := range slices.Chunk(append([]string{"x-bb-api-key", key}, headers...), 2) {
		request.Header.Set(pair[0], pair[1])
	}
	reply, err := http.DefaultClient.Do(request)
	f.must(err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	f.must(err)
	return answer{f.t, reply.StatusCode, reply.Header, string(text)}
}

// want requires a status, and these texts in the body.
func (a answer) want(status int, parts ...string) answer {
	a.t.Helper()
	if a.status != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(a.body, part) }) {
		a.t.Fatalf("want %d with %q; got %d %s", status, parts, a.status, a.body)
	}
	return a
}

// session is a started session: "POST " + its path + "/" + a call's name is a route.
type session struct {
	*fixture
	path, cdpURL string
	headers      []string
}

func (f *fixture) start(body string, headers ...string) session {
	f.t.Helper()
	var started struct {
		Data struct{ SessionID, CDPURL string }
	}
	f.must(json.Unmarshal([]byte(f.send("POST /v1/sessions/start", body, headers...).want(200).body), &started))
	return session{f, "/v1/sessions/" + started.Data.SessionID, started.Data.CDPURL, headers}
}

func (s session) call(name, body string, headers ...string) answer {
	s.t.Helper()
	return s.send("POST "+s.path+"/"+name, body, slices.Concat(s.headers, headers)...)
}

func (s session) open(address string) answer {
	s.t.Helper()
	return s.call("navigate", fmt.Sprintf(`{"url":%q}`, address))
}

// at starts a session on the shop's front page.
func (f *fixture) at(headers ...string) session {
	f.t.Helper()
	s := f.start(`{"modelName":"openai/any"}`, headers...)
	s.open("http://shop.test/").want(200)
	return s
}
