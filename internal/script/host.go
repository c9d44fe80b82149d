package script

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/dom"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/match"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

//go:embed python/rote.py
var module string

// Env is all that a run gives its script.
type Env struct {
	Params      []string
	Secrets     *secret.Set
	Model       *llm.Client
	Workspace   *store.Workspace
	Python      *sandbox.Python
	Limits      sandbox.Limits
	StepTimeout time.Duration
	// Browser returns the browser, and starts it if this is its first use.
	Browser func(ctx context.Context) (*browser.Browser, error)
	// Session, if not nil, is the caller's own. The run goes on from its page, and leaves it open.
	Session *browser.Session
	// Dial, if not nil, is the only way in which a fetch reaches the network.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Journal records a write before it is sent.
	Journal  func(ctx context.Context, step string) error
	Progress func(line string)
}

// Host is one interpreter and the browser session and cookies that serve it.
type Host struct {
	env    Env
	file   *File
	python *sandbox.Session
	page   *action.Page // nil until the script uses it
	client *http.Client // nil until the script fetches

	lesson  *Lesson // set while an agent learns
	proof   *proof  // set while a script is proved
	changed bool    // the file's block has learned something

	mu      sync.Mutex // guards call, which the browser's gate reads
	call    *Call
	blocked error // a write that a proof kept back
	ambient []string
}

// Call is one call of a script's, with what it saw and returned.
type Call struct {
	Name string
	Arguments
	Result any
	// Write says that the call changed the site, or may have; Touched that the page or the site received anything.
	Write, Touched bool
	Entered        string // what an act typed or chose, with its slots

	step      *Step
	journaled bool
	values    words.Vars // Vars, with secrets in the place of their stand-ins
	contents  []string   // of the requests that it sent while learning
	form      string     // see Lesson.form
	pool      []match.Candidate
	page      *dom.Page
}

// Arguments are those of every function in the rote module.
type Arguments struct {
	Instruction string
	Step        int
	Vars        words.Vars
	Optional    bool
	Marked      *bool `json:"write"`
	Schema      json.RawMessage

	URL, Method, Kind string
	Headers           map[string]string
	Body              []byte

	Question, Direction, Text string
	SecretName                string `json:"name"`
	Data                      json.RawMessage
	Number                    int
	Comma                     bool
}

func start(ctx context.Context, env Env, file *File) (*Host, error) {
	h := &Host{env: env, file: file, ambient: file.ambientRequests(), call: &Call{step: &Step{Do: "the page"}}}
	argv := []string{"script.py", string(schema.Encode(append([]string{}, env.Params...)))}
	var err error
	h.python, err = env.Python.Start(ctx, sandbox.Setup{Module: module, Argv: argv, Limits: env.Limits, Handler: h.serve})
	if err == nil && env.Session != nil {
		h.use(ctx, env.Session)
	}
	return h, err
}

// Close ends the interpreter and the browser session.
func (h *Host) Close() {
	h.python.Close()
	if h.env.Session != nil {
		h.env.Session.SetGate(nil)
	} else if h.page != nil {
		h.page.Session.Close()
	}
	h.page = nil
	if h.client != nil {
		h.client.CloseIdleConnections()
	}
}

// Unavailable says that the browser could not be had, so that no other step would fare better.
type Unavailable struct{ Cause error }

func (u *Unavailable) Error() string { return u.Cause.Error() }
func (u *Unavailable) Unwrap() error { return u.Cause }

// Outcome is what a script's run gave, also when it failed.
type Outcome struct {
	Output  json.RawMessage
	Changed bool // the file has learned something that is worth saving
}

// Run runs a script. A step that has no target or recipe yet gets one, in the file, from the model.
func Run(ctx context.Context, env Env, file *File) (Outcome, error) {
	h, err := start(ctx, env, file)
	if err != nil {
		return Outcome{}, err
	}
	defer h.Close()
	output, err := h.runAll(ctx)
	if err == nil && file.Unproved() {
		for _, step := range file.Steps {
			step.Unproved, h.changed = false, true
		}
	}
	return Outcome{Output: output, Changed: h.changed}, err
}

func (h *Host) runAll(ctx context.Context) (json.RawMessage, error) {
	err := h.python.Run(ctx, "script.py", h.file.Code)
	output, finishErr := h.finish(ctx)
	return output, cmp.Or(err, finishErr)
}

func (h *Host) finish(ctx context.Context) (json.RawMessage, error) {
	stdout, stderr, err := h.python.Finish(ctx)
	for line := range strings.Lines(stderr) {
		h.env.Progress(strings.TrimRight(line, "\n"))
	}
	return Output(stdout), err
}

// Check reports a syntax error in a script without running it.
func Check(ctx context.Context, python *sandbox.Python, file *File) error {
	h, err := start(ctx, Env{Python: python}, file)
	if err != nil {
		return err
	}
	defer h.Close()
	var fault string
	if err := h.python.Apply(ctx, inspector, "syntax_error", file.Code, &fault); err != nil || fault == "" {
		return err
	}
	return errors.New(fault)
}

// serve answers one call of the rote module.
func (h *Host) serve(ctx context.Context, name string, raw json.RawMessage) (any, error) {
	call := &Call{Name: name}
	if err := json.Unmarshal(raw, &call.Arguments); err != nil {
		return nil, fmt.Errorf("%s was given a value of the wrong type: %w", name, err)
	}
	switch name {
	case "secret":
		return h.secret(call.SecretName)
	case "number":
		if number, ok := recipe.Number(call.Text, call.Comma); ok {
			return number, nil
		}
		return nil, fmt.Errorf("%q does not hold exactly one number", words.Shorten(call.Text, 60))
	}
	h.identify(call)
	if h.proof != nil && h.proof.takesOver(call) {
		return h.proof.replay(call)
	}
	h.mu.Lock()
	h.call = call
	h.mu.Unlock()
	result, err := h.do(ctx, call)
	call.Result = result
	if h.lesson != nil {
		h.lesson.calls = append(h.lesson.calls, call)
	}
	if err != nil && call.Instruction != "" {
		err = fmt.Errorf("%s: %w", call.Instruction, err)
	}
	return result, h.env.Secrets.MaskError(err)
}

func (h *Host) do(ctx context.Context, call *Call) (any, error) {
	switch call.Name {
	case "fetch":
		return h.fetch(ctx, call)
	case "llm":
		return h.ask(ctx, call)
	}
	if err := h.openPage(ctx); err != nil {
		return nil, err
	}
	switch call.Name {
	case "act":
		return h.act(ctx, call)
	case "download":
		return h.download(ctx, call)
	case "extract":
		return h.extract(ctx, call)
	case "goto", "back", "scroll":
		return nil, h.move(ctx, call)
	case "tab":
		return nil, h.page.Session.SwitchTab(ctx, call.Number-1)
	case "url":
		return h.page.Session.URL(), nil
	case "text":
		return h.text(ctx)
	}
	return nil, fmt.Errorf("the rote module has no call %q", call.Name)
}

// identify finds the call's step in the file, or makes one that keep can add to it.
func (h *Host) identify(call *Call) {
	kind, about := call.Name, call.Instruction
	do := about
	switch call.Name {
	case "extract":
		kind += schemaDigest(call.Schema)
	case "fetch":
		about = h.signature(browser.Request{Method: call.Method, URL: call.URL, Body: string(call.Body)})
		do = "fetch " + about
	case "goto":
		about = h.signature(browser.Request{Method: http.MethodGet, URL: call.URL})
		do = "goto"
	case "act", "download":
	default:
		do = call.Name
	}
	id := stepID(kind, about, call.Step)
	if call.step = h.file.step(id); call.step == nil {
		call.step = &Step{ID: id, Do: h.env.Secrets.Mask(do)}
	}
}

func schemaDigest(document []byte) string {
	value, _ := schema.Decode(document)
	return words.Digest(string(schema.Encode(value)))
}

// keep puts a step that has learned something into the file.
func (h *Host) keep(step *Step) {
	if h.changed = true; h.file.step(step.ID) == nil {
		h.file.Steps = append(h.file.Steps, step)
	}
}

func (h *Host) secret(name string) (string, error) {
	value, ok := h.env.Secrets.Value(name)
	switch {
	case !ok:
		return "", fmt.Errorf("the run was given no secret named %q", name)
	case h.lesson != nil:
		return h.lesson.standIn(name), nil
	}
	return value, nil
}

// reveal puts secrets in the place of the stand-ins that an agent's code holds.
func (h *Host) reveal(text string, escape func(string) string) string {
	if h.lesson == nil {
		return text
	}
	for _, name := range h.env.Secrets.Names() {
		value, _ := h.env.Secrets.Value(name)
		if escape != nil {
			value = escape(value)
		}
		text = strings.ReplaceAll(text, h.lesson.standIn(name), value)
	}
	return text
}
