package browseruse

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

// maxSecrets bounds a task's sensitive data, in bytes.
const maxSecrets = 16 << 10

// Screen is the size of a browser's pages.
type Screen struct {
	Width  *int `json:"browserScreenWidth,omitempty" nullable:"true" minimum:"1" maximum:"8192"`
	Height *int `json:"browserScreenHeight,omitempty" nullable:"true" minimum:"1" maximum:"8192"`
}

func (s Screen) window() (browser.Window, error) {
	if (s.Width == nil) != (s.Height == nil) {
		return browser.Window{}, invalid("give both browserScreenWidth and browserScreenHeight, or neither")
	}
	return browser.Window{Width: valueOf(s.Width), Height: valueOf(s.Height)}, nil
}

func invalid(format string, arguments ...any) error {
	return refuse(http.StatusUnprocessableEntity, format, arguments...)
}

// RunRequest starts a session, or gives an idle one its next task.
type RunRequest struct {
	_ struct{} `additionalProperties:"true"`

	Task      *string `json:"task,omitempty" nullable:"true" doc:"With none, the session is idle"`
	SessionID *string `json:"sessionId,omitempty" nullable:"true" format:"uuid" doc:"An idle session, whose agent then does the task with no script"`
	KeepAlive bool    `json:"keepAlive,omitempty" doc:"After the task the session is idle, and keeps its page"`

	WorkspaceID *string `json:"workspaceId,omitempty" nullable:"true" format:"uuid"`
	ProfileID   *string `json:"profileId,omitempty" nullable:"true" format:"uuid"`
	CacheScript *bool   `json:"cacheScript,omitempty" nullable:"true" doc:"By default, scripts are used for a task with @{{brackets}} and a workspace"`
	AutoHeal    *bool   `json:"autoHeal,omitempty" nullable:"true" doc:"By default true"`

	OutputSchema    Document            `json:"outputSchema,omitempty"`
	SensitiveData   map[string]string   `json:"sensitiveData,omitempty"`
	MaxCostUSD      Dollars             `json:"maxCostUsd,omitempty"`
	EnableRecording bool                `json:"enableRecording,omitempty"`
	SecretDomains   map[string][]string `json:"secretDomains,omitempty" doc:"Rote's own: the domains to which keys of sensitiveData are bound"`
	KeepBrowser     bool                `json:"keepBrowser,omitempty" doc:"Rote's own: use the browser even where one request would do"`
	Screen
}

// Document is a JSON object as it was written.
type Document []byte

// UnmarshalJSON takes null for none.
func (d *Document) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*d = slices.Clone(data)
	}
	return nil
}

// MarshalJSON writes none as null.
func (d Document) MarshalJSON() ([]byte, error) { return json.RawMessage(d).MarshalJSON() }

// Schema describes it.
func (Document) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Nullable: true, AdditionalProperties: true, Description: "A JSON schema that the output must fit"}
}

// Dollars is an amount that may be written as a number or as a string.
type Dollars float64

// UnmarshalJSON refuses what is not above 0.
func (d *Dollars) UnmarshalJSON(data []byte) error {
	amount, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if string(data) != "null" && (err != nil || !(amount > 0 && amount <= 1e6)) {
		return errors.New("maxCostUsd must be a number of dollars above 0 and up to a million")
	}
	*d = Dollars(amount)
	return nil
}

// Schema describes it.
func (Dollars) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Description: "For each task; by default 2", AnyOf: []*huma.Schema{{Type: huma.TypeNumber, Nullable: true}, {Type: huma.TypeString}}}
}

// decimal writes an amount as the SDKs want it: in a string, with no exponent.
func decimal(amount float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(amount, 'f', 10, 64), "0"), ".")
}

// lacks says why Rote does not honour some of upstream's options.
var lacks = map[string]string{
	"model": "the server's ROTE_MODEL does the task", "thinkingLevel": "the server chooses how its model thinks",
	"useOwnKey": "the server's own keys are used", "proxyCountryCode": "Rote has no proxies", "customProxy": "Rote has no proxies",
	"agentmail": "Rote has no mail", "skills": "Rote has no skills", "enableScheduledTasks": "Rote schedules nothing",
	"codeMode": "the output is the result alone, and the script is in the workspace", "solveCaptchas": "Rote solves no captchas",
	"extensionIds": "Rote has no extensions", "pdfRendererEnabled": "a PDF is downloaded",
}

// unhonoured names each option that is set in a body and that a request's type has no field for.
func unhonoured[T any](body []byte) (notes []string) {
	var known []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known = append(known, name)
	}
	value, _ := schema.Decode(body)
	fields, _ := value.(schema.Object)
	for _, field := range fields {
		if off := slices.Contains([]string{"null", "false", "[]"}, string(schema.Encode(field.Value))); !off && !slices.Contains(known, field.Key) && len(notes) < 20 {
			why, ok := lacks[field.Key]
			if !ok {
				why = "Rote has no such option"
			}
			notes = append(notes, fmt.Sprintf("%s is not honoured: %s", words.Shorten(field.Key, 60), why))
		}
	}
	return notes
}

// job is a task that has been accepted.
type job struct {
	run       engine.Request
	keepAlive bool
	notes     []string
}

// jobOf checks a request. What it leaves out is as the session has it.
func (a *API) jobOf(c caller, request RunRequest, inherited engine.Request) (j job, err error) {
	j = job{run: inherited, keepAlive: request.KeepAlive}
	j.run.Project, j.run.Model, j.run.Schema = c.project, a.Engine.Model, json.RawMessage(request.OutputSchema)
	j.run.Record, j.run.KeepBrowser = inherited.Record || request.EnableRecording, request.KeepBrowser
	if request.WorkspaceID != nil {
		if j.run.OpenWorkspace, _, err = a.store.WorkspaceByID(c, c.project, *request.WorkspaceID); err != nil {
			return j, fmt.Errorf("workspaceId: %w", err)
		}
	}
	if request.SessionID == nil {
		if j.run.Window, err = request.window(); err != nil {
			return j, err
		}
		if j.run.Profile, err = a.useProfile(c, request.ProfileID); err != nil {
			return j, err
		}
	} else if request.ProfileID != nil || request.Width != nil || request.Height != nil {
		j.notes = append(j.notes, "profileId and the screen's size are not honoured: a session keeps those that it began with")
	}
	if err := j.takeLimits(request); err != nil || request.Task == nil {
		return j, err
	}
	cache := request.CacheScript
	switch {
	case request.SessionID != nil:
		if cache = new(false); valueOf(request.CacheScript) {
			j.notes = append(j.notes, "cacheScript is not honoured: a follow-up is done by the agent")
		}
	case valueOf(cache) && request.WorkspaceID == nil:
		return j, invalid("cacheScript needs a workspaceId, since the script is kept in a workspace")
	case request.WorkspaceID == nil || cache == nil && !strings.Contains(*request.Task, "}}"):
		cache = new(false)
	}
	j.run.Cache = cache
	if err := j.run.SetTask(*request.Task); err != nil {
		return j, invalid("%v", err)
	}
	j.run.NoHeal = request.AutoHeal != nil && !*request.AutoHeal
	return j, nil
}

// takeLimits takes what bounds a run: its schema, its secrets and its cost.
func (j *job) takeLimits(request RunRequest) error {
	if request.OutputSchema != nil {
		if _, err := schema.Parse(request.OutputSchema); err != nil {
			return invalid("outputSchema: %v", err)
		}
	}
	// The session's page may still show the old value, which must stay masked.
	for name, value := range request.SensitiveData {
		if old, ok := j.run.Secrets[name]; ok && old != value {
			return invalid("sensitiveData: the session has another value for %q; give the new one another name", name)
		}
	}
	j.run.Secrets, j.run.SecretDomains = merged(j.run.Secrets, request.SensitiveData), merged(j.run.SecretDomains, request.SecretDomains)
	if len(schema.Encode(j.run.Secrets))+len(schema.Encode(j.run.SecretDomains)) > maxSecrets {
		return invalid("sensitiveData is larger than the limit of %d KiB", maxSecrets>>10)
	}
	if err := secret.NewSet(j.run.Secrets).Bind(j.run.SecretDomains); err != nil {
		return invalid("secretDomains: %v", err)
	}
	if model := j.run.Model; request.MaxCostUSD > 0 && model != nil && model.Price == nil {
		j.notes = append(j.notes, fmt.Sprintf("maxCostUsd is not honoured: the price of %s is unknown", model.Name))
	} else if request.MaxCostUSD > 0 {
		j.run.MaxCostUSD = float64(request.MaxCostUSD)
	}
	return nil
}

func merged[V any](old, given map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, old)
	maps.Copy(all, given)
	return all
}
