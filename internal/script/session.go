package script

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
)

// lastWords bounds what is asked of a page when its run is over.
const lastWords = 10 * time.Second

// visit waits for the run's turn at the host that a call goes to, or that the page is on.
func (h *Host) visit(ctx context.Context, call *Call) error {
	if h.env.Visit == nil {
		return nil
	}
	address := call.URL
	if address == "" && h.page != nil {
		address = h.session.URL()
	}
	address, _ = browser.Address(address) // The call itself reports a bad one.
	parsed, err := url.Parse(address)
	if err != nil {
		return err
	}
	return h.env.Visit(ctx, strings.ToLower(parsed.Host))
}

func (h *Host) openPage(ctx context.Context) error {
	if h.page != nil {
		return nil
	}
	session, err := h.env.Open(ctx, h.env.Window)
	if err != nil {
		return &Unavailable{err}
	}
	bounded, cancel := context.WithTimeout(ctx, max(h.env.StepTimeout, lastWords))
	defer cancel()
	if err = session.Storage.Restore(bounded, h.jar.State); err == nil && h.mayWrite() {
		err = session.Network.AvoidResends(bounded)
	}
	if err == nil {
		err = h.use(bounded, session)
	}
	if err != nil {
		session.Close()
		return &Unavailable{err}
	}
	return nil
}

func (h *Host) use(ctx context.Context, session *browser.Session) error {
	if err := session.Network.Intercept(ctx); err != nil {
		return err
	}
	// A request may be held after the call that opened the page has ended.
	journalling := context.WithoutCancel(ctx)
	session.Network.SetGates(h.screen, func(request browser.Request) error { return h.gate(journalling, request) })
	if h.env.Film != nil {
		session.Screen.Screencast(h.env.Film.Add)
	}
	if h.seeksShortcut() {
		session.Network.RecordExchanges()
	}
	h.session = session
	h.page = &action.Page{Driver: action.DriverOf(session), Model: h.env.Model, Secrets: h.env.Secrets, Timeout: h.env.StepTimeout}
	return nil
}

// Picture returns a PNG of the page as it is now, or nil if there is none to be had.
func (h *Host) Picture() []byte { return h.picture("png") }

func (h *Host) picture(format string) []byte {
	if h.page == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastWords/2)
	defer cancel()
	picture, _ := h.session.Screen.Screenshot(ctx, format)
	return picture
}

// leave ends the browser session, and hands on its cookies and storage.
func (h *Host) leave() {
	if h.env.Film != nil { // The browser may not have drawn the last step yet.
		if picture := h.picture("jpeg"); picture != nil {
			h.env.Film.Add(picture)
		}
	}
	if h.page != nil && h.env.Profile != nil {
		ctx, cancel := context.WithTimeout(context.Background(), lastWords)
		defer cancel()
		var err error
		if h.jar.State, err = h.session.Storage.State(ctx, h.jar.State); err != nil {
			h.env.Progress("warning: what this run changed in its profile may be lost: " + err.Error())
		}
	}
	if h.env.Profile != nil {
		*h.env.Profile = h.jar.State
	}
	if h.page == nil {
		return
	}
	session := h.session
	if h.page = nil; h.env.Session == nil && h.env.Leave == nil {
		session.Close()
		return
	}
	// A page that stays open may still not pass a secret on.
	secrets := h.env.Secrets
	session.Network.SetGates(func(request browser.Request) error { return secrets.Permit(request.URL, request.URL+"\n"+request.Body) }, nil)
	if session.Screen.Screencast(nil); h.env.Session == nil {
		h.env.Leave(session)
	}
}
