package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	. "github.com/rote/rote/internal/testkit/scripted"
)

// club is a site with accounts, in a language that no list of words has. It shows its pages to anyone, with less on them.
type club struct {
	// alwaysAsks shows the form to those who are signed in too, and hidesName leaves the member's name off the pages.
	alwaysAsks, hidesName bool
	// refusal is the status of the answer to a wrong password.
	refusal int
	// key is that of the one-time codes, which last for a second. With "", the site asks for none.
	key string

	sessions sync.Map
	used     sync.Map
}

const clubPassword = "open sesame"

var clubPoints = map[string]string{"": "0 p", "annika": "12 p", "bengt": "70 p"}

func (c *club) member(r *http.Request) string {
	if cookie, err := r.Cookie("s"); err == nil {
		if name, ok := c.sessions.Load(cookie.Value); ok {
			return name.(string)
		}
	}
	return ""
}

func (c *club) admit(w http.ResponseWriter, r *http.Request, name string) {
	id := rand.Text()
	c.sessions.Store(id, name)
	http.SetCookie(w, &http.Cookie{Name: "s", Value: id, Path: "/"})
	http.Redirect(w, r, "/hem", http.StatusSeeOther)
}

func (c *club) frame(r *http.Request, content string) string {
	header := `<a href="/in">Stig på</a>`
	if name := c.member(r); name != "" && c.hidesName {
		header = `<a class="out" href="/ut">Gå ut</a>`
	} else if name != "" {
		header = `<span class="who">` + name + `</span> <a class="out" href="/ut">Gå ut</a>`
	}
	return "<!doctype html><meta charset=utf-8><nav>" + header + "</nav><main>" + content + "</main>"
}

func (f *fixture) club(c *club) *club {
	const form = `<h1>Dörren</h1><form method="post" action="/in"><label>Namn <input name="n"></label>
		<label>Lösen <input name="p" type="password"></label><button>Öppna</button></form>`
	const codeForm = `<h1>Siffror</h1><form method="post" action="/kod?n=%s"><label>Kod <input name="k"></label><button>Vidare</button></form>`
	f.HandleFunc("GET /in", func(w http.ResponseWriter, r *http.Request) {
		if c.member(r) != "" && !c.alwaysAsks {
			http.Redirect(w, r, "/hem", http.StatusFound)
			return
		}
		fmt.Fprint(w, c.frame(r, form))
	})
	f.HandleFunc("POST /in", func(w http.ResponseWriter, r *http.Request) {
		switch name := r.FormValue("n"); {
		case r.FormValue("p") != clubPassword && c.refusal == http.StatusSeeOther:
			http.Redirect(w, r, "/hem", c.refusal)
		case r.FormValue("p") != clubPassword || clubPoints[name] == "":
			w.WriteHeader(max(c.refusal, http.StatusOK))
			fmt.Fprint(w, c.frame(r, "<p>Nej.</p>"+form))
		case c.key != "":
			fmt.Fprint(w, c.frame(r, fmt.Sprintf(codeForm, name)))
		default:
			c.admit(w, r, name)
		}
	})
	f.HandleFunc("POST /kod", func(w http.ResponseWriter, r *http.Request) {
		valid, _ := totp.ValidateCustom(r.FormValue("k"), c.key, time.Now(), totp.ValidateOpts{Period: 1, Skew: 60, Digits: 6})
		if _, used := c.used.LoadOrStore(r.FormValue("k"), true); used || !valid {
			fmt.Fprint(w, c.frame(r, fmt.Sprintf(codeForm, r.FormValue("n"))))
			return
		}
		c.admit(w, r, r.FormValue("n"))
	})
	f.page("GET /regler", "<h1>Var snäll</h1>")
	f.render("GET /hem", func(r *http.Request) string {
		return c.frame(r, `<h1>Klubben</h1><a href="/regler">Regler</a><p>Poäng: <b id="points">`+clubPoints[c.member(r)]+`</b></p>
			<form method="post" action="/boka"><button>Boka</button></form>`)
	})
	f.HandleFunc("POST /boka", func(w http.ResponseWriter, r *http.Request) {
		f.note("BOOKED " + c.member(r))
		fmt.Fprint(w, c.frame(r, `<h1>Bokat</h1>`))
	})
	f.options.Profile = "club"
	f.options.Secrets = map[string]string{"password": clubPassword}
	return c
}

const (
	annikasPoints = "Stig på SITE/in som @{{annika}} och ge poängen"
	bengtsPoints  = "Stig på SITE/in som @{{bengt}} och ge poängen"
)

func signInAs(name string) []string {
	return []string{Goto("SITE/in"), Type("Namn", name), Type("Lösen", "<secret>password</secret>"), Click("Öppna"), Purpose("login")}
}

func readPoints(points string) []string {
	return []string{Read("points", points), Finish("", "found.points")}
}

func (f *fixture) learnPoints() {
	f.t.Helper()
	f.learn(annikasPoints, `"12 p"`, append(signInAs("annika"), readPoints("12 p")...)...)
	f.take("")
}

// wantSignIns requires that the site has had the passwords of just these members since the last look.
func (f *fixture) wantSignIns(names ...string) {
	f.t.Helper()
	var want []string
	for _, name := range names {
		want = append(want, "POST /in n="+name+" p="+clubPassword)
	}
	f.wantLog("POST /in", want...)
}

func TestASignInIsDoneOnlyWhenItMustBe(t *testing.T) {
	for name, site := range map[string]*club{
		"the site leaves its form out":          {},
		"it shows the form to all, and no name": {alwaysAsks: true, hidesName: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.club(site)
			f.learnPoints()
			f.rerun(annikasPoints, `"12 p"`)
			f.wantSignIns()

			f.rerun(bengtsPoints, `"70 p"`)
			f.wantSignIns("bengt")

			secrets := f.options.Secrets
			f.options.Secrets = nil
			f.rerun(bengtsPoints, `"70 p"`)
			f.fails(annikasPoints, `a login is needed: the profile is signed in as another account, and the run was given no secret named "password"`)
			site.sessions.Clear()
			f.fails(bengtsPoints, "a login is needed: the profile's session has ended")

			f.options.Secrets = secrets
			f.rerun(bengtsPoints, `"70 p"`)
			f.wantSignIns("bengt")
			f.wantNowhere(clubPassword)
		})
	}
}

func TestARefusedSignInLeavesTheProfileAsItWas(t *testing.T) {
	for name, site := range map[string]*club{
		"the form comes again":         {alwaysAsks: true},
		"a visitor's page comes after": {refusal: http.StatusSeeOther},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.club(site)
			f.learnPoints()
			f.options.Secrets = map[string]string{"password": "a bad guess"}
			f.fails(bengtsPoints, "the site has refused the login")
			f.options.Secrets = nil
			f.rerun(annikasPoints, `"12 p"`)
		})
	}
}

func TestAPageThatAsksForItsDataIsNotReadAsAVisitor(t *testing.T) {
	f := setUp(t)
	site := f.club(&club{})
	f.page("GET /saldo", `<p>Saldo: <b id=sum>0 p</b><script>fetch("/mina").then((r) => r.json()).then((m) => sum.textContent = m.sum)</script>`)
	f.HandleFunc("GET /mina", func(w http.ResponseWriter, r *http.Request) {
		if site.member(r) == "" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"sum": %q}`, clubPoints[site.member(r)])
	})
	f.learn("Stig på @{{SITE/in}} som annika och ge poängen", `"12 p"`, append(signInAs("annika"), readPoints("12 p")...)...)
	const task = "Ge saldot på SITE/saldo @{{}}"
	f.learn(task, `"12 p"`, Goto("SITE/saldo"), Read("sum", "12 p"), Finish("", "found.sum"))
	site.sessions.Clear()
	if renewed := f.rerun(task, `"12 p"`); renewed.Write != "" {
		t.Errorf("the renewal counts as a write: %s", renewed.Write)
	}
	const served = "Ge poängen på SITE/hem @{{}}" // Its script has a shortcut.
	f.learn(served, `"12 p"`, append([]string{Goto("SITE/hem")}, readPoints("12 p")...)...)
	f.options.Profile = ""
	f.fails(task, "this run has no profile")
	f.fails(served, "this run has no profile")
}

func TestAScriptIsHealedInASessionAndKeepsItsSignIn(t *testing.T) {
	f := setUp(t)
	f.club(&club{})
	const task = "Stig på SITE/in som annika och läs reglerna @{{}}"
	f.learn(task, `"Var snäll"`, append(signInAs("annika"), Click("Regler"), Read("rule", "Var snäll"), Finish("", "found.rule"))...)
	f.take("")
	f.redesign(">Regler<", ">Stadgar<")
	f.options.Secrets = nil
	f.paid("HEALED", task, `"Var snäll"`, Instead("Stadgar"))
	f.rerun(task, `"Var snäll"`)
	f.wantSignIns()

	// The agent begins again, and finds itself signed in.
	f.install(task, strings.Replace(f.script(task), "print(", "print(1 / 0, ", 1))
	result, err := f.run(task, Goto("SITE/regler"), Read("rule", "Var snäll"), Finish("", "found.rule"))
	if err != nil || !strings.Contains(result.NotSaved, "would lack the sign-in") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestATaskThatWasLearnedInASessionRenewsIt(t *testing.T) {
	f := setUp(t)
	site := f.club(&club{})
	f.learnPoints()
	const book = "Boka på SITE/hem @{{}}"
	f.redesign("</main>", `</main><footer><a href="/partner">Log in</a></footer>`) // This says nothing of the session.
	f.learn(book, `"done"`, Goto("SITE/hem"), Step("click", "element", "Boka", "pick", "name", "write", true), Finish())
	f.redesign()
	f.take("")

	site.sessions.Clear()
	secrets := f.options.Secrets
	f.options.Secrets = nil
	f.fails(book, `a login is needed: the profile's session has ended, and the run was given no secret named "password"`)
	f.options.Secrets = secrets
	f.options.NoHeal = true
	f.rerun(book, `"done"`)
	f.wantLog("BOOKED", "BOOKED annika")
	f.rerun(annikasPoints, `"12 p"`)
	f.wantSignIns()
}

func TestATaskThatSignsInIsLearnedWithItsSignIn(t *testing.T) {
	f := setUp(t)
	f.club(&club{})
	f.learnPoints()
	const task = "Som @{{bengt}} på SITE/in, vad är poängen?"
	f.learn(task, `"70 p"`, append(signInAs("bengt"), readPoints("70 p")...)...)
	f.rerun(annikasPoints, `"12 p"`)
}

func TestARunWithAnotherAccountsSecretsDoesNotUseTheProfilesSession(t *testing.T) {
	f := setUp(t)
	f.club(&club{})
	const user = "<secret>user</secret>"
	f.options.Secrets["user"] = "annika"
	f.learn("Stig på SITE/in och ge poängen @{{}}", `"12 p"`, append(signInAs(user), readPoints("12 p")...)...)
	// No list has these words for signing in, so this task is learned in the session, and its script has no sign-in.
	const book = "Stig på och boka på SITE/hem @{{}}"
	f.learn(book, `"done"`, Goto("SITE/hem"), clickWrite("Boka"), Finish())
	f.take("")

	f.options.Secrets["user"] = "bengt"
	f.fails(book, "the run's secrets are not those of the profile's account")
	f.wantLog("BOOKED")
	steps := slices.Concat([]string{Goto("SITE/hem"), Click("Stig på")}, signInAs(user)[1:], readPoints("70 p"))
	f.learn("Stig på och ge poängen på SITE/hem @{{}}", `"70 p"`, steps...)
}

func TestALinkToAnotherSignInDoesNotHideTheEndOfAnImportedSession(t *testing.T) {
	f := setUp(t)
	site := f.club(&club{})
	site.sessions.Store("by-hand", "bengt")
	if _, err := f.engine.ImportProfile(t.Context(), "club", strings.NewReader("127.0.0.1\tFALSE\t/\tFALSE\t0\ts\tby-hand\n")); err != nil {
		t.Fatal(err)
	}
	f.redesign("Stig på", "Log in", "</main>", `</main><footer><a href="/partner">Sign in with a partner</a></footer>`)
	const task = "Ge poängen på SITE/hem @{{}}"
	f.learn(task, `"70 p"`, append([]string{Goto("SITE/hem")}, readPoints("70 p")...)...)
	f.rerun(task, `"70 p"`)
	site.sessions.Clear()
	f.fails(task, "a login is needed")
}

func TestAnImportedSessionsEndIsNoticedWithNoKnownWord(t *testing.T) {
	f := setUp(t)
	site := f.club(&club{})
	site.sessions.Store("by-hand", "bengt")
	if _, err := f.engine.ImportProfile(t.Context(), "club", strings.NewReader("127.0.0.1\tFALSE\t/\tFALSE\t0\ts\tby-hand\n")); err != nil {
		t.Fatal(err)
	}
	const task = "Ge poängen på SITE/hem @{{}}"
	f.learn(task, `"70 p"`, append([]string{Goto("SITE/hem")}, readPoints("70 p")...)...)
	site.sessions.Store("by-hand", "annika")
	f.rerun(task, `"12 p"`)
	site.sessions.Clear()
	f.fails(task, "the page looks as it does to a visitor")
}

// clubShop has a start page that is the same for everyone. The page of an item ends in a menu that a style sheet keeps closed.
func (f *fixture) clubShop() *club {
	site := &club{}
	site.sessions.Store("by-hand", "bengt")
	if _, err := f.engine.ImportProfile(f.t.Context(), "club", strings.NewReader("127.0.0.1\tFALSE\t/\tFALSE\t0\ts\tby-hand\n")); err != nil {
		f.t.Fatal(err)
	}
	f.options.Profile = "club"
	const header = `<!doctype html><meta charset=utf-8><style>.closed { display: none }</style><header><a href="/">Hem</a></header>`
	f.page("GET /{$}", header+`<h1>Butik</h1><form action="/vara"><label>Sök <input name="q"></label><button>Visa</button></form>`)
	f.render("GET /vara", func(r *http.Request) string {
		link, price := `<a href="/in">Stig på</a>`, "50 kr"
		if site.member(r) != "" {
			link, price = `<a href="/ut">Gå ut</a>`, "40 kr"
		}
		return header + `<h1>` + r.FormValue("q") + `</h1><p>Pris: <b class="price">` + price + `</b></p><nav class="closed">` + link + `</nav>`
	})
	return site
}

func TestASessionsEndIsNoticedOnThePageThatAFormLeadsTo(t *testing.T) {
	f := setUp(t)
	site := f.clubShop()
	const task = "Sök @{{%s}} på SITE/ och ge mitt pris"
	f.learn(fmt.Sprintf(task, "ek"), `"40 kr"`, Goto("SITE/"), Enter("Sök", "ek"), Read("price", "40 kr"), Finish("", "found.price"))
	f.rerunWithNoBrowser(fmt.Sprintf(task, "al"), `"40 kr"`, "GET /", "GET /vara q=al")
	site.sessions.Clear()
	f.fails(fmt.Sprintf(task, "al"), "the page looks as it does to a visitor")
}

func TestASessionsEndIsNoticedWhereTheServedPagesAreBuiltAlike(t *testing.T) {
	const links = `<nav><a class="for-member" href="/ut">Gå ut</a><a class="for-visitor" href="/in">Stig på</a></nav>`
	const hiding = `<style>[data-who=member] .for-visitor, [data-who=visitor] .for-member { display: none }</style>`
	const drawing = `<nav id="menu"></nav><script src="/menu.js"></script>`
	for name, headers := range map[string]struct{ member, visitor string }{
		"only a text differs":         {`<header><p>Hej Bengt</p></header>`, `<header><p>Hej gäst</p></header>`},
		"a style sheet chooses links": {hiding + `<div data-who="member">` + links + `</div>`, hiding + `<div data-who="visitor">` + links + `</div>`},
		"a script draws the menu":     {drawing, drawing},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			site := f.clubShop()
			f.render("GET /pris", func(r *http.Request) string {
				header, price := headers.visitor, "50 kr"
				if site.member(r) != "" {
					header, price = headers.member, "40 kr"
				}
				return `<meta charset=utf-8>` + header + `<main><h1>Ek</h1><p>Pris: <b class="price">` + price + `</b></p></main>`
			})
			f.HandleFunc("GET /menu.js", func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, `fetch("/menu").then((reply) => reply.text()).then((html) => menu.innerHTML = html)`)
			})
			f.render("GET /menu", func(r *http.Request) string {
				if site.member(r) == "" {
					return `<a href="/login">Log in</a>`
				}
				return `<a href="/ut">Gå ut</a>`
			})
			const task = "Ge mitt pris på SITE/pris @{{}}"
			f.learn(task, `"40 kr"`, Goto("SITE/pris"), Read("price", "40 kr"), Finish("", "found.price"))
			f.rerun(task, `"40 kr"`)
			site.sessions.Clear()
			f.fails(task, "a login is needed")
		})
	}
}

func TestWhatAnActAddsToAPageIsNoSignOfASession(t *testing.T) {
	f := setUp(t)
	f.clubShop()
	f.page("GET /lager", `<meta charset=utf-8><h1>Lager</h1><p id="out"></p>
		<button onclick="out.innerHTML = 'Antal: <b class=count>7 st</b> <i class=offer>Rea</i>'">Räkna</button>`)
	f.page("GET /ingang", `<a href="/lager">Lager</a>`)
	const task = "Räkna lagret från SITE/ingang @{{}}"
	f.learn(task, `"7 st"`, Goto("SITE/ingang"), Click("Lager"), Click("Räkna"), Read("count", "7 st"), Finish("", "found.count"))
	if script := f.script(task); !strings.Contains(script, `"inSession"`) || strings.Contains(script, `"contrast"`) {
		t.Errorf("a page that is the same for everyone has a contrast, or no session:\n%s", script)
	}
}

func TestAnImportedSessionServesOnlyTheAccountThatItShows(t *testing.T) {
	f := setUp(t)
	site := f.club(&club{})
	f.learnPoints()
	site.sessions.Store("by-hand", "bengt")
	if _, err := f.engine.ImportProfile(t.Context(), "club", strings.NewReader("127.0.0.1\tFALSE\t/\tFALSE\t0\ts\tby-hand\n")); err != nil {
		t.Fatal(err)
	}
	f.rerun(bengtsPoints, `"70 p"`)
	f.wantSignIns()
	f.rerun(annikasPoints, `"12 p"`)
	f.wantSignIns("annika")
}

func TestASignInThatFailsWhileLearningIsLeftOutOfTheScript(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusUnauthorized} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			f := setUp(t)
			f.club(&club{refusal: status})
			f.options.Profile = ""
			f.options.Secrets["pin"] = "4821-0000"
			steps := []string{Goto("SITE/in"), Type("Namn", "annika"), Type("Lösen", "<secret>pin</secret>"), Click("Öppna"), Purpose("login")}
			steps = append(steps, signInAs("annika")[1:]...)
			f.learn(annikasPoints, `"12 p"`, append(steps, readPoints("12 p")...)...)
			f.take("")
			if result := f.rerun(bengtsPoints, `"70 p"`); result.Write != "" {
				t.Errorf("the rerun counts a write as %s", result.Write)
			}
			f.wantSignIns("bengt")
		})
	}
}

func TestOneTimeCodesComeFromASeedThatNothingSees(t *testing.T) {
	f := setUp(t)
	site := f.club(&club{key: "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"})
	f.options.Secrets["phone"] = "otpauth://totp/Klubben:annika?period=1&secret=" + site.key
	steps := append(signInAs("annika"), Type("Kod", "<secret>phone</secret>"), Click("Vidare"), Purpose("login"))
	f.learn(annikasPoints, `"12 p"`, append(steps, readPoints("12 p")...)...)
	wantIn(t, f.script(annikasPoints), `totp("phone")`)
	f.options.NoHeal = true
	f.rerun(bengtsPoints, `"70 p"`)

	const points = "Poängen på SITE/hem @{{}}"
	f.learn(points, `"70 p"`, append([]string{Goto("SITE/hem")}, readPoints("70 p")...)...)
	wantIn(t, f.script(points), "fetch(")
	site.sessions.Clear()
	f.rerun(points, `"70 p"`)

	hidden := []string{site.key}
	site.used.Range(func(code, _ any) bool {
		hidden = append(hidden, `"`+code.(string)+`"`, "="+code.(string))
		return true
	})
	if len(hidden) != 1+2*3 {
		t.Errorf("three sign-ins have sent %q", hidden[1:])
	}
	f.wantNowhere(hidden...)
	seen := fmt.Sprint(f.model.Requests(), f.progress.get())
	for _, text := range hidden {
		if strings.Contains(seen, text) {
			t.Errorf("a model or the log has seen %s", text)
		}
	}
}
