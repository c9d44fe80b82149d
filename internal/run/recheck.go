package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/words"
)

// A site can change in ways that no reply shows, so a shortcut is trusted only for a time. After that the browser gives a
// run's result, and the shortcut is run once more to see whether it gives the same.

// recheck is one run's part in that. Its zero value is for a run that has none.
type recheck struct {
	env   host.Env
	isDue bool
	// warning is for the run's result.
	warning string
}

// startRecheck has a run keep the browser if its script's shortcut is due for a recheck, or has failed one.
func startRecheck(ctx context.Context, env *host.Env, file *script.File) *recheck {
	env.KeepBrowser = env.KeepBrowser || file.Refuted
	isTrusted := time.Since(file.Compared).Abs() < env.RecheckAfter
	if env.KeepBrowser || isTrusted || !file.ReadsReplies() {
		return &recheck{}
	}
	// Rote gives no such script a shortcut for its values, and could not run it twice.
	if code, err := script.ParseCode(ctx, env.Parser, file); err != nil || code.MayWrite() || file.EntersPassword() {
		return &recheck{}
	}

	// A script with a shortcut may be run on a machine that has no browser.
	session, err := env.Open(ctx, browser.Purpose{Emulation: env.Emulation, Owner: env.Owner})
	if err != nil {
		return &recheck{warning: "the shortcut is due for a recheck, and the browser could not be started: " + err.Error()}
	}
	session.Close()
	env.KeepBrowser = true
	env.Progress("the shortcut is due for a recheck, so this run uses the browser")
	return &recheck{env: *env, isDue: true}
}

// finish compares the shortcut with a good run of the browser's. It reports whether the file has changed.
func (c *recheck) finish(ctx context.Context, rerun *host.Rerun, file *script.File) (changed bool) {
	if !c.isDue {
		return false
	}
	event := host.Event{Do: "recheck the shortcut", Outcome: host.Missed, Start: time.Now()}
	defer func() { note(c.env, event, nil) }()
	rerun.Close()

	proof, err := rerun.RerunForProof(ctx, file.Bytes(), host.ProofOptions{AsRerun: true, Recheck: true})
	if err != nil {
		event.Reason = "the next run tries again, since " + err.Error()
		return false
	}
	if proof.FellBack() {
		// It has doubted a reply by itself, and the browser may have taught it to read such replies.
		event.Reason = "the next run tries again, since the shortcut has fallen back on the browser"
		file.Steps = proof.File.Steps
		return true
	}

	switch wrong, err := c.lastingDifference(ctx, rerun, file, proof.Log); {
	case err != nil:
		event.Reason = "the next run tries again, since " + err.Error()
		return false
	case wrong != nil:
		event.Reason = fmt.Sprintf("the shortcut is no longer used, since it read %s where the browser read %s",
			words.Shorten(wrong.got, maxValueShown), words.Shorten(wrong.want, maxValueShown))
		c.warning = event.Reason + "; check the results " + since(file.Compared)
		file.Refuted = true
	default:
		event.Outcome = host.Hit
		file.MarkCompared()
	}
	return true
}

// lastingDifference returns a place at which the shortcut has read something else than the browser, or nil. A value that the
// browser itself finds changed on a second visit does not count.
func (c *recheck) lastingDifference(ctx context.Context, rerun *host.Rerun, file *script.File, shortcut host.Log) (*difference, error) {
	found := c.differences(rerun.Log(), shortcut)
	if len(found) == 0 {
		return nil, nil
	}
	again, err := rerun.RerunForProof(ctx, file.Bytes(), host.ProofOptions{Recheck: true})
	if err != nil {
		return nil, err
	}
	changes := c.differences(rerun.Log(), again.Log)
	for _, each := range found {
		if !slices.ContainsFunc(changes, each.isWithin) {
			return &each, nil
		}
	}
	return nil, nil
}

// differences compares what two runs have read. Their results would not do, since a script may put its values into a file.
func (c *recheck) differences(wanted, got host.Log) []difference {
	return differencesOf(c.env.Secrets, schema.Encode(wanted.ValuesRead()), schema.Encode(got.ValuesRead()))
}

// withRefutation returns a script that another run has saved meanwhile, with this run's finding that its shortcut is wrong. It
// returns nil if there is nothing to add.
func withRefutation(saved []byte, checked *script.File) []byte {
	file, err := script.Parse(saved)
	if err != nil || !checked.Refuted || file.Refuted || file.Code != checked.Code {
		return nil
	}
	file.Refuted = true
	return file.Bytes()
}

func since(compared time.Time) string {
	if compared.IsZero() {
		return "of earlier runs"
	}
	return "since " + compared.Format(time.RFC3339)
}
