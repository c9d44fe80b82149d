// Package install tests the ways of installing Rote. Each needs a build of its own, so they are left to `make installs`.
package install

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

var install = flag.Bool("install", false, "run these tests")

const module = "github.com/rote/rote"

func run(t *testing.T, folder string, env []string, words ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = folder, append(os.Environ(), env...), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v: %s", words, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestEachWayGivesAProgramThatLearnsAndReruns(t *testing.T) {
	if !*install {
		t.Skip("`make installs` runs it")
	}
	root, _ := filepath.Abs("../..")
	commit := run(t, root, nil, "git", "rev-parse", "HEAD")
	// Git is given this repository for the module's address.
	fromGit := []string{"GOPRIVATE=" + module, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + root + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module}
	for way, build := range map[string]func(t *testing.T, clone, bin string){
		"clone": func(t *testing.T, clone, bin string) {
			run(t, clone, []string{"GOBIN=" + bin}, "go", "install", "-buildvcs=auto", "./cmd/rote")
		},
		"git URL": func(t *testing.T, _, bin string) {
			run(t, bin, append(fromGit, "GOBIN="+bin), "go", "install", module+"/cmd/rote@"+commit)
		},
		"archive": func(t *testing.T, clone, bin string) {
			archive := run(t, clone, nil, "make", "-s", "dist", "TARGETS="+runtime.GOOS+"/"+runtime.GOARCH)
			run(t, clone, nil, "tar", "-xzf", archive, "-C", bin, "--strip-components", "1")
		},
		"another module": func(t *testing.T, _, bin string) {
			run(t, bin, nil, "cp", filepath.Join(root, "tools/install/testdata/main.go"), ".")
			run(t, bin, nil, "go", "mod", "init", "example.test/rote")
			run(t, bin, fromGit, "go", "get", module+"@"+commit)
			run(t, bin, fromGit, "go", "build", "-o", "rote")
		},
	} {
		t.Run(way, func(t *testing.T) {
			clone, bin := t.TempDir(), t.TempDir()
			run(t, root, nil, "git", "clone", "-q", root, clone)
			build(t, clone, bin)
			if err := os.RemoveAll(clone); err != nil {
				t.Fatal(err)
			}
			if way != "another module" && !strings.Contains(run(t, bin, nil, bin+"/rote", "version"), commit[:12]) && run(t, root, nil, "git", "tag", "--points-at") == "" {
				t.Error("the version does not name the commit")
			}
			learnAndRerun(t, bin+"/rote")
		})
	}
}

func learnAndRerun(t *testing.T, program string) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form><input name="q" aria-label="Item"></form><dl><dt>Price<dd>$%d</dl>`, len(r.FormValue("q")))
	}))
	defer site.Close()
	model, elsewhere := New(t), t.TempDir()
	env := []string{"ROTE_DATA=" + t.TempDir()}
	for name, value := range model.Settings() {
		env = append(env, name+"="+value)
	}
	model.Say(Goto(site.URL), Enter("Item", "oak"), Read("price", "$3"), Finish("", "found.price"))
	for _, round := range [][2]string{{"oak", `"output":"$3","error":null,"cache":"MISS"`}, {"walnut", `"output":"$6","error":null,"cache":"HIT"`}} {
		task := fmt.Sprintf("On %s find @{{%s}} and return its price", site.URL, round[0])
		if out := run(t, elsewhere, env, program, "run", "--json", task); !strings.Contains(out, round[1]) {
			t.Errorf("%s gives %s", round[0], out)
		}
	}
}
