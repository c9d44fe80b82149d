package recipe

import (
	"cmp"
	"fmt"
	"strings"
)

// typeNames has the everyday words for the types of a schema.
var typeNames = map[string]string{"string": "a text", "number": "a number", "integer": "a whole number", "boolean": "yes or no"}

// standardPlaces words the keys of the rules that go by a thing which every page has.
var standardPlaces = map[string]string{
	"url":       "the page's address",
	"path":      "the path of the page's address",
	"title":     "the page's title",
	"h1":        "the main heading",
	"paragraph": "the first paragraph",
}

// Describe says what the recipe reads and where, as in `"price" as a number from the column "Price"`. Of a value's rules it
// names the first.
func (r *Recipe) Describe() string {
	what := r.describeValue()
	if r.Name == "" {
		return what
	}
	return fmt.Sprintf("%q as %s", r.Name, what)
}

func (r *Recipe) describeValue() string {
	switch {
	case r.Empty != "":
		return "an empty list, on the page that says there is nothing"
	case r.Item != nil && r.Limit > 0:
		return fmt.Sprintf("the first %d items of a list, and of each %s", r.Limit, r.Item.Describe())
	case r.Item != nil:
		return "a list, and of each item " + r.Item.Describe()
	case len(r.Fields) > 0:
		var fields []string
		for _, field := range r.Fields {
			fields = append(fields, field.Describe())
		}
		return strings.Join(fields, ", and ")
	}
	kind := cmp.Or(typeNames[r.Type], "a value")
	if len(r.Rules) == 0 {
		return kind
	}
	return kind + " from " + r.Rules[0].describe()
}

// describe says where the rule finds its value.
func (r Rule) describe() string {
	place := r.describeSource()
	if attribute, ok := strings.CutPrefix(r.From, "@"); ok {
		place = "the " + attribute + " of " + place
	}
	switch {
	case r.Before != "" && r.After != "":
		place += fmt.Sprintf(", between %q and %q", r.Before, r.After)
	case r.Before != "":
		place += fmt.Sprintf(", after %q", r.Before)
	case r.After != "":
		place += fmt.Sprintf(", before %q", r.After)
	}
	if r.Column != "" {
		place += fmt.Sprintf(", in the column %q", r.Column)
	}
	if r.Row != nil {
		place += r.Row.describePlace()
	}
	return place
}

func (r Rule) describeSource() string {
	switch {
	case r.By == byStandard:
		return cmp.Or(standardPlaces[r.Key], "the page")
	case r.By == byColumn:
		return fmt.Sprintf("the column %q", r.Key)
	case r.By == byJSON:
		return fmt.Sprintf("%q in the page's JSON", r.Key)
	case r.By == byMeta:
		return fmt.Sprintf("the meta element %q", r.Key)
	case r.By == bySelector:
		return "the element " + r.Key
	case r.Box:
		return fmt.Sprintf("the box with the label %q", r.Key)
	case r.By == byLabel:
		return fmt.Sprintf("the text after the label %q", r.Key)
	case r.Key == "":
		return cmp.Or(r.Within, "the element itself")
	case r.Within != "":
		return "the position " + r.Key + " in " + r.Within
	}
	return "the position " + r.Key
}

func (r *Row) describePlace() string {
	if r.First {
		return ", in the first row with " + r.describe(nil)
	}
	return ", in the row with " + r.describe(nil)
}
