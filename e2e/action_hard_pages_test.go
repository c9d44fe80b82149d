package e2e

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/rote/rote"
	. "github.com/rote/rote/internal/testkit/scripted"
)

func TestABareListItemIsFollowedThroughAShuffle(t *testing.T) {
	s := onStage(t)
	list := func(items string) string {
		return `<ul onclick="did(event.target.textContent)"><li>` + strings.ReplaceAll(items, " ", "<li>") + "</ul>"
	}
	s.show(list("Ash Birch Cedar Elm Fir"))
	s.act("MISS", "click Cedar", teaching(nil, "li:nth-child(3)"), "Cedar")
	s.show(list("Fir Elm Ash Birch Cedar"))
	s.hit("click Cedar", nil, "Cedar")
	s.show(list("Ash Birch Cedarwood Elm Fir"))
	s.miss("click Cedar", nil, "Cedar")
}

func TestAnUnlabelledIconIsNeverTheOneBesideIt(t *testing.T) {
	s := onStage(t)
	cell := func(icons ...string) string {
		markup := `<style>i { display: inline-block; width: 16px; height: 16px; background: gray; cursor: pointer }</style><table><tr><td>Report<td>`
		for _, icon := range icons {
			markup += fmt.Sprintf(`<i class="ico ico-%s" onclick="did('%[1]s')"></i> `, icon)
		}
		return markup + "</table>"
	}
	s.show(cell("eye", "pencil", "bin"))
	s.act("MISS", "edit the report", teaching(nil, ".ico-pencil"), "pencil")
	s.show(cell("pencil", "bin", "eye"))
	s.hit("edit the report", nil, "pencil")
	s.show(cell("eye", "bin", "share"))
	s.miss("edit the report", nil, "")
}

func TestABoxIsKnownByItsTitleInAnyLayout(t *testing.T) {
	s := onStage(t)
	box := func(title, inner string) string {
		return fmt.Sprintf(`<div class=box onclick="did('%s')"><div><h3>%[1]s</h3></div><form onsubmit="return false">%s</form></div>`, title, inner)
	}
	const save = `<p>Change it here.</p><button>Save</button>`
	s.show("<h1>Settings <small>3 to review</small></h1>" + box("Billing", save) + box("Shipping", save))
	s.act("MISS", "save the billing settings", teaching(nil, ".box button:nth-child(2):not(.box + .box *)"), "Billing")
	s.show("<h1>Settings</h1><aside></aside><section>" + box("Shipping", save) + "</section><hr>" + box("Billing", save))
	s.hit("save the billing settings", nil, "Billing")
	s.show("<h1>Settings</h1>" + box("Billing", "<p>Locked") + "<hr><button onclick=did('all')>Save</button>")
	s.miss("save the billing settings", nil, "Billing")
	s.show("<h1>Settings</h1>" + box("Billing", "<ul><li>Card 1234 <button>Save</button></ul>"))
	s.miss("save the billing settings", nil, "Billing")
}

func TestNoNeighbourStandsIn(t *testing.T) {
	s := onStage(t)
	field := func(label, id string) string {
		return fmt.Sprintf(`<p><label for=%s>%s</label> <input id=%[1]s name=%[1]s oninput="did('%[2]s ' + value)">`, id, label)
	}
	const save, reset = `<button onclick="did('save')">Save</button>`, `<button onclick="did('reset')">Reset</button>`
	s.show(field("Email", "a") + field("Phone", "b") + save + reset)
	s.act("MISS", "enter %mail% as the email", teaching(vars{"mail": "ann@example.org"}, "#a", "fill", "%mail%"), "Email ann@example.org")
	s.act("MISS", "save the form", teaching(nil, "button:first-of-type"), "save")
	s.show(field("Phone", "a") + field("Email", "z") + reset)
	s.hit("enter %mail% as the email", vars{"mail": "bo@example.org"}, "Email bo@example.org")
	s.miss("save the form", nil, `"Save"`)
}

func TestAModelThatPicksNothingFailsAndLeavesNoEntry(t *testing.T) {
	s := onStage(t)
	s.show(people("Ann Lee"))
	s.model.Say(Act("(none)", "click", ""))
	result, err := s.tab.Act(t.Context(), "click Export", options{})
	s.wantMiss("the model found no element", result, err)
	s.miss("click Export", nil, "there is no entry")
}

func TestACheckboxThatAPseudoElementDrawsIsAHit(t *testing.T) {
	s := onStage(t)
	for i, hidden := range []string{"display: none", "opacity: 0; position: absolute; z-index: -1", "position: absolute; left: -9999px"} {
		markup := `<style>input { ` + hidden + ` } label::before { content: ""; display: inline-block; width: 14px; height: 14px; border: 1px solid }</style>
			<p><input type=checkbox id=news onchange="did('news')"><label for=news>Newsletter</label>
			<p><input type=checkbox id=terms onchange="did('terms ' + checked)"><label for=terms>I accept the terms</label>`
		instruction := fmt.Sprint("accept the terms, way ", i)
		s.show(markup)
		s.model.Say(Act("I accept the terms", "check", ""))
		s.act("MISS", instruction, options{}, "terms true")
		s.show(markup)
		s.hit(instruction, nil, "terms true")
		s.hit(instruction, nil)
	}
}

func TestACorrectionWinsOverAPoisonedEntry(t *testing.T) {
	s := onStage(t)
	const markup = `<button onclick="did('draft')">Save draft</button> <button id=right onclick="did('publish')">Publish</button>`
	s.show(markup)
	s.model.Say(Act("Save draft", "click", ""))
	s.act("MISS", "put the post online", options{}, "draft")
	s.hit("put the post online", nil, "draft")
	s.act("MISS", "put the post online", teaching(nil, "#right"), "publish")
	s.act("HIT", "put the post online", options{}, "publish")
	s.act("HIT", "put the post online", options{Threshold: 5}, "publish")
	s.show(`<button onclick="did('draft')">Save draft</button>`)
	s.miss("put the post online", nil, "Publish")
}

func TestClocksTrackingAndStateClassesCauseNoMiss(t *testing.T) {
	s := onStage(t)
	markup := func(load int) string {
		return fmt.Sprintf(`<header><time>12:0%d:00</time> Visitors: %[1]d7</header><main id="m%[1]d93x"><h1>Basket</h1>
			<button id="b-%[1]d81f" class="css-%[1]dq8z is-ready-%[1]d" onclick="did('pay')">Check out</button></main>
			<script>setInterval(() => document.querySelector("time").textContent = new Date().toISOString(), 20)</script>`, load)
	}
	s.showAt("/basket?a=x&b=y", markup(0))
	learned := s.act("MISS", "check out", teaching(nil, "button"), "pay")
	for load, query := range []string{"b=y&a=x", "a=x&b=y&utm_source=mail", "gclid=Zx81&a=x&b=y&fbclid=abc"} {
		s.showAt("/basket?"+query, markup(load+1))
		if key := s.hit("check out", nil, "pay").Cache.Key; key != learned.Cache.Key {
			t.Errorf("%s has another key", query)
		}
	}
}

func TestAnItemOfAMenusSubmenuInAPortalThatClosesOnBlur(t *testing.T) {
	s := onStage(t)
	const markup = `<main><button id=opener onclick="openMenu()">File</button> <button onclick="did('help')">Help</button></main><script>
	function menu(left, items) {
		const list = document.createElement("div");
		list.role = "menu"; list.tabIndex = -1; list.style = "position: fixed; top: 40px; background: white; left: " + left + "px";
		for (const [name, onclick] of items) list.append(Object.assign(document.createElement("div"), {role: "menuitem", textContent: name, onclick}));
		list.onblur = e => e.relatedTarget?.role === "menu" || setTimeout(() => document.querySelectorAll("[role=menu]").forEach(m => m.remove()));
		document.body.append(list);
		list.focus();
	}
	const openMenu = () => menu(10, [["Print", () => did("print")], ["Export", () => menu(120, ["CSV", "PDF"].map(n => [n, () => did(n)]))]]);
	</script>`
	more := func(reply string) string { return strings.Replace(reply, `"more":false`, `"more":true`, 1) }
	s.show(markup)
	s.model.Say(more(Act("File", "click", "")), more(Act("Export", "click", "")), Act("%format%", "click", ""))
	s.act("MISS", "export the file as %format%", options{Variables: vars{"format": "PDF"}}, "PDF")
	s.show(markup)
	if result := s.hit("export the file as %format%", vars{"format": "CSV"}, "CSV"); len(result.Actions) != 3 {
		t.Errorf("the actions are %+v", result.Actions)
	}
}

func TestACustomDropdownAndAnAutocomplete(t *testing.T) {
	s := onStage(t)
	const markup = `<div role=combobox aria-label=Size tabindex=0 onclick="offer('size', ['Small', 'Large', 'Extra Large'])">Choose</div>
	<label>City <input oninput="setTimeout(() => offer('city', ['Paris, Texas', 'Paris', 'Parma'].filter(c => c.startsWith(value))), 150)"></label>
	<ul role=listbox></ul><script>
	function offer(what, names) {
		const list = document.querySelector("ul");
		list.replaceChildren(...names.map(textContent => Object.assign(document.createElement("li"),
			{role: "option", textContent, onclick() { did(what + " " + textContent); list.replaceChildren(); }})));
	}</script>`
	s.show(markup)
	s.model.Say(Act("Size", "select", "%size%"))
	s.act("MISS", "choose the size %size%", options{Variables: vars{"size": "Small"}}, "size Small")
	s.model.Say(Act("City", "select", "%city%"))
	s.act("MISS", "choose the city %city%", options{Variables: vars{"city": "Parma"}}, "city Parma")
	s.show(markup)
	s.hit("choose the size %size%", vars{"size": "Large"}, "size Large")
	s.hit("choose the city %city%", vars{"city": "Paris"}, "city Paris")
	if _, err := s.tab.Act(t.Context(), "choose the size %size%", options{Variables: vars{"size": "Extra"}, CacheOnly: true}); err == nil {
		t.Error("a size that is not offered was chosen")
	}
	s.received()
}

func TestFramesAndShadowRoots(t *testing.T) {
	s := onStage(t)
	other := strings.Replace(s.URL, "127.0.0.1", "localhost", 1)
	button := func(name string) string { return fmt.Sprintf(`<button onclick="did('%s')">%[1]s</button>`, name) }
	root := func(mode, content string) string {
		return `<div><template shadowrootmode=` + mode + `>` + content + `</template></div>`
	}
	s.page("/outer", probe+button("Outer")+`<iframe src="`+s.URL+`/inner"></iframe>`)
	s.page("/inner", probe+button("Inner")+root("closed", button("Buried")))
	s.page("/framed", probe+button("Framed")+`<p>Balance: <b>17</b>`)
	parts := []string{
		`<iframe width=500 height=250 src="` + other + `/outer"></iframe>`, root("open", button("Open")),
		root("closed", button("Closed")+`<iframe src="`+other+`/framed"></iframe>`),
	}
	names := []string{"Outer", "Inner", "Buried", "Open", "Closed", "Framed"}
	s.show(strings.Join(parts, ""))
	for _, name := range names {
		s.model.Say(Act(name, "click", ""))
		done := s.act("MISS", "click "+name, options{}, name)
		result, err := s.tab.Perform(t.Context(), done.Actions[0], options{})
		s.want("DISABLED", result, err)
		s.received(name)
	}
	s.extract("MISS", "the balance", `{"type":"number"}`, options{TeachValue: json.RawMessage("17")}, "17")
	for _, name := range names {
		s.show(`<div style="height: 900px"></div>` + parts[2] + parts[1] + parts[0])
		s.hit("click "+name, nil, name)
	}
	s.show(parts[2])
	s.extract("HIT", "the balance", `{"type":"number"}`, options{CacheOnly: true}, "17")
}

func TestVariablesArriveInFieldsKeysAndAddresses(t *testing.T) {
	s := onStage(t)
	const odd = `a&b "c" ü %other%`
	const markup = `<label>Note <input onchange="did(value)"></label> <label>Code <input id=code onkeydown="did('key ' + event.key)"></label>`
	s.show(markup)
	s.act("MISS", "write %note% as the note", teaching(vars{"note": "first"}, "label:first-child input", "fill", "%note%"))
	s.act("MISS", "type %keys% as the code", teaching(vars{"keys": "ab"}, "#code", "type", "%keys%"), "first", "key a", "key b")
	s.act("MISS", "press %key% in the code", teaching(vars{"key": "Escape"}, "#code", "press", "%key%"), "key Escape")
	s.show(markup)
	s.hit("write %note% as the note", vars{"note": odd})
	s.hit("type %keys% as the code", vars{"keys": "Z9"}, odd, "key Z", "key 9")
	s.hit("press %key% in the code", vars{"key": "Enter"}, "key Enter")

	if err := s.tab.Goto(t.Context(), s.URL+"/find?q=%q%", vars{"q": odd}); err != nil {
		t.Fatal(err)
	}
	s.wantLog("GET /find", "GET /find q="+odd)
	_, unsetInAct := s.tab.Act(t.Context(), "write %note% as the note", options{})
	_, unsetInArgument := s.tab.Act(t.Context(), "type the code", teaching(nil, "#code", "type", "%note%"))
	for _, err := range []error{unsetInAct, unsetInArgument, s.tab.Goto(t.Context(), s.URL+"/find?q=%note%", vars{"q": "x"})} {
		if err == nil || errors.Is(err, rote.ErrMiss) || !strings.Contains(err.Error(), "%note%") {
			t.Errorf("an unset variable gives %v", err)
		}
	}
	s.wantLog("GET")
}

func TestACodeArrivesInSixBoxes(t *testing.T) {
	s := onStage(t)
	markup := `<h1>Enter your code</h1><p>` + strings.Repeat(`<input maxlength=1 size=1 oninput="next(this)">`, 6) + `</p><script>
	const next = box => box.nextElementSibling ? box.nextElementSibling.focus() : did([...box.parentNode.children].map(b => b.value).join(""))</script>`
	for _, method := range []string{"fill", "type"} {
		s.show(markup)
		s.act("MISS", method+" the code %code%", teaching(vars{"code": "481516"}, "input:first-child", method, "%code%"), "481516")
		s.show(markup)
		s.hit(method+" the code %code%", vars{"code": "234290"}, "234290")
	}
	s.wantNowhere("481516", "234290")
}

func TestAListIsReadWholeOrNotAtAll(t *testing.T) {
	s := onStage(t)
	const schema = `{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},"price":{"type":"number"}},"required":["name","price"]}}`
	cards := func(count, renamed int) (markup, value string) {
		var items []string
		for i := range count {
			class := map[bool]string{true: "x", false: "card"}[i >= count-renamed]
			markup += fmt.Sprintf(`<div class=%s><h3 class=%[1]s-name>Lamp %d</h3><span class=%[1]s-price>$%[3]d</span></div>`, class, i, count+i)
			items = append(items, fmt.Sprintf(`{"name":"Lamp %d","price":%d}`, i, count+i))
		}
		return "<h1>Lamps</h1><div>" + markup + "</div>", "[" + strings.Join(items, ",") + "]"
	}
	markup, value := cards(20, 0)
	s.show(markup)
	s.extract("MISS", "all lamps", schema, options{TeachValue: json.RawMessage(value)}, value)
	for _, renamed := range []int{0, 3, 23} {
		markup, value = cards(23, renamed)
		s.show(markup)
		result, err := s.tab.Extract(t.Context(), "all lamps", json.RawMessage(schema), options{CacheOnly: true, Timeout: soon})
		if string(result.Value) != value && (renamed == 0 || !errors.Is(err, rote.ErrMiss)) {
			t.Errorf("with %d cards renamed: %s, %v", renamed, result.Value, err)
		}
	}
}

func TestAPasswordThatThePageEchoesLeaksNowhere(t *testing.T) {
	const password = "Tr0ub4dor&3 é/x"
	for name, typing := range map[string]struct {
		instruction, argument string
		vars                  vars
	}{
		"a variable": {"enter %value% as the password", "%value%", vars{"value": password}},
		"a literal":  {`enter "` + password + `" as the password`, password, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := onStage(t)
			const form = `<form action=/in><label>Password <input type=password name=p></label> <button>Sign in</button></form>`
			s.render("/in", func(r *http.Request) string {
				echo := strings.ReplaceAll(r.FormValue("p"), "&", "&amp;")
				return probe + `<title>` + echo + `</title><h1>Hello ` + echo + `</h1><p>Token ` + base64.StdEncoding.EncodeToString([]byte(r.FormValue("p"))) +
					`<p>Plan: <b>Gold</b><p><a href="/out?p=` + url.QueryEscape(r.FormValue("p")) + `" onclick="did('out'); return false">Sign out</a>`
			})
			s.show(form)
			s.act("MISS", typing.instruction, teaching(typing.vars, "input", "fill", typing.argument))
			s.show(form)
			s.hit(typing.instruction, typing.vars)
			s.model.Say(Act("Sign in", "click", ""))
			if _, err := s.tab.Act(t.Context(), "sign in", options{}); err != nil {
				t.Fatal(err)
			}
			s.wantLog("GET /in", "GET /in p="+password)
			s.model.Say(`{"value":"Gold"}`)
			s.extract("MISS", "the plan", `{"type":"string"}`, options{}, `"Gold"`)
			s.model.Say(Act("Sign out", "click", ""))
			s.act("MISS", "sign out", options{}, "out")
			if err := s.engine.Close(); err != nil {
				t.Fatal(err)
			}

			forms := []string{"Tr0ub4dor", base64.StdEncoding.EncodeToString([]byte(password))[:16]}
			s.wantNowhere(forms...)
			seen := s.progress.get()
			for _, request := range s.model.Requests() {
				seen += request.Body
			}
			for _, form := range forms {
				if strings.Contains(seen, form) {
					t.Errorf("%q reached the log or the model:\n%s", form, seen)
				}
			}
		})
	}
}
