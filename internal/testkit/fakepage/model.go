package fakepage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/schema"
)

// Model is an llm.Provider that gives the replies which a test has written, in turn.
type Model struct {
	Replies   []string // Those that are still to be given.
	Questions []string // All that it has been asked.
}

// LLM returns the model as package llm takes it.
func (m *Model) LLM() *llm.Model { return &llm.Model{Name: "fake", Provider: m} }

// Complete fails when there is no reply left.
func (m *Model) Complete(_ context.Context, request llm.Request) (llm.Reply, error) {
	m.Questions = append(m.Questions, strings.Join(request.Turns, "\n"))
	if len(m.Replies) == 0 {
		return llm.Reply{}, errors.New("the model has nothing more to say")
	}
	reply := llm.Reply{Text: m.Replies[0], InputTokens: 100, OutputTokens: 10}
	m.Replies = m.Replies[1:]
	return reply, nil
}

// Say adds a reply.
func (m *Model) Say(reply string) { m.Replies = append(m.Replies, reply) }

// Choose adds a reply to an act, which picks an element by name. The flags, of write, more and dismiss, are set.
func (m *Model) Choose(method, label, argument string, flags ...string) {
	reply := schema.Object{}.With("element", label).With("method", method).With("argument", argument).With("pick", match.ByName)
	for _, flag := range []string{"write", "more", "dismiss"} {
		reply = reply.With(flag, slices.Contains(flags, flag))
	}
	m.Say(string(schema.Encode(reply)))
}
