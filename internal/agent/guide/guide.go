// Package guide decides which steps, elements and texts a model is offered. A capable model is offered all of them. A
// small one cannot keep its place in a task, or choose among twenty kinds of step, but it can say which field "the customer
// name" is. So it is led through the task one clause at a time. The package does no I/O.
package guide

import (
	"github.com/rote/rote/internal/action/view"
	"github.com/rote/rote/internal/schema"
)

// Progress is how far the agent has come. The agent keeps it up to date, and a Guide reads it.
type Progress struct {
	// View is nil until a page is open.
	View *view.View
	// Opened has the code of each address that has been opened.
	Opened []string
	// Uses counts how often each parameter has been used, by its index.
	Uses map[int]int
}

// Guide narrows a model's choices. The methods that list things on the page need a View.
type Guide interface {
	// Offers reports whether the model may take a kind of step now.
	Offers(kind string) bool
	// Elements returns the labels of the controls with these roles that the model may operate.
	Elements(roles []string, takesText bool) []string
	// TextsToEnter returns what the model may type or choose, or nil for any text.
	TextsToEnter() []string
	// MayPressEnter reports whether a step that types may press Enter too.
	MayPressEnter() bool
	// TextsToRead returns the page's texts that the model may give as values, or as those of a list's first item.
	TextsToRead(ofList bool) []string
	// Pagers returns the labels of the controls that may lead to a list's next page.
	Pagers() []string
	// KeepSchema returns the schema of the words by which a list may be filtered.
	KeepSchema() schema.Object
	// Fields returns the names of the fields that the model is to read or return, or nil if it chooses them. It may then
	// choose at most so many, or with 0 any number.
	Fields() (names []string, most int)
	// WantsWholeList reports whether the result is to be the list that has been read.
	WantsWholeList() bool
	// Advice returns what ends the prompt.
	Advice() string

	// NoteStep is told of each step that the model has taken, and NoteScriptStep of each that a script had done before the
	// agent took over.
	NoteStep(kind, element string, failed bool)
	NoteScriptStep(kind string)
	// NextClause moves on at the model's wish.
	NextClause()
}

// Free returns the guide that offers everything.
func Free(progress *Progress) Guide {
	return free{progress}
}

type free struct{ progress *Progress }

func (free) Offers(kind string) bool { return kind != "next_part" }

func (f free) Elements(roles []string, _ bool) []string { return f.progress.View.Labels(roles...) }
func (f free) TextsToRead(bool) []string                { return f.progress.View.Texts(false, nil) }
func (f free) Pagers() []string                         { return f.progress.View.Labels("link", "button", "clickable") }

func (free) TextsToEnter() []string        { return nil }
func (free) MayPressEnter() bool           { return true }
func (free) KeepSchema() schema.Object     { return schema.Of("string") }
func (free) Fields() ([]string, int)       { return nil, 0 }
func (free) WantsWholeList() bool          { return false }
func (free) Advice() string                { return "" }
func (free) NoteStep(string, string, bool) {}
func (free) NoteScriptStep(string)         {}
func (free) NextClause()                   {}
