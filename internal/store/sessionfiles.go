package store

import (
	"os"
	"path/filepath"
)

// Files returns the files of a session that has no workspace. They lie on the machine that holds the session, as its page does.
func (s Sessions) Files(id string) Tree { return Folder(filepath.Join(s.folder(), id)) }

// RemoveFiles deletes a session's Files.
func (s Sessions) RemoveFiles(id string) error { return s.Files(id).removeAll() }

// WithFiles returns the IDs of the sessions that have Files on this machine.
func (s Sessions) WithFiles() (ids []string) {
	folders, _ := os.ReadDir(s.folder()) // There may be none.
	for _, folder := range folders {
		ids = append(ids, folder.Name())
	}
	return ids
}

func (s Sessions) folder() string { return filepath.Join(s.store.folder, "sessions") }
