package match

import (
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

// A target's rivals are the other controls that were on its page. They were there as something else, so none of them is
// what the target has become. Target.Rivals has a digest of this length for each, with nothing between them.
const (
	rivalLength = 4
	maxRivals   = 24
)

// rivalQuery asks for the controls that could be chosen in the target's place.
func (t *Target) rivalQuery() Query {
	roles := family(t.Role)
	if !slices.Contains(ControlRoles(), t.Role) {
		roles = clickRoles
	}
	return Query{Roles: roles, NamesOnly: true}
}

// rivalID returns "" for a control that has nothing to be known by.
func rivalID(c Candidate) string {
	name := words.Fold(Label(c.Name)) + c.Marks["icon"] + c.Marks["picture"]
	if name == "" {
		return ""
	}
	return words.Digest(name)[:rivalLength]
}

// learnRivals notes the controls that are most readily taken for the element: those with a word of its name, and then
// the nearest.
func (t *Target) learnRivals(element Candidate, pool []Candidate) {
	own := max(0, slices.IndexFunc(pool, func(c Candidate) bool { return c.Handle == element.Handle }))
	name := termsOf(element.Name)
	distances := make([]int, len(pool))
	order := make([]int, len(pool))
	for i, c := range pool {
		order[i], distances[i] = i, max(i-own, own-i)
		if len(name.in(c.Name)) == 0 {
			distances[i] += len(pool)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return distances[i] - distances[j] })
	var ids []string
	for _, i := range order {
		if len(ids) == maxRivals {
			break
		}
		if id := rivalID(pool[i]); id != "" && id != rivalID(element) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	t.Rivals = strings.Join(ids, "")
}

func (t *Target) rivalIDs() (ids []string) {
	for rest := t.Rivals; len(rest) >= rivalLength; rest = rest[rivalLength:] {
		ids = append(ids, rest[:rivalLength])
	}
	return ids
}

// IsFixed reports whether the target is one control for all values, so that its rivals are never meant in its place.
func (t *Target) IsFixed() bool {
	return t.Pick == ByName && len(t.Depends) == 0 && len(words.Slots(t.Name)) == 0 && t.NameRule != rowsOwn
}

// WasRival reports whether a control stood beside the target when that was learned.
func (t *Target) WasRival(c Candidate) bool {
	return t.IsFixed() && slices.Contains(t.rivalIDs(), rivalID(c))
}

// WhyNotReplacedBy says why an element is in the wrong place to be what the target has become, or returns "". The text
// follows "the element, which".
func (t *Target) WhyNotReplacedBy(element Candidate, search Search) (string, error) {
	query := element.LookAlikes()
	query.Owners = t.ownerIDs()
	lookAlikes, err := search(query)
	if err != nil {
		return "", err
	}
	for _, owner := range t.owners() {
		for _, c := range lookAlikes {
			if c.Handle == element.Handle && owner.Kind != Heading && slices.Contains(c.Standing, owner.ID) && !t.mayBelong(c, owner) {
				return "is not in the step's " + owner.Kind + ", though the page still has that", nil
			}
		}
	}
	controls, err := search(t.rivalQuery())
	if err != nil || t.isOnItsPage(element, controls) {
		return "", err
	}
	return "is on another page than the step was learned on", nil
}

// WhyNotSurelyReplacedBy is WhyNotReplacedBy for a choice that the page itself must bear out. The element must have the
// target's role, and be the only new control with that role.
func (t *Target) WhyNotSurelyReplacedBy(element Candidate, search Search) (string, error) {
	if element.Role != t.Role {
		return "is another kind of control", nil
	}
	controls, err := search(t.rivalQuery())
	if err != nil {
		return "", err
	}
	isOtherNewcomer := func(c Candidate) bool {
		return c.Handle != element.Handle && c.Role == t.Role && !slices.Contains(t.rivalIDs(), rivalID(c))
	}
	if slices.ContainsFunc(controls, isOtherNewcomer) {
		return "is only one of several that could have taken its place", nil
	}
	return "", nil
}

// HasLost reports whether a text that an earlier target belonged to is, for this one, only somewhere on the page.
func (t *Target) HasLost(earlier *Target) bool {
	return slices.ContainsFunc(t.Anchors, func(now Anchor) bool {
		return now.Kind == Mention && !now.owns() && slices.ContainsFunc(earlier.Anchors, func(then Anchor) bool {
			return (then.Kind != Mention || then.owns()) && is(then.Text, now.Text, false)
		})
	})
}

func (t *Target) ownerIDs() (ids []string) {
	for _, owner := range t.owners() {
		ids = append(ids, owner.ID)
	}
	return ids
}

// isOnItsPage reports whether a page is recognisably the target's: it has one of its headings, or a third of its rivals.
// Too few rivals show nothing, and nor do those of an item, which are data.
func (t *Target) isOnItsPage(element Candidate, pool []Candidate) bool {
	const fewRivals, share = 3, 3
	ids := t.rivalIDs()
	hasOwner := slices.ContainsFunc(t.owners(), func(owner Owner) bool { return slices.ContainsFunc(element.Containers, owner.is) })
	if hasOwner || len(ids) < fewRivals || !t.IsFixed() {
		return true
	}
	left := map[string]bool{}
	for _, c := range pool {
		if id := rivalID(c); slices.Contains(ids, id) {
			left[id] = true
		}
	}
	return share*len(left) >= len(ids)
}
