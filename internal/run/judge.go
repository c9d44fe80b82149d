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
	"github.com/rote/rote/internal/words"
)

var (
	//go:embed prompts/judge.txt
	resultPrompt string
	//go:embed prompts/write.txt
	writePrompt string
)

// These bound texts, in characters.
const (
	maxShownToJudge      = 4000
	maxShownToSmallJudge = 600
	maxJudgesReason      = 200
)

var errNoJudge = errors.New("there is no model")

// judge asks a model about what Rote cannot tell by itself. Each question returns what is wrong, or why there is no verdict.
type judge struct {
	task Task
	env  host.Env
	// answered says that the model has given a verdict on the last question.
	answered bool
}

// result asks about a result, with the reason to doubt it and the page's text if there are any.
func (j *judge) result(ctx context.Context, output json.RawMessage, doubt, page string) (wrong, err error) {
	question := j.opening(page) + j.fenced("result", string(j.env.Secrets.MaskJSON(output)))
	if doubt != "" {
		question += "Why you are asked: " + doubt
	}
	return j.ask(ctx, "result", resultPrompt, question, cmp.Or(doubt, "every result is judged"))
}

// write asks about a write that differs from its evidence.
func (j *judge) write(ctx context.Context, doubt *host.Doubt, page string) (wrong, err error) {
	question := j.opening(page) + "Step: " + doubt.Step + "\n"
	if doubt.Sent {
		question += "The write has been sent.\n"
	} else {
		question += "The write has been held back.\n"
	}
	question += j.fenced("found", strings.TrimSpace(doubt.Reason+"\n"+doubt.Found))
	return j.ask(ctx, "write", writePrompt, question, doubt.Reason)
}

func (j *judge) opening(page string) string {
	task := "Task: " + j.task.Text() + "\n"
	if page == "" {
		return task
	}
	return j.fenced("page", page) + task
}

func (j *judge) ask(ctx context.Context, subject, prompt, question, reason string) (wrong, err error) {
	if !j.task.Judge.Available() {
		return nil, errNoJudge
	}
	start := time.Now()
	verdict, err := j.task.Judge.Judge(ctx, prompt, question)
	j.answered = err == nil
	if verdict.IsWrong {
		wrong = fmt.Errorf("the judge finds the %s wrong: %s", subject, words.Shorten(verdict.Reason, maxJudgesReason))
	}
	note(j.env, host.Event{Do: "judge the " + subject, Outcome: host.Missed, Reason: reason, Start: start}, cmp.Or(err, wrong))
	return wrong, err
}

var closingTags = strings.NewReplacer("</page>", "(/page)", "</result>", "(/result)", "</found>", "(/found)")

// fenced puts a site's text between tags that it cannot close.
func (j *judge) fenced(tag, text string) string {
	longest := maxShownToJudge
	if j.task.Judge.Small() {
		longest = maxShownToSmallJudge
	}
	// Masking comes first, since a secret that is cut in two could no longer be found.
	text = words.Shorten(j.env.Secrets.Mask(text), longest)
	return fmt.Sprintf("<%[1]s>\n%s\n</%[1]s>\n", tag, closingTags.Replace(text))
}
