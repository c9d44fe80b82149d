package agent

import (
	"slices"

	"github.com/rote/rote/internal/words"
)

// history is the steps so far, as the model is reminded of them.
type history []historyEntry

type historyEntry struct {
	step, outcome string
	failed        bool
}

// done is the outcome of a step that has succeeded.
const done = "done"

// maxErrorShown is how much of an error a model sees, in characters.
const maxErrorShown = 300

// failure returns the outcome of a step that has failed.
func failure(message string) string {
	return "failed: " + words.Shorten(message, maxErrorShown)
}

// last returns the latest entry, or the zero one.
func (h history) last() historyEntry {
	if len(h) == 0 {
		return historyEntry{}
	}
	return h[len(h)-1]
}

func (h history) hasSuccess() bool {
	return slices.ContainsFunc(h, func(entry historyEntry) bool { return !entry.failed })
}
