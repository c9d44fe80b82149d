package match

import (
	"errors"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

type member struct{ name, manager string }

// table gives each member's row these buttons.
func table(members []member, buttons ...string) (pool []Candidate) {
	for i, each := range members {
		for _, button := range buttons {
			pool = append(pool, Candidate{
				Handle: dom.Handle{Ref: len(pool) + 1}, Role: "button", Name: button, Marks: map[string]string{"id": button + strconv.Itoa(i)},
				Facts: []Fact{
					{Kind: Row, Key: "Name", Text: each.name, Own: true},
					{Kind: Row, Key: "Manager", Text: each.manager, Own: true},
					{Kind: Heading, Text: "Members"},
				},
				List: &List{Shape: "tbody>tr>button", Item: i, Index: i, Count: len(members), Rows: true, Peers: []string{button}},
			})
		}
	}
	return pool
}

func learn(t interface{ Fatal(...any) }, pool []Candidate, chosen int, instruction, pick string, vars words.Vars) Target {
	target, err := Learn(Choice{Element: pool[chosen], Instruction: instruction, Vars: vars, Pick: pick}, func(query Query) ([]Candidate, error) {
		return keep(pool, func(c Candidate) bool { return query.Name == nil || sameName(c.Name, *query.Name) }), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestOnlyTheNamedRowsButtonIsEverChosen(t *testing.T) {
	names := rapid.SampledFrom([]string{"Bob Stone", "Bob Stoner", "Bob", "Ann Reed", "Ann Reed Jr", "Reports to Bob Stone", "Cat"})
	members := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) member { return member{names.Draw(t, "name"), names.Draw(t, "manager")} }), 0, 5)
	learned := table([]member{{"Ann Reed", "Cat"}, {"Bob Stone", "Cat"}}, "Edit", "Delete")
	target := learn(t, learned, 3, "click Delete on the row of %name%", ByName, words.Vars{"name": "Bob Stone"})
	rapid.Check(t, func(t *rapid.T) {
		buttons := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"Edit", "Delete", "Delete all"}), 1, 3, rapid.ID).Draw(t, "buttons")
		pool, wanted := table(members.Draw(t, "members"), buttons...), names.Draw(t, "wanted")
		right := keep(pool, func(c Candidate) bool { return c.Name == "Delete" && c.Facts[0].Text == wanted })
		found, err := target.Find(pool, words.Vars{"name": wanted})
		if (err == nil) != (len(right) == 1) || err == nil && found.Handle != right[0].Handle {
			t.Fatalf("found %+v, %v; %d are right", found, err, len(right))
		}
	})
}

func TestANameThatTheInstructionDoesNotExplainIsAJudgement(t *testing.T) {
	members := []member{{"Ann", "3 faults"}, {"Bob", "9 faults"}}
	target := learn(t, table(members, "Warn"), 1, "warn whoever is worst", ByName, nil)
	if found, err := target.Find(table(members, "Warn"), nil); target.Pick != ByJudgement || err != nil || found.List.Index != 1 {
		t.Fatalf("%+v finds %+v, %v", target, found, err)
	}
	members[0].manager = "12 faults"
	if _, err := target.Find(table(members, "Warn"), nil); err == nil {
		t.Error("a changed rival gave a hit")
	}
}

func TestAPositionFollowsItsPlace(t *testing.T) {
	members := []member{{"Ann", ""}, {"Bob", ""}, {"Cat", ""}}
	for instruction, want := range map[string]string{"open the second member": "Ann", "open the last member": "Cat"} {
		target := learn(t, table(members[:2], "Open"), 1, instruction, ByPosition, nil)
		found, err := target.Find(table([]member{members[1], members[0], members[2]}, "Open"), nil)
		if err != nil || found.Facts[0].Text != want {
			t.Errorf("%s finds %+v, %v", instruction, found, err)
		}
	}
}

func TestADialogsQuestionIsPartOfItsButtons(t *testing.T) {
	dialog := func(question, name string) []Candidate {
		return []Candidate{{Handle: dom.Handle{Ref: 1}, Role: "button", Name: name, Facts: []Fact{{Kind: Dialog, Text: question}}}}
	}
	target := learn(t, dialog("Delete this draft?", "Delete"), 0, "confirm", ByName, nil)
	if _, err := target.Find(dialog("Delete this draft?", "DELETE…"), nil); err != nil {
		t.Error(err)
	}
	_, err := target.Find(slices.Concat(dialog("Delete this account?", "Delete"), table([]member{{"Ann", ""}}, "Delete")), nil)
	if miss, ok := errors.AsType[*Miss](err); !ok || miss.Reason != `no "Delete" button in the dialog "Delete this draft?"` {
		t.Error(err)
	}
}

func TestAWordThatEveryRowHasNamesNone(t *testing.T) {
	flights := []member{{"Flight Aero", "$310"}, {"Flight Brisa", "$240"}}
	for instruction, want := range map[string]string{"nimm den besten Flight": ByJudgement, "take the Brisa flight": ByName} {
		if target := learn(t, table(flights, "Select"), 1, instruction, ByName, nil); target.Pick != want {
			t.Errorf("%s gives %+v", instruction, target)
		}
	}
}

func TestATargetOfAnEarlierReleaseGainsItsEvidence(t *testing.T) {
	in := func(panel, section string) []Candidate {
		return []Candidate{{
			Handle: dom.Handle{Ref: 1}, Role: "button", Name: "Run", Marks: map[string]string{"place": "p"},
			Containers: []Container{{Kind: Panel, ID: panel, Sure: true}, {Kind: Section, ID: section, Sure: true}},
		}, {Handle: dom.Handle{Ref: 2}, Role: "button", Name: "Stop"}}
	}
	target, pool := Target{Pick: ByName, Role: "button", Name: "Run", Topic: "jobs"}, in("preview", "jobs")
	if err := target.CatchUp(Choice{Element: pool[0]}, pool, func(Query) ([]Candidate, error) { return pool, nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := target.Find(in("preview", "tasks"), nil); err != nil || !target.WasRival(pool[1]) {
		t.Errorf("under a heading that it always allowed, %+v gives %v", target, err)
	}
	if _, err := target.Find(in("send", "jobs"), nil); err == nil {
		t.Error("the button of another panel was taken")
	}
}
