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
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/profile"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/shortcut"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/video"
	"github.com/rote/rote/internal/words"
)

//go:embed python/rote.py
var module string

// Env is all that a run gives its script.
type Env struct {
	Params      []string
	Schema      json.RawMessage // that the result must fit, or nil
	Secrets     *secret.Set
	Model       *llm.Client
	Workspace   *store.Workspace
	MaxFiles    int64 // bytes, beyond which a script adds none to its workspace
	Window      browser.Window
	Python      *sandbox.Python
	Limits      sandbox.Limits
	StepTimeout time.Duration
	// Open returns a session that no one has used.
	Open func(ctx context.Context, window browser.Window) (*browser.Session, error)
	// Session, if not nil, is the caller's own. The run goes on from its page, and leaves it open.
	Session *browser.Session
	// Dial, if not nil, is the only way in which a fetch reaches the network.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Journal records a write before it is sent.
	Journal  func(ctx context.Context, step string) error
	Progress func(line string)

	// Profile, if not nil, is the state that each session starts from. When one ends, it is that session's.
	Profile *profile.State
	// KeepBrowser neither learns nor takes a shortcut past the browser.
	KeepBrowser bool
	// These may be nil.
	Leave func(*browser.Session) // is given each session that has served the run, in place of closing it
	// Visit waits until the run may turn from its last host to this one. With "" it only leaves the last.
	Visit func(ctx context.Context, host string) error
	Heal  *Healing
	Film  *video.Recorder
	Note  func(Event)
}

// Host is one interpreter and the browser session and cookies that serve it.
type Host struct {
	env     Env
	file    *File
	python  *sandbox.Session
	page    *action.Page     // nil until the script uses it
	session *browser.Session // of the page
	client  *http.Client     // nil until the script fetches
	began   profile.State
	jar     profile.Jar // has the cookies while there is no page
	closed  bool

	lesson    *Lesson // set while an agent learns
	proof     *proof  // set while a script is proved
	recorded  []*Call // that are to be answered as they were before; see recall
	recalling bool    // and no others
	distrusts bool    // no shortcut is taken

	changed  bool // the file's block has learned something
	cures    []string
	tried    map[*Step]bool          // to heal
	moved    map[string]match.Target // what heals have found for old targets
	unread   map[string]shortcut.Reply
	password int
	spent    bool // a write or a one-time code has been reached, so a proof will need the pages that follow
	kept     int  // bytes of replies and files

	mu        sync.Mutex // guards what the browser's gates read
	call      *Call
	calls     []*Call
	journaled []*Call
	debt      *debt
	blocked   error // a write that a proof kept back
	ambient   []string
}

func start(ctx context.Context, env Env, file *File) (*Host, error) {
	h := &Host{env: env, file: file}
	h.reset()
	err := h.restart(ctx, nil)
	if err == nil && env.Session != nil {
		bounded, cancel := context.WithTimeout(ctx, max(env.StepTimeout, lastWords))
		defer cancel()
		if err = h.use(bounded, env.Session); err != nil {
			h.python.Close()
		}
	}
	return h, err
}

// reset forgets the last session.
func (h *Host) reset() {
	if h.began, h.password, h.spent = (profile.State{}), 0, false; h.env.Profile != nil {
		h.began = *h.env.Profile
	}
	h.jar = profile.Jar{State: h.began}
}

// restart starts a new interpreter for the same session. Its first calls are answered as the recorded ones were.
func (h *Host) restart(ctx context.Context, recorded []*Call) error {
	argv := []string{"script.py", string(schema.Encode(append([]string{}, h.env.Params...)))}
	python, err := h.env.Python.Start(ctx, sandbox.Setup{Module: module, Argv: argv, Limits: h.env.Limits, Handler: h.serve})
	if err != nil {
		return err
	}
	if h.python != nil {
		h.python.Close()
	}
	h.python, h.recorded, h.recalling = python, recorded, false
	h.tried, h.moved, h.unread = map[*Step]bool{}, map[string]match.Target{}, map[string]shortcut.Reply{}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.call, h.calls, h.ambient = &Call{step: &Step{Do: "the page"}}, nil, h.file.ambientRequests()
	return nil
}

// Close ends the interpreter and the browser session. It may be called more than once.
func (h *Host) Close() {
	if h.closed {
		return
	}
	h.closed = true
	h.python.Close()
	h.leave()
	if h.client != nil {
		h.client.CloseIdleConnections()
	}
}

// Unavailable says that the browser or the journal could not be had, so that no other step would fare better.
type Unavailable struct{ Cause error }

func (u *Unavailable) Error() string { return u.Cause.Error() }
func (u *Unavailable) Unwrap() error { return u.Cause }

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
	var fault string
	if err := inspect(ctx, python, "syntax_error", file.Code, &fault); err != nil || fault == "" {
		return err
	}
	return errors.New(fault)
}

// inspect calls a function of the inspector's in a new interpreter.
func inspect(ctx context.Context, python *sandbox.Python, function string, argument, result any) error {
	session, err := python.Start(ctx, sandbox.Setup{Argv: []string{""}})
	if err != nil {
		return err
	}
	defer session.Close()
	return session.Apply(ctx, inspector, function, argument, result)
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
	case "schema_is":
		return h.env.Schema != nil && call.Text == h.env.schemaName(), nil
	case "number":
		if number, ok := recipe.Number(call.Text, call.Comma); ok {
			return number, nil
		}
		return nil, fmt.Errorf("%q does not hold exactly one number", words.Shorten(call.Text, 60))
	}
	h.identify(call)
	seen, err := h.recall(call)
	switch {
	case err != nil:
		return nil, err
	case seen != nil:
		call = seen
	case h.proof != nil && h.proof.takesOver(call):
		call.Result, call.Err = h.proof.replay(call)
	default:
		start := time.Now()
		h.setCall(call)
		call.Result, call.Err = h.do(ctx, call)
		h.note(call, start)
		defer h.record(call)
	}
	return h.answer(call)
}

// answer returns what the script gets for a call.
func (h *Host) answer(call *Call) (any, error) {
	result, err := call.Result, call.Err
	if err != nil {
		result, _ = errors.AsType[*fork](err)
	}
	if err != nil && call.Instruction != "" {
		err = fmt.Errorf("%s: %w", call.Instruction, err)
	}
	return result, h.env.Secrets.MaskError(err)
}

func (h *Host) setCall(call *Call) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.call = call
}

// maxKept bounds the replies that a rerun keeps in case it is healed, in bytes.
const maxKept = 64 << 20

// record keeps a call, with as much of what it saw as a proof may need.
func (h *Host) record(call *Call) {
	h.noteSends(call)
	h.spent = h.spent || call.Write || call.step.oneTime()
	if h.lesson == nil && (!h.spent || h.env.Heal == nil) {
		call.pool, call.page = nil, nil
	}
	if reply, ok := call.Result.(*Reply); ok && reply != nil && h.lesson == nil {
		if h.kept += len(reply.Body); h.kept > maxKept {
			call.Result, call.lost = &Reply{Status: reply.Status, URL: reply.URL, Headers: reply.Headers}, true
		}
	}
	if content, ok := call.Result.([]byte); ok && h.lesson == nil {
		if h.kept += len(content); h.kept > maxKept {
			call.Result, call.lost = nil, true
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls = append(h.calls, call)
}

func (h *Host) do(ctx context.Context, call *Call) (any, error) {
	switch call.Name {
	case "fetch":
		if err := h.visit(ctx, call); err != nil {
			return nil, err
		}
		return h.fetch(ctx, call)
	case "read":
		return h.read(call)
	case "list files":
		return h.env.FileNames(call.Text)
	case "read a file":
		return h.readFile(call.Text)
	case "write a file":
		return nil, h.writeFile(call)
	case "llm":
		return h.ask(ctx, call)
	}
	if err := h.visit(ctx, call); err != nil {
		return nil, err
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
		return nil, h.session.Tabs.Switch(ctx, call.Number-1)
	case "url":
		return h.session.URL(), nil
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
	case "extract", "read":
		kind = "extract" + schemaDigest(call.Schema)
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
		return "", &action.BadCall{Cause: fmt.Errorf("the run was given no secret named %q", name)}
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
