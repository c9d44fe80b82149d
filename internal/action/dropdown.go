package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

var click = browser.Operation{Method: browser.Click}

// selectCustomOption opens a dropdown that the page draws itself, or types into a field that suggests, and clicks the
// option with a label. It notes the effect of the opening in the move.
func (a *actor) selectCustomOption(ctx context.Context, element match.Candidate, label string, wait browser.Wait, move *Move) (browser.Effect, error) {
	driver := a.finder.driver
	isOption := element.Role == "option" || element.Role == "menuitem"
	if isOption && words.Fold(match.Bare(element.Name)) == words.Fold(match.Bare(label)) {
		return driver.Input.Do(ctx, element, click, wait)
	}

	// What has the label before the dropdown is open is something else, except for a suggestion that is still shown.
	others, err := driver.Reader.Search(ctx, match.OptionQuery(label))
	if err != nil {
		return browser.Effect{}, err
	}
	open, suggests := click, element.TakesText()
	if suggests {
		open = browser.Operation{Method: browser.Fill, Argument: label}
		others = slices.DeleteFunc(others, func(c match.Candidate) bool { return c.Role == "option" })
	}
	opening, err := driver.Input.Do(ctx, element, open, a.waitFor(move.Opening))
	if unsettled, ok := errors.AsType[*browser.Unsettled](err); ok {
		unsettled.Received = false // The option has not been clicked.
	}
	if err != nil {
		return browser.Effect{}, err
	}
	move.Opening = cmp.Or(move.Opening, &opening)

	var effect browser.Effect
	err = a.finder.retry(ctx, a.finder.shortPatience(), func() error {
		shown, err := driver.Reader.Search(ctx, match.OptionQuery(label))
		if err != nil {
			return err
		}
		option, err := match.Option(label, others, shown, suggests)
		if err != nil {
			return &Miss{Reason: err.Error()}
		}
		effect, err = driver.Input.Do(ctx, option, click, wait)
		if obstacle, ok := errors.AsType[*browser.Obstacle](err); ok {
			return missf("its option %q is %s", label, obstacle.What)
		}
		return err
	})
	if is[*Miss](err) {
		// The page has received the opening, so the error must not wrap the *Miss.
		return effect, &browser.Unsettled{Cause: fmt.Errorf("the %s was opened, but %s", element, err.Error())}
	}
	return effect, err
}
