package script

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// Call is one call of a script's, with what it saw and returned.
type Call struct {
	Name string
	Arguments
	Result any
	Err    error
	// Write says that the call changed the site, or may have; Touched that the page or the site received anything.
	Write, Touched bool
	Entered        string // what an act typed or chose, with its slots
	Operation      string // the method of an act

	step    *Step
	values  words.Vars // Vars, with secrets in the place of their stand-ins
	outcome string     // of its Event, unless that is a plain hit
	reason  string
	mended  bool   // a model has changed its step during the call
	cleared bool   // an aside has been done for it
	vouched bool   // what it read is the page's own word that nothing was found
	basis   string // of an empty extraction; see Basis
	lost    bool   // its Result was too large to keep

	// These are guarded by the host's lock.
	journaled bool
	sent      []browser.Request // that could change the site, and are not known to be safe to repeat
	reads     []browser.Request // the GETs of a write, any of which may be that write
	status    int               // of a fetch's first answer; 0 for none, and notSent

	contents  []string // of the requests that it sent while learning
	form      string   // see Lesson.form
	pool      []match.Candidate
	element   match.Candidate
	page      *dom.Page
	exchanges []browser.Exchange
}

// notSent is the status of a request for which no connection could be made.
const notSent = -1

// Arguments are those of every function in the rote module.
type Arguments struct {
	Line        int // of the script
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

// Do words the call with its values.
func (c *Call) Do() string {
	switch c.Name {
	case "goto", "fetch":
		return c.Name + " " + c.URL
	case "extract", "read":
		return "read " + c.Vars.Fill(c.Instruction)
	}
	return c.Vars.Fill(c.step.Do)
}

// How a step went.
const (
	Hit      = "HIT"
	Repaired = "REPAIRED" // its target or recipe held on a page that is built otherwise
	Healed   = "HEALED"
	Missed   = "MISS" // a model decided, or a shortcut did not serve
	Skipped  = "SKIPPED"
	Failed   = "FAILED"
)

// Event is a step of a run, for its record. Its texts may hold the run's values and secrets, and those of Vars.
type Event struct {
	Do, Outcome, Reason string
	Write               bool
	Start               time.Time
	Vars                words.Vars
}

// note reports a call that has just ended.
func (h *Host) note(call *Call, start time.Time) {
	if h.env.Note == nil || call.Name == "url" {
		return
	}
	event := Event{Do: call.step.Do, Outcome: call.outcome, Reason: call.reason, Write: h.wrote(call), Start: start, Vars: call.values}
	_, forked := errors.AsType[*fork](call.Err)
	switch {
	case forked:
		event.Outcome, event.Reason = Skipped, call.Err.Error()
	case call.Err != nil && call.Name == "read":
		event.Outcome, event.Reason = Missed, call.Err.Error()
	case call.Err != nil:
		event.Outcome, event.Reason = Failed, call.Err.Error()
	case h.lesson != nil || call.Name == "llm":
		event.Outcome = Missed
	case event.Outcome == "":
		event.Outcome = Hit
	}
	switch call.Name {
	case "goto":
		event.Do += h.signature(browser.Request{URL: call.URL})
	case "read":
		event.Do += ", from the reply"
	}
	h.env.Note(event)
}
