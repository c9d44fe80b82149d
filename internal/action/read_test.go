package action

import (
	"testing"

	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
)

func pricePage(label, price string) string {
	return "<h1>Kettle</h1><dl><dt>" + label + "</dt><dd>" + price + "</dd><dt>Weight</dt><dd>2 kg</dd></dl>"
}

// learnPrice returns an extraction with the recipe that the model's reading of a price has given.
func (f *fixture) learnPrice() Extract {
	f.Helper()
	text, err := schema.Parse([]byte(`{"type": "string"}`))
	if err != nil {
		f.Fatal(err)
	}
	f.tab.HTML = pricePage("Price", "$12.50")
	f.model.Say(`{"value": "$12.50"}`)
	extract := Extract{Call: Call{Instruction: "the price", Ask: true}, Schema: text}
	extracted, err := f.page.Extract(f.Context(), extract)
	if err != nil || extracted.Learned == nil {
		f.Fatalf("no recipe was learned: %v, %v", err, extracted.Unexplained)
	}
	f.model.Questions = nil
	extract.Ask = false
	extract.Recipes = []*recipe.Recipe{extracted.Learned}
	return extract
}

func (f *fixture) wantValue(extract Extract, want string) {
	f.Helper()
	if extracted, err := f.page.Extract(f.Context(), extract); err != nil || extracted.Value != want {
		f.Errorf("got %v, %v; want %s", extracted.Value, err, want)
	}
}

func TestARecipeReadsWhatThePageSaysNow(t *testing.T) {
	withFixture(t, func(f *fixture) {
		extract := f.learnPrice()
		f.tab.HTML = "<p>Loading</p>"
		f.tab.OnPause = func() { f.tab.HTML = pricePage("Price", "$9.00") }
		f.wantValue(extract, "$9.00")
		f.wantModelUnasked()
	})
}

func TestAHealedExtractionServesTheNewPageAndTheOld(t *testing.T) {
	withFixture(t, func(f *fixture) {
		extract := f.learnPrice()
		f.tab.HTML = `<h1>Kettle</h1><table><tr><th>Unit price<td>$9.00<tr><th>Weight<td>2 kg</table>`
		_, err := f.page.Extract(f.Context(), extract)
		miss := f.wantMiss(err, "")
		f.model.Say(`{"value": "$9.00"}`)
		extract.Recipes, err = f.page.HealExtract(f.Context(), extract, Heal{Miss: &miss})
		if err != nil {
			f.Fatal(err)
		}
		f.wantValue(extract, "$9.00")
		f.tab.HTML = pricePage("Price", "$3.00")
		f.wantValue(extract, "$3.00")
	})
}

func TestAHealRefusesAValueThatIsNotOnThePage(t *testing.T) {
	withFixture(t, func(f *fixture) {
		extract := f.learnPrice()
		f.tab.HTML = "<p>Sold out</p>"
		f.model.Say(`{"value": "$9.00"}`)
		_, err := f.page.HealExtract(f.Context(), extract, Heal{})
		f.wantMiss(err, "of what the model read")
	})
}

func TestRecipesThatDisagreeMissUnlessOneYields(t *testing.T) {
	withFixture(t, func(f *fixture) {
		extract := f.learnPrice()
		teaching := extract
		teaching.Instruction, teaching.Teach = "the weight", new(any("2 kg"))
		weight, err := f.page.Extract(f.Context(), teaching)
		if err != nil {
			f.Fatal(err)
		}
		extract.Recipes = append(extract.Recipes, weight.Learned)
		_, err = f.page.Extract(f.Context(), extract)
		f.wantMiss(err, "read different values")
		weight.Learned.Yields = true
		f.wantValue(extract, "$12.50")
	})
}

func TestAnObservationOfAllOfAKindMissesWhenAnotherAppears(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.tab.Add("link", "Home", "")
		f.model.Say(`{"elements": [{"element": "Home", "method": "click", "argument": "", "pick": "name"}], "all": true}`)
		observe := Observe{Call: Call{Instruction: "the ways out", Ask: true}}
		observed, err := f.page.Observe(f.Context(), observe)
		if err != nil || observed.Learned == nil {
			f.Fatalf("nothing was learned: %v, %v", err, observed.Unexplained)
		}
		observe.Ask, observe.Observations = false, []Observation{*observed.Learned}
		observed, err = f.page.Observe(f.Context(), observe)
		if err != nil || len(observed.Interactions) != 1 || observed.Interactions[0].Selector != "#Home" {
			f.Errorf("got %+v, %v; want the link again", observed.Interactions, err)
		}
		f.tab.Add("link", "Help", "")
		_, err = f.page.Observe(f.Context(), observe)
		f.wantMiss(err, "have changed")
		f.wantReceived()
	})
}
