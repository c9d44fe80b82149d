package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

func TestAFormIsFilledAtOnceWithSeveralOptionsAndKeys(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<form action=/go><label>Name <input name=name></label> <label><input type=checkbox name=gift> Gift</label>
		<label>Size <select name=size><option>S<option>M<option>L</select></label>
		<label>Tags <select name=tags multiple><option>Red<option>Green<option>Blue</select></label>
		<label>Code <input name=code onkeydown="form.keys.value++"></label><input type=hidden name=keys value=0></form>
		<script>onkeydown = e => { if (e.key === "F2") document.forms[0].submit() }</script>`)
	f.page("/go", `<h1>Sent</h1><script>onkeydown = e => location = "/key?" + e.key</script>`)
	f.page("/key", "<h1>Pressed</h1>")
	const task = "On SITE/ order for @{{%s}} in size @{{%s}} with the tags @{{%s}} and the code @{{%s}}"
	entry := func(element, value string) any { return map[string]any{"element": element, "value": value} }
	f.learn(fmt.Sprintf(task, "Ann", "M", "Red, Blue", "xy7"), `"done"`, Goto("SITE/"),
		Step("fill_form", "fields", []any{entry("Name", "Ann "), entry("Gift", "true"), entry("Size", "M")}),
		Step("select_many", "element", "Tags", "options", []any{"Blue", "Red"}),
		Step("keys", "element", "Code", "text", "xy7"), Step("press", "key", "F2"), Step("press", "key", "j"), Finish())
	f.take("")
	f.rerun(fmt.Sprintf(task, "Bo", "S", "Green,Blue,Red", "k9"), `"done"`)
	f.wantLog("GET", "GET /", "GET /go code=k9 gift=on keys=3 name=Bo  size=S tags=Red|Green|Blue", "GET /key j=")
}

func TestCardsAreDraggedAndAreasScrolled(t *testing.T) {
	f := setUp(t)
	card := func(name string) string {
		return `<li><button draggable=true ondragstart="event.dataTransfer.setData('text', textContent)">` + name + `</button>`
	}
	lane := func(name string) string {
		return `<h2 ondragover="return false" ondrop="did(event.dataTransfer.getData('text') + ' to ' + textContent); return false">` + name + `</h2>`
	}
	f.page("/did", "")
	f.page("/{$}", probe+"<ul>"+card("Paint")+card("Sweep")+"</ul>"+lane("Doing")+lane("Later")+
		`<button onmousedown="window.from = event.clientX; window.onmouseup = e => did(e.clientX - window.from)">Grip</button>
		<div style="height: 100px; overflow: auto" onscroll="did(scrollTop)"><p style="height: 600px; margin: 0">Terms</div>
		<p style="height: 3000px"></p><script>onscroll = () => did(scrollY + innerHeight >= document.body.scrollHeight)</script>`)
	const task = "On SITE/ move @{{%s}} to @{{%s}}"
	drag := func(element, onto, by string) string {
		return Step("drag", "element", element, "onto", onto, "by", by, "write", false)
	}
	f.learn(fmt.Sprintf(task, "Paint", "Doing"), `"done"`, Goto("SITE/"), drag("Paint", "Doing", ""), drag("Grip", "", "120,0"),
		Step("scroll_in", "element", "Terms", "direction", "end"), Step("scroll", "direction", "end"), Finish())
	f.take("")
	f.rerun(fmt.Sprintf(task, "Sweep", "Later"), `"done"`)
	f.wantLog("GET /did", "GET /did what=Sweep to Later", "GET /did what=120", "GET /did what=500", "GET /did what=true")
}

func TestADragThatWritesIsNotRepeatedAndTakesReferences(t *testing.T) {
	f := setUp(t)
	f.page("/move", "")
	f.page("/{$}", `<label>Note <input id=note></label> <button draggable=true>Card</button>
		<button ondragover="return false" ondrop="fetch('/move', {method: 'POST', body: new URLSearchParams({note: note.value})}); return false">Archive</button>`)
	const task = "On SITE/ archive the card with the note @{{%s}}"
	f.learn(fmt.Sprintf(task, "stale"), `"done"`, Goto("SITE/"),
		Step("fill_form", "fields", []any{map[string]any{"element": "e1", "value": "stale"}}),
		Step("drag", "element", "e2", "onto", "e3", "by", "", "write", true), Finish())
	f.wantLog("POST", "POST /move note=stale")
	f.paid("HIT", fmt.Sprintf(task, "twin"), `"done"`, Right)
	f.wantLog("POST", "POST /move note=twin")
}

func TestAHandWrittenScriptFillsAFormAndSelectsFromAList(t *testing.T) {
	f := setUp(t)
	f.page("/did", "")
	f.page("/{$}", probe+`<label>Title <input oninput="did(value)"></label> <label><input type=checkbox onchange="did(checked)"> Public</label>
		<label>Tags <select multiple onchange="did(selectedOptions.length)"><option>Red<option>Green<option>Blue</select></label>`)
	f.install("Tag @{{}}", `from rote import page, params
page.goto("SITE/")
page.fill_form({"Title": params[0], "Public": True})
page.act("select %tags% in Tags", tags=["Red", "Blue"])`)
	if _, err := f.run("Tag @{{Oak}}", Act("Title", "fill", "%value%"), Act("Public", "check", ""), Act("Tags", "select", "%tags%")); err != nil {
		t.Fatal(err)
	}
	f.wantLog("GET /did", "GET /did what=Oak", "GET /did what=true", "GET /did what=2")
}

func TestAScriptAnswersDialogsWaitsAndReadsAnAttribute(t *testing.T) {
	f := setUp(t)
	f.page("/did", "")
	f.page("/help", "<h1>Help</h1>")
	f.render("/{$}", func(*http.Request) string {
		return probe + `<button onclick="did(confirm('Archive?'))">Archive</button> <a href=/help target=_blank>Help</a>
			<button onclick="rename(prompt('Name?'))">Rename</button><p id=out></p><a id=file href=/none>File</a>
			<script>function rename(name) {
				out.textContent = "Working"
				setTimeout(() => { out.textContent = "Renamed"; file.href = "/f/" + name }, 3000)
			}</script>`
	})
	const task = "On SITE/ rename the file to @{{%s}} and return its address"
	dialog := func(element string, dismiss bool, text string) string {
		return Step("dialog", "element", element, "dismiss", dismiss, "text", text, "write", false)
	}
	f.learn(fmt.Sprintf(task, "plan"), `"SITE/f/plan"`, Goto("SITE/"), Click("Help"), Step("close_tab"), Step("reload"),
		dialog("Archive", true, ""), dialog("Rename", false, "plan"), Step("wait", "text", "Working", "gone", true, "seconds", 20),
		Step("attribute", "element", "File", "name", "href"), Finish("", "href"))
	f.take("")
	f.rerun(fmt.Sprintf(task, "memo"), `"SITE/f/memo"`)
	f.wantLog("GET", "GET /", "GET /help", "GET /", "GET /did what=false")
	f.options.NoHeal = true
	f.redesign(`file.href = "/f/" + name`, `file.href = ""`)
	f.rerun(fmt.Sprintf(task, "memo"), `""`)

	f.impatient()
	f.redesign("did(confirm('Archive?'))", "did('unasked')")
	f.fails(fmt.Sprintf(task, "memo"), "the page opened none")
	f.install("Wait@{{}}", "from rote import page\npage.goto('SITE/')\npage.wait_for('Renamed', timeout=0.2)")
	f.fails("Wait@{{}}", `the page does not show "Renamed"`)
}

func TestAReloadNeverRepeatsAWrite(t *testing.T) {
	f := setUp(t)
	f.options.NoHeal = true
	f.page("/{$}", `<form method=post action=/order><button>Order</button></form>`)
	f.page("/order", "<h1>Thank you</h1>")
	f.install("Order@{{}}", "from rote import page\npage.goto('SITE/')\npage.act('click Order', write=True)\npage.reload()")
	f.fails("Order@{{}}", "a reload would send again", Act("Order", "click", ""))
	f.wantLog("POST", "POST /order")

	f.install("Link@{{}}", "from rote import page\npage.goto('SITE/order?id=7', write=True)\npage.reload()")
	f.fails("Link@{{}}", "a reload would repeat")
	f.wantLog("GET /order", "GET /order id=7")
}

func TestDownloadsByANewTabAreTheResultAndLeaveThePage(t *testing.T) {
	f := setUp(t, "ROTE_BROWSER", "")
	f.HandleFunc("/files/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		fmt.Fprint(w, "%PDF-1.4 "+r.URL.Path)
	})
	f.page("/{$}", `<a target=_blank href=/files/may.pdf>Invoice</a>
		<button onclick="fetch('/files/blob').then(r => r.blob()).then(b => window.open(window.URL.createObjectURL(b)))">Statement</button>`)
	const task = "Download the invoice and the statement from SITE/@{{}}"
	f.learn(task, "", Goto("SITE/"), Step("download", "element", "Invoice"), Step("download", "element", "Statement"), Finish())
	var files map[string]struct{ Name, Path string }
	if err := json.Unmarshal(f.rerun(task, "").Output, &files); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{"file": "%PDF-1.4 /files/may.pdf", "file2": "%PDF-1.4 /files/blob"} {
		if file := files[key]; filepath.Ext(file.Name) != ".pdf" || read(t, file.Path) != want {
			t.Errorf("%s is %+v", key, file)
		}
	}
}

func TestADropdownThatCoversItselfWhenPressedIsOpened(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<p>Team</p><a href="#" id=shown>None</a><div id=mask hidden style="position:fixed;inset:0">
		<div style="margin-top:120px"><input role=combobox aria-expanded=true aria-owns=list aria-label=Search>
		<ul role=listbox id=list><li role=option>Sales<li role=option>Support</ul></div></div><p>Code: <b id=code>none</b>
		<script>shown.onmousedown = (event) => { event.preventDefault(); mask.hidden = false; mask.querySelector("input").focus() };
		list.onclick = ({target}) => { shown.textContent = target.textContent; code.textContent = "T" + target.textContent.length; mask.hidden = true }</script>`)
	f.learn("On SITE/ choose the team @{{Sales}} and return its code", `"T5"`,
		Goto("SITE/"), Step("select", "element", "None", "option", "Sales"), Read("code", "T5"), Finish("", "found.code"))
	f.rerun("On SITE/ choose the team @{{Support}} and return its code", `"T7"`)
}

func TestADrawnDropdownHasTheLabelOfItsHiddenSelect(t *testing.T) {
	f := setUp(t)
	f.render("/{$}", func(r *http.Request) string {
		return `<label for=team>Team</label><div><div><a href="#" id=shown onclick="list.hidden = false">` + r.FormValue("now") + `</a></div>
			<select id=team hidden><option>` + r.FormValue("now") + `<option>Sales<option>Support</select></div>
			<ul role=listbox id=list hidden><li role=option>Sales<li role=option>Support</ul><p>Code: <b id=code>none</b>
			<script>list.onclick = ({target}) => {
				team.value = shown.textContent = target.textContent; code.textContent = "T" + team.value.length; list.hidden = true }</script>`
	})
	const task = "On @{{SITE/?now=%s}} choose the team @{{%s}} and return its code"
	f.learn(fmt.Sprintf(task, "Legal", "Sales"), `"T5"`,
		Goto("SITE/?now=Legal"), Step("select", "element", "Team", "option", "Sales"), Read("code", "T5"), Finish("", "found.code"))
	f.rerun(fmt.Sprintf(task, "Stores", "Support"), `"T7"`)
}

func TestAClickThatIsCutOffBesideAnOpenDropdownIsNotDone(t *testing.T) {
	s := onStage(t)
	const page = `<input role=combobox aria-expanded=true aria-label=Search autofocus><p><button onmousedown="%s" onclick="did('saved')">Save</button>
		<div id=mask hidden style="position:fixed;inset:0"></div>`
	s.show(fmt.Sprintf(page, ""))
	s.act("MISS", "click Save", teaching(nil, "button"), "saved")
	s.show(fmt.Sprintf(page, "event.preventDefault(); mask.hidden = false"))
	if result, err := s.tab.Act(t.Context(), "click Save", options{CacheOnly: true}); err == nil {
		t.Errorf("the click counts as done: %+v", result)
	}
}

func TestASideBarIsNoHeaderOfTheContentBesideIt(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<nav aria-expanded=true><a href=/a>Loans</a> <a href=/b>Add</a></nav>
		<div><button onclick="code.textContent = 'L7'">Save</button><p>Code: <b id=code>none</b></div>`)
	const task = "Add a loan on @{{SITE/}} and return its code"
	f.learn(task, `"L7"`, Goto("SITE/"), Click("Save"), Read("code", "L7"), Finish("", "found.code"))
	f.redesign("aria-expanded=true", "aria-expanded=false")
	f.rerun(task, `"L7"`)
}

func TestADropdownThatShowsItsValueIsNotTakenForItsNeighbour(t *testing.T) {
	s := onStage(t)
	rates := func(dropdown, from, to string) string {
		return `<table><tr><th>Account<th>From<th>To<tr><td>Main<td>` + fmt.Sprintf(dropdown, "from", from) +
			`<td>` + fmt.Sprintf(dropdown, "to", to) + `<tr><td>Spare<td>JPY<td>JPY</table>`
	}
	const bare = `<div role=combobox tabindex=0 onclick="did('%s')">%s</div>`
	s.show(rates(bare, "USD", "EUR"))
	s.act("MISS", "open USD", teaching(nil, "td:nth-child(2) > div"), "from")
	s.show(rates(bare, "EUR", "USD"))
	s.miss("open USD", nil, "From")

	const aroundSelect = `<div role=combobox tabindex=0 onclick="did('%s')"><select hidden name=%[1]s><option>%s</select>%[2]s</div>`
	s.show(rates(aroundSelect, "USD", "EUR"))
	s.act("MISS", "open the source currency", teaching(nil, "td:nth-child(2) > div"), "from")
	s.show(rates(aroundSelect, "EUR", "USD"))
	s.hit("open the source currency", nil, "from")
}

func TestEnterIsLeftOutWhereThePageSearchesByItself(t *testing.T) {
	f := setUp(t)
	f.render("/{$}", func(r *http.Request) string {
		return `<input aria-label="Search: title" oninput="location.search = 'q=' + value"><button>Search</button><p>Found: <b class=found>B-` + r.FormValue("q") + `</b>`
	})
	const task = "Search SITE/ for @{{%s}} and return what is found"
	f.learn(fmt.Sprintf(task, "oak"), `"B-oak"`, Goto("SITE/"), Enter("Search", "oak"), Read("book", "B-oak"), Finish("", "found.book"))
	wantIn(t, f.lastQuestion(), "press Enter: done", "Enter was not pressed")
	f.rerun(fmt.Sprintf(task, "elm"), `"B-elm"`)
}
