package llm

import (
	"context"

	"github.com/rote/rote/internal/schema"
)

// Verdict is a model's answer to whether something is right.
type Verdict struct {
	IsWrong bool
	Reason  string
}

// Judge asks whether something is right. The instructions say what counts as right.
func (c *Client) Judge(ctx context.Context, instructions, question string) (Verdict, error) {
	var reply struct{ Reason, Verdict string }
	err := c.AskInto(ctx, Request{
		Name:   "judge",
		System: instructions,
		Turns:  []string{question},
		Schema: schema.Record(schema.Prop("reason", schema.Of("string")), schema.Prop("verdict", schema.OneOf("right", "wrong"))),
	}, &reply)
	return Verdict{IsWrong: reply.Verdict == "wrong", Reason: reply.Reason}, err
}
