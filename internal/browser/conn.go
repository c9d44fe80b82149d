package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// conn routes DevTools messages over one of chromedp's transports. Rote does its own routing because it must set up
// each new tab and frame before that runs a line of script, and see the events of all of them in order.
type conn struct {
	transport chromedp.Transport
	onEvent   func(event *cdproto.Message) // It is called in order, and must not wait for a reply.
	done      chan struct{}                // It is closed when the connection is lost.
	received  atomic.Int64                 // The number of messages so far.

	writing sync.Mutex
	mu      sync.Mutex
	lastID  int64
	calls   map[int64]*call
	clients map[target.SessionID]*Client
}

func newConn(transport chromedp.Transport, onEvent func(event *cdproto.Message)) *conn {
	return &conn{
		transport: transport,
		onEvent:   onEvent,
		done:      make(chan struct{}),
		calls:     map[int64]*call{},
		clients:   map[target.SessionID]*Client{},
	}
}

// read routes the browser's messages until the connection is lost.
func (c *conn) read() {
	defer close(c.done)
	for {
		message := new(cdproto.Message)
		if err := c.transport.Read(context.Background(), message); err != nil {
			return
		}
		c.received.Add(1)
		if client := c.clientOf(message); client != nil {
			client.deliver(message)
		} else if message.ID == 0 {
			c.onEvent(message)
		} else if waiting := c.take(message.ID); waiting != nil {
			waiting.finish(message)
		}
	}
}

func (c *conn) write(message *cdproto.Message) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.transport.Write(context.Background(), message)
}

func (c *conn) hasUnanswered() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.calls) > 0
}

// take removes a call from the unanswered ones. It returns nil if the call is no longer among them.
func (c *conn) take(id int64) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	waiting := c.calls[id]
	delete(c.calls, id)
	return waiting
}

// abandon fails the calls to a DevTools session that has gone, which the browser will never answer.
func (c *conn) abandon(session target.SessionID, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, waiting := range c.calls {
		if waiting.to.session == session {
			delete(c.calls, id)
			waiting.reply <- reply{err: &protocolError{waiting.method, reason}}
		}
	}
}

// endpoint is where a command goes: a DevTools session, or the browser itself if session is "".
type endpoint struct {
	conn    *conn
	session target.SessionID
}

// call is a command that has been sent.
type call struct {
	to     endpoint
	id     int64
	method string
	reply  chan reply
}

type reply struct {
	result []byte
	err    error
}

// send writes a command and does not wait, so that several can be on their way at once.
func send[P, R any](to endpoint, command cdp.Command[P, R], params P) *call {
	c := to.conn
	c.mu.Lock()
	c.lastID++
	sent := &call{to: to, id: c.lastID, method: command.Method, reply: make(chan reply, 1)}
	c.calls[sent.id] = sent
	c.mu.Unlock()

	message := &cdproto.Message{ID: sent.id, SessionID: to.session, Method: cdproto.MethodType(command.Method)}
	var err error
	if _, empty := any(params).(cdp.Empty); !empty {
		message.Params, err = json.Marshal(params)
	}
	if err == nil {
		err = c.write(message)
	}
	if err != nil && c.take(sent.id) != nil {
		sent.reply <- reply{err: ErrGone}
	}
	return sent
}

// ask sends a command and waits for its result.
func ask[P, R any](ctx context.Context, to endpoint, command cdp.Command[P, R], params P) (R, error) {
	var result R
	err := send(to, command, params).decode(ctx, &result)
	return result, err
}

// post sends a command in the background and ignores its outcome. It is for event handlers, which must not wait.
func post[P, R any](to endpoint, command cdp.Command[P, R], params P) {
	go func() { _ = send(to, command, params).wait(context.Background()) }()
}

func (c *call) finish(message *cdproto.Message) {
	if message.Error != nil {
		c.reply <- reply{err: &protocolError{c.method, message.Error.Message}}
		return
	}
	c.reply <- reply{result: message.Result}
}

// wait waits for the reply and discards its result.
func (c *call) wait(ctx context.Context) error { return c.decode(ctx, nil) }

// decode waits for the reply and decodes it into result, unless that is nil.
func (c *call) decode(ctx context.Context, result any) error {
	select {
	case reply := <-c.reply:
		if reply.err != nil || result == nil {
			return reply.err
		}
		return json.Unmarshal(reply.result, result)
	case <-c.to.conn.done:
		return ErrGone
	case <-ctx.Done():
		c.to.conn.take(c.id)
		return context.Cause(ctx)
	}
}

// waitAll waits for every call, and returns the first error.
func waitAll(ctx context.Context, calls ...*call) error {
	var first error
	for _, each := range calls {
		first = cmp.Or(first, each.wait(ctx))
	}
	return first
}
