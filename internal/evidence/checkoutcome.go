package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

// Verdict is the comparison of an observation with a step's outcomes.
type Verdict struct {
	// Doubt is nil if the site has answered as it does when it takes the write. If it is Certain, the site has refused it.
	Doubt *Doubt
	// Awaited says that something which should appear has not, and may yet.
	Awaited bool
}

// CheckOutcome compares what a write has led to with the known outcomes. With none, only a sign of an error is doubt.
func (w Write) CheckOutcome(o Observation, c Context) Verdict {
	ch := newChange(o, c)
	if len(w.Outcomes) == 0 {
		if complaint := Complaint(o, c); complaint != "" {
			return Verdict{Doubt: &Doubt{
				Reason:   "the site has answered the write with what looks like an error: " + complaint,
				Contrast: Contrast{"nothing yet, since the step has had no good run", "the site says " + complaint},
			}}
		}
		return Verdict{}
	}

	varying := w.varyingPlaces()
	var first difference
	confirmed := false
	for i, outcome := range w.Outcomes {
		found := ch.compare(outcome, varying)
		if found.missing == "" && found.unexpected == "" {
			return Verdict{}
		}
		if i == 0 {
			first = found
		}
		confirmed = confirmed || found.missing == "" && outcome.hasSign()
	}

	// A site that both confirms and complains has done a part of the write, for all that Rote knows.
	usesAlerts := slices.ContainsFunc(w.Outcomes, func(outcome Outcome) bool { return outcome.Alert })
	ch.forgetExpected(w.Outcomes)
	if complaint := ch.complaint(!usesAlerts && first.missing != ""); complaint != "" && !confirmed {
		return Verdict{Doubt: &Doubt{
			Reason:   "the site has refused the write: " + complaint,
			Certain:  true,
			Contrast: Contrast{w.Outcomes[0].describe(), "it says " + complaint},
		}}
	}
	reason := cmp.Or(first.unexpected, first.missing)
	if said := ch.said(); first.unexpected == "" && said != "" {
		reason += "; it says " + said
	}
	doubt := &Doubt{
		Reason:   "the site has not answered the write as it did when it was learned: " + reason,
		Contrast: Contrast{w.Outcomes[0].describe(), reason},
	}
	return Verdict{Doubt: doubt, Awaited: !confirmed && first.missing != ""}
}

// describe says how the site answers when it takes the write.
func (o Outcome) describe() string {
	var signs []string
	add := func(present bool, sign string) {
		if present {
			signs = append(signs, sign)
		}
	}
	add(o.Route != "", "the page "+o.Route)
	add(len(o.Notices) > 0, "a notice")
	add(len(o.Lines) > 0, "new text")
	add(len(o.Gained) > 0, "the task's value added to the page")
	add(len(o.Lost) > 0, "the task's value gone from the page")
	add(len(o.Reply) > 0, "a JSON reply")
	description := "the site answers with " + cmp.Or(strings.Join(signs, " and "), "nothing that can be read")
	if len(o.Notices)+len(o.Lines)+len(o.Reply) > 0 {
		description += "; Rote can compare its words, but does not keep them"
	}
	return description
}

// forgetExpected drops the notices and invalid fields that good runs have had too, however much they look like errors.
func (ch *change) forgetExpected(outcomes []Outcome) {
	for _, outcome := range outcomes {
		ch.appeared = slices.DeleteFunc(ch.appeared, func(found mark) bool {
			return slices.ContainsFunc(outcome.Notices, func(stored string) bool { return parseMark(stored).words == found.words })
		})
		if outcome.Invalid {
			ch.invalid = nil
		}
	}
}

// hasSign reports whether the outcome has something that a page which does nothing would not show.
func (o Outcome) hasSign() bool {
	return len(o.Notices)+len(o.Lines)+len(o.Gained)+len(o.Lost)+len(o.Reply) > 0
}

// Said quotes what is new on a page or in a reply after a step, for an error. It returns "" if there is nothing.
func Said(o Observation, c Context) string {
	ch := newChange(o, c)
	return cmp.Or(ch.complaint(true), ch.said())
}

// Complaint quotes the signs of an error that a write has led to. It returns "" if there are none.
func Complaint(o Observation, c Context) string {
	ch := newChange(o, c)
	if o.After == nil {
		// HTML that no browser has shown may hold errors that are hidden.
		return words.Shorten(ch.replyError(), maxQuoted)
	}
	return ch.complaint(false)
}

// complaint quotes the new notices that are marked as errors, the invalid fields, or an error in the reply.
func (ch *change) complaint(alertIsError bool) string {
	notices := ofKind(ch.appeared, noticeLine)
	marked := slices.DeleteFunc(slices.Clone(notices), func(notice mark) bool { return !notice.isError && (!alertIsError || !notice.isAlert) })
	switch {
	case len(marked) > 0:
		return quoteMarks(marked)
	case len(ch.invalid) > 0:
		field := ch.invalid[0]
		said := ch.said()
		if field.problem != "" {
			said = quote(field.problem)
		}
		return words.Clean(fmt.Sprintf("%s (the field %q is invalid)", said, cmp.Or(field.label, field.name)))
	}
	if reply := ch.replyError(); reply != "" {
		return words.Shorten(reply, maxQuoted)
	}
	return ""
}

// said quotes the new notices, or else the other new texts, or else the reply.
func (ch *change) said() string {
	for _, marks := range [][]mark{ofKind(ch.appeared, noticeLine), ofKind(ch.appeared, plainLine), ch.reply} {
		if len(marks) > 0 {
			return quoteMarks(marks)
		}
	}
	return ""
}

func quoteMarks(marks []mark) string {
	var texts []string
	for _, each := range marks {
		texts = append(texts, each.text)
	}
	return quote(texts...)
}

// minVariety is how many different texts a place must have had in good runs before any text may stand there. Two would
// not do: "confirmed" and "queued" say nothing for "declined".
const minVariety = 3

// varyingPlaces returns the places that have turned out to hold data.
func (w Write) varyingPlaces() []string {
	texts := map[string][]string{}
	for _, outcome := range w.Outcomes {
		here := map[string]string{}
		for _, stored := range slices.Concat(outcome.Notices, outcome.Lines, outcome.Reply) {
			each := parseMark(stored)
			here[each.place] += each.words
		}
		for place, text := range here {
			texts[place] = append(texts[place], text)
		}
	}
	var places []string
	for place, seen := range texts {
		if len(sortedSet(seen)) >= minVariety {
			places = append(places, place)
		}
	}
	return places
}

// difference is how an observation differs from one outcome, in words. Both parts are "" if it does not.
type difference struct{ missing, unexpected string }

func (ch *change) compare(outcome Outcome, varying []string) difference {
	var page difference
	if ch.After != nil {
		page = ch.comparePage(outcome, varying)
	} else if len(outcome.Notices)+len(outcome.Lines) > 0 {
		page.missing = "its reply lacks the text that it had"
	}
	// A browser does not always keep the reply to a script's request.
	replyUnknown := ch.inBrowser && (len(outcome.Reply) == 0 || ch.Reply == "" && !outcome.ReplyIsPage)
	if replyUnknown {
		return page
	}
	missing, unexpected := compareMarks(outcome.Reply, ch.reply, ch.reply, varying, true)
	// A page may give its notice before the reply has come, so the reply counts too. It may then have more fields, and a
	// record's own may differ.
	hasNotice := len(outcome.Notices) > 0 && ch.After != nil
	if hasNotice {
		unexpected = nil
	}
	if outcome.ReplySampled || hasNotice && ch.context.OfRecord && ch.replyError() == "" {
		missing, unexpected = compareSample(outcome.Reply, missing), nil
	}
	if len(unexpected) > 0 && page.unexpected == "" {
		page.unexpected = "its reply has " + quoteMarks(unexpected)
	}
	if missing > 0 && page.missing == "" {
		page.missing = "its reply lacks a field that it had: " + words.Shorten(words.Clean(ch.Reply), maxQuoted)
	}
	return page
}

func (ch *change) comparePage(outcome Outcome, varying []string) difference {
	var d difference
	missing, unexpected := compareMarks(outcome.Notices, ofKind(ch.present, noticeLine), ofKind(ch.appeared, noticeLine), varying, false)
	switch {
	case len(unexpected) > 0:
		d.unexpected = "it says " + quoteMarks(unexpected)
	case len(ch.invalid) > 0 && !outcome.Invalid:
		d.unexpected = "a field is marked as invalid"
	}
	switch {
	case missing > 0:
		d.missing = "the notice that it gave is missing"
	case ch.After.url != "" && !ch.context.fitsRoute(ch.After.url, outcome.Route):
		d.missing = fmt.Sprintf("it has led to %s, and not to %s", pathOf(ch.After.url), outcome.Route)
	}
	if len(outcome.Notices) > 0 {
		return d
	}
	content := ch.compareContent(outcome, varying)
	return difference{missing: cmp.Or(d.missing, content.missing), unexpected: cmp.Or(d.unexpected, content.unexpected)}
}

// compareContent compares a page that gives no notice.
func (ch *change) compareContent(outcome Outcome, varying []string) difference {
	var d difference
	appeared := ofKind(ch.appeared, plainLine)
	if outcome.OnlyControls {
		appeared = append(appeared, ofKind(ch.appeared, controlLine)...)
	}
	missing, unexpected := compareMarks(outcome.Lines, ch.present, appeared, varying, false)
	_, unexpected = compareMarks(outcome.Carried, nil, unexpected, nil, false)
	for _, item := range ofKind(ch.appeared, itemLine) {
		hadList := slices.ContainsFunc(ch.Before.linesOf(itemLine), func(was line) bool { return was.place == item.place })
		if !hadList && !slices.Contains(outcome.Lists, item.place) {
			unexpected = append(unexpected, item)
		}
	}
	if outcome.Sampled {
		missing, unexpected = compareSample(outcome.Lines, missing), nil
	}
	if len(unexpected) > 0 {
		d.unexpected = "it says " + quoteMarks(unexpected)
	}
	if missing > 0 {
		d.missing = "the page lacks a text that followed the write"
	}

	for _, value := range ch.context.Values {
		switch {
		case d.missing != "" || isBlank([]string{value.Text}):
		case slices.Contains(outcome.Gained, value.Slot) && ch.shownMore(value) <= 0 && !ch.isNewlyWhole(value):
			d.missing = fmt.Sprintf("%s has not appeared on the page", quote(value.Text))
		case slices.Contains(outcome.Lost, value.Slot) && ch.shownMore(value) >= 0:
			d.missing = fmt.Sprintf("%s is still on the page", quote(value.Text))
		}
	}
	return d
}

// compareMarks counts the learned texts that are not present, and returns the texts that have appeared and were not learned.
// On a page the words alone count, since a class or a wrapper may change. With byPlace, the place must be the same too.
func compareMarks(learned []string, present, appeared []mark, varying []string, byPlace bool) (missing int, unexpected []mark) {
	same := func(a, b mark) bool {
		samePlace := a.place == b.place
		return a.words == b.words && (samePlace || !byPlace) || samePlace && slices.Contains(varying, a.place)
	}
	for _, stored := range learned {
		if !slices.ContainsFunc(present, func(found mark) bool { return same(parseMark(stored), found) }) {
			missing++
		}
	}
	for _, found := range appeared {
		if !slices.ContainsFunc(learned, func(stored string) bool { return same(parseMark(stored), found) }) {
			unexpected = append(unexpected, found)
		}
	}
	return missing, unexpected
}

// compareSample returns how many texts of a sample are missing, or 0 if at least half of it is there.
func compareSample(learned []string, missing int) int {
	if 2*missing <= len(learned) {
		return 0
	}
	return missing
}

// KeepsInput reports whether a page's fields still hold what was typed, as those of a form that was refused do.
func (p *Page) KeepsInput(c Context) bool {
	return slices.ContainsFunc(c.Values, func(value Value) bool {
		return value.Typed && value.Unsent && value.isDistinct() && slices.ContainsFunc(p.fields, func(field formField) bool {
			return field.value == value.Text
		})
	})
}
