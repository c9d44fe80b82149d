package stagehand

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/action/cache"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/guard"
)

// pageCall is a call on a session's page, in its turn.
type pageCall struct {
	*session
	api     *API
	request *http.Request
	log     func(line string)
	outcome cache.Outcome
}

// pageBody is what the bodies of all such calls have.
type pageBody struct {
	FrameID        string `json:"frameId"`
	StreamResponse *bool  `json:"streamResponse"`
}

func (b pageBody) common() pageBody { return b }

func pageRoute[Body interface{ common() pageBody }](a *API, do func(context.Context, *pageCall, Body) (result any, err error)) handler {
	return func(w http.ResponseWriter, r *http.Request, project string) error {
		s, err := a.find(r.PathValue("id"), project)
		var body Body
		if err == nil {
			err = decode(w, r, &body)
		}
		if err != nil {
			return err
		}
		reply := newReply(w, r, body.common().StreamResponse)
		c := &pageCall{session: s, api: a, request: r, log: reply.log}
		var result any
		err = s.use(r.Context(), a, false, func(ctx context.Context) (err error) {
			if frame := body.common().FrameID; frame != "" {
				if err := s.page.Session.Tabs.SwitchToFrame(ctx, frame); err != nil {
					return refusal{http.StatusBadRequest, err}
				}
			}
			start := time.Now()
			result, err = do(ctx, c, body)
			method := path.Base(r.URL.Path)
			s.record(method, start, c.outcome, err)
			if method != "agentExecute" { // That is counted as a run.
				a.Telemetry.Acted(method, c.outcome, time.Since(start))
			}
			// What is left is the page's doing, and no fault of the server's.
			if err != nil && statusOf(err) == http.StatusInternalServerError {
				err = refusal{http.StatusUnprocessableEntity, err}
			}
			return err
		})
		return reply.finish(result, c.outcome.Cache, err)
	}
}

type navigateBody struct {
	pageBody
	URL     string  `json:"url"`
	Options options `json:"options"`
}

func navigate(ctx context.Context, c *pageCall, body navigateBody) (any, error) {
	call, err := c.call("", body.Options)
	if err == nil {
		err = c.page.Goto(ctx, body.URL, call)
	}
	// A page that has loaded is open, whatever its status and whatever became of its own requests.
	if unsettled, ok := errors.AsType[*browser.Unsettled](err); ok && unsettled.Received && c.page.Session.Loaded() {
		err = nil
	}
	if is[*guard.Refusal](err) {
		err = refusal{http.StatusForbidden, err}
	}
	status := c.page.Session.Status()
	return object{"requestId": uuid.NewString(), "response": object{
		"url": c.page.Session.URL(), "status": status, "statusText": http.StatusText(status), "headers": object{},
	}}, err
}

// input is an instruction or an action.
type input struct {
	instruction string
	action      *cache.Action
}

func (i *input) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &i.instruction) != nil && json.Unmarshal(data, &i.action) != nil {
		return errors.New("input must be an instruction, or an action with a selector, a method and a list of strings as arguments")
	}
	return nil
}

type actBody struct {
	pageBody
	Input   input `json:"input"`
	Options struct {
		options
		Teach  *cache.Action  `json:"teach"`
		Dialog *action.Answer `json:"dialog"`
		Files  []upload       `json:"files"`
	} `json:"options"`
}

func act(ctx context.Context, c *pageCall, body actBody) (any, error) {
	call, err := c.call(body.Input.instruction, body.Options.options)
	request := cache.Act{Call: call, Teach: body.Options.Teach, Answer: body.Options.Dialog}
	if err == nil {
		request.Files, err = c.store(body.Options.Files)
	}
	if err != nil {
		return nil, err
	}
	var acted cache.Acted
	if body.Input.action != nil {
		acted, err = c.page.Perform(ctx, *body.Input.action, request)
	} else {
		acted, err = c.page.Act(ctx, request)
	}
	c.outcome = acted.Outcome
	var done []string
	for _, each := range acted.Actions {
		done = append(done, fmt.Sprintf("%s on the %s", each.Method, each.Description))
	}
	description := strings.Join(done, ", then ")
	message := "done: " + description
	switch {
	case err != nil && !is[*action.Miss](err) && !is[*browser.Unsettled](err):
		return nil, err
	case err != nil:
		message = err.Error()
	case acted.Warning != "":
		message += "; but " + acted.Warning
	}
	return object{"success": err == nil, "message": message, "actionDescription": description, "actions": acted.Actions}, nil
}

// taught is one action or several.
type taught []cache.Action

func (t *taught) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]cache.Action)(t))
}

type observeBody struct {
	pageBody
	Instruction string `json:"instruction"`
	Options     struct {
		options
		Teach taught `json:"teach"`
	} `json:"options"`
}

func observe(ctx context.Context, c *pageCall, body observeBody) (any, error) {
	call, err := c.call(body.Instruction, body.Options.options)
	if err != nil {
		return nil, err
	}
	observed, err := c.page.Observe(ctx, call, body.Options.Teach)
	c.outcome = observed.Outcome
	return observed.Actions, unlessAskedFor(call, err)
}

// unlessAskedFor drops the error of a miss under cacheOnly. Otherwise an empty result would pass for the page's own.
func unlessAskedFor(call cache.Call, err error) error {
	if call.Only && is[*action.Miss](err) {
		return nil
	}
	return err
}

type extractBody struct {
	pageBody
	Instruction string           `json:"instruction"`
	Schema      *json.RawMessage `json:"schema"`
	Options     struct {
		options
		Teach *struct {
			Value json.RawMessage `json:"value"`
		} `json:"teach"`
	} `json:"options"`
}

var defaultSchema = json.RawMessage(`{"type":"object","properties":{"extraction":{"type":"string"}},"required":["extraction"]}`)

func extract(ctx context.Context, c *pageCall, body extractBody) (any, error) {
	call, err := c.call(cmp.Or(body.Instruction, "what the schema describes"), body.Options.options)
	var teach json.RawMessage
	if body.Options.Teach != nil {
		teach = body.Options.Teach.Value
		if teach == nil {
			err = refuse(http.StatusBadRequest, "options.teach needs a value")
		}
	}
	if err != nil {
		return nil, err
	}
	if body.Instruction == "" && body.Schema == nil && teach == nil {
		text, err := c.page.Text(ctx, call)
		c.outcome.Cache = cache.Report{Status: cache.Disabled, Reason: "the page's text needs no entry"}
		return object{"pageText": text}, err
	}
	extracted, err := c.page.Extract(ctx, call, *cmp.Or(body.Schema, &defaultSchema), teach)
	c.outcome = extracted.Outcome
	return extracted.Value, unlessAskedFor(call, err)
}
