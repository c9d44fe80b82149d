package host

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
)

// wantSentOnce requires that a POST fails, and that the site has counted it once.
func wantSentOnce(t *testing.T, site *httptest.Server, received *atomic.Int32) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, site.URL, strings.NewReader("item=lamp"))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Idempotency-Key", "1") // With this, Go takes a POST to be safe to repeat.
	response, err := sendOnce{site.Client().Transport}.RoundTrip(request)
	if err == nil {
		response.Body.Close()
	}
	if err == nil || received.Load() != 1 {
		t.Errorf("the site has received the write %d times, and the error is %v", received.Load(), err)
	}
}

func TestAWriteIsNotSentAgainWhenAReusedConnectionBreaks(t *testing.T) {
	var received atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && received.Add(1) == 1 {
			_, _ = io.ReadAll(r.Body)
			panic(http.ErrAbortHandler)
		}
	}))
	defer site.Close()
	response, err := site.Client().Get(site.URL)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	wantSentOnce(t, site, &received)
}

func TestAWriteIsNotSentAgainWhenItsStreamIsReset(t *testing.T) {
	var received atomic.Int32
	resetEachStream := func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		for err := framer.WriteSettings(); err == nil; {
			var frame http2.Frame
			frame, err = framer.ReadFrame()
			if data, ok := frame.(*http2.DataFrame); ok && data.StreamEnded() {
				code := http2.ErrCodeProtocol
				if received.Add(1) > 1 {
					code = http2.ErrCodeInternal // Go does not try again after this one.
				}
				err = framer.WriteRSTStream(data.StreamID, code)
			}
		}
	}
	site := httptest.NewUnstartedServer(nil)
	site.EnableHTTP2 = true
	site.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": resetEachStream}
	site.StartTLS()
	defer site.Close()
	defer site.CloseClientConnections()
	wantSentOnce(t, site, &received)
}
