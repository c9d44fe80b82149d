package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/testkit/backends"
	. "github.com/rote/rote/internal/testkit/scripted"
)

var (
	full      = flag.Bool("full", false, "run the fault tests at their full size")
	faultSeed = flag.Uint64("seed", 1, "of the faults' order")
)

// The kinds of task in a trial, by turns. The last is learned.
var trialTasks = []string{"Read @{{%s}}", "Post @{{%s}}", "Look at @{{%s}}", "Order @{{%s}}"}

// trial sends runs through some nodes while faults happen.
type trial struct {
	t         *testing.T
	nodes     []*node
	site      string
	workspace string
	chance    *rand.Rand
	ended     atomic.Int64
	unsure    atomic.Int64 // requests for a run that got no answer, or an error

	mu       sync.Mutex
	accepted map[string]answer // by the run's value; the last word on its session
	received map[string]int    // writes, by their values
	uploaded map[string]bool
}

func newTrial(t *testing.T, count int, settings map[string]string) *trial {
	x := &trial{t: t, chance: rand.New(rand.NewPCG(*faultSeed, 0)), accepted: map[string]answer{}, received: map[string]int{}, uploaded: map[string]bool{}}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		value := r.FormValue("value")
		if r.Method == http.MethodPost {
			x.mu.Lock()
			x.received[value]++
			x.mu.Unlock()
		}
		time.Sleep(150 * time.Millisecond) // So that faults find runs both before and after their writes.
		switch r.URL.Path {
		case "/form":
			fmt.Fprint(w, `<h1>Shop</h1><form method="post" action="/page"><input name="value" aria-label="Item"><button>Order</button></form>`)
		case "/page":
			fmt.Fprintf(w, `<!doctype html><p>%s</p>`, value)
		default:
			fmt.Fprint(w, value)
		}
	}))
	t.Cleanup(site.Close)
	model := New(t)
	for range count {
		x.nodes = append(x.nodes, newNode(t, settings, model.Settings(), map[string]string{"ROTE_MAX_SESSIONS": fmt.Sprint(6 / count)}))
	}
	first := x.nodes[0]
	x.site, x.workspace = site.URL, first.workspace()
	for kind := range 3 {
		x.upload(first, kind).want(200)
	}
	model.Say(Goto(site.URL+"/form"), Type("Item", "first"), Click("Order"), Finish())
	first.until(first.begin(x.workspace, "Order @{{first}}", ""), `"status":"stopped"`, `"script":"scripts/`)
	return x
}

// upload gives a task a new version of its script, long enough to be caught half written.
func (x *trial) upload(n *node, kind int) answer {
	code := []string{
		"print(fetch('%s/api', params={'value': params[0]}).text)",
		"fetch('%[1]s/api')\nprint(fetch('%[1]s/api', method='POST', data={'value': params[0]}).text)",
		"page.goto('%s/page?value=' + params[0])\nprint(page.text())",
	}[kind]
	content := "from rote import fetch, page, params\n" + strings.Repeat(fmt.Sprintf("# %d\n", rand.Int()), 3000) + fmt.Sprintf(code, x.site) + "\n"
	x.mu.Lock()
	x.uploaded[content] = true
	x.mu.Unlock()
	return n.upload(x.workspace, scriptOf(fmt.Sprintf(trialTasks[kind], "")), content)
}

func (x *trial) any() *node { return x.nodes[rand.IntN(len(x.nodes))] }

// one has a run accepted, and follows it to its end. A request whose fate is unknown is not sent again with the same value.
func (x *trial) one(number int) {
	var value, id string
	for try := 0; id == "" && !x.t.Failed(); try++ {
		value = fmt.Sprintf("%c%dx%d", "rwRW"[number%4], number, try)
		got := x.any().call("POST "+sessions, `{"workspaceId":%q,"task":%q,"autoHeal":false%s}`, x.workspace, fmt.Sprintf(trialTasks[number%4], value), withPin)
		if id = got.field("id"); got.status != 200 {
			x.unsure.Add(1)
			time.Sleep(100 * time.Millisecond)
		}
	}
	for deadline := time.Now().Add(4 * time.Minute); !x.t.Failed(); time.Sleep(100 * time.Millisecond) {
		got := x.any().call("GET "+sessions+"/"+id, "")
		if status := got.field("status"); status == "stopped" || status == "error" {
			x.mu.Lock()
			x.accepted[value] = got
			x.mu.Unlock()
			break
		} else if got.status == 404 || time.Now().After(deadline) {
			x.t.Errorf("the run %s does not end: %d %s", value, got.status, got.body)
		}
	}
	x.ended.Add(1)
}

// run spreads the faults evenly over the runs.
func (x *trial) run(runs int, faults []func()) {
	var all sync.WaitGroup
	var next atomic.Int64
	for range 9 {
		all.Go(func() {
			for number := next.Add(1); number <= int64(runs); number = next.Add(1) {
				x.one(int(number))
			}
		})
	}
	all.Go(func() {
		for kind := 0; x.ended.Load() < int64(runs); kind++ {
			x.upload(x.any(), kind%3)
			time.Sleep(300 * time.Millisecond)
		}
	})
	defer all.Wait()
	for i, fault := range faults {
		for x.ended.Load() < int64((i+1)*(runs-9)/(len(faults)+1)) {
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(time.Duration(x.chance.IntN(200)) * time.Millisecond)
		fault()
	}
}

func (x *trial) killNode() {
	n := x.nodes[x.chance.IntN(len(x.nodes))]
	n.kill()
	n.start()
}

// killBrowser waits for a node to have one.
func (x *trial) killBrowser() {
	for range 300 {
		parents, commands := processes(x.t)
		n := x.nodes[x.chance.IntN(len(x.nodes))]
		for pid, parent := range parents {
			if parent == n.cmd.Process.Pid && strings.Contains(commands[pid], "--remote-debugging-pipe") {
				_ = syscall.Kill(-pid, syscall.SIGKILL)
				return
			}
		}
		time.Sleep(100 * time.Millisecond)
	}
	x.t.Error("no node has a browser")
}

// judge requires that no write came twice, that each run's end is true, and that nothing is left under way or in part.
func (x *trial) judge(runs int) {
	t, data, counts := x.t, x.nodes[0].store(), map[string]int{}
	for value, count := range x.received {
		if count > 1 {
			t.Errorf("%s was written %d times", value, count)
		}
	}
	for value, last := range x.accepted {
		writes, browses, why := strings.ContainsAny(value, "wW"), strings.ContainsAny(value, "RW"), last.field("error")
		switch {
		case last.field("status") == "stopped" && writes == (x.received[value] == 1) && (value[0] == 'W' || last.field("output") == value):
			counts["succeeded"]++
		case writes && strings.Contains(why, "1 write, which the site may have received"):
			counts[fmt.Sprintf("ended with their node after a write began, received %d times", x.received[value])]++
		case browses && strings.Contains(why, "browser"):
			counts["ended with their browser"]++
		default:
			t.Errorf("%s was written %d times, and ended as %s", value, x.received[value], last.body)
		}
		stored, err := data.Sessions.Get(t.Context(), last.field("id"))
		if check(t, err); stored.Live || stored.Sealed != nil || (answer{body: stored.Body}).field("status") != last.field("status") {
			t.Errorf("%s was seen as %s, and is stored as %+v", value, last.body, stored)
		}
		if strings.Contains(stored.Messages, "is run from its start") {
			counts["were run again"]++
		}
	}
	if len(x.accepted) != runs || counts["were run again"] == 0 {
		t.Errorf("%d of %d runs have ended, and %d were run again", len(x.accepted), runs, counts["were run again"])
	}

	x.nodes[0].until("/api/v3/billing/account", `"activeSessionCount":0`)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		records, err := data.Runs.Latest(t.Context(), store.DefaultProject, "", "", 10*runs)
		if check(t, err); !slices.ContainsFunc(records, func(r store.Record) bool { return r.Status == "running" }) {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("a run stays running")
		}
	}
	workspace, _, err := data.WorkspaceByID(t.Context(), store.DefaultProject, x.workspace)
	check(t, err)
	for _, task := range trialTasks[:3] {
		versions, err := workspace.Versions(t.Context(), scriptOf(fmt.Sprintf(task, "")))
		check(t, err)
		for _, version := range versions {
			// A run adds what it has learned at a script's end.
			code, _, _ := strings.Cut(string(version.Content), "\n\n")
			if counts["script versions"]++; !x.uploaded[strings.TrimSuffix(code, "\n")+"\n"] {
				t.Errorf("version %d of %q is not whole", version.Number, task)
			}
		}
	}
	for _, n := range x.nodes {
		if strings.Contains(fmt.Sprint(n.said()), pin) {
			t.Error("a log has the secret")
		}
	}
	// Every script still runs.
	for kind, task := range trialTasks {
		session := x.any().begin(x.workspace, fmt.Sprintf(task, fmt.Sprint("last", kind)), "")
		x.any().until(session, `"status":"stopped"`, `"cache":"HIT"`)
	}
	t.Logf("%d runs accepted and ended, %d requests not accepted, %d writes received", len(x.accepted), x.unsure.Load(), len(x.received))
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%5d %s", counts[what], what)
	}
}

func TestFaultsInACluster(t *testing.T) {
	t.Parallel()
	runs, rounds := 48, 1
	if *full {
		runs, rounds = 1000, 10
	}
	postgres := backends.NewPostgres(t)
	x, restarts := newTrial(t, 3, postgres.Settings(t)), 0
	restart := func() {
		postgres.Stop([]syscall.Signal{syscall.SIGQUIT, syscall.SIGINT}[restarts%2])
		restarts++
		check(t, postgres.Start())
	}
	x.run(runs, slices.Repeat([]func(){x.killNode, x.killBrowser, x.killNode, restart, x.killNode}, rounds))
	t.Logf("%d nodes killed, %d browsers killed, %d restarts of PostgreSQL", 3*rounds, rounds, restarts)
	x.judge(runs)
}

func TestFaultsOnOneMachine(t *testing.T) {
	t.Parallel()
	runs, kills := 36, 3
	if *full {
		runs, kills = 1000, 50
	}
	x := newTrial(t, 1, nil)
	x.run(runs, slices.Repeat([]func(){x.killNode}, kills))
	t.Logf("killed %d times", kills)
	x.judge(runs)
}
