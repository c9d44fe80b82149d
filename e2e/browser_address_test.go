package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/rote/rote/internal/testkit/scripted"
)

func TestABrowserCanBeReachedByItsCDPAddress(t *testing.T) {
	f := setUp(t, "ROTE_BROWSER", sharedBrowser.WebSocketURL)
	f.options.KeepBrowser = true // The rerun has to reach the browser too.
	f.learnLookup()
	f.open("ROTE_BROWSER", sharedBrowser.HTTPURL)
	f.rerun(fmt.Sprintf(lookupTask, "elm"), `"find elm"`)
}

func TestOnlyABrowserThatRoteLaunchedCanDownload(t *testing.T) {
	f := setUp(t, "ROTE_BROWSER", os.Getenv("ROTE_BROWSER"))
	f.page("/{$}", `<a href="/report" download="may.csv">Report</a>`)
	f.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "a,b")
	})
	const task = "Get the report @{{}}"
	f.install(task, "from rote import page\npage.goto('SITE/')\nfile = page.download('click Report')\nprint(file['name'], file['size'])")
	f.paid("HIT", task, `"downloads/may.csv 3"`, scripted.Act("Report", "click", ""))
	saved, _ := filepath.Glob(filepath.Join(f.data, "workspaces/*/downloads/may.csv"))
	if len(saved) != 1 || read(t, saved[0]) != "a,b" {
		t.Fatalf("the file is not whole in the workspace: %q", saved)
	}

	f.open("ROTE_BROWSER", sharedBrowser.WebSocketURL)
	f.options.NoHeal = true
	f.fails(task, "a browser reached by a CDP URL keeps its downloads on its own machine")
}
