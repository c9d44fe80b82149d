package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/rote/rote"
	"github.com/rote/rote/internal/browser"
	. "github.com/rote/rote/internal/testkit/scripted"
)

// patient has a step that waits in full outlast its browser, which is closed after a minute.
func (f *fixture) patient() {
	f.open("ROTE_STEP_TIMEOUT", "2m")
	engine := f.engine
	closing := time.AfterFunc(time.Minute, func() { engine.Close() })
	f.t.Cleanup(func() { closing.Stop() })
	f.options.NoHeal = true
	f.options.KeepBrowser = true
}

func TestAStepWaitsOnlyWhileThePageMayStillChange(t *testing.T) {
	const value = `'<p>Price: <b class=price>$7</b>'`
	for name, script := range map[string]string{
		"nothing":      "",
		"a long timer": `setTimeout(() => document.body.innerHTML += ` + value + `, 5001)`,
		"a worker":     `new Worker(URL.createObjectURL(new Blob(["setTimeout(() => postMessage(0), 4000)"]))).onmessage = () => document.body.innerHTML += ` + value,
		"a stream":     `new EventSource("/late").onmessage = () => document.body.innerHTML += ` + value,
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.patient()
			f.page("/{$}", `<h1>Shop</h1><p>Price: <b class=price>$5</b>`)
			f.HandleFunc("/late", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				_ = http.NewResponseController(w).Flush()
				time.Sleep(2 * browser.InertAfter)
				_, _ = w.Write([]byte("data: now\n\n"))
			})
			const task = "Return the price on @{{SITE/}}"
			f.learn(task, `"$5"`, Goto("SITE/"), Read("price", "$5"), Finish("", "found.price"))
			f.redesign(`<p>Price: <b class=price>$5</b>`, "<script>"+script+"</script>")
			if script == "" {
				f.fails(task, `"price" is not on the page`)
			} else {
				f.rerun(task, `"$7"`)
			}
		})
	}
}

func TestAFormThatTheBrowserFindsInvalidIsNoWrite(t *testing.T) {
	f := setUp(t)
	f.patient()
	f.page("GET /{$}", `<form method=post><label>Seats <input name=seats type=number max=9></label><button>Book</button></form>`)
	f.page("POST /{$}", `<h1>Booked</h1>`)
	f.learn("On SITE/ book @{{4}} seats", "", Goto("SITE/"), Type("Seats", "4"), Step("click", "element", "Book", "pick", "name", "write", true), Finish())
	f.take("")
	f.failsWith(rote.WriteNone, "On SITE/ book @{{12}} seats", "the page has refused the input")
	f.wantLog("POST")
}
