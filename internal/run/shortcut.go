package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/template"
)

// shortcutSearch looks for requests that can stand for some steps of a proved script. See shortcutwalk.go for more than one.
type shortcutSearch struct {
	task     template.Task
	parser   *pycode.Parser
	recorder *host.Recorder
	trace    host.Trace
	prover   *prover
	// proof is that of the script with the browser. It was a second visit to the same page.
	proof *host.Proof
}

// shorten returns the script with the best shortcut that passes its proof, or as it is. It reports which.
func (s shortcutSearch) shorten(ctx context.Context, report func(string)) *script.File {
	if s.proof.File.SessionIsDrawn() {
		return s.keepBrowser(ctx, errDrawnSession, report)
	}
	file, obstacle := s.findRequest(ctx)
	if obstacle == nil {
		report("the script needs no browser: one request gives the same result")
		return file
	}
	file, err := s.walkAll(ctx)
	if err == nil {
		report("the script needs no browser: the pages as they are served give the same result")
		return file
	}
	if _, _, isMore := splitTrace(s.trace); (isMore != nil || errors.Is(obstacle, errFormsRequest)) && !errors.Is(err, errOnePage) {
		obstacle = err
	}
	return s.keepBrowser(ctx, obstacle, report)
}

var errDrawnSession = errors.New("only the page shows whether the profile is still signed in")

// keepBrowser reports why the script needs a browser, and returns it with those steps skipped that it can do without.
func (s shortcutSearch) keepBrowser(ctx context.Context, obstacle error, report func(string)) *script.File {
	report(fmt.Sprint("the script keeps the browser: ", obstacle))
	if file := s.skipSteps(ctx); file != nil {
		report("the script skips the steps that only build an address")
		return file
	}
	return s.proof.File
}

// findRequest returns the script with one fetch before its steps, which become the fallback. Otherwise it says why there is none.
func (s shortcutSearch) findRequest(ctx context.Context) (*script.File, error) {
	parts, reads, err := splitTrace(s.trace)
	if err != nil {
		return nil, err
	}
	secondVisit, ok := s.proof.Log.Last(func(entry host.Entry) bool { return entry.StepID == reads[0].StepID })
	if !ok {
		return nil, errors.New("its proof has read no page")
	}

	obstacle := errors.New("the page shows values that none of its replies has")
	exchanges := reads[0].Exchanges
	for i, exchange := range exchanges {
		ways, err := s.waysToRead(reads, exchange)
		if errors.Is(err, host.ErrUnknownCaller) {
			obstacle = err
		}
		if err != nil {
			continue
		}
		if s.proof.File.NeedsSession() && !exchange.Navigation {
			obstacle = errDrawnSession
			continue
		}
		if exchange.Navigation && actsBefore(s.trace, reads[0]) {
			obstacle = errFormsRequest
			continue
		}
		var fetch pycode.Expr
		fetch, obstacle = script.FetchFor(s.task, script.PageRequest{
			Exchange:   exchange,
			Earlier:    exchanges[:i],
			OtherVisit: secondVisit.Exchanges,
			Cookies:    s.trace.Cookies,
			Steps:      parts.steps,
		})
		if obstacle != nil {
			continue
		}
		var file *script.File
		if file, obstacle = s.withRequest(ctx, parts, fetch, ways); obstacle == nil {
			return file, nil
		}
	}
	return nil, obstacle
}

// errFormsRequest says that a request is left to the shortcut for forms, which looks at the form's page on every run.
var errFormsRequest = errors.New("the request is that of a form, which may change")

// actsBefore reports whether the trace has operated an element before a call, other than to close a notice.
func actsBefore(trace host.Trace, later host.Entry) bool {
	return slices.ContainsFunc(slices.Concat(trace.Calls...), func(call host.Entry) bool {
		_, acts := call.Call.(host.Act)
		return acts && call.Index < later.Index && !closesNotice(call)
	})
}

// waysToRead returns how each extraction is read from an exchange's reply, by the ID of its step.
func (s shortcutSearch) waysToRead(reads []host.Entry, exchange browser.Exchange) (map[string]*script.Step, error) {
	if !exchange.Latest {
		return nil, errors.New("an earlier step has made the request")
	}
	ways := map[string]*script.Step{}
	for _, read := range reads {
		way, err := s.recorder.WayToRead(read, exchange)
		if err != nil {
			return nil, err
		}
		ways[read.StepID] = way
	}
	return ways, nil
}

// withRequest returns the proved script that reads its values from one fetch.
func (s shortcutSearch) withRequest(ctx context.Context, parts traceParts, fetch pycode.Expr, ways map[string]*script.Step) (*script.File, error) {
	file, err := script.Parse(s.proof.File.Bytes())
	if err != nil {
		return nil, err
	}
	for id, evidence := range ways {
		step := file.Step(id)
		step.Ways, step.Code, step.Caller = evidence.Ways, evidence.Code, evidence.Caller
	}
	code := []pycode.Statement{script.KeepReply(fetch)}
	for _, read := range parts.reads {
		fromReply, err := s.parser.Parse(ctx, read.ReplaceExpression(callIn(read).Receiver(), script.ShortcutVariable))
		if err != nil {
			return nil, err
		}
		code = append(code, fromReply)
	}
	whole := script.Shortcut{Steps: slices.Concat(parts.steps, parts.reads), After: parts.rest, Code: code}
	return file, s.compileAndProve(ctx, file, whole, host.ProofOptions{NoBrowser: true})
}

// compileAndProve gives a file the code with a shortcut, and reruns it in a way that leaves it no fallback.
func (s shortcutSearch) compileAndProve(ctx context.Context, file *script.File, whole script.Shortcut, options host.ProofOptions) (err error) {
	if file.Code, err = script.CompileShortcut(ctx, s.parser, s.task, whole); err != nil {
		return err
	}
	if s.prover.holdsSecret(file.Bytes()) {
		return errors.New("the request holds a secret")
	}
	proof, err := s.recorder.RerunForProof(ctx, file.Bytes(), options)
	if err != nil || options.ByShortcut && !proof.Log.SkippedSteps() {
		return errors.New("the request does not give the same with no browser")
	}
	// The proof was a second visit, and has shown which literals in the pages' code vary, and what their files hold.
	for _, step := range file.Steps {
		if proved := proof.File.Step(step.ID); proved != nil {
			step.Code, step.Caller = proved.Code, proved.Caller
		}
	}
	file.MarkCompared()
	return s.prover.unexplained(s.prover.differences(proof.Output))
}

// traceParts are those of a trace that reads one page.
type traceParts struct {
	// steps lead to the page. reads are assignments of page.extract for that page. rest needs no page.
	steps, reads, rest []*pycode.Module
}

// splitTrace cuts a trace into the steps that lead to a page, the extractions from it, and code that needs no page. It
// returns the calls of those extractions too.
func splitTrace(trace host.Trace) (parts traceParts, reads []host.Entry, err error) {
	if trace.Wrote {
		return parts, nil, errors.New("the task may change the site")
	}
	for i, piece := range trace.Pieces {
		calls := trace.Calls[i]
		method, assigned := pageMethodOf(piece, calls)
		switch {
		case method == "extract" && assigned && len(parts.rest) == 0:
			parts.reads = append(parts.reads, piece)
			reads = append(reads, calls[0])
		case (method == "goto" || method == "act") && !assigned && len(reads) == 0:
			if piece.Root.Uses("secret") || piece.Root.Uses("totp") || !requestCanReplace(calls[0]) {
				return parts, nil, host.NeedsBrowser(calls[0].Do)
			}
			parts.steps = append(parts.steps, piece)
		case len(reads) > 0 && !piece.Root.Uses("page") && !piece.Root.Uses(string(script.ShortcutVariable)):
			parts.rest = append(parts.rest, piece)
		default:
			return parts, nil, errors.New("the task is more than one page that is read")
		}
	}
	if len(reads) == 0 {
		return parts, nil, errors.New("the task reads no page")
	}
	return parts, reads, nil
}

// pageMethodOf returns the method of the page with which a piece begins, if that is its only call, and whether it keeps
// the result in a variable.
func pageMethodOf(piece *pycode.Module, calls []host.Entry) (method string, assigned bool) {
	first := piece.Root.Child("body")
	call := first.Child("value")
	if len(calls) != 1 || !first.Is("Assign", "Expr") || !call.Receiver().IsName("page") {
		return "", false
	}
	return call.Called(), first.Is("Assign")
}

// requestCanReplace reports whether a step may be done again, and depends on nothing but the task's values. Where a link
// leads, and what an item of a list stands for, is the site's data.
func requestCanReplace(call host.Entry) bool {
	element := call.Element
	buttonOfRow := element.Role == "button" && element.List != nil && element.List.Rows
	isData := buttonOfRow || slices.Contains([]string{"link", "clickable", "option"}, element.Role)
	return !call.Move.OneTime && call.Move.Method != browser.Upload && !isData
}
