package dashboard

import (
	"context"
	"errors"

	"github.com/rote/rote/internal/queue"
)

// once serves a form so that sending it twice, as a double click does, has the effect of sending it once. The second
// request leads where the first did, on whichever node it arrives.
//
// Each page that is shown gives its forms a new token. A form is known by that, its address and its values, so a visitor
// can still go back to a page and send other values. The handler must redirect if it has changed anything.
func (d *dashboard) once(handle func(visit) error) func(visit) error {
	return func(v visit) error {
		if v.PostForm.Get("token") == "" { // No page of the dashboard has sent this.
			return handle(v)
		}
		form := queue.Idempotency{Key: v.URL.Path + "\n" + v.PostForm.Encode()}
		first := false
		location, err := d.Queue.Once(v.Context(), v.project, form, func(ctx context.Context) (string, error) {
			first = true
			v.Request = v.WithContext(ctx)
			err := handle(v)
			return v.w.Header().Get("Location"), err
		})
		if _, refused := errors.AsType[*queue.Refusal](err); refused {
			return d.refusalOf(err)
		}
		if err != nil || first {
			return err
		}
		return v.redirect(location)
	}
}
