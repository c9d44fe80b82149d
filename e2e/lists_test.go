package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/rote/rote/internal/testkit/scripted"
)

func items(names ...string) string {
	return `<ul class="items"><li>` + strings.Join(names, "<li>") + `</ul>`
}

// paged serves three pages of two results. The pager gets the page's number and the address of the next.
func (f *fixture) paged(pager func(query string, at int, next string) string) {
	f.render("/s", func(r *http.Request) string {
		at, _ := strconv.Atoi(r.FormValue("p"))
		at, query := max(at, 1), r.FormValue("q")
		return `<h1>Results</h1>` + items(fmt.Sprint(query, " A", at), fmt.Sprint(query, " B", at)) +
			pager(query, at, fmt.Sprintf("?q=%s&p=%d", query, min(at+1, 3)))
	})
}

const (
	pagedTask = "List all products on SITE/s?q=@{{%s}}"
	allPages  = `["%[1]s A1","%[1]s B1","%[1]s A2","%[1]s B2","%[1]s A3","%[1]s B3"]`
)

func (f *fixture) learnPaged(want, next string) {
	f.t.Helper()
	f.learn(fmt.Sprintf(pagedTask, "oak"), want, Goto("SITE/s?q=oak"), ReadList("products", "", next, "name", "oak A1"), Finish("", "products"))
}

func TestEveryKindOfPagerGivesEachItemOnce(t *testing.T) {
	const widget = `<section><h2>Tips</h2><button onclick="fetch('/tip')">Next</button> <a href="/next-day">Next day delivery</a></section>`
	for name, c := range map[string]struct{ label, more, last string }{
		"its name has the page's number": {"Next, page 2", `<a href="HREF" aria-label="Next, page AT">Go</a>`, ``},
		"the last page leads to itself":  {"Next", `<a href="HREF">Next</a>`, `<a href="HREF">Next</a>`},
		"the last page leads round":      {"Next", `<a href="HREF">Next</a>`, `<a href="?q=QUERY">Next</a>`},
		"it is disabled by a class":      {"Next", `<ul><li><a href="HREF">Next</a></ul>`, `<ul><li class="disabled"><a href="#">Next</a></ul>`},
		"it stands twice":                {"Next (Page 2)", `<a href="HREF">Next</a><h2>Page AT</h2><a href="HREF">Next</a>`, ``},
		"another widget has a Next":      {"Next (Results)", `<a href="HREF">Next</a>` + widget, widget},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.paged(func(query string, at int, next string) string {
				markup := map[bool]string{true: c.more, false: c.last}[at < 3]
				return strings.NewReplacer("HREF", next, "AT", strconv.Itoa(at+1), "QUERY", query).Replace(markup)
			})
			f.learnPaged(fmt.Sprintf(allPages, "oak"), c.label)
			f.rerun(fmt.Sprintf(pagedTask, "elm"), fmt.Sprintf(allPages, "elm"))
			f.wantLog("GET /tip")
		})
	}
}

func TestLoadMoreGivesEachItemOnce(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", items("Ant", "Bee")+`<button onclick="this.previousSibling.innerHTML += '<li>Cat<li>Bee'; this.remove()">Load more</button>`)
	f.learn("List all products on SITE/ @{{}}", `["Ant","Bee","Cat","Bee"]`,
		Goto("SITE/"), ReadList("products", "", "Load more", "name", "Ant"), Finish("", "products"))
}

func TestAListIsNotCutShortInSilence(t *testing.T) {
	link := func(name string, at int, next string) string {
		return map[bool]string{true: `<a href="` + next + `">` + name + `</a>`}[at < 3 && name != ""]
	}
	for name, c := range map[string]struct{ learned, later, want, reason string }{
		"its pager is renamed": {"Next", "Next page", fmt.Sprintf(allPages, "oak"), `a "Next page" link that may have taken its place`},
		"it has other words":   {"Next", "Forward", fmt.Sprintf(allPages, "oak"), "the list has a further page"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.paged(func(query string, at int, next string) string {
				return link(map[string]string{"oak": c.learned, "elm": c.later}[query], at, next)
			})
			f.learnPaged(c.want, c.learned)
			f.impatient()
			f.fails(fmt.Sprintf(pagedTask, "elm"), c.reason)
		})
	}
}

func TestSuggestionsAreNotTheResultsOfAnEmptySearch(t *testing.T) {
	f := setUp(t)
	f.render("/s", func(r *http.Request) string {
		if r.FormValue("q") == "oak" {
			return `<h2>Results</h2>` + items("oak A1", "oak B1")
		}
		return `<p>Nothing found.</p><h2>Popular</h2>` + items("Mug", "Pen")
	})
	f.learnPaged(`["oak A1","oak B1"]`, "")
	f.impatient()
	f.fails(fmt.Sprintf(pagedTask, "zzz"), `the page says "Nothing found."`)
}

func TestAFailedRequestDoesNotLeaveTheOldListAsTheResult(t *testing.T) {
	f := setUp(t)
	var failing setting[string]
	f.page("/{$}", `<input id="q" aria-label="Search"><button onclick="load(q.value)">Find</button><ul class="items"></ul><script>
		const load = async (q) => document.querySelector("ul").innerHTML = "<li>" + await (await fetch("/api?q=" + q)).json() + "<li>more";
		load("start"); fetch("/always-broken"); fetch("/signed-out", {method: "POST"})</script>`)
	f.HandleFunc("/always-broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	f.HandleFunc("/api", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("q") == failing.get() {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprintf(w, "%q", r.FormValue("q"))
	})
	const task = "Search SITE/ for @{{%s}}"
	f.learn(fmt.Sprintf(task, "oak"), `["oak","more"]`,
		Goto("SITE/"), Purpose("load"), Type("Search", "oak"), Click("Find"), ReadList("results", "", "", "name", "oak"), Finish("", "results"))
	f.install("By hand @{{}}", "from rote import page\npage.goto('SITE/')")
	f.rerun("By hand @{{}}", "null")
	f.rerun(fmt.Sprintf(task, "elm"), `["elm","more"]`)
	for _, query := range []string{"elm", "start"} {
		failing.set(query)
		f.fails(fmt.Sprintf(task, "elm"), "/api failed: 429 Too Many Requests")
	}
}

func TestResultsThatAreStreamedAreAwaited(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<input id="q" aria-label="Search"><button onclick="this.className = 'busy'; const from = new EventSource('/events?q=' + q.value);
		from.onmessage = (e) => { from.close(); this.nextSibling.innerHTML = '<li>' + e.data + '<li>more' }">Find</button>`+items("old", "older"))
	f.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("q") == "elm" {
			time.Sleep(1500 * time.Millisecond)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\n", r.FormValue("q"))
	})
	f.learn("Search SITE/ for @{{oak}}", `["oak","more"]`,
		Goto("SITE/"), Type("Search", "oak"), Click("Find"), ReadList("results", "", "", "name", "oak"), Finish("", "results"))
	f.rerun("Search SITE/ for @{{elm}}", `["elm","more"]`)
}

func TestTheModelIsToldWhenItsExampleOfAListWouldMislead(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<table><tr><th>Name<th>Kind<th>Ordered<th>Shipped<tr><td>Lamp<td>light<td>2<td>2<tr><td>Desk<td>wood<td>5<td>3</table>`)
	f.learn("List what was delivered of all @{{wood}} on SITE/", `[{"kind":"wood","delivered":"3"}]`, Goto("SITE/"),
		ReadList("rows", "wood", "", "name", "Lamp", "delivered", "2"), ReadList("rows", "wood", "", "name", "Desk", "delivered", "3"),
		ReadList("rows", "wood", "", "kind", "wood", "delivered", "3"), Finish("", "rows"))
	wantIn(t, f.progress.get(), `"delivered" stands in two places`, `the page has "wood", but none of these fields does`)
}

func TestTheModelSaysWhetherATotalIsAnItem(t *testing.T) {
	f := setUp(t)
	const page = `<table><tr><th>Item<th>Cost<tr><td>Lamp<td>12.50<tr><td>Desk<td>7.25<tr><td>Yhteensä<td>19.75</table>`
	f.page("/{$}", page)
	learn := func(task, verdict, want string) {
		f.learn(task, want, Goto("SITE/"), ReadList("costs", "", "", "cost", "12.50"), `{"reason":"","verdict":"`+verdict+`"}`, Finish("", "costs"))
	}
	learn("List every figure on @{{SITE/}}", "wrong", `["12.50","7.25","19.75"]`)
	learn("List the costs on @{{SITE/}}", "right", `["12.50","7.25"]`)

	f.redesign(`7.25<tr><td>Yhteensä<td>19.75`, `1.00<tr><td>Bed<td>2.00<tr><td>Yhteensä<td>15.50`)
	f.rerun("List the costs on @{{SITE/}}", `["12.50","1.00","2.00"]`)
}

func TestASmallModelLosesNoRowToItsName(t *testing.T) {
	f := setUp(t)
	f.open("ROTE_MODEL", "ollama/tiny", "OLLAMA_HOST", f.model.URL)
	f.page("/{$}", `<table><tr><th>Item<th>Cost<tr><td>Diesel<td>2<tr><td>Total<td>2</table>`)
	small := func(step string) string { return `{"step":` + step + `}` }
	read := small(ReadList("items", "", "", "items", "Diesel"))
	f.fails("Go to SITE/ and list all items @{{}}", "in circles", small(Goto("SITE/")), read, read, read, read)
	wantIn(t, f.progress.get(), "these rows may be items or totals")
}
