// Package provider connects to the models that ROTE_MODEL can name.
package provider

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/llm"
)

// speakers are the roles of a request's turns, which alternate.
var speakers = [2]string{"user", "assistant"}

// Limits on a reply, in tokens. A hosted model's includes its reasoning.
const (
	hostedReply = 16000
	smallReply  = 400
	longReply   = 3000
)

// Config says which model to use.
type Config struct {
	Name     string              // as ROTE_MODEL; "" chooses by the keys that are set
	Setting  string              // that gave the name; "" is ROTE_MODEL
	Getenv   func(string) string // for keys, addresses and the settings of local
	Folder   string              // where local keeps its download
	Progress io.Writer           // for the download's progress bar
}

// The model that each provider's key alone selects, and the cheap one that then judges results.
var defaults = []struct{ key, model, judge string }{
	{"ANTHROPIC_API_KEY", "anthropic/claude-sonnet-5-5", "anthropic/claude-haiku-5-5"},
	{"OPENAI_API_KEY", "openai/gpt-6.1-terra", "openai/gpt-6-luna"},
	{"GEMINI_API_KEY", "google/gemini-flash-latest", "google/gemini-flash-latest"},
	{"GOOGLE_API_KEY", "google/gemini-flash-latest", "google/gemini-flash-latest"},
}

// Choose returns the name of the model that the configuration selects.
func (c Config) Choose() string {
	if c.Name != "" {
		return c.Name
	}
	for _, each := range defaults {
		if c.Getenv(each.key) != "" {
			return each.model
		}
	}
	return "local"
}

// Judge returns the configuration of the model that judges results. It may select the same model.
func (c Config) Judge() Config {
	judge := c
	judge.Name, judge.Setting = c.Getenv("ROTE_JUDGE_MODEL"), "ROTE_JUDGE_MODEL"
	for _, each := range defaults {
		if c.Name == "" && each.model == c.Choose() {
			judge.Name = cmp.Or(judge.Name, each.judge)
		}
	}
	judge.Name = cmp.Or(judge.Name, c.Choose())
	return judge
}

// Open returns the model, or nil for "none". It contacts and starts nothing until the model is first asked, so a
// rerun needs no key. The caller must close a provider that is an io.Closer.
func Open(config Config) (*llm.Model, error) {
	env, name, setting := config.Getenv, config.Choose(), cmp.Or(config.Setting, "ROTE_MODEL")
	model := &llm.Model{Name: name}
	kind, id, _ := strings.Cut(name, "/")
	switch {
	case name == "none":
		return nil, nil
	case name == "local":
		local := &Local{config: config}
		model.Name, model.Provider, model.Small, model.Price = "local/"+local.ModelName(), local, true, &llm.Price{}
	case kind == "anthropic" && id != "":
		model.Provider = &claude{model: id, endpoint: endpoint{
			url: cmp.Or(env("ANTHROPIC_BASE_URL"), "https://api.anthropic.com"), key: env("ANTHROPIC_API_KEY"), keyName: "ANTHROPIC_API_KEY",
		}}
	case kind == "openai" && id != "":
		chat := &chat{model: id, endpoint: endpoint{url: cmp.Or(env("OPENAI_BASE_URL"), "https://api.openai.com/v1"), key: env("OPENAI_API_KEY")}}
		if env("OPENAI_BASE_URL") == "" {
			chat.keyName = "OPENAI_API_KEY"
		}
		model.Provider = chat
	case kind == "google" && id != "":
		model.Provider = &chat{model: id, endpoint: endpoint{
			url: cmp.Or(env("GOOGLE_BASE_URL"), "https://generativelanguage.googleapis.com/v1beta/openai"),
			key: cmp.Or(env("GEMINI_API_KEY"), env("GOOGLE_API_KEY")), keyName: "GEMINI_API_KEY",
		}}
	case kind == "ollama" && id != "":
		model.Provider = &chat{model: id, endpoint: endpoint{url: ollamaURL(env("OLLAMA_HOST"))}, small: true}
		model.Small, model.Price = true, &llm.Price{}
	default:
		return nil, fmt.Errorf("%s is %q; it must be openai/NAME, anthropic/NAME, google/NAME, ollama/NAME, local or none", setting, name)
	}
	return model, setPrice(model, setting+"_PRICE", env(setting+"_PRICE"))
}

func ollamaURL(host string) string {
	if host = cmp.Or(host, "127.0.0.1"); !strings.Contains(host, "://") {
		if !strings.Contains(host, ":") {
			host += ":11434"
		}
		host = "http://" + host
	}
	return strings.TrimSuffix(host, "/") + "/v1"
}

// prices.json has list prices as of December 2026: dollars for a million input and output tokens.
//
//go:embed prices.json
var priceList []byte

var dated = regexp.MustCompile(`-\d{4}-?\d\d-?\d\d$`)

func setPrice(model *llm.Model, name, setting string) error {
	if setting != "" {
		in, out, _ := strings.Cut(setting, ",")
		input, inErr := strconv.ParseFloat(strings.TrimSpace(in), 64)
		output, outErr := strconv.ParseFloat(strings.TrimSpace(out), 64)
		if inErr != nil || outErr != nil || !(input >= 0 && output >= 0) {
			return fmt.Errorf("%s is %q; it must be the dollars for a million input and output tokens, as in 2,10", name, setting)
		}
		model.Price = &llm.Price{Input: input, Output: output}
		return nil
	}
	var prices map[string][2]float64
	if err := json.Unmarshal(priceList, &prices); err != nil {
		return err
	}
	if price, ok := prices[dated.ReplaceAllString(model.Name, "")]; ok {
		model.Price = &llm.Price{Input: price[0], Output: price[1]}
	}
	return nil
}
