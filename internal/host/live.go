package host

import (
	"context"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/evidence"
	"github.com/rote/rote/internal/page/added"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/writes"
)

// live is the executor that really does a call.
type live struct {
	env      Env
	steps    *steps
	gate     *gate
	site     *site
	files    workspaceFiles
	replies  *replyReader
	suspects *suspects
	// current is the call that last gave input to the site.
	current  Entry
	standIns standIns
	// pagesSeen has the records of the latest pages, and beforeWrite is what it had when an act last wrote, or nil.
	pagesSeen, beforeWrite added.Before
	// hidesSecrets says that an agent's code runs, which gets a stand-in for every secret.
	hidesSecrets bool
	// skipsSignIns lets a sign-in be skipped, and restartable says that the script can then begin again if it is needed after all.
	skipsSignIns, restartable bool
}

func newLive(env Env, file *script.File, ledger *writes.Ledger) *live {
	steps := newSteps(env, file)
	gate := &gate{ledger: ledger, secrets: env.Secrets, journal: env.Journal}
	l := &live{
		env:     env,
		steps:   steps,
		gate:    gate,
		site:    newSite(env, gate),
		files:   workspaceFiles{env},
		replies: &replyReader{env: env, steps: steps},
	}
	l.replies.site = l.site
	l.suspects = &suspects{live: l}
	return l
}

// startScript prepares for a script that runs from its first line.
func (l *live) startScript() {
	l.gate.ledger.Start(l.steps.collect(func(step *script.Step) []string { return step.Ambient }))
	l.gate.safeAroundSignIn = l.steps.collect(safeOfSignIn)
	l.replies.forgetUnread()
	l.site.forgetChecks()
	l.steps.hadGoodRun = l.steps.file.HasEvidence()
	l.steps.proposed = map[*script.Step]evidence.Write{}
}

func (l *live) execute(ctx context.Context, call *invocation) {
	l.gate.track(call)
	if l.gate.ledger.Held() != nil {
		call.Err = writes.ErrDryRun
		return
	}
	l.doWithSignIn(ctx, call)
	if l.env.DryRun && call.Err == nil && call.Received && call.isWrite() {
		// The step is a write, though it has made no request.
		l.gate.ledger.Hold()
	}
	if l.gate.ledger.Held() != nil {
		call.Err = writes.ErrDryRun
	}
}

// doWithSignIn does a call, unless it is a step of a sign-in that is skipped. See signinstate.go.
func (l *live) doWithSignIn(ctx context.Context, call *invocation) {
	state := &l.site.signIns
	call.Result, call.Err = nil, nil
	if state.stopped != nil {
		call.Err = state.stopped
		return
	}
	if _, waits := call.Call.(WaitFor); !waits {
		l.noteSignIn(ctx, call.earlier)
	}
	l.site.trail.begin(call.Call)
	if l.skip(ctx, call) {
		return
	}
	if l.mayBeSignIn(call) {
		call.before = l.look(ctx)
	}
	l.noteUntouchedPage(ctx, call)
	call.Result, call.Err = l.do(ctx, call)
	if err := l.checkSignIn(ctx, call); err != nil {
		call.Result, call.Err = nil, err
	}
}

func (l *live) do(ctx context.Context, call *invocation) (any, error) {
	if err := l.fillStandIns(ctx, call.Call); err != nil {
		return nil, err
	}
	switch given := call.Call.(type) {
	case Fetch:
		return l.fetchBesideChecks(ctx, call, given)
	case ExtractReply:
		call.vars = given.Vars
		return l.replies.read(ctx, call, given)
	case LinkAddress:
		return l.replies.link(ctx, call, given)
	case FormAddress:
		return l.replies.form(ctx, call, given)
	case AskModel:
		call.outcome = Missed
		return askModel(ctx, l.env.Model, given)
	case ListFiles:
		return l.env.FileNames(given.Prefix)
	case ReadFile:
		return l.files.read(given.Name)
	case WriteFile:
		name := l.standIns.reveal(given.Name)
		content := l.standIns.reveal(string(given.Content))
		return nil, l.files.write(name, content, call.options.leaveFiles)
	}
	return l.doOnPage(ctx, call)
}

func (l *live) doOnPage(ctx context.Context, call *invocation) (any, error) {
	url, _ := call.Request()
	if err := l.site.visit(ctx, url); err != nil {
		return nil, err
	}
	l.leaveShortcut(call)
	page, err := l.site.openPage(ctx)
	if err != nil {
		return nil, err
	}
	l.setPace(call)
	if err := l.returnToFirstPage(ctx, call); err != nil {
		return nil, err
	}
	switch call.Call.(type) {
	case Act, Download, Extract:
		if call.options.learn {
			if err := l.refuseRobotCheck(ctx); err != nil {
				return nil, err
			}
		}
	}
	switch given := call.Call.(type) {
	case Act:
		if given.Attribute != "" {
			return l.attribute(ctx, call)
		}
		return l.act(ctx, call)
	case Download:
		return l.download(ctx, call)
	case Extract:
		return l.extract(ctx, call, given)
	case Goto, Back, Reload, Scroll, CloseTab:
		return nil, l.navigate(ctx, call)
	case WaitFor:
		return nil, l.wait(ctx, call, given)
	case SwitchTab:
		return nil, page.SwitchTab(ctx, given.Number-1)
	case PageURL:
		return page.URL(), nil
	case PageText:
		return l.visibleText(ctx)
	}
	return nil, fmt.Errorf("the call %q cannot be served", call.Call.name())
}

// maxSignatures bounds the kinds of write that one step knows as its own.
const maxSignatures = 4

// finish closes the account of a call that was done live, and reports it for the run's record.
func (l *live) finish(call *invocation) {
	l.gate.end(call)
	wrote := l.gate.ledger.Wrote(call.attempt)
	l.report(call, wrote)
	if call.Err == nil {
		l.suspects.note(call.Entry)
	}
	// Whether a suspected step was a write is not known yet.
	call.Write = call.Write || wrote && !l.suspects.has(call.attempt)

	if !call.isWrite() {
		return
	}
	sent, _ := l.gate.ledger.Requests(call.attempt)
	for _, request := range sent {
		signature := l.env.namer().Signature(request)
		if !slices.Contains(call.step.Sends, signature) && len(call.step.Sends) < maxSignatures {
			call.step.Sends = append(call.step.Sends, signature)
			l.steps.keep(call.step)
		}
	}
}
