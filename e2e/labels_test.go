package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

func TestAnIconsNameIsNotReadInAValuesPlace(t *testing.T) {
	f := setUp(t)
	managers := map[string]string{"ann": "Kai", "bob": `<i aria-hidden="true">person_off</i>`}
	f.render("/user", func(r *http.Request) string {
		return "<h1>Staff</h1><dl><dt>Role<dd>Developer<dt>Manager<dd>" + managers[r.FormValue("name")] + "</dl>"
	})
	const task = "Open SITE/user?name=@{{%s}} and return the manager"
	f.learn(fmt.Sprintf(task, "ann"), `{"manager":"Kai"}`, Goto("SITE/user?name=ann"), Read("manager", "Kai"), Finish("manager", "manager"))
	f.impatient()
	f.fails(fmt.Sprintf(task, "bob"), "its place has an icon")
}

func TestACheckboxIsReadByTheLabelThatFollowsIt(t *testing.T) {
	f := setUp(t)
	checked := map[string]string{"ann": "Active Staff Newsletter", "bob": "Active Newsletter", "cy": "Staff"}
	f.render("/user", func(r *http.Request) string {
		form := "<h1>Rights</h1>"
		for i, name := range []string{"Active", "Staff", "Newsletter"} {
			state := ""
			if strings.Contains(checked[r.FormValue("name")], name) {
				state = "checked"
			}
			form += fmt.Sprintf(`<div><input type="checkbox" id="b%d" %s><label for="b%[1]d">%[3]s</label></div>`, i, state, name)
		}
		return form
	})
	const task = "Open SITE/user?name=@{{%s}} and return whether Staff is checked"
	f.learn(fmt.Sprintf(task, "ann"), `{"staff":"true"}`, Goto("SITE/user?name=ann"), Read("staff", "true"), Finish("staff", "staff"))
	f.rerun(fmt.Sprintf(task, "bob"), `{"staff":"false"}`)
	f.rerun(fmt.Sprintf(task, "cy"), `{"staff":"true"}`)
}
