package recipe

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/numeral"
	"github.com/rote/rote/internal/schema"
)

// learnForm returns the form by which a source gives the sample's number, or nil.
func (r Rule) learnForm(from source, part string, at sample) *Form {
	if part == "" {
		return nil
	}
	n, ok := r.numeralIn(from, part)
	if !ok || significant(n.Digits) != significant(decimalText(at.value)) {
		return nil
	}
	set := settingOf(n, at.vars)
	signs := []int64{1}
	beside := iconBeside(from, n, at.scope)
	if beside != (icon{}) && !signMarks.MatchString(set.open+set.close) {
		signs = append(signs, -1)
	}
	for _, mark := range []numeral.Decimal{numeral.Unknown, numeral.Point, numeral.Comma} {
		magnitude, ok := n.Magnitude(mark)
		if !ok {
			continue
		}
		for _, factor := range set.possibleFactors(n) {
			for _, sign := range signs {
				if same(times(magnitude, factor*sign), at.value) {
					form := newForm(n, set, mark, factor, at.page)
					if beside != (icon{}) {
						form.Icons = map[string]int64{beside.mark: sign}
						form.Directed = beside.isClass
					}
					return form
				}
			}
		}
	}
	return nil
}

// significant returns the digits of a number that no sign, scale or separator changes.
func significant(number string) string {
	return strings.Trim(strings.Join(strings.FieldsFunc(number, func(r rune) bool { return !unicode.IsDigit(r) }), ""), "0")
}

// decimalText writes a JSON number without an exponent.
func decimalText(value any) string {
	text := schema.Text(value)
	if number, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, "eE") {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return text
}

func newForm(n numeral.Numeral, set setting, mark numeral.Decimal, factor int64, page *dom.Page) *Form {
	form := &Form{Settings: map[string]int64{}, Decimal: mark}
	switch {
	case n.Negative && factor > 0: // The example has dropped the minus, as for a discount.
		set.open = "-" + set.open
	case n.Negative:
		factor = -factor
	}
	form.Settings[set.String()] = factor
	if factor != 1 {
		form.Settings[set.plain(factor).String()] = 1
	}
	if mark == numeral.Unknown {
		form.Decimal = onlyMark(n)
	}
	if form.Decimal != numeral.Unknown {
		form.Lang = languageOf(page)
	}
	return form
}

// onlyMark returns the decimal mark that a number must have been written with, if there is just one.
func onlyMark(n numeral.Numeral) numeral.Decimal {
	_, byPoint := n.Magnitude(numeral.Point)
	_, byComma := n.Magnitude(numeral.Comma)
	switch {
	case byPoint == byComma:
		return numeral.Unknown
	case byPoint:
		return numeral.Point
	}
	return numeral.Comma
}

// widened returns the form of two examples. Where they differ in their decimal marks, the first holds.
func (f *Form) widened(other *Form) *Form {
	if f == nil || other == nil {
		return f
	}
	both := *f
	both.Settings = map[string]int64{}
	both.Directed = f.Directed && (other.Directed || other.Settings == nil)
	if f.Decimal == numeral.Unknown {
		both.Decimal, both.Lang = other.Decimal, other.Lang
	}
	maps.Copy(both.Settings, other.Settings)
	maps.Copy(both.Settings, f.Settings)
	both.Settings = generalized(both.Settings)
	if len(other.Icons) > 0 && !f.hasVariedIcons() {
		both.Icons = maps.Clone(other.Icons)
		maps.Copy(both.Icons, f.Icons)
	}
	both.Blanks = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Blanks, other.Blanks))))
	return &both
}

// withBlanks returns the form with what a rule finds where an example has null.
func (f *Form) withBlanks(r Rule, s scope) *Form {
	more := &Form{}
	for _, from := range r.sources(s) {
		if part, _ := r.cut(from.text, s.vars); part != "" && !hasDigit(part) {
			more.Blanks = append(more.Blanks, digest(part))
		}
	}
	return f.widened(more)
}
