package queue

import (
	"errors"
	"fmt"
)

// Refusal is an error whose message is meant for the caller. The queue's other errors are the store's.
type Refusal struct {
	Kind    RefusalKind
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// RefusalKind says why a call is refused.
type RefusalKind int

// The kinds of Refusal.
const (
	Invalid     RefusalKind = iota // the request is wrong
	Conflict                       // the session cannot take a task now
	Full                           // there is no room
	Unavailable                    // the server is stopping, or the session's node cannot be reached
	Gone                           // the browser has ended
)

func refuse(kind RefusalKind, format string, arguments ...any) error {
	return &Refusal{kind, fmt.Sprintf(format, arguments...)}
}

// ErrUnreachable refuses a call that only the session's node could carry out.
var ErrUnreachable = refuse(Unavailable, "the node that holds the session cannot be reached; try again")

var errDraining = refuse(Unavailable, "the server is stopping")

func errNoSlot(slots Slots) error {
	return refuse(Full, "the server has its limit of %d sessions; stop one, or raise ROTE_MAX_SESSIONS", slots.Total())
}

func errNotIdle(status string) error {
	return refuse(Conflict, "the session is %s, and takes a task only when it is idle; start one with keepAlive", status)
}

// These are the causes with which a task is cancelled.
var (
	errStopped = errors.New("the task was stopped")
	errClosed  = errors.New("the server has stopped")
)
