package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
)

func workspace(t *testing.T, folder string) *Workspace {
	s, err := Open(t.Context(), folder)
	if err != nil {
		t.Error(err)
		return nil
	}
	t.Cleanup(func() { _ = s.Close() })
	w, err := s.Workspace(t.Context(), DefaultProject, "default")
	if err != nil {
		t.Error(err)
	}
	return w
}

func TestStoresThatOpenANewFolderAtOnceShareOneWorkspace(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "a b?c#d")
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if err := workspace(t, folder).Save(t.Context(), "a/count", func(old []byte) Version { return Version{Content: append(old, 'x'), Reason: "more"} }); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if content, err := workspace(t, folder).Read("a/count"); string(content) != "xxxxxxxx" {
		t.Errorf("%q, %v", content, err)
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	w := workspace(t, t.TempDir())
	if err := w.Write("s/a.py", strings.NewReader("old")); err != nil {
		t.Fatal(err)
	}
	full := errors.New("disk full")
	if err := w.Write("s/a.py", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(full))); !errors.Is(err, full) {
		t.Error(err)
	}
	content, _ := w.Read("s/a.py")
	if left, _ := os.ReadDir(filepath.Join(string(w.Folder), "s")); string(content) != "old" || len(left) != 1 {
		t.Errorf("%q, among %v", content, left)
	}
}

func TestNoNameLeadsOutOfAWorkspace(t *testing.T) {
	folder := t.TempDir()
	w := workspace(t, folder)
	if err := os.Symlink(folder, filepath.Join(string(w.Folder), "link")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"../../rote.db", filepath.Join(folder, "rote.db"), "link/rote.db"} {
		_, readErr := w.Read(name)
		_, pathErr := w.Path(name)
		if readErr == nil || pathErr == nil || w.Write(name, strings.NewReader("")) == nil || w.Remove(name) == nil {
			t.Errorf("%s can be reached", name)
		}
	}
}

func TestANewerDatabaseIsRefusedByName(t *testing.T) {
	folder := t.TempDir()
	if _, err := workspace(t, folder).store.db.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (99, 1)"); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), folder); err == nil || !strings.Contains(err.Error(), "has format 99") {
		t.Error(err)
	}
}
