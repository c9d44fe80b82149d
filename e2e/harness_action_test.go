package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote"
)

// probe lets a page tell the site what it received, before it goes on. It also tells of input that a script made up.
const probe = `<script>
function did(what) { const r = new XMLHttpRequest(); r.open("GET", "/did?what=" + encodeURIComponent(what), false); r.send(); }
for (const type of ["click", "keydown", "mousedown"]) addEventListener(type, e => e.isTrusted || did("untrusted " + type), true);
</script>`

// stage is a fixture for single actions: a page, and a site that serves one markup at every path.
type stage struct {
	*fixture
	tab    *rote.Page
	markup setting[string]
}

type (
	options = rote.ActionOptions
	vars    = map[string]string
)

func onStage(t *testing.T, settings ...string) *stage {
	s := &stage{fixture: setUp(t, settings...)}
	s.page("/did", "")
	s.render("/", func(*http.Request) string { return probe + s.markup.get() })
	s.newTab("")
	return s
}

func (s *stage) newTab(project string) {
	tab, err := s.engine.NewPage(s.t.Context(), rote.PageOptions{Project: project})
	if err != nil {
		s.t.Fatal(err)
	}
	s.tab = tab
	s.t.Cleanup(tab.Close)
}

func (s *stage) show(markup string) { s.t.Helper(); s.showAt("/", markup) }

func (s *stage) showAt(path, markup string) {
	s.t.Helper()
	s.markup.set(markup)
	if err := s.tab.Goto(s.t.Context(), s.URL+path, nil); err != nil {
		s.t.Fatal(err)
	}
}

// received requires that the page has told of exactly these since the last time.
func (s *stage) received(want ...string) {
	s.t.Helper()
	var lines []string
	for _, what := range want {
		lines = append(lines, "GET /did what="+what)
	}
	s.wantLog("GET /did", lines...)
}

// teaching returns options that teach a selector, with a method and its arguments.
func teaching(with vars, selector string, how ...string) options {
	taught := rote.Action{Selector: selector}
	if len(how) > 0 {
		taught.Method, taught.Arguments = how[0], how[1:]
	}
	return options{Variables: with, Teach: []rote.Action{taught}}
}

// want requires a success with this status, and that an entry was saved unless it is a hit.
func (s *stage) want(status string, result rote.ActionResult, err error) {
	s.t.Helper()
	free := result.InputTokens+result.OutputTokens == 0
	if err != nil || result.Cache.Status != status || result.Cache.NotSaved != "" || result.Cache.Reason == "" || status == "HIT" && !free || s.model.Left() > 0 {
		s.t.Fatalf("want a %s; got %+v, %v, with %d replies left", status, result, err, s.model.Left())
	}
}

// act requires an act with this status, after which the page tells of these.
func (s *stage) act(status, instruction string, o options, received ...string) rote.ActionResult {
	s.t.Helper()
	result, err := s.tab.Act(s.t.Context(), instruction, o)
	s.want(status, result, err)
	s.received(received...)
	return result
}

func (s *stage) hit(instruction string, with vars, received ...string) rote.ActionResult {
	s.t.Helper()
	return s.act("HIT", instruction, options{Variables: with, CacheOnly: true, Timeout: 30 * time.Second}, received...)
}

// soon is how long a call that is bound to miss waits.
const soon = 300 * time.Millisecond

func (s *stage) wantMiss(reason string, result rote.ActionResult, err error) {
	s.t.Helper()
	if !errors.Is(err, rote.ErrMiss) || result.Cache.Status != "MISS" || !strings.Contains(err.Error(), reason) {
		s.t.Fatalf("want a miss because of %q; got %+v, %v", reason, result, err)
	}
	s.received()
}

func (s *stage) miss(instruction string, with vars, reason string) {
	s.t.Helper()
	result, err := s.tab.Act(s.t.Context(), instruction, options{Variables: with, CacheOnly: true, Timeout: soon})
	s.wantMiss(reason, result, err)
}

func (s *stage) extract(status, instruction, schema string, o options, want string) rote.ActionResult {
	s.t.Helper()
	result, err := s.tab.Extract(s.t.Context(), instruction, json.RawMessage(schema), o)
	if s.want(status, result, err); string(result.Value) != s.fill(want) {
		s.t.Fatalf("extracted:\n got %s\nwant %s", result.Value, s.fill(want))
	}
	return result
}

// people is a table with a row for each name, whose buttons tell of their clicks.
func people(names ...string) string {
	markup := "<h1>People</h1><table><tr><th>Name<th>Actions"
	for _, name := range names {
		markup += fmt.Sprintf(`<tr><td>%s<td><button onclick="did('edit %[1]s')">Edit</button> <button onclick="did('delete %[1]s')">Delete</button>`, name)
	}
	return markup + "</table>"
}

// firstDelete is the selector of Delete in the first row of people.
const firstDelete = "xpath=//tr[2]/td[2]/button[2]"
