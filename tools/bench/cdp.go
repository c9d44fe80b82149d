package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/proc"
)

type params = map[string]any

// bare is the floor: a DevTools client that knows each element's selector, and checks nothing. Its first error sticks.
type bare struct {
	transport chromedp.Transport
	session   string
	lastID    int64
	loaded    bool
	asks      bool // see newAsking
	err       error
}

// newBare starts Chromium as Rote does.
func (b *bench) newBare(name string) (*bare, error) {
	theirIn, ourOut, err1 := os.Pipe()
	ourIn, theirOut, err2 := os.Pipe()
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	defer theirIn.Close()
	defer theirOut.Close()
	cmd := exec.Command(b.chromium, browser.Options{}.Arguments(b.folder(name))...)
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	process, err := proc.Start(cmd, "")
	if err != nil {
		return nil, err
	}
	b.Cleanup(process.Stop)
	c := &bare{transport: chromedp.NewPipeConn(ourIn, ourOut)}
	var made struct{ BrowserContextID, TargetID, SessionID string }
	c.call("Target.createBrowserContext", params{}, &made)
	c.call("Target.createTarget", params{"url": "about:blank", "browserContextId": made.BrowserContextID}, &made)
	c.call("Target.attachToTarget", params{"targetId": made.TargetID, "flatten": true}, &made)
	c.session = made.SessionID
	c.call("Page.enable", params{}, nil)
	c.call("Emulation.setDeviceMetricsOverride", params{"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": false}, nil)
	return c, c.err
}

// newAsking is the floor of a client that checks. It follows the page's contexts and requests, has an isolated world, and
// asks the page a question before and after each input and after each navigation. The world and the questions are empty.
func (b *bench) newAsking() (*bare, error) {
	c, err := b.newBare("asking")
	if err != nil {
		return nil, err
	}
	c.asks = true
	c.call("Runtime.enable", params{}, nil)
	c.call("Network.enable", params{}, nil)
	c.call("Page.addScriptToEvaluateOnNewDocument", params{"source": "0", "worldName": "empty"}, nil)
	return c, c.err
}

func (c *bare) ask() {
	if c.asks {
		c.evaluate("[]")
	}
}

func (c *bare) step(do func()) {
	c.ask()
	do()
	c.ask()
}

func (c *bare) read() *cdproto.Message {
	message := new(cdproto.Message)
	c.err = c.transport.Read(context.Background(), message)
	if message.Method == "Page.loadEventFired" {
		c.loaded = true
	}
	return message
}

func (c *bare) call(method string, with params, result any) {
	c.lastID++
	if c.err == nil {
		encoded, _ := json.Marshal(with)
		c.err = c.transport.Write(context.Background(), &cdproto.Message{
			ID: c.lastID, SessionID: target.SessionID(c.session), Method: cdproto.MethodType(method), Params: encoded,
		})
	}
	for c.err == nil {
		switch message := c.read(); {
		case message.ID != c.lastID:
		case message.Error != nil:
			c.err = fmt.Errorf("%s: %w", method, message.Error)
		case result != nil:
			c.err = json.Unmarshal(message.Result, result)
			return
		default:
			return
		}
	}
}

// navigating does something, and waits until the page that it leads to has loaded.
func (c *bare) navigating(do func()) {
	c.loaded = false
	for do(); !c.loaded && c.err == nil; {
		c.read()
	}
}

func (c *bare) evaluate(format string, arguments ...any) (numbers []float64) {
	var reply struct{ Result struct{ Value *[]float64 } }
	reply.Result.Value = &numbers
	c.call("Runtime.evaluate", params{"expression": fmt.Sprintf(format, arguments...), "returnByValue": true}, &reply)
	return numbers
}

func (c *bare) click(selector string) {
	at := c.evaluate(`{const e = document.querySelector(%q); e.scrollIntoView({block: "nearest"}); const r = e.getBoundingClientRect();`+
		` [r.x + r.width / 2, r.y + r.height / 2]}`, selector)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		if len(at) == 2 {
			c.call("Input.dispatchMouseEvent", params{"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1}, nil)
		}
	}
}

func (c *bare) open(url string) error {
	c.navigating(func() { c.call("Page.navigate", params{"url": url}, nil) })
	return c.err
}

func (c *bare) form(url string, a applicant) (time.Duration, error) {
	start := time.Now()
	_ = c.open(url)
	c.ask()
	for _, field := range [][2]string{{"first", a.First}, {"last", a.Last}, {"email", a.Email}} {
		c.step(func() {
			c.evaluate(`document.getElementById(%q).focus()`, field[0])
			c.call("Input.insertText", params{"text": field[1]}, nil)
		})
	}
	c.step(func() {
		c.evaluate(`{const e = document.getElementById("country"); e.value = %q; void e.dispatchEvent(new Event("change"))}`, a.Country)
	})
	c.step(func() { c.click("#terms") })
	c.step(func() { c.navigating(func() { c.click("#send") }) })
	return time.Since(start), c.err
}

func (c *bare) remove(row int) (time.Duration, error) {
	start := time.Now()
	c.click(rowButton(row))
	return time.Since(start), c.err
}

func rowButton(row int) string { return fmt.Sprintf("tbody tr:nth-child(%d) button", row+1) }
