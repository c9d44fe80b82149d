package browseruse

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestASignedAddressExpires(t *testing.T) {
	s := signer{[]byte("a key")}
	for lasts, want := range map[time.Duration]bool{time.Minute: true, -2 * time.Second: false} {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		parts := strings.Split(s.url(caller{request: request}, grant{Name: "a.txt"}, lasts), "/")
		request.SetPathValue("grant", parts[len(parts)-2])
		if _, err := s.grantOf(request); (err == nil) != want {
			t.Errorf("an address that lasts %s gives %v", lasts, err)
		}
	}
}
