package host

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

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

// write writes a file whole, with secrets masked. With onlyCheck it checks the file, and leaves the workspace as it is.
func (w workspaceFiles) write(name, content string, onlyCheck bool) error {
	name = w.maskName(name)
	err := checkWritable(name)
	if err == nil {
		content, err = w.maskContent(name, content)
	}
	if err == nil && !onlyCheck {
		err = w.put(name, content)
	}
	switch {
	case store.Failed(err):
		return &Unavailable{err}
	case err != nil:
		return &action.BadCall{Cause: err}
	}
	return nil
}

// maskName masks the secrets in a file's name, and warns if there are any.
func (w workspaceFiles) maskName(name string) string {
	secrets := w.env.Secrets
	masked := secrets.MaskValue(name)
	if masked == name {
		return name
	}
	// A tag has characters that do not belong in a name.
	plain := strings.NewReplacer("</", "_", "<", "", ">", "").Replace(masked)
	secrets.Warn(secrets.MaskWarning("the name of the file "+plain, masked))
	return plain
}

// maskContent masks the secrets in a text file, and warns if there are any. It refuses any other file that holds one,
// since a change of length would break that.
func (w workspaceFiles) maskContent(name, content string) (string, error) {
	secrets := w.env.Secrets
	masked := secrets.MaskValue(content)
	if masked == content {
		return content, nil
	}
	if !isText([]byte(content)) {
		return "", fmt.Errorf("%s is not written: it has the value of the secret %s, and masking that would break a file "+
			"that is not UTF-8 text; page.download saves a file as it is", name, secrets.NamesIn(masked))
	}
	if json.Valid([]byte(content)) && !json.Valid([]byte(masked)) {
		masked = string(secrets.MaskResult([]byte(content))) // A number that is masked needs quotes.
	}
	secrets.Warn(secrets.MaskWarning("the file "+name, masked))
	return masked, nil
}

// isText reports whether a file is plain text. A PDF is not, even if all of its bytes are letters.
func isText(content []byte) bool {
	return utf8.Valid(content) && !bytes.Contains(content, []byte{0}) && strings.HasPrefix(http.DetectContentType(content), "text/")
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
	base := strings.NewReplacer("/", "_", "<", "", ">", "").Replace(w.maskName(filepath.Base(download.Name)))
	name, err := w.env.Workspace.Add(path.Join(downloadsFolder, strings.TrimLeft(base, ".")), file)
	if err != nil {
		return nil, err
	}
	saved, err := w.env.Workspace.Path(name)
	return schema.Object{}.With("name", name).With("path", saved).With("size", info.Size()), err
}
