package browseruse

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/store"
)

func (a *API) profileRoutes() {
	route(a, "POST /profiles", http.StatusCreated, "Create a profile", a.createProfile)
	route(a, "GET /profiles", http.StatusOK, "List profiles, newest first", a.listProfiles)
	route(a, "GET /profiles/{id}", http.StatusOK, "Get a profile", a.getProfile)
	route(a, "PATCH /profiles/{id}", http.StatusOK, "Change a profile's name or user", a.updateProfile)
	route(a, "DELETE /profiles/{id}", http.StatusNoContent, "Delete a profile with its cookies", a.deleteProfile)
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

// ProfileRequest describes one.
type ProfileRequest struct {
	_      struct{} `additionalProperties:"true"`
	Name   *string  `json:"name,omitempty" nullable:"true" maxLength:"100"`
	UserID *string  `json:"userId,omitempty" nullable:"true" maxLength:"255"`
}

func (a *API) profileOf(c caller, info store.ProfileInfo) Profile {
	p := Profile{
		ID: info.ID, Name: optional(info.Name), UserID: optional(info.UserID), CookieDomains: []string{},
		CreatedAt: timeOf(info.Created), UpdatedAt: timeOf(info.Updated),
	}
	if info.Used > 0 {
		p.LastUsedAt = new(timeOf(info.Used))
	}
	state, _, _ := a.store.Profiles.State(c.project, info.File) // A session that uses a damaged one says so.
	for _, cookie := range state.Cookies {
		p.CookieDomains = append(p.CookieDomains, strings.TrimPrefix(cookie.Domain, "."))
	}
	slices.Sort(p.CookieDomains)
	p.CookieDomains = slices.Compact(p.CookieDomains)
	return p
}

func (a *API) profile(c caller, id string) (store.ProfileInfo, error) {
	info, err := a.store.Profiles.ByID(c, c.project, id)
	if err != nil {
		err = fmt.Errorf("the profile: %w", err)
	}
	return info, err
}

// useProfile returns the name by which the engine knows a profile, or "" for none.
func (a *API) useProfile(c caller, id *string) (string, error) {
	if id == nil {
		return "", nil
	}
	info, err := a.profile(c, *id)
	if err != nil {
		return "", err
	}
	return info.File, a.store.Profiles.MarkUsed(c, info.ID)
}

func (a *API) createProfile(c caller, in *struct {
	Body ProfileRequest `required:"false"`
}) (*reply[Profile], error) {
	info, err := a.store.Profiles.Put(c, c.project, store.ProfileInfo{Name: valueOf(in.Body.Name), UserID: valueOf(in.Body.UserID)})
	return answer(a.profileOf(c, info), err)
}

func (a *API) listProfiles(c caller, in *struct {
	Paging
	Query string `query:"query" doc:"A part of the name or of the userId"`
}) (*reply[Page[Profile]], error) {
	infos, err := a.store.Profiles.List(c, c.project)
	found := pageOf(slices.DeleteFunc(infos, func(info store.ProfileInfo) bool {
		return !strings.Contains(strings.ToLower(info.Name+"\n"+info.UserID), strings.ToLower(in.Query))
	}), in.Paging)
	page := Page[Profile]{[]Profile{}, found.TotalItems, found.PageNumber, found.PageSize}
	for _, info := range found.Items {
		page.Items = append(page.Items, a.profileOf(c, info))
	}
	return answer(page, err)
}

func (a *API) getProfile(c caller, in *ByID) (*reply[Profile], error) {
	info, err := a.profile(c, in.ID)
	return answer(a.profileOf(c, info), err)
}

func (a *API) updateProfile(c caller, in *struct {
	ByID
	Body ProfileRequest `required:"false"`
}) (*reply[Profile], error) {
	info, err := a.profile(c, in.ID)
	if err != nil {
		return nil, err
	}
	if in.Body.Name != nil {
		info.Name = *in.Body.Name
	}
	if in.Body.UserID != nil {
		info.UserID = *in.Body.UserID
	}
	info, err = a.store.Profiles.Put(c, c.project, info)
	return answer(a.profileOf(c, info), err)
}

func (a *API) deleteProfile(c caller, in *ByID) (*struct{}, error) {
	info, err := a.profile(c, in.ID)
	if err != nil {
		return nil, err
	}
	return nil, a.store.Profiles.Remove(c, c.project, info.File)
}
