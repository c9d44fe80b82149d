package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rote/rote"
	. "github.com/rote/rote/internal/testkit/scripted"
)

func lookUp(value string) string { return fmt.Sprintf(lookupTask, value) }

func TestAMovedElementIsRepairedWithNoModel(t *testing.T) {
	f := setUp(t)
	f.options.KeepBrowser = true // The field that moves is only in the browser's steps.
	f.learnLookup()
	if result := f.rerun(lookUp("ash"), `"find ash"`); result.Repairs != 0 {
		t.Errorf("an unchanged page needed %d repairs", result.Repairs)
	}
	f.redesign(`<form`, `<h1>New look</h1><form`, `<input name="q"`, `<input id="query" class="wide" name="q"`)
	if result := f.rerun(lookUp("elm"), `"find elm"`); result.Repairs != 1 {
		t.Errorf("one element has changed, and the run had %d repairs", result.Repairs)
	}
}

func TestAHealedStepIsSavedWithAllTheOthers(t *testing.T) {
	f := setUp(t)
	f.page("/did", "")
	f.page("/{$}", `<body onclick="n.textContent++; fetch('/did?step=' + event.target.id)"><p id="n">0</p>
		<button id="1">One</button><button id="2">Two</button><button id="3">Three</button><button id="4">Four</button><button id="5">Five</button>`)
	const task = "Click One, Two, Three, Four and Five on SITE/ @{{}}"
	all := []string{"GET /did step=1", "GET /did step=2", "GET /did step=3", "GET /did step=4", "GET /did step=5"}
	f.learn(task, `"done"`, Goto("SITE/"), Click("One"), Click("Two"), Click("Three"), Click("Four"), Click("Five"), Finish())
	found, _ := f.engine.Script(t.Context(), "", f.fill(task))
	if err := os.WriteFile(found.Path, []byte(strings.Replace(f.script(task), `"done"`, `"all five"  # my words`, 1)), 0o600); err != nil {
		t.Fatal(err)
	}

	f.redesign(">Three<", ">Third<")
	f.take("")
	healed := f.paid("HEALED", task, `"all five"`, Instead("Third"))
	wantIn(t, healed.Healed, `no "Three" button`, `"Third" button`)
	f.wantLog("GET /did", slices.Concat(all, all[:4])...) // The run, and its proof, which leaves out a last click.

	f.open()
	for _, look := range [][]string{{">Three<", ">Third<"}, nil} {
		f.redesign(look...)
		f.rerun(task, `"all five"`)
		f.wantLog("GET /did", all...)
	}
	wantIn(t, f.script(task), "# my words")
	if reasons := f.reasons(task); len(reasons) != 3 || reasons[1] != "edited by hand" || !strings.Contains(reasons[2], `healed: click the "Three" button: no "Three" button`) {
		t.Errorf("the versions are %q", reasons)
	}
}

func TestAModelCannotHealAStepOntoTheWrongElement(t *testing.T) {
	f := setUp(t, "ROTE_HEAL_TRIES", "9")
	f.page("/did", "")
	f.page("/{$}", `<body onclick="event.target.id && fetch('/did?what=' + event.target.id)" oninput="fetch('/did?what=' + event.target.name)">
		<input name="user" aria-label="User"><input name="pin" type="password" aria-label="PIN"><input name="note" aria-label="Note">
		<table><tr><th>Name<th>Actions<tr><td>Ann Reed<td><button id="ann">View</button><tr><td>Bob Stone<td><button id="bob">View</button></table>`)
	f.options.Secrets = map[string]string{"pin": "hunter2hunter2"}
	const task = "On SITE/ enter the user @{{ada}} and the pin, and view @{{Bob Stone}}"
	f.learn(task, `"done"`, Goto("SITE/"), Type("User", "ada"), Type("PIN", "<secret>pin</secret>"), Click("View (Bob Stone)"), Finish())
	for _, c := range []struct{ old, choice, why, never string }{
		{`<input name="user" aria-label="User">`, "PIN", "which another step is for", "pin"},
		{`<input name="pin" type="password" aria-label="PIN">`, "Note", "would show the password", "note"},
		{`<button id="bob">View</button>`, "View", "the model chose the", "ann"},
	} {
		f.redesign(c.old, "")
		f.take("")
		f.fails(task, "the agent gave up", Instead(c.choice), GiveUp("it is gone"))
		wantIn(t, f.progress.get(), c.why)
		f.wantLog("GET /did what=" + c.never)
	}
	// No one can tell which of two such rows is meant, so no model is asked.
	f.redesign("Ann Reed", "Bob Stone")
	f.fails(task, `2 "View" buttons in rows with "Bob Stone"`)
	// Nor has a site changed that merely lacks a row.
	f.redesign("Bob Stone", "Cat Diaz")
	f.fails(task, `the list is there, and the page does not have "Bob Stone"`)
	if reasons := f.reasons(task); len(reasons) != 1 {
		t.Errorf("failed heals have made versions: %q", reasons)
	}
}

func TestAValueThatATableLacksIsNoBreak(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<table><tr><th>Part<th>Weight<tr><td>Bolt<td>5 g<tr><td>Nut<td>2 g</table>`)
	const task = "Get the weight of @{{%s}} on SITE/"
	f.learn(fmt.Sprintf(task, "Nut"), `"2 g"`, Goto("SITE/"), Read("weight", "2 g"), Finish("", "found.weight"))
	f.fails(fmt.Sprintf(task, "Washer"), `the list is there, and the page does not have "Washer"`)
	f.redesign("<th>Part", "<th>Article")
	f.fails(fmt.Sprintf(task, "Washer"), "the agent gave up", `{"value":{"weight":"5 g"}}`, GiveUp("there is none"))
	wantIn(t, f.progress.get(), "do not stand in a row with %item%")
}

func TestAnOutageIsReportedAndTheScriptIsKept(t *testing.T) {
	f := setUp(t)
	f.options.KeepBrowser = true // One request for the answer would not pass the page that fails.
	f.lookup()
	var answer setting[func(http.ResponseWriter)]
	f.HandleFunc("/gate", func(w http.ResponseWriter, r *http.Request) {
		if fail := answer.get(); fail != nil {
			fail(w)
		} else {
			http.Redirect(w, r, "/", http.StatusFound)
		}
	})
	const task, fetching = "Look up @{{oak}} on SITE/gate", "Fetch SITE/gate @{{}}"
	f.learn(task, `"find oak"`, Goto("SITE/gate"), Type("Search", "oak"), Click("Find"), Read("answer", "find oak"), Finish("", "found.answer"))
	f.install(fetching, "from rote import fetch\nprint(fetch('SITE/gate').text.split('action=')[1][:7])")
	before := f.script(task)
	status := func(code int) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) { http.Error(w, "no", code) }
	}
	for reason, fail := range map[string]func(http.ResponseWriter){
		"the site is failing (500)":         status(http.StatusInternalServerError),
		"limits the rate of requests (429)": status(http.StatusTooManyRequests),
		"the site refuses access (403)":     status(http.StatusForbidden),
		"the site cannot be reached":        func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
	} {
		answer.set(fail)
		f.fails(task, reason)
		f.fails(fetching, reason)
	}
	answer.set(func(w http.ResponseWriter) { fmt.Fprint(w, "<h1>Down for maintenance</h1>") })
	f.fails(task, `the site is failing, and says "Down for maintenance"`)
	answer.set(nil)
	if f.rerun(task, `"find oak"`); f.script(task) != before {
		t.Errorf("the script has changed to:\n%s", f.script(task))
	}
}

const banner = `<div style="position:fixed;inset:0;background:#eee"><p>We use cookies.</p>
	<button onclick="fetch('/consent', {method: 'POST'}); this.parentNode.remove()">Accept all</button></div>`

func TestAPopupThatComesAndGoesEndsUpAsAHitBothWays(t *testing.T) {
	with := []string{"<form", banner + "<form"}
	search := []string{Type("Search", "oak"), Click("Find"), Read("answer", "find oak"), Finish("", "found.answer")}
	for name, c := range map[string]struct {
		learned, later, steps []string
		cure                  string
	}{
		"learned with it":    {with, nil, []string{Goto("SITE/"), Click("Accept all"), Purpose("notice")}, Instead("(skip)")},
		"learned without it": {nil, with, []string{Goto("SITE/")}, Closing("Accept all")},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.options.KeepBrowser = true // Only a browser meets the popup.
			f.lookup()
			f.page("/consent", "")
			f.redesign(c.learned...)
			f.learn(lookUp("oak"), `"find oak"`, slices.Concat(c.steps, search)...)
			f.redesign(c.later...)
			f.paid("HEALED", lookUp("elm"), `"find elm"`, c.cure)
			f.take("")
			for _, look := range [][]string{with, nil} {
				f.redesign(look...)
				f.rerun(lookUp("ash"), `"find ash"`)
			}
			f.wantLog("POST", "POST /consent")
		})
	}
}

func TestSearchesThatFindNothingAskAModelOnceAtMost(t *testing.T) {
	for name, c := range map[string]struct {
		empty func(query string) string
		cache string
		steps []string
	}{
		"a notice in the list's place": {
			func(query string) string {
				return "<p>No results for " + query + ".</p><h2>Popular</h2>" + items("Mug "+strconv.Itoa(len(query)), "Pen")
			},
			"HEALED", []string{`{"value":[]}`},
		},
		"a list with no items": {func(string) string { return `<ul class="items"></ul>` }, "HIT", nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.render("/s", func(r *http.Request) string {
				if query := r.FormValue("q"); strings.HasPrefix(query, "z") {
					return "<h1>Shop</h1>" + c.empty(query)
				}
				return "<h1>Shop</h1>" + items(r.FormValue("q")+" A1", r.FormValue("q")+" B1")
			})
			f.learnPaged(`["oak A1","oak B1"]`, "")
			code, _, _ := strings.Cut(f.script(fmt.Sprintf(pagedTask, "")), "# ---")
			f.paid(c.cache, fmt.Sprintf(pagedTask, "zzz"), `[]`, c.steps...)
			f.rerun(fmt.Sprintf(pagedTask, "zebra"), `[]`)
			f.rerun(fmt.Sprintf(pagedTask, "zinc bolt"), `[]`)
			f.rerun(fmt.Sprintf(pagedTask, "elm"), `["elm A1","elm B1"]`)
			wantIn(t, f.script(fmt.Sprintf(pagedTask, "")), code)
		})
	}
}

func TestEachBranchOfTheDataEndsUpAsAHit(t *testing.T) {
	for _, method := range []string{"get", "post"} {
		t.Run(method, func(t *testing.T) {
			f := setUp(t)
			f.page("/{$}", `<form method="`+method+`" action="/pay"><input name="amount" aria-label="Amount"><button>Go</button></form>`)
			f.render("/pay", func(r *http.Request) string {
				if amount, _ := strconv.Atoi(r.FormValue("amount")); amount > 500 {
					return fmt.Sprintf(`<h1>Declined</h1><p>Over by <b class="excess">%d</b></p>`, amount-500)
				}
				return `<h1>Approved</h1><a href="/receipt?amount=` + r.FormValue("amount") + `">Receipt</a>`
			})
			f.render("/receipt", func(r *http.Request) string { return `<p class="code">R` + r.FormValue("amount") + `-OK</p>` })
			pay := func(amount int) string { return fmt.Sprintf("Pay @{{%d}} on SITE/ and return the outcome", amount) }
			var judged []string // A new answer to a write is judged, and so are the steps after it when they first run.
			if method == "post" {
				judged = []string{Right}
			}
			f.learn(pay(120), `{"code":"R120-OK"}`,
				Goto("SITE/"), Type("Amount", "120"), Click("Go"), Click("Receipt"), Read("code", "R120-OK"), Finish("code", "found.code"))
			f.paid("HEALED", pay(917), `{"excess":"417"}`,
				slices.Concat(judged, []string{Instead("(none)"), Read("excess", "417"), Finish("excess", "found.excess"), Right})...)
			f.paid("HIT", pay(133), `{"code":"R133-OK"}`, judged...)
			f.paid("HIT", pay(801), `{"excess":"301"}`, judged...)
			f.take("")
			f.rerun(pay(250), `{"code":"R250-OK"}`)
			f.rerun(pay(650), `{"excess":"150"}`)
			f.wantLog(strings.ToUpper(method)+" /pay", strings.ToUpper(method)+" /pay amount=250", strings.ToUpper(method)+" /pay amount=650")
			wantIn(t, f.script(pay(0)), "from rote import branch, page, params\n", "try:\n    page.act('click the \"Receipt\" link')", "\nexcept branch(1):\n    found = page.extract(")

			// A page that is like neither is not taken for the branch's.
			f.redesign(">Receipt<", ">Invoice<")
			f.paid("HEALED", pay(300), `{"code":"R300-OK"}`, Instead("Invoice"))
		})
	}
}

func TestAHeadingThatBecomesADivGivesItsExactText(t *testing.T) {
	f := setUp(t)
	f.render("/{name}", func(r *http.Request) string {
		return `<main><h1>Guide to ` + r.PathValue("name") + `s</h1><p>All about them, at length.</p></main>`
	})
	const task = "Return the heading of SITE/@{{%s}}"
	f.learn(fmt.Sprintf(task, "oak"), `"Guide to oaks"`, Goto("SITE/oak"), Read("heading", "Guide to oaks"), Finish("", "found.heading"))
	f.redesign("<h1>", `<div class="headline">`, "</h1>", "</div>")
	healed := f.paid("HEALED", fmt.Sprintf(task, "elm"), `"Guide to elms"`, `{"value":{"heading":"Guide to elms"}}`)
	wantIn(t, healed.Healed, `"heading" is not on the page`)
	f.rerun(fmt.Sprintf(task, "yew"), `"Guide to yews"`)
	f.wantNowhere("elms", "yews")
}

// together runs a task at once with each of 20 values, and returns how many runs had each outcome.
func (f *fixture) together(runs int, task, want string) map[string]int {
	var all sync.WaitGroup
	outcomes := make([]string, runs)
	for i := range outcomes {
		all.Go(func() {
			value := fmt.Sprintf("item%c", 'a'+i)
			result, err := f.engine.Run(f.t.Context(), f.fill(fmt.Sprintf(task, value)), f.options)
			if outcomes[i] = result.Cache; err != nil || string(result.Output) != fmt.Sprintf(want, value) {
				f.t.Errorf("%s gave %s, %v", value, result.Output, err)
			}
		})
	}
	all.Wait()
	counts := map[string]int{}
	for _, outcome := range outcomes {
		counts[outcome]++
	}
	return counts
}

func TestRunsThatMissOrBreakTogetherShareOneAgentRun(t *testing.T) {
	f := setUp(t)
	var key setting[string]
	f.HandleFunc("/api", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{%q: "%s!"}`, key.get(), r.FormValue("q"))
	})
	const task = "Fetch SITE/api?q=@{{%s}} and return the answer"
	for _, c := range []struct{ key, outcome string }{{"answer", "MISS"}, {"reply", "HEALED"}} {
		key.set(c.key)
		f.model.Say(Fetch(`«Task: Fetch (\S+)»`), Finish("", "data."+c.key))
		if counts := f.together(20, task, `"%s!"`); counts[c.outcome] != 1 || counts["HIT"] != 19 || f.model.Left() != 0 {
			t.Errorf("the outcomes are %v, and %d replies were not asked for", counts, f.model.Left())
		}
	}
	if reasons := f.reasons(fmt.Sprintf(task, "")); len(reasons) != 2 {
		t.Errorf("the versions are %q", reasons)
	}
}

func TestRepeatedFailedHealsPauseHealing(t *testing.T) {
	f := setUp(t, "ROTE_HEAL_TRIES", "2")
	const task = "Say @{{}}"
	f.install(task, "print('partial')\nraise KeyError('price')")
	if result := f.fails(task, "KeyError: 'price'; the agent could not heal it: the agent gave up: lost", GiveUp("lost")); string(result.Output) != `"partial"` {
		t.Errorf("a failed heal gave the output %s", result.Output)
	}
	f.fails(task, "healing is paused until", GiveUp("lost"))
	f.wantState("paused")
	f.fails(task, "after 2 failed heals in a row; `rote scripts resume")
	if err := f.engine.ResumeHealing(t.Context(), "", task); err != nil {
		t.Fatal(err)
	}
	f.wantState("ready")
	f.fails(task, "the agent gave up: again", GiveUp("again"))
}

func TestAScriptsOwnVerdictsAreNotHealed(t *testing.T) {
	f := setUp(t, "ROTE_STEP_TIMEOUT", "3s")
	f.lookup()
	for code, reason := range map[string]string{"assert 1 > 2, 'too few'": "too few", "from rote import secret\nsecret('pin')": `no secret named "pin"`} {
		f.install("Test @{{}}", code)
		f.fails("Test @{{}}", reason)
	}
	f.install("Try @{{}}", "from rote import *\npage.goto('SITE/')\ntry:\n    page.act('click Lucky')\n    print('clicked')\nexcept Error:\n    print('absent')")
	f.paid("HIT", "Try @{{}}", `"clicked"`, Act("Lucky", "click", ""))
	f.redesign(">Lucky<", ">Other<")
	f.rerun("Try @{{}}", `"absent"`)
}

func TestRollingBackGoesFurtherEachTimeAndLosesNothing(t *testing.T) {
	f := setUp(t)
	const task = "Say @{{}}"
	for _, word := range []string{"one", "two", "three"} {
		f.install(task, "print('"+word+"')")
	}
	rollBack := func(number int) (rote.ScriptVersion, error) {
		return f.engine.RollBackScript(t.Context(), "", task, number)
	}
	for _, c := range []struct {
		number int
		want   string
	}{{0, `"two"`}, {0, `"one"`}, {3, `"three"`}} {
		if _, err := rollBack(c.number); err != nil {
			t.Fatal(err)
		}
		f.rerun(task, c.want)
	}
	if _, err := rollBack(9); err == nil || !strings.Contains(err.Error(), "it has 1 to 6") {
		t.Errorf("a version that is not there gives %v", err)
	}
}

func TestADialogThatDoesMoreThanCloseSendsNothing(t *testing.T) {
	for name, answer := range map[string]string{"said to": Instead("OK"), "taken for a notice": Closing("OK")} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.options.KeepBrowser = true // Only a browser meets the dialog.
			f.learnLookup()
			f.page("/plan/renew", "")
			f.redesign("<form", `<div role=dialog style="position:fixed;inset:0;background:#eee"><p>Renew your plan for $99?</p>
				<button onclick="fetch('/plan/renew', {method: 'POST'}); this.parentNode.remove()">OK</button></div><form`)
			f.take("")
			f.fails(lookUp("elm"), "it asks for money", answer, GiveUp("it asks for money"))
			f.wantLog("POST")
		})
	}
}

func TestAnOptionalStepLeavesAnotherControlOfItsNameAlone(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<form action="/offer"><input name="q" aria-label="Search"><button>Find</button></form>`)
	f.page("/consent", "")
	f.page("/offer", `<div><p>Sell your car for $100?</p><button onclick="fetch('/sold')">Accept</button></div><a href="/terms">Terms</a>`)
	f.page("/terms", "<h1>Our terms</h1>")
	f.learn(lookUp("oak"), `"Our terms"`, Goto("SITE/"), Type("Search", "oak"), Click("Find"), Click("Terms"), Read("h1", "Our terms"), Finish("", "found.h1"))
	f.redesign("<form", strings.Replace(banner, "Accept all", "Accept", 1)+"<form")
	f.paid("HEALED", lookUp("elm"), `"Our terms"`, Closing("Accept"))
	f.redesign(">Terms<", ">Conditions<")
	f.take("")
	f.paid("HEALED", lookUp("ash"), `"Our terms"`, Instead("Conditions"))
	f.wantLog("GET /sold")
}

func TestABranchIsNotTakenOnAnotherPageWithItsHeading(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<form action="/claim"><input name="amount" aria-label="Amount"><button>Go</button></form>`)
	f.render("/claim", func(r *http.Request) string {
		if len(r.FormValue("amount")) > 3 {
			return `<h1>Claim</h1><p class="state">Declined by the bank</p>`
		}
		return `<h1>Claim</h1><p class="state">Approved</p><a href="/receipt">Receipt</a>`
	})
	f.page("/receipt", `<p class="code">Paid in full</p>`)
	claim := func(amount int) string {
		return fmt.Sprintf("Look up a claim of @{{%d}} on SITE/ and return the outcome", amount)
	}
	f.learn(claim(120), `"Paid in full"`, Goto("SITE/"), Type("Amount", "120"), Click("Go"), Click("Receipt"), Read("code", "Paid in full"), Finish("", "found.code"))
	f.paid("HEALED", claim(9170), `"Declined by the bank"`, Instead("(none)"), Read("state", "Declined by the bank"), Finish("", "found.state"))
	f.redesign(">Receipt<", ">Invoice<")
	f.paid("HEALED", claim(250), `"Paid in full"`, Instead("Invoice"))
}

func TestAHealedStepMustSendAsTheOldOneDid(t *testing.T) {
	f := setUp(t)
	f.options.KeepBrowser = true // The step to heal is a click.
	f.page("/{$}", `<form method="post" action="/find"><input name="q" aria-label="Search"><button>Find</button></form><a href="/help">Help</a>`)
	f.page("/find", "<h1>Found</h1>")
	f.page("/help", "<h1>Guide</h1>")
	f.learn(lookUp("oak"), `"Found"`, Goto("SITE/"), Type("Search", "oak"), Click("Find"), `{"purpose":"search"}`, Read("h1", "Found"), Finish("", "found.h1"))
	f.redesign(">Find<", ">Go<", ">Help<", ">Guide<")
	f.fails(lookUp("elm"), "sent nothing", Instead("Guide"), GiveUp("this is the guide"))
}
