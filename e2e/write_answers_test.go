package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/rote/rote"
	. "github.com/rote/rote/internal/testkit/scripted"
)

// addsByScript serves a form whose button runs this code, in which post() sends the user's name to /add.
func (f *fixture) addsByScript(code string, answer func(w http.ResponseWriter, name string)) {
	f.page("/{$}", `<input id="user" aria-label="User"><button id="go">Go</button><p id="toast" role="status"></p><script>
		const post = () => fetch("/add", {method: "POST", body: JSON.stringify({user: user.value, at: performance.now()})});
		go.onclick = async () => {`+code+`}</script>`)
	f.HandleFunc("/add", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		answer(w, strings.Split(string(body), `"`)[3])
	})
	f.learn(member("anton"), `"done"`, Goto("SITE/"), Type("User", "anton"), clickWrite("Go"), Finish())
	f.withoutModel()
}

func TestThePagesOwnRetryOfAFailedWriteIsStopped(t *testing.T) {
	f := setUp(t)
	f.addsByScript(`while (!(await post()).ok) await new Promise((wake) => setTimeout(wake, 100)); toast.textContent = "Saved"`,
		func(w http.ResponseWriter, name string) {
			if name == "berta" {
				w.WriteHeader(http.StatusGatewayTimeout)
			}
		})
	f.take("")
	f.failsWith(rote.WriteUnknown, member("berta"), "kept from sending it again")
	f.wantLog("POST", "POST /add")
}

func TestAReplyCountsThoughThePageHasShownItsNoticeWithoutReadingIt(t *testing.T) {
	f := setUp(t)
	f.addsByScript(`toast.textContent = "Saved"; post()`, func(w http.ResponseWriter, name string) {
		if name == "nobody" {
			fmt.Fprint(w, `{"data":{"add":null}}`)
		} else {
			fmt.Fprintf(w, `{"data":{"add":{"id":%d}}}`, len(name))
		}
	})
	f.rerun(member("roberta"), `"done"`)
	f.failsWith(rote.WriteUnknown, member("nobody"), `{"add":null}`)
}

func TestAWizardDoesNotSendAValueThatTheSiteHasChanged(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<form action="/review"><input name="n" aria-label="Menge"><button>Weiter</button></form>`)
	f.render("/review", func(r *http.Request) string {
		count, _ := strconv.Atoi(r.FormValue("n"))
		return fmt.Sprintf(`<h1>Schritt 2</h1><p>Menge: %d</p><!-- --><form method="post" action="/buy"><button>Los</button></form>`, min(count, 5))
	})
	f.page("/buy", "<h1>Danke</h1>")
	buy := func(count string) string { return "Kaufe @{{" + count + "}} auf SITE/" }
	f.learn(buy("3"), `"done"`, Goto("SITE/"), Type("Menge", "3"), Click("Weiter"), clickWrite("Los"), Finish())
	f.withoutModel()
	f.rerun(buy("4"), `"done"`)
	f.take("")
	f.failsWith(rote.WriteNone, buy("40"), "Menge: 5")
	f.redesign("<!-- -->", `<p role="alert">Der Preis ist gestiegen</p>`)
	f.failsWith(rote.WriteNone, buy("4"), "Der Preis ist gestiegen")
	f.wantLog("POST")
}

func TestAPickerThatFindsNoMatchDoesNotSendItsDefault(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<form method="post" action="/add"><input type="hidden" id="who" name="who" value="1">
		<input aria-label="User" oninput="who.value = {anton: 17, berta: 23}[value] ?? who.value"><button>Go</button></form>`)
	f.page("/add", "<h1>Assigned</h1>")
	f.learn(member("anton"), `"done"`, Goto("SITE/"), Type("User", "anton"), clickWrite("Go"), Finish())
	f.withoutModel()
	f.rerun(member("berta"), `"done"`)
	f.failsWith(rote.WriteNone, member("nobody"), `"who" is still "1"`)
}

func TestANoticeMayNameTheRecordByAFieldOfItsForm(t *testing.T) {
	f := setUp(t)
	f.render("/people/{id}", func(r *http.Request) string {
		name := map[string]string{"11": "Anton", "12": "Berta"}[r.PathValue("id")]
		if r.Method == http.MethodPost {
			return `<p role="status">` + name + ` was updated</p>`
		}
		return `<form method="post"><input name="name" aria-label="Name" value="` + name + `"><button>Go</button></form>`
	})
	save := func(id string) string { return "Save SITE/people/@{{" + id + "}}" }
	f.learn(save("11"), `"done"`, Goto("SITE/people/11"), clickWrite("Go"), Finish())
	f.withoutModel()
	f.rerun(save("12"), `"done"`)
}

func TestASwitchThatIsOnAlreadyIsNotClickedOff(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<button role="switch" aria-checked="false" onclick="fetch('/flip', {method: 'POST'}); this.ariaChecked = true">Alerts</button>`)
	f.page("/flip", "")
	const task = "Turn on the alerts at @{{SITE/}}"
	f.learn(task, `"done"`, Goto("SITE/"), clickWrite("Alerts"), Finish())
	f.withoutModel()
	f.rerun(task, `"done"`)
	f.redesign(`"false"`, `"true"`)
	f.failsWith(rote.WriteNone, task, "checked already")
}

func TestAnAnswerIsKnownThoughThePageBeforeItNoLongerPreviewsIt(t *testing.T) {
	f := setUp(t)
	const record = `<p>Filed for review</p><table><tr><th>Reported by:<td>desk<tr><th>Owned by:<td>nobody</table>`
	f.page("/new", `<h1>New ticket</h1><form method="post" action="/tickets"><label>Summary <input name="summary"></label>
		<label>Priority <select name="priority" onchange="preview.hidden = !selectedIndex"><option>major<option>minor</select></label>
		<button>Create</button></form><div id="preview" hidden>`+record+`</div>`)
	f.render("POST /tickets", func(r *http.Request) string {
		if r.FormValue("summary") == "Spam" {
			return `<h1>Ticket</h1><p>Thank you.</p><p>Held back by the filter</p>` + record
		}
		return `<h1>Ticket</h1><p>Thank you.</p>` + record
	})
	const task = "On SITE/new, create the ticket @{{%s}} with the priority @{{%s}}"
	f.learn(fmt.Sprintf(task, "Leak", "minor"), "", Goto("SITE/new"), Type("Summary", "Leak"),
		Step("select", "element", "Priority", "option", "minor"), Step("click", "element", "Create", "pick", "name", "write", true), Finish())

	f.options.NoHeal = true
	f.rerun(fmt.Sprintf(task, "Draught", "major"), "")
	f.fails(fmt.Sprintf(task, "Spam", "major"), `it says "Held back by the filter"`)
}

func TestANewButtonIsADoubtWhereTheAnswerHasNothingElseThatIsNew(t *testing.T) {
	f := setUp(t)
	const preview = `<h1>Message</h1><p>Standard delivery</p>`
	f.page("/new", preview+`<form method="post" action="/send"><label>To <input name="to"></label><button>Send</button></form>`)
	f.render("POST /send", func(r *http.Request) string {
		if r.FormValue("to") == "ghost" {
			return preview + `<p><button>Send anyway</button>`
		}
		return preview
	})
	const task = "On SITE/new, send the message to @{{%s}}"
	f.learn(fmt.Sprintf(task, "sales"), "", Goto("SITE/new"), Type("To", "sales"), Step("click", "element", "Send", "pick", "name", "write", true), Finish())

	f.options.NoHeal = true
	f.rerun(fmt.Sprintf(task, "legal"), "")
	f.fails(fmt.Sprintf(task, "ghost"), `it says "Send anyway"`)
}
