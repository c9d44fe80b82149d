package recipe

import (
	"slices"

	"github.com/rote/rote/internal/schema"
)

// maxWays bounds the ways in which one value is read. The oldest goes first.
const maxWays = 8

// Narrow returns the recipe without the rules that a further example contradicts. A value that the rest do not give is
// read as the example's own recipe, learned, reads it too. That may be nil. The result is nil if a value has no way left.
func (r *Recipe) Narrow(example Example, learned *Recipe) *Recipe {
	narrowed := r.narrow(pageScope(example.Page, example.Vars), example.Shape, example.Value, learned, example.Sample)
	if narrowed != nil {
		narrowed.Closed = r.Closed || example.Page.Closed
		if narrowed.checkMatches(pageScope(example.Page, example.Vars)) != nil {
			narrowed.Matches = nil // The example has settled that the row on this page is the one.
		}
	}
	return narrowed
}

// Gives reports whether the recipe reads an example's value on the example's page.
func (r *Recipe) Gives(example Example) bool {
	return r.gives(pageScope(example.Page, example.Vars), example.Value, example.Sample)
}

func (r *Recipe) gives(s scope, value any, partial bool) bool {
	if r.Type == "array" {
		return learner{Example{Sample: partial}}.explains(r, sample{s, value})
	}
	if object, ok := value.(schema.Object); ok && r.Type == "object" {
		return !slices.ContainsFunc(r.Fields, func(field *Recipe) bool { return !field.gives(s, object.Get(field.Name), partial) })
	}
	got, miss := r.read(s)
	if miss != nil {
		return miss.absent && r.Optional && blank(value)
	}
	return same(got, value)
}

func (r *Recipe) narrow(s scope, shape *schema.Shape, value any, learned *Recipe, partial bool) *Recipe {
	if r.Type == "object" {
		narrowed := *r
		narrowed.Fields = nil
		object, _ := value.(schema.Object)
		for i, field := range r.Fields {
			var theirs *Recipe
			if learned != nil {
				theirs = learned.Fields[i]
			}
			field = field.narrow(s, shape.Fields[i], object.Get(field.Name), theirs, partial)
			if field == nil {
				return nil
			}
			narrowed.Fields = append(narrowed.Fields, field)
		}
		return &narrowed
	}
	var ways []*Recipe
	for _, way := range append([]*Recipe{r}, r.Also...) {
		if kept := way.without(s, value, partial); kept != nil {
			ways = append(ways, kept)
		}
	}
	joined := join(ways)
	if joined != nil && blank(value) && (shape.Optional || shape.Nullable) {
		joined.Optional = true
	}
	if learned != nil && (joined == nil || !joined.gives(s, value, partial)) {
		joined = join(append(ways, learned.widenedBy(r)))
	}
	return joined
}

func join(ways []*Recipe) *Recipe {
	if len(ways) == 0 {
		return nil
	}
	optional := ways[0].Optional
	ways = ways[max(0, len(ways)-maxWays):]
	joined := *ways[0]
	joined.Also = ways[1:]
	joined.Optional = optional
	return &joined
}

// without returns one way to read a value, less the rules that give another value than this one, or nil if none are left.
func (r *Recipe) without(s scope, value any, partial bool) *Recipe {
	way := *r
	way.Also = nil
	if r.Type == "array" {
		// A list's rules hang together, so only those that find its items are tried one by one.
		_, miss := way.read(s)
		abstains := miss != nil && !miss.contradicts()
		if abstains || way.gives(s, value, partial) {
			return &way
		}
		way.Items = slices.DeleteFunc(slices.Clone(r.Items), func(items Items) bool {
			alone := way
			alone.Items = []Items{items}
			_, present := items.find(s)
			return present && !alone.gives(s, value, partial)
		})
		if len(way.Items) == 0 {
			return nil
		}
		return &way
	}
	if at := r.placeOn(s); at != nil && r.checkOwners(at, s) != nil {
		return &way // It is the way for another part of the page.
	}
	way.Rules = slices.DeleteFunc(slices.Clone(r.Rules), func(rule Rule) bool {
		answer := rule.read(s, r.Type)
		return answer != nil && !same(answer, value)
	})
	way.Digits = r.Digits && hasDigit(schema.Text(value))
	if len(way.Rules) == 0 {
		return nil
	}
	return &way
}

// Anywhere reports whether the recipe reads only what every page has, and so holds on any site.
func (r *Recipe) Anywhere() bool {
	if len(r.Also) > 0 {
		return false
	}
	if len(r.Rules) == 1 && r.Named && r.Rules[0].By == byStandard {
		return true
	}
	return len(r.Fields) > 0 && !slices.ContainsFunc(r.Fields, func(field *Recipe) bool { return !field.Anywhere() })
}
