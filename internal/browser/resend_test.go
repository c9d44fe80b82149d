package browser

import (
	"testing"

	"github.com/chromedp/cdproto/network"
)

// answer returns a response to a request that began at a second, and opened its connection so many milliseconds later.
// A delay of -1 means that it found the connection open.
func answer(protocol string, connection, second, delay float64) *network.Response {
	timing := &network.ResourceTiming{RequestTime: second, ProxyEnd: -1, DNSStart: delay, ConnectStart: delay, ReceiveHeadersEnd: 100}
	return &network.Response{URL: orderURL, Protocol: protocol, ConnectionID: connection, Timing: timing}
}

func TestAResendIsRecognisedByTheConnectionOfItsAnswer(t *testing.T) {
	const page, data = network.ResourceTypeDocument, network.ResourceTypeFetch
	for name, c := range map[string]struct {
		first       *network.Response
		firstKind   network.ResourceType
		then        *network.Response
		wantsResent bool
	}{
		"the same connection":                    {answer("h2", 1, 10, 0), page, answer("h2", 1, 11, -1), false},
		"a new one, though the first was in use": {answer("h2", 1, 10, 0), page, answer("h2", 2, 11, 1), true},
		"a new one after an idle time":           {answer("h2", 1, 10, 0), page, answer("h2", 2, 70, 1), false},
		"a late one after an idle time":          {answer("h2", 1, 10, 0), page, answer("h2", 2, 70, 80), true},
		"a new one after a preflight":            {answer("h2", 1, 10, 0), data, answer("h2", 2, 11, 1), false},
		"a late one after HTTP/3":                {answer("h3", 1, 10, 0), data, answer("http/1.1", 2, 11, 80), true},
		"a late one over HTTP/1":                 {answer("http/1.1", 1, 10, 0), page, answer("http/1.1", 2, 11, 80), false},
	} {
		log := connectionLog{}
		if log.add(c.first, c.firstKind) {
			t.Errorf("%s: the first answer is taken for a resend", name)
		}
		if got := log.add(c.then, data); got != c.wantsResent {
			t.Errorf("%s: resent is %t", name, got)
		}
	}
}
