package provider

import (
	"context"

	"github.com/rote/rote/internal/llm"
)

// chat speaks OpenAI's chat protocol, which Google, Ollama and llama.cpp speak too.
type chat struct {
	endpoint
	model string
	small bool
}

func (c *chat) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	var completion struct {
		Choices []struct {
			Message      struct{ Content, Refusal string }
			FinishReason string `json:"finish_reason"`
		}
		Usage struct {
			Prompt     int `json:"prompt_tokens"`
			Completion int `json:"completion_tokens"`
			Total      int `json:"total_tokens"`
		}
	}
	err := c.post(ctx, "/chat/completions", nil, c.body(request), &completion)
	usage := completion.Usage
	// Google leaves its reasoning tokens, which are billed, out of the completion's but not out of the total.
	reply := llm.Reply{InputTokens: usage.Prompt, OutputTokens: max(usage.Completion, usage.Total-usage.Prompt)}
	if err != nil || len(completion.Choices) == 0 {
		return reply, err
	}
	choice := completion.Choices[0]
	reply.Text, reply.CutOff = choice.Message.Content, choice.FinishReason == "length"
	if choice.Message.Refusal != "" || choice.FinishReason == "content_filter" {
		reply.Text, reply.Refused = choice.Message.Refusal, true
	}
	return reply, nil
}

func (c *chat) body(request llm.Request) object {
	messages := []object{{"role": "system", "content": request.System}}
	for i, turn := range request.Turns {
		messages = append(messages, object{"role": speakers[i%2], "content": turn})
	}
	body := object{"model": c.model, "messages": messages}
	switch {
	case !c.small: // Reasoning models refuse a temperature.
		body["max_completion_tokens"] = hostedReply
	case request.Long:
		body["max_tokens"], body["temperature"] = longReply, 0
	default:
		body["max_tokens"], body["temperature"] = smallReply, 0
	}
	if request.Schema != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": request.Name, "strict": true, "schema": request.Schema}}
	}
	return body
}
