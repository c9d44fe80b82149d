//go:build freeze

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	. "github.com/rote/rote/internal/testkit/scripted"
)

var (
	releaseCommand = flag.String("command", "", "the absolute path of the release's rote command")
	releaseName    = flag.String("release", "", "the name of the new folder in testdata/release/data")
)

// TestFreeze has a release store one of everything, and keeps the result as test data. See testdata/release/README.md.
func TestFreeze(t *testing.T) {
	if *releaseCommand == "" || *releaseName == "" {
		t.Fatal("give both -command and -release")
	}
	commands := t.TempDir()
	check(t, os.Symlink(*releaseCommand, filepath.Join(commands, "rote")))
	t.Setenv("PATH", commands+":"+os.Getenv("PATH"))
	t.Setenv("TZ", "UTC")
	for _, database := range []string{onSQLite, onPostgres} {
		t.Run(database, func(t *testing.T) {
			f := &freezer{
				installation: newInstallation(t, database),
				shop:         openShop(t, shopState{balanceLink: "Balance", balance: "$12", people: []string{"Ann", "Bo", "Cy"}}),
				model:        New(t),
				folder:       filepath.Join(frozenReleases, *releaseName, database),
				notes:        releaseNotes{Commands: map[string]any{}, Routes: map[string]any{}},
			}
			f.learnShortcut()
			f.learnBranchAfterWrite()
			f.learnLoginAndHeal()
			f.cacheActions()
			f.rote(nil, "scripts", "add", fmt.Sprintf(orderTask, ""), "testdata/release/shop/order.py")
			f.useAPI()
			f.interruptBatch()
			f.save(database)
		})
	}
}

// freezer makes one kind of database's data.
type freezer struct {
	*installation
	shop   *shop
	model  *Model
	folder string
	notes  releaseNotes
}

// withModel returns the settings for a command that reaches the shop, and whose model gives these replies.
func (f *freezer) withModel(replies ...string) map[string]string {
	f.model.Say(replies...)
	settings := f.model.Settings()
	maps.Copy(settings, f.shop.settings)
	settings["ROTE_HEAL_WAIT"] = "1s"
	settings["PASS"] = "open sesame"
	return settings
}

func (f *freezer) learnShortcut() {
	settings := f.withModel(Goto(shopURL+"/"), Type("Search", "mahogany"), Click("Find"),
		ReadList("products", "", "", "name", "mahogany desk", "price", "$240.00"), Finish("", "products"))
	f.rote(settings, "run", "--json", fmt.Sprintf(searchTask, "mahogany")).want(200, `"cache":"MISS"`)
	f.rote(nil, "scripts", "show", fmt.Sprintf(searchTask, "")).want(200, "response = fetch(")
}

func (f *freezer) learnBranchAfterWrite() {
	pay := func(amount, cache string, replies ...string) {
		f.rote(f.withModel(replies...), "run", "--json", fmt.Sprintf(payTask, amount)).want(200, `"cache":"`+cache+`"`)
	}
	pay("120", "MISS", Goto(shopURL+"/pay"), Type("Amount", "120"), Click("Go"), Click("Receipt"), Read("code", "R120-OK"), Finish("code", "found.code"))
	pay("917", "HEALED", Instead("(none)"), Read("excess", "417"), Finish("excess", "found.excess"), Right)
	// The steps after a write are judged when they first run.
	pay("133", "HIT", Right)
	pay("801", "HIT", Right)
	f.rote(nil, "scripts", "show", fmt.Sprintf(payTask, "")).want(200, "except branch(1):", `"write":true`)
}

func (f *freezer) learnLoginAndHeal() {
	settings := f.withModel(Goto(shopURL+"/login"), Type("Password", "<secret>pass</secret>"), Click("Log in"), Purpose("login"), Finish())
	f.rote(settings, "run", "--json", "--profile", "shopper", "--secret", "pass", loginTask).want(200, `"cache":"MISS"`)

	settings = f.withModel(Goto(shopURL+"/account"), Click("Balance"), Read("balance", "$12", "device", "laptop"), Finish("", "found"))
	f.rote(settings, "run", "--json", "--profile", "shopper", balanceTask).want(200, `"cache":"MISS"`)
	f.shop.change(func(state *shopState) { state.balanceLink = "Funds" })
	f.rote(f.withModel(Instead("Funds")), "run", "--json", "--profile", "shopper", balanceTask).want(200, `"cache":"HEALED"`)

	// A run that fails leaves a screenshot.
	out, _ := f.command(f.withModel(), "run", "--json", "--no-heal", balanceTask).Output()
	answer{f.t, 200, string(out)}.want(200, `"ok":false`, `"screenshot":`)
}

func (f *freezer) cacheActions() {
	const page = shopURL + "/people"
	f.rote(f.withModel(), "act", page, promoteInstruction, "--var", "name=Bo", "--teach", "[value=Bo]")
	f.rote(f.withModel(`{"value":"3"}`), "extract", page, countInstruction)
}

func (f *freezer) useAPI() {
	f.notes.Key = strings.TrimSpace(f.rote(nil, "keys", "add").body)
	server := newNode(f.t, f.settings, f.model.Settings(), map[string]string{"ROTE_NODE_URL": "http://node.test:7683"})
	server.key = f.notes.Key
	f.notes.Workspace = server.workspace()
	server.upload(f.notes.Workspace, "greeting.txt", "Hello from a file\n").want(200)
	f.model.Say(Python(`greeting = "Hello, " + params[0]`), Finish("", "greeting"))
	session := server.begin(f.notes.Workspace, fmt.Sprintf(greetTask, "Ann"), "")
	server.until(session, `"status":"stopped"`, `"output":"Hello, Ann"`)
	for _, path := range []string{sessions, session, session + "/messages", "/api/v3/workspaces", "/api/v3/profiles"} {
		f.notes.Routes["GET "+path] = f.decode(server.call("GET "+path, "").want(200))
	}
	check(f.t, server.signal(syscall.SIGTERM))
}

// interruptBatch kills a batch when two rows are in its output, the third is in its write, the fourth has written and
// waits for the third, and the fifth has not yet written.
func (f *freezer) interruptBatch() {
	held := make(chan struct{})
	f.shop.change(func(state *shopState) {
		state.before = func(r *http.Request) {
			if request := r.Method + " " + r.FormValue("item"); request == "POST chair" || request == "GET rug" {
				held <- struct{}{}
				<-r.Context().Done()
			}
		}
	})
	// Pipes keep the names of this machine's files out of the bookmark.
	cmd := f.command(f.shop.settings, "batch", fmt.Sprintf(orderTask, "item"), "--parallel", "2")
	cmd.Stdin = strings.NewReader(orderRows)
	cmd.Stdout = io.Discard
	check(f.t, cmd.Start())
	<-held
	<-held
	for !f.batchHasGiven(2) {
		time.Sleep(10 * time.Millisecond)
	}
	check(f.t, cmd.Process.Kill())
	_ = cmd.Wait() // Its error is that it was killed.
}

func (f *freezer) batchHasGiven(rows int) bool {
	bookmarks, err := filepath.Glob(filepath.Join(f.settings["ROTE_DATA"], "batches/*/bookmark"))
	check(f.t, err)
	return strings.Contains(string(readFile(f.t, bookmarks[0])), fmt.Sprintf(`"Rows":%d,`, rows))
}

// save writes the data, and then what the release's commands say of it.
func (f *freezer) save(database string) {
	check(f.t, os.RemoveAll(f.folder))
	eachFile(f.t, f.settings["ROTE_DATA"], func(name string, content []byte) {
		if !notKept.MatchString(name) {
			writeFile(f.t, filepath.Join(f.folder, dataFolder, name), content)
		}
	})
	if database == onSQLite {
		f.dumpSQLite()
	} else {
		f.dumpPostgres()
		f.dumpBucket()
	}
	for _, command := range []string{"scripts list --json", "runs list --json --limit 100", "cache list --json"} {
		f.notes.Commands[command] = f.decode(f.rote(nil, strings.Fields(command)...))
	}
	notes, err := json.MarshalIndent(f.notes, "", " ")
	check(f.t, err)
	writeFile(f.t, filepath.Join(f.folder, notesFile), append(notes, '\n'))
}

// notKept matches the databases, which are dumped, and the files that only a running process needs.
var notKept = regexp.MustCompile(`\.(db|db-wal|db-shm|lock)$|^(locks|copies)/`)

// decode reads a JSON answer. It leaves out the paths of this machine's files, and the duration of a run that was killed.
func (f *freezer) decode(given answer) any {
	var value any
	check(f.t, json.Unmarshal([]byte(given.body), &value))
	items, _ := value.([]any)
	for _, item := range items {
		fields := item.(map[string]any)
		delete(fields, "path")
		delete(fields, "screenshot")
		if fields["cache"] == "" { // Only a run that was killed has no outcome.
			delete(fields, "durationMs")
		}
	}
	return value
}

func (f *freezer) dumpSQLite() {
	for _, name := range sqliteDatabases {
		dump, err := exec.Command("sqlite3", filepath.Join(f.settings["ROTE_DATA"], name+".db"), ".dump").Output()
		check(f.t, err)
		writeFile(f.t, filepath.Join(f.folder, name+".sql"), dump)
	}
}

// dumpPostgres leaves out pg_dump's comments, and its commands for psql.
func (f *freezer) dumpPostgres() {
	dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", f.settings["ROTE_DATABASE_URL"]).Output()
	check(f.t, err)
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(dump))), func(line string) bool {
		return line == "\n" || strings.HasPrefix(line, "--") || strings.HasPrefix(line, `\`)
	})
	writeFile(f.t, filepath.Join(f.folder, postgresDump), []byte(strings.Join(lines, "")))
}

func (f *freezer) dumpBucket() {
	ctx := f.t.Context()
	client, bucket, prefix := f.bucket()
	for object := range client.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		check(f.t, object.Err)
		file := filepath.Join(f.folder, bucketFolder, strings.TrimPrefix(object.Key, prefix))
		check(f.t, client.FGetObject(ctx, bucket, object.Key, file, minio.GetObjectOptions{}))
	}
}

func (s *shop) change(edit func(*shopState)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.state)
}
