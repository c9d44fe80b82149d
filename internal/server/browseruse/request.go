package browseruse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/server/httpapi"
	"github.com/rote/rote/internal/store"
)

// Problem is the body of every error.
type Problem struct {
	status int
	Detail string `json:"detail" doc:"What is wrong"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus returns the HTTP status.
func (p *Problem) GetStatus() int { return p.status }

func refuse(status int, format string, arguments ...any) error {
	return &Problem{status, fmt.Sprintf(format, arguments...)}
}

func init() {
	// The library's own errors would repeat the value that they are about, which may be a secret.
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		for i, cause := range causes[:min(len(causes), 5)] {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				message += map[bool]string{true: ": ", false: "; "}[i == 0] + strings.TrimPrefix(detail.Location+": ", "body.") + detail.Message
			}
		}
		return &Problem{status, message}
	}
}

// problemOf answers for another project's things as for those that do not exist. It keeps the server's faults to its log.
func (a *API) problemOf(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	switch status, why := httpapi.Fault(err); {
	case status != 0:
		a.Watch.Log.Error(err.Error())
		return &Problem{status, why}
	case errors.Is(err, store.ErrNotFound):
		return &Problem{http.StatusNotFound, strings.Replace(err.Error(), store.ErrNotFound.Error(), "there is none with this id", 1)}
	case errors.Is(err, store.ErrFull):
		return &Problem{http.StatusRequestEntityTooLarge, err.Error()}
	case !errors.Is(err, context.Canceled):
		a.Watch.Log.Error(err.Error())
	}
	return &Problem{http.StatusInternalServerError, "the server has failed; its log says why"}
}

func (p *Problem) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(p.status)
	_, _ = w.Write(schema.Encode(p)) // A caller who has gone needs no answer.
}

// answering serves a handler that has written nothing if it returns an error.
func (a *API) answering(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			a.problemOf(err).write(w)
		}
	}
}

// withKey admits a caller who has a project's key.
func (a *API) withKey(routes *http.ServeMux) http.HandlerFunc {
	return a.answering(func(w http.ResponseWriter, r *http.Request) error {
		project, err := a.ProjectOf(r.Context(), cmp.Or(r.Header.Get(keyHeader), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")))
		if err != nil {
			return err
		} else if project == "" {
			return refuse(http.StatusUnauthorized, "the header %s must hold a key of this server", keyHeader)
		}
		body, err := normalise(w, r)
		if err != nil {
			return err
		}
		if answered, err := a.passOn(w, r, project, body); answered || err != nil {
			return err
		}
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		routes.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller{project: project, request: r})))
		return nil
	})
}

var snake = regexp.MustCompile(`_[a-z]`)

func camelCase(name string) string {
	return snake.ReplaceAllStringFunc(name, func(found string) string { return strings.ToUpper(found[1:]) })
}

// normalise gives a request the one spelling that the routes know. The SDKs differ, and Python's passes on what it
// does not know as it is. A body may also be missing, or lack its type. It returns the body, which it has read.
func normalise(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	query := url.Values{}
	for name, values := range r.URL.Query() {
		if name = camelCase(name); name == "page" {
			name = "pageNumber"
		}
		query[name] = append(query[name], values...)
	}
	r.URL.RawQuery = query.Encode()
	if r.Method != http.MethodPost && r.Method != http.MethodPatch {
		return nil, nil
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(httpapi.BodyTime))
	body, err := []byte(nil), error(&http.MaxBytesError{})
	if r.ContentLength <= httpapi.MaxBody {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, httpapi.MaxBody))
	}
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d MiB", httpapi.MaxBody>>20)
	} else if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body cannot be read: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	value, err := schema.Decode([]byte(cmp.Or(string(bytes.TrimSpace(body)), "{}")))
	fields, isObject := value.(schema.Object)
	if err != nil || !isObject && value != nil {
		return nil, refuse(http.StatusUnprocessableEntity, "the body is not a JSON object: %v", cmp.Or(err, errors.New("it is another kind of value")))
	}
	for i := range fields {
		fields[i].Key = camelCase(fields[i].Key)
	}
	r.Header.Set("Content-Type", "application/json")
	return schema.Encode(fields), nil
}

func cutPattern(pattern string) (method, path string) {
	method, path, _ = strings.Cut(pattern, " ")
	return method, path
}

// ByID is the input of a route for one thing.
type ByID struct {
	ID string `path:"id" format:"uuid"`
}

// Paging is the input of a list.
type Paging struct {
	Number int `query:"pageNumber" default:"1" minimum:"1" maximum:"1000000" doc:"Also spelt page"`
	Size   int `query:"pageSize" minimum:"1" maximum:"100" doc:"By default 10, and for sessions 20"`
}

func (p Paging) size() int { return cmp.Or(p.Size, 10) }
func (p Paging) skip() int { return (p.Number - 1) * p.size() }

// Page is a part of a list.
type Page[T any] struct {
	Items      []T `json:"items" nullable:"false"`
	TotalItems int `json:"totalItems"`
	PageNumber int `json:"pageNumber"`
	PageSize   int `json:"pageSize"`
}

func pageOf[T any](all []T, p Paging) Page[T] {
	return Page[T]{append([]T{}, all[min(p.skip(), len(all)):min(p.skip()+p.size(), len(all))]...), len(all), p.Number, p.size()}
}

func timeOf(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }

func now() time.Time { return timeOf(time.Now().UnixMilli()) }

// optional returns nil for the zero value.
func optional[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func valueOf[T any](pointer *T) T { return *cmp.Or(pointer, new(T)) }
