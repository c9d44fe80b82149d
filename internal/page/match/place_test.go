package match

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/words"
)

// priced is a table that has a row with a button for each price.
func priced(button string, prices ...int) []Candidate {
	var members []member
	for i, price := range prices {
		members = append(members, member{fmt.Sprintf("Offer %c", 'K'+i), fmt.Sprintf("$%d", price)})
	}
	return table(members, button)
}

// missed stands for a miss among the indexes of rows.
const missed = -1

// rowFound learns a choice among some rows, and returns the index of the row that its target finds among others.
func rowFound(choice Choice, learned, now []Candidate, vars words.Vars) int {
	target, err := Learn(choice, func(Query) ([]Candidate, error) { return learned, nil })
	if err != nil {
		return missed
	}
	found, err := target.Find(now, vars)
	if err != nil {
		return missed
	}
	return found.List.Index
}

func TestAWordForAPlaceCountsOnlyWhereTheElementStandsThere(t *testing.T) {
	learned, same, longer := priced("Take", 20, 10, 30), priced("Take", 25, 40, 15), priced("Take", 20, 10, 30, 35, 40)
	for _, test := range []struct {
		instruction, pick string
		chosen            int
		now               []Candidate
		want              int
	}{
		{"take the second offer", ByPosition, 1, same, 1},
		{"nimm das zweite Angebot", ByPosition, 1, same, 1},
		{"take the 2nd offer", "", 1, longer, 1},
		{"take the third offer", ByPosition, 2, longer, 2},
		{"take the last offer", ByPosition, 2, longer, 4},
		{"take the second to last offer", ByPosition, 1, longer, 3},
		{"take the keenest offer on the first page", ByPosition, 1, same, missed},
		{"take the keenest offer on the first page", "", 1, same, missed},
		{"take the cheapest offer on the first page", ByPosition, 1, longer, missed},
		{"take the final offer on the first page", ByPosition, 2, longer, missed},
		{"take the newest offer", ByPosition, 2, longer, missed},
		{"take the last good offer", ByPosition, 0, longer, missed},
	} {
		choice := Choice{Element: learned[test.chosen], Instruction: test.instruction, Pick: test.pick, Guessed: true}
		if got := rowFound(choice, learned, test.now, nil); got != test.want {
			t.Errorf("%s, picked by %q, finds row %d and not %d", test.instruction, test.pick, got, test.want)
		}
	}
}

func TestAVariableMayGiveThePlace(t *testing.T) {
	rows := priced("Take", 20, 10, 30, 40, 50)
	for _, test := range []struct {
		instruction, learned string
		chosen               int
		now                  string
		want                 int
	}{
		{"take the %n%th offer", "2", 1, "5", 4},
		{"take the %n%th offer", "5", 4, "1", 0},
		{"选择第%n%个", "1", 0, "3", 2},
		{"take the %n%th offer", "2", 1, "6", missed},
		{"take the %n%th offer", "2", 1, "0", missed},
		{"take the %n%th offer", "2", 1, "-1", missed},
		{"take the %n%th offer", "2", 1, "two", missed},
		{"take the %n%th offer up from the foot", "2", 3, "1", missed},
		{"take the %n%th offer up from the foot", "3", 2, "1", missed},
		{"take the second offer of the %n%th day", "2", 1, "3", missed},
		{"take an offer on page %n%", "1", 0, "2", missed},
	} {
		choice := Choice{Element: rows[test.chosen], Instruction: test.instruction, Vars: words.Vars{"n": test.learned}, Pick: ByPosition, Guessed: true}
		if got := rowFound(choice, rows, rows, words.Vars{"n": test.now}); got != test.want {
			t.Errorf("%s, learned for %s, finds row %d for %s and not %d", test.instruction, test.learned, got, test.now, test.want)
		}
	}
}

// This fails if the matcher ever lets a cue turn a miss into a hit, or lead to another element.
func TestACueOnlyAddsDoubt(t *testing.T) {
	prices := rapid.SliceOfN(rapid.IntRange(1, 4), 1, 5)
	buttons := rapid.SampledFrom([]string{"Take", "Delete", "Löschen"})
	said := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("delete take the first second last cheapest oldest sponsored offer %name%")), 1, 4)
	picks := rapid.SampledFrom(append(slices.Clone(Picks), ""))
	names := rapid.SampledFrom([]string{"Offer K", "Offer L"})
	rapid.Check(t, func(t *rapid.T) {
		button := buttons.Draw(t, "button")
		page := func(label string) []Candidate {
			rows := priced(button, prices.Draw(t, label)...)
			if rapid.Bool().Draw(t, "advert") {
				rows[0].Facts[1].Text = "Sponsored"
			}
			return rows
		}
		learned, now := page("learned"), page("now")
		choice := Choice{
			Element: rapid.SampledFrom(learned).Draw(t, "chosen"), Instruction: strings.Join(said.Draw(t, "said"), " "),
			Vars: words.Vars{"name": "Offer K"}, Pick: picks.Draw(t, "pick"), Guessed: rapid.Bool().Draw(t, "guessed"),
		}
		vars := words.Vars{"name": names.Draw(t, "name")}
		withCues := rowFound(choice, learned, now, vars)
		defer cues.KeepOnlyHints()()
		if without := rowFound(choice, learned, now, vars); withCues != missed && withCues != without {
			t.Fatalf("%q finds row %d with the cues, and row %d without them", choice.Instruction, withCues, without)
		}
	})
}

func TestAWordForAPlaceInATaskDoesNotPlaceALabelledField(t *testing.T) {
	form := &List{Shape: "form>div>input", Count: 2, Peers: []string{"Password"}}
	grounds := Grounds{Element: Candidate{Role: "textbox", Name: "Username", List: form}, Said: "sign in, and return the first name", WholeTask: true}
	if got := grounds.Reason(); got != ByName {
		t.Errorf("the field is chosen by %s", got)
	}
	grounds.Element.Name = ""
	grounds.Said = "type it into the first field"
	if got := grounds.Reason(); got != ByPosition {
		t.Errorf("a field with no label is chosen by %s", got)
	}
}
