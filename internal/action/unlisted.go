package action

import (
	"context"
	"slices"

	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/words"
)

// MissingValue returns the value for which a step has missed, if the page has the step's list as ever and that value nowhere.
// Such a page has not changed, so there is nothing to heal. Otherwise it returns "".
func (p *Page) MissingValue(ctx context.Context, vars words.Vars, moves []Move, recipes []*recipe.Recipe) string {
	page, err := p.Snapshot(ctx, Scope{}, false)
	if err != nil || recipe.HasNextPage(page) {
		return ""
	}
	var names []string
	for _, known := range recipes {
		names = append(names, known.RowsOn(page, vars)...)
	}
	ctx, cancel := p.WithTimeout(ctx)
	defer cancel()
	for _, move := range moves {
		query := move.Target.Query(vars)
		if query.Nearby == nil {
			continue
		}
		query.Nearby = nil
		pool, _ := p.Driver.Reader.Search(ctx, query)
		for _, anchor := range move.Target.Anchors {
			inRow := func(c match.Candidate) bool {
				return slices.ContainsFunc(c.Facts, func(fact match.Fact) bool { return fact.Kind == match.Row && fact.Key == anchor.Key })
			}
			if anchor.Kind == match.Row && slices.ContainsFunc(pool, inRow) {
				names = append(names, words.Slots(anchor.Text)...)
			}
		}
	}
	for _, name := range names {
		if value := vars[name]; value != "" && !words.Has(page.Root.Text(), value) {
			return value
		}
	}
	return ""
}
