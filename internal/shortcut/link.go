package shortcut

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/net/html"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/lists"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/page/records"
)

// Link finds in a served page where a step's click would lead. The step's target picks the link, as far as markup can tell.
// All else that the browser would go by is in the link's place, and that must be one at which the browser has clicked such a
// link and has asked for just its address.
type Link struct {
	// Ways know what the browser hides of the page.
	Ways   []*Way `json:"ways"`
	Places Marks  `json:"places,omitempty"`
	// Ends marks the pages on which the browser has found that the link, which turns a list's pages, leads no further.
	Ends Marks `json:"ends,omitempty"`
}

// Click is a step that clicks a link.
type Click struct {
	// Targets has one for each of the step's moves.
	Targets []*match.Target
	// Turns says that the link turns the pages of a list, and Beside names the new controls beside that list.
	Turns  bool
	Beside []string
	// Matches is as in a script's step.
	Matches *lists.Evidence
}

// lead is a link that the click may be meant for.
type lead struct {
	// address is "" if the element is none that a request can follow.
	address string
	place   string
	node    *dom.Node
	// byPosition says that its place in its list has picked it.
	byPosition bool
}

// linkFinder looks for a click's link in one reply.
type linkFinder struct {
	Click
	reply Reply
	// target is the one that is being looked for.
	target *match.Target
	// scripts and choices are marks of the page's source.
	scripts, choices string
}

func newLinkFinder(click Click, reply Reply) (*linkFinder, error) {
	if len(click.Targets) == 0 || slices.ContainsFunc(click.Targets, func(target *match.Target) bool { return !target.IsPlainLink() }) {
		return nil, errors.New("only the browser can tell which element is meant")
	}
	document, err := html.Parse(bytes.NewReader(reply.Body))
	if err != nil {
		return nil, err
	}
	if err := checkLeavesNothing(document); err != nil {
		return nil, err
	}
	return &linkFinder{Click: click, reply: reply, scripts: scriptsMark(document), choices: choicesMark(document, reply)}, nil
}

// leads returns the links that any of the targets may mean. If several targets have some, all must lead to one address.
func (f *linkFinder) leads(page *dom.Page) (all []lead, err error) {
	for _, target := range f.Targets {
		leads, err := f.lookingFor(target).leadsOfTarget(page)
		if err != nil {
			return nil, err
		}
		isFirst := len(all) == 0
		if all = append(all, leads...); !isFirst && len(leads) > 0 && differ(all) {
			return nil, errSeveralLinks
		}
	}
	return all, nil
}

func (f linkFinder) lookingFor(target *match.Target) *linkFinder {
	f.target = target
	return &f
}

func (f *linkFinder) leadsOfTarget(page *dom.Page) ([]lead, error) {
	if f.target.Pick == match.ByPosition {
		return f.leadsByPosition(page), nil
	}
	return f.leadsByName(page)
}

// differ reports whether some links lead to more than one address.
func differ(leads []lead) bool {
	return slices.ContainsFunc(leads, func(other lead) bool { return other.address != leads[0].address })
}

// endMark marks a page on which a list may have ended, by what stands in the link's stead.
func (f *linkFinder) endMark(leads []lead) string {
	parts := []string{f.reply.Site, f.scripts}
	for _, each := range leads {
		parts = append(parts, each.place)
	}
	for _, name := range f.Beside {
		parts = append(parts, f.reply.withoutData(name))
	}
	return mark(parts...)
}

// Address returns where the click leads. It returns "" and no error if the click turns a list's pages, and that has ended.
func (l *Link) Address(click Click, reply Reply) (string, error) {
	if l == nil {
		return "", errors.New("the link has not been compared with the browser's yet")
	}
	finder, err := newLinkFinder(click, reply)
	if err != nil {
		return "", err
	}
	reply.Read = func(page *dom.Page) (any, error) { return l.choose(finder, page) }
	value, err := agreedValue(l.Ways, reply)
	address, _ := value.(string)
	return address, err
}

func (l *Link) choose(finder *linkFinder, page *dom.Page) (string, error) {
	leads, err := finder.leads(page)
	if err != nil {
		return "", err
	}
	known := slices.DeleteFunc(slices.Clone(leads), func(each lead) bool { return each.address == "" || !l.Places.has(each.place) })
	ends := finder.Turns && l.Ends.has(finder.endMark(leads))
	switch {
	case len(known) == 0 && ends:
		return "", nil
	case len(leads) == 0:
		return "", fmt.Errorf("the reply has no %s", finder.Targets[0].Describe(finder.reply.Vars))
	case len(known) == 0 || ends:
		return "", errors.New("the link is of a new kind, or stands in a new place, and it is unknown what a click on it does")
	case differ(known):
		return "", errSeveralLinks
	}
	if err := records.CheckMatches(finder.Matches, page, known[0].node, finder.Targets[0].PickingValues(finder.reply.Vars)); err != nil {
		return "", err
	}
	return known[0].address, nil
}

var errSeveralLinks = errors.New("the reply has several such links")

// Confirmed returns what is known of a link once the browser has clicked it on a rendered page, and has asked for an address.
// That is "" if the browser has found the end of a list. The Link may be nil.
func (l *Link) Confirmed(click Click, reply Reply, rendered *dom.Page, asked string) (*Link, error) {
	finder, err := newLinkFinder(click, reply)
	if err != nil {
		return nil, err
	}
	markup, err := learnMarkup(reply, rendered)
	if err != nil {
		return nil, err
	}
	served, err := markup.visible(reply)
	if err != nil {
		return nil, err
	}
	leads, err := finder.leads(served)
	if err != nil {
		return nil, err
	}

	link := &Link{}
	if l != nil {
		*link = *l
	}
	link.Ways = WithWay(link.Ways, &Way{Site: reply.Site, HTML: markup})
	if asked == "" && click.Turns {
		link.Ends = link.Ends.with(finder.endMark(leads))
	}
	for _, each := range leads {
		if asked == "" || !SameAddress(each.address, asked) {
			continue
		}
		if err := each.checkAsServed(served, rendered); err != nil {
			return nil, err
		}
		link.Places = link.Places.with(each.place)
	}

	address, err := link.Address(click, reply)
	switch {
	case err != nil:
		return nil, err
	case address != asked && !SameAddress(address, asked):
		return nil, errors.New("the click has led to another address than the link has")
	}
	return link, nil
}

// leastOrdered is the number of items below which a list that a script sorts is too often in its served order by chance.
const leastOrdered = 3

// checkAsServed returns an error if a script has changed, added or moved any of the links that are like this one.
func (l lead) checkAsServed(served, rendered *dom.Page) error {
	alike := func(page *dom.Page) (addresses []string) {
		for node := range page.Root.All() {
			if node.Attrs["href"] != "" && isBuiltLike(node, l.node) {
				addresses = append(addresses, node.Attrs["href"])
			}
		}
		return addresses
	}
	same := func(a, b string) bool { return a == b || SameAddress(a, b) }
	inReply := alike(served)
	if !slices.EqualFunc(inReply, alike(rendered), same) {
		return errors.New("the page changes its links once it is served")
	}
	if l.byPosition && len(inReply) < leastOrdered {
		return errors.New("the list is too short to show whether the page sorts it")
	}
	return nil
}
