// Package llm asks a model for replies that fit a schema, and counts what they cost. Package provider has the models.
package llm

import (
	"context"
	"errors"

	"github.com/rote/rote/internal/schema"
)

// Request is one question to a model.
type Request struct {
	Name   string // of the kind of question; providers see it as the schema's name
	System string
	Turns  []string      // the user's and the model's, in turn, beginning and ending with the user's
	Schema schema.Object // of the reply, which must be an object; nil for free text
	Images [][]byte      // PNG files that go with the first turn. Secrets cannot be masked in them.
	Long   bool          // the reply may be long, as a list of extracted items is
	// Loose says that the schema is outside what providers' strict modes take. The model is shown it in the prompt.
	Loose bool
	// Withheld has steps that the schema does not offer, each with the reason. A caller who takes one is told that.
	Withheld map[string]string
}

// Reply is a provider's answer.
type Reply struct {
	// Text is the reply, or the reason for a refusal.
	Text                      string
	InputTokens, OutputTokens int
	// These count the input tokens that were read from the provider's prompt cache, and those that were written to it.
	CacheReadTokens, CacheWriteTokens int

	CutOff  bool
	Refused bool
}

// Provider is a model's API. It retries rate limits and outages itself, within bounds.
type Provider interface {
	Complete(ctx context.Context, request Request) (Reply, error)
}

// Model is a provider's model and what Rote knows of it.
type Model struct {
	Name     string
	Provider Provider
	Price    *Price // nil if unknown
	Small    bool   // it has a short context and reads slowly, so it is shown less of a page
	// AlwaysHeld says that its server surely holds it to every schema, so that none is ever put in the prompt.
	AlwaysHeld bool

	learned deliveries
	// original is the model that this one was made from by Through, or nil.
	original *Model
}

// Through returns the same model behind another provider. The two share what they learn of its ways.
func (m *Model) Through(provider Provider) *Model {
	return &Model{Name: m.Name, Provider: provider, Price: m.Price, Small: m.Small, AlwaysHeld: m.AlwaysHeld, original: m}
}

func (m *Model) deliveries() *deliveries {
	if m.original != nil {
		return m.original.deliveries()
	}
	return &m.learned
}

// Price is in dollars for a million tokens.
type Price struct{ Input, Output, CacheRead, CacheWrite float64 }

// of returns a reply's cost, in millionths of a dollar.
func (p *Price) of(reply Reply) float64 {
	uncached := max(0, reply.InputTokens-reply.CacheReadTokens-reply.CacheWriteTokens)
	input := float64(uncached)*p.Input + float64(reply.CacheReadTokens)*p.CacheRead + float64(reply.CacheWriteTokens)*p.CacheWrite
	return input + float64(reply.OutputTokens)*p.Output
}

// Usage is what a run has asked of its model.
type Usage struct {
	Calls                     int
	InputTokens, OutputTokens int
	Cost                      *float64 // in dollars; nil if the model's price is unknown
}

// Error is a failure to get a usable reply. Asking again would not help.
type Error struct{ Cause error }

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// Causes of an *Error.
var (
	ErrNoModel   = errors.New("this needs a model, and ROTE_MODEL is none")
	ErrCostLimit = errors.New("stopped at the limit on cost")
	ErrRefused   = errors.New("the model refused")
	ErrCutOff    = errors.New("the model's reply was cut off")
	ErrMalformed = errors.New("the model's reply was malformed")
	// ErrRejected is a provider's word that the request itself is at fault. The fault may be its schema.
	ErrRejected = errors.New("the request was rejected")
)
