package schema

// Of returns the schema of one JSON type.
func Of(kind string) Object {
	return Object{{"type", kind}}
}

// OneOf returns the schema of a string that is one of the choices.
func OneOf(choices ...string) Object {
	values := make([]any, len(choices))
	for i, choice := range choices {
		values[i] = choice
	}
	return Of("string").With("enum", values)
}

// ListOf returns the schema of a list.
func ListOf(item Object) Object {
	return Of("array").With("items", item)
}

// Either returns the schema of a value that fits one of the options.
func Either(options ...Object) Object {
	values := make([]any, len(options))
	for i, option := range options {
		values[i] = option
	}
	return Object{{"anyOf", values}}
}

// Record returns the schema of an object that has exactly these properties, as providers' strict modes require.
func Record(properties ...Member) Object {
	required := make([]any, len(properties))
	for i, property := range properties {
		required[i] = property.Key
	}
	return Of("object").With("properties", Object(properties)).With("required", required).
		With("additionalProperties", false)
}

// Prop names one property of a Record.
func Prop(name string, of Object) Member {
	return Member{name, of}
}
