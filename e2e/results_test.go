package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

func TestALoneResultIsKnownByItsValueAndNotByItsNumberOrState(t *testing.T) {
	f := setUp(t)
	tickets := []string{"task: Wet floor (new)", "defect: Slow wifi in Oslo (new)", "defect: Slow wifi (closed)"}
	f.render("/find", func(r *http.Request) string {
		markup := `<h1>Search</h1><dl>`
		for i, ticket := range tickets {
			if strings.Contains(ticket, r.FormValue("q")) {
				markup += fmt.Sprintf(`<dt><a href="/ticket/%d"><span>#%[1]d</span>: %s</a><dd>Seen today.`, i+10, ticket)
			}
		}
		return markup + `</dl>`
	})
	f.render("/ticket/{id}", func(r *http.Request) string { return `<h1>Ticket</h1><p>Room: <b>R-` + r.PathValue("id") + `</b>` })
	const task = "Return the room of the ticket @{{%s}} from SITE/find"
	f.learn(fmt.Sprintf(task, "Wet floor"), `"R-10"`, Goto("SITE/find?q=Wet floor"), Click("#10: task: Wet floor (new)"),
		Read("room", "R-10"), Finish("", "found.room"))

	f.rerun(fmt.Sprintf(task, "Slow wifi in Oslo"), `"R-11"`)
	f.rerun(fmt.Sprintf(task, "Slow wifi"), `"R-12"`)
	f.impatient()
	f.fails(fmt.Sprintf(task, "Oslo"), `no link with "Oslo" in its name`)
}

func TestAPagerAboveAndBelowItsListIsOne(t *testing.T) {
	f := setUp(t)
	pagesOf := map[string]int{"ada": 2, "kai": 3}
	f.render("/tasks", func(r *http.Request) string {
		owner := r.FormValue("owner")
		page, _ := strconv.Atoi(r.FormValue("skip"))
		pager := fmt.Sprintf(`<div class="paging"><span><span>%d</span></span>`, page+1)
		if page+1 < pagesOf[owner] {
			pager += fmt.Sprintf(` <span class="next"><a href="/tasks?owner=%s&skip=%d">→</a></span>`, owner, page+1)
		}
		pager += `</div>`
		return fmt.Sprintf(`<h1>Tasks</h1><div>%s<table><tr><th>Task<th>Room<tr><td>T-%da<td>North<tr><td>T-%[2]db<td>South</table>%[1]s</div>`, pager, page+1)
	})
	const task = "List the tasks of @{{%s}} from all pages of SITE/tasks"
	f.learn(fmt.Sprintf(task, "ada"), `["T-1a","T-1b","T-2a","T-2b"]`, Goto("SITE/tasks?owner=ada"),
		ReadList("tasks", "", "→", "task", "T-1a"), Finish("", "tasks"))

	f.rerun(fmt.Sprintf(task, "kai"), `["T-1a","T-1b","T-2a","T-2b","T-3a","T-3b"]`)
}
