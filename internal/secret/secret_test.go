package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryEncodedFormIsMasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[A-Z][a-z0-9 &<>"/+=%\\é🙂]{7,14}[a-z]`).Draw(t, "value")
		set := NewSet(map[string]string{"key": value})
		quoted, _ := json.Marshal(value)
		for _, form := range []string{value, url.QueryEscape(value), url.PathEscape(value), url.QueryEscape(url.QueryEscape(value)),
			html.EscapeString(value), string(quoted[1 : len(quoted)-1])} {
			if got := set.Mask("(" + form + ")"); got != "(<secret>key</secret>)" || set.Mask(got) != got {
				t.Fatalf("%q is masked as %q", form, got)
			}
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(rapid.StringMatching(`[a-z]{0,5}`).Draw(t, "user") + value + "!"))
		if got := set.Mask(encoded); !strings.Contains(got, "<secret>") {
			t.Fatalf("%q is masked as %q", encoded, got)
		}
	})
}

func TestASecretIsMaskedAsAPageOrFieldRewritesIt(t *testing.T) {
	set := NewSet(map[string]string{"token": "tok_abc123\n", "phrase": "correct  horse ", "card": "4242424242421234"})
	got := set.Mask("TOK_ABC123, correct horse, 4242 4242 4242 1234, 4242")
	if want := "<secret>token</secret>, <secret>phrase</secret>, <secret>card</secret>, 4242"; got != want {
		t.Error(got)
	}
}

func TestMaskedJSONStaysValid(t *testing.T) {
	set := NewSet(map[string]string{"pin": "4711", "word": `se"cret`, "inner": "secret"})
	got := string(set.MaskJSON([]byte(`{"z":4711,"a":["x se\"cret",12,"secret"]}`)))
	if want := `{"z":"<secret>pin</secret>","a":["x <secret>word</secret>",12,"<secret>inner</secret>"]}`; got != want || set.Mask(got) != got {
		t.Error(got)
	}
}

func TestABoundSecretIsPermittedInItsDomainsOnly(t *testing.T) {
	set := NewSet(map[string]string{"pin": "open sesame", "free": "anywhere"})
	if err := set.Bind(map[string][]string{"pin": {"*.Shop.example", " bücher.example:8443"}}); err != nil {
		t.Fatal(err)
	}
	for address, permitted := range map[string]bool{
		"https://shop.example/": true, "http://a.b.shop.example.:81/x": true, "https://xn--bcher-kva.example:8443": true,
		"https://bücher.example": false, "https://myshop.example": false, "https://shop.example.evil.example": false,
		"https://shop.example@evil.example": false, "null": false,
	} {
		if err := set.Permit(address, "p=open+sesame"); (err == nil) != permitted || set.Permit(address, "anywhere") != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, bad := range []map[string][]string{{"pin": {"https://shop.example"}}, {"pin": {""}}, {"pin": nil}, {"other": {"shop.example"}}} {
		if set.Bind(bad) == nil {
			t.Errorf("%q is taken for a binding", bad)
		}
	}
}
