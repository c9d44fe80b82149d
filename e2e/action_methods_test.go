package e2e

import (
	"errors"
	"strings"
	"testing"

	"github.com/rote/rote"
	. "github.com/rote/rote/internal/testkit/scripted"
)

func TestEachMethodIsTaughtAndReplayed(t *testing.T) {
	s := onStage(t)
	const pane = `<div id=it role=region aria-label=Log style="height: 100px; overflow: auto" onscroll="did(scrollTop)"><p style="height: 1100px; margin: 0">Lines</div>`
	const choice = `<label>Tree <select id=it onchange="did(value)"><option>Ash<option value=e>Elm</select></label>`
	for _, c := range []struct{ how, markup, want string }{
		{"click", `<button id=it onclick="did(event.button)">Go</button>`, "0"},
		{"click right", `<button id=it oncontextmenu="did(event.button)">Go</button>`, "2"},
		{"click middle", `<button id=it onauxclick="did(event.button)">Go</button>`, "1"},
		{"doubleClick", `<button id=it ondblclick="did(event.detail)">Go</button>`, "2"},
		{"tap", `<button id=it onpointerdown="did(event.pointerType)">Go</button>`, "touch"},
		{"hover", `<p style="height: 400px"></p><button id=it onmouseenter="did('over')">Go</button>`, "over"},
		{"fill new", `<label>Name <input id=it value=old oninput="did(value)"></label>`, "new"},
		{"fill 2031-05-17", `<label>Day <input id=it type=date onchange="did(value)"></label>`, "2031-05-17"},
		{"fill rich", `<div id=it contenteditable aria-label=Story oninput="did(textContent)">old</div>`, "rich"},
		{"type x", `<label>Name <input id=it onkeyup="did(value)"></label>`, "x"},
		{"press Control+k", `<label>Name <input id=it onkeydown="event.key === 'k' && did(event.ctrlKey)"></label>`, "true"},
		{"check", `<label><input id=it type=checkbox onchange="did(checked)"> Gift</label>`, "true"},
		{"uncheck", `<label><input id=it type=checkbox checked onchange="did(checked)"> Gift</label>`, "false"},
		{"selectOptionFromDropdown Elm", choice, "e"},
		{"selectOption Elm", choice, "e"},
		{"scrollTo 50%", pane, "500"},
		{"scroll 100%", pane, "1000"},
		{"scrollByPixelOffset 0 70", pane, "70"},
		{"mouse.wheel 120", pane, "120"},
		{"nextChunk", pane, "100"},
		{"prevChunk", strings.Replace(pane, "did(scrollTop)", "scrollTop < 300 && did(scrollTop)", 1) + `<script>it.scrollTop = 300</script>`, "200"},
		{"scrollIntoView", `<p style="height: 3000px"></p><h2 id=it>End</h2><script>onscroll = () => did(it.getBoundingClientRect().top < innerHeight)</script>`, "true"},
		{"dragAndDrop #bin", `<div id=it draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div><h2>Done</h2>
			<div id=bin style="height: 80px" ondragover="return false" ondrop="did(event.dataTransfer.getData('text')); return false">Bin</div>`, "card"},
		{"dragAndDrop #lane", `<div id=it onmousedown="window.held = true">Card</div><h2>Done</h2>
			<div id=lane style="height: 80px" onmouseup="did(window.held)">Lane</div>`, "true"},
	} {
		instruction := "do it by " + strings.ReplaceAll(c.how, "%", "")
		t.Log(instruction)
		s.show(c.markup)
		s.act("MISS", instruction, teaching(nil, "#it", strings.Fields(c.how)...), c.want)
		s.show("<h1>Moved</h1>" + c.markup)
		s.hit(instruction, nil, c.want)
	}
}

func TestDialogsAreAnsweredAndANewQuestionIsRefused(t *testing.T) {
	s := onStage(t)
	markup := func(question string) string {
		return `<button id=a onclick="alert('Saved'); did('told')">Save</button> <button id=c onclick="did(confirm('` + question + `'))">Archive</button>
			<button id=p onclick="did(prompt('New name?'))">Rename</button>`
	}
	s.show(markup("Archive 3 notes?"))
	s.act("MISS", "save", teaching(nil, "#a"), "told")
	s.act("MISS", "archive", teaching(nil, "#c"), "true")
	cancelled := teaching(nil, "#c")
	cancelled.DismissDialog = true
	s.act("MISS", "archive, but cancel", cancelled, "false")
	s.model.Say(Act("Rename", "click", "%name%"))
	s.act("MISS", "rename it to %name%", options{Variables: vars{"name": "Draft"}}, "Draft")

	s.show(markup("Archive 3 notes?"))
	s.hit("save", nil, "told")
	s.hit("archive", nil, "true")
	s.hit("archive, but cancel", nil, "false")
	s.hit("rename it to %name%", vars{"name": "Final"}, "Final")

	s.show(markup("Archive 4812 notes?"))
	if _, err := s.tab.Act(t.Context(), "archive", options{CacheOnly: true}); err == nil || !strings.Contains(err.Error(), "4812") {
		t.Errorf("another figure gives %v", err)
	}
	s.received("false")
	s.act("MISS", "archive", teaching(nil, "#c"), "true")

	s.show(markup("Delete your account as well?"))
	if _, err := s.tab.Act(t.Context(), "archive", options{CacheOnly: true}); err == nil || !strings.Contains(err.Error(), "Delete your account") {
		t.Errorf("a new question gives %v", err)
	}
	s.received("false")
}

func TestOnlyAGivenFileIsUploaded(t *testing.T) {
	s := onStage(t)
	const markup = `<label>Photo <input type=file onchange="did('photo')"></label>
		<label>Receipt <input id=it type=file onchange="did(files[0].name + ' ' + files[0].size)"></label>`
	first, second := write(t, "may.txt", "12"), write(t, "june.txt", "12345")
	s.show(markup)
	s.model.Say(Act("Receipt", "upload", "%file%"))
	s.act("MISS", "upload %file% as the receipt", options{Variables: vars{"file": "may.txt"}, Files: []string{first}}, "may.txt 2")
	s.show(markup)
	s.act("HIT", "upload %file% as the receipt", options{Variables: vars{"file": "june.txt"}, Files: []string{first, second}}, "june.txt 5")
	_, err := s.tab.Act(t.Context(), "upload %file% as the receipt", options{Variables: vars{"file": second}, Files: []string{first}})
	if err == nil || !strings.Contains(err.Error(), "only those can be uploaded") {
		t.Errorf("a file that was not given: %v", err)
	}
	s.received()
}

func TestAScopeConfinesTheModelAndTheEntry(t *testing.T) {
	s := onStage(t)
	box := func(id string) string {
		return `<div id=` + id + `><p>Text of ` + id + `</p><button onclick="did('` + id + `')">Buy</button></div>`
	}
	s.show(box("advert") + box("offer"))
	s.model.Say(Act("Buy", "click", ""))
	s.act("MISS", "buy", options{Selector: "#offer"}, "offer")
	if question := s.model.Requests()[0].Question; strings.Contains(question, "advert") {
		t.Errorf("the model saw beyond the scope:\n%s", question)
	}
	s.model.Say(Act("Buy", "click", ""))
	s.act("MISS", "buy", options{IgnoreSelectors: []string{"#offer"}}, "advert")
	s.show(box("offer") + box("more") + box("advert"))
	s.act("HIT", "buy", options{Selector: "#offer"}, "offer")
	s.miss("buy", nil, "there is no entry")
	s.show(box("advert"))
	result, err := s.tab.Act(t.Context(), "buy", options{Selector: "#offer", CacheOnly: true, Timeout: soon})
	s.wantMiss(`nothing on the page has the selector "#offer"`, result, err)
}

func TestAnElementThatCannotBeUsedIsAMissThatSaysWhy(t *testing.T) {
	s := onStage(t)
	const button = `<button onclick="did('pay')">Pay</button>`
	s.show(button)
	s.act("MISS", "pay", teaching(nil, "button"), "pay")
	for reason, markup := range map[string]string{
		"disabled": `<fieldset disabled>` + button + `</fieldset>`,
		"covered":  button + `<div style="position: fixed; inset: 0" onclick="did('overlay')">We value your privacy</div>`,
		`no "Pay"`: `<div hidden>` + button + `</div>`,
	} {
		s.show(markup)
		s.miss("pay", nil, reason)
	}
}

func TestACallThatCannotBeRightIsRefusedByItsCause(t *testing.T) {
	s := onStage(t)
	s.show(people("Ann Lee", "Bob Stone"))
	for cause, o := range map[string]options{
		`"smash" is not a method`: teaching(nil, firstDelete, "smash"),
		"needs an argument":       teaching(nil, firstDelete, "fill"),
		"Entr":                    teaching(nil, firstDelete, "press", "Entr"),
		"4 elements have":         teaching(nil, "button"),
		"td[[":                    teaching(nil, "td[["),
		"pick is":                 {Teach: []rote.Action{{Selector: firstDelete, Pick: "luck"}}},
		"both bypass":             {CacheOnly: true, BypassCache: true},
		"past the limit":          {Variables: vars{"text": strings.Repeat("x", 1<<20)}},
	} {
		o.Timeout = soon
		if _, err := s.tab.Act(t.Context(), "delete Ann Lee", o); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error with %q; got %v", cause, err)
		}
	}
	s.miss("delete Ann Lee", nil, "there is no entry")
}

func TestAnObservationIsCachedAndItsActionFollowsTheElement(t *testing.T) {
	s := onStage(t)
	observe := func(status, instruction string, o options, count int) []rote.Action {
		t.Helper()
		result, err := s.tab.Observe(t.Context(), instruction, o)
		if s.want(status, result, err); len(result.Actions) != count {
			t.Fatalf("observed %+v", result.Actions)
		}
		s.received()
		return result.Actions
	}
	const shuffle = `<button id=turn onclick="const rows = document.querySelector('tbody'); rows.append(rows.children[1])">Turn</button>`
	const one, all = "the Delete button of %name%", "all Delete buttons"
	element := func(label string) string {
		return `{"element":"` + label + `","method":"click","argument":"","pick":"name"}`
	}
	s.show(people("Ann Lee", "Bob Stone") + shuffle)
	observe("DISABLED", "", options{}, 5)
	s.model.Say(`{"elements":[` + element("Delete (%name%)") + `],"all":false}`)
	observe("MISS", one, options{Variables: vars{"name": "Bob Stone"}}, 1)
	s.model.Say(`{"elements":[` + element("Delete (Ann Lee)") + "," + element("Delete (Bob Stone)") + `],"all":true}`)
	observe("MISS", all, options{}, 2)
	observe("HIT", all, options{}, 2)

	s.show(people("Cat Diaz", "Ann Lee", "Bob Stone") + shuffle)
	result, err := s.tab.Observe(t.Context(), all, options{CacheOnly: true, Timeout: soon})
	if len(result.Actions) != 3 && !errors.Is(err, rote.ErrMiss) {
		t.Errorf("a longer list gives %+v, %v", result.Actions, err)
	}
	found := observe("HIT", one, options{Variables: vars{"name": "Cat Diaz"}}, 1)
	s.act("MISS", "turn", teaching(nil, "#turn"))
	result, err = s.tab.Perform(t.Context(), found[0], options{})
	s.want("DISABLED", result, err)
	s.received("delete Cat Diaz")
}
