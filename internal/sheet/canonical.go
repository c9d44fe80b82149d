package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	// bareNumber has a sign, a whole part that may be in groups of three, and decimals. It may have a currency's symbol. So
	// "1.250" is read as thousands.
	bareNumber = regexp.MustCompile(`^(-?)\p{Sc}? ?(\d+|[1-9]\d{0,2}(?:[.,' ]\d{3})+)(?:[.,](\d{1,2}|\d{4,}))? ?\p{Sc}?$`)
	exponent   = regexp.MustCompile(`^-?\d(\.\d+)?[eE][-+]\d\d$`)
	yearFirst  = regexp.MustCompile(`^(\d{4})[-./](\d\d?)[-./](\d\d?)$`)
	yearLast   = regexp.MustCompile(`^(\d\d?)[-./](\d\d?)[-./](\d{4}|\d\d)$`)
)

// Canonical returns a value in a form that stays the same when a spreadsheet saves it again, also in another locale. It
// serves only to compare values, and errs towards taking two for the same.
func Canonical(value string) string {
	value = strings.Join(strings.Fields(norm.NFC.String(value)), " ")
	if parts := yearFirst.FindStringSubmatch(value); parts != nil {
		return canonicalDate(parts[1], parts[2], parts[3])
	}
	if parts := yearLast.FindStringSubmatch(value); parts != nil {
		return canonicalDate(parts[3], parts[1], parts[2])
	}
	if number, err := strconv.ParseFloat(value, 64); err == nil && exponent.MatchString(value) {
		value = strconv.FormatFloat(number, 'f', -1, 64)
	}
	parts := bareNumber.FindStringSubmatch(plain(value))
	if parts == nil {
		return value
	}
	whole := strings.TrimLeft(strings.Map(keepDigit, parts[2]), "0")
	return parts[1] + cmp.Or(whole, "0") + "." + strings.TrimRight(parts[3], "0")
}

// canonicalDate leaves open which of two numbers is the day and which the month, since locales differ in that.
func canonicalDate(year, one, other string) string {
	first, _ := strconv.Atoi(one) // The patterns let only digits through.
	second, _ := strconv.Atoi(other)
	return fmt.Sprintf("%s/%d/%d", year[len(year)-2:], min(first, second), max(first, second))
}
