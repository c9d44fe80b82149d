package host

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/profile"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/shortcut"
	"github.com/rote/rote/internal/words"
)

// This file finds in a reply where a link or a form leads, and compares that with what the browser asks for.

// link serves a reply's link. Its result is "" at the end of a list.
func (r *replyReader) link(ctx context.Context, call *invocation, given LinkAddress) (any, error) {
	var list *listPage
	if given.Turns {
		read, _ := call.earlier.Last(func(Entry) bool { return true })
		list = read.list
	}
	unread := unreadReply{turns: given.Turns, list: list}
	click, whyNoClick := clickOf(call.step, given.Turns, list)
	if whyNoClick == nil && !given.Turns {
		link := call.step.Link
		unread.guess = func(reply shortcut.Reply) any {
			if address, err := link.Address(click, reply); err == nil {
				return address
			}
			return nil
		}
	}
	return r.serve(ctx, call, given.Served, unread, func(reply shortcut.Reply) (any, error) {
		if whyNoClick != nil {
			return nil, whyNoClick
		}
		address, err := call.step.Link.Address(click, reply)
		if err == nil && address == "" && list.hasNext {
			err = errors.New("the link is not there, and yet the list has a further page")
		}
		if err == nil {
			call.Move = call.step.Moves[0]
		}
		return r.checkLead(call, address, err)
	})
}

// clickOf returns a step as a click on a link. If that turns pages, the list is the one that has just been read.
func clickOf(step *script.Step, turns bool, list *listPage) (shortcut.Click, error) {
	if step.Write || step.SignIn != nil || len(step.Safe)+len(step.Sends) > 0 || saysChange(step.Do) {
		return shortcut.Click{}, errMayChange
	}
	click := shortcut.Click{Turns: turns, Matches: step.Matches}
	for _, move := range step.Moves {
		if move.Method != browser.Click || !isPlain(move) {
			return shortcut.Click{}, errors.New("the step is more than a click on a link")
		}
		click.Targets = append(click.Targets, &move.Target)
	}
	if turns {
		if list == nil {
			return shortcut.Click{}, errors.New("no list has just been read, whose pages the link could turn")
		}
		click.Beside = list.strangers
	}
	return click, nil
}

// saysChange reports whether the words of a click suggest that it changes the site, though it has not been seen to.
func saysChange(instruction string) bool {
	return cues.Change.In(words.Unslotted(instruction))
}

// isPlain reports whether a move has no second part, meets no dialog and opens no tab.
func isPlain(move action.Move) bool {
	return move.Then == nil && len(move.Questions) == 0 && (move.Effect == nil || !move.Effect.Tab)
}

// form serves a reply's form.
func (r *replyReader) form(ctx context.Context, call *invocation, given FormAddress) (any, error) {
	return r.serve(ctx, call, given.Served, unreadReply{isForm: true}, func(reply shortcut.Reply) (any, error) {
		address, err := call.step.Form.Address(reply)
		if err == nil {
			call.filledIn = r.actsFor(call.step.Form, given.Vars)
		}
		return r.checkLead(call, address, err)
	})
}

// actsFor returns the acts by which the browser would have entered some values in a form.
func (r *replyReader) actsFor(form *shortcut.Form, values words.Vars) (acts []Entry) {
	for _, name := range slices.Sorted(maps.Keys(form.Steps)) {
		if step := r.steps.file.Step(form.Steps[name]); step != nil && len(step.Moves) > 0 {
			act := Entry{StepID: step.ID, Move: step.Moves[0], vars: words.Vars{}}
			for _, slot := range words.Slots(act.Move.Argument) {
				act.vars[slot] = values[name]
			}
			acts = append(acts, act)
		}
	}
	return acts
}

// checkLead gives a call the address that it has found, unless opening that may change the site.
func (r *replyReader) checkLead(call *invocation, address string, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	if r.env.namer().MayChange(address) {
		return nil, errMayChange
	}
	call.leftPage = true
	return address, nil
}

// referrerOf returns the page whose link or form has led to an address of its own origin, as a browser would name it, or "".
func (r *replyReader) referrerOf(address string) string {
	page, err := url.Parse(r.referrer.page)
	if err != nil || address != r.referrer.leadsTo || script.OriginOf(address) != script.OriginOf(r.referrer.page) {
		return ""
	}
	page.User, page.Fragment = nil, ""
	return page.String()
}

// SkippedSteps reports whether the script has opened a page by a shortcut, in the place of the steps that lead there.
func (l Log) SkippedSteps() bool {
	return l.Has(func(entry Entry) bool { return entry.byShortcut && entry.Err == nil })
}

// leaveShortcut is told of each call that uses the page. Such a call opens the page that a shortcut has led to, or else is
// the first of the steps that the script falls back on.
func (l *live) leaveShortcut(call *invocation) {
	if len(l.replies.unread) > 0 {
		l.site.recordsExchanges = true
		if l.site.page != nil {
			l.site.page.RecordExchanges()
		}
	}
	last, _ := call.earlier.Last(func(Entry) bool { return true })
	if !IsShortcut(last.Call) {
		return
	}
	if opens, ok := call.Call.(Goto); ok && last.Result == opens.URL {
		call.byShortcut = true
		return
	}
	// A site may keep the shortcut's search in a cookie, and would then show the steps another first page. A session's cookies
	// must stay, since the site may have renewed them.
	onlyShortcut := !call.earlier.Has(func(entry Entry) bool { return !IsShortcut(entry.Call) })
	if onlyShortcut && l.site.page == nil && len(l.site.initial.Hosts()) == 0 {
		l.site.jar = profile.Jar{State: l.site.initial}
	}
}

// lookBeforeAct keeps what a shortcut may learn from: the page as it was served, and for a link as it is rendered.
func (l *live) lookBeforeAct(ctx context.Context, call *invocation, move action.Move) {
	_, isCompared := l.replies.unread[call.StepID]
	records := l.site.recordsExchanges && call.options.learn && !call.isWrite() && move.Method != browser.Fill
	if !isCompared && !records {
		return
	}
	ctx, cancel := l.env.WithStepTimeout(ctx)
	defer cancel()
	page := l.site.page
	if move.Target.Role == "link" {
		call.clickedOn, _ = page.Snapshot(ctx, action.Scope{}, false) // Without it nothing is learned.
	}
	if !records {
		return
	}
	call.actedAt = page.URL()
	call.Exchanges = slices.DeleteFunc(page.Exchanges(ctx, false), func(each browser.Exchange) bool {
		return !each.Navigation && !shortcut.SameAddress(each.URL, call.actedAt)
	})
	for i, each := range call.Exchanges {
		call.Exchanges[i].Reply = page.ReplyTo(ctx, each.Request)
	}
}

// addressAskedBy returns that of the page which an act has asked for, if that was its first request to the site and it has sent
// nothing. A page's script may make that request in the browser's place.
func (l *live) addressAskedBy(call *invocation) string {
	sent, reads := l.gate.ledger.Requests(call.attempt)
	reads = slices.DeleteFunc(slices.Clone(reads), func(read browser.Request) bool { return read.ThirdParty || read.Beacon })
	if len(sent) > 0 || len(reads) == 0 || l.gate.ledger.Wrote(call.attempt) {
		return ""
	}
	first := reads[0]
	isPage := first.Navigation && call.leftPage || shortcut.SameAddress(first.URL, call.address)
	if first.Method != http.MethodGet || !isPage {
		return ""
	}
	return first.URL
}

// compareAct is told of each act that has not failed. It learns the link or the form that a reply could not give, if the act has
// shown where that leads.
func (l *live) compareAct(ctx context.Context, call *invocation, done bool) {
	if done {
		call.ledTo = l.addressAskedBy(call)
	} else if len(call.step.Moves) > 0 {
		l.observe(ctx)
		l.lookBeforeAct(ctx, call, call.step.Moves[0])
	}
	replies := l.replies
	for id, unread := range replies.unread {
		if unread.isForm && call.ledTo != "" {
			if form, err := unread.step.Form.Confirmed(unread.Reply, call.ledTo); err == nil {
				unread.step.Form = form
				replies.confirm(ctx, unread)
				delete(replies.unread, id)
			}
		}
	}

	unread, ok := replies.unread[call.StepID]
	if !ok || call.clickedOn == nil || !unread.isOf(call.vars, call.clickedOn.URL) {
		return
	}
	delete(replies.unread, call.StepID)
	// The step may have been healed, or have got its first move, since the reply was read.
	click, err := clickOf(call.step, unread.turns, unread.list)
	if err != nil || done && call.ledTo == "" {
		return
	}
	if link, err := call.step.Link.Confirmed(click, unread.Reply, call.clickedOn, call.ledTo); err == nil {
		call.step.Link = link
		replies.confirm(ctx, unread)
	}
}
