package match

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/words"
)

// Choice is an element that a model or a person chose for an instruction.
type Choice struct {
	Element     Candidate
	Instruction string // with its slots
	Vars        words.Vars
	Arguments   []string // of the method, with their slots
	Pick        string   // one of Picks, or "" if no one has said
	Guessed     bool     // Pick is the word of a model that did not see the values
	// Settled says that Pick is a Reason already, and that the instruction was worded from it.
	Settled bool
	// EitherEnd says of a settled position that it is unknown from which end it was counted.
	EitherEnd bool
	// Unplaced says of a model's position that nothing else speaks for it. Learn works that out unless the choice is settled.
	Unplaced bool
	Optional bool // the element's absence will be taken as an answer
	// Given names variables that came with the instruction, which does not mention them. They may still have picked the element.
	Given []string
	// Data has further texts that differ from run to run, which a heading may repeat.
	Data []string
}

// Search returns the page's candidates for a query.
type Search func(Query) ([]Candidate, error)

// picking returns the variables that say which element is meant, as opposed to what to type into it.
func (c Choice) picking() words.Vars {
	uses := words.Slots(c.Instruction)
	for _, name := range words.Slots(strings.Join(c.Arguments, " ")) {
		if i := slices.Index(uses, name); i >= 0 {
			uses = slices.Delete(uses, i, i+1)
		}
	}
	picking := words.Vars{}
	for _, name := range uses {
		picking[name] = c.Vars[name]
	}
	return picking
}

// isData reports whether a title has one of the run's values.
func (c Choice) isData(title string) bool {
	const minLength = 3 // A shorter value is there by chance, unless it is what picked the element.
	has := func(value string) bool { return len(value) >= minLength && words.Has(title, value) }
	return c.picking().Slot(title) != title || slices.ContainsFunc(c.Data, has) || slices.ContainsFunc(slices.Collect(maps.Values(c.Vars)), has)
}

// Survey returns an element with its Mentions of what was said, and its look-alikes.
func Survey(element Candidate, said string, search Search) (surveyed Candidate, lookAlikes []Candidate, err error) {
	query := element.LookAlikes()
	query.Said = said
	pool, err := search(query)
	if i := slices.IndexFunc(pool, func(c Candidate) bool { return c.Handle == element.Handle }); i >= 0 {
		element.Mentions = pool[i].Mentions
	}
	return element, keep(pool, func(c Candidate) bool { return c.Handle != element.Handle }), err
}

// Learn remembers a choice. It searches the page on which the choice was made, and returns only a target that finds
// the chosen element there.
func Learn(choice Choice, search Search) (Target, error) {
	element, lookAlikes, err := Survey(choice.Element, choice.picking().Fill(choice.Instruction), search)
	if err != nil {
		return Target{}, err
	}
	choice.Element = element
	t, grounds := identify(choice, lookAlikes)
	choice.Unplaced = choice.Unplaced || choice.Guessed && !grounds.IsAtSaidPlace()
	pool, err := t.learnAmongOthers(choice, search)
	if err != nil {
		return Target{}, err
	}
	if err := t.addEvidence(choice, search); err != nil {
		return Target{}, err
	}
	if choice.Optional {
		kin, err := search(t.KinQuery(choice.Vars))
		if err != nil {
			return Target{}, err
		}
		t.learnKin(choice, kin)
	}
	found, err := t.Find(pool, choice.Vars)
	if err != nil {
		return Target{}, fmt.Errorf("the element cannot be told from others: %w", err)
	}
	// A pager may stand above and below its list, and either will do.
	if found.Handle != element.Handle && (!choice.Optional || !t.areOne(found, element)) {
		return Target{}, errors.New("the element cannot be told from another like it")
	}
	return t, nil
}

// identify returns a target with the element's name, its anchors and the reason for its choice, and the grounds for that reason.
func identify(choice Choice, lookAlikes []Candidate) (Target, Grounds) {
	element := choice.Element
	t := Target{
		Pick: ByName, Role: element.Role, Region: element.Region, Section: element.section(),
		Home: element.home(choice.picking()), Closed: element.Closed, Leads: element.leads(),
	}
	t.learnName(choice, lookAlikes)
	bound := bind(choice, t.Name, lookAlikes)
	for _, label := range element.ValueLabels(choice.picking().Fill(choice.Instruction)) {
		bound.add(Anchor{Fact: label.withText(choice.picking().Slot(label.Text))})
	}
	t.Anchors = bound.anchors
	if element.destination() == "" && bound.saysMore() {
		t.Leads = "" // The billing form and the delivery form may give their fields one name.
	}

	grounds := Grounds{
		Element: element, LookAlikes: lookAlikes, Stated: choice.Pick, Unsure: choice.Guessed,
		Said: words.Unslotted(choice.Instruction), Bound: t.picked(choice.Vars), Valued: t.hasWholeValue(),
	}
	reason := choice.Pick
	if !choice.Settled {
		reason = grounds.Reason()
	}
	switch {
	case (reason == ByPosition || reason == FromEnd) && element.List != nil:
		t.learnPosition(choice, grounds)
	case reason != ByName || bound.apart && !grounds.Bound && !choice.Settled:
		t.Pick = ByJudgement
	}
	t.learnRowsOwnLink(choice)
	t.bindUnexplained(choice)
	t.noteUnbound(choice, bound.unboundNames())
	return t, grounds
}

// hasWholeValue reports whether a variable is all of the target's name, or of one of its anchors.
func (t *Target) hasWholeValue() bool {
	return len(words.Slots(t.Name)) > 0 && t.NameRule == wholeName ||
		slices.ContainsFunc(t.Anchors, func(a Anchor) bool { return len(words.Slots(a.Text)) > 0 && a.Extent == "" })
}

// learnAmongOthers notes what tells the element from the other candidates for the target, and returns those.
func (t *Target) learnAmongOthers(choice Choice, search Search) ([]Candidate, error) {
	pool, err := search(t.Query(choice.Vars))
	if err != nil {
		return nil, err
	}
	t.forgetSharedClass(choice.Element, pool)
	if t.Pick == ByName && !t.tellApart(choice, pool) {
		t.Pick, t.Exact, t.Twins = ByJudgement, nil, 0
		if isSlot(t.Name) {
			t.Tie = words.Digest(choice.Vars.Fill(t.Name))
		}
		if pool, err = search(t.Query(choice.Vars)); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(pool, func(c Candidate) bool { return c.Handle == choice.Element.Handle }); i >= 0 {
		t.SetBack = pool[i].SetBack
		t.learnUnbound(pool[i], choice.Vars)
	}
	switch t.Pick {
	case ByPosition:
		t.learnList(choice, pool)
	case ByJudgement:
		named := t.named(pool, choice.Vars)
		t.Digest = judged(named)
		// Filling in a row's fields makes the page compute others.
		if len(t.Depends) > 0 || !choice.Element.TakesText() && t.Role != "select" {
			t.Indirect = indirectDigest(named)
		}
		t.Index = slices.IndexFunc(named, func(c Candidate) bool { return c.Handle == choice.Element.Handle })
	}
	return pool, nil
}

// HasEvidence reports whether the target has owners and rivals, as one that an earlier release has learned has not.
func (t *Target) HasEvidence() bool {
	return t.Place != ""
}

// addEvidence notes what the chosen element belongs to, and what stood beside it.
func (t *Target) addEvidence(choice Choice, search Search) error {
	element := choice.Element
	t.Place = element.Marks["place"]
	t.Floats = element.Marks["floats"] != ""
	t.learnOwners(choice)
	if !t.IsFixed() {
		return nil
	}
	rivals, err := search(t.rivalQuery())
	t.learnRivals(element, rivals)
	return err
}

// CatchUp gives a target of an earlier release its evidence, from the element that it has just found among a pool. Nothing
// says which headings are that script's data, so they stay as lenient as they were.
func (t *Target) CatchUp(choice Choice, pool []Candidate, search Search) error {
	topic, topical := t.Topic, t.Topical
	t.Topic, t.Topical, t.Owners = "", false, nil
	if t.Pick == ByPosition {
		t.learnList(choice, pool)
	}
	err := t.addEvidence(choice, search)
	for i, owner := range t.Owners {
		if owner.isHeading() {
			t.Owners[i].Firm = topical && owner.ID == topic
			t.Owners[i].At = ""
		}
	}
	return err
}

// used returns the variables that have a slot in the target.
func (t *Target) used(vars words.Vars) words.Vars {
	texts := t.Name
	if t.IndexFrom != "" {
		texts += " %" + t.IndexFrom + "%"
	}
	for _, anchor := range t.Anchors {
		texts += " " + anchor.Text
	}
	return vars.Only(texts)
}

// bindUnexplained ties the target to the values of variables that picked the element in a way that it does not hold.
func (t *Target) bindUnexplained(choice Choice) {
	picked := choice.picking()
	for _, name := range choice.Given {
		near := func(fact Fact) bool { return fact.Kind != Heading && words.Has(fact.Text, choice.Vars[name]) }
		if near(Fact{Text: choice.Element.Name}) || slices.ContainsFunc(choice.Element.Facts, near) {
			picked[name] = choice.Vars[name]
		}
	}
	t.Depends = slices.Sorted(maps.Keys(picked))
	t.Release(t, choice.Vars)
}

// Release unties the target from the variables that another, of the same action, accounts for.
func (t *Target) Release(other *Target, vars words.Vars, arguments ...string) {
	explained := other.used(vars)
	maps.Copy(explained, vars.Only(strings.Join(arguments, " ")))
	t.Depends = slices.DeleteFunc(slices.Clone(t.Depends), func(name string) bool {
		_, ok := explained[name]
		return ok
	})
	t.Unbound = slices.DeleteFunc(slices.Clone(t.Unbound), func(each Unbound) bool { return len(explained.Only(each.Text)) > 0 })
	t.Values = t.valuesDigest(vars)
}

func (t *Target) valuesDigest(vars words.Vars) string {
	if len(t.Depends) == 0 {
		return ""
	}
	var values []string
	for _, name := range t.Depends {
		values = append(values, words.Fold(vars[name]))
	}
	return words.Digest(values...)
}

// indirectDigest digests the indirect facts of look-alikes. It is "" if they have none.
func indirectDigest(pool []Candidate) string {
	var texts []string
	for i, c := range pool {
		for _, fact := range c.Facts {
			if fact.IsIndirect() {
				texts = append(texts, strconv.Itoa(i), fact.Text)
			}
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return words.Digest(texts...)
}

// judged digests all that a comparison of these look-alikes could have rested on.
func judged(pool []Candidate) string {
	var texts []string
	for _, c := range pool {
		texts = append(texts, c.Name, c.Region, c.section())
		texts = append(texts, c.Texts(Row)...)
		if c.List != nil {
			texts = append(texts, c.List.Digest)
		}
	}
	return words.Digest(texts...)
}
