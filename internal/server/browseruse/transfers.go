package browseruse

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"syscall"
	"time"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
)

// Limits on an upload.
const (
	maxUpload  = 100 << 20
	uploadTime = 10 * time.Minute
)

// transferRoutes serve signed URLs.
type transferRoutes struct {
	engine *engine.Engine
	signer signer
}

// mediaTypes has the types of a run's files. Any other file is served as plain bytes.
var mediaTypes = map[string]string{store.Recording: "video/mp4", store.Screenshot: "image/png"}

func (t transferRoutes) download(w http.ResponseWriter, r *http.Request) error {
	g, err := t.signer.grantOf(r)
	if err != nil {
		return err
	}
	folder := t.engine.Store.Runs.Files(g.Run)
	kind := mediaTypes[g.Name]
	if g.Run == "" {
		workspace, _, err := findWorkspace(r.Context(), t.engine, g.Project, g.Workspace)
		if err != nil {
			return err
		}
		folder, kind = workspace.Tree, ""
	}
	file, err := folder.Open(g.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return refuse(http.StatusNotFound, "the file %q is gone", g.Name)
	} else if err != nil {
		return err
	}
	defer file.Close()
	// Whatever a file holds, no browser is to show it as a page of this server's.
	w.Header().Set("Content-Type", cmp.Or(kind, "application/octet-stream"))
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(g.Name)}))
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}

var errLarge = refuse(http.StatusRequestEntityTooLarge, "the file is larger than the limit of %d MiB", maxUpload>>20)

func checkRoom(w *store.Workspace, name string, size, limit int64) error {
	if size > maxUpload {
		return errLarge
	}
	return w.CheckRoom(name, size, limit)
}

func (t transferRoutes) upload(w http.ResponseWriter, r *http.Request) error {
	g, err := t.signer.grantOf(r)
	if err != nil {
		return err
	}
	workspace, _, err := findWorkspace(r.Context(), t.engine, g.Project, g.Workspace)
	switch {
	case err != nil:
		return err
	case r.ContentLength < 0:
		return refuse(http.StatusLengthRequired, "an upload needs a Content-Length")
	case g.Size != nil && *g.Size != r.ContentLength:
		return refuse(http.StatusBadRequest, "the address is for a file of %d bytes, and this one has %d", *g.Size, r.ContentLength)
	}
	if err := checkRoom(workspace, g.Name, r.ContentLength, t.engine.MaxFiles); err != nil {
		return err
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTime))
	if store.IsScript(g.Name) {
		err = t.installScript(r, workspace, g.Name)
	} else {
		err = workspace.Write(g.Name, r.Body)
	}
	switch {
	case store.Failed(err):
	case errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR) || errors.Is(err, fs.ErrExist):
		return refuse(http.StatusConflict, "%q cannot be written, since a file and a folder would have one name", g.Name)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return refuse(http.StatusBadRequest, "the upload was cut off, and nothing is changed")
	}
	return err
}

// installScript saves an upload as a script's new version, if it can be run.
func (t transferRoutes) installScript(r *http.Request, workspace *store.Workspace, name string) error {
	content, err := io.ReadAll(io.LimitReader(r.Body, script.MaxBytes+1))
	if err != nil {
		return err
	}
	_, parser, err := t.engine.Python(r.Context())
	if err != nil {
		return err
	}
	file, err := script.Parse(content)
	if err == nil {
		_, err = script.ParseCode(r.Context(), parser, file)
	}
	if err != nil {
		return invalid("%s: %v", name, err)
	}
	return workspace.Save(r.Context(), name, func([]byte) store.Version { return store.Version{Content: content, Reason: "uploaded"} })
}
