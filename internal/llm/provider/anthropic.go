package provider

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/rote/rote/internal/llm"
)

type claude struct {
	model, url, key string
}

func (c *claude) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	if c.key == "" {
		return llm.Reply{}, errors.New("ANTHROPIC_API_KEY is not set")
	}
	options := []option.RequestOption{option.WithoutEnvironmentDefaults(), option.WithAPIKey(c.key), option.WithMaxRetries(retries)}
	if c.url != "" {
		options = append(options, option.WithBaseURL(c.url))
	}
	client := anthropic.NewClient(options...)
	message, err := client.Messages.New(ctx, c.params(request))
	if refusal, ok := errors.AsType[*anthropic.Error](err); ok {
		var body struct{ Error struct{ Message string } }
		_ = json.Unmarshal([]byte(refusal.RawJSON()), &body) // Without it, the status still names the cause.
		return llm.Reply{}, explain(refusal.StatusCode, body.Error.Message)
	}
	if err != nil {
		return llm.Reply{}, err
	}
	reply := llm.Reply{
		InputTokens: int(message.Usage.InputTokens), OutputTokens: int(message.Usage.OutputTokens),
		CutOff: message.StopReason == anthropic.StopReasonMaxTokens, Refused: message.StopReason == anthropic.StopReasonRefusal,
	}
	for _, block := range message.Content {
		reply.Text += block.Text
	}
	return reply, nil
}

func (c *claude) params(request llm.Request) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: c.model, MaxTokens: hostedReply, System: []anthropic.TextBlockParam{{Text: request.System}}}
	for i, turn := range request.Turns {
		if i%2 == 0 {
			params.Messages = append(params.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(turn)))
		} else {
			params.Messages = append(params.Messages, anthropic.NewAssistantMessage(anthropic.NewTextBlock(turn)))
		}
	}
	if request.Schema != nil {
		params.OutputConfig.Format.Schema = map[string]any{}
		for _, member := range request.Schema {
			params.OutputConfig.Format.Schema[member.Key] = member.Value
		}
	}
	return params
}
