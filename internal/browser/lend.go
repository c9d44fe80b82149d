package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/target"
)

// backlog is how many messages a client may leave unread. Then it is cut off, so that it cannot hold up the browser.
const backlog = 20000

// Client is someone else's DevTools connection to a browser. It runs over Rote's own, so the browser opens no port,
// and every command is checked by permit.
type Client struct {
	browser *Browser
	root    string // the DevTools session that stands for the browser
	out     chan []byte
	gone    chan struct{}
	cutOff  func()
	closing sync.Once

	barred map[string]bool // the sessions of targets that show no web page; guarded by conn.mu
}

// Lend connects a client to a browser that was launched to be Lent. The caller must Close the client.
func (b *Browser) Lend(ctx context.Context) (*Client, error) {
	var attached struct{ SessionID string }
	if err := b.conn.send("", "Target.attachToBrowserTarget", nil).wait(ctx, &attached); err != nil {
		return nil, err
	}
	c := &Client{browser: b, root: attached.SessionID, out: make(chan []byte, backlog), gone: make(chan struct{}), barred: map[string]bool{}}
	c.cutOff = sync.OnceFunc(func() { close(c.gone) })
	b.conn.mu.Lock()
	b.conn.clients[c.root] = c
	b.conn.mu.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lent++
	return c, nil
}

// Close disconnects the client. The browser and its tabs stay.
func (c *Client) Close() {
	c.closing.Do(func() {
		c.cutOff()
		b := c.browser
		_ = b.conn.send("", "Target.detachFromTarget", params{"sessionId": c.root}).wait(context.Background(), nil) // The browser may have gone.
		b.conn.mu.Lock()
		for session, owner := range b.conn.clients {
			if owner == c {
				delete(b.conn.clients, session)
			}
		}
		b.conn.mu.Unlock()
		b.mu.Lock()
		defer b.mu.Unlock()
		b.lent--
	})
}

// Receive returns the browser's next message for the client.
func (c *Client) Receive(ctx context.Context) ([]byte, error) {
	select {
	case message := <-c.out:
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
	// What is checked is encoded anew, so the browser cannot read it in another way.
	var command struct {
		ID                int64
		SessionID, Method string
		Params            params
	}
	if err := json.Unmarshal(data, &command); err != nil {
		return err
	}
	message := &cdproto.Message{ID: command.ID, SessionID: target.SessionID(cmp.Or(command.SessionID, c.root))}
	conn := c.browser.conn
	conn.mu.Lock()
	own, barred := conn.clients[string(message.SessionID)] == c, c.barred[command.SessionID]
	conn.mu.Unlock()
	err := permit(command.Method, command.Params)
	switch {
	case !own:
		message.Error = &cdproto.Error{Code: -32001, Message: "Session with given id not found."}
	case errors.Is(err, errIgnored):
		message.Result = []byte("{}")
	case err != nil:
		message.Error = &cdproto.Error{Code: -32000, Message: "Rote refuses " + command.Method + ": " + err.Error()}
	case barred && command.Method != "Runtime.runIfWaitingForDebugger":
		message.Error = &cdproto.Error{Code: -32000, Message: "Rote lends only web pages"}
	default:
		if message.Method = cdproto.MethodType(command.Method); command.Params != nil {
			message.Params, _ = json.Marshal(command.Params) // It was JSON a moment ago.
		}
		conn.writing.Lock()
		defer conn.writing.Unlock()
		return conn.transport.Write(context.Background(), message)
	}
	c.deliver(message)
	return nil
}

// clientOf returns the client that a message of the browser's is for, or nil, and notes the sessions that it gains and loses.
func (c *conn) clientOf(message *cdproto.Message) *Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	client := c.clients[string(message.SessionID)]
	if client == nil || message.Method != "Target.attachedToTarget" && message.Method != "Target.detachedFromTarget" {
		return client
	}
	var e struct {
		SessionID  string
		TargetInfo struct{ URL string }
	}
	_ = json.Unmarshal(message.Params, &e)
	delete(c.clients, e.SessionID)
	delete(client.barred, e.SessionID)
	if message.Method == "Target.attachedToTarget" {
		c.clients[e.SessionID], client.barred[e.SessionID] = client, !webTarget.MatchString(e.TargetInfo.URL)
	}
	return client
}

func (c *Client) deliver(message *cdproto.Message) {
	out := params{}
	if string(message.SessionID) != c.root {
		out["sessionId"] = message.SessionID
	}
	switch {
	case message.Method != "":
		out["method"], out["params"] = message.Method, json.RawMessage(cmp.Or(string(message.Params), "{}"))
	case message.Error != nil:
		out["id"], out["error"] = message.ID, params{"code": message.Error.Code, "message": message.Error.Message}
	default:
		out["id"], out["result"] = message.ID, json.RawMessage(cmp.Or(string(message.Result), "{}"))
	}
	encoded, _ := json.Marshal(out) // Its parts are the browser's own JSON.
	select {
	case c.out <- encoded:
	default:
		c.cutOff()
	}
}
