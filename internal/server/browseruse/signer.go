package browseruse

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/server/httpapi"
)

// How long a signed address lasts.
const (
	transferTime = 5 * time.Minute
	mediaTime    = time.Hour // of a recording, which a player asks for in parts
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

// signer makes and checks signed URLs. All nodes of a cluster have the same key.
type signer struct{ key []byte }

func (s signer) signature(text string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// url returns a signed URL for a grant. It ends in the file's name only for programs that take the name from there.
func (s signer) url(c caller, g grant, lasts time.Duration) string {
	g.Expires = time.Now().Add(lasts).Unix()
	text := base64.RawURLEncoding.EncodeToString(schema.Encode(g))
	return fmt.Sprintf("%s%s/transfers/%s.%s/%s", httpapi.Origin(c.request, "http"), Prefix, text, s.signature(text), url.PathEscape(path.Base(g.Name)))
}

// grantOf returns the grant in a request's URL, if that is signed, has not expired, and allows the request's method.
func (s signer) grantOf(r *http.Request) (g grant, err error) {
	text, signature, _ := strings.Cut(r.PathValue("grant"), ".")
	content, _ := base64.RawURLEncoding.DecodeString(text)
	switch {
	case !hmac.Equal([]byte(signature), []byte(s.signature(text))) || json.Unmarshal(content, &g) != nil || g.Put != (r.Method == http.MethodPut):
		return g, refuse(http.StatusForbidden, "this address was not signed for this request")
	case time.Now().Unix() > g.Expires:
		return g, refuse(http.StatusForbidden, "this address has expired; ask for another")
	}
	return g, nil
}
