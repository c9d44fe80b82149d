package recipe

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// loans is a page with a notice, unless that is "", and a row for each text such as "7 Dune Kai 60".
func loans(notice string, rows ...string) string {
	markup := `<table><tr><th>ID<th>Book<th>Borrower<th>Days`
	for _, row := range rows {
		id, rest, _ := strings.Cut(row, " ")
		markup += `<tr><td class="id"><a href="/loan">` + id + `</a><td>` + strings.ReplaceAll(rest, " ", "<td>")
	}
	if notice != "" {
		markup = `<p role="status">Loan <b>` + notice + `</b> was added.</p>` + markup
	}
	return markup + "</table>"
}

func loanOf(values string) words.Vars {
	parts := strings.Fields(values)
	return words.Vars{"book": parts[0], "borrower": parts[1], "days": parts[2]}
}

// learnLoan learns the number 15 as the agent does, for the loan of Dune to Kai for 60 days.
func learnLoan(markup, task string, afterWrite bool) (*Recipe, error) {
	parsed, _ := schema.Parse([]byte(text))
	learned, err := Learn(Example{
		Page: page(markup), Instruction: task, Vars: loanOf("Dune Kai 60"), Shape: parsed.Shape, Value: "15",
		Sample: true, Sifted: true, AfterWrite: afterWrite,
	})
	if err != nil {
		return nil, err
	}
	stored := &Recipe{}
	return stored, json.Unmarshal(schema.Encode(learned), stored)
}

func TestARowIsFoundByAllOfTheValuesThatItHad(t *testing.T) {
	type rerun struct{ values, markup, want string }
	for name, c := range map[string]struct {
		task       string
		afterWrite bool
		learn      string
		reruns     []rerun
	}{
		"a written record among its likes": {"add a loan and return its number", true, loans("", "15 Dune Kai 60", "9 Dune Ada 30"), []rerun{
			{"Dune Uma 5", loans("", "15 Dune Kai 60", "9 Dune Ada 30", "16 Dune Uma 5"), `"16"`},
			{"Dune Kai 5", loans("", "15 Dune Kai 60", "16 Dune Kai 5"), `"16"`},
			{"Dune Kai 5", loans("", "15 Dune Kai 60", "9 Emma Ada 30"), "miss"},
			{"Dune Kai 60", loans("", "15 Dune Kai 60", "16 Dune Kai 60"), "miss"},
		}},
		"a written record that was alone": {"add a loan and return its number", true, loans("", "15 Dune Kai 60"), []rerun{
			{"Dune Uma 5", loans("", "15 Dune Kai 60", "16 Dune Uma 5"), `"16"`},
		}},
		"a notice beside the list": {"add a loan and return its number", true, loans("15", "15 Dune Kai 60", "9 Emma Ada 30"), []rerun{
			{"Dune Kai 60", loans("16", "15 Dune Kai 60", "16 Dune Kai 60"), `"16"`},
			{"Dune Kai 60", loans("16", "15 Dune Kai 60", "9 Emma Ada 30"), "miss"},
			{"Dune Kai 60", loans("17", "15 Dune Kai 60", "16 Dune Kai 60"), "miss"},
		}},
		"a record that is only read": {"the number of the loan", false, loans("", "15 Dune Kai 60", "9 Emma Ada 30"), []rerun{
			{"Emma Ada 30", loans("", "15 Dune Kai 60", "9 Emma Ada 30"), `"9"`},
			{"Emma Ada 60", loans("", "15 Dune Kai 60", "9 Emma Ada 30"), "miss"},
			{"Emma Kai 60", loans("", "15 Dune Kai 60", "9 Emma Ada 30"), "miss"},
		}},
		"the first that is asked for": {"the number of the first such loan", false, loans("", "15 Dune Kai 60", "9 Dune Kai 60"), []rerun{
			{"Emma Ada 30", loans("", "15 Dune Kai 60", "8 Emma Ada 30", "7 Emma Ada 30"), `"8"`},
		}},
	} {
		r, err := learnLoan(c.learn, c.task, c.afterWrite)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		for _, each := range c.reruns {
			if got := reading(r, each.markup, loanOf(each.values)); got != each.want {
				t.Errorf("%s: for %s got %s, want %s, from %s", name, each.values, got, each.want, each.markup)
			}
		}
	}
}

func TestTheFirstOfTwinRowsIsNotLearnedByChance(t *testing.T) {
	twins := loans("", "15 Dune Kai 60", "9 Dune Kai 60")
	for task, afterWrite := range map[string]bool{"the number of the loan": false, "add a loan by first name, and return its number": true} {
		if _, err := learnLoan(twins, task, afterWrite); err == nil || !strings.Contains(err.Error(), "one of several rows") {
			t.Errorf("%s: got the error %v", task, err)
		}
	}
}

func TestAMissSaysWhetherTheRowOrItsValueIsMissing(t *testing.T) {
	row := &Row{Tag: "tr", Cell: Rule{By: byColumn, Key: "Title"}, Text: "%item%"}
	shelf := &Recipe{Name: "shelf", Type: "string", Rules: []Rule{{By: bySelector, Key: "td.shelf", Row: row}}}
	books := page("<table><tr><th>Title<th>Author<tr><td>Gulliver's Travels<td>Swift<tr><td>Emma<td>Austen</table>")
	for title, want := range map[string]string{
		"Ulysses":  `no row has "Ulysses"`,
		"Gulliver": `no row has "Gulliver": the whole cell must match, and "Gulliver" is only a part of one`,
		"Emma":     `"shelf" is blank or missing in the row with "Emma"`,
	} {
		if _, err := shelf.Read(books, map[string]string{"item": title}); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnExampleSettlesThatSearchResultsMayGoOn(t *testing.T) {
	parsed, _ := schema.Parse([]byte(text))
	example := Example{Page: page(loans("", "15 Dune Kai 60")), Instruction: "the days of %book%", Vars: words.Vars{"book": "Dune"}, Shape: parsed.Shape, Value: "60"}
	learned, err := Learn(example)
	if err != nil {
		t.Fatal(err)
	}
	example.Page = page(loans("", "15 Dune Kai 60", "16 Dunes Ada 30") + `<a href="?page=2" rel="next">2</a>`)
	if got, err := learned.Read(example.Page, example.Vars); err == nil {
		t.Errorf("of results that go on it reads %v", got)
	}
	if got, err := learned.Narrow(example, nil).Read(example.Page, example.Vars); got != "60" {
		t.Errorf("after the example it reads %v, with the error %v", got, err)
	}
}
