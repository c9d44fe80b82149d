package browseruse

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/store"
)

type profileRoutes struct {
	profiles store.Profiles
}

func (p profileRoutes) register(r router) {
	route(r, "POST /profiles", http.StatusCreated, "Create a profile", p.create)
	route(r, "GET /profiles", http.StatusOK, "List profiles, newest first", p.list)
	route(r, "GET /profiles/{id}", http.StatusOK, "Get a profile", p.get)
	route(r, "PATCH /profiles/{id}", http.StatusOK, "Change a profile's name or user", p.update)
	route(r, "DELETE /profiles/{id}", http.StatusNoContent, "Delete a profile with its cookies", p.delete)
}

// Profile keeps cookies and local storage between sessions.
type Profile struct {
	ID            string     `json:"id" format:"uuid"`
	Name          *string    `json:"name"`
	UserID        *string    `json:"userId"`
	CookieDomains []string   `json:"cookieDomains" nullable:"false"`
	LastUsedAt    *time.Time `json:"lastUsedAt"`
	CreatedAt     time.Time  `json:"createdAt"`
	UpdatedAt     time.Time  `json:"updatedAt"`
}

// ProfileRequest describes a Profile.
type ProfileRequest struct {
	_      struct{} `additionalProperties:"true"`
	Name   *string  `json:"name,omitempty" nullable:"true" maxLength:"100"`
	UserID *string  `json:"userId,omitempty" nullable:"true" maxLength:"255"`
}

func (p profileRoutes) view(c caller, info store.ProfileInfo) Profile {
	view := Profile{
		ID: info.ID, Name: optional(info.Name), UserID: optional(info.UserID), CookieDomains: []string{},
		CreatedAt: timeOf(info.Created), UpdatedAt: timeOf(info.Updated),
	}
	if info.Used > 0 {
		view.LastUsedAt = new(timeOf(info.Used))
	}
	state, _, _ := p.profiles.State(c.project, info.File) // A session that uses a damaged one says so.
	for _, cookie := range state.Cookies {
		view.CookieDomains = append(view.CookieDomains, strings.TrimPrefix(cookie.Domain, "."))
	}
	slices.Sort(view.CookieDomains)
	view.CookieDomains = slices.Compact(view.CookieDomains)
	return view
}

func (p profileRoutes) find(c caller, id string) (store.ProfileInfo, error) {
	info, err := p.profiles.ByID(c, c.project, id)
	if err != nil {
		err = fmt.Errorf("the profile: %w", err)
	}
	return info, err
}

func (p profileRoutes) create(c caller, in *struct {
	Body ProfileRequest `required:"false"`
}) (*reply[Profile], error) {
	info, err := p.profiles.Put(c, c.project, store.ProfileInfo{Name: valueOf(in.Body.Name), UserID: valueOf(in.Body.UserID)})
	return answer(p.view(c, info), err)
}

func (p profileRoutes) list(c caller, in *struct {
	Paging
	Query string `query:"query" doc:"A part of the name or of the userId"`
}) (*reply[Page[Profile]], error) {
	infos, err := p.profiles.List(c, c.project)
	found := pageOf(slices.DeleteFunc(infos, func(info store.ProfileInfo) bool {
		return !strings.Contains(strings.ToLower(info.Name+"\n"+info.UserID), strings.ToLower(in.Query))
	}), in.Paging)
	page := Page[Profile]{[]Profile{}, found.TotalItems, found.PageNumber, found.PageSize}
	for _, info := range found.Items {
		page.Items = append(page.Items, p.view(c, info))
	}
	return answer(page, err)
}

func (p profileRoutes) get(c caller, in *ByID) (*reply[Profile], error) {
	info, err := p.find(c, in.ID)
	return answer(p.view(c, info), err)
}

func (p profileRoutes) update(c caller, in *struct {
	ByID
	Body ProfileRequest `required:"false"`
}) (*reply[Profile], error) {
	info, err := p.find(c, in.ID)
	if err != nil {
		return nil, err
	}
	if in.Body.Name != nil {
		info.Name = *in.Body.Name
	}
	if in.Body.UserID != nil {
		info.UserID = *in.Body.UserID
	}
	info, err = p.profiles.Put(c, c.project, info)
	return answer(p.view(c, info), err)
}

func (p profileRoutes) delete(c caller, in *ByID) (*struct{}, error) {
	info, err := p.find(c, in.ID)
	if err != nil {
		return nil, err
	}
	return nil, p.profiles.Remove(c, c.project, info.File)
}
