package recipe

import (
	"slices"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
)

// A blank value gives no rule, since it stands nowhere. But where a recipe knows the value's place, an example can show that
// the place may be empty. Only a place that is still there counts, so a missing row or label stays a miss.

// AllowingBlanks returns a copy of the recipe in which those values may be blank that the example has as blank, and whose
// places are empty on its page.
func (r *Recipe) AllowingBlanks(example Example) *Recipe {
	return r.allowingBlanks(pageScope(example.Page, example.Vars), example.Value)
}

func (r *Recipe) allowingBlanks(s scope, value any) *Recipe {
	copied := *r
	copied.MayBeBlank = r.MayBeBlank || blank(value) && r.blankPlace(s) != nil
	copied.Fields = nil
	object, _ := value.(schema.Object)
	for _, field := range r.Fields {
		copied.Fields = append(copied.Fields, field.allowingBlanks(s, object.Get(field.Name)))
	}
	return &copied
}

// AllowsBlanks reports whether some value of the recipe may be blank.
func (r *Recipe) AllowsBlanks() bool {
	return r.MayBeBlank || slices.ContainsFunc(r.Fields, (*Recipe).AllowsBlanks)
}

func (r *Recipe) blankValue() any {
	if r.Type == "string" {
		return ""
	}
	return nil
}

// blankPlace returns the place of the likeliest witness if that is there and is empty, or nil. Where a label or a header gives
// the value its meaning, only that can show the place.
func (r *Recipe) blankPlace(s scope) *dom.Node {
	hasNeeded := slices.ContainsFunc(r.Rules, func(rule Rule) bool { return rule.Needed && rule.Witness == 0 })
	for _, rule := range r.Rules {
		namesPlace := rule.Needed || !hasNeeded && (!rule.isFrail() || rule.Row != nil && rule.Column != "")
		if rule.Witness != 0 || !namesPlace {
			continue
		}
		var places []*dom.Node
		for _, in := range rule.scopes(s) {
			places = append(places, rule.placesIn(in)...)
		}
		if len(places) == 1 && isEmpty(places[0]) {
			return places[0]
		}
	}
	return nil
}

// placesIn returns the elements that are there to hold the rule's value, whatever they hold.
func (r Rule) placesIn(s scope) []*dom.Node {
	switch {
	case r.Column != "":
		return cellsUnder(s.root, s.vars.Fill(r.Column))
	case r.By != byLabel || r.Box:
		return r.nodes(s)
	}
	var places []*dom.Node
	for _, text := range s.root.Texts() {
		if bareLabel(text.Data) != bareLabel(s.vars.Fill(r.Key)) {
			continue
		}
		if place := elementAfter(text); place != nil {
			places = append(places, place)
		}
	}
	return places
}

// elementAfter returns the element that follows a label within their row, term or line, or nil.
func elementAfter(label *dom.Node) *dom.Node {
	for at := label; at.Parent != nil; at = at.Parent {
		kids := at.Parent.Kids
		for _, next := range kids[slices.Index(kids, at)+1:] {
			switch {
			case next.Tag == "" && isBlankOrColon(next):
			case next.Tag == "" || next.Tag == "br" || next.Tag == "dt":
				return nil
			case !next.Block && next.Text() == "" && textOnLine(next, forward) != nil: // It is an icon before the value.
				return nil
			default:
				return next
			}
		}
		if at.Block {
			break
		}
	}
	return nil
}

// isEmpty reports whether an element shows nothing: no text, no picture and no field's value.
func isEmpty(place *dom.Node) bool {
	for node := range place.All() {
		if node.Tag == "img" || node.Tag == "svg" || node.Control != nil && node.Control.Value != "" {
			return false
		}
	}
	return place.Text() == ""
}
