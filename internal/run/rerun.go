package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
)

// rerun runs the script, and goes up the ladder of cures for as long as its result has a fault.
func (r *runner) rerun(ctx context.Context) error {
	env := r.env
	if r.Heal && env.Model.Available() {
		env.Heal = &script.Healing{Task: r.Text(), Wait: r.Policy.Wait, Claim: r.claimToHeal}
	}
	rerun, err := script.Run(ctx, env, r.file)
	if err != nil {
		return err
	}
	defer rerun.Close()
	for {
		r.Output = rerun.Output
		fault := r.check(ctx, rerun)
		if fault == nil {
			r.keep(ctx, rerun)
			return nil
		}
		again, err := r.cure(ctx, rerun, fault)
		if again {
			err = rerun.Again(ctx, r.file)
		}
		if !again || err != nil {
			return err
		}
	}
}

// cure deals with a fault. It reports whether the script, as it is now, is to be run again.
func (r *runner) cure(ctx context.Context, rerun *script.Rerun, fault error) (again bool, err error) {
	if r.Heal && rerun.TookShortcut() && ctx.Err() == nil {
		rerun.Distrust()
		r.env.Progress("the browser is used, since " + fault.Error())
		return true, nil
	}
	r.Picture, fault = rerun.Picture(), fmt.Errorf("%s: %w", r.name, fault)
	if err := rerun.Hopeless(ctx, fault); err != nil || !r.Heal || !r.env.Model.Available() {
		if len(rerun.Cures()) == 0 { // Steps written by hand have learned something even so.
			r.amend(ctx, rerun.Changed())
		}
		if err == nil && r.Heal && rerun.Err == nil {
			err = fmt.Errorf("%w; no model can look into that, and with healing off such a result counts as good", fault)
		}
		return false, cmp.Or(err, fault)
	}
	switch err := r.claimToHeal(ctx); {
	case errors.Is(err, script.ErrSuperseded):
		r.env.Progress("another run has changed the script, so this one uses that")
		if err := r.load(); err != nil || r.file == nil {
			return false, cmp.Or(err, fault)
		}
		r.claim.refusal = nil
		return true, nil
	case err != nil:
		return false, fmt.Errorf("%w; %w", fault, err)
	}
	return false, r.heal(ctx, rerun, fault)
}

// keep saves what a good run has learned. If a model has healed steps, that is a new version, and must be proved.
func (r *runner) keep(ctx context.Context, rerun *script.Rerun) {
	if rerun.Passed(); len(rerun.Cures()) == 0 {
		r.amend(ctx, rerun.Changed() || r.widened)
		return
	}
	r.Outcome.Cache, r.Healed = Healed, strings.Join(rerun.Cures(), "\n")
	rerun.Close()
	r.env.Progress("proving the script")
	start := time.Now()
	err := rerun.Prove(ctx)
	if r.note("prove the script", start, script.Hit, "", err); err == nil {
		err = r.saveHealed(ctx, r.file, rerun.Redact(r.Healed), true)
	}
	r.NotSaved = err
}

// saveHealed saves a new version. If the code has been edited meanwhile, only healed steps can be joined to that.
func (r *runner) saveHealed(ctx context.Context, file *script.File, reason string, stepsOnly bool) error {
	began, _ := script.Parse(r.content)
	var conflict error
	err := r.env.Workspace.Save(context.WithoutCancel(ctx), r.name, func(old []byte) store.Version {
		now, err := script.Parse(old)
		if err != nil || now.Code != began.Code && !stepsOnly {
			conflict = errors.New("the script has been edited or removed meanwhile")
			return store.Version{}
		}
		if now.Code != began.Code {
			file.Code, file.Good = now.Code, now.Good
		}
		return store.Version{Content: file.Bytes(), Reason: "healed: " + reason}
	})
	r.claim.fruitful = err == nil && conflict == nil
	return cmp.Or(err, conflict)
}

// amend saves what the script has learned with no heal. That is dropped if someone has changed the script meanwhile.
func (r *runner) amend(ctx context.Context, changed bool) {
	if !changed {
		return
	}
	if err := r.env.Workspace.Save(context.WithoutCancel(ctx), r.name, func(now []byte) store.Version {
		if !bytes.Equal(now, r.content) {
			return store.Version{}
		}
		return store.Version{Content: Saveable(r.env, r.file)}
	}); err != nil {
		r.env.Progress("what this run learned could not be saved: " + err.Error())
	}
}

// Saveable returns the content of a file that has learned something, or nil if its block would hold a secret.
func Saveable(env script.Env, file *script.File) []byte {
	if block := string(schema.Encode([]any{file.Steps, file.Good})); env.Secrets.Mask(block) != block {
		env.Progress("what this run learned is not saved, since it holds a secret")
		return nil
	}
	return file.Bytes()
}
