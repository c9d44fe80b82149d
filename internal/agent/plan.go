package agent

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/template"
)

// plan is a task cut into its clauses. A small model loses its place in a long task, so it is reminded of the next
// clause, and says with each step which one it is doing.
type plan struct {
	parts []string
	at    int  // the clause of the last step
	begun bool // a step of that clause has succeeded
	stuck bool // the model has repeated itself on it
}

const clauseVerbs = `add|answer|check|choose|click|close|complete|confirm|copy|delete|download|enter|extract|fetch|fill|find|get|give|go|` +
	`list|log|look|mark|open|pick|place|press|read|remove|report|return|save|search|select|send|set|show|sign|sort|submit|` +
	`switch|tell|tick|type|uncheck|upload|visit`

// clauseEnd matches between clauses. Its group is the beginning of the next.
var clauseEnd = regexp.MustCompile(`(?i)(?:[.;!]\s+|\n\s*|,?\s+(?:and\s+)?then\s+)(?:then\s+)?(\S)|(?:,\s+(?:and\s+)?|\s+and\s+)((?:` + clauseVerbs + `)\b)`)

func newPlan(task template.Task) *plan {
	p := &plan{}
	clause := ""
	end := func() {
		if clause = strings.Trim(strings.ReplaceAll(clause, `"`, "'"), " .\n"); clause != "" {
			p.parts = append(p.parts, clause)
		}
		clause = ""
	}
	for _, piece := range task.Pieces() {
		from := 0
		for _, at := range clauseEnd.FindAllStringSubmatchIndex(piece.Text, -1) {
			if piece.Param < 0 {
				clause += piece.Text[from:at[0]]
				end()
				from = max(at[2], at[4])
			}
		}
		clause += piece.Text[from:]
	}
	if end(); len(p.parts) == 0 {
		p.parts = []string{task.Text()}
	}
	return p
}

// next returns the clause that comes after what has been done.
func (p *plan) next() string {
	if p.begun && p.at+1 < len(p.parts) {
		return p.parts[p.at+1]
	}
	return p.parts[p.at]
}

// open returns the clauses that the next step may belong to. None can be skipped.
func (p *plan) open() []string {
	if p.stuck {
		return []string{p.next()}
	}
	return slices.Compact([]string{p.next(), p.parts[p.at]})
}

// note records the outcome of a step.
func (p *plan) note(s step, err error) {
	moved := p.begun && p.at+1 < len(p.parts) && s.part == p.parts[p.at+1]
	if moved {
		p.at, p.begun, p.stuck = p.at+1, false, false
	}
	p.begun = p.begun || err == nil
	p.stuck = p.stuck || p.begun && errors.Is(err, errRepeated)
}
