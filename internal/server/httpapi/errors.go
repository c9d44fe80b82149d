package httpapi

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/store"
)

var refusalStatus = map[queue.RefusalKind]int{
	queue.Invalid:     http.StatusUnprocessableEntity,
	queue.Conflict:    http.StatusConflict,
	queue.Full:        http.StatusTooManyRequests,
	queue.Unavailable: http.StatusServiceUnavailable,
	queue.Gone:        http.StatusGone,
}

// StoreFault returns the status and the caller's message for a failure of the disk, the database or the bucket. For any other
// error the status is 0. The error's own message is only for the log.
func StoreFault(err error) (status int, message string) {
	switch {
	case errors.Is(err, store.ErrDiskIsFull):
		return http.StatusInsufficientStorage, "the server's disk is full"
	case errors.Is(err, store.ErrLost):
		return http.StatusServiceUnavailable, "the server cannot reach its database"
	case errors.Is(err, store.ErrBucket):
		return http.StatusServiceUnavailable, "the server's bucket has failed; its log says why"
	}
	return 0, ""
}

// Explain returns the status and the caller's message for an error of the queue or the store. If the server is at fault,
// the details go to the log and not to the caller.
func (s Server) Explain(err error) (status int, message string) {
	if refusal, ok := errors.AsType[*queue.Refusal](err); ok {
		return refusalStatus[refusal.Kind], refusal.Message
	}
	if status, message := StoreFault(err); status != 0 {
		s.Telemetry.Log.Error(err.Error())
		return status, message
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return http.StatusNotFound, strings.Replace(err.Error(), store.ErrNotFound.Error(), "there is none with this id", 1)
	case errors.Is(err, store.ErrFull):
		return http.StatusRequestEntityTooLarge, err.Error()
	case !errors.Is(err, context.Canceled):
		s.Telemetry.Log.Error(err.Error())
	}
	return http.StatusInternalServerError, "the server has failed; its log says why"
}
