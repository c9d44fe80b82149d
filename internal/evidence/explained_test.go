package evidence

import (
	"strings"
	"testing"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
)

func pageOf(t *testing.T, markup string) *Page {
	page, err := dom.Parse(strings.NewReader(markup), "http://shop.test/")
	if err != nil {
		t.Fatal(err)
	}
	return ReadPage(page)
}

func TestThePartsOfAPickedDateAreNoCodes(t *testing.T) {
	picked := func(date, year, month, room string) Context {
		return Context{Values: []Value{
			{Slot: "year", Text: year, Typed: true, Unsent: true},
			{Slot: "month", Text: month, Unsent: true},
			{Slot: "room", Text: room, Unsent: true, IsParam: true},
			{Slot: "param0", Text: date, IsParam: true},
		}}
	}
	learned := Write{}.WithRequests([]browser.Request{post("/book", "day=2031-03-14&room=4")}, picked("2031-03-14", "2031", "März", "Attic"))
	for _, c := range []struct{ body, room, doubt string }{
		{"day=2032-04-02&room=4", "Attic", ""},
		{"day=2032-04-02&room=7", "Cellar", ""},
		{"day=2032-03-02&room=4", "Attic", `should be "2032-04-02"`},
		{"day=2032-04-02&room=4", "Cellar", `no sign of "Cellar"`},
	} {
		doubt := learned.CheckRequest(post("/book", c.body), picked("2032-04-02", "2032", "April", c.room))
		if (doubt == nil) != (c.doubt == "") || doubt != nil && !strings.Contains(doubt.Reason, c.doubt) {
			t.Errorf("%+v gives %+v", c, doubt)
		}
	}
}

func TestAReplyMayRepeatTheCodeThatWasSent(t *testing.T) {
	answered := func(sent, reply string) Observation {
		return Observation{Reply: reply, Sent: FieldsOf(post("/", sent))}
	}
	learned := Write{}.WithOutcome(answered("to[country]=AT&state=paid", `{"country":"AT","state":"paid"}`), Context{})
	for reply, isTaken := range map[string]bool{
		`{"country":"FR","state":"paid"}`:     true,
		`{"country":"AT","state":"paid"}`:     false,
		`{"country":"FR","state":"declined"}`: false,
	} {
		verdict := learned.CheckOutcome(answered("to[country]=FR&state=paid", reply), Context{})
		if (verdict.Doubt == nil) != isTaken {
			t.Errorf("%s gives %+v", reply, verdict.Doubt)
		}
	}
}

func TestAListThatWasJustChosenNeedNotBeShown(t *testing.T) {
	chosen := func(param, list string) Context {
		return Context{Values: []Value{{Slot: "topics", Text: list, Unsent: true}, {Slot: "param0", Text: param, IsParam: true}}}
	}
	page := pageOf(t, `<main><p>All about Trains</p></main>`)
	learned := Write{}.WithShown(page, chosen("Trains, Boats", "Trains\nBoats"))
	if doubt := learned.CheckShown(page, chosen("Cafés, Java", "Cafés\nJava")); doubt != nil {
		t.Error(doubt.Reason)
	}
}

func TestANewNameMayBeAPartOfTheOldOneOrHoldIt(t *testing.T) {
	renaming := func(from, to string) Context {
		return Context{Values: []Value{{Slot: "name", Text: to, Typed: true, Unsent: true}, {Slot: "param0", Text: from, IsParam: true}}}
	}
	titled := func(before, after string) Observation {
		return Observation{Before: pageOf(t, "<h1>"+before+"</h1>"), After: pageOf(t, "<h1>"+after+"</h1>")}
	}
	learned := Write{}.WithOutcome(titled("Draft", "Final"), renaming("Draft", "Final"))
	for _, names := range [][2]string{{"Spring report", "Report"}, {"Report", "Spring report"}, {"A (warm) start", "warm-start"}} {
		from, to := names[0], names[1]
		if doubt := learned.CheckOutcome(titled(from, to), renaming(from, to)).Doubt; doubt != nil {
			t.Errorf("%q to %q: %s", from, to, doubt.Reason)
		}
		if learned.CheckOutcome(titled(from, from), renaming(from, to)).Doubt == nil {
			t.Errorf("%q to %q is taken as done, though the page is as it was", from, to)
		}
	}
}

func TestANewItemsNameMayBeAPartOfAnotherOnTheLastPage(t *testing.T) {
	const list = "<ul><li>Spring report<li>Autumn report</ul>"
	created := func(name, after string) (Observation, Context) {
		return Observation{Before: pageOf(t, list), After: pageOf(t, after)},
			Context{Values: []Value{{Slot: "name", Text: name, Typed: true, Unsent: true}}}
	}
	learned := Write{}.WithOutcome(created("Budget", "<h1>Budget</h1>"))
	for after, isTaken := range map[string]bool{"<h1>Report</h1>": true, "<h1>Spring report</h1>": false, list: false} {
		if doubt := learned.CheckOutcome(created("Report", after)).Doubt; (doubt == nil) != isTaken {
			t.Errorf("%s gives %+v", after, doubt)
		}
	}
}

func TestANoticeMayShowAValueAsTheSiteHasTidiedIt(t *testing.T) {
	answered := func(notice string) Observation {
		return Observation{Before: pageOf(t, `<h1>Add</h1>`), After: pageOf(t, `<h1>Add</h1><p role=status>`+notice)}
	}
	typed := func(text string) Context { return Context{Values: []Value{{Slot: "path", Text: text, Typed: true}}} }
	learned := Write{}.WithOutcome(answered("Redirect '/sale' added."), typed("/sale"))
	for _, c := range []struct {
		value, notice string
		isTaken       bool
	}{
		{"/about-us/", "Redirect '/about-us' added.", true},
		{"About us", "Redirect '/about-us' added.", true},
		{"/about-us/", "Redirect '/jobs' added.", false},
		{"/about-us/", "Redirect '/about-us' exists.", false},
	} {
		if verdict := learned.CheckOutcome(answered(c.notice), typed(c.value)); (verdict.Doubt == nil) != c.isTaken {
			t.Errorf("%+v gives %+v", c, verdict.Doubt)
		}
	}
}
