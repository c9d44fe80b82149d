package match

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rote/rote/internal/words"
)

// binder ties what a step is about to the chosen element: each variable, and each phrase of the instruction that the
// page has, becomes an Anchor.
type binder struct {
	element Candidate
	others  []Candidate // the element's look-alikes
	vars    words.Vars
	picking words.Vars
	name    string // the target's, with its slots
	// said is the instruction without its slots, its arguments and the element's name. left has its terms that no anchor
	// accounts for yet.
	said string
	left terms

	anchors []Anchor
	// apart says that the instruction names one of several like things, and the element has nothing to do with it.
	apart bool
	// strays are the texts that it names in that way.
	strays []string
}

func bind(choice Choice, name string, others []Candidate) *binder {
	b := &binder{element: choice.Element, others: others, vars: choice.Vars, picking: choice.picking(), name: name}
	b.said = words.Unslotted(choice.Instruction)
	for _, text := range append([]string{name}, choice.Arguments...) {
		b.said = withoutFirst(b.said, words.Unslotted(text))
	}
	b.left = termsOf(b.said).without(b.element.Name)

	rest := b.bindWholeFacts()
	b.noteAnchors()
	b.bindPhrases(rest)
	b.noteAnchors()
	b.bindMentions()
	return b
}

func (b *binder) add(anchors ...Anchor) {
	for _, anchor := range anchors {
		anchor.Link, anchor.Led = false, false
		if !slices.Contains(b.anchors, anchor) {
			b.anchors = append(b.anchors, anchor)
		}
	}
}

// noteAnchors drops the terms that an anchor accounts for, since they need no second, looser one.
func (b *binder) noteAnchors() {
	for _, anchor := range b.anchors {
		b.left = b.left.without(words.Unslotted(anchor.Text))
	}
}

// termsIn returns the terms that could tie the instruction to a fact.
func (b *binder) termsIn(fact Fact, text string) terms {
	if fact.namesItem() {
		return b.left.naming().in(text)
	}
	return b.left.in(text)
}

// bindWholeFacts anchors the facts that have a variable's value or that were said in full, and returns the others.
func (b *binder) bindWholeFacts() (rest []Fact) {
	for _, fact := range b.element.Facts {
		slotted := fact.withText(b.picking.Slot(fact.Text))
		isSaid := words.Has(b.said, Bare(fact.Text)) && (len(b.termsIn(fact, fact.Text)) > 0 || words.IsDense(fact.Text))
		switch {
		case fact.Kind == Row && slices.Contains(b.element.Texts(Legend), fact.Text):
			// The legend says it, whether or not its fieldset looks like a row.
		case fact.Kind == Row && b.isOuterHeading(fact.Text):
			// It is in the row only while its section has no other.
		case fact.IsIndirect() && !b.needs(fact):
		case fact.Kind == Dialog:
			// A dialog repeats what was entered or chosen before it. What the instruction itself says stays as it is.
			echoed := maps.Clone(b.vars)
			maps.DeleteFunc(echoed, func(_, value string) bool { return words.Has(b.said, value) })
			b.add(Anchor{Fact: fact.withText(echoed.Slot(fact.Text))})
		case len(b.picking.Only(slotted.Text)) > 0:
			b.bindValues(fact, slotted.Text)
		case isSaid, fact.Kind == Legend, fact.Kind == Caption && b.element.Name == "" && !hasDigit(fact.Text):
			b.add(Anchor{Fact: slotted})
		case (fact.Kind == Column || fact.Kind == Caption) && b.element.showsValueAsName():
			b.add(Anchor{Fact: slotted})
		case isTitle(fact.Kind) || fact.Kind == Tab:
			rest = append(rest, fact.withText(Label(fact.Text)))
		default:
			rest = append(rest, fact)
		}
	}
	return rest
}

// needs reports whether an indirect fact has a value, a name or a whole text of the instruction that the row's own texts lack.
func (b *binder) needs(fact Fact) bool {
	var own string
	for _, other := range b.element.Facts {
		if other.namesItem() && !other.IsIndirect() {
			own += other.Text + "\n"
		}
	}
	for _, value := range b.picking.Only(b.picking.Slot(fact.Text)) {
		if !words.Has(own, value) {
			return true
		}
	}
	shared := b.termsIn(fact, fact.Text).without(own)
	return shared.anyProper() || len(shared) > 0 && words.Has(b.said, Bare(fact.Text))
}

// unboundNames returns the names in the instruction that nothing ties to the element.
func (b *binder) unboundNames() []string {
	names := slices.Clone(b.strays)
	for _, each := range b.left {
		if each.proper && !words.IsDense(each.text) && !slices.Contains(names, each.text) {
			names = append(names, each.text)
		}
	}
	return names
}

// saysMore reports whether the instruction has a word that neither the element nor an anchor accounts for. Such a word may
// stand for the element's heading, as "billing" does for "Invoice address".
func (b *binder) saysMore() bool {
	return len(b.left.without(b.element.Marks["name"]).naming().strong()) > 0
}

// isOuterHeading reports whether a text heads a section in which the element has a nearer owner.
func (b *binder) isOuterHeading(text string) bool {
	i := slices.Index(b.element.Texts(Section), text)
	return i > 0 || i == 0 && len(b.element.Texts(Panel))+len(b.element.Texts(Tab)) > 0
}

// bindValues anchors a fact in which variables' values stand, as tightly as other values allow.
func (b *binder) bindValues(fact Fact, slotted string) {
	names := slices.DeleteFunc(words.Slots(slotted), func(name string) bool { return b.picking[name] == "" || b.isEcho(fact, name) })
	if len(names) == 0 {
		return
	}
	// A panel's header may begin with what kind of thing the value is, as "GET /pets" does.
	if first := b.element.Texts(Panel); fact.Kind == Panel && fact.Key == "" && first[0] != fact.Text && !hasDigit(first[0]) {
		b.add(Anchor{Fact: fact.withText(b.picking.Slot(first[0]))})
	}
	around := words.Unslotted(slotted)
	recurs := func(other Candidate) bool {
		return slices.ContainsFunc(other.Facts, func(f Fact) bool { return f.Kind == fact.Kind && f.Key == fact.Key && repeatsAll(f.Text, around) })
	}
	// The words around the value belong to the pattern if the instruction has them, or every other row does.
	if repeatsAll(b.said, around) || fact.isOfRow() && len(b.others) > 0 && all(b.others, recurs) {
		b.add(Anchor{Fact: fact.withText(slotted), Unled: fact.Kind == Row && !fact.Led})
		return
	}
	for _, name := range names {
		pinned := b.pinned(fact, name)
		value := b.vars.Fill(pinned)
		anchor := Anchor{Fact: fact.withText(pinned), Extent: within, Setting: settingOf(fact.Text, value)}
		if isPhrase(words.Fold(fact.Text), words.Fold(value)) {
			anchor.Extent = phrase
		}
		b.add(anchor)
	}
}

// pinned returns a variable's slot with the words on each side of it that every other row has too: "by %name% on".
func (b *binder) pinned(fact Fact, name string) string {
	before, after, _ := strings.Cut(words.Vars{name: b.picking[name]}.Slot(fact.Text), "%"+name+"%")
	isFixed := func(word string) bool {
		return hasLetter(word) && !hasDigit(word) && len(b.others) > 0 && all(b.others, func(other Candidate) bool {
			return slices.ContainsFunc(other.Facts, func(f Fact) bool { return f.Kind == fact.Kind && f.Key == fact.Key && words.Has(f.Text, word) })
		})
	}
	pinned := words.Pinned(fact.Text, name, b.picking[name], b.said)
	if pinned != "%"+name+"%" {
		return pinned
	}
	if prior := strings.Fields(before); strings.HasSuffix(before, " ") && len(prior) > 0 && isFixed(prior[len(prior)-1]) {
		pinned = prior[len(prior)-1] + " " + pinned
	}
	if next := strings.Fields(after); strings.HasPrefix(after, " ") && len(next) > 0 && isFixed(next[0]) {
		pinned += " " + next[0]
	}
	return pinned
}

// isEcho reports whether a fact only repeats a value that picks the element in a better way, as a mail address repeats
// its row's name, or a dropdown the option that is chosen.
func (b *binder) isEcho(fact Fact, name string) bool {
	value := b.picking[name]
	if b.name == "%"+name+"%" || fact.Kind == Opener && fact.Key == "" && slices.Contains(words.Slots(b.name), name) {
		return all(b.others, func(other Candidate) bool {
			return !sameName(other.Name, b.element.Name) || slices.Contains(other.Facts, fact)
		})
	}
	// A list beside a record has the record's name too, at any of its places.
	headings := b.element.Texts(Section)
	if fact.Kind == Row && fact.Key != "heading" && !b.element.isInRow() && len(headings) > 0 && is(headings[0], value, false) {
		return true
	}
	return !is(fact.Text, value, false) && slices.ContainsFunc(b.element.Facts, func(other Fact) bool {
		return (other.namesItem() || other.Kind == Panel || other.Kind == Tab) && is(other.Text, value, false)
	})
}

// longPhrase is the number of words above which a text is prose, which changes more readily than a name.
const longPhrase = 8

func isProse(text string) bool {
	return len(words.Split(text)) > longPhrase || words.IsDense(text) && utf8.RuneCountInString(text) > 2*longPhrase
}

// bindPhrases anchors the phrases of facts that have a word of the instruction.
func (b *binder) bindPhrases(facts []Fact) {
	var anchors []Anchor
	var itemTerms terms
	for _, fact := range facts {
		for _, part := range breaks.Split(fact.Text, -1) {
			shared := b.termsIn(fact, part).strong()
			if words.Has(b.said, part) {
				shared = b.termsIn(fact, part)
			}
			anchors = append(anchors, b.phraseAnchors(fact, words.Clean(part), shared)...)
			if fact.namesItem() {
				itemTerms = append(itemTerms, shared...)
			}
		}
	}
	// "The cheapest flight" does not name "Flight B", since the other rows are flights too.
	isAsGood := func(other Candidate) bool {
		texts := strings.Join(slices.Concat(other.Texts(Row), other.Texts(Field), other.Texts(Above), other.Texts(Opener)), "\n")
		return len(itemTerms.without(texts)) == 0 && all(b.anchors, func(a Anchor) bool { return a.holds(other, b.vars) }) &&
			all(anchors, func(a Anchor) bool { return a.namesItem() || a.holds(other, b.vars) })
	}
	if slices.ContainsFunc(b.others, isAsGood) {
		anchors = slices.DeleteFunc(anchors, Anchor.namesItem)
	}
	b.add(anchors...)
}

// phraseAnchors anchors one phrase of a fact, or else only the terms that it shares with the instruction.
func (b *binder) phraseAnchors(fact Fact, part string, shared terms) (anchors []Anchor) {
	if len(shared) == 0 {
		return nil
	}
	// Outside a list, a figure that was not said is a value beside its label.
	inList := fact.namesItem() && b.element.isInRow()
	hasValue := !inList && hasDigit(part) && !repeatsAll(b.said, strings.Join(number.FindAllString(part, -1), " "))
	// The Owners see to a heading that only has an ordinary word of the instruction.
	isOwner := (fact.Kind == Heading || fact.Kind == Section && len(b.others) == 0) && !shared.anyProper()
	switch {
	case isProse(part) || hasValue || isOwner:
	case part == fact.Text && (fact.namesItem() || fact.Kind == Panel):
		return []Anchor{{Fact: fact}}
	default:
		return []Anchor{{Fact: fact.withText(part), Extent: phrase, Setting: Setting{Side: words.Side(fact.Text, part)}}}
	}
	for _, word := range words.Terms(part) {
		if len(shared.in(word)) > 0 && words.Has(part, word) && (!isOwner || words.Has(b.said, word)) {
			anchors = append(anchors, Anchor{Fact: fact.withText(word), Extent: within})
		}
	}
	return anchors
}

// bindMentions anchors the texts that the instruction repeats and that are none of the element's facts.
func (b *binder) bindMentions() {
	best := map[string]Fact{}
	var texts []string
	for _, mention := range b.element.Mentions {
		text := words.Fold(mention.Text)
		known, ok := best[text]
		if !ok {
			texts = append(texts, text)
		}
		if !ok || closeness(mention) > closeness(known) {
			best[text] = mention
		}
	}
	// The longer texts come first, since they account for the terms of the shorter.
	slices.SortStableFunc(texts, func(x, y string) int { return len(y) - len(x) })
	for _, text := range texts {
		b.bindMention(best[text])
		b.noteAnchors()
	}
}

func (b *binder) bindMention(mention Fact) {
	slotted := b.picking.Slot(mention.Text)
	if slots := words.Slots(slotted); len(slots) > 0 {
		bound := (&Target{Name: b.name, Anchors: b.anchors}).used(b.picking)
		if _, ok := bound[slots[0]]; !ok && mention.owns() {
			b.add(Anchor{Fact: mention.withText(slotted)})
		}
		return
	}
	// One ordinary word is on a page by chance.
	shared := b.left.in(mention.Text).strong()
	if !words.Has(b.said, mention.Text) || !shared.anyProper() && len(shared) < 2 {
		return
	}
	if mention.Key == apart {
		b.apart = true
		b.strays = append(b.strays, mention.Text)
		mention.Key = present
	}
	b.add(Anchor{Fact: mention})
}

// The keys of a Mention say how the element stands to the text. Its peers are the texts that are built like it.
const (
	present = "present" // the page has it
	apart   = "apart"   // it has peers, and the element has no more to do with it than with them
	before  = "before"  // the element follows it, before its next peer
	marked  = "marked"  // it is set apart from its peers as a selected tab is; a digest of how follows
	around  = "around"  // the part of the page that it has to itself holds the element
)

func closeness(mention Fact) int {
	key, _, _ := strings.Cut(mention.Key, " ")
	return slices.Index([]string{present, apart, before, marked, around}, key)
}

// Encloses reports whether the part of the page that a Mention's text has to itself holds the element.
func (f Fact) Encloses() bool {
	return f.Key == around
}

// owns reports whether a Mention's text stands to the element as the title of its panel or tab would.
func (f Fact) owns() bool {
	return closeness(f) >= closeness(Fact{Key: before})
}
