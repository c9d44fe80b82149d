package browseruse

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/server/httpapi"
)

// sessionCallOf says which session or browser a request is about, so that it can be passed to the node that holds that.
// It reports false for any other request. It leaves it to the route to say what is wrong with a body.
func sessionCallOf(r *http.Request, project string, body []byte) (call httpapi.SessionCall, ok bool) {
	collection, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Prefix+"/"), "/")
	if collection != "sessions" && collection != "browsers" {
		return call, false
	}
	id, _, _ := strings.Cut(rest, "/")
	call = httpapi.SessionCall{ID: id, Project: project, Body: body}
	switch {
	case r.Method == http.MethodGet && rest == id:
		call.Intent = httpapi.ReadResult
	case r.Method == http.MethodGet:
		call.Intent = httpapi.Read
	case collection == "browsers":
	case r.Method == http.MethodPost && rest == "":
		var request struct{ SessionID string }
		_ = json.Unmarshal(body, &request)
		call.ID = request.SessionID
		call.Intent = httpapi.FollowUp
	case r.Method == http.MethodDelete && rest == id, r.Method == http.MethodPost && rest == id+"/stop" && isValidStop(body):
		call.Intent = httpapi.Stop
	}
	return call, uuid.Validate(call.ID) == nil
}

func isValidStop(body []byte) bool {
	var request struct{ Strategy string }
	return json.Unmarshal(body, &request) == nil && slices.Contains([]string{"", "session", "task"}, request.Strategy)
}
