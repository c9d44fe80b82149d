package script

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

// outline describes the statement that holds a line of the code, among those of the script's or of a branch's own block.
type outline struct {
	Start, End, BlockEnd int      // lines, from 1
	Repeats              bool     // the line is in a loop or a function
	Defines              bool     // the statement defines a function or a class
	Caught               bool     // the line's step has a try statement to itself
	Later                []string // the strings of that statement, and of those after it
}

// outline uses an interpreter of its own, since the script's may be waiting in a call.
func (h *Host) outline(ctx context.Context, line int) (found outline, err error) {
	err = inspect(ctx, h.env.Python, "outline", map[string]any{"source": h.file.Code, "line": line}, &found)
	return found, err
}

// multiline matches a string that indenting would change.
var multiline = regexp.MustCompile(`"""|'''`)

func indented(code, indent string) string {
	var out strings.Builder
	for line := range strings.Lines(code) {
		if strings.TrimSpace(line) != "" {
			out.WriteString(indent)
		}
		out.WriteString(line)
	}
	return out.String()
}

// cut returns the old code before the statement, the statement, the rest of its block, what follows, and their indent.
func (r *Resumed) cut() (before, statement, rest, after, indent string) {
	lines, o := slices.Collect(strings.Lines(r.code)), r.outline
	join := func(from, to int) string { return strings.Join(lines[from:to], "") }
	first := lines[o.Start-1]
	return join(0, o.Start-1), join(o.Start-1, o.End), join(o.End, o.BlockEnd), join(o.BlockEnd, len(lines)), first[:len(first)-len(strings.TrimLeft(first, " "))]
}

// replaced returns the old code with a new ending after the statement.
func (r *Resumed) replaced(ending string) string {
	before, statement, _, after, indent := r.cut()
	return before + statement + indented(ending, indent) + after
}

// branched returns the old code with a branch for the page on which the statement has missed.
func (r *Resumed) branched(ending string, number int) string {
	before, statement, rest, after, indent := r.cut()
	return fmt.Sprintf("%s%stry:\n%s%[2]sexcept branch(%[4]d):\n%s%s", before, indent, indented(statement+rest, "    "), number, indented(ending, indent+"    "), after)
}

var ordinal = regexp.MustCompile(`, step=\d+`)

// splice joins the code of a lesson to that of the script which it has taken over from.
func (l *Lesson) splice(ending string) *File {
	from, old := l.Resumed, l.host.file
	file := &File{About: old.About}
	if from.forked == nil {
		file.Code = withImports(from.replaced(ending), ending)
	} else {
		mark := from.mark
		mark.Code, mark.Branch = words.Digest(ordinal.ReplaceAllString(ending, ""))[:8], 1
		for strings.Contains(from.code, fmt.Sprintf("branch(%d)", mark.Branch)) {
			mark.Branch++
		}
		for _, step := range old.Steps {
			step.Forks = slices.DeleteFunc(step.Forks, func(known Fork) bool { return known.Branch == mark.Branch })
		}
		for _, known := range from.forked.step.Forks {
			if known.Code == mark.Code {
				mark = mark.widened(known)
			}
		}
		from.forked.step.Forks = append(from.forked.step.Forks, mark)
		from.forked.Err = &fork{mark.Branch, missOf(from.forked.Err)}
		l.host.keep(from.forked.step)
		file.Code = withImports(from.branched(ending, mark.Branch), ending+"branch")
	}
	for _, step := range old.Steps {
		inCode := from.forked != nil || step.Aside || len(step.Moves)+len(step.Recipes) == 0 || strings.Contains(file.Code, Quote(step.Do))
		if l.called(step) || inCode && slices.Contains(l.reserved, step.ID) {
			file.Steps = append(file.Steps, step)
		}
	}
	return file
}

func (l *Lesson) reserve(old *File) {
	for _, step := range old.Steps {
		l.reserved = append(l.reserved, step.ID)
	}
}

func (e Env) schemaName() string { return schemaDigest(e.Schema)[:8] }

// HasOwnCode reports whether a file has code that is only for the run's schema.
func (e Env) HasOwnCode(file *File) bool {
	return e.Schema != nil && strings.Contains(file.Code, "schema_is("+Quote(e.schemaName())+")")
}

// Beside has a new lesson become a script's code for the run's schema only. Where that cannot be done, it replaces it.
func (l *Lesson) Beside(old *File) {
	if !multiline.MatchString(old.Code) {
		l.beside = old
		l.reserve(old)
	}
}

// Ahead has a new lesson's code tried first, and a script's own where a reply lacks what that looks for. Code that
// uses the page or may write is replaced.
func (l *Lesson) Ahead(old *File) {
	if !old.mayWrite() && !uses(old.Code, "page") && strings.Count(old.Code, otherReply) < maxBranches {
		l.Beside(old)
		l.ahead = true
	}
}

// sending matches the arguments by which a fetch can be more than a GET.
var sending = regexp.MustCompile(`[(,]\s*((method|json|data)\s*=|\*\*)`)

// mayWrite counts a request that no run has reached yet as a write, unless the code calls it safe.
func (f *File) mayWrite() bool {
	return slices.ContainsFunc(f.Steps, func(step *Step) bool { return step.Write }) || strings.Contains(f.Code, "write=True") ||
		slices.ContainsFunc(strings.Split(f.Code, "fetch("), func(call string) bool {
			return sending.MatchString(call) && !strings.Contains(call, "write=False")
		})
}

const otherReply = "except (LookupError, TypeError):  # The reply is of another kind.\n"

// Joins reports whether the lesson's code will stand Beside a script's.
func (l *Lesson) Joins() bool { return l.beside != nil }

var heading = regexp.MustCompile(`\A((#.*|import [\w.]+\r?|from [\w.]+ import [\w, *]+\r?|\s*)\n)*`)

func (l *Lesson) joined(code string) *File {
	old := l.beside
	top := heading.FindString(old.Code)
	test, others := fmt.Sprintf("if schema_is(%s):\n", Quote(l.host.env.schemaName())), indented(old.Code[len(top):], "    ")
	if own, rest, _ := strings.Cut(old.Code[len(top):], "\nelse:\n"); strings.HasPrefix(own, test) && rest != "" {
		others = rest
	}
	otherwise := "else:\n"
	if l.ahead {
		test, otherwise = "try:\n", otherReply
	}
	file := &File{About: old.About, Code: withImports(top+test+indented(code, "    ")+otherwise+others, code+test)}
	file.Steps = slices.DeleteFunc(slices.Clone(l.host.file.Steps), func(step *Step) bool { return !l.called(step) })
	for _, step := range old.Steps {
		if file.step(step.ID) == nil {
			file.Steps = append(file.Steps, step)
		}
	}
	return file
}

var (
	roteImport  = regexp.MustCompile(`(?m)^from rote import ([\w, ]+?|\*)[ \r]*$`)
	jsonImport  = regexp.MustCompile(`(?m)^import json[ \r]*$`)
	firstImport = regexp.MustCompile(`(?m)^(import \w|from (rote|[a-z]\w*) import|[^#\s])`)
	futureLine  = regexp.MustCompile(`(?m)^from __future__ .*\n`)
)

// withImports returns code that imports what some new part of it uses.
func withImports(code, added string) string {
	names := slices.DeleteFunc(slices.Clone(Exports), func(name string) bool { return !uses(added, name) })
	var lines string
	if uses(added, "json") && !jsonImport.MatchString(code) {
		lines = "import json\n"
	}
	if at := roteImport.FindStringSubmatchIndex(code); at == nil && len(names) > 0 {
		lines += "from rote import " + strings.Join(names, ", ") + "\n"
	} else if at != nil && code[at[2]:at[3]] != "*" {
		for name := range strings.SplitSeq(code[at[2]:at[3]], ",") {
			names = append(names, strings.TrimSpace(name))
		}
		slices.Sort(names)
		code = code[:at[2]] + strings.Join(slices.Compact(names), ", ") + code[at[3]:]
	}
	at := 0
	if found := futureLine.FindStringIndex(code); found != nil {
		at = found[1]
	} else if found := firstImport.FindStringIndex(code); found != nil {
		at = found[0]
	}
	return code[:at] + lines + code[at:]
}
