package recipe

import (
	"testing"

	"github.com/rote/rote/internal/words"
)

const names = `{"type": "array", "items": {"type": "string"}}`

func TestAValueThatMeansSomethingElseNowIsAMiss(t *testing.T) {
	const cards = `<div class=grid><div class=card>Oak</div><div class=card>Elm</div>`
	const orders = `<table><tr><th>Name<th>State<tr><td>Ann<td>Open<tr><td>Bob<td>Open`
	const stocked = `<ul><li><b>Oak</b> <i>$20</i> <u>3 left</u> <a>Buy</a><li><b>Elm</b> <i>$4</i> <u>12 left</u> <a>Buy</a>`
	const shelf = `<ul><li><b>Oak</b> <button>Buy</button><li><b>Elm</b> <button>Buy</button>`
	for name, c := range map[string]struct {
		learn, instruction, schema, value string
		later                             map[string]string
	}{
		"a scale": {`<p class=n>$240</p>`, "the price", number, `240`, map[string]string{
			`<p class=n>$1,240.50</p>`: `1240.5`, `<p class=n>$1.2K</p>`: "miss", `<p class=n>$2.4 million</p>`: "miss",
			`<p class=n>Save 20%</p>`: "miss", `<p class=n>($40)</p>`: "miss", `<p class=n>1.240 €</p>`: "miss", `<p class=n>$5 monthly</p>`: "miss",
		}},
		"the same scale": {`<p class=n>20% off</p>`, "the discount", number, `20`, map[string]string{
			`<p class=n>35 % off</p>`: `35`, `<p class=n>$5 off</p>`: "miss",
		}},
		"a word that ends it": {`<p class=by>By Ada Lovelace on March 3</p>`, "the author", text, `"Ada Lovelace"`, map[string]string{
			`<p class=by>By Bo on March 4</p>`: `"Bo"`, `<p class=by>By Stratford on Avon Club on March 4</p>`: "miss",
		}},
		"all items": {cards + `</div>`, "the products", names, `["Oak","Elm"]`, map[string]string{
			cards + `<div class=card>Ash</div></div>`:                          `["Oak","Elm","Ash"]`,
			cards + `<article class="card featured">Ash</article></div>`:       "miss",
			cards + `</div><h2>Seen before</h2>` + cards + `</div>`:            "miss",
			`<div class=grid></div>`:                                           `[]`,
			`<div class=grid></div><p role=alert>Could not load products.</p>`: "miss",
			`<div class=grid></div><p>Loading…</p>`:                            "miss",
		}},
		"the first two of two": {cards + `</div>`, "the first 2 products", names, `["Oak","Elm"]`, map[string]string{
			cards + `<div class=card>Ash</div></div>`: `["Oak","Elm"]`,
		}},
		"a state that the page does not show": {shelf + `</ul>`, "the products in stock", names, `["Oak","Elm"]`, map[string]string{
			shelf + `<li><b>Ash</b> <button>Buy</button></ul>`:                `["Oak","Elm","Ash"]`,
			shelf + `<li><b>Ash</b> <i>Loppu</i> <button>Buy</button></ul>`:   "miss",
			shelf + `<li><b>Ash</b> <button disabled>Buy</button></ul>`:       "miss",
			shelf + `<li><b>Ash</b> <button>Tell me when it is</button></ul>`: "miss",
			shelf + `<li class=gone><b>Ash</b> <button>Buy</button></ul>`:     "miss",
		}},
		"a state that a usual text stands for": {stocked + `</ul>`, "the available products", names, `["Oak","Elm"]`, map[string]string{
			stocked + `<li><b>Ash 2</b> <i>$7</i> <u>9 left</u> <a>Buy</a></ul>`:  `["Oak","Elm","Ash 2"]`,
			stocked + `<li><b>Ash</b> <i>Loppu</i> <u>9 left</u> <a>Buy</a></ul>`: "miss",
			stocked + `<li><b>Ash</b> <i>$7</i> <u>Loppu</u> <a>Buy</a></ul>`:     "miss",
			stocked + `<li><b>Ash</b> <i>$7</i> <u>0 left</u> <a>Buy</a></ul>`:    "miss",
			stocked + `<li><b>Ash</b> <i>$7</i> <u>9 left</u></ul>`:               "miss",
		}},
		"a state that a heading shows": {`<h2>In stock</h2>` + shelf + `</ul>`, "the products in stock", names, `["Oak","Elm"]`, map[string]string{
			`<h2>In stock</h2>` + shelf + `<li><b>Ash</b> <i>New</i> <button>Buy</button></ul>`: `["Oak","Elm","Ash"]`,
		}},
		"a condition that all met": {orders + `</table>`, "the names of the open orders", names, `["Ann","Bob"]`, map[string]string{
			orders + `<tr><td>Cy<td>Open</table>`: `["Ann","Bob","Cy"]`, orders + `<tr><td>Cy<td>Paid</table>`: "miss",
		}},
	} {
		r, err := taught(c.learn, c.instruction, c.schema, c.value, nil, false)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for markup, want := range c.later {
			if got := reading(r, markup, nil); got != want {
				t.Errorf("%s: %s gives %s, not %s", name, markup, got, want)
			}
		}
	}
}

func TestANumberPicksItsRowByTheWordBesideIt(t *testing.T) {
	const rows = `<ul><li><b>Order 12, 3 items</b> <i>paid</i><li><b>Order 110, 700 items</b> <i>open</i><li><b>Order 120, 5 items</b> <i>lost</i></ul>`
	r, err := taught(rows, "the state of order %id%", text, `"open"`, words.Vars{"id": "110"}, false)
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]string{"120": `"lost"`, "700": "miss"} {
		if got := reading(r, rows, words.Vars{"id": id}); got != want {
			t.Errorf("order %s gives %s, not %s", id, got, want)
		}
	}
}

func TestAnOptionalValueInAnotherMannerIsAMissAndNotNull(t *testing.T) {
	const posts = `{"type": "array", "items": {"type": "object", "properties": {"name": {"type": "string"}, "likes": {"type": ["number", "null"]}}}}`
	list := func(likes string) string {
		return `<ul><li><b>Oak</b> <i class=likes>` + likes + `</i><li><b>Elm</b></ul>`
	}
	r, err := taught(list("12"), "the posts", posts, `[{"name":"Oak","likes":12},{"name":"Elm","likes":null}]`, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	if got := reading(r, list("1.2K"), nil); got != "miss" {
		t.Errorf("got %s", got)
	}
}

func TestASampleDoesNotLeaveAnItemOfAnotherBuildOut(t *testing.T) {
	const cards = `<div class=grid><div class=card>Oak</div><article class=card>Ash</article><div class=card>Elm</div></div>`
	if r, err := taught(cards, "the products", names, `["Oak"]`, nil, true); err == nil && reading(r, cards, nil) == `["Oak","Elm"]` {
		t.Error("Ash is left out")
	}
}

func TestOneFigureInAColumnOfWordsIsRead(t *testing.T) {
	const facts = `{"type": "array", "items": {"type": "object", "properties": {"fact": {"type": "string"}}, "required": ["fact"]}}`
	table := func(cells ...string) (markup string) {
		for i, cell := range cells {
			markup += `<tr><td>` + []string{"Hue", "Land", "Home"}[i] + `<td>` + cell
		}
		return `<table id=facts>` + markup + `</table>`
	}
	checkLessons(t, map[string]lesson{
		"no headers": {table("Red", "Peru"), "the facts", facts, `[{"fact":"Red"},{"fact":"Peru"}]`, map[string]string{
			table("Blue", "1987", "Chad"): `[{"fact":"Blue"},{"fact":"1987"},{"fact":"Chad"}]`,
			table("12", "1987", "Chad"):   "miss",
		}},
	})
}
