package host

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/secret"
)

// guardSecrets has a session hold every request that could carry one of the run's secrets.
func (s *site) guardSecrets(ctx context.Context, session *browser.Session) error {
	if s.env.Secrets.Empty() {
		return nil
	}
	// A task that goes on from a page need not name that page's site again.
	if session == s.env.Session {
		if page, err := url.Parse(session.URL()); err == nil {
			s.env.Secrets.BindToTask(secret.SitesInText(page.Scheme + "://" + page.Host))
		}
	}
	return session.Network.InterceptAll(ctx)
}

// permit keeps a page's request from taking a secret to a site that it is not bound to. It also tells the secrets where
// a tab has been led.
func permit(secrets *secret.Set, request browser.Request) error {
	if secrets.Empty() {
		return nil
	}
	// A site's server may pass on what it was sent. Its page may lead elsewhere too, but not take a secret along.
	if request.Redirected {
		secrets.Follow(request.From, request.URL)
	}
	err := secrets.PermitPageRequest(request.URL, request.URL+"\n"+request.Extra+"\n"+request.Body)
	switch {
	case err == nil:
		secrets.Follow(request.From, request.URL)
	case request.Resource || request.Beacon:
		// The task does not depend on a picture or a beacon. The result's warning tells of it.
		return browser.ErrDropped
	}
	return err
}

// permit keeps a script's fetch from taking a secret to a site that it is not bound to.
func (s *site) permit(request *http.Request) error {
	if s.env.Secrets.Empty() {
		return nil
	}
	if redirect := request.Response; redirect != nil {
		s.env.Secrets.Follow(redirect.Request.URL.String(), request.URL.String())
	}
	text := fmt.Sprintln(request.URL, request.Header)
	if request.GetBody != nil && request.Body != nil && request.Body != http.NoBody {
		body, _ := request.GetBody() // It is in memory.
		content, _ := io.ReadAll(body)
		text += string(content)
	}
	return s.env.Secrets.PermitRequest(request.URL.String(), text)
}
