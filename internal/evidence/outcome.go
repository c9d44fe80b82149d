package evidence

import (
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

// Observation is what a write has led to in one run.
type Observation struct {
	// Before and After are the page around the step. Both are nil for a fetch.
	Before, After *Page
	// Reply is the body of the answer to a script's request, or "".
	Reply string
	// Sent has the fields of the request that Reply answers.
	Sent Fields
}

// Outcome is one way in which a site answers when it takes a write. A text is kept as "place:words", two digests.
type Outcome struct {
	// Route is that of the page that follows.
	Route string `json:"route,omitempty"`
	// Notices are the messages that appear. Alert says that one of them had the role of an alert.
	Notices []string `json:"notices,omitempty"`
	Alert   bool     `json:"alert,omitempty"`
	// Invalid says that a field is marked as invalid, as in a test of a form's checks.
	Invalid bool `json:"invalid,omitempty"`
	// Reply has the fields of a JSON reply. If they are many, ReplySampled is set and these are some of them.
	Reply        []string `json:"reply,omitempty"`
	ReplySampled bool     `json:"replySampled,omitempty"`
	// ReplyIsPage says that the browser shows that reply as the page that follows.
	ReplyIsPage bool `json:"replyIsPage,omitempty"`

	// A notice is the site's word on the write. The rest counts only if there is none.

	// Lines are the other texts that appear. If they are many, Sampled is set and these are some of them.
	Lines   []string `json:"lines,omitempty"`
	Sampled bool     `json:"sampled,omitempty"`
	// Lists are the places of the lists that get new items, or that stand on another page to which the write leads.
	Lists []string `json:"lists,omitempty"`
	// Carried has texts of such a page that the page before had too, as in a preview. A later run may find them new.
	Carried []string `json:"carried,omitempty"`
	// OnlyControls says that nothing but links and buttons was new on such a page, so that any other is a doubt.
	OnlyControls bool `json:"onlyControls,omitempty"`
	// Gained and Lost are the slots of the values that the page shows more often, or less often, than before.
	Gained []string `json:"gained,omitempty"`
	Lost   []string `json:"lost,omitempty"`
}

// maxLines is the most texts that a short answer has. Each of those counts. Of a longer answer, which has data that Rote
// knows nothing of, half of a sample must come again.
const maxLines = 10

// mark is a text with its place, both as they are and as evidence keeps them.
type mark struct {
	line
	words string
}

func (m mark) String() string { return m.place + ":" + m.words }

func parseMark(text string) mark {
	place, words, _ := strings.Cut(text, ":")
	return mark{line: line{place: place}, words: words}
}

func marksToStrings(marks []mark) []string {
	var texts []string
	for _, each := range marks {
		if !slices.Contains(texts, each.String()) {
			texts = append(texts, each.String())
		}
	}
	return texts
}

// sample returns at most maxLines texts, spread evenly, and whether there were more.
func sample(texts []string) ([]string, bool) {
	if len(texts) <= maxLines {
		return texts, false
	}
	var some []string
	for i := range maxLines {
		some = append(some, texts[i*len(texts)/maxLines])
	}
	return some, true
}

// change is an observation, sorted for comparing.
type change struct {
	Observation
	context Context
	// inBrowser says that the pages are a browser's, and not made of a reply.
	inBrowser bool
	// replyIsPage says that the reply was taken from the page.
	replyIsPage bool
	wording     wording
	// present has the page's texts after the step, and appeared those that it did not have before.
	present, appeared []mark
	// invalid has the fields that have become so.
	invalid []formField
	reply   []mark
}

func newChange(o Observation, c Context) *change {
	ch := &change{Observation: o, context: c, inBrowser: o.After != nil, wording: newWording(slices.Concat(c.data(), recordTexts(o.Before, c)))}
	ch.takeReplyFromPage()
	ch.readReply()
	if ch.After == nil {
		return ch
	}
	if ch.Before == nil {
		ch.Before = &Page{}
	}

	type seen struct {
		text   string
		notice bool
	}
	before := map[seen]bool{}
	for _, each := range ch.Before.lines {
		before[seen{each.message, each.kind == noticeLine}] = true
		// An item is data, so its words are not worth the time.
		if each.kind != itemLine {
			before[seen{ch.wording.own(each.message), each.kind == noticeLine}] = true
		}
	}
	for _, each := range ch.After.linesOf(plainLine, noticeLine, controlLine, itemLine) {
		own := each.message
		if each.kind != itemLine {
			own = ch.wording.own(each.message)
		}
		if own == "" {
			continue
		}
		found := mark{line: each, words: digest(own)}
		// A record's page has counts of its own, which may be zero.
		if each.kind == noticeLine || each.kind == plainLine && !c.OfRecord {
			found.words = digest(ch.wording.ownWithZeros(each.message))
		}
		ch.present = append(ch.present, found)
		if !before[seen{own, each.kind == noticeLine}] {
			ch.appeared = append(ch.appeared, found)
		}
	}
	for _, field := range ch.After.fields {
		// A form that is emptied after a good write has empty required fields.
		reset := field.problem != "" && field.value == "" && ch.Before.hasFilled(field.label)
		if field.invalid && !reset && !slices.ContainsFunc(ch.Before.fields, func(was formField) bool { return was.invalid && was.label == field.label }) {
			ch.invalid = append(ch.invalid, field)
		}
	}
	return ch
}

// recordTexts returns what the text fields of a record's form hold. A notice may name the record by one of them.
func recordTexts(form *Page, c Context) []string {
	if form == nil || !c.OfRecord {
		return nil
	}
	var texts []string
	for _, field := range form.fields {
		if field.isText && field.value != "" {
			texts = append(texts, field.value)
		}
	}
	return texts
}

func (p *Page) hasFilled(label string) bool {
	return slices.ContainsFunc(p.fields, func(field formField) bool { return field.label == label && field.value != "" })
}

func ofKind(marks []mark, kind lineKind) []mark {
	return slices.DeleteFunc(slices.Clone(marks), func(each mark) bool { return each.kind != kind })
}

// shownMore returns how many more lines have a value after the step than before it.
func (ch *change) shownMore(value Value) int {
	count := func(page *Page) int {
		lines := page.linesWith(value, plainLine, itemLine, controlLine)
		return len(slices.DeleteFunc(lines, func(each line) bool { return each.hasOnlyWithinAnother(value, ch.context.Values) }))
	}
	return count(ch.After) - count(ch.Before)
}

// isNewlyWhole reports whether the page shows a value as a text by itself, and before the step did not. A new item "Report" has
// then appeared, however many texts such as "Report 2024" the last page had.
func (ch *change) isNewlyWhole(value Value) bool {
	isWhole := func(each line) bool { return slices.Contains(each.parts, words.Clean(value.Text)) }
	shows := func(page *Page) bool {
		return slices.ContainsFunc(page.linesOf(plainLine, itemLine, controlLine), isWhole)
	}
	return shows(ch.After) && !shows(ch.Before)
}

// hasOnlyWithinAnother reports whether a line has a value only as a part of a longer one of the run's. When "Report 2024" is
// renamed to "Report", the page has not shown the new name before.
func (l line) hasOnlyWithinAnother(value Value, others []Value) bool {
	spaced := func(text string) string { return " " + strings.Join(words.Split(text), " ") + " " }
	short, text := spaced(value.Text), spaced(l.text)
	rest := text
	for _, other := range others {
		if long := spaced(other.Text); long != short && strings.Contains(long, short) {
			rest = strings.ReplaceAll(rest, long, " | ")
		}
	}
	return rest != text && !strings.Contains(rest, short)
}

// WithOutcome returns the evidence with one more way in which the site takes the write.
func (w Write) WithOutcome(o Observation, c Context) Write {
	w.Outcomes = withKind(w.Outcomes, newChange(o, c).outcome())
	return w
}

func (ch *change) outcome() Outcome {
	outcome := Outcome{ReplyIsPage: ch.replyIsPage}
	if ch.After != nil {
		notices := ofKind(ch.appeared, noticeLine)
		outcome.Route = ch.context.route(ch.After.url)
		outcome.Notices, _ = sample(marksToStrings(notices))
		outcome.Alert = slices.ContainsFunc(notices, func(notice mark) bool { return notice.isAlert })
		outcome.Invalid = len(ch.invalid) > 0
		if len(notices) == 0 {
			ch.addContent(&outcome)
		}
	}
	outcome.Reply, outcome.ReplySampled = sample(marksToStrings(ch.reply))
	return outcome
}

// addContent notes what has changed on a page that gives no notice.
func (ch *change) addContent(outcome *Outcome) {
	lines := ofKind(ch.appeared, plainLine)
	items := ofKind(ch.appeared, itemLine)
	hasNoNewText := len(lines)+len(items) == 0
	if hasNoNewText {
		// All that shows may be that "Close" has become "Reopen".
		lines = ofKind(ch.appeared, controlLine)
	}
	outcome.Lines, outcome.Sampled = sample(marksToStrings(lines))
	if pathOf(ch.Before.url) != pathOf(ch.After.url) && !outcome.Sampled {
		items = ofKind(ch.present, itemLine)
		isNew := func(text string) bool { return slices.Contains(outcome.Lines, text) }
		outcome.Carried, _ = sample(slices.DeleteFunc(marksToStrings(ofKind(ch.present, plainLine)), isNew))
		outcome.OnlyControls = hasNoNewText
	}
	for _, item := range items {
		outcome.Lists = append(outcome.Lists, item.place)
	}
	outcome.Lists = sortedSet(outcome.Lists)

	for _, value := range ch.context.Values {
		if value.Secret || value.Login || !value.isDistinct() {
			continue
		}
		switch more := ch.shownMore(value); {
		case more > 0 && value.Unsent:
			outcome.Gained = append(outcome.Gained, value.Slot)
		case more < 0 && pathOf(ch.Before.url) == pathOf(ch.After.url):
			outcome.Lost = append(outcome.Lost, value.Slot)
		}
	}
}
