package script

import (
	"slices"

	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/words"
)

// Location is the statement that holds some line of a script. It is a statement of the top level, or of a block that a
// heal has added there: a branch, or the code for one schema.
type Location struct {
	// First and Last are the statement's own lines.
	First, Last int
	// InLoop and InFunction say that the line may run many times, or at another time than its place suggests.
	InLoop, InFunction bool
	// Caught says that the line's step has a try statement to itself, so the script expects that it may fail.
	Caught bool
	// InTry says that the line is in any try statement.
	InTry bool

	// onwards is the statement with the rest of its block, and strings has the string literals in that.
	onwards pycode.Excerpt
	strings []string
}

var (
	loops       = []string{"For", "While", "Lambda", "ListComp", "SetComp", "DictComp", "GeneratorExp"}
	definitions = []string{"FunctionDef", "AsyncFunctionDef", "ClassDef"}
)

// Locate finds the statement that holds a line. A line that is in none counts as in a function, since nothing is known of it.
func (c *Code) Locate(line int) Location {
	block := c.blockAt(c.module.Statements(), line)
	if block == nil {
		return Location{InFunction: true}
	}

	// Statements that are joined by semicolons count as one.
	first := slices.IndexFunc(block, func(statement *pycode.Node) bool { return statement.Holds(line) })
	last := first
	for first > 0 && !c.module.BeginsLine(block[first]) {
		first--
	}
	for last+1 < len(block) && !c.module.BeginsLine(block[last+1]) {
		last++
	}

	location := Location{First: pycode.FirstLine(block[first]), Last: block[last].End.Line}
	location.onwards = c.module.Lines(location.First, block[len(block)-1].End.Line)
	for _, statement := range block[first:] {
		location.strings = append(location.strings, statement.Strings()...)
		for _, node := range statement.Find(func(node *pycode.Node) bool { return node.Holds(line) }) {
			location.InLoop = location.InLoop || node.Is(loops...)
			location.InFunction = location.InFunction || node.Is(definitions...)
			location.InTry = location.InTry || node.Is("Try")
			location.Caught = location.Caught || catchesOnly(node, line)
		}
	}
	return location
}

// MayTurnPages reports whether a line may run once for each page of a list: it is in a loop that counts or that goes on until
// something happens, or in a function of a script that has such a loop.
func (c *Code) MayTurnPages(line int) bool {
	inFunction := c.Locate(line).InFunction
	return len(c.module.Root.Find(func(node *pycode.Node) bool {
		counts := node.Is("For") && slices.Contains([]string{"range", "count"}, node.Child("iter").Called())
		return (counts || node.Is("While")) && (inFunction || node.Holds(line))
	})) > 0
}

// ReadsStatus reports whether the script looks at the status of any reply.
func (c *Code) ReadsStatus() bool {
	return len(c.module.Root.Find(func(node *pycode.Node) bool {
		return node.Is("Attribute") && slices.Contains([]string{"status_code", "ok", "raise_for_status"}, node.Name)
	})) > 0
}

// blockAt returns the innermost block that holds a line and that a heal may edit, or nil.
func (c *Code) blockAt(block []*pycode.Node, line int) []*pycode.Node {
	i := slices.IndexFunc(block, func(statement *pycode.Node) bool { return statement.Holds(line) })
	if i < 0 {
		return nil
	}
	for _, inner := range blocksAddedByHeal(block[i]) {
		if found := c.blockAt(inner, line); found != nil {
			return found
		}
	}
	if !c.standsAlone(block) {
		return nil
	}
	return block
}

// standsAlone reports whether a block has lines of its own, unlike the one after "if x:" on the same line, or an elif.
func (c *Code) standsAlone(block []*pycode.Node) bool {
	first := block[0]
	isElif := first.Parent.Is("If") && first.Start.Column == first.Parent.Start.Column
	return c.module.BeginsLine(first) && !isElif
}

func blocksAddedByHeal(statement *pycode.Node) [][]*pycode.Node {
	switch {
	case hasBranch(statement):
		blocks := [][]*pycode.Node{statement.List("body")}
		for _, handler := range statement.List("handlers") {
			blocks = append(blocks, handler.List("body"))
		}
		return blocks
	case statement.Is("If") && statement.Child("test").Called() == "schema_is":
		return [][]*pycode.Node{statement.List("body"), statement.List("orelse")}
	}
	return nil
}

func hasBranch(statement *pycode.Node) bool {
	return slices.ContainsFunc(statement.List("handlers"), isBranchHandler)
}

// catchesOnly reports whether a node is a try statement that is there for one step, the one on this line.
func catchesOnly(node *pycode.Node, line int) bool {
	if !node.Is("Try") || node.Child("handlers") == nil || hasBranch(node) {
		return false
	}
	var steps []*pycode.Node
	for _, statement := range node.List("body") {
		steps = append(steps, statement.Find(IsStep)...)
	}
	return len(steps) == 1 && steps[0].Holds(line)
}

// LaterSteps returns the steps whose instructions stand in a location's statement, or after it in its block.
func (c *Code) LaterSteps(location Location) []*Step {
	return slices.DeleteFunc(slices.Clone(c.File.Steps), func(step *Step) bool { return !hasInstruction(location.strings, step) })
}

func hasInstruction(texts []string, step *Step) bool {
	instruction := words.Clean(step.Do)
	return slices.ContainsFunc(texts, func(text string) bool { return words.Clean(text) == instruction })
}
