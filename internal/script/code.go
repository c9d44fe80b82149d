package script

import (
	"context"
	"slices"
	"strconv"

	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/writes"
)

// Code is a file whose Python has been parsed.
type Code struct {
	File *File

	module *pycode.Module
	parser *pycode.Parser
}

// ParseCode parses a file's Python without running it. If that is not Python, the error is a *pycode.SyntaxError.
func ParseCode(ctx context.Context, parser *pycode.Parser, file *File) (*Code, error) {
	module, err := parser.Parse(ctx, file.Code)
	if err != nil {
		return nil, err
	}
	return &Code{File: file, module: module, parser: parser}, nil
}

// Uses reports whether the code refers to a name, such as "page".
func (c *Code) Uses(name string) bool {
	// After "import rote" a script reaches the module's names as attributes.
	return len(c.module.Root.Find(func(node *pycode.Node) bool { return node.Is("Name", "Attribute") && node.Name == name })) > 0
}

// MayWrite reports whether a run of the script may change a site, going by both its block and its code.
func (c *Code) MayWrite() bool {
	var declared []writes.Declaration
	for _, step := range c.File.Steps {
		if step.Write {
			declared = append(declared, writes.Declaration{Mark: writes.MarkedWrite})
		}
	}
	for node := range c.module.Root.All() {
		if node.Is("Call") {
			declared = append(declared, writes.Declaration{Mark: markOf(node), Sends: canSend(node)})
		}
	}
	return writes.Possible(declared)
}

func markOf(call *pycode.Node) writes.Mark {
	switch value := call.Keyword("write"); {
	case value == nil:
		return writes.Unmarked
	case value.IsConstant("false"):
		return writes.MarkedSafe
	}
	// A value that is computed may be True.
	return writes.MarkedWrite
}

// canSend reports whether a call is a fetch with an argument by which it can be more than a GET.
func canSend(call *pycode.Node) bool {
	const unpacked = "" // The arguments behind ** may be any.
	return call.Called() == "fetch" && slices.ContainsFunc([]string{"method", "json", "data", unpacked}, func(name string) bool {
		return call.Keyword(name) != nil
	})
}

// Branches returns the number of "except branch(n)" handlers.
func (c *Code) Branches() int {
	return len(c.module.Root.Find(isBranchHandler))
}

// HasBranch reports whether the code refers to the branch with this number.
func (c *Code) HasBranch(number int) bool {
	return len(c.module.Root.Find(func(node *pycode.Node) bool {
		return node.Called() == "branch" && node.Child("args").IsConstant(strconv.Itoa(number))
	})) > 0
}

func isBranchHandler(node *pycode.Node) bool {
	return node.Is("ExceptHandler") && node.Child("type").Called() == "branch"
}

// HasSchemaVariant reports whether some of the code is only for results with the named schema.
func (c *Code) HasSchemaVariant(name string) bool {
	return len(c.module.Root.Find(func(node *pycode.Node) bool { return asksForSchema(node, name) })) > 0
}

func asksForSchema(node *pycode.Node, name string) bool {
	text, _ := node.Child("args").Text()
	return node.Called() == "schema_is" && text == name
}

// ReplyFallbacks returns the number of handlers that AddReplyFallback has written.
func (c *Code) ReplyFallbacks() int {
	return len(c.module.Root.Find(func(node *pycode.Node) bool {
		caught := node.Child("type").List("elts")
		return node.Is("ExceptHandler") && len(caught) == 2 && caught[0].IsName("LookupError") && caught[1].IsName("TypeError")
	}))
}

// IsStep reports whether a node is a call of page.act, page.extract or page.download.
func IsStep(node *pycode.Node) bool {
	return node.Receiver().IsName("page") && slices.Contains([]string{"act", "extract", "download"}, node.Called())
}
