package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rote/rote/internal/agent"
	"github.com/rote/rote/internal/host"
)

// learn has the agent do a task that has no script, and saves its steps as one.
func (r *runner) learn(ctx context.Context) error {
	if !r.env.Model.Available() {
		return errors.New("this task has no script to rerun, and ROTE_MODEL is none")
	}
	env := r.env
	env.KeepBrowser = env.KeepBrowser || !r.task.Cache
	recorder, err := host.Record(ctx, env)
	if err != nil {
		return err
	}
	r.outcome.Output, err = r.runAgent(ctx, recorder, nil)
	if err != nil {
		return err
	}
	r.outcome.Judged = true
	if !r.task.Cache {
		return nil
	}

	file, err := r.proveRecording(ctx, recorder, plan{kind: newScript}, r.outcome.Output)
	if err == nil {
		err = r.saveLearned(ctx, file)
	}
	r.outcome.NotSaved = err
	return nil
}

// runAgent has the agent do the task in a recorder, which it closes. The heal is nil unless a script has failed.
func (r *runner) runAgent(ctx context.Context, recorder *host.Recorder, heal *agent.Heal) (json.RawMessage, error) {
	defer recorder.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, r.task.MaxTime, fmt.Errorf("the agent stopped at its limit on time, %s", r.task.MaxTime))
	defer cancel()

	recorder.ProvesEarly = r.task.Cache
	output, err := agent.Run(ctx, r.env, recorder, agent.Job{
		Task:     r.task.Task,
		Schema:   r.task.Schema,
		MaxSteps: r.task.MaxSteps,
		Saving:   r.task.Cache,
		Heal:     heal,
		Earlier:  r.task.Earlier,
		OnStep:   r.task.OnStep,
	})
	r.outcome.Write = recorder.WriteFate()
	r.outcome.DryRun = recorder.HeldWrite()
	if err != nil {
		if picture := recorder.Screenshot(); picture != nil {
			r.outcome.Picture = picture
		}
	}
	return output, err
}
