package run

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
)

// rerun runs the task's script, and goes up the ladder of cures for as long as its result has a fault.
func (r *runner) rerun(ctx context.Context) error {
	if err := adoptLocale(&r.env, r.file); err != nil {
		return err
	}
	r.env.Secrets.BindToScript(r.file.SecretSites, r.file.Code)
	// Only the rerun is to keep the browser. An agent that learns the task again may find a new shortcut.
	env := r.env
	recheck := startRecheck(ctx, &env, r.file)
	rerun, err := host.Start(ctx, env, r.file)
	if err != nil {
		return err
	}
	defer rerun.Close()
	rerun.Streamline(ctx)

	for {
		r.runScript(ctx, rerun)
		r.outcome.Output = rerun.Output
		r.outcome.DryRun = rerun.HeldWrite()
		if r.outcome.DryRun != nil {
			r.outcome.Writes = rerun.WriteReports()
			return nil
		}
		fault := r.check(ctx, rerun)
		r.outcome.Write = rerun.WriteFate()
		r.outcome.Writes = rerun.WriteReports()
		if fault == nil {
			r.saveGoodRun(ctx, rerun, recheck)
			r.outcome.Warning = recheck.warning
			return nil
		}
		again, err := r.cure(ctx, rerun, fault)
		if !again {
			failed, _ := rerun.Log().Last(func(entry host.Entry) bool { return entry.Err != nil })
			return withValues(err, failed, r.task.Params)
		}
		if err := rerun.Restart(ctx, r.file); err != nil {
			return err
		}
	}
}

// runScript runs the script to its end, and on the way heals its steps and settles doubts about its writes if it may.
func (r *runner) runScript(ctx context.Context, rerun *host.Rerun) {
	if !r.mayHeal() {
		rerun.Run(ctx)
		return
	}
	for ctx, step := range rerun.RunWithHealing(ctx, min(r.task.Policy.Wait, r.env.StepTimeout)) {
		if rerun.CutCorners() {
			continue // The script fails now, and cure runs it again the long way.
		}
		doubt := host.DoubtOf(step.Entry().Err)
		if doubt == nil {
			r.healStep(ctx, r.viewOf(rerun), step)
			// The step may have been done by now, and its write be in doubt.
			doubt = host.DoubtOf(step.Entry().Err)
		}
		if doubt != nil && doubt.Sent {
			step.SetError(r.settle(ctx, rerun, step.Entry().Err))
		}
	}
}

func (r *runner) mayHeal() bool {
	return r.task.Heal && r.env.Model.Available()
}

// Script is a script to run that is in no workspace.
type Script struct {
	Name string
	File *script.File
	// Schema is that of the result, or nil.
	Schema *schema.Schema
	// Save gets the script's new content if its steps have learned something.
	Save func(content []byte) error
}

// Exec runs a script as it is. It is neither checked nor healed.
func Exec(ctx context.Context, env host.Env, given Script) (Outcome, error) {
	outcome := Outcome{Cache: Hit, Script: given.Name}
	before := given.File.Bytes()
	if err := adoptLocale(&env, given.File); err != nil {
		return outcome, err
	}
	bindToExec(env.Secrets, given.File, env.Params)
	recheck := startRecheck(ctx, &env, given.File)
	rerun, err := host.Start(ctx, env, given.File)
	if err != nil {
		return outcome, err
	}
	defer rerun.Close()

	rerun.Run(ctx)
	outcome.Output = rerun.Output
	outcome.Write = rerun.WriteFate()
	outcome.Writes = rerun.WriteReports()
	outcome.DryRun = rerun.HeldWrite()
	if outcome.DryRun != nil {
		return outcome, nil
	}
	if rerun.Err == nil {
		rerun.NoteGoodRun()
		err = checkSchema(given.Schema, rerun.Output)
	} else {
		fault := fmt.Errorf("%s: %w", given.Name, rerun.Err)
		outcome.Picture = rerun.Screenshot()
		err = cmp.Or(rerun.ExplainByWrite(fault), rerun.ExplainByBlock(ctx, fault), fault)
	}
	err = withWriteFate(err, outcome.Write)

	sitesGrew := err == nil && rememberSites(env.Secrets, given.File)
	rechecked := err == nil && recheck.finish(ctx, rerun, given.File)
	outcome.Warning = recheck.warning
	if !rerun.Changed() && !sitesGrew && !rechecked {
		return outcome, err
	}
	if content := saveable(env, given.File, before); content != nil {
		warnIfUnsaved(env, given.Save(content))
	}
	return outcome, err
}
