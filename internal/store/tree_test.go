package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
)

func TestFilesAreWrittenListedReadAndRemoved(t *testing.T) {
	both(t, func(t *testing.T, place Place) {
		s := open(t, place)
		w := workspace(t, s)
		write(t, must(s.Workspace(t.Context(), "other", "default")), "a/theirs")
		equal(t, names(w, ""), "")
		const odd = "a/ü +%2F?#&<'\".csv"
		write(t, w, "a/b", "ab", odd, "a/c/d")
		check(t, w.Write("empty", strings.NewReader("")))
		equal(t, names(w, "a/"), "a/b|a/c/d|"+odd)
		equal(t, names(w, "ab"), "ab")
		equal(t, string(must(w.Read(odd))), "of "+odd)
		equal(t, len(must(w.Read("empty"))), 0)
		file := must(w.Open("a/c/d"))
		must(file.Seek(3, io.SeekStart))
		equal(t, string(must(io.ReadAll(file))), "a/c/d")
		check(t, file.Close())

		equal(t, filepath.Base(must(w.Path("a/b"))), "b")
		check(t, w.Write("a/b", strings.NewReader("new")))
		equal(t, string(must(os.ReadFile(must(w.Path("a/b"))))), "new")
		equal(t, errors.Is(w.CheckRoom("more", 1, must(w.Size())), ErrFull), true)
		for _, name := range []string{"a/c", "a/b/c"} {
			if w.Write(name, strings.NewReader("")) == nil {
				t.Errorf("%s is both a file and a folder", name)
			}
		}
		check(t, w.Remove("a/c/d"))
		for _, name := range []string{"a/c/d", "a", "a/b/c", script} {
			if _, err := w.Read(name); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}

func TestFilesThatAreAddedAtOnceKeepEachOther(t *testing.T) {
	both(t, func(t *testing.T, place Place) {
		w := workspace(t, open(t, place))
		var all sync.WaitGroup
		for i := range 4 {
			all.Go(func() {
				name := must(w.Add("r.csv", strings.NewReader(fmt.Sprint(i))))
				equal(t, string(must(w.Read(name))), fmt.Sprint(i))
			})
		}
		all.Wait()
		equal(t, names(w, ""), "r-2.csv|r-3.csv|r-4.csv|r.csv")
	})
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	both(t, func(t *testing.T, place Place) {
		w := workspace(t, open(t, place))
		write(t, w, "s/a.py")
		cut := errors.New("cut off")
		equal(t, errors.Is(w.Write("s/a.py", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(cut))), cut), true)
		equal(t, string(must(w.Read("s/a.py"))), "of s/a.py")
		if folder, ok := w.Tree.(Folder); ok {
			equal(t, len(must(os.ReadDir(filepath.Join(string(folder), "s")))), 1)
		}
	})
}

func TestNoNameLeadsOutOfAWorkspace(t *testing.T) {
	both(t, func(t *testing.T, place Place) {
		s := open(t, place)
		w := workspace(t, s)
		write(t, s.files, "outside")
		write(t, w, "a/b")
		if folder, ok := w.Tree.(Folder); ok {
			check(t, os.Symlink(place.Folder, filepath.Join(string(folder), "link")))
			if _, err := w.Read("link/outside"); err == nil || w.Write("link/outside", strings.NewReader("")) == nil {
				t.Error("a link leads out")
			}
		}
		for _, name := range []string{"../../outside", "a/../../../outside", filepath.Join(place.Folder, "outside")} {
			_, readErr := w.Read(name)
			_, pathErr := w.Path(name)
			if readErr == nil || pathErr == nil || w.Write(name, strings.NewReader("")) == nil || w.Remove(name) == nil || names(w, name) != "" {
				t.Errorf("%s can be reached", name)
			}
		}
	})
}
