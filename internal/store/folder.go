package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
)

// partial begins the name of a file that is still being written.
const partial = ".partial-"

// Folder is a set of files. A file's name uses slashes, and cannot lead out of the folder.
type Folder string

// CheckName says why a text cannot be the name of a new file.
func CheckName(name string) error {
	bad := func(part string) bool { return len(part) > 255 || strings.HasPrefix(part, partial) }
	if !fs.ValidPath(name) || name == "." || len(name) > 800 || slices.ContainsFunc(strings.Split(name, "/"), bad) ||
		strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return fmt.Errorf(`%.100q is no name for a file: it must be a path within the workspace, such as reports/may.csv, with no ".." and at most 800 bytes`, name)
	}
	return nil
}

// File describes one of a folder's.
type File struct {
	Name    string
	Size    int64
	Changed time.Time
}

// Files returns those whose names begin with a text, in any folder below, sorted.
func (f Folder) Files(prefix string) (files []File, err error) {
	err = rooted(string(f), func(root *os.Root) error {
		return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case errors.Is(err, fs.ErrNotExist): // It has been removed meanwhile.
				return nil
			case err != nil:
				return err
			case entry.IsDir() && name != "." && !strings.HasPrefix(name+"/", prefix) && !strings.HasPrefix(prefix, name+"/"):
				return fs.SkipDir
			case !entry.Type().IsRegular() || !strings.HasPrefix(name, prefix) || strings.HasPrefix(entry.Name(), partial):
			default:
				if info, err := entry.Info(); err == nil {
					files = append(files, File{name, info.Size(), info.ModTime()})
				}
			}
			return nil
		})
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, err
}

// Size returns the bytes of all its files.
func (f Folder) Size() (size int64, err error) {
	files, err := f.Files("")
	for _, file := range files {
		size += file.Size
	}
	return size, err
}

// ErrFull means that a folder has no room for a file.
var ErrFull = errors.New("the workspace would pass its limit")

// CheckRoom returns ErrFull if writing a file of this size would take the folder past the most bytes.
func (f Folder) CheckRoom(name string, size, most int64) error {
	files, err := f.Files("")
	for _, file := range files {
		if file.Name != name {
			size += file.Size
		}
	}
	if err == nil && size > most {
		err = fmt.Errorf("%w of %d MiB; delete files, or raise ROTE_WORKSPACE_MB", ErrFull, most>>20)
	}
	return err
}

// Open opens a file for reading. Anything else of that name is fs.ErrNotExist.
func (f Folder) Open(name string) (*os.File, error) {
	if _, err := f.Path(name); err != nil {
		return nil, fmt.Errorf("%.100q: %w", name, fs.ErrNotExist)
	}
	return os.OpenInRoot(string(f), name)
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
func (f Folder) Path(name string) (string, error) {
	return filepath.Join(string(f), name), rooted(string(f), func(root *os.Root) error {
		info, err := root.Stat(name)
		if err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a file", name)
		}
		return err
	})
}

// Read returns a file's content. A missing file is fs.ErrNotExist.
func (f Folder) Read(name string) (content []byte, err error) {
	err = rooted(string(f), func(root *os.Root) error {
		content, err = root.ReadFile(name)
		return err
	})
	return content, err
}

// Write puts a file in place whole, or leaves the old one.
func (f Folder) Write(name string, content io.Reader) error {
	return put(string(f), name, content, (*os.Root).Rename)
}

// Add is Write that keeps an old file of that name, and then numbers the new one. It returns the name that it used.
func (f Folder) Add(name string, content io.Reader) (used string, err error) {
	extension := path.Ext(name)
	err = put(string(f), name, content, func(root *os.Root, from, _ string) error {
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
		if err := place(root, temporary, name); err != nil {
			return err
		}
		if parent, err := root.Open(path.Dir(name)); err == nil { // Not every disk can sync a folder.
			_, _ = parent.Sync(), parent.Close()
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	return nil
}

// Remove deletes a file, and the folders that it leaves empty.
func (f Folder) Remove(name string) error {
	return rooted(string(f), func(root *os.Root) error {
		err := root.Remove(name)
		for folder := path.Dir(name); err == nil && folder != "." && root.Remove(folder) == nil; {
			folder = path.Dir(folder)
		}
		return err
	})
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
