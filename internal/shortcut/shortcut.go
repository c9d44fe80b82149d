// Package shortcut reads from a site's reply the values that a browser would show of it. It does no I/O.
//
// A way is learned from one reply and what the browser made of it. What a page does with replies of another kind is
// unknown, so a way refuses those, and the browser is used.
package shortcut

import (
	"bytes"
	"errors"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Way reads one kind of reply: a page as it is served, or JSON.
type Way struct {
	Site string  `json:"site"` // a digest of where it was proved
	HTML *Markup `json:"html,omitempty"`
	JSON *Data   `json:"json,omitempty"`
}

// Reply is a site's reply, and the extraction that it is to serve.
type Reply struct {
	Site string
	URL  string
	Body []byte // in UTF-8
	Vars words.Vars
	// Read applies the extraction's recipes to a page.
	Read func(*dom.Page) (any, error)
}

// Learn returns a way to read from a reply the value that the browser read from its page.
func Learn(reply Reply, rendered *dom.Page, value any) (*Way, error) {
	way := &Way{Site: reply.Site}
	document, err := schema.Decode(reply.Body)
	if err == nil {
		way.JSON, err = learnData(document, reply.Vars, value)
	} else {
		way.HTML, err = learnMarkup(reply, rendered)
	}
	if err != nil {
		return nil, err
	}
	read, err := way.read(reply)
	if err == nil && !same(read, value) {
		err = errors.New("the reply has other values than the page")
	}
	if err != nil {
		return nil, err
	}
	return way, nil
}

// Read returns the value on which all ways that know the reply agree.
func Read(ways []*Way, reply Reply) (value any, err error) {
	err = errors.New("no reply of this site has been compared with its page yet")
	for _, way := range ways {
		if way == nil || way.Site != reply.Site {
			continue
		}
		read, fault := way.read(reply)
		switch {
		case fault != nil && value == nil:
			err = fault
		case fault != nil:
		case value != nil && !same(read, value):
			return nil, errors.New("the ways of reading the reply disagree")
		default:
			value, err = read, nil
		}
	}
	return value, err
}

func (w *Way) read(reply Reply) (value any, err error) {
	switch {
	case w.HTML != nil:
		value, err = w.HTML.read(reply)
	case w.JSON != nil:
		value, err = w.JSON.read(reply)
	}
	// An empty answer is also what a site gives to a request that its page would have made otherwise.
	if list, isList := value.([]any); err == nil && (value == nil || isList && len(list) == 0) {
		err = errors.New("the reply has no items")
	}
	return value, err
}

func same(a, b any) bool { return bytes.Equal(schema.Encode(a), schema.Encode(b)) }

// mark is a short digest, of which a way keeps many.
func mark(texts ...string) string { return words.Digest(texts...)[:6] }
