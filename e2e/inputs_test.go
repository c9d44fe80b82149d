package e2e

import (
	"strings"
	"testing"
)

// wantFailure does a taught act that must fail for a reason.
func (s *stage) wantFailure(reason string, taught options) {
	s.t.Helper()
	taught.Timeout = soon
	if _, err := s.tab.Act(s.t.Context(), "do what is refused as "+reason, taught); err == nil || !strings.Contains(err.Error(), reason) {
		s.t.Errorf("got %v, want an error with %q", err, reason)
	}
}

func TestWidgetsThatAPageDrawsItselfTakeTheirInput(t *testing.T) {
	s := onStage(t)
	const editor = `<div style="position: relative; height: 90px"><textarea id=it aria-label=Query style="width: 300px" oninput="ink.textContent = value; did(value)">old</textarea>
		<pre id=ink style="position: absolute; inset: 0; margin: 0; background: white">old</pre></div>`
	const slider = `<div style="width: 400px; padding: 10px"><div id=it role=slider aria-label=Volume aria-valuenow=0 aria-valuemin=0 aria-valuemax=40 tabindex=0 style="width: 20px; height: 20px"></div></div>
		<script>it.onmousedown = down => {
			onmousemove = move => it.ariaValueNow = Math.round((move.clientX - down.clientX) / 10)
			onmouseup = () => { onmousemove = null; did(it.ariaValueNow) }
		}</script>`
	const codeBoxes = `<p><input id=it aria-label=Digit maxlength=1 size=1><input maxlength=1 size=1 disabled><input maxlength=1 size=1 disabled></p>
		<script>oninput = ({target: {nextElementSibling: next}}) => next
			? setTimeout(() => { next.disabled = false; next.focus() }, 80)
			: did([...document.querySelectorAll("input")].map(box => box.value).join(""))</script>`
	const virtualList = `<button id=it role=combobox aria-label=Floor aria-controls=list onclick="list.hidden = false; draw()">Choose</button>
		<div id=list role=listbox hidden onscroll="draw()" style="position: absolute; width: 200px; height: 100px; overflow: auto"><div id=rows style="height: 1000px"></div></div>
		<script>const draw = () => rows.innerHTML = [0, 1, 2, 3, 4, 5].map(i => i + Math.floor(list.scrollTop / 20)).map(i =>
			"<div role=option onclick='did(textContent); list.hidden = true' style='position: absolute; top: " + 20 * i + "px'>F" + i + "</div>").join("")</script>`
	const withoutRoles = `<div class=multiple style="position: relative; width: 300px" onclick="it.focus()">
		<input id=it aria-label=Trees autocomplete=off style="width: 30px" oninput="menu.hidden = false" onkeydown="if (event.key === 'Escape') did('closed')">
		<div style="position: absolute; top: 0">Choose some</div><div id=menu hidden style="position: absolute; top: 100%; cursor: pointer"
			onclick="did(event.target.textContent)"><div onclick="">Ash</div><div onclick="">Elm</div><div onclick="">Oak</div></div></div>`
	const betweenBars = `<div style="position: fixed; top: 0; width: 100%; height: 58%; background: white"></div>
		<div style="position: fixed; bottom: 0; width: 100%; height: 15%; background: white"></div>
		<button id=it style="margin: 2000px 0" onclick="did('reached')">Go</button>`
	const picker = `<label>Day <input id=it readonly onfocus="sheet.hidden = false; did('opened')"></label>
		<div id=sheet hidden style="position: fixed; inset: 0" onclick="did('stray')" onmouseup="did('stray')">Calendar</div>`
	for i, c := range []struct{ how, markup, want string }{
		{"fill new", editor, "new"},
		{"fill 23", slider, "23"},
		{"fill 417", codeBoxes, "417"},
		{"selectOption F41", virtualList, "F41"},
		{"selectOption Ash Oak", `<select id=it aria-label=Trees multiple onchange="did([...selectedOptions].map(o => o.text).join('+'))"><option>Ash<option>Elm<option>Oak</select>`, "Ash+Oak"},
		{"dragBy 70 0", `<button id=it onmousedown="window.from = event.clientX; window.onmouseup = e => did(e.clientX - window.from)">Grip</button>`, "70"},
		{"click", betweenBars, "reached"},
		{"click", picker, "opened"},
		{"click", `<ul role=tablist><li id=it role=tab style="display: inline-block"><a href=# style="display: block" onclick="did('tab')">Billing</a></ul>`, "tab"},
	} {
		instruction := "use widget " + string(rune('A'+i))
		t.Log(instruction, c.how)
		s.show(c.markup)
		s.act("MISS", instruction, teaching(nil, "#it", strings.Fields(c.how)...), c.want)
		s.show("<h1>Moved</h1>" + c.markup)
		s.hit(instruction, nil, c.want)
	}
	s.show(`<button id=it role=combobox aria-label=Woods aria-controls=list aria-expanded=false onclick="list.hidden = false; ariaExpanded = true">Choose</button>
		<ul id=list role=listbox aria-multiselectable=true hidden onclick="const o = event.target; o.ariaSelected = o.ariaSelected !== 'true'; did(o.textContent + o.ariaSelected)">
		<li role=option aria-selected=true>Ash<li role=option aria-selected=true>Elm<li role=option aria-selected=false>Oak</ul>`)
	s.act("MISS", "choose two woods", teaching(nil, "#it", "selectOption", "Ash", "Oak"), "Oaktrue", "Elmfalse")
	s.show(withoutRoles)
	s.act("MISS", "choose two trees", teaching(nil, "#it", "selectOption", "Ash", "Oak"), "Ash", "Oak", "closed")
}

func TestAnInputThatWouldBeAnotherIsNoSuccess(t *testing.T) {
	s := onStage(t)
	const trees = `<select id=it aria-label=Tree onchange="did(value)"><option>Ash<option value=7>Elm<option>Oak</select>`
	for _, c := range []struct{ how, markup, reason string }{
		{"fill 340", `<input id=it aria-label=Sum oninput="value = (value.replace(/\D/g, '') / 100).toFixed(2)">`, "another number"},
		{"fill 7.5", `<input id=it aria-label=Sum onblur="value = Math.round(value)">`, "on losing the focus"},
		{"type abc", `<input id=it aria-label=Code onkeydown="return false">`, "kept 0 of the 3"},
		{"fill soon", `<input id=it aria-label=Days type=number>`, "the field takes only numbers"},
		{"selectOption 7", trees, `has no option "7"`},
		{"selectOption El", trees, `has no option "El", only "Elm"`},
		{"selectOption Elm Oak", trees, "for one option"},
		{"fill new", `<div style="position: relative"><textarea id=it aria-label=Note>old</textarea><p style="position: absolute; inset: 0; margin: 0">Loading</p></div>`, "covered"},
	} {
		s.show(c.markup)
		s.wantFailure(c.reason, teaching(nil, "#it", strings.Fields(c.how)...))
		s.received()
	}
}

func TestChoosingThePageThatIsShownSucceeds(t *testing.T) {
	s := onStage(t)
	const pager = `<nav><button aria-current=page disabled>1</button> <button id=it onclick="did(2); out.textContent = 'Second'">2</button></nav><p id=out></p>`
	s.show(pager)
	s.act("MISS", "go to page %n%", teaching(vars{"n": "2"}, "#it"), "2")
	s.show(pager)
	s.hit("go to page %n%", vars{"n": "1"})
}

func TestConfirmingTheValueThatAFieldHadSucceeds(t *testing.T) {
	s := onStage(t)
	const form = `<input id=it aria-label=Units value=1
		onkeydown="if (event.key == 'Enter' && value != 1) { did(value); out.textContent = value * 5 }"><p id=out>5</p>`
	s.show(form)
	s.act("MISS", "type %n% as the units", teaching(vars{"n": "3"}, "#it", "fill", "%n%"))
	s.act("MISS", "confirm the units", teaching(nil, "#it", "press", "Enter"), "3")
	s.show(form)
	s.hit("type %n% as the units", vars{"n": "1"})
	s.hit("confirm the units", nil)
}

func TestAFileIsUploadedThroughAChooser(t *testing.T) {
	s := onStage(t)
	s.show(`<button id=it onclick="Object.assign(document.createElement('input'), {type: 'file', onchange: e => did(e.target.files[0].name)}).click()">Attach</button>`)
	taught := teaching(nil, "#it", "setInputFiles", "may.txt")
	taught.Files = []string{write(t, "may.txt", "12")}
	s.act("MISS", "attach the file", taught, "may.txt")
}
