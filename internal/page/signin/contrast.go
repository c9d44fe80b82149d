package signin

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/rote/rote/internal/page/dom"
)

// Contrast is how a page in a session differs from the one that a visitor gets at the same address. It has digests of
// marks, which are the kinds of element that hold a text, the fields, the routes of the links around the content, hidden
// or not, and the kinds of picture in the links and buttons at the page's edges.
type Contrast struct {
	// Member has the marks that only the session's page had, and Visitor those that only the visitor's had.
	Member  []string `json:"member,omitempty"`
	Visitor []string `json:"visitor,omitempty"`
	// Shared has some that both had. They tell a page that has lost its session from one that is merely another.
	Shared []string `json:"shared,omitempty"`
	// Wording is nil unless the member's page had no mark of its own.
	Wording *Wording `json:"wording,omitempty"`
}

// maxMarks bounds each list of a contrast.
const maxMarks = 16

// NewContrast compares a session's page with two that a visitor got in a row. What differs between those, such as a random
// advert, tells nothing. It returns nil if a visitor gets the same page as the session.
func NewContrast(member, visitor, again *dom.Page) *Contrast {
	contrast := contrastOf(marksOn(member), marksOn(visitor), marksOn(again))
	if len(contrast.Member) == 0 {
		contrast.Wording = newWording(member, visitor, again)
	}
	if len(contrast.Member)+len(contrast.Visitor) == 0 && contrast.Wording == nil {
		return nil
	}
	return contrast
}

func contrastOf(ours, theirs, theirsAgain marks) *Contrast {
	unsteady := map[string]bool{}
	for _, changed := range []marks{theirs.without(theirsAgain), theirsAgain.without(theirs)} {
		for _, mark := range changed {
			unsteady[mark.place] = true
		}
	}
	onlyOurs := ours.without(theirs)
	onlyTheirs := theirs.without(ours)
	// A notice about cookies is shown to any new browser, and may come back in a session that lasts.
	maps.DeleteFunc(onlyTheirs, func(_ string, each mark) bool { return each.floats })
	shared := ours.without(onlyOurs)
	maps.DeleteFunc(shared, func(_ string, each mark) bool { return each.minor })
	return &Contrast{
		Member:  onlyOurs.best(unsteady),
		Visitor: onlyTheirs.best(unsteady),
		Shared:  shared.best(unsteady),
	}
}

// ShowsVisitor reports whether a page is the visitor's version. It is false for a nil contrast.
func (c *Contrast) ShowsVisitor(page *dom.Page) bool {
	if c == nil {
		return false
	}
	found := marksOn(page)
	// A few of the member's marks may outlast the session, since a profile also holds preferences.
	if found.hasMost(c.Visitor) && !found.hasMost(c.Member) {
		return true
	}
	lacksMember := len(c.Member) > 0 && found.count(c.Member) == 0 && found.hasMost(c.Shared)
	return lacksMember || c.Wording.showsVisitor(page)
}

// marks has those of a page by their digests.
type marks map[string]mark

type mark struct {
	// place is the kind of the element that holds it.
	place string
	// rank is lower for a mark that depends less on what the page is about.
	rank int
	// floats says that it lies over the page, and is no part of the site's header or menu.
	floats bool
	// minor says that it is a hidden link or a picture. Those may tell who is signed in, but not which page this is.
	minor bool
	// implied says that it only repeats another mark. It is found on a page, and never kept in a contrast.
	implied bool
}

func marksOn(page *dom.Page) marks {
	found := marks{}
	for _, address := range page.HiddenLinks {
		found[digest("any link", routeOf(address, page.URL))] = mark{place: "hidden", rank: otherRank, minor: true}
	}
	add := func(node *dom.Node, parts ...string) {
		added := mark{rank: rankOf(node), floats: floats(node), minor: isPicture(node)}
		if node.Parent != nil {
			added.place = kindOf(node.Parent)
		}
		id := digest(parts...)
		if known, isKnown := found[id]; !isKnown || added.rank < known.rank {
			found[id] = added
		}
	}
	for _, text := range page.Root.Texts() {
		if strings.TrimSpace(text.Text()) != "" {
			add(text.Parent, kindOf(text.Parent))
		}
	}
	for node := range page.Root.All() {
		switch {
		case node.Tag == "a" && !IsContent(node):
			route := routeOf(node.Attrs["href"], page.URL)
			add(node, "link", route)
			// A link that a style sheet hides in the browser is not hidden in the page as it is served.
			found[digest("any link", route)] = mark{place: kindOf(node.Parent), implied: true}
		case isPicture(node) && node.Peripheral():
			if holder := node.Closest("a", "button", "summary"); holder != nil {
				add(node, node.Tag, holder.Tag, routeOf(holder.Attrs["href"], page.URL))
			}
		case node.Tag == "button" && !IsContent(node):
			add(node, kindOf(node), digits.ReplaceAllString(node.Text(), ""))
		case slices.Contains([]string{"button", "input", "select", "textarea"}, node.Tag):
			add(node, kindOf(node), node.Attrs["type"])
		}
	}
	return found
}

func isPicture(node *dom.Node) bool {
	return node.Tag == "img" || node.Tag == "svg"
}

// The ranks of marks.
const (
	edgeRank = iota
	otherRank
	contentRank
)

func rankOf(node *dom.Node) int {
	switch {
	case node.Peripheral():
		return edgeRank
	case !IsContent(node):
		return otherRank
	}
	return contentRank
}

func floats(node *dom.Node) bool {
	for at := range node.Up() {
		if at.Fixed || at.Tag == "dialog" || strings.HasSuffix(at.Attrs["role"], "dialog") {
			return !node.Peripheral()
		}
	}
	return false
}

// routeOf returns a link's path without the parts that may be a task's values: those with a digit, and those that the
// page's own address has.
func routeOf(link, pageAddress string) string {
	parsed, err := url.Parse(link)
	if err != nil {
		return ""
	}
	pageAddress, _ = url.PathUnescape(pageAddress)
	own := strings.FieldsFunc(pageAddress, func(r rune) bool { return strings.ContainsRune("/?&=#", r) })
	parts := strings.Split(parsed.Path+"/"+parsed.Fragment, "/")
	for i, part := range parts {
		if digits.MatchString(part) || slices.Contains(own, part) {
			parts[i] = ""
		}
	}
	return strings.Join(parts, "/")
}

func (m marks) without(others marks) marks {
	rest := maps.Clone(m)
	maps.DeleteFunc(rest, func(id string, _ mark) bool {
		_, isShared := others[id]
		return isShared
	})
	return rest
}

// count returns how many of some digests are among the marks.
func (m marks) count(ids []string) (count int) {
	for _, id := range ids {
		if _, has := m[id]; has {
			count++
		}
	}
	return count
}

func (m marks) hasMost(ids []string) bool { return 2*m.count(ids) > len(ids) }

// best returns the digests of the marks that are worth keeping, apart from those in some places.
func (m marks) best(leftOut map[string]bool) []string {
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(m)), func(id string) bool { return m[id].implied || leftOut[m[id].place] })
	slices.SortFunc(ids, func(a, b string) int { return cmp.Or(cmp.Compare(m[a].rank, m[b].rank), cmp.Compare(a, b)) })
	// The content changes with a task's values, so it counts only if nothing around it does.
	if len(ids) > 0 && m[ids[0]].rank < contentRank {
		ids = slices.DeleteFunc(ids, func(id string) bool { return m[id].rank == contentRank })
	}
	return ids[:min(len(ids), maxMarks)]
}
