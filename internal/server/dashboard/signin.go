package dashboard

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/server/httpapi"
)

const (
	cookieName = "rote"
	signInTime = 7 * 24 * time.Hour
)

// pass is what the cookie holds, sealed. Its key is looked up for each page, so removing the key signs its people out.
type pass struct {
	Key   string
	Until time.Time
}

func (v visit) setCookie(value string, lasts time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: int(lasts.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(httpapi.Origin(v.Request, "http"), "https"),
	})
}

// keyOf returns the key that a visitor has signed in with, or "".
func (d *dashboard) keyOf(v visit) string {
	var p pass
	for _, cookie := range v.CookiesNamed(cookieName) {
		sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value)
		if plain, err := d.Sealer.Open(nil, nil, sealed, []byte(cookieName)); err == nil && json.Unmarshal(plain, &p) == nil && time.Now().Before(p.Until) {
			return p.Key
		}
	}
	return ""
}

func (d *dashboard) signedIn(handle func(visit) error) func(visit) error {
	return func(v visit) (err error) {
		v.project, err = d.ProjectOf(v.Context(), d.keyOf(v))
		switch {
		case err != nil:
			return err
		case v.project != "":
			d.fail(v, handle(v))
			return nil
		case v.Method != http.MethodGet || v.URL.Path == "/":
			return v.redirect("/sign-in")
		}
		return v.redirect("/sign-in?next=" + url.QueryEscape(v.URL.RequestURI()))
	}
}

type signInForm struct {
	Next  string
	Wrong bool
}

func (d *dashboard) signInPage(v visit) error {
	return render(v, http.StatusOK, "signin", "Sign in", signInForm{Next: v.Form.Get("next")})
}

// ownPage matches the addresses that someone is sent on to, which cannot be another site's.
var ownPage = regexp.MustCompile(`^/[a-z][\w/.=&%?+-]*$`)

func (d *dashboard) signIn(v visit) error {
	key, next := strings.TrimSpace(v.PostForm.Get("key")), v.PostForm.Get("next")
	if project, err := d.ProjectOf(v.Context(), key); err != nil {
		return err
	} else if project == "" {
		return render(v, http.StatusUnauthorized, "signin", "Sign in", signInForm{next, true})
	}
	sealed := d.Sealer.Seal(nil, nil, schema.Encode(pass{key, time.Now().Add(signInTime)}), []byte(cookieName))
	v.setCookie(base64.RawURLEncoding.EncodeToString(sealed), signInTime)
	if !ownPage.MatchString(next) {
		next = "/"
	}
	return v.redirect(next)
}

func (d *dashboard) signOut(v visit) error {
	v.setCookie("", -time.Second)
	return v.redirect("/sign-in")
}
