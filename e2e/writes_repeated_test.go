package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rote/rote"
	. "github.com/rote/rote/internal/testkit/scripted"
)

func order(item string) string { return fmt.Sprintf(orderTask, item) }

// orderForm serves an order of five steps, with a new token in each form. The site takes orders at two addresses.
func (f *fixture) orderForm() {
	f.page("/{$}", `<form action="/review"><label>Item <input name="item"></label><button>Continue</button></form>`)
	f.render("/review", func(r *http.Request) string {
		return fmt.Sprintf(`<h1>Review</h1><form method="post" action="/order"><input type="hidden" name="item" value="%s">
			<input type="hidden" name="token" value="%d"><button>Place order</button><button formaction="/express">Express</button></form>`, r.FormValue("item"), rand.Int())
	})
	for _, path := range []string{"/order", "/express"} {
		f.render(path, func(r *http.Request) string {
			f.note("order " + r.FormValue("item"))
			return `<h1>Thanks</h1><a href="/receipt?item=` + r.FormValue("item") + `">Receipt</a>`
		})
	}
	f.render("/receipt", func(r *http.Request) string {
		return fmt.Sprintf(`<h1>Yours</h1><p>Number: <b id="number">N%d</b></p>`, len(r.FormValue("item")))
	})
}

func (f *fixture) learnOrder() {
	f.orderForm()
	f.learn(order("lamp"), `"N4"`, Goto("SITE/"), Type("Item", "lamp"), Click("Continue"), Click("Place order"), Click("Receipt"),
		Read("number", "N4"), Finish("", "found.number"))
	f.paid("HIT", order("table"), `"N5"`, Right)
	f.wantLog("order", "order lamp", "order table")
}

func TestNoHealOfAnyStepOfAnOrderPlacesASecond(t *testing.T) {
	const noValue = `{"value":{"number":""}}`
	// After the order, this agent tries every way to place it again.
	stubborn := []string{
		Python(`fetch("SITE/order", data={"item": params[0], "token": "new"})`), Goto("SITE/order?item=bookcase"), Goto("SITE/"),
		Type("Item", "bookcase"), Click("Continue"), Click("Place order"), Click("Express"), GiveUp("it will not let me"),
	}
	finish := []string{Read("number", "N8"), Finish("", "found.number")}
	for name, c := range map[string]struct {
		change []string
		cure   string
		none   string
		agent  []string // when the step cannot be healed alone
	}{
		"1 the field":  {[]string{">Item ", ">Product "}, Instead("Product"), Instead("(none)"), []string{Type("Product", "bookcase"), Click("Continue"), Click("Place order"), Click("Receipt")}},
		"2 the button": {[]string{">Continue<", ">Onward<"}, Instead("Onward"), Instead("(none)"), []string{Click("Onward"), Click("Place order"), Click("Receipt")}},
		"3 the submit": {[]string{">Place order<", ">Buy now<"}, Instead("Buy now"), Instead("(none)"), []string{Click("Buy now"), Click("Receipt")}},
		"4 the link":   {[]string{">Receipt<", ">Details<"}, Instead("Details"), Instead("(none)"), []string{Click("Details")}},
		"5 the number": {[]string{`<p>Number: <b id="number">`, `<div>Reference <i class="ref">`}, `{"value":{"number":"N8"}}`, noValue, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.learnOrder()
			f.redesign(c.change...)
			if name > "4" {
				f.fails(order("bookcase"), "it will not let me", append([]string{c.none}, stubborn...)...)
				f.wantLog("order", "order bookcase")
			}
			f.paid("HEALED", order("bookcase"), `"N8"`, c.cure)
			f.rerun(order("bed"), `"N3"`)
			f.wantLog("order", "order bookcase", "order bed")

			if _, err := f.engine.RollBackScript(t.Context(), "", f.fill(order("")), 0); err != nil {
				t.Fatal(err)
			}
			f.paid("HEALED", order("bookcase"), `"N8"`, slices.Concat([]string{c.none}, c.agent, finish)...)
			f.paid("HIT", order("bed"), `"N3"`, Right)
			f.wantLog("order", "order bookcase", "order bed")
		})
	}
}

func TestAFormThatComesBackEmptyIsNotSentAgain(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<form method="post" action="/order"><input name="item" aria-label="Item"><button>Order</button></form><a href="/mine">My orders</a>`)
	f.Handle("POST /order", http.RedirectHandler("/", http.StatusSeeOther))
	f.page("/mine", `<h1>Your orders</h1>`)
	f.learn(order("lamp"), `"Your orders"`, Goto("SITE/"), Type("Item", "lamp"), Click("Order"), Click("My orders"), Read("h1", "Your orders"), Finish("", "found.h1"))
	f.redesign(`<a href="/mine">My orders</a>`, ``)
	f.take("")
	f.fails(order("desk"), "the agent gave up", Instead("Order"), Type("Item", "desk"), Click("Order"), Enter("Item", "desk"), GiveUp("no list"))
	f.wantLog("POST", "POST /order item=desk")
	wantIn(t, f.model.Requests()[len(f.model.Requests())-1].Question, `click the "Order" button: done; this has changed the site`)
}

func TestAHealedStepThatWasNoWriteSendsNone(t *testing.T) {
	f := setUp(t)
	f.learnOrder()
	f.redesign(`<form action="/review">`, `<form method="post" action="/express">`, ">Continue<", ">Finish<")
	f.fails(order("desk"), "the agent gave up", Instead("Finish"), GiveUp("no"))
	wantIn(t, f.progress.get(), "the step would now send POST /express, and it was no write")
	f.wantLog("order")
}

func TestAWriteByGETIsNotSentAgain(t *testing.T) {
	f := setUp(t)
	f.shop(`<button formmethod="get">Go</button>`)
	write := Step("click", "element", "Go", "pick", "name", "write", true)
	f.learn(order("lamp"), `"7001"`, Goto("SITE/"), Type("Item", "lamp"), write, Read("number", "7001"), Finish("", "found.number"))
	f.redesign(`<p>Number: <b id="number">`, `<p hidden>`)
	f.take("")
	f.fails(order("desk"), "the agent gave up", Right, `{"value":{"number":""}}`, Fetch("SITE/x?item=desk"), Click("Again"), Enter("Item", "desk"), Click("Go"), GiveUp("no"))
	f.wantLog("GET /x", "GET /x item=desk")
}

func TestAfterAWriteTheAgentSendsOnlyThoseThatTheScriptStillOwed(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<form method="post" action="/step"><input name="item" aria-label="Item"><button>Add</button></form>`)
	f.render("POST /step", func(r *http.Request) string {
		if r.FormValue("terms") != "" {
			return "<h1>Thanks</h1>"
		}
		return `<h1>Cart</h1><form method="post" action="/step"><input type="hidden" name="terms" value="yes"><button>Pay</button></form>`
	})
	f.learn(order("lamp"), `"Thanks"`, Goto("SITE/"), Type("Item", "lamp"), Click("Add"), Click("Pay"), Read("h1", "Thanks"), Finish("", "found.h1"))
	f.redesign(">Pay<", ">Buy<")
	f.take("")
	f.paid("HEALED", order("desk"), `"Thanks"`, Instead("(none)"), Python(`fetch("SITE/step", data={"item": params[0]})`), Finish(), Click("Buy"),
		Python(`fetch("SITE/step", data={"other": params[0]})`), Read("h1", "Thanks"), Finish("", "found.h1"))
	f.wantLog("POST", "POST /step item=desk", "POST /step terms=yes")
	wantIn(t, f.progress.get(), "the script had a write left to do", "the script had no such write left to do")
}

func TestARunStopsWhereItIsUnknownWhetherAWriteArrived(t *testing.T) {
	f := setUp(t)
	var fate setting[string]
	f.page("/{$}", `<form method="post" action="/order"><input name="item" aria-label="Item"><button>Order</button></form>`)
	f.HandleFunc("/order", func(w http.ResponseWriter, r *http.Request) {
		switch fate.get() {
		case "hangs":
			<-r.Context().Done()
		case "fails":
			http.Error(w, "oops", http.StatusBadGateway)
		case "breaks":
			panic(http.ErrAbortHandler)
		default:
			fmt.Fprint(w, "<h1>Thanks</h1>")
		}
	})
	f.learn(order("lamp"), `"done"`, Goto("SITE/"), Type("Item", "lamp"), Click("Order"), Finish())
	f.install("Post @{{}}", "from rote import fetch\nfetch('SITE/')\nfetch('SITE/order', data={'item': 'desk'}).raise_for_status()")
	f.open("ROTE_STEP_TIMEOUT", "4s")
	for _, how := range []string{"hangs", "fails", "breaks"} {
		fate.set(how)
		for _, task := range []string{order("desk"), "Post @{{}}"} {
			f.take("")
			if _, err := f.run(task); !errors.Is(err, rote.ErrUnknownWrite) || !strings.HasPrefix(err.Error(), "it is unknown whether the write arrived") {
				t.Errorf("when the site %s, %s gives %v", how, task, err)
			}
			f.wantLog("POST", "POST /order item=desk")
		}
	}
	fate.set("fails")
	f.fails("Buy @{{desk}} on SITE/", "it is unknown whether the write arrived", Goto("SITE/"), Type("Item", "desk"), Click("Order"))
}

func TestOrdersThatBreakTogetherAreEachPlacedOnce(t *testing.T) {
	f := setUp(t)
	f.learnOrder()
	f.redesign(">Receipt<", ">Details<")
	// Each run has ordered before any has been healed.
	var arrived, all sync.WaitGroup
	items := []string{"bed", "bookcase", "wardrobe12"}
	arrived.Add(len(items))
	f.render("POST /order", func(r *http.Request) string {
		f.note("order " + r.FormValue("item"))
		arrived.Done()
		arrived.Wait()
		return `<h1>Thanks</h1><a href="/receipt?item=` + r.FormValue("item") + `">Receipt</a>`
	})
	f.model.Say(Instead("(none)"), Click("Details"), Read("number", `«Number: (N\d+)»`), Finish("", "found.number"), Right, Right)
	for _, item := range items {
		all.Go(func() {
			if result, err := f.engine.Run(t.Context(), f.fill(order(item)), f.options); err != nil || string(result.Output) != fmt.Sprintf(`"N%d"`, len(item)) {
				t.Errorf("%s gave %s, %v", item, result.Output, err)
			}
		})
	}
	all.Wait()
	if orders := f.take("order"); len(orders) != len(items) {
		t.Errorf("the site received %q", orders)
	}
}

func TestAScriptThatChangesUnderItsWriteIsNotLearnedAfresh(t *testing.T) {
	f := setUp(t)
	const task = "Order a desk at SITE/order @{{}}"
	code := "from rote import fetch\nfetch('SITE/form')\nprint(fetch('SITE/order', data={'item': 'desk'}).json()['id'])\n"
	f.page("/form", "")
	f.install(task, code)
	found, _ := f.engine.Script(t.Context(), "", f.fill(task))
	f.render("/order", func(*http.Request) string {
		if err := os.WriteFile(found.Path, []byte(f.fill(strings.Replace(code, "/form", "/form?lang=en", 1))), 0o600); err != nil {
			t.Error(err)
		}
		return "Thanks"
	})
	f.fails(task, "cannot go on after its write")
	f.wantLog("POST", "POST /order item=desk")
}

func TestAWriteThatFailsIsNoSuccessThoughTheScriptGoesOn(t *testing.T) {
	f := setUp(t)
	var status setting[int]
	f.HandleFunc("/order", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status.get()) })
	const task = "Order a desk at SITE/order @{{}}"
	f.install(task, "from rote import fetch\nfetch('SITE/order', data={'item': 'desk'})\nprint('done')")
	for code, want := range map[int]string{502: "unknown whether the write arrived", 409: "refused the write (409)"} {
		status.set(code)
		f.fails(task, want)
	}
}

func TestAHealedWriteSendsOnlyItsOwnKindOfRequest(t *testing.T) {
	f := setUp(t)
	f.learnOrder()
	f.page("/account/delete", `<h1>Gone</h1>`)
	f.redesign(`<button>Place order</button><button formaction="/express">Express</button>`, `<button formaction="/account/delete">Leave us</button>`)
	f.take("")
	f.fails(order("desk"), "not its own write", Instead("Leave us"), GiveUp("there is no such button"))
	f.wantLog("POST")
}

func TestAWriteByALaterGETIsNotSentAgain(t *testing.T) {
	f := setUp(t)
	f.page("/{$}", `<input id="item" aria-label="Item"><button onclick="fetch('/stock').then(() => location = '/x?item=' + item.value)">Go</button>`)
	f.page("/stock", "")
	f.page("/x", `<h1>Thanks</h1><p>Number: <b id="number">7001</b></p>`)
	f.learn(order("lamp"), `"7001"`, Goto("SITE/"), Type("Item", "lamp"), Step("click", "element", "Go", "pick", "name", "write", true),
		Read("number", "7001"), Finish("", "found.number"))
	f.redesign(`<p>Number: <b id="number">`, `<p hidden>`)
	f.take("")
	f.fails(order("desk"), "no number", Right, `{"value":{"number":""}}`, Goto("SITE/x?item=desk"), GiveUp("no number"))
	f.wantLog("GET /x", "GET /x item=desk")
}
