package cache

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/recipe"
	"github.com/rote/rote/internal/schema"
)

// anywhere is the route of a recipe that holds on any site.
const anywhere = "*"

// Extracted is the outcome of an extraction.
type Extracted struct {
	Outcome
	Value json.RawMessage // null if it failed
}

// Extract reads values that fit a JSON schema. Teach, if not nil, is the JSON value that the page has now.
func (p *Page) Extract(ctx context.Context, call Call, document, teach json.RawMessage) (Extracted, error) {
	out := Extracted{Value: json.RawMessage("null")}
	if err := call.check(teach != nil); err != nil {
		return out, err
	}
	request, err := extraction(document, teach)
	if err != nil {
		return out, &action.BadCall{Cause: err}
	}
	j := p.begin("extract", call)
	// The order of the properties is a part of the schema, since results keep it.
	canonical, _ := schema.Decode(document) // It has been parsed.
	j.schema, j.taught = string(schema.Encode(canonical)), teach != nil

	all := j.find(ctx, []string{j.key(), j.hash(anywhere)}, []string{j.family()})
	j.entries = j.closest(all)
	if request.Call = j.call(); len(j.entries) > 0 && j.entries[0].Agreed >= j.Threshold {
		request.Recipes = []*recipe.Recipe{j.entries[0].Recipe}
	}
	var kept *entry
	if !j.Bypass {
		request.Otherwise = func(page *dom.Page) (any, bool) {
			found := j.find(ctx, []string{j.sourceKey(page)}, nil)
			if len(found) == 0 || found[0].Agreed < j.Threshold {
				return nil, false
			}
			value, err := schema.Decode(found[0].Value)
			if err == nil && request.Schema.Check(found[0].Value) == nil {
				kept = &found[0]
			}
			return value, kept != nil
		}
	}
	extracted, err := j.page.Extract(ctx, request)
	switch {
	case err != nil:
	case kept != nil:
		j.hit(*kept, "the text that the value came from is unchanged")
	case extracted.Example == nil:
		j.hit(j.entries[0], "the recipe's rules agree")
	default:
		j.learnRecipe(ctx, extracted, all)
	}
	if err == nil {
		out.Value = schema.Encode(extracted.Value)
	}
	out.Outcome, err = j.outcome(extracted.Missed, err)
	return out, err
}

func extraction(document, teach json.RawMessage) (request action.Extract, err error) {
	request.Standalone = true
	if request.Schema, err = schema.Parse(document); err != nil || teach == nil {
		return request, err
	}
	value, err := schema.Decode(teach)
	if request.Teach = &value; err != nil {
		return request, fmt.Errorf("the value to teach is not JSON: %w", err)
	}
	return request, nil
}

// closest returns the one entry that an extraction goes by, if there is any: its key's, else the newest of its family,
// which has all that the older ones knew, else one that holds anywhere.
func (j *job) closest(all []entry) []entry {
	for _, wanted := range []func(entry) bool{
		func(e entry) bool { return e.exact && e.Route != anywhere },
		func(e entry) bool { return !e.exact },
		func(e entry) bool { return e.exact },
	} {
		for _, e := range slices.Backward(all) {
			if wanted(e) && e.Recipe != nil {
				return []entry{e}
			}
		}
	}
	return nil
}

// sourceKey is the key of a value that is served only for this very content.
func (j *job) sourceKey(page *dom.Page) string {
	return j.hash(j.route.String(), j.route.rest, recipe.Source(page, j.Vars))
}

// learnRecipe narrows what is known by an example.
func (j *job) learnRecipe(ctx context.Context, extracted action.Extracted, all []entry) {
	example, learned := *extracted.Example, extracted.Learned
	put := j.newEntry(body{Recipe: learned})
	if learned != nil && learned.Anywhere() {
		put.Key, put.Family, put.Route = j.hash(anywhere), anywhere, anywhere
	}
	var drop []string
	if len(j.entries) > 0 {
		old := j.entries[0]
		_, miss := old.Recipe.Read(example.Page, j.Vars)
		agrees := old.Recipe.Gives(example)
		switch {
		case old.Taught && !j.taught && !agrees && (miss == nil || learned == nil): // A model does not overrule a person.
			put.Recipe = nil
		case old.Route != anywhere:
			put = j.newEntry(body{Recipe: old.Recipe.Narrow(example, learned)})
			put.Taught, put.InputTokens, put.OutputTokens = old.Taught || j.taught, max(put.InputTokens, old.InputTokens), max(put.OutputTokens, old.OutputTokens)
			fallthrough
		default:
			if old.Key == put.Key {
				drop, put.Hits = append(drop, old.ID), old.Hits
			}
		}
		if agrees {
			put.Agreed = min(old.Agreed+1, corrected)
		} else if j.taught && miss == nil {
			put.Agreed = corrected
		}
	}
	for _, e := range all {
		if j.taught && !e.Taught && !e.exact && !e.Recipe.Gives(example) {
			drop = append(drop, e.ID)
		}
	}
	if put.Recipe != nil {
		j.write(ctx, put, drop, nil)
		drop = nil
	}
	if put.Recipe == nil || !put.Recipe.Gives(example) {
		j.keepValue(ctx, extracted, drop)
	}
}

// keepValue stores a value that no recipe gives, for as long as its source is unchanged.
func (j *job) keepValue(ctx context.Context, extracted action.Extracted, drop []string) {
	put := j.newEntry(body{Value: schema.Encode(extracted.Value)})
	put.Key = j.sourceKey(extracted.Page)
	put.Family = put.Key
	for _, old := range j.find(ctx, []string{put.Key}, nil) {
		if drop = append(drop, old.ID); string(old.Value) == string(put.Value) {
			put.Agreed = min(old.Agreed+1, corrected)
		} else if j.taught {
			put.Agreed = corrected
		}
	}
	if j.write(ctx, put, drop, nil); j.report.NotSaved == "" && extracted.Unexplained != nil {
		j.caveat = "; no recipe gives the value, so it is kept only while the page is unchanged: " + extracted.Unexplained.Error()
	}
}
