package host

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/check"
	"github.com/rote/rote/internal/page/dom"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/page/signin"
	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
	"github.com/rote/rote/internal/writes"
)

// Entry is one call that has ended, with what it saw and returned.
type Entry struct {
	Call Call
	// Index is the entry's place in its log, from 0, and Line that of the call in the script.
	Index, Line int
	// StepID and Do are those of the call's step.
	StepID, Do string

	Result any
	Err    error
	// Received says that the page or the site got something from the call.
	Received bool
	// Write says that the call changed the site, or may have.
	Write bool
	// Healed says that a model changed the step during the call.
	Healed bool

	// Complaint quotes what looks like an error in the site's answer to an agent's write.
	Complaint string

	// Move is what an act did, and Element what it did that to.
	Move    action.Move
	Element match.Candidate
	// Exchanges are the requests of the page that an extraction read or an act was done on, if the host records them.
	Exchanges []browser.Exchange

	// vars are the call's variables, with secrets in the place of their stand-ins.
	vars    words.Vars
	attempt *writes.Attempt
	// candidates and page are what an act chose among and what an extraction read. They are kept only if a proof may need them.
	candidates []match.Candidate
	page       *dom.Page
	// source is set for an extraction; see Log.ResultSource.
	source ResultSource
	// list is the page of a list that an extraction has read, or nil. Gathered says that its result has more than that page showed.
	list     *listPage
	gathered bool
	// hidden has the page's hidden fields before a value was entered, while the script has no evidence yet.
	hidden map[string]string
	// leftPage says that the call led to another page.
	leftPage bool
	// ledTo is the address of the page that an act has asked for, if it has asked its site for nothing else.
	ledTo string
	// actedAt is the address of the page before an act that has its Exchanges.
	actedAt string
	// clickedOn is the page before a click on a link, if a shortcut may learn from that.
	clickedOn *dom.Page
	// byShortcut says that a goto was given its address by a reply, in the place of some steps.
	byShortcut bool
	// filledIn has the acts that a FormAddress stands for, as the evidence of a later write knows them.
	filledIn []Entry
	// fetchDoubt is about the reply to a fetch that has written, or nil.
	fetchDoubt *Doubt
	// skipped says that the call is a step of a sign-in that was passed over.
	skipped bool
	// before is the page before an act that may be a step of a sign-in, and address that of the page after any act.
	before  *dom.Page
	address string
	// inSession says that the call has opened or read a page in a session of the profile's.
	inSession bool
	// offers are those of that page.
	offers signin.Offers
	// dropped says that the Result was too large to keep.
	dropped bool
}

// Instruction returns the call's words and variables. It is zero for the kinds of call that have none.
func (e Entry) Instruction() Instruction {
	return instructionOf(e.Call)
}

// Request returns the address that a goto or a fetch was given, and a fetch's body.
func (e Entry) Request() (url string, body []byte) {
	return requestOf(e.Call)
}

// Reply returns what a fetch has got, or nil.
func (e Entry) Reply() *Reply {
	reply, _ := e.Result.(*Reply)
	return reply
}

// Entered returns what an act has typed or chosen, with slots for its variables.
func (e Entry) Entered() string {
	if !browser.Enters(e.Move.Method) {
		return ""
	}
	return e.Move.Argument
}

// String words the call with its values.
func (e Entry) String() string {
	instruction := e.Instruction()
	switch call := e.Call.(type) {
	case WaitFor:
		return fmt.Sprintf("wait for %q", call.Text)
	case Goto, Fetch:
		url, _ := e.Request()
		return e.Call.name() + " " + url
	case Extract, ExtractReply:
		return "read " + instruction.Vars.Fill(instruction.Text)
	}
	return instruction.Vars.Fill(e.Do)
}

// Log is the calls that a script has made. It never changes: adding to a log makes a new one, which shares its entries.
// The zero value is empty.
type Log struct{ last *link }

type link struct {
	entry  Entry
	before Log
}

func logOf(entries []Entry) Log {
	var log Log
	for _, entry := range entries {
		log = log.with(entry)
	}
	return log
}

func (l Log) with(entry Entry) Log {
	entry.Index = l.Len()
	return Log{last: &link{entry: entry, before: l}}
}

// Len returns the number of entries.
func (l Log) Len() int {
	if l.last == nil {
		return 0
	}
	return l.last.entry.Index + 1
}

// Backward returns the entries, the latest first.
func (l Log) Backward() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for link := l.last; link != nil; link = link.before.last {
			if !yield(link.entry) {
				return
			}
		}
	}
}

// Entries returns a copy of the entries, the earliest first.
func (l Log) Entries() []Entry {
	entries := slices.Collect(l.Backward())
	slices.Reverse(entries)
	return entries
}

// Last returns the latest entry that passes a test, and whether there is one.
func (l Log) Last(test func(Entry) bool) (Entry, bool) {
	for entry := range l.Backward() {
		if test(entry) {
			return entry, true
		}
	}
	return Entry{}, false
}

// ValuesRead returns what the script's extractions have given it, from pages or from replies.
func (l Log) ValuesRead() []any {
	values := []any{}
	for _, entry := range l.Entries() {
		switch entry.Call.(type) {
		case Extract, ExtractReply:
			if entry.Err == nil {
				values = append(values, entry.Result)
			}
		}
	}
	return values
}

// Has reports whether some entry passes a test.
func (l Log) Has(test func(Entry) bool) bool {
	_, found := l.Last(test)
	return found
}

func (l Log) hasStep(id string) bool {
	return l.Has(func(entry Entry) bool { return entry.StepID == id })
}

// ResultSource is the kind of page or reply that a script's result came from. An empty result is as good as an earlier
// one from the same source.
type ResultSource struct {
	Digest string
	// Sure says that an empty result needs no such check: the script has read items, or the page's word that it has none.
	Sure bool
}

// ResultSource returns the source of the last thing that the script has read.
func (l Log) ResultSource() ResultSource {
	for entry := range l.Backward() {
		if entry.Err != nil {
			continue
		}
		switch entry.Call.(type) {
		case Extract, ExtractReply:
			return ResultSource{
				Digest: cmp.Or(entry.source.Digest, "page"),
				Sure:   entry.source.Sure || !check.Result{Value: entry.Result}.Empty(),
			}
		}
		if reply := entry.Reply(); reply != nil {
			return ResultSource{Digest: digestReply(reply)}
		}
	}
	return ResultSource{Digest: "code"}
}

// digestReply digests a reply's status, its type, and the keys at the top of its JSON.
func digestReply(reply *Reply) string {
	value, _ := schema.Decode(reply.Body)
	object, _ := value.(schema.Object)
	var parts []string
	for _, member := range object {
		parts = append(parts, member.Key)
	}
	slices.Sort(parts)
	parts = append(parts, reply.Headers["content-type"], string(schema.Encode(reply.Status)))
	return words.Digest(parts...)[:8]
}
