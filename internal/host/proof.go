package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/writes"
)

// ProofOptions adjust a rerun for a proof.
type ProofOptions struct {
	// Careful waits for each step's effect as long as while learning.
	Careful bool
	// RecordExchanges keeps the requests of each page that is read.
	RecordExchanges bool
	// NoBrowser has the script take its shortcut, and fails it if it turns to the page.
	NoBrowser bool
	// Streamlined cuts the corners that a streamlined run does. It does the steps before a write live in any case.
	Streamlined bool
	// FailPictures has the pictures that such a run leaves out fail.
	FailPictures bool
	// ByShortcut has the script take its shortcut to a page, and fails it if it falls back on its steps.
	ByShortcut bool
	// AsRerun has the script take its shortcut or fall back on the browser, as it would in any rerun.
	AsRerun bool
	// Recheck is for a proof that follows an unattended run. It goes on from the profile as that run has left it, since a site may
	// have renewed its cookies. And it sends none of the script's own fetches again, since even a GET may be a message to someone.
	Recheck bool
	// FromSavedPages does no step live, for a site that a write has changed.
	FromSavedPages bool

	// without has the indexes of the calls in the host's log that the script leaves out.
	without []int
}

// Proof is the outcome of a rerun for a proof.
type Proof struct {
	// File is the one that ran. Its steps that could not really be done are marked as unproved.
	File   *script.File
	Output json.RawMessage
	Log    Log

	corners browser.Corners
}

// FellBack reports whether the browser has read values that a shortcut could have.
func (p *Proof) FellBack() bool {
	return p.Log.Has(func(entry Entry) bool {
		_, readsPage := entry.Call.(Extract)
		step := p.File.Step(entry.StepID)
		return readsPage && step != nil && len(step.Ways) > 0
	})
}

// RerunForProof runs a script that is to do what this host has done. It starts from the same cookies in a new session,
// has no model, and sends no write: from the first write on, it is served by what this host has seen.
func (h *Host) RerunForProof(ctx context.Context, content []byte, options ProofOptions) (*Proof, error) {
	file, err := script.Parse(content)
	if err != nil {
		return nil, err
	}
	ledger := writes.NewForProof(h.env.namer())
	again := newHost(h.env.forProof(options, h.log), file, ledger)
	recorded := h.log.Entries()
	for i, entry := range recorded {
		recorded[i].Write = entry.Write || h.Wrote(entry)
	}
	recorded = slices.DeleteFunc(recorded, func(entry Entry) bool { return slices.Contains(options.without, entry.Index) })
	executor := &proving{live: again.live, replay: &replay{live: again.live, unused: recorded}, careful: options.Careful}
	executor.mayBeLive = h.log.Len()
	if h.endsInEffect() {
		executor.mayBeLive--
	}
	executor.replaysAll = options.FromSavedPages
	if h.HasWritten() {
		executor.patience = min(h.env.StepTimeout, patienceAfterWrite)
		executor.proved = h.early.calls
		executor.hasWritten = true
		executor.replaysAll = executor.replaysAll || h.early.calls > 0 && !options.Streamlined && !options.ByShortcut
	}
	executor.needsShortcut = options.ByShortcut
	executor.replaysFetches = options.Recheck
	again.executor = executor
	again.live.replies.firstVisits = h.live.replies.visited
	site := again.live.site
	if !options.Recheck {
		site.initial = h.live.site.initial
		site.jar.State = site.initial
	}
	again.live.skipsSignIns = len(h.live.site.signIns.skipped) > 0
	site.recordsExchanges = options.RecordExchanges
	if options.Streamlined {
		site.streamlining = streamliningOf(ctx, h.env, file)
		site.streamlining.failsPictures = options.FailPictures
	}
	site.mayWrite = func(context.Context) bool { return false }
	site.newPage = h.live.site.newPage

	if err := again.start(ctx); err != nil {
		return nil, err
	}
	defer again.Close()
	output, err := again.runToEnd(ctx, file.Code)
	if err = cmp.Or(ledger.KeptBack(), err); err != nil {
		return nil, fmt.Errorf("its rerun failed: %w", err)
	}
	proof := &Proof{File: file, Output: output, Log: again.log}
	if site.page != nil {
		proof.corners = site.page.Corners()
	}
	return proof, nil
}

// endsInEffect reports whether the last call was a click that asked the site for something. Nothing is read after it, so it
// was done for its effect, and that may be a write by a mere link.
func (h *Host) endsInEffect() bool {
	last, ok := h.log.Last(func(Entry) bool { return true })
	if _, isAct := last.Call.(Act); !ok || !isAct || last.attempt == nil {
		return false
	}
	_, reads := h.live.gate.ledger.Requests(last.attempt)
	return len(reads) > 0 && last.Move.Method == browser.Click
}

// patienceAfterWrite is how long a proof waits for an element that a write may have taken away.
const patienceAfterWrite = 3 * time.Second

// forProof returns an environment in which a script has no model, and leaves no trace in the run's record or profile. The
// script takes a shortcut to a page only if the options say so, or the run that is proved has done that.
func (e Env) forProof(options ProofOptions, proved Log) Env {
	e.Model = llm.NewClient(nil, nil, 0)
	e.Progress = func(string) {}
	e.DryRun = false
	e.Video = nil
	e.Note = nil
	e.Leave = nil
	if !options.Recheck {
		e.Profile = nil
	}
	e.KeepBrowser = !options.NoBrowser && !options.ByShortcut && !options.AsRerun && !proved.SkippedSteps()
	if options.NoBrowser {
		e.Open = func(context.Context, browser.Purpose) (*browser.Session, error) {
			return nil, errors.New("it needs the browser")
		}
	}
	return e
}

// proving does a script's calls live up to its first write, and replays them from there.
type proving struct {
	live     *live
	replay   *replay
	careful  bool
	patience time.Duration
	// replaysAll says that nothing more is done live, as after a write or a one-time code.
	replaysAll bool
	// proved is the number of calls that were proved live before the first write.
	proved int
	// mayBeLive is the number of calls in the log that may be done live at all.
	mayBeLive int
	// needsShortcut fails all that follows a call which has failed before the shortcut has led to its page.
	needsShortcut bool
	// replaysFetches has only those of a shortcut done live.
	replaysFetches bool
	// hasWritten says that the host that is proved has changed the site.
	hasWritten bool
}

func (p *proving) execute(ctx context.Context, call *invocation) {
	last, _ := call.earlier.Last(func(Entry) bool { return true })
	if p.needsShortcut && last.Err != nil && !call.earlier.SkippedSteps() {
		call.Err = last.Err
		return
	}
	recorded := p.replay.index(call)
	wasWrite := recorded >= 0 && p.replay.unused[recorded].Write
	entersCode := call.step.OneTime() || slices.ContainsFunc(p.live.standIns.carriedBy(call.Call), func(each *standIn) bool { return each.kind == forCode })
	wasSkipped := recorded >= 0 && p.replay.unused[recorded].skipped
	p.replaysAll = p.replaysAll || wasWrite || call.isWrite() || entersCode && !wasSkipped

	isEffect := recorded >= 0 && p.replay.unused[recorded].Index >= p.mayBeLive
	isOwnFetch := isFetch(call.Entry) && !IsShortcut(call.Call) && !p.live.replies.isOneRequest(call)
	if _, asksModel := call.Call.(AskModel); asksModel || p.replaysAll || isEffect || isOwnFetch && p.replaysFetches {
		p.replayAndCheck(ctx, call)
		return
	}

	call.options = stepOptions{patience: p.patience, careful: p.careful, leaveFiles: true}
	p.live.execute(ctx, call)
	// The steps after a shortcut have been proved already, and the write may since have taken away what they need.
	if p.needsShortcut && p.hasWritten && MissOf(call.Err) != nil && call.earlier.SkippedSteps() {
		p.replaysAll = true
		p.replayAndCheck(ctx, call)
		return
	}
	p.live.noteExchanges(ctx, call, false)
	entry, err := p.replay.take(call)
	// A proof leaves no second copy of a download, so the script gets the first.
	if _, downloads := call.Call.(Download); downloads && call.Err == nil {
		call.Result = entry.Result
		call.Err = cmp.Or(err, entry.Err)
	}
}

// replayAndCheck answers a call from the log, and tries its step's recipes or targets on the page that was saved there.
func (p *proving) replayAndCheck(ctx context.Context, call *invocation) {
	given := call.Call
	p.replay.execute(ctx, call)
	call.step.Unproved = call.step.Unproved || p.replaysAll && call.Index >= p.proved
	if call.Err != nil {
		return
	}
	if extract, ok := given.(Extract); ok {
		call.Result, call.Err = readSavedPage(call, extract)
		return
	}
	findsTarget := func(move action.Move) bool {
		_, err := move.Target.Find(call.candidates, call.vars)
		return err == nil
	}
	if call.candidates != nil && call.Received && !slices.ContainsFunc(call.step.Moves, findsTarget) {
		call.Err = fmt.Errorf("%s: its target is not on the page that was saved while learning", call.Do)
	}
}

// readSavedPage applies a step's recipes to the page that its call has read before. That has only the start of a list which was
// scrolled, so the rest stays as it was read then.
func readSavedPage(call *invocation, given Extract) (any, error) {
	extract, err := savedExtract(call.step, given.Schema, call.vars)
	if err != nil {
		return nil, err
	}
	value, err := extract.Read(call.page)
	if err == nil && call.gathered {
		return call.Result, nil
	}
	return value, err
}

// noteExchanges keeps the requests of the page that a call has read, if the site records them.
func (l *live) noteExchanges(ctx context.Context, call *invocation, withReplies bool) {
	if _, reads := call.Call.(Extract); !reads || call.Err != nil || !l.site.recordsExchanges {
		return
	}
	ctx, cancel := l.env.WithStepTimeout(ctx)
	defer cancel()
	call.Exchanges = l.site.page.Exchanges(ctx, withReplies)
}
