package recipe

import (
	"fmt"
	"testing"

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
