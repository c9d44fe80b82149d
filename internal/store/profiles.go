package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/proc"
	"github.com/rote/rote/internal/profile"
	"github.com/rote/rote/internal/words"
)

var profileName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.@+-]{0,59}$`)

func (s *Store) profileFolder(project string) string {
	return filepath.Join(s.folder, "profiles", words.Digest(project))
}

// profileFile returns where a profile lies. Names that differ in letter case are one, as they are on some disks.
func (s *Store) profileFile(project, name string) (string, error) {
	if !profileName.MatchString(name) {
		return "", fmt.Errorf("%q is no name for a profile: use up to 60 letters, digits and _.@+-, with a letter or digit first", name)
	}
	return filepath.Join(s.profileFolder(project), strings.ToLower(name)+".json"), nil
}

// Profile returns a profile's state, and whether it exists.
func (s *Store) Profile(project, name string) (profile.State, bool, error) {
	file, err := s.profileFile(project, name)
	if err != nil {
		return profile.State{}, false, err
	}
	content, err := os.ReadFile(file)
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

// UpdateProfile applies to a profile what a session has changed, and creates it if need be.
func (s *Store) UpdateProfile(ctx context.Context, project, name string, before, after profile.State) error {
	file, err := s.profileFile(project, name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o700)
	}
	if err != nil {
		return err
	}
	unlock, err := proc.Lock(ctx, filepath.Dir(file)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	now, exists, err := s.Profile(project, name)
	content := now.Merge(before, after).Bytes()
	if err != nil || exists && bytes.Equal(content, now.Bytes()) {
		return err
	}
	return put(filepath.Dir(file), filepath.Base(file), bytes.NewReader(content), (*os.Root).Rename)
}

// Profiles returns the names of a project's profiles, sorted.
func (s *Store) Profiles(project string) ([]string, error) {
	entries, err := os.ReadDir(s.profileFolder(project))
	names := []string{}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			names = append(names, name)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return names, err
}

// RemoveProfile deletes a profile.
func (s *Store) RemoveProfile(ctx context.Context, project, name string) error {
	file, err := s.profileFile(project, name)
	if err == nil {
		_, err = s.db.ExecContext(ctx, queries["remove_profile"], project, strings.ToLower(name))
	}
	if err == nil {
		err = os.Remove(file)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no profile %q", name)
	}
	return err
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
	_, err := s.db.ExecContext(ctx, queries["put_profile"], info.ID, project, info.File, info.Name, info.UserID, info.Created, info.Updated, info.Used)
	if err == nil && fresh {
		err = s.UpdateProfile(ctx, project, info.File, profile.State{}, profile.State{})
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
	_, err := s.db.ExecContext(ctx, queries["use_profile"], time.Now().UnixMilli(), id)
	return err
}
