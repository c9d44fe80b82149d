package sheet

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// figure is a number in a cell.
type figure struct {
	value    float64
	decimals int // how many digits it has after its decimal mark
}

const asciiDigits = "0123456789"

// decimalMarks are the two ways to read "1.250". A column is summed in both, so no locale has to be known.
var decimalMarks = [2]string{".", ","}

var (
	// amount is a number with a sign, a currency or a unit around it, such as "-$1,250.00", "(12)" or "1 250,50 Kč".
	amount = regexp.MustCompile(`^([-+( ]*)(?:[\pL\p{Sc}]{1,4}\.?)?([-+( ]*)(\d(?:[\d.,' ]*\d)?)(?:[.,]-+)? ?(?:[\pL\pM\p{Sc}%]{1,5}\.?)?([-) ]*)$`)
	// duration is hours and minutes, as a timesheet has them.
	duration = regexp.MustCompile(`^(\d+):([0-5]\d)(?::00)?$`)
	// wholePart has its digits in groups of three, or as in India, and no zero in front.
	wholePart = regexp.MustCompile(`^(0|[1-9]\d*|[1-9]\d{0,2}([.,' ]\d{2,3})*[.,' ]\d{3})$`)
	// digitsOnly is a bare number, date or time.
	digitsOnly = regexp.MustCompile(`^[-+]?\d[-\d.,:/' ]*$`)

	plainMarks = strings.NewReplacer("−", "-", "–", "-", "△", "-", "▲", "-", "’", "'", "٬", ",", "٫", ".")
)

// plain writes a cell's digits, signs and spaces in ASCII, whatever their script.
func plain(cell string) string {
	if !strings.ContainsFunc(cell, func(r rune) bool { return r > unicode.MaxASCII }) {
		return cell
	}
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r): // These mark the direction of a text.
			return -1
		case r > unicode.MaxASCII && unicode.IsDigit(r):
			return '0' + digitValue(r)
		}
		return r
	}, plainMarks.Replace(norm.NFKC.String(cell)))
}

// digitValue relies on Unicode having each script's digits in a row, from zero to nine.
func digitValue(digit rune) rune {
	zero := digit
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return (digit - zero) % 10
}

// readFigure reads a cell as a number with this decimal mark. It reports false if it is none.
func readFigure(cell, decimalMark string) (figure, bool) {
	cell = plain(cell)
	if !strings.ContainsAny(cell, asciiDigits) {
		return figure{}, false
	}
	if parts := duration.FindStringSubmatch(cell); parts != nil {
		hours, _ := strconv.ParseFloat(parts[1], 64) // The pattern lets only digits through.
		minutes, _ := strconv.ParseFloat(parts[2], 64)
		return figure{value: hours*60 + minutes}, true
	}
	parts := amount.FindStringSubmatch(cell)
	// With words on both sides, as in "in 1000 kg", a number is part of a text.
	if parts == nil || unicode.IsLetter([]rune(cell)[0]) && strings.ContainsFunc(cell[strings.LastIndexAny(cell, asciiDigits):], unicode.IsLetter) {
		return figure{}, false
	}
	whole, fraction, _ := strings.Cut(parts[3], decimalMark)
	if !wholePart.MatchString(whole) {
		return figure{}, false
	}
	value, err := strconv.ParseFloat(strings.Map(keepDigit, whole)+"."+fraction, 64)
	if strings.ContainsAny(parts[1]+parts[2]+parts[4], "-(") {
		value = -value
	}
	return figure{value, len(fraction)}, err == nil
}

func keepDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return r
	}
	return -1
}

// kind is what a cell holds, as far as its shape tells.
type kind int

const (
	blankKind  kind = iota
	figureKind      // a number, an amount, a date or a time
	codeKind        // something that identifies, such as an account's number or an address
	textKind
	kindCount
)

func kindOf(cell string) kind {
	if isBlank(cell) {
		return blankKind
	}
	cell = plain(cell)
	switch {
	case digitsOnly.MatchString(cell):
		return figureKind
	case strings.HasPrefix(cell, "="): // This is a formula that was saved in place of its value.
		return textKind
	}
	for _, mark := range decimalMarks {
		if _, ok := readFigure(cell, mark); ok {
			return figureKind
		}
	}
	if strings.ContainsAny(cell, asciiDigits+"@") || strings.Contains(cell, "://") {
		return codeKind
	}
	return textKind
}
