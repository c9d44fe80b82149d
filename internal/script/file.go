// Package script is a task's Python file: code, and below it a block of comments with what was learned of each step.
//
// File reads and writes that format. Code answers questions about the Python and makes the edits that a heal needs, by way
// of package pycode. Running a script is the job of package host.
package script

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rote/rote/internal/check"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

const (
	// MaxBytes bounds a script file.
	MaxBytes = 4 << 20

	// format is the one that is written. Format 1 lacks the evidence, which a script gains on its first good run.
	format     = 2
	blockStart = "# --- rote steps, format "
	blockHelp  = ": one line for each step. Delete a line to have that step learned again. ---"
)

// File is a script.
type File struct {
	Code string
	About
	Baseline Baseline
	Steps    []*Step

	// locale and timeZone are those of a run that may learn the file's first steps.
	locale, timeZone string
}

// About is the block's first line.
type About struct {
	Template string `json:"template,omitempty"`
	// Blank lists the parameters that were empty when the script was learned, so that it does not use them.
	Blank []int `json:"blank,omitempty"`
	// Locale and TimeZone are those in which the steps were learned. Either may be "" for the browser's own.
	Locale   string `json:"locale,omitempty"`
	TimeZone string `json:"timeZone,omitempty"`
	// Observed is a digest of the code as it was in the first good run that recorded evidence.
	Observed string `json:"observed,omitempty"`
	// Streamlined is a digest of the code that has been proved with early timers, and without pictures and the like.
	Streamlined string `json:"streamlined,omitempty"`
	// Compared is when the script's shortcut last gave the browser's result. Refuted says that it has once given another.
	Compared time.Time `json:"compared,omitzero"`
	Refuted  bool      `json:"refuted,omitempty"`
	// SecretSites has, for each secret, the digests of the sites beyond the task's own that it has gone to in good runs.
	SecretSites map[string][]string `json:"secretSites,omitempty"`
}

// Baseline is what a script's good results have had in common. It has a line of its own in the block.
type Baseline struct {
	// Code is a digest of the code. An edit by hand changes that, and the baseline is then forgotten.
	Code  string       `json:"code"`
	Shape *check.Shape `json:"shape,omitempty"`
	// Signs are signs of an error, such as an "error" field, that have turned out to be none.
	Signs []string `json:"signs,omitempty"`
	// Empty has the sources of empty results that were right. A source is a digest of the kind of page or reply.
	Empty []string `json:"empty,omitempty"`
	// LearnedFrom has the sources of the results that this script and those before it were learned from, the latest last.
	LearnedFrom []string `json:"taught,omitempty"`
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
	inBlock := false
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		number++
		version, starts := strings.CutPrefix(line, blockStart)
		switch {
		case starts:
			version, _, _ = strings.Cut(strings.TrimSpace(version), ":")
			if known, err := strconv.Atoi(version); err != nil || known < 1 || known > format {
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
	file.Code = strings.TrimRight(code.String(), " \t\r\n") + "\n"
	if strings.TrimSpace(file.Code) == "" {
		return nil, errors.New("the script is empty")
	}
	if file.Baseline.Code != file.digest() {
		file.Baseline = Baseline{}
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
			Baseline *Baseline `json:"good"`
		}{&f.About, &f.Baseline})
	}
	if slices.ContainsFunc(step.Recipes, func(r *recipe.Recipe) bool { return !r.Sound() }) {
		return errors.New("a recipe has a part missing")
	}
	f.Steps = append(f.Steps, step)
	return nil
}

func (f *File) digest() string { return words.Digest(words.Clean(f.Code))[:8] }

// LearnIn notes the locale and the time zone of a run that may learn the file's first steps. They are saved only with steps.
func (f *File) LearnIn(locale, timeZone string) {
	f.locale = locale
	f.timeZone = timeZone
}

// Bytes returns the file as it is saved: the code, and then the block with one line for each step.
func (f *File) Bytes() []byte {
	about := f.About
	if len(f.Steps) > 0 {
		about.Locale = cmp.Or(about.Locale, f.locale)
		about.TimeZone = cmp.Or(about.TimeZone, f.timeZone)
	}
	out := fmt.Appendf(nil, "%s\n\n%s%d%s\n# %s\n", f.Code, blockStart, format, blockHelp, schema.Encode(about))
	if baseline := f.Baseline; baseline.Shape != nil || len(baseline.Empty) > 0 {
		baseline.Code = f.digest()
		out = fmt.Appendf(out, "# %s\n", schema.Encode(map[string]Baseline{"good": baseline}))
	}
	for _, step := range f.Steps {
		out = fmt.Appendf(out, "# %s\n", schema.Encode(step))
	}
	return out
}

// HasEvidence reports whether the code, as it is now, has had a good run. A step that has no evidence then stands for one
// that sends nothing and is asked nothing.
func (f *File) HasEvidence() bool {
	return f.Observed == f.digest()
}

// MarkObserved notes that the code has had a good run.
func (f *File) MarkObserved() {
	f.Observed = f.digest()
}

// IsStreamlined reports whether the code, as it is now, has been proved to give its result in a streamlined run.
func (f *File) IsStreamlined() bool {
	return f.Streamlined == f.digest()
}

// SetStreamlined notes whether it has.
func (f *File) SetStreamlined(proved bool) {
	f.Streamlined = ""
	if proved {
		f.Streamlined = f.digest()
	}
}

// ReadsReplies reports whether a shortcut can give some of the script's values.
func (f *File) ReadsReplies() bool {
	return slices.ContainsFunc(f.Steps, func(step *Step) bool { return len(step.Ways) > 0 })
}

// MarkCompared notes that the shortcut has just given the browser's result.
func (f *File) MarkCompared() {
	f.Compared = time.Now().UTC().Truncate(time.Second)
}

// Unproved reports whether some step has been checked only against pages saved while learning.
func (f *File) Unproved() bool {
	return slices.ContainsFunc(f.Steps, func(step *Step) bool { return step.Unproved })
}

// Serves reports whether the script uses every value of a task, and is for the task's own addresses.
func (f *File) Serves(task template.Task) bool {
	params := task.Params
	usesAll := !slices.ContainsFunc(f.Blank, func(i int) bool { return i >= 0 && i < len(params) && params[i] != "" })
	return usesAll && !task.DiffersInAddress(f.Template)
}

// Step returns the step with this ID, or nil.
func (f *File) Step(id string) *Step {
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
