package stagehand

import (
	"net/http"
	"time"

	"github.com/rote/rote/internal/action/cache"
)

// mostRecords bounds the calls that a session remembers for one page, and its pages.
const mostRecords = 1000

// pageRecord holds the calls since a navigation. It has no instruction, value or result.
type pageRecord struct {
	URL       string   `json:"url"`
	Timestamp int64    `json:"timestamp"`
	Duration  int64    `json:"duration"`
	Actions   []object `json:"actions"`
}

func (s *session) record(method string, start time.Time, outcome cache.Outcome, err error) {
	url := s.page.Session.URL()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.history) == 0 || method == "navigate" || len(s.history[len(s.history)-1].Actions) >= mostRecords {
		s.history = append(s.history[max(0, len(s.history)-mostRecords):], pageRecord{URL: url, Timestamp: start.UnixMilli()})
	}
	page := &s.history[len(s.history)-1]
	page.Duration = time.Now().UnixMilli() - page.Timestamp
	page.Actions = append(page.Actions, object{
		"method": method, "parameters": object{}, "result": object{"failed": err != nil, "cache": outcome.Cache.Status}, "timestamp": start.UnixMilli(),
		"tokenUsage": object{"inputTokens": outcome.Usage.InputTokens, "outputTokens": outcome.Usage.OutputTokens, "timeMs": time.Since(start).Milliseconds()},
	})
}

// replay answers with the session's calls, from which the clients count tokens.
func (a *API) replay(w http.ResponseWriter, r *http.Request, project string) error {
	s, err := a.find(r.PathValue("id"), project)
	if err != nil {
		return err
	}
	s.mu.Lock()
	pages := append([]pageRecord{}, s.history...)
	s.mu.Unlock()
	return succeed(w, object{"pages": pages})
}
