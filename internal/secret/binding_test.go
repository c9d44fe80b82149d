package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestWhichSitesATextNames(t *testing.T) {
	for text, want := range map[string]string{
		"Log in to https://www.shop.example/in?next=https://other.example, then stop.": "shop.example",
		"Open shop.co.uk. Sign in as ada.king@mail.example":                            "shop.co.uk",
		"请登录https://shop.example/然后打开bank.example查看":                                   "shop.example bank.example",
		"Öffne (Bücher.example/konto) und https://ada@team.github.io":                  "xn--bcher-kva.example team.github.io",
		"Use http://127.0.0.1:8000/, http://[::1]:80, localhost and wiki:8080":         "127.0.0.1 [::1] localhost wiki",
		"Sign in to the shop": "",
	} {
		if got := strings.Join(SitesInText(text), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWhichSitesCodeNames(t *testing.T) {
	const code = `page.goto('shop.example/in')
fetch(f"https://{found.team}.api.example/v1", data={"to": "ada@mail.example"}, auth=found.name)`
	if got := SitesInCode(code); !slices.Equal(got, []string{"shop.example", "api.example"}) {
		t.Error(got)
	}
}

const value = "plum-tree-77"

func boundTo(sites ...string) *Set {
	set := NewSet(map[string]string{"pass": value})
	set.BindToTask(sites)
	return set
}

func wantPermitted(t *testing.T, set *Set, permitted map[string]bool) {
	t.Helper()
	for address, want := range permitted {
		if err := set.Permit(address, value); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestWhileLearningASecretFollowsTheNamedSitesOnly(t *testing.T) {
	set := boundTo("shop.example")
	set.Follow("https://www.shop.example/%zz", "https://id.provider.example/")
	set.Follow("https://id.provider.example/", "https://company.example/")
	set.Follow("https://stranger.example/", "https://friend.example/")
	set.Follow("", "https://typed.example/")
	wantPermitted(t, set, map[string]bool{
		"https://login.shop.example": true, "https://provider.example": true, "https://company.example": true,
		"https://friend.example": false, "https://typed.example": false, "https://shop.example.stranger.example": false,
		"https://shop.example@stranger.example": false, "null": false,
	})
}

func TestAScriptRemembersWhereASecretWentAndNotWhereItCouldHaveGone(t *testing.T) {
	learning := boundTo("first.example")
	learning.Follow("https://first.example", "https://provider.example")
	learning.Follow("https://first.example", "https://advert.example")
	wantPermitted(t, learning, map[string]bool{"https://first.example": true, "https://provider.example": true})
	memory := learning.Remember(nil, "")

	rerun := boundTo("second.example")
	rerun.BindToScript(memory, `page.goto("https://coded.example")`)
	rerun.Follow("https://second.example", "https://moved.example")
	wantPermitted(t, rerun, map[string]bool{
		"https://second.example": true, "https://id.provider.example": true,
		"https://first.example": false, "https://advert.example": false, "https://moved.example": false, "https://coded.example": false,
	})
}

func TestDomainsOverrideTheTaskAndTheScript(t *testing.T) {
	set := boundTo("shop.example")
	if err := set.Bind(map[string][]string{"pass": {"vault.example:443"}}); err != nil {
		t.Fatal(err)
	}
	set.Follow("https://shop.example", "https://provider.example")
	wantPermitted(t, set, map[string]bool{"wss://vault.example": true, "https://shop.example": false, "https://provider.example": false})
}

func TestARequestIsNotRefusedForWhatItHasByChance(t *testing.T) {
	const cdn = "https://cdn.example"
	set := NewSet(map[string]string{"code": "7305", "user": "admin"})
	set.BindToTask([]string{"shop.example"})
	if err := set.PermitPageRequest(cdn, "/admin/7305.css"); err != nil {
		t.Errorf("before the page has had them: %v", err)
	}
	if err := set.Permit("https://shop.example", "admin 7305"); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"?t=1730512": true, "/adminlte.css": true, "?c=7305": false, "?q=user%3Aadmin": false} {
		if err := set.PermitPageRequest(cdn, text); (err == nil) != want {
			t.Errorf("%s: %v", text, err)
		}
	}
	if set.Permit(cdn, "7305123456") == nil {
		t.Error("a code with more digits after it may be typed on another site")
	}
}
