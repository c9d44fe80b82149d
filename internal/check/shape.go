package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Shape is what good results had in common, at one place. It holds none of their values.
type Shape struct {
	Kinds    []string          `json:"kinds"`
	Longest  int               `json:"longest,omitempty"`  // of its texts, rounded up
	Optional bool              `json:"optional,omitempty"` // some good result lacked this key
	Keys     map[string]*Shape `json:"keys,omitempty"`
	Each     *Shape            `json:"each,omitempty"` // a list's items, or the members of an object whose keys are data
}

// Bounds on a shape. Beyond so many keys they are taken to be data, and below such a depth nothing is compared.
const (
	maxKeys  = 60
	maxDepth = 6
)

var address = regexp.MustCompile(`^(https?://|/)\S*$`)

// kindOf names a value's type, and for a text its pattern. The patterns are few, since each departure costs a judge.
func kindOf(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case bool:
		return "true or false"
	case json.Number:
		return "a number"
	case schema.Object:
		return "an object"
	case []any:
		return map[bool]string{true: "an empty list", false: "a list"}[len(value) == 0]
	}
	text := strings.TrimSpace(schema.Text(value))
	letters := 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	switch {
	case text == "":
		return "blank"
	case address.MatchString(text):
		return "an address"
	case !strings.ContainsFunc(text, unicode.IsDigit) || letters > 3:
		return "words"
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }):
		return "an amount"
	}
	return "a figure"
}

// With returns the shape, which may be nil, widened so that the result fits it.
func (s *Shape) With(r Result) *Shape { return s.with(r, r.Value, 0) }

func (s *Shape) with(r Result, value any, depth int) *Shape {
	wider := &Shape{}
	if s != nil {
		*wider = *s
	}
	if kind := kindOf(value); !slices.Contains(wider.Kinds, kind) {
		wider.Kinds = append(slices.Clone(wider.Kinds), kind)
	}
	switch value := value.(type) {
	case string:
		for wider.Longest = max(wider.Longest, 16); wider.Longest < len(value); {
			wider.Longest *= 2
		}
	case []any:
		for i := 0; i < len(value) && depth < maxDepth; i++ {
			wider.Each = wider.Each.with(r, value[i], depth+1)
		}
	case schema.Object:
		if depth < maxDepth {
			wider.addMembers(r, value, s != nil && slices.Contains(s.Kinds, kindOf(value)), depth+1)
		}
	}
	return wider
}

func (s *Shape) addMembers(r Result, object schema.Object, seen bool, depth int) {
	known := func(member schema.Member) bool { return s.Keys[member.Key] != nil }
	data := seen && s.Keys == nil && s.Each != nil || len(object)+len(s.Keys) > 2*maxKeys || len(object) > maxKeys ||
		len(s.Keys) > 1 && len(object) > 1 && !slices.ContainsFunc(object, known) ||
		slices.ContainsFunc(object, func(member schema.Member) bool { return !known(member) && r.isData(member.Key) })
	if data {
		s.Keys = nil
		for _, member := range object {
			s.Each = s.Each.with(r, member.Value, depth)
		}
		return
	}
	keys := map[string]*Shape{}
	for key, old := range s.Keys {
		if old != nil {
			keys[key] = new(*old)
			keys[key].Optional = old.Optional || !slices.ContainsFunc(object, func(member schema.Member) bool { return member.Key == key })
		}
	}
	for _, member := range object {
		keys[member.Key] = keys[member.Key].with(r, member.Value, depth)
		keys[member.Key].Optional = keys[member.Key].Optional || seen && !known(member)
	}
	s.Keys = keys
}

var identifier = regexp.MustCompile(`^[\pL_@$][\pL\pN_ .-]{0,39}$`)

// isData reports whether a key is itself a value, such as one of the task's.
func (r Result) isData(key string) bool {
	values := words.Vars{}
	for i, item := range strings.Split(strings.Join(r.Params, ","), ",") {
		if item = strings.TrimSpace(item); !words.Has(r.Asked, item) {
			values[fmt.Sprint(i)] = item
		}
	}
	return !identifier.MatchString(key) || values.Within(key)
}

// Departure says how a result differs from the shape, or is "".
func (s *Shape) Departure(r Result) string { return s.departure(r, r.Value, nil) }

func (s *Shape) departure(r Result, value any, path []any) string {
	if s == nil {
		return ""
	}
	kind, place := kindOf(value), func() string { return cmp.Or(schema.Path(path), "the result") }
	text, isText := value.(string)
	// A name may well have digits, as long as it has a letter too.
	named := kind == "a figure" && slices.Contains(s.Kinds, "words") && strings.ContainsFunc(text, unicode.IsLetter)
	switch {
	case isText && r.echoes(text):
		return ""
	case !slices.Contains(s.Kinds, kind) && !named:
		return fmt.Sprintf("%s is %s, and was %s in good runs", place(), kind, strings.Join(s.Kinds, " or "))
	case isText && len(text) > 4*s.Longest+100:
		return fmt.Sprintf("%s is far longer than in good runs", place())
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if how := s.Each.departure(r, item, append(path, i)); how != "" {
				return how
			}
		}
	case schema.Object:
		return s.memberDeparture(r, value, path, place())
	}
	return ""
}

func (s *Shape) memberDeparture(r Result, object schema.Object, path []any, place string) string {
	if s.Keys == nil && s.Each == nil {
		return ""
	}
	for _, key := range slices.Sorted(maps.Keys(s.Keys)) {
		if s.Keys[key] != nil && !s.Keys[key].Optional && !slices.ContainsFunc(object, func(member schema.Member) bool { return member.Key == key }) {
			return fmt.Sprintf("%s lacks the key %q", place, key)
		}
	}
	for _, member := range object {
		inner := s.Each
		if s.Keys != nil {
			inner = s.Keys[member.Key]
		}
		if inner == nil {
			return fmt.Sprintf("%s has the new key %q", place, words.Shorten(member.Key, 40))
		}
		if how := inner.departure(r, member.Value, append(path, member.Key)); how != "" {
			return how
		}
	}
	return ""
}

// Form describes the shape for a model, or is "" for none.
func (s *Shape) Form() string {
	switch {
	case s == nil:
		return ""
	case s.Keys != nil:
		var members []string
		for _, key := range slices.Sorted(maps.Keys(s.Keys)) {
			members = append(members, fmt.Sprintf("%q: %s", key, s.Keys[key].Form()))
		}
		return "{" + strings.Join(members, ", ") + "}"
	case s.Each != nil && slices.Contains(s.Kinds, "a list"):
		return "[" + s.Each.Form() + ", …]"
	}
	return strings.Join(s.Kinds, " or ")
}
