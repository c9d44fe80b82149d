package recipe

import (
	"strings"
	"testing"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/schema"
)

// laterPages is a list that is learned on one page, with the outcome on each of some others.
type laterPages struct {
	learn, instruction, value string
	later                     map[string]string
}

func tryWithNoWords(t *testing.T, cases map[string]laterPages) {
	defer cues.Empty()()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r := learnedList(t, c.learn, c.instruction, c.value)
			for markup, want := range c.later {
				page := searchPage(t, "iron", markup)
				got := outcome(r, page)
				if found := r.Lists(page, nil); len(found) > 0 && found[0].IsLoading(found[0].Rows(nil)) {
					got = "loading"
				}
				if got != want {
					t.Errorf("%s gives %s, not %s", markup, got, want)
				}
			}
		})
	}
}

func TestAListThatIsPartialOrLoadingIsNotTakenForWhole(t *testing.T) {
	const (
		trees = `<h1>Laden</h1><ul class=trees><li>Oak<li>Elm<li>Ash</ul>`
		none  = `<h1>Laden</h1><ul class=trees></ul>`
		all   = `["Oak","Elm","Ash"]`
	)
	tryWithNoWords(t, map[string]laterPages{
		"a count of pages": {trees + `<p>Sivu 1 / 1</p><p>Varasto 1</p>`, "the trees", all, map[string]string{
			trees + `<p>Sivu 1 / 3</p><p>Varasto 1</p>`: "more",
			trees + `<p>Sivu 1 / 1</p><p>Varasto 8</p>`: all,
		}},
		"a count in boxes": {trees + `<div><p>1<p>af<p>1</div>`, "the trees", all, map[string]string{
			trees + `<div><p>1<p>af<p>7</div>`: "more",
		}},
		"a page's field": {trees + `<input value=1><p>av 1</p>`, "the trees", all, map[string]string{
			trees + `<input value=1><p>av 2</p>`: "more",
		}},
		"a choice of pages": {trees + `<select><option>S. 1</select><select><option>Rot</select>`, "the trees", all, map[string]string{
			trees + `<select><option>S. 1<option>S. 2</select><select><option>Rot</select>`: "more",
			trees + `<select><option>S. 1</select><select><option>Rot<option>Blau</select>`: all,
		}},
		"one item that was counted": {`<ul id=t><li>Oak</ul><p>1 bis 1 von 1</p>`, "the trees", `["Oak"]`, map[string]string{
			`<ul id=t><li>Oak<li>Elm</ul><p>1 bis 2 von 2</p>`: `["Oak","Elm"]`,
		}},
		"a faint control": {trees + `<a href=# faint>Vor</a>`, "the trees", all, map[string]string{
			trees + `<a href=#>Vor</a>`:       "more",
			trees + `<a href=# faint>Vor</a>`: all,
		}},
		"twin controls": {trees + `<p><a href=# class=grau>Zurück</a> <a href=# class=grau>Vor</a>`, "the trees", all, map[string]string{
			trees + `<p><a href=# class=grau>Zurück</a> <a href=# class=blau>Vor</a>`: "more",
			trees + `<p><a href=# class=matt>Zurück</a> <a href=# class=matt>Vor</a>`: all,
		}},
		"something new": {trees, "the trees", all, map[string]string{
			trees + `<p>Strona 1 z 9</p>`:                           "more",
			trees + `<p>Nur die ersten 3 werden gezeigt.</p>`:       "more",
			trees + `<p>Stand: 1. Mai 2026</p>`:                     all,
			trees + `<div animated></div>`:                          "loading",
			trees + `<div painted></div>`:                           all,
			strings.Replace(trees, "</ul>", "<li painted></ul>", 1): "loading",
			strings.Replace(trees, "</ul>", "<li></ul>", 1):         all,
			none + `<div role=progressbar></div>`:                   "miss",
			none + `<div><i painted></i></div>`:                     "miss",
			none + `<div class=clear></div>`:                        `[]`,
		}},
		"a figure that was there": {trees + `<i class=dot animated></i>`, "the trees", all, map[string]string{
			trees + `<i class=pulse animated></i>`: all,
			none + `<i class=dot animated></i>`:    `[]`,
		}},
		"a count of 0": {trees + `<p>3 Treffer</p>`, "the trees", all, map[string]string{
			none + `<p>0 Treffer</p>`: `[]`,
			none + `<p>0 Treffer</p><img src=/empty.png><div>Zu iron gibt es nichts.</div>`: `[]`,
			none + `<p>0 Treffer</p><div>Die Suche ist gestört.</div>`:                      "miss",
			none + `<p>0 Treffer</p><div animated></div>`:                                   "miss",
		}},
	})
}

func TestAPageThatWasEmptyIsNotSoWhileItLoads(t *testing.T) {
	const none = `<h1>Laden</h1><ul class=trees></ul>`
	parsed, _ := schema.Parse([]byte(names))
	empty, err := Learn(Example{Page: searchPage(t, "wood", none), Shape: parsed.Shape, Value: []any{}, Single: true})
	if err != nil {
		t.Fatal(err)
	}
	loading := searchPage(t, "iron", none+`<div role=progressbar></div>`)
	if got := outcome(empty, loading); got != "miss" {
		t.Errorf("a page that loads gives %s", got)
	}
	old := learnedList(t, `<h1>Laden</h1><ul class=trees><li>Oak<li>Elm</ul>`, "the trees", `["Oak","Elm"]`)
	if empty.Succeeds(old, loading, nil) == nil {
		t.Error("a heal has taken a page that loads for an empty one")
	}
}

func TestWhatIsNoItemIsNotReturnedAsOne(t *testing.T) {
	table := func(rows string) string {
		return `<table><thead><tr><th>Baum<th>Wert<tbody>` + rows + `</table>`
	}
	const (
		two   = `<tr><td>Oak<td>4<tr><td>Elm<td>7`
		both  = `["Oak","Elm"]`
		links = `<li><a href=/t/oak>Oak</a><li><a href=/t/elm>Elm</a>`
	)
	tryWithNoWords(t, map[string]laterPages{
		"a new row": {table(two), "the trees", both, map[string]string{
			table(two + `<tr class=z><td>Zusammen<td>11`):                         "miss",
			table(two + `<tr><td><b>Zusammen</b><td><b>11</b>`):                   "miss",
			table(two + `<tr><td>Fir<td>120<tr><td>Zusammen<td>131`):              "miss",
			table(two + `<tr><td><b>Laub</b><td><b>11</b><tr><td>Fir<td>2`):       "miss",
			table(two + `<tr><td><button aria-expanded=false></button>Fir<td>2`):  "miss",
			table(two + `<tr><td>Fir<td>11`):                                      `["Oak","Elm","Fir"]`,
			table(two + `<tr class=z><td>Fir<td>12`):                              `["Oak","Elm","Fir"]`,
			table(two + `<tr><td>Fir<td>2 <button aria-expanded=false></button>`): `["Oak","Elm","Fir"]`,
		}},
		"a total that was left out": {table(two + `<tr class=z><td>Zusammen<td>11`), "the trees", both, map[string]string{
			table(`<tr><td>Fir<td>2<tr class=z><td>Zusammen<td>2`): `["Fir"]`,
			table(two + `<tr class=z><td>Fir<td>1`):                `["Oak","Elm","Fir"]`,

			table(two + `<tr><td>Netto<td>11<tr><td>Steuer<td>2<tr class=z><td>Zusammen<td>13`): "miss",
		}},
		"a summary that was left out": {table(two + `<tr><td>Netto<td>11<tr><td>Steuer<td>2<tr><td>Brutto<td>13`), "the trees", both, map[string]string{
			table(`<tr><td>Fir<td>8<tr><td>Yew<td>9<tr><td>Netto<td>17<tr><td>Steuer<td>3<tr><td>Brutto<td>20`): `["Fir","Yew"]`,
			table(`<tr><td>Fir<td>8<tr><td>Yew<td>9<tr><td>Netto<td>17<tr><td>Porto<td>3<tr><td>Brutto<td>20`):  "miss",
		}},
		"a total that was an item": {table(two + `<tr class=z><td>Alle<td>11`), "the lines", `["Oak","Elm","Alle"]`, map[string]string{
			table(`<tr><td>Fir<td>2<tr><td>Yew<td>3<tr class=z><td>Alle<td>5`): `["Fir","Yew","Alle"]`,
		}},
		"a last item": {`<ul id=t>` + links + `</ul>`, "the trees", both, map[string]string{
			`<ul id=t>` + links + `<li><a href=/t>Alle 31 zeigen</a></ul>`: "miss",
			`<ul id=t>` + links + `<li><a href=/t/x>+5</a></ul>`:           "miss",
			`<ul id=t>` + links + `<li><a href=/t/fir>Fir 31</a></ul>`:     `["Oak","Elm","Fir 31"]`,
		}},
		"a condition": {table(`<tr><td>Oak<td>Gesund<tr><td>Elm<td>Gesund`), "Bäume, die gesund sind", both, map[string]string{
			table(`<tr><td>Fir<td><i>● gesund</i>`):    `["Fir"]`,
			table(`<tr><td>Fir<td>Nicht gesund`):       "miss",
			table(`<tr><td>Fir<td>Kaum <b>gesund</b>`): "miss",
		}},
	})
}
