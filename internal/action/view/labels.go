package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

const maxLabelLength = 60

// labelMarks replaces the characters that would end a label in the view, or need escaping in a model's reply.
// A detailed view changes no character, since its controls can be named by their references.
var labelMarks = strings.NewReplacer(`"`, "'", "[", "(", "]", ")", `\`, "/")

// labelControls gives each control a label that no other has. That is its name. Where several share one, it adds the
// text of the control's row or heading, and if that is not enough a number.
func labelControls(lines []*line, mask func(string) string, detailed bool) {
	tidy := func(text string) string {
		text = words.Shorten(mask(text), maxLabelLength)
		if detailed {
			return text
		}
		return labelMarks.Replace(text)
	}
	uses := map[string]int{}
	for _, l := range lines {
		for _, c := range l.controls {
			c.label = tidy(cmp.Or(c.name, c.role))
			if detailed && isReference(c.label) {
				c.label += " (" + c.role + ")"
			}
			uses[c.label]++
		}
	}
	taken := map[string]int{}
	heading := ""
	for _, l := range lines {
		if l.heading > 0 && len(l.wholeTexts) > 0 {
			heading = l.wholeTexts[0]
		}
		for _, c := range l.controls {
			about := ""
			switch {
			case uses[c.label] == 1:
			case !l.peripheral:
				about = cmp.Or(l.rowText(c, uses), heading)
			case detailed && l.list != nil && l.list.Tag == "table":
				// The items of a menu say nothing of each other, but the cells of a table's row do.
				about = l.rowText(c, uses)
			}
			if about != "" {
				c.label += " (" + tidy(about) + ")"
			}
			for base := c.label; taken[c.label] > 0; {
				taken[base]++
				c.label = base + " " + strconv.Itoa(taken[base])
			}
			taken[c.label] = 1
		}
	}
}

// rowText returns the first text of a row that can say what a control in it is for, or "". Uses counts the
// controls of each name.
func (l *line) rowText(c *control, uses map[string]int) string {
	const minLength = 4
	if l.list == nil {
		return ""
	}
	for _, text := range l.wholeTexts {
		// A row that nothing marks as one may be a toolbar, whose controls say nothing of each other.
		isNeighbour := l.unmarked && slices.ContainsFunc(l.controls, func(other *control) bool {
			return other.role != "link" && other.node.Text() == text
		})
		// Each row may have a box with one and the same name, such as "Select record".
		isInEachRow := uses[text] > 1 && slices.ContainsFunc(l.controls, func(other *control) bool {
			return other.role == "checkbox" && other.name == text
		})
		if len(text) >= minLength && text != c.node.Text() && !isNeighbour && !isInEachRow {
			return text
		}
	}
	return ""
}

// Labels returns the labels of the enabled controls that are shown and have one of the roles, or with no roles any.
func (v *View) Labels(roles ...string) []string {
	var labels []string
	for _, c := range v.controls {
		if !c.state().Disabled && (len(roles) == 0 || slices.Contains(roles, c.role)) {
			labels = append(labels, c.label)
		}
	}
	return labels
}

// Element returns the control with this reference or label, else the one element with this text, else nil.
func (v *View) Element(label string) *dom.Node {
	if c := v.controlNamed(label); c != nil {
		return c.node
	}
	return v.elementWithText(label)
}

// ElementFor is Element for a step that only controls with some roles can take. Of several controls that the page calls
// by this name, it returns the only one with such a role.
func (v *View) ElementFor(label string, roles []string) *dom.Node {
	isUnfit := func(c *control) bool { return !slices.Contains(roles, c.role) }
	if labelled := v.controlNamed(label); labelled == nil || isUnfit(labelled) {
		fit := slices.DeleteFunc(v.namesakes(label), isUnfit)
		if len(fit) == 0 {
			fit = slices.DeleteFunc(v.qualified(label), isUnfit)
		}
		if len(fit) == 1 {
			return fit[0].node
		}
	}
	return v.Element(label)
}

// TwinLink returns the reference of the first link with a name, if all controls of that name lead to one address. Otherwise it
// returns the name.
func (v *View) TwinLink(name string) string {
	twins := v.namesakes(name)
	if len(twins) < 2 {
		return name
	}
	address := twins[0].node.Attrs["href"]
	leadsElsewhere := func(c *control) bool { return c.node.Attrs["href"] != address }
	if strings.Trim(address, "#!") == "" || strings.HasPrefix(address, "javascript:") || slices.ContainsFunc(twins, leadsElsewhere) {
		return name
	}
	return twins[0].reference
}

// Namesakes returns the controls that the page calls by a name, each as the view writes it.
func (v *View) Namesakes(name string) []string {
	var written []string
	for _, c := range v.namesakes(name) {
		written = append(written, strings.TrimSuffix(c.String(), c.extra))
	}
	return written
}

func (v *View) namesakes(name string) []*control {
	var found []*control
	for _, l := range v.lines {
		for _, c := range l.controls {
			if c.name != "" && words.Fold(match.Bare(v.mask(c.name))) == words.Fold(match.Bare(name)) {
				found = append(found, c)
			}
		}
	}
	return found
}

// qualified returns the controls whose names go on after this one and a colon, as "Search: title" does.
func (v *View) qualified(name string) []*control {
	return slices.DeleteFunc(slices.Clone(v.controls), func(c *control) bool {
		return !strings.HasPrefix(words.Fold(c.name), words.Fold(name)+":")
	})
}

// Label returns the label of the control with a reference. It returns any other text as it is.
func (v *View) Label(reference string) string {
	if c := v.controlNamed(reference); c != nil && c.reference == reference {
		return c.label
	}
	return reference
}

// Name returns what the page calls the control with a reference or a label. It returns any other text as it is.
func (v *View) Name(label string) string {
	if c := v.controlNamed(label); c != nil {
		return match.Label(c.name)
	}
	return label
}

// controlNamed returns nil unless the name fits one control best. A model may have changed a label's letter case or its
// marks, or have copied the role and the brackets with it.
func (v *View) controlNamed(name string) *control {
	unbracketed := strings.Trim(name, "[]")
	fits := []func(*control) bool{
		func(c *control) bool { return c.label == name || c.reference != "" && c.reference == unbracketed },
		func(c *control) bool {
			withRole := c.role + ": " + c.label
			return slices.Contains([]string{withRole, c.reference + " " + withRole, strings.Trim(c.String(), "[]")}, unbracketed)
		},
		func(c *control) bool { return words.Fold(c.label) == words.Fold(name) },
		func(c *control) bool { return words.Fold(labelMarks.Replace(match.Bare(c.label))) == words.Fold(name) },
	}
	for _, fit := range fits {
		var found []*control
		for _, l := range v.lines {
			found = append(found, slices.DeleteFunc(slices.Clone(l.controls), func(c *control) bool { return !fit(c) })...)
		}
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// elementWithText returns nil unless exactly one element has the text.
func (v *View) elementWithText(wanted string) *dom.Node {
	tooLong := 4*len(wanted) + 100 // Masking is slow, and would not shorten a text by so much.
	var found []*dom.Node
	for _, node := range v.Page.Root.Texts() {
		text := node.Parent.Text()
		if len(text) < tooLong && words.Fold(v.mask(text)) == words.Fold(wanted) && !slices.Contains(found, node.Parent) {
			found = append(found, node.Parent)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}
