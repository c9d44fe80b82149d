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
	"syscall"
)

// partial begins the name of a file that is still being written.
const partial = ".partial-"

// Folder is a Tree on this machine. No link leads out of it either.
type Folder string

func (f Folder) under(folder string) Tree { return Folder(filepath.Join(string(f), folder)) }

func (f Folder) removeAll() error { return os.RemoveAll(string(f)) }

// Files implements Tree.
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
	slices.SortFunc(files, byName)
	return files, err
}

// Open implements Tree.
func (f Folder) Open(name string) (io.ReadSeekCloser, error) {
	if _, err := f.Stat(name); err != nil {
		return nil, err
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

// Stat implements Tree.
func (f Folder) Stat(name string) (file File, err error) {
	err = rooted(string(f), func(root *os.Root) error {
		info, err := root.Stat(name)
		if errors.Is(err, syscall.ENOTDIR) || err == nil && !info.Mode().IsRegular() {
			return errNoFile(name)
		} else if err == nil {
			file = File{name, info.Size(), info.ModTime()}
		}
		return err
	})
	return file, err
}

// Path implements Tree.
func (f Folder) Path(name string) (string, error) {
	_, err := f.Stat(name)
	return filepath.Join(string(f), name), err
}

// Write implements Tree.
func (f Folder) Write(name string, content io.Reader) error {
	return put(string(f), name, content, (*os.Root).Rename)
}

// Add implements Tree.
func (f Folder) Add(name string, content io.Reader) (used string, err error) {
	err = put(string(f), name, content, func(root *os.Root, from, _ string) (err error) {
		used, err = firstFree(name, func(name string) error { return root.Link(from, name) })
		return err
	})
	return used, err
}

// put writes content to a temporary file, syncs it, and calls place to give it its name.
func put(folder, name string, content io.Reader, place func(root *os.Root, from, to string) error) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return markDiskFull(err)
	}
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
		return fmt.Errorf("write %s: %w", name, markDiskFull(err))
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
