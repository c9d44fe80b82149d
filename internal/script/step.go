package script

import (
	"slices"
	"strconv"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/evidence"
	"github.com/rote/rote/internal/page/added"
	"github.com/rote/rote/internal/page/lists"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/page/signin"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/shortcut"
	"github.com/rote/rote/internal/words"
)

// Step is what is known of one call in the code. It is one line of the block, as JSON.
type Step struct {
	// ID comes from the call's own words. So editing other lines keeps the step, and editing these words makes a new one.
	ID string `json:"id"`
	// Do is the call's instruction, or for a call that has none its name.
	Do    string `json:"do"`
	Write bool   `json:"write,omitempty"`
	// ClosesNotice marks an optional step that closes something like a consent banner. One that a heal has added is not in
	// the code, and AddedFor is the ID of the step that the notice was in the way of.
	ClosesNotice bool   `json:"optional,omitempty"`
	AddedFor     string `json:"for,omitempty"`
	// Sends has the signatures of the step's writes, and Safe those of its requests that may be repeated.
	Sends []string `json:"sends,omitempty"`
	Safe  []string `json:"safe,omitempty"`
	// Background has the signatures of requests to third parties that nothing needs. A proof goes on without them.
	Background []string `json:"background,omitempty"`
	// Ambient has the IDs of the requests that the step's page sends by itself, during any later step too.
	Ambient []string `json:"ambient,omitempty"`
	// Unproved says that the step comes after a write, and has been checked only against pages saved while learning.
	Unproved bool `json:"unproved,omitempty"`
	// Added says that the step uses the record which the write before it has added.
	Added added.Evidence `json:"added,omitempty"`
	// Matches is what stood beside the list in which the step's values picked a row, if that list had one page.
	Matches *lists.Evidence `json:"matches,omitempty"`
	// SignIn is nil unless the step is a part of a sign-in.
	SignIn *SignIn `json:"signIn,omitempty"`
	// InSession says that the step opened or read a page in a session that the run's profile had already.
	InSession bool `json:"inSession,omitempty"`
	// Offers are the links like "Log in" that its page had even in that session.
	Offers signin.Offers `json:"offers,omitempty"`
	// Contrast is how that page differed from a visitor's. It is nil if it did not, or if a visitor is plainly asked to sign in.
	Contrast *signin.Contrast `json:"contrast,omitempty"`
	// SessionIsDrawn says that a visitor's page shows what it is only once a browser has drawn it, and not as it is served.
	SessionIsDrawn bool `json:"sessionIsDrawn,omitempty"`
	// TurnsPages says that the act has led from one page of a list to the next, in a loop of the script's own.
	TurnsPages bool `json:"turns,omitempty"`
	// Downloads is the kind of thing that a download was: "file", "page", or "login" for a page that asks for a password.
	Downloads string `json:"downloads,omitempty"`
	// Moves are the known ways to do an act, and Recipes those to do an extraction.
	Moves   []action.Move    `json:"moves,omitempty"`
	Recipes []*recipe.Recipe `json:"recipes,omitempty"`
	// Effect is what follows a step that has no element, such as goto.
	Effect *browser.Effect `json:"effect,omitempty"`
	// Questions has the IDs of what the dialogs of such a step ask. An act's are in its moves.
	Questions []string `json:"questions,omitempty"`
	// Evidence is what was true when the step sent something. It is nil if it sends nothing, or has had no good run yet.
	Evidence *evidence.Write `json:"evidence,omitempty"`
	// Awaited is how the texts stood on the page that the script has waited for. All its waits share one step.
	Awaited evidence.Awaited `json:"awaited,omitempty"`
	// Branches are the pages on which the step cannot be done, and for which the code has a branch.
	Branches []Branch `json:"forks,omitempty"`
	// LeftToBrowser says that a shortcut's fetch has changed what its page shows, and is not made again.
	LeftToBrowser bool `json:"leftToBrowser,omitempty"`
	// Ways read an extraction's values from a reply, with no browser.
	Ways []*shortcut.Way `json:"ways,omitempty"`
	// Link finds in a reply where an act's click leads, and Form where a form does.
	Link *shortcut.Link `json:"link,omitempty"`
	Form *shortcut.Form `json:"form,omitempty"`
	// Code is what is known of the scripts and styles of the pages whose replies the step reads.
	Code *shortcut.Code `json:"code,omitempty"`
	// Caller is the page that makes the one request whose reply the step reads. It is nil until the browser has shown which.
	Caller *shortcut.Caller `json:"caller,omitempty"`
}

// Learned reports whether the step has a target or a recipe.
func (s *Step) Learned() bool {
	return len(s.Moves)+len(s.Recipes) > 0
}

// Remembers says in words each way in which the step can be done.
func (s *Step) Remembers() []string {
	var ways []string
	for _, move := range s.Moves {
		ways = append(ways, move.Describe())
	}
	for _, recipe := range s.Recipes {
		ways = append(ways, "read "+recipe.Describe())
	}
	return ways
}

// HasEarlyTimers reports whether the step, which is no write, has timers that a rerun may run at once.
func (s *Step) HasEarlyTimers() bool {
	hasSome := func(effect *browser.Effect) bool { return effect != nil && len(effect.Early) > 0 }
	return !s.Write && slices.ContainsFunc(s.Moves, func(move action.Move) bool {
		return hasSome(move.Effect) || hasSome(move.Opening) || move.Then != nil && hasSome(move.Then.Effect)
	})
}

// OneTime reports whether the step enters a code that works only once.
func (s *Step) OneTime() bool {
	return slices.ContainsFunc(s.Moves, func(move action.Move) bool { return move.OneTime })
}

// EntersPassword reports whether the step types into a password field.
func (s *Step) EntersPassword() bool {
	return slices.ContainsFunc(s.Moves, func(move action.Move) bool { return move.Password })
}

// idLength is that of a step's ID and of the other short digests in a script, in hex digits.
const idLength = 8

// StepID names a call by its kind and its words. The ordinal, which is step=2 in the code, tells apart calls that are alike.
func StepID(kind, instruction string, ordinal int) string {
	return words.Digest(kind, words.Clean(instruction), strconv.Itoa(max(ordinal, 1)))[:idLength]
}

// ExtractKind returns the kind of an extraction for StepID. It depends on the schema, since the recipes do.
func ExtractKind(document []byte) string {
	return "extract" + schemaDigest(document)
}

// SchemaName returns the name by which code refers to a result's schema, in schema_is(name).
func SchemaName(document []byte) string {
	return schemaDigest(document)[:idLength]
}

func schemaDigest(document []byte) string {
	value, _ := schema.Decode(document)
	return words.Digest(string(schema.Encode(value)))
}

// DigestSet digests some texts, whatever their order and however often each comes.
func DigestSet(texts ...string) string {
	return words.Digest(slices.Compact(slices.Sorted(slices.Values(texts)))...)[:idLength]
}
