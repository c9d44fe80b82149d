package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/writes"
)

// maxReruns keeps a task that kills its node from killing every node in turn.
const maxReruns = 5

// What becomes of a session whose node has ended. The first two are values of a metric's label.
const (
	taskRerun  = "rerun"
	taskFailed = "error"
	noTask     = ""
)

// recoverNode takes all sessions and browsers from a node that has ended.
func (q *Queue) recoverNode(ctx context.Context, node string) error {
	ids, err := q.store.Sessions.HeldBy(ctx, node)
	for _, id := range ids {
		err = errors.Join(err, q.recoverSession(ctx, id, node))
	}
	return err
}

// recoverSession takes a session from a node that no longer runs it. Its task is queued again if that is safe, and
// otherwise the session ends.
func (q *Queue) recoverSession(ctx context.Context, id, node string) error {
	stored, err := q.store.Sessions.Get(ctx, id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil:
		return err
	case stored.Node != node || !stored.Live: // Another node was first.
		return nil
	case stored.Kind == store.BrowserSession:
		return q.recoverBrowser(ctx, stored)
	}
	c, err := contentsOf(stored)
	if err != nil {
		return fmt.Errorf("the session %s: %w", id, err)
	}
	outcome := c.interrupt(stored)
	next := store.Session{Live: outcome == taskRerun, Body: string(schema.Encode(c.state)), Messages: string(schema.Encode(c.messages))}
	released, err := q.store.Sessions.Release(ctx, stored, next)
	if !released || outcome == noTask {
		return err
	}
	q.config.OnInterrupted(outcome)
	q.config.Log.Warn("a task's node has ended", "session", id, "run", c.state.RunID, "holder", node, "outcome", outcome)
	if outcome == taskRerun {
		q.dispatch(ctx, id, true)
	}
	return nil
}

// interrupt decides what becomes of a session whose node has ended, and says so in its state and messages. Only a task
// whose sealed request is still stored can be run again; its first write erases that.
func (c *contents) interrupt(stored store.Session) (outcome string) {
	state := &c.state
	if state.Status == statusIdle {
		state.Status = statusStopped
		state.UpdatedAt = now()
		return noTask
	}
	if stored.Sealed != nil && state.Reruns < maxReruns {
		if state.Status == statusRunning || !state.Interrupted { // Otherwise it has not run since this was last said.
			c.addMessage(noteMessage, "the task's server has ended before any write, so the task is run from its start")
		}
		state.Status = statusCreated
		state.Interrupted = true
		return taskRerun
	}

	why := store.DescribeInterruption(stored.Node, stored.Wrote)
	switch {
	case stored.Sealed != nil:
		why += fmt.Sprintf("; that has happened %d times, so it is not run again", state.Reruns+1)
	case stored.Node != store.Backup && stored.Wrote == "": // It was a follow-up.
		why += "; it is not run again, since its page is lost"
	default:
		why += "; it is not run again"
	}
	state.Write = writes.None
	if stored.Wrote != "" || stored.Node == store.Backup { // A task may have written after its backup was made.
		state.Write = writes.Unknown
	}
	state.Status = statusFailed
	state.IsTaskSuccessful = new(false)
	state.Error = &why
	state.LastStepSummary = &why
	c.addMessage(CompletionMessage, why)
	return taskFailed
}

func (q *Queue) recoverBrowser(ctx context.Context, stored store.Session) error {
	var view Browser
	if err := json.Unmarshal([]byte(stored.Body), &view); err != nil {
		return fmt.Errorf("the browser %s: %w", stored.ID, err)
	}
	view.Status = statusStopped
	view.FinishedAt = new(now())
	view.Warnings = append(view.Warnings, "its server has ended, so its profile, downloads and recording may not have been saved")
	_, err := q.store.Sessions.Release(ctx, stored, store.Session{Body: string(schema.Encode(view))})
	return err
}
