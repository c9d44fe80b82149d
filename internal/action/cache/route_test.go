package cache

import (
	"strings"
	"testing"
)

func plainRoute(address string) route {
	return routeOf(address, func(part string) bool { return part == "ada" })
}

func TestWhichAddressesShareEntries(t *testing.T) {
	for want, pairs := range map[string][]string{
		"key": {
			"/a?x=y&p=q /a?p=q&x=y", "/a /a/?utm_source=mail&gclid=1", "/orders/17 /orders/93", "/item?id=5 /item?id=71",
			"/d/3f2a9c1b-7d4e-4c1a-9b1e-0a1b2c3d4e5f /d/00000000-7d4e-4c1a-9b1e-0a1b2c3d4e5f", "/#/orders/17 /#/orders/93",
			"/cart;jsessionid=A /cart;jsessionid=B", "/users/ada /users/17", "/p/1042.html /p/77.html",
		},
		"family":  {"/p/red-shoe /p/blue-hat", "/p/shoe /p/hat", "/search?q=shoe /search?q=hat", "/#/p/shoe /#/p/hat"},
		"nothing": {"/orders/17 /users/17", "/login /signup", "/#/inbox /#/trash", "/a/b /a/b/c", "/shop/p/shoe /shop/c/hat"},
	} {
		for _, pair := range pairs {
			first, second, _ := strings.Cut(pair, " ")
			a, b := plainRoute("http://shop.test"+first), plainRoute("http://shop.test"+second)
			got := "nothing"
			if a.String() == b.String() && a.rest == b.rest {
				got = "key"
			} else if a.shares(b.String()) {
				got = "family"
			}
			if got != want {
				t.Errorf("%s share %s, not %s", pair, got, want)
			}
		}
	}
}

func FuzzRoute(f *testing.F) {
	f.Add("/p/red-shoe?b=1&a=%zz#!/x/17?y=2")
	f.Add("//a%2Fb/;x/%23#/")
	f.Fuzz(func(t *testing.T, rest string) {
		if r := plainRoute("http://shop.test/" + rest); !r.shares(r.String()) {
			t.Errorf("%q does not share its own route %s", rest, r)
		}
	})
}
