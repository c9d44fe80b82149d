// Package schema reads, builds and checks JSON schemas, and JSON values that keep the order of their keys.
//
// Order matters twice: a result's keys come back as the user wrote them, and a model that is held to a schema
// writes its reply in the order of the properties.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Member is one key of an Object.
type Member struct {
	Key   string
	Value any
}

// Object is a JSON object in order. The other values are nil, bool, string, json.Number and []any.
type Object []Member

// Get returns the value of a key, or nil.
func (o Object) Get(key string) any {
	if i := slices.IndexFunc(o, func(m Member) bool { return m.Key == key }); i >= 0 {
		return o[i].Value
	}
	return nil
}

// With returns a copy in which the key has this value.
func (o Object) With(key string, value any) Object {
	out := slices.Clone(o)
	if i := slices.IndexFunc(out, func(m Member) bool { return m.Key == key }); i >= 0 {
		out[i].Value = value
		return out
	}
	return append(out, Member{key, value})
}

// MarshalJSON writes the members in order.
func (o Object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, member := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, Encode(member.Key)...), ':'), Encode(member.Value)...)
	}
	return append(out, '}'), nil
}

// Encode writes a value that is made of JSON's own types, without escaping HTML.
func Encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(fmt.Sprintf("schema.Encode: %v", err))
	}
	return bytes.TrimSpace(out.Bytes())
}

// Decode reads one JSON value.
func Decode(data []byte) (any, error) {
	// Unmarshal bounds the depth, refuses trailing text and names the place of a fault.
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d: %w", bytes.Count(data[:syntax.Offset], []byte("\n"))+1, err)
		}
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decode(decoder), nil
}

// decode reads the next value of a document that is known to be valid.
func decode(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	switch token {
	case json.Delim('{'):
		object := Object{}
		for decoder.More() {
			key, _ := decode(decoder).(string)
			object = append(object, Member{key, decode(decoder)})
		}
		_, _ = decoder.Token()
		return object
	case json.Delim('['):
		list := []any{}
		for decoder.More() {
			list = append(list, decode(decoder))
		}
		_, _ = decoder.Token()
		return list
	}
	return token
}

// Text returns a string as it is, and any other value as JSON.
func Text(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(Encode(value))
}

// Leaves calls visit for each value that is not an object or a list. A path's steps are keys and int indexes;
// it is valid only during the call.
func Leaves(value any, visit func(path []any, leaf any)) {
	var walk func(path []any, value any)
	walk = func(path []any, value any) {
		switch value := value.(type) {
		case Object:
			for _, member := range value {
				walk(append(path, member.Key), member.Value)
			}
		case []any:
			for i, item := range value {
				walk(append(path, i), item)
			}
		default:
			visit(path, value)
		}
	}
	walk(nil, value)
}

// Path writes the steps of a path as in "items[0].name".
func Path(steps []any) string {
	var out []byte
	for _, step := range steps {
		switch {
		case isIndex(step):
			out = fmt.Appendf(out, "[%d]", step)
		case len(out) > 0:
			out = fmt.Appendf(out, ".%s", step)
		default:
			out = fmt.Append(out, step)
		}
	}
	return string(out)
}

func isIndex(step any) bool {
	_, ok := step.(int)
	return ok
}

// MapTexts returns a copy of a value in which each string is what change makes of it.
func MapTexts(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case Object:
		mapped := make(Object, len(value))
		for i, member := range value {
			mapped[i] = Member{member.Key, MapTexts(member.Value, change)}
		}
		return mapped
	case []any:
		mapped := make([]any, len(value))
		for i, item := range value {
			mapped[i] = MapTexts(item, change)
		}
		return mapped
	}
	return value
}
