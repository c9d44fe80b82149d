package script

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/template"
)

// Bounds on a fetch.
const (
	maxReply     = 32 << 20 // bytes
	maxRedirects = 10
)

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
	asked := browser.Request{Method: call.Method, URL: request.URL.String(), Body: string(call.Body)}
	if err := h.permit(request); err != nil {
		return nil, err
	}
	if err := h.before(ctx, call, action.Move{}, false); err != nil {
		return nil, err
	}
	if err := h.screen(asked); err != nil {
		return nil, err
	}
	var sent []browser.Request
	if !browser.Reads(call.Method) {
		sent = append(sent, asked)
		if err := h.gate(ctx, asked); err != nil {
			return nil, err
		}
	}
	reply, status, err := h.send(bounded, request, call.isWrite())
	h.mu.Lock()
	call.status, call.Touched = status, status != notSent && (len(sent) > 0 || call.isWrite())
	call.Write = call.Touched && (call.isWrite() || err != nil)
	h.mu.Unlock()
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
		return nil, &action.BadCall{Cause: err}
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
	return request, nil
}

// permit keeps a request from taking a secret out of its domains.
func (h *Host) permit(request *http.Request) error {
	text := fmt.Sprintln(request.URL, request.Header)
	if request.GetBody != nil && request.Body != nil && request.Body != http.NoBody {
		body, _ := request.GetBody() // It is in memory.
		content, _ := io.ReadAll(body)
		text += string(content)
	}
	return h.env.Secrets.Permit(request.URL.String(), text)
}

// send makes a request with the run's cookies. The status is that of the first answer, before any redirect.
func (h *Host) send(ctx context.Context, request *http.Request, write bool) (reply *Reply, status int, err error) {
	if h.client == nil {
		transport := &http.Transport{DialContext: h.env.Dial, ForceAttemptHTTP2: true}
		if h.env.Dial == nil {
			transport.Proxy = http.ProxyFromEnvironment
		}
		h.client = &http.Client{Jar: &h.jar, Transport: transport}
	}
	// Go's transport sends some requests again if a connection that it has used before breaks.
	if write || !browser.Reads(request.Method) {
		h.client.CloseIdleConnections()
	}
	h.client.CheckRedirect = func(next *http.Request, before []*http.Request) error {
		if status = cmp.Or(status, next.Response.StatusCode); len(before) >= maxRedirects {
			return fmt.Errorf("stopped after %d redirects", maxRedirects)
		}
		next.Header.Del("Referer")
		return h.permit(next)
	}
	if h.jar.Set = nil; h.page != nil {
		if h.jar.State.Cookies, err = h.session.Storage.Cookies(ctx); err != nil {
			return nil, notSent, err
		}
	}
	connected := false
	response, err := h.client.Do(request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected = true }})))
	if err == nil {
		status = cmp.Or(status, response.StatusCode)
		reply, err = replyOf(response)
	} else if !connected {
		status = notSent
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		return nil, status, &browser.Failure{Cause: err}
	}
	if h.page != nil {
		err = h.session.Storage.SetCookies(ctx, h.jar.Set)
	}
	return reply, status, err
}

func replyOf(response *http.Response) (_ *Reply, err error) {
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
