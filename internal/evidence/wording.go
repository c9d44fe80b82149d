package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/numeral"
	"github.com/rote/rote/internal/words"
)

var (
	// figure is a number, a time or an id. It has ASCII letters only, so that it ends within a text that has no spaces.
	figure = regexp.MustCompile(`[A-Za-z_-]*\p{Nd}[\p{Nd}A-Za-z_-]*(?:[.,:/]\p{Nd}[\p{Nd}A-Za-z_-]*)*`)
	// writtenDate has its month as a word, and may begin with a weekday: "Fr., 5. März 2027" or "March 5, 2027".
	writtenDate = regexp.MustCompile(`(?:\pL+\.?, )?(?:\d{1,2}(?:\.|\pL{2})? (?:\pL{2} )?\pL+\.?(?: \pL{2})?,? \d{4}|\pL+\.? \d{1,2}\pL{0,2}, \d{4})\b`)
	// timeOfDay ends with AM or PM.
	timeOfDay = regexp.MustCompile(`(?i)(\d:\d\d)[\s\p{Z}]?[ap]\.?m\b`)
	// countedWord follows a number. Only its first letters count, so that "1 item" and "2 items" are alike.
	countedWord = regexp.MustCompile(`(\p{Nd} \pL{3})\pL+`)
)

// wording tells a site's own words from the data in them.
type wording struct {
	// texts are the data that has letters, and numbers each number in any data.
	texts   words.Vars
	numbers []string
	// hasZero says that one of the data is the number 0.
	hasZero bool
}

func newWording(data []string) wording {
	w := wording{texts: words.Vars{}}
	for i, text := range data {
		w.hasZero = w.hasZero || text == "0"
		if strings.ContainsFunc(text, unicode.IsLetter) {
			w.texts[fmt.Sprint("value", i)] = text
			for j, form := range tidiedForms(text) {
				w.texts[fmt.Sprint("value", i, "_", j)] = form
			}
		}
		for _, number := range slices.Concat(figure.FindAllString(text, -1), digits.FindAllString(text, -1)) {
			w.numbers = append(w.numbers, canonical(number))
		}
	}
	return w
}

// tidiedForms returns what a site may make of a value: "/about/" without the marks at its ends, and "About us" as a slug.
func tidiedForms(text string) []string {
	trimmed := strings.TrimFunc(text, func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSpace(r) })
	return slices.DeleteFunc([]string{trimmed, strings.Join(words.Split(text), "-")}, func(form string) bool {
		return words.Fold(form) == words.Fold(text) || !(Value{Text: form}).isDistinct()
	})
}

// canonical writes a figure so that 12.5 and 12,50 are the same.
func canonical(text string) string {
	if number, err := numeral.Parse(text, numeral.Unknown); err == nil && !strings.ContainsFunc(text, unicode.IsLetter) {
		if value, err := number.Float64(); err == nil {
			return fmt.Sprint(value)
		}
	}
	return strings.ToLower(text)
}

// withoutData returns a text without the data, and with its dates as bare numbers.
func (w wording) withoutData(text string) string {
	text = words.Unslotted(w.texts.Slot(words.Clean(text)))
	text = writtenDate.ReplaceAllStringFunc(words.Clean(text), func(date string) string {
		return strings.Join(digits.FindAllString(date, -1), " ") + " ."
	})
	text = timeOfDay.ReplaceAllString(text, "$1")
	return countedWord.ReplaceAllString(text, "$1")
}

// own returns the site's own words in a text: it has no data, figures or dates. It is "" if nothing else is left.
func (w wording) own(text string) string {
	return strings.Join(words.Split(figure.ReplaceAllString(w.withoutData(text), " ")), " ")
}

// ownWithZeros is like own, but keeps each figure that is zero: "0 created, 3 failed" is not "3 created, 0 failed".
func (w wording) ownWithZeros(text string) string {
	if w.hasZero {
		return w.own(text)
	}
	text = figure.ReplaceAllStringFunc(w.withoutData(text), func(found string) string {
		if found == "0" {
			return found
		}
		return " "
	})
	return strings.Join(words.Split(text), " ")
}

// QuestionID names what a dialog asks. The data is left out, and so is each figure that the data has. Any other figure
// counts: to delete 4812 items is not to delete 1.
func QuestionID(question string, data []string) string {
	w := newWording(data)
	text := figure.ReplaceAllStringFunc(w.withoutData(question), func(found string) string {
		if slices.Contains(w.numbers, canonical(found)) {
			return " "
		}
		return found
	})
	return words.Digest(words.Split(text)...)
}
