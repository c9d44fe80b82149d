package stagehand

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/action/cache"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/words"
)

// modelChoice is a model as a caller names it: by a string or an object.
type modelChoice struct {
	Name     string `json:"modelName"`
	Provider string `json:"provider"`
	Key      string `json:"apiKey"`
	BaseURL  string `json:"baseURL"`
}

func (m *modelChoice) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &m.Name) == nil {
		return nil
	}
	type fields modelChoice
	return json.Unmarshal(data, (*fields)(m))
}

// variable is a string, a number or a boolean, or an object with such a value.
type variable string

func (v *variable) UnmarshalJSON(data []byte) error {
	var described struct{ Value json.RawMessage }
	if data[0] == '{' && json.Unmarshal(data, &described) == nil && described.Value != nil {
		data = described.Value
	}
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(v))
	case '{', '[', 'n':
		return errors.New("a variable must be a string, a number or a boolean, or an object with such a value")
	}
	*v = variable(data)
	return nil
}

type variables map[string]variable

func (v variables) vars() words.Vars {
	vars := words.Vars{}
	for name, value := range v {
		vars[name] = string(value)
	}
	return vars
}

// options are those that navigate, act, observe and extract share.
type options struct {
	Model           modelChoice `json:"model"`
	Variables       variables   `json:"variables"`
	Timeout         float64     `json:"timeout"` // in milliseconds
	Selector        string      `json:"selector"`
	IgnoreSelectors []string    `json:"ignoreSelectors"`
	CacheOnly       bool        `json:"cacheOnly"`
	CacheThreshold  int         `json:"cacheThreshold"`
}

// call returns an instruction with its options as the cache takes it.
func (c *pageCall) call(instruction string, o options) (cache.Call, error) {
	const mostSelectors = 50
	model, err := c.model(o.Model)
	if len(o.IgnoreSelectors) > mostSelectors {
		err = refuse(http.StatusBadRequest, "ignoreSelectors is past the limit of %d", mostSelectors)
	}
	return cache.Call{
		Instruction: instruction, Vars: o.Variables.vars(), Scope: action.Scope{Selector: o.Selector, Ignore: o.IgnoreSelectors},
		Model: model, Advice: c.advice, Only: o.CacheOnly, Threshold: o.CacheThreshold,
		Bypass:  c.request.Header.Get("browserbase-cache-bypass") == "true",
		Timeout: time.Duration(math.Max(-1, math.Min(o.Timeout, 1e9)) * float64(time.Millisecond)),
	}, err
}

// model returns the model for a call's own choice, or else the session's.
func (c *pageCall) model(own modelChoice) (*llm.Model, error) {
	if own.BaseURL != "" {
		return nil, refuse(http.StatusBadRequest, "model.baseURL is refused: the server's own settings say where its models are")
	}
	if own.Provider != "" && own.Name != "" && !strings.Contains(own.Name, "/") {
		own.Name = fmt.Sprint(own.Provider, "/", own.Name)
	}
	started := c.session.model
	name := cmp.Or(own.Name, started.Name)
	// The key that came with the session is for its provider, and must not go to another.
	if kind, _, _ := strings.Cut(name, "/"); started.Name == "" || strings.HasPrefix(started.Name, kind+"/") {
		own.Key = cmp.Or(own.Key, c.request.Header.Get("x-model-api-key"), started.Key)
	}
	return c.api.Engine.ModelFor(name, own.Key)
}
