package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"testing"

	"github.com/rote/rote/internal/testkit/backends"
)

func TestTheDashboardFollowsAndStopsATaskOnAnotherNode(t *testing.T) {
	t.Parallel()
	shared, site := backends.Settings(t), newGate(t)
	shared["ROTE_MAX_SESSIONS"] = "1"
	asked, holder := newNode(t, shared), newNode(t, shared)
	workspace := site.workspace(asked)
	asked.call("POST /v1/sessions/start", "{}").want(200) // This takes its only slot.

	jar, err := cookiejar.New(nil)
	check(t, err)
	visitor := &http.Client{Jar: jar}
	var address string // of the last page, after redirects
	page := func(reply *http.Response, err error) answer {
		t.Helper()
		check(t, err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		check(t, err)
		if policies := reply.Header.Values("Content-Security-Policy"); len(policies) != 1 {
			t.Errorf("%s has the policies %q", reply.Request.URL, policies)
		}
		address = reply.Request.URL.String()
		return answer{t, reply.StatusCode, string(body)}
	}
	post := func(to string, form url.Values) answer { return page(visitor.PostForm(to, form)) } //nolint:bodyclose // page does.

	post(asked.url+"/sign-in", url.Values{"key": {apiKey}}).want(200, "Sign out")
	form := url.Values{"token": {"of-one-page"}, "task": {waitThenOrder}, "workspace": {workspace}, "secret": {"pin"}, "secretValue": {pin}}
	post(asked.url+"/tasks", form).want(200, "Wait, then order")
	task := address
	// The second click of a double click may reach another node.
	post(holder.url+"/tasks", form).want(200, "Wait, then order")
	if path.Base(address) != path.Base(task) {
		t.Errorf("the second click leads to %s, and the first to %s", address, task)
	}
	site.next(t)
	awaitBegun(t, task, holder)

	// The first step is not stored yet, so only the holder can show it.
	page(visitor.Get(task)).want(200, "/wait/not") //nolint:bodyclose // page does.
	post(task+"/stop", nil).want(200, "the task was stopped")
	session := holder.call("GET "+sessions+"/"+path.Base(task), "").want(200, `"status":"stopped"`)
	if want := asked.url + "/runs/" + session.field("runId"); address != want {
		t.Errorf("stopping leads to %s, and not to %s", address, want)
	}
	if site.orders.Load() != 0 {
		t.Errorf("%d orders", site.orders.Load())
	}
}
