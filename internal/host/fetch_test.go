package host

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/rote/rote/internal/secret"
)

// redirector answers /start with a redirect, and notes the Referer of the request that follows.
type redirector struct{ to, referrer string }

func (r *redirector) RoundTrip(request *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if request.URL.Path == "/start" {
		http.Redirect(w, request, r.to, http.StatusFound)
	}
	r.referrer = request.Referer()
	response := w.Result()
	response.Request = request
	return response, nil
}

func TestARedirectNamesTheLinksPageOnlyWithinItsOrigin(t *testing.T) {
	const page = "https://shop.test/search?q=oak"
	for to, want := range map[string]string{"https://shop.test/end": page, "http://shop.test/end": "", "https://other.test/end": ""} {
		transport := &redirector{to: to}
		s := &site{env: Env{Secrets: secret.NewSet(nil)}, client: &http.Client{Transport: transport}}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://shop.test/start", nil)
		request.Header.Set("Referer", page)
		if _, _, err := s.send(request, false, func(string) error { return nil }); err != nil || transport.referrer != want {
			t.Errorf("%s got the Referer %q, and the error is %v", to, transport.referrer, err)
		}
	}
}
