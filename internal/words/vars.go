package words

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var slot = regexp.MustCompile(`%([\pL_][\pL\pN_]*)%`)

// Vars maps the names of variables to their values. A text refers to one by a slot, %name%.
type Vars map[string]string

// Slots returns the names of the slots in a text, in order.
func Slots(text string) []string {
	var names []string
	for _, found := range slot.FindAllStringSubmatch(text, -1) {
		names = append(names, found[1])
	}
	return names
}

// Unslotted returns a text without its slots.
func Unslotted(text string) string {
	return slot.ReplaceAllString(text, " ")
}

// Fill puts values in their slots. It makes one pass, so a value that looks like a slot stays text.
func (v Vars) Fill(text string) string {
	return slot.ReplaceAllStringFunc(text, func(found string) string {
		if value, ok := v[strings.Trim(found, "%")]; ok {
			return value
		}
		return found
	})
}

// Slot is the reverse of Fill: it puts slots where values stand as whole words, longer values first.
func (v Vars) Slot(text string) string {
	names := slices.SortedFunc(maps.Keys(v), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(v[b]), len(v[a])), cmp.Compare(a, b))
	})
	return v.slot(text, names)
}

func (v Vars) slot(text string, names []string) string {
	if len(names) == 0 {
		return text
	}
	var out strings.Builder
	from := 0
	for _, span := range Find(text, v[names[0]]) {
		out.WriteString(v.slot(text[from:span[0]], names[1:]) + "%" + names[0] + "%")
		from = span[1]
	}
	return out.String() + v.slot(text[from:], names[1:])
}

// Within reports whether a text holds a value, as it is or with other separators ("red-shoe" for "Red Shoe").
func (v Vars) Within(text string) bool {
	joined := strings.Join(Split(text), " ")
	for _, value := range v {
		if Has(text, value) || Has(joined, strings.Join(Split(value), " ")) {
			return true
		}
	}
	return false
}

// Only returns the variables that have a slot in the text.
func (v Vars) Only(text string) Vars {
	used := Vars{}
	for _, name := range Slots(text) {
		if value, ok := v[name]; ok {
			used[name] = value
		}
	}
	return used
}

var percentEscapes = regexp.MustCompile(`^%[0-9a-fA-F]{2}[^%]*%[0-9a-fA-F]{2}`)

// Check returns an error if a slot in the text has no value. The escapes of a URL, as in %C3%BC, are no slots.
func (v Vars) Check(text string) error {
	for _, span := range slot.FindAllStringIndex(text, -1) {
		if _, ok := v[text[span[0]+1:span[1]-1]]; !ok && !percentEscapes.MatchString(text[span[0]:]) {
			return fmt.Errorf("the variable %s has no value", text[span[0]:span[1]])
		}
	}
	return nil
}

// Pinned returns a variable's slot as it is to be sought in texts like this one. A number could be any of a text's
// numbers, so it keeps the word beside it ("Order %id%"), unless it starts or ends the text and that word was not said.
func Pinned(text, name, value, said string) string {
	slot := "%" + name + "%"
	spans := Find(text, value)
	if len(spans) == 0 || strings.ContainsFunc(value, unicode.IsLetter) {
		return slot
	}
	before, after := wordBefore.FindString(text[:spans[0][0]]), ""
	if before == "" {
		after = wordAfter.FindString(text[spans[0][1]:])
	}
	if Side(text, value) != "" && Shared(before+after, Set(said)) == 0 {
		return slot
	}
	return before + slot + after
}

var wordBefore, wordAfter = regexp.MustCompile(`\pL+[ #:.]+$`), regexp.MustCompile(`^ \pL+`)
