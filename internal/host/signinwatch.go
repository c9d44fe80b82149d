package host

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/signin"
	"github.com/rote/rote/internal/profile"
	"github.com/rote/rote/internal/script"
)

// checkSignIn is told of each call that has been done. It returns an error if the run is not signed in as it must be.
func (l *live) checkSignIn(ctx context.Context, call *invocation) error {
	state := &l.site.signIns
	if fetch, isFetch := call.Call.(Fetch); isFetch && l.tagged(string(fetch.Body)) != string(fetch.Body) || l.site.login != NoPassword {
		state.sentPassword = true
	}
	if is[*restart](call.Err) || is[*LoginNeeded](call.Err) {
		return nil
	}
	if miss := MissOf(call.Err); miss != nil {
		return l.explainLastMiss(call, miss)
	}
	if call.Received || call.page != nil {
		state.justSkipped = false
	}
	if call.step.SignIn.Is(script.EndsSignIn) && call.Err == nil {
		if err := l.checkRefusal(ctx, call); err != nil {
			return err
		}
		return l.checkLanding(ctx, call)
	}
	return l.checkSignedIn(ctx, call)
}

// checkSignedIn looks at the page that a call has opened or read. A site may show its pages to anyone, with less on them,
// so a session that has ended is looked for even if no step misses.
func (l *live) checkSignedIn(ctx context.Context, call *invocation) error {
	state := &l.site.signIns
	relies := l.reliesOnSession() && !call.options.learn
	// A proof has no profile either, and starts from the state of the run that it proves.
	isVisitor := l.env.Profile == nil && l.env.Session == nil && len(l.site.initial.Hosts()) == 0
	if relies && isVisitor && !state.sentPassword {
		return l.stop(errNoProfile)
	}
	if !relies && !l.learnsSession(call) || state.sentPassword || l.env.Profile == nil {
		return nil
	}
	if read, isRead := call.Call.(ExtractReply); isRead && relies && call.Err == nil {
		return l.checkReadReply(call, read)
	}
	page := l.pageOf(ctx, call)
	if page == nil {
		return nil
	}
	origin, signedOut := l.signedOutOn(page)
	_, isGoto := call.Call.(Goto)
	isTurnedAway := isGoto && l.site.page.WasUnauthorized()
	if !relies {
		state.sawSignedOut = state.sawSignedOut || signedOut
		asksForPassword := !l.knowsFormOf(page) && signin.AsksForPassword(page)
		call.offers = signin.OffersOn(page, "")
		call.inSession = !signedOut && !isTurnedAway && !asksForPassword && l.site.initial.Has([]string{profile.HostOf(page.URL)})
		if readsPage(call.Call) && (call.Err != nil || l.gate.ledger.HasWritten() || l.env.Session != nil) {
			call.inSession = false
		}
		if call.inSession && (isGoto || readsPage(call.Call)) {
			l.learnContrast(ctx, call, page)
		}
		return nil
	}
	_, isFetch := call.Call.(Fetch)
	hasWays := slices.ContainsFunc(l.steps.file.Steps, func(step *script.Step) bool { return len(step.Ways) > 0 })
	isShortcut := isFetch && (hasWays || IsShortcut(call.Call))
	seemsSignedOut := l.seemsSignedOut(page)
	switch {
	case call.Err == nil && l.gate.ledger.HasWritten():
		return nil // The script may have signed out on purpose.
	case (call.step.InSession || isShortcut && l.steps.file.NeedsSession()) && l.hasOtherAccountThan(l.originOfLogin(page)):
		return l.stop(errOtherAccount)
	case isShortcut && (signedOut || seemsSignedOut || mayShowVisitor(l.steps.file, page)):
		return ErrSignedOut // The script goes on with the browser, whose page decides.
	case signedOut:
		return l.signInAgain(call, origin)
	case call.step.InSession && seemsSignedOut:
		return ErrSignedOut
	case call.step.InSession && isTurnedAway:
		return l.signInAgain(call, l.originOfLogin(page))
	case isFetch || !l.showsVisitor(ctx, call, page):
	case l.knowsFormOf(page):
		return l.signInAgain(call, l.originOfLogin(page))
	default:
		return l.stop(errVisitorsPage)
	}
	return nil
}

// learnsSession reports whether a call may show that its step relies on a session of the profile's.
func (l *live) learnsSession(call *invocation) bool {
	isNew := call.options.learn || !l.steps.hadGoodRun && !l.reliesOnSession()
	return isNew && l.env.Profile != nil && len(l.site.initial.Hosts()) > 0 && !l.site.signIns.sentPassword
}

// readsPage reports whether a call takes values from the browser's page.
func readsPage(call Call) bool {
	switch call.(type) {
	case Extract, PageText:
		return true
	}
	return false
}

func (l *live) reliesOnSession() bool {
	return len(l.site.signIns.skipped) > 0 || l.steps.file.NeedsSession()
}

// knowsFormOf reports whether the profile has a sign-in at a page's host. It has none for a login that was made by hand, or imported.
func (l *live) knowsFormOf(page *dom.Page) bool {
	return l.originOfLogin(page) != ""
}

// originOfLogin returns that of the profile's sign-in at a page's host, or "".
func (l *live) originOfLogin(page *dom.Page) string {
	for origin, login := range l.site.initial.Logins {
		if slices.Contains(login.Hosts, profile.HostOf(page.URL)) {
			return origin
		}
	}
	return ""
}

// seemsSignedOut reports whether a page asks for a password, or offers a sign-in as none of the script's pages did in a
// session. Where the profile knows the site's form, that decides instead.
func (l *live) seemsSignedOut(page *dom.Page) bool {
	return !l.knowsFormOf(page) && (signin.AsksForPassword(page) || !l.knowsOffers(signin.OffersOn(page, "")))
}

// knowsOffers reports whether one of the script's pages has made these offers in a session.
func (l *live) knowsOffers(offers signin.Offers) bool {
	return slices.ContainsFunc(l.steps.file.Steps, func(step *script.Step) bool { return !offers.Exceed(step.Offers) })
}

// offersSignIn reports whether a page asks for a password, or has a link at its edges that seems to lead to a sign-in.
func offersSignIn(page *dom.Page) bool {
	return signin.AsksForPassword(page) || len(signin.OffersOn(page, "")) > 0
}

// pageOf returns the page that a call has opened or read, or nil.
func (l *live) pageOf(ctx context.Context, call *invocation) *dom.Page {
	switch call.Call.(type) {
	case Goto, PageText:
		return l.look(ctx)
	case Extract:
		if call.page != nil && call.page.Confined {
			return l.look(ctx)
		}
		return call.page
	}
	if reply := call.Reply(); reply != nil && !call.Received && strings.Contains(reply.Headers["content-type"], "html") {
		page, _ := dom.Parse(bytes.NewReader(reply.Body), reply.URL) // A reply that is no page tells nothing.
		return page
	}
	return nil
}

// signedOutOn returns the origin of a sign-in of the profile's that a page shows to have ended.
func (l *live) signedOutOn(page *dom.Page) (origin string, signedOut bool) {
	for origin, login := range l.site.initial.Logins {
		if slices.Contains(login.Hosts, profile.HostOf(page.URL)) && login.Form.SignedOut(page) {
			return origin, true
		}
	}
	return "", false
}

// signInAgain deals with a session that has ended under a script which relies on it.
func (l *live) signInAgain(call *invocation, origin string) error {
	if slices.Contains(l.site.signIns.skipped, origin) {
		return l.signInAfterAll(call, sessionEnded, keepSession)
	}
	return l.stop(l.renewFirst(l.site.initial.Logins[origin]))
}

// formWait is how long a step of a sign-in misses before the site is taken to have left its form out.
const formWait = 3 * time.Second

// explainMiss is asked while a step misses. It returns an error if that is because of who is signed in.
func (l *live) explainMiss(ctx context.Context, call *invocation, miss *action.Miss, waited time.Duration) error {
	state := &l.site.signIns
	if !l.skipsSignIns || state.sentPassword {
		return nil
	}
	if call.step.SignIn != nil {
		if miss.Absent && waited >= min(formWait, l.env.StepTimeout/2) {
			return l.signOutForForm(call)
		}
		return nil
	}
	if !l.reliesOnSession() {
		return nil
	}
	page := l.look(ctx)
	if page == nil {
		return nil
	}
	if origin, signedOut := l.signedOutOn(page); signedOut {
		return l.signInAgain(call, origin)
	}
	// An application may draw its form only some time after its page has loaded.
	last, _ := call.earlier.Last(func(entry Entry) bool { return entry.Received })
	if (call.step.InSession || l.stepOf(last).InSession) && l.seemsSignedOut(page) {
		return ErrSignedOut
	}
	return nil
}

// explainLastMiss is asked when a step has missed for good. A sign-in may still help, before any model does.
func (l *live) explainLastMiss(call *invocation, miss *action.Miss) error {
	state := &l.site.signIns
	switch {
	case state.sentPassword || call.options.learn || miss.DataProblem || call.options.patience == atOnce:
		return nil
	case state.justSkipped && l.checkCanSignIn("", l.steps.file.SignInSecrets()) == nil:
		return l.signInAfterAll(call, "the page lacks what follows a sign-in", dropSession)
	case miss.Absent && (call.step.SignIn != nil || l.leadsToPassword(call.step)):
		return l.signOutForForm(call)
	}
	return nil
}

// leadsToPassword reports whether a step of a script that knows of no sign-in may be the start of one.
func (l *live) leadsToPassword(step *script.Step) bool {
	file := l.steps.file
	at := slices.Index(file.Steps, step)
	password := slices.IndexFunc(file.Steps, (*script.Step).EntersPassword)
	if file.SignsIn() || at < 0 || at > password {
		return false
	}
	// A form that changes a password is a write.
	sending := slices.IndexFunc(file.Steps[password:], func(later *script.Step) bool { return later.Write || len(later.Safe) > 0 })
	return sending >= 0 && !file.Steps[password+sending].Write
}

// signOutForForm has the script begin again with no session, if that may be why the site does not show its form.
func (l *live) signOutForForm(call *invocation) error {
	if !l.mayRestart() || len(l.site.signIns.skipped) > 0 || !l.site.initial.Has(l.hostsOfSession(call)) {
		return nil
	}
	return l.signInAfterAll(call, unknownAccount, dropSession)
}

// checkRefusal is told of a sign-in that has been done in a session which may be another account's. If that has left the page
// and the cookies as they were, the site may have refused it, and the script must not go on as that account.
func (l *live) checkRefusal(ctx context.Context, call *invocation) error {
	hosts := l.hostsOfSession(call)
	before := profile.State{Cookies: l.site.initial.Cookies}
	start, _ := lastGoto(call.earlier)
	form, _ := call.earlier.Last(func(entry Entry) bool { return entry.before != nil })
	if form.before == nil || form.Index < start.Index || !before.Has(hosts) || !l.mayRestart() {
		return nil
	}
	cookies, err := l.site.page.Cookies(ctx)
	if err != nil {
		return err
	}
	if signin.PlaceOf(l.site.page.URL()) != signin.PlaceOf(form.before.URL) || before.DiffersAt(hosts, profile.State{Cookies: cookies}) {
		return nil
	}
	return l.signInAfterAll(call, "the site has not begun a new session", dropSession)
}

// checkLanding is told of a sign-in that has been done. A site may answer a wrong password with a visitor's version of the
// page that a right one leads to.
func (l *live) checkLanding(ctx context.Context, call *invocation) error {
	landing := call.step.SignIn.Landing
	if landing == nil || call.options.learn {
		return nil
	}
	formAddress := l.signInUpTo(call).form[0].address
	deadline := time.Now().Add(min(sessionWait, l.env.StepTimeout/2))
	for {
		page := l.look(ctx)
		if page == nil || signin.AsksForPassword(page) || !signin.OffersOn(page, formAddress).Exceed(landing.Offers) {
			return nil // A form that is shown again fails the step after this one.
		}
		if time.Now().After(deadline) {
			return l.stop(&LoginNeeded{Reason: "the site has refused the login, and still offers to sign in"})
		}
		if err := l.site.page.Pause(ctx, textInterval); err != nil {
			return err
		}
	}
}

// keepInSession is told that the run is a good one. If its pages were those of a session that the profile had, it marks the
// steps that opened or read them.
func (l *live) keepInSession(log Log) {
	if state := l.site.signIns; state.sawSignedOut || state.sentPassword || len(state.skipped) > 0 {
		return
	}
	var marked []*script.Step
	for entry := range log.Backward() {
		if !entry.inSession {
			continue
		}
		step := l.stepOf(entry)
		if !slices.Contains(marked, step) {
			marked = append(marked, step)
			step.Offers = nil
		}
		step.InSession = true
		step.Offers = step.Offers.With(entry.offers)
		l.steps.keep(step)
	}
	for _, step := range marked {
		step.Contrast = l.contrastToKeep(step)
		step.SessionIsDrawn = l.isSessionDrawn(step)
	}
}
