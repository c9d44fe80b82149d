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
	tickets := []string{"task: Wet floor (new)", "defect: Slow wifi in Oslo (new)", "defect: Slow wifi (closed: fixed)",
		"task: Re: Lost key (new)", "task: Jam (Oslo) (new)", "wiki: Drill (draft)"}
	f.render("/find", func(r *http.Request) string {
		markup := `<h1>Search</h1><dl>`
		for i, ticket := range tickets {
			if strings.Contains(ticket, r.FormValue("q")) {
				kind := "ticket"
				if strings.HasPrefix(ticket, "wiki") {
					kind = "wiki"
				}
				markup += fmt.Sprintf(`<dt><a href="/%s/%d"><span>#%[2]d</span>: %s</a><dd>Seen today.`, kind, i+10, ticket)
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
	for _, value := range []string{"Lost key", "Jam", "Drill"} {
		f.fails(fmt.Sprintf(task, value), fmt.Sprintf("no link with %q in its name", value))
	}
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

func TestAListIsNotRepeatedByThePagerOfAnother(t *testing.T) {
	f := setUp(t)
	f.render("/customer", func(r *http.Request) string {
		name := r.FormValue("name")
		part := func(list, item string) string {
			page, _ := strconv.Atoi(r.FormValue(list))
			markup := fmt.Sprintf(item+item, fmt.Sprint(list, " ", 2*page), fmt.Sprint(list, " ", 2*page+1))
			if page == 0 && strings.HasSuffix(name, list) {
				return markup + fmt.Sprintf(`END<a href="/customer?name=%s&%s=1">Next</a></div>`, name, list)
			}
			return markup + "END</div>"
		}
		return `<h1>Customer</h1><div><table><tr><th>Order<th>Sum` + strings.Replace(part("order", `<tr><td>%s<td>$5`), "END", "</table>", 1) +
			`<div><ul>` + strings.Replace(part("note", `<li>%s`), "END", "</ul>", 1)
	})
	const task = "List the orders of @{{%s}} from all pages of SITE/customer"
	f.options.KeepBrowser = true // The browser's click is what takes the other pager.
	f.learn(fmt.Sprintf(task, "reorder"), `["order 0","order 1","order 2","order 3"]`, Goto("SITE/customer?name=reorder"),
		ReadList("orders", "", "Next", "number", "order 0"), Finish("", "orders"))

	f.fails(fmt.Sprintf(task, "denote"), "has turned another list")
}
