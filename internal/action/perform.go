package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// perform does a move to the elements that were found for it, and notes in acted what came of it.
func (p *Page) perform(ctx context.Context, act Act, element, onto match.Candidate, write bool, acted *Acted) (err error) {
	move := acted.Move
	op := browser.Operation{Method: move.Method, Argument: act.Vars.Fill(move.Argument), Onto: onto}
	if err := op.Check(); err != nil {
		return &BadCall{err}
	}
	if move.Method == browser.Upload {
		if op.Argument, err = act.File(op.Argument); err != nil {
			return &BadCall{err}
		}
	}
	step, err := p.stepOf(ctx, act.Standalone, element, onto, move)
	if err == nil && p.Secrets.Bound(op.Argument) {
		var origin string
		if origin, err = p.Driver.Reader.Origin(ctx, element.Frame); err == nil {
			err = p.Secrets.Permit(origin, op.Argument)
		}
	}
	if err == nil && act.Before != nil {
		err = act.Before(move, write)
	}
	if err != nil {
		return err
	}
	var asked []string
	wait := browser.Wait{Learned: move.Effect, Careful: act.Careful, Lenient: act.Standalone, Answer: act.answerer(move, element, &asked)}
	var effect browser.Effect
	if move.Method == browser.Select && element.Role != "select" {
		effect, err = p.pickOption(ctx, act, element, op.Argument, wait, &acted.Move)
	} else {
		effect, err = p.Driver.Input.Do(ctx, element, op, wait)
	}
	_, unsettled := errors.AsType[*browser.Unsettled](err)
	if acted.Done = err == nil || unsettled; acted.Done {
		acted.Interactions = []Interaction{step}
	}
	if act.Optional && errors.Is(err, browser.ErrNoReaction) { // A Next that does nothing is a disabled one.
		acted.Done = false
		return nil
	}
	if err != nil {
		return err
	}
	if acted.Learned = move.Effect == nil; acted.Learned {
		acted.Move.Effect, acted.Move.Questions = &effect, asked
	}
	if act.Optional || !effect.Sends || !acted.Learned && !move.ClosesForm {
		return nil
	}
	return p.checkLeft(ctx, act, acted)
}

// ErrFormAgain means that a site has answered a form with that same form.
var ErrFormAgain = errors.New("the site shows the same form again, so it has refused what was sent")

// checkLeft notes or checks that a form is gone. A site that refuses one mostly answers 200, and shows it again.
func (p *Page) checkLeft(ctx context.Context, act Act, acted *Acted) error {
	_, _, err := p.find(ctx, act.Call, &acted.Move.Target)
	_, gone := errors.AsType[*match.Miss](err)
	switch gone = gone || missed(err); {
	case err == nil && acted.Move.ClosesForm:
		err = ErrFormAgain
	case err == nil || gone:
		acted.Move.ClosesForm = gone
		return nil
	}
	return &browser.Unsettled{Cause: err, Received: true}
}

// stepOf describes a move as it is about to be done.
func (p *Page) stepOf(ctx context.Context, selectors bool, element, onto match.Candidate, move Move) (step Interaction, err error) {
	step = Interaction{Element: element, Method: move.Method, Argument: move.Argument}
	if selectors {
		step.Selector, err = p.Driver.Selectors.Selector(ctx, element)
	}
	if selectors && err == nil && move.Method == browser.Drag {
		step.Argument, err = p.Driver.Selectors.Selector(ctx, onto)
	}
	return step, err
}

// pickOption opens a dropdown that the page draws itself, or types into a field that suggests, and clicks the option.
func (p *Page) pickOption(ctx context.Context, act Act, element match.Candidate, label string, wait browser.Wait, move *Move) (browser.Effect, error) {
	if element.Role == "option" || element.Role == "menuitem" {
		if words.Fold(match.Bare(element.Name)) == words.Fold(match.Bare(label)) {
			return p.Driver.Input.Do(ctx, element, browser.Operation{Method: browser.Click}, wait)
		}
	}
	before, err := p.Driver.Reader.Search(ctx, match.OptionQuery(label))
	if err != nil {
		return browser.Effect{}, err
	}
	open := browser.Operation{Method: browser.Click}
	if element.TakesText() {
		open, before = browser.Operation{Method: browser.Fill, Argument: label}, slices.DeleteFunc(before, func(c match.Candidate) bool { return c.Role == "option" })
	}
	opening, err := p.Driver.Input.Do(ctx, element, open, browser.Wait{Learned: move.Opening, Careful: act.Careful, Lenient: act.Standalone})
	if unsettled, ok := errors.AsType[*browser.Unsettled](err); ok {
		unsettled.Received = false
	}
	if err != nil {
		return browser.Effect{}, err
	}
	move.Opening = cmp.Or(move.Opening, &opening)
	var effect browser.Effect
	err = p.retry(ctx, min(p.patience(act.Call), 2*time.Second), func() error {
		now, err := p.Driver.Reader.Search(ctx, match.OptionQuery(label))
		if err != nil {
			return err
		}
		option, err := match.Option(label, before, now, open.Method == browser.Fill)
		if err != nil {
			return &Miss{Reason: err.Error()}
		}
		effect, err = p.Driver.Input.Do(ctx, option, browser.Operation{Method: browser.Click}, wait)
		if obstacle, ok := errors.AsType[*browser.Obstacle](err); ok {
			return &Miss{Reason: fmt.Sprintf("its option %q is %s", label, obstacle.What)}
		}
		return err
	})
	if missed(err) {
		err = &browser.Unsettled{Cause: fmt.Errorf("the %s was opened, but %s", element, err.Error())}
	}
	return effect, err
}

// answerer answers a move's dialogs, and adds what they ask to asked. A question that is new to a learned move is refused.
func (a Act) answerer(move Move, element match.Candidate, asked *[]string) func(string) (bool, string, error) {
	answer := cmp.Or(a.Answer, move.Answer, &Answer{})
	return func(question string) (bool, string, error) {
		id := questionID(question, element, a.known())
		if move.Effect != nil && !answer.Dismiss && !slices.Contains(move.Questions, id) {
			return false, "", fmt.Errorf("the page asked %q; %w", words.Shorten(question, 200), browser.ErrQuestion)
		}
		*asked = append(*asked, id)
		return !answer.Dismiss, a.Vars.Fill(answer.Text), nil
	}
}

var figure = regexp.MustCompile(`\S*\d\S*`)

// questionID names a dialog's question, whatever it repeats of the variables and of the element's row and page.
func questionID(question string, element match.Candidate, vars words.Vars) string {
	data := words.Vars{}
	for name, value := range vars {
		data["variable_"+name] = value
	}
	for i, fact := range element.Facts {
		if fact.Kind == match.Row || fact.Kind == match.Heading || fact.Kind == match.Section {
			data[fmt.Sprint("fact_", i)] = fact.Text
		}
	}
	return words.Digest(strings.Join(words.Split(figure.ReplaceAllString(words.Unslotted(data.Slot(question)), " ")), " "))
}
