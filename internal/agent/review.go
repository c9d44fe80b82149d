package agent

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/words"
)

// This file checks code that a model has written, so that no value of this run ends up in the script as a constant.

// objectionTo says why code cannot be a part of a script, or returns nil.
func objectionTo(module *pycode.Module) error {
	for node := range module.Root.All() {
		write := node.Keyword("write")
		switch {
		case node.Called() == "print":
			return errors.New("do not print; put the result in a variable")
		case node.Is("Try") && len(node.Find(script.IsStep)) > 0:
			return errors.New("do not catch the failure of a step; give it optional=True")
		case script.IsStep(node) && !node.Child("args").Is("Constant"):
			return errors.New(`an instruction must be a fixed text; pass values by name, as in page.act("click %x%", x=name)`)
		case write != nil && !write.IsConstant("true"):
			return errors.New("write may only be True")
		}
	}
	return nil
}

// literal is a constant in a model's code that could end up typed, opened or printed.
type literal struct {
	value any
	// conditional says that a branch chooses it.
	conditional bool
}

// plumbing has the functions whose arguments say how to treat a value, and are no value themselves.
var plumbing = []string{"split", "rsplit", "partition", "strip", "lstrip", "rstrip", "join", "get", "secret"}

func literalsOf(node *pycode.Node, conditional bool) []literal {
	if node.Value != nil {
		value, _ := schema.Decode(node.Value)
		if _, isBool := value.(bool); isBool {
			return nil
		}
		return []literal{{value: value, conditional: conditional}}
	}

	var noValues []*pycode.Node
	switch {
	case node.Is("Dict"):
		noValues = node.List("keys")
	case node.Is("Subscript"):
		noValues = node.List("slice")
	case slices.Contains(plumbing, node.Called()):
		noValues = node.List("args")
	case script.IsStep(node) && len(node.List("args")) > 1:
		noValues = node.List("args")[1:] // A schema follows the instruction.
	}
	var literals []literal
	for _, child := range node.Children {
		if !slices.Contains(noValues, child) {
			literals = append(literals, literalsOf(child, conditional || node.Is("If", "IfExp"))...)
		}
	}
	return literals
}

// paramsUsed returns an index for each use of one of so many parameters. Code that uses params as a whole uses them all.
func paramsUsed(module *pycode.Module, count int) []int {
	var used []int
	for node := range module.Root.All() {
		if !node.Is("Name", "Attribute") || node.Name != "params" || node.Field == "targets" {
			continue
		}
		var key *pycode.Node
		if node.Field == "value" {
			key = node.Parent.Child("slice")
		}
		for i := range count {
			if !key.Is("Constant") || key.IsConstant(strconv.Itoa(i)) {
				used = append(used, i)
			}
		}
	}
	return used
}

// valueWrittenOut describes a value of the task's, or an item of a comma-separated one, that is among the strings of some
// code. It returns "" if there is none.
func (t *tracer) valueWrittenOut(texts []string) string {
	for _, param := range t.params() {
		for _, value := range append(strings.Split(param.text(), ","), param.text()) {
			value = strings.TrimSpace(value)
			hasValue := func(text string) bool { return text == value || len(value) >= minValue && holds(text, value) }
			if value != "" && !words.Has(t.templateWords, value) && slices.ContainsFunc(texts, hasValue) {
				return fmt.Sprintf("the code writes out %q, which is from %s", value, param.label)
			}
		}
	}
	return ""
}

// literalsEqualTo returns the constants of the model's code that have a value which the task does not explain.
func (t *tracer) literalsEqualTo(value string) []literal {
	inParam := slices.ContainsFunc(t.task.Params, func(param string) bool { return words.Has(param, value) })
	if inParam || len(words.Split(value)) == 0 || words.Has(t.templateWords, value) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.literals), func(each literal) bool {
		_, isText := each.value.(string)
		// Counting starts from 0 and 1, and may well end there.
		isCounter := !isText && (value == "0" || value == "1")
		return schema.Text(each.value) != value || isCounter
	})
}

func (t *tracer) isHardCoded(value string) bool {
	return len(t.literalsEqualTo(value)) > 0
}

// isHardCodedResult allows a constant that a branch chooses, such as "sold out".
func (t *tracer) isHardCodedResult(value string) bool {
	return slices.ContainsFunc(t.literalsEqualTo(value), func(each literal) bool { return !each.conditional })
}

// traceCall returns the values that a call of the model's code has typed, sent or opened, and that come from nowhere.
func (t *tracer) traceCall(call host.Entry) (untraced []string) {
	for _, value := range call.Instruction().Vars {
		if t.isHardCoded(value) {
			untraced = append(untraced, value)
		}
	}
	if typed := strings.TrimSpace(words.Unslotted(call.Entered())); typed != "" {
		if _, flaw := t.trace(typed); flaw != "" {
			untraced = append(untraced, typed)
		}
	}

	url, body := call.Request()
	sent, _ := schema.Decode(body)
	schema.Leaves(sent, func(_ []any, leaf any) {
		if text, ok := leaf.(string); ok && t.isHardCoded(text) {
			untraced = append(untraced, text)
		}
	})
	if url == "" {
		return untraced
	}
	address, flaw := t.traceURL(url)
	if flaw != "" && t.isHardCoded(url) {
		return append(untraced, url)
	}
	t.progress.Opened = append(t.progress.Opened, address.String())
	return untraced
}
