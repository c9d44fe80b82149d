package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

func TestAParameterNeverBecomesAConstantOfAClick(t *testing.T) {
	f := setUp(t)
	titles := []string{"Wet floor", "Slow wifi in Oslo", "Slow wifi", "Cold tap in Rome"}
	f.render("/find", func(r *http.Request) string {
		page := "<h1>Results</h1>"
		for i, title := range titles {
			if strings.Contains(title, r.FormValue("q")) {
				page += fmt.Sprintf(`<div class=hit><a href="/ticket/%d">%s</a></div>`, i, title)
			}
		}
		return page
	})
	f.render("/ticket/{id}", func(r *http.Request) string {
		id := int(r.PathValue("id")[0] - '0')
		return fmt.Sprintf(`<h1>%s <span>#%d</span></h1><button onclick="fetch('/seen?id=%[2]d')">Watch</button>`, titles[id], id)
	})
	f.page("/seen", "")
	const task = "Search SITE/find for @{{%s}} and watch that ticket"
	f.learn(fmt.Sprintf(task, "Wet floor"), `"done"`, Goto("SITE/find?q=Wet floor"), Click("Wet floor"), Click("Watch"), Finish())
	f.wantNowhere("Wet floor")
	f.take("")
	f.rerun(fmt.Sprintf(task, "Slow wifi"), `"done"`)
	f.impatient()
	f.fails(fmt.Sprintf(task, "Cold tap"), `no "Cold tap" link`)
	f.wantLog("GET /seen", "GET /seen id=2")
}

func TestAChoiceMadeForAValueIsRememberedForThatValue(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<div><a href="/to?l=de">Deutsch</a> <a href="/to?l=fr">Français</a> <a href="/to?l=it">Italiano</a></div>`)
	f.page("/to", "ok")
	const task = "Choose the language of @{{%s}} on SITE/"
	f.learn(fmt.Sprintf(task, "Germany"), `"done"`, Goto("SITE/"), Step("click", "element", "Deutsch", "pick", "params[0]", "write", false), Finish())
	f.paid("HEALED", fmt.Sprintf(task, "France"), `"done"`, Instead("Français"))
	f.take("")
	f.rerun(fmt.Sprintf(task, "Germany"), `"done"`)
	f.rerun(fmt.Sprintf(task, "France"), `"done"`)
	f.impatient()
	f.fails(fmt.Sprintf(task, "Italy"), "was chosen for another value")
	f.wantLog("GET /to", "GET /to l=de", "GET /to l=fr")
}

func TestAHealDoesNotChooseAControlThatWasThereAsAnother(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<p><a href="/to?by=mail">Sign in</a></p><p><a href="/to?by=partner">Sign in with a partner</a></p>`)
	f.page("/to", "ok")
	const task = "Sign in on SITE/ @{{}}"
	f.learn(task, `"done"`, Goto("SITE/"), Click("Sign in"), Finish())
	f.take("")
	f.redesign(">Sign in<", ">Enter<")
	f.fails(task, "the agent gave up", Instead("Sign in with a partner"), GiveUp("it is gone"))
	f.wantLog("GET /to")
	f.paid("HEALED", task, `"done"`, Instead("Enter"))
}

func TestAHeadingThatNamesTheChosenItemIsData(t *testing.T) {
	f := setUp(t)
	var first setting[string]
	first.set("Oak desk")
	f.render("/{$}", func(*http.Request) string {
		return fmt.Sprintf(`<ul><li><a href="/item">%s</a> <span>$10</span><li><a href="/">Bar stool</a> <span>$12</span></ul>`, first.get())
	})
	f.render("/item", func(*http.Request) string {
		return `<section><h2>` + first.get() + `</h2><button onclick="fetch('/seen')">Compare</button></section>`
	})
	f.page("/seen", "")
	const task = "Compare the first item on SITE/ @{{}}"
	f.learn(task, `"done"`, Goto("SITE/"), Step("click", "element", "Oak desk", "pick", "position", "write", false), Click("Compare"), Finish())
	first.set("Red lamp")
	f.take("")
	f.rerun(task, `"done"`)
	f.wantLog("GET /seen", "GET /seen")
}

func TestTheModelHearsThatAFieldNamedForAValueIsRenamed(t *testing.T) {
	f := setUp(t)
	f.page("/card", `<h1>Card</h1><table><tr><th>Kind<th>Entry<tr><td>phone<td>555-0100<tr><td>room<td>R-7</table>`)
	const task = "Return the entry @{{%s}} of SITE/card"
	f.learn(fmt.Sprintf(task, "phone"), `"555-0100"`, Goto("SITE/card"), Read("phone", "555-0100"), Finish("", "found.value"))
	wantIn(t, f.lastQuestion(), `the field "phone" is called "value"`)
}
