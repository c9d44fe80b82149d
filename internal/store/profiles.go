package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/profile"
	"github.com/rote/rote/internal/words"
)

var profileName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.@+-]{0,59}$`)

func (s *Store) profiles(project string) Tree {
	return s.files.under("profiles/" + words.Digest(project))
}

// profileFile returns a profile's among its project's. Names that differ in letter case are one, as they are on some disks.
func profileFile(name string) (string, error) {
	if !profileName.MatchString(name) {
		return "", fmt.Errorf("%q is no name for a profile: use up to 60 letters, digits and _.@+-, with a letter or digit first", name)
	}
	return strings.ToLower(name) + ".json", nil
}

// Profile returns a profile's state, and whether it exists.
func (s *Store) Profile(project, name string) (profile.State, bool, error) {
	file, err := profileFile(name)
	if err != nil {
		return profile.State{}, false, err
	}
	content, err := read(s.profiles(project), file)
	var state profile.State
	if errors.Is(err, fs.ErrNotExist) {
		return state, false, nil
	} else if err == nil {
		state, err = profile.Parse(content)
	}
	if err != nil {
		return state, false, fmt.Errorf("the profile %q: %w", name, err)
	}
	return state, true, nil
}

// withProfile calls do with a profile's file, which no one else changes meanwhile.
func (s *Store) withProfile(ctx context.Context, project, name string, do func(file string) error) error {
	file, err := profileFile(name)
	if err != nil {
		return err
	}
	unlock, err := s.Lock(ctx, "profile-"+words.Digest(project, file))
	if err != nil {
		return err
	}
	defer unlock()
	return do(file)
}

// UpdateProfile applies to a profile what a session has changed. It creates the profile if need be, unless that existed
// when the session began: then it has been deleted.
func (s *Store) UpdateProfile(ctx context.Context, project, name string, existed bool, before, after profile.State) error {
	return s.withProfile(ctx, project, name, func(file string) error {
		now, exists, err := s.Profile(project, name)
		content := now.Merge(before, after).Bytes()
		if err != nil || existed && !exists || exists && bytes.Equal(content, now.Bytes()) {
			return err
		}
		return s.profiles(project).Write(file, bytes.NewReader(content))
	})
}

// Profiles returns the names of a project's profiles, sorted.
func (s *Store) Profiles(project string) ([]string, error) {
	files, err := s.profiles(project).Files("")
	names := []string{}
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name, ".json"); ok {
			names = append(names, name)
		}
	}
	return names, err
}

// RemoveProfile deletes a profile.
func (s *Store) RemoveProfile(ctx context.Context, project, name string) error {
	return s.withProfile(ctx, project, name, func(file string) error {
		err := change(ctx, s.db, "remove_profile", project, strings.ToLower(name))
		if err == nil {
			err = s.profiles(project).Remove(file)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is no profile %q", name)
		}
		return err
	})
}

// ProfileInfo is how an API knows a profile.
type ProfileInfo struct {
	ID, File               string // File is its name for the other methods
	Name, UserID           string
	Created, Updated, Used int64
}

// PutProfile records a profile, or its new name and user. With no File it is a new one, with no cookies.
func (s *Store) PutProfile(ctx context.Context, project string, info ProfileInfo) (ProfileInfo, error) {
	info.Updated = time.Now().UnixMilli()
	info.ID, info.Created = cmp.Or(info.ID, uuid.NewString()), cmp.Or(info.Created, info.Updated)
	fresh := info.File == ""
	info.File = cmp.Or(info.File, info.ID)
	err := change(ctx, s.db, "put_profile", info.ID, project, info.File, info.Name, info.UserID, info.Created, info.Updated, info.Used)
	if err == nil && fresh {
		err = s.UpdateProfile(ctx, project, info.File, false, profile.State{}, profile.State{})
	}
	return info, err
}

func profileFields(p *ProfileInfo) []any {
	return []any{&p.ID, &p.File, &p.Name, &p.UserID, &p.Created, &p.Updated, &p.Used}
}

// ProfileInfos returns a project's profiles, newest first. Those that the command has made get their IDs here.
func (s *Store) ProfileInfos(ctx context.Context, project string) ([]ProfileInfo, error) {
	files, err := s.Profiles(project)
	if err != nil {
		return nil, err
	}
	known, err := collect(ctx, s.db, profileFields, "profiles", project, "")
	listed := map[string]bool{}
	for _, info := range known {
		listed[info.File] = true
	}
	for _, file := range files {
		if err == nil && !listed[file] {
			_, err = s.PutProfile(ctx, project, ProfileInfo{File: file, Name: file})
		}
	}
	if err != nil || len(files) == len(known) {
		return known, err
	}
	return collect(ctx, s.db, profileFields, "profiles", project, "")
}

// ProfileByID returns one of a project's, or ErrNotFound.
func (s *Store) ProfileByID(ctx context.Context, project, id string) (ProfileInfo, error) {
	return only(collect(ctx, s.db, profileFields, "profiles", project, cmp.Or(id, "none")))
}

// UseProfile notes that a session has started with a profile.
func (s *Store) UseProfile(ctx context.Context, id string) error {
	return change(ctx, s.db, "use_profile", time.Now().UnixMilli(), id)
}
