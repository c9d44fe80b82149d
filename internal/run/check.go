package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/check"
	"github.com/rote/rote/internal/evidence"
	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
)

var errEmpty = errors.New("the result is empty")

// check returns the fault of a rerun's result, or nil. Only what cannot be told without a model is put to the judge.
func (r *runner) check(ctx context.Context, rerun *host.Rerun) error {
	if r.task.Heal {
		if err := r.settleFetches(ctx, rerun); err != nil {
			return err
		}
	}
	if err := cmp.Or(rerun.Err, checkSchema(r.task.Schema, rerun.Output)); err != nil || !r.task.Heal {
		return err
	}
	if err := rerun.IgnoredWriteFailure(); err != nil {
		return err
	}
	result := r.resultOf(rerun.Output)
	if sign := r.newErrorSign(result); sign != "" {
		return errors.New(sign)
	}

	baseline := r.file.Baseline
	source := rerun.Log().ResultSource()
	// A script that has never printed anything is not meant to.
	silent := result.Value == nil && (baseline.Shape == nil || slices.Equal(baseline.Shape.Kinds, []string{"null"}))
	if result.Empty() && !silent && !source.Sure && !slices.Contains(baseline.Empty, source.Digest) {
		return errEmpty
	}

	refusal := r.unheededStatus(ctx, rerun, result)
	departure := cmp.Or(refusal.doubt(r.file.Baseline), r.departure(ctx, result))
	r.noteDeparture(departure)
	if departure != "" && (rerun.TookShortcut() || r.unhealable(ctx, rerun, errors.New(departure)) != nil) {
		// The browser settles the first case, and in the second the site has failed.
		return errors.New(departure)
	}

	if departure != "" && r.task.Judge.Small() && !r.env.TrustsSmallModel {
		// A small model says yes at random, and the new shape would be remembered.
		return errors.New(departure + ", and a small model may not accept that")
	}

	doubt := departure
	if rerun.RanUnprovedStep() {
		doubt = cmp.Or(doubt, "some of the script's steps have run for the first time")
	}
	if doubt != "" || r.task.Policy.JudgeAlways {
		wrong, err := r.judge.result(ctx, rerun.Output, doubt, pageText(ctx, rerun))
		if wrong != nil {
			return wrong
		}
		if errors.Is(err, errNoJudge) && departure != "" {
			return errors.New(departure + ", and no judge has seen it")
		}
		if err != nil && departure != "" {
			// The reason is not wrapped, since a model that could not judge may still heal.
			return fmt.Errorf("%s, and no judge has seen it: %s", departure, err.Error())
		}
	}

	firstGoodResult := baseline.Shape == nil && (!result.Empty() || silent)
	if departure != "" || firstGoodResult {
		r.file.Baseline = refusal.accept(withGoodResult(baseline, result, source))
		r.baselineGrew = true
	}
	return nil
}

// noteDeparture adds to the run's record how its result differs from the good ones, unless that is "".
func (r *runner) noteDeparture(departure string) {
	if departure == "" {
		return
	}
	learned := "nothing yet, since the script has had no good result"
	if form := r.file.Baseline.Shape.Form(); form != "" {
		learned = "a good result has the form " + form
	}
	contrast := evidence.Contrast{Learned: learned, Found: departure}
	note(r.env, host.Event{Do: "check the result", Outcome: host.Missed, Reason: departure, Contrast: contrast, Start: time.Now()}, nil)
}

// checkSchema checks a script's output against the schema, if there is one.
func checkSchema(wanted *schema.Schema, output json.RawMessage) error {
	if wanted == nil {
		return nil
	}
	if err := wanted.Check(output); err != nil {
		return fmt.Errorf("the result does not fit the schema: %w", err)
	}
	return nil
}

func (r *runner) resultOf(output json.RawMessage) check.Result {
	value, _ := schema.Decode(r.env.Secrets.MaskResult(output))
	unmasked, _ := schema.Decode(output)
	r.maskKeys(unmasked)
	return check.Result{Value: value, Unmasked: unmasked, Params: r.task.Params, Asked: r.task.OwnText()}
}

// maskKeys masks the secrets in the keys of a value's objects, since a shape keeps those.
func (r *runner) maskKeys(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			r.maskKeys(item)
		}
	case schema.Object:
		for i, member := range value {
			value[i].Key = r.env.Secrets.Mask(member.Key)
			r.maskKeys(member.Value)
		}
	}
}

// newErrorSign describes a sign of an error in a result, unless good results have had it too. Otherwise it returns "".
func (r *runner) newErrorSign(result check.Result) string {
	sign := result.Sign()
	if sign == nil || slices.Contains(r.file.Baseline.Signs, sign.ID) {
		return ""
	}
	return sign.Reason
}

// departure says how a result's shape differs from that of the good ones, or returns "".
func (r *runner) departure(ctx context.Context, result check.Result) string {
	if result.Empty() {
		return ""
	}
	departure := r.file.Baseline.Shape.Departure(result)
	// The shape is that of the script's other results, and the schema stands in for it.
	if departure != "" && r.hasSchemaVariant(ctx, r.file) {
		return ""
	}
	return departure
}

func pageText(ctx context.Context, rerun *host.Rerun) string {
	page, _ := rerun.Snapshot(ctx) // The judge can do without it.
	if page == nil {
		return ""
	}
	return page.Root.Text()
}

// withGoodResult returns a baseline that covers one more result.
func withGoodResult(baseline script.Baseline, result check.Result, source host.ResultSource) script.Baseline {
	if sign := result.Sign(); sign != nil && !slices.Contains(baseline.Signs, sign.ID) {
		baseline.Signs = append(baseline.Signs, sign.ID)
	}
	if !result.Empty() || result.Value == nil {
		baseline.Shape = baseline.Shape.With(result)
	}
	if result.Empty() && !slices.Contains(baseline.Empty, source.Digest) {
		baseline.Empty = withSource(baseline.Empty, source)
	}
	return baseline
}

// maxSources bounds each of a baseline's lists of sources. The oldest goes first.
const maxSources = 8

func withSource(digests []string, source host.ResultSource) []string {
	return append(digests[max(0, len(digests)-maxSources+1):], source.Digest)
}
