package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"time"
)

// Key is what is known of an API key, which itself is not kept.
type Key struct {
	ID, Project string
	Created     int64 // in Unix milliseconds
}

// ErrNoKey means that a key was never made, or has been removed.
var ErrNoKey = errors.New("there is no such key")

// hashKey needs no salt, since a key is random and long.
func hashKey(key string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
}

var projectName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,63}$`)

// AddKey makes a key for a project.
func (s *Store) AddKey(ctx context.Context, project string) (string, error) {
	if !projectName.MatchString(project) {
		return "", fmt.Errorf("%q is no name for a project: use up to 64 letters, digits, dots, dashes and underscores", project)
	}
	key := "rote_" + rand.Text()
	return key, change(ctx, s.db, "add_key", hashKey(key), project, time.Now().UnixMilli())
}

// ProjectOf returns the project that a key belongs to.
func (s *Store) ProjectOf(ctx context.Context, key string) (project string, err error) {
	if project, err = value[string](ctx, s.db, "project_of_key", hashKey(key)); errors.Is(err, ErrNotFound) {
		err = ErrNoKey
	}
	return project, err
}

// Keys lists the keys of all projects.
func (s *Store) Keys(ctx context.Context) ([]Key, error) {
	return collect(ctx, s.db, func(k *Key) []any { return []any{&k.ID, &k.Project, &k.Created} }, "keys")
}

// RemoveKey removes the key that has this ID.
func (s *Store) RemoveKey(ctx context.Context, id string) error {
	if count, err := s.db.exec(ctx, "remove_key", id); err != nil || count > 0 {
		return err
	}
	return ErrNoKey
}
