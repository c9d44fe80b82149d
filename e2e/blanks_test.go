package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/rote/rote/internal/testkit/scripted"
)

func TestOneHealLetsAValueBeBlankFromThenOn(t *testing.T) {
	f := setUp(t)
	notes := map[string]string{"dune": "Signed copy", "emma": "", "kim": "", "rebecca": "Torn cover"}
	f.render("/b/{id}", func(r *http.Request) string {
		note, has := notes[r.PathValue("id")]
		if !has {
			return `<h1>Book</h1><dl><dt>Shelf<dd>North wall</dl>`
		}
		return `<h1>Book</h1><dl><dt>Note<dd>` + note + `<dt>Shelf<dd>North wall</dl>`
	})
	f.learn("Return the note and the shelf on @{{SITE/b/dune}}", "", Goto("SITE/b/dune"), Read("note", "Signed copy", "shelf", "North wall"), Finish("", "found"))
	f.learn("Return the note on @{{SITE/b/dune}}", "", Goto("SITE/b/dune"), Read("note", "Signed copy"), Finish("", "found"))
	for _, c := range []struct {
		task, result string
		verdicts     []string
	}{
		{"Return the note and the shelf on @{{SITE/b/%s}}", `{"note":"%s","shelf":"North wall"}`, []string{Right}},
		{"Return the note on @{{SITE/b/%s}}", `{"note":"%s"}`, nil},
	} {
		blank := fmt.Sprintf(c.result, "")
		f.options.NoHeal = false
		f.paid("HEALED", fmt.Sprintf(c.task, "emma"), blank, append([]string{`{"value":` + blank + `}`}, c.verdicts...)...)
		f.rerun(fmt.Sprintf(c.task, "kim"), blank)
		f.rerun(fmt.Sprintf(c.task, "rebecca"), fmt.Sprintf(c.result, "Torn cover"))
		f.options.NoHeal = true
		f.fails(fmt.Sprintf(c.task, "unknown"), `"note" is not on the page`)
	}
}

func TestACachedExtractionLearnsThatAValueMayBeBlank(t *testing.T) {
	s := onStage(t)
	const shape = `{"type":"object","properties":{"note":{"type":"string"},"shelf":{"type":"string"}},"required":["note","shelf"]}`
	show := func(note, shelf string) string {
		s.show(`<dl><dt>Note<dd>` + note + `<dt>Shelf<dd>` + shelf + `</dl>`)
		return fmt.Sprintf(`{"note":%q,"shelf":%q}`, note, shelf)
	}
	for _, note := range []string{"Signed copy", ""} {
		value := show(note, "North wall")
		s.model.Say(`{"value":` + value + `}`)
		s.extract("MISS", "the note and the shelf", shape, options{Timeout: 3 * time.Second}, value)
	}
	s.extract("HIT", "the note and the shelf", shape, options{CacheOnly: true}, show("", "South wall"))
	s.extract("HIT", "the note and the shelf", shape, options{CacheOnly: true}, show("Torn cover", "South wall"))
}
