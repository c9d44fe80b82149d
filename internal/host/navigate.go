package host

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/evidence"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/writes"
)

// navigation is a step that has no element, once its arguments have been checked.
type navigation func(ctx context.Context, wait browser.Wait) (browser.Effect, error)

// navigate serves page.goto, page.back, page.reload, page.scroll and page.close_tab.
func (l *live) navigate(ctx context.Context, call *invocation) error {
	navigation, err := l.navigationOf(call.Call, call.earlier)
	if err != nil {
		return err
	}
	if _, hasPage := call.earlier.Last(func(entry Entry) bool { return entry.Received }); hasPage {
		l.rememberPage(ctx, call)
	}
	if err := l.beforeInput(ctx, call, writes.Input{Learning: call.options.learn}); err != nil {
		return err
	}
	l.site.login = l.site.login.after(action.Move{})

	bounded, cancel := l.env.WithStepTimeout(ctx)
	defer cancel()
	wait := navigationWait(call)
	var asked []string
	wait.Answer = l.answerOnLoad(call, &asked)
	effect, err := navigation(bounded, wait)
	call.Received = true
	call.Write = call.isWrite()
	_, scrolls := call.Call.(Scroll)
	call.leftPage = !scrolls
	if err != nil {
		return l.questionDoubt(call, err, &call.step.Questions)
	}
	if len(asked) > 0 {
		call.step.Questions = append(call.step.Questions, asked...)
		l.steps.keep(call.step)
	}
	if !call.options.learn {
		return nil
	}
	// Where these steps lead depends on the address, which may be any value. So only what need not be waited for is kept.
	call.step.Effect = &browser.Effect{Spare: effect.Spare, Endless: effect.Endless, Failing: effect.Failing}
	l.steps.keep(call.step)
	return l.classify(ctx, call)
}

// answerOnLoad returns how a step with no element answers a dialog's question. It accepts a new one only until the script
// has had a good run, and then adds its ID to a list.
func (l *live) answerOnLoad(call *invocation, added *[]string) func(string) (bool, string, error) {
	acceptsNew := call.options.learn || !l.steps.hadGoodRun
	known := slices.Clone(call.step.Questions)
	return func(question string) (bool, string, error) {
		id := evidence.QuestionID(question, l.env.Params)
		switch {
		case slices.Contains(known, id):
		case acceptsNew:
			*added = append(*added, id)
		default:
			return false, "", &action.NewQuestion{Text: question, ID: id}
		}
		return true, "", nil
	}
}

func (l *live) navigationOf(call Call, earlier Log) (navigation, error) {
	page := l.site.page
	switch call := call.(type) {
	case Goto:
		address := l.standIns.revealEscaped(call.URL, template.Quoted.Apply)
		whole, err := browser.Address(address)
		if err != nil {
			return nil, &action.BadCall{Cause: err}
		}
		if err := l.env.Secrets.PermitRequest(whole, address); err != nil {
			return nil, err
		}
		return func(ctx context.Context, wait browser.Wait) (browser.Effect, error) {
			wait.Referrer = l.replies.referrerOf(call.URL)
			return page.Goto(ctx, address, wait)
		}, nil
	case Scroll:
		if err := browser.CheckDirection(call.Direction); err != nil {
			return nil, err
		}
		return func(ctx context.Context, wait browser.Wait) (browser.Effect, error) {
			wait.Careful = true // A page reacts to scrolling a frame or two later.
			return page.Scroll(ctx, call.Direction, wait)
		}, nil
	case Reload:
		if l.wasOpenedByWrite(page.URL(), earlier) {
			return nil, &action.BadCall{Cause: errReloadWrites}
		}
		return page.Reload, nil
	case CloseTab:
		return func(ctx context.Context, _ browser.Wait) (browser.Effect, error) {
			return browser.Effect{}, page.CloseTab(ctx, call.Number-1)
		}, nil
	}
	return page.Back, nil
}

var errReloadWrites = errors.New("opening this page was a write, which a reload would repeat; open another address instead")

// wasOpenedByWrite reports whether asking for an address has changed the site, as following a link to /delete?id=7 does.
// The browser itself refuses to send a form again.
func (l *live) wasOpenedByWrite(address string, earlier Log) bool {
	address, _, _ = strings.Cut(address, "#")
	return earlier.Has(func(entry Entry) bool {
		if entry.attempt == nil || !l.gate.ledger.Wrote(entry.attempt) {
			return false
		}
		sent, reads := l.gate.ledger.Requests(entry.attempt)
		return len(sent) == 0 && slices.ContainsFunc(reads, func(read browser.Request) bool {
			return read.Navigation && !read.Redirected && read.URL == address
		})
	})
}

func navigationWait(call *invocation) browser.Wait {
	wait := browser.Wait{Careful: call.options.careful}
	switch {
	case call.options.learn:
		wait.Assumed = true
	case call.step.Effect != nil:
		wait.Learned = call.step.Effect
	default:
		wait.Learned = &browser.Effect{}
		wait.Assumed = true
	}
	return wait
}
