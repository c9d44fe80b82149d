package engine

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/run"
)

// Result is that of the Go API, where it is described.
type Result struct {
	OK           bool            `json:"ok"`
	Output       json.RawMessage `json:"output"`
	Error        *string         `json:"error"`
	Cache        string          `json:"cache"`
	Script       *string         `json:"script"`
	NotSaved     string          `json:"notSaved,omitempty"`
	Healed       string          `json:"healed,omitempty"`
	Repairs      int             `json:"repairs,omitempty"`
	Warning      string          `json:"warning,omitempty"`
	InputTokens  int             `json:"inputTokens"`
	OutputTokens int             `json:"outputTokens"`
	LLMCostUSD   *float64        `json:"llmCostUsd"`
	DurationMS   int64           `json:"durationMs"`
	RunID        string          `json:"runId,omitempty"`
	Recording    string          `json:"recording,omitempty"`
	Screenshot   string          `json:"screenshot,omitempty"`
}

// Result reports a run with its error. The zero Ran is a run that did not begin.
func (ran Ran) Result(err error, took time.Duration) Result {
	if ran.Usage == (llm.Usage{}) {
		ran.Usage.Cost = new(0.0)
	}
	result := Result{
		OK: err == nil, Output: json.RawMessage(cmp.Or(string(ran.Output), "null")), Cache: cmp.Or(ran.Cache, run.Disabled),
		InputTokens: ran.Usage.InputTokens, OutputTokens: ran.Usage.OutputTokens, LLMCostUSD: ran.Usage.Cost, DurationMS: took.Milliseconds(),
		Healed: ran.Healed, Repairs: ran.Repairs, Warning: ran.Warning, RunID: ran.ID, Recording: ran.Recording, Screenshot: ran.Screenshot,
	}
	if ran.Script != "" {
		result.Script = &ran.Script
	}
	if ran.NotSaved != nil {
		result.NotSaved = ran.NotSaved.Error()
	}
	if err != nil {
		result.Error = new(err.Error())
	}
	return result
}
