package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

// Teaching is an operation as a caller states it: by a selector, and with Stagehand's names for the methods.
type Teaching struct {
	Selector  string
	Method    string // "" is click
	Arguments []string
	Pick      string // "" is by name, or as the instruction's words suggest
}

// The methods that Stagehand calls otherwise, and its other names for some.
var (
	publicNames = map[string]string{
		browser.Select: "selectOptionFromDropdown", browser.Drag: "dragAndDrop", browser.ScrollBy: "scrollByPixelOffset", browser.Wheel: "mouse.wheel",
	}
	otherNames = map[string]string{
		"": browser.Click, "selectOption": browser.Select, "scroll": browser.ScrollTo, "setInputFiles": browser.Upload,
	}
)

// operation returns the teaching's method and argument as package browser has them.
func (t Teaching) operation() (method, argument string, err error) {
	method = cmp.Or(otherNames[t.Method], t.Method)
	for own, public := range publicNames {
		if method == public {
			method = own
		}
	}
	if len(t.Arguments) > 0 {
		argument = t.Arguments[0]
	}
	switch {
	case !slices.Contains(browser.Methods, method):
		var names []string
		for _, each := range browser.Methods {
			names = append(names, cmp.Or(publicNames[each], each))
		}
		return "", "", fmt.Errorf("%q is not a method; they are %s", t.Method, strings.Join(names, ", "))
	case method == browser.Click:
		return cmp.Or(map[string]string{"right": browser.RightClick, "middle": browser.MiddleClick}[argument], method), "", nil
	case method == browser.Wheel && argument == "":
		return method, "200", nil
	case method == browser.ScrollBy:
		argument = strings.Join(t.Arguments, ",")
	case !browser.TakesArgument(method) && method != browser.Drag:
		return method, "", nil
	}
	if len(t.Arguments) == 0 && method != browser.Upload {
		return "", "", fmt.Errorf("the method %s needs an argument", t.Method)
	}
	return method, argument, nil
}

// Teaching states a step as a caller would.
func (s Interaction) Teaching() Teaching {
	t := Teaching{Selector: s.Selector, Method: cmp.Or(publicNames[s.Method], s.Method), Arguments: []string{}}
	switch {
	case s.Method == browser.RightClick || s.Method == browser.MiddleClick:
		t.Method, t.Arguments = browser.Click, []string{strings.TrimSuffix(s.Method, "Click")}
	case s.Method == browser.ScrollBy:
		t.Arguments = strings.Split(s.Argument, ",")
	case browser.TakesArgument(s.Method) || s.Method == browser.Drag:
		t.Arguments = []string{s.Argument}
	}
	return t
}

// Check refuses a teaching that cannot be done on any page.
func (t Teaching) Check(vars words.Vars) error {
	_, argument, err := t.operation()
	switch {
	case err != nil:
	case strings.TrimSpace(t.Selector) == "":
		err = errors.New("the selector is empty")
	case !slices.Contains([]string{"", match.ByName, match.ByPosition, match.ByJudgement}, t.Pick):
		err = fmt.Errorf("pick is %q; it must be name, position or judgement", t.Pick)
	default:
		err = vars.Check(argument)
	}
	if err != nil {
		return &BadCall{err}
	}
	return nil
}

// taught waits for the elements of a teaching, and returns it as a decision.
func (p *Page) taught(ctx context.Context, call Call, t Teaching) (d decision, err error) {
	if err := t.Check(call.Vars); err != nil {
		return d, err
	}
	d.method, d.argument, _ = t.operation()
	// An argument may give a variable's value in place of its slot.
	for _, name := range slices.Sorted(maps.Keys(call.Vars.Only(call.Instruction))) {
		if d.argument == call.Vars[name] && d.argument != "" && d.method != browser.Drag {
			d.argument = "%" + name + "%"
		}
	}
	d.pick = t.Pick
	if _, err := p.pierce(ctx); err != nil {
		return d, err
	}
	call.Ask = true // A selector that names nothing is most likely mistyped, so it is not awaited for long.
	err = p.retry(ctx, p.patience(call), func() (err error) {
		if d.element, err = p.pointedAt(ctx, t.Selector, browser.Scrolls(d.method)); err == nil && d.method == browser.Drag {
			d.onto, err = p.pointedAt(ctx, d.argument, true)
		}
		return err
	})
	if d.method == browser.Drag {
		d.argument = ""
	}
	if said := words.Unslotted(call.Instruction); d.pick == "" {
		if d.pick = match.ByName; words.AsksPlace(said) && !words.Has(said, d.element.Name) {
			d.pick = match.ByPosition
		}
	}
	return d, err
}

// Perform does an operation with no instruction, and learns nothing. If seen is not nil, it is what the selectors named
// when they were given out: it is found again wherever it now is, and no other element stands in for it.
func (p *Page) Perform(ctx context.Context, act Act, t Teaching, seen *match.Candidate) (Acted, error) {
	if seen != nil {
		if err := p.retry(ctx, p.patience(Call{Ask: true, Patience: act.Patience}), func() (err error) {
			t.Selector, err = p.findAgain(ctx, *seen)
			return err
		}); err != nil {
			return Acted{}, err
		}
	}
	d, err := p.taught(ctx, act.Call, t)
	if err != nil {
		return Acted{}, err
	}
	if seen != nil && !seen.Like(d.element) {
		return Acted{}, &Miss{Reason: fmt.Sprintf("the %s has moved", seen)}
	}
	d.answer, act.Ask = act.Answer, true
	return p.operate(ctx, act, d)
}

// findAgain returns the selector that an element has now.
func (p *Page) findAgain(ctx context.Context, seen match.Candidate) (string, error) {
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	pool, err := p.Driver.Reader.Search(ctx, seen.LookAlikes())
	if err != nil {
		return "", err
	}
	pool = slices.DeleteFunc(pool, func(c match.Candidate) bool { return !seen.Like(c) })
	if i := slices.IndexFunc(pool, func(c match.Candidate) bool { return c.Handle == seen.Handle }); i >= 0 {
		pool = pool[i : i+1]
	}
	if len(pool) != 1 {
		return "", &Miss{Reason: fmt.Sprintf("the selector was observed for the %s, and the page now has %d such", seen, len(pool))}
	}
	return p.Driver.Selectors.Selector(ctx, pool[0])
}
