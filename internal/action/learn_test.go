package action

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/words"
)

func TestWithNothingKnownAndNoModelAnActMisses(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.tab.Add("button", "Save", "")
		_, err := f.act(Act{Call: Call{Instruction: "click Save"}})
		f.wantMiss(err, "no model")
		f.wantModelUnasked()
	})
}

func TestACallThatNoPageCanServeIsRefusedFirst(t *testing.T) {
	for name, act := range map[string]Act{
		"no instruction":    {Call: Call{Instruction: " ", Ask: true}},
		"an unset variable": {Call: Call{Instruction: "type %name%", Ask: true}},
		"an unknown method": {Call: Call{Instruction: "do it"}, Teach: &Teaching{Selector: "#Save", Method: "poke"}},
		"an unknown key":    {Call: Call{Instruction: "do it"}, Teach: &Teaching{Selector: "#Save", Method: "press", Arguments: []string{"Entr"}}},
	} {
		withFixture(t, func(f *fixture) {
			f.tab.Add("button", "Save", "")
			if _, err := f.act(act); !is[*BadCall](err) {
				f.Errorf("%s: got %v, want a bad call", name, err)
			}
			f.wantReceived()
			f.wantModelUnasked()
		})
	}
}

func TestTheModelDecidesWhenTheKnownMoveMisses(t *testing.T) {
	withFixture(t, func(f *fixture) {
		act := f.learnClick("Save")
		act.Ask = true
		f.tab.Elements[0].Name = "Store"
		f.model.Choose(browser.Click, "Store", "")
		acted := f.mustAct(act)
		if !acted.Learned || acted.Index != 1 || acted.Missed == nil || acted.Move.Target.Name != "Store" {
			f.Errorf("got %+v, want a new move and the reason for it", acted)
		}
		f.wantReceived("click Store")
	})
}

func TestAValueThatTheModelCopiedIsStoredAsItsSlot(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.tab.Add("textbox", "City", "")
		call := Call{Instruction: "type %city% into City", Vars: words.Vars{"city": "Lisbon"}}
		act := f.learn(Act{Call: call}, browser.Fill, "City", "Lisbon")
		act.Vars = words.Vars{"city": "Oslo"}
		f.mustAct(act)
		f.wantReceived("fill City Oslo")
	})
}

func TestAModelsAnswerThatCannotBeRightIsAMiss(t *testing.T) {
	for reason, answer := range map[string]struct{ label, argument string }{
		"found no element":                          {"Country", "%city%"},
		"neither a variable nor in the instruction": {"City", "Paris"},
		"which is no variable":                      {"City", "%city% %zip%"},
	} {
		withFixture(t, func(f *fixture) {
			f.tab.Add("textbox", "City", "")
			f.model.Choose(browser.Fill, answer.label, answer.argument)
			_, err := f.act(Act{Call: Call{Instruction: "type %city% into City", Vars: words.Vars{"city": "Lisbon"}, Ask: true}})
			f.wantMiss(err, reason)
			f.wantReceived()
		})
	}
}

func TestHiddenValuesDoNotReachTheModel(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.tab.HTML = "<p>Signed in as ada@example.com</p><p>/u/ada%40example.com</p>"
		f.tab.Add("textbox", "Email", "")
		f.model.Choose(browser.Fill, "Email", "%mail%")
		f.mustAct(Act{Call: Call{Instruction: "type %mail% into Email", Vars: words.Vars{"mail": "ada@example.com"}, Ask: true, HideValues: true}})
		if question := f.model.Questions[0]; strings.Contains(question, "example.com") || !strings.Contains(question, "Signed in as %mail%") {
			f.Errorf("the model was asked:\n%s", question)
		}
		f.wantReceived("fill Email ada@example.com")
	})
}

func TestAModelCannotMakeOneActGoOnForEver(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.tab.Add("button", "More", "")
		for range maxMoves + 1 {
			f.model.Choose(browser.Click, "More", "", "more")
		}
		f.mustAct(Act{Call: Call{Instruction: "click More", Ask: true}})
		f.wantReceived(slices.Repeat([]string{"click More"}, maxMoves)...)
	})
}

func TestATeachingOverrulesWhatIsKnown(t *testing.T) {
	withFixture(t, func(f *fixture) {
		act := f.learnClick("Save")
		f.tab.Add("button", "Store", "")
		act.Teach = &Teaching{Selector: "#Store"}
		if acted := f.mustAct(act); !maps.Equal(acted.Agrees, map[int]bool{0: false}) {
			f.Errorf("the known moves agree as %v, want the one to hold and disagree", acted.Agrees)
		}
		f.wantReceived("click Store")
		f.wantModelUnasked()
	})
}

func TestNoOtherElementStandsInForOneThatWasObserved(t *testing.T) {
	withFixture(t, func(f *fixture) {
		seen := *f.tab.Add("button", "Delete", "Ada Byron")
		f.tab.Remove("Delete")
		f.tab.Add("button", "Delete", "Bob Stone")
		_, err := f.page.Perform(f.Context(), Act{}, Teaching{Selector: "#Delete"}, &seen)
		f.wantMiss(err, "the page now has 0 such")
		f.wantReceived()
	})
}

func TestEveryMethodSurvivesStagehandsNames(t *testing.T) {
	for _, method := range browser.Methods {
		done := Interaction{Method: method}
		if browser.TakesArgument(method) || method == browser.Drag {
			done.Argument = "10,20"
		}
		gotMethod, gotArgument, err := done.Teaching().operation()
		if err != nil || gotMethod != method || gotArgument != done.Argument {
			t.Errorf("%s %q came back as %s %q, %v", method, done.Argument, gotMethod, gotArgument, err)
		}
	}
}
