package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

// ticketRooms serves a page for each ticket, whose room has the ticket's number.
func (f *fixture) ticketRooms() {
	f.render("/ticket/{id}", func(r *http.Request) string { return `<h1>Ticket</h1><p>Room: <b>R-` + r.PathValue("id") + `</b>` })
}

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
	f.ticketRooms()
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

// twoLists serves a customer's orders and notes. A list has a second page if the customer's name ends in "order" or "note".
// The notes begin and end with the given markup, and each has the markup of note.
func (f *fixture) twoLists(notes, note, end string) {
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
			notes + strings.Replace(part("note", note), "END", end, 1)
	})
}

func TestAListIsNotRepeatedByThePagerOfAnother(t *testing.T) {
	f := setUp(t)
	f.twoLists("<div><ul>", "<li>%s", "</ul>")
	const task = "List the orders of @{{%s}} from all pages of SITE/customer"
	f.options.KeepBrowser = true // The browser's click is what takes the other pager.
	f.learn(fmt.Sprintf(task, "reorder"), `["order 0","order 1","order 2","order 3"]`, Goto("SITE/customer?name=reorder"),
		ReadList("orders", "", "Next", "number", "order 0"), Finish("", "orders"))

	f.fails(fmt.Sprintf(task, "denote"), "has turned another list")
}

func TestALoopDoesNotRepeatItsListByThePagerOfAnother(t *testing.T) {
	f := setUp(t)
	f.twoLists("<div>", "<p>%s</p>", "")
	f.install("Orders of @{{}}", `import json
from rote import page, params
page.goto("SITE/customer?name=" + params[0])
orders = []
while True:
    orders += page.extract("the orders", {"type": "array", "items": {"type": "string"}})
    if not page.act('click "Next"', optional=True):
        break
print(json.dumps(orders))`)
	if _, err := f.run("Orders of @{{reorder}}", `{"value":["order 0","order 1"]}`, Act("Next", "click", "")); err != nil {
		t.Fatal(err)
	}

	f.rerun("Orders of @{{reorder}}", `["order 0","order 1","order 2","order 3"]`)
	f.fails("Orders of @{{denote}}", "has turned another list")
}

func TestAHighlightedValueInANumberedLinkDoesNotTakeALongerTitle(t *testing.T) {
	f := setUp(t)
	f.render("/find", func(r *http.Request) string {
		query := r.FormValue("q")
		found := map[string]string{"Wet floor": `<a href="/ticket/10">#10 task %s now`, "Lost key": `<a href="/ticket/11">#11 task Re: %s now`}
		return `<h1>Search</h1><p>` + fmt.Sprintf(found[query], "<b>"+query+"</b>") + `</a>`
	})
	f.ticketRooms()
	const task = "Return the room of the ticket @{{%s}} from SITE/find"
	f.learn(fmt.Sprintf(task, "Wet floor"), `"R-10"`, Goto("SITE/find?q=Wet floor"), Click("#10 task Wet floor now"),
		Read("room", "R-10"), Finish("", "found.room"))

	f.impatient()
	f.fails(fmt.Sprintf(task, "Lost key"), "Lost key")
}

func TestTheTitleInARowThatAValuePicksIsThatRowsOwn(t *testing.T) {
	layouts := map[string]struct{ list, row string }{
		"table": {`<table><tr><th>Code<th>Title<th>Parent<th>%s</table>`, `<tr><td><span>%s</span><td>%s<td><a href="/ticket/1">Moving</a><td><a href="/edit">Edit</a>`},
		"cards": {`<ul>%s</ul>`, `<li><h3>%[2]s</h3><p><span>%[1]s</span></p><h3><a href="/ticket/1">Moving</a></h3>`},
	}
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.render("/tickets", func(*http.Request) string {
				var rows string
				for i, title := range []string{"Wet floor", "Slow wifi", "Lost key", "Jam"} {
					rows += fmt.Sprintf(layout.row, "OPS-"+title[:1], fmt.Sprintf(`<a href="/ticket/%d">%s</a>`, i+10, title))
				}
				rows += fmt.Sprintf(layout.row, "OPS-X", "Withheld")
				rows += fmt.Sprintf(layout.row, "OPS-Y", `<a href="/ticket/10">Wet floor</a> › Mop`)
				rows += fmt.Sprintf(strings.Replace(layout.row, "<span>", "Replaces <span>", 1), "OPS-Z", `<a href="/ticket/14">Dust</a>`)
				return `<h1>Tickets</h1>` + fmt.Sprintf(layout.list, rows)
			})
			f.ticketRooms()
			const task = "Return the room of @{{%s}} from SITE/tickets"
			f.learn(fmt.Sprintf(task, "OPS-S"), `"R-11"`, Goto("SITE/tickets"), Click("Slow wifi"), Read("room", "R-11"), Finish("", "found.room"))

			f.rerun(fmt.Sprintf(task, "OPS-W"), `"R-10"`)
			f.rerun(fmt.Sprintf(task, "OPS-J"), `"R-13"`)
			f.impatient()
			for _, code := range []string{"OPS-X", "OPS-Y", "OPS-Z"} {
				f.fails(fmt.Sprintf(task, code), fmt.Sprintf("no link in a row with %q", code))
			}
		})
	}
}

func TestACommandThatDiffersBetweenRowsKeepsItsName(t *testing.T) {
	f := setUp(t)
	f.render("/jobs", func(*http.Request) string {
		var rows string
		for i, command := range []string{"Halt", "Start", "Resume"} {
			rows += fmt.Sprintf(`<tr><td>job-%c<td><a href="/job/%d/%s">%[3]s</a>`, 'a'+i, i, command)
		}
		return `<h1>Jobs</h1><table><tr><th>Job<th>Command` + rows + `</table>`
	})
	f.render("/job/{id}/{command}", func(r *http.Request) string { return `<h1>Job</h1><p>Sent: <b>` + r.PathValue("command") + `ed</b>` })
	const task = "Stop @{{%s}} on SITE/jobs and return what was sent"
	f.learn(fmt.Sprintf(task, "job-a"), `"Halted"`, Goto("SITE/jobs"), Click("Halt"), Read("sent", "Halted"), Finish("", "found.sent"))

	f.impatient()
	f.fails(fmt.Sprintf(task, "job-b"), `no "Halt" link in a row with "job-b"`)
}

func TestANumberedTitleGoesByItsValueThoughTheTaskHasWordsOfItsRowAndColumn(t *testing.T) {
	f := setUp(t)
	f.render("/find", func(r *http.Request) string {
		markup := `<h1>Search</h1><table><tr><th>Ticket<th>State`
		for i, title := range []string{"Wet floor", "Slow wifi in Oslo", "Slow wifi"} {
			if strings.Contains(title, r.FormValue("q")) {
				markup += fmt.Sprintf(`<tr><td><a href="/ticket/%d">%[1]d. %s</a><td>Open`, i+10, title)
			}
		}
		return markup + `</table>`
	})
	f.ticketRooms()
	const task = "Find @{{%s}} on SITE/find, open that ticket and return its room"
	f.learn(fmt.Sprintf(task, "Wet floor"), `"R-10"`, Goto("SITE/find?q=Wet floor"), Click("10. Wet floor"),
		Read("room", "R-10"), Finish("", "found.room"))

	f.rerun(fmt.Sprintf(task, "Slow wifi"), `"R-12"`)
	f.impatient()
	f.fails(fmt.Sprintf(task, "Wet"), `no link with "Wet" in its name`)
}

func TestAPagerThatHasLostItsAddressHasNotBeenReplaced(t *testing.T) {
	f := setUp(t)
	f.render("/tasks", func(r *http.Request) string {
		owner := r.FormValue("owner")
		page, _ := strconv.Atoi(r.FormValue("skip"))
		pager := `<a><span hidden>Next</span><svg width=9 height=9></svg></a>`
		if owner == "ada" && page == 0 {
			pager = `<a href="/tasks?owner=ada&skip=1">Next</a>`
		}
		return fmt.Sprintf(`<h1>Tasks</h1><table><tr><th>Task<th>Room<tr><td>T-%da<td>North<tr><td>T-%[1]db<td>South</table><p>%s`, page+1, pager)
	})
	const task = "List the tasks of @{{%s}} from all pages of SITE/tasks"
	f.options.KeepBrowser = true
	f.learn(fmt.Sprintf(task, "ada"), `["T-1a","T-1b","T-2a","T-2b"]`, Goto("SITE/tasks?owner=ada"),
		ReadList("tasks", "", "Next", "task", "T-1a"), Finish("", "tasks"))

	f.rerun(fmt.Sprintf(task, "kai"), `["T-1a","T-1b"]`)
}
