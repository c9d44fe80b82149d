package shortcut

import (
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// Caller is the page that makes the request whose reply a step reads. That page's code decides what is shown of the reply.
type Caller struct {
	// Page is the address that the script's steps open, with slots for the run's values. It is "" if the reply is that page itself.
	Page string `json:"page,omitempty"`
	// Fetch is the ID of the step that makes the request. The page is asked for beside it.
	Fetch string `json:"fetch,omitempty"`
	Code  *Code  `json:"code,omitempty"`
}

// originPart matches the scheme and the host of an address as a script may write it.
var originPart = regexp.MustCompile(`^\s*(\w+://)?[^/?#]*`)

// slot stands in an address for one form of one of the run's values.
type slot struct {
	name, text string
	// isStart says that the text is an address, or the origin of one.
	isStart bool
}

// slotsOf returns those of some values, the longest text first.
func slotsOf(values words.Vars) (slots []slot) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		// Of two forms that are alike for this value, the earlier is taken.
		slots = append(slots,
			slot{name: "{" + name + "}", text: value, isStart: true},
			slot{name: "{" + name + ":origin}", text: originPart.FindString(value), isStart: true},
			slot{name: "{" + name + ":quoted}", text: template.Quoted.Apply(value)},
			slot{name: "{" + name + ":query}", text: url.QueryEscape(value)},
			slot{name: "{" + name + ":text}", text: value},
		)
	}
	slices.SortStableFunc(slots, func(a, b slot) int { return len(b.text) - len(a.text) })
	return slots
}

// CallerAt returns the Caller for an address that a script has opened with some values.
func CallerAt(address string, values words.Vars) (*Caller, error) {
	slots := slotsOf(values)
	start := originPart.FindString(address)
	rest := address[len(start):]
	for _, each := range slots {
		if each.isStart && len(each.text) >= len(start) && strings.HasPrefix(address, each.text) {
			start, rest = each.name, address[len(each.text):]
			break
		}
	}

	page, constant := start, ""
	for at := 0; at < len(rest); {
		i := slices.IndexFunc(slots, func(each slot) bool { return !each.isStart && standsAt(rest, at, each.text) })
		if i < 0 {
			page, constant = page+rest[at:at+1], constant+rest[at:at+1]
			at++
			continue
		}
		page, constant = page+slots[i].name, constant+" "
		at += len(slots[i].text)
	}
	if values.Within(unescape(constant)) {
		return nil, errors.New("the page's address has one of the task's values in a form of its own")
	}
	return &Caller{Page: page}, nil
}

var (
	endsInWord   = regexp.MustCompile(`[A-Za-z0-9]$`)
	startsInWord = regexp.MustCompile(`^[A-Za-z0-9]`)
)

// standsAt reports whether a text has a part at an index, and not within a longer word.
func standsAt(text string, at int, part string) bool {
	after, found := strings.CutPrefix(text[at:], part)
	return found && part != "" && !endsInWord.MatchString(text[:at]) && !startsInWord.MatchString(after)
}

// Address returns that of the page for a run's values.
func (c *Caller) Address(values words.Vars) string {
	var pairs []string
	for _, each := range slotsOf(values) {
		pairs = append(pairs, each.name, each.text)
	}
	return strings.NewReplacer(pairs...).Replace(c.Page)
}
