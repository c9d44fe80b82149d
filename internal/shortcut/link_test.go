package shortcut

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

var (
	byTitle = Click{Targets: []*match.Target{{Pick: match.ByName, Role: "link", Name: "%title%"}}}
	byRow   = Click{Targets: []*match.Target{{
		Pick: match.ByName, Role: "link", Name: "View", Anchors: []match.Anchor{{Fact: match.Fact{Kind: match.Row, Text: "%title%"}}},
	}}}
	first = Click{Targets: []*match.Target{{Pick: match.ByPosition, Role: "link", NameRule: "any", Shape: "ul>li>a", Place: "p"}}}
)

func ticket(number int, title string) string {
	return fmt.Sprintf(`<li class="row"><a href="/tickets/%d">%s</a> <i>Open</i></li>`, number, title)
}

func tickets(rows ...string) string {
	return `<h1>Tickets</h1><ul>` + strings.Join(rows, "") + `</ul>`
}

func linkReply(page, title string) Reply {
	return Reply{URL: shop + "/tickets", Body: []byte(page), Vars: words.Vars{"title": title}}
}

// render stands for a browser whose style sheet hides the class "gone".
func render(page string) *dom.Page {
	parsed, _ := dom.Parse(strings.NewReader(page), shop+"/tickets")
	return parsed.Without(func(n *dom.Node) bool { return strings.Contains(n.Attrs["class"], "gone") })
}

func confirmClick(link *Link, click Click, page, title, path string) (*Link, error) {
	if path != "" {
		path = shop + path
	}
	return link.Confirmed(click, linkReply(page, title), render(page), path)
}

// wantLeads learns a click on a page, and tries it on others. The path "" stands for a refusal.
func wantLeads(t *testing.T, click Click, learned string, later map[string][2]string) {
	t.Helper()
	link, err := confirmClick(nil, click, learned, "Grey fan", "/tickets/1")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range later {
		got, err := link.Address(click, linkReply(c[0], "Slow wifi"))
		if strings.TrimPrefix(got, shop) != c[1] || (err == nil) != (c[1] != "") {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c[1])
		}
	}
}

func TestALinkIsFollowedOnlyIfItIsSurelyTheOneThatTheBrowserWouldClick(t *testing.T) {
	wifi := ticket(7, "Slow wifi")
	changed := func(old, now string) string { return strings.Replace(tickets(wifi), old, now, 1) }
	wantLeads(t, byTitle, tickets(ticket(1, "Grey fan"), ticket(2, "Blue door")), map[string][2]string{
		"beside a longer title":  {tickets(ticket(6, "Slow wifi in Oslo"), wifi), "/tickets/7"},
		"twice, to one address":  {tickets(wifi, wifi), "/tickets/7"},
		"under a base":           {`<base href="/tickets/">` + changed("/tickets/7", "7"), "/tickets/7"},
		"only a longer title":    {tickets(ticket(6, "Slow wifi in Oslo")), ""},
		"two with one title":     {tickets(ticket(6, "Slow wifi"), wifi), ""},
		"a button of that name":  {tickets(wifi) + `<button>Slow wifi</button>`, ""},
		"a twin by its label":    {tickets(wifi) + `<a href="/tickets/9" aria-label="Slow wifi">9</a>`, ""},
		"on a later page":        {tickets(ticket(2, "Blue door")) + `<a href="?page=2">Next</a>`, ""},
		"a twin with a new look": {tickets(strings.Replace(ticket(6, "Slow wifi"), "row", "row gone", 1), wifi), ""},
		"only a hidden one":      {changed("row", "row gone"), ""},
		"in a new state":         {changed("<li", `<li data-archived="1"`), ""},
		"struck out":             {changed(">Slow wifi<", "><s>Slow wifi</s><"), ""},
		"under another heading":  {changed("Tickets", "Did you mean"), ""},
		"in a side bar":          {changed("<ul>", "<aside><ul>"), ""},
		"with a handler":         {changed("<a ", `<a onclick="go(8)" `), ""},
		"sent as a POST":         {changed("<a ", `<a data-method="post" `), ""},
		"a download":             {changed("<a ", `<a download `), ""},
		"beside a new script":    {tickets(wifi) + `<script>rewrite(document.links)</script>`, ""},
		"to another route":       {changed("/7", "/7/close"), ""},
		"with a query":           {changed("/7", "/7?do=close"), ""},
		"to another site":        {changed("/tickets/7", "https://other.example/tickets/7"), ""},
		"to another scheme":      {changed("/tickets/7", "http://shop.example/tickets/7"), ""},
		"to a script":            {changed("/tickets/7", "javascript:show(7)"), ""},
		"under another base":     {`<base href="https://other.example/">` + tickets(wifi), ""},
	})
}

func TestWhatTheBrowserHasConfirmedOfALinkIsKnownFromThenOn(t *testing.T) {
	link, err := confirmClick(nil, byTitle, tickets(ticket(1, "Grey fan")), "Grey fan", "/tickets/1")
	if err != nil {
		t.Fatal(err)
	}
	withTwin := func(title string) string {
		return tickets(strings.Replace(ticket(6, title), "row", "row gone", 1), ticket(7, title))
	}
	if link, err = confirmClick(link, byTitle, withTwin("Blue door"), "Blue door", "/tickets/7"); err != nil {
		t.Fatal(err)
	}
	if got, err := link.Address(byTitle, linkReply(withTwin("Slow wifi"), "Slow wifi")); got != shop+"/tickets/7" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestALinkThatThePageChangesIsNotConfirmed(t *testing.T) {
	page := tickets(ticket(1, "Grey fan"), ticket(2, "Blue door"))
	if _, err := confirmClick(nil, byTitle, page, "Grey fan", "/cases/1"); err == nil {
		t.Error("a click that led elsewhere is confirmed")
	}
	rewritten := render(strings.Replace(page, "/tickets/2", "/cases/2", 1))
	if _, err := new(Link).Confirmed(byTitle, linkReply(page, "Grey fan"), rewritten, shop+"/tickets/1"); err == nil {
		t.Error("a link is confirmed, though a script rewrites its neighbour")
	}
}

func TestALinkIsFoundByItsRow(t *testing.T) {
	row := func(number int, title, note string) string {
		return fmt.Sprintf(`<tr><td>%s<td>%s<td><a href="/tickets/%d">View</a>`, title, note, number)
	}
	table := func(rows ...string) string {
		return `<table><tr><th>Title<th>Blocks<th>` + strings.Join(rows, "") + `</table>`
	}
	wantLeads(t, byRow, table(row(1, "Grey fan", "None"), row(2, "Blue door", "None")), map[string][2]string{
		"beside a longer title": {table(row(6, "Slow wifi in Oslo", "None"), row(7, "Slow wifi", "None")), "/tickets/7"},
		"in another column":     {table(row(6, "Blue door", "Slow wifi")), ""},
		"in two rows":           {table(row(6, "Slow wifi", "None"), row(7, "Slow wifi", "None")), ""},
		"with columns swapped":  {strings.Replace(table(row(7, "Slow wifi", "None")), "Title<th>Blocks", "Blocks<th>Title", 1), ""},
	})
}

func TestALinkIsNotFoundByARowThatOnlyMentionsTheValue(t *testing.T) {
	byOwnRow := Click{Targets: []*match.Target{{
		Pick: match.ByName, Role: "link", Name: "View", Anchors: []match.Anchor{{Fact: match.Fact{Kind: match.Row, Text: "%title%"}, Unled: true}},
	}}}
	card := func(number int, lead, title string) string {
		return fmt.Sprintf(`<li>%s<span>%s</span> <a href="/tickets/%d">View</a>`, lead, title, number)
	}
	wantLeads(t, byOwnRow, tickets(card(1, "", "Grey fan"), card(2, "", "Blue door")), map[string][2]string{
		"in its own row":   {tickets(card(6, "", "Blue door"), card(7, "", "Slow wifi")), "/tickets/7"},
		"only mentioned":   {tickets(card(6, "Replaces ", "Slow wifi")), ""},
		"beside a mention": {tickets(card(6, "Replaces ", "Slow wifi"), card(7, "", "Slow wifi")), "/tickets/7"},
	})
}

func TestALinkIsFoundByItsPlace(t *testing.T) {
	rest := ticket(8, "Blue door") + ticket(9, "Wet floor")
	wifi := ticket(7, "Slow wifi")
	wantLeads(t, first, tickets(ticket(1, "Grey fan"), rest), map[string][2]string{
		"another first":          {tickets(wifi, rest), "/tickets/7"},
		"the only one":           {tickets(wifi), "/tickets/7"},
		"after one with no link": {tickets(`<li class="row">Sold out <i>Open</i></li>`, wifi, rest), ""},
		"with a badge":           {tickets(strings.Replace(wifi, "Open", "Anzeige", 1), rest), ""},
		"built otherwise":        {tickets(strings.Replace(wifi, "<i>", "<img><i>", 1), rest), ""},
		"beside another list":    {tickets(wifi, rest) + `<ul>` + rest + `</ul>`, ""},
		"sorted otherwise":       {`<select><option>Oldest</select>` + tickets(wifi, rest), ""},
	})
	if _, err := confirmClick(nil, first, tickets(ticket(1, "Grey fan")), "", "/tickets/1"); err == nil {
		t.Error("one item has shown that the page does not sort its list")
	}
}

func TestAListEndsOnlyAsTheBrowserHasSeenItEnd(t *testing.T) {
	next := Click{Targets: []*match.Target{{Pick: match.ByName, Role: "link", Name: "Next"}}, Turns: true}
	const live, disabled = `<a href="?page=2">Next</a>`, `<a class="off" href="?page=4">Next</a>`
	link, err := confirmClick(nil, next, live, "", "/tickets?page=2")
	if err != nil {
		t.Fatal(err)
	}
	for _, end := range []string{disabled, `<b>3</b>`} {
		if got, err := link.Address(next, linkReply(end, "")); err == nil {
			t.Errorf("%s gives %q before the browser has seen it", end, got)
		}
		if link, err = confirmClick(link, next, end, "", ""); err != nil {
			t.Fatal(err)
		}
		if got, err := link.Address(next, linkReply(end, "")); got != "" || err != nil {
			t.Errorf("%s gives %q, %v", end, got, err)
		}
	}
	next.Beside = []string{"Older"}
	if _, err := link.Address(next, linkReply(`<a href="?page=2">Older</a>`, "")); err == nil {
		t.Error("a list whose link is renamed has ended")
	}
}

func TestTheTargetsOfAHealedStepMustAgree(t *testing.T) {
	called := func(name string) *match.Target { return &match.Target{Pick: match.ByName, Role: "link", Name: name} }
	healed := Click{Targets: []*match.Target{called("Details"), called("More")}}
	wantLeads(t, healed, tickets(ticket(1, "More")), map[string][2]string{
		"the new name": {tickets(ticket(7, "More")), "/tickets/7"},
		"both":         {tickets(ticket(7, "More"), ticket(8, "Details")), ""},
	})
}
