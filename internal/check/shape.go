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
	Layouts  []string          `json:"layouts,omitempty"`  // of its figures that had a word; see layoutOf
	Optional bool              `json:"optional,omitempty"` // some good result lacked this key
	Keys     map[string]*Shape `json:"keys,omitempty"`
	Members  *Shape            `json:"members,omitempty"` // of an object whose keys are data
	Items    *Shape            `json:"items,omitempty"`
}

// Bounds on a shape. Beyond so many keys they are taken to be data, and below such a depth nothing is compared.
const (
	maxKeys    = 60
	maxDepth   = 6
	maxLayouts = 4
)

const anObject = "an object"

var address = regexp.MustCompile(`^(https?://|/)\S*$`)

var (
	digitRun = regexp.MustCompile(`\d+`)
	wordRun  = regexp.MustCompile(`\pL+( \pL+)?`)
	// lastUnit is a word that ends a text and follows a figure. Its first letters tell it from others, and not from its plural.
	lastUnit = regexp.MustCompile(`0 (\pL{1,3})\pL*$`)
)

// layoutOf digests how a text sets out its figures, its words and its unit. It is "" unless the text has figures and a word of its
// own. Whether such a text is "a figure" or "words" depends only on how long that word is, as with "1 day" and "3 days".
func layoutOf(text string) string {
	const length = 4
	isWord := func(part string) bool { return !strings.ContainsFunc(part, unicode.IsDigit) }
	if !digitRun.MatchString(text) || !strings.Contains(text, " ") || !slices.ContainsFunc(words.Split(text), isWord) {
		return ""
	}
	text = digitRun.ReplaceAllString(words.Fold(text), "0")
	var unit string
	if found := lastUnit.FindStringSubmatch(text); found != nil {
		unit = found[1]
	}
	return words.Digest(wordRun.ReplaceAllString(text, "a"), unit)[:length]
}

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
		return anObject
	case []any:
		if len(value) == 0 {
			return "an empty list"
		}
		return "a list"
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

// describeKind words the kind of one value for a person. Two kinds are wider than their names: "words" is any text with no
// digit, and "a figure" may have a few letters.
func describeKind(kind, text string) string {
	hasLetter := strings.ContainsFunc(text, unicode.IsLetter)
	switch {
	case kind == "words" && !hasLetter:
		return "only a mark such as a dash"
	case kind == "a figure" && hasLetter:
		return "a short code"
	}
	return kind
}

// describeKinds words the kinds that good results have had. A shape does not know whether its figures had letters.
func (s *Shape) describeKinds() string {
	return strings.Replace(strings.Join(s.Kinds, " or "), "a figure", "a figure or a short code", 1)
}

// With returns the shape, which may be nil, widened so that the result fits it.
func (s *Shape) With(r Result) *Shape { return union(s, r.shapeOf(r.unmasked(), 0)) }

func (r Result) shapeOf(value any, depth int) *Shape {
	s := &Shape{Kinds: []string{kindOf(value)}}
	switch value := value.(type) {
	case string:
		if layout := layoutOf(value); layout != "" && s.Kinds[0] == "a figure" {
			s.Layouts = []string{layout}
		}
		s.Longest = 16
		for s.Longest < len(value) {
			s.Longest *= 2
		}
	case []any:
		for i := 0; i < len(value) && depth < maxDepth; i++ {
			s.Items = union(s.Items, r.shapeOf(value[i], depth+1))
		}
	case schema.Object:
		data := len(value) > maxKeys || slices.ContainsFunc(value, func(member schema.Member) bool { return r.isData(member.Key) })
		s.Keys = map[string]*Shape{}
		for i := 0; i < len(value) && depth < maxDepth; i++ {
			inner := r.shapeOf(value[i].Value, depth+1)
			if data {
				s.Members = union(s.Members, inner)
			} else {
				s.Keys[value[i].Key] = inner
			}
		}
	}
	return s
}

// union returns the narrowest shape that admits whatever either of the two admits.
func union(a, b *Shape) *Shape {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	layouts := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Layouts, b.Layouts))))
	u := &Shape{
		Kinds:    slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Kinds, b.Kinds)))),
		Longest:  max(a.Longest, b.Longest),
		Layouts:  layouts[:min(len(layouts), maxLayouts)],
		Optional: a.Optional || b.Optional,
		Keys:     map[string]*Shape{},
		Members:  union(a.Members, b.Members),
		Items:    union(a.Items, b.Items),
	}
	for _, pair := range [][2]*Shape{{a, b}, {b, a}} {
		own, other := pair[0], pair[1]
		for key := range own.Keys {
			inner := union(own.Keys[key], other.Keys[key])
			if inner == nil {
				continue
			}
			otherLacksIt := other.Keys[key] == nil && slices.Contains(other.Kinds, anObject)
			u.Keys[key] = new(*inner)
			u.Keys[key].Optional = inner.Optional || otherLacksIt
		}
	}
	// Keys that two good results do not share at all are data too.
	disjoint := len(a.Keys) > 1 && len(b.Keys) > 1 && len(u.Keys) == len(a.Keys)+len(b.Keys)
	if u.Members != nil || len(u.Keys) > maxKeys || disjoint && a.sameKinds(b) {
		for _, key := range slices.Sorted(maps.Keys(u.Keys)) {
			u.Members = union(u.Members, u.Keys[key])
		}
		u.Keys = nil
	}
	return u
}

// sameKinds reports whether all the members of two objects are of one kind, as those of a map are.
func (s *Shape) sameKinds(other *Shape) bool {
	var all *Shape
	for _, inner := range slices.AppendSeq(slices.Collect(maps.Values(s.Keys)), maps.Values(other.Keys)) {
		all = union(all, inner)
	}
	return all != nil && len(all.Kinds) == 1
}

var identifier = regexp.MustCompile(`^[\pL_@$][\pL\pN_ .-]{0,39}$`)

// isData reports whether a key is itself a value, such as one of the task's.
func (r Result) isData(key string) bool {
	if !identifier.MatchString(key) {
		return true
	}
	spaced := strings.Join(words.Split(key), " ")
	return slices.ContainsFunc(strings.Split(strings.Join(r.Params, ","), ","), func(item string) bool {
		return words.Has(spaced, strings.Join(words.Split(item), " ")) && !words.Has(r.Asked, item)
	})
}

// Departure says how a result differs from the shape, or is "". A shape that an earlier release has stored is that of
// masked results, so the result may fit in either form.
func (s *Shape) Departure(r Result) string {
	if s.departure(r, r.Value, nil) == "" {
		return ""
	}
	return s.departure(r, r.unmasked(), nil)
}

func (r Result) unmasked() any {
	if r.Unmasked == nil {
		return r.Value
	}
	return r.Unmasked
}

func (s *Shape) departure(r Result, value any, path []any) string {
	if s == nil {
		return ""
	}
	kind := kindOf(value)
	place := func() string { return cmp.Or(schema.Path(path), "the result") }
	text, isText := value.(string)
	// A name may well have digits, as long as it has a letter too.
	named := kind == "a figure" && slices.Contains(s.Kinds, "words") && strings.ContainsFunc(text, unicode.IsLetter)
	reworded := kind == "words" && slices.Contains(s.Layouts, layoutOf(text))
	switch {
	case isText && r.echoes(text):
		return ""
	case !slices.Contains(s.Kinds, kind) && !named && !reworded:
		return fmt.Sprintf("%s is %s, and was %s in good runs", place(), describeKind(kind, text), s.describeKinds())
	case isText && len(text) > 4*s.Longest+100:
		return fmt.Sprintf("%s is far longer than in good runs", place())
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if how := s.Items.departure(r, item, append(path, i)); how != "" {
				return how
			}
		}
	case schema.Object:
		return s.memberDeparture(r, value, path, place())
	}
	return ""
}

func (s *Shape) memberDeparture(r Result, object schema.Object, path []any, place string) string {
	if len(s.Keys) == 0 && s.Members == nil {
		return ""
	}
	for _, key := range slices.Sorted(maps.Keys(s.Keys)) {
		required := s.Keys[key] != nil && !s.Keys[key].Optional
		if required && !slices.ContainsFunc(object, func(member schema.Member) bool { return member.Key == key }) {
			return fmt.Sprintf("%s lacks the key %q", place, key)
		}
	}
	for _, member := range object {
		inner := cmp.Or(s.Members, s.Keys[member.Key])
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
	case len(s.Keys) > 0:
		var members []string
		for _, key := range slices.Sorted(maps.Keys(s.Keys)) {
			members = append(members, fmt.Sprintf("%q: %s", key, s.Keys[key].Form()))
		}
		return "{" + strings.Join(members, ", ") + "}"
	case s.Items != nil:
		return "[" + s.Items.Form() + ", …]"
	}
	return strings.Join(s.Kinds, " or ")
}
