package run

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/check"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/judge.txt
var judgePrompt string

var errEmpty = errors.New("the result is empty")

// CheckResult checks a script's output against the schema, if there is one.
func CheckResult(wanted *schema.Schema, output json.RawMessage) error {
	if wanted == nil {
		return nil
	}
	if err := wanted.Check(output); err != nil {
		return fmt.Errorf("the result does not fit the schema: %w", err)
	}
	return nil
}

func (r *runner) resultOf(output json.RawMessage) check.Result {
	value, _ := schema.Decode(r.env.Secrets.MaskJSON(output))
	return check.Result{Value: value, Params: r.Params, Asked: r.OwnText()}
}

// maxBases bounds the kinds of empty result that a script knows as good.
const maxBases = 8

// accept returns what is known of good results, with one more.
func accept(good script.Good, result check.Result, basis string) script.Good {
	if sign := result.Sign(); sign != nil && !slices.Contains(good.Signs, sign.ID) {
		good.Signs = append(good.Signs, sign.ID)
	}
	if !result.Empty() || result.Value == nil {
		good.Shape = good.Shape.With(result)
	}
	if result.Empty() && !slices.Contains(good.Empty, basis) {
		good.Empty = append(good.Empty[max(0, len(good.Empty)-maxBases+1):], basis)
	}
	return good
}

// check returns the fault of a rerun's result, or nil. Only what cannot be told without a model is put to the judge.
func (r *runner) check(ctx context.Context, rerun *script.Rerun) error {
	if err := cmp.Or(rerun.Err, CheckResult(r.Schema, rerun.Output)); err != nil || !r.Heal {
		return err
	}
	if err := rerun.Unwritten(); err != nil {
		return err
	}
	result, good := r.resultOf(rerun.Output), r.file.Good
	basis, vouched := rerun.Basis()
	if sign := result.Sign(); sign != nil && !slices.Contains(good.Signs, sign.ID) {
		return errors.New(sign.Reason)
	}
	// A script that has never printed anything is not meant to.
	silent := result.Value == nil && (good.Shape == nil || slices.Equal(good.Shape.Kinds, []string{"null"}))
	departure := ""
	switch {
	case !result.Empty() && r.env.HasOwnCode(r.file): // The shape is that of other results, and the schema stands for it.
	case !result.Empty():
		departure = good.Shape.Departure(result)
	case !vouched && !silent && !slices.Contains(good.Empty, basis):
		return errEmpty
	}
	if departure != "" && (rerun.TookShortcut() || rerun.Hopeless(ctx, errors.New(departure)) != nil) {
		return errors.New(departure)
	}
	doubt := departure
	if rerun.Unproved() {
		doubt = cmp.Or(doubt, "some of the script's steps have run for the first time")
	}
	if doubt != "" || r.Policy.JudgeAlways {
		wrong, err := r.judge(ctx, rerun.Output, doubt, rerun.PageText(ctx))
		if wrong != nil {
			return wrong
		} else if err != nil && departure != "" {
			r.Warning = fmt.Sprintf("%s, and no judge has seen it: %v", departure, err)
			return nil
		}
	}
	if departure != "" || good.Shape == nil && (!result.Empty() || silent) {
		r.file.Good, r.widened = accept(good, result, basis), true
	}
	return nil
}

// judge asks the judge about a result. It returns what is wrong with that, or why there is no verdict.
func (r *runner) judge(ctx context.Context, output json.RawMessage, doubt, page string) (wrong, err error) {
	if !r.Judge.Available() {
		return nil, errors.New("there is no model")
	}
	longest := map[bool]int{true: 600, false: 4000}[r.Judge.Small()]
	fenced := func(tag, text string) string {
		// A secret that is cut in two could no longer be masked.
		text = words.Shorten(r.env.Secrets.Mask(text), longest)
		return fmt.Sprintf("<%s>\n%s\n</%[1]s>\n", tag, strings.NewReplacer("</page>", "(/page)", "</result>", "(/result)").Replace(text))
	}
	question := "Task: " + r.Text() + "\n" + fenced("result", string(r.env.Secrets.MaskJSON(output)))
	if page != "" {
		question = fenced("page", page) + question
	}
	if doubt != "" {
		question += "Why you are asked: " + doubt
	}
	var reply struct{ Reason, Verdict string }
	start := time.Now()
	err = r.Judge.AskInto(ctx, llm.Request{
		Name: "judge", System: judgePrompt, Turns: []string{question},
		Schema: schema.Record(schema.Prop("reason", schema.Of("string")), schema.Prop("verdict", schema.OneOf("right", "wrong"))),
	}, &reply)
	if r.Judged = err == nil; reply.Verdict == "wrong" {
		wrong = errors.New("the judge finds the result wrong: " + words.Shorten(reply.Reason, 200))
	}
	r.note("judge the result", start, script.Missed, cmp.Or(doubt, "every result is judged"), cmp.Or(err, wrong))
	return wrong, err
}
