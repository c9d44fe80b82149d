package lists

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/words"
)

// textsBefore is the number of texts before a list that can be about it. Evidence keeps more, since those move nearer when
// one is missing.
const textsBefore = 5

// Notice quotes a text beside a list by which its items may be others than were asked for, as under "Nothing found, but you
// may like". It returns "" if there is none.
func (e *Evidence) Notice(s *Surroundings) string {
	if notices := e.notices(s); len(notices) > 0 {
		return quote(notices[0])
	}
	return ""
}

func (e *Evidence) notices(s *Surroundings) (notices []*part) {
	for _, counter := range e.Counters {
		if p, number := s.read(counter); p != nil && number == 0 {
			notices = append(notices, p)
		}
	}
	above := atMost(textsBefore, only(s.before, isText))
	echoLost := e.Echoes && !slices.ContainsFunc(s.items, func(item *dom.Node) bool { return s.sought.isIn(item.Text()) })
	appeared := 0
	for _, changed := range s.changes(s.textsBeside(), e.Texts) {
		isAbove := slices.Contains(above, changed.part) && !changed.node.Peripheral() && !s.isInOtherList(changed.part)
		statesCount := slices.ContainsFunc(countsIn(s.sought.blank(changed.text)), func(number int) bool { return number >= len(s.items) })
		var isNotice bool
		switch {
		case !changed.reworded && changed.isAlarm():
			isNotice = true
		case !isAbove || statesCount && !echoLost:
		case e.Divided && !echoLost && !s.sought.typed && s.headsFirstSection(changed.part):
		case changed.reworded && s.sought.isAllIn(s.items):
		case changed.reworded:
			speaksOfSearch := s.sought.isIn(changed.text) && IsSentence(changed.text)
			isNotice = echoLost || speaksOfSearch || s.sought.typed && (changed.isHeading() || IsSentence(changed.text))
		default:
			appeared++
			isNotice = echoLost || appeared > 1 || changed.isHeading() || IsSentence(changed.text) || s.sought.isIn(changed.text)
		}
		if isNotice {
			notices = append(notices, changed.part)
		}
	}
	return notices
}

// headsFirstSection reports whether a text stands just before the items, and is a heading like those between them.
func (s *Surroundings) headsFirstSection(p *part) bool {
	return p == s.before[0] && slices.ContainsFunc(s.subheadings, func(other *part) bool { return other.node.Tag == p.node.Tag && p.isHeading() })
}

// isInOtherList reports whether a text is the data of another list or table, which may have any length.
func (s *Surroundings) isInOtherList(p *part) bool {
	item := p.node.Closest("li", "td", "th", "dt", "dd")
	return item != nil && len(s.items) > 0 && !s.items[0].Inside(item.Parent)
}

// OtherContent digests the worded texts outside of the list, without those that may belong to its pager.
func (s *Surroundings) OtherContent() string {
	pageNumber := s.PageNumber()
	var texts []string
	for _, p := range s.all {
		isPager := p.node.Closest("nav") != nil || p.control && len(words.Split(p.text)) < 2
		mayCountPages := len(countsIn(p.text)) > 1 || slices.Contains(countsIn(p.text), pageNumber)
		if p.showsWords() && !isPager && (s.isInOtherList(p) || !p.control && !mayCountPages) {
			texts = append(texts, p.text)
		}
	}
	return words.Digest(texts...)
}

var endsSentence = regexp.MustCompile(`[.!?。！？…]$`)

// IsSentence tells a text that says something from a label. Chinese, Japanese and Thai have no spaces to count words by.
func IsSentence(text string) bool {
	const leastWords, leastUnspaced = 3, 6
	unspaced := 0
	for _, r := range text {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			unspaced++
		}
	}
	return endsSentence.MatchString(text) || len(words.Split(text)) >= leastWords || unspaced >= leastUnspaced
}

// isAlarm reports whether a text is marked up or worded as a failure.
func (p *part) isAlarm() bool {
	const wrappers = 3
	if p.control || len(p.texts) == 0 {
		return false
	}
	depth := 0
	for n := range p.texts[0].Parent.Up() {
		style := strings.Join(words.Split(n.Attrs["class"]+" "+n.Attrs["id"]), " ")
		if n.Attrs["role"] == "alert" || depth < wrappers && cues.ErrorStyle.In(style) {
			return true
		}
		depth++
	}
	return cues.LoadFailed.In(p.text)
}

// Alarm quotes a text that is marked up or worded as a failure, and that was not beside the list when it was learned. It
// returns "" if there is none. The evidence may be nil.
func (e *Evidence) Alarm(s *Surroundings) string {
	for _, p := range s.all {
		if p.isAlarm() && !p.node.Peripheral() && p.text != s.page.Title && (e == nil || !hasWording(e.Texts, s.markOf(p))) {
			return quote(p)
		}
	}
	return ""
}

// Emptiness is what a page says of a list that has no items.
type Emptiness struct {
	// Counted says that every text which had the number of items now has 0.
	Counted bool
	// Loading says that a spinner has appeared, or some other figure with no text in the list's place.
	Loading bool
	// Unexplained quotes a new text that may say that the search has failed, whatever is counted. Otherwise it is "".
	Unexplained string
	// Notice quotes a text that has appeared in the list's place, or is "". It may say that there is nothing, or that the
	// list has failed to load.
	Notice string
	// Unchanged says that the page has nothing new at all, so the items have not moved elsewhere.
	Unchanged bool
}

// Emptiness compares a page on which a list has no items with the one on which it was learned.
func (e *Evidence) Emptiness(s *Surroundings) (emptiness Emptiness) {
	for _, counter := range e.Counters {
		p, number := s.read(counter)
		if p != nil && number > 0 && !p.control {
			return Emptiness{Notice: quote(p), Loading: e.hasNewFigure(s, func(f *figure) bool { return f.spins })}
		}
		emptiness.Counted = emptiness.Counted || p != nil && number == 0
	}
	if placeholders := e.placeholders(s); len(placeholders) > 0 {
		emptiness.Notice = quote(placeholders[0])
		emptiness.Unexplained = e.unexplained(s, placeholders)
	}
	// A picture that comes with a text or a count is rather the page's way to show that there is nothing.
	isSilent := emptiness.Notice == "" && !emptiness.Counted
	emptiness.Loading = e.hasNewFigure(s, func(f *figure) bool { return f.spins || f.adjacent && isSilent })
	emptiness.Unchanged = emptiness.Notice == "" && len(s.all) <= e.Size
	return emptiness
}

// unexplained quotes the first of some new texts that is neither data nor a count of 0. If one repeats what was searched for,
// they are the search's answer, and it returns "".
func (e *Evidence) unexplained(s *Surroundings, placeholders []*part) string {
	isAnswer := func(p *part) bool { return s.sought.isIn(p.text) && !p.isHeading() }
	if slices.ContainsFunc(placeholders, isAnswer) && !slices.ContainsFunc(placeholders, func(p *part) bool { return cues.Outage.In(p.text) }) {
		return ""
	}
	changes := s.changes(s.textsBeside(), e.Texts)
	for _, p := range placeholders {
		isData := !IsSentence(p.text) && slices.Contains(changes, change{part: p, reworded: true})
		if !isData && p.showsWords() && !slices.Equal(countsIn(p.text), []int{0}) {
			return quote(p)
		}
	}
	return ""
}

// placeholders returns the new texts at the place of a list that has no items.
func (e *Evidence) placeholders(s *Surroundings) (found []*part) {
	if s.before == nil && s.after == nil {
		return e.textsInPlace(s)
	}
	near := slices.Concat(atMost(textsAfter, only(s.after, isText)), atMost(textsBefore, only(s.before, isText)))
	for _, changed := range s.changes(s.textsBeside(), e.Texts) {
		isName := changed.reworded && changed.isHeading()
		if slices.Contains(near, changed.part) && !isName && !changed.node.Peripheral() {
			found = append(found, changed.part)
		}
	}
	return found
}

// textsInPlace returns the new texts of a page from which the list has gone, from the last one on that stood before it.
func (e *Evidence) textsInPlace(s *Surroundings) (found []*part) {
	texts := only(s.all, func(p *part) bool { return isText(p) && !p.floating && !p.node.Peripheral() })
	for _, known := range parseMarks(e.Texts) {
		last := slices.IndexFunc(texts, func(p *part) bool { return s.markOf(p) == known })
		if last < 0 {
			continue
		}
		for _, p := range atMost(textsAfter, texts[last+1:]) {
			if hasWording(e.Texts, s.markOf(p)) {
				break
			}
			found = append(found, p)
		}
		break
	}
	return found
}

// Nothing is how a page says that it has found nothing, as a model has confirmed it.
type Nothing struct {
	// Notices has the marks of the texts that say so.
	Notices string `json:"notices"`
	// Size bounds the number of the page's texts. It is 0 if the page shows other items there, which may be any number.
	Size int `json:"size,omitempty"`
	// Spinners is the number of figures that looked like signs of loading even so.
	Spinners int `json:"spinners,omitempty"`
}

func (s *Surroundings) spinners() int {
	return len(only(s.figures, func(p *part) bool { return p.figure.spins }))
}

// RecordNothing returns the notices by which a page differs from the one that had the list, or nil if there are none.
func (e *Evidence) RecordNothing(s *Surroundings) *Nothing {
	notices, size := e.notices(s), 0
	if len(s.items) == 0 {
		notices, size = e.placeholders(s), len(only(s.all, isText))
	}
	// A counter's mark is the same whatever it counts.
	notices = only(notices, func(p *part) bool { return !hasWording(e.Texts, s.markOf(p)) })
	if len(notices) == 0 {
		return nil
	}
	return &Nothing{Notices: s.marksOf(notices), Size: size, Spinners: s.spinners()}
}

// IsOn reports whether a page says in the same way that it has found nothing.
func (n *Nothing) IsOn(page *dom.Page, vars words.Vars) bool {
	s := Around(page, nil, nil, vars)
	texts := only(s.all, isText)
	if n.Size > 0 && (len(texts) > n.Size || s.spinners() > n.Spinners) {
		return false
	}
	present := map[mark]bool{}
	for _, p := range texts {
		if p.isAlarm() && !hasWording(n.Notices, s.markOf(p)) && !p.node.Peripheral() && p.text != page.Title {
			return false
		}
		present[s.markOf(p)] = true
	}
	notices := parseMarks(n.Notices)
	return len(notices) > 0 && !slices.ContainsFunc(notices, func(m mark) bool { return !present[m] })
}
