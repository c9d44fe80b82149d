package schema

import (
	"strings"
	"testing"
)

func TestASchemaAsPydanticWritesItBecomesAStrictOne(t *testing.T) {
	parsed, err := Parse([]byte(`{"$defs": {"Item": {"type": "object", "required": ["name"], "properties": {
		"name": {"type": "string"}, "cost": {"anyOf": [{"type": "number"}, {"type": "null"}]}, "note": {"type": "string"}}}},
		"type": "array", "items": {"$ref": "#/$defs/Item"}}`))
	if err != nil {
		t.Fatal(err)
	}
	want := `{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},` +
		`"cost":{"anyOf":[{"type":"number"},{"type":"null"}]},"note":{"anyOf":[{"type":"string"},{"type":"null"}]}},` +
		`"required":["name","cost","note"],"additionalProperties":false}}`
	if got := string(Encode(parsed.Shape.Strict())); got != want {
		t.Error(got)
	}
	reply, _ := Decode([]byte(`[{"note": null, "cost": null, "name": "a"}]`))
	tidy := Encode(parsed.Shape.Tidy(reply))
	if string(tidy) != `[{"name":"a","cost":null}]` || parsed.Check(tidy) != nil {
		t.Errorf("%s: %v", tidy, parsed.Check(tidy))
	}
	if err := parsed.Check([]byte(`[{"name": 1}]`)); err == nil || err.Error() != "at '/0/name': got number, want string" {
		t.Error(err)
	}
}

func TestABadSchemaIsRefusedByCause(t *testing.T) {
	for document, want := range map[string]string{
		"{\n'type': 'string'}":            "not JSON: line 2",
		`["string"]`:                      "must be a JSON object",
		`{"type": "text"}`:                "not valid",
		`{"items": {"$ref": "#"}}`:        "refers to itself",
		`{"$ref": "file:///schema.json"}`: "",
		strings.Repeat(" ", MaxBytes+1):   "limit of 256 KiB",
	} {
		if _, err := Parse([]byte(document)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v", document, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"type": ["object", "null"], "properties": {"a": {"enum": [1, [2]]}}, "required": [{}]}`)
	f.Add(`{"anyOf": [{"items": true}, {"$ref": "#/anyOf"}]}`)
	f.Fuzz(func(t *testing.T, document string) {
		value, err := Decode([]byte(document))
		if err != nil {
			return
		}
		if again, err := Decode(Encode(value)); err != nil || string(Encode(again)) != string(Encode(value)) {
			t.Errorf("%q does not survive a round trip: %v", document, err)
		}
		if parsed, err := Parse([]byte(document)); err == nil {
			parsed.Shape.Tidy(parsed.Shape.Strict())
		}
	})
}
