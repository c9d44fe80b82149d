package stagehand

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// Limits on the files of one session. A page reads a file only when it sends it, so they stay until the session ends.
const (
	maxUploaded = 200 << 20
	leastUpload = 64 << 10 // what a file counts for at least
)

// upload is a file that a caller sends along. No path of the server can be uploaded.
type upload struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// ownFolder returns the folder for the session's uploads and its agent's files. No other session can reach it, and it is
// removed when this one ends.
func (s *session) ownFolder() (_ string, err error) {
	if s.folder == "" {
		s.folder, err = os.MkdirTemp(s.page.Session.Folder(), "rote-session-")
	}
	return s.folder, err
}

// store writes files where the browser can read them, and returns their paths.
func (s *session) store(files []upload) (paths []string, err error) {
	for _, file := range files {
		if !filepath.IsLocal(file.Name) || file.Name == "." || strings.ContainsAny(file.Name, "/\\\x00") || len(file.Name) > 255 {
			return nil, refuse(http.StatusBadRequest, "%q is no name for a file", file.Name)
		}
		s.uploaded += max(len(file.Content), leastUpload)
		if s.uploaded > maxUploaded {
			return nil, refuse(http.StatusRequestEntityTooLarge, "the session's files are past the limit of %d MiB", maxUploaded>>20)
		}
		folder, err := s.ownFolder()
		if err == nil {
			folder, err = os.MkdirTemp(folder, "upload-")
		}
		paths = append(paths, filepath.Join(folder, file.Name))
		if err == nil {
			err = os.WriteFile(paths[len(paths)-1], file.Content, 0o600)
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}
