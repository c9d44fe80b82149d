package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/host"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/secret"
)

var (
	errOutage       = errors.New("the site is failing")
	errLoginRefused = errors.New("the site has refused the login")
)

// unhealable returns the error to report if no heal can mend the fault of a run, and otherwise nil.
func (r *runner) unhealable(ctx context.Context, rerun *host.Rerun, fault error) error {
	if err := rerun.ExplainByWrite(fault); err != nil {
		return err
	}
	if rerun.Diverged() {
		return fmt.Errorf("%w; %w", fault, host.ErrDiverged)
	}
	if ctx.Err() != nil || isNoBreakage(fault) {
		return fault
	}
	if err := rerun.ExplainByBlock(ctx, fault); err != nil {
		return fmt.Errorf("%w, so the script is kept as it is", err)
	}
	cause := requestTrouble(fault, rerun.Log(), rerun.Login())
	if cause == nil {
		cause = r.viewOf(rerun).pageTrouble(ctx)
	}
	if cause != nil {
		return withCause(fault, cause)
	}
	return nil
}

// withCause adds to a fault the site's trouble that has caused it.
func withCause(fault, cause error) error {
	const kept = ", so the script is kept as it is"
	formAgain := action.ErrFormAgain.Error()
	if errors.Is(cause, errLoginRefused) && strings.Contains(fault.Error(), formAgain) {
		// Both say that the site has refused something, and the cause says what.
		text := strings.Replace(fault.Error(), formAgain, cause.Error(), 1)
		return &reworded{text: text + kept, cause: errors.Join(fault, cause)}
	}
	return fmt.Errorf("%w; %w%s", fault, cause, kept)
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// deliberateExceptions are not healed. A script that asserts or exits has given its verdict, and a slip in an edit is for
// the editor to mend.
var deliberateExceptions = []string{"AssertionError", "SystemExit", "SyntaxError", "IndentationError", "TabError"}

// isNoBreakage reports whether a fault's kind shows that no change of the site has caused it.
func isNoBreakage(fault error) bool {
	if exception, ok := errors.AsType[*sandbox.Exception](fault); ok && slices.Contains(deliberateExceptions, exception.Type) {
		return true
	}
	// The agent has no evidence to go by, so it must not get round a doubt about a write.
	if miss := host.MissOf(fault); miss != nil && miss.DataProblem || host.DoubtOf(fault) != nil {
		return true
	}
	browserFailed := errors.Is(fault, browser.ErrGone) || errors.Is(fault, browser.ErrCrashed)
	partFailed := is[*host.Unavailable](fault) || is[*llm.Error](fault)
	refusedByRote := is[*action.BadCall](fault) || is[*action.TooManyItems](fault) || is[*sandbox.LimitError](fault) || is[*secret.Stray](fault)
	return browserFailed || partFailed || refusedByRote || is[*host.LoginNeeded](fault) || errors.Is(fault, host.ErrVisitChanges)
}

// requestTrouble says whether the site has failed or refused the run's last request.
func requestTrouble(fault error, log host.Log, login host.Login) error {
	last, _ := log.Last(reachesSite)
	inFault, _ := errors.AsType[*browser.Failure](fault)
	inLast, _ := errors.AsType[*browser.Failure](last.Err)

	status := http.StatusOK
	if failure := cmp.Or(inFault, inLast); failure != nil {
		status = failure.Status
	} else if reply := last.Reply(); reply != nil {
		asked, _ := last.Request()
		if isLoginAddress(reply.URL) && !isLoginAddress(asked) {
			return host.ErrSignedOut
		}
		status = reply.Status
	}

	refused := status >= http.StatusBadRequest && status != http.StatusNotFound
	switch {
	case status == 0 || status == http.StatusRequestTimeout:
		return errors.New("the site cannot be reached")
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("%w (%d)", errOutage, status)
	case status == http.StatusTooManyRequests:
		return errors.New("the site limits the rate of requests (429)")
	case login == host.PasswordSent && (refused || errors.Is(fault, action.ErrFormAgain)):
		return errLoginRefused
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusProxyAuthRequired:
		return fmt.Errorf("the site refuses access (%d)", status)
	}
	return nil
}

func reachesSite(entry host.Entry) bool {
	switch entry.Call.(type) {
	case host.AskModel, host.ExtractReply, host.LinkAddress, host.FormAddress, host.ListFiles, host.ReadFile, host.WriteFile:
		return false
	}
	return true
}
