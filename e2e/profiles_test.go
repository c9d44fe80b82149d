package e2e

import (
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

// bank serves a login, and an account that needs its cookie.
func (f *fixture) bank(form string) {
	f.page("GET /login", form)
	f.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("pass") != "open sesame" {
			fmt.Fprint(w, "<!doctype html><p>Try once more.</p>", form)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "s3ss10n", Path: "/", HttpOnly: true})
		fmt.Fprint(w, `<!doctype html><h1>Welcome</h1><script>localStorage.device = "laptop"; fetch("/signed-in")</script>`)
	})
	f.HandleFunc("/account", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("session"); err != nil {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		fmt.Fprint(w, `<!doctype html><p class="balance">$12</p><p id="on"></p><script>on.textContent = localStorage.device</script>`)
	})
}

const loginForm = `<form method="post"><input name="pass" type="password" aria-label="Password"><button>Log in</button></form>`

func TestAProfileKeepsALoginBetweenRuns(t *testing.T) {
	f := setUp(t)
	f.bank(loginForm)
	f.options.Profile, f.options.Secrets = "Bank", map[string]string{"pass": "open sesame"}
	const login, balance = "Log in to SITE/login @{{}}", "Return the balance and device on SITE/account @{{}}"
	f.learn(login, `"done"`, Goto("SITE/login"), Type("Password", "<secret>pass</secret>"), Click("Log in"), Purpose("login"), Finish())
	f.options.Secrets = nil
	f.learn(balance, `{"balance":"$12","device":"laptop"}`, Goto("SITE/account"), Read("balance", "$12", "device", "laptop"), Finish("", "found"))
	f.open()
	f.take("")
	f.rerun(balance, `{"balance":"$12","device":"laptop"}`)
	f.wantLog("", "GET /account")
	f.install("Fetch it @{{}}", "from rote import fetch\nprint(fetch('SITE/account').text.split('balance\">')[1][:3])")
	f.rerun("Fetch it @{{}}", `"$12"`)

	f.wantNowhere("open sesame")
	if err := filepath.WalkDir(f.data, func(path string, entry fs.DirEntry, err error) error {
		info, _ := os.Stat(path)
		if inProfiles := strings.Contains(path, "profiles"); inProfiles && info.Mode().Perm()&0o077 != 0 || !inProfiles && !entry.IsDir() && strings.Contains(read(t, path), "s3ss10n") {
			t.Errorf("%s, with the mode %s, gives the login away", path, info.Mode())
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}

	// A login that is missing or refused is reported, and no model is asked.
	f.options.Profile = "other"
	f.fails(balance, "the site asks for a login")
	f.fails("Fetch it @{{}}", "the site asks for a login")
	f.options.Secrets = map[string]string{"pass": "a bad guess"}
	f.take("")
	f.fails(login, "the site has refused the login")
	f.wantLog("POST", "POST /login pass=a bad guess")

	if err := f.engine.RemoveProfile(t.Context(), "other"); err != nil {
		t.Fatal(err)
	}
	if names, err := f.engine.Profiles(t.Context()); err != nil || !slices.Equal(names, []string{"bank"}) {
		t.Errorf("the profiles are %q, %v", names, err)
	}
	f.options.Profile = "../rote"
	f.fails(balance, "is no name for a profile")
}

func TestALoginByHandIsKept(t *testing.T) {
	f := setUp(t)
	// The page stands in for the person, and a browser with no window for theirs.
	f.bank(loginForm + `<script>document.forms[0].pass.value = "open sesame"; document.forms[0].submit()</script>`)
	f.open("ROTE_BROWSER", wrapBrowser(t, `exec "$browser" --headless "$@"`))
	done := make(chan struct{})
	f.HandleFunc("/signed-in", func(http.ResponseWriter, *http.Request) { close(done) })
	if err := f.engine.Login(t.Context(), "bank", f.URL+"/login", done); err != nil {
		t.Fatal(err)
	}
	f.options.Profile = "bank"
	f.install("Look @{{}}", "from rote import page\npage.goto('SITE/account')\nprint(page.text())")
	f.rerun("Look @{{}}", `"$12 laptop"`)
}

func TestFetchAndThePageShareTheirCookies(t *testing.T) {
	f := setUp(t)
	f.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if name := r.FormValue("set"); name != "" {
			http.SetCookie(w, &http.Cookie{Name: name, Value: "1", HttpOnly: true})
		}
		if name := r.FormValue("drop"); name != "" {
			http.SetCookie(w, &http.Cookie{Name: name, MaxAge: -1})
		}
		var names []string
		for _, cookie := range r.Cookies() {
			names = append(names, cookie.Name)
		}
		fmt.Fprint(w, slices.Sorted(slices.Values(names)))
	})
	f.install("Share @{{}}", `from rote import fetch, page
fetch("SITE/?set=a")
page.goto("SITE/?set=b")
print(page.text(), fetch("SITE/?set=c&drop=a").text, end=" ")
page.goto("SITE/")
print(page.text())`)
	f.rerun("Share @{{}}", `"[a] [a b] [b c]"`)
}

func TestABoundSecretGoesToItsDomainsOnly(t *testing.T) {
	f := setUp(t)
	other := newSite(t)
	const form = `<form action="%s/in"><input name="p" aria-label="Password"></form>`
	other.page("/{$}", fmt.Sprintf(form, ""))
	f.render("/{$}", func(r *http.Request) string { return fmt.Sprintf(form, html.EscapeString(r.FormValue("to"))) })
	f.page("/in", "in")
	f.page("/framed", `<iframe src="`+other.URL+`/"></iframe>`)
	f.Handle("/away", http.RedirectHandler(other.URL+"/in", http.StatusTemporaryRedirect))
	f.options.Secrets, f.options.SecretDomains = map[string]string{"pass": "open sesame"}, map[string][]string{"pass": {strings.TrimPrefix(f.URL, "http://")}}
	f.install("Enter it on @{{}}", "from rote import *\npage.goto(params[0])\npage.act('type %p%', p=secret('pass'))\npage.act('press Enter')")
	f.paid("HIT", "Enter it on @{{SITE/}}", "null", Act("Password", "fill", "%p%"), Act("Password", "press", "Enter"))
	f.wantLog("GET /in", "GET /in p=open sesame")

	refusal := `the secret "pass" is bound to ` + strings.TrimPrefix(f.URL, "http://") + ", and was kept from going to " + strings.TrimPrefix(other.URL, "http://")
	f.fails("Enter it on @{{"+other.URL+"/}}", refusal)
	f.fails("Enter it on @{{SITE/?to="+other.URL+"}}", refusal)
	f.install("In a frame @{{}}", "from rote import *\npage.goto('SITE/framed')\npage.act('type %p%', p=secret('pass'))")
	f.fails("In a frame @{{}}", refusal, Act("Password", "fill", "%p%"))
	for _, call := range []string{
		`page.goto("OTHER/in#" + quote(p))`, `fetch("OTHER/in", params={"p": p})`, `fetch("OTHER/in", json=[p])`,
		`fetch("SITE/away", headers={"X-Key": p})`, `fetch("SITE/away", data={"p": p}, write=False)`,
	} {
		f.install("Send @{{}}", "from rote import *\np = secret('pass')\n"+strings.ReplaceAll(call, "OTHER", other.URL))
		f.fails("Send @{{}}", refusal)
	}
	if got := slices.DeleteFunc(other.take(""), func(line string) bool { return line == "GET /" }); len(got) > 0 {
		t.Errorf("the other site received %q", got)
	}
}

func TestAPasswordFieldAloneIsNoLogin(t *testing.T) {
	f := setUp(t)
	f.options.Profile = "me"
	f.page("/{$}", `<h1>Account</h1><a href="/list">Invoices</a><h2>Change password</h2><input type="password" aria-label="New password">`)
	f.page("/list", "<h1>All paid</h1>")
	const task = "Open the invoices on SITE/ @{{}}"
	f.learn(task, `"All paid"`, Goto("SITE/"), Click("Invoices"), Read("h1", "All paid"), Finish("", "found.h1"))
	f.redesign(">Invoices<", ">Bills<")
	f.paid("HEALED", task, `"All paid"`, Instead("Bills"))
}
