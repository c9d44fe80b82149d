package script

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

//go:embed python/inspector.py
var inspector string

// Lesson is a script that is being learned. An agent runs it piece by piece, by the same calls as any rerun, and
// the pieces that succeed are its trace.
type Lesson struct {
	// Resumed is nil unless the lesson has taken over from a script.
	Resumed *Resumed

	host   *Host // its calls are those of the pieces that succeeded, and of the one that is running
	beside *File // whose code stays, for results of other schemas
	ahead  bool  // or else, for replies of other kinds
	nonce  string
	trace  []*Piece
	taught []*Step // their targets and recipes are the agent's own choice, which no model may replace

	reserved  []string // the IDs of an old script's steps
	written   map[string]bool
	handedOut []string
	flaw      error // the first reason why the trace cannot become a script
	gap       bool  // a piece that failed had reached the page
}

// Piece is a few lines of Python, for one step of the agent's.
type Piece struct {
	Code string
	// Defines names the variable of a piece that only reads. If nothing uses it, the piece is left out.
	Defines string

	calls []*Call
}

// preamble gives an agent's code all that it may use.
const preamble = "import json\nfrom rote import *"

func newLesson(h *Host) *Lesson {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lesson = &Lesson{host: h, nonce: rand.Text(), written: map[string]bool{}}
	return h.lesson
}

// Begin starts a lesson. The caller must Close it.
func Begin(ctx context.Context, env Env) (*Lesson, error) {
	h, err := start(ctx, env, &File{})
	if err != nil {
		return nil, err
	}
	if err := h.python.Run(ctx, "script.py", preamble); err != nil {
		h.Close()
		return nil, err
	}
	return newLesson(h), nil
}

// Close ends the lesson's interpreter and browser session. It can still be proved.
func (l *Lesson) Close() { l.host.Close() }

// Picture is the host's.
func (l *Lesson) Picture() []byte { return l.host.Picture() }

// Basis is the host's.
func (l *Lesson) Basis() (string, bool) { return l.host.Basis() }

// Page returns the lesson's page, or nil before any piece has used the browser.
func (l *Lesson) Page() *action.Page { return l.host.page }

// Session returns the browser session of the Page.
func (l *Lesson) Session() *browser.Session { return l.host.session }

// standIn is what the agent's code gets for a secret, so that no code of a model's can read or re-encode one.
// It passes unchanged through URLs and JSON.
func (l *Lesson) standIn(name string) string {
	return "secret" + words.Digest(l.nonce, name)
}

// Spoil notes why the lesson cannot become a script. The run goes on, and still gives its result.
func (l *Lesson) Spoil(reason error) {
	if l.flaw == nil {
		l.flaw = reason
	}
}

// TeachAct gives a coming act or download its move. It returns the ordinal that the call must state.
func (l *Lesson) TeachAct(call, instruction string, move action.Move, write bool) int {
	return l.teach(call, &Step{Do: instruction, Moves: []action.Move{move}, Write: write})
}

// TeachExtract gives a coming extraction its recipe. It returns the ordinal that the call must state.
func (l *Lesson) TeachExtract(instruction string, document []byte, known *recipe.Recipe) int {
	return l.teach("extract"+schemaDigest(document), &Step{Do: instruction, Recipes: []*recipe.Recipe{known}})
}

func (l *Lesson) teach(kind string, step *Step) (ordinal int) {
	used := func(id string) bool {
		return slices.ContainsFunc(l.host.calls, func(call *Call) bool { return call.step.ID == id }) || slices.Contains(l.reserved, id)
	}
	for ordinal = 1; used(stepID(kind, step.Do, ordinal)); {
		ordinal++
	}
	step.ID = stepID(kind, step.Do, ordinal)
	file := l.host.file
	file.Steps = append(slices.DeleteFunc(file.Steps, func(other *Step) bool { return other.ID == step.ID }), step)
	l.taught = append(l.taught, step)
	return ordinal
}

// Run runs a piece and returns its calls. If it succeeds it joins the trace.
func (l *Lesson) Run(ctx context.Context, piece Piece) ([]*Call, error) {
	from := len(l.host.calls)
	err := l.host.python.Run(ctx, "script.py", piece.Code)
	calls := slices.Clone(l.host.calls[from:])
	l.taught = nil
	l.host.mu.Lock()
	for _, call := range calls {
		for _, id := range append(call.contents, call.deed()) {
			l.written[id] = l.written[id] || call.Write && call.Touched
		}
	}
	l.host.mu.Unlock()
	if err == nil {
		if fault := l.host.Unwritten(); fault != nil && errors.Is(l.host.WriteTrouble(fault), ErrUnknownWrite) {
			return calls, l.host.WriteTrouble(fault)
		}
		piece.calls, l.trace = calls, append(l.trace, &piece)
		return calls, nil
	}
	if trouble := l.host.WriteTrouble(err); errors.Is(trouble, ErrUnknownWrite) {
		return calls, trouble
	}
	l.host.mu.Lock()
	l.host.calls = l.host.calls[:from]
	l.host.mu.Unlock()
	for _, call := range calls {
		l.gap = l.gap || call.Touched && call.Name != "goto"
		if call.Write && call.Touched {
			l.Spoil(errors.New("a step failed after it had sent a write, so a script would lack that write"))
		}
	}
	return calls, err
}

// Last returns the last piece of the trace, which the agent may mark or extend.
func (l *Lesson) Last() *Piece { return l.trace[len(l.trace)-1] }

// Retract takes the last piece, which must have made no calls, out of the trace.
func (l *Lesson) Retract() { l.trace = l.trace[:len(l.trace)-1] }

// deed names a write by all that it was given, on the page and in the fields before it.
func (c *Call) deed() string {
	parts := []string{c.Name, c.Instruction, c.Method, c.URL, string(c.Body), c.form}
	for _, name := range slices.Sorted(maps.Keys(c.Vars)) {
		parts = append(parts, c.Vars[name])
	}
	return words.Digest(parts...)
}

// form digests the page's address and what was last entered in each of its fields.
func (l *Lesson) form() string {
	if l.host.page == nil {
		return ""
	}
	entered := map[string]string{}
	for _, call := range l.host.calls {
		if call.Entered != "" && !call.Write {
			entered[call.Instruction] = call.Vars.Fill(call.Entered)
		}
	}
	address, _, _ := strings.Cut(l.host.session.URL(), "?")
	return words.Digest(address, string(schema.Encode(entered)))
}

// ErrRepeat refuses a write that the agent has done already.
var ErrRepeat = errors.New("this write is done already, and is not sent again")

// once refuses a call that was a write in an earlier piece. One piece may repeat itself: a loop does so on purpose.
func (l *Lesson) once(call *Call) error {
	if call.form = l.form(); l.written[call.deed()] {
		return ErrRepeat
	}
	return nil
}

// onceOnTheWire refuses a request that an earlier piece sent as a write, by whatever step: Enter, and then the button.
func (l *Lesson) onceOnTheWire(call *Call, content string) error {
	if content != "" && l.written[content] {
		return ErrRepeat
	}
	call.contents = append(call.contents, content)
	return nil
}

// Variable is one of the script's variables.
type Variable struct {
	Name  string
	Reply bool // it is the reply of a fetch: the keys at the top of Value are attributes
	Value any
}

// Variables returns the variables that hold data, oldest first, with secrets masked.
func (l *Lesson) Variables(ctx context.Context) ([]Variable, error) {
	var listed []struct {
		Name, JSON string
		Reply      bool
	}
	if err := l.host.python.Apply(ctx, inspector, "variables", nil, &listed); err != nil {
		return nil, err
	}
	variables := make([]Variable, len(listed))
	for i, each := range listed {
		value, err := schema.Decode(l.host.env.Secrets.MaskJSON([]byte(l.Untangle(each.JSON))))
		if err != nil {
			return nil, err
		}
		variables[i] = Variable{each.Name, each.Reply, value}
	}
	return variables, nil
}

// Untangle writes the stand-ins in a text as the tags of their secrets.
func (l *Lesson) Untangle(text string) string {
	for _, name := range l.host.env.Secrets.Names() {
		text = strings.ReplaceAll(text, l.standIn(name), secret.Tag(name))
	}
	return text
}

// Review is what can be told of a model's code without running it.
type Review struct {
	Objection string
	Literals  []Literal // the constants that could end up typed, opened or printed
	Keys      []string  // every string in the code
}

// Literal is a constant in the code.
type Literal struct {
	Value       json.RawMessage
	Conditional bool // a branch chooses it
}

// Review looks at a model's code.
func (l *Lesson) Review(ctx context.Context, code string) (review Review, err error) {
	err = l.host.python.Apply(ctx, inspector, "review", code, &review)
	return review, err
}

// Finish returns what the pieces printed.
func (l *Lesson) Finish(ctx context.Context) (json.RawMessage, error) {
	output, err := l.host.finish(ctx)
	return json.RawMessage(l.Untangle(string(output))), err
}
