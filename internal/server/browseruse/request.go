package browseruse

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/server/httpapi"
)

var snake = regexp.MustCompile(`_[a-z]`)

func camelCase(name string) string {
	return snake.ReplaceAllStringFunc(name, func(found string) string { return strings.ToUpper(found[1:]) })
}

// normalise gives a request's query and body the camelCase names that the routes know, and returns the body, which it has
// read. The SDKs differ in their spelling, and Python's passes on options that it does not know as they were written. A
// body may also be missing, or have no Content-Type.
func normalise(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	query := url.Values{}
	for name, values := range r.URL.Query() {
		name = camelCase(name)
		if name == "page" {
			name = "pageNumber"
		}
		query[name] = append(query[name], values...)
	}
	r.URL.RawQuery = query.Encode()
	if r.Method != http.MethodPost && r.Method != http.MethodPatch {
		return nil, nil
	}
	body, err := readBody(w, r)
	if err != nil {
		return nil, err
	}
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

var errLargeBody = refuse(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d MiB", httpapi.MaxBody>>20)

// readBody reads a request's body, within the limits on its size and time.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(httpapi.BodyTime))
	if r.ContentLength > httpapi.MaxBody {
		return nil, errLargeBody
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, httpapi.MaxBody))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, errLargeBody
	}
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body cannot be read: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	return body, nil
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
	from := min(p.skip(), len(all))
	to := min(from+p.size(), len(all))
	return Page[T]{append([]T{}, all[from:to]...), len(all), p.Number, p.size()}
}

func timeOf(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }

// optional returns nil for the zero value.
func optional[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// valueOf returns the zero value for nil.
func valueOf[T any](pointer *T) T { return *cmp.Or(pointer, new(T)) }
