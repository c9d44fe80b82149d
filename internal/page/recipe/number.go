package recipe

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

var (
	numeral = regexp.MustCompile(`(?:(?:^|\B)[-−]\p{Sc}?)?(?:\d{1,3}(?:[ '’]\d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\B\.\d+)`)
	// Grouped thousands and decimals, with a decimal point and with a decimal comma.
	pointed = regexp.MustCompile(`^(\d{1,3}(,\d{2,3})*,\d{3}|\d*)(\.\d+)?$`)
	commaed = regexp.MustCompile(`^(\d{1,3}(\.\d{3})+|\d+)(,\d+)?$`)
	signs   = regexp.MustCompile(`[-−\p{Sc} '’]`)
)

func numberSpans(text string) [][]int {
	return numeral.FindAllStringIndex(text, -1)
}

// Number reads the one number in a text such as "$1,299.00". The flag comma decides a text such as "1.299",
// which either convention could have written.
func Number(text string, comma bool) (json.Number, bool) {
	spans := numberSpans(text)
	if len(spans) != 1 {
		return "", false
	}
	written := text[spans[0][0]:spans[0][1]]
	digits := signs.ReplaceAllString(written, "")
	point := pointed.MatchString(digits)
	switch {
	case commaed.MatchString(digits) && (comma || !point):
		digits = strings.NewReplacer(".", "", ",", ".").Replace(digits)
	case point:
		digits = strings.ReplaceAll(digits, ",", "")
	default:
		return "", false
	}
	// The digits stay text, so that a long id keeps all of them.
	whole, fraction, _ := strings.Cut(digits, ".")
	whole = cmp.Or(strings.TrimLeft(whole, "0"), "0")
	digits = strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
	if strings.ContainsAny(written, "-−") && digits != "0" {
		digits = "-" + digits
	}
	return json.Number(digits), true
}

// convert returns a text as a value of a JSON type, or nil.
func convert(text, kind string, comma bool) any {
	switch {
	case text == "":
		return nil
	case kind == "number" || kind == "integer":
		number, ok := Number(text, comma)
		if !ok || kind == "integer" && strings.Contains(string(number), ".") {
			return nil
		}
		return number
	case kind == "boolean":
		if truth, err := strconv.ParseBool(text); err == nil {
			return truth
		}
		return nil
	}
	return text
}
