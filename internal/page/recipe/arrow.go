package recipe

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/grid"
	"github.com/rote/rote/internal/page/numeral"
	"github.com/rote/rote/internal/words"
)

// This file finds the icon beside a number that may stand for its sign, as a trend's arrow does. No rule can see which way an
// icon points, so each one means what an example has shown it to mean.

// icon is a picture or a lone symbol beside a number. The zero icon is none.
type icon struct {
	// mark is a digest of all that may decide how it looks.
	mark string
	// isArrow says that it is known to be one, or stands beside a percentage, where it usually is.
	isArrow bool
	// isClass says that it is only a class which names a direction.
	isClass bool
}

var (
	arrowGlyph = regexp.MustCompile(`[\x{2190}-\x{21ff}\x{25b2}-\x{25bf}\x{2794}-\x{27be}\x{2b00}-\x{2b0d}\x{2b9d}-\x{2b9f}🔺🔻🔼🔽📈📉]`)
	loneSymbol = regexp.MustCompile(`^[\p{So}\p{Co}\x{2190}-\x{21ff}]\x{fe0f}?$`)
	// looks are the attributes that say what an icon shows. The snapshot puts a glyph that a style sheet draws in "drawn".
	looks = []string{"alt", "aria-label", "data-icon", "data-testid", "src", "href", "d", "points", "drawn"}
)

// iconBeside returns the icon of a number that has no sign of its own. Flags and stars differ from one thing to the next, so in
// a list, or among several icons, only an arrow counts.
func iconBeside(from source, n numeral.Numeral, s scope) icon {
	if from.node == nil || hasOwnSign(n) {
		return icon{}
	}
	box := boxOf(from.node, s)
	icons := iconsIn(box, from.node)
	var signs []string
	for _, node := range icons {
		signs = append(signs, looksOf(node, box)...)
	}
	// A label may share the line, so that the icon is outside of the box.
	if icons == nil && box != s.root && !box.Block {
		icons = slices.DeleteFunc(neighboursOf(box), func(node *dom.Node) bool { return !isIcon(node) })
		for _, node := range icons {
			signs = append(signs, looksOf(node, node)...)
		}
	}
	if len(icons) == 0 {
		return directionOf(box)
	}
	all := strings.Join(signs, " ")
	isArrow := arrowGlyph.MatchString(all) || namesDirection(all) || strings.HasPrefix(strings.TrimSpace(n.After), "%")
	if !isArrow && (!s.isPage() || len(icons) > 1) {
		return icon{}
	}
	return icon{mark: digest(all), isArrow: isArrow}
}

func hasOwnSign(n numeral.Numeral) bool { return n.Negative || strings.HasSuffix(n.Before, "+") }

// lacksDirection reports whether nothing shows the sign of a number, though a class did so in every example.
func (f *Form) lacksDirection(n numeral.Numeral, beside icon) bool {
	return f.Directed && beside == (icon{}) && !hasOwnSign(n) && significant(n.Digits) != ""
}

// directionOf returns an arrow for the classes in a number's box if one names a direction, as "is-negative" does. A style sheet may
// show the sign by a colour alone. All of the classes count, since in "trend red" it is the other one that gives the sign.
func directionOf(box *dom.Node) icon {
	var classes []string
	for node := range box.All() {
		if !hasItemTag(node) {
			classes = append(classes, node.Classes()...)
		}
	}
	all := strings.Join(classes, " ")
	if !namesDirection(all) {
		return icon{}
	}
	return icon{mark: digest(all), isArrow: true, isClass: true}
}

func namesDirection(names string) bool {
	return cues.Arrow.In(strings.Join(words.Split(wordStart.ReplaceAllString(names, "$1 $2")), " "))
}

// boxOf returns the largest node around a number, within its cell or item, that has no further word or figure.
func boxOf(number *dom.Node, s scope) *dom.Node {
	box, own := number, words.Split(number.Text())
	for box != s.root && !isItemOrCell(box) {
		if around := box.Parent.Text(); len(around) > len(number.Text())+maxLabel || !slices.Equal(words.Split(around), own) {
			break
		}
		box = box.Parent
	}
	return box
}

func isItemOrCell(n *dom.Node) bool { return hasItemTag(n) || grid.IsCell(n) || n.Tag == "dd" }

// iconsIn returns the icons in an element, apart from those of links and buttons beside the number.
func iconsIn(n, number *dom.Node) (icons []*dom.Node) {
	switch {
	case (n.Tag == "a" || n.Tag == "button") && n.Text() == "" && !number.Inside(n):
		return nil
	case isIcon(n) && (n.Tag != "" || !n.Inside(number)):
		return []*dom.Node{n}
	}
	for _, kid := range n.Kids {
		icons = append(icons, iconsIn(kid, number)...)
	}
	return icons
}

func isIcon(n *dom.Node) bool {
	if n.Tag == "svg" || n.Tag == "img" || n.Attrs["drawn"] != "" || loneSymbol.MatchString(n.Text()) {
		return true
	}
	isBlank := n.Text() == "" && (n.Tag == "i" || n.Tag == "span" || strings.Contains(n.Tag, "-"))
	return isBlank && (len(n.Elements()) == 0 && len(n.Classes()) > 0 || slices.ContainsFunc(n.Elements(), isIcon))
}

// neighboursOf returns the nodes just before and just after one.
func neighboursOf(n *dom.Node) (neighbours []*dom.Node) {
	kids := slices.DeleteFunc(slices.Clone(n.Parent.Kids), func(kid *dom.Node) bool { return kid.Tag == "" && kid.Text() == "" })
	at := slices.Index(kids, n)
	for _, i := range []int{at - 1, at + 1} {
		if i >= 0 && i < len(kids) && !kids[i].Block {
			neighbours = append(neighbours, kids[i])
		}
	}
	return neighbours
}

// looksOf returns what decides how an icon looks. A class around it, as far as the box, may turn it over.
func looksOf(icon, box *dom.Node) (signs []string) {
	for node := range icon.All() {
		signs = append(signs, node.Tag, node.Attrs["class"])
		for _, name := range looks {
			signs = append(signs, node.Attrs[name])
		}
		if loneSymbol.MatchString(node.Text()) {
			signs = append(signs, node.Text())
		}
	}
	for at := icon; at != box; at = at.Parent {
		if !hasItemTag(at.Parent) {
			signs = append(signs, at.Parent.Attrs["class"])
		}
	}
	return signs
}

// signOf returns what an icon makes of a number: 1, -1, or 0 if that is not known. One that is no known arrow is doubt only in
// the place of another.
func (f *Form) signOf(beside icon) int64 {
	if sign, isKnown := f.Icons[beside.mark]; isKnown {
		return sign
	}
	if beside == (icon{}) || f.hasVariedIcons() || !beside.isArrow && len(f.Icons) == 0 {
		return 1
	}
	return 0
}

// hasVariedIcons reports whether more icons have stood for no sign than "up", "down" and "unchanged" would be.
func (f *Form) hasVariedIcons() bool {
	const directions = 3
	return len(f.Icons) > directions && !slices.Contains(slices.Collect(maps.Values(f.Icons)), -1)
}
