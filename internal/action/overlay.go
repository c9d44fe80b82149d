package action

import (
	"context"
	"fmt"
	"regexp"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
)

// These match the controls that close an overlay, such as a cookie notice. They read English only, and other overlays
// are left to the agent.
var (
	closingWords = regexp.MustCompile(`(?i)\b(accept|agree|allow|reject|decline|refuse|close|dismiss|got it|ok(ay)?|no,? thanks|not now|later|` +
		`understand|understood|cookies?|consent|necessary|essential|skip)\b`)
	closingCross = regexp.MustCompile(`(?i)^[x×✕✖]$`)
)

func closesOverlay(name, hint string) bool {
	return closingWords.MatchString(name+" "+hint) || closingCross.MatchString(name)
}

// maySkip reports whether the act can be one that only closed an overlay, which has not come this time.
func (h *healer) maySkip() bool {
	move := h.act.Moves[0]
	plainClick := move.Method == browser.Click && len(h.act.Vars) == 0
	return h.heal.Miss.Absent && plainClick && closesOverlay(move.Target.Name, move.Target.Marks["icon"])
}

// closeOverlay returns the remedy of clicking an element first, if that element surely does no more than close an overlay.
func (h *healer) closeOverlay(ctx context.Context, element match.Candidate) (Remedy, error) {
	if !closesOverlay(element.Name, element.Hint) {
		return Remedy{}, missf("the model would click the %s, which may do more than close a notice", element)
	}
	instruction := "click the " + match.Candidate{Role: element.Role, Name: element.Name, Hint: element.Hint}.String()
	move, err := h.page.LearnMove(ctx, match.Choice{Element: element, Instruction: instruction, Pick: match.ByName}, browser.Click)
	if err != nil {
		return Remedy{}, &Miss{Reason: err.Error()}
	}
	return Remedy{
		OverlayInstruction: instruction,
		OverlayMove:        move,
		Summary:            fmt.Sprintf("%s, so the optional step %s is added", h.heal.Miss.Reason, instruction),
	}, nil
}
