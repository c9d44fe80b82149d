package recipe

import (
	"strings"
	"testing"

	"github.com/rote/rote/internal/page/cues"
)

func TestAPlainTotalIsKnownByItsSums(t *testing.T) {
	table := func(rows ...string) string {
		return `<table><thead><tr><th>Puu<th>Kpl<th>Hinta<tbody><tr><td>` + strings.ReplaceAll(strings.Join(rows, "<tr><td>"), "|", "<td>") + `</table>`
	}
	const three = `["A","B","C"]`
	tryWithNoWords(t, map[string]laterPages{"a new row": {table("A|1|5", "B|3|9"), "the trees", `["A","B"]`, map[string]string{
		table("A|2|3", "B|3|5", "Kaikki|5|8"):                      "miss",
		table("A|2|12.50", "B|1|7.25", "Kaikki||19.75"):            "miss",
		table("A|2|3", "B|3|5", "Kaikki||8"):                       "miss",
		table("A||3", "B||5", "C||9", "Kaikki||17"):                "miss",
		table("Kaikki|6|17", "A|1|3", "B|3|5", "C|2|9"):            "miss",
		table("A|2|41.07", "B|3|19.99", "Osa|5|61.06", "C|1|4.00"): "miss",
		table("R 1||4", "R 2||7<tr class=new><td>R 3||5"):          `["R 1","R 2","R 3"]`,
		table("A|1|10", "B|2|20", "C|3|30"):                        three,
		table("A|1|9.99", "B|1|9.99", "C|2|19.98"):                 three,
		table("A|4|12.50", "B|1|7.25", "C|2|19.75"):                three,
	}}})
}

func TestAnIconThatMayBeASignIsDoubtUntilAnExampleExplainsIt(t *testing.T) {
	defer cues.Empty()()
	change := func(figure string) string { return `<dl><dt>Muutos<dd>` + figure + `<dt>Tila<dd>Auki</dl>` }
	const rising, falling = `<svg><path d="M0 9L5 0"/></svg>`, `<svg><path d="M0 0L5 9"/></svg>`
	checkLessons(t, map[string]lesson{
		"a drawing": {change(rising + "4.5%"), "the change", number, `4.5`, map[string]string{
			change(rising + "2%"): "2", change(falling + "2%"): "miss", change(falling + "-2%"): "-2", change("0%"): "0",
		}},
		"a class that turns it over": {change(`<span class=a>` + rising + "45</span>"), "the change", number, `45`, map[string]string{
			change(`<span class=a>` + rising + "2</span>"): "2", change(`<span class=b>` + rising + "2</span>"): "miss",
		}},
		"a glyph outside of the number": {`<p>Muutos: <i>▲</i><b id=n>45</b>`, "the change", number, `45`, map[string]string{
			`<p>Muutos: <i>▲</i><b id=n>2</b>`: "2", `<p>Muutos: <i>▼</i><b id=n>2</b>`: "miss",
		}},
		"none at first": {change("1.5%"), "the change", number, `1.5`, map[string]string{
			change(`<i class=b></i>2%`): "miss", change(`2% <button>` + rising + `</button>`): "2",
		}},
		"a fall": {change(falling + "4.5%"), "the change", number, `-4.5`, map[string]string{
			change(falling + "2%"): "-2", change(rising + "2%"): "miss",
		}},
		"a mere ornament": {change("$45"), "the change", number, `45`, map[string]string{change(`$2 <i class=info></i>`): "2"}},
	})

	rows := func(first, second string) string {
		return `<table><tr><th>Name<th>Price<tr><td>Oak<td>` + first + `<tr><td>Elm<td>` + second + `</table>`
	}
	checkLessons(t, map[string]lesson{
		"both arrows": {rows(rising+"5%", falling+"7%"), "the trees", products, `[{"name":"Oak","price":5},{"name":"Elm","price":-7}]`, map[string]string{
			rows(falling+"1%", rising+"2%"): `[{"name":"Oak","price":-1},{"name":"Elm","price":2}]`,
		}},
		"flags": {rows("<img src=a>5", "<img src=b>7"), "the trees", products, `[{"name":"Oak","price":5},{"name":"Elm","price":7}]`, map[string]string{
			rows("<img src=c>1", "<img src=d>2"): `[{"name":"Oak","price":1},{"name":"Elm","price":2}]`,
		}},
	})
	if _, err := taught(rows(rising+"5%", falling+"7%"), "the trees", products, `[{"name":"Oak","price":5}]`, nil, true); err == nil {
		t.Error("a sample with one arrow has explained the other")
	}
}

func TestATextThatThePageHasShortenedIsReadInFullOrMisses(t *testing.T) {
	owner := func(name string) string { return `<p>Owner: ` + name }
	checkLessons(t, map[string]lesson{
		"whole": {owner(`<b id=o>Ann Reed</b>`), "the owner", text, `"Ann Reed"`, map[string]string{
			owner(`<b id=o title="Wilhelmina Rushworth">Wilhelmina Ru…</b>`):  "miss",
			owner(`<b id=o><i title="rush-and-reed.pdf">rush…d.pdf</i></b>`):  "miss",
			owner(`<b id=o title="Open the profile">Wilhelmina Ru...</b>`):    "miss",
			owner(`<b id=o>Wilhelmina […]</b>`):                               "miss",
			owner(`<b id=o>rush…d.pdf</b>`):                                   "miss",
			owner(`<b id=o title="Wait… and see (film)">Wait… and see</b>`):   `"Wait… and see"`,
			owner(`<b id=o title="Wilhelmina Rushwo…">Wilhelmina Rushw…</b>`): "miss",
		}},
		"completed by its example": {`<ul id=t><li><a>Oak</a><li><a title="Elm of the fens">Elm of…</a></ul>`, "the trees", names, `["Oak","Elm of the fens"]`,
			map[string]string{
				`<ul id=t><li><a title="rush-and-reed">rush…ed</a><li><a>Yew</a></ul>`: `["rush-and-reed","Yew"]`,
				`<ul id=t><li><a>Ash of…</a><li><a>Yew</a></ul>`:                       "miss",
			}},
		"an address":          {`<a id=o href=/v1>See</a>`, "the link", text, `"/v1"`, map[string]string{`<a id=o href=/v1...v2>See</a>`: `"/v1...v2"`}},
		"shortened even then": {owner(`<b id=o>Ann…</b>`), "the owner", text, `"Ann…"`, map[string]string{owner(`<b id=o>Bo…</b>`): `"Bo…"`}},
	})

	for second, want := range map[string]string{
		`<a title="Elm of the fens">Elm of…</a>`: `["Oak","Elm of the fens"]`,
		`<a>Elm of…</a>`:                         `["Oak","Elm of…"]`,
	} {
		markup := `<ul id=t><li><a>Oak</a><li>` + second + `</ul>`
		r, err := taught(markup, "the trees", names, `["Oak"]`, nil, true)
		if err != nil {
			t.Fatal(err)
		}
		if got := reading(r, markup, nil); got != want {
			t.Errorf("a sample of %s gives %s", markup, got)
		}
	}
}

func TestAClassThatNamesADirectionCountsAsAnArrow(t *testing.T) {
	change := func(class, figure string) string {
		return `<dl><dt>Change<dd><span class="` + class + `">` + figure + `</span><dt>State<dd>Open</dl>`
	}
	checkLessons(t, map[string]lesson{
		"a rise": {change("figure", "$45"), "the change", number, `45`, map[string]string{
			change("figure bold", "$2"): "2", change("figure is-negative", "$2"): "miss",
		}},
		"a fall": {change("figure down", "4.5%"), "the change", number, `-4.5`, map[string]string{
			change("figure down", "2%"): "-2", change("figure up", "2%"): "miss",
			change("figure dn", "2%"): "miss", change("figure", "0%"): "0", change("figure", "-2%"): "-2",
		}},
		"a colour beside such a class": {change("trend red", "4.5%"), "the change", number, `-4.5`, map[string]string{
			change("trend red", "2%"): "-2", change("trend green", "2%"): "miss",
		}},
	})
}

func TestAChipThatIsFoundByItsPlaceKeepsItsUnit(t *testing.T) {
	chips := func(first, second string) string {
		return `<h1>Oak</h1><div class=meta><span class=chip>` + first + `</span> <span class=chip>` + second + `</span></div>`
	}
	checkLessons(t, map[string]lesson{
		"a delivery time": {chips("1 day", "4 reviews"), "the delivery time", text, `"1 day"`, map[string]string{
			chips("3 days", "9 reviews"): `"3 days"`, chips("2 left", "3 reviews"): "miss",
		}},
	})
}
