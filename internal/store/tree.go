package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Tree is a set of files, in a folder or in a bucket. A file's name uses slashes, and cannot lead out of the tree. A
// name that no file has is fs.ErrNotExist.
type Tree interface {
	// Files returns the files whose names begin with a text, in any folder below, sorted.
	Files(prefix string) ([]File, error)
	Stat(name string) (File, error)
	Open(name string) (io.ReadSeekCloser, error)
	// Path returns where a file, or a copy of it, lies on this machine.
	Path(name string) (string, error)
	// Write puts a file in place whole, or leaves the old one.
	Write(name string, content io.Reader) error
	// Add is Write that keeps an old file of that name, and then numbers the new one. It returns the name that it used.
	Add(name string, content io.Reader) (used string, err error)
	Remove(name string) error

	// under returns the tree of a folder in this one, which need not exist.
	under(folder string) Tree
	removeAll() error
}

// File describes a file of a Tree.
type File struct {
	Name    string
	Size    int64
	Changed time.Time
}

func byName(a, b File) int { return strings.Compare(a.Name, b.Name) }

// CheckName says why a text cannot be the name of a new file.
func CheckName(name string) error {
	bad := func(part string) bool { return len(part) > 255 || strings.HasPrefix(part, partial) }
	if !fs.ValidPath(name) || name == "." || len(name) > 800 || slices.ContainsFunc(strings.Split(name, "/"), bad) ||
		strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return fmt.Errorf(`%.100q is no name for a file: it must be a path within the workspace, such as reports/may.csv, with no ".." and at most 800 bytes`, name)
	}
	return nil
}

func errNoFile(name string) error { return fmt.Errorf("%.100q: %w", name, fs.ErrNotExist) }

func read(tree Tree, name string) ([]byte, error) {
	file, err := tree.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// firstFree calls create with a name, and then with numbered ones for as long as it returns fs.ErrExist.
func firstFree(name string, create func(name string) error) (used string, err error) {
	extension := path.Ext(name)
	// Names are tried in turn at first, and then by chance, so that the thousandth report costs no more than the tenth.
	for n := 1; ; n++ {
		used = name
		if n > 9 {
			used = strings.TrimSuffix(name, extension) + "-" + strings.ToLower(rand.Text()[:8]) + extension
		} else if n > 1 {
			used = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension)
		}
		if err := create(used); !errors.Is(err, fs.ErrExist) {
			return used, err
		}
	}
}
