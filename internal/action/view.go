package action

import (
	"context"
	"maps"
	"strings"

	"github.com/rote/rote/internal/action/view"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

// View describes the current tab. Of a page that is too long it keeps what has most to do with the topic, and
// before all else the lines that have the sought words.
func (p *Page) View(ctx context.Context, topic, sought string) (*view.View, error) {
	return p.view(ctx, Scope{}, topic, sought, p.Secrets.Mask)
}

// viewFor is the View that a model needs to decide on a call.
func (p *Page) viewFor(ctx context.Context, call Call, topic string) (*view.View, error) {
	if !call.HideValues {
		return p.view(ctx, call.Scope, call.Vars.Fill(call.Instruction)+topic, "", p.Secrets.Mask)
	}
	// A short value is hidden only as a whole word, since it stands in many others by chance. A whole text is not sought
	// in its encoded forms.
	long := maps.Clone(call.Vars)
	maps.DeleteFunc(long, func(_, value string) bool { return len(value) < 6 || len(value) > 256 })
	encoded := secret.NewSet(long)
	var tags []string
	for name := range call.Vars {
		tags = append(tags, secret.Tag(name), "%"+name+"%")
	}
	slots := strings.NewReplacer(tags...)
	return p.view(ctx, call.Scope, call.Instruction+topic, strings.Join(words.Slots(call.Instruction), " "), func(text string) string {
		return slots.Replace(encoded.Mask(p.Secrets.Mask(call.Vars.Slot(text))))
	})
}

func (p *Page) view(ctx context.Context, scope Scope, topic, sought string, mask func(string) string) (*view.View, error) {
	page, err := p.wholeSnapshot(ctx, scope, true)
	if err != nil {
		return nil, err
	}
	budget := view.LargeBudget
	if p.Model.Small() {
		budget = view.SmallBudget
	}
	return view.New(page, view.Options{Topic: topic, Sought: sought, Budget: budget, Mask: mask}), nil
}

// wholeSnapshot is a Snapshot to learn from. It looks into closed shadow roots, and waits for its scope to appear.
func (p *Page) wholeSnapshot(ctx context.Context, scope Scope, controls bool) (page *dom.Page, err error) {
	err = p.retry(ctx, p.patience(Call{Ask: true}), func() error {
		closed, err := p.pierce(ctx)
		if err == nil {
			page, err = p.Snapshot(ctx, scope, controls)
		}
		if err == nil {
			page.Closed = closed
		}
		return err
	})
	return page, err
}

// Text returns all the text in a scope, a line for each block or row.
func (p *Page) Text(ctx context.Context, scope Scope) (string, error) {
	page, err := p.wholeSnapshot(ctx, scope, true)
	if err != nil {
		return "", err
	}
	return view.Text(page), nil
}
