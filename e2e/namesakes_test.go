package e2e

import (
	"fmt"
	"net/http"
	"slices"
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

func TestLetterCaseTellsRowsApartOnlyIfOneIsWrittenLikeTheValue(t *testing.T) {
	for name, steps := range map[string][]string{
		"a value": {Read("room", "R-1")},
		"a click": {Click("Open"), Read("room", "R-1")},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			names := []string{"Ada", "bob", "Bob"}
			f.render("/users", func(*http.Request) string {
				markup := `<h1>Users</h1><table><tr><th>Name<th>Room<th>Details`
				for i, name := range names {
					markup += fmt.Sprintf(`<tr><td>%s<td>R-%d<td><a href="/u/%[2]d">Open</a>`, name, i+1)
				}
				return markup + `</table>`
			})
			f.render("/u/{id}", func(r *http.Request) string { return `<h1>User</h1><p>Room: <b>R-` + r.PathValue("id") + `</b>` })
			const task = "Return the room of @{{%s}} from SITE/users"
			f.learn(fmt.Sprintf(task, "Ada"), `"R-1"`, slices.Concat([]string{Goto("SITE/users")}, steps, []string{Finish("", "found.room")})...)

			f.rerun(fmt.Sprintf(task, "ADA"), `"R-1"`)
			f.rerun(fmt.Sprintf(task, "bob"), `"R-2"`)
			f.rerun(fmt.Sprintf(task, "Bob"), `"R-3"`)
			f.impatient()
			f.fails(fmt.Sprintf(task, "BOB"), "BOB")
		})
	}
}
