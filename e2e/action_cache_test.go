package e2e

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote"
	. "github.com/rote/rote/internal/testkit/scripted"
)

const deleteRow = "click Delete in the row of %name%"

// entries runs a query on the cache's database, as another process would, and returns its one number.
func (s *stage) entries(query string) (number int64) {
	s.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.data, "cache.db")+"?_pragma=busy_timeout(10000)")
	if err == nil {
		err = errors.Join(db.QueryRow(query).Scan(&number), db.Close())
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return number
}

func TestOneEntryServesEveryValueAndHoldsNone(t *testing.T) {
	s := onStage(t)
	s.show(people("Ann Lee", "Bob Stone", "Cat Diaz"))
	s.model.Say(Act("Delete (%name%)", "click", ""))
	learned := s.act("MISS", deleteRow, options{Variables: vars{"name": "Bob Stone"}}, "delete Bob Stone")
	if question := s.model.Requests()[0].Question; strings.Contains(question, "Bob Stone") || learned.InputTokens != InputTokens {
		t.Errorf("%+v, after the question:\n%s", learned, question)
	}
	s.show(people("Dev Rao", "Bob Stone Jr", "Cat Diaz", "Bob Stone"))
	for _, name := range []string{"Cat Diaz", "Bob Stone", "Bob Stone Jr"} {
		if report := s.hit(deleteRow, vars{"name": name}, "delete "+name).Cache; report.TokensSaved != InputTokens+OutputTokens || report.Key != learned.Cache.Key {
			t.Errorf("the report is %+v", report)
		}
	}
	s.miss(deleteRow, vars{"name": "Eve Kim"}, "Eve Kim")
	s.show(people("Bob Stone", "Ann Lee", "Bob Stone"))
	s.miss(deleteRow, vars{"name": "Bob Stone"}, `2 "Delete" buttons in rows with "Bob Stone"`)
	if err := s.engine.Close(); err != nil {
		t.Fatal(err)
	}
	s.wantNowhere("Bob Stone", "Cat Diaz", "Eve Kim")
}

func TestOneEntryServesEveryPageOfARouteInItsProject(t *testing.T) {
	s := onStage(t)
	markup := func(title string) string {
		return `<h1>` + title + `</h1><button onclick="did(location.pathname)">Share</button>`
	}
	for learn, rerun := range map[string]string{"/orders/17": "/orders/93", "/p/red-shoe": "/p/blue-hat"} {
		s.showAt(learn, markup("About "+learn))
		s.act("MISS", "share it", teaching(nil, "button"), learn)
		s.showAt(rerun, markup("About "+rerun))
		s.hit("share it", nil, rerun)
	}
	s.showAt("/users/17", markup("User"))
	s.miss("share it", nil, "there is no entry for this instruction at "+s.URL+"/users/*")
	s.newTab("other")
	s.showAt("/orders/17", markup("About /orders/17"))
	s.miss("share it", nil, "there is no entry")
}

func TestDriftIsAMissAndBothVariantsStayCached(t *testing.T) {
	s := onStage(t)
	variant := func(name string) string { return `<button onclick="did('` + name + `')">` + name + `</button>` }
	for _, name := range []string{"Add to cart", "Take it home"} {
		s.show(variant(name))
		s.model.Say(Act(name, "click", ""))
		if reason := s.act("MISS", "buy it", options{}, name).Cache.Reason; name != "Add to cart" {
			wantIn(t, reason, "Add to cart")
		}
	}
	for _, name := range []string{"Add to cart", "Take it home", "Add to cart"} {
		s.show(variant(name))
		s.hit("buy it", nil, name)
	}
	s.show(variant("Add to cart") + variant("Take it home"))
	s.miss("buy it", nil, "point at")
}

func TestAThresholdAsksForAgreeingResults(t *testing.T) {
	s := onStage(t, "ROTE_CACHE_THRESHOLD", "2")
	s.show(`<button onclick="did('a')">Apply</button> <button onclick="did('b')">Back</button><p>Total: <b>5</b>`)
	for _, answer := range []string{"Back", "Apply", "Apply"} {
		s.model.Say(Act(answer, "click", ""))
		s.act("MISS", "go on", options{}, strings.ToLower(answer[:1]))
	}
	s.hit("go on", nil, "a")
	result, err := s.tab.Act(t.Context(), "go on", options{Threshold: 3, CacheOnly: true})
	s.wantMiss("2 of the 3 agreeing results", result, err)

	for _, status := range []string{"MISS", "MISS", "HIT"} {
		if status == "MISS" {
			s.model.Say(`{"value":5}`)
		}
		s.extract(status, "the total", `{"type":"number"}`, options{}, "5")
	}
}

func TestABypassNeitherReadsNorWrites(t *testing.T) {
	s := onStage(t)
	s.show(`<button id=a onclick="did('a')">Apply</button> <button onclick="did('b')">Back</button>`)
	s.act("MISS", "go on", teaching(nil, "#a"), "a")
	for _, instruction := range []string{"go on", "go back"} {
		s.model.Say(Act("Back", "click", ""))
		s.act("DISABLED", instruction, options{BypassCache: true}, "b")
	}
	s.hit("go on", nil, "a")
	s.miss("go back", nil, "there is no entry")
}

func TestEntriesExpireAndAreBounded(t *testing.T) {
	for setting, want := range map[string]time.Duration{"": 48 * time.Hour, "90m": 90 * time.Minute, "never": 0} {
		t.Run("ttl="+setting, func(t *testing.T) {
			s := onStage(t, "ROTE_CACHE_TTL", setting, "ROTE_CACHE_MAX", "2")
			s.show(`<button onclick="did('go')">Go</button>`)
			for _, instruction := range []string{"go", "go on"} {
				s.act("MISS", instruction, teaching(nil, "button"), "go")
			}
			s.hit("go", nil, "go")
			s.act("MISS", "go ahead", teaching(nil, "button"), "go")
			s.miss("go on", nil, "there is no entry")
			s.hit("go", nil, "go")

			lasts := time.Duration(s.entries("SELECT max(0, expires_at - written_at) FROM entries WHERE instruction = 'go ahead'")) * time.Millisecond
			if lasts.Round(time.Minute) != want {
				t.Errorf("an entry lasts %s", lasts)
			}
			s.entries("UPDATE entries SET expires_at = 1 WHERE instruction = 'go ahead' RETURNING 1")
			s.miss("go ahead", nil, "there is no entry")
		})
	}
}

func TestAnActionThatFailsLeavesNoEntry(t *testing.T) {
	s := onStage(t)
	s.show(`<button disabled>Pay</button>`)
	o := teaching(nil, "button")
	o.Timeout = soon
	result, err := s.tab.Act(t.Context(), "pay", o)
	s.wantMiss("disabled", result, err)
	s.miss("pay", nil, "there is no entry")
}

func TestABrokenStoreCostsOnlyTheModel(t *testing.T) {
	s := onStage(t)
	if err := os.WriteFile(filepath.Join(s.data, "cache.db"), []byte(strings.Repeat("not a database ", 500)), 0o600); err != nil {
		t.Fatal(err)
	}
	s.show(people("Ann Lee"))
	for range 2 {
		s.model.Say(Act("Delete", "click", ""))
		result, err := s.tab.Act(t.Context(), "delete Ann Lee", options{})
		if err != nil || result.Cache.Status != "MISS" {
			t.Fatalf("%+v, %v", result, err)
		}
		s.received("delete Ann Lee")
		wantIn(t, result.Cache.Reason+result.Cache.NotSaved+s.progress.get(), "cannot be read", "cannot be written", "warning:", "cache.db")
	}
}

func TestADamagedEntryIsPassedOver(t *testing.T) {
	s := onStage(t)
	s.show(`<button onclick="did('go')">Go</button>`)
	for _, body := range []string{`{"format":1,"move":`, `{"format":1}`, `{"format":1,"move":{}}`, `{"format":99,"move":{"method":"click"}}`} {
		s.act("MISS", "go", teaching(nil, "button"), "go")
		s.entries(`UPDATE entries SET body = '` + body + `' RETURNING 1`)
		s.miss("go", nil, "")
	}
}

func TestALiteralForAPasswordOrCardFieldIsNotStored(t *testing.T) {
	s := onStage(t)
	const markup = `<label>Password <input type=password oninput="did(value)"></label> <label>Card number <input id=card oninput="did(value)"></label>`
	s.show(markup)
	s.model.Say(Act("Password", "fill", "hunter2pass"))
	s.act("MISS", "type hunter2pass into the password field", options{}, "hunter2pass")
	s.act("MISS", "enter 4242 4242 4242 4242 as the card", teaching(nil, "#card", "fill", "4242 4242 4242 4242"), "4242 4242 4242 4242")
	s.newTab("")
	s.show(markup)
	s.hit("type another9one into the password field", nil, "another9one")
	s.hit("enter 5555 5555 5555 4444 as the card", nil, "5555 5555 5555 4444")

	result, err := s.tab.Act(t.Context(), "type the usual password", teaching(nil, "[type=password]", "fill", "unspoken77"))
	if s.received("unspoken77"); err != nil || !strings.Contains(result.Cache.NotSaved, "use a variable") {
		t.Errorf("%+v, %v", result, err)
	}
	if err := s.engine.Close(); err != nil {
		t.Fatal(err)
	}
	s.wantNowhere("hunter2pass", "another9one", "4242 4242", "5555 5555", "unspoken77")
}

func TestARecipeReadsEachKindOfValueAfresh(t *testing.T) {
	s := onStage(t)
	const schema = `{"type":"object","properties":{"name":{"type":"string"},"price":{"type":"number"},"days":{"type":"integer"},
		"seller":{"type":"object","properties":{"name":{"type":"string"},"link":{"type":"string","format":"uri"}}},
		"tags":{"type":"array","items":{"type":"string"}},
		"sizes":{"type":"array","items":{"type":"object","properties":{"size":{"type":"string"},"stock":{"type":"integer"}}}}},
		"required":["name","price","days","seller","tags","sizes"]}`
	product := func(name, price, plain, seller string, days int, tags ...string) (markup, value string) {
		markup = fmt.Sprintf(`<h1>%s</h1><p class=price>%s</p><p class=shipping>Ships in %d days</p><p>Sold by <a class=seller href="/s/%s">%[4]s</a>
			<ul class=tags><li>%s</ul><table><tr><th>Size<th>Stock`, name, price, days, seller, strings.Join(tags, "<li>"))
		var sizes []string
		for i := range tags {
			markup += fmt.Sprintf("<tr><td>EU %d<td>%d", 40+i, days*7+i)
			sizes = append(sizes, fmt.Sprintf(`{"size":"EU %d","stock":%d}`, 40+i, days*7+i))
		}
		return markup + "</table>", s.fill(fmt.Sprintf(`{"name":%q,"price":%s,"days":%d,"seller":{"name":%q,"link":"SITE/s/%[4]s"},"tags":["%s"],"sizes":[%s]}`,
			name, plain, days, seller, strings.Join(tags, `","`), strings.Join(sizes, ",")))
	}
	markup, value := product("Red shoe", "$59.90", "59.9", "Acme", 3, "leather", "summer")
	s.showAt("/p/red-shoe", markup)
	s.model.Say(`{"value":` + value + `}`)
	s.extract("MISS", "the product", schema, options{}, value)
	markup, value = product("Blue hat", "$1,204.00", "1204", "Hatters", 11, "wool", "winter", "sale", "new")
	s.showAt("/p/blue-hat", markup)
	if saved := s.extract("HIT", "the product", schema, options{}, value).Cache.TokensSaved; saved != InputTokens+OutputTokens {
		t.Errorf("%d tokens saved", saved)
	}
	s.showAt("/p/gone-away", "<h1>Not found</h1>")
	result, err := s.tab.Extract(t.Context(), "the product", json.RawMessage(schema), options{CacheOnly: true, Timeout: soon})
	s.wantMiss("", result, err)
}

func TestAValueThatIsNotOnThePageLastsAsLongAsItsSource(t *testing.T) {
	s := onStage(t)
	const mood, text = "the mood of the review", `{"type":"string"}`
	s.show("<article>I would buy this kettle again.</article>")
	s.model.Say(`{"value":"pleased"}`)
	s.extract("MISS", mood, text, options{}, `"pleased"`)
	s.extract("HIT", mood, text, options{}, `"pleased"`)
	s.show("<article>I would never buy this kettle again.</article>")
	s.model.Say(`{"value":"angry"}`)
	s.extract("MISS", mood, text, options{}, `"angry"`)
}

func TestAValueToTeachMustFitTheSchema(t *testing.T) {
	s := onStage(t)
	s.show("<p>Total: 5")
	_, err := s.tab.Extract(t.Context(), "the total", json.RawMessage(`{"type":"number"}`), options{TeachValue: json.RawMessage(`"five"`)})
	if err == nil || errors.Is(err, rote.ErrMiss) || !strings.Contains(err.Error(), "does not fit the schema") {
		t.Error(err)
	}
}
