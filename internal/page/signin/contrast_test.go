package signin

import "testing"

func TestAVisitorsPageIsKnownByHowItDiffered(t *testing.T) {
	const (
		menu    = `<a href="/">Hem</a><a href="/hjalp">Hjälp</a>`
		account = `<a href="/konto">Ada</a><a href="/ut">Ut</a>`
		door    = `<a href="/in">In</a>`
		banner  = `<div role="dialog"><p class="why">Kakor</p><button>Ja</button></div>`
		dark    = `<i class="dark">Natt</i>`
	)
	const portrait, outline = `<a href="/konto"><img alt="Ada"></a>`, `<a href="/konto"><svg></svg></a>`
	closed := func(links string) string { return "<details><summary>Konto</summary>" + links + "</details>" }
	hidden := func(links string) string { return "<div hidden>" + links + "</div>" }
	page := func(nav, content string) string { return "<nav>" + menu + nav + "</nav><main>" + content + "</main>" }
	price, ownPrice := `<p class="price">9</p>`, `<p class="price">7</p><p class="discount">2</p>`
	advert := func(name string) string { return `<aside><a href="/` + name + `">Läs</a></aside>` }
	for name, c := range map[string]struct {
		member, visitor, again string
		later                  map[string]bool
	}{
		"links that differ only in where they lead": {member: page(account, price), visitor: page(door, price), later: map[string]bool{
			page(door, price):                     true,
			page(door, "Tomt"):                    true,
			page(account, "Tomt"):                 false,
			page(`<a href="/ut">Ut</a>`, price):   false,
			"<header>Ny</header><h1>Ny sida</h1>": false,
		}},
		"a visitor gets only less": {member: page(account, ownPrice), visitor: page("", price), later: map[string]bool{
			page("", price):      true,
			page(account, price): false,
			"<h1>Underhåll</h1>": false,
		}},
		"a visitor gets only more": {member: page("", price), visitor: page(door, price), later: map[string]bool{
			page(door, price): true,
			page("", "Tomt"):  false,
		}},
		"only the content differs": {member: page("", ownPrice), visitor: page("", price), later: map[string]bool{
			page("", price):    true,
			page("", ownPrice): false,
		}},
		"the consent outlasts the session": {member: page(account, price), visitor: page(door, price) + banner, later: map[string]bool{
			page(door, price):             true,
			page(account, price) + banner: false,
		}},
		"a public page asks for consent again": {member: page("", price), visitor: page("", price) + banner, later: map[string]bool{
			page("", price) + banner: false,
		}},
		"a preference outlasts the session": {member: page(account+dark, price), visitor: page(door, price), later: map[string]bool{
			page(door+dark, price): true,
			page(account, price):   false,
		}},
		"the links are in a closed menu": {member: page(closed(account), price), visitor: page(closed(door), price), later: map[string]bool{
			page(closed(door), price):     true,
			page(closed(account), "Tomt"): false,
			page(account, price):          false, // As it is served, if a style sheet closes the menu.
			page(door, price):             true,
		}},
		"both get all links, and see some": {member: page(account+hidden(door), price), visitor: page(hidden(account)+door, price), later: map[string]bool{
			page(hidden(account)+door, price): true,
			page(account+hidden(door), price): false,
		}},
		"hidden links in the content or a dialog tell nothing": {
			member: page("", price+hidden(account)), visitor: page("", price) + "<dialog>" + door + "</dialog>",
			later: map[string]bool{page("", price) + "<dialog>" + door + "</dialog>": false},
		},
		"only a link's picture differs": {member: page(portrait, price), visitor: page(outline, price), later: map[string]bool{
			page(outline, price):   true,
			page(portrait, "Tomt"): false,
		}},
		"only a greeting differs": {member: page("<b>Hej Ada</b>", price), visitor: page("<b>Hej gäst</b>", price), later: map[string]bool{
			page("<b>Hej gäst</b>", "Tomt"): true,
			page("<b>Hej Ada</b>", "Tomt"):  false,
			page("<b>Hej Bo</b>", price):    false,
		}},
		"a greeting changes with the hour": {member: page("<b>God dag Ada</b>", price), visitor: page("<b>God dag gäst</b>", price), later: map[string]bool{
			page("<b>God kväll gäst</b>", price): true,
			page("<b>God kväll Ada</b>", price):  false,
		}},
		"a greeting lacks the name, beside a random tip": {
			member: page("", "<p>Hej Ada<p>Ett"), visitor: page("", "<p>Hej<p>Två"), again: page("", "<p>Hej<p>Tre"),
			later: map[string]bool{page("", "<p>Hej<p>Fyra"): true, page("", "<p>Hej Ada<p>Två"): false},
		},
		"a greeting differs, and a new browser gets a bar": {
			member: page("<b>Hej Ada</b>", price), visitor: page("<b>Hej</b>", price) + `<div class="bar">Kakor <button>Ja</button></div>`,
			later: map[string]bool{page("<b>Hej</b>", price): true, page("<b>Hej Ada</b>", price): false},
		},
		"only a price's label differs": {member: page("", "<p>Ditt pris 7"), visitor: page("", "<p>Listpris 9"), later: map[string]bool{
			page("", "<p>Listpris 120"):  true,
			page("", "<p>Ditt pris 120"): false,
		}},
		"a public page with a random saying": {
			member: page("", "<q>Ett</q>"), visitor: page("", "<q>Två</q>"), again: page("", "<q>Tre</q>"),
			later: map[string]bool{page("", "<q>Två</q>"): false},
		},
		"a public page with a clock": {member: page("", "<p>Klockan 9:00"), visitor: page("", "<p>Klockan 9:01"), later: map[string]bool{
			page("", "<p>Klockan 9:01"): false,
		}},
		"a public page with a random advert": {
			member: page("", price) + advert("ek"), visitor: page("", price) + advert("alm"), again: page("", price) + advert("ask"),
			later: map[string]bool{page("", price) + advert("alm"): false, page("", price): false},
		},
	} {
		if c.again == "" {
			c.again = c.visitor
		}
		contrast := NewContrast(pageAt(t, "/p/ek-bord", c.member), pageAt(t, "/p/ek-bord", c.visitor), pageAt(t, "/p/ek-bord", c.again))
		for html, want := range c.later {
			if got := contrast.ShowsVisitor(pageAt(t, "/p/alm-stol", html)); got != want {
				t.Errorf("%s: got %v for %s", name, got, html)
			}
		}
	}
}

func TestAMembersLinkMayHoldTheTasksValue(t *testing.T) {
	const menu = `<nav><a href="/">Hem</a></nav>`
	visitor := pageAt(t, "/p/bord", menu)
	contrast := NewContrast(pageAt(t, "/p/bord", menu+`<a href="/p/bord/edit/17">Ändra</a>`), visitor, visitor)
	if contrast.ShowsVisitor(pageAt(t, "/p/stol", menu+`<a href="/p/stol/edit/4">Ändra</a>`)) || !contrast.ShowsVisitor(pageAt(t, "/p/stol", menu)) {
		t.Errorf("%+v", contrast)
	}
}
