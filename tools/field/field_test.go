package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/internal/testkit/chromium"
	"github.com/rote/rote/internal/testkit/python"
)

func TestTheTasksAreWellFormed(t *testing.T) {
	const minReruns = 5
	names := map[string]bool{}
	for _, each := range allTasks() {
		if _, isKnown := applications[each.app]; !isKnown || names[each.name] {
			t.Errorf("%s has an unknown application, or the name of another task", each.name)
		}
		names[each.name] = true
		if len(each.reruns) < minReruns {
			t.Errorf("%s has only %d reruns", each.name, len(each.reruns))
		}
		for _, v := range append(slices.Clone(each.reruns), each.learn) {
			if len(v) != strings.Count(each.text, "@{{}}") {
				t.Errorf("%s: %q are not as many as its parameters", each.name, v)
			}
		}
	}
}

// TestTheLightTasks is `make field` for those of the light tasks that have been taught.
func TestTheLightTasks(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	answers := filepath.Join(root, defaultAnswers)
	tasks := slices.DeleteFunc(allTasks(), func(each task) bool {
		_, err := os.Stat(recordingPath(answers, each.name))
		return !each.light || err != nil
	})
	if len(tasks) == 0 {
		t.Skip("no light task has answers in " + defaultAnswers)
	}
	program := filepath.Join(t.TempDir(), "rote")
	if output, err := exec.Command("go", "build", "-ldflags=-s", "-o", program, "../../cmd/rote").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// Starting a browser for each of these many runs would take longer than the runs.
	browser, err := chromium.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer browser.Stop()
	t.Setenv("ROTE_BROWSER", browser.WebSocketURL)
	t.Setenv("ROTE_PYTHON", python.Path(t))

	m := &measurement{root: root, program: program, answers: answers, data: t.TempDir(), out: t.Output()}
	figures, err := m.run(t.Context(), tasks)
	if err != nil {
		t.Fatal(err)
	}
	if !figures.passed() {
		t.Error(figures)
	}
	// A script that always failed would never be wrong.
	for _, measured := range figures.Details {
		if !slices.ContainsFunc(measured.Reruns, func(r rerun) bool { return r.OK }) {
			t.Errorf("no rerun of %s has succeeded", measured.Name)
		}
	}
}
