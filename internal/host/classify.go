package host

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
	"github.com/rote/rote/internal/writes"
)

//go:embed prompts/request.txt
var requestPrompt string

// maxBodyShown is how much of a request's body a model sees, in characters.
const maxBodyShown = 400

// classify marks a step that is being learned as a write, unless a model calls all that it has sent safe to repeat.
func (l *live) classify(ctx context.Context, call *invocation, sent []browser.Request) error {
	if markOf(call.Call) != writes.Unmarked {
		return nil
	}
	names := l.env.namer()
	step := call.step
	for _, request := range sent {
		signature := names.Signature(request)
		if step.Write || slices.Contains(step.Safe, signature) {
			continue
		}
		// If the model cannot be asked, the request counts as a write.
		safe, err := l.isSafeToRepeat(ctx, call, request)
		step.Write = !safe
		call.Write = !safe
		if safe {
			step.Safe = append(step.Safe, signature)
		}
		if _, opensPage := call.Call.(Goto); safe && opensPage {
			step.Ambient = append(step.Ambient, names.AmbientID(request))
		}
		l.steps.keep(step)
		l.gate.track(call)
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *live) isSafeToRepeat(ctx context.Context, call *invocation, request browser.Request) (bool, error) {
	if !l.env.namer().MayBeSafe(call.Instruction().Text, request) {
		return false, nil
	}
	body := words.Shorten(l.env.Secrets.Mask(request.Body), maxBodyShown)
	purposes := schema.OneOf("change", "unsure", "search", "login", "load", "notice")
	var reply struct{ Purpose string }
	err := l.env.Model.AskInto(ctx, llm.Request{
		Name:   "request",
		System: requestPrompt,
		Turns:  []string{fmt.Sprintf("Step: %s\nRequest: %s %s\nBody: %s", call.Do, request.Method, request.URL, body)},
		Schema: schema.Record(schema.Prop("purpose", purposes)),
	}, &reply)
	if err != nil {
		return false, err
	}
	return reply.Purpose != "change" && reply.Purpose != "unsure", nil
}
