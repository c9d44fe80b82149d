package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/rote/rote/internal/testkit/backends"
	. "github.com/rote/rote/internal/testkit/scripted"
)

// gate is a site that holds each request to /wait until it is let through, and counts orders.
type gate struct {
	*http.ServeMux
	url     string
	arrived chan chan struct{}
	orders  atomic.Int32
}

func newGate(t *testing.T) *gate {
	g := &gate{ServeMux: http.NewServeMux(), arrived: make(chan chan struct{}, 10)}
	g.HandleFunc("/wait", func(w http.ResponseWriter, r *http.Request) {
		through := make(chan struct{})
		g.arrived <- through
		select {
		case <-through:
			fmt.Fprint(w, len(r.Header.Get("Pin")))
		case <-r.Context().Done():
		}
	})
	g.HandleFunc("/wait/not", func(http.ResponseWriter, *http.Request) {})
	g.HandleFunc("POST /order", func(http.ResponseWriter, *http.Request) { g.orders.Add(1) })
	site := httptest.NewServer(g)
	t.Cleanup(site.Close)
	g.url = site.URL
	return g
}

func (g *gate) next(t *testing.T) chan struct{} {
	t.Helper()
	select {
	case through := <-g.arrived:
		return through
	case <-time.After(2 * time.Minute):
		t.Fatal("no request has come")
		return nil
	}
}

const (
	waitThenOrder = "Wait, then order @{{}}"
	orderThenWait = "Order, then wait @{{}}"
	pin           = "hunter2hunter2"
	withPin       = `,"sensitiveData":{"pin":"` + pin + `"}`
)

// workspace returns one that has the scripts of those two tasks.
func (g *gate) workspace(n *node) string {
	id := n.workspace()
	wait := fmt.Sprintf("print(fetch('%s/wait', headers={'Pin': secret('pin')}).text)\n", g.url)
	order := fmt.Sprintf("fetch('%s/order', method='POST')\n", g.url)
	n.upload(id, scriptOf(waitThenOrder), fmt.Sprintf("from rote import fetch, secret\nfetch('%s/wait/not')\n", g.url)+wait+order).want(200)
	n.upload(id, scriptOf(orderThenWait), "from rote import fetch, secret\n"+order+wait).want(200)
	return id
}

// awaitBegun waits until one of the nodes has begun a session's run, and returns the others.
func awaitBegun(t *testing.T, session string, nodes ...*node) []*node {
	t.Helper()
	for range 1000 {
		for i, n := range nodes {
			if len(n.said("msg", "run began", "session", path.Base(session))) > 0 {
				return append(append([]*node{}, nodes[:i]...), nodes[i+1:]...)
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("no node has begun the run")
	return nil
}

func TestNodesShareWhatTheyLearn(t *testing.T) {
	t.Parallel()
	shared, model, site := backends.Settings(t), New(t), newGate(t)
	shared["ROTE_MAX_SESSIONS"] = "1"
	a, b := newNode(t, shared, model.Settings()), newNode(t, shared, model.Settings())
	var field atomic.Value
	site.HandleFunc("/price", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{%q: "%s costs 7"}`, field.Load(), r.FormValue("item"))
	})
	workspace := a.workspace()

	// Each has room for one of the two runs, and the model does not answer before both have begun.
	for _, round := range [][2]string{{"price", "MISS"}, {"cost", "HEALED"}} {
		field.Store(round[0])
		model.Say(Fetch(site.url+"/price?item=oak"), Finish("", "data."+round[0]))
		model.Hold.Lock()
		task := "Fetch " + site.url + "/price for @{{oak}}"
		first, second := a.begin(workspace, task, ""), a.begin(workspace, task, "")
		others := awaitBegun(t, first, a, b)
		awaitBegun(t, second, others...)
		model.Hold.Unlock()
		both := answer{t, 200, b.until(first, `"status":"stopped"`, "oak costs 7").body + a.until(second, `"status":"stopped"`, "oak costs 7").body}
		both.want(200, `"cache":"HIT"`, `"cache":"`+round[1]+`"`)
		if run := b.call("GET "+first, "").field("runId"); len(a.said("msg", "run ended", "run", run))+len(b.said("msg", "run ended", "run", run)) != 1 {
			t.Errorf("the logs do not have the run %s once", run)
		}
	}
	if asked := len(model.Requests()); asked != 4 {
		t.Errorf("the model was asked %d times", asked)
	}

	// A session of Stagehand's answers on the node that does not hold it, and its entries serve on both.
	site.HandleFunc("/shop", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `<h1>Shop</h1><button>Open</button>`) })
	const act = `{"input":"click Open","options":{"cacheOnly":true%s}}`
	for i, pair := range [][2]*node{{a, b}, {b, a}} {
		page := "/v1/sessions/" + pair[0].call("POST /v1/sessions/start", "{}").want(200).field("sessionId")
		pair[1].call("POST "+page+"/navigate", `{"url":%q}`, site.url+"/shop").want(200)
		if i == 0 {
			pair[1].call("POST "+page+"/observe", `{"instruction":"a link","options":{"cacheOnly":true}}`).want(200, `"MISS"`)
			pair[1].call("POST "+page+"/act", `{"input":"click Open","options":{"teach":{"selector":"button","method":"click"}}}`).want(200, `"success":true`)
		} else {
			pair[1].call("POST /v1/sessions/start", `{"browserbaseSessionID":%q}`, path.Base(page)).want(200, path.Base(page))
			pair[1].call("POST "+page+"/act", act, "").want(200, `"status":"HIT"`)
		}
		pair[1].call("POST "+page+"/end", "").want(200)
		pair[1].call("GET "+page, "").want(404)
	}
	metrics := answer{t, 200, a.call("GET /metrics", "").body + b.call("GET /metrics", "").body}
	metrics.want(200, `rote_runs_total{cache="HEALED",status="ok"} 1`, `rote_heals_total{cure="heal",of="script"} 1`, `rote_actions_total{cache="HIT",method="act"} 1`,
		`rote_misses_total{of="run",reason="no_script"} 1`, `rote_misses_total{of="observe",reason="no_entry"} 1`, `rote_run_duration_seconds_count{cache="MISS"} 1`)
	if strings.Count(metrics.body, `rote_tokens_total{direction="input"} 0`) == 2 {
		t.Error("no node has counted tokens")
	}

	// So does a lent browser, and its recording can be had from either.
	browser := a.call("POST /api/v3/browsers", `{"enableRecording":true}`).want(201).field("id")
	socket, _, err := websocket.Dial(t.Context(), b.call("GET /api/v3/browsers", "").want(200, b.url[len("http"):]).field("cdpUrl"), nil) //nolint:bodyclose // It has none.
	check(t, err)
	check(t, socket.Write(t.Context(), websocket.MessageText, []byte(`{"id":1,"method":"Browser.getVersion"}`)))
	if _, reply, err := socket.Read(t.Context()); err != nil || !strings.Contains(string(reply), "Chrome") {
		t.Errorf("the browser said %s, %v", reply, err)
	}
	_ = socket.CloseNow()
	b.call("PATCH /api/v3/browsers/"+browser, `{"action":"stop"}`).want(200, `"status":"stopped"`)
	a.upload(workspace, scriptOf("Look @{{}}"), fmt.Sprintf("from rote import page\npage.goto('%s/shop')\nraise SystemExit(3)", site.url)).want(200)
	looked := a.until(a.begin(workspace, "Look @{{}}", `,"enableRecording":true,"autoHeal":false`), `"status":"error"`)
	for _, n := range []*node{a, b} {
		n.call("GET "+looked.field("recordingUrls"), "").want(200, "ftyp")
		n.call("GET "+looked.field("screenshotUrl"), "").want(200, "PNG")
	}
}

func TestANodeTakesOnlyWhatItHasRoomForAndAnyCanStopATask(t *testing.T) {
	t.Parallel()
	shared, site := backends.Settings(t), newGate(t)
	shared["ROTE_MAX_SESSIONS"], shared["ROTE_MAX_QUEUE"] = "1", "2"
	full, free := newNode(t, shared), newNode(t, shared)
	workspace, data := site.workspace(full), full.store()
	page := "/v1/sessions/" + full.call("POST /v1/sessions/start", "{}").want(200).field("sessionId")
	first := full.begin(workspace, waitThenOrder, withPin)
	site.next(t)
	awaitBegun(t, first, free)
	second, third := full.begin(workspace, waitThenOrder, withPin), free.begin(workspace, waitThenOrder, withPin)
	full.call("POST "+sessions, `{"task":"More"}`).want(429, "the queue is full")
	free.call("GET /metrics", "").want(200, "rote_queue_depth 2", "rote_slots_used 1")
	full.call("GET "+sessions, "").want(200, `"status":"created"`, `"status":"running"`)
	full.call("POST "+sessions, `{"task":"More","sessionId":%q}`, path.Base(first)).want(409, "the session is running")
	var dump string
	check(t, data.Pool().QueryRow(t.Context(), `SELECT (SELECT string_agg(s::text || encode(sealed, 'escape'), '') FROM sessions s) || (SELECT string_agg(j::text, '') FROM river_job j)`).Scan(&dump))
	if strings.Contains(dump, pin) || !strings.Contains(dump, path.Base(second)) {
		t.Errorf("the database has %s", dump)
	}

	full.call("POST "+sessions, "").want(429, "its limit of 1 sessions")
	full.call("POST "+second+"/stop", `{"strategy":"x"}`).want(422)
	full.call("POST "+third+"/stop", "").want(200, `"status":"stopped"`, "the task was stopped")
	full.call("POST "+first+"/stop", "").want(200, `"status":"stopped"`, "the task was stopped")
	through := site.next(t)
	awaitBegun(t, second, free)
	// Once it has room, it takes the next.
	free.call("POST "+page+"/end", "").want(200)
	fourth := free.begin(workspace, waitThenOrder, withPin)
	close(site.next(t))
	awaitBegun(t, fourth, full)
	close(through)
	for _, session := range []string{second, fourth} {
		full.until(session, `"status":"stopped"`, `"output":14`)
	}
	for _, session := range []string{first, second, third} {
		if stored, err := data.Sessions.Get(t.Context(), path.Base(session)); err != nil || stored.Sealed != nil {
			t.Errorf("the secrets are not erased: %v", err)
		}
	}
	full.call("DELETE "+second, "").want(204)
	free.call("GET "+second, "").want(404)
	if site.orders.Load() != 2 {
		t.Errorf("%d orders", site.orders.Load())
	}
}

func TestOfADeadNodesTasksOnlyThoseThatHadNotWrittenAreRunAgain(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"one machine", "cluster"} {
		t.Run(kind, func(t *testing.T) {
			site, settings := newGate(t), map[string]string{}
			if kind == "cluster" {
				settings = backends.Settings(t)
			}
			n := newNode(t, settings)
			workspace := site.workspace(n)
			unwritten, written := n.begin(workspace, waitThenOrder, withPin), n.begin(workspace, orderThenWait, withPin)
			idle := sessions + "/" + n.call("POST "+sessions, "").want(200).field("id")
			browser := n.call("POST /api/v3/browsers", "").want(201).field("id")
			page := n.call("POST /v1/sessions/start", "").want(200).field("sessionId")
			site.next(t)
			site.next(t)
			// This message is of a step, and is not saved before the kill.
			n.until(unwritten+"/messages", "browser_action")
			unsaved := n.call("GET "+unwritten+"/messages?limit=1", "").want(200, "browser_action").field("id")
			if n.kill(); kind == "cluster" {
				n = newNode(t, settings)
			} else {
				n.start()
			}
			close(site.next(t))
			n.until(unwritten, `"status":"stopped"`, `"output":14`)
			if later := n.call("GET "+unwritten+"/messages?after="+unsaved, "").want(200, "is run from its start"); later.has("user_message") {
				t.Errorf("the messages begin again: %s", later.body)
			}
			run := n.until(written, `"status":"error"`, `"isTaskSuccessful":false`, "1 write, which the site may have received", "/order", "not run again").field("runId")
			n.until(idle, `"status":"stopped"`)
			n.until("/api/v3/browsers/"+browser, `"status":"stopped"`, `"cdpUrl":null`)
			n.call("POST /v1/sessions/"+page+"/end", "").want(map[string]int{"one machine": 404, "cluster": 410}[kind])
			n.until("/metrics", `rote_interrupted_tasks_total{outcome="error"} 1`, `rote_interrupted_tasks_total{outcome="rerun"} 1`)
			out, err := n.command("runs", "show", run).CombinedOutput()
			if err != nil || !strings.Contains(string(out), "1 write") || site.orders.Load() != 2 {
				t.Errorf("%d orders; %v: %s", site.orders.Load(), err, out)
			}
		})
	}
}

func TestAnEmptySessionsFirstTaskIsRunAgainWithItsSecrets(t *testing.T) {
	t.Parallel()
	site, model := newGate(t), New(t)
	n := newNode(t, model.Settings())
	id := n.call("POST "+sessions, `{%s}`, withPin[1:]).want(200).field("id")
	model.Say(Fetch(site.url+"/wait"), Python(`length = len(fetch("`+site.url+`/wait", headers={"Pin": secret("pin")}).text)`), Finish("", "length"))
	n.call("POST "+sessions, `{"sessionId":%q,"task":"Fetch %s/wait"}`, id, site.url).want(200)
	site.next(t)
	n.kill()
	n.start()
	close(site.next(t))
	n.until(sessions+"/"+id, `"status":"stopped"`, `"output":2`)
}

func TestANodeThatHungAndWasTakenForDeadSendsNoWrite(t *testing.T) {
	t.Parallel()
	shared, site := backends.Settings(t), newGate(t)
	hung := newNode(t, shared)
	session := hung.begin(site.workspace(hung), waitThenOrder, withPin)
	through := site.next(t)
	other := newNode(t, shared)
	check(t, hung.cmd.Process.Signal(syscall.SIGSTOP))
	wake := func() { _ = hung.cmd.Process.Signal(syscall.SIGCONT) }
	defer wake()
	_, err := syscall.Wait4(hung.cmd.Process.Pid, nil, syscall.WUNTRACED, nil) // Its threads run on for a moment.
	check(t, err)
	close(through)
	other.call("GET "+session, "").want(200) // It does not wait for ever.
	through = site.next(t)
	wake()
	for len(hung.said("msg", "run ended")) == 0 {
		time.Sleep(20 * time.Millisecond)
	}
	if site.orders.Load() != 0 {
		t.Error("the node has written")
	}
	close(through)
	if hung.until(session, `"status":"stopped"`, `"output":14`); site.orders.Load() != 1 {
		t.Errorf("%d orders", site.orders.Load())
	}
}

func TestWithoutItsDatabaseANodeSaysSoSendsNoWriteAndComesBack(t *testing.T) {
	t.Parallel()
	postgres, site := backends.NewPostgres(t), newGate(t)
	n := newNode(t, postgres.Settings(t))
	workspace := site.workspace(n)
	session := n.begin(workspace, waitThenOrder, withPin)
	through := site.next(t)
	n.call("GET /readyz", "").want(200)
	postgres.Stop(syscall.SIGQUIT)
	close(through)
	n.call("GET /readyz", "").want(503, "cannot reach its database")
	n.call("GET /healthz", "").want(200)
	n.call("POST "+sessions, `{"task":"Go"}`).want(503, "cannot reach its database")
	for len(n.said("msg", "save the session")) == 0 {
		time.Sleep(20 * time.Millisecond)
	}
	// Until its end is on record, the task may yet be run again.
	for _, path := range []string{session, session + "/messages"} {
		n.until(path, "cannot reach its database").want(503)
	}
	check(t, postgres.Start())
	if ended := n.until(session, `"status":"error"`, "the database cannot be reached"); ended.has("user=rote") {
		t.Errorf("a caller is told where the database is: %s", ended.body)
	}
	n.call("GET /metrics", "").want(200, `rote_misses_total{of="run",reason="script_failed"} 1`)
	n.call("GET /readyz", "").want(200)
	next := n.begin(workspace, waitThenOrder, withPin)
	close(site.next(t))
	if n.until(next, `"status":"stopped"`); site.orders.Load() != 1 {
		t.Errorf("%d orders", site.orders.Load())
	}
}

func TestARunningServersBackupMovesIntoARunningCluster(t *testing.T) {
	t.Parallel()
	site, backup := newGate(t), filepath.Join(t.TempDir(), "backup")
	single, cluster := newNode(t), newNode(t, backends.Settings(t))
	workspace := site.workspace(single)
	session := single.begin(workspace, waitThenOrder, withPin)
	through := site.next(t)
	for _, cmd := range []*exec.Cmd{single.command("backup", backup), cluster.command("restore", backup)} {
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "versions=2") {
			t.Fatalf("%v: %s", err, out)
		}
	}
	close(through)
	cluster.until(session, `"status":"error"`, "when the backup was made, and may have written since")
	next := cluster.begin(workspace, waitThenOrder, withPin)
	close(site.next(t))
	cluster.until(next, `"status":"stopped"`, `"cache":"HIT"`)
	if single.until(session, `"status":"stopped"`); site.orders.Load() != 2 {
		t.Errorf("%d orders", site.orders.Load())
	}
}
