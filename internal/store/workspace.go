package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

const (
	maxName = 100
	// partial begins the name of a file that is still being written.
	partial = ".partial-"
)

// Workspace is a named set of files. A file's name uses slashes, and cannot lead out of the workspace.
type Workspace struct {
	store *Store
	id    string
}

// Workspace returns a project's workspace with this name, and creates it if there is none.
func (s *Store) Workspace(ctx context.Context, project, name string) (*Workspace, error) {
	if strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > maxName {
		return nil, fmt.Errorf("a workspace's name must have 1 to %d characters", maxName)
	}
	w := &Workspace{store: s}
	find := func() error {
		return s.db.QueryRowContext(ctx, queries["workspace_by_name"], project, name).Scan(&w.id)
	}
	err := find()
	if errors.Is(err, sql.ErrNoRows) {
		if _, err = s.db.ExecContext(ctx, queries["add_workspace"], uuid.NewString(), project, name, time.Now().UnixMilli()); err == nil {
			err = find()
		}
	}
	if err == nil {
		err = os.MkdirAll(w.folder(), 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("open the workspace %q: %w", name, err)
	}
	return w, nil
}

func (w *Workspace) folder() string {
	return filepath.Join(w.store.folder, "workspaces", w.id)
}

// rooted calls do with a folder from which no name or link leads out.
func rooted(folder string, do func(root *os.Root) error) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root)
}

// Path returns where an existing file lies on this machine.
func (w *Workspace) Path(name string) (string, error) {
	return filepath.Join(w.folder(), name), rooted(w.folder(), func(root *os.Root) error {
		info, err := root.Stat(name)
		if err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a file", name)
		}
		return err
	})
}

// Read returns a file's content. A missing file is fs.ErrNotExist.
func (w *Workspace) Read(name string) (content []byte, err error) {
	err = rooted(w.folder(), func(root *os.Root) error {
		content, err = root.ReadFile(name)
		return err
	})
	return content, err
}

// Write puts a file in place whole, or leaves the old one.
func (w *Workspace) Write(name string, content io.Reader) error {
	return put(w.folder(), name, content, (*os.Root).Rename)
}

// Add is Write that keeps an old file of that name, and then numbers the new one. It returns the name that it used.
func (w *Workspace) Add(name string, content io.Reader) (used string, err error) {
	extension := path.Ext(name)
	err = put(w.folder(), name, content, func(root *os.Root, from, _ string) error {
		// Names are tried in turn at first, and then by chance, so that the thousandth report costs no more than the tenth.
		for n := 2; ; n++ {
			used = name
			if n > 10 {
				used = strings.TrimSuffix(name, extension) + "-" + strings.ToLower(rand.Text()[:8]) + extension
			} else if n > 2 {
				used = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n-1, extension)
			}
			if err := root.Link(from, used); !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	})
	return used, err
}

func put(folder, name string, content io.Reader, place func(root *os.Root, from, to string) error) error {
	err := rooted(folder, func(root *os.Root) error {
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		temporary := path.Join(path.Dir(name), partial+rand.Text())
		file, err := root.OpenFile(temporary, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		defer func() { _ = root.Remove(temporary) }() // After a rename it is gone already.
		_, err = io.Copy(file, content)
		if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
			return err
		}
		return place(root, temporary, name)
	})
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	return nil
}

// Remove deletes a file.
func (w *Workspace) Remove(name string) error {
	return rooted(w.folder(), func(root *os.Root) error { return root.Remove(name) })
}

// List returns the names of the files directly in a folder of the workspace, sorted.
func (w *Workspace) List(folder string) (names []string, err error) {
	err = rooted(w.folder(), func(root *os.Root) error {
		entries, err := fs.ReadDir(root.FS(), folder)
		for _, entry := range entries {
			if !entry.IsDir() && !strings.HasPrefix(entry.Name(), partial) {
				names = append(names, path.Join(folder, entry.Name()))
			}
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

// Replace puts new content in the place of a file outside any workspace, whole, and keeps the file's permissions.
func Replace(file string, content []byte) error {
	file, err := filepath.EvalSymlinks(file)
	if err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	return put(filepath.Dir(file), filepath.Base(file), bytes.NewReader(content), func(root *os.Root, from, to string) error {
		return errors.Join(root.Chmod(from, info.Mode()), root.Rename(from, to))
	})
}
