package recipe

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/numeral"
)

// Form is how the examples' numbers were written. A number that is written otherwise may mean something else.
type Form struct {
	// Settings has each setting that an example had, and what that makes of the digits: {"$#": 1, "($#)": -1, "#K": 1000}.
	Settings map[string]int64 `json:"of"`
	// Decimal is the decimal mark, if an example has shown it, and Lang the language of that example's page.
	Decimal numeral.Decimal `json:"decimal,omitempty"`
	Lang    string          `json:"lang,omitempty"`
	// Icons has the marks of those that stood beside the number, and the sign that each stood for: 1 or -1.
	Icons map[string]int64 `json:"icons,omitempty"`
	// Directed says that in every example a class has named the number's direction.
	Directed bool `json:"directed,omitempty"`
	// Blanks are digests of the texts, such as "n/a", for which an example had null.
	Blanks []string `json:"blanks,omitempty"`
}

// maxZeros bounds the scale that an example can teach.
const maxZeros = 12

// numeralIn returns the number that a rule cuts from a source.
func (r Rule) numeralIn(from source, part string) (numeral.Numeral, bool) {
	if r.Of > 0 {
		return numeral.Find(from.text)[r.Nth-1], true // The cut has found it.
	}
	found := numeral.Find(part)
	if len(found) != 1 {
		return numeral.Numeral{}, false
	}
	if from.node == nil || r.From != "" || !r.isWhole() {
		return found[0], true
	}
	// A sign may stand just outside of the number's element.
	before, after := marksAround(from.node)
	return numeral.Find(before + part + after)[0], true
}

var markBefore, markAfter = regexp.MustCompile(`(^|\s)[-−–(]\p{Sc}?$`), regexp.MustCompile(`^[-−–)%](\s|$)`)

func marksAround(n *dom.Node) (before, after string) {
	if previous := textOnLine(n, backward); previous != nil {
		before = markBefore.FindString(previous.Data)
	}
	if next := textOnLine(n, forward); next != nil {
		after = markAfter.FindString(next.Data)
	}
	return before, after
}

func times(magnitude json.Number, factor int64) json.Number {
	zeros := 0
	for rest := factor; rest/10 != 0; rest /= 10 {
		zeros++
	}
	magnitude = numeral.Scaled(magnitude, zeros)
	if factor < 0 {
		return numeral.Negated(magnitude)
	}
	return magnitude
}

// readNumber reads the number in a part of a source.
func (r Rule) readNumber(from source, part string, s scope, kind string) finding {
	if !hasDigit(part) {
		if isFiller(part) || r.Form != nil && slices.Contains(r.Form.Blanks, digest(part)) {
			return finding{}
		}
		return finding{doubt: "is no number: " + show(part), aside: true}
	}
	var number json.Number
	n, ok := r.numeralIn(from, part)
	if ok && r.Form == nil {
		number, ok = r.readOldForm(n)
	} else if ok {
		number, ok = r.Form.read(n, s, kind)
	}
	if !ok || kind == "integer" && strings.Contains(string(number), ".") {
		return finding{doubt: "is written as " + show(from.text) + ", and no example was written so"}
	}
	if r.Form == nil {
		return finding{value: number}
	}
	beside := iconBeside(from, n, s)
	if r.Form.lacksDirection(n, beside) {
		return finding{doubt: "has no known mark of its direction at " + show(from.text) + ", and its colour may stand for a sign"}
	}
	sign := r.Form.signOf(beside)
	if sign == 0 {
		return finding{doubt: "has an icon beside " + show(from.text) + " that may stand for a sign, and that no example had"}
	}
	return finding{value: times(number, sign)}
}

// isFiller reports whether a text is only dashes and dots, which tables put where they have no value.
func isFiller(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Pd, unicode.Z) && !strings.ContainsRune("−.·…/", r)
	})
}

func (f *Form) read(n numeral.Numeral, s scope, kind string) (json.Number, bool) {
	magnitude, ok := n.Magnitude(f.markFor(n, s.page, kind))
	if !ok || n.Ambiguous() && f.Decimal != numeral.Unknown && f.Lang != languageOf(s.page) {
		return "", false
	}
	set := settingOf(n, nil)
	if n.Negative {
		signed := set
		signed.open = "-" + set.open
		if factor := f.factorOf(signed, n); factor != 0 {
			return times(magnitude, factor), true
		}
	}
	factor := f.factorOf(set, n)
	switch {
	case factor == 0:
		return "0", magnitude == "0" && set.unit == ""
	case n.Negative:
		return times(magnitude, -factor), factor > 0
	}
	return times(magnitude, factor), true
}

// factorOf returns what a setting makes of a number, or 0 if no example had it.
func (f *Form) factorOf(set setting, n numeral.Numeral) int64 {
	for _, word := range []string{set.word, anyWord} {
		for _, unit := range []string{set.unit, anyWord} {
			factor := f.Settings[setting{word, set.open, set.close, unit}.String()]
			if factor != 0 && (unit == set.unit || n.Doubt() == nil) {
				return factor
			}
		}
	}
	return 0
}

// pointLanguages are the codes of some languages that write a decimal point. A page that names none is taken for one.
var pointLanguages = []string{"", "en", "ja", "ko", "zh"}

var decimalComma = regexp.MustCompile(`\d,\d\d?([^\d,]|$)`)

// markFor returns the decimal mark by which to read a number such as "1,250". If no example has shown it, the number is
// a thousand and more where the page speaks for that by its language and its other numbers, and else in doubt.
func (f *Form) markFor(n numeral.Numeral, page *dom.Page, kind string) numeral.Decimal {
	if f.Decimal != numeral.Unknown || !n.Ambiguous() {
		return f.Decimal
	}
	writesPoint := slices.Contains(pointLanguages, languageOf(page))
	showsComma := dom.Memo(page.Root, findDecimalComma).found
	hasComma := strings.Contains(n.Digits, ",")
	switch {
	case hasComma && writesPoint && !showsComma && !n.HasForeignCurrency():
		return numeral.Point
	case !hasComma && (!writesPoint && showsComma || kind == "integer" && !strings.HasSuffix(n.Digits, ".000")):
		return numeral.Comma
	}
	return numeral.Unknown
}

type decimalCommas struct{ found bool }

func findDecimalComma(root *dom.Node) decimalCommas {
	return decimalCommas{decimalComma.MatchString(root.Text())}
}

func languageOf(page *dom.Page) string {
	language, _, _ := strings.Cut(strings.ToLower(page.Lang), "-")
	return language
}
