package recipe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

func TestAValueIsBlankOnlyWhereItsPlaceIsThereAndEmpty(t *testing.T) {
	const people = `<table><tr><th>Name<th>Phone<th>Fax<tr><td>Ada<td>%s<td>555-0201<tr><td>Bob<td>555-0102<td>555-0202</table>`
	for name, c := range map[string]struct {
		markup, instruction string
		misses              []string
	}{
		"a row's cell": {people, "the phone of %name%", []string{
			`<table><tr><th>Name<th>Phone<th>Fax<tr><td>Bob<td><td>555-0202</table>`,
			`<table><tr><th>Name<th>Mail<th>Fax<tr><td>Ada<td><td>555-0201</table>`,
			fmt.Sprintf(people, `<img src=number.png>`),
		}},
		"a term":        {`<dl><dt>Phone<dd>%s<dt>Fax<dd>555-0201</dl>`, "the phone", []string{`<dl><dt>Phone<dt>Fax<dd>555-0201</dl>`, `<dl><dt>Fax<dd></dl>`}},
		"a line":        {`<p>Phone: <b>%s</b><p>Fax: <b>555-0201</b>`, "the phone", []string{`<p>Fax: <b></b>`}},
		"a label's row": {`<table><tr><th>Phone<td>%s<tr><th>Fax<td>555-0201</table>`, "the phone", []string{`<table><tr><th>Fax<td></table>`}},
	} {
		parsed, _ := schema.Parse([]byte(text))
		vars := words.Vars{}
		if c.instruction != "the phone" {
			vars["name"] = "Ada"
		}
		example := Example{Page: page(fmt.Sprintf(c.markup, "555-0101")), Instruction: c.instruction, Vars: vars, Shape: parsed.Shape, Value: "555-0101"}
		learned, err := Learn(example)
		if err != nil {
			t.Fatal(name, err)
		}
		example.Page, example.Value = page(fmt.Sprintf(c.markup, "")), ""
		if got, err := learned.Read(example.Page, vars); err == nil {
			t.Errorf("%s: with no example of a blank it reads %q", name, got)
		}
		widened := learned.AllowingBlanks(example)
		for _, want := range []string{"", "555-0199"} {
			if got, err := widened.Read(page(fmt.Sprintf(c.markup, want)), vars); got != want {
				t.Errorf("%s: got %v and %v, want %q", name, got, err, want)
			}
		}
		for _, markup := range c.misses {
			if got, err := widened.Read(page(markup), vars); err == nil {
				t.Errorf("%s: %s gives %q", name, markup, got)
			}
		}
	}
}

func TestABlankFieldDoesNotGiveItsLabelToTheNext(t *testing.T) {
	form := func(mail string) string {
		return `<div><label>Mail</label><input id=mail value="` + mail + `"></div><div><label>Name</label><input id=name value=Ada></div>`
	}
	parsed, _ := schema.Parse([]byte(text))
	example := Example{Page: page(form("ada@shop.test")), Instruction: "the mail", Shape: parsed.Shape, Value: "ada@shop.test"}
	learned, err := Learn(example)
	if err != nil {
		t.Fatal(err)
	}
	example.Page, example.Value = page(form("")), ""
	if got, err := learned.Read(example.Page, nil); err == nil {
		t.Errorf("with no example of a blank it reads %q", got)
	}
	if got, err := learned.AllowingBlanks(example).Read(example.Page, nil); got != "" {
		t.Errorf("after such an example it gives %v and %v", got, err)
	}
}

func TestAMissingAttributeDoesNotGiveItsLabelToTheNext(t *testing.T) {
	for name, c := range map[string]struct{ markup, value string }{
		"a term":          {`<dl><dt>Website<dd>%s<dt>Blog<dd><a href="https://blog.test/">Visit</a></dl>`, `<a href="%s">Visit</a>`},
		"a linked term":   {`<dl><dt>Website<dd>%s<dt><a href="https://blog.test/">Blog</a><dd>None</dl>`, `<a href="%s">Visit</a>`},
		"a line":          {`<p>Website: %s<p>Blog: <a href="https://blog.test/">Visit</a>`, `<a href="%s">Visit</a>`},
		"the last line":   {`<div><p>Website: %s</div><div><a href="https://blog.test/">Visit</a></div>`, `<a href="%s">Visit</a>`},
		"a label's row":   {`<table><tr><th>Website<td>%s<tr><th>Blog<td><a href="https://blog.test/">Visit</a></table>`, `<a href="%s">Visit</a>`},
		"a picture's row": {`<table><tr><th>Website<td>%s<tr><th>Blog<td><img src="https://blog.test/"></table>`, `<img src="%s">`},
	} {
		with := func(address string) string { return fmt.Sprintf(c.markup, fmt.Sprintf(c.value, address)) }
		parsed, _ := schema.Parse([]byte(text))
		learned, err := Learn(Example{Page: page(with("https://ada.test/")), Instruction: "the website", Shape: parsed.Shape, Value: "https://ada.test/"})
		if err != nil {
			t.Fatal(name, err)
		}
		if got, err := learned.Read(page(with("https://bob.test/")), nil); got != "https://bob.test/" {
			t.Errorf("%s: another address gives %v and %v", name, got, err)
		}
		for _, instead := range []string{"", "None"} {
			if got, err := learned.Read(page(fmt.Sprintf(c.markup, instead)), nil); err == nil {
				t.Errorf("%s: with %q in the value's place it reads %q", name, instead, got)
			}
		}
	}
}

func TestALabelWhoseValueIsMissingDoesNotTakeWhatComesNext(t *testing.T) {
	const next = `<a href="https://shop.test/next">Edit</a>`
	for value, markup := range map[string]string{"555-0101": "%s", "https://ada.test/": `<a href="%s">Call</a>`} {
		for _, layout := range []string{
			`<table><tr><th>Phone<td>%s<td>` + next + `<tr><th>Fax<td>555-0201<td></table>`,
			`<table><tr><td>Phone<td></td><td>%s<td>` + next + `<td>555-0201</table>`,
			`<div><div>Phone</div><div>%s</div><div>` + next + `</div><div>555-0201</div></div>`,
			`<div><h3>Phone</h3><p>%s</p><p>` + next + `</p></div>`,
			`<div><b>Phone:</b> <span>%s</span> ` + next + `</div>`,
			`<div><b>Phone:</b> %s ` + next + `</div>`,
			`<dl><dt>Phone<dd>%s</dl><p>` + next,
		} {
			with := func(value string) string { return fmt.Sprintf(layout, fmt.Sprintf(markup, value)) }
			parsed, _ := schema.Parse([]byte(text))
			learned, err := Learn(Example{Page: page(with(value)), Instruction: "the phone", Shape: parsed.Shape, Value: value})
			if err != nil {
				t.Fatal(layout, err)
			}
			if got, err := learned.Read(page(with(value+"7")), nil); got != value+"7" {
				t.Errorf("%s gives %v and %v", with(value+"7"), got, err)
			}
			blank := fmt.Sprintf(layout, "")
			later := []string{blank}
			if !strings.Contains(layout, "</b> %s") { // An empty element shows the value's place, whatever follows it.
				later = append(later, strings.Replace(blank, "Edit", "Add one", 1))
			}
			for _, each := range later {
				if got, err := learned.Read(page(each), nil); err == nil {
					t.Errorf("after %s, %s gives %q", value, each, got)
				}
			}
		}
	}
}

func TestSomethingElseInAValuesPlaceIsNotRead(t *testing.T) {
	const grid = `<div class=grid><div class=muted>Room</div><div>12B</div><div class=muted>Owner</div>%s</div><p>Seen today`
	const card = `<div class=card><h5>Room</h5><p>12B</p><h5>Owner</h5>%s</div><p>Seen today`
	const terms = `<dl><dt>Room<dd><span>12B</span><dt>Owner</dt>%s</dl><p>Seen today</p><img src="https://shop.test/logo.png">`
	for _, c := range []struct {
		layout, holder, value string
		misses, hits          []string
	}{
		{grid, "<div>%s</div>", "Kai", []string{"", "<div class=muted>Team</div><div>Red</div>"}, []string{"<div><a href=/k>%s</a></div>"}},
		{card, "<p>%s</p>", "Kai", []string{"", "<h5>Tags</h5><p>Red", "<div class=alert>On hold</div><p>Lu", "<p>Lu<p>and Mo"}, nil},
		{terms, "<dd>%s</dd>", "Kai", []string{"", "<dd><button>Assign</button>", "<dd><i aria-hidden=true>person_off</i>"}, nil},
		{`<p>Room: <span>12B</span><p>Owner: %s`, "<span>%s</span>", "Kai", []string{"<span class=badge>Retired</span>"}, []string{"<b>%s</b>"}},
		{`<p>Room: <b class=text-ok>12B</b><p>Owner: %s`, "<b class=text-ok>%s</b>", "Kai", []string{"<small>Lu</small>"}, []string{"<b class=text-late>%s</b>"}},
		{terms, `<dd><a href="%s">Visit</a>`, "https://kai.test/", []string{`<dd><a href="#">Visit</a>`}, nil},
		{terms, `<dd><img src="%s">`, "https://kai.test/a.png", []string{`<dd><img class=badge src="/ok.png"><img src="/b.png">`}, nil},
	} {
		with := func(holder string) *dom.Page { return page(fmt.Sprintf(c.layout, holder)) }
		parsed, _ := schema.Parse([]byte(text))
		learned, err := Learn(Example{Page: with(fmt.Sprintf(c.holder, c.value)), Instruction: "the owner", Shape: parsed.Shape, Value: c.value})
		if err != nil {
			t.Fatal(c.layout, err)
		}
		for _, holder := range append(c.hits, c.holder) {
			if got, err := learned.Read(with(fmt.Sprintf(holder, c.value+"s")), nil); got != c.value+"s" {
				t.Errorf("%s in %s gives %v and %v", holder, c.layout, got, err)
			}
		}
		for _, other := range c.misses {
			if got, err := learned.Read(with(other), nil); err == nil {
				t.Errorf("%q in %s gives %q", other, c.layout, got)
			}
		}
	}
}
