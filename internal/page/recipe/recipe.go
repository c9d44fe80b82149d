// Package recipe learns and applies the rules that read an extraction's values from a page. It does no I/O.
//
// Learn keeps each place that shows an example as a witness, with the rules that lead there and the evidence of how the
// value stood. Read serves a value only when the witnesses agree, and enough of them answer.
package recipe

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/lists"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Recipe reads one value: a scalar by its Rules, an object by its Fields, or a list by its Items and Item.
type Recipe struct {
	Name     string    `json:"name,omitempty"`
	Type     string    `json:"type"`
	Optional bool      `json:"optional,omitempty"` // null where the page lacks it
	Rules    []Rule    `json:"rules,omitempty"`
	Digits   bool      `json:"digits,omitempty"` // the value must have a digit; Surroundings say so in newer recipes
	Named    bool      `json:"named,omitempty"`  // the instruction can mean nothing but a thing that every page has
	Fields   []*Recipe `json:"fields,omitempty"`
	Items    []Items   `json:"items,omitempty"`
	Item     *Recipe   `json:"item,omitempty"`
	Skip     []string  `json:"skip,omitempty"`    // kinds of element among the items that are not items
	Head     string    `json:"head,omitempty"`    // a digest of the table's first row, which names the columns though its cells are ordinary
	Limit    int       `json:"limit,omitempty"`   // the instruction asks for the first so many
	Every    []string  `json:"every,omitempty"`   // texts that the instruction has, and so had every item: "Open"
	Spread   bool      `json:"spread,omitempty"`  // the items stood under several headings
	OnePage  bool      `json:"onePage,omitempty"` // the list was whole on one page; Around takes its place
	Notice   bool      `json:"notice,omitempty"`  // the page spoke of finding nothing even with the list; with Empty, only that is digested
	Empty    string    `json:"empty,omitempty"`   // a digest of the page on which the list has no items; it has no rules
	Also     []*Recipe `json:"also,omitempty"`    // other ways to read the value, from other variants of the page
	Closed   bool      `json:"closed,omitempty"`  // the page had closed shadow roots
	Yields   bool      `json:"yields,omitempty"`  // among a step's recipes, it answers only where no other does

	// Busy says that the page called itself busy even when it had the value.
	Busy bool `json:"busy,omitempty"`
	// MayBeBlank says that an example has shown the value's place with nothing in it.
	MayBeBlank bool `json:"mayBeBlank,omitempty"`
	// Matches is what stood beside the list in which variables picked the values' row, if that list had one page.
	Matches *lists.Evidence `json:"matches,omitempty"`
	// Owners are what a value or a list must belong to, apart from what its rules say.
	Owners []Owner `json:"owners,omitempty"`

	ListEvidence
	Origin *Origin `json:"origin,omitempty"`
}

// Sound reports whether a recipe that was read from a file can be applied.
func (r *Recipe) Sound() bool {
	if r == nil || r.Item != nil && !r.Item.Sound() {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(r.Fields, r.Also), func(field *Recipe) bool { return !field.Sound() })
}

// Miss says why a recipe does not serve a page.
type Miss struct {
	Reason string
	// Item is the one of a list's that could not be read, or nil. It may have yet to be drawn.
	Item *dom.Node
	// Notice is the text that stands in the place of a list's items, or "". It may say that there are none, or anything else.
	Notice string

	absent bool // no rule found anything
	weak   bool // too few did, or the page is another than the one that they are for
}

func (m *Miss) Error() string { return m.Reason }

// contradicts reports whether the page speaks against a value, and does not merely fail to give one.
func (m *Miss) contradicts() bool { return !m.absent && !m.weak }

// Read returns the page's values, or a *Miss.
func (r *Recipe) Read(page *dom.Page, vars words.Vars) (any, error) {
	s := pageScope(page, vars)
	value, miss := r.read(s)
	if miss == nil {
		miss = r.checkMatches(s)
	}
	if miss != nil {
		return nil, miss
	}
	return value, nil
}

// read returns the value that all of the recipe's ways which apply agree on.
func (r *Recipe) read(s scope) (any, *Miss) {
	value, miss := r.readOwn(s)
	for _, other := range r.Also {
		theirs, theirMiss := other.readOwn(s)
		switch {
		case miss != nil && miss.contradicts(): // No other way can make up for that.
		case theirMiss == nil && miss == nil && !bytes.Equal(schema.Encode(value), schema.Encode(theirs)):
			return nil, &Miss{Reason: fmt.Sprintf("the rules for %s disagree: %s or %s", r.subject(), show(value), show(theirs))}
		case theirMiss == nil, theirMiss.contradicts():
			value, miss = theirs, theirMiss
		case miss != nil && !theirMiss.absent: // Their reason says more than that nothing was found.
			value, miss = theirs, theirMiss
		}
	}
	return value, miss
}

func (r *Recipe) readOwn(s scope) (any, *Miss) {
	switch {
	case r.Empty != "":
		return r.readEmpty(s)
	case r.Type == "array" && r.Item != nil:
		return r.readList(s)
	case r.Type != "object":
		return r.readScalar(s)
	}
	object := schema.Object{}
	for _, field := range r.Fields {
		value, miss := field.read(s)
		if miss != nil && (!miss.absent || !field.Optional) {
			return nil, miss
		}
		object = append(object, schema.Member{Key: field.Name, Value: value})
	}
	return object, nil
}

func (r *Recipe) subject() string {
	switch {
	case r.Name != "":
		return fmt.Sprintf("%q", r.Name)
	case r.Type == "array":
		return "the list"
	}
	return "the value"
}

// explainAbsence says why no rule has found the value. If it is to be read from a row, that may be what is missing.
func (r *Recipe) explainAbsence(s scope) string {
	if len(r.Rules) == 0 || r.Rules[0].Row == nil {
		if r.blankPlace(s) != nil {
			return r.subject() + " is blank, as it has never been before"
		}
		return r.subject() + " is not on the page"
	}
	row := r.Rules[0].Row
	switch {
	case len(row.find(s)) > 0:
		return r.subject() + " is blank or missing in the row with " + row.describe(s.vars)
	case row.isOnlyPartOfCell(s):
		return fmt.Sprintf("no row has %s: the whole cell must match, and %q is only a part of one", row.describe(s.vars), s.vars.Fill(row.Text))
	}
	return "no row has " + row.describe(s.vars)
}

func show(value any) string {
	return words.Shorten(string(schema.Encode(value)), 60)
}

func hasDigit(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit)
}

func hasLetter(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter)
}

// Example is a value that a model or a person read from a page.
type Example struct {
	Page        *dom.Page
	Instruction string // with its slots
	Vars        words.Vars
	Shape       *schema.Shape
	Value       any
	Sample      bool // a list in Value holds only some of its items
	Single      bool // it is no step of a script: an empty list is the site's answer, and no code will sift a list
	// WithoutTotals says that rows which sum up others are no items. Only a sample needs to be told.
	WithoutTotals bool
	// Sifted says that the instruction ends in the whole task, parts of which the script's code may see to.
	Sifted bool
	// AfterWrite says that the page follows a write of the task's.
	AfterWrite bool
	// First is the number of items that are asked for, or its slot. With "", the instruction says.
	First string
}

// Unexplained says that no rule gives an example's value.
type Unexplained struct {
	Field  string
	Reason string
	Absent bool // the value is not on the page at all
	Blank  bool // the example has no value
}

func (u *Unexplained) Error() string { return u.Reason }

// Learn returns a recipe that gives the example's value on the example's page, or an *Unexplained.
func Learn(example Example) (*Recipe, error) {
	l := learner{example}
	r, err := l.learn(example.Shape, []sample{{pageScope(example.Page, example.Vars), example.Value}})
	if err != nil {
		return nil, err
	}
	l.learnOwners(r, pageScope(example.Page, example.Vars))
	// A rerun is given only those of a task's values that the recipe has slots for, and must see the same surroundings.
	rerunVars := example.Vars
	if example.Sifted {
		rerunVars = rerunVars.Only(string(schema.Encode(r)))
	}
	r.recordSurroundings(pageScope(example.Page, rerunVars))
	l.learnMatches(r, pageScope(example.Page, rerunVars))
	if _, err := r.Read(example.Page, rerunVars); err != nil {
		return nil, &Unexplained{Reason: err.Error()}
	}
	r.Closed = example.Page.Closed
	if !example.Single && !r.Anywhere() {
		r.Origin = r.originOn(pageScope(example.Page, example.Vars))
	}
	r.Busy = example.Page.IsBusy()
	return r, nil
}

type learner struct{ Example }

// sample is a value and the part of the page that it came from.
type sample struct {
	scope
	value any
}

func (l learner) learn(shape *schema.Shape, samples []sample) (*Recipe, error) {
	r := &Recipe{Name: shape.Name, Type: shape.ValueType()}
	if slices.ContainsFunc(samples, func(s sample) bool { return !shape.NamesKeysOf(s.value) }) {
		reason := r.subject() + " has keys that its schema does not name; name them, or ask for a list of keys and values"
		return nil, &Unexplained{Field: r.Name, Reason: reason}
	}
	switch shape.Type {
	case "object":
		for _, field := range shape.Fields {
			inner := slices.Clone(samples)
			for i, each := range samples {
				object, _ := each.value.(schema.Object)
				inner[i].value = object.Get(field.Name)
			}
			learned, err := l.learn(field, inner)
			if err != nil {
				return nil, err
			}
			r.Fields = append(r.Fields, learned)
		}
		return r, nil
	case "array":
		return r, l.learnList(r, shape, samples)
	}
	return r, l.learnScalar(r, shape, samples)
}
