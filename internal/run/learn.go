package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rote/rote/internal/agent"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
)

func (r *runner) learn(ctx context.Context) error {
	if !r.env.Model.Available() {
		return errors.New("this task has no script to rerun, and ROTE_MODEL is none")
	}
	env := r.env
	env.KeepBrowser = env.KeepBrowser || !r.Task.Cache
	lesson, err := script.Begin(ctx, env)
	if err != nil {
		return err
	}
	if r.Output, err = r.teach(ctx, lesson, nil); err != nil {
		return err
	}
	if r.Judged = true; !r.Task.Cache {
		return nil
	}
	file, err := r.prove(ctx, lesson, r.Output, script.Good{})
	if err == nil {
		err = r.env.Workspace.Save(ctx, r.name, func([]byte) store.Version { return store.Version{Content: file.Bytes(), Reason: "learned"} })
	}
	if r.NotSaved = err; err == nil {
		r.Script, r.claim.fruitful = r.name, true
	}
	return nil
}

// teach has the agent do the task in a lesson, which it closes.
func (r *runner) teach(ctx context.Context, lesson *script.Lesson, heal *agent.Heal) (json.RawMessage, error) {
	defer lesson.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, r.MaxTime, fmt.Errorf("the agent stopped at its limit on time, %s", r.MaxTime))
	defer cancel()
	output, err := agent.Run(ctx, r.env, lesson, agent.Job{Task: r.Task.Task, Schema: r.Schema, MaxSteps: r.MaxSteps, Saving: r.Task.Cache, Heal: heal, Earlier: r.Earlier, OnStep: r.OnStep})
	if err != nil {
		if picture := lesson.Picture(); picture != nil {
			r.Picture = picture
		}
	}
	return output, err
}

// prove returns a lesson's script, which knows its output as a good one beside those known.
func (r *runner) prove(ctx context.Context, lesson *script.Lesson, output json.RawMessage, known script.Good) (*script.File, error) {
	r.env.Progress("proving the script")
	start := time.Now()
	file, err := lesson.Prove(ctx, r.Task.Task, output)
	if r.note("prove the script", start, script.Hit, "", err); err != nil {
		return nil, err
	}
	basis, _ := lesson.Basis()
	if file.Good = known; !r.env.HasOwnCode(file) {
		file.Good = accept(known, r.resultOf(output), basis)
		file.Good.Taught = append(known.Taught[max(0, len(known.Taught)-maxBases+1):], basis)
	}
	return file, nil
}
