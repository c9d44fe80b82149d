// Package scripted is a stand-in for a model, for tests and benchmarks only. It serves OpenAI's and Anthropic's
// protocols on loopback, so that the real clients are used, and gives replies that the test has written.
package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Every reply reports these counts.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// Model is a running stand-in.
type Model struct {
	URL   string
	Delay time.Duration // before each reply
	Hold  sync.RWMutex  // no reply is given while it is locked

	t        Owner
	mu       sync.Mutex
	replies  []Reply
	requests []Request
}

// Reply is what the model says next.
type Reply struct {
	// Text is the reply. In it, «pattern» stands for the first group of that regular expression in the question.
	Text   string
	Stop   string          // "length" or "refusal"
	Status int             // an HTTP error in the reply's place
	After  <-chan struct{} // if not nil, the reply waits for it
}

// Request is a question that the model has received.
type Request struct {
	Path     string
	Header   http.Header
	Body     string
	Question string // all its messages
}

// Owner is a test or a benchmark.
type Owner interface {
	Cleanup(func())
	Errorf(format string, arguments ...any)
}

// New starts a model. Its owner fails if it is asked more than it has been given to say.
func New(t Owner) *Model {
	m := &Model{t: t}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Settings returns the environment that makes Rote use the model, at $1 and $10 for a million tokens.
func (m *Model) Settings() map[string]string {
	return map[string]string{"ROTE_MODEL": "openai/scripted", "OPENAI_BASE_URL": m.URL, "OPENAI_API_KEY": "test-key", "ROTE_MODEL_PRICE": "1,10"}
}

// Queue adds replies.
func (m *Model) Queue(replies ...Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies = append(m.replies, replies...)
}

// Say adds replies by their texts. One that begins with {"do" is an agent's step, and is wrapped as such.
func (m *Model) Say(texts ...string) {
	for _, text := range texts {
		if strings.HasPrefix(text, `{"do"`) {
			text = `{"thought":"","step":` + text + `}`
		}
		m.Queue(Reply{Text: text})
	}
}

// Left returns how many replies have not been asked for.
func (m *Model) Left() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.replies)
}

// Requests returns all that the model has been asked.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

var lookup = regexp.MustCompile(`«[^»]*»`)

func (m *Model) next(r *http.Request) Reply {
	body, _ := io.ReadAll(r.Body)
	var asked struct{ Messages []struct{ Content any } }
	_ = json.Unmarshal(body, &asked)
	question := ""
	for _, message := range asked.Messages {
		question += fmt.Sprintln(message.Content)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, Request{r.URL.Path, r.Header, string(body), question})
	last := fmt.Sprint(asked.Messages[len(asked.Messages)-1].Content)
	if len(m.replies) == 0 {
		m.t.Errorf("the model has nothing more to say, and was asked:\n%s", last)
		return Reply{Status: http.StatusBadRequest}
	}
	reply := m.replies[0]
	m.replies = m.replies[1:]
	reply.Text = lookup.ReplaceAllStringFunc(reply.Text, func(pattern string) string {
		found := regexp.MustCompile(strings.Trim(pattern, "«»")).FindStringSubmatch(last)
		if found == nil {
			m.t.Errorf("%s is not in the question:\n%s", pattern, last)
			return ""
		}
		quoted, _ := json.Marshal(found[1])
		return string(quoted[1 : len(quoted)-1])
	})
	return reply
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	type object = map[string]any
	reply := m.next(r)
	if reply.After != nil {
		<-reply.After
	}
	m.Hold.RLock()
	defer m.Hold.RUnlock()
	time.Sleep(m.Delay)
	w.Header().Set("Content-Type", "application/json")
	var body object
	switch {
	case reply.Status != 0:
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(reply.Status)
		body = object{"error": object{"message": reply.Text}}
	case strings.HasSuffix(r.URL.Path, "/messages"):
		body = object{
			"type": "message", "role": "assistant", "content": []object{{"type": "text", "text": reply.Text}},
			"stop_reason": map[string]string{"": "end_turn", "length": "max_tokens", "refusal": "refusal"}[reply.Stop],
			"usage":       object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
		}
	default:
		message := object{"role": "assistant", map[bool]string{true: "refusal", false: "content"}[reply.Stop == "refusal"]: reply.Text}
		body = object{
			"choices": []object{{"index": 0, "message": message, "finish_reason": map[bool]string{true: "length", false: "stop"}[reply.Stop == "length"]}},
			"usage":   object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens},
		}
	}
	_ = json.NewEncoder(w).Encode(body)
}
