package run

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// difference is a place at which a proof's result differs from the wanted one.
type difference struct {
	path, want, got string
	// sameKind says that the value has only another content, as a clock has.
	sameKind bool
}

// maxValueShown is how much of a value an error shows, in characters.
const maxValueShown = 80

func (d difference) Error() string {
	got := words.Shorten(d.got, maxValueShown)
	want := words.Shorten(d.want, maxValueShown)
	return fmt.Sprintf("its rerun gave %s for %s, not %s", got, cmp.Or(d.path, "the result"), want)
}

// overlaps reports whether two differences are at the same place, or one within the other.
func (d difference) overlaps(other difference) bool {
	return d.isWithin(other) || other.isWithin(d)
}

// isWithin reports whether a difference is at the place of another, or inside it.
func (d difference) isWithin(outer difference) bool {
	rest, within := strings.CutPrefix(d.path, outer.path)
	return within && (outer.path == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

var (
	// timeOfDay matches a clock's time, or the seconds since 1970.
	timeOfDay = regexp.MustCompile(`\d:\d\d|\b1\d{9}(\d{3})?\b`)
	timeParts = regexp.MustCompile(`\d+|\b[AaPp][Mm]\b`)
)

// isTime reports whether both values tell the time and differ in nothing else. Two reruns may well be within one minute.
func (d difference) isTime() bool {
	return timeOfDay.MatchString(d.want) && timeParts.ReplaceAllString(d.want, "0") == timeParts.ReplaceAllString(d.got, "0")
}

// differences lists the places at which two results differ. A list counts as one value unless its length is the same.
func differences(want, got any, path []any) []difference {
	here := difference{path: schema.Path(path), want: string(schema.Encode(want)), got: string(schema.Encode(got))}
	if here.want == here.got {
		return nil
	}

	var inside []difference
	switch want := want.(type) {
	case schema.Object:
		got, ok := got.(schema.Object)
		if !ok || len(got) != len(want) {
			return []difference{here}
		}
		for _, member := range want {
			inside = append(inside, differences(member.Value, got.Get(member.Key), append(path, member.Key))...)
		}
		return inside
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				inside = append(inside, differences(want[i], got[i], append(path, i))...)
			}
			return inside
		}
	}
	// A value that has become empty has not merely changed.
	becameEmpty := slices.Contains([]string{`""`, "[]", "{}"}, here.got)
	// Nor has a list that has lost a third of its items.
	wantedItems, _ := want.([]any)
	items, _ := got.([]any)
	wasCut := 3*len(items) < 2*len(wantedItems)
	here.sameKind = reflect.TypeOf(want) == reflect.TypeOf(got) && !becameEmpty && !wasCut
	return []difference{here}
}
