package host

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/signin"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/template"
)

// A site may give a visitor a member's page with less on it, and with no form or known word for a sign-in. So a page that is
// learned in a session is also opened without one, and the difference is kept for reruns to compare.

var errVisitorsPage error = &LoginNeeded{Reason: "the page looks as it does to a visitor, so the session seems to have ended; " +
	"`rote profiles login` or `import` can renew it"}

// visitorPages is what a run that learns in a session has seen of the pages that a visitor gets.
type visitorPages struct {
	// visits has what openAsVisitor has returned for each address.
	visits map[string]*visit
	// steps has the IDs of the steps whose pages have been compared, with what that has shown.
	steps map[string]comparison
	// actedAt is the address at which the latest act began. untouched is the member's page there before the first act on it,
	// or nil if that address does not give the page.
	actedAt   string
	untouched *dom.Page
}

// visit is what an address gives a visitor: a page as it is served and as it is drawn, and the drawn page of a second try.
type visit struct {
	served, drawn, again *dom.Page
}

// comparison is how a step's page differs from a visitor's.
type comparison struct {
	contrast *signin.Contrast
	// offers are those of the visitor's page. They are nil where the profile knows the site's form, which then decides.
	offers signin.Offers
	// asksForPassword says that the visitor's page does so, which makes any other sign needless.
	asksForPassword bool
	// served is the visitor's page as a shortcut would get it. It is nil if that has not been compared.
	served *dom.Page
}

// noteUntouchedPage is told of each call before it is done. What an act adds to a page is no sign of a session, so a visitor's
// page is compared with the member's as that was before any act.
func (l *live) noteUntouchedPage(ctx context.Context, call *invocation) {
	visitor := &l.site.signIns.visitor
	switch call.Call.(type) {
	case Goto:
		visitor.actedAt = ""
	case Act:
		if !l.learnsSession(call) || l.site.page == nil || l.site.page.URL() == visitor.actedAt {
			return
		}
		visitor.actedAt = l.site.page.URL()
		visitor.untouched = nil
		if !l.site.trail.wasPosted() {
			visitor.untouched = l.look(ctx)
		}
	}
}

// learnContrast notes how the page that a call has opened or read differs from a visitor's. A step's first page is compared.
func (l *live) learnContrast(ctx context.Context, call *invocation, page *dom.Page) {
	visitor := &l.site.signIns.visitor
	if call.Err != nil || l.env.Session != nil {
		return
	}
	if visitor.steps == nil {
		visitor.steps = map[string]comparison{}
		visitor.visits = map[string]*visit{}
	}
	compared, isKnown := visitor.steps[call.step.ID]
	if !isKnown {
		compared, page = l.compareWithVisitor(ctx, call, page)
	}
	// A contrast that takes a page of this very session for a visitor's is of no use.
	if compared.contrast.ShowsVisitor(page) {
		compared.contrast = nil
	}
	visitor.steps[call.step.ID] = compared
}

// compareWithVisitor also returns the call's page as it is by then, when all that it draws late is there.
func (l *live) compareWithVisitor(ctx context.Context, call *invocation, page *dom.Page) (comparison, *dom.Page) {
	visitor := &l.site.signIns.visitor
	wasActedOn := visitor.actedAt == page.URL
	if wasActedOn && visitor.untouched == nil || !wasActedOn && l.site.trail.wasPosted() {
		return comparison{}, page
	}
	visited := l.visitFor(ctx, call, page)
	if visited == nil {
		return comparison{}, page
	}
	// A list's later pages may have been read since.
	_, isGoto := call.Call.(Goto)
	if later := l.look(ctx); later != nil && (isGoto || later.URL == page.URL) {
		page = later
		visitor.visits[page.URL] = visited
	}
	compared := comparison{served: visited.served}
	if signin.AsksForPassword(visited.drawn) {
		compared.asksForPassword = true
		return compared, page
	}
	member := page
	if wasActedOn {
		member = visitor.untouched
	}
	compared.contrast = signin.NewContrast(member, visited.drawn, visited.again)
	if !l.knowsFormOf(member) {
		compared.offers = signin.OffersOn(visited.drawn, "")
	}
	return compared, page
}

// visitFor returns what a visitor gets in the place of a call's page, or nil. An address is opened for one call only, and
// not at all if that may change the site.
func (l *live) visitFor(ctx context.Context, call *invocation, page *dom.Page) *visit {
	visitor := &l.site.signIns.visitor
	address := page.URL
	if given, isGoto := call.Call.(Goto); isGoto {
		address = l.standIns.revealEscaped(given.URL, template.Quoted.Apply)
	}
	visited, isKnown := visitor.visits[address]
	mayWrite := call.isWrite() || l.gate.ledger.Wrote(call.attempt) || l.env.namer().MayChange(address)
	if !isKnown && !mayWrite {
		visited = l.site.openAsVisitor(ctx, address)
	}
	visitor.visits[address] = visited
	visitor.visits[page.URL] = visited
	return visited
}

// contrastToKeep returns a step's contrast, or nil if a visitor's page says plainly that nobody is signed in.
func (l *live) contrastToKeep(step *script.Step) *signin.Contrast {
	compared := l.site.signIns.visitor.steps[step.ID]
	if !l.knowsOffers(compared.offers) {
		return nil
	}
	return compared.contrast
}

// isSessionDrawn reports whether a visitor's version of a step's page has signs which its served markup lacks. A style sheet
// may choose between the member's links and the visitor's, or a script may draw them.
func (l *live) isSessionDrawn(step *script.Step) bool {
	compared := l.site.signIns.visitor.steps[step.ID]
	hasSigns := compared.contrast != nil || compared.asksForPassword || !l.knowsOffers(compared.offers)
	if !hasSigns {
		return false
	}
	_, signedOut := l.signedOutOn(compared.served)
	return !signedOut && !l.seemsSignedOut(compared.served) && !step.Contrast.ShowsVisitor(compared.served)
}

// openAsVisitor returns what an address gives on two visits with no cookies or storage. Those pages can send no
// write. It returns nil if they do not load, as when the site turns visitors away, which a rerun notices by itself.
func (s *site) openAsVisitor(ctx context.Context, address string) *visit {
	ctx, cancel := context.WithTimeout(ctx, max(s.env.StepTimeout, sessionTimeout))
	defer cancel()
	session, err := s.env.Open(ctx, browser.Purpose{Emulation: s.env.Emulation})
	if err != nil {
		return nil
	}
	defer session.Close()
	session.Network.SetGates(func(request browser.Request) error {
		if !browser.Reads(request.Method) {
			return browser.ErrDropped
		}
		if s.env.Secrets.PermitPageRequest(request.URL, request.URL+"\n"+request.Extra) != nil {
			return browser.ErrDropped
		}
		return nil
	}, nil)
	if session.Network.InterceptAll(ctx) != nil || session.Network.UseKeyring(ctx, s.keyring) != nil {
		return nil
	}
	session.Network.RecordExchanges()
	dismiss := func(string) (bool, string, error) { return false, "", nil }
	var drawn []*dom.Page
	for range 2 {
		if _, err := session.Goto(ctx, address, browser.Wait{Assumed: true, Answer: dismiss}); err != nil {
			return nil
		}
		page, err := session.DOM.Snapshot(ctx, false)
		if err != nil {
			return nil
		}
		drawn = append(drawn, page)
	}
	var markup string
	if exchanges := session.Network.Exchanges(ctx, false); len(exchanges) > 0 && exchanges[0].Navigation {
		markup = session.Network.ReplyTo(ctx, exchanges[0].Request)
	}
	served, err := dom.Parse(strings.NewReader(markup), session.URL())
	if err != nil {
		return nil
	}
	return &visit{served: served, drawn: drawn[0], again: drawn[1]}
}

// showsVisitor reports whether the page that a call has opened or read is the visitor's version of one that was learned in a session.
func (l *live) showsVisitor(ctx context.Context, call *invocation, page *dom.Page) bool {
	contrast := call.step.Contrast
	if _, isGoto := call.Call.(Goto); !isGoto && !call.step.InSession {
		// An application may draw its page only after the goto has ended. After any other step, it may be another page.
		last, _ := call.earlier.Last(func(entry Entry) bool { return entry.Received })
		if _, wasGoto := last.Call.(Goto); !wasGoto {
			return false
		}
		contrast = l.stepOf(last).Contrast
	}
	// It may also show a visitor's page until it has found its session.
	deadline := time.Now().Add(min(sessionWait, l.env.StepTimeout/2))
	for contrast.ShowsVisitor(page) {
		if time.Now().After(deadline) || l.site.page.Pause(ctx, textInterval) != nil {
			return true
		}
		if later := l.look(ctx); later != nil {
			page = later
		}
	}
	return false
}

// mayShowVisitor is showsVisitor for a shortcut's reply, which stands for any of the pages that the script opens by goto.
func mayShowVisitor(file *script.File, page *dom.Page) bool {
	return slices.ContainsFunc(file.Steps, func(step *script.Step) bool {
		return step.Do == Goto{}.name() && step.Contrast.ShowsVisitor(page)
	})
}

// checkReadReply is showsVisitor for the reply from which a shortcut has read a step's values. After its error the script goes
// on with the browser, whose page decides.
func (l *live) checkReadReply(call *invocation, read ExtractReply) error {
	if call.step.Contrast == nil || l.gate.ledger.HasWritten() {
		return nil
	}
	page, err := dom.Parse(bytes.NewReader(read.Body), read.URL)
	if err != nil || call.step.Contrast.ShowsVisitor(page) {
		return ErrSignedOut
	}
	return nil
}
