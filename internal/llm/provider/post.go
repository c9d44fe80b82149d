package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/rote/rote/internal/schema"
)

// Bounds on one request to a model.
const (
	retries      = 4 // after a rate limit or an outage
	longestPause = time.Minute
	longestCall  = 15 * time.Minute
	largestReply = 16 << 20
)

var client = &retryablehttp.Client{
	HTTPClient: &http.Client{Timeout: longestCall},
	RetryMax:   retries, RetryWaitMin: 500 * time.Millisecond, RetryWaitMax: 8 * time.Second,
	CheckRetry: retryablehttp.DefaultRetryPolicy, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	Backoff: func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
		return min(retryablehttp.DefaultBackoff(least, most, attempt, response), longestPause)
	},
}

type object = map[string]any

// endpoint is where a provider answers.
type endpoint struct {
	url, key string
	keyName  string // the setting that must hold a key; "" if the server may need none
}

// post sends JSON to a path below the endpoint, and decodes the answer into reply.
func (e endpoint) post(ctx context.Context, path string, header map[string]string, body object, reply any) error {
	if e.key == "" && e.keyName != "" {
		return fmt.Errorf("%s is not set", e.keyName)
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(e.url, "/")+path, []byte(schema.Encode(body)))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	for name, value := range header {
		request.Header.Set(name, value)
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, largestReply))
	if response.StatusCode != http.StatusOK {
		return explain(response.StatusCode, answer)
	}
	if err == nil {
		err = json.Unmarshal(answer, reply)
	}
	if err != nil {
		return fmt.Errorf("the provider's answer cannot be read: %w", err)
	}
	return nil
}

// explain names the cause of an HTTP error that is left after the retries.
func explain(status int, answer []byte) error {
	cause := fmt.Sprintf("the request was rejected with status %d", status)
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		cause = "the API key was refused"
	case status == http.StatusNotFound:
		cause = "no such model or address"
	case status == http.StatusTooManyRequests:
		cause = "rate limited, and retrying did not help"
	case status >= http.StatusInternalServerError:
		cause = fmt.Sprintf("the provider is failing with status %d, and retrying did not help", status)
	}
	var body struct{ Error struct{ Message string } }
	// Google puts the object in a list. Without any, the status still names the cause.
	if _ = json.Unmarshal([]byte(strings.Trim(string(answer), "[] \n")), &body); body.Error.Message == "" {
		return errors.New(cause)
	}
	return fmt.Errorf("%s: %s", cause, body.Error.Message)
}
