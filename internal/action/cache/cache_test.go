package cache

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/testkit/fakepage"
	"github.com/rote/rote/internal/words"
)

func TestTheSecondCallIsAHitThatSavesTheFirstOnesTokens(t *testing.T) {
	withFixture(t, func(f *fixture) {
		first := f.learnClick(f.call("click Save"), "Save", "no_entry")
		second := f.act(Act{Call: f.call(" click  Save ")}, Hit)
		spent := first.Usage.InputTokens + first.Usage.OutputTokens
		if second.Usage.Calls != 0 || second.Cache.Key != first.Cache.Key || second.Cache.TokensSaved != spent {
			f.Errorf("got %+v after %+v", second.Outcome, first.Outcome)
		}
	})
}

func TestAnEntryIsServedOnlyOnceEnoughResultsAgree(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.page.Threshold = 2
		call := f.call("keep the draft")
		f.learnClick(call, "Save", "no_entry")
		f.learnClick(call, "Store", "below_threshold") // A result that disagrees starts the count again.
		f.learnClick(call, "Store", "below_threshold")
		f.act(Act{Call: call}, Hit)
		f.wantLastReceived("click Store")
		if len(f.entries.all) != 1 {
			f.Errorf("there are %d entries, want only the confirmed one", len(f.entries.all))
		}

		call.Threshold = 3
		f.learnClick(call, "Store", "below_threshold")
	})
}

func TestACorrectionByAPersonIsServedWhateverTheThreshold(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.page.Threshold = 5
		call := f.call("keep the draft")
		f.learnClick(call, "Save", "no_entry")
		f.act(Act{Call: call, Teach: &Action{Selector: "#Store"}}, "taught")
		f.act(Act{Call: call}, Hit)
		f.wantLastReceived("click Store")
	})
}

func TestWhatAKeyCovers(t *testing.T) {
	withFixture(t, func(f *fixture) {
		base := Call{Instruction: "type %name%", Vars: words.Vars{"name": "Ada Byron"}}
		key := f.page.begin("act", base).key()
		// Entries that are already stored have this key.
		if want := "6f0aaf960f59afff086412d4c282c32b68eec0d71102abac5bea7d2c8f337e20"; key != want {
			f.Errorf("the key is %s, want %s", key, want)
		}
		for name, c := range map[string]struct {
			change func(p *Page, call *Call)
			same   bool
		}{
			"a variable's value": {func(_ *Page, c *Call) { c.Vars = words.Vars{"name": "Bob Stone"} }, true},
			"the timeout":        {func(_ *Page, c *Call) { c.Timeout = time.Second }, true},
			"an id in the path":  {func(p *Page, _ *Call) { p.tab = &fakepage.Page{Address: "https://shop.test/orders/93"} }, true},
			"a variable's name":  {func(_ *Page, c *Call) { c.Vars = words.Vars{"name": "Ada Byron", "age": "7"} }, false},
			"the instruction":    {func(_ *Page, c *Call) { c.Instruction = "select %name%" }, false},
			"the scope":          {func(_ *Page, c *Call) { c.Scope.Selector = "form" }, false},
			"the advice":         {func(_ *Page, c *Call) { c.Advice = "Be careful." }, false},
			"the project":        {func(p *Page, _ *Call) { p.Project = "other" }, false},
			"the site":           {func(p *Page, _ *Call) { p.tab = &fakepage.Page{Address: "https://other.test/orders/17"} }, false},
		} {
			page, call := *f.page, base
			c.change(&page, &call)
			if same := page.begin("act", call).key() == key; same != c.same {
				f.Errorf("after a change of %s, the key is the same: %t", name, same)
			}
		}
	})
}

func TestAnEntryServesASiblingPageButNoOtherPartOfTheSite(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.tab.Address = "https://shop.test/p/shoe"
		f.learnClick(f.call("click Save"), "Save", "no_entry")
		f.tab.Address = "https://shop.test/p/hat"
		f.act(Act{Call: f.call("click Save")}, Hit)
		f.tab.Address = "https://shop.test/users/hat"
		f.learnClick(f.call("click Save"), "Save", "no_entry")
	})
}

func TestACacheOnlyCallMissesAndTheEntryNotesWhy(t *testing.T) {
	withFixture(t, func(f *fixture) {
		call := f.call("click Save")
		f.learnClick(call, "Save", "no_entry")
		f.tab.Remove("Save")
		call.Only = true
		acted, err := f.page.Act(f.Context(), Act{Call: call})
		if _, missed := errors.AsType[*action.Miss](err); !missed || acted.Cause != "page_changed" || acted.Usage.Calls != 0 {
			f.Errorf("got %+v, %v; want a miss with no model", acted.Outcome, err)
		}
		if want := []store.Use{{Miss: `no "Save" button`}}; !slices.Equal(f.entries.uses, want) {
			f.Errorf("the entry notes %+v, want %+v", f.entries.uses, want)
		}
	})
}

func TestABypassNeitherReadsNorWritesEntries(t *testing.T) {
	withFixture(t, func(f *fixture) {
		call := f.call("keep the draft")
		f.learnClick(call, "Save", "no_entry")
		call.Bypass = true
		f.learnClick(call, "Store", Disabled)
		f.wantLastReceived("click Store")
		f.act(Act{Call: f.call("keep the draft")}, Hit)
		f.wantLastReceived("click Save")
	})
}

func TestABrokenStoreWarnsAndTheActIsStillDone(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.entries.findErr, f.entries.writeErr = errors.New("damaged"), errors.New("full")
		acted := f.learnClick(f.call("click Save"), "Save", "cache_unreadable")
		f.wantLastReceived("click Save")
		if len(f.warnings) != 2 || acted.Cache.NotSaved != "the cache cannot be written: full" {
			f.Errorf("got the warnings %q and the report %+v", f.warnings, acted.Cache)
		}
	})
}

func TestAnEntryOfAnotherFormatIsPassedOver(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.learnClick(f.call("click Save"), "Save", "no_entry")
		f.entries.all[0].Body = strings.Replace(f.entries.all[0].Body, `"format":2`, `"format":3`, 1)
		f.learnClick(f.call("click Save"), "Save", "no_entry")
	})
}

func TestOnlyATaughtEntryIsRenewedByAHit(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.page.TTL = time.Hour
		f.learnClick(f.call("click Save"), "Save", "no_entry")
		f.act(Act{Call: f.call("click Store"), Teach: &Action{Selector: "#Store"}}, "taught")
		f.act(Act{Call: f.call("click Save")}, Hit)
		f.act(Act{Call: f.call("click Store")}, Hit)
		want := []store.Use{{Hits: 1}, {Hits: 1, Expires: time.Now().Add(time.Hour).UnixMilli()}}
		if !slices.Equal(f.entries.uses, want) {
			f.Errorf("the entries note %+v, want %+v", f.entries.uses, want)
		}
	})
}

func TestWhatGoesWrongAfterThePageHasReceivedAllIsAWarningAndIsNotSaved(t *testing.T) {
	for _, received := range []bool{true, false} {
		withFixture(t, func(f *fixture) {
			f.tab.OnDo = func(match.Candidate, browser.Operation, browser.Wait) (browser.Effect, error) {
				return browser.Effect{}, &browser.Unsettled{Cause: errors.New("timed out"), Received: received}
			}
			f.model.Choose(browser.Click, "Save", "")
			acted, err := f.page.Act(f.Context(), Act{Call: f.call("click Save")})
			if (err == nil) != received || (acted.Warning == "timed out") != received || len(f.entries.all) != 0 {
				f.Errorf("received: %t gave %v, the warning %q and %d entries", received, err, acted.Warning, len(f.entries.all))
			}
		})
	}
}

func TestAPasswordThatAnInstructionSpellsOutIsNotStoredAndAnotherStillHits(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.tab.Add("textbox", "Password", "").Marks["type"] = "password"
		f.model.Choose(browser.Fill, "Password", "hunter2!")
		f.act(Act{Call: f.call(`type "hunter2!" into Password`)}, "no_entry")
		if stored := fmt.Sprint(f.entries.all); strings.Contains(stored, "hunter2") {
			f.Errorf("the password is stored: %s", stored)
		}
		f.act(Act{Call: f.call(`type "swordfish9" into Password`)}, Hit)
		f.wantLastReceived("fill Password swordfish9")
	})
}

func TestWhichInstructionsSpellOutASecret(t *testing.T) {
	for instruction, want := range map[string]string{
		"log in with password hunter2":   "hunter2",
		"pay with 4242 4242 4242 4242":   "4242 4242 4242 4242",
		"open order 4242 4242 4242 4241": "",
		"click the password field":       "",
		`enter the password "%pw%"`:      "",
	} {
		if got := strings.Join(secretsIn(instruction), ","); got != want {
			t.Errorf("%s: got %q, want %q", instruction, got, want)
		}
	}
}

func TestAValueThatNoRecipeGivesIsServedOnlyWhileItsPageIsUnchanged(t *testing.T) {
	withFixture(t, func(f *fixture) {
		extract := func(wantStatus, wantValue string) {
			f.Helper()
			out, err := f.page.Extract(f.Context(), f.call("the mood of the review"), json.RawMessage(`{"type": "string"}`), nil)
			if err != nil || out.Cache.Status != wantStatus || string(out.Value) != wantValue {
				f.Fatalf("got %s as a %s, %v; want %s as a %s", out.Value, out.Cache.Status, err, wantValue, wantStatus)
			}
		}
		f.tab.HTML = "<p>I love this kettle.</p>"
		f.model.Say(`{"value": "happy"}`)
		extract(Miss, `"happy"`)
		extract(Hit, `"happy"`)
		f.tab.HTML = "<p>It broke at once.</p>"
		f.model.Say(`{"value": "angry"}`)
		extract(Miss, `"angry"`)
	})
}
