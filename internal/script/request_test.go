package script

import (
	"strings"
	"testing"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/template"
)

func TestAPagesRequestBecomesAFetchOrSaysWhyNot(t *testing.T) {
	task := must[template.Task](t)(template.Parse("Search http://shop.test/ for @{{Oak desk}}"))
	steps := traceOf(t, `page.act("type %q% into the field", q=params[0])`).Pieces
	exchange := func(path, body string) browser.Exchange {
		request := browser.Request{Method: "GET", URL: "http://shop.test" + path, Body: body}
		if body != "" {
			request.Method = "POST"
		}
		return browser.Exchange{Request: request, Latest: true}
	}
	for _, c := range []struct{ path, otherPath, body, want string }{
		{"/api?q=Oak+desk&limit=20&t=1", "/api?q=Oak+desk&limit=20&t=2", "", `fetch("http://shop.test/api?q=" + quote(params[0]) + "&limit=20")`},
		{"/find/oak%20desk", "/find/oak%20desk", "", `fetch("http://shop.test/find/" + quote(params[0].lower()))`},
		{"/api", "/api", `{"q":"Oak desk"}`, `fetch("http://shop.test/api", json={"q": params[0]}, write=False)`},
		{"/api?q=Oak+desk&key=abc", "/api?q=Oak+desk&key=abc", "", "a token or an id"},
		{"/api?q=Oak+desk&shelf=north", "/api?q=Oak+desk&shelf=north", "", "a value of the site's own"},
		{"/find/oak-desk", "/find/oak-desk", "", "in a form that a script cannot make"},
		{"/api?format=json", "/api?format=json", "", "it is unknown where the page's request has params[0]"},
		{"/api/a?q=Oak+desk", "/api/b?q=Oak+desk", "", "differs from one visit to the next"},
	} {
		fetch, err := FetchFor(task, PageRequest{
			Exchange:   exchange(c.path, c.body),
			OtherVisit: []browser.Exchange{exchange(c.otherPath, c.body)},
			Steps:      steps,
		})
		switch {
		case err != nil && !strings.Contains(err.Error(), c.want):
			t.Errorf("%s: %v", c.path, err)
		case err == nil && pycode.Format(fetch) != c.want:
			t.Errorf("%s gives %s", c.path, pycode.Format(fetch))
		}
	}
}
