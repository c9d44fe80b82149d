package host

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/writes"
)

// atOnce is the patience of a step that looks at the page one time.
const atOnce = time.Nanosecond

var errNothingSent = errors.New("the page took the input but sent nothing to the site; it may have refused a value")

// actionCall tells package action of a call. A model is always asked for a step that knows nothing yet.
func (l *live) actionCall(call *invocation, known int) action.Call {
	instruction := call.Instruction()
	call.vars = l.standIns.revealVars(instruction.Vars)
	return action.Call{
		Instruction: instruction.Text,
		Vars:        call.vars,
		Ask:         l.env.Model.Available() && (known == 0 || call.options.askModel),
		Patience:    call.options.patience,
		OnMiss:      l.detours(call),
	}
}

func (l *live) actionAct(call *invocation) action.Act {
	given, _ := call.Call.(Act)
	return action.Act{
		Call:      l.actionCall(call, len(call.step.Moves)),
		Moves:     call.step.Moves,
		Optional:  given.Optional,
		Answer:    given.Dialog,
		Attribute: given.Attribute,
		Careful:   call.options.careful,
		File:      l.files.pathForUpload,
	}
}

// act serves page.act. It reports whether the step was done, which an optional one need not be.
func (l *live) act(ctx context.Context, call *invocation) (bool, error) {
	if call.step.ClosesNotice {
		call.options.patience = atOnce
	}
	done, err := l.tryAct(ctx, call)
	if call.step.ClosesNotice && MissOf(err) != nil {
		err = nil
	}
	if !done && err == nil {
		err = l.checkLastPage(call)
	}
	if !done && err == nil && call.outcome == "" {
		call.outcome = Skipped
		call.reason = "the step is optional, and its element is not there"
	}
	if err == nil {
		l.compareAct(ctx, call, done)
		err = l.checkLinkAgain(ctx, call)
	}
	return done, err
}

func (l *live) tryAct(ctx context.Context, call *invocation) (bool, error) {
	watch := l.watch(call)
	act := l.actionAct(call)
	act.OnLull = watch.glimpse
	act.ValuesSoFar = func() []string { return slices.Concat(textsIn(watch.context()), chosenNames(call.earlier)) }
	ofRecord := recordEvidenceOf(call.step)
	var beforeInput *dom.Page
	act.Before = func(move action.Move, element match.Candidate, calledWrite bool) error {
		call.step.Write = call.step.Write || calledWrite
		call.Element = element
		found, err := l.checkRecord(ctx, call, move, element)
		if err != nil {
			return err
		}
		if found != recordEvidenceOf(call.step) { // A later move of the act, as in a row's menu, shows nothing new.
			ofRecord = found
		}
		l.lookBeforeAct(ctx, call, move)
		if mayLeavePage(move) && !call.isWrite() {
			l.rememberPage(ctx, call)
		}
		err = watch.beforeInput(ctx, move, element)
		beforeInput = watch.snapshot
		return err
	}
	acted, err := l.site.page.Act(ctx, act)
	l.noteActed(call, acted)
	if !acted.Done {
		return false, err
	}

	sent := l.site.page.Sent()
	needless := acted.AlreadySo && len(sent) == 0
	if err == nil && len(sent) == 0 && !needless && mustSend(call, acted.Move) {
		err = &browser.Unsettled{Cause: errNothingSent, Received: true}
	}
	if err != nil && call.options.learn && l.site.login == PasswordSent {
		// A sign-in that the site refuses is no write. If the model cannot be asked, it still counts as one.
		_ = l.classify(ctx, call)
		sent, _ = l.gate.ledger.Requests(call.attempt)
	}
	if err != nil {
		err = l.explainAct(ctx, watch, acted, err)
		withheld := errors.Is(err, writes.ErrRepeat) || DoubtOf(err) != nil && !DoubtOf(err).Sent
		call.Write = call.isWrite() && !withheld || len(sent) > 0
		return true, err
	}

	call.Write = call.isWrite()
	step := call.step
	isNew := acted.Index >= len(step.Moves) || step.Moves[acted.Index].Effect == nil
	acted.Move.OneTime = call.Move.OneTime
	l.keepLearned(step, acted)
	if call.options.learn || isNew && !call.Healed && !step.ClosesNotice {
		if err := l.classify(ctx, call); err != nil {
			return true, err
		}
	}
	l.keepRecordEvidence(call, ofRecord)
	if call.isWrite() && !needless {
		l.rememberWrite(call, beforeInput)
	}
	switch {
	case l.env.DryRun, needless:
	case call.isWrite():
		return true, watch.checkOutcome(ctx)
	case !watch.hasEvidence && l.gate.ledger.Wrote(call.attempt):
		l.steps.propose(step, watch.evidenceSoFar())
	}
	return true, nil
}

// keepLearned puts an act's move into its step, if the move or its effect is new.
func (l *live) keepLearned(step *script.Step, acted action.Acted) {
	if acted.Learned {
		step.Moves = slices.Replace(step.Moves, acted.Index, min(acted.Index+1, len(step.Moves)), acted.Move)
		l.steps.keep(step)
	}
}

// attribute serves page.attribute. It finds its element as an act does, and gives the page nothing.
func (l *live) attribute(ctx context.Context, call *invocation) (any, error) {
	acted, err := l.site.page.Act(ctx, l.actionAct(call))
	call.candidates = acted.Pool
	if err != nil || !acted.Done {
		return nil, err
	}
	call.Move = acted.Move
	call.Element = acted.Interactions[0].Element
	noteHowFound(call, acted)
	l.keepLearned(call.step, acted)
	if acted.Attribute == nil {
		return nil, nil
	}
	return *acted.Attribute, nil
}

// explainAct returns the error of an act that has reached the page, in the terms of its evidence.
func (l *live) explainAct(ctx context.Context, watch *writeWatch, acted action.Acted, err error) error {
	call := watch.call
	if doubt := DoubtOf(err); doubt != nil {
		return doubt
	}
	if is[*action.NewQuestion](err) && acted.Index < len(call.step.Moves) && acted.Move.Then == nil {
		return l.questionDoubt(call, err, &call.step.Moves[acted.Index].Questions)
	}
	if errors.Is(err, writes.ErrRepeat) || errors.Is(err, writes.ErrDryRun) {
		return err
	}
	// Only a step that was to send something has an answer to quote.
	if call.isWrite() || len(l.site.page.Sent()) > 0 {
		return watch.explain(ctx, err)
	}
	return err
}

// beforeInput asks the gate just before the page or the site gets anything from a call.
func (l *live) beforeInput(ctx context.Context, call *invocation, input writes.Input) error {
	l.current = call.Entry
	l.gate.track(call)
	input.Fingerprint = call.options.fingerprint
	return l.gate.input(ctx, input)
}

func (l *live) noteActed(call *invocation, acted action.Acted) {
	call.Received = acted.Done
	call.Move = acted.Move
	call.candidates = acted.Pool
	if !acted.Done {
		return
	}
	l.noteCodes(call)
	l.site.login = l.site.login.after(call.Move)
	call.address = l.site.page.URL()
	effect := l.site.page.LastEffect()
	call.leftPage = effect.Navigates || effect.Tab
	if len(acted.Interactions) > 0 {
		call.Element = acted.Interactions[0].Element
	}
	noteHowFound(call, acted)
}

// noteHowFound notes for the run's record if an element was not simply where it had been.
func noteHowFound(call *invocation, acted action.Acted) {
	switch {
	case acted.Missed != nil:
		call.outcome = Missed
		call.reason = "the step had no target yet"
	case acted.Repaired && call.outcome == "":
		call.outcome = Repaired
		call.reason = "its element is built otherwise than it was"
	}
}

// mustSend reports whether an act has failed if it sends no request: it is a write or was just healed, and it sent one
// when it was learned.
func mustSend(call *invocation, move action.Move) bool {
	learned := move.Effect
	if call.Healed {
		// A healed move has no effect on record, and must still do what the step's first one did.
		learned = call.step.Moves[0].Effect
	}
	return (call.isWrite() || call.Healed) && learned != nil && learned.Sends
}

// download serves page.download.
func (l *live) download(ctx context.Context, call *invocation) (any, error) {
	page := l.site.page
	page.ForgetDownloads()
	if _, err := l.act(ctx, call); err != nil {
		return nil, err
	}
	// The download must begin within a step's time, and may then take longer.
	begin, cancel := l.env.WithStepTimeout(ctx)
	defer cancel()
	download, err := page.NextDownload(begin, ctx)
	if err == nil {
		err = l.checkDownload(call.step, download)
	}
	if err != nil || call.options.leaveFiles {
		return nil, err
	}
	return l.files.addDownload(download)
}
