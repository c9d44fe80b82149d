package recipe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
)

// searchPage parses the result of a search for a word. The attributes faint, painted and animated stand for what a browser
// would see.
func searchPage(t *testing.T, word, markup string) *dom.Page {
	page, err := dom.Parse(strings.NewReader(markup), "http://shop.test/s?q="+word)
	if err != nil {
		t.Fatal(err)
	}
	for node := range page.Root.All() {
		_, node.Faint = node.Attrs["faint"]
		_, node.Painted = node.Attrs["painted"]
		_, node.Animated = node.Attrs["animated"]
	}
	return page
}

func learnedList(t *testing.T, markup, instruction, value string) *Recipe {
	parsed, _ := schema.Parse([]byte(names))
	example, _ := schema.Decode([]byte(value))
	r, err := Learn(Example{Page: searchPage(t, "wood", markup), Instruction: instruction, Shape: parsed.Shape, Value: example})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// outcome returns a list's value, "miss", "more" if it may go on, or the control by which it surely does.
func outcome(r *Recipe, page *dom.Page) string {
	value, err := r.Read(page, nil)
	if err != nil {
		return "miss"
	}
	for _, list := range r.Lists(page, nil) {
		if more := list.More(list.Rows(nil)); more != nil && more.Next != nil {
			return "next " + more.Next.Text()
		} else if more != nil {
			return "more"
		}
	}
	return string(schema.Encode(value))
}

func TestAListIsTheOneThatWasAskedForWithNoWordsToGoBy(t *testing.T) {
	defer cues.Empty()()
	const (
		heading = `<h1>Laden</h1>`
		trees   = `<ul class=trees><li>Oak<li>Elm<li>Ash</ul>`
		all     = `["Oak","Elm","Ash"]`
		cards   = `<div class=card><h3>Oak</h3><i class=price>$4</i></div><div class=card><h3>Elm</h3><i class=price>$7</i></div>`
		hero    = `<section><h2>Yew</h2><b>$9</b></section>`
	)
	priced := func(prices ...int) (markup string) {
		for i, price := range prices {
			markup += fmt.Sprintf(`<li><b>%c</b> <i>%d €</i>`, 'A'+i, price)
		}
		return `<ul id=trees>` + markup + `</ul>`
	}
	for name, c := range map[string]struct {
		learn, instruction, value string
		later                     map[string]string
	}{
		"a pager appears": {heading + trees, "the trees", all, map[string]string{
			heading + trees + `<a rel=next href="/s?c=x">続き</a>`:                             "next 続き",
			heading + trees + `<p>Seite: <b>1</b> <a href=#>2</a> <a href=#>3</a>`:           "next 2",
			heading + `<nav><a aria-current=page href=#>1</a><a href=#>2</a></nav>` + trees:  "next 2",
			heading + trees + `<a href="/s?q=iron&p=2">Dalej</a>`:                            "next Dalej",
			heading + trees + `<a href="/s?q=iron&von=3">Vor</a>`:                            "next Vor",
			heading + trees + `<button>Voir plus</button>`:                                   "more",
			heading + trees + `<p>1–3 de 41</p>`:                                             "more",
			heading + trees + `<p>und 38 weitere</p>`:                                        "more",
			heading + strings.ReplaceAll(trees, "<li>", "<li aria-setsize=9>"):               "more",
			heading + trees + `<button disabled>Voir plus</button>`:                          all,
			heading + trees + `<footer><a href=/imprint>Impressum</a> © 2026 Laden</footer>`: all,
			heading + trees + `<div role=dialog>Kekse? <button>Ja</button></div>`:            all,
		}},
		"a total": {heading + `<p>3 Treffer</p>` + trees, "the trees", all, map[string]string{
			heading + `<p>1.203 Treffer</p>` + trees:                     "more",
			heading + `<p>1 Treffer</p><ul class=trees><li>Yew</ul>`:     `["Yew"]`,
			heading + `<p>0 Treffer</p><div>Nichts zu iron.</div>`:       `[]`,
			heading + `<p>0 Treffer</p>` + trees:                         "miss",
			heading + `<p>0 Treffer</p><p role=alert>Störung</p>`:        "miss",
			heading + `<p>3 Treffer</p><ul class=trees></ul>`:            "miss",
			heading + `<p>Bitte später erneut.</p><ul class=trees></ul>`: "miss",
		}},
		"a notice": {heading + trees, "the trees", all, map[string]string{
			heading + `<p>該当する商品はありません</p>` + trees:                        "miss",
			heading + `<h2>Beliebt</h2>` + trees:                           "miss",
			heading + `<ol><li>neu<li>im Angebot der Woche</ol>` + trees:   all,
			heading + `<div>Nada: iron</div>` + trees:                      "miss",
			`<div>Ab heute liefern wir frei Haus!</div>` + heading + trees: all,
			heading + `<ul class=trees></ul>`:                              `[]`,
			heading + `<ul class=trees></ul><span>Échec</span>`:            "miss",
			heading + `<ul class=trees><li class=none>Leer</ul>`:           "miss",
		}},
		"items that stop repeating the search": {`<p>Funde</p><ul id=t><li>wood A<li>wood B</ul>`, "the trees", `["wood A","wood B"]`, map[string]string{
			`<p>Funde</p><ul id=t><li>iron C</ul>`: `["iron C"]`, `<p>Tipps</p><ul id=t><li>Mug<li>Pen</ul>`: "miss",
		}},
		"a heading that words the search otherwise": {`<p>WD to wood, by road</p><ul id=t><li>wood A<li>wood B</ul>`, "the trees", `["wood A","wood B"]`, map[string]string{
			`<p>FE to iron, by sea</p><ul id=t><li>iron C</ul>`:             `["iron C"]`,
			`<p>No iron is left, so try</p><ul id=t><li>iron C<li>Mug</ul>`: "miss",
		}},
		"a second list, or a sub-heading": {heading + trees, "the trees", all, map[string]string{
			heading + trees + `<h2>Sträucher</h2><ul class=trees><li>Box</ul>`:  "miss",
			heading + `<ul class=trees><li>Oak<li><h3>Nadeln</h3><li>Yew</ul>`:  "miss",
			heading + `<ul class=trees><li>Oak<li class=sep>Nadeln<li>Yew</ul>`: "miss",
		}},
		"a sub-heading that was there": {`<ul id=t><li><h3>Laub</h3><li>Oak<li><h3>Nadeln</h3><li>Yew</ul>`, "the trees", `["Oak","Yew"]`, map[string]string{
			`<ul id=t><li><h3>Obst</h3><li>Fig<li>Lime<li><h3>Laub</h3><li>Elm</ul>`: `["Fig","Lime","Elm"]`,
		}},
		"sections that were there": {heading + `<div><ul><li>Oak<li>Elm</ul><h3>Nadeln</h3><ul><li>Yew</ul></div>`, "the trees", `["Oak","Elm","Yew"]`, map[string]string{
			heading + `<div><ul><li>Fig<li>Ash</ul></div>`:                                                              `["Fig","Ash"]`,
			heading + `<div><h3>Obst</h3><ul><li>Fig</ul><h3>Laub</h3><ul><li>Ash</ul><h3>Z</h3><ul><li>Fir</ul></div>`: `["Fig","Ash","Fir"]`,
			heading + `<div><h3>Nichts gefunden</h3><ul><li>Mug</ul></div>`:                                             "miss",
			heading + `<div><ul><li>Fig</ul></div><section><h3>Werkzeug</h3><ul><li>Axe</ul></section>`:                 "miss",
		}},
		"sections in wrappers": {heading + `<div><h3>Laub</h3><ul><li>Oak</ul></div><div><h3>Nadeln</h3><ul><li>Yew</ul></div>`, "the trees", `["Oak","Yew"]`, map[string]string{
			heading + `<div><h3>Obst</h3><ul><li>Fig<li>Lime</ul></div><div><h3>Laub</h3><ul><li>Elm</ul></div>`: `["Fig","Lime","Elm"]`,
			heading + `<div><h3>Obst</h3><ul><li>Fig</ul></div><div><ul><li>Impressum</ul></div>`:                "miss",
		}},
		"a featured card": {`<div id=grid>` + cards + `</div>`, "the trees", `["Oak","Elm"]`, map[string]string{
			`<div id=grid>` + hero + cards + `</div>`:                                                 "miss",
			`<div id=grid>` + cards + hero + `</div>`:                                                 "miss",
			`<div id=grid>` + cards + `</div><div class=card><h3>Yew</h3><i class=price>$9</i></div>`: "miss",
		}},
		"a bound": {priced(4, 7), "die Bäume unter 10 €", `["A","B"]`, map[string]string{
			priced(9, 1, 2): `["A","B","C"]`, priced(4, 70): "miss", priced(10): "miss",
		}},
		"the first so many": {trees, "les 2 arbres du haut", `["Oak","Elm"]`, map[string]string{
			`<ul class=trees><li>Fig<li>Yew<li>Box<li>Elm</ul><button>Plus</button>`: `["Fig","Yew"]`,
		}},
		"a number that may be a count": {trees, "ensimmäiset 4 puuta", all, map[string]string{
			`<ul class=trees><li>A<li>B<li>C<li>D</ul>`: `["A","B","C","D"]`, `<ul class=trees><li>A<li>B<li>C<li>D<li>E</ul>`: "miss",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := learnedList(t, c.learn, c.instruction, c.value)
			for markup, want := range c.later {
				if got := outcome(r, searchPage(t, "iron", markup)); got != want {
					t.Errorf("%s gives %s, not %s", markup, got, want)
				}
			}
		})
	}
}

func TestAModelsWordThatNothingWasFoundHoldsForOtherSearches(t *testing.T) {
	defer cues.Empty()()
	old := learnedList(t, `<h1>Laden</h1><ul class=trees><li>Oak<li>Elm</ul>`, "the trees", `["Oak","Elm"]`)
	nothing := func(word, suggestions string) *dom.Page {
		return searchPage(t, word, `<h1>Laden</h1><p>Zu `+word+` gibt es nichts.</p><ul class=trees>`+suggestions+`</ul>`)
	}
	parsed, _ := schema.Parse([]byte(names))
	r, err := Learn(Example{Page: nothing("iron", "<li>Mug"), Shape: parsed.Shape, Value: []any{}, Single: true})
	if err == nil {
		err = r.Succeeds(old, nothing("iron", "<li>Mug"), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := outcome(r, nothing("tin", "<li>Pen<li>Cup")); got != `[]` {
		t.Errorf("another empty search gives %s", got)
	}
	if got := outcome(r, searchPage(t, "tin", `<h1>Laden</h1><p>Die Suche ist gestört.</p><ul class=trees></ul>`)); got != "miss" {
		t.Errorf("a failed search gives %s", got)
	}
}

func TestAHealDoesNotTakeANoticeOfAnOutageForTheValue(t *testing.T) {
	defer cues.Empty()()
	parsed, _ := schema.Parse([]byte(text))
	example := func(markup, value string) Example {
		return Example{Page: searchPage(t, "wood", markup), Instruction: "the state", Shape: parsed.Shape, Value: value}
	}
	old, err := Learn(example(`<h1>Order</h1><p>State: <b>Packed for you</b>`, "Packed for you"))
	if err != nil {
		t.Fatal(err)
	}
	for heading, heals := range map[string]bool{
		"<h1>Order</h1>":   true,
		"<div>Order</div>": true,
		"<h1>Avis</h1>":    false,
		"<div>Avis</div>":  false,
		"<nav><a href=/order>Order</a></nav><h1>Avis</h1>": false,
	} {
		now := example(heading+`<p class=note>Nous revenons très bientôt</p>`, "Nous revenons très bientôt")
		learned, err := Learn(now)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := learned.Healing([]*Recipe{old}, now); (err == nil) != heals {
			t.Errorf("under %q: %v", heading, err)
		}
	}
}

func TestAnItemThatIsOnlyGreyedMayNotBeInStock(t *testing.T) {
	const shelf = `<ul><li><b>Oak</b> <i>$4</i><li><b>Elm</b> <i>$7</i>`
	r := learnedList(t, shelf+`</ul>`, "the products in stock", `["Oak","Elm"]`)
	for item, want := range map[string]string{`<li>`: `["Oak","Elm","Ash"]`, `<li faint>`: "miss"} {
		if got := outcome(r, searchPage(t, "wood", shelf+item+`<b>Ash</b> <i>$9</i></ul>`)); got != want {
			t.Errorf("with %s the list is %s, want %s", item, got, want)
		}
	}
}
