package script

import (
	"errors"
	"fmt"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/schema"
)

// ErrUnknownWrite matches the error of a run that has sent a write, and has had no word of whether it arrived.
var ErrUnknownWrite = errors.New("it is unknown whether the write arrived, and it is not sent again")

func (h *Host) wrote(call *Call) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return call.wrote()
}

func (c *Call) wrote() bool {
	return c.status != notSent && (len(c.sent) > 0 || c.journaled && c.isWrite() && (c.Touched || len(c.reads) > 0))
}

// Writes returns the calls that have changed the site, or may have.
func (h *Host) Writes() []*Call {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.journaled), func(call *Call) bool { return !call.wrote() })
}

// WriteTrouble returns the error to report for a failed run if a write has had no answer, or has been refused.
func (h *Host) WriteTrouble(fault error) error {
	for _, call := range h.Writes() {
		switch status := h.answerTo(call); {
		case status == 0 || status >= http.StatusInternalServerError:
			return fmt.Errorf("%w: %w", ErrUnknownWrite, fault)
		case status >= http.StatusBadRequest && h.password != passwordSent:
			return fmt.Errorf("%w; the site has refused the write (%d), and it is not sent again", fault, status)
		case errors.Is(call.Err, action.ErrFormAgain) && h.password != passwordSent:
			return fault
		}
	}
	return nil
}

// Unwritten returns an error if a fetch's write has failed and the script has gone on, unless it got through later.
func (h *Host) Unwritten() error {
	writes := h.Writes()
	for i, call := range writes {
		status := h.answerTo(call)
		if call.Name != "fetch" || status != 0 && status < http.StatusBadRequest {
			continue
		}
		// A site that limits the rate has not taken the write, so a script may well try it again.
		retried := status == http.StatusTooManyRequests && slices.ContainsFunc(writes[i+1:], func(later *Call) bool { return later.URL == call.URL })
		if status == 0 {
			return errors.New("the script has gone on, though a write had no answer")
		} else if !retried {
			return fmt.Errorf("the script has gone on, though a write was answered with %d", status)
		}
	}
	return nil
}

// answerTo returns the worst status with which the site has answered a write, where 0 for none is the worst of all.
func (h *Host) answerTo(call *Call) int {
	h.mu.Lock()
	sent, read, worst := slices.Clone(call.sent), len(call.reads) > 0, http.StatusOK
	h.mu.Unlock()
	failure, failed := errors.AsType[*browser.Failure](call.Err)
	switch {
	case call.Name == "fetch":
		return call.status
	case call.Err == nil || missOf(call.Err) != nil && !call.Touched:
	case len(sent) == 0 && failed:
		return failure.Status
	case len(sent) == 0 && read && !call.Touched || h.page == nil:
		return 0
	default:
		for _, request := range sent {
			status := h.session.Network.StatusOf(request)
			if worst = max(worst, status); status == 0 {
				return 0
			}
		}
	}
	return worst
}

// debt is what an agent that takes over after a write may still send: what the script had yet to.
type debt struct {
	done []*Call
	owed []string // signatures
	safe []string // to repeat, in any of the script's steps
}

var errUnowed = errors.New("a write has been sent already, and the script had no such write left to do, so this one is not sent")

// admit refuses a request that a heal must not send. It is called under the lock.
func (h *Host) admit(call *Call, request browser.Request, signature string, safe bool) error {
	if h.debt == nil && !call.mended && !call.step.Aside {
		return nil
	}
	if h.repeats(call, request) {
		return ErrRepeat
	}
	switch {
	case safe:
	case h.debt != nil:
		i := slices.Index(h.debt.owed, signature)
		if i < 0 {
			return errUnowed
		}
		h.debt.owed = slices.Delete(h.debt.owed, i, i+1)
	case !call.isWrite():
		return fmt.Errorf("the step would now send %s, and it was no write, so that is not sent", signature)
	case len(call.step.Sends) > 0 && !slices.Contains(call.step.Sends, signature):
		return fmt.Errorf("the step would now send %s, which is not its own write, so that is not sent", signature)
	}
	return nil
}

// repeats reports whether a request does what another step's write has done. Tokens and times differ between two
// sendings of one form, and the steps of one wizard may share an address, so it goes by the names of the fields.
func (h *Host) repeats(call *Call, request browser.Request) bool {
	done := h.journaled
	if h.debt != nil {
		done = h.debt.done
	}
	place := func(r browser.Request) string { r.Method = ""; return h.signature(r) }
	within := func(some, all []string) bool {
		return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
	}
	ours, reads := fieldsOf(request), browser.Reads(request.Method)
	for _, earlier := range done {
		if earlier.step == call.step && h.debt == nil {
			continue
		}
		for _, read := range earlier.reads {
			if len(earlier.sent) == 0 && place(read) == place(request) && within(fieldsOf(read), ours) {
				return true
			}
		}
		for _, sent := range earlier.sent {
			if theirs := fieldsOf(sent); place(sent) == place(request) && (!reads || len(ours) > 0 && len(theirs) > 0) && (within(ours, theirs) || within(theirs, ours)) {
				return true
			}
		}
	}
	return false
}

// fieldsOf returns the names of a request's fields, in its address and in its body.
func fieldsOf(request browser.Request) (names []string) {
	if address, err := url.Parse(request.URL); err == nil {
		names = slices.Collect(maps.Keys(address.Query()))
	}
	if value, err := schema.Decode([]byte(request.Body)); err == nil {
		object, _ := value.(schema.Object)
		for _, member := range object {
			names = append(names, member.Key)
		}
	} else if first, _, _ := strings.Cut(request.Body, "\r\n"); strings.HasPrefix(first, "--") {
		parts := multipart.NewReader(strings.NewReader(request.Body), first[2:])
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			names = append(names, part.FormName())
		}
	} else if form, err := url.ParseQuery(request.Body); err == nil && strings.Contains(request.Body, "=") {
		names = slices.AppendSeq(names, maps.Keys(form))
	}
	return names
}

// screen decides on every request for a page or for data.
func (h *Host) screen(request browser.Request) error {
	if err := h.env.Secrets.Permit(request.URL, request.URL+"\n"+request.Body); err != nil || !browser.Reads(request.Method) {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	call := h.call
	if (h.debt != nil || call.mended) && len(call.sent) == 0 && h.repeats(call, request) {
		return ErrRepeat
	}
	if call.journaled && call.isWrite() && len(call.reads) < maxSent && len(call.sent) == 0 {
		call.reads = append(call.reads, request)
	}
	return nil
}

// redoes reports whether a move operates the control of a write that showed nothing on the wire. It is called under the lock.
func (h *Host) redoes(move action.Move) bool {
	return h.debt != nil && slices.ContainsFunc(h.debt.done, func(done *Call) bool {
		return len(done.sent) == 0 && slices.ContainsFunc(done.step.Moves, func(old action.Move) bool {
			return old.Target.Name == move.Target.Name && old.Method == move.Method
		})
	})
}
