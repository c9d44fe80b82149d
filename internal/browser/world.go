package browser

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

//go:embed js/*.js
var scripts embed.FS

const (
	worldName      = "rote"
	arrivedBinding = "roteArrived"
	socketBinding  = "roteSocket"
)

var (
	// worldScript runs in an isolated world, which the page's scripts can neither see nor change.
	worldScript = "if (!globalThis.rote) {\n" + source("tree", "names", "items", "rows", "facts", "near", "search", "selector", "snapshot", "input", "fields", "scroll", "storage") +
		"globalThis.rote = {refOf, elementOf, adoptRoot, search, describeRef, meant, resolve, xpathOf, containing, snapshot," +
		" aim, aimAnd, disarm, painted, throughFrame, focusOn, focused, fillDirectly, choose, stateOf, boxesOf, scrollPane," +
		" getOrigin, getStorage, setStorage};\n}"
	// pageScript must wrap the page's own timers and sockets, so it runs in the page's world.
	pageScript = `if (!window[Symbol.for("rote.watch")]) {` + source("watch", "sockets") + "}"
)

func source(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, err := scripts.ReadFile("js/" + name + ".js")
		if err != nil {
			panic(err)
		}
		all.Write(text)
	}
	return all.String()
}

// place is a frame's execution contexts at one moment.
type place struct {
	frame
	tab *tab
}

// places returns the frames of the current tab that can run scripts, the main one first.
func (s *Session) places() (all []place, err error) {
	t, err := s.tab()
	if err != nil {
		return nil, err
	}
	s.locked(func() {
		all = []place{{*t.frames[t.id], t}}
		for _, id := range slices.Sorted(maps.Keys(t.frames)) {
			if f := t.frames[id]; id != t.id && f.world != 0 && f.parent != "" {
				all = append(all, place{*f, t})
			}
		}
	})
	return all, nil
}

// place returns the current tab's frame with this id.
func (s *Session) place(id string) (place, error) {
	all, err := s.places()
	for _, p := range all {
		if p.id == id {
			return p, nil
		}
	}
	if err == nil {
		err = &protocolError{"frame", "it has gone"}
	}
	return place{}, err
}

// evaluation is a script's result on its way.
type evaluation struct{ sent *call }

// call runs a function of the isolated world. Its argument travels as JSON, so it is never source.
func (p place) call(function string, argument any) evaluation {
	return p.run(p.world, "rote."+function, argument)
}

// watch runs a function of watch.js.
func (p place) watch(function string, argument any) evaluation {
	return p.run(p.main, `window[Symbol.for("rote.watch")].`+function, argument)
}

func (p place) run(context int, function string, argument any) evaluation {
	// The result is one string, because the protocol refuses values that nest deeply. In the page's world it stays
	// a value, since a page may have changed JSON.stringify.
	body := "async (argument) => (await " + function + "(argument)) ?? null"
	if context == p.world {
		body = "async (argument) => JSON.stringify((await " + function + "(argument)) ?? null)"
	}
	return evaluation{p.tab.session.browser.conn.send(p.cdp, "Runtime.callFunctionOn", params{
		"functionDeclaration": body, "executionContextId": context, "arguments": []params{{"value": argument}},
		"awaitPromise": true, "returnByValue": true,
	})}
}

func (e evaluation) into(ctx context.Context, result any) error {
	var reply struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	if err := e.sent.wait(ctx, &reply); err != nil {
		return err
	}
	if reply.ExceptionDetails != nil {
		return fmt.Errorf("a script of Rote's failed in the page: %s", reply.ExceptionDetails.Exception.Description)
	}
	var text string
	switch {
	case result == nil:
		return nil
	case json.Unmarshal(reply.Result.Value, &text) == nil && text != "":
		return json.Unmarshal([]byte(text), result)
	}
	return json.Unmarshal(reply.Result.Value, result)
}

// owner returns the parent of a frame, and the reference there of its <iframe> element.
func (p place) owner(ctx context.Context) (place, int, error) {
	parent, err := p.tab.session.place(p.parent)
	if err != nil {
		return place{}, 0, err
	}
	conn := p.tab.session.browser.conn
	var node struct{ BackendNodeID int }
	if err := conn.send(parent.cdp, "DOM.getFrameOwner", params{"frameId": p.id}).wait(ctx, &node); err != nil {
		return place{}, 0, err
	}
	var ref int
	err = parent.onNode(ctx, node.BackendNodeID, "refOf", &ref)
	return parent, ref, err
}

// onNode calls a function of the isolated world with a node that the DevTools protocol has named.
func (p place) onNode(ctx context.Context, node int, function string, result any) error {
	conn := p.tab.session.browser.conn
	var resolved struct{ Object struct{ ObjectID string } }
	if err := conn.send(p.cdp, "DOM.resolveNode", params{"backendNodeId": node, "executionContextId": p.world}).wait(ctx, &resolved); err != nil {
		return err
	}
	defer p.tab.tell(p.cdp, "Runtime.releaseObject", params{"objectId": resolved.Object.ObjectID})
	return evaluation{conn.send(p.cdp, "Runtime.callFunctionOn", params{
		"functionDeclaration": "function () { return rote." + function + "(this); }", "objectId": resolved.Object.ObjectID, "returnByValue": true,
	})}.into(ctx, result)
}
