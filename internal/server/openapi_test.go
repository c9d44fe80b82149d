package server_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

func TestEveryRouteNeedsAKeyAndShowsNothingOfAnotherProject(t *testing.T) {
	f := serve(t, "ROTE_MODEL", "none")
	other, err := f.engine.Store.Keys.Add(t.Context(), "other")
	f.must(err)
	ids := map[string]string{}
	for _, kind := range []string{"sessions", "workspaces", "profiles", "browsers"} {
		ids[kind] = f.v3("POST /"+kind, "").field("id")
	}
	f.upload(ids["workspaces"], "a.txt", "mine").want(200)
	var document struct{ Paths map[string]map[string]any }
	f.must(json.Unmarshal([]byte(f.signed("GET", "/api/v3/openapi.json", "").want(200).body), &document))
	const body = `{"action":"stop","name":"theirs","files":[{"name":"a.txt"}]}`
	count := 0
	for path, methods := range document.Paths {
		path = strings.TrimPrefix(path, "/api/v3")
		for method := range methods {
			count++
			route := strings.ToUpper(method) + " " + strings.Replace(path, "{id}", ids[strings.Split(path, "/")[1]], 1) + "?path=a.txt"
			f.v3(route, body, "X-Browser-Use-API-Key", "").want(401)
			f.v3(route, body, "X-Browser-Use-API-Key", "no key").want(401)
			theirs := f.v3(route, body, "X-Browser-Use-API-Key", other)
			if strings.Contains(path, "{id}") {
				theirs.want(404)
			}
			for _, id := range ids {
				if strings.Contains(theirs.body, id) {
					t.Errorf("%s shows another project's %s", route, id)
				}
			}
		}
	}
	if count != 26 {
		t.Errorf("the document has %d operations", count)
	}
	for field, kind := range map[string]string{"sessionId": "sessions", "workspaceId": "workspaces", "profileId": "profiles"} {
		f.v3("POST /sessions", fmt.Sprintf(`{"task":"Go",%q:%q}`, field, ids[kind]), "X-Browser-Use-API-Key", other).want(404)
	}
	f.v3("POST /browsers", fmt.Sprintf(`{"profileId":%q}`, ids["profiles"]), "X-Browser-Use-API-Key", other).want(404)
	f.v3("GET /browsers/"+ids["browsers"]+"/cdp?token=guess", "").want(401)
	f.v3("GET /browsers/"+ids["browsers"], "").want(200, `"status":"active"`)
	f.v3("GET /sessions/"+ids["sessions"], "").want(200, `"status":"idle"`)
	f.v3("GET /workspaces/"+ids["workspaces"]+"/files", "").want(200, "a.txt")
}

var examples = flag.Int("examples", 5, "for each operation that Schemathesis tries")

func TestSchemathesisFindsNoServerError(t *testing.T) {
	f := serve(t, "ROTE_MODEL", "none", "ROTE_MAX_SESSIONS", "2")
	program, err := filepath.Abs("../../.tools/clients/bin/schemathesis")
	f.must(err)
	cmd := exec.CommandContext(t.Context(), program, "run", f.url+"/api/v3/openapi.json", "--header", "X-Browser-Use-API-Key: "+key,
		"--checks", "not_a_server_error,response_schema_conformance", "--max-examples", fmt.Sprint(*examples), "--seed", "1", "--no-color",
		"--suppress-health-check", "all", "--request-timeout", "60")
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "Tested: 26") {
		t.Errorf("%v\n%s\n%s", err, out, strings.Join(f.log.take(), ""))
	}
}

func TestALentBrowserIsGuardedAndKeepsItsDownloadsAndRecording(t *testing.T) {
	f := serve(t, "listen", "all")
	f.site.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="may.csv"`)
		fmt.Fprint(w, "a,b")
	})
	f.page("/", `<h1>Shop</h1><script>onload = () => setTimeout(() => location = "/report", 300)</script>`)
	made := f.v3("POST /browsers", `{"enableRecording":true,"solveCaptchas":true,"metadata":{"team":"qa"}}`).want(201, "solveCaptchas is not honoured")
	socket, reply, err := websocket.Dial(t.Context(), made.field("cdpUrl"), nil) //nolint:bodyclose // The socket owns it.
	f.must(err)
	defer socket.CloseNow() //nolint:errcheck // The server may have closed it.
	open := func(address string) (answer struct{ Error struct{ Message string } }) {
		f.must(wsjson.Write(context.Background(), socket, map[string]any{"id": 1, "method": "Target.createTarget", "params": map[string]string{"url": address}}))
		f.must(wsjson.Read(context.Background(), socket, &answer))
		return answer
	}
	if refusal := open("file:///").Error.Message; !strings.Contains(refusal, "only http and https") || reply.StatusCode != http.StatusSwitchingProtocols {
		t.Errorf("a file gives %q", refusal)
	}
	open("http://intranet.test/")
	open("http://shop.test/")
	browser := "/browsers/" + made.field("id")
	f.until(browser+"/downloads", "downloads/may.csv")
	f.reached("203.0.113.7:80")

	f.v3("GET /browsers?filterBy=active&metadata=team=qa", "").want(200, `"totalItems":1`)
	stopped := f.v3("PATCH "+browser, `{"action":"stop"}`).want(200, `"status":"stopped"`, `"cdpUrl":null`)
	f.signed("GET", stopped.field("recordingUrl"), "").want(200, "ftyp")
	f.signed("GET", f.v3("GET "+browser+"/downloads?includeUrls=true", "").field("url"), "").want(200, "a,b")
	f.v3("GET /browsers?filterBy=active", "").want(200, `"totalItems":0`)
}
