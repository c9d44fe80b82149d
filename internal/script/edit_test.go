package script

import (
	"slices"
	"testing"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/testkit/python"
)

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// codeOf parses a script that has learned a step for each instruction.
func codeOf(t *testing.T, source string, instructions ...string) *Code {
	t.Helper()
	file := &File{Code: source}
	for _, instruction := range instructions {
		file.Steps = append(file.Steps, learnedStep(instruction))
	}
	return must[*Code](t)(ParseCode(t.Context(), pycode.NewParser(python.Jailed(t)), file))
}

func learnedStep(instruction string) *Step {
	return &Step{ID: StepID("act", instruction, 1), Do: instruction, Moves: []action.Move{{Method: "click"}}}
}

func traceOf(t *testing.T, source string, instructions ...string) Trace {
	t.Helper()
	code := codeOf(t, source, instructions...)
	return Trace{Pieces: []*pycode.Module{code.module}, Steps: code.File.Steps}
}

func wantFile(t *testing.T, file *File, code string, instructions ...string) {
	t.Helper()
	var got []string
	for _, step := range file.Steps {
		got = append(got, step.Do)
	}
	if file.Code != code || !slices.Equal(got, instructions) {
		t.Errorf("got the steps %q, and:\n%s\nwant %q, and:\n%s", got, file.Code, instructions, code)
	}
}

func TestANewEndingKeepsTheStepsThatAreStillInTheCodeHoweverTheyAreQuoted(t *testing.T) {
	code := codeOf(t, `from rote import page
if page.url == "x":
    page.act('click Rare')
    page.act("click " "Rarer")
page.act("click Pay")  # mine
page.act("click Receipt")
`, "click Rare", "click Rarer", "click Pay", "click Receipt")
	file := must[*File](t)(code.ReplaceEnding(t.Context(), code.Locate(5), traceOf(t, "page.act('click Bill')\nprint(json.dumps(1))", "click Bill")))
	wantFile(t, file, `import json
from rote import page
if page.url == "x":
    page.act('click Rare')
    page.act("click " "Rarer")
page.act("click Pay")  # mine
page.act('click Bill')
print(json.dumps(1))
`, "click Rare", "click Rarer", "click Pay", "click Bill")
}

func TestABranchIsAddedToAScriptWithADocstringAndALongString(t *testing.T) {
	code := codeOf(t, `"""Mine."""
from rote import page
page.act("click A")
page.act("click B")
print("""one
two""")
`, "click A", "click B")
	file, number, err := code.AddBranch(t.Context(), code.Locate(4), code.File.Steps[1], PageDigest{Heading: "h"}, traceOf(t, "print(2)"))
	if err != nil || number != 1 || len(file.Steps[1].Branches) != 1 {
		t.Fatalf("branch %d, %v", number, err)
	}
	wantFile(t, file, `"""Mine."""
from rote import branch, page
page.act("click A")
try:
    page.act("click B")
    print("""one
two""")
except branch(1):
    print(2)
`, "click A", "click B")
}

func TestTwoPagesThatNeedTheSameCodeAreOneKindOfPage(t *testing.T) {
	code := codeOf(t, "page.act('click B')\n", "click B")
	elm := PageDigest{Route: "r", Heading: "elm", Controls: "c"}
	file, _, _ := code.AddBranch(t.Context(), code.Locate(1), code.File.Steps[0], elm, traceOf(t, "page.act('click Show')"))
	code = must[*Code](t)(ParseCode(t.Context(), code.parser, file))
	ash := PageDigest{Route: "r", Heading: "ash", Controls: "c"}
	file, number, err := code.AddBranch(t.Context(), code.Locate(3), file.Steps[0], ash, traceOf(t, "page.act('click Show', step=2)"))
	if err != nil || number != 2 {
		t.Fatalf("branch %d, %v", number, err)
	}
	branch := file.Steps[0].Branches[1]
	if !branch.Covers(PageDigest{Route: "r", Heading: "yew", Controls: "c"}) || branch.Covers(PageDigest{Route: "r", Heading: "yew", Controls: "d"}) {
		t.Errorf("the branch is for %+v", branch)
	}
}

func TestASchemasOwnCodeIsReplacedAtAnyDepth(t *testing.T) {
	code := codeOf(t, `from rote import schema_is
if schema_is("new"):
    print(1)
else:
    if schema_is('old'):
        print("broken")
    else:
        print(3)
`)
	wantFile(t, must[*File](t)(code.AddSchemaVariant(t.Context(), "old", traceOf(t, "print(2)"))), `from rote import schema_is
if schema_is("new"):
    print(1)
else:
    if schema_is('old'):
        print(2)
    else:
        print(3)
`)
}

func TestOldCodeStaysAsAFallbackBelowItsImports(t *testing.T) {
	code := codeOf(t, "'''Mine.'''\nimport re\n\nprint(1)\n")
	file := must[*File](t)(code.AddReplyFallback(t.Context(), traceOf(t, "print(2)")))
	wantFile(t, file, "'''Mine.'''\nimport re\n\ntry:\n    print(2)\nexcept (LookupError, TypeError):  # The reply is of another kind.\n    print(1)\n")
	if count := codeOf(t, file.Code).ReplyFallbacks(); count != 1 {
		t.Errorf("it has %d fallbacks", count)
	}
}

func TestALineIsLocatedInTheStatementThatAHealMayEdit(t *testing.T) {
	code := codeOf(t, `a = 1; b = (
    2)
for x in y:
    page.act("in a loop")
@decorated
def f():
    page.act("in a function")
try:
    page.act("caught")
except Error:
    pass
try:
    page.act("before a branch")
except branch(1):
    page.act("in a branch")
if schema_is("a"): page.act("on one line")
`)
	type facts struct {
		first, last                int
		inLoop, inFunction, caught bool
	}
	for line, want := range map[int]facts{
		2:  {first: 1, last: 2},
		4:  {first: 3, last: 4, inLoop: true},
		7:  {first: 5, last: 7, inFunction: true},
		9:  {first: 8, last: 11, caught: true},
		13: {first: 13, last: 13},
		15: {first: 15, last: 15},
		16: {first: 16, last: 16},
		99: {inFunction: true},
	} {
		at := code.Locate(line)
		if got := (facts{at.First, at.Last, at.InLoop, at.InFunction, at.Caught}); got != want {
			t.Errorf("line %d: %+v", line, got)
		}
	}
}

func TestCodeThatCanSendMayWriteThoughNoRunHasReachedIt(t *testing.T) {
	for source, want := range map[string]bool{
		"data = fetch(url).json()":                                  false,
		"fetch(url, json={}, write=False)":                          false,
		"print('write=True')  # fetch(url, data=1)":                 false,
		"fetch(url, write=True)":                                    true,
		"page.act('click Pay', write = sure)":                       true,
		"fetch(url)\nfetch(\n    url,\n    data=form)":              true,
		"fetch(url, method='PUT')\nfetch(url, json=1, write=False)": true,
		"rote.fetch(url, **options)":                                true,
	} {
		if got := codeOf(t, source).MayWrite(); got != want {
			t.Errorf("%q may write: %v", source, got)
		}
	}
}
