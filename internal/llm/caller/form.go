package caller

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// The keys of a step's reply.
const (
	stepKey = "step"
	verbKey = "do"
)

// thoughtKey is a remark that a caller may add to a step. It is dropped.
const thoughtKey = "thought"

// textKey holds the answer to a question that has no schema.
const textKey = "text"

// maxQuoted is how much of a wrong answer an error quotes, in characters.
const maxQuoted = 60

// form turns the caller's answers into the replies that a request's schema asks for. A model is held to that schema, and
// so must write every field. The caller gives a step without the object around it, and may leave out what is blank.
type form struct {
	wanted schema.Object
	isText bool // The request is for free text, which the caller gives under textKey.
	isStep bool
	verbs  []schema.Object // the schema of each step on offer
	// withheld is as in an llm.Request.
	withheld map[string]string
}

func formOf(request llm.Request) form {
	if request.Schema == nil {
		return form{wanted: schema.Record(schema.Prop(textKey, schema.Of("string"))), isText: true}
	}
	f := form{wanted: request.Schema, withheld: request.Withheld}
	options, _ := objectAt(objectAt(request.Schema, "properties"), stepKey).Get("anyOf").([]any)
	for _, option := range options {
		verb, _ := option.(schema.Object)
		f.verbs = append(f.verbs, verb)
	}
	f.isStep = len(f.verbs) > 0
	return f
}

// schema returns the schema of the caller's answer.
func (f form) schema() schema.Object {
	if !f.isStep {
		return relax(f.wanted)
	}
	var options []schema.Object
	for _, verb := range f.verbs {
		options = append(options, relax(verb))
	}
	return schema.Either(options...)
}

// compactSchema returns the schema of a step, in which the verbs that have been told are only named. It adds the others to those.
func (f form) compactSchema(told map[string]bool) schema.Object {
	known, unknown := form{isStep: true}, form{isStep: true}
	for _, verb := range f.verbs {
		if text := string(schema.Encode(verb)); told[text] {
			known.verbs = append(known.verbs, verb)
		} else {
			unknown.verbs = append(unknown.verbs, verb)
			told[text] = true
		}
	}
	switch {
	case len(known.verbs) == 0:
		return f.schema()
	case len(unknown.verbs) == 0:
		return known.outline()
	}
	options, _ := unknown.schema().Get("anyOf").([]any)
	return schema.Object{}.With("anyOf", append(options, known.outline()))
}

// outline returns a short schema of a step, which only names the verbs.
func (f form) outline() schema.Object {
	return schema.Of("object").
		With("description", "Each verb has the same fields as before.").
		With("properties", schema.Object{schema.Prop(verbKey, schema.OneOf(f.verbNames()...))}).
		With("required", []any{verbKey})
}

func (f form) verbNames() []string {
	var names []string
	for _, verb := range f.verbs {
		names = append(names, schema.Text(blank(objectAt(objectAt(verb, "properties"), verbKey))))
	}
	return names
}

// reply returns the text that a model would have given for this answer, or says what is wrong with the answer.
func (f form) reply(answer []byte) (string, error) {
	value, err := schema.Decode(answer)
	if err != nil {
		return "", fmt.Errorf("the answer is not JSON: %w", err)
	}
	object, ok := value.(schema.Object)
	if !ok {
		return "", errors.New("the answer must be a JSON object")
	}
	if f.isStep {
		object, err = f.completeStep(object)
		return string(schema.Encode(object)), err
	}
	if object, err = complete(f.wanted, object); err != nil {
		return "", fmt.Errorf("the answer does not fit: %w", err)
	}
	if f.isText {
		return schema.Text(object.Get(textKey)), nil
	}
	return string(schema.Encode(object)), nil
}

// completeStep makes a whole reply of a step. It also takes a step that is inside a reply already.
func (f form) completeStep(answer schema.Object) (schema.Object, error) {
	step := without(answer, thoughtKey)
	if inner, ok := step.Get(stepKey).(schema.Object); ok && step.Get(verbKey) == nil {
		step = inner
	}

	names := f.verbNames()
	name, _ := step.Get(verbKey).(string)
	i := slices.Index(names, name)
	switch {
	case name == "":
		return nil, fmt.Errorf(`a step needs "do", with one of: %s`, strings.Join(names, ", "))
	case f.withheld[name] != "":
		return nil, fmt.Errorf("%q is not a step that can be taken now, since %s", name, f.withheld[name])
	case i < 0:
		return nil, fmt.Errorf(`%q is not a step that can be taken now; "do" must be one of: %s`,
			words.Shorten(name, maxQuoted), strings.Join(names, ", "))
	}
	step, err := complete(f.verbs[i], step)
	if err != nil {
		return nil, fmt.Errorf("the step does not fit: %w; %s takes %s", err, name, fieldsOf(f.verbs[i]))
	}
	return complete(f.wanted, schema.Object{schema.Prop(stepKey, step)})
}

// complete fills an object's blanks, and checks it.
func complete(wanted, given schema.Object) (schema.Object, error) {
	check, err := schema.Compile(schema.Encode(wanted))
	if err != nil {
		return nil, err
	}
	filled, _ := fill(wanted, given).(schema.Object)
	return filled, check.Check(schema.Encode(filled))
}

// fieldsOf lists a verb's fields, for an error.
func fieldsOf(verb schema.Object) string {
	var names []string
	for _, property := range without(objectAt(verb, "properties"), verbKey) {
		name := property.Key
		if isOptional(verb, name) {
			name += " (optional)"
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return "no other field"
	}
	return strings.Join(names, ", ")
}

func objectAt(object schema.Object, key string) schema.Object {
	inner, _ := object.Get(key).(schema.Object)
	return inner
}

func without(object schema.Object, key string) schema.Object {
	return slices.DeleteFunc(slices.Clone(object), func(member schema.Member) bool { return member.Key == key })
}
