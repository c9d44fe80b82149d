package match

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/words"
)

// A name often holds data: a count, a price, the value that is chosen. These rules say what is left of it without that.
const (
	wholeName   = ""
	anyName     = "any"         // the first result, whatever it is called
	unpriced    = "unpriced"    // "Pay $12.50"
	uncounted   = "uncounted"   // "Tickets 4"
	labelOnly   = "label"       // "Sort by: Newest"
	unaddressed = "unaddressed" // "Reply to Ada"
	unlabelled  = "unlabelled"  // a field that has only some text beside it
	hinted      = "hint"        // an icon that a variable calls by its Hint: "click the %action% icon"
	partName    = "part"        // "%city% (CDG)"
	anyNumber   = "unnumbered"  // "Next, page 2"
	anyValue    = "value"       // whatever stands in a table's cell, or after a label
	rowsOwn     = "row"         // the title in a row that a variable picks; see title.go
)

var (
	counter         = regexp.MustCompile(`(\s*[(\[（]\d+\+?[)\]）])+$`)
	decoration      = regexp.MustCompile(`^[\s*•→←»«›‹▾▼\p{Co}]+|[\s*:：.…→←»«›‹▾▼\p{Co}]+$`)
	amount          = regexp.MustCompile(`\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?\p{Sc}`)
	number          = regexp.MustCompile(`\d+`)
	figure          = regexp.MustCompile(`\b\d+([.,]\d+)*\b\+?`)
	bracketedFigure = regexp.MustCompile(`\(\d+\+?\)|` + figure.String())
	countedWord     = regexp.MustCompile(`\d (\pL+)`)
	bracketedCount  = regexp.MustCompile(`\(\d+ \pL+\)`)
	colon           = regexp.MustCompile(`: |：`)
)

// Bare is a name without what only decorates it, such as a required star or an arrow.
func Bare(name string) string {
	name = words.Clean(name)
	return cmp.Or(decoration.ReplaceAllString(name, ""), name)
}

// Label is Bare without a count in brackets, as in "Cart (3)".
func Label(name string) string {
	name = words.Clean(name)
	return Bare(cmp.Or(counter.ReplaceAllString(name, ""), name))
}

func withoutAmounts(name string) string { return words.Clean(amount.ReplaceAllString(name, " ")) }
func withoutFigures(name string) string {
	return Bare(bracketedFigure.ReplaceAllString(Label(name), " "))
}
func unnumbered(name string) string { return words.Clean(number.ReplaceAllString(name, " ")) }

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
func hasDigit(text string) bool  { return strings.ContainsFunc(text, unicode.IsDigit) }

// is reports whether a text is the wanted one. Only if counted may it have a number in brackets that that lacks.
func is(text, wanted string, counted bool) bool {
	wanted = words.Fold(Bare(wanted))
	return words.Fold(Bare(text)) == wanted || counted && words.Fold(Label(text)) == wanted
}

func sameName(a, b string) bool {
	return is(a, Label(b), true)
}

// NameIn returns the element's name without its data. Whatever was said of it is no data: "Dune (1984)".
func (c Candidate) NameIn(said string, lookAlikes []Candidate) string {
	name, _ := c.naming(said, lookAlikes)
	return name
}

// naming returns NameIn, and the rule by which a name is compared with it.
func (c Candidate) naming(said string, lookAlikes []Candidate) (name, rule string) {
	label, value := c.labelAndValue()
	switch {
	case c.Name == "" || words.Has(said, Bare(c.Name)):
		return Bare(c.Name), wholeName
	case c.ValueLabels(said) != nil:
		return "", anyValue
	case c.Marks["borrowed"] != "" && !repeats(said, c.Name) && c.hasOwnMark():
		return "", unlabelled
	case value != "" && words.Has(said, label) && !repeats(said, value) && len(lookAlikes) == 0 && !c.isItem():
		return label, labelOnly
	case c.Marks["addressee"] != "" && !repeats(said, c.Marks["addressee"]) && repeats(said, c.withoutAddressee()):
		return c.withoutAddressee(), unaddressed
	case bracketedCount.MatchString(c.Name) && c.hasCount(said, lookAlikes):
		return withoutFigures(c.Name), uncounted
	case withoutAmounts(c.Name) != words.Clean(c.Name) && hasLetter(c.Name) && !c.Varies():
		return Bare(withoutAmounts(c.Name)), unpriced
	case c.hasCount(said, lookAlikes):
		return withoutFigures(c.Name), uncounted
	}
	return Label(c.Name), wholeName
}

// withoutAddressee returns a field's name without the proper name at its end that the page shows as data.
func (c Candidate) withoutAddressee() string {
	return Bare(strings.TrimSuffix(Bare(c.Name), c.Marks["addressee"]))
}

// isCounted reports whether a text without its figures is the wanted one. The word after a figure may have another ending,
// as in "1 item" and "2 items".
func isCounted(text, wanted string) bool {
	plain := withoutFigures(text)
	for _, counted := range countedWord.FindAllStringSubmatch(text, -1) {
		for _, word := range words.Terms(wanted) {
			if words.Akin(word, counted[1]) && is(strings.Replace(plain, counted[1], word, 1), wanted, false) {
				return true
			}
		}
	}
	return is(plain, wanted, false)
}

// labelAndValue splits a name that shows a value after its label. For any other name the value is "".
func (c Candidate) labelAndValue() (label, value string) {
	if parts := colon.Split(c.Name, 2); len(parts) == 2 {
		return Bare(parts[0]), parts[1]
	}
	if len(c.Pieces) > 1 && (c.Marks["opens"] != "" || hasDigit(c.Pieces[1])) {
		return Bare(c.Pieces[0]), strings.Join(c.Pieces[1:], " ")
	}
	return Bare(c.Name), ""
}

// hasCount reports whether the name has figures that were not said, and that do not tell the element from any other.
func (c Candidate) hasCount(said string, lookAlikes []Candidate) bool {
	figures := figure.FindAllString(Label(c.Name), -1)
	hasBadge := c.withoutCountPieces() != c.Name
	mayHave := slices.Contains(clickRoles, c.Role) && !c.isItem() || c.Marks["borrowed"] != "" || hasBadge
	// A site's menu may have "Issues" and its project's "Issues 2". It is not the badge that tells those apart.
	isToldApartOtherwise := func(other Candidate) bool {
		return hasBadge && !hasDigit(other.Name) && (other.Region != c.Region || other.leads() != c.leads())
	}
	return mayHave && len(figures) > 0 && hasLetter(c.Name) &&
		!slices.ContainsFunc(figures, func(each string) bool { return words.Has(said, each) }) &&
		all(lookAlikes, func(other Candidate) bool { return sameName(other.Name, c.Name) || isToldApartOtherwise(other) })
}

// withoutCountPieces returns the name without the figures that stand in elements of their own, as a badge's do.
func (c Candidate) withoutCountPieces() string {
	worded := slices.DeleteFunc(slices.Clone(c.Pieces), func(piece string) bool { return figure.FindString(piece) == piece })
	if len(worded) == len(c.Pieces) || len(worded) == 0 || c.isItem() {
		return c.Name
	}
	return strings.Join(worded, " ")
}

// showsValueAsName reports whether the element is a dropdown whose name may be only what is chosen in it. Its neighbour may
// show the same another day.
func (c Candidate) showsValueAsName() bool {
	return c.Role == "combobox" && c.Marks["borrowed"] != ""
}

// hasOwnMark reports whether an attribute that was not generated can stand for the element's name.
func (c Candidate) hasOwnMark() bool {
	marks := stableMarks(c, nil)
	return marks["name"]+marks["id"]+marks["testid"] != ""
}

// learnName decides how much of the element's name must be there again.
func (t *Target) learnName(choice Choice, lookAlikes []Candidate) {
	element, picking := choice.Element, choice.picking()
	if hint := picking.Slot(element.Hint); element.IsIcon() && isSlot(hint) {
		t.Name, t.NameRule = hint, hinted
		return
	}
	t.Name, t.NameRule = element.naming(picking.Fill(choice.Instruction), lookAlikes)
	if t.NameRule == uncounted && picking.Slot(t.Name) != t.Name {
		t.Name, t.NameRule = Label(element.Name), wholeName
	}
	t.Name = picking.Slot(t.Name)
	if whole := picking.Slot(words.Clean(element.Name)); isSlot(whole) {
		t.Name, t.NameRule = whole, wholeName // What looks like decoration is a part of the value, as in "Acme Inc."
	}
	slots := words.Slots(t.Name)
	// Among data, "Report (1)" is another thing than "Report". In a menu, or for a fixed name, it is the same.
	t.Counted = Label(element.Name) != Bare(element.Name) && !is(element.Name, picking.Fill(t.Name), false) ||
		element.Region != "" || len(slots) == 0 && !element.Varies()
	switch {
	case t.NameRule == anyValue:
	case t.Name == "" && (t.NameRule == unlabelled || len(element.Texts(Caption)) == 0):
		t.Marks = stableMarks(element, choice.Vars)
	case len(slots) == 1 && t.restIsData(choice, picking[slots[0]]):
		t.Name, t.NameRule = "%"+slots[0]+"%", partName
		t.Setting = settingOf(element.Name, picking[slots[0]])
		t.Layout = element.numberedLayout(picking[slots[0]])
		t.Piece = len(element.Pieces) > 0 && is(element.Pieces[0], picking[slots[0]], false)
		if element.List != nil {
			t.Shape = element.List.Shape
		}
	case choice.Optional && len(slots) == 0 && hasDigit(t.Name) && unnumbered(t.Name) != "":
		t.Name, t.NameRule = unnumbered(t.Name), anyNumber
	}
}

// isSlot reports whether a text is one variable and nothing else.
func isSlot(text string) bool {
	slots := words.Slots(text)
	return len(slots) == 1 && text == "%"+slots[0]+"%"
}

func endsInFullStop(text string) bool {
	text = words.Clean(text)
	return strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "..")
}

// restIsData reports whether what stands around a value in the name is this item's own, as in "%query% Deluxe" among other
// results. In "Delete %name%" it is a pattern.
func (t *Target) restIsData(choice Choice, value string) bool {
	element, around := choice.Element, words.Unslotted(t.Name)
	hasAll := func(text string) bool { return repeatsAll(text, around) }
	if hasAll(choice.Instruction) {
		return false
	}
	if !hasLetter(around) || element.Role == "option" {
		return true
	}
	if element.List == nil || len(element.List.Peers) == 0 {
		setApart := isPhrase(words.Fold(element.Name), words.Fold(value)) || slices.Contains(element.Pieces, value)
		isTitle := words.AtSide(element.Name, value, "start") || element.numberedLayout(value) != ""
		return element.Role != "button" && setApart && isTitle || element.List != nil && element.Role == "link"
	}
	peers := element.List.Peers
	sameItem := element.Role == "button" && words.Has(peers[0], value)
	return !sameItem && !all(peers, hasAll) && (element.Varies() || element.Role == "link")
}

// hasName reports whether a candidate is called as the target is.
func (t *Target) hasName(c Candidate, vars words.Vars) bool {
	name := vars.Fill(t.Name)
	switch t.NameRule {
	case anyName:
		return c.Role == t.Role
	case anyValue:
		return c.Role == t.Role && c.mayBeValue()
	case rowsOwn:
		return t.standsAsRowsOwn(c)
	case partName:
		if t.Layout != "" && c.numberedLayout(name) != t.Layout {
			return false
		}
		whole := is(c.Name, name, false)
		return t.fits(c.Name, name) && (whole || !t.Piece || len(c.Pieces) > 0 && is(c.Pieces[0], name, false))
	case hinted:
		return c.IsIcon() && is(c.Hint, name, false)
	case anyNumber:
		return is(unnumbered(c.Name), name, false)
	case unpriced:
		return sameName(withoutAmounts(c.Name), name)
	case uncounted:
		return isCounted(c.Name, name)
	case unaddressed:
		return c.Marks["addressee"] != "" && is(c.withoutAddressee(), name, false)
	case labelOnly:
		label, _ := c.labelAndValue()
		return is(label, name, true)
	case unlabelled:
		return c.Role == t.Role && t.sameMarks(c)
	}
	if t.Name == "" {
		return c.Name == "" && (c.Role == t.Role || t.isDrawn() && slices.Contains(drawnRoles, c.Role)) && t.sameMarks(c)
	}
	if isSlot(t.Name) && endsInFullStop(c.Name) != endsInFullStop(name) {
		return false
	}
	isFixed := len(words.Slots(t.Name)) == 0
	return words.Clean(name) != "" && (is(c.Name, name, t.Counted) || isFixed && is(c.withoutCountPieces(), name, false))
}

// identifying lists the marks that can stand for a name, the most telling first.
var identifying = []string{"icon", "testid", "name", "href", "id", "class"}

// isDrawn reports whether the target is an icon that no markup makes a control.
func (t *Target) isDrawn() bool {
	return t.Name == "" && t.Marks["icon"] != "" && slices.Contains(drawnRoles, t.Role)
}

// sameMarks reports whether an element with no name is the target. The most telling mark that was learned decides.
func (t *Target) sameMarks(c Candidate) bool {
	if picture := t.Marks["picture"]; picture != "" && c.Marks["picture"] != picture {
		return false
	}
	// A style sheet may give an icon another picture under the pointer.
	if class := t.Marks["class"]; t.isDrawn() && class != "" && c.Marks["hovered"]+t.Marks["hovered"] != "" {
		return c.Marks["class"] == class
	}
	for _, key := range identifying {
		if learned := t.Marks[key]; learned != "" {
			return c.Marks[key] == learned
		}
	}
	return c.Marks["icon"] == ""
}

// generated matches a text that looks like data or a generated id.
var generated = regexp.MustCompile(`\d|:`)

// stableMarks returns the attributes that may identify an element on another day and for other values.
func stableMarks(c Candidate, vars words.Vars) map[string]string {
	marks := map[string]string{}
	for _, key := range append([]string{"picture", "hovered"}, identifying...) {
		value := c.Marks[key]
		if key == "href" && (!hasLetter(value) && value != "/" || strings.HasPrefix(value, "javascript:")) {
			continue
		}
		isDigest := key == "icon" || key == "picture"
		if value != "" && (isDigest || !vars.Within(value) && (key == "class" || !generated.MatchString(value))) {
			marks[key] = value
		}
	}
	return marks
}

// ItemNames returns the texts by which an element names the item that it stands for, such as a tab or a product. If a value
// or a place has chosen the element, they are the run's data. A button has none, since its name says what it does.
func (c Candidate) ItemNames() []string {
	if c.Role == "button" {
		return nil
	}
	return append(slices.Clone(c.Pieces), c.Name)
}
