package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

func TestStepsAfterAWriteKeepToTheRecordThatItHasAdded(t *testing.T) {
	f := setUp(t)
	var rows, lent setting[string]
	var drawsNewRow setting[bool]
	const older = `<tr><td>4101<td>Emma<td><a href="/loan?id=4101">View</a><tr><td>4102<td>Ulysses<td><a href="/loan?id=4102">View</a>`
	rows.set(older)
	drawsNewRow.set(true)
	f.render("/{$}", func(*http.Request) string {
		return `<h1>Loans</h1><form method="post" action="/lend"><label>Book <input name="book"></label><button>Lend</button></form>
			<table><tr><th>Number<th>Book<th>Actions` + rows.get() + `</table>`
	})
	f.HandleFunc("POST /lend", func(w http.ResponseWriter, r *http.Request) {
		lent.set(r.FormValue("book"))
		if drawsNewRow.get() {
			rows.set(`<tr><td>4103<td>` + r.FormValue("book") + `<td><a href="/loan?id=4103">View</a>` + older)
		}
		http.Redirect(w, r, "/done", http.StatusSeeOther)
	})
	f.render("/done", func(*http.Request) string {
		return `<h1>Saved</h1><p>You have lent ` + lent.get() + `.</p><table><tr><th>Number<th>Book<th>Actions` + rows.get() + `</table>`
	})
	f.page("/loan", "<h1>Loan</h1>")
	lend := []string{Goto("SITE/"), Type("Book", "Dune"), Step("click", "element", "Lend", "pick", "name", "write", true)}
	const reads, opens = "At SITE/ lend @{{%s}} and return the number", "At SITE/ lend @{{%s}} and view the loan"
	f.learn(fmt.Sprintf(reads, "Dune"), `{"number":"4103"}`, append(lend, Read("number", "4103"), Finish("number", "number"))...)
	rows.set(older)
	f.learn(fmt.Sprintf(opens, "Dune"), `"done"`, append(lend, Click("View (4103)"), Finish())...)

	f.impatient()
	rows.set(older)
	f.rerun(fmt.Sprintf(reads, "Emma"), `{"number":"4103"}`)
	rows.set(older)
	drawsNewRow.set(false)
	f.take("")
	f.fails(fmt.Sprintf(reads, "Emma"), "was there before the write")
	f.fails(fmt.Sprintf(opens, "Emma"), "was there before the write")
	f.wantLog("GET /loan")
}

func TestAListThatAnEarlierPageHasShownTellsWhichRecordsAreOld(t *testing.T) {
	f := setUp(t)
	var rows, lateRows setting[string]
	row := func(number, book, state string) string {
		return `<tr><td>` + number + `<td>` + book + `<td>` + state + `<td><a href="/loan?id=` + number + `">View</a>`
	}
	older := row("4102", "Emma", "Open") + row("4101", "Ulysses", "Open")
	f.render("/{$}", func(*http.Request) string {
		return `<h1>Loans</h1><a href="/new">New loan</a><table><tr><th>Number<th>Book<th>State<th>Actions` + rows.get() + `</table>`
	})
	f.page("/new", `<h1>Desk</h1><form method="post" action="/lend"><label>Book <input name="book"></label>
		<button>Lend</button><button formaction="/close">Close</button></form>`)
	f.HandleFunc("POST /lend", func(w http.ResponseWriter, r *http.Request) {
		rows.set(row("4103", r.FormValue("book"), "Open") + older)
		if late := lateRows.get(); late != "" {
			rows.set(late)
		}
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	f.HandleFunc("POST /close", func(w http.ResponseWriter, r *http.Request) {
		rows.set(row("4102", "Emma", "Closed") + row("4101", "Ulysses", "Open"))
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	write := func(button string) string { return Step("click", "element", button, "pick", "name", "write", true) }
	waysToForm := map[string]string{
		"At SITE/ follow the link, lend @{{%s}} and return the number": Click("New loan"),
		"At SITE/ open SITE/new, lend @{{%s}} and return the number":   Goto("SITE/new"),
	}
	for task, toForm := range waysToForm {
		rows.set(older)
		f.learn(fmt.Sprintf(task, "Dune"), `{"number":"4103"}`,
			Goto("SITE/"), toForm, Type("Book", "Dune"), write("Lend"), Read("number", "4103"), Finish("number", "number"))
	}
	const closes = "At SITE/ close the loan of @{{Emma}} and return its number"
	rows.set(older)
	f.learn(closes, `{"number":"4102"}`,
		Goto("SITE/"), Click("New loan"), Type("Book", "Emma"), write("Close"), Read("number", "4102"), Finish("number", "number"))

	f.impatient()
	f.rerun(closes, `{"number":"4102"}`) // A write that only edits a row may leave it as it was.
	for task := range waysToForm {
		rows.set(older)
		lateRows.set("")
		f.rerun(fmt.Sprintf(task, "Emma"), `{"number":"4103"}`)
		for _, late := range []string{older, strings.Replace(older, "Open", "Overdue", 1)} {
			rows.set(older)
			lateRows.set(late)
			f.fails(fmt.Sprintf(task, "Emma"), "was there before the write")
		}
	}
}
