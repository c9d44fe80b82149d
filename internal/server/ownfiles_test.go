package server_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/rote/rote/internal/testkit/scripted"
)

// offerPayslip has the shop's front page link to a file, and returns the steps that download it.
func (f *fixture) offerPayslip() []string {
	f.page("/{$}", `<a href="/payslip">Payslip</a>`)
	f.site.HandleFunc("/payslip", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=payslip.txt")
		fmt.Fprint(w, "Net pay 2310")
	})
	return []string{Goto("http://shop.test/"), Step("download", "element", "Payslip"), Finish()}
}

// readEveryFile are steps that return the text of all files that the agent can reach.
var readEveryFile = []string{Python("found = {'count': len(files.list()), 'texts': [files.read(name) for name in files.list()]}"), Finish("", "found")}

// awaitNoPayslip waits until the data folder has no copy of that file.
func (f *fixture) awaitNoPayslip() {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		kept := ""
		_ = filepath.WalkDir(f.data, func(name string, _ fs.DirEntry, _ error) error { // Folders vanish during the walk.
			if strings.Contains(name, "payslip") {
				kept = name
			}
			return nil
		})
		if kept == "" {
			return
		}
		if time.Now().After(deadline) {
			f.t.Fatalf("%s is still kept", kept)
		}
	}
}

func TestASessionWithNoWorkspaceHasFilesOfItsOwn(t *testing.T) {
	f := serve(t)
	shared, err := f.engine.Workspace(t.Context(), "default", "")
	f.must(err)
	f.must(shared.Write("files/notes.txt", strings.NewReader("of the command line")))
	f.model.Say(f.offerPayslip()...)
	owner := f.begin(`{"task":"Download the payslip at http://shop.test/","keepAlive":true}`)
	f.until(owner, `"status":"idle"`).want(200, `"error":null`)

	f.model.Say(readEveryFile...)
	f.until(f.begin(`{"task":"Return every file"}`), `"status":"stopped"`).want(200, `"count":0`)
	f.model.Say(readEveryFile...)
	f.begin(`{"task":"Return every file","keepAlive":true,"sessionId":%q}`, path.Base(owner))
	f.until(owner, `"status":"idle"`).want(200, `"count":1`, "Net pay 2310")

	f.v3("POST "+owner+"/stop", "").want(200)
	f.awaitNoPayslip()
}

func TestTheFilesOfASessionThatIsGoneAreSweptAway(t *testing.T) {
	f := serve(t)
	f.must(f.engine.Store.Sessions.Files("of-a-killed-server").Write("downloads/payslip.txt", strings.NewReader("Net pay 2310")))
	f.awaitNoPayslip()
}

func TestAStagehandAgentHasItsSessionsFiles(t *testing.T) {
	f := serve(t)
	execute := func(s session, steps []string) answer {
		f.model.Say(steps...)
		return s.call("agentExecute", `{"executeOptions":{"instruction":"See to the files at http://shop.test/"}}`).want(200, `"completed":true`)
	}
	download := f.offerPayslip()
	owner := f.at()
	execute(owner, download)
	execute(f.at(), readEveryFile).want(200, `\"count\":0`)
	execute(owner, readEveryFile).want(200, "Net pay 2310")
	owner.call("end", "{}").want(200)
	f.awaitNoPayslip()
}
