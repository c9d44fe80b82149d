package secret

import (
	"strings"
	"testing"
)

func TestAValueLosesAShortSecretOnlyWhereThatStandsAlone(t *testing.T) {
	set := NewSet(map[string]string{"a": "7305", "b": "test", "c": "73051234", "d": "x9!", "e": "合言葉"})
	for text, want := range map[string]string{
		"173052.25 R-73050 latest": "173052.25 R-73050 latest",
		"7305, PIN7305, test1":     "<a>, PIN<a>, <b>1",
		`q=%207305 \u00a07305`:     `q=%20<a> \u00a0<a>`,
		`\ntest`:                   `\n<b>`,
		"9730512349 xx9!!":         "9<c>9 x<d>!",
		"その合言葉です":                  "その<e>です",
	} {
		masked := set.MaskValue(text)
		got := strings.NewReplacer("<secret>", "<", "</secret>", ">").Replace(masked)
		warns := set.MaskWarning("it", masked) != ""
		if got != want || warns != (masked != text) {
			t.Errorf("%q is masked as %q, want %q; warns: %t", text, got, want, warns)
		}
	}
	if got := set.Mask("173052"); got != "1<secret>a</secret>2" {
		t.Errorf("a model or a log would get %q", got)
	}
}
