package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/rote/rote/internal/llm"
)

// chat speaks OpenAI's chat protocol, which Google, Ollama and llama.cpp speak too.
type chat struct {
	model, url, key string
	keyName         string // the setting that must hold a key; "" if the server may need none
	small           bool
}

func (c *chat) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	if c.key == "" && c.keyName != "" {
		return llm.Reply{}, fmt.Errorf("%s is not set", c.keyName)
	}
	// The service, unlike the client, reads no environment, so OpenAI's key never goes to another provider.
	service := openai.NewChatCompletionService(option.WithBaseURL(c.url), option.WithAPIKey(c.key), option.WithMaxRetries(retries))
	completion, err := service.New(ctx, c.params(request))
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return llm.Reply{}, explain(refusal.StatusCode, refusal.Message)
	}
	if err != nil {
		return llm.Reply{}, err
	}
	reply := llm.Reply{InputTokens: int(completion.Usage.PromptTokens), OutputTokens: int(completion.Usage.CompletionTokens)}
	// Google leaves its reasoning tokens, which are billed, out of the completion's but not out of the total.
	reply.OutputTokens = max(reply.OutputTokens, int(completion.Usage.TotalTokens)-reply.InputTokens)
	if len(completion.Choices) == 0 {
		return reply, nil
	}
	choice := completion.Choices[0]
	reply.Text, reply.CutOff = choice.Message.Content, choice.FinishReason == "length"
	if choice.Message.Refusal != "" || choice.FinishReason == "content_filter" {
		reply.Text, reply.Refused = choice.Message.Refusal, true
	}
	return reply, nil
}

func (c *chat) params(request llm.Request) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: c.model}
	params.Messages = append(params.Messages, openai.SystemMessage(request.System))
	for i, turn := range request.Turns {
		if i%2 == 0 {
			params.Messages = append(params.Messages, openai.UserMessage(turn))
		} else {
			params.Messages = append(params.Messages, openai.AssistantMessage(turn))
		}
	}
	switch {
	case !c.small: // Reasoning models refuse a temperature.
		params.MaxCompletionTokens = openai.Int(hostedReply)
	case request.Long:
		params.MaxTokens, params.Temperature = openai.Int(longReply), openai.Float(0)
	default:
		params.MaxTokens, params.Temperature = openai.Int(smallReply), openai.Float(0)
	}
	if request.Schema != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: request.Name, Strict: openai.Bool(true), Schema: request.Schema},
		}
	}
	return params
}
