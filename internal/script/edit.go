package script

import (
	"context"
	"slices"

	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/words"
)

// This file has the four ways in which an agent's trace joins an old script. Each returns a new file, and keeps the old
// code's comments and layout.

// Until returns the code with nothing after a location's statement in its block.
func (c *Code) Until(location Location) string {
	return location.onwards.After(location.Last).Replace(pycode.Pass{})
}

// ReplaceEnding puts a trace in the place of what follows a location's statement in its block.
func (c *Code) ReplaceEnding(ctx context.Context, location Location, trace Trace) (*File, error) {
	source := location.onwards.After(location.Last).Replace(trace.statements()...)
	file, module, err := c.edited(ctx, source, trace)
	if err != nil {
		return nil, err
	}
	instructions := module.Root.Strings()
	file.Steps = c.joinSteps(trace, func(old *Step) bool {
		return old.ClosesNotice || !old.Learned() || hasInstruction(instructions, old)
	})
	return file, nil
}

// AddBranch has the script do a trace when the step at a location misses on a certain kind of page. It returns the number
// of the new branch too.
func (c *Code) AddBranch(ctx context.Context, location Location, missed *Step, page PageDigest, trace Trace) (*File, int, error) {
	branch := Branch{Number: 1, PageDigest: page, Code: digestCode(trace)}
	for c.HasBranch(branch.Number) {
		branch.Number++
	}
	source := location.onwards.Replace(pycode.Try{
		Body:    []pycode.Statement{location.onwards},
		Except:  pycode.Function("branch", pycode.Int(branch.Number)),
		Handler: trace.statements(),
	})
	file, _, err := c.edited(ctx, source, trace, "branch")
	if err != nil {
		return nil, 0, err
	}

	file.Steps = c.joinSteps(trace, everyStep)
	if file.Step(missed.ID) == nil {
		file.Steps = append(file.Steps, missed)
	}
	// The number is free in the code, but the block may still have it from a branch that was deleted by hand.
	for _, step := range file.Steps {
		step.Branches = slices.DeleteFunc(step.Branches, func(known Branch) bool { return known.Number == branch.Number })
	}
	// Where two pages have needed the same code, what differs between them is data.
	step := file.Step(missed.ID)
	for _, known := range step.Branches {
		if known.Code == branch.Code {
			branch.PageDigest = branch.shared(known.PageDigest)
		}
	}
	step.Branches = append(step.Branches, branch)
	return file, branch.Number, nil
}

// digestCode digests a trace's code without the ordinals of its steps, which depend on what else the script has.
func digestCode(trace Trace) string {
	var source string
	for _, piece := range trace.Pieces {
		source += piece.WithoutKeyword("step")
	}
	return words.Digest(source)[:idLength]
}

// AddSchemaVariant makes a trace the code for results with the named schema, and keeps the other code for other results.
func (c *Code) AddSchemaVariant(ctx context.Context, name string, trace Trace) (*File, error) {
	var source string
	if old := c.schemaVariant(c.module.Statements(), name); old != nil {
		source = c.module.Lines(pycode.FirstLine(old[0]), old[len(old)-1].End.Line).Replace(trace.statements()...)
	} else {
		source = c.wrapBody(func(body []pycode.Statement) pycode.Statement {
			return pycode.If{Condition: pycode.Function("schema_is", pycode.String(name)), Then: trace.statements(), Else: body}
		})
	}
	return c.withAlternative(ctx, source, trace, "schema_is")
}

// schemaVariant returns the block that is only for the named schema, or nil. Each variant holds the older ones in its else.
func (c *Code) schemaVariant(block []*pycode.Node, name string) []*pycode.Node {
	for _, statement := range block {
		if statement.Is("If") && asksForSchema(statement.Child("test"), name) && c.standsAlone(statement.List("body")) {
			return statement.List("body")
		}
		for _, inner := range blocksAddedByHeal(statement) {
			if found := c.schemaVariant(inner, name); found != nil {
				return found
			}
		}
	}
	return nil
}

// AddReplyFallback has the script try a trace first, and do its old code if a reply lacks what the trace looks for.
func (c *Code) AddReplyFallback(ctx context.Context, trace Trace) (*File, error) {
	source := c.wrapBody(func(body []pycode.Statement) pycode.Statement {
		return pycode.Try{
			Body:    trace.statements(),
			Except:  pycode.Tuple{pycode.Name("LookupError"), pycode.Name("TypeError")},
			Comment: "The reply is of another kind.",
			Handler: body,
		}
	})
	return c.withAlternative(ctx, source, trace)
}

// wrapBody returns the source with all that follows its imports inside a new statement.
func (c *Code) wrapBody(wrap func(body []pycode.Statement) pycode.Statement) string {
	_, statements := c.module.Header()
	if len(statements) == 0 {
		return pycode.Print(c.module, wrap([]pycode.Statement{pycode.Pass{}}))
	}
	body := c.module.Lines(pycode.FirstLine(statements[0]), c.module.LastLine())
	return body.Replace(wrap([]pycode.Statement{body}))
}

// withAlternative returns the file for a source in which a trace stands beside all of the old code.
func (c *Code) withAlternative(ctx context.Context, source string, trace Trace, exports ...string) (*File, error) {
	file, _, err := c.edited(ctx, source, trace, exports...)
	if err != nil {
		return nil, err
	}
	file.Steps = c.joinSteps(trace, everyStep)
	return file, nil
}

// edited returns a file, with no steps yet, for an edited source. It imports what the trace uses, and these exports.
func (c *Code) edited(ctx context.Context, source string, trace Trace, exports ...string) (*File, *pycode.Module, error) {
	module, err := c.parser.Parse(ctx, source)
	if err != nil {
		return nil, nil, err
	}
	var imports []pycode.Import
	if trace.Uses("json") {
		imports = append(imports, pycode.Import{Module: "json"})
	}
	if names := trace.exportsUsed(exports...); len(names) > 0 {
		imports = append(imports, pycode.Import{Module: "rote", Names: names})
	}
	return &File{Code: module.WithImports(imports...), About: c.File.About}, module, nil
}

func everyStep(*Step) bool { return true }

// joinSteps returns the old steps that are still wanted or that the trace has, and then the trace's new ones.
func (c *Code) joinSteps(trace Trace, wanted func(old *Step) bool) []*Step {
	traced := File{Steps: trace.Steps}
	var steps []*Step
	for _, old := range c.File.Steps {
		if step := traced.Step(old.ID); step != nil {
			steps = append(steps, step)
		} else if wanted(old) {
			steps = append(steps, old)
		}
	}
	for _, step := range trace.Steps {
		if c.File.Step(step.ID) == nil {
			steps = append(steps, step)
		}
	}
	return steps
}
