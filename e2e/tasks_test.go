package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/rote/rote"
	. "github.com/rote/rote/internal/testkit/scripted"
)

// echo answers with what it was sent, and with a Date that differs each time.
func (s *site) echo() {
	var count setting[int]
	s.HandleFunc("/echo/", func(w http.ResponseWriter, r *http.Request) {
		count.set(count.get() + 1)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Date", fmt.Sprintf("day %d", count.get()))
		body, _ := io.ReadAll(r.Body)
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(map[string]any{"item": r.FormValue("item"), "mode": r.FormValue("mode"), "path": r.URL.Path, "body": string(body)})
	})
}

func TestAFetchTaskNeedsNoBrowserAndGivesFreshData(t *testing.T) {
	f := setUp(t, "ROTE_BROWSER", "/no/such/browser")
	f.echo()
	learned := f.learn("Fetch SITE/echo/?item=@{{alpha}}&mode=@{{first}} and return item, mode and response date as JSON",
		`{"item":"alpha","mode":"first","date":"day 1"}`,
		Fetch("SITE/echo/?item=alpha&mode=first"), Finish("item", "data.item", "mode", "data.mode", "date", "response.headers.date"))
	if learned.InputTokens != 2*InputTokens || learned.OutputTokens != 2*OutputTokens || *learned.LLMCostUSD != 0.0004 {
		t.Errorf("two calls cost %+v, $%v", learned, *learned.LLMCostUSD)
	}
	// The proof made two requests, since the date differed. Case and spacing do not make another template.
	rerun := f.rerun("fetch  SITE/echo/?item=@{{beta}}&mode=@{{second}}\nand return item, mode and response date as json",
		`{"item":"beta","mode":"second","date":"day 4"}`)
	if *rerun.Script != *learned.Script {
		t.Errorf("the scripts are %s and %s", *learned.Script, *rerun.Script)
	}
}

const awkward = `a&b "c" ü`

var hostile = []string{awkward, `"); import os #`, `100%item% {x} \n <b>`, `%2F+ ?#=`, " padded ", "日本語 🙂"}

func quoted(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return strings.TrimSpace(out.String())
}

func TestValuesArriveIntactInAURL(t *testing.T) {
	f := setUp(t)
	f.echo()
	const task = "Fetch SITE/echo/@{{%s}}/x?item=@{{%s}} and return the path and item"
	f.learn(fmt.Sprintf(task, "p q", awkward), `{"path":"/echo/p q/x","item":"a&b \"c\" ü"}`,
		Fetch(`«(http\S+)»`), Finish("path", "data.path", "item", "data.item"))
	for _, value := range hostile {
		f.rerun(fmt.Sprintf(task, value, value), `{"path":`+quoted("/echo/"+value+"/x")+`,"item":`+quoted(value)+`}`)
	}
}

func TestValuesArriveIntactInAFormAndInJSON(t *testing.T) {
	f := setUp(t)
	f.echo()
	f.page("/{$}", `<form action="/got"><input name="item" aria-label="Item"></form>`)
	f.page("/got", "ok")
	const task = "Enter @{{%s}} on SITE/, and post it as JSON to SITE/echo/"
	f.learn(fmt.Sprintf(task, awkward), quoted(awkward), Goto("SITE/"), Enter("Item", awkward),
		Python(`back = json.loads(fetch("SITE/echo/", json={"v": params[0]}).json()["body"])["v"]`), Purpose("load"), Finish("", "back"))
	// A reply that only repeats the request is no evidence that it was safe, so the proof has not sent it.
	f.paid("HIT", fmt.Sprintf(task, awkward), quoted(awkward), Right)
	for _, value := range hostile {
		f.take("")
		f.rerun(fmt.Sprintf(task, value), quoted(value))
		f.wantLog("GET /got", "GET /got item="+value)
	}
}

func TestAllItemsThatMatchAKeywordAcrossPages(t *testing.T) {
	f := setUp(t)
	market := func(s *site, experts ...string) {
		s.render("/market", func(r *http.Request) string {
			at, _ := strconv.Atoi(r.FormValue("at"))
			page := `<h1>Experts</h1><div class="grid">`
			for _, expert := range experts[at:min(at+2, len(experts))] {
				name, field, _ := strings.Cut(expert, ":")
				page += `<div class="card"><h3>` + name + `</h3><p class="field">` + field + `</p></div>`
			}
			if page += `</div>`; at+2 < len(experts) {
				page += fmt.Sprintf(`<a href="?at=%d">Next</a>`, at+2)
			}
			return page
		})
	}
	market(f.site, "Ann:Logistics", "Bo:Finance", "Cy:CEO, logistics", "Di:Refinance", "Ed:Marketing")
	other := newSite(t)
	market(other, "Fay:Finance", "Gus:Law", "Hal:Law", "Ida:Art", "Jo:Art", "Kit:Art", "Lou:Head of finance")
	const task = "Go to @{{%s/market}} and get all @{{%s}} experts as JSON"
	f.learn(fmt.Sprintf(task, "SITE", "logistics"), `[{"name":"Ann","field":"Logistics"},{"name":"Cy","field":"CEO, logistics"}]`,
		Goto("SITE/market"), ReadList("logistics_experts", "logistics", "Next", "name", "Ann", "field", "Logistics"), Finish("", "experts"))
	f.wantNowhere("logistics")
	f.rerun(fmt.Sprintf(task, "SITE", "finance"), `[{"name":"Bo","field":"Finance"}]`)
	f.rerun(fmt.Sprintf(task, "SITE", "pottery"), `[]`)
	f.rerun(fmt.Sprintf(task, other.URL, "finance"), `[{"name":"Fay","field":"Finance"},{"name":"Lou","field":"Head of finance"}]`)
}

func TestACommaSeparatedListOfAnotherLength(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<label>Country <select onchange="setTimeout(() => price.textContent = this.value, 50)"><option>Choose
		<option value="€13">Germany<option value="€14">France<option value="¥1,490">Japan<option value="$15">US<option value="R$40">Brazil
		</select></label><p>Monthly: <b id="price">-</b></p>`)
	const task = "Go to SITE/ and get subscription prices for @{{%s}}"
	f.learn(fmt.Sprintf(task, "Germany,France"), `{"Germany":"€13","France":"€14"}`, Goto("SITE/"),
		Python("prices = {}\nfor country in params[0].split(\",\"):\n    page.act(\"choose %country%\", country=country.strip())\n"+
			"    prices[country.strip()] = page.extract(\"the monthly price\")"),
		Act("Country", "select", "Germany"), `{"value":"€13"}`, Finish("", "prices"))
	f.wantNowhere("Germany", "€13")
	f.rerun(fmt.Sprintf(task, "US, Japan, Brazil"), `{"US":"$15","Japan":"¥1,490","Brazil":"R$40"}`)
	f.rerun(fmt.Sprintf(task, "France"), `{"France":"€14"}`)
}

func TestEmptyBracketsCacheAnExactTask(t *testing.T) {
	f := setUp(t)
	var price setting[string]
	price.set("$61,200.50")
	f.render("/{$}", func(*http.Request) string { return `<h1>Bitcoin</h1><span class="price">` + price.get() + `</span>` })
	f.options.Schema = json.RawMessage(`{"type": "object", "properties": {"price": {"type": "number"}}, "required": ["price"]}`)
	const task = "Get the current price from SITE/ @{{}}"
	f.learn(task, `{"price":61200.5}`, Goto("SITE/"), Read("price", "$61,200.50"), Finish("price", "found.price"))
	price.set("$59,000")
	f.rerun(task, `{"price":59000}`)

	// That script ignores its parameter, so it must not answer for a value there.
	f.options.Schema = nil
	if result, _ := f.run("Get the current price from SITE/ @{{in euros}}", Step("fail", "reason", "no euros")); result.Cache != "MISS" {
		t.Errorf("a value that the script does not use gave %+v", result)
	}
	f.rerun(task, `{"price":59000}`)
}

func TestCachingCanBeForcedOnAndOff(t *testing.T) {
	f := setUp(t)
	f.echo()
	steps := []string{Fetch("SITE/echo/"), Finish("", "data.path")}
	uncached := func(task string, steps ...string) rote.Result {
		t.Helper()
		result, err := f.run(task, steps...)
		if err != nil || result.Cache != "DISABLED" || result.Script != nil || result.NotSaved != "" {
			t.Fatalf("%+v, %v", result, err)
		}
		return result
	}
	uncached("Get the path of SITE/echo/", steps...)
	f.options.Cache = new(true)
	f.learn("Get the path of SITE/echo/", `"/echo/"`, steps...)
	f.rerun("Get the path of SITE/echo/", `"/echo/"`)
	f.options.Cache = new(false)
	uncached("Get the path of SITE/echo/", steps...)
	for _, task := range []string{"Explain what @{{templates}} means in Jinja", "Explain what @{{ opens"} {
		f.wantOutput(uncached(task, Step("answer", "text", "A placeholder.")), `"A placeholder."`)
	}
}

func TestAScriptsOwnQuestionIsPaidForOnEveryRun(t *testing.T) {
	f := setUp(t)
	f.render("/review/{id}", func(r *http.Request) string {
		return `<p class="review">Review ` + r.PathValue("id") + ` is glowing</p>`
	})
	const task = "Is the review at SITE/review/@{{%s}} positive?"
	f.learn(fmt.Sprintf(task, "one"), `"yes"`, Goto("SITE/review/one"), Read("review", "Review one is glowing"),
		Step("ask", "name", "verdict", "question", "Is it positive?", "about", "found.review"), "yes", Finish("", "verdict"))
	result, err := f.run(fmt.Sprintf(task, "two"), "very")
	if err != nil || result.Cache != "HIT" || string(result.Output) != `"very"` || result.InputTokens != InputTokens || *result.LLMCostUSD != 0.0002 {
		t.Fatalf("%+v, %v", result, err)
	}
	wantIn(t, f.model.Requests()[len(f.model.Requests())-1].Question, "<data>\nReview two is glowing\n</data>")
	f.open("ROTE_MODEL", "none")
	f.fails(fmt.Sprintf(task, "two"), "this needs a model, and ROTE_MODEL is none")
}

func TestAComparisonIsComputedSoThatNewPricesNeedNoModel(t *testing.T) {
	f := setUp(t)
	var prices setting[[3]int]
	prices.set([3]int{310, 240, 280})
	f.page("/chosen", "")
	f.render("/{$}", func(*http.Request) (page string) {
		for i, name := range []string{"Aero", "Brisa", "Condor"} {
			page += fmt.Sprintf(`<article><h3>%s</h3><p>$%d</p><button onclick="fetch('/chosen?f=%[1]s')">Select</button></article>`, name, prices.get()[i])
		}
		return "<h1>Flights</h1><div>" + page + "</div>"
	})
	const computed, judged = "Select the cheapest flight on SITE/ @{{}}", "Choose the cheapest flight on SITE/ @{{}}"
	f.learn(computed, `"Brisa"`, Goto("SITE/"), ReadList("flights", "", "", "name", "Aero", "price", "$310"),
		Python(`cheapest = min(flights, key=lambda flight: number(flight["price"]))["name"]`), Click("Select (Brisa)"), Finish("", "cheapest"))
	// A model that compares by itself, and even calls that picking by name, gives a step that holds only for those prices.
	f.learn(judged, `"done"`, Goto("SITE/"), Click("Select (Brisa)"), Finish())
	f.rerun(judged, `"done"`)
	f.take("")
	prices.set([3]int{310, 290, 99})
	f.rerun(computed, `"Condor"`)
	f.impatient()
	f.fails(judged, "was chosen by comparing items, and they have changed")
	f.wantLog("GET /chosen", "GET /chosen f=Condor")
}

func TestARowIsChosenByItsValue(t *testing.T) {
	f := setUp(t)
	var names setting[[]string]
	names.set([]string{"Ann Reed", "Bob Stone", "Cat Diaz"})
	f.page("/opened", "")
	f.render("/{$}", func(*http.Request) (rows string) {
		for i, name := range names.get() {
			rows += fmt.Sprintf(`<tr><td>%s<td>%d days<td><button>Edit</button> <button onclick="fetch('/opened?row=%[2]d')">View</button>`, name, i)
		}
		return `<table><tr><th>Name<th>Away<th>Actions` + rows + `</table>`
	})
	const task = "On SITE/ view @{{%s}} and return the time away"
	f.learn(fmt.Sprintf(task, "Bob Stone"), `"1 days"`, Goto("SITE/"), Click("View (Bob Stone)"), Read("away", "1 days"), Finish("", "found.away"))
	f.wantNowhere("Bob Stone")
	f.take("")
	names.set([]string{"Cat Diazo", "Dev Patel", "Ann Reed", "Cat Diaz", "Dev Patel"})
	f.rerun(fmt.Sprintf(task, "Cat Diaz"), `"3 days"`)
	f.impatient()
	f.fails(fmt.Sprintf(task, "Bob Stone"), `no "View" button in a row with "Bob Stone"`)
	f.fails(fmt.Sprintf(task, "Dev Patel"), `2 "View" buttons in rows with "Dev Patel"`)
	f.wantLog("GET /opened", "GET /opened row=3")
}

func TestStepsReachIntoFramesAndShadowRoots(t *testing.T) {
	f := setUp(t)
	inner := newSite(t)
	inner.page("/did", "")
	inner.page("/{$}", `<pay-box><template shadowrootmode="open"><input aria-label="Card holder" id="who">
		<button onclick="const who = this.previousElementSibling.value; fetch('/did?who=' + who); out.textContent = who.length">Check</button>
		</template></pay-box><p>Length: <b id="out"></b>`)
	// Another host name makes the frame cross-site, and so a process of its own.
	f.page("/{$}", `<h1>Pay</h1><div style="height:1200px"></div><iframe title="Card" src="`+strings.Replace(inner.URL, "127.0.0.1", "localhost", 1)+`"></iframe>`)
	const task = "Check the card holder @{{%s}} on SITE/"
	f.learn(fmt.Sprintf(task, "Ada"), `"3"`, Goto("SITE/"), Type("Card holder", "Ada"), Click("Check"), Read("length", "3"), Finish("", "found.length"))
	inner.take("")
	f.rerun(fmt.Sprintf(task, "Grace"), `"5"`)
	wantIn(t, strings.Join(inner.take("GET /did"), ";"), "GET /did who=Grace")
}
