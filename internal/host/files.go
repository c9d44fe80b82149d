package host

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
)

// These folders of a workspace have a meaning.
const (
	// FilesFolder has the files that a caller has given.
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

// workspaceFiles serves a script's files, uploads and downloads.
type workspaceFiles struct{ env Env }

// find returns the name of a workspace's file, or else that of another in the FilesFolder.
func (w workspaceFiles) find(name, other string) (string, error) {
	for _, candidate := range []string{name, FilesFolder + "/" + other} {
		_, err := w.env.Workspace.Stat(candidate)
		if err == nil && !inScripts(candidate) {
			return candidate, nil
		}
		if store.Failed(err) {
			return "", &Unavailable{err}
		}
	}
	return "", &action.BadCall{Cause: fmt.Errorf("the workspace has no file %q; upload it, or give it with --file", name)}
}

func (w workspaceFiles) pathForUpload(name string) (string, error) {
	// A task may name the file by its path on the caller's disk.
	name, err := w.find(name, path.Base(name))
	if err != nil {
		return "", err
	}
	return w.env.Workspace.Path(name)
}

func (w workspaceFiles) read(name string) ([]byte, error) {
	name, err := w.find(name, name)
	if err != nil {
		return nil, err
	}
	file, err := w.env.Workspace.Open(name)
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

// write writes a file whole, with secrets masked. With onlyCheck it checks the name, and leaves the file as it is.
func (w workspaceFiles) write(name, content string, onlyCheck bool) error {
	name = w.env.Secrets.Mask(name)
	err := checkWritable(name)
	if err == nil && !onlyCheck {
		err = w.put(name, w.env.Secrets.Mask(content))
	}
	switch {
	case store.Failed(err):
		return &Unavailable{err}
	case err != nil:
		return &action.BadCall{Cause: err}
	}
	return nil
}

func checkWritable(name string) error {
	if err := store.CheckName(name); err != nil {
		return err
	}
	if inScripts(name) {
		return fmt.Errorf("a script cannot write to %s/", store.ScriptsFolder)
	}
	return nil
}

func (w workspaceFiles) put(name, content string) error {
	if err := w.env.Workspace.CheckRoom(name, int64(len(content)), w.env.MaxFiles); err != nil {
		return err
	}
	return w.env.Workspace.Write(name, strings.NewReader(content))
}

// addDownload copies a download into the workspace, and returns what page.download does.
func (w workspaceFiles) addDownload(download browser.Download) (schema.Object, error) {
	file, err := os.Open(download.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// The tag that masks a secret has characters that do not belong in a name.
	base := w.env.Secrets.Mask(filepath.Base(download.Name))
	base = strings.NewReplacer("/", "_", "<", "", ">", "").Replace(base)
	name, err := w.env.Workspace.Add(path.Join(downloadsFolder, strings.TrimLeft(base, ".")), file)
	if err != nil {
		return nil, err
	}
	saved, err := w.env.Workspace.Path(name)
	return schema.Object{}.With("name", name).With("path", saved).With("size", info.Size()), err
}
