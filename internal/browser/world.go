package browser

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	cdpdom "github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/rote/rote/internal/page/cues"
	"github.com/rote/rote/internal/page/dom"
)

//go:embed js/*.js
var scripts embed.FS

const (
	worldName = "rote"
	// The functions by which the scripts report to Rote.
	arrivedBinding = "roteArrived"
	socketBinding  = "roteSocket"
)

var (
	// worldFunctions are those of the isolated world.
	worldFunctions = source("tree", "selects", "names", "icons", "items", "rows", "captions", "facts", "tabs", "owners", "near", "mentions", "marks") +
		source("rowparts", "sightings", "faded", "sorting") +
		source("search", "selector", "snapshot", "input", "motion", "fields", "scroll", "storage", "databases") +
		source("widgets", "editors", "dropdowns", "controls", "features", "lists", "passing") +
		"globalThis.rote = {refOf, elementOf, adoptRoot, search, describeRef, meant, resolve, xpathOf, containing, snapshot," +
		" aim, aimAnd, disarm, painted, throughFrame, focusOn, focused, fillDirectly, choose, stateOf, boxesOf, hiddenFields, scrollPane," +
		" bodyRef, attributeOf, withhold, leftField, leave, sliderOf, paste, editorText, dropdownOf, inOptions, scrollOptions," +
		" measureList, scrollList, refOfCopied, samplePage, awaitStill," +
		" getOrigin, getStorage, setStorage};"
	// pageScript must wrap the page's own timers and sockets, so it runs in the page's world.
	pageScript = `if (!window[Symbol.for("rote.watch")]) (() => {` + source("content", "counters", "replies", "watch", "sockets") + "})();"
	// openingsScript runs after pageScript where every request is held, and workerScript runs in the workers there.
	openingsScript = source("openings")
	workerScript   = source("sockets", "openings")
)

// worldScript returns the script of an isolated world, which the page's own scripts can neither see nor change.
func worldScript() string {
	return "if (!globalThis.rote) {\nconst CUES = " + cues.ForPageScripts() + ";\n" + worldFunctions + "\n}"
}

// source joins the named files of js/.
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

// document is what a frame showed at one moment. It is a copy, so it can be used without the lock. Once the frame has
// navigated, calls to it fail with an error for which movedOn is true.
type document struct {
	frame
	tab *tab
}

// mainDocument needs the lock to be held.
func (t *tab) mainDocument() document { return document{frame: *t.frames[t.id], tab: t} }

// handle names an element of the document by its reference.
func (d document) handle(ref int) dom.Handle { return dom.Handle{Frame: string(d.id), Ref: ref} }

// evaluation is a script's result on its way.
type evaluation struct{ sent *call }

// call starts a function of the isolated world. Its argument travels as JSON, so it is never taken for source.
func (d document) call(function string, argument any) evaluation {
	// The result comes back as one string, because the protocol refuses values that nest deeply.
	return d.evaluate(d.isolatedWorld, "async (argument) => JSON.stringify((await rote."+function+"(argument)) ?? null)", argument)
}

// callWatcher starts a function of js/watch.js, in the page's own world.
func (d document) callWatcher(function string, argument any) evaluation {
	// The result stays a value, since the page may have replaced JSON.stringify.
	return d.evaluate(d.mainWorld, `async (argument) => (await window[Symbol.for("rote.watch")].`+function+"(argument)) ?? null", argument)
}

func (d document) evaluate(world runtime.ExecutionContextID, declaration string, argument any) evaluation {
	return evaluation{send(d.endpoint, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: declaration,
		ExecutionContextID:  world,
		Arguments:           callArguments(argument),
		AwaitPromise:        new(true),
		ReturnByValue:       new(true),
	})}
}

func callArguments(argument any) []*runtime.CallArgument {
	encoded, _ := json.Marshal(argument) // Arguments are plain data, which always encodes.
	return []*runtime.CallArgument{{Value: encoded}}
}

// wait waits for the script to end, and discards its result.
func (e evaluation) wait(ctx context.Context) error { return e.decode(ctx, nil) }

// decode waits for the script's result and decodes it into result, unless that is nil.
func (e evaluation) decode(ctx context.Context, result any) error {
	reply := runtime.CallFunctionOnResult{Result: &runtime.RemoteObject{}}
	if err := e.sent.decode(ctx, &reply); err != nil {
		return err
	}
	if details := reply.ExceptionDetails; details != nil {
		thrown := cmp.Or(details.Exception, &runtime.RemoteObject{})
		return fmt.Errorf("a script of Rote's failed in the page: %s", thrown.Description)
	}
	if result == nil {
		return nil
	}
	var text string
	if json.Unmarshal(reply.Result.Value, &text) == nil && text != "" {
		return json.Unmarshal([]byte(text), result)
	}
	return json.Unmarshal(reply.Result.Value, result)
}

// owner returns the document around a frame's, and the reference there of the <iframe> element.
func (d document) owner(ctx context.Context) (parent document, ref int, err error) {
	parent, err = d.tab.session.Tabs.document(string(d.parent))
	if err != nil {
		return document{}, 0, err
	}
	iframe, err := ask(ctx, parent.endpoint, cdpdom.GetFrameOwner, cdpdom.GetFrameOwnerParams{FrameID: d.id})
	if err != nil {
		return document{}, 0, err
	}
	err = parent.callWithNode(ctx, "refOf", iframe.BackendNodeID, &ref)
	return parent, ref, err
}

// callWithNode calls a function of the isolated world with a node that the DevTools protocol has named.
func (d document) callWithNode(ctx context.Context, function string, node cdp.BackendNodeID, result any) error {
	if d.isolatedWorld == 0 { // With no context, the browser would resolve the node in the page's own world.
		return errFrameGone
	}
	resolved, err := ask(ctx, d.endpoint, cdpdom.ResolveNode, cdpdom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: d.isolatedWorld})
	if err != nil {
		return err
	}
	object := objectID(resolved.Object)
	defer d.release(object)
	return evaluation{send(d.endpoint, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "function () { return rote." + function + "(this); }",
		ObjectID:            object,
		ReturnByValue:       new(true),
	})}.decode(ctx, result)
}

func (d document) release(object runtime.RemoteObjectID) {
	post(d.endpoint, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
}

// objectID returns "" for a value that is no object.
func objectID(object *runtime.RemoteObject) runtime.RemoteObjectID {
	if object == nil {
		return ""
	}
	return object.ObjectID
}
