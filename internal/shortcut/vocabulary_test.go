package shortcut

import (
	"strings"
	"testing"

	"github.com/rote/rote/internal/page/dom"
)

// priceReply is a page of which only the <b> is read.
func priceReply(body string) Reply {
	return Reply{Body: []byte(body), Read: func(page *dom.Page) (any, error) {
		for node := range page.Root.All() {
			if node.Tag == "b" {
				return node.Text(), nil
			}
		}
		return "none", nil
	}}
}

func learnPrice(t *testing.T, earlier []*Way, body string) []*Way {
	t.Helper()
	rendered, _ := dom.Parse(strings.NewReader(body), shop)
	way, err := Learn(earlier, priceReply(body), rendered, "$5")
	if err != nil {
		t.Fatal(err)
	}
	return WithWay(earlier, way)
}

func TestNewMarkupThatAScriptMayActOnIsLeftToTheBrowser(t *testing.T) {
	const script = `<script src=/shop.js></script>`
	const page = `<h1 class=item-1>Oak</h1><b>$5</b><p data-sale="" data-id=7></p><input type=hidden name=code value="">` +
		`<select name=size><option>S<option>L</select><input type=checkbox name=net>`
	for change, isRead := range map[[2]string]bool{
		{"Oak", "Elm"}:                                 true,
		{"item-1", "item-22"}:                          true,
		{"data-id=7", "data-id=8"}:                     true,
		{"<b>", "<i class=promo>20%</i><b>"}:           false,
		{`data-sale=""`, `data-sale=4`}:                false,
		{`value=""`, `value=4`}:                        false,
		{"<option>L", "<option selected>L"}:            false,
		{"<option>S", "<option disabled>S"}:            false,
		{"name=net", "name=net checked"}:               false,
		{"<h1", `<body onload="b.innerText='$1'"><h1`}: false,
	} {
		changed := strings.Replace(page, change[0], change[1], 1)
		ways := learnPrice(t, nil, page+script)
		if _, err := Read(ways, priceReply(changed+script)); (err == nil) != isRead {
			t.Errorf("%s gives %v", change[1], err)
		}
		if _, err := Read(learnPrice(t, ways, changed+script), priceReply(changed+script)); err != nil {
			t.Errorf("%s has been compared, and gives %v", change[1], err)
		}
		hasScript := strings.Contains(changed, "onload")
		if _, err := Read(learnPrice(t, nil, page), priceReply(changed)); (err != nil) != hasScript {
			t.Errorf("%s on a page that had no script gives %v", change[1], err)
		}
	}
}

func TestAValueUnderANewAriaStateIsLeftToTheBrowser(t *testing.T) {
	ways := learnPrice(t, nil, `<p aria-expanded=true><b>$5</b>`)
	for state, isRead := range map[string]bool{"aria-expanded=true": true, "aria-expanded=false": false, "aria-disabled=true": false} {
		if _, err := Read(ways, priceReply(`<p `+state+`><b>$5</b>`)); (err == nil) != isRead {
			t.Errorf("%s gives %v", state, err)
		}
	}
}
