package main

import (
	_ "embed"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
)

type product struct {
	Name, Price string
	Stock       int
}

var products = []product{
	{"Oak desk", "$240.00", 12},
	{"Oak desk drawer", "$45.00", 31},
	{"Pine shelf", "$64.50", 48},
	{"Elm chair", "$89.00", 7},
	{"Elm chair cushion", "$19.00", 54},
	{"Walnut table", "$1,150.00", 2},
}

var (
	//go:embed shop.html
	shopSource string
	shopPage   = template.Must(template.New("shop").Parse(shopSource))
)

// The shop's designs.
const (
	first   = iota
	moved   // the search is in a header, built anew, and the table's columns are in another order
	renamed // and the search has other words
)

type shop struct{ design atomic.Int32 }

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.FormValue("q")
	found := slices.DeleteFunc(slices.Clone(products), func(p product) bool {
		return query == "" || !strings.Contains(strings.ToLower(p.Name), strings.ToLower(query))
	})
	_ = shopPage.Execute(w, map[string]any{"Query": query, "Products": found, "Design": s.design.Load()}) // It fails only if the browser has left.
}
