package script

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/rote/rote/internal/check"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Rerun is a script that has run, with its page still open.
type Rerun struct {
	*Host
	Output json.RawMessage // also when it failed
	Err    error
}

// Run runs a script. A step that has no target or recipe yet gets one, in the file, from the model. The caller must
// Close the Rerun.
func Run(ctx context.Context, env Env, file *File) (*Rerun, error) {
	h, err := start(ctx, env, file)
	if err != nil {
		return nil, err
	}
	r := &Rerun{Host: h}
	r.Output, r.Err = h.runAll(ctx)
	return r, nil
}

// Changed reports whether the file has learned something that is worth saving.
func (r *Rerun) Changed() bool { return r.changed }

// Cures says what a model has changed in the file's steps.
func (r *Rerun) Cures() []string { return r.cures }

// Unproved reports whether the run has done a step that no run had done before it.
func (r *Rerun) Unproved() bool {
	return slices.ContainsFunc(r.calls, func(call *Call) bool { return call.step.Unproved })
}

// Passed notes that the steps which the run has done gave a good result.
func (r *Rerun) Passed() {
	for _, call := range r.calls {
		r.changed, call.step.Unproved = r.changed || call.step.Unproved, false
	}
}

// Prove reruns a file whose steps have been healed, as a Lesson's is.
func (r *Rerun) Prove(ctx context.Context) error {
	_, err := r.prove(ctx, r.file.Bytes(), r.Output, false)
	return err
}

// PageText returns what the page shows, or "" if there is none.
func (r *Rerun) PageText(ctx context.Context) string {
	if page := r.snapshot(ctx); page != nil {
		return page.Root.Text()
	}
	return ""
}

// Basis says what the result rests on. It is vouched for if the script has read items, or the page's word that it has
// none. Otherwise an empty result with the same basis is as good as one that was confirmed before.
func (h *Host) Basis() (basis string, vouched bool) {
	for _, call := range slices.Backward(h.calls) {
		reply, fetched := call.Result.(*Reply)
		switch {
		case call.Err != nil:
		case call.Name == "extract" || call.Name == "read":
			return cmp.Or(call.basis, "page"), call.vouched || !check.Result{Value: call.Result}.Empty()
		case fetched && reply != nil:
			value, _ := schema.Decode(reply.Body)
			object, _ := value.(schema.Object)
			var keys []string
			for _, member := range object {
				keys = append(keys, member.Key)
			}
			slices.Sort(keys)
			return words.Digest(append(keys, reply.Headers["content-type"], string(schema.Encode(reply.Status)))...)[:8], false
		}
	}
	return "code", false
}

// buildOf digests the kinds of element that hold a page's text. Items that have moved out of a recipe's sight add to them.
func buildOf(page *dom.Page) string {
	var kinds []string
	for _, text := range page.Root.Texts() {
		if holder := text.Parent; holder != nil && !holder.Peripheral() {
			kinds = append(kinds, holder.Tag+"."+holder.Attrs["class"])
		}
	}
	return markOf(kinds...)
}
