package browser

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
)

// Exchange is a request for the current page or for its data, and the site's answer.
type Exchange struct {
	Request
	Headers  map[string]string
	Document bool // it is for the page itself
	Latest   bool // the last step made it
	Reply    string

	cdp    string
	during *step
	status int
}

const maxExchanges = 100

// RecordExchanges has the session keep its Exchanges.
func (part *Network) RecordExchanges() {
	s := part.session
	s.locked(func() { s.watching = true })
}

// noteExchange is called under the lock. A redirect keeps the address that was asked for.
func (t *tab) noteExchange(cdp string, e *event) {
	s, document := t.session, e.Type == "Document"
	if !s.watching || t.blank || e.FrameID != t.id || e.RedirectResponse.Status != 0 || !document && e.Type != "XHR" && e.Type != "Fetch" {
		return
	}
	if document {
		s.exchanges = nil
	}
	if len(s.exchanges) < maxExchanges && !isAnalytics(e.Request.URL) {
		s.exchanges = append(s.exchanges, Exchange{Request: requestOf(e, e.RequestID), Headers: e.Request.Headers, Document: document, cdp: cdp, during: s.step})
	}
}

// noteAnswer is called under the lock.
func (s *Session) noteAnswer(request string, status int) {
	if i := slices.IndexFunc(s.exchanges, func(each Exchange) bool { return each.id == request }); i >= 0 {
		s.exchanges[i].status = status
	}
	if known, ok := s.answers[request]; ok && known == 0 {
		s.answers[request] = status
	}
}

// Exchanges returns those that have succeeded since the page was asked for, oldest first. Only with replies do they have them.
func (part *Network) Exchanges(ctx context.Context, replies bool) (all []Exchange) {
	s := part.session
	s.locked(func() {
		for _, each := range s.exchanges {
			if each.Latest = each.during == s.step; each.status == http.StatusOK {
				all = append(all, each)
			}
		}
	})
	for i := 0; i < len(all) && replies; i++ {
		var reply struct {
			Body          string
			Base64Encoded bool
		}
		// A reply that the browser no longer has stays empty.
		_ = s.browser.conn.send(all[i].cdp, "Network.getResponseBody", params{"requestId": all[i].id}).wait(ctx, &reply)
		if all[i].Reply = reply.Body; reply.Base64Encoded {
			decoded, _ := base64.StdEncoding.DecodeString(reply.Body)
			all[i].Reply = string(decoded)
		}
	}
	return all
}
