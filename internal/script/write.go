package script

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/request.txt
var requestPrompt string

// isWrite reports whether the call is marked as a write, in the code or else in the block.
func (c *Call) isWrite() bool {
	if c.Marked != nil {
		return *c.Marked
	}
	return c.step.Write
}

// before journals a call that is marked as a write, or that a model has just called one.
func (h *Host) before(ctx context.Context, call *Call, move action.Move, said bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.lesson != nil {
		if err := h.lesson.once(call); err != nil {
			return err
		}
	}
	if h.redoes(move) {
		return ErrRepeat
	}
	if call.step.Write = call.step.Write || said; !call.isWrite() {
		return nil
	}
	return h.journal(ctx, call, call.step.Do)
}

func (h *Host) journal(ctx context.Context, call *Call, what string) error {
	if h.proof != nil {
		h.blocked = fmt.Errorf("it would have sent a write that was not seen while learning: %s", what)
		return h.blocked
	}
	if call.journaled {
		return nil
	}
	if err := h.env.Journal(ctx, what); err != nil {
		return &Unavailable{err}
	}
	call.journaled, h.journaled = true, append(h.journaled, call)
	return nil
}

// gate decides on a request that could change the site. Unless it is known to be safe to repeat, it is journalled first.
func (h *Host) gate(ctx context.Context, request browser.Request) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	call, signature := h.call, h.signature(request)
	if slices.Contains(h.ambient, ambientID(signature, request)) {
		return nil
	}
	safe := call.Marked != nil && !*call.Marked || slices.Contains(call.step.Safe, signature) || h.debt != nil && slices.Contains(h.debt.safe, signature) ||
		call.step.Aside && request.Method == http.MethodPost && !commits.MatchString(signature) && aboutNotice.MatchString(request.URL)
	if err := h.admit(call, request, signature, safe); err != nil {
		return err
	}
	if h.lesson != nil {
		if err := h.lesson.onceOnTheWire(call, contentOf(request)); err != nil {
			return err
		}
	}
	if safe {
		return nil
	}
	err := h.journal(ctx, call, call.step.Do+" sends "+signature)
	if err == nil && len(call.sent) < maxSent {
		call.sent = append(call.sent, request)
	}
	return err
}

// Bounds on what is kept of a page that goes on sending.
const (
	maxSent       = 100 // requests of one call
	maxSignatures = 4   // of one step
)

// noteSends notes what a call has written, and in a write step what kind of request that was.
func (h *Host) noteSends(call *Call) {
	h.mu.Lock()
	defer h.mu.Unlock()
	call.Write = call.Write || call.wrote()
	for _, request := range call.sent {
		if signature := h.signature(request); call.isWrite() && !slices.Contains(call.step.Sends, signature) && len(call.step.Sends) < maxSignatures {
			call.step.Sends = append(call.step.Sends, signature)
			h.keep(call.step)
		}
	}
}

// contentOf digests a request, whatever the order of its fields. It is "" if the browser did not report all of it.
func contentOf(request browser.Request) string {
	body := request.Body
	var value any
	if json.Unmarshal([]byte(body), &value) == nil {
		body = string(schema.Encode(value))
	} else if form, err := url.ParseQuery(body); err == nil {
		body = form.Encode()
	}
	if request.Partial {
		return ""
	}
	return words.Digest(request.Method, request.URL, body)
}

var varying = regexp.MustCompile(`\w*\d[\w-]*`)

// ambientID names a request by its body too, apart from times and ids: one address may serve both a heartbeat and an order.
func ambientID(signature string, request browser.Request) string {
	return words.Digest(signature, varying.ReplaceAllString(request.Body, "0"))
}

// ambientRequests returns what the script's pages send by themselves, and may go on sending during any later step.
func (f *File) ambientRequests() (signatures []string) {
	for _, step := range f.Steps {
		signatures = append(signatures, step.Ambient...)
	}
	return signatures
}

var mutation = regexp.MustCompile(`(^|")(\s|\\n)*mutation\b`)

// signature names a kind of request without any value: "POST /orders/*/pay".
func (h *Host) signature(request browser.Request) string {
	values := words.Vars{}
	for i, param := range h.env.Params {
		values[strconv.Itoa(i)] = param
	}
	signature := request.Method + " "
	if address, err := url.Parse(request.URL); err == nil {
		segments := strings.Split(address.Path, "/")
		for i, segment := range segments {
			if strings.ContainsAny(segment, "0123456789") || values.Within(segment) || h.env.Secrets.Mask(segment) != segment ||
				segment != "" && slices.ContainsFunc(h.env.Params, func(param string) bool { return strings.Contains(param, "/"+segment) }) {
				segments[i] = "*"
			}
		}
		signature += strings.Join(segments, "/")
	}
	// GraphQL reads and writes at one address.
	if mutation.MatchString(request.Body) {
		signature += " mutation"
	}
	return signature
}

// commits matches the words of a step or a path that change something, whatever a model says.
var commits = regexp.MustCompile(`(?i)\b(order|buy|pay|purchase|checkout|book|reserve|transfer|donate|delete|remove|cancel|` +
	`send|save|create|add|update|publish|register|sign.?up|subscribe|confirm|approve|upload|mutation)\b`)

// classify marks a step that is being learned as a write, unless the model calls all that it sent safe to repeat.
func (h *Host) classify(ctx context.Context, call *Call, sent []browser.Request) error {
	step := call.step
	for _, request := range sent {
		signature := h.signature(request)
		if call.Marked != nil || step.Write || slices.Contains(step.Safe, signature) {
			continue
		}
		call.Write = true // It stays so if the model cannot be asked.
		safe, err := h.safeToRepeat(ctx, call, request, signature)
		h.mu.Lock()
		if step.Write, call.Write = !safe, !safe; safe {
			step.Safe = append(step.Safe, signature)
			call.sent = slices.DeleteFunc(call.sent, func(other browser.Request) bool { return h.signature(other) == signature })
		}
		if safe && call.Name == "goto" {
			step.Ambient = append(step.Ambient, ambientID(signature, request))
		}
		h.mu.Unlock()
		if h.keep(step); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) safeToRepeat(ctx context.Context, call *Call, request browser.Request, signature string) (bool, error) {
	if request.Method != http.MethodPost && request.Method != "WS" || commits.MatchString(call.Instruction+" "+signature) {
		return false, nil
	}
	var reply struct{ Purpose string }
	err := h.env.Model.AskInto(ctx, llm.Request{
		Name: "request", System: requestPrompt,
		Turns: []string{fmt.Sprintf("Step: %s\nRequest: %s %s\nBody: %s", call.step.Do, request.Method, request.URL,
			words.Shorten(h.env.Secrets.Mask(request.Body), 400))},
		Schema: schema.Record(schema.Prop("purpose", schema.OneOf("change", "unsure", "search", "login", "load", "notice"))),
	}, &reply)
	return err == nil && reply.Purpose != "change" && reply.Purpose != "unsure", err
}

// mayWrite reports whether a write is to be expected of the run: it has one, or a step of which nothing is known yet.
func (h *Host) mayWrite() bool {
	known := slices.ContainsFunc(h.file.Steps, func(step *Step) bool { return step.Write })
	return h.proof == nil && (known || h.lesson != nil || len(h.file.Steps) == 0 || strings.Contains(h.file.Code, "write=True"))
}
