package script

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/store"
)

// The folders of a workspace that have a meaning.
const (
	FilesFolder     = "files"
	downloadsFolder = "downloads"
)

// FileNames returns the names of the workspace's files that begin with a text, apart from its scripts.
func (e Env) FileNames(prefix string) ([]string, error) {
	files, err := e.Workspace.Files(prefix)
	names := []string{}
	for _, file := range files {
		if !inScripts(file.Name) {
			names = append(names, file.Name)
		}
	}
	return names, err
}

// inScripts ignores letter case, as some disks do.
func inScripts(name string) bool {
	first, _, _ := strings.Cut(path.Clean(name), "/")
	return strings.EqualFold(first, store.ScriptsFolder)
}

// findFile returns the name of a workspace's file, or else that of another in files/.
func (h *Host) findFile(name, other string) (string, error) {
	for _, candidate := range []string{name, FilesFolder + "/" + other} {
		if _, err := h.env.Workspace.Stat(candidate); err == nil && !inScripts(candidate) {
			return candidate, nil
		} else if store.Failed(err) {
			return "", &Unavailable{err}
		}
	}
	return "", &action.BadCall{Cause: fmt.Errorf("the workspace has no file %q; upload it, or give it with --file", name)}
}

func (h *Host) upload(name string) (string, error) {
	name, err := h.findFile(name, path.Base(name)) // A task may name it by its path on the caller's disk.
	if err != nil {
		return "", err
	}
	return h.env.Workspace.Path(name)
}

func (h *Host) readFile(name string) ([]byte, error) {
	name, err := h.findFile(name, name)
	if err != nil {
		return nil, err
	}
	file, err := h.env.Workspace.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxReply+1))
	if len(content) > maxReply {
		return nil, &action.BadCall{Cause: fmt.Errorf("%s is larger than the limit of %d MiB that a script can read", name, maxReply>>20)}
	}
	return content, err
}

// writeFile writes a file whole, with secrets masked. A proof leaves it as the real run has.
func (h *Host) writeFile(call *Call) error {
	name, content := h.env.Secrets.Mask(h.reveal(call.Text, nil)), []byte(h.env.Secrets.Mask(h.reveal(string(call.Body), nil)))
	err := store.CheckName(name)
	if call.Body = nil; err == nil && inScripts(name) {
		err = fmt.Errorf("a script cannot write to %s/", store.ScriptsFolder)
	}
	if err == nil && h.proof == nil {
		if err = h.env.Workspace.CheckRoom(name, int64(len(content)), h.env.MaxFiles); err == nil {
			err = h.env.Workspace.Write(name, bytes.NewReader(content))
		}
	}
	if store.Failed(err) {
		return &Unavailable{err}
	} else if err != nil {
		return &action.BadCall{Cause: err}
	}
	return nil
}
