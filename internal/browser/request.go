package browser

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"

	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/publicsuffix"
)

// Request is a request of a page's, or a WebSocket message.
type Request struct {
	Method  string // It is "WS" for a message.
	URL     string
	Body    string
	Partial bool // Body lacks a part, such as a file or a message's data.

	id network.RequestID
}

func newRequest(data requestData, id network.RequestID) Request {
	return Request{Method: data.Method, URL: data.URL, Body: data.PostData, Partial: data.HasPostData && data.PostData == "", id: id}
}

// Reads reports whether an HTTP method only reads.
func Reads(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// isHarmless reports whether a request is taken not to change any site: it only reads, or it reports to an analytics
// service in the background.
func isHarmless(request requestData, kind network.ResourceType) bool {
	return Reads(request.Method) || kind != network.ResourceTypeDocument && isAnalytics(request.URL)
}

func asksForData(kind network.ResourceType) bool {
	return kind == network.ResourceTypeXHR || kind == network.ResourceTypeFetch
}

var (
	analyticsHost = regexp.MustCompile(`(^|\.)(google-analytics\.com|analytics\.google\.com|googletagmanager\.com|doubleclick\.net|` +
		`sentry\.io|segment\.(io|com)|mixpanel\.com|amplitude\.com|hotjar\.(com|io)|clarity\.ms|nr-data\.net|plausible\.io|` +
		`posthog\.com|datadoghq\.(com|eu)|cloudflareinsights\.com|fullstory\.com)$`)
	// This matches only at the path's end, since /analytics/reports/7 may well be a site's own data.
	analyticsPath = regexp.MustCompile(`/((analytics|telemetry|beacon|rum)(/(events?|collect|track|batch))?|g/collect|matomo\.php|csp-report)/?$`)
)

func isAnalytics(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (analyticsHost.MatchString(parsed.Hostname()) || analyticsPath.MatchString(parsed.Path))
}

// siteOf returns the registrable domain of an address, such as example.co.uk, or else its host.
func siteOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	site, _ := publicsuffix.EffectiveTLDPlusOne(parsed.Hostname())
	return cmp.Or(site, parsed.Hostname())
}
