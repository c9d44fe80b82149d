package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// ErrGone is returned once the browser has ended or its connection is lost.
var ErrGone = errors.New("the browser has ended")

// ErrCrashed is returned once a session's current tab has crashed.
var ErrCrashed = errors.New("the tab crashed")

type params = map[string]any

// conn routes DevTools messages over one of chromedp's transports. Rote does its own routing because it must set up
// each new tab and frame before that runs a line of script, and see the events of all of them in order.
type conn struct {
	transport chromedp.Transport
	onEvent   func(session, method string, data []byte) // called in order; must not wait for a reply
	done      chan struct{}
	heard     atomic.Int64 // messages so far

	writing sync.Mutex
	mu      sync.Mutex
	lastID  int64
	calls   map[int64]*call
	clients map[string]*Client // by the DevTools sessions that are theirs
}

// call is a command that has been sent.
type call struct {
	conn    *conn
	id      int64
	session string
	method  string
	reply   chan *cdproto.Message
}

func newConn(transport chromedp.Transport, onEvent func(session, method string, data []byte)) *conn {
	return &conn{transport: transport, onEvent: onEvent, done: make(chan struct{}), calls: map[int64]*call{}, clients: map[string]*Client{}}
}

func (c *conn) read() {
	defer close(c.done)
	for {
		message := new(cdproto.Message)
		if err := c.transport.Read(context.Background(), message); err != nil {
			return
		}
		c.heard.Add(1)
		if client := c.clientOf(message); client != nil {
			client.deliver(message)
		} else if message.ID == 0 {
			c.onEvent(string(message.SessionID), string(message.Method), message.Params)
		} else if waiting := c.take(message.ID); waiting != nil {
			waiting.reply <- message
		}
	}
}

func (c *conn) waiting() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.calls) > 0
}

func (c *conn) take(id int64) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	waiting := c.calls[id]
	delete(c.calls, id)
	return waiting
}

// abandon fails the calls to a session that has gone, which the browser will never answer.
func (c *conn) abandon(session, why string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, waiting := range c.calls {
		if waiting.session == session {
			delete(c.calls, id)
			waiting.reply <- &cdproto.Message{Error: &cdproto.Error{Message: why}}
		}
	}
}

// send writes a command and does not wait, so that several can be on their way at once.
func (c *conn) send(session, method string, with params) *call {
	c.mu.Lock()
	c.lastID++
	sent := &call{conn: c, id: c.lastID, session: session, method: method, reply: make(chan *cdproto.Message, 1)}
	c.calls[sent.id] = sent
	c.mu.Unlock()

	message := &cdproto.Message{ID: sent.id, SessionID: target.SessionID(session), Method: cdproto.MethodType(method)}
	var err error
	if with != nil {
		message.Params, err = json.Marshal(with)
	}
	if err == nil {
		c.writing.Lock()
		err = c.transport.Write(context.Background(), message)
		c.writing.Unlock()
	}
	if err != nil && c.take(sent.id) != nil {
		sent.reply <- &cdproto.Message{Error: &cdproto.Error{Message: ErrGone.Error()}}
	}
	return sent
}

// wait decodes the reply into result, unless that is nil.
func (c *call) wait(ctx context.Context, result any) error {
	select {
	case message := <-c.reply:
		switch {
		case message.Error != nil && message.Error.Message == ErrGone.Error():
			return ErrGone
		case message.Error != nil:
			return &protocolError{c.method, message.Error.Message}
		case result == nil:
			return nil
		}
		return json.Unmarshal(message.Result, result)
	case <-c.conn.done:
		return ErrGone
	case <-ctx.Done():
		c.conn.take(c.id)
		return context.Cause(ctx)
	}
}

func waitAll(ctx context.Context, calls ...*call) error {
	var first error
	for _, each := range calls {
		if err := each.wait(ctx, nil); first == nil {
			first = err
		}
	}
	return first
}

// protocolError is the browser's refusal of a command. Most mean that the page moved on meanwhile.
type protocolError struct{ method, message string }

func (e *protocolError) Error() string { return fmt.Sprintf("%s: %s", e.method, e.message) }

func movedOn(err error) bool {
	_, ok := errors.AsType[*protocolError](err)
	return ok
}
