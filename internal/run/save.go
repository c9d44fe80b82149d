package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
)

// saveLearned saves the first version of the task's script.
func (r *runner) saveLearned(ctx context.Context, file *script.File) error {
	file.Locale = r.env.Emulation.Locale
	file.TimeZone = r.env.Emulation.TimeZone
	rememberSites(r.env.Secrets, file)
	err := r.env.Workspace.Save(ctx, r.name, func([]byte) store.Version {
		return store.Version{Content: file.Bytes(), Reason: "learned"}
	})
	if err != nil {
		return err
	}
	if file.Unproved() {
		r.env.Progress("the write is not sent twice, so some steps were checked on saved pages only; the first good rerun proves them")
	}
	r.outcome.Script = r.name
	r.claim.succeed()
	return nil
}

// saveGoodRun saves what a good run has learned. If a model has healed steps, that is a new version, and must be proved.
func (r *runner) saveGoodRun(ctx context.Context, rerun *host.Rerun, recheck *recheck) {
	rerun.NoteGoodRun()
	if len(r.cures) == 0 {
		sitesGrew := rememberSites(r.env.Secrets, r.file)
		if r.neededLongWay {
			r.file.SetStreamlined(false)
		}
		rechecked := recheck.finish(ctx, rerun, r.file)
		if rerun.Changed() || r.baselineGrew || r.settled > 0 || sitesGrew || r.neededLongWay || rechecked {
			r.saveInPlace(ctx)
		}
		return
	}

	r.outcome.Cache = Healed
	r.outcome.Healed = strings.Join(r.cures, "\n")
	rerun.Close()
	err := r.proveHealedSteps(ctx, rerun)
	if err == nil {
		err = r.saveHealed(ctx, r.file, rerun.Redact(r.outcome.Healed), stepsOnly)
	}
	r.outcome.NotSaved = err
}

// healedPart is what a heal has changed.
type healedPart int

const (
	wholeScript healedPart = iota
	stepsOnly
)

// saveHealed saves a new version. If the code has been edited meanwhile, only healed steps can be joined to that.
func (r *runner) saveHealed(ctx context.Context, file *script.File, reason string, part healedPart) error {
	began, _ := script.Parse(r.content) // It has been parsed before.
	file.SecretSites = began.SecretSites
	file.Locale = began.Locale
	file.TimeZone = began.TimeZone
	file.LearnIn(r.env.Emulation.Locale, r.env.Emulation.TimeZone)
	rememberSites(r.env.Secrets, file)
	var conflict error
	err := r.env.Workspace.Save(context.WithoutCancel(ctx), r.name, func(content []byte) store.Version {
		now, err := script.Parse(content)
		edited := err == nil && now.Code != began.Code
		if err != nil || edited && part == wholeScript {
			conflict = errors.New("the script has been edited or removed meanwhile")
			return store.Version{}
		}
		if edited {
			file.Code = now.Code
			file.Baseline = now.Baseline
		}
		return store.Version{Content: file.Bytes(), Reason: store.HealedPrefix + reason}
	})
	if err = cmp.Or(err, conflict); err != nil {
		return err
	}
	r.claim.succeed()
	return nil
}

// saveInPlace saves what the script has learned with no heal, and makes no new version. That is dropped if someone has
// changed the script meanwhile, unless it is that the shortcut has failed its recheck.
func (r *runner) saveInPlace(ctx context.Context) {
	err := r.env.Workspace.Save(context.WithoutCancel(ctx), r.name, func(now []byte) store.Version {
		if !bytes.Equal(now, r.content) {
			return store.Version{Content: withRefutation(now, r.file)}
		}
		return store.Version{Content: saveable(r.env, r.file, r.content)}
	})
	warnIfUnsaved(r.env, err)
}

func warnIfUnsaved(env host.Env, err error) {
	if err != nil {
		env.Progress("what this run learned could not be saved: " + err.Error())
	}
}

// saveable returns the content of a file that has learned something. If its block would hold a secret, only the sites of
// its secrets are added to the content that it had before. With no news of those either, it returns nil.
func saveable(env host.Env, file *script.File, before []byte) []byte {
	block := string(schema.Encode([]any{file.Steps, file.Baseline}))
	if env.Secrets.Mask(block) == block {
		return file.Bytes()
	}
	env.Progress("what this run learned is not saved, since it holds a secret")
	old, err := script.Parse(before)
	if err != nil || sameSites(old.SecretSites, file.SecretSites) {
		return nil
	}
	old.SecretSites = file.SecretSites
	return old.Bytes()
}
