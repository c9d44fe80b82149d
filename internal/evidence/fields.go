package evidence

import (
	"io"
	"mime/multipart"
	"net/url"
	"regexp"
	"strings"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/schema"
)

// Fields are the values that a request sends, by name. The items of a list share a name, and a nested value's name is its
// path, as in "issue.labels".
type Fields map[string][]string

// bodyField is the name of a body that has no fields.
const bodyField = "(body)"

// FieldsOf returns the fields of a request's query, and of its body: JSON, multipart or a form.
func FieldsOf(request browser.Request) Fields {
	fields := Fields{}
	if address, err := url.Parse(request.URL); err == nil {
		fields.addForm(address.Query())
	}

	body := request.Body
	firstLine, _, _ := strings.Cut(body, "\r\n")
	boundary, isMultipart := strings.CutPrefix(firstLine, "--")
	form, err := url.ParseQuery(body)
	switch {
	case body == "":
	case isMultipart:
		fields.addMultipart(multipart.NewReader(strings.NewReader(body), boundary))
	case fields.addJSON("", body):
	case err == nil && formStart.MatchString(body):
		fields.addForm(form)
	default:
		fields.add(bodyField, body)
	}
	return fields
}

var formStart = regexp.MustCompile(`^[^\s=<]+=`)

func (f Fields) add(name, text string) {
	// A field may hold JSON itself.
	if !f.addJSON(name, text) {
		f[name] = append(f[name], text)
	}
}

func (f Fields) addForm(form url.Values) {
	for name, texts := range form {
		for _, text := range texts {
			f.add(name, text)
		}
	}
}

// addMultipart takes a file's name for its value.
func (f Fields) addMultipart(parts *multipart.Reader) {
	for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
		if name := part.FileName(); name != "" {
			f.add(part.FormName(), name)
			continue
		}
		content, _ := io.ReadAll(part) // Of a body that is cut off, the beginning counts.
		f.add(part.FormName(), string(content))
	}
}

// addJSON adds the leaves of an object or a list, and reports whether the text is one.
func (f Fields) addJSON(prefix, text string) bool {
	if trimmed := strings.TrimSpace(text); !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") {
		return false
	}
	value, err := schema.Decode([]byte(text))
	if err != nil {
		return false
	}
	schema.Leaves(value, func(path []any, leaf any) {
		name := prefix
		for _, step := range path {
			if key, ok := step.(string); ok {
				name = strings.TrimPrefix(name+"."+key, ".")
			}
		}
		if name == "" {
			name = bodyField
		}
		if leaf == nil {
			f.add(name, "")
		} else {
			f.add(name, schema.Text(leaf))
		}
	})
	return true
}
