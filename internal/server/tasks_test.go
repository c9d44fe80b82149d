package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/internal/template"
	. "github.com/rote/rote/internal/testkit/scripted"
)

// v3 calls Browser Use's API, with the default project's key unless the headers give another.
func (f *fixture) v3(route, body string, headers ...string) answer {
	f.t.Helper()
	return f.send(strings.Replace(route, " ", " /api/v3", 1), body, append([]string{"X-Browser-Use-API-Key", key}, headers...)...)
}

// field returns the first string of this name in the body.
func (a answer) field(name string) (text string) {
	a.t.Helper()
	found := regexp.MustCompile(`"` + name + `":\[?("(?:[^"\\]|\\.)*")`).FindStringSubmatch(a.body)
	if found == nil || json.Unmarshal([]byte(found[1]), &text) != nil {
		a.t.Fatalf("%d %s has no %s", a.status, a.body, name)
	}
	return text
}

// signed makes a request to an address that the server has handed out, with no key.
func (f *fixture) signed(method, address, body string) answer {
	f.t.Helper()
	return f.send(method+" "+strings.TrimPrefix(address, f.url), body, "x-bb-api-key", "")
}

func (f *fixture) upload(workspace, name, content string) answer {
	f.t.Helper()
	granted := f.v3("POST /workspaces/"+workspace+"/files/upload", fmt.Sprintf(`{"files":[{"name":%q}]}`, name)).want(200)
	return f.signed("PUT", granted.field("uploadUrl"), content)
}

// scripted returns a workspace in which a task has this script.
func (f *fixture) scripted(task, code string) string {
	f.t.Helper()
	parsed, err := template.Parse(task)
	f.must(err)
	workspace := f.v3("POST /workspaces", "").want(201).field("id")
	f.upload(workspace, "scripts/"+parsed.Name()+".py", code).want(200)
	return workspace
}

// begin starts a session, and returns its path.
func (f *fixture) begin(format string, arguments ...any) string {
	f.t.Helper()
	return "/sessions/" + f.v3("POST /sessions", fmt.Sprintf(format, arguments...)).want(200).field("id")
}

// until asks until the answer has a text.
func (f *fixture) until(path, text string) answer {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if got := f.v3("GET "+path, ""); strings.Contains(got.body, text) || time.Now().After(deadline) {
			return got.want(200, text)
		}
	}
}

// waiting returns a workspace whose task "Wait @{{}}" tells when it has begun, and ends when it is released.
func (f *fixture) waiting() (workspace string, begun, release chan struct{}) {
	begun, release = make(chan struct{}, 10), make(chan struct{})
	f.site.HandleFunc("/wait", func(_ http.ResponseWriter, r *http.Request) {
		begun <- struct{}{}
		select {
		case <-release:
		case <-r.Context().Done():
		}
	})
	return f.scripted("Wait @{{}}", "from rote import fetch\nfetch('http://shop.test/wait')\nprint('waited')"), begun, release
}

const wait = `{"task":"Wait @{{}}","workspaceId":%q}`

func TestTheFirstQuestionAboutARerunGetsItsResult(t *testing.T) {
	f := serve(t)
	workspace := f.scripted("Greet @{{}}", "import time\nfrom rote import params\ntime.sleep(0.05)\nprint('Hello, ' + params[0])")
	session := f.begin(`{"task":"Greet @{{Ada}}","workspace_id":%q,"auto_heal":false}`, workspace)
	f.v3("GET "+session, "").want(200, `"status":"stopped"`, `"output":"Hello, Ada"`, `"isTaskSuccessful":null`, `"llmCostUsd":"0"`, `"cache":"HIT"`, `"script":"scripts/`)
	// The SDKs read a string as JSON when they have given a schema, and raise on what does not fit it.
	session = f.begin(`{"task":"Greet @{{Bo}}","workspaceId":%q,"outputSchema":{"type":"string"}}`, workspace)
	f.v3("GET "+session, "").want(200, `"output":"\"Hello, Bo\""`, `"outputSchema":{"type":"string"}`)
	session = f.begin(`{"task":"Greet @{{Bo}}","workspaceId":%q,"outputSchema":{"type":"number"},"autoHeal":false}`, workspace)
	f.v3("GET "+session, "").want(200, `"status":"error"`, `"output":null`, `"isTaskSuccessful":false`, `"lastStepSummary":"scripts/`, "does not fit the schema")
}

func TestWhatATaskCannotHaveIsRefusedOrNamed(t *testing.T) {
	f := serve(t)
	const unknown = "7d444840-9dc0-11d1-b245-5ffdce74fad2"
	for body, reason := range map[string]string{
		`{"task":"Go @{{}}","cacheScript":true}`: "cacheScript needs a workspaceId",
		`{"task":" "}`:                           "the task is empty",
		`{"task":7}`:                             "task: expected string",
		`{"task":"Go","outputSchema":{"$ref":"http://x.test/"}}`: "outputSchema: ",
		`{"task":"Go","maxCostUsd":"-1"}`:                        "maxCostUsd must be",
		`{"task":"Go","browserScreenWidth":800}`:                 "both browserScreenWidth and",
		`{"task":"Go","sensitiveData":{"pin":["hunter2"]}}`:      "sensitiveData.pin: expected string",
		`{"task":"Go","secretDomains":{"pin":["shop.test"]}}`:    "secretDomains: ",
		`{"task":`: "the body is not a JSON object",
	} {
		if got := f.v3("POST /sessions", body).want(422, reason); strings.Contains(got.body, "hunter2") {
			t.Errorf("the answer repeats a secret: %s", got.body)
		}
	}
	for _, field := range []string{"workspaceId", "profileId", "sessionId"} {
		f.v3("POST /sessions", fmt.Sprintf(`{"task":"Go",%q:%q}`, field, unknown)).want(404, "there is none with this id")
	}
	f.v3("POST /sessions", `{"task":"`+strings.Repeat("x", 10<<20)+`"}`, "Expect", "100-continue").want(413)
	session := f.begin(`{"model":"claude-opus-4.7","agentmail":true,"skills":false,"proxy_country_code":"de","novel":1}`)
	messages := f.v3("GET "+session+"/messages", "").want(200, "model is not honoured", "Rote has no mail", "proxyCountryCode is not", "novel is not honoured")
	if strings.Contains(messages.body, "skills") {
		t.Errorf("an option that is off is named: %s", messages.body)
	}
}

func TestAFollowUpGoesOnFromThePageWithTheSessionsSecrets(t *testing.T) {
	f := serve(t)
	f.page("/", `<h1>Size <b id="size"></b></h1><input aria-label="PIN" oninput="did(this.value)"><script>size.textContent = innerWidth</script>`)
	workspace := f.scripted("Open the shop @{{}}", "from rote import page\npage.goto('http://shop.test/')\nprint(page.text())")
	session := f.begin(`{"task":"Open the shop @{{}}","workspaceId":%q,"keepAlive":true,"sensitiveData":{"pin":"hunter2hunter2"},
		"browserScreenWidth":700,"browserScreenHeight":500,"maxCostUsd":"0.5"}`, workspace)
	f.until(session, `"status":"idle"`).want(200, `"output":"Size 700"`, `"maxCostUsd":"0.5"`)
	last := f.v3("GET "+session+"/messages?limit=1", "").want(200, `"type":"completion"`, `"hasMore":true`).field("id")

	// The same words have a script, and the agent does them all the same.
	f.model.Say(Type("PIN", "<secret>pin</secret>"), Finish())
	f.begin(`{"task":"Open the shop @{{}}","sessionId":%q}`, filepath.Base(session))
	f.until(session, `"status":"stopped"`).want(200, `"cache":"DISABLED"`, `"isTaskSuccessful":true`, `"totalInputTokens":200`, `"llmCostUsd":"0.0004"`)
	f.received("hunter2hunter2")
	if later := f.v3("GET "+session+"/messages?limit=100&after="+last, "").want(200, "step 1: type"); strings.Count(later.body, `"type":"completion"`) != 1 {
		t.Errorf("the messages after the first task are %s", later.body)
	}
	f.v3("POST /sessions", fmt.Sprintf(`{"task":"More","sessionId":%q}`, filepath.Base(session))).want(409, "has ended")
	for _, name := range []string{"rote.db", "rote.db-wal"} {
		if content, _ := os.ReadFile(filepath.Join(f.data, name)); strings.Contains(string(content), "hunter2") {
			t.Errorf("%s holds the secret", name)
		}
	}
}

func TestATaskStopsAtItsLimitOnCost(t *testing.T) {
	f := serve(t)
	f.page("/", "<h1>Shop</h1>")
	f.model.Say(Goto("http://shop.test/"))
	session := f.begin(`{"task":"Look at http://shop.test/","maxCostUsd":0.0001}`)
	picture := f.until(session, `"status":"error"`).want(200, "the limit on cost, $0.0001").field("screenshotUrl")
	f.signed("GET", picture, "").want(200, "PNG")
}

func TestTasksWaitInAQueueOfALimitedLength(t *testing.T) {
	f := serve(t, "ROTE_MAX_SESSIONS", "1", "ROTE_MAX_QUEUE", "2")
	workspace, begun, release := f.waiting()
	first := f.begin(wait, workspace)
	<-begun
	second, third := f.begin(wait, workspace), f.begin(wait, workspace)
	f.v3("POST /sessions", fmt.Sprintf(wait, workspace)).want(429, "the queue is full")
	f.v3("POST /browsers", "").want(429)
	f.send("POST /v1/sessions/start", "{}").want(429)
	f.v3("GET /sessions", "").want(200, `"total":3`, `"status":"created"`, `"status":"running"`)
	f.v3("GET "+first+"/messages", "").want(200, `"role":"human"`)
	f.v3("POST /sessions", fmt.Sprintf(`{"task":"More","sessionId":%q}`, filepath.Base(first))).want(409, "the session is running")

	f.v3("DELETE "+third, "").want(204)
	f.v3("GET "+third, "").want(404)
	f.v3("POST "+first+"/stop", `{"strategy":"task"}`).want(200, `"status":"idle"`, `"error":"scripts/`, "the task was stopped")
	f.v3("POST "+first+"/stop", "").want(200, `"status":"stopped"`)
	<-begun
	close(release)
	f.v3("GET "+second, "").want(200, `"output":"waited"`)
}

func TestAnIdleSessionTimesOut(t *testing.T) {
	f := serve(t, "ROTE_SESSION_IDLE", "100ms")
	f.until(f.begin("{}"), `"status":"timed_out"`)
}

func TestAServerThatStopsLetsItsTasksEnd(t *testing.T) {
	f := serve(t)
	workspace, begun, release := f.waiting()
	session := f.begin(wait, workspace)
	<-begun
	f.stop()
	for f.v3("POST /sessions", "{}").status != http.StatusServiceUnavailable {
		time.Sleep(10 * time.Millisecond)
	}
	close(release)
	f.v3("GET "+session, "").want(200, `"output":"waited"`)
}

func TestAServerThatStopsAtItsLimitLeavesOnlyTasksThatHaveNotWritten(t *testing.T) {
	f := serve(t, "ROTE_SHUTDOWN_TIME", "100ms")
	workspace, begun, _ := f.waiting()
	ordering := f.scripted("Wait @{{}}", "from rote import fetch\nfetch('http://shop.test/wait', method='POST')")
	reads, writes := f.begin(wait, workspace), f.begin(wait, ordering)
	<-begun
	<-begun
	f.stop()
	<-f.stopped
	stored, err := f.engine.Store.Sessions.Get(t.Context(), filepath.Base(reads))
	if err != nil || !stored.Live || stored.Node != "" || stored.Sealed == nil {
		t.Errorf("%+v, %v", stored, err)
	}
	stored, err = f.engine.Store.Sessions.Get(t.Context(), filepath.Base(writes))
	if err != nil || stored.Live || stored.Sealed != nil || !strings.Contains(stored.Body, "the server has stopped") {
		t.Errorf("%+v, %v", stored, err)
	}
}

func TestABrokenScriptIsHealedOnlyWithAutoHeal(t *testing.T) {
	f := serve(t)
	f.site.HandleFunc("/price", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"cost": 240}`) })
	const task = "Fetch http://shop.test/price and return the price @{{}}"
	workspace := f.scripted(task, "from rote import fetch\nprint(fetch('http://shop.test/price').json()['price'])")
	f.until(f.begin(`{"task":%q,"workspaceId":%q,"auto_heal":false}`, task, workspace), `"status":"error"`).want(200, "KeyError", `"llmCostUsd":"0"`)
	f.model.Say(Fetch("http://shop.test/price"), Finish("", "data.cost"))
	for _, cache := range []string{"HEALED", "HIT"} {
		f.until(f.begin(`{"task":%q,"workspaceId":%q}`, task, workspace), `"status":"stopped"`).want(200, `"cache":"`+cache+`"`, "240")
	}
}

func TestAProfileThatIsDeletedDuringATaskStaysDeleted(t *testing.T) {
	f := serve(t)
	workspace, begun, release := f.waiting()
	profile := f.v3("POST /profiles", `{"name":"mine"}`).field("id")
	session := f.begin(`{"task":"Wait @{{}}","workspaceId":%q,"profileId":%q}`, workspace, profile)
	<-begun
	f.v3("DELETE /profiles/"+profile, "").want(204)
	close(release)
	f.until(session, `"status":"stopped"`)
	f.v3("GET /profiles", "").want(200, `"totalItems":0`)
}

func TestAFollowUpCannotReplaceASecret(t *testing.T) {
	f := serve(t)
	id := f.v3("POST /sessions", `{"keepAlive":true,"sensitiveData":{"pin":"first-one"}}`).want(200).field("id")
	f.v3("POST /sessions", fmt.Sprintf(`{"task":"Go on","sessionId":%q,"sensitiveData":{"pin":"second-one"}}`, id)).want(422, "another value")
}
