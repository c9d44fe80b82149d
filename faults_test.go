package rote_test

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/rote/rote/internal/scripted"
)

func TestNoValueIsBakedIntoTheScript(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<form action="/search"><input name="q" aria-label="Search"></form>`)
	f.render("/search", func(r *http.Request) string {
		q := html.EscapeString(r.FormValue("q"))
		return fmt.Sprintf(`<h1>Results for %[1]s</h1><ul><li><a href="/p/other">Other thing</a> <i>$1</i>
			<li id="item-%[1]s"><a href="/p/%[1]s" class="to-%[1]s">%[1]s</a> <i>$2</i></ul>`, q)
	})
	f.render("/p/{name}", func(r *http.Request) string {
		return fmt.Sprintf(`<h1>%[1]s</h1><p class="about-%[1]s">Stock of %[1]s: <b>%[2]d</b>`, r.PathValue("name"), len(r.PathValue("name")))
	})
	const task = "Go to SITE/, search for @{{%s}}, open it and return its stock"
	f.learn(fmt.Sprintf(task, "zqxmarker"), `{"stock":"9"}`,
		Goto("SITE/"), Enter("Search", "zqxmarker"), Click("zqxmarker"), Read("zqxmarker_stock", "9"), Finish("zqxmarker_stock", "found.stock"))
	f.wantNowhere("zqxmarker")
	f.take("")
	f.rerun(fmt.Sprintf(task, "lamp"), `{"stock":"4"}`)
	f.wantLog("", "GET /", "GET /search q=lamp", "GET /p/lamp")
}

func TestNoStepIsLost(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<script>const tell = (what) => { const x = new XMLHttpRequest(); x.open("GET", "/did?what=" + what, false); x.send() }</script>
		<label>Name <input onchange="tell('name ' + this.value)" onkeydown="event.key == 'Escape' && tell('escape')"></label>
		<label>Size <select onchange="tell('size ' + this.value)"><option>Small<option value="L">Large</select></label>
		<label><input type="checkbox" onchange="tell('gift ' + this.checked)"> Gift</label>
		<label><input type="checkbox" checked onchange="tell('news ' + this.checked)"> News</label>
		<label>Photo <input type="file" onchange="this.files[0].text().then((text) => tell('photo ' + text))"></label>
		<p onmouseenter="tell('hover')">Tip</p><p ondblclick="tell('double')">Note</p><p oncontextmenu="tell('right'); return false">Row</p>
		<button onclick="confirm('Sure?') && tell('confirmed')">Ask</button>
		<a href="/report">Report</a> <a href="/help" target="_blank">Help</a> <a href="/next">More</a>
		<div style="height: 900px"></div><div id="end" style="height: 900px"></div>
		<script>new IntersectionObserver(([e], o) => e.isIntersecting && (tell('scrolled'), o.disconnect())).observe(end)</script>`)
	f.page("/did", "")
	f.page("/help", `<h1>Help</h1><ul><li>Ask us<li>Read on</ul>`)
	f.page("/next", `<h1>More</h1><a href="/last">Last</a>`)
	f.page("/last", `<h1>Last</h1>`)
	f.HandleFunc("/api", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"n": 20}`) })
	f.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="r.csv"`)
		fmt.Fprint(w, "a,b")
	})
	f.options.Files = []string{write(t, "me.txt", "smile")}
	point := func(how, text string) string { return Step("point", "how", how, "text", text) }
	const task = "On SITE/ try everything with the name @{{Ada}}, the size @{{Large}} and the photo @{{me.txt}}, and see SITE/api"
	const want = `{"topics":["Ask us","Read on"],"double":40,"size":3,"heading":"More"}`
	f.learn(task, want,
		Goto("SITE/"), Type("Name", "Ada"), Step("press", "key", "Escape"), Step("select", "element", "Size", "option", "Large"),
		Step("check", "element", "Gift"), Step("uncheck", "element", "News"), Step("upload", "element", "Photo", "file", "me.txt"),
		point("hover", "Tip"), point("doubleClick", "Note"), point("rightClick", "Row"), Click("Ask"), Step("download", "element", "Report"),
		Click("Help"), ReadList("topics", "", "", "topic", "Ask us"), Step("tab", "number", 1), Step("scroll", "direction", "down"),
		Click("More"), Click("Last"), Step("back"), Read("heading", "More"), Fetch("SITE/api"), Python(`double = 2 * data["n"]`),
		Finish("topics", "topics", "double", "double", "size", "file.size", "heading", "found.heading"))
	// The log holds the lesson and then its proof.
	learned := f.take("")
	first := learned[:len(learned)/2]
	f.rerun(task, want)
	f.wantLog("", first...)
	wantIn(t, strings.Join(first, "\n"), "what=name Ada", "what=escape", "what=size L", "what=gift true", "what=news false", "what=photo smile",
		"what=hover", "what=double", "what=right", "what=confirmed", "/report", "/help", "what=scrolled", "/last", "/api")
}

func TestAValueIsCarriedFromPageToPage(t *testing.T) {
	f := setUp(t)
	var shown setting[string]
	f.render("/{$}", func(*http.Request) string {
		shown.set(strconv.Itoa(100000 + rand.IntN(900000)))
		return `<p>Your number is ` + shown.get() + `. Keep it.</p><a href="/ask">Continue</a>`
	})
	f.page("/ask", `<form action="/check"><label>Number <input name="n"></label><button>Check</button></form>`)
	f.render("/check", func(r *http.Request) string { return fmt.Sprintf(`<h1>%t</h1>`, r.FormValue("n") == shown.get()) })
	const task = "Go to SITE/, continue, enter the number that was shown, and return the heading @{{}}"
	f.learn(task, `"true"`, Goto("SITE/"), Read("number", `«number is (\d+)»`), Click("Continue"),
		Type("Number", `«found.number = "(\d+)"»`), Click("Check"), Read("heading", "true"), Finish("", "found2.heading"))
	f.take("")
	f.rerun(task, `"true"`)
	f.wantLog("GET /check", "GET /check n="+shown.get())
}

func TestARerunDoesNotOutrunThePage(t *testing.T) {
	for name, route := range map[string]string{
		"a timer":     `setTimeout(show, delays[at])`,
		"a request":   `fetch("/wait?ms=" + delays[at]).then(show)`,
		"a worker":    `{ const w = new Worker("/worker.js"); w.onmessage = show; w.postMessage(delays[at]) }`,
		"a new page":  `location.href = "/?at=" + (at + 1) + "&ms=" + delays[at]`,
		"a late page": `setTimeout(() => location.href = "/?at=" + (at + 1), delays[at])`,
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			var delays setting[string]
			delays.set("[0, 0, 0]")
			wait := func(r *http.Request) string {
				ms, _ := strconv.Atoi(r.FormValue("ms"))
				time.Sleep(time.Duration(ms) * time.Millisecond)
				return ""
			}
			f.render("/wait", wait)
			f.page("/click", "")
			f.HandleFunc("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/javascript")
				fmt.Fprint(w, `onmessage = (e) => setTimeout(() => postMessage(0), e.data)`)
			})
			f.render("/{$}", func(r *http.Request) string {
				return wait(r) + `<small id="clock"></small><p id="where"></p><button id="next">Next</button><script>
					const delays = ` + delays.get() + `; let at = Number(new URLSearchParams(location.search).get("at"));
					setInterval(() => clock.textContent = Date.now(), 6000);
					where.textContent = "Page " + at;
					const show = () => where.textContent = "Page " + ++at;
					next.onclick = () => { const x = new XMLHttpRequest(); x.open("GET", "/click?on=" + at, false); x.send(); ` + route + ` }</script>`
			})
			const task = "Go through the wizard at SITE/ and say where it ends @{{}}"
			f.learn(task, `"Page 3"`, Goto("SITE/"), Click("Next"), Click("Next"), Click("Next"), Read("where", "Page 3"), Finish("", "found.where"))
			f.take("")
			delays.set("[3000, 0, 1200]")
			f.rerun(task, `"Page 3"`)
			f.wantLog("GET /click", "GET /click on=0", "GET /click on=1", "GET /click on=2")
		})
	}
}

func TestAListIsReadNewAndWhole(t *testing.T) {
	for name, pause := range map[string]string{
		"timers":   `(ms) => new Promise((go) => setTimeout(go, ms))`,
		"requests": `(ms) => fetch("/wait?ms=" + ms).then((reply) => reply.text())`,
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			var delay setting[int]
			f.render("/wait", func(r *http.Request) string {
				ms, _ := strconv.Atoi(r.FormValue("ms"))
				time.Sleep(time.Duration(ms) * time.Millisecond)
				return ""
			})
			f.render("/{$}", func(*http.Request) string {
				return fmt.Sprintf(`<input id="q" aria-label="Search"><button id="go">Find</button><ul id="list"><li>old 1<li>old 2</ul><script>
					const pause = %s, batch = (from) => [from, from + 1].map((n) => "<li>" + q.value + " " + n).join("");
					go.onclick = async () => { await pause(%[2]d); list.innerHTML = batch(1); await pause(%[2]d / 2); list.innerHTML += batch(3) }
					</script>`, pause, delay.get())
			})
			const task = "Search SITE/ for @{{%s}} and return all results"
			f.learn(fmt.Sprintf(task, "oak"), `["oak 1","oak 2","oak 3","oak 4"]`,
				Goto("SITE/"), Type("Search", "oak"), Click("Find"), ReadList("results", "", "", "title", "oak 1"), Finish("", "results"))
			for _, ms := range []int{2000, 0, 300} {
				delay.set(ms)
				f.rerun(fmt.Sprintf(task, "elm"), `["elm 1","elm 2","elm 3","elm 4"]`)
			}
		})
	}
}

func TestStandardThingsAreReadOnAnotherSite(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<title>Plain</title><div><h1>Plain</h1><p>This is the first site.</p><p>More.</p></div>`)
	other := newSite(t)
	other.Handle("/old", http.RedirectHandler("/docs/new", http.StatusFound))
	other.page("/docs/new", `<title>Docs | Other</title><header><nav><p>Menu</p></nav></header><h1 hidden>Old</h1>
		<main><section><h1>Reserved <em>names</em></h1><p></p><div class="x"><p>Some names are <a href="/">kept</a> back.</p></div></section></main>`)
	const task = "Go to @{{%s}} in the browser. Return the final URL, title, H1, and first paragraph as JSON."
	f.learn(fmt.Sprintf(task, "SITE/"), `{"final_url":"SITE/","title":"Plain","h1":"Plain","first_paragraph":"This is the first site."}`,
		Goto("SITE/"), Read("final_url", "SITE/", "title", "Plain", "h1", "Plain", "first_paragraph", "This is the…"), Finish("", "found"))
	f.rerun(fmt.Sprintf(task, other.URL+"/old"),
		`{"final_url":"`+other.URL+`/docs/new","title":"Docs | Other","h1":"Reserved names","first_paragraph":"Some names are kept back."}`)
}

func TestWorkGoesOnInANewTabWithAnUpload(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<a href="/apply" target="_blank">Apply</a>`)
	f.page("/apply", `<form method="post" enctype="multipart/form-data" action="/sent">
		<label>CV <input type="file" name="cv" hidden></label><button>Send</button></form>`)
	f.render("POST /sent", func(r *http.Request) string {
		file, header, err := r.FormFile("cv")
		if err != nil {
			return "<h1>No file</h1>"
		}
		content, _ := io.ReadAll(file)
		f.note("file " + header.Filename + " " + string(content))
		return "<h1>Thanks</h1>"
	})
	f.options.Files = []string{write(t, "ada.txt", "first"), write(t, "bo.txt", "second")}
	const task = "Apply at SITE/ with the file @{{%s}}"
	f.learn(fmt.Sprintf(task, "ada.txt"), `"Thanks"`, Goto("SITE/"), Click("Apply"), Step("upload", "element", "CV", "file", "ada.txt"),
		Click("Send"), Read("heading", "Thanks"), Finish("", "found.heading"))
	f.paid("HIT", fmt.Sprintf(task, "bo.txt"), `"Thanks"`, Right)
	f.fails(fmt.Sprintf(task, "../../rote.db"), "the workspace has no file")
	f.wantLog("file", "file ada.txt first", "file bo.txt second")
}

func TestADownloadGivesAFileOnlyWhenItIsWhole(t *testing.T) {
	f := setUp(t)
	var mode setting[string]
	f.render("/{$}", func(*http.Request) string {
		return `<button onclick="` + map[string]string{
			"late": "setTimeout(() => location = '/file', 1500)", "never": "", "": "location = '/file'", "cut": "location = '/file'",
		}[mode.get()] + `">Export</button>`
	})
	f.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="data.csv"`)
		if mode.get() == "cut" {
			w.Header().Set("Content-Length", "100000")
		}
		fmt.Fprint(w, strings.Repeat("row "+mode.get()+"\n", 1000))
	})
	const task = "Download the export from SITE/ @{{}}"
	f.learn(task, "", Goto("SITE/"), Step("download", "element", "Export"), Finish("", "file"))
	mode.set("late")
	var file struct{ Name, Path string }
	if err := json.Unmarshal(f.rerun(task, "").Output, &file); err != nil || read(t, file.Path) != strings.Repeat("row late\n", 1000) {
		t.Fatalf("the late download is %+v, %v", file, err)
	}
	mode.set("cut")
	f.fails(task, "the download of data.csv was cut off")
	mode.set("never")
	f.impatient()
	f.fails(task, "no download began")
	entries, _ := os.ReadDir(filepath.Dir(file.Path))
	names := []string{}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, []string{"data-2.csv", "data.csv"}) {
		t.Errorf("the downloads are %q, and only the two whole ones should be", names)
	}
}

func TestNoStepRunsAfterOneHasFailed(t *testing.T) {
	f := setUp(t)
	var second setting[string]
	second.set(`<button>Two</button>`)
	f.page("/did", "")
	f.render("/{$}", func(*http.Request) string {
		return `<body onclick="fetch('/did?step=' + event.target.innerText)"><button>One</button>` + second.get() + `<button>Three</button><button>Four</button>`
	})
	const task = "Click One, Two, Three and Four on SITE/ @{{}}"
	f.learn(task, `"done"`, Goto("SITE/"), Click("One"), Click("Two"), Click("Three"), Click("Four"), Finish())
	f.impatient()
	for markup, reason := range map[string]string{
		``:                              `no "Two" button`,
		`<button disabled>Two</button>`: `the "Two" button is disabled`,
		`<button>Two</button><button>Two</button>`: `2 "Two" buttons`,
		`<span style="position:relative"><button>Two</button><b style="position:absolute;inset:-5px">Ad</b></span>`: `is covered by <b> "Ad"`,
	} {
		f.take("")
		second.set(markup)
		f.fails(task, reason)
		f.wantLog("GET /did", "GET /did step=One")
	}
}

func TestALoginThatDidNotHappenIsAFailure(t *testing.T) {
	f := setUp(t)
	var broken setting[bool]
	f.render("/{$}", func(*http.Request) string {
		if broken.get() {
			return `<p>Loading…</p>`
		}
		return `<form method="post" action="/in" onsubmit="if (user.value == 'nobody') return false">
			<input name="user" placeholder="User"><input name="pass" type="password" placeholder="Password"><button>Log in</button></form>`
	})
	f.page("POST /in", `<h1>Welcome</h1>`)
	f.options.Secrets = map[string]string{"pass": "open sesame"}
	const task = "Log in to SITE/ as @{{%s}}"
	f.learn(fmt.Sprintf(task, "ada"), `"done"`,
		Goto("SITE/"), Type("User", "ada"), Type("Password", "<secret>pass</secret>"), Click("Log in"), Purpose("login"), Finish())
	f.take("")
	f.impatient()
	f.fails(fmt.Sprintf(task, "nobody"), "waiting for the page that this step led to")
	broken.set(true)
	f.fails(fmt.Sprintf(task, "ada"), `no "User" textbox`)
	f.fails("Sign in to SITE/ as @{{ada}}", "the agent gave up: no form", Goto("SITE/"), Type("User", "ada"), Step("fail", "reason", "no form"))
	f.wantLog("POST")
}
