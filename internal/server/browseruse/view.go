package browseruse

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

// A session's statuses. The SDKs wait for any but the first two.
const (
	created  = "created" // its task waits for a slot
	running  = "running"
	idle     = "idle"
	stopped  = "stopped"
	timedOut = "timed_out"
	failed   = "error"
)

// anyModel is a name that both SDKs accept. They refuse one that is not in their lists.
const anyModel = "bu-mini"

// Session is a session as callers see it. What is said of a task is of its last one; tokens and costs are of all.
type Session struct {
	ID        string    `json:"id" format:"uuid"`
	Status    string    `json:"status" enum:"created,running,idle,stopped,timed_out,error"`
	Model     string    `json:"model" doc:"Always bu-mini; see roteModel"`
	Title     *string   `json:"title"`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`

	Output           Value    `json:"output"`
	OutputSchema     Document `json:"outputSchema"`
	IsTaskSuccessful *bool    `json:"isTaskSuccessful" doc:"Null for a hit that no judge has seen"`
	StepCount        int      `json:"stepCount"`
	LastStepSummary  *string  `json:"lastStepSummary"`

	WorkspaceID *string `json:"workspaceId"`
	ProfileID   *string `json:"profileId"`
	Screen
	LiveURL       *string  `json:"liveUrl" doc:"Always null"`
	ScreenshotURL *string  `json:"screenshotUrl" doc:"Of the page on which the task failed"`
	RecordingURLs []string `json:"recordingUrls" nullable:"false"`

	MaxCostUSD        *string  `json:"maxCostUsd"`
	TotalInputTokens  int      `json:"totalInputTokens"`
	TotalOutputTokens int      `json:"totalOutputTokens"`
	LLMCostUSD        string   `json:"llmCostUsd"`
	TotalCostUSD      string   `json:"totalCostUsd"`
	ProxyCostUSD      string   `json:"proxyCostUsd"`
	BrowserCostUSD    string   `json:"browserCostUsd"`
	ProxyUsedMB       string   `json:"proxyUsedMb"`
	IntegrationsUsed  []string `json:"integrationsUsed" nullable:"false"`

	Outcome
	RoteModel   string `json:"roteModel" doc:"The server's model"`
	CostUnknown bool   `json:"costUnknown,omitempty" doc:"A model with no known price was asked, so the costs are too low"`
}

// Outcome is what Rote adds to upstream's fields about a task.
type Outcome struct {
	Cache    *string `json:"cache" doc:"HIT, MISS, HEALED or DISABLED"`
	Script   *string `json:"script" doc:"The script's path in the workspace"`
	Error    *string `json:"error" doc:"Why the task failed"`
	RunID    string  `json:"runId,omitempty"`
	Healed   string  `json:"healed,omitempty"`
	NotSaved string  `json:"notSaved,omitempty"`
	Warning  string  `json:"warning,omitempty"`
}

// Value is any JSON value.
type Value struct{ json.RawMessage }

// Schema describes it.
func (Value) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }

// Message is a line of a session's log.
type Message struct {
	ID        string    `json:"id" format:"uuid"`
	SessionID string    `json:"sessionId" format:"uuid"`
	Role      string    `json:"role" enum:"human,ai"`
	Type      string    `json:"type" doc:"user_message, assistant_message, planning, browser_action, browser_action_error or completion"`
	Data      string    `json:"data"`
	Summary   string    `json:"summary"`
	Hidden    bool      `json:"hidden"`
	CreatedAt time.Time `json:"createdAt"`
}

// kept is a session as it is stored. Its addresses are signed for each caller anew.
type kept struct {
	Session
	Cost       float64  `json:"cost"`
	Recordings []string `json:"recordings"` // the IDs of runs
	Screenshot string   `json:"screenshot"`

	Hold        time.Time `json:"hold,omitzero"` // until which a question about its task waits for the end
	Interrupted bool      `json:"interrupted,omitempty"`
	Reruns      int       `json:"reruns,omitempty"` // the starts of its task after that
}

// shown returns the session for a caller.
func (a *API) shown(c caller, k kept) Session {
	view := k.Session
	view.RecordingURLs = []string{}
	for _, run := range k.Recordings {
		view.RecordingURLs = append(view.RecordingURLs, a.sign(c, grant{Run: run, Name: store.Recording}, mediaTime))
	}
	if k.Screenshot != "" {
		view.ScreenshotURL = new(a.sign(c, grant{Run: k.Screenshot, Name: store.Screenshot}, mediaTime))
	}
	return view
}

// take notes how a task has gone.
func (k *kept) take(ran engine.Outcome, err error) {
	k.Outcome = Outcome{Cache: optional(ran.Cache), Script: optional(ran.Script), RunID: ran.ID, Healed: ran.Healed, Warning: ran.Warning}
	if k.Output.RawMessage = ran.Output; ran.NotSaved != nil {
		k.NotSaved = ran.NotSaved.Error()
	}
	summary := strings.TrimSpace(ran.Cache + " " + ran.Script)
	if err != nil {
		k.Error, k.IsTaskSuccessful, summary = new(err.Error()), new(false), words.Shorten(words.Clean(err.Error()), 500)
	} else if ran.Judged || ran.Cache != run.Hit {
		k.IsTaskSuccessful = new(true)
	}
	// With a schema the SDKs raise on any output that does not fit, and read a string as JSON.
	if k.OutputSchema != nil && err != nil {
		k.Output = Value{}
	} else if k.OutputSchema != nil && strings.HasPrefix(string(ran.Output), `"`) {
		k.Output.RawMessage = schema.Encode(string(ran.Output))
	}
	k.LastStepSummary, k.Cost, k.CostUnknown = &summary, k.Cost+valueOf(ran.Usage.Cost), k.CostUnknown || ran.Usage.Calls > 0 && ran.Usage.Cost == nil
	k.TotalInputTokens, k.TotalOutputTokens = k.TotalInputTokens+ran.Usage.InputTokens, k.TotalOutputTokens+ran.Usage.OutputTokens
	if k.LLMCostUSD, k.TotalCostUSD = decimal(k.Cost), decimal(k.Cost); ran.Recording != "" {
		k.Recordings = append(k.Recordings, ran.ID)
	}
	if ran.Screenshot != "" {
		k.Screenshot = ran.ID
	}
}

// keptOf reads a stored session that this node does not have. Its holder does not record that the task has begun.
func keptOf(stored store.Session) (k kept, err error) {
	if err = json.Unmarshal([]byte(stored.Body), &k); stored.Live && stored.Node != "" && k.Status == created {
		k.Status = running
	}
	return k, err
}
