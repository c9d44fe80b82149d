package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

func python(t *testing.T) *Python {
	t.Helper()
	found, err := Find(t.Context(), os.Getenv("ROTE_PYTHON"))
	if err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS == "linux" && found.Unjailed != nil {
		t.Fatal(found.Unjailed)
	}
	t.Cleanup(found.Close)
	return found
}

func run(t *testing.T, p *Python, limits Limits, source string) (string, error) {
	t.Helper()
	session, err := p.Start(t.Context(), Setup{Argv: []string{"s"}, Limits: limits, Module: "ask = _ask",
		Handler: func(_ context.Context, name string, _ json.RawMessage) (any, error) { return "did " + name, nil }})
	if err != nil {
		t.Fatal(err)
	}
	err = session.Run(t.Context(), "s.py", source)
	stdout, _, finishErr := session.Finish(t.Context())
	return string(stdout), errors.Join(err, finishErr)
}

func TestTheStandardLibraryWorks(t *testing.T) {
	out, err := run(t, python(t), Limits{}, `
import base64, csv, dataclasses, datetime, decimal, hashlib, html.parser, random, re, rote, statistics, threading, time, uuid, zlib, zoneinfo
import urllib.parse, xml.etree.ElementTree
@dataclasses.dataclass
class Point:
    x: int
thread = threading.Thread(target=lambda: print(Point(1), hashlib.md5(b"").hexdigest()[:4], len(uuid.uuid4().hex), "ü"))
thread.start(); thread.join(); time.sleep(0.001)
print(datetime.datetime(2026, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Paris")).utcoffset(), rote.ask("it", {})["value"], __name__)`)
	if want := "Point(x=1) d41d 32 ü\n2:00:00 did it __main__\n"; out != want || err != nil {
		t.Errorf("%q, %v", out, err)
	}
}

func TestAScriptStopsAtEachLimit(t *testing.T) {
	for want, c := range map[string]struct {
		limits Limits
		source string
	}{
		"limit on time, 300ms":          {Limits{Time: 300 * time.Millisecond}, "import time\ntime.sleep(600)"},
		"limit on CPU time, 1s":         {Limits{CPU: time.Second}, "import signal\nsignal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True: pass"},
		"limit on output, 1 MiB":        {Limits{Output: 1 << 20}, "while True: print('x' * 1000)"},
		"limit on the size of one call": {Limits{}, "import rote\nrote.ask('it', {'a': 'x' * (65 << 20)})"},
	} {
		if _, err := run(t, python(t), c.limits, c.source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAnErrorNamesItsLine(t *testing.T) {
	for source, want := range map[string]string{
		"def f():\n    return {}['a']\nf()": "line 2: KeyError: 'a'",
		"x = 1\ny = (":                      "line 2: SyntaxError",
		"import sys\nsys.exit('no stock')":  "line 2: SystemExit: no stock",
		"import os\nos._exit(3)":            "the interpreter ended (exit status 3)",
	} {
		if _, err := run(t, python(t), Limits{}, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if out, err := run(t, python(t), Limits{}, "import sys\nprint(1)\nsys.exit(0)\nprint(2)"); out != "1\n" || err != nil {
		t.Errorf("a clean exit gives %q, %v", out, err)
	}
}

func TestWithNoJailTheInterpreterIsStillIsolated(t *testing.T) {
	t.Setenv("ROTE_TEST_KEY", "private")
	t.Setenv("PYTHONPATH", t.TempDir())
	unjailed := &Python{Path: python(t).Path, Unjailed: errors.New("an old kernel")}
	defer unjailed.Close()
	if out, err := run(t, unjailed, Limits{}, "import os, sys\nprint(dict(os.environ), sys.flags.isolated, sys.flags.no_site)"); out != "{} 1 1\n" || err != nil {
		t.Errorf("%q, %v", out, err)
	}
}

func TestNoSessionInheritsAnythingFromAnother(t *testing.T) {
	p := python(t)
	leaked, err := syscall.Dup(int(os.Stdout.Fd())) // A shell may start Rote with such a descriptor.
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(leaked)
	other, err := p.Start(t.Context(), Setup{Argv: []string{"s"}})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	const source = `
import builtins, json, os, random, stat
def kind(descriptor):
    try:
        return "pipe" if stat.S_ISFIFO(os.fstat(descriptor).st_mode) else "other"
    except OSError:
        return ""
print(hasattr(builtins, "mark"), hasattr(json, "mark"), [kind(each) for each in range(3, 200) if kind(each)], random.random())
builtins.mark = json.mark = 1`
	first, err1 := run(t, p, Limits{}, source)
	second, err2 := run(t, p, Limits{}, source)
	const want = "False False ['pipe', 'pipe'] 0."
	if err := errors.Join(err1, err2); err != nil || first == second || !strings.HasPrefix(first, want) || !strings.HasPrefix(second, want) {
		t.Errorf("%q, %q, %v", first, second, err)
	}
}

func TestAParentThatDiesFailsItsSessionsAndIsReplaced(t *testing.T) {
	p := python(t)
	session, err := p.Start(t.Context(), Setup{Argv: []string{"s"}, Module: "ask = _ask", Handler: func(context.Context, string, json.RawMessage) (any, error) {
		p.parent.process.Stop()
		return nil, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if err := session.Run(t.Context(), "s.py", "import rote, time\nrote.ask('it', {})\ntime.sleep(600)"); err == nil || !strings.Contains(err.Error(), "the interpreter ended") {
		t.Error(err)
	}
	if out, err := run(t, p, Limits{}, "print(1)"); out != "1\n" || err != nil {
		t.Errorf("%q, %v", out, err)
	}
}
