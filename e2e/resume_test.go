package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/rote/rote/internal/testkit/scripted"
)

func TestCodeThatCrashesAfterAWriteIsReplacedFromThere(t *testing.T) {
	f := setUp(t)
	key := &setting[string]{value: "number"}
	f.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{%q: %d}`, key.get(), len(r.FormValue("item")))
	})
	f.options.Secrets = map[string]string{"key": "open sesame"}
	f.install(order(""), `import rote
key = rote.secret("key")  # mine
answer = rote.fetch("SITE/order", data={"item": rote.params[0], "key": key}, write=True).json()
number = answer["number"]
print(number)`)
	f.rerun(order("lamp"), `4`)
	key.set("id")
	f.take("")
	f.paid("HEALED", order("table"), `5`, Right, Python(`backwards = key[::-1]`), Finish("", "answer.id"))
	f.paid("HIT", order("bed"), `3`, Right)
	f.wantLog("POST", "POST /order item=table key=open sesame", "POST /order item=bed key=open sesame")
	wantIn(t, f.script(order("")), "import json\nimport rote\n", "# mine", `result = answer["id"]`)
	for _, request := range f.model.Requests() {
		if strings.Contains(request.Question, "sesame") || strings.Contains(request.Question, "emases") {
			t.Errorf("the secret has reached the model:\n%s", request.Question)
		}
	}
}

func TestAConfirmationThatComesBeforeTheWriteIsAdded(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<form method="post" action="/order"><input name="item" aria-label="Item"><button>Order</button><p></p></form>`)
	f.page("POST /order", `<h1>Thanks</h1>`)
	f.learn(order("lamp"), `"Thanks"`, Goto("SITE/"), Type("Item", "lamp"), Click("Order"), Read("h1", "Thanks"), Finish("", "found.h1"))
	f.redesign(`<button>Order`, `<button type="button" onclick="this.nextSibling.innerHTML = 'Sure? <button>Yes</button>'">Order`)
	f.open("ROTE_STEP_TIMEOUT", "4s")
	f.take("")
	f.paid("HEALED", order("desk"), `"Thanks"`, Click("Yes"), Read("h1", "Thanks"), Finish("", "found.h1"))
	f.paid("HIT", order("bed"), `"Thanks"`, Right)
	f.wantLog("POST", "POST /order item=desk", "POST /order item=bed")
}

func TestALoopThatBreaksAfterAWriteIsNotHandedToTheAgent(t *testing.T) {
	f := setUp(t)
	f.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, `{%q: 1}`, r.FormValue("item")) })
	f.install(order(""), "from rote import *\nfor item in params[0].split(','):\n    print(fetch('SITE/order', data={'item': item}, write=True).json()['lamp'])")
	f.fails(order("lamp,desk,bed"), "in a loop or a function after a write")
	f.wantLog("POST", "POST /order item=lamp", "POST /order item=desk")
}

func TestASmallModelHealsOnlyWhatThePageBearsOut(t *testing.T) {
	f := setUp(t)
	f.options.KeepBrowser = true // The step that breaks is a click.
	f.open("ROTE_MODEL", "ollama/tiny", "OLLAMA_HOST", f.model.URL)
	f.lookup()
	small := func(step string) string { return `{"step":` + step + `}` }
	const task = "Go to SITE/, enter @{{%s}} in the search field, click Find, and return the answer"
	f.learn(fmt.Sprintf(task, "oak"), "", small(Goto("SITE/")), small(Step("type", "element", "Search", "text", "oak")), small(Click("Find")),
		small(Read("answer", "find oak")), small(Finish("answer", "found.answer")))

	f.redesign(">Find<", ">Go</button><button>Reset<")
	if _, err := f.run(fmt.Sprintf(task, "oak"), `{"element":"Reset"}`); err == nil || !strings.Contains(err.Error(), "ROTE_HEAL_SMALL") {
		t.Errorf("with two new buttons the run gave %v", err)
	}
	f.redesign(">Find<", ">Go<")
	f.paid("HEALED", fmt.Sprintf(task, "oak"), `{"answer":"find oak"}`, `{"element":"Go"}`)

	// One run heals the step, and the others use its work.
	f.redesign(">Find<", ">Seek<")
	f.model.Say(`{"element":"Seek"}`)
	if counts := f.together(3, task, `{"answer":"find %s"}`); counts["HEALED"] != 1 || counts["HIT"] != 2 {
		t.Errorf("the outcomes are %v", counts)
	}
}

func TestASmallModelAcceptsNoNewShape(t *testing.T) {
	f := setUp(t)
	f.open("ROTE_MODEL", "ollama/tiny", "OLLAMA_HOST", f.model.URL)
	const task = "Say @{{%s}}"
	f.install(fmt.Sprintf(task, ""), "import json\nfrom rote import params\n"+`print(json.dumps({"price": "$5" if params[0] == "oak" else "ask us"}))`)
	f.rerun(fmt.Sprintf(task, "oak"), `{"price":"$5"}`)
	f.fails(fmt.Sprintf(task, "elm"), "a small model may not accept that")
}

func TestASmallModelGoesOnFromTheClauseThatBroke(t *testing.T) {
	f := setUp(t)
	f.options.KeepBrowser = true // The clause that breaks is a click.
	f.open("ROTE_MODEL", "ollama/tiny", "OLLAMA_HOST", f.model.URL, "ROTE_HEAL_SMALL", "trust")
	f.lookup()
	small := func(step string) string { return `{"step":` + step + `}` }
	const task = "Go to SITE/, enter @{{%s}} in the search field, click Find, and return the answer"
	rest := []string{small(Read("answer", "find oak")), small(Finish("answer", "found.answer"))}
	f.learn(fmt.Sprintf(task, "oak"), "", append([]string{small(Goto("SITE/")), small(Step("type", "element", "Search", "text", "oak")), small(Click("Find"))}, rest...)...)
	f.redesign(">Find<", ">Go<")
	asked := len(f.model.Requests())
	f.paid("HEALED", fmt.Sprintf(task, "oak"), `{"answer":"find oak"}`, append([]string{`{"element":"(none)"}`, small(Click("Go"))}, rest...)...)
	wantIn(t, f.model.Requests()[asked+1].Question, "Do now: click Find")
	f.rerun(fmt.Sprintf(task, "elm"), `{"answer":"find elm"}`)
}

func TestABranchWhosePageHasDataInItsHeadingEndsUpAsAHit(t *testing.T) {
	f := setUp(t)
	f.render("/{name}", func(r *http.Request) string {
		if name := r.PathValue("name"); name != "oak" {
			return `<h1>` + map[string]string{"elm": "Ulmus", "ash": "Fraxinus", "yew": "Taxus"}[name] + `</h1><a href="/more/` + name + `">Show</a>`
		}
		return `<h1>Quercus</h1><p class="height">40 m</p>`
	})
	f.page("/more/", `<p class="height">20 m</p>`)
	tree := func(name string) string { return "Get the height on SITE/@{{" + name + "}}" }
	f.learn(tree("oak"), `"40 m"`, Goto("SITE/oak"), Read("height", "40 m"), Finish("", "found.height"))
	for _, name := range []string{"elm", "ash"} {
		f.paid("HEALED", tree(name), `"20 m"`, `{"value":{"height":""}}`, Click("Show"), Read("height", "20 m"), Finish("", "found.height"))
	}
	f.rerun(tree("yew"), `"20 m"`)
	f.rerun(tree("oak"), `"40 m"`)
}

func TestAScriptWithADocstringGetsABranch(t *testing.T) {
	f := setUp(t)
	f.render("/{name}", func(r *http.Request) string {
		if r.PathValue("name") == "oak" {
			return `<h1>Tree</h1><a href="/more/">Details</a>`
		}
		return `<h1>Shrub</h1><a href="/more/">Show</a>`
	})
	f.page("/more/", `<h1>Tall</h1>`)
	plant := func(name string) string { return "Describe SITE/@{{" + name + "}}" }
	f.install(plant(""), `"""My own script."""
from rote import page, params
page.goto("SITE/" + params[0])
page.act('click Details')
print(page.text())`)
	f.paid("HIT", plant("oak"), `"Tall"`, Act("Details", "click", ""))
	f.paid("HEALED", plant("box"), `"Tall"`, Instead("(none)"), Click("Show"), Read("h1", "Tall"), Finish("", "found.h1"))
	wantIn(t, f.script(plant("")), `"""My own script."""`, "except branch(1):")
	f.rerun(plant("yew"), `"Tall"`)
	f.rerun(plant("oak"), `"Tall"`)
}
