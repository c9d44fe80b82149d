package stagehand

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/action/cache"
	"github.com/rote/rote/internal/schema"
)

// holdBack is how long a stream's events are kept back. The cache's status is a header, and is known only at the end.
const holdBack = 5 * time.Second

// reply answers a call on a page, as one JSON body or as server-sent events.
type reply struct {
	w      http.ResponseWriter
	stream bool
	// The npm client reads only frames that begin with "data:", and the others only those that name their event.
	npm bool

	mu    sync.Mutex
	held  []byte
	begun bool // the header has been sent
	timer *time.Timer
}

func newReply(w http.ResponseWriter, r *http.Request, stream *bool) *reply {
	out := &reply{w: w, stream: r.Header.Get("x-stream-response") == "true", npm: r.Header.Get("x-language") == "typescript"}
	if stream != nil {
		out.stream = *stream
	}
	if out.stream {
		out.event("system", object{"status": "starting"})
		out.event("system", object{"status": "connected"})
		out.mu.Lock()
		defer out.mu.Unlock()
		out.timer = time.AfterFunc(holdBack, out.keepAlive)
	}
	return out
}

// keepAlive sends what is held, and then a comment now and again, so that nothing on the way takes the call for dead.
func (r *reply) keepAlive() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil {
		if len(r.held) == 0 {
			r.held = []byte(": running\n\n")
		}
		r.flush()
		r.timer.Reset(3 * holdBack)
	}
}

func (r *reply) flush() {
	if !r.begun {
		r.w.Header().Set("Content-Type", "text/event-stream")
		r.w.Header().Set("Cache-Control", "no-cache")
	}
	_, _ = r.w.Write(r.held) // A caller who has gone needs no answer.
	_ = http.NewResponseController(r.w).Flush()
	r.held, r.begun = nil, true
}

func (r *reply) event(kind string, data object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.npm {
		r.held = fmt.Appendf(r.held, "event: %s\n", data["status"])
	}
	r.held = fmt.Appendf(r.held, "data: %s\n\n", schema.Encode(object{"type": kind, "id": uuid.NewString(), "data": data}))
	if r.begun {
		r.flush()
	}
}

// log tells a caller who streams of a step.
func (r *reply) log(line string) {
	var message any = line
	if r.npm {
		message = object{"category": "rote", "message": line, "level": 1}
	}
	if r.stream {
		r.event("log", object{"status": "running", "message": message})
	}
}

// finish sends a call's result. It returns the call's error if that can still be answered with a status.
func (r *reply) finish(result any, report cache.Report, err error) error {
	r.mu.Lock()
	if r.timer != nil {
		r.timer.Stop()
	}
	r.timer = nil
	r.mu.Unlock()
	data := object{"result": result, "actionId": uuid.NewString()}
	if report.Status != "" {
		data["cache"] = report
	}
	if report.Status == cache.Hit || report.Status == cache.Miss {
		r.w.Header().Set("browserbase-cache-status", report.Status)
		data["cacheHit"] = report.Status == cache.Hit
	}
	switch {
	case err != nil && !r.begun:
		return err
	case !r.stream:
		return succeed(r.w, data)
	case err != nil:
		data = object{"status": "error", "error": err.Error()}
	default:
		data["status"] = "finished"
	}
	r.flush()
	r.event("system", data)
	return nil
}
