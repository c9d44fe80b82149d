package pycode_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/testkit/python"
)

func parse(t *testing.T, source string) *pycode.Module {
	t.Helper()
	module, err := pycode.NewParser(python.Jailed(t)).Parse(t.Context(), source)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, source)
	}
	return module
}

func wantSource(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestStatementsArePrintedAsPython(t *testing.T) {
	wide, _ := schema.Decode([]byte(`{"type":"object","properties":{"name":{"type":"string"},"price":{"type":["number","null"]},"on":true}}`))
	got := pycode.Print(pycode.Try{
		Body: []pycode.Statement{
			pycode.Do{Value: pycode.Method(pycode.Name("page"), "act", pycode.String(`click "Go"`), pycode.Keyword{Name: "write", Value: pycode.True})},
			pycode.Assign{Name: "shape", Value: pycode.Value(wide)},
		},
		Except:  pycode.Function("branch", pycode.Int(2)),
		Comment: "Another page.",
		Handler: []pycode.Statement{pycode.Do{Value: pycode.Method(pycode.Concat{pycode.String("a"), pycode.Name("b")}, "lower")}},
	})
	wantSource(t, got, `try:
    page.act('click "Go"', write=True)
    shape = {
        "type": "object",
        "properties": {
            "name": {"type": "string"},
            "price": {"type": ["number", "null"]},
            "on": True,
        },
    }
except branch(2):  # Another page.
    ("a" + b).lower()
`)
}

func TestAnyTextStaysTextInAStringOrAComment(t *testing.T) {
	hard := rapid.SampledFrom([]string{`"`, `'`, `\`, `\"`, "\n", "\r", "\x00", "\u2028", "\u0085", "{x}", `"""`, "é", "😀", " ", "import os"})
	text := rapid.Map(rapid.SliceOf(rapid.OneOf(hard, rapid.String())), func(parts []string) string { return strings.Join(parts, "") })
	var statements []pycode.Statement
	var texts []string
	for seed := range 300 {
		each := text.Example(seed)
		texts = append(texts, each)
		statements = append(statements, pycode.Comment(strings.ReplaceAll(each, "\x00", "")), pycode.Assign{Name: "x", Value: pycode.String(each)})
	}
	module := parse(t, pycode.Print(statements...))
	if got := module.Root.Strings(); !slices.Equal(got, texts) || len(module.Statements()) != len(texts) {
		t.Errorf("Python read %q", got)
	}
}

func TestASyntaxErrorNamesItsLine(t *testing.T) {
	for source, line := range map[string]int{"x = 1\ny = (\n": 2, "x = 1\n\nreturn x\n": 3} {
		_, err := pycode.NewParser(python.Jailed(t)).Parse(t.Context(), source)
		if syntax, ok := errors.AsType[*pycode.SyntaxError](err); !ok || syntax.Line != line {
			t.Errorf("%q gives %v", source, err)
		}
	}
}

func TestANameInAStringOrACommentIsNoUse(t *testing.T) {
	root := parse(t, "# page\nx = 'page' + f'{found}' + reply.data\n").Root
	for name, want := range map[string]bool{"page": false, "found": true, "data": false, "reply": true} {
		if root.Uses(name) != want {
			t.Errorf("%s is used: %v", name, !want)
		}
	}
}

func TestMovedLinesKeepTheirCommentsAndStrings(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"a long string": {
			"a = '''one\n  two'''  # mine\n\n# also mine\nb = 2\n",
			"if ok:\n    a = '''one\n  two'''  # mine\n\n    # also mine\n    b = 2\nelse:\n    pass\n",
		},
		"tabs and CRLF": {
			"for a in b:\r\n\tprint(a)\r\n",
			"if ok:\n    for a in b:\r\n    \tprint(a)\r\nelse:\n    pass\n",
		},
		"no last line end": {"a = 1", "if ok:\n    a = 1\nelse:\n    pass\n"},
	} {
		t.Run(name, func(t *testing.T) {
			module := parse(t, c.source)
			lines := module.Lines(1, module.LastLine())
			got := lines.Replace(pycode.If{Condition: pycode.Name("ok"), Then: []pycode.Statement{lines}, Else: []pycode.Statement{pycode.Pass{}}})
			wantSource(t, got, c.want)
			if moved := parse(t, got).Root.Strings(); !slices.Equal(moved, module.Root.Strings()) {
				t.Errorf("the strings have become %q", moved)
			}
		})
	}
}

func TestImportsAreAddedWherePythonAllowsThem(t *testing.T) {
	for source, want := range map[string]string{
		"x = 1\n":                                   "import json\nfrom rote import page\nx = 1\n",
		"from rote import *\nimport json\n":         "from rote import *\nimport json\n",
		"from rote import quote, fetch as f  # a\n": "import json\nfrom rote import fetch as f, page, quote  # a\n",
		"import json as j\nfrom rote import page\n": "import json\nimport json as j\nfrom rote import page\n",
		"'''Mine.\n\nimport json\n'''\nfrom __future__ import annotations\nx = 1\n": "" +
			"'''Mine.\n\nimport json\n'''\nfrom __future__ import annotations\nimport json\nfrom rote import page\nx = 1\n",
		"from rote import (\n    quote,  # mine\n)\n": "import json\nfrom rote import page\nfrom rote import (\n    quote,  # mine\n)\n",
	} {
		got := parse(t, source).WithImports(pycode.Import{Module: "json"}, pycode.Import{Module: "rote", Names: []string{"page"}})
		wantSource(t, got, want)
	}
}

func TestEditsCountColumnsAsPythonDoes(t *testing.T) {
	module := parse(t, "é = 'ü'; x = page.act('é, step=3', step=2, a=1)\n")
	wantSource(t, module.WithoutKeyword("step"), "é = 'ü'; x = page.act('é, step=3', a=1)\n")
	page := module.Statements()[1].Child("value").Receiver()
	wantSource(t, module.ReplaceExpression(page, pycode.Name("other")), "é = 'ü'; x = other.act('é, step=3', step=2, a=1)\n")
}
