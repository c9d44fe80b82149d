package rote_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/rote/rote"
)

// exampleShop returns an engine with no model and a data folder of its own, and the address of a shop.
func exampleShop(ctx context.Context) (engine *rote.Engine, shop string, done func()) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `<!doctype html><h1>Shop</h1><form><input name="q" aria-label="Search products"><button>Search</button></form>`)
		if price, ok := map[string]string{"Oak desk": "$240.00", "Elm chair": "$89.00"}[r.FormValue("q")]; ok {
			fmt.Fprintf(w, `<dl><dt>Price<dd>%s</dl>`, price)
		}
	}))
	data, err := os.MkdirTemp("", "example-")
	if err == nil {
		engine, err = rote.Open(ctx, rote.Options{Data: data, Model: "none", AllowUnjailed: true})
	}
	if err != nil {
		log.Fatal(err)
	}
	return engine, site.URL, func() {
		engine.Close()
		site.Close()
		os.RemoveAll(data)
	}
}

// The first run has a model learn the task, and the second needs none.
func Example() {
	ctx := context.Background()
	engine, err := rote.Open(ctx, rote.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	for _, product := range []string{"oak desk", "elm chair"} {
		result, err := engine.Run(ctx, "Go to https://shop.example and return the price of @{{"+product+"}}", rote.RunOptions{})
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(result.Cache, string(result.Output))
	}
}

// A script that is written by hand serves every task of its template.
func ExampleEngine_AddScript() {
	ctx := context.Background()
	engine, shop, done := exampleShop(ctx)
	defer done()
	if _, err := engine.AddScript(ctx, "", "Get the price at @{{shop}} of @{{product}}", "examples/fetch_price.py", false); err != nil {
		log.Print(err)
		return
	}
	result, err := engine.Run(ctx, "Get the price at @{{"+shop+"}} of @{{Elm chair}}", rote.RunOptions{})
	fmt.Println(result.Cache, string(result.Output), err)
	// Output: HIT {"price":"$89.00"} <nil>
}

// An extraction is taught here, where a model would otherwise answer. Its entry then reads another product's page.
func ExamplePage_Extract() {
	ctx := context.Background()
	engine, shop, done := exampleShop(ctx)
	defer done()
	page, err := engine.NewPage(ctx, rote.PageOptions{})
	if err != nil {
		log.Print(err)
		return
	}
	defer page.Close()
	options := rote.ActionOptions{TeachValue: json.RawMessage(`"$240.00"`)}
	for _, product := range []string{"Oak desk", "Elm chair"} {
		if err := page.Goto(ctx, shop+"/?q=%product%", map[string]string{"product": product}); err != nil {
			log.Print(err)
			return
		}
		result, err := page.Extract(ctx, "the price", nil, options)
		fmt.Println(result.Cache.Status, string(result.Value), err)
		options.TeachValue = nil
	}
	// Output:
	// MISS "$240.00" <nil>
	// HIT "$89.00" <nil>
}

// A variable's value is in no entry, so one entry serves for all values.
func ExamplePage_Act() {
	ctx := context.Background()
	engine, shop, done := exampleShop(ctx)
	defer done()
	page, err := engine.NewPage(ctx, rote.PageOptions{})
	if err == nil {
		defer page.Close()
		err = page.Goto(ctx, shop, nil)
	}
	if err != nil {
		log.Print(err)
		return
	}
	teach := []rote.Action{{Selector: "input", Method: "fill", Arguments: []string{"%product%"}}}
	for _, product := range []string{"Oak desk", "Elm chair"} {
		result, err := page.Act(ctx, "type %product% into the search", rote.ActionOptions{Variables: map[string]string{"product": product}, Teach: teach})
		fmt.Println(result.Cache.Status, err)
		teach = nil
	}
	// Output:
	// MISS <nil>
	// HIT <nil>
}
