package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"sync"
	"testing"

	"github.com/rote/rote/internal/testkit/chromium"
)

// shopURL is the address that the frozen scripts and entries hold. No such host exists: the browser and `fetch` reach
// the shop as their HTTP proxy, so it can listen on any free port.
const shopURL = "http://shop.test"

// The tasks that the frozen data has scripts for. Each %s is a parameter.
const (
	searchTask  = "Search " + shopURL + "/ for @{{%s}} and return all products with name and price"
	payTask     = "Pay @{{%s}} on " + shopURL + "/pay and return the outcome"
	loginTask   = "Log in to " + shopURL + "/login @{{}}"
	balanceTask = "Open the balance on " + shopURL + "/account and return it with the device @{{}}"
	orderTask   = "Order @{{%s}} through the shop's API"
	greetTask   = "Greet @{{%s}}"
)

// The instructions that the frozen data has cache entries for.
const (
	promoteInstruction = "click Promote in the row of %name%"
	countInstruction   = "the number of people"
)

// orderRows is the input of the frozen batch.
const orderRows = "item\nlamp\ndesk\nchair\nshelf\nrug\nvase\n"

// shop is the site that the frozen data was learned on. Its pages must stay as they are, since no release learns them again.
type shop struct {
	settings map[string]string // They lead Rote's browser and its `fetch` to the shop.

	mu     sync.Mutex
	state  shopState
	posted []string
}

// shopState holds what a test may change about the shop.
type shopState struct {
	balanceLink string
	balance     string
	people      []string
	// before is called with each request before the shop answers it. It may be nil.
	before func(*http.Request)
}

func openShop(t *testing.T, state shopState) *shop {
	s := &shop{state: state}
	pages := http.NewServeMux()
	s.addCatalogue(pages)
	s.addPayments(pages)
	s.addAccount(pages)
	s.addPeople(pages)
	pages.HandleFunc("/api/orders", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "ordered ", r.FormValue("item"))
	})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if "http://"+r.Host != shopURL {
			http.Error(w, "this proxy serves only the shop", http.StatusForbidden)
			return
		}
		s.receive(r)
		w.Header().Set("Cache-Control", "no-store")
		pages.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	browser, err := chromium.Start("--proxy-server=" + proxy.URL)
	check(t, err)
	t.Cleanup(browser.Stop)
	s.settings = map[string]string{"ROTE_BROWSER": browser.WebSocketURL, "HTTP_PROXY": proxy.URL, "NO_PROXY": "", "no_proxy": ""}
	return s
}

func (s *shop) receive(r *http.Request) {
	_ = r.ParseForm() // A form that cannot be read is logged as an empty one.
	if r.Method == http.MethodPost {
		s.mu.Lock()
		s.posted = append(s.posted, r.URL.Path+" "+r.PostForm.Encode())
		s.mu.Unlock()
	}
	if before := s.now().before; before != nil {
		before(r)
	}
}

func (s *shop) now() shopState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// takePosts returns the POST requests that the shop has received since the last call.
func (s *shop) takePosts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	posted := s.posted
	s.posted = nil
	return posted
}

// showPage answers with a page of testdata/release/shop, whose verbs stand for the values.
func showPage(w http.ResponseWriter, name string, values ...any) {
	page, err := os.ReadFile("testdata/release/shop/" + name + ".html")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, string(page), values...)
}

func (s *shop) addCatalogue(pages *http.ServeMux) {
	pages.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		showPage(w, "search")
	})
	pages.HandleFunc("/api/search", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"hits": [{"title": "%[1]s desk", "cost": 240}, {"title": "%[1]s stool", "cost": 19.5}]}`, r.FormValue("q"))
	})
}

func (s *shop) addPayments(pages *http.ServeMux) {
	const limit = 500
	pages.HandleFunc("GET /pay", func(w http.ResponseWriter, _ *http.Request) {
		showPage(w, "pay")
	})
	pages.HandleFunc("POST /pay", func(w http.ResponseWriter, r *http.Request) {
		amount, _ := strconv.Atoi(r.FormValue("amount")) // Any other text counts as 0.
		if amount > limit {
			showPage(w, "declined", amount-limit)
			return
		}
		showPage(w, "approved", amount)
	})
	pages.HandleFunc("/receipt", func(w http.ResponseWriter, r *http.Request) {
		showPage(w, "receipt", r.FormValue("amount"))
	})
}

func (s *shop) addAccount(pages *http.ServeMux) {
	pages.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) {
		showPage(w, "login")
	})
	pages.HandleFunc("POST /login", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "signed-in", Path: "/", HttpOnly: true})
		showPage(w, "welcome")
	})
	pages.HandleFunc("/account", signedIn(func(w http.ResponseWriter, _ *http.Request) {
		showPage(w, "account", s.now().balanceLink)
	}))
	pages.HandleFunc("/balance", signedIn(func(w http.ResponseWriter, _ *http.Request) {
		showPage(w, "balance", s.now().balance)
	}))
}

// signedIn sends a visitor who has no session to the login page.
func signedIn(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("session"); err != nil {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		page(w, r)
	}
}

func (s *shop) addPeople(pages *http.ServeMux) {
	pages.HandleFunc("GET /people", func(w http.ResponseWriter, _ *http.Request) {
		people := s.now().people
		rows := ""
		for _, name := range people {
			rows += fmt.Sprintf(`<tr><td>%s<td><button name="name" value="%[1]s">Promote</button>`, name)
		}
		showPage(w, "people", len(people), rows)
	})
	pages.HandleFunc("POST /people", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "Promoted")
	})
}
