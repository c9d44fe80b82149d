package schema

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Limits on a schema.
const (
	MaxBytes = 256 << 10
	MaxDepth = 16
	maxParts = 5000 // references can make a short schema unfold to a huge one
)

// Schema is a checked JSON schema.
type Schema struct {
	Shape    *Shape
	compiled *jsonschema.Schema
}

// Shape is the outline of the values that a schema allows, with its references resolved.
type Shape struct {
	Name     string // of the property
	Type     string // a JSON type; "" allows any
	About    string // the description
	Format   string // such as "uri"
	Choices  []any  // the enum
	Nullable bool
	Optional bool // not required by its object
	Fields   []*Shape
	Item     *Shape
}

// Parse reads a schema. References may point only into the schema itself.
func Parse(document []byte) (*Schema, error) {
	if len(document) > MaxBytes {
		return nil, fmt.Errorf("the schema is larger than the limit of %d KiB", MaxBytes>>10)
	}
	value, err := Decode(document)
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	root, ok := value.(Object)
	if !ok {
		return nil, errors.New(`the schema must be a JSON object, such as {"type": "string"}`)
	}
	shape, err := (&outliner{root: root}).outline(root, 0)
	if err != nil {
		return nil, err
	}
	plain, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return nil, err
	}
	const address = "rote:///schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(address, plain); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %s", causes(err))
	}
	return &Schema{Shape: shape, compiled: compiled}, nil
}

// Check says where a JSON document departs from the schema.
func (s *Schema) Check(document []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return fmt.Errorf("not JSON: %w", err)
	}
	if err := s.compiled.Validate(value); err != nil {
		return errors.New(causes(err))
	}
	return nil
}

// causes drops the validator's first line, which names only the schema's made-up address.
func causes(err error) string {
	lines := strings.Split(err.Error(), "\n")
	if len(lines) > 1 {
		lines = lines[1:min(len(lines), 6)]
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimLeft(line, " -"), "at '': ")
	}
	return strings.Join(lines, "; ")
}

type outliner struct {
	root  Object
	parts int
}

func (o *outliner) outline(value any, depth int) (*Shape, error) {
	if o.parts++; depth > MaxDepth || o.parts > maxParts {
		return nil, fmt.Errorf("the schema refers to itself, or unfolds past %d levels or %d parts", MaxDepth, maxParts)
	}
	node, _ := value.(Object)
	if ref, ok := node.Get("$ref").(string); ok {
		return o.outline(o.resolve(ref), depth+1)
	}
	shape := &Shape{}
	types, _ := node.Get("type").([]any)
	for _, kind := range append(slices.Clone(types), node.Get("type")) {
		if name, _ := kind.(string); name == "null" {
			shape.Nullable = true
		} else if shape.Type == "" {
			shape.Type = name
		}
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		options, _ := node.Get(keyword).([]any)
		for _, option := range options {
			inner, err := o.outline(option, depth+1)
			if err != nil {
				return nil, err
			}
			nullable := shape.Nullable || inner.Nullable
			if shape.Type == "" {
				shape = inner
			}
			shape.Nullable = nullable
		}
	}
	if about, ok := node.Get("description").(string); ok {
		shape.About = about
	}
	if format, ok := node.Get("format").(string); ok {
		shape.Format = format
	}
	if choices, ok := node.Get("enum").([]any); ok {
		shape.Choices = choices
	}
	return shape, o.outlineParts(shape, node, depth)
}

func (o *outliner) outlineParts(shape *Shape, node Object, depth int) (err error) {
	properties, _ := node.Get("properties").(Object)
	required, _ := node.Get("required").([]any)
	for _, property := range properties {
		field, err := o.outline(property.Value, depth+1)
		if err != nil {
			return err
		}
		field.Name = property.Key
		field.Optional = !slices.ContainsFunc(required, func(name any) bool { return Text(name) == property.Key })
		shape.Type, shape.Fields = "object", append(shape.Fields, field)
	}
	if shape.Item == nil && (shape.Type == "array" || node.Get("items") != nil) {
		shape.Type = "array"
		shape.Item, err = o.outline(node.Get("items"), depth+1)
	}
	return err
}

func (o *outliner) resolve(ref string) any {
	var at any = o.root
	for _, key := range strings.Split(ref, "/")[1:] {
		object, _ := at.(Object)
		at = object.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
	}
	return at
}

// Topic returns the words by which a shape names its values. A URL among a list's values is called a link.
func (s *Shape) Topic() string {
	topic := s.Name + " " + s.Format
	for _, field := range s.Fields {
		topic += " " + field.Topic()
	}
	if s.Item != nil {
		topic += " " + strings.ReplaceAll(strings.ToLower(s.Item.Topic()), "url", " link ")
	}
	return topic
}

// HasList reports whether the shape is a list, or has one at any depth.
func (s *Shape) HasList() bool {
	return s.Item != nil || slices.ContainsFunc(s.Fields, (*Shape).HasList)
}

// Strict returns a schema that providers can hold a model to: every property is required, and one that may be
// left out may be null instead.
func (s *Shape) Strict() Object {
	strict := Of("string")
	switch s.Type {
	case "object":
		fields := make([]Member, len(s.Fields))
		for i, field := range s.Fields {
			fields[i] = Prop(field.Name, field.Strict())
		}
		strict = Record(fields...)
	case "array":
		strict = ListOf(s.Item.Strict())
	case "number", "integer", "boolean":
		strict = Of(s.Type)
	}
	if s.Choices != nil {
		strict = strict.With("enum", s.Choices)
	}
	if s.About != "" {
		strict = strict.With("description", s.About)
	}
	if s.Nullable || s.Optional {
		return Either(strict, Of("null"))
	}
	return strict
}

// Tidy removes the nulls that Strict allowed in place of properties that are left out.
func (s *Shape) Tidy(value any) any {
	switch value := value.(type) {
	case Object:
		if s.Fields == nil {
			return value
		}
		tidy := Object{}
		for _, field := range s.Fields {
			if inner := value.Get(field.Name); inner != nil || field.Nullable || !field.Optional {
				tidy = append(tidy, Member{field.Name, field.Tidy(inner)})
			}
		}
		return tidy
	case []any:
		if s.Item == nil {
			return value
		}
		tidy := make([]any, len(value))
		for i, item := range value {
			tidy[i] = s.Item.Tidy(item)
		}
		return tidy
	}
	return value
}
