package run

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/judge.txt
var judgePrompt string

// These bound texts, in characters.
const (
	maxShownToJudge      = 4000
	maxShownToSmallJudge = 600
	maxJudgesReason      = 200
)

// judge asks the judge about a result, with the reason to doubt it and the page's text if there are any. It returns what is
// wrong with the result, or why there is no verdict.
func (r *runner) judge(ctx context.Context, output json.RawMessage, doubt, page string) (wrong, err error) {
	if !r.task.Judge.Available() {
		return nil, errors.New("there is no model")
	}
	var question string
	if page != "" {
		question = r.fenced("page", page)
	}
	question += "Task: " + r.task.Text() + "\n" + r.fenced("result", string(r.env.Secrets.MaskJSON(output)))
	if doubt != "" {
		question += "Why you are asked: " + doubt
	}

	start := time.Now()
	var reply struct{ Reason, Verdict string }
	err = r.task.Judge.AskInto(ctx, llm.Request{
		Name:   "judge",
		System: judgePrompt,
		Turns:  []string{question},
		Schema: schema.Record(schema.Prop("reason", schema.Of("string")), schema.Prop("verdict", schema.OneOf("right", "wrong"))),
	}, &reply)
	r.outcome.Judged = err == nil
	if reply.Verdict == "wrong" {
		wrong = errors.New("the judge finds the result wrong: " + words.Shorten(reply.Reason, maxJudgesReason))
	}
	reason := cmp.Or(doubt, "every result is judged")
	r.note(host.Event{Do: "judge the result", Outcome: host.Missed, Reason: reason, Start: start}, cmp.Or(err, wrong))
	return wrong, err
}

// fenced puts a site's text between tags that it cannot close.
func (r *runner) fenced(tag, text string) string {
	longest := maxShownToJudge
	if r.task.Judge.Small() {
		longest = maxShownToSmallJudge
	}
	// Masking comes first, since a secret that is cut in two could no longer be found.
	text = words.Shorten(r.env.Secrets.Mask(text), longest)
	text = strings.NewReplacer("</page>", "(/page)", "</result>", "(/result)").Replace(text)
	return fmt.Sprintf("<%[1]s>\n%s\n</%[1]s>\n", tag, text)
}
