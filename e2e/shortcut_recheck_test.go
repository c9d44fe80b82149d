package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rote/rote"
	. "github.com/rote/rote/internal/testkit/scripted"
)

const offerTask = "Return the price on SITE/offer @{{}}"

// learnOffer learns a page whose script loads another, which no reply names. It returns that file.
func (f *fixture) learnOffer() *setting[string] {
	f.t.Helper()
	f.page("/offer", `<h1>Desk</h1><p>Price: <b id="price">$200</b></p><script src="/loader.js"></script>`)
	f.file("/loader.js", `document.write("<script src=/sale.js></" + "script>")`)
	sale := f.file("/sale.js", `// There is no sale.`)
	f.learn(offerTask, `"$200"`, Goto("SITE/offer"), Read("price", "$200"), Finish("", "found.price"))
	wantIn(f.t, f.script(offerTask), "response.extract(")
	return sale
}

// recheck is a rerun for which the shortcut's time is up.
func (f *fixture) recheck(task, want string) rote.Result {
	f.t.Helper()
	f.open("ROTE_SHORTCUT_RECHECK", "1ns")
	result := f.rerun(task, want)
	f.open()
	return result
}

// forgetComparison makes a task's script one whose shortcut was compared long ago.
func (f *fixture) forgetComparison(task string) {
	f.t.Helper()
	f.install(task, strings.Replace(f.script(task), `"compared":"2`, `"compared":"1`, 1))
}

func TestARecheckEndsAShortcutThatDiffersFromTheBrowser(t *testing.T) {
	f := setUp(t)
	sale := f.learnOffer()
	sale.set(`price.textContent = "$150"`)

	result := f.recheck(offerTask, `"$150"`)
	wantIn(t, result.Warning, `it read "$200" where the browser read "$150"`, "check the results since")

	sale.set(`price.textContent = "$99.50"`)
	f.take("")
	if result := f.rerun(offerTask, `"$99.50"`); result.Warning != "" {
		t.Errorf("the next run warns again: %s", result.Warning)
	}
	f.wantLog("GET /offer", "GET /offer")
}

func TestARecheckRenewsAShortcutThatAgrees(t *testing.T) {
	f := setUp(t)
	f.learnOffer()
	f.forgetComparison(offerTask)

	f.take("")
	f.rerun(offerTask, `"$200"`)
	f.wantLog("GET /sale.js", "GET /sale.js")
	f.rerunAtOnce(offerTask, `"$200"`, "GET /offer", "GET /loader.js")
}

func TestARecheckLearnsWhatItsShortcutDoubts(t *testing.T) {
	f := setUp(t)
	f.page("/offer", `<h1>Desk</h1><p>Price: <b id="price">$200</b></p><script src="/app.js"></script>`)
	app := f.file("/app.js", `const version = 1`)
	f.learn(offerTask, `"$200"`, Goto("SITE/offer"), Read("price", "$200"), Finish("", "found.price"))
	f.forgetComparison(offerTask)
	app.set(`const version = 22`)

	f.rerun(offerTask, `"$200"`)
	wantIn(t, f.script(offerTask), `"compared":"1`)
	f.rerun(offerTask, `"$200"`)
	f.rerunAtOnce(offerTask, `"$200"`, "GET /offer", "GET /app.js")
}

func TestARecheckIsNotMisledByAValueThatChanges(t *testing.T) {
	f := setUp(t)
	var visits, step atomic.Int64
	f.render("/offer", func(*http.Request) string {
		return fmt.Sprintf(`<h1>Desk</h1><p>Price: <b id="price">$%d</b></p>`, 200+visits.Add(step.Load()))
	})
	f.learn(offerTask, `"$200"`, Goto("SITE/offer"), Read("price", "$200"), Finish("", "found.price"))
	step.Store(1)

	if result := f.recheck(offerTask, `"$201"`); result.Warning != "" {
		t.Errorf("the run warns: %s", result.Warning)
	}
	f.rerunWithNoBrowser(offerTask, `"$204"`, "GET /offer")
}

func TestTheBrowsersVisitIsTheFirstOfARecheck(t *testing.T) {
	f := setUp(t)
	var opened sync.Map
	opened.Store("ash", true)
	f.render("/mail", func(r *http.Request) string {
		if _, was := opened.LoadOrStore(r.FormValue("id"), true); !was {
			return `<h1>Mail</h1><p>State: <b class="state">unread</b></p>`
		}
		return `<h1>Mail</h1><p>State: <b class="state">seen</b></p>`
	})
	const task = "On SITE/, open the mail @{{%s}} and return its state"
	f.learn(fmt.Sprintf(task, "ash"), `"seen"`, Goto("SITE/mail?id=ash"), Read("state", "seen"), Finish("", "found.state"))

	f.recheck(fmt.Sprintf(task, "elm"), `"unread"`)
	f.options.KeepBrowser = true
	f.rerun(fmt.Sprintf(task, "oak"), `"unread"`)
}

func TestAShortcutIsUsedWithAWarningWhereNoBrowserCanRecheckIt(t *testing.T) {
	f := setUp(t)
	f.learnOffer()
	f.open("ROTE_SHORTCUT_RECHECK", "1ns", "ROTE_BROWSER", "/no/such/browser")
	wantIn(t, f.rerun(offerTask, `"$200"`).Warning, "due for a recheck")
}

func TestARecheckComparesValuesThatGoIntoAFile(t *testing.T) {
	f := setUp(t)
	sale := f.learnOffer()
	printing := "print(json.dumps(result, ensure_ascii=False))"
	wantIn(t, f.script(offerTask), printing)
	f.install(offerTask, strings.Replace(f.script(offerTask), printing, "from rote import files\nfiles.write(\"price.txt\", result)", 1))
	sale.set(`price.textContent = "$150"`)

	wantIn(t, f.recheck(offerTask, "null").Warning, "no longer used")
}

func TestAValueThatChangesDoesNotExcuseAnItemThatThePageHides(t *testing.T) {
	f := setUp(t)
	var visits, step atomic.Int64
	f.render("/offer", func(*http.Request) string {
		return fmt.Sprintf(`<h1>Shop</h1><ul><li><b>Desk</b> <i>$%d</i><li><b>Lamp</b> <i>$50</i></ul><script src="/loader.js"></script>`,
			200+visits.Add(step.Load()))
	})
	f.file("/loader.js", `document.write("<script src=/sale.js></" + "script>")`)
	sale := f.file("/sale.js", `// There is no sale.`)
	f.learn(offerTask, "", Goto("SITE/offer"), ReadList("products", "", "", "name", "Desk", "price", "$200"), Finish("", "products"))
	step.Store(1)
	sale.set(`document.querySelector("li:last-child").remove()`)

	wantIn(t, f.recheck(offerTask, `[{"name":"Desk","price":"$201"}]`).Warning, "no longer used")
}

func TestARecheckSendsNoCookieThatTheSiteHasReplaced(t *testing.T) {
	f := setUp(t)
	var token, step, stale atomic.Int64
	f.HandleFunc("/offer", func(w http.ResponseWriter, r *http.Request) {
		if sent, err := r.Cookie("token"); err == nil && sent.Value != fmt.Sprint(token.Load()) {
			stale.Add(1)
		}
		http.SetCookie(w, &http.Cookie{Name: "token", Value: fmt.Sprint(token.Add(step.Load())), MaxAge: 3600})
		fmt.Fprint(w, `<!doctype html><h1>Desk</h1><p>Price: <b id="price">$200</b></p>`)
	})
	f.options.Profile = "buyer"
	f.learn(offerTask, `"$200"`, Goto("SITE/offer"), Read("price", "$200"), Finish("", "found.price"))
	step.Store(1)

	f.recheck(offerTask, `"$200"`)
	f.rerunWithNoBrowser(offerTask, `"$200"`, "GET /offer")
	if token.Load() != 3 || stale.Load() > 0 {
		t.Errorf("of %d visits, %d had an old cookie", token.Load(), stale.Load())
	}
}

func TestARecheckDoesNotRepeatAScriptsOwnFetch(t *testing.T) {
	f := setUp(t)
	sale := f.learnOffer()
	f.page("/notify", "Sent.")
	printing := "print(json.dumps(result, ensure_ascii=False))"
	f.install(offerTask, strings.Replace(f.script(offerTask), printing, `fetch("SITE/notify?price=" + result[1:])`+"\n"+printing, 1))

	f.recheck(offerTask, `"$200"`)
	f.wantLog("GET /notify", "GET /notify price=200")

	sale.set(`price.textContent = "$150"`)
	f.recheck(offerTask, `"$150"`)
	f.wantLog("GET /notify", "GET /notify price=150")
}
