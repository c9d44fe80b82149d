package browseruse

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestASignedAddressExpires(t *testing.T) {
	a := &API{signingKey: []byte("a key")}
	for lasts, want := range map[time.Duration]bool{time.Minute: true, -2 * time.Second: false} {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		parts := strings.Split(a.sign(caller{request: request}, grant{Name: "a.txt"}, lasts), "/")
		request.SetPathValue("grant", parts[len(parts)-2])
		if _, err := a.grantOf(request); (err == nil) != want {
			t.Errorf("an address that lasts %s gives %v", lasts, err)
		}
	}
}
