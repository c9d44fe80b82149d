package profile

import (
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"
)

// Jar lets an HTTP client use a state's cookies. The standard jar decides which apply, but cannot list what it holds.
type Jar struct {
	State State
	// Set has what replies have set, also where that deleted a cookie.
	Set []Cookie
}

func standardJar() *cookiejar.Jar {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	return jar
}

// Cookies returns those to send to an address.
func (j *Jar) Cookies(address *url.URL) []*http.Cookie {
	jar := standardJar()
	for _, c := range j.State.Cookies {
		host, wide := strings.CutPrefix(c.Domain, ".")
		value, quoted := strings.CutPrefix(c.Value, `"`)
		cookie := &http.Cookie{Name: c.Name, Value: c.Value, Path: c.Path, Secure: c.Secure}
		if value, ends := strings.CutSuffix(value, `"`); quoted && ends {
			cookie.Value, cookie.Quoted = value, true
		}
		if wide {
			cookie.Domain = host
		}
		if c.PartitionKey == nil && !c.expired() {
			jar.SetCookies(&url.URL{Scheme: "https", Host: host}, []*http.Cookie{cookie})
		}
	}
	return jar.Cookies(address)
}

var sameSites = map[http.SameSite]string{http.SameSiteLaxMode: "Lax", http.SameSiteStrictMode: "Strict", http.SameSiteNoneMode: "None"}

// SetCookies keeps those that the address may set.
func (j *Jar) SetCookies(address *url.URL, cookies []*http.Cookie) {
	for _, c := range cookies {
		trial := standardJar()
		trial.SetCookies(address, []*http.Cookie{{Name: "trial", Domain: c.Domain, Path: "/"}})
		if len(trial.Cookies(address)) == 0 {
			continue
		}
		cookie := Cookie{
			Name: c.Name, Value: c.Value, Domain: strings.ToLower(address.Hostname()), Path: c.Path,
			HTTPOnly: c.HttpOnly, Secure: c.Secure, SameSite: sameSites[c.SameSite],
		}
		if c.Quoted {
			cookie.Value = `"` + c.Value + `"`
		}
		if _, err := netip.ParseAddr(cookie.Domain); c.Domain != "" && err != nil {
			cookie.Domain = "." + strings.ToLower(strings.TrimPrefix(c.Domain, "."))
		}
		if !strings.HasPrefix(c.Path, "/") {
			cookie.Path = path.Dir("/" + strings.TrimPrefix(address.Path, "/"))
		}
		switch {
		case c.MaxAge < 0:
			cookie.Expires = 1
		case c.MaxAge > 0:
			cookie.Expires = float64(time.Now().Unix() + int64(c.MaxAge))
		case !c.Expires.IsZero():
			cookie.Expires = max(float64(c.Expires.Unix()), 1)
		}
		j.State, j.Set = j.State.With(cookie), append(j.Set, cookie)
	}
}
