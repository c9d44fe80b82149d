package added

import (
	"errors"
	"strings"
	"testing"

	"github.com/rote/rote/internal/page/dom"
)

const next = `<a rel="next" href="/loans?page=2">Weiter</a>`

// layouts draw a list of records such as "7 Dune".
var layouts = map[string]func(records ...string) string{
	"table": func(records ...string) string {
		markup := "<table><tr><th>Number<th>Book"
		for _, record := range records {
			markup += "<tr><td>" + strings.ReplaceAll(record, " ", "<td>")
		}
		return markup + "</table>"
	},
	"cards": func(records ...string) string {
		markup := "<div>"
		for _, record := range records {
			markup += `<div class="card"><p>` + strings.ReplaceAll(record, " ", "<p>") + "</div>"
		}
		return markup + "</div>"
	},
}

// open returns a page, and its node with a text.
func open(t *testing.T, markup, text string) (*dom.Page, *dom.Node) {
	page, err := dom.Parse(strings.NewReader("<h1>Loans</h1>"+markup), "https://library.test/loans")
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range page.Root.Texts() {
		if node.Text() == text {
			return page, node
		}
	}
	return page, nil
}

func pagesBefore(t *testing.T, markups ...string) (before Before) {
	for _, markup := range markups {
		page, _ := open(t, markup, "")
		before = before.With(page)
	}
	return before
}

func TestOnlyARecordThatAWriteHasAddedGetsEvidence(t *testing.T) {
	for name, list := range layouts {
		before := pagesBefore(t, list("1 Emma", "2 Dune"))
		for _, c := range []struct {
			after, at string
			want      Evidence
		}{
			{list("1 Emma", "2 Dune", "3 Dune"), "3", Last},
			{list("1 Emma", "2 Dune", "3 Dune") + next, "3", LastBeforePager},
			{list("3 Dune", "1 Emma", "2 Dune"), "3", Anywhere},
			{list("3 Dune", "1 Emma", "2 Dune"), "1", ""},
			{list("1 Emma", "2 Ulysses"), "Ulysses", ""},
			{list("1 Emma", "2 Dune") + "<p>Loan <b>3</b></p>", "3", ""},
		} {
			if got := before.Learn(open(t, c.after, c.at)); got != c.want {
				t.Errorf("%s: %s in %s has the evidence %q, want %q", name, c.at, c.after, got, c.want)
			}
		}
	}
}

func TestAnOlderRecordIsNotTakenForTheNewOne(t *testing.T) {
	for name, list := range layouts {
		older := list("1 Emma", "2 Dune")
		for _, c := range []struct {
			known             Evidence
			before, after, at string
			want              error
		}{
			{Anywhere, older, older, "2", ErrOld},
			{Anywhere, older, list("3 Dune", "1 Emma", "2 Dune"), "3", nil},
			{"", older, older, "2", nil},
			{Last, "<form></form>", older, "2", nil},
			{Last, "<form></form>", older + next, "2", ErrFurtherPage},
			{Last, older, list("1 Emma", "3 Dune") + next, "3", nil},
			{LastBeforePager, "<form></form>", older + next, "2", nil},
			{LastBeforePager, "<form></form>", older + next, "1", ErrFurtherPage},
			{Anywhere, "<form></form>", older + next, "1", nil},
		} {
			page, at := open(t, c.after, c.at)
			if got := pagesBefore(t, c.before).Check(c.known, page, at); !errors.Is(got, c.want) {
				t.Errorf("%s: %+v gave %v", name, c, got)
			}
		}
	}
}

func TestAListNeedNotBeOnThePageOfTheWrite(t *testing.T) {
	for name, list := range layouts {
		older := list("2 Dune", "1 Emma")
		before := pagesBefore(t, older, "<form></form>")
		page, at := open(t, older, "2")
		if got := before.Check(Anywhere, page, at); !errors.Is(got, ErrOld) {
			t.Errorf("%s: an older record gave %v", name, got)
		}
		page, at = open(t, list("3 Dune", "2 Dune", "1 Emma"), "3")
		if known, doubt := before.Learn(page, at), before.Check(Anywhere, page, at); known != Anywhere || doubt != nil {
			t.Errorf("%s: the new record gave %q and %v", name, known, doubt)
		}
		if got := before.Learn(open(t, list("2 Ulysses", "1 Emma"), "2")); got != "" {
			t.Errorf("%s: an edited record has the evidence %q", name, got)
		}
	}
}

func TestAnOlderRecordIsKnownThoughItsTextHasChanged(t *testing.T) {
	for name, list := range layouts {
		for what, c := range map[string]struct {
			before, after []string
			at            string
			want          error
		}{
			"its age":                {[]string{"E12 Dune 5m", "E11 Emma 9m"}, []string{"E12 Dune 6m", "E11 Emma 10m"}, "E11", ErrOld},
			"its age and its state":  {[]string{"E12 Dune 5m Open", "E11 Emma 9m Open"}, []string{"E12 Dune 5m Open", "E11 Emma 1s Shut"}, "E11", ErrOld},
			"its row's number":       {[]string{"1 E12 Dune", "2 E11 Emma"}, []string{"1 E13 Kim", "2 E12 Dune", "3 E11 Emma"}, "E12", ErrOld},
			"a clock in each row":    {[]string{"Dune 0:05", "Emma 0:09"}, []string{"Dune 0:06", "Emma 0:10"}, "Emma", ErrOld},
			"more of it in a cart":   {[]string{"Dune 3 $9", "Emma 1 $4"}, []string{"Dune 3 $9", "Emma 4 $4"}, "Emma", nil},
			"new beside aged ones":   {[]string{"E12 Dune 5m", "E11 Emma 9m"}, []string{"E13 Dune 1s", "E12 Dune 6m", "E11 Emma 10m"}, "E13", nil},
			"new on a full page":     {[]string{"1 E12 Dune Open", "2 E11 Dune Open"}, []string{"1 E13 Dune Open", "2 E12 Dune Open"}, "E13", nil},
			"new with the last gone": {[]string{"E12 Dune", "E11 Emma"}, []string{"E13 Emma", "E12 Dune"}, "E13", nil},
			"new with the old age":   {[]string{"E12 Dune 1s", "E11 Emma 9m"}, []string{"E13 Dune 1s", "E12 Dune 1m", "E11 Emma 9m"}, "E13", nil},
			"new in another list": {
				[]string{"E15 Dune Open Kai", "E14 Kim Shut Lu", "E13 Max Held Mo", "E12 Tom Held Mo", "E11 Zed Held Mo"},
				[]string{"E16 Emma Open Kai", "E2 Emma Lost Ny"}, "E16", nil,
			},
		} {
			page, at := open(t, list(c.after...), c.at)
			before := pagesBefore(t, list(c.before...), "<form></form>")
			if got, left := before.Check(Anywhere, page, at), before.CheckLeft(page, at); !errors.Is(got, c.want) || !errors.Is(left, c.want) {
				t.Errorf("%s, %s: got %v and %v", name, what, got, left)
			}
		}
	}
}

func TestARowOnAnotherRecordsPageIsNotAnOlderOne(t *testing.T) {
	for name, list := range layouts {
		pageAt := func(address, markup string) *dom.Page {
			page, _ := open(t, markup, "")
			page.URL = "https://library.test" + address
			return page
		}
		for address, want := range map[string]error{"/loans/7": nil, "/loans?saved=1": ErrOld} {
			before := Before{}.With(pageAt(address, list("Ann Opened", "Kai Done"))).With(pageAt("/new", "<form></form>"))
			page, at := open(t, list("Bob Opened", "Kai Done"), "Done")
			if got := before.Check(Anywhere, page, at); !errors.Is(got, want) {
				t.Errorf("%s: after %s it gave %v", name, address, got)
			}
		}
	}
}

func TestAGoodRunShowsThatARecordNeedNotBeLast(t *testing.T) {
	for at, want := range map[string]Evidence{"1": Anywhere, "2": Last} {
		_, node := open(t, layouts["table"]("1 Emma", "2 Dune"), at)
		if got := Last.Widen(node); got != want {
			t.Errorf("after row %s the evidence is %q, want %q", at, got, want)
		}
	}
}

func TestOlderRecordsCanBeLeftOutOfAPage(t *testing.T) {
	for name, list := range layouts {
		page, _ := open(t, list("1 Emma", "2 Dune", "3 Dune"), "")
		rest := pagesBefore(t, list("1 Emma", "2 Dune")).WithoutOld(page).Root.Text()
		if !strings.HasPrefix(rest, "Loans") || !strings.HasSuffix(rest, "3 Dune") || strings.ContainsAny(rest, "12") {
			t.Errorf("%s: what is left is %q", name, rest)
		}
	}
}
