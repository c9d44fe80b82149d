package browseruse

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/server/httpapi"
	"github.com/rote/rote/internal/store"
)

// How long a signed address lasts.
const (
	transferTime = 5 * time.Minute
	mediaTime    = time.Hour // of a recording, which a player asks for in parts
)

// Limits on an upload.
const (
	maxUpload  = 100 << 20
	uploadTime = 10 * time.Minute
)

// grant is the right to read or to write one file, of a workspace or of a run. The SDKs send no key for that.
type grant struct {
	Project   string `json:"p,omitempty"`
	Workspace string `json:"w,omitempty"`
	Run       string `json:"r,omitempty"`
	Name      string `json:"n"`
	Put       bool   `json:"put,omitempty"`
	Size      *int64 `json:"s,omitempty"`
	Expires   int64  `json:"e"`
}

func (a *API) signature(text string) string {
	mac := hmac.New(sha256.New, a.signingKey)
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// sign returns the address of a grant. It ends in the file's name only for the sake of programs that go by that.
func (a *API) sign(c caller, g grant, lasts time.Duration) string {
	g.Expires = time.Now().Add(lasts).Unix()
	text := base64.RawURLEncoding.EncodeToString(schema.Encode(g))
	return fmt.Sprintf("%s%s/transfers/%s.%s/%s", httpapi.Origin(c.request, "http"), Prefix, text, a.signature(text), url.PathEscape(path.Base(g.Name)))
}

func (a *API) grantOf(r *http.Request) (g grant, err error) {
	text, signature, _ := strings.Cut(r.PathValue("grant"), ".")
	content, _ := base64.RawURLEncoding.DecodeString(text)
	switch {
	case !hmac.Equal([]byte(signature), []byte(a.signature(text))) || json.Unmarshal(content, &g) != nil || g.Put != (r.Method == http.MethodPut):
		return g, refuse(http.StatusForbidden, "this address was not signed for this request")
	case time.Now().Unix() > g.Expires:
		return g, refuse(http.StatusForbidden, "this address has expired; ask for another")
	}
	return g, nil
}

func (a *API) download(w http.ResponseWriter, r *http.Request) error {
	g, err := a.grantOf(r)
	if err != nil {
		return err
	}
	folder, kind := a.store.Runs.Files(g.Run), map[string]string{store.Recording: "video/mp4", store.Screenshot: "image/png"}[g.Name]
	if g.Run == "" {
		workspace, _, err := a.workspace(caller{Context: r.Context(), project: g.Project}, g.Workspace)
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

func (a *API) checkRoom(w *store.Workspace, name string, size int64) error {
	if size > maxUpload {
		return errLarge
	}
	return w.CheckRoom(name, size, a.Engine.MaxFiles)
}

func (a *API) upload(w http.ResponseWriter, r *http.Request) error {
	g, err := a.grantOf(r)
	if err != nil {
		return err
	}
	workspace, _, err := a.workspace(caller{Context: r.Context(), project: g.Project}, g.Workspace)
	switch {
	case err != nil:
		return err
	case r.ContentLength < 0:
		return refuse(http.StatusLengthRequired, "an upload needs a Content-Length")
	case g.Size != nil && *g.Size != r.ContentLength:
		return refuse(http.StatusBadRequest, "the address is for a file of %d bytes, and this one has %d", *g.Size, r.ContentLength)
	}
	if err := a.checkRoom(workspace, g.Name, r.ContentLength); err != nil {
		return err
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTime))
	if store.IsScript(g.Name) {
		err = a.installScript(r, workspace, g.Name)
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
func (a *API) installScript(r *http.Request, workspace *store.Workspace, name string) error {
	content, err := io.ReadAll(io.LimitReader(r.Body, script.MaxBytes+1))
	if err != nil {
		return err
	}
	python, err := a.Engine.Python(r.Context())
	if err != nil {
		return err
	}
	file, err := script.Parse(content)
	if err == nil {
		err = script.Check(r.Context(), python, file)
	}
	if err != nil {
		return invalid("%s: %v", name, err)
	}
	return workspace.Save(r.Context(), name, func([]byte) store.Version { return store.Version{Content: content, Reason: "uploaded"} })
}
