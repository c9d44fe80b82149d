package e2e

import (
	"fmt"
	"net/http"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

// directory serves the first page of a search for people. Only the results for Lee go on, with a second Lee.
func (f *fixture) directory() {
	found := map[string][]string{"Ada": {"Ada"}, "Kai": {"Kai", "Kaia", "Malakai"}, "Lee": {"Lee", "Leena", "Ashlee"}}
	f.render("/s", func(r *http.Request) string {
		markup := `<h1>People</h1><table><tr><th>Name<th>Phone`
		for i, name := range found[r.FormValue("q")] {
			markup += fmt.Sprintf(`<tr><td><a href="/p/%s">%[1]s</a><td>555-010%d`, name, i)
		}
		if r.FormValue("q") == "Lee" {
			return markup + `</table><a href="?q=Lee&more=yes">Vielä kolme</a>`
		}
		return markup + `</table>`
	})
	f.render("/p/{name}", func(r *http.Request) string {
		return `<h1>Person</h1><p>Desk: <b class="desk">D-` + r.PathValue("name") + `</b>`
	})
}

func TestAValueIsNotReadFromSearchResultsThatNowGoOn(t *testing.T) {
	f := setUp(t)
	f.directory()
	const task = "Return the phone of @{{%s}} from SITE/s"
	f.learn(fmt.Sprintf(task, "Ada"), `"555-0100"`, Goto("SITE/s?q=Ada"), Read("phone", "555-0100"), Finish("", "found.phone"))
	f.rerun(fmt.Sprintf(task, "Kai"), `"555-0100"`)

	f.options.NoHeal = true
	f.fails(fmt.Sprintf(task, "Lee"), "may have a namesake")

	f.options.NoHeal = false
	f.paid("HEALED", fmt.Sprintf(task, "Lee"), `"555-0100"`, `{"value":{"phone":"555-0100"}}`)
	f.rerun(fmt.Sprintf(task, "Lee"), `"555-0100"`)
}

func TestARowIsNotOpenedAmongSearchResultsThatNowGoOn(t *testing.T) {
	f := setUp(t)
	f.directory()
	const task = "Return the desk of @{{%s}} from SITE/s"
	f.learn(fmt.Sprintf(task, "Ada"), `"D-Ada"`, Goto("SITE/s?q=Ada"), Click("Ada"), Read("desk", "D-Ada"), Finish("", "found.desk"))
	f.rerun(fmt.Sprintf(task, "Kai"), `"D-Kai"`)

	f.options.NoHeal = true
	f.fails(fmt.Sprintf(task, "Lee"), "may have a namesake")
	f.wantLog("GET /p/Lee")

	f.options.NoHeal = false
	f.paid("HEALED", fmt.Sprintf(task, "Lee"), `"D-Lee"`, Instead("Lee"))
	f.rerun(fmt.Sprintf(task, "Lee"), `"D-Lee"`)
}

func TestTheModelHearsThatARowIsSoughtOnOnePage(t *testing.T) {
	f := setUp(t)
	f.directory()
	f.redesign("<a href=\"?q=Lee", "<a rel=next href=\"?q=Lee")
	const task = "Return the phone of @{{Lee}} from SITE/s"
	f.learn(task, `"555-0100"`, Goto("SITE/s?q=Lee"), Read("phone", "555-0100"), Finish("", "found.phone"))
	wantIn(t, f.lastQuestion(), "the list has further pages")
	f.rerun(task, `"555-0100"`)
}
