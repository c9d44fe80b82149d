// Package match decides which of a page's elements is a remembered target. It does no I/O.
//
// Learn turns a chosen element into a Target, and Target.Find knows it again. Doubt is a Miss: there is no score,
// so there is no best of several poor candidates.
package match

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// Candidate is what a page says of one visible element.
type Candidate struct {
	dom.Handle
	Role   string            `json:"role"`
	Name   string            `json:"name"`
	Pieces []string          `json:"pieces"` // the runs of text in the name, if it has several
	Hint   string            `json:"hint"`   // what an element with no name of its own seems to be
	Marks  map[string]string `json:"marks"`  // its attributes and states; see marks.js in package browser
	Region string            `json:"region"` // nav, header, footer, aside, or "" for the content
	Facts  []Fact            `json:"facts"`
	Title  string            `json:"title"` // the only heading of the box around it
	List   *List             `json:"list"`
	// Containers are the parts of the page that it is in, the nearest of each kind first.
	Containers []Container `json:"owners"`
	Standing   []string    `json:"standing"` // those of the Query's Owners that the page has, if some candidate is not in them
	Mentions   []Fact      `json:"mentions"` // the texts of the page that the Query's Said repeats
	// Sightings has one for each of the Query's Sought.
	Sightings map[string]Sighting `json:"sightings"`
	// SetBack says how the page sets it back from most of its list, if the Query asks: outsideMonth, "faded" or "".
	SetBack string `json:"setBack"`
	// Drawn has digests of its classes and styles. GroupDrawn has one of its neighbours', which a search leaves out.
	Drawn      []string     `json:"drawn"`
	GroupDrawn string       `json:"groupDrawn"`
	Print      string       `json:"print"`  // changes if the page reuses the element for something else
	Closed     bool         `json:"closed"` // it is in a closed shadow root
	Home       []string     `json:"home"`   // the shadow hosts and frames around it, innermost first
	Path       string       `json:"path"`   // its XPath in its document, if a search has found it alone
	Frames     []dom.Handle `json:"-"`      // the <iframe> elements around it, innermost first
}

// Kinds of Fact.
const (
	Dialog  = "dialog"  // the title or question of the dialog around the element
	Legend  = "legend"  // the name of its fieldset or group
	Row     = "row"     // a text in its row or card; Key names the column
	Field   = "field"   // what the page has put in another field of its row
	Above   = "above"   // a text of the row whose details its row gives
	Group   = "group"   // a text of the item that holds its row
	Column  = "column"  // its column's header
	Caption = "caption" // the text above or before a field in a form that is a grid
	Panel   = "panel"   // a text of the header that opens its panel
	Tab     = "tab"     // a text of the tab whose pane it is in
	Opener  = "opener"  // a text of the control that opened its menu or dialog; with a Key, one of that control's row or column
	Mention = "mention" // a text anywhere on the page; Key says how the element stands to it
	Section = "section" // a heading that it stands under
	Heading = "heading" // the page's main heading
	Frame   = "frame"   // the title of its frame
)

// Fact is a text near an element that gives it meaning.
type Fact struct {
	Kind string `json:"kind"`
	Key  string `json:"key,omitempty"`
	Text string `json:"text"`
	// Own is set for a text of a row if none of its kind stands closer to the element. Where the page's rows cannot be
	// told apart, a row is a whole list, and its other texts are those of other items.
	Own  bool `json:"own,omitempty"`
	Link bool `json:"link,omitempty"` // it is the text of a link
	Led  bool `json:"led,omitempty"`  // other words lead up to it in its line
}

// List says where an element stands among repeated items.
type List struct {
	Shape   string     `json:"shape"` // the tags from the container down to the element
	Marks   []string   `json:"marks"` // the container's id, label and classes
	Index   int        `json:"index"`
	Count   int        `json:"count"`
	Rows    bool       `json:"rows"`   // the items have text of their own, beside their controls
	Item    int        `json:"item"`   // the reference of its item
	Form    bool       `json:"form"`   // the items only lay out one form or one page
	Titles  bool       `json:"titles"` // the element has its item's first text
	Peers   []string   `json:"peers"`  // the names of some elements at the same place in other items
	Links   []string   `json:"links"`  // where those lead
	Digest  string     `json:"digest"` // of all the items' text
	Sorting []SortSign `json:"sorting"`
	// Neighbours is the number of other texts in the block that the element stands in.
	Neighbours int `json:"neighbours"`
	// Containers are the element's, without its item's own.
	Containers []Container `json:"owners"`
	// Gaps are items that lack such an element, as one that is sold out may. Index and Count leave them out.
	GapsBefore int `json:"gapsBefore"`
	GapsAfter  int `json:"gapsAfter"`
}

// SortSign is a sign of how a list is sorted: a mark in a column's header, or the option that a dropdown shows.
type SortSign struct {
	Label string `json:"label"`
	Sign  string `json:"sign"`
}

// Query tells the page which candidates to report. The page may report more, and must not report fewer.
type Query struct {
	Roles   []string `json:"roles"`
	Name    *string  `json:"name"`    // the name, apart from case, digits and punctuation; nil for any
	Part    bool     `json:"part"`    // Name may be only a part of the name
	Shape   string   `json:"shape"`   // List.Shape, or "" for any
	Owners  []string `json:"owners"`  // see Candidate.Standing
	Said    string   `json:"said"`    // see Candidate.Mentions
	Nearby  []string `json:"nearby"`  // texts in the element's row
	Sought  []string `json:"sought"`  // see Candidate.Sightings
	SetBack bool     `json:"setBack"` // see Candidate.SetBack
	Brief   bool     `json:"brief"`   // a List needs only its Shape, Rows and Item
	// NamesOnly asks for no more than each candidate's role, name and picture.
	NamesOnly bool `json:"namesOnly"`
}

// A family has roles that a redesign swaps for each other.
var (
	clickRoles  = []string{"button", "link", "menuitem", "tab", "option", "clickable"}
	textRoles   = []string{"textbox", "searchbox", "combobox", "spinbutton"}
	toggleRoles = []string{"checkbox", "switch"}
	families    = [][]string{clickRoles, textRoles, toggleRoles}
)

// ControlRoles returns the roles of all that a person can operate.
func ControlRoles() []string {
	return append(slices.Concat(families...), "radio", "select", "slider", "file")
}

// TakesText reports whether the element is a field to type in.
func (c Candidate) TakesText() bool {
	return slices.Contains(textRoles, c.Role) && c.Marks["readonly"] == "" && (c.Role != "combobox" || c.Marks["type"] != "")
}

func family(role string) []string {
	for _, roles := range families {
		if slices.Contains(roles, role) {
			return roles
		}
	}
	return []string{role}
}

// iconRoles are those that an icon can have. One that looks clickable only under the pointer changes among the drawnRoles.
var (
	iconRoles  = slices.Concat(clickRoles, []string{"box", "image"})
	drawnRoles = []string{"clickable", "box", "image"}
)

// IsIcon reports whether the element has no name, and shows a picture in its place.
func (c Candidate) IsIcon() bool {
	return c.Name == "" && c.Marks["icon"] != "" && slices.Contains(iconRoles, c.Role)
}

// LookAlikes asks for the elements that could be taken for c.
func (c Candidate) LookAlikes() Query {
	return Query{Roles: family(c.Role), Name: new(Label(c.Name))}
}

// Texts returns the texts of the facts of one kind.
func (c Candidate) Texts(kind string) []string {
	var texts []string
	for _, fact := range c.Facts {
		if fact.Kind == kind {
			texts = append(texts, fact.Text)
		}
	}
	return texts
}

// String names the element for a person.
func (c Candidate) String() string {
	text := noun(c.Role)
	if name := cmp.Or(Bare(c.Name), c.Hint); name != "" {
		text = fmt.Sprintf("%q %s", words.Shorten(name, 80), text)
	}
	if row := c.Texts(Row); c.List != nil && c.List.Rows && len(row) > 0 {
		text += fmt.Sprintf(" in the row with %q", words.Shorten(row[0], 80))
	}
	return text
}

func noun(role string) string {
	if role == "clickable" || role == "text" {
		return "element"
	}
	return role
}

// Varies reports whether the element is one of a list whose items have different names, as search results do.
func (c Candidate) Varies() bool {
	return c.List != nil && slices.ContainsFunc(c.List.Peers, func(peer string) bool { return !sameName(peer, c.Name) })
}

// isInRow reports whether the element is in an item that has a text of its own.
func (c Candidate) isInRow() bool {
	return c.List != nil && c.List.Rows
}

func (c Candidate) isInTable() bool {
	return c.List != nil && strings.Contains(c.List.Shape, ">tr>")
}

// isItem reports whether the element's name is that of its item, as a search result's is.
func (c Candidate) isItem() bool {
	return c.isInRow() && c.hasPlainRowText() && (c.Varies() || c.List.Titles)
}

// hasPlainRowText reports whether the element's row has a text that is no link, as a line of a menu has not.
func (c Candidate) hasPlainRowText() bool {
	return slices.ContainsFunc(c.Facts, func(fact Fact) bool {
		return fact.Kind == Row && !fact.Link && (hasLetter(fact.Text) || hasDigit(fact.Text))
	})
}

// destination returns where a link leads, or "" if that does not tell what it does.
func (c Candidate) destination() string {
	href := c.Marks["href"]
	isRoute := strings.HasPrefix(strings.TrimLeft(href, "#!"), "/") && strings.Trim(href, "#!/") != ""
	if strings.HasPrefix(href, "#") && !isRoute || strings.HasPrefix(href, "javascript:") {
		return ""
	}
	return href
}

// Same reports whether two candidates are one element, a control and its wrapper, or links that do the same.
func (c Candidate) Same(other Candidate) bool {
	return c.Handle == other.Handle || c.wraps(other) || other.wraps(c) || c.destination() != "" && c.leads() == other.leads()
}

func (c Candidate) wraps(inner Candidate) bool {
	return c.Frame == inner.Frame && c.Marks["wraps"] == strconv.Itoa(inner.Ref)
}

func (c Candidate) section() string {
	if texts := c.Texts(Section); len(texts) > 0 {
		return words.Digest(words.Fold(Label(texts[0])))
	}
	return ""
}

// home names the frames and shadow hosts around the element, whatever numbers and values their titles have.
func (c Candidate) home(vars words.Vars) string {
	if len(c.Home) == 0 {
		return ""
	}
	return words.Digest(words.Fold(unnumbered(vars.Slot(strings.Join(c.Home, "/")))))
}

func keep(pool []Candidate, test func(Candidate) bool) []Candidate {
	return slices.DeleteFunc(slices.Clone(pool), func(c Candidate) bool { return !test(c) })
}

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(each T) bool { return !test(each) })
}

// Like reports whether another candidate says all that this one did, so that it is this element, perhaps drawn anew.
func (c Candidate) Like(other Candidate) bool {
	return c.Role == other.Role && c.Print == other.Print && c.Marks["icon"] == other.Marks["icon"] && slices.Equal(c.Home, other.Home) &&
		(c.Handle == other.Handle || slices.Equal(c.Facts, other.Facts))
}

// Look digests how an element is built, which a Target does not depend on. Items of one list look the same.
func (c Candidate) Look() string {
	parts := []string{c.Role, c.Region}
	if c.List != nil {
		parts = append(parts, c.List.Shape)
	} else {
		parts = append(parts, unnumbered(c.Marks["id"]), c.Marks["name"], c.Marks["testid"], unnumbered(c.Marks["class"]))
	}
	return words.Digest(parts...)[:8]
}
