// Package shortcut reads from a site's reply the values that a browser would show of it, and the addresses to which its links
// and forms would lead. It does no I/O.
//
// A way is learned from one reply and what the browser made of it. What a page does with replies of another kind is
// unknown, so a way refuses those, and the browser is used.
package shortcut

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Way reads one kind of reply: a page as it is served, or JSON.
type Way struct {
	Site string  `json:"site"` // a digest of where it was proved
	HTML *Markup `json:"html,omitempty"`
	JSON *Data   `json:"json,omitempty"`
	Seen Extent  `json:"seen,omitzero"`
	// Wary says that the page has once shown something else than the reply had. CutAt is the length of a reply's list for
	// which the page had more, or 0.
	Wary  bool `json:"wary,omitempty"`
	CutAt int  `json:"cutAt,omitempty"`
	// Typed has an entry for each of the run's values that the page puts into the request. Opened says that there is no such
	// page, since the script's own steps open the request's address.
	Typed  map[string]Typed `json:"typed,omitempty"`
	Opened bool             `json:"opened,omitempty"`
}

// Reply is a site's reply, and the extraction that it is to serve.
type Reply struct {
	Site string
	URL  string
	Body []byte // in UTF-8
	// Legacy says that the page was served in another encoding, in which a browser would also send its forms.
	Legacy bool
	// Request is the one that has brought the reply, unless that stands for the opening of a page.
	Request Request
	// Opened is for Way.Opened, and Asked has the page's requests for data. They are known once the browser has shown the page.
	Opened bool
	Asked  []Request
	Vars   words.Vars
	// Params are the run's values, which the reply may repeat.
	Params words.Vars
	// Built is "" unless a Form is to vouch for this address, which the page's own script would build of the Vars.
	Built string
	// Read applies the extraction's recipes to a page.
	Read func(*dom.Page) (any, error)
}

// Learn returns a way to read from a reply the value that the browser read from its page. It also knows what the earlier ways
// have seen the page show.
func Learn(earlier []*Way, reply Reply, rendered *dom.Page, value any) (*Way, error) {
	way := &Way{Site: reply.Site, Seen: extentOf(value), Opened: reply.Opened}
	document, err := schema.Decode(reply.Body)
	if err == nil {
		way.JSON, err = learnData(document, reply.Vars, value)
	} else if err = checkAsksNothing(reply); err == nil {
		way.HTML, err = learnMarkup(reply, rendered)
	}
	if err != nil {
		return nil, err
	}
	if way.HTML != nil {
		way.HTML.learnVocabulary(reply.Body)
	}
	for _, each := range earlier {
		way.inherit(each)
	}
	way.learnTyped(reply)
	if way.JSON != nil {
		root := recordOf(document)
		records, _ := way.JSON.records(root, reply.Vars) // They have just been found.
		way.JSON.learnUnread(root, records, reply.Params, way.Wary)
		way.JSON.learnSpans(records)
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

func (w *Way) inherit(earlier *Way) {
	if earlier == nil || earlier.Site != w.Site {
		return
	}
	w.Seen = w.Seen.with(earlier.Seen)
	w.Wary, w.CutAt, w.Typed = earlier.Wary, earlier.CutAt, earlier.Typed
	if w.JSON != nil && earlier.JSON != nil && w.JSON.List == earlier.JSON.List {
		w.JSON.Unread, w.JSON.Spans = earlier.JSON.Unread, earlier.JSON.Spans
	}
}

// maxWays bounds the kinds of reply that one step knows.
const maxWays = 8

// WithWay returns the ways with a new one, in the place of those that it covers. If they are too many, the oldest goes.
func WithWay(ways []*Way, way *Way) []*Way {
	ways = slices.DeleteFunc(slices.Clone(ways), way.Covers)
	return append(ways[max(0, len(ways)-maxWays+1):], way)
}

// WithLatestOnly returns the ways without the earlier ones for the site of the latest. Those were learned from other code.
func WithLatestOnly(ways []*Way) []*Way {
	return slices.DeleteFunc(slices.Clone(ways), func(way *Way) bool {
		latest := ways[len(ways)-1]
		return way == nil || latest != nil && way != latest && way.Site == latest.Site
	})
}

// Covers reports whether a way reads all that an earlier one does, and in the same manner.
func (w *Way) Covers(earlier *Way) bool {
	if earlier == nil || w.Site != earlier.Site || (w.JSON == nil) != (earlier.JSON == nil) {
		return false
	}
	if w.JSON == nil {
		return same(w.HTML, earlier.HTML)
	}
	ours, theirs := *w.JSON, *earlier.JSON
	ours.Unread, theirs.Unread = nil, nil
	ours.Spans, theirs.Spans = nil, nil
	return same(ours, theirs)
}

// NoteDifference tells the ways that the page has shown a value which a reply does not give. It reports whether any has changed.
func NoteDifference(ways []*Way, reply Reply, shown any) (changed bool) {
	for _, way := range ways {
		if way == nil || way.Site != reply.Site {
			continue
		}
		value, err := way.readUnchecked(reply)
		if err != nil || same(value, shown) {
			continue
		}
		before := *way
		way.Wary = true
		if items := extentOf(value).Items; items < extentOf(shown).Items && (way.CutAt == 0 || items < way.CutAt) {
			way.CutAt = items
		}
		changed = changed || !before.Wary || way.CutAt != before.CutAt
	}
	return changed
}

// Read returns the value that the browser would show of a reply, or says why that is unknown.
func Read(ways []*Way, reply Reply) (any, error) {
	value, err := agreedValue(ways, reply)
	if err == nil && !json.Valid(reply.Body) {
		err = checkVocabulary(ways, reply)
	}
	if err != nil {
		return nil, err
	}
	return value, nil
}

// Guess returns what the latest way that can read a reply finds in it, whatever the page may make of that, or else nil.
func Guess(ways []*Way, reply Reply) any {
	for _, way := range slices.Backward(ways) {
		if way == nil || way.Site != reply.Site {
			continue
		}
		if value, err := way.guess(reply); err == nil {
			return value
		}
	}
	return nil
}

func (w *Way) guess(reply Reply) (any, error) {
	if w.HTML == nil {
		return w.readUnchecked(reply)
	}
	page, err := w.HTML.visible(reply)
	if err != nil {
		return nil, err
	}
	return reply.Read(page)
}

// agreedValue returns the value on which all ways that know the reply agree.
func agreedValue(ways []*Way, reply Reply) (value any, err error) {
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

// read refuses a reply that goes beyond what has been compared with the page.
func (w *Way) read(reply Reply) (any, error) {
	value, err := w.readUnchecked(reply)
	if err == nil {
		err = cmp.Or(w.checkTyped(reply), w.checkExtent(value))
	}
	if err == nil && w.JSON != nil {
		document, _ := schema.Decode(reply.Body) // It has just been read.
		root := recordOf(document)
		records, _ := w.JSON.records(root, reply.Vars)
		err = cmp.Or(w.JSON.checkUnread(root, records, reply.Params), w.JSON.checkSpans(records))
	}
	return value, err
}

func (w *Way) readUnchecked(reply Reply) (value any, err error) {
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
