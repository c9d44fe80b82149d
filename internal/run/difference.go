package run

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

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
	here.sameKind = reflect.TypeOf(want) == reflect.TypeOf(got) && !becameEmpty
	return []difference{here}
}
