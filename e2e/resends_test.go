package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/rote/rote"
	"github.com/rote/rote/internal/testkit/chromium"
	. "github.com/rote/rote/internal/testkit/scripted"
)

// http2Shop takes orders over HTTP/2. It can break the connection after it has taken one.
type http2Shop struct {
	*httptest.Server
	orders     atomic.Int32
	breaksNext atomic.Bool
}

func newHTTP2Shop(t *testing.T) *http2Shop {
	type connKey struct{}
	shop := &http2Shop{}
	shop.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 2 {
			t.Errorf("the shop was asked over %s", r.Proto)
		}
		if r.Method == http.MethodPost {
			shop.orders.Add(1)
			if shop.breaksNext.Swap(false) {
				_ = r.Context().Value(connKey{}).(net.Conn).Close()
				return
			}
		}
		switch r.URL.Path {
		case "/form":
			fmt.Fprint(w, `<!doctype html><form method="post" action="/order"><button name="item" value="lamp">Buy</button></form>`)
		case "/script":
			fmt.Fprint(w, `<!doctype html><button onclick="fetch('/thanks', {method: 'POST'}).then(() => this.remove())">Buy</button>`)
		case "/order":
			http.Redirect(w, r, "/thanks", http.StatusSeeOther)
		default:
			fmt.Fprint(w, "<h1>Thank you</h1>")
		}
	}))
	shop.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, conn)
	}
	shop.EnableHTTP2 = true
	shop.StartTLS()
	t.Cleanup(shop.Close)
	return shop
}

func TestAWriteWhoseHTTP2ConnectionBreaksIsUnknown(t *testing.T) {
	const acceptAnyCertificate = "--ignore-certificate-errors"
	for page, startBrowser := range map[string]func(t *testing.T) string{
		"form": func(t *testing.T) string { return wrapBrowser(t, `exec "$browser" `+acceptAnyCertificate+` "$@"`) },
		"script": func(t *testing.T) string {
			running, err := chromium.Start(acceptAnyCertificate)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(running.Stop)
			return running.WebSocketURL
		},
	} {
		t.Run(page, func(t *testing.T) {
			f := setUp(t)
			f.open("ROTE_BROWSER", startBrowser(t))
			shop := newHTTP2Shop(t)
			task := "Buy it at @{{" + shop.URL + "/" + page + "}}"
			f.install(task, "from rote import *\npage.goto(params[0])\npage.act('click Buy', write=True)")
			f.paid("HIT", task, "null", Act("Buy", "click", ""))
			f.rerun(task, "null")
			if orders := shop.orders.Load(); orders != 2 {
				t.Errorf("two good runs have sent %d orders", orders)
			}

			shop.breaksNext.Store(true)
			result, err := f.run(task)
			if !errors.Is(err, rote.ErrUnknownWrite) || result.Write != "unknown" {
				t.Errorf("after %d orders, the write is %q and the error %v", shop.orders.Load()-2, result.Write, err)
			}
		})
	}
}
