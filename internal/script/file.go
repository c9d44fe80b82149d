// Package script is a task's Python file: its format, how a trace becomes one, the host that serves its calls, and
// the proof that it must pass before it is saved.
package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/check"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/shortcut"
	"github.com/rote/rote/internal/words"
)

const (
	// MaxBytes bounds a script file.
	MaxBytes = 4 << 20

	format     = 1
	blockStart = "# --- rote steps, format "
	blockHelp  = ": one line for each step. Delete a line to have that step learned again. ---"
)

// File is a script: Python, then a block of comments that holds what was learned of its steps.
type File struct {
	Code string
	About
	Good  Good
	Steps []*Step
}

// About is the block's first line.
type About struct {
	Template string `json:"template,omitempty"`
	// Blank lists the parameters that were empty when the script was learned, so that it does not use them.
	Blank []int `json:"blank,omitempty"`
}

// Good is what a script's good results have had in common. It has a line of its own in the block.
type Good struct {
	Code  string       `json:"code"` // a digest: what held before an edit by hand is forgotten
	Shape *check.Shape `json:"shape,omitempty"`
	Signs []string     `json:"signs,omitempty"` // of an error, which were none
	Empty []string     `json:"empty,omitempty"` // the bases of empty results that were right
	// Taught has the bases of the results that this script and those before it were learned from, the latest last.
	Taught []string `json:"taught,omitempty"`
}

// Step is what is known of one call in the code. The ID comes from the call's own words, so editing other lines
// keeps it, and editing these words makes a new step.
type Step struct {
	ID       string           `json:"id"`
	Do       string           `json:"do"`
	Write    bool             `json:"write,omitempty"`
	Aside    bool             `json:"optional,omitempty"` // see aside.go
	For      string           `json:"for,omitempty"`      // the step that an aside was added for
	Sends    []string         `json:"sends,omitempty"`    // the signatures of its writes
	Safe     []string         `json:"safe,omitempty"`     // requests that it sends and that may be repeated
	Ambient  []string         `json:"ambient,omitempty"`  // digests of those that its page sends by itself
	Unproved bool             `json:"unproved,omitempty"`
	Moves    []action.Move    `json:"moves,omitempty"`
	Recipes  []*recipe.Recipe `json:"recipes,omitempty"`
	Effect   *browser.Effect  `json:"effect,omitempty"` // of a step that has no element
	Forks    []Fork           `json:"forks,omitempty"`
	Ways     []*shortcut.Way  `json:"ways,omitempty"` // to read its values from a reply
}

func (s *Step) oneTime() bool {
	return slices.ContainsFunc(s.Moves, func(move action.Move) bool { return move.OneTime })
}

// stepID names a call. The ordinal tells apart calls with the same words.
func stepID(call, instruction string, ordinal int) string {
	return words.Digest(call, words.Clean(instruction), strconv.Itoa(max(ordinal, 1)))[:8]
}

// Parse reads a script, which need not have a block.
func Parse(content []byte) (*File, error) {
	if len(content) > MaxBytes {
		return nil, fmt.Errorf("the script is larger than the limit of %d MiB", MaxBytes>>20)
	}
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("the script is not UTF-8 text; save it as UTF-8")
	}
	file := &File{}
	var code strings.Builder
	inBlock, number := false, 0
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		number++
		version, starts := strings.CutPrefix(line, blockStart)
		switch {
		case starts:
			if version, _, _ = strings.Cut(strings.TrimSpace(version), ":"); version != strconv.Itoa(format) {
				return nil, fmt.Errorf("line %d: the steps have format %s, and this Rote reads format %d; use a newer Rote", number, version, format)
			}
			inBlock = true
		case inBlock && strings.HasPrefix(line, "# {"):
			if err := file.readLine([]byte(line[2:])); err != nil {
				return nil, fmt.Errorf("line %d: this step is damaged; mend or delete the line: %w", number, err)
			}
		default:
			code.WriteString(line)
		}
	}
	if file.Code = strings.TrimRight(code.String(), " \t\r\n") + "\n"; strings.TrimSpace(file.Code) == "" {
		return nil, errors.New("the script is empty")
	}
	if file.Good.Code != file.digest() {
		file.Good = Good{}
	}
	return file, nil
}

func (f *File) readLine(line []byte) error {
	step := &Step{}
	if err := json.Unmarshal(line, step); err != nil {
		return err
	}
	if step.ID == "" {
		return json.Unmarshal(line, &struct {
			*About
			Good *Good
		}{&f.About, &f.Good})
	}
	if slices.ContainsFunc(step.Recipes, func(r *recipe.Recipe) bool { return !r.Sound() }) {
		return errors.New("a recipe has a part missing")
	}
	f.Steps = append(f.Steps, step)
	return nil
}

func (f *File) digest() string { return words.Digest(words.Clean(f.Code))[:8] }

// Bytes returns the file as it is saved.
func (f *File) Bytes() []byte {
	out := fmt.Appendf(nil, "%s\n\n%s%d%s\n# %s\n", f.Code, blockStart, format, blockHelp, schema.Encode(f.About))
	if good := f.Good; good.Shape != nil || len(good.Empty) > 0 {
		good.Code = f.digest()
		out = fmt.Appendf(out, "# %s\n", schema.Encode(map[string]Good{"good": good}))
	}
	for _, step := range f.Steps {
		out = fmt.Appendf(out, "# %s\n", schema.Encode(step))
	}
	return out
}

// Unproved reports whether some step has been checked only against pages saved while learning.
func (f *File) Unproved() bool {
	return slices.ContainsFunc(f.Steps, func(step *Step) bool { return step.Unproved })
}

// Serves reports whether the script uses every value that is given.
func (f *File) Serves(params []string) bool {
	return !slices.ContainsFunc(f.Blank, func(i int) bool { return i >= 0 && i < len(params) && params[i] != "" })
}

func (f *File) step(id string) *Step {
	if i := slices.IndexFunc(f.Steps, func(step *Step) bool { return step.ID == id }); i >= 0 {
		return f.Steps[i]
	}
	return nil
}

// Output turns what a script printed into its result: a JSON value if it parses, else text, and null for nothing.
func Output(printed []byte) json.RawMessage {
	printed = bytes.ToValidUTF8(printed, []byte("\uFFFD"))
	var compact bytes.Buffer
	switch {
	case len(bytes.TrimSpace(printed)) == 0:
		return json.RawMessage("null")
	case json.Compact(&compact, printed) == nil:
		return compact.Bytes()
	}
	return schema.Encode(strings.TrimRight(string(printed), "\r\n"))
}
