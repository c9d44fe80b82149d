package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/words"
)

// ScriptsFolder is where a workspace has its scripts.
const ScriptsFolder = "scripts"

var scriptName = regexp.MustCompile(`^` + ScriptsFolder + `/[0-9a-f]{16}\.py$`)

// IsScript reports whether a workspace's file of this name is some template's script.
func IsScript(name string) bool { return scriptName.MatchString(name) }

// withScripts is a shared workspace's Tree. Its scripts are their latest versions in the database, so that a script
// and its version are saved as one, and a rerun need not wait for the bucket. Only Save writes them.
type withScripts struct {
	Tree
	store     *Store
	workspace string
}

func latestVersion(ctx context.Context, q querier, workspace, name string) (Version, error) {
	return only(collect(ctx, q, func(v *Version) []any { return []any{&v.Content, &v.Created} }, "latest_version", workspace, name))
}

// versioned describes the latest version of each of a workspace's scripts.
func versioned(ctx context.Context, q querier, workspace string) ([]File, error) {
	return collect(ctx, q, func(f *File) []any { return []any{&f.Name, &f.Size, (*milliseconds)(&f.Changed)} }, "latest_versions", workspace)
}

type milliseconds time.Time

func (m *milliseconds) Scan(column any) error {
	count, _ := column.(int64)
	*m = milliseconds(time.UnixMilli(count))
	return nil
}

func (w withScripts) latest(name string) (Version, error) {
	found, err := latestVersion(context.Background(), w.store.db, w.workspace, name)
	if errors.Is(err, ErrNotFound) {
		err = errNoFile(name)
	}
	return found, err
}

func (w withScripts) Files(prefix string) ([]File, error) {
	files, err := w.Tree.Files(prefix)
	if err != nil {
		return nil, err
	}
	scripts, err := versioned(context.Background(), w.store.db, w.workspace)
	files = append(files, slices.DeleteFunc(scripts, func(file File) bool { return !strings.HasPrefix(file.Name, prefix) })...)
	slices.SortFunc(files, byName)
	return files, err
}

func (w withScripts) Stat(name string) (File, error) {
	if !IsScript(name) {
		return w.Tree.Stat(name)
	}
	found, err := w.latest(name)
	return File{name, int64(len(found.Content)), time.UnixMilli(found.Created)}, err
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

func (w withScripts) Open(name string) (io.ReadSeekCloser, error) {
	if !IsScript(name) {
		return w.Tree.Open(name)
	}
	found, err := w.latest(name)
	return inMemory{bytes.NewReader(found.Content)}, err
}

func (w withScripts) Path(name string) (string, error) {
	if !IsScript(name) {
		return w.Tree.Path(name)
	}
	found, err := w.latest(name)
	if err != nil {
		return "", err
	}
	copies := Folder(w.store.copies())
	local := words.Digest(w.workspace, name, string(found.Content)) + "/" + name
	if err := copies.Write(local, bytes.NewReader(found.Content)); err != nil { // An edit of the last copy is not the script.
		return "", err
	}
	return copies.Path(local)
}

func (w withScripts) Write(name string, content io.Reader) error {
	if first, rest, _ := strings.Cut(name, "/"); first == ScriptsFolder && (rest == "" || IsScript(first+"/"+strings.Split(rest, "/")[0])) {
		return fmt.Errorf("write %s, which is a name of the scripts': %w", name, fs.ErrExist)
	}
	return w.Tree.Write(name, content)
}
