package e2e

import (
	"fmt"
	"html"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

var faults = []string{"Grey fan", "Slow wifi in Oslo", "Slow wifi", "Blue door", "Wet floor"}

// helpDesk serves a search for tickets, and a page for each on which it can be closed.
func (f *fixture) helpDesk() {
	const form = `<form action="/search"><input type="hidden" name="state" value="open"><input name="q" aria-label="Search"></form>`
	f.page("/{$}", `<h1>Desk</h1>`+form)
	f.render("/search", func(r *http.Request) string {
		rows := ""
		for i, title := range faults {
			if strings.Contains(strings.ToLower(title), strings.ToLower(r.FormValue("q"))) {
				rows += fmt.Sprintf(`<li><a href="/tickets/%d">%s</a> <i>by the desk</i></li>`, i, title)
			}
		}
		return `<h1>Tickets</h1><ul>` + rows + `</ul>`
	})
	f.render("GET /tickets/{number}", func(r *http.Request) string {
		number, _ := strconv.Atoi(r.PathValue("number"))
		return fmt.Sprintf(`<h1>%s</h1><p>Room: <b class="room">R%d</b></p>
			<form method="post"><input name="note" aria-label="Note"><button>Close</button></form>`, faults[number], 100+number)
	})
	f.render("POST /tickets/{number}", func(r *http.Request) string {
		return `<h1>Closed</h1><p>` + html.EscapeString(r.FormValue("note")) + `</p>`
	})
}

func roomOf(title string) string {
	return "Search SITE/ for the ticket @{{" + title + "}}, open it and return its room"
}

func (f *fixture) learnRoom() {
	f.t.Helper()
	f.learn(roomOf("Grey fan"), `"R100"`, Goto("SITE/"), Enter("Search", "Grey fan"), Click("Grey fan"), Read("room", "R100"), Finish("", "found.room"))
	f.take("")
}

// rerunWithNoBrowser also requires that the site gets just these requests.
func (f *fixture) rerunWithNoBrowser(task, want string, requests ...string) {
	f.t.Helper()
	f.open("ROTE_BROWSER", "/no/such/browser")
	f.take("")
	f.rerun(task, want)
	f.wantLog("", requests...)
	f.open()
}

func TestASearchAndItsLinkAreFollowedWithNoBrowser(t *testing.T) {
	f := setUp(t)
	f.helpDesk()
	f.learnRoom()
	wantIn(t, f.script(roomOf("")), `response = response.submit({"q": params[0]})`, `response = response.follow("click the %item% link", item=params[0])`)
	f.wantNowhere("Grey fan")
	f.rerunWithNoBrowser(roomOf("Slow wifi"), `"R102"`, "GET /", "GET /search q=Slow wifi state=open", "GET /tickets/2")

	// The browser sends the form that has changed, and then that is known.
	f.redesign(`value="open"`, `value="all"`)
	f.rerun(roomOf("Blue door"), `"R103"`)
	f.wantLog("", "GET /", "GET /", "GET /search q=Blue door state=all", "GET /tickets/3")
	f.rerunWithNoBrowser(roomOf("Wet floor"), `"R104"`, "GET /", "GET /search q=Wet floor state=all", "GET /tickets/4")

	f.redesign()
	f.options.KeepBrowser = true
	f.rerun(roomOf("Blue door"), `"R103"`)
	f.wantLog("", "GET /", "GET /search q=Blue door state=open", "GET /tickets/3")
}

func TestAnAddressThatAScriptBuildsIsBuiltOnlyForValuesOfAKnownForm(t *testing.T) {
	f := setUp(t)
	f.helpDesk()
	f.redesign(`</form>`, `</form><script>onsubmit = (event) => {
		event.preventDefault(); location = "/search?q=" + encodeURIComponent(event.target.q.value.replace("#", "").trim()) }</script>`)
	const task = "Search SITE/ for @{{%s}}, open the ticket @{{%s}} and return its room"
	f.learn(fmt.Sprintf(task, "grey f", "Grey fan"), `"R100"`,
		Goto("SITE/"), Enter("Search", "grey f"), Click("Grey fan"), Read("room", "R100"), Finish("", "found.room"))
	f.rerunWithNoBrowser(fmt.Sprintf(task, "blue", "Blue door"), `"R103"`, "GET /", "GET /search q=blue", "GET /tickets/3")
	for range 2 {
		f.rerun(fmt.Sprintf(task, "#wet", "Wet floor"), `"R104"`)
		f.wantLog("", "GET /", "GET /", "GET /search q=wet", "GET /tickets/4")
	}
}

func TestAShortcutOverSeveralPagesNoticesThatItsSessionHasEnded(t *testing.T) {
	f := setUp(t)
	site := f.club(&club{})
	f.HandleFunc("GET /meny", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, site.frame(r, `<h1>Meny</h1><a href="/hem">Mina sidor</a>`))
	})
	f.learnPoints()
	const task = "Ge poängen från SITE/meny @{{}}"
	f.learn(task, `"12 p"`, append([]string{Goto("SITE/meny"), Click("Mina sidor")}, readPoints("12 p")...)...)
	f.rerunWithNoBrowser(task, `"12 p"`, "GET /meny", "GET /hem")
	site.sessions.Clear()
	f.rerun(task, `"12 p"`)
	f.options.Profile = ""
	f.fails(task, "this run has no profile")
}

func TestALinkThatAScriptHandlesIsLeftToTheBrowser(t *testing.T) {
	f := setUp(t)
	f.helpDesk()
	f.learnRoom()
	f.redesign(`</ul>`, `</ul><script>onclick = (event) => { event.preventDefault(); location = "/tickets/4" }</script>`)
	for range 2 {
		f.rerun(roomOf("Blue door"), `"R104"`)
		f.wantLog("GET /tickets", "GET /tickets/4")
	}
}

func TestARedirectThatMayWriteIsFollowedOnlyByTheBrowser(t *testing.T) {
	f := setUp(t)
	f.helpDesk()
	f.learnRoom()
	f.Handle("GET /tickets/3", http.RedirectHandler("/delete?ticket=3", http.StatusFound))
	f.page("/delete", `<h1>Blue door</h1><p>Room: <b class="room">R103</b></p>`)
	f.rerun(roomOf("Blue door"), `"R103"`)
	f.wantLog("GET /delete", "GET /delete ticket=3")
}

func TestAPageThatAVisitChangesIsNotReadAtItsSecond(t *testing.T) {
	for name, steps := range map[string][]string{
		"by a link":      {Goto("SITE/?id=ash"), Click("Open")},
		"by its address": {Goto("SITE/mail?id=ash")},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			var opened sync.Map
			opened.Store("ash", true)
			f.render("/{$}", func(r *http.Request) string { return `<a href="/mail?id=` + r.FormValue("id") + `">Open</a>` })
			f.render("/mail", func(r *http.Request) string {
				if _, was := opened.LoadOrStore(r.FormValue("id"), true); !was {
					return `<h1>Mail</h1><p class="fresh">State: <b class="state">unread</b></p>`
				}
				return `<h1>Mail</h1><p>State: <b class="state">seen</b></p>`
			})
			const task = "On SITE/, open the mail @{{%s}} and return its state"
			f.learn(fmt.Sprintf(task, "ash"), `"seen"`, append(steps, Read("state", "seen"), Finish("", "found.state"))...)
			wantIn(t, f.script(fmt.Sprintf(task, "")), "fetch(")

			f.fails(fmt.Sprintf(task, "elm"), "opening pages may change this site")
			f.take("")
			f.rerun(fmt.Sprintf(task, "oak"), `"unread"`)
			f.wantLog("GET /mail", "GET /mail id=oak")
		})
	}
}

func TestALinkThatAVisitChangesIsNotFollowedAtTheSecond(t *testing.T) {
	f := setUp(t)
	var opened sync.Map
	f.render("/{$}", func(r *http.Request) (rows string) {
		for _, name := range []string{"ann", "bob", "cyd", "dan"} {
			if _, was := opened.Load(r.FormValue("box") + name); !was {
				rows += fmt.Sprintf(`<li><a href="/mail?box=%s&from=%s">From %[2]s</a>`, r.FormValue("box"), name)
			}
		}
		return `<h1>Unread</h1><ul>` + rows + `</ul>`
	})
	f.render("/mail", func(r *http.Request) string {
		box, from := r.FormValue("box"), r.FormValue("from")
		if box == "ash" {
			return `<p>Code: <b>` + from + `7</b>`
		}
		opened.Store(box+from, true)
		return `<p class="urgent">Code: <b>` + from + `7</b>`
	})
	const task = "On SITE/?box=@{{%s}}, open the first mail and return its code"
	f.learn(fmt.Sprintf(task, "ash"), `"ann7"`, Goto("SITE/?box=ash"), Step("click", "element", "From ann", "pick", "position", "write", false),
		Read("code", "ann7"), Finish("", "found.code"))
	f.fails(fmt.Sprintf(task, "elm"), "opening pages may change this site")
	f.rerun(fmt.Sprintf(task, "oak"), `"ann7"`)
}

func TestAFollowedLinkNamesItsPage(t *testing.T) {
	f := setUp(t)
	f.helpDesk()
	f.learnRoom()
	f.render("GET /tickets/3", func(r *http.Request) string {
		if strings.HasPrefix(r.Referer(), f.URL+"/search?") {
			return `<h1>Blue door</h1><p>Room: <b class="room">R103</b></p>`
		}
		return `<h1>Blue door</h1><p>Room: <b class="room">R0</b></p>`
	})
	f.open("ROTE_BROWSER", "/no/such/browser")
	f.rerun(roomOf("Blue door"), `"R103"`)
}

func TestAScriptWithAShortcutOverSeveralPagesIsHealed(t *testing.T) {
	f := setUp(t)
	f.helpDesk()
	f.learnRoom()
	f.redesign(`name="q" aria-label="Search"`, `name="q" aria-label="Look for"`)
	f.paid("HEALED", roomOf("Blue door"), `"R103"`, Instead("Look for"))
	f.rerunWithNoBrowser(roomOf("Wet floor"), `"R104"`, "GET /", "GET /search q=Wet floor state=open", "GET /tickets/4")
}

func TestStepsThatOnlyBuildAnAddressAreSkippedBeforeAWrite(t *testing.T) {
	f := setUp(t)
	f.helpDesk()
	closing := func(title, note string) string {
		return "Search SITE/ for the ticket @{{" + title + "}} and close it with the note @{{" + note + "}}"
	}
	f.learn(closing("Grey fan", "Oiled"), "", Goto("SITE/"), Enter("Search", "Grey fan"), Click("Grey fan"), Type("Note", "Oiled"),
		Step("click", "element", "Close", "pick", "name", "write", true), Finish())
	wantIn(t, f.script(closing("", "")), `page.goto(response.link("click the %item% link", item=params[0]))`)
	f.wantLog("POST", "POST /tickets/0 note=Oiled")

	f.paid("HIT", closing("Blue door", "Painted"), "", Right)
	f.take("")
	f.rerun(closing("Slow wifi", "Moved"), "")
	f.wantLog("", "GET /", "GET /search q=Slow wifi state=open", "GET /tickets/2", "POST /tickets/2 note=Moved")
	f.options.KeepBrowser = true
	f.rerun(closing("Wet floor", "Dried"), "")
	f.wantLog("POST", "POST /tickets/4 note=Dried")
}

func TestAPageThatNeedsTheSkippedStepsGetsThemBeforeAnyHeal(t *testing.T) {
	f := setUp(t)
	f.helpDesk()
	f.redesign(`</b>`, `</b><script>document.querySelector("b").prepend("East ")</script>`)
	f.learn(roomOf("Grey fan"), `"East R100"`, Goto("SITE/"), Enter("Search", "Grey fan"), Click("Grey fan"), Read("room", "East R100"), Finish("", "found.room"))
	wantIn(t, f.progress.get(), "the script skips the steps that only build an address")
	f.rerun(roomOf("Slow wifi"), `"East R102"`)

	f.redesign(`</b>`, `</b><script>document.referrer ? document.querySelector("b").prepend("East ") : document.body.remove()</script>`)
	f.rerun(roomOf("Blue door"), `"East R103"`)
}

// catalogue serves a list of so many products, three to a page, and a page for each.
func (f *fixture) catalogue(count int) *setting[int] {
	total := &setting[int]{}
	total.set(count)
	f.render("/{$}", func(r *http.Request) string {
		page, _ := strconv.Atoi(r.FormValue("page"))
		list := `<h1>Products</h1><ul>`
		for n := 3 * page; n < min(3*page+3, total.get()); n++ {
			list += fmt.Sprintf(`<li><a href="/products/%d">Chair %c</a> <i>$%d</i></li>`, n, 'A'+n, 10+n)
		}
		if list += `</ul>`; 3*page+3 < total.get() {
			list += fmt.Sprintf(`<a href="/?page=%d">Next</a>`, page+1)
		}
		return list
	})
	f.render("/products/{n}", func(r *http.Request) string {
		return `<h1>Product</h1><p>Shelf: <b class="shelf">S` + r.PathValue("n") + `</b></p>`
	})
	return total
}

func TestSeveralPagesAreReadWithNoBrowser(t *testing.T) {
	f := setUp(t)
	total := f.catalogue(5)
	const task = "Return all product names on SITE/ @{{}}"
	const five = `["Chair A","Chair B","Chair C","Chair D","Chair E"`
	f.learn(task, five+`]`, Goto("SITE/"), ReadList("names", "", "Next", "name", "Chair A"), Finish("", "names"))
	total.set(7)
	f.rerunWithNoBrowser(task, five+`,"Chair F","Chair G"]`, "GET /", "GET / page=1", "GET / page=2")

	f.redesign(">Next<", ">Older<")
	f.paid("HEALED", task, five+`,"Chair F","Chair G"]`, Instead("Older"))
}

func TestAListAndItsItemsAreReadWithNoBrowser(t *testing.T) {
	f := setUp(t)
	f.catalogue(3)
	const task = "Return the shelf of each product on SITE/ @{{}}"
	f.learn(task, `["S0","S1","S2"]`, Goto("SITE/"), ReadList("products", "", "", "name", "Chair A", "link", "SITE/products/0"),
		Python("shelves = []\nfor product in products:\n    page.goto(product[\"link\"])\n    shelves.append(page.extract(\"the shelf\"))"),
		`{"value": "S0"}`, Finish("", "shelves"))
	f.redesign("/products/1", "/products/8")
	f.rerunWithNoBrowser(task, `["S0","S8","S2"]`, "GET /", "GET /products/0", "GET /products/8", "GET /products/2")
}

func TestTheFirstResultIsOpenedWithNoBrowser(t *testing.T) {
	f := setUp(t)
	f.catalogue(3)
	const task = "Open the first product on SITE/ and return its shelf @{{}}"
	f.learn(task, `"S0"`, Goto("SITE/"), Step("click", "element", "Chair A", "pick", "position", "write", false), Read("shelf", "S0"), Finish("", "found.shelf"))
	f.redesign("/products/0", "/products/9", "Chair A", "Bench")
	f.rerunWithNoBrowser(task, `"S9"`, "GET /", "GET /products/9")
}
