package run

import (
	"context"
	"errors"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/script"
)

// planKind says where the agent starts, and what becomes of its steps.
type planKind int

const (
	// newScript starts afresh, and makes a whole script.
	newScript planKind = iota
	// addSchemaVariant starts afresh, and adds code for the run's schema only.
	addSchemaVariant
	// addReplyFallback starts afresh, and keeps the old code for replies of another kind.
	addReplyFallback
	// addBranch goes on from the page on which a step has missed, and adds a branch for such pages.
	addBranch
	// replaceEnding goes on from the page after a write, and replaces the rest of the code.
	replaceEnding
)

var planDescriptions = map[planKind]string{
	newScript:        "the agent has learned the task again",
	addSchemaVariant: "the agent has added code for this schema",
	addReplyFallback: "the agent has added code for this kind of reply",
	addBranch:        "the agent has added a branch for this page",
	replaceEnding:    "the agent has replaced what follows the write",
}

// plan is how the agent's work becomes a script. The zero value learns a task that has none.
type plan struct {
	kind planKind
	// old is the script that is healed.
	old *script.Code
	// call is the one that the agent goes on from, if it does not start afresh, and location its statement.
	call     host.Entry
	location script.Location
	// page is the one that a branch is for.
	page script.PageDigest
}

// replacesCode reports whether some of the old code is lost.
func (p plan) replacesCode() bool {
	return p.kind == newScript || p.kind == replaceEnding
}

// maxBranches bounds a script's branches, and its fallbacks too. Beyond it, a heal replaces code.
const maxBranches = 4

// planner decides how the agent heals a script that has failed.
type planner struct {
	rerun *host.Rerun
	code  *script.Code
	// stepsHealed says that a model has changed steps during the run.
	stepsHealed bool
	// forThisSchema says that the script is not broken for other results than those with this run's schema.
	forThisSchema bool
}

func (r *runner) choosePlan(ctx context.Context, rerun *host.Rerun) (plan, error) {
	code, err := r.code(ctx)
	if err != nil {
		return plan{}, err
	}
	shape := r.file.Baseline.Shape
	resultAsEver := rerun.Err == nil && shape != nil && shape.Departure(r.resultOf(rerun.Output)) == ""
	onlyFormIsWrong := resultAsEver && checkSchema(r.task.Schema, rerun.Output) != nil
	return planner{
		rerun:         rerun,
		code:          code,
		stepsHealed:   len(r.cures) > 0,
		forThisSchema: onlyFormIsWrong || r.hasSchemaVariant(ctx, r.file),
	}.choose(ctx)
}

// choose returns the plan. After a write the agent must go on from the page, or else the run fails.
func (p planner) choose(ctx context.Context) (plan, error) {
	rerun := p.rerun
	code := p.code
	written := rerun.HasWritten()
	lastOnSite, reachedSite := rerun.Log().Last(func(entry host.Entry) bool { return entry.Received || rerun.Wrote(entry) })
	if !reachedSite && written {
		return plan{}, host.ErrDiverged
	}
	if !reachedSite {
		return p.afresh(), nil
	}

	var failed script.Location
	if exception, ok := errors.AsType[*sandbox.Exception](rerun.Err); ok {
		failed = code.Locate(exception.Line)
	}
	mayRepeat := failed.InLoop || failed.InFunction
	last, _ := rerun.Log().Last(func(host.Entry) bool { return true })
	canBranch := endedInMiss(rerun, last) && !mayRepeat && code.Branches() < maxBranches

	switch {
	case !written && (!canBranch || p.stepsHealed): // A healed step may have led astray.
		return p.afresh(), nil
	case mayRepeat:
		return plan{}, errors.New("it has failed in a loop or a function after a write, so it is unknown what is left to do")
	case canBranch:
		page, err := rerun.DigestPage(ctx)
		return plan{kind: addBranch, old: code, call: last, location: failed, page: page}, err
	}

	location := code.Locate(lastOnSite.Line)
	if location.InFunction {
		return plan{}, errors.New("its write is in a function, so it is unknown what is left to do")
	}
	return plan{kind: replaceEnding, old: code, call: lastOnSite, location: location}, nil
}

// endedInMiss reports whether a script has ended because its last call found another page than its own. A choice by
// judgement does not count, since it misses on its own page whenever the data has changed.
func endedInMiss(rerun *host.Rerun, last host.Entry) bool {
	byJudgement := slices.ContainsFunc(rerun.StepOf(last).Moves, func(move action.Move) bool {
		return move.Target.Pick == match.ByJudgement
	})
	return host.MissOf(rerun.Err) != nil && host.MissOf(last.Err) != nil && !byJudgement
}

// afresh decides what becomes of the old code when the agent does the whole task.
func (p planner) afresh() plan {
	code := p.code
	// Only code that merely fetches can be tried after other code has failed.
	canFallBack := !code.MayWrite() && !code.Uses("page") && code.ReplyFallbacks() < maxBranches
	switch {
	case p.forThisSchema:
		return plan{kind: addSchemaVariant, old: code}
	case p.repliesAlternate() && canFallBack:
		return plan{kind: addReplyFallback, old: code}
	}
	return plan{kind: newScript, old: code}
}

// repliesAlternate reports whether the script has crashed on a kind of reply that one before it could read. The site has
// then not changed: it has several kinds.
func (p planner) repliesAlternate() bool {
	source := p.rerun.Log().ResultSource().Digest
	known := p.code.File.Baseline.LearnedFrom
	return p.rerun.Err != nil && slices.Contains(known, source) && known[len(known)-1] != source
}

// hasSchemaVariant reports whether a file has code that is only for the run's schema.
func (r *runner) hasSchemaVariant(ctx context.Context, file *script.File) bool {
	if r.env.Schema == nil {
		return false
	}
	code, err := script.ParseCode(ctx, r.env.Parser, file)
	return err == nil && code.HasSchemaVariant(script.SchemaName(r.env.Schema))
}

func (r *runner) code(ctx context.Context) (*script.Code, error) {
	return script.ParseCode(ctx, r.env.Parser, r.file)
}

// startRecorder returns the recorder in which the agent carries out a plan.
func (p plan) startRecorder(ctx context.Context, env host.Env, rerun *host.Rerun) (*host.Recorder, error) {
	switch p.kind {
	case addBranch:
		return rerun.RecordFromMiss(ctx, p.old, p.location)
	case replaceEnding:
		return rerun.RecordAfter(ctx, p.old, p.location, p.call)
	}
	rerun.Close()
	recorder, err := host.Record(ctx, env)
	if err == nil && p.kind != newScript {
		recorder.Reserve(p.old.File)
	}
	return recorder, err
}

// compile makes the script that a plan calls for of the agent's trace. The schema is that of the run's result.
func (p plan) compile(ctx context.Context, task Task, schema []byte, recorder *host.Recorder, trace script.Trace) (*script.File, error) {
	switch p.kind {
	case addSchemaVariant:
		return p.old.AddSchemaVariant(ctx, script.SchemaName(schema), trace)
	case addReplyFallback:
		return p.old.AddReplyFallback(ctx, trace)
	case replaceEnding:
		return p.old.ReplaceEnding(ctx, p.location, trace)
	case addBranch:
		file, number, err := p.old.AddBranch(ctx, p.location, recorder.StepOf(p.call), p.page, trace)
		if err == nil {
			recorder.NoteBranch(number)
		}
		return file, err
	}
	return script.Compile(task.Task, trace), nil
}

// baseline returns what still holds of the old script's good results once the plan is carried out.
func (p plan) baseline() script.Baseline {
	switch {
	case p.old == nil, p.kind == replaceEnding:
		return script.Baseline{}
	case p.kind == newScript:
		return script.Baseline{LearnedFrom: p.old.File.Baseline.LearnedFrom}
	}
	return p.old.File.Baseline
}
