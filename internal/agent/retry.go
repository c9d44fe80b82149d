package agent

import (
	"context"
	"fmt"
	"strings"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Attempt is what the agent has done in one try at a task.
type Attempt struct {
	steps history
	// Flaw says why no script has come of it.
	Flaw error
}

// Restart is the error with which the agent ends when the model wants to begin again.
type Restart struct{ Reason string }

func (r *Restart) Error() string { return "the model chose to begin again: " + r.Reason }

func (m menu) restartArguments() ([]schema.Member, bool) {
	return []schema.Member{textProp("reason")}, m.mayRestart()
}

func (a *actor) restart(_ context.Context, s step) error {
	if flaw := a.recorder.Unsaveable(); flaw != nil {
		return &Restart{Reason: flaw.Error()}
	}
	return &Restart{Reason: s.Reason}
}

// mayRestart reports whether the model may begin again now.
func (s *state) mayRestart() bool { return s.whyNoRestart() == "" }

// whyNoRestart says what keeps the model from beginning again now, or returns "".
func (s *state) whyNoRestart() string {
	switch {
	case !s.job.MayRestart:
		return "this is the run's last attempt"
	case s.recorder.HasWritten():
		return "something has been written, and beginning again would repeat that"
	case !s.recorder.MayStartOver():
		return "the steps so far cannot be done afresh: they have used a one-time code, or go on from an earlier page"
	case !s.history.hasSuccess():
		return "no step has been done yet"
	}
	return ""
}

// waysOn tells the model what it can do about a flaw that keeps the steps so far from being saved.
func (s *state) waysOn() string {
	if s.mayRestart() {
		return "Take the step restart to begin again and do it differently, or go on without a script"
	}
	return "The task can still be done without a script"
}

// recap tells the model of its last attempt.
func (a *agent) recap() string {
	attempt := a.job.Previous
	if attempt == nil {
		return ""
	}
	var out strings.Builder
	out.WriteString("\nYour last attempt left no script, and you are now beginning again in a new browser. Its steps were:\n")
	attempt.steps.writeTo(&out)
	fmt.Fprintf(&out, "Why it was not saved: %s\n", words.Shorten(a.env.Secrets.Mask(attempt.Flaw.Error()), maxFaultShown))
	out.WriteString("Avoid that, or fail if you see no way.\n")
	return out.String()
}
