package browseruse

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/internal/schema"
)

// Problem is the body of every error.
type Problem struct {
	status int
	Detail string `json:"detail" doc:"What is wrong"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus returns the HTTP status.
func (p *Problem) GetStatus() int { return p.status }

func (p *Problem) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(p.status)
	_, _ = w.Write(schema.Encode(p)) // A caller who has gone needs no answer.
}

func refuse(status int, format string, arguments ...any) error {
	return &Problem{status, fmt.Sprintf(format, arguments...)}
}

func invalid(format string, arguments ...any) error {
	return refuse(http.StatusUnprocessableEntity, format, arguments...)
}

func (r router) problemOf(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	status, message := r.server.Explain(err)
	return &Problem{status, message}
}

func init() {
	// Huma's own errors would repeat the value that they are about, which may be a secret.
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		separator := ": "
		for _, cause := range causes[:min(len(causes), 5)] {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				message += separator + strings.TrimPrefix(detail.Location+": ", "body.") + detail.Message
			}
			separator = "; "
		}
		return &Problem{status, message}
	}
}
