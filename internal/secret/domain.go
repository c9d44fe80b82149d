package secret

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// binding keeps one secret to some domains.
type binding struct {
	name    string
	forms   *Set
	domains []string
}

var domainSyntax = regexp.MustCompile(`^([a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])(:\d+)?$`)

// Bind keeps secrets, by name, to domains and their subdomains. A domain with a port holds for that port only.
func (s *Set) Bind(domains map[string][]string) error {
	for _, name := range slices.Sorted(maps.Keys(domains)) {
		value, ok := s.Value(name)
		if !ok || len(domains[name]) == 0 {
			return fmt.Errorf("to bind %q, give both that secret and its domains", name)
		}
		bound := binding{name: name, forms: NewSet(map[string]string{name: value})}
		for _, given := range domains[name] {
			domain, err := idna.ToASCII(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(given)), "*."))
			if err != nil || !domainSyntax.MatchString(domain) {
				return fmt.Errorf("the secret %q is bound to %q, which is no domain such as shop.example", name, given)
			}
			bound.domains = append(bound.domains, domain)
		}
		s.bindings = append(s.bindings, bound)
	}
	return nil
}

// Bound reports whether a text holds a secret that is kept to some domains.
func (s *Set) Bound(text string) bool {
	return s != nil && slices.ContainsFunc(s.bindings, func(b binding) bool { return b.forms.Mask(text) != text })
}

// Stray is a secret that was kept from going to a site outside its domains.
type Stray struct{ name, host, domains string }

func (s *Stray) Error() string {
	return fmt.Sprintf("the secret %q is bound to %s, and was kept from going to %s", s.name, s.domains, s.host)
}

// Permit returns a *Stray if a text that is to go to an address holds a secret that may not.
func (s *Set) Permit(address, text string) error {
	if s == nil {
		return nil
	}
	for _, b := range s.bindings {
		to, err := url.Parse(address)
		if err != nil || to.Host == "" {
			to = &url.URL{Host: "a page with no origin"}
		}
		if !slices.ContainsFunc(b.domains, func(domain string) bool { return covers(domain, to) }) && b.forms.Mask(text) != text {
			return &Stray{b.name, to.Host, strings.Join(b.domains, " and ")}
		}
	}
	return nil
}

func covers(domain string, address *url.URL) bool {
	bound := url.URL{Host: domain}
	host, _ := idna.ToASCII(strings.ToLower(strings.TrimSuffix(address.Hostname(), ".")))
	port := address.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[address.Scheme]
	}
	return (host == bound.Hostname() || strings.HasSuffix(host, "."+bound.Hostname())) && (bound.Port() == "" || bound.Port() == port)
}
