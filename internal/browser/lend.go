package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

// maxUnread is how many messages a client may leave unread. Then it is cut off, so that it cannot hold up the browser.
const maxUnread = 20000

// The codes with which Chromium itself refuses a command.
const (
	codeServerError     = -32000
	codeSessionNotFound = -32001
)

// Client is someone else's DevTools connection to a browser. It runs over Rote's own, so the browser opens no port,
// and every command is checked by permit.
type Client struct {
	browser *Browser
	root    target.SessionID // The DevTools session that stands for the browser.
	unread  chan []byte
	gone    chan struct{}
	cutOff  func()
	closing sync.Once

	barred map[target.SessionID]bool // The sessions of targets that show no web page. conn.mu guards it.
}

// Lend connects a client to a browser that was launched to be Lent. The caller must Close the client.
func (b *Browser) Lend(ctx context.Context) (*Client, error) {
	attached, err := ask(ctx, b.root(), target.AttachToBrowserTarget, cdp.Empty{})
	if err != nil {
		return nil, err
	}
	c := &Client{
		browser: b,
		root:    attached.SessionID,
		unread:  make(chan []byte, maxUnread),
		gone:    make(chan struct{}),
		barred:  map[target.SessionID]bool{},
	}
	c.cutOff = sync.OnceFunc(func() { close(c.gone) })
	b.conn.mu.Lock()
	b.conn.clients[c.root] = c
	b.conn.mu.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.clients++
	return c, nil
}

// Close disconnects the client. The browser and its tabs stay.
func (c *Client) Close() {
	c.closing.Do(func() {
		c.cutOff()
		b := c.browser
		// This fails only if the browser has gone.
		_ = send(b.root(), target.DetachFromTarget, target.DetachFromTargetParams{SessionID: c.root}).wait(context.Background())
		b.conn.mu.Lock()
		maps.DeleteFunc(b.conn.clients, func(_ target.SessionID, owner *Client) bool { return owner == c })
		b.conn.mu.Unlock()
		b.mu.Lock()
		defer b.mu.Unlock()
		b.clients--
	})
}

// Receive returns the browser's next message for the client.
func (c *Client) Receive(ctx context.Context) ([]byte, error) {
	select {
	case message := <-c.unread:
		return message, nil
	case <-c.gone:
		return nil, errors.New("the client was cut off")
	case <-c.browser.conn.done:
		return nil, ErrGone
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Send passes a client's command to the browser, or answers it with a refusal.
func (c *Client) Send(data []byte) error {
	var command struct {
		ID        int64
		SessionID target.SessionID
		Method    string
		Params    jsonObject
	}
	if err := json.Unmarshal(data, &command); err != nil {
		return err
	}
	message := &cdproto.Message{ID: command.ID, SessionID: cmp.Or(command.SessionID, c.root)}
	conn := c.browser.conn
	conn.mu.Lock()
	ownSession := conn.clients[message.SessionID] == c
	barred := c.barred[command.SessionID]
	conn.mu.Unlock()
	err := permit(command.Method, command.Params)
	switch {
	case !ownSession:
		message.Error = &cdproto.Error{Code: codeSessionNotFound, Message: "Session with given id not found."}
	case errors.Is(err, errIgnored):
		message.Result = []byte("{}")
	case err != nil:
		message.Error = &cdproto.Error{Code: codeServerError, Message: "Rote refuses " + command.Method + ": " + err.Error()}
	case barred && command.Method != runtime.CommandRunIfWaitingForDebugger:
		message.Error = &cdproto.Error{Code: codeServerError, Message: "Rote lends only web pages"}
	default:
		// What was checked is encoded anew, so the browser cannot read it in another way.
		message.Method = cdproto.MethodType(command.Method)
		if command.Params != nil {
			message.Params, _ = json.Marshal(command.Params) // It was JSON a moment ago.
		}
		return conn.write(message)
	}
	c.deliver(message)
	return nil
}

// clientOf returns the client that a message of the browser's is for, or nil. It also notes the DevTools sessions that
// the client gains and loses.
func (c *conn) clientOf(message *cdproto.Message) *Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	client := c.clients[message.SessionID]
	if client == nil {
		return nil
	}
	switch message.Method {
	case cdproto.EventTargetAttachedToTarget:
		e := target.EventAttachedToTarget{TargetInfo: &target.Info{}}
		_ = json.Unmarshal(message.Params, &e)
		c.clients[e.SessionID] = client
		client.barred[e.SessionID] = !webTarget.MatchString(e.TargetInfo.URL)
	case cdproto.EventTargetDetachedFromTarget:
		var e target.EventDetachedFromTarget
		_ = json.Unmarshal(message.Params, &e)
		delete(c.clients, e.SessionID)
		delete(client.barred, e.SessionID)
	}
	return client
}

// clientMessage is a message as a client receives it. Unlike a cdproto.Message, it keeps an id of 0 and empty objects.
type clientMessage struct {
	ID        *int64             `json:"id,omitempty"`
	SessionID target.SessionID   `json:"sessionId,omitempty"`
	Method    cdproto.MethodType `json:"method,omitempty"`
	Params    json.RawMessage    `json:"params,omitempty"`
	Result    json.RawMessage    `json:"result,omitempty"`
	Error     *clientError       `json:"error,omitempty"`
}

type clientError struct {
	Code    int64  `json:"code"`
	Message string `json:"message"`
}

// deliver queues a message for the client, to which its root session looks like the browser itself.
func (c *Client) deliver(message *cdproto.Message) {
	var out clientMessage
	if message.SessionID != c.root {
		out.SessionID = message.SessionID
	}
	switch {
	case message.Method != "":
		out.Method = message.Method
		out.Params = json.RawMessage(cmp.Or(string(message.Params), "{}"))
	case message.Error != nil:
		out.ID = &message.ID
		out.Error = &clientError{Code: message.Error.Code, Message: message.Error.Message}
	default:
		out.ID = &message.ID
		out.Result = json.RawMessage(cmp.Or(string(message.Result), "{}"))
	}
	encoded, _ := json.Marshal(out) // Its parts are the browser's own JSON.
	select {
	case c.unread <- encoded:
	default:
		c.cutOff()
	}
}
