package dashboard

import (
	"fmt"
	"strings"
	"testing"
)

func TestPythonIsToldApart(t *testing.T) {
	lines := highlight("for x in f('a # b', 2):  # it's\n  s = r\"\"\"if\nelse\"\"\"\n")
	const want = `[{1  [{keyword for} { ` + ` x } {keyword in} {  } {call f} { (} {string 'a # b'} { , } {number 2} { ):  } {comment # it's}]} ` +
		`{2  [{   s = } {string r"""if}]} {3  [{string else"""}]}]`
	if got := fmt.Sprint(lines); got != want {
		t.Error(got)
	}
}

func TestDifferencesMarkWhatChangedInALine(t *testing.T) {
	same := strings.Repeat("pass\n", 9)
	var got []string
	for _, l := range differences(same+"page.act('click Search')\n", same+"page.act('click Finden')\n-- new\n") {
		got = append(got, fmt.Sprint(l.Number, l.Change, l.Pieces[min(len(l.Pieces), 1):]))
	}
	if fmt.Sprint(got[:2], got[4:]) != "[0gap[] 7[]] [10removed[{differs Search} { ')}] 10added[{differs Finden} { ')}] 11added[]]" {
		t.Error(got)
	}
}

func FuzzCode(f *testing.F) {
	f.Add("a = 'b\nprint(\"\"\"x\r\n", "@@ -1\n+ é(\n\n")
	f.Add("", "\n")
	f.Add("page.act('click Search')", "page.act('click Search again')\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		var texts []string
		for _, l := range highlight(before) {
			texts = append(texts, l.text())
		}
		if strings.Join(texts, "\n") != strings.TrimSuffix(before, "\n") {
			t.Errorf("%q has become %q", before, texts)
		}
		for _, l := range differences(before, after) {
			source := map[bool]string{true: before, false: after}[l.Change == "removed"]
			if l.Change != "gap" && string([]rune(l.text())) != string([]rune(strings.Split(source, "\n")[l.Number-1])) {
				t.Errorf("line %d is shown as %q", l.Number, l.text())
			}
		}
	})
}
