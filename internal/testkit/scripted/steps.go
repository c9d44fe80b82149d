package scripted

import (
	"strings"

	"github.com/rote/rote/internal/schema"
)

// Step writes an agent's step from its verb and pairs of names and values.
func Step(do string, pairs ...any) string {
	step := schema.Object{}.With("do", do)
	for i := 0; i < len(pairs); i += 2 {
		step = step.With(schema.Text(pairs[i]), pairs[i+1])
	}
	return encode(step)
}

// encode leaves a lookup's backslashes as they are, since they are the pattern's own.
func encode(reply schema.Object) string {
	return lookup.ReplaceAllStringFunc(string(schema.Encode(reply)), func(pattern string) string { return strings.ReplaceAll(pattern, `\\`, `\`) })
}

func entries(first, second string, pairs []string) []any {
	list := []any{}
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, schema.Object{}.With(first, pairs[i]).With(second, pairs[i+1]))
	}
	return list
}

// Goto opens a page.
func Goto(url string) string { return Step("goto", "url", url) }

// Fetch gets a URL.
func Fetch(url string) string { return Step("fetch", "url", url) }

// Click clicks a control that the task names, and does not call that a write.
func Click(element string) string {
	return Step("click", "element", element, "pick", "name", "write", false)
}

// Type fills a field.
func Type(element, text string) string {
	return Step("type", "element", element, "text", text, "enter", false)
}

// Enter fills a field and presses Enter.
func Enter(element, text string) string {
	return Step("type", "element", element, "text", text, "enter", true)
}

// Read reads pairs of names and values.
func Read(pairs ...string) string { return Step("read", "fields", entries("name", "value", pairs)) }

// ReadList reads a list whose first item has these pairs of names and values.
func ReadList(name, keep, next string, pairs ...string) string {
	return Step("read_list", "name", name, "first_item", entries("name", "value", pairs), "keep", keep, "next", next)
}

// Python runs code.
func Python(code string) string { return Step("python", "code", code) }

// Finish ends with pairs of keys and variables.
func Finish(pairs ...string) string { return Step("finish", "result", entries("key", "from", pairs)) }

// Act answers the question of how to do a step that was written by hand.
func Act(element, method, argument string) string {
	return string(schema.Encode(schema.Object{}.With("element", element).With("method", method).With("argument", argument).
		With("pick", "name").With("write", false).With("more", false).With("dismiss", false)))
}

// Purpose answers the question of what a request is for.
func Purpose(purpose string) string { return `{"purpose":"` + purpose + `"}` }

// Instead answers the question of which control a broken step now needs.
func Instead(element string) string {
	return encode(schema.Object{}.With("element", element).With("closes", false))
}

// Closing answers that question with a control that closes a notice.
func Closing(element string) string {
	return encode(schema.Object{}.With("element", element).With("closes", true))
}

// The answers of a judge.
const (
	Right = `{"reason":"it fits","verdict":"right"}`
	Wrong = `{"reason":"it is another kind of thing","verdict":"wrong"}`
)

// GiveUp is the agent's word that a task cannot be done.
func GiveUp(reason string) string { return Step("fail", "reason", reason) }
