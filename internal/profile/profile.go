// Package profile holds what keeps a run signed in: cookies and local storage. It does no I/O.
package profile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
)

const format = 1

// Cookie has the fields and the names of the DevTools protocol's.
type Cookie struct {
	Name         string          `json:"name"`
	Value        string          `json:"value"`
	Domain       string          `json:"domain"` // with a leading dot if it covers subdomains
	Path         string          `json:"path"`
	Expires      float64         `json:"expires,omitempty"` // in Unix seconds; 0 for a session's cookie
	HTTPOnly     bool            `json:"httpOnly,omitempty"`
	Secure       bool            `json:"secure,omitempty"`
	SameSite     string          `json:"sameSite,omitempty"`
	PartitionKey json.RawMessage `json:"partitionKey,omitempty"`
}

func (c Cookie) key() [4]string { return [4]string{c.Name, c.Domain, c.Path, string(c.PartitionKey)} }

func (c Cookie) expired() bool { return c.Expires > 0 && c.Expires < float64(time.Now().Unix()) }

// State is a browser's memory of sites at one moment. Its methods return copies, so a State can be shared.
type State struct {
	Cookies []Cookie                     `json:"cookies"`
	Storage map[string]map[string]string `json:"storage"` // local storage, by origin
}

type file struct {
	Format int `json:"format"`
	State
}

// Parse reads a profile's file.
func Parse(content []byte) (State, error) {
	var read file
	if err := json.Unmarshal(content, &read); err != nil {
		return State{}, fmt.Errorf("its file is damaged: %w", err)
	}
	if read.Format != format {
		return State{}, fmt.Errorf("its file has format %d, and this Rote reads format %d; use a newer Rote", read.Format, format)
	}
	return read.With(), nil
}

// Bytes returns the state as it is saved.
func (s State) Bytes() []byte {
	content, _ := json.Marshal(file{format, s}) // Each part has been JSON before, or is text.
	return content
}

// With returns the state with these cookies set, and without any that have expired.
func (s State) With(cookies ...Cookie) State {
	s.Cookies = slices.Clone(s.Cookies)
	for _, cookie := range cookies {
		if i := slices.IndexFunc(s.Cookies, func(old Cookie) bool { return old.key() == cookie.key() }); i >= 0 {
			s.Cookies[i] = cookie
		} else {
			s.Cookies = append(s.Cookies, cookie)
		}
	}
	s.Cookies = slices.DeleteFunc(s.Cookies, Cookie.expired)
	return s
}

// Merge returns the state with what changed from before to after. So runs that share a profile undo nothing of each other's.
func (s State) Merge(before, after State) State {
	had := map[[4]string]Cookie{}
	for _, cookie := range before.Cookies {
		had[cookie.key()] = cookie
	}
	for _, cookie := range after.Cookies {
		if old, ok := had[cookie.key()]; !ok || old.Value != cookie.Value || int64(old.Expires) != int64(cookie.Expires) {
			s = s.With(cookie)
		}
		delete(had, cookie.key())
	}
	s.Cookies = slices.DeleteFunc(slices.Clone(s.Cookies), func(cookie Cookie) bool {
		dropped, ok := had[cookie.key()]
		return ok && dropped.Value == cookie.Value
	})
	storage := map[string]map[string]string{}
	for _, origin := range slices.AppendSeq(slices.Collect(maps.Keys(s.Storage)), maps.Keys(after.Storage)) {
		if items := mergeItems(s.Storage[origin], before.Storage[origin], after.Storage[origin]); len(items) > 0 {
			storage[origin] = items
		}
	}
	s.Storage = storage
	return s
}

func mergeItems(now, before, after map[string]string) map[string]string {
	merged := map[string]string{}
	for key, value := range now {
		if _, kept := after[key]; kept || !has(before, key, value) {
			merged[key] = value
		}
	}
	for key, value := range after {
		if !has(before, key, value) {
			merged[key] = value
		}
	}
	return merged
}

func has(items map[string]string, key, value string) bool {
	found, ok := items[key]
	return ok && found == value
}
