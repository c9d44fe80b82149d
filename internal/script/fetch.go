package script

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/template"
)

// maxReply bounds the body of a fetch, in bytes.
const maxReply = 32 << 20

// Reply is what a fetch returns to Python.
type Reply struct {
	Status  int               `json:"status"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"` // under lower-case names
	Charset string            `json:"charset"`
	Body    []byte            `json:"body"`
}

func (h *Host) fetch(ctx context.Context, call *Call) (*Reply, error) {
	bounded, cancel := context.WithTimeoutCause(ctx, h.env.StepTimeout, fmt.Errorf("timed out after %s", h.env.StepTimeout))
	defer cancel()
	request, err := h.request(bounded, call)
	if err != nil {
		return nil, err
	}
	if err := h.before(ctx, call, false); err != nil {
		return nil, err
	}
	var sent []browser.Request
	if !browser.Reads(call.Method) {
		sent = append(sent, browser.Request{Method: call.Method, URL: call.URL, Body: string(call.Body)})
		if err := h.gate(ctx, sent[0]); err != nil {
			return nil, err
		}
	}
	reply, err := h.send(request)
	call.Touched, call.Write = len(sent) > 0 || call.isWrite(), call.isWrite() || err != nil && len(sent) > 0
	if err != nil {
		return nil, fmt.Errorf("fetch %s: %w", call.URL, err)
	}
	if h.lesson != nil {
		err = h.classify(ctx, call, sent)
	}
	return reply, err
}

func (h *Host) request(ctx context.Context, call *Call) (*http.Request, error) {
	address, err := browser.Address(h.reveal(call.URL, template.Quoted.Apply))
	if err != nil {
		return nil, err
	}
	escape := map[string]func(string) string{
		"application/x-www-form-urlencoded": template.Quoted.Apply,
		"application/json":                  func(text string) string { quoted := schema.Encode(text); return string(quoted[1 : len(quoted)-1]) },
	}[call.Kind]
	request, err := http.NewRequestWithContext(ctx, call.Method, address, bytes.NewReader([]byte(h.reveal(string(call.Body), escape))))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "Rote")
	if call.Kind != "" {
		request.Header.Set("Content-Type", call.Kind)
	}
	for name, value := range call.Headers {
		request.Header.Set(name, h.reveal(value, nil))
	}
	// With a body that it cannot read again, Go's transport never resends a request by itself.
	if !browser.Reads(call.Method) && (request.Header.Get("Idempotency-Key") != "" || request.Header.Get("X-Idempotency-Key") != "") {
		request.GetBody = nil
	}
	return request, nil
}

func (h *Host) send(request *http.Request) (*Reply, error) {
	if h.client == nil {
		jar, err := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List})
		if err != nil {
			return nil, err
		}
		transport := &http.Transport{DialContext: h.env.Dial, ForceAttemptHTTP2: true}
		if h.env.Dial == nil {
			transport.Proxy = http.ProxyFromEnvironment
		}
		h.client = &http.Client{Jar: jar, Transport: transport}
	}
	response, err := h.client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply := &Reply{Status: response.StatusCode, URL: response.Request.URL.String(), Headers: map[string]string{}}
	if reply.Body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1)); err != nil {
		return nil, err
	}
	if len(reply.Body) > maxReply {
		return nil, fmt.Errorf("the reply is larger than the limit of %d MiB", maxReply>>20)
	}
	for name, values := range response.Header {
		reply.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	_, details, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	reply.Charset = details["charset"]
	return reply, nil
}
