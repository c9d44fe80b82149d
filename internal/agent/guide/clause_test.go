package guide

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rote/rote/internal/template"
)

func TestATaskIsCutIntoClausesButNeverInsideAValue(t *testing.T) {
	for text, want := range map[string]string{
		"Go to http://h/, enter @{{salt, and add pepper}} as the dish, then tick Hot. Return the price and the cook's name as JSON": "" +
			"Go to http://h/ [goto click] []|enter salt, and add pepper as the dish [type] []|tick Hot [check] []|" +
			"Return the price and the cook's name as JSON [read read_list finish] [price cook_name]",
		"Log in and list all bills with date and total": "Log in [] []|list all bills with date and total [read read_list finish] [date total]",
		"Add a line for each of @{{a,b}} and return what it then shows": "Add a line for each of a,b [] []|" +
			"return what it then shows [read read_list finish] [what_it_then_shows]",
		"Öffne @{{http://h/}} und nenne den Preis": "Öffne http://h/ und nenne den Preis [] []",
	} {
		task, err := template.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, c := range Clauses(task) {
			got = append(got, fmt.Sprint(c.Text, " ", c.Steps, " ", c.Wanted))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s gives:\n%s", text, strings.Join(got, "\n"))
		}
	}
}
