package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/words"
	"github.com/rote/rote/internal/writes"
)

// A list that had one page when it was learned may have several on a rerun. If the script turns the pages itself, by collect
// or in a loop, the host sees to it that the script does not stop early. Otherwise the host follows the pager.

// listPage is what an extraction has seen of its list's pages.
type listPage struct {
	// Rows has a digest of all that each item shows, and Number is the page's own, or 0. With the Address, they tell collect
	// whether it has seen the page before.
	Rows    []string `json:"rows"`
	Number  int      `json:"number"`
	Address string   `json:"address"`

	// hasNext says that a control surely leads to a further page, and strangers names those that were never seen.
	hasNext   bool
	strangers []string
	// otherContent is a digest of the page's other lists and texts.
	otherContent string
	// unread is the doubt of a list that may go on, if it was left to the script to turn the page.
	unread *action.Miss
}

// readPages deals with the lists of an extraction that may go on, and returns the whole value.
func (l *live) readPages(ctx context.Context, call *invocation, extract action.Extract, extracted action.Extracted) (any, error) {
	value := extracted.Value
	call.gathered = slices.ContainsFunc(extracted.Lists, func(read action.ReadList) bool { return read.Gathered })
	if len(extracted.Lists) > 0 {
		call.list = describePage(extracted.Lists[0], extracted.Page.URL)
		if err := l.checkTurn(call); err != nil {
			return nil, err
		}
	}
	for _, read := range extracted.Lists {
		switch {
		case read.More == nil || call.Call.(Extract).Collects:
			continue
		case l.turnsPagesItself(ctx, call):
			call.list.unread = read.Miss(errors.New("the script has not turned the page"))
			continue
		case read.More.Next == nil || l.site.turnBack != nil:
			return nil, read.Miss(errors.New("learn the task with a value that has several"))
		}
		paged, err := l.followPager(ctx, call, extract, read)
		if err != nil {
			return nil, err
		}
		value = extract.Schema.Shape.Tidy(read.List.Replace(value, paged.Rows))
		l.site.turnBack = paged.TurnBack
		call.gathered, call.list = true, nil
		call.outcome = Repaired
		call.reason = fmt.Sprintf("%s now goes on, and was read to its end", read.List.Subject())
	}
	return value, nil
}

func describePage(read action.ReadList, address string) *listPage {
	around := read.List.Around()
	page := &listPage{Rows: []string{}, Number: around.PageNumber(), Address: words.Digest(address)}
	for _, row := range read.Rows {
		page.Rows = append(page.Rows, row.Identity)
	}
	page.otherContent = around.OtherContent()
	page.hasNext = around.SureNext() != nil
	page.strangers = read.List.Evidence().Strangers(around)
	return page
}

// checkTurn doubts a list that is as it was before its page was turned, while another list has changed.
func (l *live) checkTurn(call *invocation) error {
	last, _ := call.earlier.Last(func(entry Entry) bool { return entry.StepID == call.StepID })
	if last.list == nil || !hasTurnedPage(call.earlier, call.StepID) {
		return nil
	}
	act, _ := call.earlier.Last(func(Entry) bool { return true })
	step := l.steps.file.Step(act.StepID)
	isPager := call.Call.(Extract).Collects || step != nil && step.TurnsPages
	if isPager && slices.Equal(last.list.Rows, call.list.Rows) && last.list.otherContent != call.list.otherContent {
		return &action.Miss{Reason: "the control for the next page has turned another list, and not this one", DataProblem: true}
	}
	return nil
}

var errPagerWrites = errors.New("the control for the next page sends a request that could change the site")

// followPager reads a list's further pages, while the gate refuses every write.
func (l *live) followPager(ctx context.Context, call *invocation, extract action.Extract, read action.ReadList) (action.Paged, error) {
	if err := l.forbidWrites(ctx, call); err != nil {
		return action.Paged{}, err
	}
	return l.site.page.ReadPages(ctx, extract, read)
}

func (l *live) forbidWrites(ctx context.Context, call *invocation) error {
	return l.beforeInput(ctx, call, writes.Input{Learning: true, Check: func(browser.Request) error { return errPagerWrites }})
}

// returnToFirstPage undoes the following of a pager, before a call that depends on the page.
func (l *live) returnToFirstPage(ctx context.Context, call *invocation) error {
	turnBack := l.site.turnBack
	l.site.turnBack = nil
	if _, leaves := call.Call.(Goto); turnBack == nil || leaves {
		return nil
	}
	// Its requests are not those of the call, which may be a write.
	turning := newInvocation(Back{}, &script.Step{Do: "return to the list's first page"}, call.earlier)
	defer l.gate.track(call)
	if turning.Err = l.forbidWrites(ctx, turning); turning.Err == nil {
		turning.Err = turnBack(ctx)
	}
	l.gate.end(turning)
	return turning.Err
}

// turnsPagesItself reports whether the script reads this list page by page: it has just come from an earlier page by one
// step, or the call stands in a loop that counts or goes on until something happens.
func (l *live) turnsPagesItself(ctx context.Context, call *invocation) bool {
	if hasTurnedPage(call.earlier, call.StepID) {
		return true
	}
	code, err := script.ParseCode(ctx, l.env.Parser, l.steps.file)
	return err == nil && code.MayTurnPages(call.Line)
}

// hasTurnedPage reports whether a log ends with a step's extraction and one act after it.
func hasTurnedPage(log Log, stepID string) bool {
	var last []Entry
	for entry := range log.Backward() {
		if last = append(last, entry); len(last) == 2 {
			_, acted := last[0].Call.(Act)
			return acted && entry.StepID == stepID
		}
	}
	return false
}

// checkLastPage is for an optional act that has found no element. If the act turns the pages of the list that was just read,
// and that list goes on, the control has been renamed, and the act has missed.
func (l *live) checkLastPage(call *invocation) error {
	read, _ := call.earlier.Last(func(Entry) bool { return true })
	given, _ := call.Call.(Act)
	if read.list == nil || !given.Collects && !call.step.TurnsPages {
		return nil
	}
	if read.list.hasNext {
		return &action.Miss{Reason: "the control is not there, and yet the list has a further page", Absent: true}
	}
	// On a later page the control has just worked, and others are new anyway.
	turned := call.earlier.Has(func(entry Entry) bool { return entry.StepID == call.StepID && entry.Result == true })
	if len(read.list.strangers) > 0 && !turned {
		return &action.Miss{Reason: fmt.Sprintf("the control is not there, but %s is new, and may have taken its place", read.list.strangers[0]), Absent: true}
	}
	return nil
}

// noteTurn marks the act that has led from one page of a list to the next, which an extraction has just read.
func (l *live) noteTurn(call *invocation) {
	if !hasTurnedPage(call.earlier, call.StepID) || call.list == nil || call.Call.(Extract).Collects {
		return
	}
	act, _ := call.earlier.Last(func(Entry) bool { return true })
	if step := l.steps.file.Step(act.StepID); step != nil && !step.TurnsPages && len(act.vars) == 0 {
		step.TurnsPages = true
		l.steps.keep(step)
	}
}

// unreadPages returns the doubt of a list that went on, and of which the script has read no further page, or nil.
func (l Log) unreadPages() error {
	reads := map[string]int{}
	for entry := range l.Backward() {
		reads[entry.StepID]++
	}
	for entry := range l.Backward() {
		if entry.list != nil && entry.list.unread != nil && reads[entry.StepID] == 1 {
			return fmt.Errorf("%s: %w", entry.Do, entry.list.unread)
		}
	}
	return nil
}

// pageReport is what collect is told after it has read a page.
type pageReport struct {
	// Calls is the number that the script has made so far.
	Calls int `json:"calls"`
	// Page is nil if the list was not read from a page.
	Page *listPage `json:"page"`
}

// lastListPage reports on the first list that was read after so many calls.
func (l Log) lastListPage(since int) pageReport {
	report := pageReport{Calls: l.Len()}
	for entry := range l.Backward() {
		if entry.Index < since {
			break
		}
		if entry.list != nil {
			report.Page = entry.list
		}
	}
	return report
}
