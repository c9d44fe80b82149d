package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/rote/rote"
	. "github.com/rote/rote/internal/testkit/scripted"
)

func (f *fixture) lookup() {
	f.page("/{$}", `<form action="/find"><input name="q" aria-label="Search"><button>Find</button><button formaction="/lucky">Lucky</button></form>`)
	for _, path := range []string{"find", "lucky"} {
		f.render("/"+path, func(r *http.Request) string { return `<p class="answer">` + path + " " + r.FormValue("q") + `</p>` })
	}
}

const lookupTask = "Look up @{{%s}} on SITE/"

func (f *fixture) learnLookup() {
	f.lookup()
	f.learn(fmt.Sprintf(lookupTask, "oak"), `"find oak"`,
		Goto("SITE/"), Type("Search", "oak"), Click("Find"), Read("answer", "find oak"), Finish("", "found.answer"))
}

func TestAScriptReadsAsAPersonWouldWriteIt(t *testing.T) {
	f := setUp(t)
	f.options.KeepBrowser = true // The browser's steps are what is read here.
	f.learnLookup()
	code, _, _ := strings.Cut(f.script(fmt.Sprintf(lookupTask, "")), "\n\n# ---")
	if want := f.fill(`# Look up @{{}} on SITE/
import json

from rote import page, params

page.goto("SITE/")
page.act('type %search% into the "Search" field', search=params[0])
page.act('click the "Find" button')
found = page.extract("the answer", {"type": "object", "properties": {"answer": {"type": "string"}}})
result = found["answer"]
print(json.dumps(result, ensure_ascii=False))
`); code != want {
		t.Errorf("the script is:\n%s\nwant:\n%s", code, want)
	}
}

func TestAnEditedInstructionNeverUsesTheOldTarget(t *testing.T) {
	f := setUp(t)
	f.options.KeepBrowser = true // The edited step is a click.
	f.learnLookup()
	task := fmt.Sprintf(lookupTask, "elm")
	found, _ := f.engine.Script(t.Context(), "", f.fill(task))
	edited := strings.NewReplacer(`'click the "Find" button'`, `"click Lucky"`, `found["answer"]`, `found["answer"].upper()  # louder`).Replace(f.script(task))
	if err := os.WriteFile(found.Path, []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	f.open("ROTE_MODEL", "none")
	f.fails(task, "line 8: click Lucky: the step has no target yet")
	f.open()
	if result, err := f.run(task, Act("Lucky", "click", "")); err != nil || string(result.Output) != `"LUCKY ELM"` {
		t.Fatalf("%s, %v", result.Output, err)
	}
	f.rerun(fmt.Sprintf(lookupTask, "ash"), `"LUCKY ASH"`)
	wantIn(t, f.script(task), "# louder")
}

func TestAStepWrittenByHandGetsItsTargetOnItsFirstRun(t *testing.T) {
	f := setUp(t)
	f.lookup()
	f.install(fmt.Sprintf(lookupTask, "x"), `
from rote import page, params
page.goto("SITE/")
page.act("type %q% into the search box", q=params[0])
page.act("click Find")
print(page.extract("the answer"))
`)
	result, err := f.run(fmt.Sprintf(lookupTask, "mahogany"), Act("Search", "fill", "mahogany"), Act("Find", "click", ""), `{"value":"find mahogany"}`)
	if err != nil || result.InputTokens != 3*InputTokens {
		t.Fatalf("%+v, %v", result, err)
	}
	f.wantNowhere("mahogany")
	f.rerun(fmt.Sprintf(lookupTask, "elm"), `"find elm"`)
}

func TestAnUnsetVariableFailsBeforeAnyAction(t *testing.T) {
	f := setUp(t)
	f.lookup()
	f.install("Try @{{}}", "from rote import page\npage.goto('SITE/')\npage.act('type %q% into the search box')")
	f.fails("Try @{{}}", "line 3: type %q% into the search box: the variable %q% has no value")
}

func TestAScriptFileRunsOnAnEmptyDataFolder(t *testing.T) {
	f := setUp(t)
	f.learnLookup()
	// As a Windows editor saves it.
	file := write(t, "copy.py", "\uFEFF"+strings.ReplaceAll(f.script(fmt.Sprintf(lookupTask, "")), "\n", "\r\n"))
	f.data = t.TempDir()
	f.open("ROTE_MODEL", "none")
	result, err := f.engine.Exec(t.Context(), file, []string{"elm"}, rote.RunOptions{})
	if err != nil || string(result.Output) != `"find elm"` {
		t.Fatalf("%s, %v", result.Output, err)
	}
	if _, err := f.engine.Exec(t.Context(), file, nil, rote.RunOptions{}); err == nil || !strings.Contains(err.Error(), "was given 0") {
		t.Errorf("with no value: %v", err)
	}
}

func TestWorkspacesKeepTheirScriptsApart(t *testing.T) {
	f := setUp(t, "ROTE_MODEL", "none")
	f.install("Say @{{}}", "print('default')")
	f.options.Workspace = "../other"
	f.fails("Say @{{}}", "this task has no script to rerun, and ROTE_MODEL is none")
	f.install("Say @{{}}", "print('other')")
	f.rerun("Say @{{}}", `"other"`)
	f.options.Workspace = ""
	f.rerun("Say @{{}}", `"default"`)
}

func TestRunsOfOneEngineDoNotShareCookiesOrTabs(t *testing.T) {
	f := setUp(t)
	f.HandleFunc("/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: r.PathValue("name"), Value: "1"})
		fmt.Fprintf(w, "%s with %d cookies", r.PathValue("name"), len(r.Cookies()))
	})
	f.install("Visit @{{}}", "from rote import *\npage.goto('SITE/' + params[0])\nprint(page.text(), fetch('SITE/' + params[0]).text)")
	var all sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		all.Go(func() {
			result, err := f.engine.Run(t.Context(), "Visit @{{"+name+"}}", rote.RunOptions{})
			if want := fmt.Sprintf(`"%[1]s with 0 cookies %[1]s with 1 cookies"`, name); err != nil || string(result.Output) != want {
				t.Errorf("got %s, %v; want %s", result.Output, err, want)
			}
		})
	}
	all.Wait()
}

func TestOnlyWebAddressesCanBeOpened(t *testing.T) {
	f := setUp(t)
	private := write(t, "private.txt", "private")
	f.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "down", http.StatusServiceUnavailable) })
	f.Handle("/away", http.RedirectHandler("file://"+private, http.StatusFound))
	f.install("Open @{{}}", "from rote import *\npage.goto(params[0])\nprint(page.text())")
	f.install("Fetch @{{}}", "from rote import *\nprint(fetch(params[0]).text)")
	for _, verb := range []string{"Open", "Fetch"} {
		f.fails(verb+" @{{file://"+private+"}}", "is not an http or https address")
		f.fails(verb+" @{{SITE/away}}", "SITE/away")
	}
	f.fails("Open @{{SITE/broken}}", "the site answered 503 Service Unavailable")
}
